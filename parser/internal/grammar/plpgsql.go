package grammar

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// proceduralStatement reads a statement of PL/pgSQL, or the head of a block, and reports whether there was one.
// The statements of every branch are read as if they all ran.
func (p *parser) proceduralStatement() bool {
	switch {
	case p.blockHead():
		p.constants = nil // a variable may have another value on another way here
		return true
	case p.body.declaring:
		p.declaration()
	case p.atAssignment():
		p.assignment()
	case p.words("return query", "return next"):
		p.returnRows()
	case p.words("return"):
		p.returnValue()
	case p.atWords("perform"):
		p.tokens[p.pos].Kind, p.kind = lex.Select, lex.Select
		return false
	case p.words("execute"):
		p.executeString()
	case p.words("raise", "assert", "exit", "continue"):
		p.valuesAmongWords()
	case p.words("open"):
		p.openCursor()
	case p.words("fetch"):
		p.fetchRow()
	case p.words("null", "get", "close", "move"):
		p.seek(len(p.tokens) - 1)
	default:
		return false
	}
	p.expect(lex.EOF)
	return true
}

// blockHead reads the words that start or end a block, a branch or a loop, and reports whether there were any.
func (p *parser) blockHead() bool {
	b := p.body
	switch {
	case p.accept(lex.ShiftLeft): // <<label>>
		p.ident()
		p.expect(lex.Gt)
		p.expect(lex.Gt)
	case p.kind == lex.Operator && p.textAt(p.pos) == "#", p.atWords("#variable_conflict"): // an option for the compiler
		for p.next(); p.kind != lex.EOF && p.tokens[p.pos].Flags&lex.LineStart == 0; {
			p.next()
		}
	case p.words("declare"):
		b.declaring = true
	case p.words("begin"):
		b.declaring, b.blocks = false, append(b.blocks, "begin")
	case b.declaring:
		return false
	case p.words("exception", "else"):
	case p.words("if", "elsif", "elseif"):
		start := p.pos
		p.evaluate(start, p.expr())
		p.expect(lex.Then)
	case p.accept(lex.Case):
		b.blocks = append(b.blocks, "case")
		if p.kind != lex.When {
			start := p.pos
			p.evaluate(start, p.expr())
		}
	case p.accept(lex.When):
		p.whenHead()
	case p.atWords("loop"), p.atWords("while"), p.atWords("foreach"), p.kind == lex.For:
		p.loopHead()
	case p.accept(lex.End):
		if !p.words("if", "loop") {
			b.blocks = b.blocks[:max(0, len(b.blocks)-1)]
		}
		p.seek(min(p.pos+2, len(p.tokens)-1))
		p.expect(lex.EOF)
	default:
		return false
	}
	return true
}

// whenHead reads the values of an arm of CASE, or the names of the errors that a handler takes.
func (p *parser) whenHead() {
	if blocks := p.body.blocks; len(blocks) > 0 && blocks[len(blocks)-1] == "case" {
		start := p.pos
		p.evaluate(start, p.exprList()...)
	}
	for p.kind != lex.EOF && p.kind != lex.Then {
		p.next()
	}
	p.expect(lex.Then)
}

// evaluate adds a statement for values that only steer the routine, or go into a message.
func (p *parser) evaluate(start int, values ...ast.Expr) {
	all := p.operation(start, ast.OtherOp("test"), values...)
	p.Statements = append(p.Statements, &ast.Assign{Header: p.header(), Names: []string{ast.Tested}, Query: p.selectValues(start, all)})
}

func (p *parser) loopHead() {
	if p.body.routine != nil {
		p.body.routine.Loops = true
	}
	switch {
	case p.words("while"):
		start := p.pos
		p.evaluate(start, p.expr())
	case p.words("foreach"):
		variables := p.assignees()
		if p.words("slice") {
			p.number()
		}
		p.expectWords("in array")
		start := p.pos
		array := p.expr()
		element := &ast.Index{Span: array.Range(), Base: array, Key: &ast.Parameter{Span: array.Range(), Name: "position"}}
		p.assignEach(start, variables, element)
	case p.accept(lex.For):
		p.forHead()
	}
	p.expectWords("loop")
}

