package tagging

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
)

// seed tags what a declaration matches, and reports whether there was anything.
func (s *spreader) seed(d Declaration) (matched bool) {
	rule := s.rules.Of(d.Tag)
	add := func(n graph.Node, gap string) {
		matched = true
		s.offer(&Hit{Tag: d.Tag, Node: n, File: d.At.File, Place: facts.Place{Line: int32(d.At.Line)}, Gap: cmp.Or(d.Gap, gap), rule: rule})
	}
	for _, name := range s.graph.Matching(d.Pattern.Table) {
		if s.within != nil && !s.within[name] {
			continue
		}
		if d.Pattern.Name == "" {
			add(graph.Node{Table: name}, "")
			continue
		}
		table, known := s.graph.Table(name), false
		for _, column := range table.Columns {
			if glob.Match(d.Pattern.Name, column) {
				known = true
				add(graph.Node{Table: name, Column: column, Path: table.FoldFields(column, d.Pattern.Path)}, "")
			}
		}
		// A table without DDL may have the column although nothing names it.
		unnamed := graph.Node{Table: name, Column: d.Pattern.Name, Path: d.Pattern.Path}
		switch literal := glob.Literal(d.Pattern.Name); {
		case !table.Open() || !table.MayHave(catalog.Rest) || literal && known:
		case literal && glob.Literal(d.Pattern.Table), d.Pattern.Name == catalog.Rest:
			add(unnamed, "")
		case literal:
			add(unnamed, name+" has no DDL")
		default:
			unnamed.Column = catalog.Rest
			add(unnamed, name+" has no DDL")
		}
	}
	// Only statements that failed may name the table. It must still pass its tag to their targets.
	if !matched && glob.Literal(d.Pattern.Table+d.Pattern.Name) && s.graph.Table(d.Pattern.Table) == nil && len(s.graph.UnanalysedNaming(d.Pattern.Table)) > 0 {
		add(graph.Node{Table: d.Pattern.Table, Column: d.Pattern.Name, Path: d.Pattern.Path}, "")
	}
	return matched
}

func unmatched(g *graph.Graph, d Declaration) source.Diagnostic {
	warning := d.At
	warning.Severity, warning.Code = source.Warning, "unmatched-tag"
	warning.Message = fmt.Sprintf("the tag %s is declared on %s, which matches nothing", d.Tag, d)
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
