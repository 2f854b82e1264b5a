package masking_test

import (
	"slices"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/bloodline-sql/bloodline/masking"
	"github.com/bloodline-sql/bloodline/parser"
)

// trinoForms are the queries whose rewrites TestEngineTrino runs, and testdata/trino keeps.
var trinoForms = []string{
	"SELECT * FROM users",
	`SELECT "Tel", u."name" FROM "users" u`,
	"SELECT x, n FROM users CROSS JOIN UNNEST(ARRAY[tel, card]) WITH ORDINALITY AS l(x, n)",
	"SELECT transform(ARRAY[tel, nick], v -> upper(v)), TRY(CAST(card AS bigint)) FROM users",
	"SELECT s.r.* FROM (SELECT CAST(ROW(tel, city) AS ROW(t varchar, c varchar)) AS r FROM users) s",
	"SELECT count(*) FILTER (WHERE regexp_like(tel, '^138')), max_by(email, id) FROM users",
	"SELECT id FROM orders WHERE CAST(nullif(nullif(region, 'EU'), 'UK') AS int) IS NULL",
	"SELECT phone, total FROM buyers",
}

// Trino is too slow to start for every run, so this shows when its rewrites change. Run TestEngineTrino before accepting that.
func TestRewritesForTrinoAreThoseThatItHasRun(t *testing.T) {
	policy := warehouse(t, parser.Trino)
	var queries []string
	datadriven.RunTest(t, "testdata/trino", func(_ *testing.T, d *datadriven.TestData) string {
		queries = append(queries, d.Input)
		return describeRewrite(policy.Mask(d.Input, masking.Request{Role: "eu"}), d.Input, false)
	})
	if !slices.Equal(queries, trinoForms) {
		t.Errorf("the file has the queries %q", queries)
	}
}
