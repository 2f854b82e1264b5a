package gate

import (
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/graph/tablegraph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

var downstream = graph.Walk{Down: true, Mode: graph.Affect}

// followChanges lists what each change reaches. The lists could be as long as the changes times the graph, so they share a budget.
func (c *comparison) followChanges() {
	const manyChanges = 10_000 // no one reads the lists of so many
	const budget, leastEach = 300_000, 5
	limit := max(leastEach, budget/max(1, len(c.changes)))
	if len(c.changes) > manyChanges {
		limit = leastEach
	}
	reached := make([][]graph.Node, len(c.changes))
	parallel.Each(len(c.changes), func(i int) { reached[i] = c.sideOf(&c.changes[i]).follow(&c.changes[i], limit) })
	if slices.ContainsFunc(c.changes, func(change Change) bool { return change.Truncated }) {
		return
	}
	c.reached = map[graph.Node]bool{}
	for _, n := range slices.Concat(reached...) {
		c.reached[n], c.reached[graph.Node{Table: n.Table}] = true, true
	}
}

// arrival is a node with the seam by which a walk comes to it.
type arrival struct {
	node graph.Node
	seam graph.Seam
}

// successors lists up to limit different arrivals one step on, and reports whether those are all.
// Many changes lead to the same columns, so it remembers.
func (s *side) successors(from arrival, limit int) (next []arrival, all bool) {
	s.mu.Lock()
	next, known := s.onward[from]
	s.mu.Unlock()
	if !known {
		seen := map[arrival]bool{}
		for _, step := range s.graph.Steps(from.node, downstream) {
			seam, meets := downstream.Across(from.seam, &step)
			if to := (arrival{node: step.To, seam: seam}); meets && !seen[to] && len(next) <= limit {
				seen[to], next = true, append(next, to)
			}
		}
		s.mu.Lock()
		s.onward[from] = next
		s.mu.Unlock()
	}
	return next[:min(len(next), limit)], len(next) <= limit
}

// sideOf gives the side in which a change has readers: the base, for what is removed.
func (c *comparison) sideOf(change *Change) *side {
	if change.Change == Removed {
		return c.base
	}
	return c.head
}

func (s *side) startsOf(change *Change) (nodes []graph.Node) {
	t := s.graph.Table(change.Table)
	if change.Change != Rows || t == nil {
		return []graph.Node{change.node}
	}
	for _, column := range t.Columns {
		nodes = append(nodes, graph.Node{Table: t.Name, Column: column})
	}
	if t.MayHave(catalog.Rest) {
		nodes = append(nodes, graph.Node{Table: t.Name, Column: catalog.Rest})
	}
	return nodes
}

// follow fills in what lies downstream of a change, the nearest first, up to a limit. It returns those columns and the change's own.
func (s *side) follow(change *Change, limit int) (columns []graph.Node) {
	starts, search, flows := s.startsOf(change), graph.NewSearch[arrival](), map[tablegraph.Edge]bool{}
	for _, n := range starts {
		search.Add(arrival{node: n})
	}
	for from := range search.Nodes {
		next, all := s.successors(from, limit)
		for _, to := range next {
			if !search.Has(to) && len(search.Depths)-len(starts) >= limit {
				all = false
				break
			}
			search.Add(to)
			if from.node.Table != to.node.Table {
				flows[tablegraph.Edge{From: from.node.Table, To: to.node.Table}] = true
			}
		}
		if !all {
			change.Truncated = true
			break
		}
	}
	for reached := range search.Depths {
		whole := graph.Node{Table: reached.node.Table, Column: reached.node.Column}
		columns = append(columns, whole)
		if depth, found := search.Depths[arrival{node: whole}]; !found || depth > 0 {
			change.Downstream = append(change.Downstream, whole.String())
		}
	}
	slices.Sort(change.Downstream)
	change.Downstream = report.List(slices.Compact(change.Downstream))
	change.Flows = slices.SortedFunc(maps.Keys(flows), tablegraph.Edge.Compare)
	change.Owners = s.ownersReached(change)
	return columns
}
