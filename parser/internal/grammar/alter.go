package grammar

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

func (p *parser) drop() ast.Statement {
	p.words("temporary", "materialized", "foreign", "external")
	p.skipObjectWords()
	isStream := p.has(dialect.Stages) && p.words("stream") // which is read as a view
	if !isStream && p.atOtherObject() {
		return p.otherObject()
	}
	if !isStream {
		p.expectWords("table", "view")
	}
	p.words("if exists")
	for more := true; more; more = p.accept(lex.Comma) {
		p.tableName()
	}
	if p.has(dialect.KeyModels) && p.accept(lex.On) { // the table that a rollup belongs to stays
		p.dotted()
	}
	cascade := p.words("cascade")
	if !cascade {
		p.words("purge", "restrict", "force")
	}
	if p.words("for replication", "for metadata replication") {
		p.skipGroup()
	}
	return &ast.Drop{Header: p.header(), Cascade: cascade}
}

func (p *parser) skipObjectWords() {
	for more := true; more; {
		more = p.extension().objectWord(p)
	}
}

func (p *parser) alter() ast.Statement {
	p.words("foreign")
	p.skipObjectWords()
	if p.atOtherObject() {
		return p.otherObject()
	}
	materialized := p.words("materialized")
	p.words("streaming")
	p.expectWords("table", "view")
	p.words("if exists")
	p.skipOnly()
	a := &ast.AlterTable{Name: p.tableName()}
	if p.kind == lex.Partition && p.peek(1) == lex.LParen {
		return p.alterPartition(a.Name) // what changes in one partition leaves the table's columns alone
	}
	switch {
	case p.atWords("with schema"), p.atWords("add schedule"), p.atWords("alter schedule"), p.atWords("drop schedule"), p.atWords("add trigger on"), p.atWords("alter trigger on"):
		return p.inert()
	case p.has(dialect.KeyModels) && p.kind != lex.As && p.kind != lex.LParen:
		return p.modelAlter(a)
	case p.standard() && !p.atHiveAlteration():
		return p.standardAlter(a)
	case p.accept(lex.As) || p.atQuery():
		query := p.query()
		return &ast.CreateView{Header: p.header(), Name: a.Name, Materialized: materialized, Query: query}
	case p.words("exchange"):
		p.partitionSpec()
		p.expectWords("with table")
		from := p.tableName()
		return &ast.CopyTable{Header: p.header(), From: from, To: &a.Name}
	case p.atWords("drop partition") || p.atWords("drop if exists partition"):
		return p.dropPartitions(a.Name)
	case p.atAnyWords("add partition", "add if not exists partition", "recover partitions"):
		inert := p.relocating(ast.Relocation{Table: a.Name})
		inert.Extended = &a.Name
		return inert
	case p.words("rename to"):
		to := p.tableName()
		a.RenameTo = &to
	case !p.columnChanges(a):
		if !p.kind.IsWord() {
			p.unexpected("a change such as ADD COLUMNS")
		}
		return p.relocating(ast.Relocation{Table: a.Name})
	}
	p.words("cascade", "restrict")
	a.Header = p.header()
	return a
}

// columnChanges reads the changes to columns and keys, and reports whether there were any.
func (p *parser) columnChanges(a *ast.AlterTable) bool {
	switch {
	case p.words("add columns", "add column"):
		p.words("if not exists")
		p.addColumns(a)
	case p.words("replace columns"):
		a.Changes = append(a.Changes, ast.ColumnChange{Kind: ast.ClearColumns})
		p.addColumns(a)
	case p.words("drop columns", "drop column"):
		p.words("if exists")
		wrapped := p.accept(lex.LParen)
		for more := true; more; more = p.accept(lex.Comma) {
			a.Changes = append(a.Changes, ast.ColumnChange{Kind: ast.DropColumn, Old: joinNames(p.dotted())})
		}
		if wrapped {
			p.expect(lex.RParen)
		}
	case p.words("rename column"):
		old := joinNames(p.dotted())
		p.expect(lex.To)
		name := p.ident()
		name.Name = old[:strings.LastIndexByte(old, '.')+1] + name.Name
		a.Changes = append(a.Changes, ast.ColumnChange{Kind: ast.ModifyColumn, Old: old, Column: ast.ColumnDef{Span: name.Span, Name: name}})
	case p.words("change column", "change", "alter column", "alter"):
		for more := true; more; more = p.accept(lex.Comma) {
			a.Changes = append(a.Changes, p.modifyColumn(a))
		}
	case p.words("add"):
		return p.addOther(a)
	default:
		return false
	}
	return true
}

// addOther reads a constraint, or a column without the word COLUMN.
func (p *parser) addOther(a *ast.AlterTable) bool {
	switch {
	case p.atConstraint():
		p.constraint(&a.Keys)
	case p.kind == lex.Partition, p.atWords("if not exists"), p.atFragment():
		return false
	default:
		p.addColumns(a)
	}
	return true
}

func (p *parser) addColumns(a *ast.AlterTable) {
	wrapped := p.accept(lex.LParen)
	for more := true; more; more = p.accept(lex.Comma) {
		change := ast.ColumnChange{Kind: ast.AddColumn, Column: p.columnDef(&a.Keys)}
		p.position(&change)
		a.Changes = append(a.Changes, change)
	}
	if wrapped {
		p.expect(lex.RParen)
	}
}

func (p *parser) position(change *ast.ColumnChange) {
	if p.words("after") {
		change.After = p.ident().Name
	} else {
		change.First = p.words("first")
	}
}

// modifyColumn reads Hive's `old new type`, or Spark's `name TYPE type` and its kin.
func (p *parser) modifyColumn(a *ast.AlterTable) ast.ColumnChange {
	start := p.pos
	change := ast.ColumnChange{Kind: ast.ModifyColumn, Old: joinNames(p.dotted()), KeepsNotNull: true}
	c := &change.Column
	c.Name = ast.Ident{Span: p.since(start), Name: change.Old}
	last := p.peek(1) == lex.EOF || p.peek(1) == lex.Comma
	switch {
	case p.words("set not null"):
		c.NotNull = true
	case p.words("drop not null"):
		change.KeepsNotNull = false
	case p.words("drop default", "sync identity"):
	case p.words("set mask", "drop mask", "set tags", "unset tags"):
		p.seek(len(p.tokens) - 1)
	case p.words("set default"):
		c.Defaulted = true
		p.expr()
	case p.peek(1) == lex.String && p.words("comment"):
		c.Comment = p.stringValue()
	case p.atWords("type") && (change.Old != "type" || p.peek(2) == lex.EOF) && !p.wordAt(start-1, "change"):
		p.next()
		c.Type = p.dataType()
	case p.atWords("first") && last, p.atWords("after") && !p.wordAt(start-1, "change"):
	default:
		*c, change.KeepsNotNull = p.columnDef(&a.Keys), false
	}
	p.position(&change)
	c.Span = p.since(start)
	return change
}
