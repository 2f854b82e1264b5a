package grammar

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// This file has the DDL that PostgreSQL, Trino, Databricks and their kin add to Hive's.

// borrowedColumns reads PARTITION OF parent or OF type, after which a list only has constraints.
func (p *parser) borrowedColumns(t *ast.CreateTable) {
	switch {
	case p.words("partition of"):
		t.Parents, t.Partition = append(t.Parents, p.tableName()), true
		p.skipOptionalGroup()
		p.partitionBounds()
	case p.words("of"):
		p.dotted()
		p.skipOptionalGroup()
	}
}

func (p *parser) partitionBounds() {
	if p.words("default") {
		return
	}
	p.expectWords("for values")
	for p.words("in", "from", "to", "with") {
		p.skipGroup()
	}
}

// standardColumnOption reads one of the options that have no bearing on lineage, or a collation, and reports whether there was one.
func (p *parser) standardColumnOption(c *ast.ColumnDef) bool {
	switch {
	case !p.standard():
		return false
	case p.accept(lex.Collate):
		collation := p.builtinName(p.dotted())
		if c.Type != nil {
			c.Type = Collated(c.Type, collation)
		}
	case p.words("encode", "compression", "storage", "match", "using index tablespace", "initially"):
		p.next()
	case p.words("on delete", "on update"):
		p.expectWords("no action", "restrict", "cascade", "set null", "set default")
		p.skipOptionalGroup()
	case p.words("with options", "identity", "options", "include", "with"):
		p.skipOptionalGroup()
	default:
		return p.words("stored", "virtual", "deferrable", "not deferrable", "no inherit", "distkey", "sortkey", "nulls not distinct", "nulls distinct")
	}
	return true
}

// standardTableClause reads a clause after a table's columns, and reports whether there was one.
func (p *parser) standardTableClause(t *ast.CreateTable) bool {
	switch {
	case p.words("inherits"):
		p.expect(lex.LParen)
		for more := true; more; more = p.accept(lex.Comma) {
			t.Parents = append(t.Parents, p.tableName())
		}
		p.expect(lex.RParen)
	case p.words("partition by range", "partition by list", "partition by hash"):
		t.PartitionBy = p.partitionKeys()
	case p.words("server"):
		p.next()
		p.words("options")
		p.foreignOptions(t)
	case p.words("tablespace", "diststyle", "backup", "encode", "auto refresh", "security"):
		p.next()
	case p.words("table properties"):
		p.storageOptions(t)
	case p.words("distkey", "sortkey", "compound sortkey", "interleaved sortkey"):
		if !p.words("auto") {
			p.skipGroup()
		}
	case p.words("grace period"):
		p.operand()
	default:
		return p.words("on commit drop", "on commit delete rows", "on commit preserve rows", "without oids", "with oids") || p.distribution()
	}
	return true
}

// distribution passes over Greenplum's DISTRIBUTED BY, and reports whether there was one.
func (p *parser) distribution() bool {
	if p.words("distributed by") {
		p.skipGroup()
		return true
	}
	return p.words("distributed randomly", "distributed replicated")
}

// partitionKeys gives the keys of PARTITION BY that are plain columns. A filter on any other prunes nothing that can be told.
func (p *parser) partitionKeys() (columns []ast.ColumnDef) {
	p.expect(lex.LParen)
	for more := true; more; more = p.accept(lex.Comma) {
		if p.kind.IsName() && p.peek(1) != lex.LParen && p.peek(1) != lex.Dot {
			name := p.ident()
			columns = append(columns, ast.ColumnDef{Span: name.Span, Name: name})
		}
		p.skipItem()
	}
	p.expect(lex.RParen)
	return columns
}

