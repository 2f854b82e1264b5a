package lineage_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/lineage"
	"github.com/bloodline-sql/bloodline/parser"
	"github.com/bloodline-sql/bloodline/plan"
)

// The walk bundles the subqueries of a value once they are many.
func TestEachOfManySubqueriesDecidesRows(t *testing.T) {
	const count = 100
	terms := make([]string, count)
	for i := range terms {
		terms[i] = fmt.Sprintf("(SELECT 1 FROM t%d WHERE k > 0)", i)
	}
	sql := "INSERT INTO total SELECT n FROM (SELECT " + strings.Join(terms, " + ") + " AS n) sums"
	result := lineage.Extract(plan.Build(parser.Parse("job.sql", []byte(sql), parser.Options{}), plan.Options{}), lineage.Options{})
	if got := len(result.Writes[0].Rows); got != count {
		t.Errorf("%d columns decide the rows, want %d", got, count)
	}
}
