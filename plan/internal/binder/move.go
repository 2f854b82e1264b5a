package binder

import (
	"reflect"

	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// A routine's body may lie in another file, so the plans that are made of it are given the place of the call.

// keepPlace exempts an expression of the caller's own text.
func (b *binder) keepPlace(e rel.Expr) { put(&b.placed, any(e), true) }

// place sets the span of a node or an expression, and returns false if that has been done.
func (b *binder) place(part interface{ Range() rel.Span }, at rel.Span) bool {
	if b.placed[part] {
		return false
	}
	put(&b.placed, any(part), true)
	reflect.ValueOf(part).Elem().FieldByName("Span").Set(reflect.ValueOf(at))
	return true
}

func (b *binder) moveWrite(w *rel.Write, at rel.Span) {
	w.Span = at
	for i := range w.Columns {
		w.Columns[i].Span = at
	}
	b.moveNode(w.Input, at)
	w.EachExpr(func(e rel.Expr) { b.moveExpr(e, at) })
}

func (b *binder) moveNode(n rel.Node, at rel.Span) {
	if n == nil || !b.place(n, at) {
		return
	}
	var items []rel.Projection
	switch n := n.(type) {
	case *rel.Project:
		items = n.Items
	case *rel.Generate:
		items = n.Columns
	case *rel.CTERef:
		if n.Def.View == nil {
			b.moveNode(n.Def.Input, at)
		}
	}
	b.moveItems(items, at)
	for _, input := range rel.Inputs(n) {
		b.moveNode(input, at)
	}
	rel.EachExpr(n, func(e rel.Expr) { b.moveExpr(e, at) })
}

func (b *binder) moveItems(items []rel.Projection, at rel.Span) {
	for i := range items {
		items[i].Span = at
		b.moveExpr(items[i].Expr, at)
	}
}

func (b *binder) moveExpr(e rel.Expr, at rel.Span) {
	switch e.(type) {
	case *rel.Literal, *rel.Template, *rel.Parameter: // these belong to the syntax tree
		return
	}
	if !b.place(e, at) {
		return
	}
	switch e := e.(type) {
	case *rel.Subquery:
		b.moveNode(e.Plan, at)
	case *rel.Lambda:
		b.moveItems(e.Params, at)
	}
	rel.EachOperand(e, func(operand rel.Expr) { b.moveExpr(operand, at) })
}
