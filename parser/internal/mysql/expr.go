package mysql

import (
	"slices"
	"strings"

	tidb "github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/opcode"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

var operators = map[opcode.Op]ast.Op{
	opcode.LogicAnd: ast.OpAnd, opcode.LogicOr: ast.OpOr, opcode.LogicXor: ast.OpXor, opcode.Not: ast.OpNot, opcode.Not2: ast.OpNot,
	opcode.EQ: ast.OpEq, opcode.NE: ast.OpNe, opcode.LT: ast.OpLt, opcode.LE: ast.OpLe, opcode.GT: ast.OpGt, opcode.GE: ast.OpGe,
	opcode.NullEQ: ast.OpNullSafeEq, opcode.Plus: ast.OpAdd, opcode.Minus: ast.OpSub, opcode.Mul: ast.OpMul, opcode.Div: ast.OpDiv,
	opcode.Mod: ast.OpMod, opcode.IntDiv: ast.OpIntDiv, opcode.And: ast.OpBitAnd, opcode.Or: ast.OpBitOr, opcode.Xor: ast.OpBitXor,
	opcode.BitNeg: ast.OpBitNot, opcode.LeftShift: ast.OpShiftLeft, opcode.RightShift: ast.OpShiftRight,
}

// expression reads the tokens from the cursor to end as one expression, or DEFAULT.
func (p *parser) expression(end int) (e ast.Expr) {
	start := p.pos
	if p.isLiteral(start, end) {
		return p.signedLiteral()
	}
	if p.words("next value for", "previous value for") {
		p.dotted()
		if p.pos == end {
			return &ast.Call{Span: p.since(start), Name: "nextval"}
		}
		p.pos = start
	}
	if start >= end {
		p.unexpected("an expression")
	}
	p.withPiece("DO", start, end, func(tree tidb.StmtNode) {
		e = p.expr(tree.(*tidb.DoStmt).Exprs[0])
		p.expectEnd(end)
	})
	return e
}

// expr converts an expression, and leaves the cursor after it.
func (p *parser) expr(n tidb.ExprNode) ast.Expr {
	if n == nil {
		return nil
	}
	p.enter()
	defer p.leave()
	start := p.tokenAt(n.OriginTextPosition(), p.pos)
	p.pos = start
	switch n := n.(type) {
	case *tidb.ColumnNameExpr:
		return p.column()
	case tidb.ParamMarkerExpr:
		if p.accept(lex.Colon) {
			start++
		}
		p.pos++
		return &ast.Parameter{Span: p.span(p.tokenAt(n.OriginTextPosition(), start), p.pos), Name: p.text(start)}
	case tidb.ValueExpr:
		return p.literal()
	case *tidb.DefaultExpr:
		p.passCall()
		return &ast.Literal{Span: p.since(start), Kind: ast.Default}
	case *tidb.VariableExpr:
		return p.variable(n)
	case *tidb.ParenthesesExpr:
		inner := p.expr(n.Expr)
		p.pos = p.after(start)
		return inner
	case *tidb.RowExpr:
		return p.operation(start, ast.OpRow, false, p.exprs(n.Values...))
	case *tidb.BinaryOperationExpr:
		return p.binary(start, n)
	case *tidb.UnaryOperationExpr:
		return p.unary(start, n)
	case *tidb.SetCollationExpr:
		value := p.expr(n.Expr)
		p.pos++
		name := p.aliasName()
		return p.operation(start, ast.OpCollate, false, []ast.Expr{value, &ast.Literal{Span: name.Span, Kind: ast.String, Value: name.Name}})
	case *tidb.CaseExpr:
		return p.caseExpr(start, n)
	case *tidb.SubqueryExpr:
		return p.subquery(start, ast.SubqueryScalar, nil, "", false)
	}
	if e := p.predicate(start, n); e != nil {
		return e
	}
	return p.call(start, n)
}

func (p *parser) exprs(nodes ...tidb.ExprNode) []ast.Expr {
	list := make([]ast.Expr, len(nodes))
	for i, n := range nodes {
		list[i] = p.expr(n)
	}
	return list
}

// closeFrom moves the cursor past the parentheses that have been opened since start.
func (p *parser) closeFrom(start int) {
	for p.tokens[p.pos-1].Depth > p.tokens[start].Depth || p.kindAt(p.pos-1) == lex.LParen {
		p.pos++
	}
}

// operation makes a node from start to the cursor, with NOT around it if it is negated.
func (p *parser) operation(start int, op ast.Op, negated bool, args []ast.Expr) ast.Expr {
	p.closeFrom(start)
	return p.not(negated, &ast.Operation{Span: p.since(start), Op: op, Args: args})
}

func (p *parser) not(negated bool, e ast.Expr) ast.Expr {
	if !negated {
		return e
	}
	return &ast.Operation{Span: e.Range(), Op: ast.OpNot, Args: []ast.Expr{e}}
}

func (p *parser) binary(start int, n *tidb.BinaryOperationExpr) ast.Expr {
	operands := []tidb.ExprNode{n.R, n.L}
	for n.Op == opcode.LogicAnd || n.Op == opcode.LogicOr {
		left, ok := operands[len(operands)-1].(*tidb.BinaryOperationExpr)
		if !ok || left.Op != n.Op {
			break
		}
		operands = append(operands[:len(operands)-1], left.R, left.L)
	}
	slices.Reverse(operands)
	return p.operation(start, operators[n.Op], false, p.exprs(operands...))
}

func (p *parser) unary(start int, n *tidb.UnaryOperationExpr) ast.Expr {
	if p.isLiteral(start, start+2) {
		return p.signedLiteral()
	}
	operand := p.exprs(n.V)
	switch n.Op {
	case opcode.Plus:
		return operand[0]
	case opcode.Minus:
		return p.operation(start, ast.OpNeg, false, operand)
	}
	return p.operation(start, operators[n.Op], false, operand)
}

func (p *parser) caseExpr(start int, n *tidb.CaseExpr) ast.Expr {
	c := &ast.Case{Operand: p.expr(n.Value)}
	for _, when := range n.WhenClauses {
		c.Whens = append(c.Whens, ast.When{Condition: p.expr(when.Expr), Result: p.expr(when.Result)})
	}
	c.Else = p.expr(n.ElseClause)
	p.expect(lex.End)
	c.Span = p.since(start)
	return c
}

// subquery reads the next query in parentheses.
func (p *parser) subquery(start int, kind ast.SubqueryKind, left ast.Expr, op ast.Op, negated bool) ast.Expr {
	for p.kind() != lex.LParen && p.kind() != lex.EOF {
		p.pos++
	}
	query := p.parenQuery()
	return p.not(negated, &ast.Subquery{Span: p.since(start), Kind: kind, Left: left, Op: op, Query: query})
}

// predicate converts a test, or returns nil for any other node.
func (p *parser) predicate(start int, n tidb.ExprNode) ast.Expr {
	switch n := n.(type) {
	case *tidb.BetweenExpr:
		return p.operation(start, ast.OpBetween, n.Not, p.exprs(n.Expr, n.Left, n.Right))
	case *tidb.IsNullExpr:
		return p.is(start, ast.OpIsNull, n.Not, n.Expr)
	case *tidb.IsTruthExpr:
		if n.True == 0 {
			return p.is(start, ast.OpIsFalse, n.Not, n.Expr)
		}
		return p.is(start, ast.OpIsTrue, n.Not, n.Expr)
	case *tidb.PatternRegexpExpr:
		return p.operation(start, ast.OpRLike, n.Not, p.exprs(n.Expr, n.Pattern))
	case *tidb.PatternLikeOrIlikeExpr:
		value := p.expr(n.Expr)
		sounds := p.word(p.pos) == "sounds"
		args := []ast.Expr{value, p.expr(n.Pattern)}
		if p.accept(lex.Escape) {
			args = append(args, p.literal())
		}
		if sounds {
			return &ast.Call{Span: p.since(start), Name: "sounds_like", Args: args}
		}
		return p.operation(start, ast.OpLike, n.Not, args)
	case *tidb.PatternInExpr:
		value := p.expr(n.Expr)
		if n.Sel != nil {
			return p.subquery(start, ast.SubqueryAny, value, ast.OpEq, n.Not)
		}
		return p.operation(start, ast.OpIn, n.Not, append([]ast.Expr{value}, p.exprs(n.List...)...))
	case *tidb.ExistsSubqueryExpr:
		return p.subquery(start, ast.SubqueryExists, nil, "", n.Not)
	case *tidb.CompareSubqueryExpr:
		kind := ast.SubqueryAny
		if n.All {
			kind = ast.SubqueryAll
		}
		return p.subquery(start, kind, p.expr(n.L), operators[n.Op], false)
	}
	return nil
}

func (p *parser) is(start int, op ast.Op, negated bool, operand tidb.ExprNode) ast.Expr {
	args := p.exprs(operand)
	p.expect(lex.Is)
	p.accept(lex.Not)
	p.pos++
	return p.operation(start, op, negated, args)
}

// column reads a name, which a routine or an INSERT may have given another meaning.
func (p *parser) column() ast.Expr {
	start := p.pos
	parts := p.dotted()
	ref := &ast.ColumnRef{Span: p.since(start), Parts: parts}
	if len(parts) == 1 && p.tokens[start].Flags&lex.Templated != 0 {
		if split := p.Holes.Split(p.text(start)); split != nil {
			return &ast.Template{Span: ref.Span, Parts: split}
		}
	}
	if local, ok := p.local(parts[0].Name); ok && len(parts) == 1 {
		return &ast.Parameter{Span: ref.Span, Name: local}
	}
	if inserted := p.newRow.column(ref); inserted != nil {
		return inserted
	}
	if p.isTriggerRow(parts) {
		return p.triggerColumn(ref)
	}
	if p.piece.fed != nil {
		p.piece.columns = append(p.piece.columns, ref)
	}
	return ref
}

// variableName reads @name, @'name' or @@scope.name.
func (p *parser) variableName() string {
	if p.text(p.pos) == "@" {
		p.pos++
		return "@" + p.aliasName().Name
	}
	name := strings.ToLower(p.text(p.pos))
	for p.pos++; p.accept(lex.Dot); {
		name += "." + p.ident().Name
	}
	return name
}

// variable converts @x and @x := value. Where a query does both, as those that
// number their rows do, each use carries the columns that it may be assigned.
func (p *parser) variable(n *tidb.VariableExpr) ast.Expr {
	start, piece := p.pos, p.piece
	name := p.variableName()
	parameter := &ast.Parameter{Span: p.since(start), Name: name}
	_, assigned := piece.fed[name]
	switch {
	case n.Value != nil:
		before := len(piece.columns)
		value := p.expr(n.Value)
		if assigned {
			piece.fed[name] = append(piece.fed[name], piece.columns[before:]...)
		}
		return &ast.SetVariable{Span: p.since(start), Name: name, Value: value}
	case assigned:
		read := &ast.Call{Span: parameter.Span, Name: "user_variable", Args: []ast.Expr{parameter}}
		piece.reads[name] = append(piece.reads[name], read)
		return read
	}
	return parameter
}

func (p *parser) unsupported(at int, what string) {
	p.fail(at, source.CodeUnsupported, what+" is not supported", "the tables that it names are recorded as not analysed")
}
