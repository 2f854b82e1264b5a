package parser_test

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser"
)

var goldenInput = regexp.MustCompile(`(?ms)^(outline|spans|errors|lineage)([^\n]*)\n(.*?)\n----$`)

// seed adds the inputs of the golden cases whose file has one of some extensions.
func seed(f *testing.F, extensions ...string) {
	paths, _ := filepath.Glob("testdata/golden/*")
	queries, _ := filepath.Glob("../lineage/testdata/golden/*")
	for _, path := range append(paths, queries...) {
		content, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for _, m := range goldenInput.FindAllStringSubmatch(string(content), -1) {
			for _, extension := range extensions {
				if strings.Contains(m[2], extension) || extension == ".sql" && !strings.Contains(m[2], "file=") {
					f.Add(m[3])
				}
			}
		}
	}
}

// check holds for any input: no stage breaks down, every span is inside the
// file, every error leaves a gap, and a second reading gives the same.
func check(t *testing.T, name, content string, dialect parser.Dialect) {
	script := parse(name, content, parser.Options{Dialect: dialect})
	gaps := 0
	walk(reflect.ValueOf(script.Units), 0, func(node ast.Node, _ int) {
		if span := node.Range(); span.Start < 0 || span.End < span.Start || int(span.End) > len(script.File.Text) {
			t.Errorf("%s has the span %v in a file of %d bytes", kindOf(node), span, len(script.File.Text))
		}
		if _, ok := node.(*ast.Failed); ok {
			gaps++
		}
	})
	for _, d := range script.Diagnostics {
		if d.Code == "internal" || d.Code == "syntax" && gaps == 0 {
			t.Errorf("%d gaps, and %s", gaps, d)
		}
	}
	if first, second := outline(script), outline(parse(name, content, parser.Options{Dialect: dialect})); first != second {
		t.Errorf("one reading gave\n%s\nand the next\n%s", first, second)
	}
}

func fuzz(f *testing.F, name string, dialect parser.Dialect, extensions ...string) {
	seed(f, extensions...)
	f.Fuzz(func(t *testing.T, content string) { check(t, name, content, dialect) })
}

func FuzzHive(f *testing.F)      { fuzz(f, "job.sql", parser.Hive, ".sql") }
func FuzzSpark(f *testing.F)     { fuzz(f, "job.sql", parser.Spark, ".sql") }
func FuzzMySQL(f *testing.F)     { fuzz(f, "job.sql", parser.MySQL, ".sql") }
func FuzzPostgres(f *testing.F)  { fuzz(f, "job.sql", parser.Postgres, ".sql") }
func FuzzRedshift(f *testing.F)  { fuzz(f, "job.sql", parser.Redshift, ".sql") }
func FuzzTrino(f *testing.F)     { fuzz(f, "job.sql", parser.Trino, ".sql") }
func FuzzSnowflake(f *testing.F) { fuzz(f, "job.sql", parser.Snowflake, ".sql") }
func FuzzBigQuery(f *testing.F)  { fuzz(f, "job.sql", parser.BigQuery, ".sql") }
func FuzzFlink(f *testing.F)     { fuzz(f, "job.sql", parser.Flink, ".sql") }
func FuzzDoris(f *testing.F)     { fuzz(f, "job.sql", parser.Doris, ".sql") }
func FuzzShell(f *testing.F)     { fuzz(f, "job.sh", "", ".sh") }
func FuzzPython(f *testing.F)    { fuzz(f, "job.py", "", ".py") }
func FuzzNotebook(f *testing.F)  { fuzz(f, "job.ipynb", "", ".ipynb") }
func FuzzExport(f *testing.F)    { fuzz(f, "export.csv", "", ".csv", ".tsv", ".json") }

func FuzzJinja(f *testing.F) {
	f.Add("macros.ds_add(ds, -7)[:4] | upper", "for a, b in {'x': 1}.items() if a")
	f.Add("'%s-%02d' % (a.b or 'c', 3) ~ [1, 2] | join(',')", "if a is not defined")
	f.Add("'{0}{k!r}'.format(*[ds], **{'k': 1}).replace('-', '')", "set a = range(3)")
	f.Fuzz(func(t *testing.T, expression, tag string) {
		check(t, "job.sql", "{% "+tag+" %} SELECT {{ "+expression+" }} {% else %} SELECT {{ a }}", parser.Hive)
	})
}
