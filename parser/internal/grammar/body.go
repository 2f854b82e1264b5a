package grammar

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// This file reads PostgreSQL's routines and DO blocks. The statements of PL/pgSQL are in plpgsql.go.

// body is what is known within a routine or a DO block.
type body struct {
	// routine is nil in a DO block.
	routine *ast.CreateRoutine
	// procedural is true for PL/pgSQL, and declaring within its DECLARE.
	procedural, declaring bool
	// fields has the field, or no name, that each of the latest assignees was given with.
	fields []ast.Ident
	// prefix keeps its variables apart from those of other routines.
	prefix string
	// variables has the name in Assigns and Parameters of each name that is written, such as total or $1.
	variables map[string]string
	// records are the variables that hold a whole row.
	records map[string]bool
	cursors map[string]*ast.Query
	// blocks are the first words of the open BEGINs and CASEs.
	blocks []string
	// results are the queries of RETURN QUERY and RETURN NEXT.
	results []ast.QueryBody
	tables  []ast.TableName
}

func newBody(routine *ast.CreateRoutine, prefix string, procedural bool) *body {
	b := &body{routine: routine, procedural: procedural, prefix: prefix + ".", variables: map[string]string{}, records: map[string]bool{}, cursors: map[string]*ast.Query{}}
	if procedural {
		for name := range strings.FieldsSeq("found sqlstate sqlerrm tg_op tg_name tg_when tg_level tg_relid tg_relname tg_table_name tg_table_schema tg_nargs tg_argv tg_tag tg_event") {
			b.declare(name)
		}
	}
	return b
}

func (b *body) declare(name string) string {
	b.variables[name] = b.prefix + name
	return b.prefix + name
}

// variableFor gives the variable that a written name means, or else the name. The receiver may be nil.
func (b *body) variableFor(name string) string {
	if b == nil {
		return name
	}
	return cmp.Or(b.variables[name], name)
}

// variable makes the read of a variable, or of its fields. PL/pgSQL rejects a name that is also a column's.
func (p *parser) variable(start int, parts []ast.Ident) ast.Expr {
	return p.fieldsOf(start, &ast.Parameter{Span: parts[0].Span, Name: p.body.variables[parts[0].Name]}, parts[1:])
}

func (p *parser) fieldsOf(start int, e ast.Expr, fields []ast.Ident) ast.Expr {
	for _, field := range fields {
		e = &ast.Field{Span: p.since(start), Base: e, Name: field}
	}
	return e
}

// qualifiedParameter gives the variable that routine.parameter means. It gives "" for any other name, and where a table may have the routine's name.
func (p *parser) qualifiedParameter(parts []ast.Ident) string {
	if p.body == nil || p.body.routine == nil || len(parts) < 2 || parts[0].Name != p.body.routine.Name.Name {
		return ""
	}
	for i := p.first; p.kindAt(i) != lex.EOF; i++ {
		if strings.EqualFold(strings.Trim(p.textAt(i), `"`), parts[0].Name) && p.kindAt(i+1) != lex.Dot {
			return ""
		}
	}
	for _, parameter := range p.body.routine.Parameters {
		if parameter.Name == parts[1].Name {
			return parameter.Variable
		}
	}
	return ""
}

// standardControl is control for the dialects whose blocks lie in strings.
func (p *parser) standardControl() bool {
	switch {

	case !p.Dialect.Grammar.QuotedBodies:
		return false
	case p.body != nil && p.body.procedural && p.proceduralStatement():
	case p.procedure.definition != nil && p.body != nil && p.words("end"):
		p.finishRoutine(p.body)
		p.body = nil
	case p.body != nil && !p.body.procedural && p.words("return"):
		p.returnValue()
	case p.words("create function", "create or replace function", "create procedure", "create or replace procedure"):
		p.quotedRoutine()
	case p.words("do"):
		p.doBlock()
	default:
		return false
	}
	return true
}

// parseString parses the SQL in a string token, within a body if one is given.
func (p *parser) parseString(i int, within *body) Output { return Parse(p.stringInput(i, within)) }

func (p *parser) stringInput(i int, within *body) Input {
	if p.quoteDepth >= maxQuoteDepth {
		p.tooDeep()
	}
	token, value := p.textAt(i), lex.StringValue(p.textAt(i), &p.Dialect.Lexing)
	inner := p.Input
	inner.body, inner.quoteDepth, inner.Parameter = within, p.quoteDepth+1, nil
	inner.Text = text.At(value, p.tokenSpan(i))
	inner.outerConstants, inner.afterListing = p.scriptConstants(), p.script.lists || p.afterListing
	if quote := (len(token) - len(value)) / 2; len(value) == len(token)-2*quote && token[quote:len(token)-quote] == value { // nothing is escaped, so each part has a place of its own
		inner.Text = p.Text.Slice(int(p.tokens[i].Start)+quote, int(p.tokens[i].End)-quote)
	}
	return inner
}

