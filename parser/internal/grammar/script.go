package grammar

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// control reads the head or the end of one of Spark's scripting blocks, and
// reports whether there was one. The statements of every branch are read as if they all ran.
func (p *parser) control() bool {
	if p.kind == lex.Select || p.kind == lex.Insert {
		return false
	}
	if !p.has(dialect.NoExtension) {
		return p.extension().control(p)
	}
	if p.kind == lex.With {
		return false
	}
	if p.standard() {
		return p.standardControl()
	}
	if p.procedure.definition != nil && slices.ContainsFunc([]string{"loop", "repeat", "while", "for"}, p.atWords) {
		p.procedure.definition.Loops = true
	}
	switch {
	case p.procedureHead():
	case p.kind.IsName() && p.peek(1) == lex.Colon && p.peek(2).IsWord():
		p.seek(p.pos + 2)
	case p.words("begin"):
		if !p.words("transaction", "work") {
			p.words("atomic", "not atomic")
			p.procedure.blocks++
		}
	case p.words("else", "loop", "repeat"):
	case p.words("if", "elseif", "when", "while", "until"):
		p.test()
		if p.kind != lex.End {
			p.expectWords("then", "do")
		}
	case p.accept(lex.Case):
		if p.kind != lex.When {
			p.test()
		}
	case p.accept(lex.For):
		names := []string{ast.LoopRow}
		if p.peek(1) == lex.As {
			names = append(names, ast.LoopRow+p.ident().Name)
			p.next()
		}
		query := p.query()
		p.Statements = append(p.Statements, &ast.Assign{Header: p.header(), Names: names, Query: query})
		p.expectWords("do")
	case p.words("end", "leave", "iterate"):
		if p.wordAt(p.pos-1, "end") {
			p.endBlock()
		}
		for range 2 {
			if p.kind.IsName() {
				p.next()
			}
		}
		p.expect(lex.EOF)
	case p.words("declare exit handler for", "declare continue handler for"):
		for more := true; more; more = p.accept(lex.Comma) {
			if p.words("sqlstate value", "sqlstate") {
				p.stringValue()
			} else if !p.words("not found") {
				p.dotted()
			}
		}
	default:
		return false
	}
	return true
}

// test reads a condition, which is a statement of its own if it reads tables.
func (p *parser) test() {
	start := p.pos
	e := p.expr()
	if len(p.tables) > 0 || p.procedure.definition != nil {
		p.Statements = append(p.Statements, &ast.Assign{Header: p.header(), Names: []string{ast.Tested}, Query: p.selectValues(start, e)})
	}
}

func (p *parser) selectValues(start int, values ...ast.Expr) *ast.Query {
	block := &ast.Select{Span: p.since(start)}
	for _, e := range values {
		block.Items = append(block.Items, ast.SelectItem{Span: e.Range(), Expr: e})
	}
	return &ast.Query{Span: block.Span, Body: block}
}

// declaredMark follows a name in parser.constants to say that it has been declared.
const declaredMark = "\x00"

func (p *parser) remember(name string, value ast.Expr) {
	if p.constants == nil {
		p.constants = map[string]string{}
	}
	p.constants[name+declaredMark] = ""
	if s, ok := p.constantString(value); ok {
		p.constants[name] = s
	} else {
		delete(p.constants, name)
	}
}

func (p *parser) variableName() string {
	parts := p.dotted()
	return parts[len(parts)-1].Name
}

func (p *parser) declare() ast.Statement {
	p.words("or replace")
	if next := p.peek(1); next.IsName() && !p.wordAt(p.pos+1, "default") {
		p.words("variable", "var")
	}
	var names []string
	for more := true; more; more = p.accept(lex.Comma) {
		names = append(names, p.variableName())
	}
	if p.words("condition") {
		return p.inert()
	}
	if p.kind.IsName() && !p.atWords("default") {
		p.dataType()
	}
	start := p.pos
	var value ast.Expr = p.literal(start, ast.Null, "")
	if p.accept(lex.Eq) || p.words("default") {
		value = p.expr()
	}
	values := make([]ast.Expr, len(names))
	for i, name := range names {
		p.remember(name, value)
		values[i] = value
	}
	return &ast.Assign{Header: p.header(), Names: names, Query: p.selectValues(start, values...)}
}

// set reads an assignment to variables. A SET of a setting is a client command, unless it opens a block.
func (p *parser) set() ast.Statement {
	p.words("variable", "var")
	start := p.pos
	assign := &ast.Assign{}
	if p.kind == lex.LParen {
		for _, name := range p.identList() {
			p.remember(name.Name, nil)
			assign.Names = append(assign.Names, name.Name)
		}
		p.expect(lex.Eq)
		assign.Query = p.parenQuery()
	} else {
		var values []ast.Expr
		for _, a := range p.assignments() {
			name := a.Column.Parts[len(a.Column.Parts)-1].Name
			p.remember(name, a.Value)
			assign.Names, values = append(assign.Names, name), append(values, a.Value)
		}
		assign.Query = p.selectValues(start, values...)
	}
	assign.Header = p.header()
	return assign
}

// execute reads EXECUTE IMMEDIATE, and the statement in its string if that is known.
func (p *parser) execute() ast.Statement {
	if !p.words("immediate") {
		return p.inert() // Hive's EXECUTE runs what PREPARE has already shown.
	}
	start := p.pos
	sql, known := p.constantString(p.expr())
	if !known || p.nested {
		p.dynamic("EXECUTE IMMEDIATE runs SQL that is only known when it runs", "")
	}
	var b text.Builder
	b.Put(sql, p.since(start))
	inner := p.Input
	inner.Text, inner.nested = b.Text(), true
	if p.kind != lex.EOF { // what follows gives its :names their values
		inner.Parameter = nil
	}
	out := Parse(inner)
	if len(out.Statements) != 1 {
		p.dynamic("EXECUTE IMMEDIATE is not given exactly one statement", "")
	}
	statement := out.Statements[0]
	if query, ok := statement.(*ast.QueryStatement); ok && p.accept(lex.Into) {
		assign := &ast.Assign{Header: query.Header, Query: query.Query}
		for more := true; more; more = p.accept(lex.Comma) {
			assign.Names = append(assign.Names, p.variableName())
		}
		statement = assign
	}
	if p.accept(lex.Using) {
		p.placeholderValues()
	}
	p.Diagnostics = append(p.Diagnostics, out.Diagnostics...)
	return statement
}

// placeholderValues reads the list after USING, which is a statement of its own unless all of it is constant.
func (p *parser) placeholderValues() {
	start := p.pos
	var names []string
	var values []ast.Expr
	for _, item := range p.selectItems() {
		if _, constant := item.Expr.(*ast.Literal); constant {
			continue
		}
		name := ast.Placeholder
		if len(item.Aliases) > 0 {
			name = item.Aliases[0].Name
			if p.has(dialect.NestedData) {
				name = "@" + name
			}
		}
		names, values = append(names, name), append(values, item.Expr)
	}
	if names != nil {
		header := ast.Header{Span: p.since(start), Tables: p.tables}
		p.Statements = append(p.Statements, &ast.Assign{Header: header, Names: names, Query: p.selectValues(start, values...)})
	}
}
