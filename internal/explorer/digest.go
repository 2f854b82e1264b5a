package explorer

import (
	"context"
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// Digest is all that a report shows. It names files and lines, and holds none of their SQL.
type Digest struct {
	Status    Status                  `json:"status"`
	Databases Page[*Database]         `json:"databases"`
	Tags      Tags                    `json:"tags"`
	Tagged    map[string]Page[Tagged] `json:"tagged"`
	Retention Retention               `json:"ttl"`
	Coverage  Coverage                `json:"coverage"`
	Tables    Tables                  `json:"tables"`
	Owners    Page[Owner]             `json:"owners"`
	Unused    Unused                  `json:"unused"`
	// Graph has every kind of edge, and the neighbours that a card counts are outside the report.
	Graph Diagram `json:"graph"`
	// Keys names the keys and struct fields in Graph, for its search.
	Keys []string `json:"keys"`
	// EdgesCut is true if Graph lacks some edges between its columns.
	EdgesCut bool `json:"edges_cut"`
	// Gaps has, by table, the statements that may add to its lineage.
	Gaps map[string]Gaps `json:"gaps"`
}

// The bounds of a digest.
const (
	digestRows = 1_000
	// digestTagged is the most tagged names in a digest, for all the tags together.
	digestTagged = 5_000
	digestTables = 5_000
	// digestEdges is the most edges in a digest, for each table that it has room for.
	digestEdges = 200
)

// Digest gathers a report. Its graph has at most limit tables: those that match a glob, and then what lies around them.
func (s *Snapshot) Digest(ctx context.Context, tables string, limit int) (d *Digest, err error) {
	seeds := s.graph.TableNames()
	if tables != "" {
		seeds = s.graph.Matching(tables)
		if len(seeds) == 0 {
			return nil, Refuse(NotFound, "no table matches %q", tables)
		}
	}
	s.staleness(ctx) // Status would not wait for it
	all := Paging{Limit: digestRows}
	d = &Digest{Status: s.Status(ctx), Databases: s.Databases(all), Tagged: map[string]Page[Tagged]{}, Gaps: map[string]Gaps{}}
	d.Retention, err = s.digestRetention(ctx)
	if err != nil {
		return nil, err
	}
	d.Coverage, err = s.Coverage(ctx, "", all)
	if err != nil {
		return nil, err
	}
	d.Tables, err = s.Tables(ctx, TableFilter{}, Paging{Limit: digestTables})
	if err != nil {
		return nil, err
	}
	d.Owners, err = s.Owners(ctx, all)
	if err != nil {
		return nil, err
	}
	d.Unused, err = s.digestUnused(ctx)
	if err != nil {
		return nil, err
	}
	d.Tags, err = s.Tags(ctx)
	if err != nil {
		return nil, err
	}
	for _, tag := range d.Tags.Tags {
		d.Tagged[tag.Name], err = s.Tagged(ctx, tag.Name, Paging{Limit: max(20, digestTagged/len(d.Tags.Tags))})
		if err != nil {
			return nil, err
		}
	}
	v := s.newSurvey(Question{Upstream: true, Downstream: true, Mode: graph.Affect})
	v.gather(seeds, tables != "", limit)
	s.draw(&d.Graph, v)
	s.addTags(ctx, &d.Graph)
	s.connect(d, v, limit*digestEdges)
	d.Keys, err = s.keysIn(v.shown)
	if err != nil {
		return nil, err
	}
	if err := s.Err(); err != nil {
		return nil, err
	}
	for _, card := range d.Graph.Tables {
		card.Location = "" // it is a literal
	}
	return withoutLiterals(d)
}

// digestRetention adds, to the largest savings, the tables that are kept too briefly, which save nothing.
func (s *Snapshot) digestRetention(ctx context.Context) (Retention, error) {
	r, err := s.Retention(ctx, "", Paging{Limit: digestRows})
	if err != nil {
		return r, err
	}
	short, err := s.Retention(ctx, tooShort, Paging{Limit: digestRows})
	for _, table := range short.Items {
		if !slices.ContainsFunc(r.Items, func(listed Kept) bool { return listed.Name == table.Name }) {
			r.Items = append(r.Items, table)
		}
	}
	return r, err
}

// digestUnused lists the first of each kind.
func (s *Snapshot) digestUnused(ctx context.Context) (Unused, error) {
	all, err := s.Unused(ctx, "", Paging{})
	for _, kind := range []string{unusedTable, unusedColumns, duplicate} {
		some, _ := s.Unused(ctx, kind, Paging{Limit: digestRows}) // it fails only as the first call did
		all.Items = append(all.Items, some.Items...)
	}
	return all, err
}

func (s *Snapshot) keysIn(tables map[string]bool) ([]string, error) {
	keys, err := s.keys.wait()
	names := []string{}
	for _, key := range keys {
		for _, i := range key.tables {
			if table := s.graph.TableNames()[i]; tables[table] {
				names = append(names, table+"."+key.name)
			}
		}
	}
	slices.Sort(names)
	return names, err
}

// gather shows seeds, each with all that it is built from, and then all that is built from them.
// Seeds that the user chose go before any of that.
func (v *survey) gather(seeds []string, chosen bool, limit int) {
	if chosen {
		for _, seed := range firstOf(seeds, limit) {
			v.shown[seed] = true
		}
	}
	for _, down := range []bool{false, true} {
		for _, seed := range seeds {
			if len(v.shown) >= limit {
				return
			}
			v.shown[seed] = true
			search := graph.NewSearch(seed)
			for table := range search.Nodes {
				search.Add(v.hop(Expansion{Table: table, Down: down}, limit-len(v.shown))...)
			}
		}
	}
}

// connect adds the edges that lead to each column of the tables that are shown, and each table's gaps.
func (s *Snapshot) connect(d *Digest, v *survey, limit int) {
	edges := newEdgeSet()
	for _, name := range slices.Sorted(maps.Keys(v.shown)) {
		t, nodes := v.graph.Table(name), []graph.Node{{Table: name}}
		if t == nil {
			continue
		}
		columns := t.Columns
		if t.MayHave(catalog.Rest) || len(columns) == 0 {
			columns = append(slices.Clip(columns), catalog.Rest)
		}
		for _, column := range columns {
			node := graph.Node{Table: name, Column: column}
			nodes = append(nodes, node)
			for _, edge := range v.edgesInto(node) {
				if len(edges.list) < limit {
					edges.add(edge)
				} else if !edges.seen[edge] {
					d.EdgesCut = true
				}
			}
		}
		if gaps := v.gapsAround(nodes); len(gaps) > 0 {
			d.Gaps[name] = s.gapsOf(gaps)
		}
	}
	d.Graph.Edges = edges.list
}

// edgesInto gives each edge the key that its statement fills, so that a page can tell the keys of a column apart.
func (v *survey) edgesInto(n graph.Node) (edges []Edge) {
	for _, step := range v.graph.Upstream(n, graph.Affect) {
		if v.shown[step.From.Table] {
			step.To.Path = step.Into
			edges = append(edges, edgeOf(step))
		}
	}
	return edges
}
