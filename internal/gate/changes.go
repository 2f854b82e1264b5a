package gate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/graph/tablegraph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// The kinds of change.
const (
	Added     = "added"
	Removed   = "removed"
	Redefined = "redefined"
	// Rows is a change to what decides a table's rows.
	Rows = "rows"
)

// Change is a column that is added, removed or redefined, or a table whose rows change.
type Change struct {
	Name   string `json:"name"`
	Change string `json:"change"`
	// Downstream lists the columns that it affects, at any distance.
	Downstream []string `json:"downstream"`
	// Truncated is true if Downstream has only the nearest of them, as in a change that is too large to list them all.
	Truncated bool `json:"truncated,omitempty"`
	// Owners are those of the tables downstream.
	Owners []string `json:"owners"`
	// Tags are those on it, and PossibleTags are those of them that rest on a guess or a gap.
	Tags         []string `json:"tags"`
	PossibleTags []string `json:"possible_tags,omitempty"`
	// Place is where it is written, in the head.
	Place
	// Table is the table of Name, and Flows are the hops between tables on the way downstream.
	Table string            `json:"-"`
	Flows []tablegraph.Edge `json:"-"`

	node graph.Node
	// edited is true if the lines at Place have changed, so that it does not merely follow from another change.
	edited bool
}

func (c *comparison) findChanges() {
	c.pairWrites()
	c.tables = c.changedTables()
	byTable := make([][]Change, len(c.tables))
	parallel.Each(len(c.tables), func(i int) { byTable[i] = c.changesOf(c.tables[i]) })
	c.changes = slices.Concat(byTable...)
	c.followChanges()
}

// changesOf lists those of one table, by column.
func (c *comparison) changesOf(table string) []Change {
	type noted struct {
		column, kind string
		at           Place
		edited       bool
	}
	var notes []noted
	note := func(n graph.Node, kind string, at Place, edited bool) {
		notes = append(notes, noted{column: n.Column, kind: kind, at: at, edited: edited})
	}
	c.compareColumns(table, note)
	first, _ := slices.BinarySearchFunc(c.pairs, table, func(p pair, target string) int { return cmp.Compare(p.target, target) })
	for i := first; i < len(c.pairs) && c.pairs[i].target == table; i++ {
		c.compareWrites(c.pairs[i], note)
	}
	slices.SortStableFunc(notes, func(a, b noted) int { return cmp.Compare(a.column, b.column) })
	changes := make([]Change, 0, len(notes))
	for _, n := range notes {
		node, last := graph.Node{Table: table, Column: n.column}, len(changes)-1
		if last < 0 || changes[last].node != node {
			changes = append(changes, Change{Name: node.String(), Change: n.kind, Place: n.at, Table: table, node: node, edited: n.edited})
		} else if n.edited && !changes[last].edited {
			changes[last].Place, changes[last].edited = n.at, true
		}
	}
	return changes
}

type noteChange func(n graph.Node, kind string, at Place, edited bool)

