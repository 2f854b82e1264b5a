package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/gate/signature"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// columnShifts finds values that have moved from one column to another. One that
// moves into the column of its own name, or whose column is renamed, has not shifted.
func (c *comparison) columnShifts() (list []fault) {
	const shown = 3
	for _, p := range c.pairs {
		if p.base == nil || p.head == nil || p.head.Kind == rel.WriteUpdate {
			continue
		}
		was, is := columnsByValue(p.base), columnsByValue(p.head)
		exists := columnsOf(c.head.graph.Table(p.target))
		var moves []string
		var first *facts.Column
		for i := range p.head.Columns {
			column := &p.head.Columns[i]
			for _, value := range p.head.values[column.Name] {
				before := was[value.Hash]
				left := slices.IndexFunc(before, func(name string) bool { _, ok := exists[name]; return ok && !slices.Contains(is[value.Hash], name) })
				if left < 0 || value.Name == column.Name || slices.Contains(before, column.Name) {
					continue
				}
				// One constant is like another. It has shifted only if what was meant for its new column has taken its old one.
				meant := func(other signature.Value) bool { return other.Name == column.Name }
				if len(column.Sources) == 0 && !slices.ContainsFunc(p.head.values[before[left]], meant) {
					continue
				}
				moves = append(moves, fmt.Sprintf("%s goes into %s instead of %s", describe(value, column), column.Name, before[left]))
				if first == nil {
					first = column
				}
			}
		}
		if first == nil {
			continue
		}
		if len(moves) > shown {
			moves = append(moves[:shown], fmt.Sprintf("and %d more", len(moves)-shown))
		}
		victim := placeOf(p.head.file, first.Place)
		list = append(list, fault{key: p.target + "." + first.Name, at: c.blameShape(victim, p.head.Write), victim: victim,
			message: fmt.Sprintf("values shift in %s, at %s: %s", p.target, victim, strings.Join(moves, ", "))})
	}
	return list
}

func columnsByValue(w *write) map[signature.Hash][]string {
	columns := map[signature.Hash][]string{}
	for _, column := range w.Columns {
		for _, value := range w.values[column.Name] {
			columns[value.Hash] = append(columns[value.Hash], column.Name)
		}
	}
	return columns
}

func describe(value signature.Value, column *facts.Column) string {
	if value.Name != "" && !strings.HasPrefix(value.Name, "_c") {
		return value.Name
	} else if len(column.Sources) == 0 {
		return "a constant"
	}
	return "the value from " + column.Sources[0].Column
}
