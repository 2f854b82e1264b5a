package autoconfig

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

// YAML writes the findings as a commented bloodline.yaml. No variable is given a
// value, since a wrong one would be believed.
func (f *Findings) YAML() string {
	var b strings.Builder
	line := func(s string) { b.WriteString(s + "\n") }
	line("# Bloodline's configuration. Every key is optional.\n")
	line("# For SQL that does not show its engine: " + dialect.Choices() + ".")
	line("dialect: " + f.Dialect + "\n")
	line("# For the names that have no database.")
	line("# database: default\n")
	line("# Files to leave out, beside those that .gitignore names.")
	line(`# exclude: ["**/backup/**"]` + "\n")
	line("# More tables: DDL, or an export of the metastore as CSV or JSON.")
	line(list("schemas", f.Schemas, "catalog/columns.csv") + "\n")
	line("# Queries that were run, as CSV or JSON Lines. They count as readers.")
	line(list("query_logs", f.QueryLogs, "logs/queries.jsonl") + "\n")
	if len(f.Vars) == 0 {
		line("# Values for variables. None was found without one.")
		line("# vars:\n#   env: prod\n#   do_date: {run_date: yyyy-MM-dd}\n")
	} else {
		line("# These variables have no value. Check each line, and take its # away.")
		line("# One that stands for the day that a job runs for takes {run_date: PATTERN}.")
		line("vars:")
		for _, v := range f.Vars {
			line(fmt.Sprintf("  # %s: %s  # in %s, first at %s:%d", v.Name, v.suggestion(), report.Count(v.Files, "file"), report.Plain(v.File), v.Line))
		}
		line("")
	}
	line("# Another dialect, database or variables for some files. Later entries win.")
	if len(f.Overrides) == 0 {
		line("# overrides:\n#   - files: \"ddl/web/**\"\n#     database: web")
		return b.String()
	}
	line("overrides:")
	for _, o := range f.Overrides {
		line("  - dialect: " + o.Dialect + "\n    files:")
		for _, glob := range o.Files {
			line("      - " + strconv.Quote(glob))
		}
	}
	return b.String()
}

func (v Variable) suggestion() string {
	switch {
	case v.RunDate != "":
		return "{run_date: " + v.RunDate + "}"
	case v.Example != "":
		return strconv.Quote(v.Example)
	}
	return "VALUE"
}

// list writes a key with its files or, as a comment, with an example.
func list(key string, files []string, example string) string {
	if len(files) == 0 {
		return fmt.Sprintf("# %s: [%s]", key, example)
	}
	text := key + ":"
	for _, file := range files {
		text += "\n  - " + strconv.Quote(file)
	}
	return text
}
