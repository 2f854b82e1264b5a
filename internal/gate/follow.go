package gate

import (
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/graph/tablegraph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

var downstream = graph.Walk{Down: true, Mode: graph.Affect}

// leastListed is how many names a list of what lies downstream may always have.
const leastListed = 5

// followChanges lists what each change reaches. The lists could be as long as the changes times
// the graph, so they share a budget, which keeps their cost a small part of a scan's.
func (c *comparison) followChanges() {
	const leastBudget, edgesPerName, leastShare = 20_000, 4, 20
	limit := max(leastBudget, c.head.graph.Counts().Edges/edgesPerName) / max(1, len(c.changes))
	if limit < leastShare {
		c.listDirectReaders()
		return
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

// listDirectReaders is followChanges for so many that each gets only a few names. It goes once through each table's readers.
func (c *comparison) listDirectReaders() {
	var byTable [][]Change
	for first, end := 0, 0; first < len(c.changes); first = end {
		for end < len(c.changes) && c.changes[end].Table == c.changes[first].Table {
			end++
		}
		byTable = append(byTable, c.changes[first:end])
	}
	parallel.Each(len(byTable), func(i int) {
		readers := map[*side]map[string][]graph.Node{}
		for j := range byTable[i] {
			change := &byTable[i][j]
			s := c.sideOf(change)
			if _, known := readers[s]; !known {
				readers[s] = s.directReaders(change.Table)
			}
			if readers[s] == nil {
				s.follow(change, leastListed)
			} else {
				s.list(change, readers[s][change.node.Column])
			}
		}
	})
}

// directReaders gives the first few columns that each column of a table reaches in one step, and under "" those that any does.
// It returns nil for a table whose values may also leave by a star or by another name.
func (s *side) directReaders(table string) map[string][]graph.Node {
	t := s.graph.Table(table)
	if t == nil || t.Open() || t.Renamed() || len(t.Files(facts.ReadsOwn))+len(s.graph.LinksFrom(table)) > 0 {
		return nil
	}
	readers := make(map[string][]graph.Node, len(t.Columns)+1)
	add := func(column string, to graph.Node) {
		if list := readers[column]; len(list) < leastListed && !slices.Contains(list, to) {
			readers[column] = append(list, to)
		}
	}
	for _, w := range s.graph.Readers(table) {
		if w.Target == "" {
			continue
		}
		for i := range w.Columns {
			to := graph.Node{Table: w.Target, Column: w.Columns[i].Name}
			for j := range w.Columns[i].Sources {
				if from := &w.Columns[i].Sources[j]; from.Table == table {
					add(from.Column, to)
					add("", to)
				}
			}
		}
		for _, from := range w.Rows {
			if from.Table != table {
				continue
			}
			for _, to := range s.firstDecided(w) {
				add(from.Column, to)
				add("", to)
			}
		}
	}
	return readers
}

// firstDecided lists the first few columns whose rows a write decides.
func (s *side) firstDecided(w graph.Write) (nodes []graph.Node) {
	for _, column := range w.Columns[:min(len(w.Columns), leastListed)] {
		nodes = append(nodes, graph.Node{Table: w.Target, Column: column.Name})
	}
	if nodes == nil { // it deletes them
		nodes = s.startsOf(&Change{Change: Rows, Table: w.Target, node: graph.Node{Table: w.Target}})
	}
	return nodes[:min(len(nodes), leastListed)]
}

// list gives a change some of its direct readers, beyond which there may be more.
func (s *side) list(change *Change, readers []graph.Node) {
	change.Downstream, change.Truncated = make([]string, len(readers)), len(readers) > 0
	for i, n := range readers {
		change.Downstream[i] = n.String()
		if flow := (tablegraph.Edge{From: change.Table, To: n.Table}); n.Table != change.Table && !slices.Contains(change.Flows, flow) {
			change.Flows = append(change.Flows, flow)
		}
	}
	slices.Sort(change.Downstream)
	slices.SortFunc(change.Flows, tablegraph.Edge.Compare)
	change.Owners = s.ownersReached(change)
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
