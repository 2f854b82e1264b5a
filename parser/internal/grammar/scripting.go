package grammar

import (
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// This file reads the scripts of the dialects that have Grammar.Scripting. The statements of every branch are read as if they all ran.

// script is what is known of the blocks around a statement.
type script struct {
	// task is the position of the first statement of the task, pipe or alert that is being read, or nil.
	task     *int
	taskName ast.TableName
	open     []openBlock
	// declaring is true between DECLARE and BEGIN.
	declaring bool
	// away is true while the names of a task or a procedure are looked for in its own schema.
	away bool
	// lists is true once a statement has listed objects, as SHOW does.
	lists bool
	// cursors has the query of each cursor and result set.
	cursors map[string]*ast.Query
}

// openBlock is a BEGIN, a branch or a loop whose END is still to come.
type openBlock struct {
	kind blockKind
	// first is the position of its first statement, and assigned are the variables that it has set so far.
	first    int
	assigned []string
}

type blockKind uint8

const (
	plainBlock blockKind = iota
	branchBlock
	loopBlock
)

// labelled are the words that a label may stand before.
var labelled = []string{"begin", "loop", "while", "repeat", "for"}

// scriptControl reads the words that start or end a block, a branch or a loop, and reports whether there were any.
func (p *parser) scriptControl() bool {
	switch {
	case p.kind.IsName() && p.peek(1) == lex.Colon && slices.ContainsFunc(labelled, func(word string) bool { return p.wordAt(p.pos+2, word) }):
		p.seek(p.pos + 2)
	case p.atWords("begin") && p.peek(1) != lex.EOF && !p.atAnyWords("begin transaction", "begin work", "begin name"):
		p.next()
		p.script.declaring = false
		p.openBlock(plainBlock)
	case p.script.declaring:
		return false
	case p.words("if"):
		p.test()
		p.expect(lex.Then)
		p.openBlock(branchBlock)
	case p.accept(lex.Case):
		if p.kind != lex.When {
			p.test()
		}
		p.openBlock(branchBlock)
	case p.words("elseif", "when"):
		p.forgetAssigned()
		p.armHead()
	case p.words("else", "exception"):
		p.forgetAssigned()
	case p.words("while"):
		p.test()
		p.expectWords("do", "loop")
		p.openBlock(loopBlock)
	case p.accept(lex.For):
		p.loopVariable()
		p.expectWords("do", "loop")
		p.openBlock(loopBlock)
	case p.words("loop", "repeat"):
		p.openBlock(loopBlock)
	case p.words("until"):
		p.test()
	case p.accept(lex.End):
		p.words("if", "case", "loop", "while", "repeat", "for")
		if p.kind.IsName() && p.peek(1) == lex.EOF { // its label
			p.next()
		}
		p.closeBlock()
	default:
		return false
	}
	return true
}

// armHead reads up to THEN: a condition, or the names of the errors that a handler takes.
func (p *parser) armHead() {
	end := p.pos
	for kind := p.kindAt(end); kind == lex.Word || kind == lex.Or; kind = p.kindAt(end) {
		end++
	}
	if p.kindAt(end) == lex.Then {
		p.seek(end)
	} else {
		p.test()
	}
	p.expect(lex.Then)
}

// loopVariable reads what follows FOR: a name, and the rows or the numbers that it takes.
func (p *parser) loopVariable() {
	name := p.ident().Name
	p.expect(lex.In)
	rows := p.script.cursors[p.lowerAt(p.pos)]
	switch {
	case rows != nil:
		p.next()
	case p.opensQuery(p.pos):
		rows = p.parenQuery()
	default:
		p.words("reverse")
		start := p.pos
		bounds := []ast.Expr{p.expr()}
		if p.accept(lex.To) {
			bounds = append(bounds, p.expr())
		}
		p.assignValue(start, []string{name}, p.operation(start, ast.OtherOp("to"), bounds...))
		return
	}
	p.Statements = append(p.Statements, &ast.Assign{Header: p.header(), Names: []string{ast.LoopRow, ast.LoopRow + name}, Query: rows})
}

func (p *parser) openBlock(kind blockKind) {
	if len(p.script.open) >= MaxDepth {
		p.tooDeep()
	}
	p.script.open = append(p.script.open, openBlock{kind: kind, first: len(p.Statements)})
	if kind != loopBlock {
		return
	}
	if p.procedure.definition != nil {
		p.procedure.definition.Loops = true
	}
	// Any variable may have another value in a later round.
	maps.DeleteFunc(p.constants, func(name, _ string) bool { return !strings.HasSuffix(name, declaredMark) })
}

// forgetAssigned drops the values that the present branch has given, since another may have run.
func (p *parser) forgetAssigned() {
	if n := len(p.script.open); n > 0 {
		for _, name := range p.script.open[n-1].assigned {
			delete(p.constants, name)
		}
	}
}

func (p *parser) closeBlock() {
	last := len(p.script.open) - 1
	if last < 0 {
		return
	}
	block := p.script.open[last]
	if block.kind != plainBlock {
		p.forgetAssigned()
	}
	p.script.open = p.script.open[:last]
	if block.kind == loopBlock && block.assigned != nil {
		p.noteLaterRounds(block)
	}
	if last > 0 {
		p.noteAssigned(block.assigned...)
	} else if p.quoteDepth == 0 {
		p.endProcedure()
	}
}

// noteLaterRounds says at the start of a loop that the variables which it sets may have changed, so that no filter is bounded by their first values.
func (p *parser) noteLaterRounds(loop openBlock) {
	at := p.Statements[min(loop.first, len(p.Statements)-1)].Range()
	at.End = at.Start
	block := &ast.Select{Span: at}
	names := slices.Compact(slices.Sorted(slices.Values(loop.assigned)))
	for _, name := range names {
		later := &ast.Operation{Span: at, Op: ast.OtherOp("later round"), Args: []ast.Expr{&ast.Parameter{Span: at, Name: name}}}
		block.Items = append(block.Items, ast.SelectItem{Span: at, Expr: later})
	}
	assign := &ast.Assign{Header: ast.Header{Span: at}, Names: names, Query: &ast.Query{Span: at, Body: block}}
	p.Statements = slices.Insert(p.Statements, loop.first, ast.Statement(assign))
	for i := len(p.Branches) - 1; i >= 0 && p.Branches[i] > loop.first; i-- {
		p.Branches[i]++
	}
}

func (p *parser) noteAssigned(names ...string) {
	if n := len(p.script.open); n > 0 {
		p.script.open[n-1].assigned = append(p.script.open[n-1].assigned, names...)
	}
}

func (p *parser) isDeclared(name string) bool {
	_, declared := p.constants[name+declaredMark]
	return declared && p.Dialect.Grammar.Scripting
}

// scriptConstants gives the variables that SQL in a string may read.
func (p *parser) scriptConstants() map[string]string {
	if !p.Dialect.Grammar.Scripting {
		return nil
	}
	return p.constants
}

// scriptAssignees reads the variables that a statement fills with values that are not constants.
func (p *parser) scriptAssignees() []string {
	names := p.variableNames()
	for _, name := range names {
		p.remember(name, nil)
	}
	p.noteAssigned(names...)
	return names
}

func (p *parser) variableNames() (names []string) {
	for more := true; more; more = p.accept(lex.Comma) {
		p.accept(lex.Colon)
		if p.accept(lex.Variable) {
			names = append(names, strings.ToLower(p.textAt(p.pos-1)))
		} else {
			names = append(names, p.ident().Name)
		}
	}
	return names
}

// assignValue adds the statement that gives each of some variables one value.
func (p *parser) assignValue(start int, names []string, value ast.Expr) {
	for _, name := range names {
		p.remember(name, value)
	}
	if !p.wordAt(p.first, "let") && !p.wordAt(p.first, "declare") { // such a variable ends with its block
		p.noteAssigned(names...)
	}
	p.assignEach(start, names, value)
}

// assignSeveral reads the value of SET (a, b) = ..., which is a row or a query.
func (p *parser) assignSeveral(names []string) {
	start := p.pos
	value := p.expr()
	values := p.spread(value)
	if call, ok := value.(*ast.Call); ok && call.Name == "struct" {
		values = call.Args
	}
	if len(values) == len(names) {
		for i, name := range names {
			p.assignValue(start, []string{name}, values[i])
		}
		return
	}
	p.assignValue(start, names, value)
	if rows, ok := value.(*ast.Subquery); ok {
		p.Statements[len(p.Statements)-1].(*ast.Assign).Query = rows.Query
	}
}

// scriptStatement reads a statement that only steers a script, and reports whether there was one.
func (p *parser) scriptStatement() bool {
	switch {
	case p.words("execute immediate"):
		p.executeImmediate()
	case p.words("break", "leave", "continue", "iterate", "exit", "null", "close", "await", "cancel"):
		p.seek(min(p.pos+2, len(p.tokens)-1))
	case p.words("return", "assert", "raise"):
		p.words("using message")
		p.accept(lex.Eq)
		p.shownValue()
	default:
		return false
	}
	p.expect(lex.EOF)
	return true
}

// shownValue reads what RETURN, ASSERT or RAISE gives to the caller, if anything.
func (p *parser) shownValue() {
	switch {
	case p.kind == lex.EOF:
	case p.kind == lex.Table && !p.opensQuery(p.pos+1), p.kind.IsName() && p.peek(1) == lex.EOF && !p.isDeclared(p.lowerAt(p.pos)):
		p.seek(len(p.tokens) - 1) // a result set, whose query has been read, or an error
	default:
		p.accept(lex.Table)
		p.test()
		if p.accept(lex.As) {
			p.stringValue()
		}
	}
}

// executeImmediate reads the statements in a string, and the variables that they fill and read.
func (p *parser) executeImmediate() {
	var statements []ast.Statement
	switch next := p.peek(1); {
	case p.kind == lex.From:
		p.dynamic("EXECUTE IMMEDIATE FROM runs a file that is only read if it is in the repository", "")
	case p.kind == lex.String && (next == lex.EOF || next == lex.Using || next == lex.Into):
		out := p.parseString(p.pos, nil)
		p.next()
		if p.kind == lex.EOF {
			p.include(out)
			return
		}
		statements, p.Diagnostics = out.Statements, append(p.Diagnostics, out.Diagnostics...)
	default:
		statements = p.executedStatements()
	}
	var into []string
	for p.kind == lex.Into || p.kind == lex.Using {
		if p.accept(lex.Into) {
			into = p.scriptAssignees()
		} else {
			p.next()
			p.placeholderValues()
		}
	}
	for _, statement := range statements {
		if query, ok := statement.(*ast.QueryStatement); ok && into != nil {
			statement = &ast.Assign{Header: query.Header, Names: into, Query: query.Query}
		}
		p.Statements = append(p.Statements, statement)
	}
}

// scriptProcedure reads what follows CREATE PROCEDURE, up to its body or, if that is a string, to its end.
func (p *parser) scriptProcedure() {
	p.endProcedure()
	routine := &ast.CreateRoutine{Kind: ast.Procedure, Block: true, IfNotExists: p.words("if not exists"), Name: p.routineName()}
	p.words("as procedure")
	routine.Parameters = p.parameters()
	language, _ := p.upToBody(routine)
	routine.Header = p.header()
	p.Statements = append(p.Statements, routine)
	if language != "sql" {
		p.foreignProcedure(routine, language)
		return
	}
	for _, parameter := range routine.Parameters {
		p.remember(parameter.Name, nil)
	}
	p.script = script{}
	p.procedure = procedure{definition: routine, first: len(p.Statements)}
	if p.has(dialect.Stages) && !p.wordAt(p.pos-2, "caller") {
		p.enterSchemaOf(routine.Name)
	}
	if p.kind != lex.String {
		return
	}
	p.include(p.parseString(p.pos, nil))
	p.next()
	routine.Loops = loopWords.Matches(p.textAt(p.pos - 1))
	p.endProcedure()
	if !p.atWords("call") {
		p.expect(lex.EOF)
	}
}

var (
	loopWords   = dialect.NewPattern(`(?i)\bend\s+(?:for|while|loop|repeat)\b`)
	startsBlock = dialect.NewPattern(`(?i)^['$\s]+(?:begin|declare)\s`)
)

// foreignProcedure leaves a gap for a procedure that is not written in SQL, whether or not the repository calls it.
func (p *parser) foreignProcedure(routine *ast.CreateRoutine, language string) {
	cause := source.Diagnostic{
		Severity: source.Warning, Code: source.CodeDynamicSQL, Span: routine.Name.Span,
		Message: "this procedure is written in " + language + ", which is not read",
	}
	p.abandon(failure{Diagnostic: cause, anyTable: true})
	routine.Body = []ast.Statement{p.Statements[len(p.Statements)-1]}
}

// upToBody reads a routine's result and options, and returns its language and any type of its result. The cursor is then at its body, if it has one.
func (p *parser) upToBody(routine *ast.CreateRoutine) (language string, result *ast.Type) {
	language = "sql"
	for p.kind != lex.EOF && !p.atWords("begin") && !p.accept(lex.As) && !p.accept(lex.Arrow) {
		switch {
		case p.words("returns table"):
			if routine.Kind != ast.Procedure {
				routine.Kind, routine.Columns = ast.TableRoutine, p.resultColumns()
			}
		case !p.atWords("returns null on") && p.words("returns"):
			result = p.dataType()
		case p.words("language"):
			language = p.aliasName().Name
		case p.words("remote", "api_integration") || p.peek(1) == lex.Eq && p.words("service"):
			language = "another service"
		case p.words("execute as"):
		case p.kind == lex.LParen:
			p.skipGroup()
		case p.kind == lex.Unclosed:
			p.unexpected("the body of the routine")
		default:
			p.next()
		}
	}
	return language, result
}

// resultColumns reads the list after RETURNS TABLE, in parentheses or angle brackets.
func (p *parser) resultColumns() (columns []ast.ColumnDef) {
	if p.acceptPair(lex.LParen, lex.RParen) || !p.accept(lex.LParen) && !p.accept(lex.Lt) {
		return nil
	}
	for more := true; more; more = p.accept(lex.Comma) {
		columns = append(columns, ast.ColumnDef{Name: p.columnDef(new([][]string)).Name})
	}
	p.next()
	return columns
}

// scriptFunction reads what follows CREATE FUNCTION. One in another language, or whose body is a block, has no way to any table.
func (p *parser) scriptFunction(routine *ast.CreateRoutine) ast.Statement {
	routine.IfNotExists, routine.Name = p.words("if not exists"), p.routineName()
	p.accept(lex.As) // a policy has it before its parameters
	routine.Parameters = p.parameters()
	language, returns := p.upToBody(routine)
	routine.InOwnDatabase = p.Dialect.Binding.ViewsAtHome
	if language != "sql" || p.kind == lex.EOF || p.kind == lex.String && startsBlock.Matches(p.textAt(p.pos)) {
		p.seek(len(p.tokens) - 1)
		routine.External, routine.Header = true, p.header()
		return routine
	}
	start := p.pos
	result := &ast.Assign{Names: []string{ast.Returned}}
	if p.kind == lex.String && p.kindAt(start-1) == lex.As {
		result.Query = p.quotedResult(routine)
	} else {
		result.Query = p.functionResult(routine)
	}
	if returns.Complex() { // its fields take the names of the type's
		item := &result.Query.Body.(*ast.Select).Items[0]
		item.Expr = &ast.Cast{Span: item.Span, Expr: item.Expr, Type: returns}
	}
	p.tableClauses(&ast.CreateTable{})
	routine.Header, result.Header = p.header(), ast.Header{Span: p.since(start), Tables: p.tables}
	routine.Body = []ast.Statement{result}
	return routine
}

// functionResult reads the expression or the query that is a function's body.
func (p *parser) functionResult(routine *ast.CreateRoutine) *ast.Query {
	start := p.pos
	switch {
	case routine.Kind == ast.TableRoutine:
		return p.query()
	case p.startsQuery(start):
		query := p.query()
		return p.selectValues(start, &ast.Subquery{Span: query.Span, Query: query})
	}
	return p.selectValues(start, p.expr())
}

// quotedResult is functionResult for a body that lies in a string.
func (p *parser) quotedResult(routine *ast.CreateRoutine) *ast.Query {
	in := p.stringInput(p.pos, nil)
	p.next()
	lexer := lex.Lexer{Lexing: in.Dialect.Lexing, Src: in.Text.S}
	inner := &parser{Input: in, src: in.Text.S, scratch: &scratch{tokens: lexer.Statement(nil)}, itemDepth: -1}
	inner.seek(0)

	query := inner.functionResult(routine)
	inner.expect(lex.EOF)
	p.tables = append(p.tables, inner.tables...)
	return query
}
