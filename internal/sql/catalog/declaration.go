package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// Declaration is what one file says of one name once all its statements have run.
type Declaration struct {
	Name string
	File string
	// Table is the file's last definition. It is nil if the file only alters or
	// drops a table that is defined elsewhere.
	Table *Table
	// Earlier are the file's definitions of a view before its last.
	Earlier []*Table
	// Span is the place of the name in that definition.
	Span source.Span
	// Dropped is true if the file ends with the table gone.
	Dropped bool
	// Changes and Keys are what the file alters in a table defined elsewhere.
	Changes []ast.ColumnChange
	Keys    [][]string
}

// Merge settles a name from all its declarations, whatever their order. A
// definition that lasts beats one that its own file drops, written columns beat
// derived ones, and the first file by name breaks a tie. It returns nil if
// there is no definition and no base to alter.
func Merge(declarations []Declaration, base *Table) *Table {
	if len(declarations) > 1 {
		declarations = slices.Clone(declarations)
		slices.SortStableFunc(declarations, func(a, b Declaration) int { return cmp.Compare(a.File, b.File) })
	}
	winner, best := base, 0
	for _, d := range declarations {
		if rank := d.rank(); rank > best {
			winner, best = d.Table, rank
		}
	}
	if winner == nil {
		return nil
	}
	if winner.View == nil && winner.IsTable() {
		return withBefore(declarations, func(list []Declaration) *Table { return withRivals(winner, best, list) })
	}
	return withOthers(alteredByAll(winner, declarations), declarations)
}

// withBefore settles a table, and again without each file's drops and renames: what a file does ahead of those still has the columns.
func withBefore(declarations []Declaration, settle func([]Declaration) *Table) *Table {
	const mostFiles = 64 // each costs a pass over all
	table, before := settle(declarations), map[string]*Table(nil)
	for i, d := range declarations {
		if d.Table != nil || !slices.ContainsFunc(d.Changes, ast.ColumnChange.LosesName) || len(before) == mostFiles {
			continue
		}
		earlier := slices.Clone(declarations)
		earlier[i].Changes = slices.DeleteFunc(slices.Clone(d.Changes), ast.ColumnChange.LosesName)
		if before == nil {
			before = map[string]*Table{}
		}
		before[d.File] = settle(earlier)
	}
	if before == nil {
		return table
	}
	whole := *table
	whole.Before = before
	return &whole
}

// alteredByAll makes the changes of the files that alter a table without defining it.
func alteredByAll(table *Table, declarations []Declaration) *Table {
	for _, d := range declarations {
		if d.Table == nil && len(d.Changes)+len(d.Keys) > 0 {
			table = table.Altered(d.Changes, d.Keys)
		}
	}
	return table
}

// withOthers gives a view, a routine or a note the lasting definitions that did not win.
func withOthers(winner *Table, declarations []Declaration) *Table {
	var others []*Table
	for _, d := range declarations {
		if d.Table == nil || d.Dropped {
			continue
		}
		others = append(others, d.Earlier...)
		if d.Table.View != nil && d.Table.View != winner.View || d.Table.Routine != winner.Routine || d.Table.Note != winner.Note {
			others = append(others, d.Table)
		}
	}
	if others == nil {
		return winner
	}
	view := *winner
	view.Others = others
	return &view
}

func (d Declaration) rank() int {
	if d.Table == nil {
		return 0
	}
	rank := 1 + int(d.Table.Kind)
	if d.Table.Restated {
		rank = 1 + int(Undeclared)
	}
	if !d.Table.Open {
		rank += 3
	}
	if !d.Dropped {
		rank += 6
	}
	return rank
}

// Altered returns a copy with the changes made. A change that is already in
// place is skipped, so that applying a file twice does no harm.
func (t *Table) Altered(changes []ast.ColumnChange, keys [][]string) *Table {
	altered := *t
	altered.Columns = slices.Clone(t.Columns)
	altered.Keys = slices.Concat(t.Keys, keys)
	for _, change := range changes {
		altered.apply(change)
	}
	if len(t.Shapes()) > 1 {
		altered.Others = nil
		for _, shape := range t.Shapes() {
			altered.Others = append(altered.Others, shape.Altered(changes, keys))
		}
	}
	return &altered
}