// changedTables lists the tables that a changed file declares or writes, on either side.
func (c *comparison) changedTables() []string {
	var names []string
	for _, file := range c.files {
		for _, s := range []*side{c.base, c.head} {
			names = slices.AppendSeq(names, maps.Keys(s.outline(file).declares))
		}
	}
	for _, p := range c.pairs {
		names = append(names, p.target)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// columnsOf gives the type of each column that a table is declared with or that a job writes.
func columnsOf(t *graph.Table) map[string]string {
	columns := map[string]string{}
	if t == nil {
		return columns
	}
	if t.Open() {
		for _, m := range t.Mentions {
			for _, name := range m.Written {
				columns[name] = ""
			}
		}
		delete(columns, catalog.Rest)
	}
	if t.Declared != nil {
		for _, column := range t.Declared.Columns {
			columns[column.Name] = column.Type.String()
		}
	}
	return columns
}

func (c *comparison) compareColumns(table string, note noteChange) {
	if sameTable(table, c.base, c.head) != table { // it is compared under its new name
		return
	}
	before, after := c.base.graph.Table(sameTable(table, c.head, c.base)), c.head.graph.Table(table)
	if before != nil && after != nil && !after.Open() && catalog.SameColumns(before.Declared, after.Declared) {
		return
	}
	base, head := columnsOf(before), columnsOf(after)
	for name, now := range head {
		n := graph.Node{Table: table, Column: name}
		if was, had := base[name]; !had || was != now && was != "" && now != "" {
			at, edited := c.declarationChange(n)
			kind := Added
			if had {
				kind = Redefined
			}
			note(n, kind, at, edited)
		}
	}
	for name := range base {
		if _, has := head[name]; !has {
			n := graph.Node{Table: table, Column: name}
			at, edited := c.declarationChange(n)
			note(n, Removed, at, edited)
		}
	}
}

// declaredAt gives the line of a column's or a table's declaration, or else of a job that writes it.
func (s *side) declaredAt(n graph.Node) (at Place, ok bool) {
	at, ok = s.declarations.Get(n.Table)[n.Column]
	return at, ok
}

// declarationsOf places each column of a table, and under "" the table itself.
func (s *side) declarationsOf(table string) (map[string]Place, int) {
	places := map[string]Place{}
	first := func(name string, at Place) { places[name] = cmp.Or(places[name], at) }
	if t := s.graph.Lookup(table); t != nil {
		first("", Place{File: t.File, Line: t.Line})
		for _, column := range t.Columns {
			if t.Kind == catalog.Declared && t.View == nil {
				first(column.Name, Place{File: t.File, Line: max(int(column.Line), t.Line)})
			}
		}
	}
	for _, w := range s.graph.Writers(table) {
		for _, column := range w.Columns {
			first("", placeOf(w.File, column.Place))
			first(column.Name, placeOf(w.File, column.Place))
		}
	}
	return places, len(places)
}

// declarationChange finds the changed line that declares a column or a table, or that used to.
func (c *comparison) declarationChange(n graph.Node) (at Place, edited bool) {
	at, ok := c.head.declaredAt(n)
	if !ok {
		at, ok = c.base.declaredAt(n)
		if !ok {
			at, _ = c.head.declaredAt(graph.Node{Table: n.Table})
		} else {
			at = c.whereWas(at)
			if !c.head.has(at.File) {
				return at, true
			}
		}
	}
	if changed, ok := c.onChange(at); ok {
		return changed, true
	}
	if altered, ok := c.alteration(n); ok {
		return altered, true
	}
	return at, false
}

// alteration finds a changed statement elsewhere that alters, drops or declares a table again, and best one that names the column.
func (c *comparison) alteration(n graph.Node) (first Place, found bool) {
	for _, file := range c.declarers[n.Table] {
		if len(c.edit(file).hunks) == 0 {
			continue
		}
		whole := c.head.texts.Get(file)
		for _, statement := range c.head.outline(file).statements {
			if statement.movesRows && statement.defines != n.Table || statement.rollback {
				continue
			}
			text := strings.ToLower(whole.Slice(statement.Span))
			at := strings.Index(text, bareName(n.Table))
			if at < 0 {
				continue
			}
			column := strings.Index(text[at:], n.Column)
			changed, ok := c.onChange(Place{File: file, Line: whole.Line(statement.Start + int32(at+max(0, column))), within: statement.Start + 1})
			if ok && column >= 0 {
				return changed, true
			}
			if ok && !found {
				first, found = changed, true
			}
		}
	}
	return first, found
}

// movesRows is false for the write by which a renamed table keeps its lineage.
func movesRows(w *rel.Write) bool { return w.Kind != rel.WriteCopy }

func (c *comparison) compareWrites(p pair, note noteChange) {
	table := graph.Node{Table: p.target}
	if p.head == nil || p.base == nil {
		// A table that comes or goes has its columns listed instead.
		switch {
		case len(columnsOf(c.base.graph.Table(p.target))) == 0 || len(columnsOf(c.head.graph.Table(p.target))) == 0:
		case p.head == nil:
			note(table, Rows, c.whereWas(placeOf(p.base.file, p.base.Place)), true)
		default:
			at, edited := c.onChange(placeOf(p.head.file, p.head.Place))
			note(table, Rows, at, edited)
		}
		return
	}
	if p.base.rows != p.head.rows {
		at, edited := c.onChange(placeOf(p.head.file, newRowSource(p)))
		note(table, Rows, at, edited)
	}
	target := c.head.graph.Table(p.target)
	redefined := func(name string, at facts.Place) {
		if name == catalog.Rest || hasColumn(target, name) {
			changed, edited := c.onChange(placeOf(p.head.file, at))
			note(graph.Node{Table: p.target, Column: name}, Redefined, changed, edited)
		}
	}
	for i := range p.head.Columns {
		column := &p.head.Columns[i]
		was := i // several stars have one name
		if i >= len(p.base.Columns) || p.base.Columns[i].Name != column.Name {
			was = p.base.find(column.Name)
		}
		if was < 0 || p.base.signed[was].hash != p.head.signed[i].hash {
			redefined(column.Name, column.Place)
		}
	}
	for i := range p.base.Columns {
		if name := p.base.Columns[i].Name; p.head.find(name) < 0 {
			redefined(name, p.head.Place)
		}
	}
}

// hasColumn reports whether a column is among the columnsOf a table.
func hasColumn(t *graph.Table, name string) bool {
	writes := func(m facts.Mention) bool { return slices.Contains(m.Written, name) }
	return t != nil && (t.Declares(name) || t.Open() && slices.ContainsFunc(t.Mentions, writes))
}
