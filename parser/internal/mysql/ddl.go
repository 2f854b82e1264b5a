package mysql

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
	"github.com/bloodline-sql/bloodline/parser/internal/grammar"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// object moves the cursor past CREATE or ALTER, the words that qualify it, and the kind of object, which it returns.
func (p *parser) object() (kind string, temporary bool) {
	for p.pos++; ; {
		switch {
		case p.words("temporary"):
			temporary = true
		case p.words("or replace", "aggregate", "online", "ignore", "sql security definer", "sql security invoker"):
		case p.words("algorithm"):
			p.pos += 2
		case p.words("definer"):
			p.pos = p.find(min(p.pos+2, p.last()), p.last(), "sql", "view", "procedure", "function", "trigger", "event")
		default:
			p.pos++
			return p.word(p.pos - 1), temporary
		}
	}
}

var otherObjects = words("database schema index unique fulltext spatial user role server tablespace logfile undo resource sequence instance procedure function event")

func (p *parser) create() {
	switch kind, temporary := p.object(); kind {
	case "table":
		p.createTable(temporary)
	case "view":
		p.createView()
	case "function":
		p.loadableFunction()
	default:
		p.otherObject(kind)
	}
}

func (p *parser) otherObject(kind string) {
	if !otherObjects[kind] {
		p.pos = min(p.pos-1, p.last())
		p.unexpected("TABLE, VIEW or another kind of object")
	}
	if kind == "database" || kind == "schema" {
		p.databaseStatement()
	} else {
		p.inert()
	}
}

// databaseStatement passes over the rest of a statement about a database, but keeps its name.
func (p *parser) databaseStatement() {
	p.words("if not exists", "if exists")
	p.refuseStatements(p.first+1, p.last())
	inert := &ast.Inert{Header: p.header(), Verb: p.word(p.first), Collation: p.defaultCollation()}
	if p.pos < p.last() && p.kind().IsName() {
		inert.Database = p.ident().Name
	}
	p.add(inert)
}

func (p *parser) defaultCollation() *ast.DefaultCollation {
	return grammar.DefaultCollation(&p.Input, p.tokens[p.first:])
}

func (p *parser) createView() {
	p.words("if not exists")
	view := &ast.CreateView{Name: p.tableName()}
	if p.kind() == lex.LParen {
		for _, name := range p.identList() {
			view.Columns = append(view.Columns, ast.ColumnDef{Span: name.Span, Name: name})
		}
	}
	p.expect(lex.As)
	view.Query = p.query(p.find(p.pos, p.last(), "with check option", "with cascaded check", "with local check"))
	view.Header = p.header()
	p.add(view)
}

func (p *parser) createTable(temporary bool) {
	t := &ast.CreateTable{Temporary: temporary, IfNotExists: p.words("if not exists"), Name: p.tableName()}
	t.Replaces, p.foreignKeys = p.word(p.first+2) == "replace", nil
	switch {
	case p.kind() == lex.LParen && p.kindAt(p.pos+1) == lex.Like:
		p.pos += 2
		t.Like = new(p.tableName())
		p.expect(lex.RParen)
	case p.accept(lex.Like):
		t.Like = new(p.tableName())
	case p.kind() == lex.LParen && !p.opensQuery(p.pos):
		p.eachInGroup(func(end int) {
			if !p.constraint(&t.Keys, end) {
				t.Columns = append(t.Columns, p.columnDef(&t.Keys, end).Column)
			}
		})
	}
	p.tableOptions(t)
	if p.kind() != lex.EOF {
		p.accept(lex.As)
		t.Query = p.query(p.last())
	}
	t.Header, t.ForeignKeys = p.header(), p.foreignKeys
	p.add(t)
}

// notOptions are the words that show that a table's definition is not MySQL's, or that the next statement has begun.
var notOptions = words("partitioned stored clustered location tblproperties insert create drop alter update delete truncate use lock")

// tableOptions reads up to the end, or to the query.
func (p *parser) tableOptions(t *ast.CreateTable) {
	for {
		switch kind := p.kind(); {
		case kind == lex.EOF, kind == lex.As, kind == lex.Select, kind == lex.Table, p.opensQuery(p.pos), kind == lex.With && p.word(p.pos+1) != "system":
			return
		case notOptions[p.word(p.pos)], p.spells(p.pos, "row format") > 0:
			p.unexpected("an option of the table, or the end of the statement")
		case p.words("comment"):
			p.accept(lex.Eq)
			if p.accept(lex.String) {
				t.Comment = lex.Unquote(p.text(p.pos-1), true)
			}
		case p.words("collate"):
			p.accept(lex.Eq)
			grammar.SetCollation(t, p.aliasName().Name)
		case p.words("connection"):
			p.accept(lex.Eq)
			if p.accept(lex.String) {
				p.federate(t, lex.Unquote(p.text(p.pos-1), true))
			}
		case p.atUnion():
			t.Parents = p.union()
		case p.words("partition by range", "partition by list"):
			p.words("columns")
			span := p.partitionSpan()
			t.PartitionBy = p.columnsIn(t, p.pos, p.after(p.pos))
			for i := range t.PartitionBy {
				t.PartitionBy[i].SpanDays = span
			}
		default:
			p.pos = p.after(p.pos)
		}
	}
}

