package grammar

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// This file has the operators and the special forms of PostgreSQL, Trino and their kin.

// standardInfix returns the operator that a word or a question mark starts, if there is one.
func (p *parser) standardInfix() operator {
	switch {
	case p.kind == lex.Question && p.Dialect.Lexing.OpenOperators, p.peek(1) == lex.LParen && p.atWords("operator"):
		return operators[lex.Operator]
	case p.atWords("similar to"), p.peek(1) == lex.LParen && p.atWords("overlaps"), p.atWords("isnull"), p.atWords("notnull"):
		return operators[lex.Like]
	}
	return operator{}
}

// wordPredicate reads what follows the first word of SIMILAR TO, OVERLAPS, ISNULL or NOTNULL.
func (p *parser) wordPredicate(start int, left ast.Expr) ast.Expr {
	switch word := p.lowerAt(p.pos - 1); word {
	case "isnull":
		return p.operation(start, ast.OpIsNull, left)
	case "notnull":
		return p.operation(start, ast.OpNot, p.operation(start, ast.OpIsNull, left))
	default:
		p.accept(lex.To)
		return p.like(start, left, ast.OtherOp(word))
	}
}

func (p *parser) between(start int, left ast.Expr) ast.Expr {
	op := ast.OpBetween
	if p.standard() && !p.words("asymmetric") && p.words("symmetric") {
		op = ast.OtherOp("between symmetric")
	}
	low := p.operand()
	p.expect(lex.And)
	return p.operation(start, op, left, low, p.operand())
}

// isOfKind reads what follows IS in IS DOCUMENT, IS NORMALIZED and IS JSON.
func (p *parser) isOfKind(start int, left ast.Expr) ast.Expr {
	p.words("nfc", "nfd", "nfkc", "nfkd")
	p.expectWords("document", "normalized", "json")
	kind := p.lowerAt(p.pos - 1)
	if kind == "json" {
		p.words("value", "scalar", "array", "object")
		p.words("with unique keys", "without unique keys", "with unique", "without unique")
	}
	return p.operation(start, ast.OtherOp("is "+kind), left)
}

// openOperation reads an operator of any signs, or OPERATOR(schema.signs), and its right side.
func (p *parser) openOperation(start int, left ast.Expr) ast.Expr {
	written := p.textAt(p.pos)
	p.next()
	if p.kindAt(p.pos-1) == lex.Word {
		p.skipGroup()
		written = p.textAt(p.pos - 2)
	}
	if p.atQuantifier() {
		return p.quantified(start, left, ast.OtherOp(written))
	}
	right := p.binary(levelAdd)
	switch written {
	case "->", "->>":
		return p.plainCall(start, written, left, right)
	case "#>", "#>>":
		if steps := p.pathSteps(right); steps != nil {
			return p.plainCall(start, written, append([]ast.Expr{left}, steps...)...)
		}
	case "~":
		return p.operation(start, ast.OpRLike, left, right)
	case "~~":
		return p.operation(start, ast.OpLike, left, right)
	}
	return p.operation(start, ast.OtherOp(written), left, right)
}

// pathSteps gives the elements of '{a,b}' or ARRAY['a', 'b'], or nil for any other value.
func (p *parser) pathSteps(path ast.Expr) (steps []ast.Expr) {
	switch path := path.(type) {
	case *ast.Cast:
		return p.pathSteps(path.Expr)
	case *ast.Call:
		if path.Name == "array" {
			return path.Args
		}
	case *ast.Literal:
		inside := strings.Trim(path.Value, "{} ")
		if path.Kind != ast.String || inside == "" || strings.ContainsAny(inside, `"\{}`) {
			return nil
		}
		for step := range strings.SplitSeq(inside, ",") {
			steps = append(steps, &ast.Literal{Span: path.Span, Kind: ast.String, Value: strings.TrimSpace(step)})
		}
	}
	return steps
}

