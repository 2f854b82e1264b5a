package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/lineage"
	"github.com/bloodline-sql/bloodline/plan"
)

// deepestDefinition keeps a chain of views linear, where each definition would otherwise be followed through all before it.
const deepestDefinition = 50

func (a *app) lineageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lineage FILE...",
		Short: "Show where each column that some SQL writes comes from",
		Long: `Show the sources of every column that the files write or return, and what
decides their rows. Views and CTEs are looked through. A FILE of - is stdin.
No scan is needed; a project's configuration and graph are used if there are any.`,
		Example: `  bloodline lineage jobs/orders.sql --schema ddl/
  echo 'SELECT lower(email) AS addr FROM users' | bloodline lineage -`,
		Args: cobra.MinimumNArgs(1),
	}
	flags, format := addSQLFlags(cmd), formatFlag(cmd, "csv", "markdown")
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		in, err := a.readUnlinked(flags, paths)
		if err != nil {
			return err
		}
		in.ViewDepth = deepestDefinition
		results := make([]lineage.Result, len(in.Files))
		in.EachPlan(func(i int, p *plan.Plan) { results[i] = lineage.Extract(p, lineage.Options{}) })
		all := lineage.Result{Diagnostics: in.SchemaDiagnostics}
		for _, result := range results {
			all.Writes, all.Diagnostics = append(all.Writes, result.Writes...), append(all.Diagnostics, result.Diagnostics...)
		}
		all.Diagnostics = source.Sort(all.Diagnostics)
		switch format.value {
		case "json":
			object := report.NewObject(a.stdout)
			report.Items(object, "writes", slices.Values(all.Writes))
			report.Items(object, "diagnostics", slices.Values(all.Diagnostics))
			err = object.Close()
		case "text":
			printWrites(a.stdout, all.Writes)
		default:
			err = lineageTable(all.Writes).Write(a.stdout, format.value)
		}
		if err != nil {
			return err
		}
		return a.conclude(all.Diagnostics, format)
	}
	return cmd
}

// conclude shows the diagnostics, unless the JSON has them, and sets exit code 1 if one is an error.
func (a *app) conclude(diagnostics []source.Diagnostic, format *choice) error {
	if format.value != "json" {
		_ = a.stdout.Flush() // so that they follow the answer; Main reports a failure
		report.Diagnostics(a.stderr, diagnostics)
	}
	return answer(!source.HasError(diagnostics))
}

func targetName(w lineage.Write) string {
	switch {
	case w.Target != nil:
		return *w.Target
	case w.Directory != "":
		return "directory " + w.Directory
	}
	return "query"
}

func sourceName(s lineage.Source) string {
	return s.Table + "." + s.Column + keySuffix(s.Path)
}

func keySuffix(path string) string {
	if path == "" {
		return ""
	}
	return ":" + path
}

// guessNote is the text that marks an edge as a guess, after its kind.
func guessNote(guessed lineage.Guess) string {
	if guessed {
		return " (a guess)"
	}
	return ""
}

func printWrites(out io.Writer, writes []lineage.Write) {
	for i, w := range writes {
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprintf(out, "%s  (%s:%d)\n", report.Plain(targetName(w)), report.Plain(w.File), w.Line)
		table := report.Table{Indent: "  "}
		add := func(name string, sources []lineage.Source, incomplete bool) {
			for j, s := range sources {
				label := name + keySuffix(s.Into)
				if j > 0 && s.Into == sources[j-1].Into {
					label = ""
				}
				table.Add(label, "← "+sourceName(s), string(s.Kind)+guessNote(s.Guessed))
			}
			if incomplete {
				table.Add(name, "← ?", "not resolved")
			}
		}
		for _, c := range w.Columns {
			add(c.Name, c.Sources, c.Incomplete)
			if len(c.Sources) == 0 && !c.Incomplete {
				table.Add(c.Name, "  (no source)", "")
			}
		}
		add("(rows)", w.Rows, w.RowsIncomplete)
		_ = table.Write(out, "text") // Main reports a failure
	}
}

func lineageTable(writes []lineage.Write) *report.Table {
	table := &report.Table{Header: strings.Fields("file line target column source kind certain")}
	for _, w := range writes {
		add := func(name string, sources []lineage.Source, incomplete bool) {
			row := func(column, from, kind string, certain bool) {
				table.Add(w.File, fmt.Sprint(w.Line), targetName(w), column, from, kind, fmt.Sprint(certain))
			}
			for _, s := range sources {
				row(name+keySuffix(s.Into), sourceName(s), string(s.Kind), !bool(s.Guessed))
			}
			if incomplete || len(sources) == 0 && name != "" {
				row(name, "", "", !incomplete)
			}
		}
		for _, c := range w.Columns {
			add(c.Name, c.Sources, c.Incomplete)
		}
		add("", w.Rows, w.RowsIncomplete)
	}
	return table
}