func (p *parser) forHead() {
	variables := p.assignees()
	p.expect(lex.In)
	if len(variables) == 1 && p.body.cursors[p.lowerAt(p.pos)] != nil {
		p.body.records[variables[0]] = true
	}
	if query := p.rowSource(); query != nil {
		p.Statements = append(p.Statements, p.assignRows(variables, query))
		return
	}
	p.words("reverse")
	start := p.pos
	bounds := p.expr()
	if p.accept(lex.By) {
		p.expr()
	}
	p.assignEach(start, variables, bounds)
}

// rowSource reads a query, EXECUTE or a cursor. It returns nil if there is none.
func (p *parser) rowSource() *ast.Query {
	if p.atQuery() {
		return p.query()
	}
	if query := p.body.cursors[p.lowerAt(p.pos)]; query != nil {
		p.next()
		p.cursorArguments()
		return query
	}
	if !p.words("execute") {
		return nil
	}
	statements := p.executedStatements()
	p.executeValues()
	if len(statements) == 1 {
		if query, ok := statements[0].(*ast.QueryStatement); ok {
			p.tables = append(p.tables, query.Tables...)
			return query.Query
		}
	}
	p.dynamic("EXECUTE is not given one query that can be read", "")
	return nil
}

func (p *parser) cursorArguments() {
	if start := p.pos; p.kind == lex.LParen {
		p.evaluate(start, p.arguments(start, "").Args...)
	}
}

// assignees reads the variables that a statement fills. One that is not declared is a loop's own.
func (p *parser) assignees() (variables []string) {
	p.body.fields = nil
	for more := true; more; more = p.accept(lex.Comma) {
		name, field := p.textAt(p.pos), ast.Ident{}
		if !p.accept(lex.Variable) {
			parts := p.dotted()
			p.body.noteSetsNew(parts)
			name = parts[0].Name
			if len(parts) > 1 {
				field = parts[len(parts)-1]
			}
		}
		p.body.fields = append(p.body.fields, field)
		if p.body.variables[name] == "" {
			p.body.declare(name)
		}
		delete(p.constants, p.body.variables[name])
		variables = append(variables, p.body.variables[name])
	}
	return variables
}

// assignRows gives variables the columns of a query. One variable that takes several columns gets them as a struct.
func (p *parser) assignRows(variables []string, query *ast.Query) ast.Statement {
	if !p.intoFields(query) && len(variables) == 1 && (p.body.records[variables[0]] || !hasOneItem(query)) {
		at := query.Span
		row := &ast.Operation{Span: at, Op: ast.OpRow, Args: []ast.Expr{&ast.Star{Span: at}}}
		query = &ast.Query{Span: at, Body: &ast.Select{Span: at, Items: []ast.SelectItem{{Span: at, Expr: row}}, From: &ast.Derived{Span: at, Query: query}}}
	}
	return &ast.Assign{Header: p.header(), Names: variables, Query: query}
}

// intoFields makes each column of a query that goes to record.field a struct with that field. It reports whether there was one.
func (p *parser) intoFields(query *ast.Query) (changed bool) {
	block, ok := query.Body.(*ast.Select)
	if !ok || len(block.Items) != len(p.body.fields) {
		return false
	}
	for i, field := range p.body.fields {
		value := block.Items[i].Expr
		if _, isStar := value.(*ast.Star); field.Name != "" && !isStar {
			named := &ast.Aliased{Span: value.Range(), Expr: value, Alias: field}
			block.Items[i].Expr, changed = &ast.Operation{Span: value.Range(), Op: ast.OpRow, Args: []ast.Expr{named}}, true
		}
	}
	return changed
}

func hasOneItem(body ast.QueryBody) bool {
	switch body := body.(type) {
	case *ast.Query:
		return hasOneItem(body.Body)
	case *ast.SetOp:
		return hasOneItem(body.Arms[0])
	case *ast.Select:
		if len(body.Items) == 1 {
			_, isStar := body.Items[0].Expr.(*ast.Star)
			return !isStar
		}
	}
	return false
}

func (p *parser) assignEach(start int, variables []string, value ast.Expr) {
	query := p.selectValues(start, slices.Repeat([]ast.Expr{value}, len(variables))...)
	p.Statements = append(p.Statements, &ast.Assign{Header: p.header(), Names: variables, Query: query})
}

