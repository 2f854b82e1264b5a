package origin

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// temporaryTables holds what has been written to each temporary table of one
// connection. Two jobs may each have a table of one name, so none is a node of
// the graph: what reads one is tied straight to what filled it.
type temporaryTables map[string]*temporaryTable

type temporaryTable struct {
	columns        map[string]*facts.Column
	rows           []facts.Source
	rowsIncomplete bool
	tables         []facts.TableSource
	// inGap is true if a failed statement may have written it. Its readers then keep its name, which leads to that gap.
	inGap bool
}

func (t temporaryTables) table(name string) *temporaryTable {
	if t[name] == nil {
		t[name] = &temporaryTable{columns: map[string]*facts.Column{}}
	}
	return t[name]
}

func (t temporaryTables) noteGap(gap *rel.Gap) {
	for _, name := range gap.Targets {
		t.table(name).inGap = true
	}
}

func (t temporaryTables) record(w facts.Write) {
	if w.Kind == rel.WriteCreate {
		delete(t, w.Target)
	}
	table := t.table(w.Target)
	table.rows, table.tables = bounded(append(table.rows, w.Rows...)), facts.SortTables(append(table.tables, w.Tables...))
	table.rowsIncomplete = table.rowsIncomplete || w.RowsIncomplete
	for _, c := range w.Columns {
		if earlier := table.columns[c.Name]; earlier != nil {
			c.Sources, c.Incomplete = bounded(slices.Concat(c.Sources, earlier.Sources)), c.Incomplete || earlier.Incomplete
		}
		table.columns[c.Name] = &c
	}
}

// lookThrough replaces each temporary table among a write's sources by that table's own sources.
func (t temporaryTables) lookThrough(w *facts.Write, plan *rel.Write) {
	if len(t) == 0 {
		return
	}
	read := temporaryTables{}
	rel.Walk(plan, func(n rel.Node) {
		if scan, ok := n.(*rel.TableScan); ok && scan.Table.Temporary && t[scan.Table.Name] != nil {
			read[scan.Table.Name] = t[scan.Table.Name]
		}
	})
	for i := range w.Columns {
		c := &w.Columns[i]
		c.Sources = read.expand(c.Sources, &c.Incomplete)
	}
	w.Rows = read.expand(w.Rows, &w.RowsIncomplete)
	var tables []facts.TableSource
	for _, outer := range w.Tables {
		table := read[outer.Name]
		if table == nil || table.inGap {
			tables = append(tables, outer)
		}
		if table == nil {
			continue
		}
		w.Rows, w.RowsIncomplete = append(w.Rows, table.rows...), w.RowsIncomplete || table.rowsIncomplete
		for _, inner := range table.tables {
			inner.Kind = inner.Kind.Then(outer.Kind)
			tables = append(tables, inner)
		}
	}
	w.Rows, w.Tables = bounded(w.Rows), facts.SortTables(tables)
}

func (t temporaryTables) expand(sources []facts.Source, incomplete *bool) []facts.Source {
	var expanded []facts.Source
	for _, outer := range sources {
		table := t[outer.Table]
		if table == nil || table.inGap {
			expanded = append(expanded, outer)
		}
		if table == nil {
			continue
		}
		for _, c := range table.candidates(outer.Column) {
			*incomplete = *incomplete || c.Incomplete
			for _, inner := range c.Sources {
				if c.Name != outer.Column && inner.Column == catalog.Rest && inner.Copy {
					inner.Column = outer.Column
				} else if c.Name != outer.Column {
					inner.Uncertain, inner.Copy, inner.Into = true, false, ""
				}
				if composed, ok := compose(inner, outer); ok {
					expanded = append(expanded, composed)
				}
			}
		}
	}
	return bounded(expanded)
}

// candidates lists the written columns that a read of name may get.
func (t *temporaryTable) candidates(name string) []*facts.Column {
	if c := t.columns[name]; c != nil {
		return []*facts.Column{c}
	}
	var list []*facts.Column
	for _, c := range t.columns {
		if c.Name == catalog.Rest || c.Guessed {
			list = append(list, c)
		}
	}
	return list
}

// compose joins a source of a column with a read of that column. It returns false if the read is of another key.
func compose(inner, outer facts.Source) (facts.Source, bool) {
	above, below, overlaps := keypath.Overlap(inner.Into, outer.Path)
	s := inner
	s.Kind, s.Into = inner.Kind.Then(outer.Kind), outer.Into
	s.Copy, s.Uncertain = inner.Copy && outer.Copy, inner.Uncertain || outer.Uncertain
	pathExact, intoExact := true, true
	if inner.Copy && below != "" {
		s.Path, pathExact = inner.Path.Join(below)
		s.Place = outer.Place
	}
	if outer.Copy {
		s.Into, intoExact = outer.Into.Join(above)
	}
	s.Copy = s.Copy && pathExact && intoExact
	for _, name := range facts.Functions(outer.Via) {
		s.Via = facts.AddFunction(s.Via, name)
	}
	return s, overlaps
}

// bounded sorts sources, and widens them to whole columns if a chain of tables has multiplied their variants.
func bounded(sources []facts.Source) []facts.Source {
	sources = facts.SortSources(sources)
	if len(sources) <= maxVariants {
		return sources
	}
	for i := maxVariants; i < len(sources); i++ {
		if a, b := &sources[i-maxVariants], &sources[i]; a.Table == b.Table && a.Column == b.Column {
			for j := range sources {
				if s := &sources[j]; s.Table == b.Table && s.Column == b.Column {
					s.Path, s.Into, s.Via, s.Copy = "", "", "", false
				}
			}
			return bounded(sources)
		}
	}
	return sources
}
