package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/gate/signature"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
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
			name := w.impliedName(column, value)
			if name == column.Name || w.find(name) < 0 {
				continue
			}
			other, meant := &w.Columns[w.find(name)], w.column(name).values
			if !slices.ContainsFunc(meant, func(v signature.Value) bool { return w.impliedName(other, v) != name }) {
				continue
			}
			// A name that is only implied, as that of sum(fee), counts if the two are swapped.
			if name == value.Name || slices.ContainsFunc(meant, func(v signature.Value) bool { return w.impliedName(other, v) == column.Name }) {
				moves = append(moves, move{value: value, column: column, from: name})
			}
		}
	}
	return moves
}

// impliedName gives the name of the parameter that a value is, or its own or, if that is no column's, that of its only source.
func (w *write) impliedName(column *facts.Column, value signature.Value) string {
	if isNamed(value) && w.find(value.Name) >= 0 || value.Parameter != "" {
		return cmp.Or(value.Parameter, value.Name)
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

// crossedInGuess is newlyCrossed for a positional write to a name such as ${db}.totals, which only one declared table fits.
func (c *comparison) crossedInGuess(p pair) (moves []move) {
	order := p.head.Order
	if !catalog.Unresolved(p.target) || catalog.CouldBeAnything(p.target) || p.base != nil && slices.Equal(p.base.Order, order) {
		return nil
	}
	declared := slices.DeleteFunc(slices.Clone(c.head.graph.TablesFor(p.target)), func(table string) bool { return c.head.graph.Lookup(table) == nil })
	if len(declared) != 1 {
		return nil
	}
	columns := c.head.graph.Lookup(declared[0]).ColumnNames()
	for i, name := range order[:min(len(order), len(columns))] {
		if at := p.head.find(name); name != columns[i] && at >= 0 && slices.Contains(columns, name) && slices.Contains(order, columns[i]) {
			into := p.head.Columns[at]
			into.Name = columns[i]
			moves = append(moves, move{value: signature.Value{Name: name}, column: &into, from: name})
		}
	}
	return moves
}

// swappedKeys finds two keys of a column that have taken each other's sources, as the fields of a struct do that is stored by position.
func (c *comparison) swappedKeys(p pair) []fault {
	if p.base == nil {
		return nil
	}
	for i := range p.head.Columns {
		column, before := &p.head.Columns[i], p.base.find(p.head.Columns[i].Name)
		if before < 0 || p.base.signed[before].hash == p.head.signed[i].hash {
			continue
		}
		was, now := sourcesByKey(&p.base.Columns[before]), sourcesByKey(column)
		keyOf := map[string]keypath.Path{}
		for _, key := range slices.Sorted(maps.Keys(was)) {
			keyOf[was[key]] = key
		}
		for _, key := range slices.Sorted(maps.Keys(now)) {
			if other, moved := keyOf[now[key]]; moved && was[key] != now[key] && was[key] != "" && now[other] == was[key] {
				victim := placeOf(p.head.file, column.Place)
				message := fmt.Sprintf("%s and %s have changed places in %s.%s, at %s", key, other, p.target, column.Name, victim)
				return []fault{{key: "keys of " + p.target + "." + column.Name, at: c.blameShape(victim, p.head.Write), victim: victim, message: message, unsure: true}}
			}
		}
	}
	return nil
}

// sourcesByKey spells out the sources of each key that a column is built of.
func sourcesByKey(column *facts.Column) map[keypath.Path]string {
	sources := map[keypath.Path]string{}
	for _, s := range column.Sources {
		if s.Into != "" && s.Kind.Origin() {
			sources[s.Into] += " " + s.Table + "." + s.Column + string(s.Path)
		}
	}
	return sources
}
