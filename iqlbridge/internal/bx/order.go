package bx

import (
	"slices"
)

// parents lists the file's tables that a table's foreign keys refer to.
func (p *Program) parents(table *Table) []*Table {
	var parents []*Table
	for _, tokens := range slices.Concat(table.constraints, each(table.Columns, func(c *Column) []token { return c.options })) {
		for i, t := range tokens {
			if !t.is("references") {
				continue
			}
			if _, parent := p.referenced(tokens[i+1:]); parent != nil {
				parents = append(parents, parent)
			}
		}
	}
	return parents
}

// topological puts each item after those that must precede it, and otherwise keeps the order. A cycle is cut where it closes.
func topological[T comparable](items []T, preceding func(T) []T) []T {
	waiting := map[T]bool{}
	for _, item := range items {
		waiting[item] = true
	}
	var ordered []T
	var visit func(T)
	visit = func(item T) {
		if !waiting[item] {
			return
		}
		delete(waiting, item)
		for _, earlier := range preceding(item) {
			visit(earlier)
		}
		ordered = append(ordered, item)
	}
	for _, item := range items {
		visit(item)
	}
	return ordered
}

// footprint is what a write comes to, through any views below it.
type footprint struct {
	// position is that of the write among its view's.
	position int
	// written are the tables that it changes, parents those that they refer to, and checked those that its views' CHECKs read.
	written, parents, checked map[*Table]bool
}

func (p *Program) footprintOf(position int, w *write) *footprint {
	f := &footprint{
		position: position,
		written:  map[*Table]bool{w.node.source: true},
		parents:  map[*Table]bool{},
		checked:  map[*Table]bool{},
	}
	if view := w.node.source.View; view != nil {
		f.written = reach(view, (*View).written)
	}
	for table := range f.written {
		for _, parent := range p.parents(table) {
			f.parents[parent] = true
		}
		if table.View == nil || len(table.View.checks) == 0 {
			continue
		}
		for read := range reach(table.View, func(view *View) []*Table { return view.reads }) {
			f.checked[read] = true
		}
	}
	return f
}

func overlap(a, b map[*Table]bool) bool {
	for table := range a {
		if b[table] {
			return true
		}
	}
	return false
}

// writeOrder gives the positions of a view's writes in the order in which they fill their sources, parents first,
// and in that in which they delete, children first. Either way, a source that is a view with a CHECK comes before
// the writes to what it reads, so that its CHECK sees those tables as they stood.
func (p *Program) writeOrder(view *View) (filling, deleting []int) {
	footprints := make([]*footprint, len(view.writes))
	for i, w := range view.writes {
		footprints[i] = p.footprintOf(i, w)
	}
	order := func(precedes func(a, b *footprint) bool) []int {
		ordered := topological(footprints, func(b *footprint) []*footprint {
			return where(footprints, func(a *footprint) bool { return precedes(a, b) || overlap(a.checked, b.written) })
		})
		return each(ordered, func(f *footprint) int { return f.position })
	}
	filling = order(func(a, b *footprint) bool { return overlap(b.parents, a.written) })
	slices.Reverse(footprints)
	deleting = order(func(a, b *footprint) bool { return overlap(a.parents, b.written) })
	return filling, deleting
}
