package datefilter

import (
	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
)

// TrendIn gives the trend of a term in its argument i.
func (t *Term) TrendIn(i int) function.Trend {
	switch t.Op {
	case "+", Numeric, Interval:
		return function.Rising
	case "-", Age:
		if i == 1 {
			return function.Falling
		}
		return function.Rising
	case "*", "/", "div":
		if by := t.Args[len(t.Args)-1]; i == 0 && by.Op == Number && by.Text[0] != '-' {
			return function.Rising
		}
	case Cast:
		if t.Text == "date" || t.Text == "timestamp" {
			return function.Rising
		}
	}
	def := function.Named(t.Op)
	if def.Has(function.Patterned) && len(t.Args) > 1 && !sortable(t.Args[1]) {
		return function.Erratic
	}
	return def.Trend(i)
}

// sortable reports whether dates written in a pattern sort as the dates do.
func sortable(pattern *Term) bool { return pattern.Op == Text && datefmt.Sortable(pattern.Text) }
