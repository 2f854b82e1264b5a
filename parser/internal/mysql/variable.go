package mysql

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/grammar"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// procedural reads a statement that works with variables, and reports whether the verb starts one.
func (p *parser) procedural(verb string) bool {
	p.pos++
	switch verb {
	case "set":
		p.set()
	case "declare":
		p.declare()
	case "fetch":
		p.fetch()
	case "return":
		p.evaluate(ast.Returned)
	case "do":
		var values []ast.Expr
		p.eachItem(p.pos, p.last(), func(end int) { values = append(values, p.expression(end)) })
		p.assign(p.last(), nil, values...)
	case "call":
		p.callProcedure()
	case "prepare":
		name, first := p.ident().Name, len(p.Statements)
		p.expect(lex.From)
		p.prepare(p.last())
		p.preparations[name] = slices.Clone(p.Statements[first:])
	case "execute":
		return p.execute()
	case "handler":
		p.unsupported(p.first, "HANDLER")
	default:
		return slices.Contains([]string{"open", "close", "leave", "iterate", "signal", "resignal", "get"}, verb)
	}
	return true
}

// assignee reads the name of a variable that is given a value.
func (p *parser) assignee() string {
	if strings.HasPrefix(p.text(p.pos), "@") {
		return p.variableName()
	}
	name, _ := p.local(p.ident().Name)
	return name
}

func (p *parser) set() {
	var names []string
	var values []ast.Expr
	var row []ast.Assignment
	p.eachItem(p.pos, p.last(), func(end int) {
		start := p.pos
		_, isLocal := p.local(strings.Trim(strings.ToLower(p.text(start)), "`"))
		switch text := p.text(start); {
		case p.trigger != nil && p.word(start) == "new":
			column, value := p.assignedColumn(), p.expression(end)
			row = append(row, ast.Assignment{Span: p.since(start), Column: &ast.ColumnRef{Span: column.Span, Parts: column.Parts[len(column.Parts)-1:]}, Value: value})
		case isLocal, strings.HasPrefix(text, "@") && !strings.HasPrefix(text, "@@"):
			name := p.assignee()
			p.accept(lex.Colon)
			p.expect(lex.Eq)
			value := p.expression(end)
			names, values, p.strings[name] = append(names, name), append(values, value), append(p.strings[name], value)
		}
	})
	if names != nil {
		p.assign(p.last(), names, values...)
	}
	if row != nil {
		target := p.triggerTable(p.tokenSpan(p.first + 1))
		p.add(&ast.Update{Header: p.header(), From: target, Set: row})
	}
	if names == nil && row == nil {
		p.inert()
	}
}

func (p *parser) declare() {
	var names []string
	for more := true; more; more = p.accept(lex.Comma) {
		names = append(names, p.ident().Name)
	}
	if p.words("cursor for") {
		query := p.query(p.last())
		if p.cursors == nil {
			p.cursors = map[string]*ast.Assign{}
		}
		p.cursors[names[0]] = &ast.Assign{Header: p.header(), Query: query}
		p.add(&ast.QueryStatement{Header: p.header(), Query: query})
		return
	}
	var value ast.Expr
	p.pos = p.find(p.pos, p.last(), "default")
	if p.words("default") {
		value = p.expression(p.last())
	}
	if len(p.blocks) == 0 {
		p.openBlock()
	}
	block := &p.blocks[len(p.blocks)-1]
	if *block == nil {
		*block = map[string]bool{}
	}
	for i, name := range names {
		(*block)[name] = true
		names[i], _ = p.local(name)
	}
	if value != nil {
		p.assignInPassing(p.last(), names, slices.Repeat([]ast.Expr{value}, len(names))...)
	}
}

// fetch gives variables the columns of a cursor's query.
func (p *parser) fetch() {
	p.words("next from", "from")
	cursor := p.cursors[p.ident().Name]
	p.expect(lex.Into)
	p.destination(p.last())
	if cursor != nil {
		p.tables = cursor.Tables
		p.add(&ast.Assign{Header: p.header(), Names: p.into.names, Query: cursor.Query})
	}
	for _, name := range p.into.names {
		p.strings[name] = append(p.strings[name], &ast.Parameter{Name: name})
	}
}

func (p *parser) callProcedure() {
	call := &ast.CallProcedure{Name: p.qualifiedName()}
	if p.kind() == lex.LParen {
		p.eachInGroup(func(end int) { call.Args = append(call.Args, p.expression(end)) })
	}
	p.expectEnd(p.last())
	for _, arg := range call.Args {
		if variable, ok := arg.(*ast.Parameter); ok { // the procedure may give it another text
			p.strings[variable.Name] = append(p.strings[variable.Name], variable)
		}
	}
	call.Header = p.header()
	p.add(call)
}

// execute reads a prepared statement again if its placeholders are given values. It returns false if there is nothing to read.
func (p *parser) execute() bool {
	immediate := p.words("immediate")
	start, using := p.pos, p.find(p.pos, p.last(), "using")
	var values []ast.Expr
	if using < p.last() {
		p.eachItem(using+1, p.last(), func(end int) { values = append(values, p.expression(end)) })
		p.assign(p.last(), slices.Repeat([]string{ast.Placeholder}, len(values)), values...)
	}
	p.pos = start
	if immediate {
		p.prepare(using)
		return true
	}
	for _, statement := range p.preparations[p.ident().Name] {
		if _, failed := statement.(*ast.Failed); values != nil && !failed && len(statement.Mentions()) > 0 {
			p.add(statement)
		}
	}
	return false
}

// prepare reads the statement in a string that was written out whole, and leaves a gap for one that was built.
func (p *parser) prepare(end int) {
	texts := []ast.Expr{p.expression(end)}
	if variable, ok := texts[0].(*ast.Parameter); ok && p.strings[variable.Name] != nil {
		// Any of the values since the last PREPARE may be the one, or a part of it.
		texts = p.strings[variable.Name]
		delete(p.strings, variable.Name)
	}
	var sketch strings.Builder
	whole := !p.prepared
	for _, e := range texts {
		literal, ok := e.(*ast.Literal)
		whole = whole && ok && literal.Kind == ast.String
		sketchOf(&sketch, e)
		sketch.WriteString("\n")
	}
	if !whole {
		p.built(sketch.String())
		return
	}
	for _, e := range texts {
		inner := &parser{Input: p.Input, prepared: true}
		inner.Text = text.At(e.(*ast.Literal).Value, e.Range())
		out := inner.script()
		p.Statements, p.Diagnostics = append(p.Statements, out.Statements...), append(p.Diagnostics, out.Diagnostics...)
	}
}

// built leaves a gap that names the tables in the written parts of a statement.
func (p *parser) built(sketch string) {
	warning := p.dynamicWarning("this statement is put together when it runs, so what it reads and writes is not known", "")
	in := p.Input
	in.Text = text.At(sketch, p.header().Span)
	lexer := lex.Lexer{Src: strings.ReplaceAll(sketch, ";", " ")}
	gap := grammar.Gap(&in, lexer.Statement(nil), warning)
	gap.Span, gap.AnyTable = p.header().Span, true
	p.add(gap)
	p.Diagnostics = append(p.Diagnostics, warning)
}

// sketchOf writes what is known of a string, with a variable for each part that is not.
func sketchOf(b *strings.Builder, e ast.Expr) {
	if literal, ok := e.(*ast.Literal); ok {
		b.WriteString(literal.Value)
	} else if call, ok := e.(*ast.Call); ok && call.Name == "concat" {
		for _, arg := range call.Args {
			sketchOf(b, arg)
		}
	} else {
		b.WriteString("${value}")
	}
}
