package mysql

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/grammar"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// routine is the procedure, function, trigger or event whose body is being
// read. The statements of every branch are read as if they all ran.
type routine struct {
	name       string
	parameters map[string]bool
	// blocks has the variables of each open BEGIN, IF, CASE or loop.
	blocks  []map[string]bool
	cursors map[string]*ast.Assign
	// event is its name, if it is one.
	event ast.TableName
	// trigger is the table whose rows NEW and OLD are.
	trigger *ast.TableName
	// movedDatabase is true if the routine has a database of its own.
	movedDatabase bool
	// definition is nil for an event, which nothing calls. bodyStart is the position of its body among the statements.
	definition *ast.CreateRoutine
	bodyStart  int
	// onlyInBody holds the statements that read no table, and so matter only to a caller.
	onlyInBody map[ast.Statement]bool
}

func (p *parser) leaveRoutine() {
	if isEvent := p.definition == nil && p.name != ""; isEvent {
		grammar.Schedule(p.Statements[p.bodyStart:], p.event)
	}
	if p.definition != nil {
		p.definition.Body = slices.Clone(p.Statements[p.bodyStart:])
		moving := slices.DeleteFunc(p.Statements[p.bodyStart:], func(st ast.Statement) bool { return p.onlyInBody[st] })
		p.Statements = p.Statements[:p.bodyStart+len(moving)]
	}
	if p.movedDatabase {
		p.add(&ast.Use{Header: ast.Header{Span: p.span(p.last(), p.last())}, Database: p.database})
	}
	p.routine = routine{}
}

// local gives the name by which a routine's variable is told from those of other routines.
func (p *parser) local(name string) (string, bool) {
	if p.parameters[name] || slices.ContainsFunc(p.blocks, func(block map[string]bool) bool { return block[name] }) {
		return p.name + "." + name, true
	}
	return name, false
}

// control reads the head of a routine, or the head or the end of a block, and reports whether there was one.
func (p *parser) control() bool {
	word := p.word(p.pos)
	// A handler runs after the statements that follow it, and so counts as a loop.
	if p.definition != nil && (word == "loop" || word == "repeat" || word == "while" || word == "declare" && p.word(p.pos+2) == "handler") {
		p.definition.Loops = true
	}
	switch {
	case p.kind().IsName() && p.kindAt(p.pos+1) == lex.Colon:
		p.pos += 2
	case word == "create" || word == "alter":
		return p.routineHead()
	case word == "begin" && p.kindAt(p.pos+1) == lex.EOF && p.name == "", p.spells(p.pos, "begin work") > 0:
		return false
	case p.words("begin not atomic", "begin", "loop", "repeat"):
		p.openBlock()
	case p.words("if", "while"):
		p.openBlock()
		p.test("then", "do")
		p.expectWords("then", "do")
	case p.words("case"):
		p.openBlock()
		if p.kind() != lex.When {
			p.test("when")
		}
	case p.words("elseif", "when"):
		p.test("then")
		p.expectWords("then")
	case p.words("until"):
		p.test("end")
	case p.words("else"):
	case p.words("end"):
		p.blocks = p.blocks[:max(0, len(p.blocks)-1)]
		p.words("if", "while", "loop", "repeat", "case")
		if p.kind().IsName() && p.tokens[p.pos].Flags&lex.LineStart == 0 {
			p.pos++
		}
	case p.words("declare continue handler for", "declare exit handler for", "declare undo handler for"):
		for more := true; more; more = p.accept(lex.Comma) {
			if !p.words("not found") {
				p.words("sqlstate value", "sqlstate")
				p.pos = min(p.pos+1, p.last())
			}
		}
	default:
		return false
	}
	return true
}

func (p *parser) openBlock() {
	p.blocks = append(p.blocks, nil)
	if len(p.blocks) > grammar.MaxDepth {
		p.blocks = nil
		p.tooDeep(p.pos)
	}
}

// test reads a condition up to one of some words.
func (p *parser) test(until ...string) { p.evaluate(ast.Tested, until...) }

// evaluate reads an expression up to one of some words, into a variable.
func (p *parser) evaluate(variable string, until ...string) {
	end, cases := p.pos, 0
	for ; end < p.last() && (cases > 0 || !slices.Contains(until, p.word(end))); end = p.after(end) {
		if p.kindAt(end) == lex.Case {
			cases++
		} else if p.kindAt(end) == lex.End {
			cases--
		}
	}
	p.checkTokens(end)
	p.assignInPassing(end, []string{variable}, p.expression(end))
}

// assignInPassing is assign for a part of a statement. It makes a statement of the script only if it reads tables or calls a function.
func (p *parser) assignInPassing(end int, names []string, values ...ast.Expr) {
	moves := len(p.tables) > 0 || p.callsRoutine
	if !moves && p.definition == nil {
		return
	}
	p.assign(end, names, values...)
	if !moves {
		p.onlyInBody[p.Statements[len(p.Statements)-1]] = true
	}
}

