package retention

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// A table's data may be read under another name. Where that is surely the same rows in the same
// partitions, those readers count as the table's own. Any other such read leaves its advice unknown.

// addOtherNames takes in the readers of a table's former and later names, and of the tables that share its files.
// It returns the names whose gaps are this table's too.
func (t *table) addOtherNames(g *graph.Graph, firstReads *graph.Cache[graph.Gap]) (names []string) {
	if t.renamed {
		names = g.OtherNames(t.name)
		for _, name := range names {
			t.borrowReaders(g, name, func(column string) []string { return []string{column} })
		}
	}
	for _, link := range g.FixedLinksFrom(t.name) { // the gaps have the others
		names = append(names, link.To)
		if link.SameFolder && (t.partitionedLike(g.Table(link.To)) || t.filtersFolder(g, link.To)) && !catalog.Unresolved(link.To) {
			t.borrowReaders(g, link.To, func(column string) []string { return columnsOf(link.Sources(column)) })
		} else if at := firstReads.Get(link.To); at.File != "" {
			t.addGap(readAs(at, link.To))
		}
	}
	t.followRenamedColumns(g)
	return names
}

func readAs(at graph.Gap, name string) *Verdict {
	return uncertain(at.File, int32(at.Line), "its data may be what is read as "+name)
}

func columnsOf(counterparts []graph.Counterpart) (names []string) {
	for _, c := range counterparts {
		names = append(names, c.Column)
	}
	return names
}

func (t *table) partitionedLike(other *graph.Table) bool {
	return other != nil && slices.Equal(t.partitions, newTable(other).partitions)
}

// filtersFolder reports whether each reader of a path tests one of the table's partition columns, as a transfer of /data/t/dt=1 does.
func (t *table) filtersFolder(g *graph.Graph, path string) bool {
	if !catalog.IsPath(path) {
		return false
	}
	isPartition := func(term *datefilter.Term) bool { return term.Op == datefilter.Column && t.isPartition(term.Text) }
	for _, w := range g.Readers(path) {
		filters := slices.ContainsFunc(g.Facts(w.File).Reads, func(read facts.Read) bool {
			return read.Table == path && w.Start <= read.Start && read.End <= w.End && datefilter.Parse(read.Filter).Find(isPartition) != nil
		})
		if !filters {
			return false
		}
	}
	return true
}

// firstReadsIn remembers the answers of firstRead, since one name may stand for thousands of tables.
func firstReadsIn(g *graph.Graph) *graph.Cache[graph.Gap] {
	return &graph.Cache[graph.Gap]{Limit: 10_000, Load: func(name string) (graph.Gap, int) { return firstRead(g, name), 0 }}
}

// firstRead finds a statement that may read a table, by its name or by one that this stands for. It has no File if there is none.
func firstRead(g *graph.Graph, table string) graph.Gap {
	names := []string{table}
	if !catalog.IsPath(table) {
		names = slices.Concat(names, g.TablesFor(table), g.NamesFor(table))
	}
	for _, name := range names {
		for _, w := range g.Readers(name) {
			if w.Kind != rel.WriteGenerated {
				return graph.Gap{File: w.File, Line: int(w.Line)}
			}
		}
		for _, touch := range g.UnanalysedNaming(name) {
			return touch.Gap
		}
	}
	return graph.Gap{}
}

// borrowReaders counts the readers of another name as the table's own. columns translates the names of the columns.
func (t *table) borrowReaders(g *graph.Graph, name string, columns func(string) []string) {
	other := g.Table(name)
	if other == nil {
		return
	}
	for _, file := range other.Files(facts.LooksUp | facts.Reads) {
		f := g.Facts(file)
		for _, read := range f.Reads {
			if read.Table != name || isRename(f, read.Place) {
				continue
			}
			theirs := read.Columns
			read.Table, read.Columns = t.name, nil
			for _, column := range theirs {
				read.Columns = append(read.Columns, columns(column)...)
			}
			t.addReader(f, read)
		}
	}
	if t.partitionedLike(other) || t.filtersFolder(g, name) {
		return
	}
	// Its partitions were not known where it was read, so its readers have no filters to judge.
	for _, w := range g.Readers(name) {
		if !isRename(g.Facts(w.File), w.Place) {
			t.addGap(readAs(graph.Gap{File: w.File, Line: int(w.Line)}, name))
		}
	}
}

