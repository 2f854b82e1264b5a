package gate

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/graph/tablegraph"
)

// dependency is a table that a write reads, and did not read at the base.
type dependency struct {
	tablegraph.Edge
	at Place
}

// cycles finds the new dependencies that close a cycle between tables which were not in one together.
func (c *comparison) cycles() (list []fault) {
	added := c.newDependencies()
	head := c.head.tablesDownstream(added)
	added = slices.DeleteFunc(added, func(d dependency) bool { return !head.InOneCycle(d.From, d.To) })
	base := c.base.tablesDownstream(added)
	seen := map[string]bool{}
	for _, d := range added {
		if base.InOneCycle(d.From, d.To) {
			continue
		}
		cycle := head.Cycle(d.Edge)
		key := strings.Join(slices.Sorted(slices.Values(cycle)), " ")
		if seen[key] || c.readsOnlyItself(cycle, head) {
			continue
		}
		seen[key] = true
		message := "tables now depend on each other in a cycle: " + strings.Join(append(cycle, d.To), " → ")
		list = append(list, fault{key: key, at: c.blame(d.at), victim: d.at, message: message})
	}
	return list
}

func (c *comparison) newDependencies() (list []dependency) {
	for _, p := range c.pairs {
		if p.head == nil || c.head.runsOnce(placeOf(p.head.file, p.head.Place)) {
			continue
		}
		for _, read := range p.head.Tables {
			if p.base == nil || !slices.Contains(tablesOf(p.base.Write), read.Name) {
				list = append(list, dependency{Edge: tablegraph.Edge{From: read.Name, To: p.target}, at: placeOf(p.head.file, read.Place)})
			}
		}
	}
	return list
}

// tablesDownstream gives the part of a graph that is built from the targets of some dependencies. Any cycle through them lies there.
func (s *side) tablesDownstream(dependencies []dependency) *tablegraph.Graph {
	var starts []graph.Node
	for _, d := range dependencies {
		starts = append(starts, graph.Node{Table: d.To})
	}
	var edges []tablegraph.Edge
	written := func(step graph.Step) bool {
		hasRun := s.isMigration(step.File) && s.runsOnce(placeOf(step.File, step.Place))
		return !step.Alias && !hasRun
	}
	for _, step := range s.graph.Reach(starts, graph.Walk{Down: true, Mode: graph.Affect, Filter: written}).Steps {
		edges = append(edges, tablegraph.Edge{From: step.From.Table, To: step.To.Table})
	}
	return tablegraph.New(edges)
}

// readsOnlyItself reports whether a cycle is one table that reads itself through views, which read nothing else that is built from it.
func (c *comparison) readsOnlyItself(cycle []string, tables *tablegraph.Graph) bool {
	stored := 0
	for _, name := range cycle {
		if !c.head.graph.Table(name).IsView() {
			stored++
			continue
		}
		for _, w := range c.head.graph.Writers(name) {
			if slices.ContainsFunc(tablesOf(w.Write), func(from string) bool { return tables.InOneCycle(from, name) && !slices.Contains(cycle, from) }) {
				return false
			}
		}
	}
	return stored == 1
}
