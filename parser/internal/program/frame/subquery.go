package frame

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
)

// A frame may use a column of another, of which it is later to be a subquery or the lateral side of a join:
//
//	refunds.where(col("r.id") == col("o.id").outer()).select(sum("amount")).scalar()
//
// Inside it, that column is a parameter. It is read where the two frames meet.

// correlation lists the outer columns that a frame uses.
type correlation struct {
	// tested are in its filters and joins, and computed anywhere else.
	tested, computed []ast.Expr
}

// with adds the columns of another.
func (c correlation) with(other correlation) correlation {
	return correlation{tested: union(c.tested, other.tested), computed: union(c.computed, other.computed)}
}

func union[T comparable](some, others []T) []T {
	for _, item := range others {
		if !slices.Contains(some, item) {
			some = append(slices.Clip(some), item)
		}
	}
	return some
}

// correlate notes the outer columns that a frame's own step uses.
func (f *Frame) correlate(outers []ast.Expr) {
	if f.node.Step == ast.FrameFilter || f.node.Step == ast.FrameJoin {
		f.outer = f.outer.with(correlation{tested: outers})
	} else {
		f.outer = f.outer.with(correlation{computed: outers})
	}
}

// outerColumn is Column.outer.
func (b *builder) outerColumn(column ast.Expr) *value {
	b.outers = append(b.outers, column)
	return b.done(&ast.Parameter{Span: b.at, Name: nameOf(column)})
}

// subquery is scalar and exists.
func (f *Frame) subquery(b *builder, kind ast.SubqueryKind) *value {
	b.refers = append(b.refers, f)
	query := &ast.Query{Span: b.at, Body: f.node}
	if f.outer.tested != nil {
		// Its columns get names that hide none of the outer ones.
		alias := ast.Alias{Name: b.ident("inner frame"), Columns: b.placeNames(len(f.columnsOf().Columns))}
		query = &ast.Query{Span: b.at, Body: &ast.Select{
			Span:  b.at,
			Items: []ast.SelectItem{{Span: b.at, Expr: &ast.Star{Span: b.at}}},
			From:  &ast.Derived{Span: b.at, Query: query, Alias: alias},
			Where: b.apply("function", f.outer.tested...),
		}}
	}
	var expr ast.Expr = &ast.Subquery{Span: b.at, Kind: kind, Query: query}
	if f.outer.computed != nil {
		expr = b.apply("function", append([]ast.Expr{expr}, f.outer.computed...)...)
	}
	return b.done(expr)
}

func (b *builder) placeNames(count int) (names []ast.Ident) {
	for i := range count {
		names = append(names, b.ident("inner "+decimal(i)))
	}
	return names
}

// lateralJoin is a join whose right side may use the columns of its left.
func (f *Frame) lateralJoin(b *builder, right *Frame, on, how *value) *Frame {
	left := f
	if right.outer.tested != nil {
		left = f.filtered(f.build(b.call), b.apply("function", right.outer.tested...))
	}
	if right.outer.computed != nil {
		right = f.opaque([]*Frame{right, f.selected(b, right.outer.computed)}, b.schemaNames(right.names(b.call)), b.call)
	}
	joined := left.join(b, right, on, how)
	joined.outer = left.outer
	return joined
}

// selected gives a frame of just some columns.
func (f *Frame) selected(b *builder, columns []ast.Expr) *Frame {
	step := &ast.Frame{Step: ast.FrameSelect}
	for i, name := range b.placeNames(len(columns)) {
		step.Items = append(step.Items, ast.FrameItem{SelectItem: ast.SelectItem{Span: b.at, Expr: columns[i], Aliases: []ast.Ident{name}}})
	}
	return f.build(b.call).step(step, f)
}

// generators is spark.tvf, whose functions give frames.
type generators struct{ *Session }

// Attribute implements pyeval.Object.
func (*generators) Attribute(*call) *value { return nil }

// Method implements pyeval.Object.
func (g *generators) Method(c *call) *value {
	if function.Named(c.Method).Class != function.Generator {
		return nil
	}
	b := g.build(c)
	oneRow := g.literal(b.placeNames(1), c)
	generated := b.sqlFunction()
	return oneRow.Method(c.Send(oneRow.value, "select", b.done(generated)))
}
