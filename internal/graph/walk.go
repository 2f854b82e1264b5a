package graph

import "slices"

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
	*Search[Node]
	// Steps are sorted, and join nodes of Depths.
	Steps []Step
	// Unexpanded lists the nodes whose own steps were not all taken, because of Depth or Limit.
	Unexpanded []Node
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

// Reach walks breadth first from some nodes.
func (g *Graph) Reach(starts []Node, w Walk) Reach {
	r := Reach{Search: NewSearch(starts...)}
	r.Order = Node.Compare // repeatable, and kind to the cache
	keys := Keys{}
	for n := range r.Nodes {
		tooDeep := w.Depth > 0 && r.Depths[n] >= w.Depth
		if tooDeep || !r.take(g.Steps(n, w), w, keys) {
			r.Unexpanded = append(r.Unexpanded, n)
		}
	}
	slices.SortFunc(r.Steps, Step.Compare)
	return r
}

// take adds the steps from one node, and reports whether the limit had room for them all.
func (r *Reach) take(steps []Step, w Walk, keys Keys) (all bool) {
	all = true
	for _, step := range steps {
		far := w.Far(&step)
		if !r.Has(*far) {
			*far = keys.Admit(*far)
			if w.Limit > 0 && len(r.Depths) >= w.Limit && !r.Has(*far) {
				all = false
				continue
			}
			r.Add(*far)
		}
		r.Steps = append(r.Steps, step)
	}
	return all
}
