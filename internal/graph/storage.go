package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// holding is a table, or one use of the data at a path, with a folder that it has its rows in.
type holding struct {
	table string
	path  location.Path
	// file and position lead to its facts.Storage. They are unset for a table's folder in the warehouse.
	file     string
	position int
	// stored is set instead for a graph of format 1.
	stored *facts.Storage
}

// sharing is two holdings that overlap.
type sharing struct {
	outer, inner *holding
	location.Overlap
}

// storageIndex lists the sharings of each table.
type storageIndex map[string][]sharing

func (g *Graph) loadStorage() storageIndex {
	holdings := g.holdings()
	paths, placed := make([]location.Path, len(holdings)), map[string]bool{}
	for i, h := range holdings {
		paths[i] = h.path
	}
	index := storageIndex{}
	for _, overlap := range location.Overlaps(paths) {
		outer, inner := holdings[overlap.Outer], holdings[overlap.Inner]
		switch {
		case inner.table == "":
		case outer.table == "": // a database, whose tables each have a folder of their name
			g.inDatabaseFolder(index, g.storageOf(outer).Database, outer.path, inner, placed)
		case !overlap.Same || overlap.Outer < overlap.Inner:
			index.add(sharing{outer: outer, inner: inner, Overlap: overlap})
		}
	}
	for _, h := range holdings {
		if h.table != "" {
			g.inWarehouse(index, h, placed)
		}
	}
	g.addUnknownPaths(index, holdings)
	return index
}

func (x storageIndex) add(s sharing) {
	if s.outer.table == s.inner.table && !catalog.IsPath(s.outer.table) {
		return
	}
	x[s.outer.table] = append(x[s.outer.table], s)
	if s.inner.table != s.outer.table {
		x[s.inner.table] = append(x[s.inner.table], s)
	}
}

func (g *Graph) holdings() (list []*holding) {
	if g.store.Format() == 1 {
		return g.holdingsOfFormat1()
	}
	for _, m := range g.tables.Get(facts.Stored).Mentions {
		for _, text := range m.Written {
			key := facts.UnpackStorageKey(text)
			list = append(list, &holding{table: key.Table, path: location.Parse(key.Location), file: m.File, position: key.Position})
		}
	}
	return list
}

// TablesAt lists, sorted, the tables whose files are sure to overlap a folder, which need not be in the graph.
func (g *Graph) TablesAt(folder string) (tables []string) {
	asked := &holding{table: "files." + folder, path: location.Parse(folder)}
	holdings := append(g.holdings(), asked)
	paths := make([]location.Path, len(holdings))
	for i, h := range holdings {
		paths[i] = h.path
	}
	index := storageIndex{}
	for _, overlap := range location.Overlaps(paths) {
		index.add(sharing{outer: holdings[overlap.Outer], inner: holdings[overlap.Inner], Overlap: overlap})
	}
	g.inWarehouse(index, asked, map[string]bool{})
	for _, s := range index[asked.table] {
		if !s.Uncertain && (s.outer == asked || s.inner == asked) {
			tables = append(tables, s.outer.table, s.inner.table)
		}
	}
	slices.Sort(tables)
	return slices.DeleteFunc(slices.Compact(tables), func(table string) bool { return table == "" || table == asked.table || catalog.IsPath(table) })
}

// holdingsOfFormat1 finds what format 1 kept: each table's LOCATION, and the paths in the names of tables.
func (g *Graph) holdingsOfFormat1() (list []*holding) {
	for _, name := range g.TableNames() {
		t, parts := g.ReadTable(name), catalog.ParseName(name)
		h := &holding{table: name, stored: &facts.Storage{}}
		switch {
		case t == nil:
		case parts.IsPath():
			h.file, h.stored.Location, h.stored.Layout = t.Mentions[0].File, parts.Table, location.LayoutOf(parts.Database)
			h.stored.Line = 1
		case t.Declared != nil:
			h.file, h.stored.Location, h.stored.Line = t.Declared.File, t.Declared.Location, int32(t.Declared.Line)
		}
		if h.stored.Location != "" {
			h.path = location.Parse(h.stored.Location)
			list = append(list, h)
		}
	}
	return list
}

func (g *Graph) storageOf(h *holding) *facts.Storage {
	if h.stored != nil {
		return h.stored
	}
	if list := g.Facts(h.file).Storage; h.file != "" && h.position < len(list) {
		return &list[h.position]
	}
	return &facts.Storage{}
}

// inWarehouse ties a holding to the tables whose own folder it may be. One that names no
// LOCATION lies in WAREHOUSE/db.db/table, or in WAREHOUSE/table if it is in the default database.
func (g *Graph) inWarehouse(index storageIndex, h *holding, placed map[string]bool) {
	segments := h.path.Segments
	for i, segment := range segments {
		database, isDatabase := strings.CutSuffix(segment, ".db")
		folder := location.Path{Segments: segments[:i+1]}
		switch {
		case isDatabase:
			g.inDatabaseFolder(index, database, folder, h, placed)
		case i+1 == len(segments) || catalog.Unresolved(segments[i+1]):
		case strings.HasSuffix(segment, "warehouse") && !strings.HasSuffix(segments[i+1], ".db"):
			g.inDatabaseFolder(index, catalog.DefaultDatabase, folder, h, placed)
		case catalog.IsPath(h.table) && !catalog.Unresolved(segment): // some catalogs leave out the .db
			g.share(index, catalog.Name{Database: segment, Table: segments[i+1]}, h, location.Overlap{Uncertain: true}, placed)
		}
	}
}

