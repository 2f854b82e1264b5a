package datefilter

import (
	"testing"

	"github.com/bloodline-sql/bloodline/internal/sql/function"
)

func TestEvaluatorsHaveCanonicalNames(t *testing.T) {
	for _, table := range []map[string]evaluator{choiceEvaluators, dateEvaluators, textEvaluators, numberEvaluators} {
		for name := range table {
			if function.Named(name).Name != name {
				t.Errorf("no call can reach the evaluator %q, which is not a canonical name", name)
			}
		}
	}
}

// A graph of format 1 holds filters with the names that the SQL had.
func TestStoredAliasesAreEvaluated(t *testing.T) {
	layout := newLayout(timeColumn{name: "dt", pattern: "yyyy-MM-dd"})
	for _, filter := range []string{
		`>=(column"dt",subdate(date(run),number"7"))`,
		`>=(column"dt",dateadd(text"day",number"-7",to_date(run)))`,
		`<=(date_diff(to_date(run),substring(column"dt",number"1",number"10")),number"7")`,
		`<=(datediff(text"day",column"dt",to_date(run)),number"7")`,
	} {
		if w := NewJudge().Window(layout, filter); w.Status != Bounded || w.Lookback != 7 {
			t.Errorf("%s gives %+v, want a look-back of 7", filter, w)
		}
	}
}