// overArray reads the array after ANY or ALL. x = ANY (ARRAY[a, b]) is x IN (a, b).
func (p *parser) overArray(start int, left ast.Expr, op ast.Op, kind ast.SubqueryKind) ast.Expr {
	array := p.parenthesised()
	if kind == ast.SubqueryAll {
		return p.operation(start, ast.OtherOp(string(op)+" all"), left, array)
	}
	isQuery := func(e ast.Expr) bool { _, is := e.(*ast.Subquery); return is }
	if list, ok := array.(*ast.Call); ok && op == ast.OpEq && list.Name == "array" && len(list.Args) > 0 && !slices.ContainsFunc(list.Args, isQuery) {
		return p.operation(start, ast.OpIn, append([]ast.Expr{left}, list.Args...)...)
	}
	return p.operation(start, ast.OtherOp(string(op)+" any"), left, array)
}

// subscript reads [key] or [low:high].
func (p *parser) subscript(start int, base ast.Expr) ast.Expr {
	p.next()
	if p.has(dialect.NestedData) && p.peek(1) == lex.LParen && p.atAnyWords("offset", "safe_offset", "ordinal", "safe_ordinal") {
		return p.positionedElement(start, base)
	}
	args := []ast.Expr{base}
	if p.kind != lex.Colon || p.has(dialect.Stages) || !p.standard() && !p.has(dialect.KeyModels) {
		key := p.expr()
		if p.accept(lex.RBracket) {
			return &ast.Index{Span: p.since(start), Base: base, Key: key}
		}
		args = append(args, key)
	}
	if p.accept(lex.Colon) && p.kind != lex.RBracket {
		args = append(args, p.expr())
	}
	p.expect(lex.RBracket)
	return p.operation(start, ast.OtherOp("slice"), args...)
}

// field reads .name or .* after a value.
func (p *parser) field(start int, base ast.Expr) ast.Expr {
	p.next()
	if p.accept(lex.Star) {
		return p.starModifiers(start, &ast.Star{Of: base})
	}
	name := p.ident()
	if p.kind == lex.LParen && p.has(dialect.NestedData) {
		return p.chainedCall(start, base, name.Name)
	}
	return &ast.Field{Span: p.since(start), Base: base, Name: name}
}

// castTo makes a cast that ends at the last token taken. '7 days'::interval is an interval.
func (p *parser) castTo(start int, value ast.Expr, to *ast.Type, try bool) ast.Expr {
	if literal, ok := value.(*ast.Literal); ok && p.standard() && literal.Kind == ast.String && to.Is("interval") {
		return p.splitInterval(start, start, literal.Value)
	}
	return &ast.Cast{Span: p.since(start), Expr: value, Type: to, Try: try}
}

func (p *parser) typeFirstConvert(start int) ast.Expr {
	p.next()
	to := p.dataType()
	p.expect(lex.Comma)
	value := p.expr()
	p.expect(lex.RParen)
	return p.castTo(start, value, to, false)
}

func (p *parser) atTimeZone(start int, value ast.Expr) ast.Expr {
	if p.words("at local") {
		return p.operation(start, ast.OtherOp("at local"), value)
	}
	p.words("at time zone")
	p.enter()
	zone := p.unary()
	p.leave()
	return p.operation(start, ast.OtherOp("at time zone"), value, zone)
}

