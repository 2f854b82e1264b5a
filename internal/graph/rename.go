package graph

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/internal/sql/shift"
)

// Rename is a new name for a table or a column, with the file that gives it.
type Rename struct {
	File string
	*facts.Rename
}

// Renames lists the renames of a table's columns, and those that give the table its name or take it away.
func (g *Graph) Renames(table string) []Rename {
	if !g.tables.Get(table).renamed {
		return nil
	}
	return slices.Clone(g.renames.Get(table))
}

func (g *Graph) loadRenames(table string) (list []Rename, cost int) {
	t := g.tables.Get(table)
	for _, file := range t.Files(facts.Renames) {
		renames := g.Facts(file).Renames
		for i := range renames {
			switch r := &renames[i]; {
			case r.Table == table && shift.IsDeferred(r.Rename):
				list = append(list, g.shifts(t, Rename{File: file, Rename: r})...)
			case r.Table == table, r.Column == "" && r.To == table:
				list = append(list, Rename{File: file, Rename: r})
			}
		}
	}
	return list, 1 + len(list)
}

// shifts works out a deferred rename from the table's columns before and after its file's changes.
func (g *Graph) shifts(t *Table, deferred Rename) (list []Rename) {
	var earlier, own []catalog.Declaration
	for _, packed := range t.Declarations {
		d, err := packed.Unpack(g.scripts.Get)
		switch {
		case !g.check(g.store.Explain(err)):
		case d.Table != nil || d.File < deferred.File:
			earlier = append(earlier, d)
		case d.File == deferred.File:
			own = append(own, d)
		}
	}
	before := catalog.Merge(earlier, nil)
	if before == nil {
		return nil
	}
	for _, r := range shift.Renames(deferred.Span, before, catalog.Merge(own, before)) {
		list = append(list, Rename{File: deferred.File, Rename: &facts.Rename{Rename: r, Line: deferred.Line}})
	}
	return list
}

// OtherNames lists the names that a table has had, or will have.
func (g *Graph) OtherNames(table string) (names []string) {
	if !g.tables.Get(table).renamed {
		return nil
	}
	search := NewSearch(table)
	for name := range search.Nodes {
		if name != table {
			names = append(names, name)
		}
		for _, r := range g.Renames(name) {
			if r.Column == "" {
				search.Add(r.Table, r.To)
			}
		}
	}
	return names
}

// FormerColumns lists the names that a table's columns had before they were renamed.
func (g *Graph) FormerColumns(table string) (names []string) {
	for _, r := range g.Renames(table) {
		if r.Column != "" && !strings.Contains(r.Column, ".") {
			names = append(names, r.Column)
		}
	}
	return names
}

// dottedNode reads a column, or a struct's field as in address.city.
func dottedNode(table, dotted string) Node {
	names := strings.Split(dotted, ".")
	n := Node{Table: table, Column: names[0]}
	for _, field := range names[1:] {
		n.Path += keypath.Key(field)
	}
	return n
}

// renameSteps gives the steps between a column's old name and its new one. Files have no order, so what
// is written under the new name also reaches whoever still reads the old.
func (g *Graph) renameSteps(n Node, down bool) (steps []Step) {
	renames := g.Renames(n.Table)
	for _, r := range renames {
		if r.Column == "" {
			continue
		}
		old, renamed := dottedNode(n.Table, r.Column), dottedNode(n.Table, r.To)
		add := func(from, to Node) {
			near, far := to, from
			if down {
				near, far = from, to
			}
			_, below, overlaps := keypath.Overlap(near.Path, n.Path)
			if near.Column != n.Column || !overlaps || len(n.Path) < len(near.Path) {
				return
			}
			far.Path, _ = far.Path.Join(below)
			// If the old name is in use again, it cannot be told which of the two columns a statement means.
			reused := old.Path == "" && g.tables.Get(n.Table).Declares(old.Column)
			step := Step{From: far, To: n, Kind: facts.Identity, File: r.File, Place: r.Place(), Copy: true, Uncertain: reused, Alias: true}
			if down {
				step.From, step.To = n, far
			}
			steps = append(steps, step)
		}
		if !g.isCopiedAt(r) {
			add(old, renamed)
		}
		if g.isStillRead(old) || slices.ContainsFunc(renames, func(earlier Rename) bool { return earlier.To == r.Column }) {
			add(renamed, old)
		}
	}
	return steps
}

// isCopiedAt reports whether a rename has edges of its own, as it has where its file has filled the table.
func (g *Graph) isCopiedAt(r Rename) bool {
	return !strings.Contains(r.Column, ".") && slices.ContainsFunc(g.Writers(r.Table), func(w Write) bool {
		return w.Kind == rel.WriteCopy && w.File == r.File && w.Span == r.Span
	})
}

// isStillRead reports whether a statement reads a column by an old name, other than to rename it.
func (g *Graph) isStillRead(old Node) (read bool) {
	for _, w := range g.Readers(old.Table) {
		if w.Kind != rel.WriteCopy || w.Target != old.Table {
			w.in.uses(w.Write, old.Table, old.Column, func(u use) {
				read = read || strings.HasPrefix(string(u.source.Path), string(old.Path))
			})
		}
	}
	return read
}
