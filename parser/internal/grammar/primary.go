package grammar

import (
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

func (p *parser) primary() ast.Expr {
	start := p.pos
	switch p.kind {
	case lex.Word, lex.QuotedName:
		return p.named()
	case lex.Number:
		return p.withUnit(start, p.number())
	case lex.String:
		if p.peek(1) == lex.Dot {
			return p.named()
		}
		return p.withUnit(start, p.stringExpr(start, ast.String, p.stringValue()))
	case lex.LParen:
		return p.withUnit(start, p.parenthesised())
	case lex.Null:
		p.next()
		return p.literal(start, ast.Null, "")
	case lex.True, lex.False:
		p.next()
		return p.literal(start, ast.Bool, p.lowerAt(start))
	case lex.LBracket, lex.Stray:
		if e := p.extension().primary(p); e != nil {
			return e
		}
	case lex.Star:
		return p.star(start, nil)
	case lex.Question, lex.Variable:
		if p.kind == lex.Variable && p.has(dialect.NestedData) {
			return p.queryParameter()
		}
		p.next()
		return &ast.Parameter{Span: p.since(start), Name: p.body.variableFor(strings.ToLower(p.textAt(start)))}
	case lex.Colon:
		return p.namedParameter()
	case lex.Case:
		if next := p.peek(1); next != lex.Comma && next != lex.From && next != lex.Dot && next != lex.RParen {
			return p.caseExpr()
		}
	case lex.Exists:
		if p.opensQuery(p.pos + 1) {
			p.next()
			query := p.parenQuery()
			return &ast.Subquery{Span: p.since(start), Kind: ast.SubqueryExists, Query: query}
		}
	case lex.Interval:
		if p.atInterval() {
			return p.interval()
		}
	}
	isOperatorCall := (p.kind == lex.And || p.kind == lex.Or) && p.peek(1) == lex.LParen
	if !p.kind.IsWord() || reserved(p.kind) && p.peek(1) != lex.Dot && !isOperatorCall || p.kind != lex.Sort && p.peek(1) == lex.By && p.body == nil {
		p.unexpected("an expression")
	}
	return p.named()
}

func (p *parser) literal(start int, kind ast.LiteralKind, value string) *ast.Literal {
	return p.literals.Put(ast.Literal{Span: p.since(start), Kind: kind, Value: value})
}

func (p *parser) number() *ast.Literal {
	s := p.textAt(p.pos)
	p.expect(lex.Number)
	kind, digits := ast.Int, 0
	for digits < len(s) && lex.IsDigit(s[digits]) {
		digits++
	}
	if n, err := strconv.ParseUint(s, 0, 64); digits == 1 && len(s) > 2 && s[1]|' ' == 'x' && err == nil {
		return p.literal(p.pos-1, ast.Int, strconv.FormatUint(n, 10))
	}
	if digits < len(s) {
		s = strings.TrimRight(s, "lsyLSY")
		if digits < len(s) {
			kind, s = ast.Decimal, strings.TrimRight(s, "bdfBDF")
		}
	}
	return p.literal(p.pos-1, kind, s)
}

// stringValue reads adjacent string literals as one.
func (p *parser) stringValue() string {
	p.expect(lex.String)
	s := lex.StringValue(p.textAt(p.pos-1), &p.Dialect.Lexing)
	if p.kind != lex.String {
		return s
	}
	joined := []byte(s)
	for p.accept(lex.String) {
		joined = append(joined, lex.StringValue(p.textAt(p.pos-1), &p.Dialect.Lexing)...)
	}
	return string(joined)
}

// stringOrVariable reads a string where a variable may supply the quotes too.
func (p *parser) stringOrVariable() string {
	if p.atFragment() {
		p.next()
		return p.textAt(p.pos - 1)
	}
	if p.standard() && p.accept(lex.QuotedName) { // Athena's DDL is Hive's
		return lex.UnquoteName(p.textAt(p.pos - 1))
	}
	return p.stringValue()
}

// stringExpr makes a literal, or a template if the value holds variables.
func (p *parser) stringExpr(start int, kind ast.LiteralKind, value string) ast.Expr {
	if len(p.Holes) > 0 {
		if parts := p.Holes.Split(value); parts != nil {
			template := &ast.Template{Span: p.since(start), Parts: parts, Quoted: true}
			if kind == ast.String || kind == ast.Binary {
				return template
			}
			to := "timestamp"
			if kind == ast.Date {
				to = "date"
			}
			return &ast.Cast{Span: template.Span, Expr: template, Type: &ast.Type{Name: to}}
		}
	}
	return p.literal(start, kind, value)
}

func (p *parser) namedParameter() ast.Expr {
	start := p.pos
	if p.has(dialect.Stages) && p.acceptPair(lex.Colon, lex.Number) {
		return &ast.Parameter{Span: p.since(start), Name: ast.Placeholder}
	}
	if !p.peek(1).IsWord() {
		p.unexpected("an expression")
	}
	p.seek(start + 2)
	name := p.textAt(start + 1)
	if p.isDeclared(Fold(name)) || p.quoteDepth > 0 && p.Dialect.Grammar.Scripting {
		return &ast.Parameter{Span: p.since(start), Name: Fold(name)}
	}
	if p.Parameter != nil {
		return p.stringExpr(start, ast.String, p.Parameter(name, p.since(start)))
	}
	return &ast.Parameter{Span: p.since(start), Name: strings.ToLower(name)}
}

// named reads whatever starts with a name.
func (p *parser) named() ast.Expr {
	start := p.pos
	if e := p.extension().primary(p); e != nil {
		return e
	}
	if p.standard() {
		if e := p.standardPrimary(); e != nil {
			return e
		}
	}
	switch p.peek(1) {
	case lex.Arrow:
		if p.readsKey(p.pos + 1) {
			break
		}
		params := p.idents.List(p.ident())
		return p.lambda(start, params)
	case lex.String, lex.Minus:
		if e := p.typedLiteral(); e != nil {
			return e
		}
	}
	if p.tokens[start].Flags&lex.Templated != 0 && p.peek(1) != lex.Dot && (p.peek(1) != lex.LParen || !p.touches(start+1)) {
		return p.withUnit(start, p.template())
	}
	parts := p.dotted()
	switch {
	case p.kind == lex.LParen && (p.peek(1) != lex.Plus || p.peek(2) != lex.RParen):
		return p.call(start, p.builtinName(parts))
	case p.body != nil && p.body.variables[parts[0].Name] != "":
		return p.variable(start, parts)
	case p.qualifiedParameter(parts) != "":
		return p.fieldsOf(start, &ast.Parameter{Span: p.since(start), Name: p.qualifiedParameter(parts)}, parts[2:])
	case p.kind == lex.Dot:
		p.next()
		return p.star(start, parts)
	case len(parts) == 1 && !parts[0].Quoted:
		switch name := parts[0].Name; name {
		case "current_date", "current_timestamp", "current_time", "current_user":
			return p.plainCall(start, name)
		}
	}
	return p.columns.Put(ast.ColumnRef{Span: p.since(start), Parts: parts})
}

func (p *parser) template() *ast.Template {
	word := p.textAt(p.pos)
	t := &ast.Template{Span: p.tokenSpan(p.pos), Parts: p.Holes.Split(word)}
	if t.Parts == nil {
		t.Parts = []ast.TemplatePart{{Variable: strings.Trim(word, "${}")}}
	}
	p.next()
	return t
}

// typedLiteral reads DATE '...' and its kin, or returns nil.
func (p *parser) typedLiteral() ast.Expr {
	start := p.pos
	if p.peek(1) == lex.Minus {
		// Hive's _UTF-8 0xE982B5.
		if !p.wordAt(start, "_utf") || p.peek(2) != lex.Number || p.peek(3) == lex.EOF {
			return nil
		}
		p.seek(start + 4)
		return p.literal(start, ast.String, strings.Trim(p.textAt(start+3), `'"`))
	}
	kind := ast.String
	switch p.lowerAt(start) {
	case "date":
		kind = ast.Date
	case "timestamp", "timestamp_ntz", "timestamp_ltz", "timestamplocaltz", "time":
		kind = ast.Timestamp
	case "x", "b":
		kind = ast.Binary
	case "n", "_utf8", "_utf8mb4":
	default:
		return nil
	}
	p.next()
	return p.stringExpr(start, kind, p.stringValue())
}

func (p *parser) star(start int, qualifier []ast.Ident) ast.Expr {
	p.expect(lex.Star)
	return p.starModifiers(start, &ast.Star{Qualifier: qualifier})
}

// starModifiers reads what picks, replaces and renames the columns of a star.
func (p *parser) starModifiers(start int, star *ast.Star) *ast.Star {
	if p.kind == lex.Except && p.peek(1) == lex.LParen && !p.opensQuery(p.pos+1) {
		p.seek(p.pos + 2)
		for more := true; more; more = p.accept(lex.Comma) {
			star.Except = append(star.Except, p.columnRef())
		}
		p.expect(lex.RParen)
	}
	for p.Dialect.Grammar.StarModifiers && !p.endsList(p.pos+1) && p.peek(1) != lex.Comma {
		switch {
		case p.accept(lex.ILike):
			star.Like = p.stringValue()
			continue
		case p.words("exclude"):
			p.oneOrSeveral(func() { star.Except = append(star.Except, p.columnRef()) })
			continue
		case p.words("replace"):
			p.oneOrSeveral(func() { star.Replace = append(star.Replace, p.aliasedItem()) })
			continue
		case p.words("rename"):
			p.oneOrSeveral(func() { star.Rename = append(star.Rename, p.aliasedItem()) })
			continue
		}
		break
	}
	star.Span = p.since(start)
	return star
}

// oneOrSeveral reads one entry, or a list of them in parentheses.
func (p *parser) oneOrSeveral(entry func()) {
	wrapped := p.accept(lex.LParen)
	for more := true; more; more = wrapped && p.accept(lex.Comma) {
		entry()
	}
	if wrapped {
		p.expect(lex.RParen)
	}
}

// aliasedItem reads a select item that must have an alias.
func (p *parser) aliasedItem() ast.SelectItem {
	item := p.selectItem()
	if len(item.Aliases) != 1 {
		p.unexpected("AS and a name")
	}
	return item
}

func (p *parser) lambda(start int, params []ast.Ident) ast.Expr {
	p.expect(lex.Arrow)
	body := p.expr()
	return &ast.Lambda{Span: p.since(start), Params: params, Body: body}
}

func (p *parser) parenthesised() ast.Expr {
	start := p.pos
	if p.opensQuery(start) {
		query := p.parenQuery()
		return &ast.Subquery{Span: p.since(start), Query: query}
	}
	if after := p.afterGroup(start); p.kindAt(after) == lex.Arrow && !p.readsKey(after) {
		return p.lambda(start, p.columnList())
	}
	p.next()
	first := p.aliased(start+1, p.condition())
	if _, named := first.(*ast.Aliased); !named && p.accept(lex.RParen) {
		return first
	}
	mark := len(p.exprStack)
	p.pushExpr(first)
	for p.accept(lex.Comma) {
		at := p.pos
		p.pushExpr(p.aliased(at, p.expr()))
	}
	p.expect(lex.RParen)
	return p.operations.Put(ast.Operation{Span: p.since(start), Op: ast.OpRow, Args: p.exprs.Pop(&p.exprStack, mark)})
}

// aliased reads the alias that a field of a row or struct may have.
func (p *parser) aliased(start int, e ast.Expr) ast.Expr {
	inList := p.peek(1) == lex.Comma || p.peek(1) == lex.RParen && p.kindAt(start-1) == lex.Comma
	if !p.accept(lex.As) && (!inList || !p.atAlias()) {
		return e
	}
	alias := p.aliasName()
	return &ast.Aliased{Span: p.since(start), Expr: e, Alias: alias}
}

func (p *parser) caseExpr() ast.Expr {
	start := p.pos
	p.next()
	c := &ast.Case{}
	if p.kind != lex.When {
		c.Operand = p.expr()
	}
	for more := true; more; more = p.kind == lex.When {
		p.expect(lex.When)
		condition := p.condition()
		p.expect(lex.Then)
		c.Whens = append(c.Whens, ast.When{Condition: condition, Result: p.expr()})
	}
	if p.accept(lex.Else) {
		c.Else = p.expr()
	}
	p.expect(lex.End)
	c.Span = p.since(start)
	return c
}
