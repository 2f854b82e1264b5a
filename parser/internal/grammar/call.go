package grammar

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

func (p *parser) plainCall(start int, name string, args ...ast.Expr) *ast.Call {
	return p.calls.Put(ast.Call{Span: p.since(start), Name: name, Args: p.exprs.List(args...)})
}

// call reads from the parenthesis after a function's name.
func (p *parser) call(start int, name string) ast.Expr {
	if name == "cast" || name == "try_cast" || name == "safe_cast" && p.has(dialect.NestedData) {
		return p.cast(start, name != "cast")
	}
	if name == "convert" && p.Dialect.Grammar.TypeFirstConvert {
		return p.typeFirstConvert(start)
	}
	if name == "convert" && p.has(dialect.KeyModels) {
		return p.valueFirstConvert(start)
	}
	call := p.arguments(start, name)
	for {
		switch {
		case p.kind == lex.From && (p.wordAt(p.pos+1, "first") || p.wordAt(p.pos+1, "last")) && (p.peek(2) == lex.Over || p.peek(3) == lex.Nulls):
			p.seek(p.pos + 2)
		case p.acceptPair(lex.Within, lex.Group):
			p.expect(lex.LParen)
			p.expectWords("order by")
			call.OrderBy = p.orderItems()
			p.expect(lex.RParen)
		case p.peek(2) == lex.Where && p.acceptPair(lex.Filter, lex.LParen):
			p.next()
			call.Filter = p.expr()
			p.expect(lex.RParen)
		case p.nullsOption(call):
		case p.kind == lex.Over && (p.peek(1) == lex.LParen || p.peek(1).IsName() && !reserved(p.peek(1))):
			p.next()
			call.Over = p.window()
		default:
			call.Span = p.since(start)
			p.extension().finishCall(p, call)
			return p.madeInterval(start, call)
		}
	}
}

func (p *parser) nullsOption(call *ast.Call) bool {
	if p.acceptPair(lex.Ignore, lex.Nulls) {
		call.IgnoreNulls = true
		return true
	}
	return p.acceptPair(lex.Respect, lex.Nulls)
}

func (p *parser) cast(start int, try bool) ast.Expr {
	p.next()
	value := p.expr()
	p.expect(lex.As)
	to := p.dataType()
	p.words("rename fields", "add fields")
	if p.words("format") {
		if how := p.operand(); p.has(dialect.NestedData) {
			value = p.operation(start, ast.OtherOp("format"), value, how)
		}
	}
	p.expect(lex.RParen)
	return p.castTo(start, value, to, try)
}

func (p *parser) arguments(start int, name string) *ast.Call {
	p.expect(lex.LParen)
	call := p.calls.Put(ast.Call{Name: name})
	mark := len(p.exprStack)
	if p.kind != lex.RParen && !p.keywordArguments(call) {
		call.Distinct = p.quantifier()
		for more := true; more; more = p.accept(lex.Comma) || p.argumentKeyword(name) {
			p.pushExpr(p.argument(name))
		}
		p.nullsOption(call)
		if p.has(dialect.NestedData) && p.accept(lex.Where) {
			call.Filter = p.expr()
		}
		if p.words("having max", "having min") {
			call.OrderBy = []ast.OrderItem{{Descending: p.wordAt(p.pos-1, "max"), Expr: p.expr()}}
		}
		// The keys of avg(sum(x) GROUP BY y) shape the value as those of an order do.
		if p.has(dialect.NestedData) && p.words("group by") {
			call.OrderBy = append(call.OrderBy, p.orderItems()...)
		}
		if p.acceptPair(lex.Order, lex.By) {
			call.OrderBy = append(call.OrderBy, p.orderItems()...)
		}
		if p.has(dialect.NestedData) && p.accept(lex.Limit) {
			p.constantExpr()
		}
		if p.has(dialect.KeyModels) && p.accept(lex.Using) { // a character set
			p.ident()
		}
		if p.has(dialect.KeyModels) && (p.words("separator") || p.accept(lex.Comma)) {
			p.pushExpr(p.expr())
		}
	}
	p.expect(lex.RParen)
	call.Args = p.exprs.Pop(&p.exprStack, mark)
	call.Span = p.since(start)
	return call
}

// quantifier reads DISTINCT or ALL, and reports whether it was DISTINCT.
func (p *parser) quantifier() bool {
	if p.kind != lex.Distinct && p.kind != lex.All {
		return false
	}
	if next := p.peek(1); next == lex.Comma || next == lex.RParen || next == lex.From || next == lex.Dot || next == lex.As && !p.has(dialect.NestedData) {
		return false
	}
	return !p.accept(lex.All) && p.accept(lex.Distinct)
}

// argumentKeyword takes a word that stands where other functions have a comma.
func (p *parser) argumentKeyword(function string) bool {
	switch function {
	case "substring", "substr", "overlay":
		return p.words("from", "for", "placing", "similar", "escape")
	}
	return false
}

