package lineage_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/bloodline-sql/bloodline/lineage"
	"github.com/bloodline-sql/bloodline/parser"
	"github.com/bloodline-sql/bloodline/plan"
)

// FuzzExtract takes what parses on through the binder and the walk, neither of which may break down.
func FuzzExtract(f *testing.F) {
	var schema *parser.Script
	paths, _ := filepath.Glob("testdata/golden/*")
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for _, m := range regexp.MustCompile(`(?ms)^(schema|lineage)[^\n]*\n(.*?)\n----$`).FindAllStringSubmatch(string(content), -1) {
			f.Add(m[2])
			if m[1] == "schema" {
				schema = parser.Parse("schema.sql", []byte(m[2]), parser.Options{})
			}
		}
	}
	opts := plan.Options{Catalog: plan.NewCatalog([]*parser.Script{schema}, plan.Options{})}
	f.Fuzz(func(t *testing.T, sql string) {
		for _, dialect := range []parser.Dialect{parser.Hive, parser.Spark, parser.Postgres, parser.Redshift, parser.Trino, parser.Snowflake, parser.BigQuery, parser.Flink, parser.Doris} {
			p := plan.Build(parser.Parse("job.sql", []byte(sql), parser.Options{Dialect: dialect}), opts)
			plan.Explain(p)
			for _, d := range lineage.Extract(p, lineage.Options{}).Diagnostics {
				if d.Code == "internal" {
					t.Errorf("%s: %s", dialect, d)
				}
			}
		}
	})
}