func (p *parser) declaration() {
	name := p.ident().Name
	if p.words("alias for") {
		p.body.variables[name] = p.body.variableFor(p.lowerAt(p.pos))
		p.next()
		return
	}
	variable := p.body.declare(name)
	if p.words("cursor", "scroll cursor", "no scroll cursor") {
		if p.kind == lex.LParen {
			for _, parameter := range p.columnList() {
				p.body.declare(parameter.Name)
			}
		}
		p.expectWords("for", "is")
		p.body.cursors[name] = p.query()
		return
	}
	p.words("constant")
	p.body.records[variable] = p.declaredType()
	if p.accept(lex.Collate) {
		p.dotted()
	}
	p.words("not null")
	if p.acceptPair(lex.Colon, lex.Eq) || p.accept(lex.Eq) || p.words("default") {
		start := p.pos
		p.assignEach(start, []string{variable}, p.expr())
	}
}

func (p *parser) atAssignment() bool {
	if !p.kind.IsName() && p.kind != lex.Variable {
		return false
	}
	switch p.peek(1) {
	case lex.Eq, lex.Colon, lex.Dot, lex.LBracket:
		return true
	}
	return false
}

// assignment reads variable := value. The value may go on as a SELECT does.
func (p *parser) assignment() {
	variables := p.assignees()
	p.assignedKeys()
	p.accept(lex.Colon)
	if p.kind != lex.Eq {
		p.unexpected(`":="`)
	}
	p.tokens[p.pos].Kind, p.kind = lex.Select, lex.Select
	query := p.query()
	isField := p.intoFields(query)
	if block, ok := query.Body.(*ast.Select); ok && len(block.Items) == 1 && block.From == nil && !isField {
		p.remember(variables[0], block.Items[0].Expr)
	}
	p.Statements = append(p.Statements, &ast.Assign{Header: p.header(), Names: variables, Query: query})
}

func (p *parser) returnValue() {
	if p.body.isTrigger() && p.peek(1) == lex.EOF {
		p.words("new", "old", "null")
	}
	if p.kind == lex.EOF {
		return
	}
	start, variable := p.pos, ast.Returned
	if p.body.isTrigger() && !p.atAnyWords("coalesce", "case") { // those choose between NEW and OLD; any other row is stored in their place
		p.body.noteSetsNew([]ast.Ident{{Name: "new"}})
		variable = p.body.variableFor("new")
	}
	p.assignEach(start, []string{variable}, p.expr())
}

// returnRows reads what follows RETURN QUERY or RETURN NEXT.
func (p *parser) returnRows() {
	start := p.pos
	var rows *ast.Query
	switch {
	case p.body.routine == nil:
		p.unexpected("a statement of a DO block")
	case p.wordAt(start-1, "query"):
		rows = p.rowSource()
	case p.kind == lex.EOF:
		rows = p.body.outputs(p.tokenSpan(p.first))
	default:
		value := p.expr()
		if variable, ok := value.(*ast.Parameter); ok && p.body.records[variable.Name] {
			value = &ast.Star{Span: variable.Span, Of: variable}
		}
		rows = p.selectValues(start, value)
	}
	if rows == nil {
		p.unexpected("a query")
	}
	p.body.results, p.body.tables = append(p.body.results, rows), append(p.body.tables, p.tables...)
}

// valuesAmongWords reads the rest of RAISE, ASSERT, EXIT or CONTINUE.
func (p *parser) valuesAmongWords() {
	start := p.pos
	if !p.wordAt(p.first, "assert") {
		for p.kind.IsWord() && p.kind != lex.Using && !p.accept(lex.When) { // a level, the name of an error, or a label
			p.next()
		}
	}
	var values []ast.Expr
	if p.kind != lex.EOF && p.kind != lex.Using {
		values = slices.Clone(p.exprList())
	}
	for more := p.accept(lex.Using); more; more = p.accept(lex.Comma) {
		p.ident()
		p.accept(lex.Colon)
		p.expect(lex.Eq)
		values = append(values, p.expr())
	}
	if values != nil {
		p.evaluate(start, values...)
	}
}