// maxQuoteDepth caps how deep SQL may lie in strings within strings.
const maxQuoteDepth = 16

// include adds the statements of a string to the present ones.
func (p *parser) include(out Output) {
	for _, at := range out.Branches {
		p.Branches = append(p.Branches, len(p.Statements)+at)
	}
	p.Statements, p.Diagnostics = append(p.Statements, out.Statements...), append(p.Diagnostics, out.Diagnostics...)
}

func (p *parser) doBlock() {
	language, code := "plpgsql", 0
	for p.kind != lex.EOF {
		if p.words("language") {
			language = p.aliasName().Name
			continue
		}
		code = p.pos
		p.expect(lex.String)
	}
	if language != "plpgsql" || code == 0 {
		p.dynamic("this block is written in "+language+", which is not read", "")
	}
	p.include(p.parseString(code, newBody(nil, "do", true)))
}

// routineOptions are what stands between a routine's parameters and its end.
type routineOptions struct {
	language string
	// code is the token of its body, or 0 if that is not in a string.
	code       int
	searchPath *ast.Use
}

// quotedRoutine reads what follows CREATE FUNCTION or CREATE PROCEDURE.
func (p *parser) quotedRoutine() {
	routine := &ast.CreateRoutine{Block: true}
	if p.wordAt(p.pos-1, "procedure") {
		routine.Kind = ast.Procedure
	}
	routine.Name = p.routineName()
	routine.Parameters = p.typedParameters()
	options := p.routineOptions(routine)
	routine.Header = p.header()
	p.Statements = append(p.Statements, routine)
	first := len(p.Statements)
	within := p.routineBody(routine, options)
	switch {
	case options.language != "sql" && options.language != "plpgsql":
		p.opaqueBody(routine, options.language)
		return
	case options.searchPath != nil:
		options.searchPath.Header = routine.Header
		p.Statements = append(p.Statements, options.searchPath)
	}
	p.procedure = procedure{definition: routine, first: first}
	switch {
	case p.words("begin atomic"):
		p.body = within // up to its END
		return
	case p.words("return"):
		outer := p.body
		p.body = within
		defer func() { p.body = outer }()
		p.returnValue()
	case options.code > 0:
		p.include(p.parseString(options.code, within))
	default:
		p.unexpected("the body of the routine")
	}
	p.finishRoutine(within)
	if options.searchPath != nil { // the setting ends with the routine
		restored := *cmp.Or(p.searchPath, &ast.Use{})
		restored.Header = ast.Header{Span: source.Span{Start: routine.End, End: routine.End}}
		p.Statements = append(p.Statements, &restored)
	}
}

// opaqueBody deals with a routine in another language. One in C is taken to compute from its arguments; any other may run SQL.
func (p *parser) opaqueBody(routine *ast.CreateRoutine, language string) {
	p.seek(len(p.tokens) - 1)
	if language == "c" || language == "internal" || language == "plpythonu" { // Redshift's Python has no way to its tables
		routine.External, routine.Block = true, false
		return
	}
	gap := &ast.Failed{Header: routine.Header, Code: source.CodeDynamicSQL, Message: "it is written in " + language + ", which is not read", AnyTable: true}
	routine.Body = []ast.Statement{gap}
}

// routineBody declares a routine's parameters. In SQL a column hides one, so there the binder resolves their names.
func (p *parser) routineBody(routine *ast.CreateRoutine, options routineOptions) *body {
	within := newBody(routine, routine.Name.Name, options.language == "plpgsql")
	if routine.ForTriggers {
		routine.Parameters = []ast.RoutineParameter{{Name: "new", In: true}, {Name: "old", In: true}}
	}
	for i := range routine.Parameters {
		parameter := &routine.Parameters[i]
		parameter.Variable = parameter.Name
		if within.procedural {
			parameter.Variable = within.declare(parameter.Name)
		}
		within.variables["$"+strconv.Itoa(i+1)] = parameter.Variable
	}
	for _, column := range routine.Columns {
		if within.procedural {
			within.declare(column.Name.Name)
		}
	}
	return within
}

