package graph

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
)

// Unresolved lists the names that hold a variable, facts.AnyTable among them if any gap may touch any table.
func (g *Graph) Unresolved() []string { return g.unresolved() }

// NamesFor lists, sorted, the unresolved names of the graph that may stand for a table, such as ods.${t}
// for ods.orders. It leaves out those that may stand for any table; see OnAnyTable.
func (g *Graph) NamesFor(table string) []string {
	if len(g.Unresolved()) == 0 {
		return nil
	}
	return g.namesFor.Get(table)
}

// TablesFor lists, sorted, the tables that a name may stand for. The name need not be in the graph.
func (g *Graph) TablesFor(name string) []string {
	if !catalog.Unresolved(name) {
		return []string{name}
	}
	return g.tablesFor.Get(name)
}

// MayMatch reports whether a node's table or column is one that a glob of the configuration names,
// or may turn out to be one when the variables in its name have values.
func MayMatch(pattern string, n Node) bool {
	if glob.MatchTable(pattern, n.Table) || n.Column != "" && glob.MatchTable(pattern, n.Table+"."+n.Column) {
		return true
	}
	name := catalog.Glob(n.Table)
	if name == n.Table {
		return false
	}
	if strings.Count(pattern, ".") == 2 {
		name += "." + n.Column
	}
	return glob.MayOverlap(pattern, name)
}

// aliases gives the uncertain steps between a node and the same node under another name for its table.
// An unresolved name is a node of its own: data goes from a table into such a name if that is read, and
// from such a name into a table if it is written. One that could be anything gets no steps, since
// steps to every table would say nothing; it is reported as a gap.
func (g *Graph) aliases(n Node, down bool) (steps []Step) {
	link := func(use *Step, table string) {
		if use == nil || n.Column != "" && n.Column != catalog.Rest && !g.tables.Get(table).MayHave(n.Column) {
			return
		}
		other := Node{Table: table, Column: n.Column, Path: n.Path}
		step := Step{From: n, To: other, Kind: facts.Identity, File: use.File, Place: use.Place, Copy: true, Uncertain: true, Alias: true}
		if !down {
			step.From, step.To = other, n
		}
		steps = append(steps, step)
	}
	if !catalog.Unresolved(n.Table) {
		for _, name := range g.NamesFor(n.Table) {
			link(g.firstUses.Get(name).pick(down), name)
		}
		return steps
	}
	if catalog.CouldBeAnything(n.Table) {
		return nil
	}
	use := g.firstUses.Get(n.Table).pick(!down)
	for _, table := range g.TablesFor(n.Table) {
		if !catalog.Unresolved(table) {
			link(use, table)
		}
	}
	return steps
}

// firstUses holds the places, as steps without ends, where a name is first read and first written. Either may be nil.
type firstUses struct{ read, written *Step }

func (u firstUses) pick(read bool) *Step {
	if read {
		return u.read
	}
	return u.written
}

func (g *Graph) loadFirstUses(name string) (uses firstUses, weight int) {
	if readers := g.Readers(name); len(readers) > 0 {
		uses.read = &Step{File: readers[0].File, Place: tableSource(readers[0].Write, name).Place}
	}
	if writers := g.Writers(name); len(writers) > 0 {
		uses.written = &Step{File: writers[0].File, Place: writers[0].Place}
	}
	return uses, 1
}
