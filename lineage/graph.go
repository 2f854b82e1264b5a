package lineage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/lineage/internal/store"
	"github.com/bloodline-sql/bloodline/plan"
)

// Graph is the lineage of a scanned repository, as it stood when it was opened:
// a later scan does not change it. It is safe for concurrent use.
type Graph graph.Handle

// ErrNoGraph is what Open returns if nothing has been scanned yet.
var ErrNoGraph = store.ErrNoGraph

// Open opens the graph that a scan has written, by default to .bloodline/graph.db in the scanned folder.
func Open(path string) (*Graph, error) {
	reader, err := store.Open(path)
	if err != nil {
		return nil, err
	}
	g := Graph(graph.Wrap(graph.New(reader)))
	return &g, nil
}

func (g *Graph) open() *graph.Graph { return graph.Open(graph.Handle(*g)) }

// Close releases the graph's file.
func (g *Graph) Close() error { return g.open().Close() }

// Tables lists the tables and views, sorted.
func (g *Graph) Tables() ([]string, error) {
	names := slices.Clone(g.open().TableNames())
	return names, g.open().Err()
}

// Catalog gives the graph's tables and views, for binding more SQL against. It lasts until Close.
func (g *Graph) Catalog() *plan.Catalog {
	tables := plan.Catalog(catalog.Wrap(g.open()))
	return &tables
}

// Mode says which edges a trace follows.
type Mode string

// The modes.
const (
	// Origin follows the edges by which a value is copied or computed.
	Origin Mode = "origin"
	// Affect follows every edge: conditions, window keys and all that decides rows too.
	Affect Mode = "affect"
)

// TraceOptions say where a trace goes. The zero value goes upstream, by origin, to any depth.
type TraceOptions struct {
	Down bool
	Mode Mode
	// Depth is the most hops to take; 0 is any number.
	Depth int
}

// Trace is all that lies upstream or downstream of a name.
type Trace struct {
	Start string `json:"start"`
	// Starts lists the start in each catalog, if the name gives none and several have it.
	Starts []string `json:"starts,omitempty"`
	// Nodes leaves out the start, and is sorted by depth and name.
	Nodes []Node `json:"nodes"`
	Edges []Edge `json:"edges"`
	// Gaps are the statements that could not be followed, and may lead to more.
	Gaps []Gap `json:"gaps"`
}

// Node is a table, a column or a key, with the fewest hops that reach it.
type Node struct {
	Name  string `json:"name"`
	Depth int    `json:"depth"`
}

// Edge is one hop. It runs the way that the data flows, whichever way the trace went.
type Edge struct {
	From    string `json:"from"`
	To      string `json:"to"`
	Kind    Kind   `json:"kind"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Guessed Guess  `json:"certain,omitempty"`
}

// Gap is a statement whose lineage is not fully known.
type Gap struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// Trace follows a table (db.table), a column (db.table.column) or a key
// (db.table.column:$.a.b). A table leads to tables, and the others to columns and keys.
func (g *Graph) Trace(name string, opts TraceOptions) (*Trace, error) {
	walk := graph.Walk{Down: opts.Down, Depth: opts.Depth}
	if opts.Mode == Affect {
		walk.Mode = graph.Affect
	} else if opts.Mode != Origin && opts.Mode != "" {
		return nil, fmt.Errorf("there is no mode %q; choose origin or affect", opts.Mode)
	}
	starts, err := g.open().FindAll(name)
	if err != nil {
		return nil, err
	}
	reach := g.open().Reach(starts, walk)
	trace := &Trace{Start: starts[0].String(), Edges: traceEdges(reach), Gaps: []Gap{}}
	trace.Nodes = traceNodes(reach, trace.Start)
	if len(starts) > 1 {
		trace.Nodes = g.nodesFromEach(starts, walk)
		for _, start := range starts {
			trace.Starts = append(trace.Starts, start.String())
		}
	}
	for _, gap := range g.open().GapsAround(maps.Keys(reach.Depths), walk) {
		trace.Gaps = append(trace.Gaps, Gap(gap))
	}
	if err := g.open().Err(); err != nil {
		return nil, err
	}
	return trace, nil
}

// nodesFromEach is traceNodes for several starts, of which one may lead to another.
func (g *Graph) nodesFromEach(starts []graph.Node, walk graph.Walk) []Node {
	depths := map[string]int{}
	for _, start := range starts {
		for _, node := range traceNodes(g.open().Reach([]graph.Node{start}, walk), start.String()) {
			depths[node.Name] = min(node.Depth, cmp.Or(depths[node.Name], node.Depth))
		}
	}
	return byDepth(depths)
}

// traceNodes lists each name once: a list and its elements are two nodes of one name.
func traceNodes(reach graph.Reach, start string) []Node {
	depths := map[string]int{}
	for node, depth := range reach.Depths {
		if name := node.String(); name != start {
			depths[name] = min(depth, cmp.Or(depths[name], depth))
		}
	}
	return byDepth(depths)
}

func byDepth(depths map[string]int) []Node {
	nodes := make([]Node, 0, len(depths))
	for name, depth := range depths {
		nodes = append(nodes, Node{name, depth})
	}
	slices.SortFunc(nodes, func(a, b Node) int { return cmp.Or(a.Depth-b.Depth, cmp.Compare(a.Name, b.Name)) })
	return nodes
}

func traceEdges(reach graph.Reach) []Edge {
	edges := []Edge{}
	seen := map[Edge]bool{}
	for _, step := range reach.Steps {
		edge := Edge{From: step.From.String(), To: step.To.String(), Kind: Kind(step.Kind.String()), File: step.File, Line: int(step.Line)}
		if !seen[edge] {
			seen[edge], edge.Guessed = true, Guess(step.Uncertain)
			edges = append(edges, edge)
		}
	}
	return edges
}
