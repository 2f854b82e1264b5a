package mysql

import (
	"strings"

	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// call converts the nodes that are written as calls, or that TiDB makes calls of.
func (p *parser) call(start int, n tidb.ExprNode) ast.Expr {
	switch n := n.(type) {
	case *tidb.FuncCallExpr:
		return p.function(start, n)
	case *tidb.FuncCastExpr:
		return p.cast(start, n)
	case *tidb.ValuesExpr:
		p.pos = start + 2
		parts := p.dotted()
		return insertedValue(p.closed(start), parts[len(parts)-1])
	case *tidb.AggregateFuncExpr:
		call := &ast.Call{Name: strings.ToLower(n.F), Distinct: n.Distinct, Args: p.arguments(start, n.Args)}
		if n.Order != nil {
			call.OrderBy = p.orderItems(n.Order.Items)
		}
		call.Span = p.closed(start)
		return call
	case *tidb.WindowFuncExpr:
		call := &ast.Call{Name: strings.ToLower(n.Name), Distinct: n.Distinct, IgnoreNulls: n.IgnoreNull, Args: p.arguments(start, n.Args)}
		p.pos = p.find(p.after(start+1), p.last(), "over") + 1
		call.Over = p.window(&n.Spec)
		call.Span = p.since(start)
		return call
	case *tidb.MatchAgainst:
		call := &ast.Call{Name: "match"}
		p.pos++
		p.eachInGroup(func(int) { call.Args = append(call.Args, p.column()) })
		against := p.pos
		call.Args = append(call.Args, p.expr(n.Against))
		call.Span = p.span(start, p.after(against+1))
		p.pos = p.after(against + 1)
		return call
	}
	p.unsupported(start, "this kind of expression")
	return nil
}

// passCall passes a name, and the parentheses after it if there are any.
func (p *parser) passCall() {
	p.dotted()
	if p.kind() == lex.LParen {
		p.pos = p.after(p.pos)
	}
}

// closed moves the cursor to the end of the call at start, and returns its span.
func (p *parser) closed(start int) ast.Span {
	p.pos = start
	p.passCall()
	return p.since(start)
}

// arguments converts those that were written. TiDB adds some of its own, such as the 1 for count(*).
func (p *parser) arguments(start int, nodes []tidb.ExprNode) (args []ast.Expr) {
	if p.kindAt(start+2) == lex.Star {
		return []ast.Expr{&ast.Star{Span: p.tokenSpan(start + 2)}}
	}
	for _, n := range nodes {
		keyword := ""
		switch n := n.(type) {
		case *tidb.TimeUnitExpr:
			keyword = n.Unit.String()
		case *tidb.GetFormatSelectorExpr:
			keyword = n.Selector.String()
		case *tidb.TrimDirectionExpr, *tidb.TableNameExpr:
			continue
		}
		if keyword != "" {
			args = append(args, &ast.Literal{Span: p.tokenSpan(start + 2), Kind: ast.String, Value: strings.ToLower(keyword)})
		} else if _, isValue := n.(tidb.ValueExpr); !isValue || n.OriginTextPosition() > 0 {
			args = append(args, p.expr(n))
		}
	}
	return args
}

func (p *parser) function(start int, n *tidb.FuncCallExpr) ast.Expr {
	name := n.FnName.L
	if len(n.Args) == 3 && (name == "date_add" || name == "date_sub" || name == "adddate" || name == "subdate") {
		return p.dateArithmetic(start, n)
	}
	switch name {
	case tidb.DateLiteral, tidb.TimeLiteral, tidb.TimestampLiteral:
		return p.literal()
	case tidb.JSONMemberOf:
		args := p.exprs(n.Args...)
		p.closeFrom(start)
		return &ast.Call{Span: p.since(start), Name: "member_of", Args: args}
	}
	parts := p.dotted()
	if p.kind() == lex.Arrow {
		return p.arrow(start)
	}
	if len(parts) > 1 {
		name = parts[0].Name + "." + parts[1].Name
	}
	p.callsRoutine = p.callsRoutine || !p.Dialect.Routines.IsBuiltin(name)
	call := &ast.Call{Name: name, Args: p.arguments(start, n.Args)}
	if name == "trim" && len(call.Args) == 2 {
		call.Args[0], call.Args[1] = call.Args[1], call.Args[0]
	}
	if side := p.word(start + 2); name == "trim" && (side == "leading" || side == "trailing") {
		call.Name = map[string]string{"leading": "ltrim", "trailing": "rtrim"}[side]
	}
	call.Span = p.closed(start)
	return call
}

// arrow reads column->'path' and column->>'path'.
func (p *parser) arrow(start int) ast.Expr {
	p.pos = start
	column := p.column()
	p.expect(lex.Arrow)
	unquoted := p.accept(lex.Gt)
	path := p.literal()
	call := &ast.Call{Span: p.since(start), Name: "json_extract", Args: []ast.Expr{column, path}}
	if unquoted {
		return &ast.Call{Span: call.Span, Name: "json_unquote", Args: []ast.Expr{call}}
	}
	return call
}

// dateArithmetic makes one form of DATE_ADD(d, INTERVAL 1 DAY), ADDDATE(d, 1), d + INTERVAL 1 DAY and INTERVAL 1 DAY + d.
func (p *parser) dateArithmetic(start int, n *tidb.FuncCallExpr) ast.Expr {
	date := p.expr(n.Args[0])
	end, from := p.pos, p.tokenAt(n.Args[1].OriginTextPosition(), p.pos)
	interval := &ast.Interval{Value: p.expr(n.Args[1]), Unit: "day"}
	if p.kindAt(from-1) == lex.Interval {
		interval.Unit = strings.Replace(strings.TrimPrefix(p.ident().Name, "sql_tsi_"), "_", " to ", 1)
		from--
	}
	if amount, ok := interval.Value.(*ast.Literal); ok && amount.Value != "" && strings.Trim(strings.TrimPrefix(amount.Value, "-"), "0123456789") == "" {
		amount.Kind = ast.Int
	}
	interval.Span, p.pos = p.since(from), max(p.pos, end)
	op := ast.OpAdd
	if strings.Contains(n.FnName.L, "sub") {
		op = ast.OpSub
	}
	return p.operation(start, op, false, []ast.Expr{date, interval})
}

func (p *parser) cast(start int, n *tidb.FuncCastExpr) ast.Expr {
	cast := &ast.Cast{Expr: p.expr(n.Expr), Type: &ast.Type{Name: "binary"}}
	if n.FunctionType == tidb.CastBinaryOperator {
		cast.Span = p.since(start)
		return cast
	}
	if !p.accept(lex.Comma) {
		p.pos = p.find(p.pos, p.last(), "as") + 1
	}
	cast.Type = p.dataType()
	cast.Span = p.closed(start)
	return cast
}

// window converts the name or the definition at the cursor.
func (p *parser) window(spec *tidb.WindowSpec) *ast.Window {
	start := p.pos
	if p.kind() != lex.LParen {
		name := p.ident()
		return &ast.Window{Span: name.Span, Base: name.Name}
	}
	end := p.after(start)
	w := &ast.Window{Span: p.span(start, end), Base: spec.Ref.L}
	p.pos++
	if spec.PartitionBy != nil {
		for _, item := range p.orderItems(spec.PartitionBy.Items) {
			w.PartitionBy = append(w.PartitionBy, item.Expr)
		}
	}
	if spec.OrderBy != nil {
		w.OrderBy = p.orderItems(spec.OrderBy.Items)
	}
	if spec.Frame != nil {
		var frame []string
		for i := p.find(p.pos, end, "rows", "range", "groups"); i < end-1; i++ {
			frame = append(frame, strings.ToUpper(p.text(i)))
		}
		w.Frame = strings.Join(frame, " ")
	}
	p.pos = end
	return w
}

func (p *parser) orderItems(items []*tidb.ByItem) []ast.OrderItem {
	list := make([]ast.OrderItem, len(items))
	for i, item := range items {
		list[i].Descending = item.Desc
		if _, isPosition := item.Expr.(*tidb.PositionExpr); !isPosition {
			list[i].Expr = p.expr(item.Expr)
		} else {
			for p.kind() != lex.EOF && (p.kindAt(p.pos-1) != lex.By && p.kindAt(p.pos-1) != lex.Comma || p.kind() == lex.Comma) {
				p.pos++
			}
			list[i].Expr = p.literal()
		}
		p.words("asc", "desc")
	}
	return list
}