// keywordArguments pushes the arguments of a function with a syntax of its
// own. It returns false if ordinary arguments remain to be read.
func (p *parser) keywordArguments(call *ast.Call) bool {
	if mark := len(p.exprStack); p.extension().arguments(p, call) {
		return true
	} else if len(p.exprStack) > mark {
		return false
	}
	if p.standard() && p.standardArguments(call) {
		return true
	}
	switch call.Name {
	case "extract":
		if p.peek(1) != lex.From {
			return false
		}
		p.pushExpr(p.keywordLiteral())
		p.next()
		p.pushExpr(p.expr())
	case "position":
		p.pushExpr(p.operand())
		if !p.accept(lex.In) {
			p.expect(lex.Comma)
		}
		return false
	case "trim":
		p.trim(call)
	case "floor", "ceil":
		end := int(p.tokens[p.pos-1].Match)
		if p.kindAt(end-2) != lex.To {
			return false
		}
		p.pushExpr(p.expr())
		p.expect(lex.To)
		p.pushExpr(p.keywordLiteral())
	case "dateadd", "date_add", "timestampadd", "datediff", "date_diff", "timestampdiff", "timediff":
		if (p.unitAt(p.pos) != "" || p.atWords("dayofyear")) && p.peek(1) == lex.Comma && p.commasInGroup(p.pos-1) == 2 {
			p.pushExpr(p.keywordLiteral())
			p.next()
		}
		return false
	default:
		return false
	}
	return true
}

func (p *parser) commasInGroup(open int) int {
	n := 0
	for i := open + 1; i < int(p.tokens[open].Match); i++ {
		switch p.tokens[i].Kind {
		case lex.LParen:
			i = int(p.tokens[i].Match)
		case lex.Comma:
			n++
		}
	}
	return n
}

func (p *parser) keywordLiteral() ast.Expr {
	start := p.pos
	return p.literal(start, ast.String, p.aliasName().Name)
}

func (p *parser) trim(call *ast.Call) {
	if next := p.peek(1); next != lex.RParen && next != lex.Comma {
		switch {
		case p.accept(lex.Leading):
			call.Name = "ltrim"
		case p.accept(lex.Trailing):
			call.Name = "rtrim"
		default:
			p.accept(lex.Both)
		}
	}
	p.accept(lex.From)
	for more := true; more; more = p.accept(lex.From) || p.accept(lex.Comma) {
		p.pushExpr(p.expr())
	}
}

func (p *parser) argument(function string) ast.Expr {
	start := p.pos
	switch {
	case p.standard() && p.peek(1) != lex.Comma && p.peek(1) != lex.RParen && p.words("variadic"):
		return p.argument(function)
	case p.standard() && p.peek(1) == lex.LParen && p.words("descriptor"):
		p.skipGroup()
		if p.descriptor == nil && p.kindAt(start+2).IsName() {
			p.descriptor = &ast.Ident{Span: p.tokenSpan(start + 2), Name: Fold(strings.Trim(p.textAt(start+2), "`"))}
		}
		return p.literal(start, ast.Null, "")
	case p.has(dialect.KeyModels) && p.peek(1) == lex.Ignore && p.peek(2) == lex.Nulls:
		value := p.expr()
		p.seek(p.pos + 2)
		return value
	case p.peek(1) == lex.FatArrow, p.peek(1) == lex.Colon && p.peek(2) == lex.Eq:
		p.enter()
		name := p.ident().Name
		p.accept(lex.Colon)
		p.next()
		value := p.argument(function)
		p.leave()
		return &ast.NamedArgument{Span: p.since(start), Name: name, Value: value}
	case p.kind == lex.Table && (p.peek(1) == lex.LParen || p.peek(1).IsName() && !reserved(p.peek(1))):
		return p.tableArgument()
	case p.standard() && p.atWords("model") && (p.peek(1) == lex.Word || p.peek(1) == lex.QuotedName) && (strings.HasPrefix(function, "ml") || strings.HasPrefix(function, "ai.")):
		return p.tableArgument()
	case p.kind == lex.Select, p.kind == lex.With && p.standard() && p.startsQuery(p.pos) && p.peek(1) != lex.LParen:
		query := p.query()
		return &ast.Subquery{Span: query.Span, Query: query}
	case function == "struct":
		e := p.expr()
		if p.accept(lex.As) || p.atAlias() {
			alias := p.aliasName()
			return &ast.Aliased{Span: p.since(start), Expr: e, Alias: alias}
		}
		return e
	}
	return p.expr()
}

// tableArgument reads TABLE(t) or TABLE(query), with the way its rows are dealt out.
func (p *parser) tableArgument() ast.Expr {
	start := p.pos
	p.next()
	var query *ast.Query
	if p.opensQuery(p.pos) {
		query = p.parenQuery()
	} else {
		wrapped := p.accept(lex.LParen)
		query = p.wholeTable()
		if wrapped {
			p.expect(lex.RParen)
		}
	}
	if p.standard() && !p.atWords("prune when") && !p.atWords("keep when") && !p.atWords("copartition") {
		p.alias()
	}
	p.words("with single partition")
	var order ast.Ordering
	if p.words("partition by", "distribute by") {
		order.DistributeBy = p.keyGroup()
	}
	p.words("prune when empty", "keep when empty")
	if p.words("order by", "sort by") {
		if p.accept(lex.LParen) {
			order.SortBy = p.orderItems()
			p.expect(lex.RParen)
		} else {
			order.SortBy = []ast.OrderItem{p.orderItem()}
		}
	}
	if order.DistributeBy != nil || order.SortBy != nil {
		query = &ast.Query{Span: p.since(start), Body: query, Ordering: order}
	}
	return &ast.Subquery{Span: p.since(start), Query: query}
}

