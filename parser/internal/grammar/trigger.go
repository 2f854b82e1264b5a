package grammar

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// createTrigger reads a trigger of PostgreSQL as a call of its function on each row of its table, which is both NEW and OLD.
// It defines one routine for each event, with that call as its body.
func (p *parser) createTrigger() ast.Statement {
	trigger := p.aliasName().Name
	events := p.triggerEvents()
	start := p.pos
	table := p.tableName()
	for p.kind != lex.EOF && !p.words("execute function", "execute procedure") {
		p.next()
	}
	at := p.pos
	name := p.builtinName(p.dotted())
	p.skipGroup()
	row := func() ast.Expr { return p.operation(at, ast.OpRow, &ast.Star{Span: p.since(at)}) }
	block := p.selectAll(start, &ast.Table{Span: table.Span, Name: table, TriggerRow: true})
	block.Items = []ast.SelectItem{{Span: p.since(at), Expr: p.plainCall(at, name, row(), row())}}
	call := &ast.QueryStatement{Header: p.header(), Query: &ast.Query{Span: block.Span, Body: block}}
	for _, event := range events {
		p.Statements = append(p.Statements, &ast.CreateRoutine{
			Header: ast.Header{Span: call.Span}, Name: table, Trigger: trigger, Kind: event, Block: true, Body: []ast.Statement{call},
		})
	}
	return call
}

// triggerEvents reads up to a trigger's table.
func (p *parser) triggerEvents() (events []ast.RoutineKind) {
	for p.kind != lex.EOF && !p.accept(lex.On) {
		switch {
		case p.words("insert"):
			events = append(events, ast.InsertTrigger)
		case p.words("update"):
			events = append(events, ast.UpdateTrigger)
		case p.words("delete", "truncate"):
			events = append(events, ast.DeleteTrigger)
		default:
			p.next()
		}
	}
	slices.Sort(events)
	return slices.Compact(events)
}

// isTrigger reports whether it is a trigger's function, whose result only says whether the change goes on.
func (b *body) isTrigger() bool { return b.routine != nil && b.routine.ForTriggers }

// noteSetsNew notes an assignment to a name, if that is NEW or one of its columns in a trigger's function.
func (b *body) noteSetsNew(name []ast.Ident) {
	if !b.isTrigger() || name[0].Name != "new" {
		return
	}
	column := "*"
	if len(name) > 1 {
		column = name[1].Name
	}
	if !slices.Contains(b.routine.SetsNew, column) {
		b.routine.SetsNew = append(b.routine.SetsNew, column)
	}
}