// assign adds a statement, which ends at end, that gives values to variables.
func (p *parser) assign(end int, names []string, values ...ast.Expr) {
	span := p.span(p.first, end)
	p.add(&ast.Assign{Header: ast.Header{Span: span, Tables: p.tables}, Names: names, Query: &ast.Query{Span: span, Body: selectFrom(span, nil, values...)}})
}

// loadableFunction reads CREATE FUNCTION ... SONAME, whose kind has been passed.
func (p *parser) loadableFunction() {
	p.words("if not exists")
	name := p.qualifiedName()
	p.add(&ast.CreateRoutine{Header: p.header(), Name: name, External: true})
}

var triggerEvents = map[string]ast.RoutineKind{"insert": ast.InsertTrigger, "update": ast.UpdateTrigger, "delete": ast.DeleteTrigger}

// routineHead reads up to the body of a routine, if the statement defines one.
func (p *parser) routineHead() bool {
	kind, _ := p.object()
	isEvent := kind == "event" && p.find(p.pos, p.last(), "do") < p.last()
	if !isEvent && (p.word(p.first) != "create" || kind != "procedure" && kind != "function" && kind != "trigger" || p.find(p.pos, p.last(), "soname") < p.last()) {
		p.pos = p.first
		return false
	}
	p.leaveRoutine()
	ifNotExists := p.words("if not exists")
	name := p.qualifiedName()
	p.routine = routine{name: name.Name, parameters: map[string]bool{}, onlyInBody: map[ast.Statement]bool{}}
	var definition *ast.CreateRoutine
	switch kind {
	case "event":
		p.event = name
		p.pos = p.find(p.pos, p.last(), "do") + 1
	case "trigger":
		p.pos = p.find(p.pos, p.last(), "on")
		event := triggerEvents[p.word(p.pos-1)]
		if !event.IsTrigger() {
			p.expectWords("insert", "update", "delete")
		}
		p.expect(lex.On)
		p.trigger = new(p.qualifiedName())
		p.trigger.Database = cmp.Or(p.trigger.Database, name.Database)
		definition = &ast.CreateRoutine{Name: *p.trigger, Trigger: name.Name, Kind: event, InOwnDatabase: true, Block: true}
		name.Database = p.trigger.Database
		p.expectWords("for each row")
		if p.words("follows", "precedes") {
			p.aliasName()
		}
	default:
		definition = &ast.CreateRoutine{Name: name, IfNotExists: ifNotExists, InOwnDatabase: true, Block: true, Parameters: p.signature()}
		if kind == "procedure" {
			definition.Kind = ast.Procedure
		}
	}
	header := ast.Header{Span: p.since(p.first)}
	if definition == nil {
		p.add(&ast.Inert{Header: header, Verb: "create"})
	} else {
		definition.Header = header
		p.add(definition)
	}
	if name.Database != "" && name.Database != p.database {
		p.movedDatabase = true
		p.add(&ast.Use{Header: ast.Header{Span: name.Span}, Database: name.Database})
	}
	p.definition, p.bodyStart = definition, len(p.Statements)
	return true
}

func (p *parser) signature() (parameters []ast.RoutineParameter) {
	p.eachInGroup(func(int) {
		mode := p.word(p.pos)
		p.words("in", "out", "inout")
		name := p.ident().Name
		p.parameters[name] = true
		variable, _ := p.local(name)
		parameters = append(parameters, ast.RoutineParameter{Name: name, Variable: variable, In: mode != "out", Out: mode == "out" || mode == "inout"})
	})
	for {
		switch {
		case p.words("returns"):
			p.dataType()
		case p.words("comment", "charset", "character set", "collate", "sql security", "language"):
			p.pos = min(p.pos+1, p.last())
		case !p.words("unsigned", "signed", "zerofill", "binary", "deterministic", "not deterministic", "contains sql", "no sql", "reads sql data", "modifies sql data"):
			return parameters
		}
	}
}

func (p *parser) isTriggerRow(parts []ast.Ident) bool {
	return p.trigger != nil && len(parts) == 2 && (parts[0].Name == "new" || parts[0].Name == "old")
}

// triggerTable is the trigger's table, as if it stood at span.
func (p *parser) triggerTable(span ast.Span) *ast.Table {
	name := *p.trigger
	name.Span = span
	p.tables = append(p.tables, name)
	return &ast.Table{Span: span, Name: name, TriggerRow: true}
}

// triggerColumn reads NEW.c and OLD.c as (SELECT c FROM the trigger's table).
func (p *parser) triggerColumn(ref *ast.ColumnRef) ast.Expr {
	column := &ast.ColumnRef{Span: ref.Span, Parts: ref.Parts[1:]}
	return &ast.Subquery{Span: ref.Span, Query: &ast.Query{Span: ref.Span, Body: selectFrom(ref.Span, p.triggerTable(ref.Parts[0].Span), column)}}
}