func (t *Table) apply(change ast.ColumnChange) {
	def := change.Column
	if head, _, nested := strings.Cut(cmp.Or(change.Old, def.Name.Name), "."); nested && t.Column(head) >= 0 {
		column := &t.Columns[t.Column(head)]
		column.Type = alterField(column.Type, strings.Split(cmp.Or(change.Old, def.Name.Name), ".")[1:], change)
		return
	}
	column := Column{Name: def.Name.Name, Type: def.Type, Comment: def.Comment, NotNull: def.NotNull, Defaulted: def.Defaulted, Virtual: def.Virtual, Inputs: InputsOf(def.Generated)}
	old := t.Column(change.Old)
	switch {
	case change.Kind == ast.ClearColumns:
		t.Columns = slices.DeleteFunc(t.Columns, func(c Column) bool { return !c.Partition })
		t.Open = false
	case change.Kind == ast.AddColumn && Unresolved(column.Name): // it may stand for any number of columns
		t.Open = true
	case change.Kind == ast.AddColumn && t.Column(column.Name) < 0:
		t.insert(column, change, t.endOfData())
	case change.Kind == ast.EvolveColumn && t.Column(column.Name) < 0:
		column.Evolved = true
		t.Columns = append(t.Columns, column)
	case change.Kind == ast.DropColumn && old >= 0:
		t.Columns = slices.Delete(t.Columns, old, old+1)
	case change.Kind == ast.ModifyColumn && old >= 0:
		was := t.Columns[old]
		column.Name, column.Type = cmp.Or(column.Name, was.Name), cmp.Or(column.Type, was.Type)
		column.Comment, column.Partition, column.Line = cmp.Or(column.Comment, was.Comment), was.Partition, was.Line
		column.NotNull = column.NotNull || change.KeepsNotNull && was.NotNull
		column.Defaulted = column.Defaulted || was.Defaulted
		if column.Inputs == nil {
			column.Inputs = was.Inputs
		}
		t.renameInput(was.Name, column.Name)
		t.Columns = slices.Delete(t.Columns, old, old+1)
		t.insert(column, change, old)
	}
}

// endOfData is where a new column goes: before the partition columns at the end.
func (t *Table) endOfData() int {
	end := len(t.Columns)
	for end > 0 && t.Columns[end-1].Partition {
		end--
	}
	return end
}

func (t *Table) insert(column Column, change ast.ColumnChange, at int) {
	if change.First {
		at = 0
	} else if after := t.Column(change.After); after >= 0 {
		at = after + 1
	}
	t.Columns = slices.Insert(t.Columns, at, column)
}

// alterField makes a change to the struct field that path leads to.
func alterField(of *ast.Type, path []string, change ast.ColumnChange) *ast.Type {
	if !of.Complex() {
		return of
	}
	altered := *of
	if !of.Is("struct") {
		if len(path) > 1 {
			altered.Element = alterField(of.Element, path[1:], change) // path[0] is "element" or "value"
		}
		return &altered
	}
	altered.Fields = slices.Clone(of.Fields)
	at := slices.IndexFunc(of.Fields, func(f ast.TypeField) bool { return f.Name == path[0] })
	newName := change.Column.Name.Name[strings.LastIndex(change.Column.Name.Name, ".")+1:]
	switch {
	case at < 0:
		if len(path) == 1 && change.Kind == ast.AddColumn {
			altered.Fields = append(altered.Fields, ast.TypeField{Name: path[0], Type: change.Column.Type, Comment: change.Column.Comment})
		}
	case len(path) > 1:
		altered.Fields[at].Type = alterField(of.Fields[at].Type, path[1:], change)
	case change.Kind == ast.DropColumn:
		altered.Fields = slices.Delete(altered.Fields, at, at+1)
	case change.Kind == ast.ModifyColumn:
		altered.Fields[at].Name = cmp.Or(newName, path[0])
		altered.Fields[at].Type = cmp.Or(change.Column.Type, of.Fields[at].Type)
	}
	return &altered
}

// TagMark starts a tag within a comment, as in @tag(pii.phone).
const TagMark = "@tag("

// Annotated reports whether any comment of the declaration holds TagMark.
func (d Declaration) Annotated() bool {
	if t := d.Table; t != nil && (annotated(t.Comment, nil) || slices.ContainsFunc(t.Columns, func(c Column) bool { return annotated(c.Comment, c.Type) })) {
		return true
	}
	return slices.ContainsFunc(d.Changes, func(c ast.ColumnChange) bool { return annotated(c.Column.Comment, c.Column.Type) })
}

func annotated(comment string, of *ast.Type) bool {
	return strings.Contains(comment, TagMark) || of.Complex() &&
		(annotated("", of.Element) || slices.ContainsFunc(of.Fields, func(f ast.TypeField) bool { return annotated(f.Comment, f.Type) }))
}

// CompareName orders a declaration against a name, for searching a sorted list.
func (d Declaration) CompareName(name string) int { return cmp.Compare(d.Name, name) }
