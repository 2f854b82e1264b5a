// Package tagging spreads tags downstream through the graph.
package tagging

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
)

// Hit is one tag on one table, column or key. A column of "*" is any undeclared column of its table.
type Hit struct {
	Tag  string
	Node graph.Node
	// From is the hit before this one on a shortest path, and is nil if the tag is declared here.
	From *Hit
	Hops int32
	// File and Place are where the last hop, or the declaration, is written.
	File string
	facts.Place
	Kind facts.Kind
	// Gap is "" unless every path here rests on a guess or a gap. It then says what the first such is.
	Gap  string
	rule *Rule
	// only is a glob for the unknown columns that have the tag, or "" if any may. A star keeps their names.
	only string
	// seam is that of the last hop, or nil if any step can follow it.
	seam *graph.Seam
}

func (h *Hit) cameBy() graph.Seam {
	if h.seam == nil {
		return graph.Seam{}
	}
	return *h.seam
}

// Path lists the hits from the declared one to this one.
func (h *Hit) Path() []*Hit { return h.LastHops(0) }

// LastHops is the end of Path, with at most some hops unless that is 0.
func (h *Hit) LastHops(most int) []*Hit {
	var path []*Hit
	for ; h != nil && (most == 0 || len(path) <= most); h = h.From {
		path = append(path, h)
	}
	slices.Reverse(path)
	return path
}

// Rule returns the rule by which the tag goes on from here.
func (h *Hit) Rule() *Rule { return h.rule }

// Result is where every tag has spread. It is safe for concurrent use.
type Result struct {
	// Hits are sorted by tag and name.
	Hits []*Hit
	// Declarations lists all that was declared, whether it matched anything or not.
	Declarations []Declaration
	// Warnings are about declarations that match nothing.
	Warnings []source.Diagnostic
	// Gaps are the statements that may carry a tag to a place that cannot be named.
	Gaps  []graph.Gap
	Rules *Rules

	graph *graph.Graph
	// demand is set if tags are spread only to the tables that are asked about. There are then no Hits.
	demand  *demand
	once    sync.Once
	byTable map[string][]*Hit
	// byColumn holds the same lists, sorted by column.
	byColumn graph.Cache[[]*Hit]
}

// Propagate finds every tag's reach. The files of `tag_files` are read from project, and more adds to their declarations.
func Propagate(g *graph.Graph, c *config.Config, project fs.FS, more ...Declaration) (*Result, error) {
	return propagate(g, c, project, nil, more...)
}

// PropagateTo is Propagate for the tags on some nodes only. It looks no further than what lies upstream of them, where it can.
func PropagateTo(g *graph.Graph, c *config.Config, project fs.FS, nodes []graph.Node) (*Result, error) {
	return propagate(g, c, project, append([]graph.Node{}, nodes...))
}

// sources gives the tables that tags may pass on their way to some nodes, or nil if those may be any.
func sources(g *graph.Graph, r *Result, nodes []graph.Node) map[string]bool {
	if tables := sureSources(g, r, nodes); tables != nil {
		return tables
	}
	tables := make([]string, len(nodes))
	for i, n := range nodes {
		tables[i] = n.Table
	}
	return upstreamTables(g, tables...)
}

// sureSources follows single columns, which gives fewer tables. It returns nil if guesses or gaps could add more.
func sureSources(g *graph.Graph, r *Result, nodes []graph.Node) map[string]bool {
	walk, starts := graph.Walk{}, slices.Clone(nodes)
	if !slices.ContainsFunc(r.Declarations, func(d Declaration) bool { return d.Pattern.Name == "" }) {
		starts = slices.DeleteFunc(starts, func(n graph.Node) bool { return n.Column == "" })
	}
	for _, rule := range r.Rules.byTag {
		walk.Mode = max(walk.Mode, rule.mode())
	}
	reach, tables := g.Reach(starts, walk), map[string]bool{}
	for n := range reach.Depths {
		if t := g.Table(n.Table); t == nil || t.Open() || t.Renamed() {
			return nil
		}
		tables[n.Table] = true
	}
	if len(g.Unresolved())+len(g.GapsAround(maps.Keys(reach.Depths), walk)) > 0 {
		return nil
	}
	return tables
}

func propagate(g *graph.Graph, c *config.Config, project fs.FS, to []graph.Node, more ...Declaration) (*Result, error) {
	r, err := newResult(g, c, project, more)
	if err != nil {
		return nil, err
	}
	s := newSpreader(g, r.Rules)
	if to != nil {
		s.within = sources(g, r, to)
	}
	for _, d := range r.Declarations {
		if !s.seed(d, false) && to == nil {
			r.Warnings = append(r.Warnings, unmatched(g, d, len(r.Warnings)))
		}
	}
	r.Hits, r.Warnings = s.run(), source.Sort(r.Warnings)
	return r, g.Err()
}

func newResult(g *graph.Graph, c *config.Config, project fs.FS, more []Declaration) (*Result, error) {
	rules, err := NewRules(c)
	if err != nil {
		return nil, err
	}
	declarations, err := Declared(c, project)
	if err != nil {
		return nil, err
	}
	r := &Result{graph: g, Rules: rules, Declarations: slices.Concat(declarations, Commented(g), more), Gaps: unnamedTargets(g)}
	r.byColumn.Limit = 1 << 20
	r.byColumn.Load = func(table string) ([]*Hit, int) {
		hits := slices.Clone(r.On(table))
		slices.SortStableFunc(hits, func(a, b *Hit) int { return cmp.Compare(a.Node.Column, b.Node.Column) })
		return hits, len(hits)
	}
	return r, nil
}

// On lists the hits on a table, and on its columns and keys.
func (r *Result) On(table string) []*Hit {
	if r.demand != nil {
		return r.demand.on(table)
	}
	r.once.Do(func() { r.byTable = byTable(r.Hits) })
	return r.byTable[table]
}

func byTable(hits []*Hit) map[string][]*Hit {
	lists := map[string][]*Hit{}
	for _, h := range hits {
		lists[h.Node.Table] = append(lists[h.Node.Table], h)
	}
	return lists
}

// Names lists, sorted, the tags on a table, or on a column or key and on what lies within or around it.
func (r *Result) Names(n graph.Node) []string {
	names := []string{}
	for _, h := range r.OnColumn(n) {
		if _, _, overlaps := keypath.Overlap(h.Node.Path, n.Path); overlaps {
			names = append(names, h.Tag)
		}
	}
	return slices.Compact(names)
}

// unnamedTargets lists the statements that may write a table which cannot be told.
func unnamedTargets(g *graph.Graph) (gaps []graph.Gap) {
	for _, touch := range g.WritersOfAnyTable() {
		gaps = append(gaps, touch.Gap)
	}
	return append(gaps, g.WritesToAnyPath()...)
}

// OnColumn lists the hits on a node's column, whatever their keys.
func (r *Result) OnColumn(n graph.Node) []*Hit {
	if len(r.On(n.Table)) == 0 {
		return nil
	}
	hits := r.byColumn.Get(n.Table)
	first, _ := slices.BinarySearchFunc(hits, n.Column, func(h *Hit, column string) int { return cmp.Compare(h.Node.Column, column) })
	end := first
	for end < len(hits) && hits[end].Node.Column == n.Column {
		end++
	}
	return hits[first:end]
}