// standardPrimary reads a special form that starts with a name. It returns nil if there is none.
func (p *parser) standardPrimary() ast.Expr {
	start, next := p.pos, p.peek(1)
	if next == lex.Over && (p.peek(2).IsName() && !reserved(p.peek(2)) || p.peek(2) == lex.LParen) { // a measure of a window's pattern
		call := p.plainCall(start, p.ident().Name)
		p.next()
		call.Over = p.window()
		call.Span = p.since(start)
		return call
	}
	if p.atTypedLiteral() {
		return p.anyTypedLiteral()
	}
	if p.kind == lex.QuotedName || next == lex.Dot {
		return nil
	}
	switch word := p.lowerAt(start); {
	case word == "array" && next == lex.LBracket:
		p.next()
		return p.arrayElements(start)

	case word == "array" && p.opensQuery(start+1):
		p.next()
		return p.plainCall(start, "array", p.parenthesised())
	case word == "row" && next == lex.LParen:
		p.next()
		return p.operation(start, ast.OpRow, p.arguments(start, word).Args...)
	case word == "collation" && next == lex.For:
		p.seek(start + 2)
		return p.plainCall(start, "collation_for", p.parenthesisedExpr())
	case (word == "running" || word == "final") && next == lex.Word && p.peek(2) == lex.LParen:
		p.next()
		return p.primary()
	case word == "operator" && next == lex.LParen && p.Dialect.Lexing.OpenOperators:
		p.next()
		p.skipGroup()
		return p.operation(start, ast.OtherOp(p.textAt(p.pos-2)), p.binary(levelAdd))
	case p.isValueWord(word) && (next != lex.LParen || p.peek(2) == lex.Number):
		p.next()
		p.skipPrecision()
		return p.plainCall(start, word)
	}
	return nil
}

// isValueWord reports whether a word calls a function without parentheses.
func (p *parser) isValueWord(word string) bool {
	switch word {
	case "current_time", "current_timestamp", "localtime", "localtimestamp":
		return true
	case "current_catalog", "current_schema", "current_role", "current_path":
		return !p.Dialect.Grammar.Scripting
	case "user", "session_user":
		return p.Dialect.Names.SearchPath
	case "current_datetime":
		return p.has(dialect.NestedData)
	}
	return false
}

func (p *parser) arrayElements(start int) ast.Expr {
	p.enter()
	defer p.leave()
	p.expect(lex.LBracket)
	var elements []ast.Expr
	for more := p.kind != lex.RBracket; more; more = p.accept(lex.Comma) {
		if p.kind == lex.LBracket && p.standard() && !p.Dialect.Grammar.Scripting {
			elements = append(elements, p.arrayElements(p.pos))
		} else {
			elements = append(elements, p.expr())
		}
	}
	p.expect(lex.RBracket)
	return p.plainCall(start, "array", elements...)
}

// atTypedLiteral reports whether the cursor is at a type that a string follows.
func (p *parser) atTypedLiteral() bool {
	i := p.pos + 1
	if p.kindAt(i) == lex.Dot {
		i += 2
	}
	if p.wordAt(i, "precision") || p.wordAt(i, "varying") {
		i++
	}
	if p.kindAt(i) == lex.LParen && p.kindAt(i+1) == lex.Number {
		i = p.afterGroup(i)
	}
	if p.wordAt(i+2, "zone") && (p.kindAt(i) == lex.With || p.wordAt(i, "without")) {
		i += 3
	}
	return p.kindAt(i) == lex.String
}

func (p *parser) anyTypedLiteral() ast.Expr {
	start := p.pos
	if p.peek(1) == lex.String {
		if e := p.typedLiteral(); e != nil {
			return e
		}
	}
	to := p.dataType()
	value := p.stringExpr(start, ast.String, p.stringValue())
	return p.castTo(start, value, to, false)
}

// builtinName joins the parts of a function's or a type's name, without the database of the engine's own.
func (p *parser) builtinName(parts []ast.Ident) string {
	if len(parts) == 2 && parts[0].Name == p.Dialect.Names.BuiltinDatabase {
		return parts[1].Name
	}
	return joinNames(parts)
}

