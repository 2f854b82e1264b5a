package retention

import (
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// extent is the tables and files that a survey goes through, both sorted.
type extent struct{ tables, files []string }

func wholeGraph(g *graph.Graph) extent {
	all := extent{tables: g.TableNames()}
	for _, f := range g.Files() {
		all.files = append(all.files, f.Name)
	}
	return all
}

// extentFor gives all that bears on the advice for the tables that match a glob: what lies downstream of them, and the gaps on that.
func extentFor(g *graph.Graph, c *config.Config, pattern string) extent {
	if pattern == "" || g.Format() < 2 { // format 1 has no index of the scans whose table is a guess
		return wholeGraph(g)
	}
	search, files := graph.NewSearch(g.Matching(pattern)...), map[string]bool{}
	mention := func(name string) {
		for _, file := range g.Mentioning(name, ^facts.Role(0)) {
			files[file] = true
		}
	}
	paths := slices.DeleteFunc(slices.Clone(g.TableNames()), func(name string) bool { return !catalog.IsPath(name) })
	var tables []string
	for name := range search.Nodes {
		if len(search.Depths) > len(g.TableNames())/4+smallExtent {
			return wholeGraph(g)
		}
		if g.Table(name) != nil {
			tables = append(tables, name)
		}
		mention(name)
		for _, vague := range g.NamesFor(name) {
			mention(vague)
		}
		search.Add(onward(g, name)...)
		search.Add(namesakes(name, c.Database, paths)...)
	}
	for _, name := range g.Unresolved() {
		if (graph.Touch{Name: name, Reads: true}).AnyTable() {
			mention(name)
		}
	}
	slices.Sort(tables)
	return extent{tables: tables, files: slices.Sorted(maps.Keys(files))}
}

// smallExtent is a number of tables that is cheap to go through one by one.
const smallExtent = 100

// onward lists the tables that are built from one, and its other names.
func onward(g *graph.Graph, table string) []string {
	names := g.OtherNames(table)
	for _, w := range g.Readers(table) {
		if w.Target != "" {
			names = append(names, w.Target)
		}
	}
	for _, link := range g.LinksFrom(table) {
		names = append(names, link.To)
	}
	return names
}

// namesakes lists the names that addNamesakeGaps may take for a table.
func namesakes(table, database string, paths []string) []string {
	if catalog.IsPath(table) {
		return nil
	}
	last := catalog.ParseName(table).Table
	names := []string{database + "." + last}
	for _, path := range paths {
		if strings.Contains(path, last) {
			names = append(names, path)
		}
	}
	return names
}
