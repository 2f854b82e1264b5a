package retention

import (
	"context"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/codec"
	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
)

// survey is one pass over the whole graph.
type survey struct {
	tables []*table
	byName map[string]*table
	// blind lists the statements that may read any table at all.
	blind []graph.Doubt
	// patterns are the unresolved names that have been matched against the tables.
	patterns map[string]bool
	feeds    *feeds
	// builds lists, for each table by number, the tables that are written from it.
	builds [][]int
	keeper codec.Keeper
}

func newSurvey(g *graph.Graph, c *config.Config) *survey {
	names := g.TableNames()
	s := &survey{tables: make([]*table, len(names)), byName: make(map[string]*table, len(names)), patterns: map[string]bool{}, builds: make([][]int, len(names))}
	parallel.Each(len(names), func(i int) {
		s.tables[i] = (&table{name: names[i]})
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
	files := g.Files()
	_ = parallel.Ordered(context.Background(), len(files), func(i int) loaded { // nothing here fails
		f := g.ReadFacts(files[i].Name)
		return loaded{f, s.edges(f)}
	}, func(_ int, f loaded) error {
		s.add(f.File)
		s.feeds.add(f.edges)
		return nil
	})
	s.suspectAliases(c.Database)
	return s
}

func (s *survey) markExported(c *config.Config) {
	for _, pattern := range c.TTL.Exported {
		at := c.Locate(source.Diagnostic{}, "exported", pattern)
		doubt := doubtful(at.File, int32(at.Line), "it is exported")
		for _, t := range s.tables {
			if glob.MatchTable(pattern, t.name) {
				t.suspect(doubt)
			}
		}
	}
}

func (s *survey) add(f *facts.File) {
	s.keeper.Keep(&f.Name)
	for _, read := range f.Reads {
		if t := s.byName[read.Table]; t != nil && len(t.partitions) > 0 {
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
		for _, read := range f.Writes[i].Tables {
			t := s.byName[read.Name]
			if t != nil && target != nil {
				s.builds[t.number] = append(s.builds[t.number], target.number)
			}
			if t != nil && t.firstRead == nil && (t.undefined || t.location != "") {
				t.firstRead = &graph.Doubt{File: f.Name, Line: int(read.Line)}
			}
		}
	}
	for _, read := range unresolvedReads(f) {
		s.suspect(read.Name, doubtful(f.Name, read.Line, "it may be the table that is read as "+read.Name), "a statement that reads "+read.Name+", which could be any table")
	}
	for _, gap := range f.Gaps {
		doubt := graph.NotAnalysed(f.Name, &gap)
		if gap.AnyTable {
			s.blind = append(s.blind, doubt)
		}
		for _, name := range gap.Tables {
			s.suspect(name, doubtful(f.Name, gap.Line, "a statement that names it could not be analysed"), doubt.Message)
		}
	}
}

// suspect casts doubt on each table that a name may stand for.
func (s *survey) suspect(name string, doubt *Verdict, ifAnything string) {
	switch {
	case catalog.CouldBeAnything(name):
		if at := (graph.Doubt{File: doubt.File, Line: doubt.Line, Message: ifAnything}); !slices.Contains(s.blind[max(0, len(s.blind)-1):], at) {
			s.blind = append(s.blind, at)
		}
	case !catalog.Unresolved(name):
		if t := s.byName[name]; t != nil {
			t.suspect(doubt)
		}
	case !s.patterns[name]:
		s.patterns[name] = true
		matches := catalog.Pattern(name)
		for _, t := range s.tables {
			if matches(t.name) {
				t.suspect(doubt)
			}
		}
	}
}
