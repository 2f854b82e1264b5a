package gate

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// blame finds the changed line behind a fault at victim, whose statement reads or writes some tables.
// That is a line of the statement itself if there is one, and otherwise an edit to one of those tables.
func (c *comparison) blame(victim Place, tables ...string) Place {
	if at, ok := c.onChange(victim); ok {
		return at
	}
	if at, ok := c.editUpstream(tables, func(*Change) bool { return true }); ok {
		return at
	}
	if line := c.edit(victim.File).nearest(victim.Line, 1, victim.Line); line > 0 { // a SET or a temporary view above it
		return Place{File: victim.File, Line: line}
	}
	if at, ok := c.changedInput(victim.File); ok {
		return at
	}
	for _, table := range tables {
		if held := c.head.graph.Lookup(table); held != nil && c.isChanged(held.File) {
			if at, ok := c.changedInput(held.File); ok {
				return at
			}
		}
	}
	if hunks := c.edit(config.FileName).hunks; len(hunks) > 0 && !c.trusted {
		return Place{File: config.FileName, Line: hunks[0].head}
	}
	return victim
}

// changedInput finds an edit to a file that another includes or is run by, or to one that its callers include, as dbt's project does its macros.
// Of several, it takes one that shares a name with the file's text.
func (c *comparison) changedInput(file string) (Place, bool) {
	callers := c.callers()[file]
	inputs := c.head.included.Get(file)
	for _, caller := range callers {
		inputs = slices.Concat(inputs, c.head.included.Get(caller))
	}
	var first Place
	for _, input := range slices.Concat(inputs, callers) {
		if input == file || !c.touched[input] || len(c.edit(input).hunks) == 0 {
			continue
		}
		at := Place{File: input, Line: min(c.edit(input).hunks[0].head, c.edit(input).lastLine)}
		name, _ := c.head.definitionAround(at)
		if words := c.head.words.Get(file); words[name] || words[strings.ToLower(strings.TrimSuffix(path.Base(input), path.Ext(input)))] {
			return at, true
		}
		if slices.Contains(callers, input) || len(callers) == 0 {
			first = cmp.Or(first, at)
		}
	}
	return first, first.File != ""
}

// editUpstream finds the nearest edit that passes a test: to one of some tables or, where
// their columns come from a query, to what they are built from.
func (c *comparison) editUpstream(tables []string, test func(*Change) bool) (Place, bool) {
	search := graph.NewSearch(tables...)
	for table := range search.Nodes {
		first, _ := slices.BinarySearchFunc(c.changes, graph.Node{Table: table}, func(change Change, n graph.Node) int { return change.node.Compare(n) })
		for i := first; i < len(c.changes) && c.changes[i].Table == table; i++ {
			if change := &c.changes[i]; change.edited && test(change) {
				return change.Place, true
			}
		}
		for _, w := range slices.Concat(c.head.graph.Writers(table), c.base.graph.Writers(table)) {
			if t := c.head.graph.Table(table); t == nil || t.Open() || w.Kind == rel.WriteView || w.Kind == rel.WriteCreate {
				search.Add(tablesOf(w.Write)...)
			}
		}
	}
	return Place{}, false
}

// tablesOf lists the tables that a write reads.
func tablesOf(w *facts.Write) (names []string) {
	for _, t := range w.Tables {
		names = append(names, t.Name)
	}
	return names
}

// writeAt finds the write whose statement holds an offset. For none, it gives an empty one.
func writeAt(f *facts.File, offset int32) *facts.Write {
	for i := range f.Writes {
		if w := &f.Writes[i]; w.Start <= offset && offset < w.End {
			return w
		}
	}
	return &facts.Write{}
}

// subject names a write in a message.
func subject(target string) string {
	if target == "" {
		return "a query"
	}
	return target
}

// newRowSource gives the place of something that decides a write's rows and did not before, or else of anything that does.
func newRowSource(p pair) facts.Place {
	for _, now := range p.head.Rows {
		if !slices.ContainsFunc(p.base.Rows, func(was facts.Source) bool {
			return was.Table == now.Table && was.Column == now.Column && was.Kind == now.Kind
		}) {
			return now.Place
		}
	}
	if len(p.head.Rows) > 0 {
		return p.head.Rows[0].Place
	}
	return p.head.Place
}
