package tagging

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// This file serves the statements whose target could be any table, to which no tag is spread.

// Upstream lists some tables and all from which a tag could reach them. If fromAny is true, any other table may fill one of them too.
func Upstream(g *graph.Graph, tables ...string) (names []string, fromAny bool) {
	found, fromAny := searchUpstream(g, tables, false)
	return slices.Sorted(maps.Keys(found)), fromAny
}

// Traced gives the hits on some tables and on all that lie upstream, by table. It leaves
// out the tags that get there only because some statement may read any table, or any folder, at all.
func (r *Result) Traced(tables ...string) map[string][]*Hit {
	s := newSpreader(r.graph, r.Rules)
	s.anyTableReads, s.anyTableGaps = nil, nil
	s.within, _ = searchUpstream(r.graph, tables, false)
	maps.DeleteFunc(s.within, func(name string, _ bool) bool { return namesNothing(name) && !slices.Contains(tables, name) })
	for _, declaration := range r.Declarations {
		s.seed(declaration, false)
	}
	return byTable(s.run())
}

// namesNothing reports whether a table or a path has no word in its name but variables.
func namesNothing(table string) bool {
	name := catalog.ParseName(table)
	return catalog.CouldBeAnything(table) || name.IsPath() && catalog.Unresolved(table) && !strings.ContainsFunc(catalog.Glob(name.Table), unicode.IsLetter)
}
