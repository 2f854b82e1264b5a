package graph

import "slices"

// Search is a breadth-first search over nodes of any type. The caller supplies the edges:
//
//	search := NewSearch(start)
//	for n := range search.Nodes {
//		search.Add(successors(n)...)
//	}
//
// Reach is this search over the steps of a Graph.
type Search[N comparable] struct {
	// Depths has the fewest hops to each node that was added; it is 0 for a start.
	Depths map[N]int
	// Order, if it is set, sorts the nodes of one depth. Otherwise they come in the order that they were added.
	Order func(a, b N) int

	visits []visit[N]
	// current is the position in visits of the node being visited, or noParent before the first.
	current int
	// depth is that of the nodes being added.
	depth int
}

type visit[N comparable] struct {
	node   N
	parent int
}

const noParent = -1

// NewSearch starts a search from some nodes.
func NewSearch[N comparable](starts ...N) *Search[N] {
	s := &Search[N]{Depths: map[N]int{}, current: noParent}
	s.Add(starts...)
	return s
}

// Has reports whether a node was added.
func (s *Search[N]) Has(n N) bool {
	_, found := s.Depths[n]
	return found
}

// Add queues the successors of the node being visited. It skips those that were added before.
func (s *Search[N]) Add(nodes ...N) {
	for _, n := range nodes {
		if !s.Has(n) {
			s.Depths[n] = s.depth
			s.visits = append(s.visits, visit[N]{node: n, parent: s.current})
		}
	}
}

// Nodes visits each node once, the nearest first. Range over it only once.
func (s *Search[N]) Nodes(yield func(N) bool) {
	for first := 0; first < len(s.visits); {
		end := len(s.visits)
		if s.Order != nil {
			slices.SortFunc(s.visits[first:end], func(a, b visit[N]) int { return s.Order(a.node, b.node) })
		}
		s.depth++
		for s.current = first; s.current < end; s.current++ {
			if !yield(s.visits[s.current].node) {
				return
			}
		}
		first = end
	}
}

// Path lists the nodes on a shortest way from a start to n, both included. It is nil if n was not reached.
func (s *Search[N]) Path(n N) []N {
	var path []N
	at := slices.IndexFunc(s.visits, func(v visit[N]) bool { return v.node == n })
	for at != noParent {
		path = append(path, s.visits[at].node)
		at = s.visits[at].parent
	}
	slices.Reverse(path)
	return path
}
