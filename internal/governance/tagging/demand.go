package tagging

import (
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
)

// demand spreads tags through what lies upstream of each table that is asked about.
// Once that has cost about as much as the whole graph would, it does the whole graph.
type demand struct {
	result *Result
	// declared holds the tags whose declarations match something.
	declared map[string]bool

	mu sync.Mutex
	// settled has the hits on each table that is known in full. If whole is true, the others have none.
	settled map[string][]*Hit
	whole   bool
	spent   int
}

// OnDemand is Propagate for a caller that asks about few tables, by On and HasTag. Its result has no Hits.
func OnDemand(g *graph.Graph, c *config.Config, project fs.FS, more ...Declaration) (*Result, error) {
	r, err := newResult(g, c, project, more)
	if err != nil {
		return nil, err
	}
	r.demand = &demand{result: r, declared: map[string]bool{}, settled: map[string][]*Hit{}}
	prober := newSpreader(g, r.Rules)
	for _, d := range r.Declarations {
		if prober.seed(d, true) {
			r.demand.declared[d.Tag] = true
		} else {
			r.Warnings = append(r.Warnings, unmatched(g, d, len(r.Warnings)))
		}
	}
	r.Warnings = source.Sort(r.Warnings)
	return r, g.Err()
}

// HasTag reports whether anything has a tag that matches a glob.
func (r *Result) HasTag(pattern string) bool {
	matches := func(tag string) bool { return glob.Match(pattern, tag) }
	has := func(hits []*Hit) bool { return slices.ContainsFunc(hits, func(h *Hit) bool { return matches(h.Tag) }) }
	d := r.demand
	switch {
	case d == nil:
		return has(r.Hits)
	case slices.ContainsFunc(slices.Collect(maps.Keys(d.declared)), matches):
		return true
	case !slices.ContainsFunc(r.Rules.Derived(), matches):
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.whole {
		d.spread(nil)
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(d.settled)), has)
}

func (d *demand) on(table string) []*Hit {
	d.mu.Lock()
	defer d.mu.Unlock()
	if _, known := d.settled[table]; known || d.whole {
		return d.settled[table]
	}
	g := d.result.graph
	within := upstreamTables(g, table)
	const namesForATable = 200 // matching a glob against so many names costs as much as spreading through one table
	d.spent += len(within) + len(d.result.Declarations) + len(g.TableNames())/namesForATable
	if d.spent > len(g.TableNames())/2 {
		within = nil
	}
	d.spread(within)
	return d.settled[table]
}

// spread settles some tables, which include all that lies upstream of them. nil is every table.
func (d *demand) spread(within map[string]bool) {
	s := newSpreader(d.result.graph, d.result.Rules)
	s.within = within
	for _, declaration := range d.result.Declarations {
		s.seed(declaration, false)
	}
	found := byTable(s.run())
	if within == nil {
		d.settled, d.whole = found, true
	}
	for table := range within {
		d.settled[table] = found[table]
	}
}

// upstreamTables gives some tables, and all from which a tag could reach them: by an edge, another name or a gap.
// It returns nil if one may be filled from any table.
func upstreamTables(g *graph.Graph, tables ...string) map[string]bool {
	found, _ := searchUpstream(g, tables, true)
	return found
}

// searchUpstream also reports whether one of the tables may be filled from any table. With givesUp, it then returns nil.
func searchUpstream(g *graph.Graph, tables []string, givesUp bool) (found map[string]bool, fromAny bool) {
	search, found := graph.NewSearch(tables...), map[string]bool{}
	for table := range search.Nodes {
		found[table] = true
		fromAny = fromAny || catalog.CouldBeAnything(table) || slices.ContainsFunc(g.OnAnyTable(), func(t graph.Touch) bool { return fillsFromAnyTable(t, table) })
		if fromAny && givesUp {
			return nil, true
		}
		for _, w := range g.Writers(table) {
			search.Add(tablesRead(w.Write)...)
		}
		for _, link := range g.LinksTo(table) {
			search.Add(link.From)
		}
		search.Add(g.OtherNames(table)...)
		for _, touch := range g.UnanalysedNaming(table) {
			if !slices.Contains(touch.Unanalysed.Targets, table) {
				continue
			}
			for _, name := range touch.Unanalysed.Tables {
				search.Add(name)
				search.Add(g.TablesFor(name)...)
			}
		}
	}
	return found, fromAny
}

func fillsFromAnyTable(touch graph.Touch, table string) bool {
	if touch.Unanalysed != nil {
		return slices.Contains(touch.Unanalysed.Targets, table)
	}
	return touch.Reads && touch.Name == table
}

func tablesRead(w *facts.Write) (tables []string) {
	add := func(table string) {
		if !slices.Contains(tables, table) {
			tables = append(tables, table)
		}
	}
	for _, read := range w.Tables {
		add(read.Name)
	}
	for i := range w.Rows {
		add(w.Rows[i].Table)
	}
	for i := range w.Columns {
		for j := range w.Columns[i].Sources {
			add(w.Columns[i].Sources[j].Table)
		}
	}
	return tables
}
