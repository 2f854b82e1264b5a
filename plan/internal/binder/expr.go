package binder

import (
	"strconv"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// expr binds an expression; nil stays nil.
func (b *binder) expr(x ast.Expr, e *env) rel.Expr {
	b.exprCount++
	switch x := x.(type) {
	case nil:
		return nil
	case *ast.Literal:
		if b.assumed && x.Kind == ast.String {
			b.checkQuotedName(x, e)
		}
		return x
	case *ast.Template:
		return b.template(x)
	case *ast.Parameter:
		return b.parameter(x)
	case *ast.SetVariable:
		return b.setVariable(x, e)
	case *ast.ColumnRef:
		return b.columnRef(x, e)
	case *ast.Operation:
		return b.operation(x, e)
	case *ast.Call:
		return b.hoist(b.call(x, e), e)
	case *ast.Case:
		bound := &rel.Case{Span: x.Span, Operand: b.expr(x.Operand, e), Whens: make([]rel.When, len(x.Whens))}
		for i, when := range x.Whens {
			bound.Whens[i] = rel.When{Condition: b.expr(when.Condition, e), Result: b.value(when.Result, e)}
		}
		bound.Else = b.value(x.Else, e)
		b.uniteResults(bound)
		return bound
	case *ast.Cast:
		return &rel.Cast{Span: x.Span, Expr: b.convert(b.value(x.Expr, e), x.Type), Type: x.Type, Try: x.Try}
	case *ast.Index:
		return b.subscript(x, e)
	case *ast.Field:
		return b.field(b.value(x.Base, e), x.Span, x.Name, e)
	case *ast.Interval:
		return &rel.Interval{Span: x.Span, Value: b.expr(x.Value, e), Unit: x.Unit}
	case *ast.Subquery:
		left := b.expr(x.Left, e)
		result := b.asValue(x.Query, e)
		cols := result.visible()
		if x.Column > 0 && x.Column <= len(cols) && !hasRest(cols) {
			cols = cols[x.Column-1 : x.Column]
		}
		return &rel.Subquery{Span: x.Span, Kind: x.Kind, Left: left, Op: x.Op, Plan: result.node, Cols: ids(cols)}
	case *ast.Aliased:
		return b.expr(x.Expr, e)
	case *ast.NamedArgument:
		return b.expr(x.Value, e)
	case *ast.Star:
		return b.structOf(x.Span, []ast.Expr{x}, e)
	case *ast.FrameColumn:
		return b.frameColumn(x, e)
	case *ast.ColumnPattern:
		return b.columnPattern(x, e)
	case *ast.Lambda:
		return b.lambda(x, nil, e)
	}
	b.fail(x.Range(), source.CodeUnsupported, "this kind of expression cannot be analysed")
	return nil
}

// value binds an expression whose result is kept, where (a, b) is a struct.
func (b *binder) value(x ast.Expr, e *env) rel.Expr {
	if row, ok := x.(*ast.Operation); ok && row.Op == ast.OpRow {
		return b.structOf(row.Span, row.Args, e)
	}
	return b.expr(x, e)
}

// exprs binds a list, in which a star gives each of its columns.
func (b *binder) exprs(list []ast.Expr, e *env) []rel.Expr {
	bound := b.lists.Take(len(list))[:0]
	for _, x := range list {
		if star, ok := x.(*ast.Star); ok {
			for _, out := range b.star(star, e) {
				bound = append(bound, out.expr)
			}
		} else {
			bound = append(bound, b.expr(x, e))
		}
	}
	return bound
}

func (b *binder) operation(x *ast.Operation, e *env) rel.Expr {
	return b.operations.Put(rel.Operation{Span: x.Span, Op: x.Op, Args: b.exprs(x.Args, e)})
}

// index reads base[key].
func (b *binder) index(at rel.Span, base, key rel.Expr) rel.Expr {
	get := &rel.Get{Span: at, Base: base, Key: key, Path: keypath.Any}
	of := b.typeOf(base)
	if of != nil {
		get.Type = of.Element
	}
	literal, ok := key.(*rel.Literal)
	if text, isConstant := rel.ConstantText(key); isConstant && !ok {
		literal, ok = &rel.Literal{Kind: ast.String, Value: text}, true
	}
	switch {
	case !ok:
	case literal.Kind == ast.String && of.Is("struct"):
		name := fold(literal.Value)
		get.Path = keypath.Key(name)
		get.Type, _ = of.Field(name)
	case literal.Kind == ast.String && !of.Is("array"), literal.Kind == ast.Int && of.Is("map"):
		get.Path = keypath.Key(literal.Value)
	case literal.Kind == ast.Int:
		if n, err := strconv.Atoi(literal.Value); err == nil && n >= 0 {
			get.Path = keypath.Index(n)
		}
	}
	return get
}

func (b *binder) sortKeys(items []ast.OrderItem, e *env) []rel.SortKey {
	var keys []rel.SortKey
	for _, item := range items {
		keys = append(keys, rel.SortKey{Expr: b.expr(item.Expr, e), Descending: item.Descending, Nulls: item.Nulls})
	}
	return keys
}
