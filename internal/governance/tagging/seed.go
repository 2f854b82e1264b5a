package tagging

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
)

// seed tags what a declaration matches, and reports whether there was anything. With probe, it stops once there is.
func (s *spreader) seed(d Declaration, probe bool) (matched bool) {
	rule := s.rules.Of(d.Tag)
	add := func(n graph.Node, gap string) {
		matched = true
		hit := &Hit{Tag: d.Tag, Node: n, File: d.At.File, Place: facts.Place{Line: int32(d.At.Line)}, Gap: cmp.Or(d.Gap, gap), rule: rule}
		if n.Column == catalog.Rest && d.Pattern.Name != catalog.Rest {
			hit.only = d.Pattern.Name
		}
		s.offer(hit)
	}
	for _, name := range s.graph.Matching(d.Pattern.Table) {
		if probe && matched {
			return true
		}
		if s.within != nil && !s.within[name] {
			continue
		}
		s.seedTable(name, d.Pattern, add)
		// Edges lead to the table's later names, but none leads back.
		for _, other := range s.graph.OtherNames(name) {
			s.seedTable(other, d.Pattern, func(n graph.Node, _ string) { add(n, "a rename of "+name) })
		}
	}
	if glob.Literal(d.Pattern.Table) {
		s.seedUnnamed(d.Pattern, add)
	} else {
		s.seedUnresolved(d.Pattern, add)
	}
	return matched
}

func (s *spreader) seedTable(name string, pattern glob.Column, add func(n graph.Node, gap string)) {
	table, known := s.graph.Table(name), false
	if table == nil {
		return
	}
	if pattern.Name == "" {
		add(graph.Node{Table: name}, "")
		return
	}
	for _, column := range slices.Concat(table.Columns, s.graph.FormerColumns(name)) {
		if glob.Match(pattern.Name, column) {
			known = true
			add(graph.Node{Table: name, Column: column, Path: table.FoldFields(column, pattern.Path)}, "")
		}
	}
	// A table without DDL may have the column although nothing names it. That matters if a star, or another name, may read it.
	unnamed := graph.Node{Table: name, Column: pattern.Name, Path: pattern.Path}
	switch literal := glob.Literal(pattern.Name); {
	case !table.Open() || literal && known || !table.MayHave(catalog.Rest) && len(s.graph.LinksFrom(name)) == 0:
	case literal && glob.Literal(pattern.Table), pattern.Name == catalog.Rest:
		add(unnamed, "")
	case literal:
		add(unnamed, name+" has no DDL")
	default:
		unnamed.Column = catalog.Rest
		add(unnamed, name+" has no DDL")
	}
}

// seedUnnamed tags a table that only failed statements name, or only a name with a variable. It must still pass its tag on.
func (s *spreader) seedUnnamed(pattern glob.Column, add func(n graph.Node, gap string)) {
	if !glob.Literal(pattern.Name) || len(s.graph.Matching(pattern.Table)) > 0 {
		return
	}
	name := s.graph.Names().Of(catalog.ParseName(pattern.Table))
	if len(s.graph.UnanalysedOn(name))+len(s.graph.LinksFrom(name)) > 0 {
		add(graph.Node{Table: name, Column: pattern.Name, Path: pattern.Path}, "")
	}
}

// seedUnresolved tags the columns that a glob may match once the variables in their tables' names have values.
func (s *spreader) seedUnresolved(pattern glob.Column, add func(n graph.Node, gap string)) {
	for _, name := range s.graph.Unresolved() {
		table := s.graph.Table(name)
		if table == nil || catalog.CouldBeAnything(name) || catalog.IsPath(name) || !graph.MayMatch(pattern.Table, graph.Node{Table: s.graph.Names().Full(name)}) {
			continue
		}
		// Where jobs fill it, or it fits a table of the graph, its tags come from there.
		if len(s.graph.Writers(name))+len(s.graph.LinksTo(name)) == 0 {
			s.seedTable(name, pattern, func(n graph.Node, _ string) { add(n, "a table named by a variable") })
		}
	}
}

// mostSuggestions caps the warnings that get one, since each compares a name with every table's.
const mostSuggestions = 20

// unmatched is the warning about a declaration, of which there have been some before.
func unmatched(g *graph.Graph, d Declaration, before int) source.Diagnostic {
	warning := d.At
	warning.Severity, warning.Code = source.Warning, "unmatched-tag"
	warning.Message = fmt.Sprintf("the tag %s is declared on %s, which matches nothing", d.Tag, d)
	if before >= mostSuggestions {
		return warning
	}
	if near := nearNames(g, d.Pattern); len(near) > 0 {
		warning.Message += "; did you mean " + strings.Join(near, " or ") + "?"
	}
	return warning
}

func nearNames(g *graph.Graph, pattern glob.Column) []string {
	const tried, most = 200, 3
	tables := g.Matching(pattern.Table)
	if len(tables) == 0 {
		tables = []string{strings.Trim(pattern.Table, "*")}
	}
	var near []string
	for _, table := range tables[:min(len(tables), tried)] {
		if t := g.Table(table); t != nil {
			near = append(near, t.NearColumns(strings.Trim(pattern.Name, "*"))...)
			continue
		}
		_, err := g.Find(graph.Node{Table: table, Column: pattern.Name}.String())
		if missing, ok := errors.AsType[*graph.NotFoundError](err); ok {
			near = append(near, missing.Near...)
		}
	}
	return near[:min(len(near), most)]
}
