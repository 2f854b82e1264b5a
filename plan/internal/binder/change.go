package binder

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// change binds an INSERT, UPDATE, DELETE or MERGE. It returns the environment of its WITH clause.
func (b *binder) change(statement ast.Statement, outer *env) (e *env) {
	before := len(b.out.Writes)
	switch st := statement.(type) {
	case *ast.Insert:
		e = b.with(st.With, outer)
		b.insert(st, e)
	case *ast.Update:
		e = b.with(st.With, outer)
		b.noteTarget(st.From)
		b.update(st, e)
	case *ast.Delete:
		e = b.with(st.With, outer)
		b.noteTarget(st.From)
		b.delete(st, e)
	case *ast.Merge:
		e = b.with(st.With, outer)
		b.noteTarget(st.Target)
		b.merge(st, e)
	}
	if evolves(statement) && len(b.out.Writes) > before && b.site.frame == nil {
		b.evolve(b.out.Writes[before])
	}
	b.fireTriggers(statement, b.out.Writes[before:])
	return e
}

// noteTarget keeps a CTE from hiding the table that a statement changes.
func (b *binder) noteTarget(from ast.Relation) {
	for join, ok := from.(*ast.Join); ok; join, ok = from.(*ast.Join) {
		from = join.Left
	}
	if target, ok := from.(*ast.Table); ok && b.site.dialect.Grammar.Standard {
		put(&b.targets, target, true)
	}
}

// cteRows binds the body of a CTE. For a change of rows, that makes its write, and the rows are its RETURNING list.
func (b *binder) cteRows(entry *cteEntry) *scope {
	syntax, e := entry.syntax, entry.env
	if syntax.Change != nil && !b.replaying {
		e, b.out.ChangesInWith = b.change(syntax.Change, e), true
	}
	if syntax.Query == nil {
		return oneRow(syntax.Span)
	}
	rows := b.renamed(b.query(syntax.Query, e), syntax.Columns)
	if syntax.Added == nil {
		return rows
	}
	return b.extend(rows, &ast.Select{Span: syntax.Span}, syntax.Added, e)
}

// withAdded lets a recursive CTE name, within itself, the columns of its SEARCH and CYCLE.
func (b *binder) withAdded(shape []column, added []ast.SelectItem) []column {
	for _, item := range added {
		c := b.columnFor(b.newColumn(item.Aliases[0].Name, nil, false), nil)
		c.unlisted = true
		shape = append(slices.Clip(shape), c)
	}
	return shape
}

// insertedRow lists the values that an upsert was to insert.
func (b *binder) insertedRow() (row []output) {
	for name, value := range b.inserted {
		row = append(row, output{name: name, expr: value, rest: name == catalog.Rest})
	}
	slices.SortFunc(row, func(x, y output) int { return cmp.Compare(x.name, y.name) })
	return row
}
