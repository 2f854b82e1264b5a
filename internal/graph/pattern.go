package graph

import (
	"slices"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// pattern is a table's name that holds a variable, such as ods.${t}. It is a
// node of its own, and may also be any table that it matches.
type pattern struct {
	name    string
	matches func(string) bool
	tables  func() []string
	// read and written are the first step out of it and into it, without their ends, or nil.
	read, written *Step
}

// Unresolved lists the names that hold a variable, facts.AnyTable among them if any gap may touch any table.
func (g *Graph) Unresolved() []string { return g.unresolved() }

func (g *Graph) loadPatterns() []*pattern {
	var patterns []*pattern
	for _, name := range g.Unresolved() {
		if catalog.CouldBeAnything(name) { // edges to every table would say nothing; it is reported as a gap
			continue
		}
		p := &pattern{name: name, matches: catalog.Pattern(name)}
		p.tables = sync.OnceValue(func() []string {
			return slices.DeleteFunc(slices.Clone(g.TableNames()), func(table string) bool { return catalog.Unresolved(table) || !p.matches(table) })
		})
		if readers := g.Readers(name); len(readers) > 0 {
			p.read = &Step{File: readers[0].File, Place: tableSource(readers[0].Write, name).Place}
		}
		if writers := g.Writers(name); len(writers) > 0 {
			p.written = &Step{File: writers[0].File, Place: writers[0].Place}
		}
		patterns = append(patterns, p)
	}
	return patterns
}

// aliases gives the uncertain steps between a node and the same node under another name for its table.
func (g *Graph) aliases(n Node, down bool) (steps []Step) {
	link := func(use *Step, table string) {
		if use == nil || n.Column != "" && n.Column != catalog.Rest && !g.tables.Get(table).MayHave(n.Column) {
			return
		}
		step, other := *use, Node{table, n.Column, n.Path}
		step.From, step.To, step.Kind, step.Copy, step.Uncertain = n, other, facts.Identity, true, true
		if !down {
			step.From, step.To = other, n
		}
		steps = append(steps, step)
	}
	for _, p := range g.patterns() {
		// Data goes from a table into a pattern that is read, and from a pattern that is written into a table.
		toPattern, toTable := p.read, p.written
		if !down {
			toPattern, toTable = toTable, toPattern
		}
		if p.name == n.Table {
			for _, table := range p.tables() {
				link(toTable, table)
			}
		} else if p.matches(n.Table) && !catalog.Unresolved(n.Table) {
			link(toPattern, p.name)
		}
	}
	return steps
}
