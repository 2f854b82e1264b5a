package retention

import (
	"context"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/codec"
	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// survey is one pass over a graph, or a part of one.
type survey struct {
	graph  *graph.Graph
	tables []*table
	byName map[string]*table
	// anyTableGaps lists the statements that may read any table at all.
	anyTableGaps []graph.Gap
	listed       map[graph.Gap]bool
	// marked holds the names in gaps whose tables have been marked.
	marked map[string]bool
	feeds  *feeds
	// builds lists, for each table by number, the tables that are written from it.
	builds [][]int
	keeper codec.Keeper
}

// newSurvey makes the pass. visit, if it is not nil, is shown each file's facts.
func newSurvey(g *graph.Graph, c *config.Config, over extent, visit func(*facts.File)) *survey {
	names, files := over.tables, over.files
	s := &survey{graph: g, tables: make([]*table, len(names)), byName: make(map[string]*table, len(names)), marked: map[string]bool{}, listed: map[graph.Gap]bool{}, builds: make([][]int, len(names))}
	parallel.Each(len(names), func(i int) {
		s.tables[i] = &table{name: names[i]}
		if g.Err() == nil {
			if found := g.ReadTable(names[i]); found != nil {
				s.tables[i] = newTable(found)
				s.tables[i].keep(&s.keeper)
			}
		}
	})
	columns := 0
	for i, t := range s.tables {
		t.number, t.firstColumn, s.byName[t.name] = i, columns, t
		columns += len(t.columns)
	}
	s.feeds = newFeeds(columns)
	s.markExported(c)

	type loaded struct {
		*facts.File
		edges []edge
	}
	_ = parallel.Ordered(context.Background(), len(files), func(i int) loaded { // nothing here fails
		f := g.ReadFacts(files[i])
		return loaded{f, s.edges(f)}
	}, func(_ int, f loaded) error {
		s.add(f.File)
		s.feeds.add(f.edges)
		if visit != nil {
			visit(f.File)
		}
		return nil
	})
	s.doubtStatedOnly()
	return s
}

func (s *survey) markExported(c *config.Config) {
	for _, pattern := range c.TTL.Exported {
		at := c.Locate(source.Diagnostic{}, "exported", pattern)
		gap := uncertain(at.File, int32(at.Line), "it is exported")
		for _, t := range s.tables {
			if s.graph.Matches(pattern, t.name) {
				t.addGap(gap)
			}
		}
	}
}

func (s *survey) add(f *facts.File) {
	s.keeper.Keep(&f.Name)
	for _, read := range f.Reads {
		if t := s.byName[read.Table]; t != nil && t.view {
			t.unopenedBy = append(t.unopenedBy, strings.Clone(read.Target))
		}
		if t := s.byName[read.Table]; t != nil && (len(t.partitions) > 0 || t.undeclared) {
			s.keeper.Keep(&read.Table, &read.Filter, &read.Target)
			read.Columns = s.keeper.List(read.Columns)
			t.addReader(f, read)
		}
	}
	for _, fill := range f.Fills {
		if t := s.byName[fill.Table]; t != nil {
			s.keeper.Keep(&fill.Test)
			t.fills = append(t.fills, fill.Test)
		}
	}
	for i := range f.Writes {
		target := s.byName[f.Writes[i].Target]
		if target != nil && target.firstWrite.File == "" && f.Writes[i].Kind != rel.WriteDelete && f.Writes[i].Kind != rel.WriteGenerated {
			target.firstWrite = graph.Gap{File: f.Name, Line: int(f.Writes[i].Line)}
		}
		if target != nil && f.Writes[i].Kind == rel.WriteInsert {
			target.writtenWhole = true // unless its Fills turn out to name partitions
		}
		for _, read := range f.Writes[i].Tables {
			t := s.byName[read.Name]
			if t != nil && f.Writes[i].Target == "" {
				t.queried = true
			}
			if t != nil && target != nil {
				s.builds[t.number] = append(s.builds[t.number], target.number)
			}
		}
	}
	s.addGaps(f)
}

func (s *survey) addGaps(f *facts.File) {
	for _, hint := range f.Hints {
		if t := s.byName[hint.Table]; t != nil {
			t.addGap(uncertain(f.Name, hint.Line, reasonNotRead))
		}
	}
	for _, touch := range slices.Concat(graph.UnresolvedUses(f), graph.GuessedScans(f), graph.UnanalysedUses(f)) {
		if gap := touch.Unanalysed; gap != nil && gap.Code == source.CodeNotRead && s.noteStated(f, touch.Name, touch.At) {
			continue
		}
		if touch.Reads && (touch.Write == nil || touch.Write.Kind != rel.WriteGenerated) {
			s.addGap(touch)
		}
	}
}

// noteStated reports whether a file that is not read says, where it names a table, which partitions its job works on.
func (s *survey) noteStated(f *facts.File, name string, at facts.Place) bool {
	t := s.byName[name]
	if t == nil || !slices.ContainsFunc(f.Reads, func(r facts.Read) bool { return r.Table == name && r.Start == at.Start && r.Target == "" }) {
		return false
	}
	t.stated = append(t.stated, graph.Gap{File: f.Name, Line: int(at.Line)})
	return true
}

// doubtStatedOnly gives a gap to each table that only such jobs read. They may lengthen what is kept, but are too little known to be its sole ground.
func (s *survey) doubtStatedOnly() {
	for _, t := range s.tables {
		isOther := func(r Reader) bool {
			return !r.InView && !slices.Contains(t.stated, graph.Gap{File: r.File, Line: int(r.Line)})
		}
		if t.stated != nil && !slices.ContainsFunc(t.readers, isOther) {
			t.addGap(uncertain(t.stated[0].File, int32(t.stated[0].Line), reasonNotRead))
		}
	}
}

const reasonNotRead = "a file that is not read names it; exclude the file if it reads no older partition than the jobs do"

// addGap marks each table that a gap may read. A table cites the first such gap.
func (s *survey) addGap(touch graph.Touch) {
	if touch.AnyTable() {
		gap := graph.Gap{File: touch.File, Line: int(touch.At.Line), Message: touch.Message}
		if !s.listed[gap] {
			s.listed[gap] = true
			s.anyTableGaps = append(s.anyTableGaps, gap)
		}
		return
	}
	fits := strings.Join(catalog.FixedParts(touch.Name), "${}") // names that differ only in their variables fit the same tables
	if s.marked[fits] {
		return
	}
	s.marked[fits] = true
	reason := "it may be the table that is read as " + graph.Shown(touch.Name)
	switch gap := touch.Unanalysed; {
	case gap != nil && gap.Code == source.CodeNotRead:
		reason = reasonNotRead
	case gap != nil:
		reason = "a statement that names it could not be analysed"
	}
	gap := uncertain(touch.File, touch.At.Line, reason)
	for _, name := range s.graph.TablesFor(touch.Name) {
		if t := s.byName[name]; t != nil {
			t.addGap(gap)
		}
	}
}
