package grammar

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// procedure is the one whose body is being read.
type procedure struct {
	definition *ast.CreateRoutine
	// first is the position of its body among the statements, and blocks counts the open BEGINs.
	first, blocks int
}

func (p *parser) routineName() ast.TableName {
	start := p.pos
	parts := p.objectName()
	return p.TableName(p.since(start), parts)
}

// createFunction reads what follows CREATE FUNCTION or CREATE MACRO.
func (p *parser) createFunction(temporary bool) ast.Statement {
	isMacro := p.wordAt(p.pos-1, "macro")
	routine := &ast.CreateRoutine{Temporary: temporary, IfNotExists: p.words("if not exists"), Name: p.routineName()}
	if p.kind == lex.LParen {
		routine.Parameters = p.parameters()
	}
	if !isMacro && !p.upToReturn(routine) {
		routine.External, routine.Header = true, ast.Header{Span: p.inertFromStart().Range()}
		return routine
	}
	start := p.pos
	result := &ast.Assign{Names: []string{ast.Returned}}
	switch {
	case routine.Kind == ast.TableRoutine:
		result.Query = p.query()
	case p.kind != lex.LParen && p.startsQuery(p.pos):
		query := p.query()
		result.Query = p.selectValues(start, &ast.Subquery{Span: query.Span, Query: query})
	default:
		value := p.expr()
		result.Query = p.selectValues(start, value)
	}
	routine.Header, result.Header = p.header(), ast.Header{Span: p.since(start), Tables: p.tables}
	routine.Body = []ast.Statement{result}
	return routine
}

func (p *parser) inertFromStart() ast.Statement {
	p.seek(p.first)
	return p.inert()
}

// upToReturn reads a function's result and options, and reports whether a body of SQL follows them.
func (p *parser) upToReturn(routine *ast.CreateRoutine) bool {
	for p.kind != lex.EOF && p.kind != lex.As {
		switch {
		case p.words("return"):
			return true
		case p.words("returns table"):
			routine.Kind = ast.TableRoutine
			if p.kind == lex.LParen {
				for _, column := range p.parameters() {
					routine.Columns = append(routine.Columns, ast.ColumnDef{Name: ast.Ident{Name: column.Name}})
				}
			}
		case p.words("returns"):
			p.dataType()
		default:
			p.next()
		}
	}
	return false
}

func (p *parser) parameters() (list []ast.RoutineParameter) {
	p.expect(lex.LParen)
	for more := p.kind != lex.RParen; more; more = p.accept(lex.Comma) {
		parameter := ast.RoutineParameter{In: true}
		if p.peek(2) != lex.Comma && p.peek(2) != lex.RParen && !p.has(dialect.Stages) { // or else the word is the parameter's name
			switch {
			case p.words("out"):
				parameter.In, parameter.Out = false, true
			case p.words("inout"):
				parameter.Out = true
			default:
				p.words("in")
			}
		}
		parameter.Name = p.ident().Name
		parameter.Variable = parameter.Name
		if p.has(dialect.Stages) && p.peek(1).IsName() {
			parameter.Out = p.words("out", "output")
			p.words("in", "input")
		}
		switch {
		case p.kind == lex.LParen: // what looked like its name is its type, as in varchar(10)
			p.skipGroup()
		case p.peek(1) == lex.Lt && p.accept(lex.Table):
			parameter.IsTable, parameter.Columns = true, p.resultColumns()
		case p.words("any table"):
			parameter.IsTable = true
		case p.kind != lex.Comma && p.kind != lex.RParen && !p.words("any type"):
			p.dataType()
		}
		p.words("not null", "not aggregate")
		if p.words("default") || p.accept(lex.Eq) {
			parameter.Default = p.expr()
		}
		if p.words("comment") {
			p.stringValue()
		}
		list = append(list, parameter)
	}
	p.expect(lex.RParen)
	return list
}

// procedureHead reads up to the BEGIN of a procedure, if the statement defines one.
func (p *parser) procedureHead() bool {
	if !p.words("create procedure", "create or replace procedure") {
		return false
	}
	p.endProcedure()
	routine := &ast.CreateRoutine{Kind: ast.Procedure, Block: true, IfNotExists: p.words("if not exists"), Name: p.routineName()}
	routine.Parameters = p.parameters()
	for p.kind != lex.EOF && !p.atWords("begin") {
		p.next()
	}
	if p.kind == lex.EOF {
		p.unsupported("a procedure whose body is not BEGIN ... END")
	}
	for _, parameter := range routine.Parameters {
		p.remember(parameter.Name, nil)
	}
	routine.Header = p.header()
	p.Statements = append(p.Statements, routine)
	p.procedure = procedure{definition: routine, first: len(p.Statements)}
	return true
}

// endBlock follows an END. That of an IF or a loop closes no BEGIN.
func (p *parser) endBlock() {
	if p.procedure.definition == nil || slices.ContainsFunc([]string{"if", "case", "loop", "while", "repeat", "for"}, p.atWords) {
		return
	}
	p.procedure.blocks--
	if p.procedure.blocks == 0 {
		p.endProcedure()
	}
}

func (p *parser) endProcedure() {
	if definition := p.procedure.definition; definition != nil {
		definition.Body = slices.Clone(p.Statements[p.procedure.first:])
	}
	p.procedure = procedure{}
}

func (p *parser) callProcedure() ast.Statement {
	start := p.pos
	call := &ast.CallProcedure{Name: p.routineName()}
	if p.kind == lex.LParen {
		call.Args = p.arguments(start, "call").Args
	}
	call.Header = p.header()
	return call
}