func (p *parser) openCursor() {
	name := p.lowerAt(p.pos)
	p.next()
	p.cursorArguments()
	p.words("scroll", "no scroll")
	if p.accept(lex.For) {
		p.body.cursors[name] = p.rowSource()
	}
	if query := p.body.cursors[name]; query != nil { // its rows may be fetched by the caller
		p.Statements = append(p.Statements, &ast.QueryStatement{Header: p.header(), Query: query})
	}
}

func (p *parser) fetchRow() {
	for p.kind != lex.EOF && p.kind != lex.Into {
		p.next()
	}
	query := p.body.cursors[p.lowerAt(p.pos-1)]
	if query == nil {
		p.dynamic("this cursor is opened elsewhere, so its rows are not known", "")
	}
	p.expect(lex.Into)
	p.Statements = append(p.Statements, p.assignRows(p.assignees(), query))
}

// executeString reads EXECUTE, and the statements in its string if that is known.
func (p *parser) executeString() {
	statements := p.executedStatements()
	p.intoClause()
	p.executeValues()
	p.intoClause()
	for _, statement := range statements {
		if query, ok := statement.(*ast.QueryStatement); ok && p.into != nil && p.into.variables != nil {
			p.tables = append(p.tables, query.Tables...)
			statement = p.assignRows(p.into.variables, query.Query)
		}
		p.Statements = append(p.Statements, statement)
	}
}

func (p *parser) executedStatements() []ast.Statement {
	start := p.pos
	sql, known := p.constantString(p.expr())
	if !known || p.nested {
		p.dynamic("EXECUTE runs SQL that is only known when it runs", "")
	}
	inner := p.Input
	inner.Text, inner.nested, inner.body = text.At(sql, p.since(start)), true, nil
	if p.Dialect.Grammar.Scripting {
		inner.outerConstants, inner.Parameter = p.scriptConstants(), nil
	}
	out := Parse(inner)
	for _, d := range out.Diagnostics {
		if strings.Contains(sql, "${") {
			p.dynamic("EXECUTE runs SQL whose parts are only known when it runs", "")
		}
		p.Diagnostics = append(p.Diagnostics, d)
	}
	if p.Dialect.Grammar.Scripting && unquotedVariable().MatchString(sql) {
		p.Diagnostics = append(p.Diagnostics, source.Diagnostic{
			Severity: source.Warning, Code: source.CodeDynamicSQL, Span: p.since(start),
			Message: "a part of this SQL is only known when it runs, and is taken for a name or a value",
		})
	}
	return out.Statements
}

var unquotedVariable = dialect.NewPattern(`^[^']*(?:'[^']*'[^']*)*\$\{`)

// executeValues gives $1, $2 and so on the values after USING.
func (p *parser) executeValues() {
	if !p.accept(lex.Using) {
		return
	}
	start := p.pos
	values := p.exprList()
	names := make([]string, len(values))
	for i := range names {
		names[i] = "$" + strconv.Itoa(i+1)
	}
	p.Statements = append(p.Statements, &ast.Assign{Header: p.header(), Names: names, Query: p.selectValues(start, values...)})
}

var formatSpecifier = dialect.NewPattern(`%(?:(\d+)\$)?([sILdtT%])`)

// formatted works out format('... %I ...', values). A value that is not known becomes a variable.
func (p *parser) formatted(args []ast.Expr) (string, bool) {
	if len(args) == 0 {
		return "", false
	}
	pattern, known := p.constantString(args[0])
	position := 0
	filled := formatSpecifier().ReplaceAllStringFunc(pattern, func(written string) string {
		m := formatSpecifier().FindStringSubmatch(written)
		if m[2] == "%" {
			return "%"
		}
		position++
		if m[1] != "" {
			position, _ = strconv.Atoi(m[1]) // a number that is too large names no value
		}
		value, ok := "", false
		if 0 < position && position < len(args) {
			value, ok = p.constantString(args[position])
		}
		if !ok || len(value) > maxConstant/max(1, len(pattern)) {
			value = "${value}"
		}
		if m[2] == "L" || m[2] == "T" {
			return "'" + strings.ReplaceAll(value, "'", "''") + "'"
		}
		return value
	})
	return filled, known
}