// inDatabaseFolder ties a holding that is, or lies in, a database's folder to the tables there.
func (g *Graph) inDatabaseFolder(index storageIndex, database string, folder location.Path, h *holding, placed map[string]bool) {
	name := catalog.Name{Database: database, Table: "${table}"}
	last := slices.Index(h.path.Segments, folder.Segments[len(folder.Segments)-1])
	if last >= 0 && last+1 < len(h.path.Segments) {
		name.Table = h.path.Segments[last+1]
	}
	overlap := location.Overlap{
		Same:      last >= 0 && last+2 == len(h.path.Segments),
		Uncertain: catalog.Unresolved(name.Short()),
		Loose:     location.IsWild(name.Table),
	}
	g.share(index, name, h, overlap, placed)
}

// share ties a holding to each table that a name fits, unless that has a folder elsewhere.
func (g *Graph) share(index storageIndex, name catalog.Name, h *holding, overlap location.Overlap, placed map[string]bool) {
	if catalog.CouldBeAnything(name.Short()) || name.Short() == catalog.ParseName(h.table).Short() {
		return
	}
	candidates := g.Names().Namesakes(name)
	if catalog.Unresolved(name.Short()) {
		candidates = g.TablesFor(name.Short())
	}
	for _, table := range candidates {
		t, key := g.Table(table), table+"\x00"+h.file+"\x00"+h.table+"\x00"+strings.Join(h.path.Segments, "/")
		if t == nil || t.IsView() || t.Declared != nil && t.Declared.Location != "" || placed[key] && !catalog.IsPath(h.table) {
			continue
		}
		placed[key] = true
		overlap.Uncertain = overlap.Uncertain || len(candidates) > 1
		index.add(sharing{outer: &holding{table: table}, inner: h, Overlap: overlap})
	}
}

// addUnknownPaths ties what is written to a path that is nothing but variables. Steps to every folder would say
// nothing, so it goes only to those that nothing else is known to fill. Tags list it among their gaps.
func (g *Graph) addUnknownPaths(index storageIndex, holdings []*holding) {
	for _, unknown := range holdings {
		if len(unknown.path.Segments) > 0 || !catalog.IsPath(unknown.table) || !g.storageOf(unknown).Written {
			continue
		}
		width := len(g.storageOf(unknown).Columns)
		for _, h := range holdings {
			if h == unknown || h.table == "" || h.table != unknown.table && len(g.tables.Get(h.table).Files(facts.Writes)) > 0 {
				continue
			}
			if to := g.endOf(h); !to.closed() || len(to.order) == width || len(h.path.Segments) == 0 {
				index.add(sharing{outer: unknown, inner: h, Overlap: location.Overlap{Uncertain: true}})
			}
		}
	}
}

// storageLinks gives the links, both ways, between a table and those that share its files.
func (g *Graph) storageLinks(table string) (list []*Link) {
	type key struct {
		from, to, fromOrder, toOrder string
		matching                     location.Matching
		uncertain                    bool
	}
	seen := map[key]bool{}
	for _, s := range g.storage()[table] {
		for _, l := range []*Link{g.storageLink(s, s.outer, s.inner), g.storageLink(s, s.inner, s.outer)} {
			if l == nil {
				continue
			}
			k := key{l.From, l.To, strings.Join(l.from.order, ","), strings.Join(l.to.order, ","), l.matching, l.Uncertain}
			if !seen[k] {
				seen[k] = true
				list = append(list, l)
			}
		}
	}
	return list
}

func (g *Graph) storageLink(s sharing, from, to *holding) *Link {
	source, target := g.storageOf(from), g.storageOf(to)
	if target.Written { // each reader of those files has a holding of its own
		return nil
	}
	l := &Link{From: from.table, To: to.table, Uncertain: s.Uncertain, kind: byStorage, from: g.endOf(from), to: g.endOf(to)}
	if len(l.from.Mentions) == 0 || len(l.to.Mentions) == 0 {
		return nil
	}
	l.File, l.Place = to.file, target.Place()
	if to.file == "" {
		l.File, l.Place = from.file, source.Place()
	}
	l.matching = location.Match(g.layoutOf(from), g.layoutOf(to))
	betweenTables := !catalog.IsPath(l.From) && !catalog.IsPath(l.To)
	l.SameFolder = !catalog.IsPath(l.From) && s.Same && !s.Uncertain && !source.OfPartition && !target.OfPartition
	isWritten := source.Written || slices.ContainsFunc(g.Writers(l.From), func(w Write) bool { return w.Kind != rel.WriteDirectory })
	switch {
	case s.Loose && betweenTables, catalog.IsPath(l.From) && !isWritten:
		l.matching = location.ByName
	case l.matching != location.ByName && isOneLine(l.from, l.to):
		l.matching = location.AnyToAny
	}
	return l
}

// isOneLine reports whether one of two tables takes each whole line of the other's files for one column.
func isOneLine(a, b end) bool {
	return a.closed() && b.closed() && len(a.order) != len(b.order) && min(len(a.order), len(b.order)) == 1
}

func (g *Graph) endOf(h *holding) end {
	e := g.newEnd(h.table)
	if columns := g.storageOf(h).Columns; columns != nil {
		e.order = columns
	}
	return e
}

func (g *Graph) layoutOf(h *holding) ast.Layout {
	layout := g.storageOf(h).Layout
	if declared := g.Lookup(h.table); declared != nil {
		return cmp.Or(layout, declared.Layout)
	}
	return layout
}