// isRename reports whether a read is only the move of a table's rows to its new name.
func isRename(f *facts.File, at facts.Place) bool {
	return slices.ContainsFunc(f.Renames, func(r facts.Rename) bool { return r.Span == at.Span })
}

// followRenamedColumns counts a read of a column under any of its names.
func (t *table) followRenamedColumns(g *graph.Graph) {
	if !t.renamed {
		return
	}
	var renames []graph.Rename
	for _, name := range append(g.OtherNames(t.name), t.name) {
		renames = append(renames, g.Renames(name)...)
	}
	for i := range t.readers {
		r := &t.readers[i]
		search := graph.NewSearch(r.Columns...)
		for _, missing := range g.Facts(r.File).Missing { // an old name is not in the DDL any more
			if slices.Contains(missing.Tables, t.name) {
				search.Add(missing.Column)
			}
		}
		r.Columns = nil
		for column := range search.Nodes {
			r.Columns = append(r.Columns, column)
			for _, rename := range renames {
				if rename.Column != "" && (rename.Column == column || rename.To == column) {
					search.Add(rename.Column, rename.To)
				}
			}
		}
	}
}

// addOtherNames does so for every table, once their own readers and gaps are known.
func (s *survey) addOtherNames(database string) {
	gaps, byLastPart := map[*table]*Verdict{}, map[string][]*table{}
	firstReads := firstReadsIn(s.graph)
	for _, t := range s.tables {
		if len(t.partitions) == 0 {
			continue
		}
		last := catalog.ParseName(t.name).Table
		byLastPart[last] = append(byLastPart[last], t)
		before := len(t.readers)
		for _, name := range t.addOtherNames(s.graph, firstReads) {
			if other := s.byName[name]; other != nil && other.gap != nil && gaps[t] == nil {
				gaps[t] = readAs(graph.Gap{File: other.gap.File, Line: other.gap.Line}, name)
			}
		}
		for _, r := range t.readers[before:] {
			s.feeds.want(t, r.Columns)
		}
	}
	for t, gap := range gaps {
		t.addGap(gap)
	}
	for _, other := range s.tables {
		if other.undefined {
			s.addNamesakeGaps(other, database, byLastPart)
		}
	}
}

// addNamesakeGaps goes further than the graph's links, since advice to delete must allow for more. A name that nothing
// defines may be a table of the same name if it is in the configured database, or a path with a folder of that name.
func (s *survey) addNamesakeGaps(other *table, database string, byLastPart map[string][]*table) {
	var namesakes []*table
	switch name := catalog.ParseName(other.name); {
	case name.IsPath():
		for folder := range strings.SplitSeq(name.Table, "/") {
			namesakes = append(namesakes, byLastPart[folder]...)
		}
		// The readers of a table's own folder have been judged with the table's.
		namesakes = slices.DeleteFunc(namesakes, func(t *table) bool { return t.located || s.isFolderOf(t, other.name) })
	case name.Database == database && name.Catalog == "":
		namesakes = byLastPart[name.Table]
	}
	if len(namesakes) == 0 {
		return
	}
	for _, w := range s.graph.Readers(other.name) {
		for _, t := range namesakes {
			if w.Kind != rel.WriteLoad { // files are seldom loaded from a table's own folder, and often from one of its name
				t.addGap(readAs(graph.Gap{File: w.File, Line: int(w.Line)}, other.name))
			}
		}
	}
}

func (s *survey) isFolderOf(t *table, path string) bool {
	return slices.ContainsFunc(s.graph.LinksFrom(t.name), func(link *graph.Link) bool { return link.To == path && link.SameFolder })
}
