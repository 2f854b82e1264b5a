package autoconfig

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// vote is what a file says of its dialect.
type vote struct {
	// dialect is "" for SQL that all three would take.
	dialect ast.Dialect
	// decides is true if the configuration decides how the file is read, since it does not show its engine.
	decides bool
}

var (
	sparkOnly = regexp.MustCompile(`(?i)\bset\s+spark\.|\busing\s+(?:delta|parquet|iceberg|hudi|orc|csv|json)\b|\btemp(?:orary)?\s+view\b|\bcache\s+table\b|spark\d*-sql`)
	hiveOnly  = regexp.MustCompile(`(?i)\bset\s+(?:hive|mapred|mapreduce|tez)\.|\bstored\s+(?:as|by)\b|\brow\s+format\b|\$\{hive(?:var|conf):|\binsert\s+overwrite\b|\blateral\s+view\b`)
)

// voteOf takes a file as it is read without a dialect, and a way to read it with one.
func voteOf(tree *ast.Script, parse func(ast.Dialect) *ast.Script) vote {
	has := func(script *ast.Script, dialect ast.Dialect) bool {
		return slices.ContainsFunc(script.Units, func(u *ast.Unit) bool { return u.Dialect == dialect })
	}
	start := tree.File.Text[:min(len(tree.File.Text), 64<<10)]
	switch {
	case has(tree, ast.MySQL):
		return vote{ast.MySQL, !has(parse(ast.Hive), ast.MySQL)}
	case has(tree, ast.Spark):
		return vote{ast.Spark, false}
	case sparkOnly.MatchString(start):
		return vote{ast.Spark, true}
	case hiveOnly.MatchString(start), strings.EqualFold(path.Ext(tree.File.Name), ".hql"):
		return vote{ast.Hive, has(parse(ast.Spark), ast.Spark)}
	case failures(parse(ast.MySQL)) > failures(tree):
		return vote{ast.Hive, true}
	}
	return vote{}
}

func failures(script *ast.Script) (n int) {
	for _, d := range script.Diagnostics {
		if d.Fails() {
			n++
		}
	}
	return n
}

var allDialects = []ast.Dialect{ast.Hive, ast.Spark, ast.MySQL}

// dialects picks the dialect that most files show, and lists those that need another. Hive and Spark read each other's files.
func dialects(samples []sample) (string, []Override) {
	votes := map[ast.Dialect]int{}
	for _, s := range samples {
		votes[s.dialect]++
	}
	chosen := ast.Hive
	if votes[ast.MySQL] > votes[ast.Hive]+votes[ast.Spark] {
		chosen = ast.MySQL
	} else if votes[ast.Spark] > votes[ast.Hive] {
		chosen = ast.Spark
	}
	overrides := []Override{}
	for _, other := range allDialects {
		if (other == ast.MySQL) == (chosen == ast.MySQL) {
			continue
		}
		if globs := cover(samples, other); len(globs) > 0 {
			overrides = append(overrides, Override{globs, string(other)})
		}
	}
	return string(chosen), overrides
}

// cover names the files that need a dialect, by their folder where no file in that shows another.
func cover(samples []sample, dialect ast.Dialect) (globs []string) {
	mixed := map[string]bool{".": true}
	for _, s := range samples {
		for folder := path.Dir(s.name); s.dialect != "" && s.dialect != dialect && !mixed[folder]; folder = path.Dir(folder) {
			mixed[folder] = true
		}
	}
	for _, s := range samples {
		if s.dialect != dialect || !s.decides {
			continue
		}
		glob := escape(s.name)
		if folder := path.Dir(s.name); !mixed[folder] {
			glob = escape(folder) + "/**"
		}
		globs = append(globs, glob)
	}
	slices.Sort(globs)
	return slices.Compact(globs)
}

var escape = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`, "}", `\}`).Replace