// standardArguments pushes the arguments of a function that has words among them. It returns false if ordinary arguments remain to be read.
func (p *parser) standardArguments(call *ast.Call) bool {
	switch call.Name {
	case "dateadd", "date_add", "datediff", "date_diff", "date_part", "datepart", "pgdate_part":
		if p.Dialect.Grammar.UnitWords && p.kind.IsName() && p.peek(1) == lex.Comma {
			start := p.pos
			word := p.ident().Name
			p.pushExpr(p.literal(start, ast.String, cmp.Or(abbreviatedUnit(word), word)))
			p.next()
		}
	case "normalize":
		p.pushExpr(p.expr())
		if p.accept(lex.Comma) {
			p.pushExpr(p.keywordLiteral())
		}
		return true
	case "json_value", "json_query", "json_exists", "json_table", "json_object", "json_array", "json_objectagg", "json_arrayagg", "json_serialize",
		"xmlelement", "xmlattributes", "xmlforest", "xmlparse", "xmlpi", "xmlroot", "xmlserialize", "xmlexists", "xmltable", "xmlnamespaces", "listagg":
		if p.Dialect.Grammar.PlainArguments {
			return false
		}
		p.wordedArguments(call)
		return true
	}
	return false
}

// wordedArguments reads the values of an SQL/JSON or XML function, and passes over the words that say how they are treated.
func (p *parser) wordedArguments(call *ast.Call) {
	mark := len(p.exprStack)
	call.Distinct = p.quantifier()
	for more := true; more; more = p.nextWordedArgument(call) {
		startsValue := !p.endsValue(p.pos + 1)
		switch {
		case startsValue && (call.Name == "xmlelement" || call.Name == "xmlpi") && p.words("name"):
			p.ident()
		case p.atWords("no value"), p.atWords("null on null"), p.atWords("absent on null"), p.atWords("returning"), p.atWords("default"):
		case p.kind == lex.Select:
			p.pushExpr(p.argument(call.Name))
		default:
			if startsValue && (p.peek(1) != lex.LParen || !p.touches(p.pos+1)) {
				p.words("key", "document", "content")
			}
			p.words("version")
			if !p.words("no value") {
				p.pushExpr(p.expr())
			}
		}
	}
	args := p.exprStack[mark:]
	if call.Name == "json_value" && len(args) > 2 { // it has a default or variables, and so is no plain read of a key
		call.Name = "json_query"
	}
	if len(args) > 1 && strings.HasPrefix(call.Name, "json_") && !strings.HasPrefix(call.Name, "json_object") {
		if path, ok := args[1].(*ast.Literal); ok {
			path.Value = withoutMode(path.Value)
		}
	}
}

func withoutMode(path string) string {
	return strings.TrimPrefix(strings.TrimPrefix(path, "lax "), "strict ")
}

// endsValue reports whether a token would follow a value, and not start one.
func (p *parser) endsValue(i int) bool {
	switch kind := p.kindAt(i); kind {
	case lex.Comma, lex.RParen, lex.Colon, lex.As, lex.Dot, lex.DoubleColon:
		return true
	default:
		return operators[kind].level != levelNone || p.wordAt(i, "value") || p.wordAt(i, "format")
	}
}

// nextWordedArgument moves on to the next value, and reports whether there is one.
func (p *parser) nextWordedArgument(call *ast.Call) bool {
	for {
		switch {
		case p.atWords("columns"):
			p.seek(p.closerFrom(p.pos))
			return false
		case p.words("no value", "by ref", "by value"):
		case p.accept(lex.Comma):
			if !p.atWords("standalone") {
				return true
			}
		case p.words("passing"):
			p.words("by ref", "by value")
			return true
		case p.accept(lex.Colon), p.words("value", "default"), p.kind == lex.String:
			return true
		case p.words("returning", "as"):
			if p.kind == lex.QuotedName || reserved(p.kind) {
				p.next()
			} else {
				p.dataType()
			}
		case p.acceptPair(lex.Order, lex.By):
			call.OrderBy = p.orderItems()
		case p.kind.IsWord():
			p.next()
		default:
			return false
		}
	}
}

// closerFrom finds the parenthesis that closes the pair around a token.
func (p *parser) closerFrom(i int) int {
	for p.kindAt(i) != lex.RParen && p.kindAt(i) != lex.EOF {
		if p.kindAt(i) == lex.LParen {
			i = int(p.tokens[i].Match)
		}
		i++
	}
	return min(i, len(p.tokens)-1)
}