// federate ties a FEDERATED table to the one at the end of mysql://host/database/table or server/table. Nothing else of that is kept.
func (p *parser) federate(t *ast.CreateTable, connection string) {
	parts := strings.Split(strings.ToLower(connection[strings.LastIndexByte(connection, '@')+1:]), "/")
	remote := ast.TableName{Span: t.Name.Span, Database: "${database}", Name: t.Name.Name}
	if last := len(parts) - 1; last > 0 {
		remote.Name = parts[last]
	}
	if strings.Contains(connection, "://") && len(parts) > 2 {
		remote.Database = parts[len(parts)-2]
	}
	grammar.TieToRemote(t, remote, location.Inherited)
}

func (p *parser) atUnion() bool {
	next := p.kindAt(p.pos + 1)
	return p.word(p.pos) == "union" && (next == lex.Eq || next == lex.LParen)
}

// union reads the tables whose rows a MERGE table has.
func (p *parser) union() (members []ast.TableName) {
	p.pos++
	p.accept(lex.Eq)
	p.eachInGroup(func(int) { members = append(members, p.tableName()) })
	return members
}

// columnsIn finds the columns of a table in a range of tokens.
func (p *parser) columnsIn(t *ast.CreateTable, start, end int) (columns []ast.ColumnDef) {
	for p.pos = start; p.pos < end; {
		if !p.kind().IsName() || p.kindAt(p.pos+1) == lex.LParen {
			p.pos++
			continue
		}
		name := p.ident()
		same := func(c ast.ColumnDef) bool { return c.Name.Name == name.Name }
		if slices.ContainsFunc(t.Columns, same) && !slices.ContainsFunc(columns, same) {
			columns = append(columns, ast.ColumnDef{Span: name.Span, Name: name})
		}
	}
	return columns
}

// constraint reads a key, an index or a check up to end, and reports whether there was one.
func (p *parser) constraint(keys *[][]string, end int) bool {
	if p.words("constraint") {
		p.pos = p.find(p.pos, end, "primary", "unique", "foreign", "check")
	}
	if p.words("foreign key") {
		for p.pos < end && p.kind() != lex.LParen {
			p.pos++
		}
		columns := p.keyColumns()
		p.expectWords("references")
		p.foreignKey(columns)
		return true
	}
	primary := p.words("primary key")
	if !primary && !p.words("unique") {
		return p.words("key", "index", "fulltext", "spatial", "check", "period for")
	}
	for p.pos < end && p.kind() != lex.LParen {
		p.pos++
	}
	var key []string
	plain := true
	p.eachInGroup(func(int) {
		plain = plain && p.kind().IsName()
		if plain {
			key = append(key, p.ident().Name)
		}
	})
	if plain {
		*keys = grammar.AddKey(*keys, key, primary)
	}
	return true
}

var commonTypes = words("int integer bigint smallint tinyint varchar char text decimal float double date datetime timestamp json")

// selfFillingTypes have a default without saying so. That of timestamp depends on the server's settings.
var selfFillingTypes = words("serial enum timestamp")

// columnDef reads a column up to end, with the place that ALTER gives it.
func (p *parser) columnDef(keys *[][]string, end int) (change ast.ColumnChange) {
	c := &change.Column
	c.Span = p.span(p.pos, end)
	parts := p.dotted()
	c.Defaulted = selfFillingTypes[p.word(p.pos)]
	c.Name, c.Type = parts[len(parts)-1], p.dataType()
	for p.pos < end {
		switch {
		case p.words("default", "auto_increment", "generated"):
			c.Defaulted = true
		case p.words("not null"):
			c.NotNull = true
		case p.words("primary key", "key"):
			*keys, c.NotNull = grammar.AddKey(*keys, []string{c.Name.Name}, true), true
		case p.words("unique key", "unique"):
			*keys = grammar.AddKey(*keys, []string{c.Name.Name}, false)
		case p.words("comment"):
			p.expect(lex.String)
			c.Comment = lex.Unquote(p.text(p.pos-1), true)
		case p.kind() == lex.As && p.kindAt(p.pos+1) == lex.LParen:
			p.pos++
			c.Generated = p.expression(p.after(p.pos))
		case p.words("collate"):
			c.Type = grammar.Collated(c.Type, p.aliasName().Name)
		case p.words("references"):
			p.foreignKey([]string{c.Name.Name})
		case p.words("first"):
			change.First = true
		case p.words("after"):
			change.After = p.ident().Name
		case p.kind() == lex.Lt, commonTypes[p.word(p.pos+1)] && p.kind().IsName() && p.tokens[p.pos].Flags&lex.LineStart != 0:
			p.unexpected(`","`)
		default:
			p.pos = p.after(p.pos)
		}
	}
	return change
}