// keyGroup reads one expression, or a list of them in parentheses.
func (p *parser) keyGroup() []ast.Expr { return p.spread(p.expr()) }

// spread gives the fields of a row such as (a, b), or a list of one for any other value.
func (p *parser) spread(e ast.Expr) []ast.Expr {
	if row, ok := e.(*ast.Operation); ok && row.Op == ast.OpRow {
		return row.Args
	}
	return p.exprs.List(e)
}

// keyList reads the keys of a BY clause, which Hive allows in parentheses.
func (p *parser) keyList() []ast.Expr {
	keys := p.exprList()
	if len(keys) == 1 {
		return p.spread(keys[0])
	}
	return keys
}

func (p *parser) window() *ast.Window {
	start := p.pos
	w := &ast.Window{}
	if !p.accept(lex.LParen) {
		w.Base = p.ident().Name
		w.Span = p.since(start)
		return w
	}
	if p.has(dialect.KeyModels) {
		p.impalaHint()
	}
	if p.kind.IsName() && p.peek(1) != lex.By && !p.atFrame() && !p.atMeasures() {
		w.Base = p.ident().Name
	}
	if p.words("partition by", "distribute by", "cluster by") {
		w.PartitionBy = p.keyList()
	}
	if p.words("order by", "sort by") {
		w.OrderBy = p.orderItems()
	}
	measures := p.measures()
	if p.atFrame() {
		p.frame(w)
	}
	if p.standard() && p.kind != lex.RParen {
		w.Pattern = p.rowPattern(measures)
	}
	p.expect(lex.RParen)
	w.Span = p.since(start)
	return w
}

func (p *parser) atFrame() bool {
	return p.kind == lex.Rows || p.kind == lex.Range || p.peek(1) != lex.RParen && p.atWords("groups")
}

func (p *parser) frame(w *ast.Window) {
	start := p.pos
	p.next()
	if p.accept(lex.Between) {
		p.frameBound(w)
		p.expect(lex.And)
	}
	p.frameBound(w)
	p.words("exclude current row", "exclude group", "exclude ties", "exclude no others")
	var b strings.Builder
	for i := start; i < p.pos; i++ {
		if i > start && !p.touches(i) {
			b.WriteByte(' ')
		}
		b.WriteString(p.textAt(i))
	}
	w.Frame = strings.ToUpper(b.String())
}

func (p *parser) frameBound(w *ast.Window) {
	if p.words("current row") {
		return
	}
	if !p.words("unbounded") {
		switch offset := p.operand().(type) {
		case *ast.Literal, *ast.Template:
		case *ast.Interval:
			if _, constant := offset.Value.(*ast.Literal); !constant && p.standard() {
				w.Bounds = append(w.Bounds, offset)
			}
		default:
			w.Bounds = append(w.Bounds, offset)
		}
	}
	p.expectWords("preceding", "following")
}

func (p *parser) orderItems() []ast.OrderItem {
	wrapped := p.kind == lex.LParen && !p.standard() && p.wrapsOrderItems()
	if wrapped {
		p.next()
	}
	var items []ast.OrderItem
	for more := true; more; more = p.accept(lex.Comma) {
		items = append(items, p.orderItem())
	}
	if wrapped {
		p.expect(lex.RParen)
	}
	return items
}

// wrapsOrderItems recognises Hive's ORDER BY (a, b DESC).
func (p *parser) wrapsOrderItems() bool {
	after := p.afterGroup(p.pos)
	if next := p.kindAt(after); p.opensQuery(p.pos) || next == lex.Comma || next == lex.Asc || next == lex.Desc ||
		next == lex.Nulls || next == lex.Dot || operators[next].level != levelNone {
		return false
	}
	last := p.kindAt(after - 2)
	return last == lex.Asc || last == lex.Desc || p.kindAt(after-3) == lex.Nulls || p.commasInGroup(p.pos) > 0
}

func (p *parser) orderItem() ast.OrderItem {
	item := ast.OrderItem{Expr: p.expr()}
	item.Descending = !p.accept(lex.Asc) && p.accept(lex.Desc)
	if p.kind == lex.Using && p.Dialect.Lexing.OpenOperators && !p.peek(1).IsWord() {
		p.next()
		item.Descending = strings.Contains(p.textAt(p.pos), ">")
		p.next()
	}
	if p.atFragment() && p.tokens[p.pos].Flags&lex.LineStart == 0 {
		p.next() // ASC or DESC
	}
	if p.accept(lex.Nulls) {
		p.expectWords("first", "last")
		item.Nulls = p.lowerAt(p.pos - 1)
	}
	return item
}
