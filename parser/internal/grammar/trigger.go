package grammar

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// createTrigger reads a trigger of PostgreSQL as a call of its function on each row of its table, which is both NEW and OLD.
// It defines one routine for each event, with that call as its body.
func (p *parser) createTrigger() ast.Statement {
	trigger := p.aliasName().Name
	events := p.triggerEvents(lex.On)
	start := p.pos
	table := p.tableName()
	for p.kind != lex.EOF && !p.words("execute function", "execute procedure") {
		if p.words("new table as", "new table", "old table as", "old table") {
			p.transitionTable(start, table)
		} else {
			p.next()
		}
	}
	return p.defineTrigger(trigger, table, events, p.triggerCall(start, &ast.Table{Span: table.Span, Name: table, TriggerRow: true}))
}

// defineTrigger adds a routine for each event, and gives back their body.
func (p *parser) defineTrigger(trigger string, table ast.TableName, events []ast.RoutineKind, call ast.Statement) ast.Statement {
	for _, event := range events {
		p.Statements = append(p.Statements, &ast.CreateRoutine{
			Header: ast.Header{Span: call.Head().Span}, Name: table, Trigger: trigger, Kind: event, Block: true, Body: []ast.Statement{call},
		})
	}
	return call
}

// transitionTable reads the name under which a trigger's function sees the changed rows, as a view of their table.
func (p *parser) transitionTable(start int, table ast.TableName) {
	name := p.ident()
	rows := p.selectColumns(start, table, nil)
	p.Statements = append(p.Statements, &ast.CreateView{Header: p.header(), Name: ast.TableName{Span: name.Span, Name: name.Name}, Query: rows})
}

// triggerCall reads the function that a trigger runs on its rows.
func (p *parser) triggerCall(start int, rows *ast.Table) ast.Statement {
	at := p.pos
	name := p.builtinName(p.dotted())
	if strings.HasPrefix(name, "tsvector_update_trigger") {
		return p.searchVectorUpdate(at, rows)
	}
	p.skipGroup()
	return p.callOnRows(start, at, name, rows)
}

// callOnRows is a query that passes each row to a function, as both NEW and OLD. The function's name starts at the token at.
func (p *parser) callOnRows(start, at int, name string, rows *ast.Table) ast.Statement {
	row := func() ast.Expr { return p.operation(at, ast.OpRow, &ast.Star{Span: p.since(at)}) }
	block := p.selectAll(start, rows)
	block.Items = []ast.SelectItem{{Span: p.since(at), Expr: p.plainCall(at, name, row(), row())}}
	return &ast.QueryStatement{Header: p.header(), Query: &ast.Query{Span: block.Span, Body: block}}
}

// searchVectorUpdate reads the arguments of the built-in trigger that fills a tsvector: its column, a configuration, and the columns of text.
func (p *parser) searchVectorUpdate(start int, rows *ast.Table) ast.Statement {
	var columns []ast.Expr
	p.expect(lex.LParen)
	for more := true; more; more = p.accept(lex.Comma) {
		name := ast.Ident{Span: p.tokenSpan(p.pos)}
		if p.kind == lex.String {
			name.Name = p.stringValue()
		} else {
			name.Name = joinNames(p.dotted())
		}
		columns = append(columns, &ast.ColumnRef{Span: name.Span, Parts: []ast.Ident{name}})
	}
	if len(columns) < 3 {
		p.unexpected("a column of text")
	}
	p.expect(lex.RParen)
	vector := p.plainCall(start, "to_tsvector", p.plainCall(start, "concat", columns[2:]...))
	set := ast.Assignment{Span: p.since(start), Column: columns[0].(*ast.ColumnRef), Value: vector}
	return &ast.Update{Header: p.header(), From: rows, Set: []ast.Assignment{set}}
}

// triggerEvents reads up to and past the keyword before a trigger's or a rule's table.
func (p *parser) triggerEvents(keyword lex.Kind) (events []ast.RoutineKind) {
	for p.kind != lex.EOF && !p.accept(keyword) {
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
