package retention

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// Waste is what is written and never comes to any reader.
type Waste struct {
	Tables []WastedTable
	// Columns are those of the other tables.
	Columns []WastedColumn
	// Gaps are the statements that may read any table, and so any of these.
	Gaps []graph.Gap
}

// WastedTable is a table that nothing reads, or that only fills such tables.
type WastedTable struct {
	Name string
	// File and Line are its first write.
	File string
	Line int
	// Feeds lists the tables that are built from it.
	Feeds []string
}

// WastedColumn is a column that nothing reads, or that only fills such columns.
type WastedColumn struct {
	Table, Name string
	// Read is true if it fills others.
	Read bool
}

// FindWaste works back from the tables that something needs: a query, a consumer, an export, or a statement that is not understood.
// visit is shown the facts of each file on the way.
func FindWaste(g *graph.Graph, c *config.Config, visit func(*facts.File)) (*Waste, error) {
	s := newSurvey(g, c, wholeGraph(g), visit)
	aliased := s.addAliasBuilds()
	needed := s.needed()
	s.feeds.spread(s.tables, func(t *table) bool { return t.isOutlet() || t.starred || aliased[t] && needed.Has(t.number) })
	waste := &Waste{Gaps: s.anyTableGaps}
	for _, t := range s.tables {
		switch {
		case t.firstWrite.File == "":
		case !needed.Has(t.number):
			waste.Tables = append(waste.Tables, WastedTable{Name: t.name, File: t.firstWrite.File, Line: t.firstWrite.Line, Feeds: s.builtFrom(t)})
		default:
			waste.Columns = append(waste.Columns, s.wastedColumns(t)...)
		}
	}
	return waste, g.Err()
}

// isOutlet reports whether a table may have readers that the graph cannot show.
func (t *table) isOutlet() bool {
	return t.gap != nil || t.foreign || catalog.IsConsumer(t.name) || catalog.IsPath(t.name) || catalog.CouldBeAnything(t.name)
}

// addAliasBuilds takes each other name for a table's data to be built from it, and returns the tables that have any.
func (s *survey) addAliasBuilds() map[*table]bool {
	aliased := map[*table]bool{}
	for _, t := range s.tables {
		var names []string
		for _, link := range s.graph.LinksFrom(t.name) {
			names = append(names, link.To)
		}
		aliased[t] = t.renamed || names != nil
		for _, name := range names {
			if other := s.byName[name]; other != nil {
				s.builds[t.number] = append(s.builds[t.number], other.number)
			} else { // only a statement that failed names it
				t.queried = true
			}
		}
	}
	return aliased
}

func (s *survey) needed() *graph.Search[int] {
	search := graph.NewSearch[int]()
	sources := make([][]int, len(s.tables))
	for _, t := range s.tables {
		// Files that nothing is seen to read are taken to be an export only if a job writes them.
		unreadFiles := catalog.IsPath(t.name) && t.firstWrite.File == "" && t.gap == nil
		if t.queried || t.isOutlet() && !unreadFiles {
			search.Add(t.number)
		}
		for _, target := range s.builds[t.number] {
			sources[target] = append(sources[target], t.number)
		}
	}
	for number := range search.Nodes {
		search.Add(sources[number]...)
	}
	return search
}

func (s *survey) builtFrom(t *table) (names []string) {
	for _, target := range s.builds[t.number] {
		if other := s.tables[target]; other != t && other.firstWrite.File != "" {
			names = append(names, other.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *survey) wastedColumns(t *table) (list []WastedColumn) {
	for i, name := range t.columns {
		if column := t.firstColumn + i; s.feeds.written[column] && !s.feeds.useful[column] && !t.isPartition(name) {
			list = append(list, WastedColumn{Table: t.name, Name: name, Read: s.feeds.used[column]})
		}
	}
	return list
}