func (p *parser) routineOptions(routine *ast.CreateRoutine) routineOptions {
	options := routineOptions{language: "sql"}
	for _, parameter := range routine.Parameters {
		if parameter.Out && routine.Kind != ast.Procedure {
			routine.Columns = append(routine.Columns, ast.ColumnDef{Name: ast.Ident{Name: parameter.Name}})
		}
	}
	if len(routine.Columns) > 1 {
		routine.Kind = ast.TableRoutine
	}
	for p.kind != lex.EOF && !p.atWords("return") && !p.atWords("begin atomic") {
		switch {
		case p.words("returns table"):
			routine.Kind = ast.TableRoutine
			for _, name := range p.columnList() {
				routine.Columns = append(routine.Columns, ast.ColumnDef{Name: name})
			}
		case p.words("returns setof"):
			routine.Kind = ast.TableRoutine
		case p.words("returns trigger"):
			routine.ForTriggers = true
		case p.words("language"):
			options.language = p.aliasName().Name
		case p.words("set search_path"):
			options.searchPath = p.searchPathValue()
		case p.acceptPair(lex.As, lex.String):
			options.code = p.pos - 1
		case p.kind == lex.Unclosed:
			p.unexpected("the body of the routine")
		default:
			p.next()
		}
	}
	if routine.Kind != ast.Procedure { // a call passes nothing to them
		routine.Parameters = slices.DeleteFunc(routine.Parameters, func(parameter ast.RoutineParameter) bool { return !parameter.In })
	}
	return options
}

// typedParameters reads parameters that need not have names.
func (p *parser) typedParameters() (list []ast.RoutineParameter) {
	p.expect(lex.LParen)
	for more := p.kind != lex.RParen; more; more = p.accept(lex.Comma) {
		parameter := ast.RoutineParameter{Name: "$" + strconv.Itoa(len(list)+1), In: true}
		p.parameterMode(&parameter)
		if p.atNameBeforeType() {
			parameter.Name = p.ident().Name
			p.parameterMode(&parameter)
		}
		p.declaredType()
		if p.words("default") || p.accept(lex.Eq) {
			parameter.Default = p.expr()
		}
		list = append(list, parameter)
	}
	p.expect(lex.RParen)
	return list
}

func (p *parser) parameterMode(parameter *ast.RoutineParameter) {
	switch {
	case p.words("inout", "in out"):
		parameter.Out = true
	case p.words("out"):
		parameter.In, parameter.Out = false, true
	default:
		p.words("in", "variadic")
	}
}

// declaredType reads a type, which may be t.c%TYPE or t%ROWTYPE, and reports whether it is that of a whole row.
func (p *parser) declaredType() (isRow bool) {
	of := p.dataType()
	if p.accept(lex.Percent) {
		isRow = p.atWords("rowtype")
		p.dataType()
	}
	return isRow || of.Is("record")
}

// finishRoutine gives a routine its result, and its body the statements since its head.
func (p *parser) finishRoutine(within *body) {
	routine := p.procedure.definition
	last := len(p.Statements) - 1
	result := &ast.Assign{Header: ast.Header{Span: routine.Span, Tables: within.tables}, Names: []string{ast.Returned}}
	switch {
	case routine.Kind == ast.Procedure:
	case len(routine.SetsNew) > 0:
		row := ast.SelectItem{Span: routine.Span, Expr: &ast.Parameter{Span: routine.Span, Name: within.variableFor("new")}}
		result.Query = &ast.Query{Span: routine.Span, Body: &ast.Select{Span: routine.Span, Items: []ast.SelectItem{row}}}
	case !within.procedural:
		if query, ok := p.Statements[last].(*ast.QueryStatement); ok {
			result.Header, result.Query = query.Header, query.Query
			p.Statements = p.Statements[:last]
		} else if head := p.Statements[last].Head(); last >= p.procedure.first && head.Returning != nil {
			result.Header, result.Query = ast.Header{Span: head.Span, Tables: head.Tables}, head.Returning
		}
	case len(within.results) == 1:
		result.Query = &ast.Query{Span: within.results[0].Range(), Body: within.results[0]}
	case len(within.results) > 1:
		result.Query = &ast.Query{Span: routine.Span, Body: &ast.SetOp{Span: routine.Span, Kind: ast.Union, All: true, Arms: within.results}}
	case len(routine.Columns) > 0:
		result.Query = within.outputs(routine.Span)
	}
	if result.Query != nil {
		p.Statements = append(p.Statements, result)
	}
	p.endProcedure()
}

// outputs is a query of the variables that are a function's result columns.
func (b *body) outputs(at source.Span) *ast.Query {
	block := &ast.Select{Span: at}
	for _, column := range b.routine.Columns {
		block.Items = append(block.Items, ast.SelectItem{Span: at, Expr: &ast.Parameter{Span: at, Name: b.variableFor(column.Name.Name)}, Aliases: []ast.Ident{column.Name}})
	}
	return &ast.Query{Span: at, Body: block}
}
