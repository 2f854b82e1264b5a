package binder

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// unmentioned lists the visible columns that none of the expressions reads.
func unmentioned(input *scope, exprs []rel.Expr) []column {
	mentioned := map[rel.ColID]bool{}
	for _, e := range exprs {
		rel.Contains(e, func(part rel.Expr) bool {
			if column, ok := part.(*rel.ColumnRef); ok {
				mentioned[column.ID] = true
			}
			return false
		})
	}
	return slices.DeleteFunc(slices.Clone(input.visible()), func(c column) bool { return mentioned[c.id] })
}

// pivot groups by the columns that it does not mention, and computes each
// aggregate once for each value, filtered to that value's rows.
func (b *binder) pivot(input *scope, p *ast.Pivot, outer *env) *scope {
	k, e := b.newBlock(input, outer)
	k.groupBy = &ast.GroupBy{Span: p.Span}
	pivotColumns := b.exprs(p.For, outer.enter(input))
	tested := pivotColumns[0]
	if len(pivotColumns) > 1 {
		tested = operation(p.Span, ast.OpRow, pivotColumns...)
	}
	var cells []output
	if p.Dynamic {
		cells = append(cells, b.dynamicCells(p, tested, e))
	}
	for _, value := range p.Values {
		matches := operation(value.Span, ast.OpNullSafeEq, tested, b.expr(value.Expr, outer.enter(&scope{})))
		for _, aggregate := range p.Aggregates {
			cells = append(cells, output{name: b.cellName(p, value, aggregate, len(cells)), expr: b.orDefault(b.pivotCell(aggregate.Expr, matches, e), p, e)})
			b.checkWidth(p.Span, len(cells))
		}
	}
	for _, aggregate := range k.aggregates {
		pivotColumns = append(pivotColumns, aggregate.Expr)
	}
	keys := unmentioned(input, pivotColumns)
	for _, out := range append(b.outputsOf(p.Span, keys), cells...) {
		if len(k.items) < len(keys) {
			b.addKey(k, out.expr)
		}
		b.addItem(k, p.Span, out, 1)
	}
	result := b.project(k, p.Span, b.operators(k, p.Span))
	for i, key := range keys {
		if !key.rest {
			result.cols[i].from = key.from
		}
	}
	return result
}

// dynamicCells stands for all the columns of a pivot whose values the data decides.
func (b *binder) dynamicCells(p *ast.Pivot, tested rel.Expr, e *env) output {
	matches := operation(p.Span, ast.OtherOp("pivot"), tested)
	if p.Among != nil {
		matches = operation(p.Span, ast.OtherOp("pivot"), tested, b.expr(&ast.Subquery{Span: p.Among.Span, Query: p.Among}, e.parent.enter(&scope{})))
	}
	var cells []rel.Expr
	for _, aggregate := range p.Aggregates {
		cells = append(cells, b.orDefault(b.pivotCell(aggregate.Expr, matches, e), p, e))
	}
	return output{name: catalog.Rest, rest: true, expr: operation(p.Span, ast.OtherOp("cells"), cells...)}
}

func (b *binder) orDefault(cell rel.Expr, p *ast.Pivot, e *env) rel.Expr {
	if p.Default == nil {
		return cell
	}
	return rel.NewCall(p.Span, function.Coalesce, cell, b.expr(p.Default, e.parent.enter(&scope{})))
}

// cellName names the column of one aggregate for one value.
func (b *binder) cellName(p *ast.Pivot, value, aggregate ast.SelectItem, position int) string {
	name, naming := b.pivotName(value), b.site.dialect.Binding.PivotNames
	literal, _ := value.Expr.(*ast.Literal)
	bare := literal != nil && len(value.Aliases) == 0
	switch {
	case naming == dialect.AggregateFirst:
		if bare && literal.Kind != ast.String {
			name = strings.NewReplacer("-", "minus_", ".", "_point_").Replace(name)
			if literal.Kind == ast.Date {
				name = strings.ReplaceAll(literal.Value, "-", "_")
			}
		}
		if len(aggregate.Aliases) > 0 {
			return aggregate.Aliases[0].Name + "_" + name
		}
		if bare && name != "" && '0' <= name[0] && name[0] <= '9' {
			return "_" + name
		}
		return name
	case naming == dialect.QuotedValue && bare && literal.Kind == ast.String:
		name = "'" + name + "'"
	}
	if len(p.Aggregates) > 1 || naming == dialect.QuotedValue && len(aggregate.Aliases) > 0 {
		name += "_" + b.itemName(aggregate, position)
	}
	return name
}

func (b *binder) pivotCell(aggregate ast.Expr, matches rel.Expr, e *env) rel.Expr {
	before := len(e.block.aggregates)
	cell := b.expr(aggregate, e)
	if c, ok := cell.(*rel.Call); ok && len(e.block.aggregates) == before { // a user's aggregate
		c.Aggregate = true
		cell = b.hoist(c, e)
	}
	for _, item := range e.block.aggregates[before:] {
		c, _ := item.Expr.(*rel.Call)
		if c.Filter == nil {
			c.Filter = matches
		} else {
			c.Filter = operation(c.Span, ast.OpAnd, c.Filter, matches)
		}
	}
	return cell
}

func (b *binder) pivotName(value ast.SelectItem) string {
	if len(value.Aliases) > 0 {
		return value.Aliases[0].Name
	}
	switch x := value.Expr.(type) {
	case *ast.Literal:
		if x.Kind != ast.Null {
			return fold(x.Value)
		}
	case *ast.Operation:
		parts := make([]string, len(x.Args))
		for i, arg := range x.Args {
			parts[i] = b.pivotName(ast.SelectItem{Span: arg.Range(), Expr: arg})
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return fold(b.site.file.Slice(value.Span))
}

// unpivot stacks each group of columns into a row, beside the columns that it does not mention.
func (b *binder) unpivot(input *scope, u *ast.Unpivot, outer *env) *scope {
	at, e := u.Span, outer.enter(input)
	stack := rel.NewCall(at, function.Stack, &rel.Literal{Span: at, Kind: ast.Int, Value: strconv.Itoa(len(u.Groups))})
	for _, group := range u.Groups {
		if len(group.Columns) != len(u.Values) {
			b.fail(at, source.CodeSyntax, "each group of an UNPIVOT needs one column for each value column")
		}
		label := group.Label
		if label == "" {
			names := make([]string, len(group.Columns))
			for i, c := range group.Columns {
				names[i] = nameOf(c)
			}
			label = strings.Join(names, "_")
		}
		stack.Args = append(append(stack.Args, text(at, label)), b.exprs(group.Columns, e)...)
	}
	node := &rel.Generate{Span: at, Input: input.node, Call: stack}
	result := &scope{node: node, cols: unmentioned(input, stack.Args)}
	names := append([]ast.Ident{u.Name}, u.Values...)
	var present []rel.Expr
	for i, out := range b.nameGenerated(stacked(stack), names, stack) {
		item := b.define(out.name, out.expr)
		node.Columns, result.cols = append(node.Columns, item), append(result.cols, b.columnFor(item.ID, nil))
		if i > 0 {
			present = append(present, operation(at, ast.OpNot, operation(at, ast.OpIsNull, ref(at, item.ID))))
		}
	}
	if b.site.dialect.Binding.UnpivotNameLast {
		at := len(result.cols) - len(names)
		name := result.cols[at]
		result.cols = append(slices.Delete(result.cols, at, at+1), name)
	}
	if !u.IncludeNulls {
		result.node = &rel.Filter{Span: at, Input: node, Condition: operation(at, ast.OpOr, present...), Clause: "unpivot"}
	}
	return result
}
