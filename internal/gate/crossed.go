package gate

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/gate/signature"
)

// newlyCrossed lists the crossed names of a write that it did not have at the base.
func newlyCrossed(p pair) []move {
	now := crossed(p.head)
	if p.base == nil || len(now) == 0 {
		return now
	}
	// In a job that was out of step already, each column that is added crosses more names.
	if len(crossed(p.base)) > 0 {
		return nil
	}
	return now
}

// crossed lists the values that are named like another column of the target than the one that they go
// into, while that other column gets no value of its own name: SELECT fee, amount into (amount, fee).
func crossed(w *write) (moves []move) {
	for i := range w.Columns {
		column := &w.Columns[i]
		for _, value := range w.signed[i].values {
			name := impliedName(column, value)
			if name == column.Name || w.find(name) < 0 {
				continue
			}
			other, meant := &w.Columns[w.find(name)], w.column(name).values
			if !slices.ContainsFunc(meant, func(v signature.Value) bool { return impliedName(other, v) != name }) {
				continue
			}
			// A name that is only implied, as that of sum(fee), counts if the two are swapped.
			if isNamed(value) || slices.ContainsFunc(meant, func(v signature.Value) bool { return impliedName(other, v) == column.Name }) {
				moves = append(moves, move{value: value, column: column, from: name})
			}
		}
	}
	return moves
}

// impliedName gives a value's name or, if it has none, that of its only source.
func impliedName(column *facts.Column, value signature.Value) string {
	if isNamed(value) {
		return value.Name
	}
	name := ""
	for _, s := range column.Sources {
		if s.Kind.Origin() && name != "" && name != s.Column {
			return ""
		} else if s.Kind.Origin() {
			name = s.Column
		}
	}
	return name
}