func (p *parser) alter() {
	switch kind, _ := p.object(); kind {
	case "view":
		p.createView()
	case "table":
		p.alterTable()
	default:
		p.otherObject(kind)
	}
}

func (p *parser) alterTable() {
	p.words("if exists")
	a := &ast.AlterTable{Name: p.tableName()}
	p.refuseStatements(p.pos, p.last())
	if p.words("exchange partition") {
		p.pos++
		p.expectWords("with table")
		other := p.tableName()
		p.add(&ast.CopyTable{Header: p.header(), From: other, To: &a.Name})
		p.add(&ast.CopyTable{Header: p.header(), From: a.Name, To: &other})
		return
	}
	if p.words("drop partition", "truncate partition") {
		p.add(&ast.Inert{Header: p.header(), Verb: "alter", Purge: grammar.NamedPurge(p.header(), a.Name)})
		return
	}
	p.foreignKeys = nil
	p.eachItem(p.pos, p.last(), func(end int) { p.change(a, end) })
	a.Header, a.ForeignKeys, a.Collation = p.header(), p.foreignKeys, p.defaultCollation()
	if a.Changes == nil && a.Keys == nil && a.ForeignKeys == nil && a.Attaches == nil && a.RenameTo == nil {
		p.add(&ast.Inert{Header: a.Header, Verb: "alter", Collation: a.Collation})
	} else {
		p.add(a)
	}
}

// change reads one of the changes of an ALTER TABLE.
func (p *parser) change(a *ast.AlterTable, end int) {
	add := func(end int) {
		if !p.constraint(&a.Keys, end) {
			a.Changes = append(a.Changes, p.columnDef(&a.Keys, end))
		}
	}
	switch verb := p.word(p.pos); {
	case p.words("add partition", "add system", "drop index", "drop key", "drop primary", "drop foreign", "drop check", "drop constraint", "rename index", "rename key"):
	case p.words("add column", "add"):
		p.words("if not exists")
		if p.kind() == lex.LParen {
			p.eachInGroup(add)
		} else {
			add(end)
		}
	case p.words("drop column", "drop"):
		p.words("if exists")
		a.Changes = append(a.Changes, ast.ColumnChange{Kind: ast.DropColumn, Old: p.ident().Name})
	case p.words("modify column", "modify", "change column", "change"):
		p.words("if exists")
		old := p.ident().Name
		if verb == "modify" {
			p.pos--
		}
		change := p.columnDef(&a.Keys, end)
		change.Kind, change.Old = ast.ModifyColumn, old
		a.Changes = append(a.Changes, change)
	case p.words("rename column"):
		old := p.ident().Name
		p.expect(lex.To)
		name := p.ident()
		a.Changes = append(a.Changes, ast.ColumnChange{Kind: ast.ModifyColumn, Old: old, Column: ast.ColumnDef{Span: name.Span, Name: name}, KeepsNotNull: true})
	case p.words("alter column", "alter") && p.word(p.pos+1) == "set" && p.word(p.pos+2) == "default":
		name := p.ident()
		column := ast.ColumnDef{Span: name.Span, Name: name, Defaulted: true}
		a.Changes = append(a.Changes, ast.ColumnChange{Kind: ast.ModifyColumn, Old: name.Name, Column: column, KeepsNotNull: true})
		p.pos = end
	case p.words("rename to", "rename as", "rename"):
		a.RenameTo = new(p.tableName())
	default:
		for p.pos < end && !p.atUnion() {
			p.pos = p.after(p.pos)
		}
		if p.pos < end {
			for _, member := range p.union() {
				a.Attaches = append(a.Attaches, ast.Inheritance{Parent: a.Name, Child: member})
			}
		}
	}
}

func (p *parser) rename() {
	p.pos++
	if !p.words("table", "tables") {
		p.inert()
		return
	}
	p.eachItem(p.pos, p.last(), func(end int) {
		start := p.pos
		p.tables = nil
		a := &ast.AlterTable{Name: p.tableName()}
		p.expect(lex.To)
		a.RenameTo = new(p.tableName())
		p.expectEnd(end)
		a.Header = ast.Header{Span: p.since(start), Tables: p.tables}
		p.add(a)
	})
}

func (p *parser) drop() {
	p.pos++
	p.words("temporary")
	if p.words("database", "schema") {
		p.databaseStatement()
		return
	}
	if !p.words("table", "tables", "view") {
		p.inert()
		return
	}
	p.words("if exists")
	p.eachItem(p.pos, p.last(), func(end int) {
		p.tableName()
		p.words("restrict", "cascade")
		p.expectEnd(end)
	})
	p.add(&ast.Drop{Header: p.header()})
}