// partitionArray reads the ['dt', 'day(ts)'] of Trino's partitioned_by or partitioning.
func (p *parser) partitionArray() (columns []ast.ColumnDef) {
	for more := p.accept(lex.LBracket); more && p.kind == lex.String; more = p.accept(lex.Comma) {
		span, name := p.tokenSpan(p.pos), p.stringValue()
		transform, arguments, isTransform := strings.Cut(name, "(")
		days := 0
		if isTransform {
			days = transformSpans[strings.ToLower(transform)]
			name, _, _ = strings.Cut(arguments, ",")
		}
		columns = append(columns, ast.ColumnDef{Span: span, Name: ast.Ident{Span: span, Name: Fold(strings.Trim(name, `") `))}, SpanDays: days})
	}
	return columns
}

// refreshClause passes over what Databricks says of a table's schedule and row filter, and reports whether there was any.
func (p *parser) refreshClause() bool {
	switch {
	case p.words("schedule refresh every", "schedule every"):
		p.number()
		p.ident()
	case p.words("schedule refresh cron", "schedule cron"):
		p.stringValue()
		if p.words("at time zone") {
			p.stringValue()
		}
	case p.words("trigger on update"):
		if p.words("at most every") {
			p.operand()
		}
	case p.words("with row filter"):
		p.dotted()
		p.expect(lex.On)
		p.skipGroup()
	case p.words("refresh policy"):
		p.expectWords("auto", "incremental strict", "incremental", "full")
	default:
		return p.words("with metrics")
	}
	return true
}

// recursiveView reads CREATE RECURSIVE VIEW, which is a view of a recursive CTE of its own name.
func (p *parser) recursiveView(temporary bool) ast.Statement {
	view := p.createView()
	if view.Query == nil {
		p.unexpected("a query")
	}
	at := view.Query.Span
	cte := &ast.CTE{Span: at, Name: ast.Ident{Span: view.Name.Span, Name: view.Name.Name}, Query: view.Query}
	for _, column := range view.Columns {
		cte.Columns = append(cte.Columns, column.Name)
	}
	self := &ast.Table{Span: view.Name.Span, Name: ast.TableName{Span: view.Name.Span, Name: view.Name.Name}}
	view.Temporary = temporary
	view.Query = &ast.Query{Span: at, With: &ast.With{Span: at, Recursive: true, CTEs: []*ast.CTE{cte}}, Body: p.selectAll(p.first, self)}
	return view
}

// atHiveAlteration reports whether the cursor is at a form of ALTER TABLE that Athena or Redshift takes from Hive.
func (p *parser) atHiveAlteration() bool {
	hiveForms := []string{"as", "add columns", "replace columns", "change", "add partition", "add if not exists partition",
		"drop partition", "drop if exists partition", "set location", "set tblproperties"}
	return p.atAnyWords(hiveForms...)
}

// standardAlter reads the actions of an ALTER TABLE or ALTER VIEW.
func (p *parser) standardAlter(a *ast.AlterTable) ast.Statement {
	p.accept(lex.Star)
	if p.words("append from") {
		from := p.tableName()
		p.skipItem()
		return &ast.CopyTable{Header: p.header(), From: from, To: &a.Name}
	}
	start, detaches := p.pos, p.atWords("detach partition")
	if !p.kind.IsWord() {
		p.unexpected("a change such as ADD COLUMN")
	}
	for more := true; more; more = p.accept(lex.Comma) {
		p.alteration(a)
		p.skipItem()
	}
	end := p.pos
	p.seek(start)
	inert := p.inert() // it finds a statement that lacks its semicolon
	inert.Retention = p.retention
	if detaches {
		inert.Purge = NamedPurge(inert.Header, a.Name)
	}
	a.ForeignKeys, a.Defaults, a.Collation = p.foreignKeys, p.defaults, inert.Collation
	if len(a.Changes)+len(a.Keys)+len(a.ForeignKeys)+len(a.Defaults)+len(a.Attaches) == 0 && a.RenameTo == nil {
		return inert
	}
	p.seek(end)
	a.Header = p.header()
	return a
}

