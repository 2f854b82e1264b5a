// Package tablegraph answers questions of shape about a graph of tables: cycles, paths and
// which arrows are implied by others. It is the only user of dominikbraun/graph, which is good
// to about 100,000 edges, and so not for columns. Answers are sorted and repeatable.
package tablegraph

import (
	"cmp"
	"errors"
	"hash/fnv"
	"slices"

	"github.com/dominikbraun/graph"
)

// Edge says that To is built from From.
type Edge struct{ From, To string }

// Compare orders edges by their ends.
func (e Edge) Compare(other Edge) int {
	return cmp.Or(cmp.Compare(e.From, other.From), cmp.Compare(e.To, other.To))
}

// Graph is a directed graph of tables, whose names must not be empty: the library's search for
// components loses a vertex whose key is the zero value.
type Graph struct {
	edges []Edge
	// components lists the strongly connected components, and componentOf gives each table's position in it.
	components  [][]string
	componentOf map[string]int
	// inside holds the graph of each component that has a cycle, so that a path is sought only there.
	inside map[int]graph.Graph[string, string]
}

// New builds a graph. It ignores repeated edges, and those from a table to itself.
func New(edges []Edge) *Graph {
	edges = slices.DeleteFunc(slices.Clone(edges), func(e Edge) bool { return e.From == e.To })
	slices.SortFunc(edges, Edge.Compare)
	g := &Graph{edges: slices.Compact(edges), componentOf: map[string]int{}, inside: map[int]graph.Graph[string, string]{}}
	g.components = must(graph.StronglyConnectedComponents(build(g.edges)))
	for i, component := range g.components {
		slices.Sort(component)
		for _, table := range component {
			g.componentOf[table] = i
		}
	}
	inside := map[int][]Edge{}
	for _, e := range g.edges {
		if g.InOneCycle(e.From, e.To) {
			inside[g.componentOf[e.From]] = append(inside[g.componentOf[e.From]], e)
		}
	}
	for component, edges := range inside {
		g.inside[component] = build(edges)
	}
	return g
}

func build(edges []Edge) graph.Graph[string, string] {
	g := graph.New(graph.StringHash, graph.Directed(), graph.Weighted())
	for _, e := range edges {
		for _, table := range []string{e.From, e.To} {
			err := g.AddVertex(table)
			if !errors.Is(err, graph.ErrVertexAlreadyExists) {
				check(err)
			}
		}
		check(g.AddEdge(e.From, e.To, graph.EdgeWeight(weight(e))))
	}
	return g
}

// weight is one hop, plus a small part that depends on the names. Without that part the library
// would choose between paths of one length in map order, and differently from run to run.
func weight(e Edge) int {
	const hop, tieBreak = 1 << 38, 1 << 24
	sum := fnv.New64a()
	sum.Write([]byte(e.From + "\x00" + e.To + "\x00tie"))
	return hop + int(sum.Sum64()>>20%tieBreak)
}

// InOneCycle reports whether two different tables are each built from the other, at any distance.
func (g *Graph) InOneCycle(a, b string) bool {
	first, hasFirst := g.componentOf[a]
	second, hasSecond := g.componentOf[b]
	return a != b && hasFirst && hasSecond && first == second
}

// Cycle lists the tables of a shortest cycle through an edge, from its To round to its From. It is nil if there is none.
func (g *Graph) Cycle(e Edge) []string {
	if !g.InOneCycle(e.From, e.To) {
		return nil
	}
	return must(graph.ShortestPath(g.inside[g.componentOf[e.To]], e.To, e.From))
}

// Reduced lists the edges of the transitive reduction: a → c is left out if there is a → b → c.
// The library refuses cycles, so each is reduced as one vertex, and keeps all its own edges.
func (g *Graph) Reduced() []Edge {
	condense := func(e Edge) Edge {
		return Edge{From: g.components[g.componentOf[e.From]][0], To: g.components[g.componentOf[e.To]][0]}
	}
	var between []Edge
	for _, e := range g.edges {
		if !g.InOneCycle(e.From, e.To) {
			between = append(between, condense(e))
		}
	}
	slices.SortFunc(between, Edge.Compare)
	reduced := must(must(graph.TransitiveReduction(build(slices.Compact(between)))).AdjacencyMap())
	return slices.DeleteFunc(slices.Clone(g.edges), func(e Edge) bool {
		_, kept := reduced[condense(e).From][condense(e).To]
		return !kept && !g.InOneCycle(e.From, e.To)
	})
}

// check panics on an error. The library's graphs in memory fail only when they are misused.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
