package grammar

import (
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// This file reads Snowflake Scripting.

func (stages) control(p *parser) bool {
	switch {

	case p.words("declare"):
		p.script.declaring = true
		return true
	case p.kind == lex.With && p.peek(2) == lex.As && p.wordAt(p.pos+3, "procedure"): // the CALL follows
		p.next()
		p.scriptProcedure()
		return true
	case p.scriptControl(), p.createsHead():
		return true
	case p.script.declaring, p.words("let"), p.peek(1) == lex.Colon && p.peek(2) == lex.Eq:
		p.scriptVariable()
	case p.scriptStatement():
	case p.accept(lex.Set):
		p.sessionVariables()
	case p.words("open"):
		p.ident()
		if p.accept(lex.Using) {
			p.placeholderValues()
		}
	case p.words("fetch"):
		p.fetchInto()
	case p.peek(1) == lex.LParen && p.words("async"):
		p.wrappedStatement()
	default:
		return false
	}
	p.expect(lex.EOF)
	return true
}

// createsHead reads the start of a definition that holds statements, and reports whether there was one.
// A task, a pipe and an alert are read as the statements that they run.
func (p *parser) createsHead() bool {
	start := p.pos
	if p.words("alter task if exists", "alter task") {
		name := p.routineName()
		if p.words("modify as") {
			p.script.task, p.script.taskName = new(len(p.Statements)), name
			p.enterSchemaOf(name)
			return true
		}
	}
	p.seek(start)
	if !p.words("create or replace", "create or alter", "create") {
		return false
	}
	p.words("temporary", "temp")
	p.words("secure")
	switch {
	case p.words("procedure"):
		p.scriptProcedure()
	case p.words("task", "pipe"):
		p.script.task = new(len(p.Statements))
		p.words("if not exists")
		name := p.routineName()
		p.script.taskName = name
		for p.kind != lex.EOF && !p.accept(lex.As) {
			if !p.words("execute as") {
				p.skipToken()
			}
		}
		p.enterSchemaOf(name)
	case p.words("alert"):
		p.script.task = new(len(p.Statements))
		for p.kind != lex.EOF && !p.words("if") || p.words("not exists") {
			p.skipToken()
		}
		p.test()
		p.expect(lex.Then)
	default:
		p.seek(start)
		return false
	}
	return true
}

// scriptVariable reads the declaration of a variable, a cursor or a result set, or an assignment to one.
func (p *parser) scriptVariable() {
	name := p.ident().Name
	switch {
	case p.words("exception"):
		p.skipOptionalGroup()
		return
	case p.words("cursor for"):
		if p.atQuery() {
			p.Statements = append(p.Statements, p.queryStatement(p.query()))
			p.noteCursor(name, len(p.Statements)-1)
		} else if rows := p.script.cursors[p.ident().Name]; rows != nil {
			p.script.cursors[name] = rows
		}
		return
	case p.kind.IsName() && !p.atWords("default"):
		if p.dataType().Is("resultset") {
			p.script.setCursor(name, nil)
		}
	}
	start := p.pos
	if !p.acceptPair(lex.Colon, lex.Eq) && !p.words("default") {
		p.assignValue(start, []string{name}, p.literal(start, ast.Null, ""))
		return
	}
	p.words("async")
	_, isResultSet := p.script.cursors[name]
	if p.kind != lex.LParen || !isResultSet && !p.wordAt(p.pos+1, "call") && !p.wordAt(p.pos+1, "execute") {
		p.assignValue(p.pos, []string{name}, p.expr())
		return
	}
	p.wrappedStatement()
	p.noteCursor(name, len(p.Statements)-1)
	p.assignValue(start, []string{name}, &ast.Parameter{Span: p.since(start), Name: ast.Placeholder})
}

func (s *script) setCursor(name string, rows *ast.Query) {
	if s.cursors == nil {
		s.cursors = map[string]*ast.Query{}
	}
	s.cursors[name] = rows
}

// noteCursor makes a name stand for the rows of a statement. Those of any but a query are names or counts, and come from no table.
func (p *parser) noteCursor(name string, statement int) {
	rows := p.selectAll(p.pos, &ast.TableFunction{Span: p.since(p.first), Call: p.plainCall(p.first, "result_scan")})
	p.script.setCursor(name, &ast.Query{Span: rows.Span, Body: rows})
	if statement < 0 {
		return
	}
	if query, ok := p.Statements[statement].(*ast.QueryStatement); ok {
		p.script.setCursor(name, query.Query)
	}
}

// wrappedStatement reads a statement in parentheses.
func (p *parser) wrappedStatement() {
	end := int(p.tokens[p.pos].Match)
	p.expect(lex.LParen)
	UpTo(&p.tokens, end, func() {
		p.seek(p.pos)
		if !p.scriptStatement() {
			statement := p.statement()
			p.Statements = append(p.Statements, statement)
		}
	})
	p.seek(p.pos)
	p.expect(lex.RParen)
}

func (p *parser) fetchInto() {
	rows := p.script.cursors[p.ident().Name]
	if rows == nil {
		p.dynamic("this cursor is declared elsewhere, so its rows are not known", "")
	}
	p.expect(lex.Into)
	names := p.scriptAssignees()
	p.Statements = append(p.Statements, &ast.Assign{Header: p.header(), Names: names, Query: rows})
}

// sessionVariables reads what follows SET. Such a variable is read as $name.
func (p *parser) sessionVariables() {
	var names []string
	p.oneOrSeveral(func() { names = append(names, "$"+p.ident().Name) })
	p.expect(lex.Eq)
	if len(names) > 1 {
		p.assignSeveral(names)
	} else {
		p.assignValue(p.pos, names, p.expr())
	}
}
