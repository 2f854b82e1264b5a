package grammar

import (
	"cmp"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// This file reads what Snowflake adds to the definition of a table.

func (stages) objectWord(p *parser) bool {
	if p.peek(1) == lex.Table && p.words("dynamic", "iceberg", "hybrid", "event", "external") {
		return true
	}
	return p.words("secure", "transient", "read only", "interactive", "versioned", "force")
}

func (stages) atOtherObject(p *parser) bool {
	isClass := p.peek(1) == lex.Dot // as in CREATE SNOWFLAKE.ML.FORECAST
	return isClass || p.wordAt(p.pos+1, "integration") || p.wordAt(p.pos+1, "policy") || p.wordAt(p.pos+2, "integration") || p.wordAt(p.pos+2, "policy") ||
		p.atAnyWords("account", "alert", "agent", "budget", "compute pool", "contact", "cortex", "dbt", "failover", "file format",
			"forecast", "anomaly_detection", "experiment", "mcp", "online", "postgres instance", "workspace", "git", "image", "listing",
			"model", "network", "notebook", "organization", "pipe", "replication", "secret", "semantic", "service", "session", "snapshot",
			"snowflake intelligence", "stage", "streamlit", "tag", "task", "warehouse") || p.atWords("stream") && !p.wordAt(p.first, "create")
}

// governance passes over a policy, tags or contacts, and reports whether there were any.
func (p *parser) governance() bool {
	start := p.pos
	p.accept(lex.With)
	switch {
	case p.words("tag", "contact", "entity key", "allowed join keys", "data metric function"):
	case p.words("masking policy", "projection policy", "row access policy", "aggregation policy", "join policy", "storage lifecycle policy"):
		p.dotted()
		p.words("using", "on")
	default:
		p.seek(start)
		return false
	}
	if !p.opensQuery(p.pos) {
		p.skipOptionalGroup()
	}
	return true
}

func (stages) columnOption(p *parser, c *ast.ColumnDef) bool {
	switch {
	case p.governance():
	case p.accept(lex.As):
		c.Generated, c.Virtual = p.operand(), true
	case p.words("autoincrement", "identity"):
		p.skipOptionalGroup()
	case p.words("start with", "start", "increment by", "increment"):
		p.accept(lex.Eq)
		p.unary()
	case p.acceptPair(lex.Collate, lex.String):
		if c.Type != nil {
			c.Type = Collated(c.Type, strings.Trim(p.textAt(p.pos-1), `'`))
		}
	default:
		return p.words("order", "noorder", "foreign key")
	}
	return true
}

func (stages) tableClause(p *parser, t *ast.CreateTable) bool {
	switch {
	case p.governance(), p.words("copy grants", "copy tags", "require user", "copy session"), stages{}.tableOption(p):
	case p.kind == lex.With && p.peek(2) == lex.Eq:
		p.next()
	case p.peek(1) == lex.Eq:
		p.property(t)
	case p.words("cluster by linear", "cluster by"): // its keys decide which rows are stored together, as those of partitions do
		for _, key := range p.arguments(p.pos, "").Args {
			p.partitionBy(t, key)
		}
	case p.words("immutable where", "frozen where"):
		p.skipGroup()
	case p.words("partition by"):
		t.PartitionBy = p.partitionColumns()
	case p.words("using template"):
		t.Open = true
		p.constantExpr()
	case p.words("backfill from"):
		p.tableName()
	case p.words("execute as user", "use secondary roles", "on", "attributes", "primary key"):
		p.oneOrSeveral(func() { p.variableNames() })
	default:
		return false
	}
	if p.kind == lex.Comma && p.peek(2) == lex.Eq {
		p.next()
	}
	if t.Columns == nil && p.kind == lex.LParen && !p.opensQuery(p.pos) {
		p.tableElements(t)
	}
	return true
}

// property reads name = value. It keeps only what bears on files and comments, since some values are secrets.
func (p *parser) property(t *ast.CreateTable) {
	name := p.ident().Name
	p.expect(lex.Eq)
	switch {
	case name == "comment":
		t.Comment = p.stringOrVariable()
	case name == "location":
		t.Location = p.stagePath()
	case (name == "default_ddl_collation" || name == "iceberg_default_ddl_collation") && p.kind == lex.String:
		SetCollation(t, p.stringValue())
	case p.kind == lex.LParen && (name == "file_format" || name == "stage_file_format"):
		open := p.pos
		p.skipGroup()
		t.Layout = p.fileFormat(open)
	case p.kind == lex.LParen:
		p.skipGroup()
	case p.kind.IsName():
		p.dotted()
		p.accept(lex.Percent)
	default:
		p.accept(lex.Minus)
		p.skipToken()
	}
}

// fileFormat finds the layout in the options from a token to the cursor.
func (p *parser) fileFormat(open int) (layout ast.Layout) {
	delimiter := ""
	for i := open; i+2 < p.pos; i++ {
		switch {
		case p.wordAt(i, "type"):
			layout = location.LayoutOf(strings.ToLower(strings.Trim(p.textAt(i+2), `'"`)))
		case p.wordAt(i, "field_delimiter") && p.kindAt(i+2) == lex.String:
			delimiter = lex.StringValue(p.textAt(i+2), &p.Dialect.Lexing)
		}
	}
	layout.Delimiter = cmp.Or(delimiter, layout.Delimiter)
	return layout
}

func (stages) alteration(p *parser, a *ast.AlterTable) bool {
	switch {
	case p.words("swap with"):
		other := p.tableName()
		p.Statements = append(p.Statements, &ast.CopyTable{Header: p.header(), From: other, To: &a.Name}, &ast.CopyTable{Header: p.header(), From: a.Name, To: &other})
	case p.words("add column if not exists", "add column"), p.atWords("add") && p.peek(1) == lex.LParen && p.words("add"):
		p.oneOrSeveral(func() { p.addColumn(a) })
		for p.kind == lex.Comma && !p.wordAt(p.pos+1, "add") {
			p.next()
			p.words("column")
			p.words("if not exists")
			p.addColumn(a)
		}
	case p.words("drop column if exists", "drop column"):
		p.dropColumns(a)
	case p.atWords("add") || p.atWords("drop"):
		p.next()
		if p.atAnyWords("row access policy", "all row access", "search optimization", "clustering key", "primary key", "foreign key", "unique", "data metric",
			"files", "partition", "storage lifecycle", "constraint") && !p.atConstraint() || p.wordAt(p.pos-1, "drop") && p.atConstraint() {
			return true
		}
		if p.wordAt(p.pos-1, "drop") {
			p.dropColumns(a)
			return true
		}
		if p.atConstraint() {
			p.constraint(&a.Keys)
			return true
		}
		for more := true; more; more = p.accept(lex.Comma) {
			p.addColumn(a)
		}
	case p.words("alter", "modify") && !p.atWords("constraint"):
		p.oneOrSeveral(func() { p.retypeColumn(a) })
	case len(a.Changes) > 0 && p.kindAt(p.pos-1) == lex.Comma && p.atWords("column"):
		p.retypeColumn(a)
	default:
		return false
	}
	return true
}

func (p *parser) addColumn(a *ast.AlterTable) {
	a.Changes = append(a.Changes, ast.ColumnChange{Kind: ast.AddColumn, Column: p.columnDef(&a.Keys)})
}

func (p *parser) dropColumns(a *ast.AlterTable) {
	for more := true; more; more = p.accept(lex.Comma) {
		p.words("drop column", "column")
		p.oneOrSeveral(func() { a.Changes = append(a.Changes, ast.ColumnChange{Kind: ast.DropColumn, Old: p.ident().Name}) })
	}
}

// retypeColumn reads one action on a column, of which only a new type bears on lineage.
func (p *parser) retypeColumn(a *ast.AlterTable) {
	p.words("column")
	name := p.ident()
	if p.words("set data type", "type") || p.kind == lex.Word && !p.atAnyWords("drop", "unset", "comment") {
		column := ast.ColumnDef{Span: name.Span, Name: name, Type: p.dataType()}
		a.Changes = append(a.Changes, ast.ColumnChange{Kind: ast.ModifyColumn, Old: name.Name, Column: column})
	}
	p.skipItem()
}
