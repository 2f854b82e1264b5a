package grammar

import (
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// level is how tightly an operator binds.
type level uint8

const (
	levelNone level = iota
	levelOr
	levelAnd
	levelNot
	levelCompare
	levelBitOr
	levelBitXor
	levelBitAnd
	levelShift
	levelConcat
	levelAdd
	levelMul
	levelTightXor
	levelUnary
)

type operator struct {
	op    ast.Op
	level level
}

// opOpen marks the operators that openOperation reads.
const opOpen ast.Op = "open"

// operators are the infix operators. Those without an Op have a grammar of their own.
var operators = [256]operator{
	lex.Or: {ast.OpOr, levelOr}, lex.And: {ast.OpAnd, levelAnd},
	lex.Eq: {ast.OpEq, levelCompare}, lex.Ne: {ast.OpNe, levelCompare}, lex.NullSafeEq: {ast.OpNullSafeEq, levelCompare},
	lex.Lt: {ast.OpLt, levelCompare}, lex.Le: {ast.OpLe, levelCompare},
	lex.Gt: {ast.OpGt, levelCompare}, lex.Ge: {ast.OpGe, levelCompare},
	lex.Is: {"", levelCompare}, lex.In: {"", levelCompare}, lex.Between: {"", levelCompare},
	lex.Like: {"", levelCompare}, lex.ILike: {"", levelCompare}, lex.RLike: {"", levelCompare}, lex.Regexp: {"", levelCompare},
	lex.Bar: {ast.OpBitOr, levelBitOr}, lex.Caret: {ast.OpBitXor, levelBitXor}, lex.Amp: {ast.OpBitAnd, levelBitAnd},
	lex.ShiftLeft: {ast.OpShiftLeft, levelShift}, lex.Concat: {ast.OpConcat, levelAdd},
	lex.Plus: {ast.OpAdd, levelAdd}, lex.Minus: {ast.OpSub, levelAdd},
	lex.Star: {ast.OpMul, levelMul}, lex.Slash: {ast.OpDiv, levelMul},
	lex.Operator: {opOpen, levelConcat},
	lex.Percent:  {ast.OpMod, levelMul}, lex.Div: {ast.OpIntDiv, levelMul},
}

// infix returns the operator at the cursor and how many tokens spell it.
func (p *parser) infix() (operator, int) {
	switch p.kind {
	case lex.Gt:
		if p.peek(1) == lex.Gt && p.touches(p.pos+1) {
			if p.peek(2) == lex.Gt {
				return operator{ast.OpShiftZero, levelShift}, 3
			}
			return operator{ast.OpShiftRight, levelShift}, 2
		}
	case lex.Caret:
		if p.Dialect.Grammar.XorFirst {
			return operator{ast.OpBitXor, levelTightXor}, 1
		}
	case lex.Concat:
		if p.Dialect.Grammar.PipesAreOr {
			return operators[lex.Or], 1
		}
		if p.Dialect.Grammar.ConcatLast {
			return operator{ast.OpConcat, levelConcat}, 1
		}
	case lex.Word, lex.Question:
		if p.standard() {
			return p.standardInfix(), 1
		}
		if p.has(dialect.KeyModels) {
			return p.modelInfix(), 1
		}
	case lex.Not, lex.Bang:
		if p.standard() && p.wordAt(p.pos+1, "similar") {
			return operators[lex.Like], 1
		}
		if next := operators[p.peek(1)]; next.level == levelCompare && next.op == "" && p.peek(1) != lex.Is {
			return next, 1
		}
	}
	return operators[p.kind], 1
}

func (p *parser) expr() ast.Expr { return p.binary(levelOr) }

// constantExpr reads an expression that is then left out of the tree, and so must read no table.
func (p *parser) constantExpr() ast.Expr {
	before := len(p.tables)
	e := p.expr()
	if len(p.tables) > before {
		p.unsupported("a query in this place")
	}
	return e
}

// operand reads an expression that stops before any comparison.
func (p *parser) operand() ast.Expr { return p.binary(levelBitOr) }

func (p *parser) binary(least level) ast.Expr {
	p.enter()
	start := p.pos
	left := p.unary()
	for n := 0; ; n++ {
		o, width := p.infix()
		if o.level < least {
			p.leave()
			return left
		}
		p.link(n)
		switch o.op {
		case "":
			left = p.predicate(start, left)
			if p.kind == lex.DoubleColon { // as in x IS NULL::int
				left = p.postfix(start, left)
			}
		case opOpen:
			left = p.openOperation(start, left)
		case ast.OpMul:
			p.next()
			left = p.product(start, left, p.binary(o.level+1))
		case ast.OpAnd, ast.OpOr, ast.OpConcat:
			left = p.flatChain(start, left, o)
		default:
			p.seek(p.pos + width)
			if o.level == levelCompare && p.atQuantifier() && (p.opensQuery(p.pos+1) || p.standard()) {
				left = p.quantified(start, left, o.op)
			} else {
				left = p.operation(start, o.op, left, p.binary(o.level+1))
			}
		}
	}
}

// operation makes a node that ends at the last token taken.
func (p *parser) operation(start int, op ast.Op, args ...ast.Expr) *ast.Operation {
	return p.operations.Put(ast.Operation{Span: p.since(start), Op: op, Args: p.exprs.List(args...)})
}

func (p *parser) flatChain(start int, first ast.Expr, o operator) ast.Expr {
	mark := len(p.exprStack)
	p.exprStack = append(p.exprStack, first)
	for kind := p.kind; p.accept(kind); {
		p.pushExpr(p.binary(o.level + 1))
	}
	return p.operations.Put(ast.Operation{Span: p.since(start), Op: o.op, Args: p.exprs.Pop(&p.exprStack, mark)})
}

func (p *parser) pushExpr(e ast.Expr) { p.exprStack = append(p.exprStack, e) }

func (p *parser) exprList() []ast.Expr {
	mark := len(p.exprStack)
	for more := true; more; more = p.accept(lex.Comma) {
		p.pushExpr(p.expr())
	}
	return p.exprs.Pop(&p.exprStack, mark)
}

// condition reads the expression of a WHERE, ON or HAVING. A variable next to
// it, with no operator between, is taken for one more condition, which may start with OR.
func (p *parser) condition() ast.Expr {
	start := p.pos
	e, op := p.expr(), ast.OpAnd
	for n := 0; p.atFragment() || p.afterFragment() && p.atAlias() || n > 0 && (p.kind == lex.And || p.kind == lex.Or); n++ {
		p.link(n)
		if p.atFragment() || p.accept(lex.Or) {
			op = ast.OpOr
		}
		p.accept(lex.And)
		e = p.operation(start, op, e, p.binary(levelAnd))
	}
	return e
}

// afterFragment reports whether the last token was a variable alone on its line.
func (p *parser) afterFragment() bool {
	const alone = lex.Templated | lex.LineStart
	return p.tokens[p.pos-1].Flags&alone == alone && p.tokens[p.pos].Flags&lex.LineStart != 0
}

func (p *parser) unary() ast.Expr {
	start := p.pos
	switch p.kind {
	case lex.Not, lex.Bang:
		p.next()
		return p.operation(start, ast.OpNot, p.binary(levelNot))
	case lex.Plus:
		p.next()
		return p.binary(levelUnary)
	case lex.Operator:
		p.next()
		return p.operation(start, ast.OtherOp(p.textAt(start)), p.binary(levelAdd))
	case lex.Tilde:
		p.next()
		return p.operation(start, ast.OpBitNot, p.binary(levelUnary))
	case lex.Minus:
		p.next()
		e := p.binary(levelUnary)
		if n, ok := e.(*ast.Literal); ok && p.pos == start+2 && p.kindAt(start+1) == lex.Number {
			n.Span, n.Value = p.since(start), "-"+n.Value
			return n
		}
		return p.operation(start, ast.OpNeg, e)
	}
	return p.postfix(start, p.primary())
}

func (p *parser) postfix(start int, e ast.Expr) ast.Expr {
	for n := 0; ; n++ {
		switch p.kind {
		case lex.LBracket:
			e = p.subscript(start, e)
		case lex.Dot:
			e = p.field(start, e)
		case lex.DoubleColon, lex.Question:
			try := p.acceptPair(lex.Question, lex.DoubleColon)
			if !try && !p.accept(lex.DoubleColon) {
				return e
			}
			to := p.dataType()
			e = p.castTo(start, e, to, try)
		case lex.LParen: // the (+) that marks the outer side of a join
			if !p.Dialect.Grammar.JoinMarks || p.peek(1) != lex.Plus || p.peek(2) != lex.RParen {
				return e
			}
			p.skipGroup()
			e = p.operation(start, ast.OtherOp("(+)"), e)
		case lex.Word:
			if !p.standard() || !p.atWords("at time zone") && !p.atWords("at local") {
				return e
			}
			e = p.atTimeZone(start, e)
		case lex.Arrow:
			if !p.readsKey(p.pos) {
				return e
			}
			e = p.arrow(start, e)
		case lex.Colon:
			path := p.colonPath(start, e)
			if path == nil {
				return e
			}
			e = path
		case lex.Collate:
			if p.standard() && (p.peek(1) == lex.String || p.peek(1) == lex.Variable) {
				p.next()
				e = p.operation(start, ast.OpCollate, e, p.primary())
				break
			}
			if !p.peek(1).IsName() || reserved(p.peek(1)) {
				return e
			}
			p.next()
			at := p.pos
			e = p.operation(start, ast.OpCollate, e, p.literal(at, ast.String, joinNames(p.dotted())))
		default:
			return e
		}
		p.link(n)
	}
}

// colonPath reads the path that a colon starts, or returns nil if the dialect has none.
func (p *parser) colonPath(start int, base ast.Expr) ast.Expr {
	switch {
	case p.has(dialect.Stages) && p.peek(1).IsName():
		return p.variantPath(start, base)
	case p.standard() || p.has(dialect.KeyModels):
		return nil
	}
	return p.jsonPath(start, base)
}

// jsonPath reads the :a.b[0] of Spark's j:a.b[0].
func (p *parser) jsonPath(start int, base ast.Expr) ast.Expr {
	at := p.pos
	path := []byte("$")
	for first := true; first || p.kind == lex.Dot || p.kind == lex.LBracket; first = false {
		if p.kind != lex.LBracket {
			p.next()
		}
		switch {
		case p.acceptPair(lex.LBracket, lex.String):
			path = append(path, "['"+lex.Unquote(p.textAt(p.pos-1), true)+"']"...)
			p.expect(lex.RBracket)
		case p.acceptPair(lex.LBracket, lex.Number), p.acceptPair(lex.LBracket, lex.Star):
			path = append(path, "["+p.textAt(p.pos-1)+"]"...)
			p.expect(lex.RBracket)
		case p.accept(lex.QuotedName):
			path = append(path, "['"+lex.UnquoteName(p.textAt(p.pos-1))+"']"...)
		default:
			p.plainIdent()
			path = append(path, "."+p.textAt(p.pos-1)...)
		}
	}
	return p.plainCall(start, "json_extract", base, p.literal(at, ast.String, string(path)))
}

func (p *parser) atQuantifier() bool {
	return (p.kind == lex.Any || p.kind == lex.Some || p.kind == lex.All) && (p.peek(1) == lex.LParen || p.wordAt(p.pos+1, "unnest"))
}

func (p *parser) quantified(start int, left ast.Expr, op ast.Op) ast.Expr {
	kind := ast.SubqueryAny
	if p.kind == lex.All {
		kind = ast.SubqueryAll
	}
	p.next()
	p.words("unnest")
	if !p.opensQuery(p.pos) || p.wordAt(p.pos-1, "unnest") {
		return p.overArray(start, left, op, kind)
	}
	query := p.parenQuery()
	return &ast.Subquery{Span: p.since(start), Kind: kind, Left: left, Op: op, Query: query}
}

func (p *parser) predicate(start int, left ast.Expr) ast.Expr {
	negated := p.accept(lex.Not) || p.accept(lex.Bang)
	kind := p.kind
	p.next()
	var e ast.Expr
	switch kind {
	case lex.Is:
		e, negated = p.is(start, left)
	case lex.In:
		e = p.in(start, left)
	case lex.Between:
		e = p.between(start, left)
	case lex.Word:
		e = p.wordPredicate(start, left)
	case lex.Like:
		e = p.like(start, left, ast.OpLike)
	case lex.ILike:
		e = p.like(start, left, ast.OpILike)
	default:
		e = p.like(start, left, ast.OpRLike)
	}
	if negated {
		return p.negate(start, e, kind != lex.Is && kind != lex.In && kind != lex.Between)
	}
	return e
}

// negate puts NOT around e. NOT LIKE ANY negates each pattern instead.
func (p *parser) negate(start int, e ast.Expr, isLike bool) ast.Expr {
	if list, ok := e.(*ast.Operation); ok && isLike && (list.Op == ast.OpOr || list.Op == ast.OpAnd) {
		for i, arg := range list.Args {
			list.Args[i] = p.operation(start, ast.OpNot, arg)
		}
		return list
	}
	return p.operation(start, ast.OpNot, e)
}

func (p *parser) is(start int, left ast.Expr) (e ast.Expr, negated bool) {
	negated = p.accept(lex.Not) || p.accept(lex.Bang)
	switch {
	case p.accept(lex.Null), p.words("unknown"):
		return p.operation(start, ast.OpIsNull, left), negated
	case p.accept(lex.True):
		return p.operation(start, ast.OpIsTrue, left), negated
	case p.accept(lex.False):
		return p.operation(start, ast.OpIsFalse, left), negated
	case p.standard() && p.kind == lex.Word:
		return p.isOfKind(start, left), negated
	case !p.acceptPair(lex.Distinct, lex.From):
		p.unexpected("NULL, TRUE, FALSE or DISTINCT FROM")
	}
	return p.operation(start, ast.OpNullSafeEq, left, p.operand()), !negated
}

func (p *parser) in(start int, left ast.Expr) ast.Expr {
	if p.opensQuery(p.pos) {
		query := p.parenQuery()
		return &ast.Subquery{Span: p.since(start), Kind: ast.SubqueryAny, Left: left, Op: ast.OpEq, Query: query}
	}
	if p.has(dialect.NestedData) && p.words("unnest") {
		return p.overArray(start, left, ast.OpEq, ast.SubqueryAny)
	}
	if p.atFragment() {
		return p.operation(start, ast.OpIn, left, p.primary())
	}
	mark := len(p.exprStack)
	p.pushExpr(left)
	p.expect(lex.LParen)
	for more := true; more; more = p.accept(lex.Comma) {
		p.pushExpr(p.expr())
	}
	p.expect(lex.RParen)
	return p.operations.Put(ast.Operation{Span: p.since(start), Op: ast.OpIn, Args: p.exprs.Pop(&p.exprStack, mark)})
}

func (p *parser) like(start int, left ast.Expr, op ast.Op) ast.Expr {
	if !p.atQuantifier() {
		pattern := p.operand()
		if p.kind == lex.Escape && (p.peek(1) == lex.String || p.standard()) {
			p.next()
			return p.operation(start, op, left, pattern, p.unary())
		}
		return p.operation(start, op, left, pattern)
	}
	if p.standard() && (!p.Dialect.Grammar.PlainArguments || p.peek(1) != lex.LParen || p.opensQuery(p.pos+1)) {
		return p.quantified(start, left, op)
	}
	join := ast.OpOr
	if p.kind == lex.All {
		join = ast.OpAnd
	}
	p.seek(p.pos + 2)
	tests := p.exprList()
	p.expect(lex.RParen)
	if p.acceptPair(lex.Escape, lex.String) { // the patterns then mean something else
		op = ast.OtherOp(string(op) + " escape")
	}
	for i, pattern := range tests {
		tests[i] = p.operation(start, op, left, pattern)
	}
	if len(tests) == 1 {
		return tests[0]
	}
	return p.operation(start, join, tests...)
}
