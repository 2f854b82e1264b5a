package mysql

import (
	"slices"

	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/grammar"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// dataStatement reads a query or a change of rows, any of which may start with WITH.
func (p *parser) dataStatement() (statement ast.Statement) {
	verb := p.word(p.pos)
	returning := p.last()
	if verb == "insert" || verb == "replace" || verb == "delete" {
		returning = p.find(p.pos, p.last(), "returning")
	}
	if returning == p.last() {
		return p.withoutReturning()
	}
	grammar.UpTo(&p.tokens, returning, func() { statement = p.withoutReturning() })
	var from ast.Relation
	var where ast.Expr
	switch st := statement.(type) {
	case *ast.Insert:
		from = &ast.Table{Span: st.Arms[0].Table.Span, Name: *st.Arms[0].Table}
	case *ast.Delete:
		from, where = st.From, st.Where
	}
	head := statement.Head()
	head.Span, head.Returning = p.header().Span, grammar.ParseReturning(p.Input, p.tokens, returning, from, where)
	if head.Returning == nil {
		p.pos = returning + 1
		p.unexpected("a list of values")
	}
	return statement
}

func (p *parser) withoutReturning() ast.Statement {
	start := p.pos
	with := p.with()
	verb := p.word(p.pos)
	if verb == "update" || verb == "delete" {
		tables, pos := p.tables, p.pos
		p.tables = nil
		if statement := p.fallback(start, p.last()); statement != nil {
			return statement
		}
		p.tables, p.pos = tables, pos
	}
	switch verb {
	case "insert", "replace":
		return p.insert(with)
	case "update":
		return p.update(with)
	case "delete":
		return p.deleteRows(with)
	}
	query := p.queryAfter(start, with, p.last())
	switch {
	case p.into == nil:
		return &ast.QueryStatement{Header: p.header(), Query: query}
	case p.into.names == nil:
		return &ast.Insert{Header: p.header(), Arms: []*ast.InsertArm{{Span: p.header().Span, Directory: p.into.file, Layout: p.into.layout, Query: query}}}
	}
	for _, name := range p.into.names {
		p.strings[name] = append(p.strings[name], &ast.Subquery{Span: query.Span, Query: query})
	}
	return &ast.Assign{Header: p.header(), Names: p.into.names, Query: query}
}

func (p *parser) passModifiers() {
	p.pos++
	for more := true; more; {
		more = p.words("low_priority", "high_priority", "delayed", "quick", "ignore")
	}
}

func (p *parser) insert(with *ast.With) ast.Statement {
	start := p.pos
	p.passModifiers()
	p.accept(lex.Into)
	arm := &ast.InsertArm{Table: new(p.tableName()), Replaces: p.word(start) == "replace"}
	if p.accept(lex.Partition) {
		p.pos = p.after(p.pos)
	}
	if p.kind() == lex.LParen && !p.opensQuery(p.pos) {
		arm.Columns = p.identList()
	}
	end, at := p.find(p.pos, p.last(), "on duplicate key update"), p.pos
	switch {
	case p.words("values", "value"):
		values := p.values(at, true)
		arm.Query = &ast.Query{Span: values.Span, Body: values}
	case p.accept(lex.Set):
		var row []ast.Expr
		for _, a := range p.assignments(p.find(at, end, "as")) {
			arm.Columns, row = append(arm.Columns, a.Column.Parts[len(a.Column.Parts)-1]), append(row, a.Value)
		}
		arm.Query = &ast.Query{Span: p.since(at), Body: &ast.Values{Span: p.since(at), Rows: [][]ast.Expr{row}}}
	default:
		arm.Query = p.query(end)
	}
	if p.accept(lex.As) {
		p.newRow = &rowAlias{name: p.ident().Name, columns: arm.Columns}
		if p.kind() == lex.LParen {
			p.newRow.aliases = p.identList()
		}
	}
	p.expectEnd(end)
	if p.words("on duplicate key update") {
		arm.OnDuplicate = p.assignments(p.last())
	}
	arm.Span = p.since(start)
	return &ast.Insert{Header: p.header(), With: with, Arms: []*ast.InsertArm{arm}}
}

// rowAlias is MySQL 8's "VALUES (...) AS name (aliases)".
type rowAlias struct {
	name             string
	aliases, columns []ast.Ident
}

// column returns what a name means if it speaks of the row, and otherwise nil.
func (r *rowAlias) column(ref *ast.ColumnRef) ast.Expr {
	if r == nil || len(ref.Parts) > 2 || len(ref.Parts) == 2 && ref.Parts[0].Name != r.name {
		return nil
	}
	name := ref.Parts[len(ref.Parts)-1]
	switch i := slices.IndexFunc(r.aliases, func(alias ast.Ident) bool { return alias.Name == name.Name }); {
	case 0 <= i && i < len(r.columns):
		name.Name = r.columns[i].Name
	case len(ref.Parts) == 1:
		return nil
	}
	return insertedValue(ref.Span, name)
}

func insertedValue(span ast.Span, column ast.Ident) ast.Expr {
	return &ast.Call{Span: span, Name: "values", Args: []ast.Expr{&ast.ColumnRef{Span: column.Span, Parts: []ast.Ident{column}}}}
}

// assignments reads "column = value, ..." from the cursor to end.
func (p *parser) assignments(end int) (list []ast.Assignment) {
	p.eachItem(p.pos, end, func(end int) {
		start := p.pos
		column := p.assignedColumn()
		value := p.expression(end)
		list = append(list, ast.Assignment{Span: p.since(start), Column: column, Value: value})
	})
	return list
}

// assignedColumn reads a name and the = or := after it.
func (p *parser) assignedColumn() *ast.ColumnRef {
	start := p.pos
	column := &ast.ColumnRef{Parts: p.dotted()}
	column.Span = p.since(start)
	p.accept(lex.Colon)
	p.expect(lex.Eq)
	return column
}

func (p *parser) update(with *ast.With) ast.Statement {
	update := &ast.Update{With: with}
	end := p.blockEnd(p.last())
	p.withPiece("", p.pos, end, func(tree tidb.StmtNode) {
		n := tree.(*tidb.UpdateStmt)
		p.passModifiers()
		update.From = p.relation(n.TableRefs.TableRefs)
		p.passClosers()
		for _, a := range n.List {
			p.pos++ // SET, or a comma
			start := p.pos
			column, value := p.assignedColumn(), p.expr(a.Expr)
			update.Set = append(update.Set, ast.Assignment{Span: p.since(start), Column: column, Value: value})
		}
		update.Where = p.expr(n.Where)
	})
	update.Ordering = p.ordering(p.last())
	p.expectEnd(p.last())
	update.Header = p.header()
	return update
}

func (p *parser) deleteRows(with *ast.With) ast.Statement {
	del := &ast.Delete{With: with}
	end := p.blockEnd(p.last())
	p.withPiece("", p.pos, end, func(tree tidb.StmtNode) {
		n := tree.(*tidb.DeleteStmt)
		p.passModifiers()
		p.accept(lex.From)
		if n.IsMultiTable {
			p.eachItem(p.pos, p.find(p.pos, end, "from", "using"), func(int) { del.Targets = append(del.Targets, p.qualifiedName()) })
			p.pos++
		}
		del.Partial = p.find(p.pos, end, "partition") < p.find(p.pos, end, "where")
		del.From = p.relation(n.TableRefs.TableRefs)
		del.Where = p.expr(n.Where)
	})
	del.Ordering = p.ordering(p.last())
	p.expectEnd(p.last())
	del.Header = p.header()
	return del
}
