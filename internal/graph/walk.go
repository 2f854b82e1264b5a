package graph

import (
	"cmp"
	"slices"
)

// Walk says how to walk the graph.
type Walk struct {
	Down bool
	Mode Mode
	// Depth is the most hops to take, and Limit the most nodes to reach; 0 is any number.
	Depth, Limit int
	// Filter, if it is set, says which steps to take.
	Filter func(Step) bool
}

// Reach is what a walk found.
type Reach struct {
	// Depths has the fewest hops to each node; it is 0 for a start.
	Depths map[Node]int
	// Steps are sorted, and join nodes of Depths.
	Steps []Step
	// Unexpanded lists the nodes whose own steps were not all taken, because of Depth or Limit.
	Unexpanded []Node

	search *Search[arrival]
}

// maxKeys is how many keys of one column a walk tells apart. A cycle that nests
// a value in itself would give ever more; past this they become the whole column.
const maxKeys = 2_048

// Keys counts the keys met in each column during a walk.
type Keys map[Node]int

// Admit counts a node that a walk has not met before, and returns it or its whole column.
func (k Keys) Admit(n Node) Node {
	if whole := (Node{Table: n.Table, Column: n.Column}); n.Path != "" {
		k[whole]++
		if k[whole] > maxKeys {
			return whole
		}
	}
	return n
}

// Far gives the end of a step that a walk arrives at.
func (w Walk) Far(s *Step) *Node {
	if w.Down {
		return &s.To
	}
	return &s.From
}

// Steps lists the steps that a walk takes from a node.
func (g *Graph) Steps(n Node, w Walk) []Step {
	var steps []Step
	if w.Down {
		steps = g.Downstream(n, w.Mode)
	} else {
		steps = g.Upstream(n, w.Mode)
	}
	if w.Filter == nil {
		return steps
	}
	return slices.DeleteFunc(steps, func(s Step) bool { return !w.Filter(s) })
}

// arrival is a node with the seam by which a walk came to it.
type arrival struct {
	node Node
	seam Seam
}

// Reach walks breadth first from some nodes.
func (g *Graph) Reach(starts []Node, w Walk) Reach {
	r := Reach{Depths: map[Node]int{}, search: NewSearch[arrival]()}
	// This order is repeatable, and kind to the cache.
	r.search.Order = func(a, b arrival) int { return cmp.Or(a.node.Compare(b.node), a.seam.Compare(b.seam)) }
	for _, n := range starts {
		r.Depths[n] = 0
		r.search.Add(arrival{node: n})
	}
	keys := Keys{}
	for at := range r.search.Nodes {
		tooDeep := w.Depth > 0 && r.search.Depths[at] >= w.Depth
		if tooDeep || !r.take(at, g.Steps(at.node, w), w, keys) {
			r.Unexpanded = append(r.Unexpanded, at.node)
		}
	}
	slices.SortFunc(r.Steps, Step.Compare)
	r.Steps = slices.Compact(r.Steps) // a node may be visited by several seams
	return r
}

// take adds the steps from one node, and reports whether the limit had room for them all.
func (r *Reach) take(at arrival, steps []Step, w Walk, keys Keys) (all bool) {
	all = true
	for _, step := range steps {
		seam, meets := w.Across(at.seam, &step)
		if !meets {
			continue
		}
		far := w.Far(&step)
		if !r.Has(*far) {
			*far = keys.Admit(*far)
		}
		if !r.Has(*far) {
			if w.Limit > 0 && len(r.Depths) >= w.Limit {
				all = false
				continue
			}
			r.Depths[*far] = r.search.Depths[at] + 1
		}
		r.search.Add(arrival{node: *far, seam: seam})
		r.Steps = append(r.Steps, step)
	}
	return all
}

// Across reports whether a walk that came to a node by a seam can take a step from it, and gives the seam at the far end.
func (w Walk) Across(came Seam, step *Step) (far Seam, meets bool) {
	if w.Down {
		return step.Head, came.Meets(step.Tail)
	}
	return step.Tail, step.Head.Meets(came)
}

// Has reports whether the walk came to a node.
func (r Reach) Has(n Node) bool {
	_, found := r.Depths[n]
	return found
}

// Path lists the nodes on a shortest way from a start to n, both included. It is nil if n was not reached.
func (r Reach) Path(n Node) (path []Node) {
	first := slices.IndexFunc(r.search.visits, func(v visit[arrival]) bool { return v.node.node == n })
	if first < 0 {
		return nil
	}
	for _, at := range r.search.Path(r.search.visits[first].node) {
		path = append(path, at.node)
	}
	return path
}