// alteration reads as much of one action as bears on the table's columns, keys or name.
func (p *parser) alteration(a *ast.AlterTable) {
	switch {
	case p.extension().alteration(p, a):
	case p.words("rename constraint", "drop constraint", "alter constraint", "alter distkey", "alter diststyle", "alter sortkey", "alter encode"):
	case p.words("rename to"):
		to := p.tableName()
		if to.Database == "" && p.Dialect.Grammar.RenameKeepsDatabase {
			to.Catalog, to.Database = a.Name.Catalog, a.Name.Database
		}
		a.RenameTo = &to
	case p.words("set schema"):
		schema := p.ident()
		a.RenameTo = &ast.TableName{Span: schema.Span, Catalog: a.Name.Catalog, Database: schema.Name, Name: a.Name.Name}
	case p.words("attach partition"):
		a.Attaches = append(a.Attaches, ast.Inheritance{Parent: a.Name, Child: p.tableName(), Partition: true})
	case p.words("inherit"):
		a.Attaches = append(a.Attaches, ast.Inheritance{Parent: p.tableName(), Child: a.Name})
	case p.words("add column if not exists", "add if not exists", "add column", "add"):
		if p.atConstraint() {
			p.constraint(&a.Keys)
			return
		}
		change := ast.ColumnChange{Kind: ast.AddColumn, Column: p.columnDef(&a.Keys)}
		p.position(&change)
		a.Changes = append(a.Changes, change)
	case p.words("drop column if exists", "drop if exists", "drop column", "drop"):
		column := joinNames(p.dotted())
		a.Changes = append(a.Changes, ast.ColumnChange{Kind: ast.DropColumn, Old: column})
		if p.words("cascade") {
			a.Cascades = append(a.Cascades, column)
		}
	case p.words("rename column if exists", "rename column", "rename"):
		old := joinNames(p.dotted())
		p.expect(lex.To)
		name := p.ident()
		name.Name = old[:strings.LastIndexByte(old, '.')+1] + name.Name
		a.Changes = append(a.Changes, ast.ColumnChange{Kind: ast.ModifyColumn, Old: old, Column: ast.ColumnDef{Span: name.Span, Name: name}, KeepsNotNull: true})
	case p.words("alter column if exists", "alter column", "alter") && p.kind.IsName():
		p.alterColumn(a)
	}
}

// alterColumn reads a change to a column's type, its default or its NOT NULL.
func (p *parser) alterColumn(a *ast.AlterTable) {
	start := p.pos
	name := ast.Ident{Name: joinNames(p.dotted())}
	name.Span = p.since(start)
	change := ast.ColumnChange{Kind: ast.ModifyColumn, Old: name.Name, Column: ast.ColumnDef{Span: name.Span, Name: name}, KeepsNotNull: true}
	column := &change.Column
	switch {
	case p.words("set default"):
		column.Defaulted = true
		if p.Dialect.Grammar.QuotedBodies {
			p.columnDefault(name)
		}
	case p.words("add generated"):
		column.Defaulted = true
	case p.words("set not null"):
		column.NotNull = true
	case p.words("drop not null"):
		change.KeepsNotNull = false
	case p.words("set data type", "type"):
		column.Type = p.dataType()
		if p.kind == lex.Collate && !p.extension().columnOption(p, column) {
			p.standardColumnOption(column)
		}
		p.conversion(start, a.Name, name)
	default:
		return
	}
	a.Changes = append(a.Changes, change)
}

// conversion reads the USING of a change of type. One that is more than a cast of the column is an update of it.
func (p *parser) conversion(start int, table ast.TableName, column ast.Ident) {
	if !p.words("using") {
		return
	}
	if p.wordAt(p.pos, column.Name) && p.textAt(p.pos+1) == "::" && p.peek(3) == lex.EOF {
		return
	}
	set := ast.Assignment{Column: &ast.ColumnRef{Span: column.Span, Parts: []ast.Ident{column}}, Value: p.expr()}
	set.Span = p.since(start)
	p.Statements = append(p.Statements, &ast.Update{Header: p.header(), From: &ast.Table{Span: table.Span, Name: table}, Set: []ast.Assignment{set}})
}
