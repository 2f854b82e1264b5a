package grammar

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// streams has the forms of Flink.
type streams struct{ noExtension }

func (streams) objectWord(p *parser) bool { return p.words("system") }

func (streams) atOtherObject(p *parser) bool { return p.atWords("model") }

func (streams) statement(p *parser, verb string) ast.Statement {
	if verb == "add" || verb == "stop" || verb == "unload" || verb == "use" && p.atWords("modules") {
		return p.inert()
	}
	return nil
}

func (streams) columnOption(p *parser, c *ast.ColumnDef) bool {
	switch {
	case c.Type == nil && p.accept(lex.As):
		c.Generated, c.Virtual = p.expr(), true
	case p.words("metadata"):
		if p.accept(lex.From) {
			p.stringValue()
		}
		c.Virtual = p.words("virtual")
	default:
		return false
	}
	return true
}

func (streams) primary(p *parser) ast.Expr {
	start := p.pos
	if !p.acceptPair(lex.Map, lex.LBracket) {
		return nil
	}
	p.seek(start + 1)
	return p.plainCall(start, "map", p.arrayElements(start).(*ast.Call).Args...)
}

// control passes over the words around the INSERTs of a statement set.
func (streams) control(p *parser) bool {
	if p.words("compile plan", "compile and execute plan") {
		p.words("if not exists")
		p.stringValue()
		p.words("if not exists")
		p.expect(lex.For)
		return true
	}
	if p.atWords("execute") && (p.peek(1) == lex.Insert || p.startsQuery(p.pos+1)) {
		p.next()
		return true
	}
	return p.words("execute statement set begin", "statement set begin", "begin statement set", "end")
}

// likeOptions reads what a LIKE includes and excludes, and reports whether it takes the options.
func (p *parser) likeOptions() bool {
	if p.kind != lex.LParen {
		return true
	}
	ofAll, ofOptions := "", ""
	end := p.afterGroup(p.pos)
	for i := p.pos + 1; i < end; i++ {
		if p.wordAt(i, "all") {
			ofAll = p.lowerAt(i - 1)
		} else if p.wordAt(i, "options") {
			ofOptions = p.lowerAt(i - 1)
		}
	}
	p.skipGroup()
	return cmp.Or(ofOptions, ofAll) != "excluding"
}

// namesConnector reports whether the statement has a connector of its own.
func (p *parser) namesConnector() bool {
	for i := p.first; i < p.pos; i++ {
		if p.textAt(i) == "'connector'" {
			return true
		}
	}
	return false
}

func (streams) tableClause(p *parser, t *ast.CreateTable) bool {
	switch {
	case p.accept(lex.Like):
		model := p.tableName()
		t.Columns = slices.Insert(t.Columns, 0, ast.ColumnDef{Span: model.Span, Like: &model})
		if p.likeOptions() && t.Location == "" && !p.namesConnector() {
			t.OptionsOf = &model
		}
	case p.kind == lex.With && p.peek(1) == lex.LParen:
		p.next()
		open := p.pos
		p.storageOptions(t)
		p.seek(open)
		p.connector(t, p.quotedOptions())
	case p.words("distributed"):
		if p.words("by hash", "by range", "by") {
			p.skipGroup()
		}
	case p.words("freshness", "refresh_mode", "start_mode"):
		p.expect(lex.Eq)
		p.operand()
	default:
		return false
	}
	return true
}

func (streams) alteration(p *parser, a *ast.AlterTable) bool {
	switch {
	case p.words("add distribution", "modify distribution", "drop distribution", "drop watermark", "drop primary key"):
	case p.atWords("modify"), p.atWords("add") && p.peek(1) == lex.LParen:
		adds := p.atWords("add")
		p.next()
		wrapped := p.accept(lex.LParen)
		for more := true; more; more = wrapped && p.accept(lex.Comma) {
			if p.atConstraint() {
				p.constraint(&a.Keys)
				continue
			}
			change := ast.ColumnChange{Kind: ast.AddColumn, Column: p.columnDef(&a.Keys)}
			if !adds {
				change.Kind, change.Old = ast.ModifyColumn, change.Column.Name.Name
			}
			p.position(&change)
			a.Changes = append(a.Changes, change)
		}
		p.accept(lex.RParen)
	case p.peek(1) == lex.LParen && p.words("drop"):
		for _, name := range p.identList() {
			a.Changes = append(a.Changes, ast.ColumnChange{Kind: ast.DropColumn, Old: name.Name})
		}
	default:
		return false
	}
	return true
}

// windowed turns TUMBLE(TABLE t, DESCRIPTOR(ts), ...) and its kin into a query of t with the bounds of each row's window. It returns nil for any other call.
func (p *parser) windowed(start int, call *ast.Call) ast.Relation {
	if !p.has(dialect.Streams) || p.descriptor == nil || !slices.Contains([]string{"tumble", "hop", "cumulate", "session"}, call.Name) {
		return nil
	}
	var rows *ast.Query
	for _, arg := range call.Args {
		if named, ok := arg.(*ast.NamedArgument); ok {
			arg = named.Value
		}
		if table, ok := arg.(*ast.Subquery); ok && rows == nil {
			rows = table.Query
		}
	}
	if rows == nil {
		return nil
	}
	block := p.selectAll(start, &ast.Derived{Span: rows.Span, Query: rows})
	at := p.descriptor.Span
	for _, name := range []string{"window_start", "window_end", "window_time"} {
		bound := &ast.Operation{Span: at, Op: ast.OtherOp(name), Args: []ast.Expr{&ast.ColumnRef{Span: at, Parts: []ast.Ident{*p.descriptor}}}}
		block.Items = append(block.Items, ast.SelectItem{Span: at, Expr: bound, Aliases: []ast.Ident{{Span: at, Name: name}}})
	}
	p.descriptor = nil
	derived := &ast.Derived{Query: &ast.Query{Span: block.Span, Body: block}, Alias: p.alias()}
	derived.Span = p.since(start)
	return derived
}
