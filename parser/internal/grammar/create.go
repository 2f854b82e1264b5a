package grammar

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

func (p *parser) create() ast.Statement {
	replaces := p.wordAt(p.pos-1, "replace") || p.atWords("or replace")
	p.words("or replace", "or refresh", "active")
	var temporary, global, materialized, external bool
	for {
		if statement := p.extension().create(p, temporary); statement != nil {
			return statement
		}
		switch {
		case p.words("temporary", "temp", "volatile"):
			temporary = true
		case p.words("global"):
			global = true
		case p.words("materialized"):
			materialized, p.inPipeline = true, p.Dialect.Grammar.Pipelines
		case p.words("streaming", "live", "incremental"):
			p.inPipeline = true
		case p.words("external"):
			external = true
		case p.words("transactional", "managed", "remote", "private", "local", "unlogged", "foreign", "or alter"):
		case p.extension().objectWord(p):
		case p.words("recursive view"):
			return p.recursiveView(temporary)
		case p.accept(lex.Table):
			return p.createTable(&ast.CreateTable{Temporary: temporary, External: external, Replaces: replaces})
		case p.accept(lex.View):
			view := p.createView()
			view.Temporary, view.Materialized = temporary, materialized
			if global && !p.standard() {
				view.Name.Database = "global_temp"
			}
			return view
		case p.words("function", "macro"):
			return p.createFunction(temporary)
		case p.words("scheduled query"):
			for p.kind != lex.EOF && (p.kind != lex.As || !p.startsStatementAt(p.pos+1)) {
				p.next()
			}
			p.expect(lex.As)
			p.enter()
			return p.statement()
		case p.Dialect.Grammar.QuotedBodies && p.words("trigger", "constraint trigger"):
			return p.createTrigger()
		case p.Dialect.Routines.Triggers && p.words("rule"):
			return p.createRule()
		case p.atOtherObject():
			return p.otherObject()
		case p.words("flow"):
			return p.createFlow()
		default:
			p.unexpected("TABLE, VIEW or another kind of object")
		}
	}
}

func (p *parser) startsStatementAt(i int) bool {
	return p.kindAt(i).IsWord() && (p.startsQuery(i) || startsStatement(p.textAt(i)))
}

// atOtherObject reports whether the cursor is at a kind of object that holds no rows.
func (p *parser) atOtherObject() bool {
	if !p.kind.IsWord() {
		return false
	}
	switch p.lowerAt(p.pos) {
	case "database", "schema", "namespace", "catalog", "function", "macro", "procedure", "index", "role", "resource", "trigger", "pool",
		"user", "group", "application", "connector", "dataconnector", "scheduled", "variable", "volume", "widget",
		"bloomfilter", "share", "location", "stats", "connection", "storage", "recipient", "provider":
		return true
	case "unique", "type", "domain", "sequence", "extension", "aggregate", "operator", "cast", "collation", "conversion", "language", "policy",
		"publication", "subscription", "server", "statistics", "tablespace", "text", "event", "access", "default", "data", "rule", "routine",
		"system", "large", "owned", "transform", "trusted", "procedural", "datashare", "library", "masking", "rls", "identity":
		return p.standard() || p.extension().atOtherObject(p)
	}
	return p.extension().atOtherObject(p)
}

func (p *parser) createTable(t *ast.CreateTable) ast.Statement {
	t.IfNotExists = p.words("if not exists")
	t.Name = p.tableName()
	t.IfNotExists = t.IfNotExists || p.has(dialect.Stages) && p.words("if not exists")
	t.Temporary = t.Temporary || p.Dialect.Lexing.HashNames && strings.HasPrefix(t.Name.Name, "#")
	if p.standard() {
		p.borrowedColumns(t)
	}
	if p.kind == lex.LParen && !p.opensQuery(p.pos) {
		p.tableElements(t)
	}
	switch {
	case !p.has(dialect.Streams) && p.accept(lex.Like):
		if p.peek(2) == lex.String && p.words("file") || p.peek(1) == lex.String {
			p.next()
			p.stringValue()
		} else {
			like := p.tableName()
			t.Like = &like
		}
	case p.words("shallow clone", "deep clone", "clone") || p.has(dialect.NestedData) && p.words("copy"):
		t.Query = p.wholeTable()
		p.tableOption(false)
	}
	p.tableClauses(t)
	if t.External && p.has(dialect.Stages) { // it holds each row of the files
		t.Columns = slices.Insert(t.Columns, 0, ast.ColumnDef{Name: ast.Ident{Span: t.Name.Span, Name: "value"}, Type: &ast.Type{Name: "variant"}, Virtual: true})
	}
	if p.accept(lex.As) || p.atQuery() {
		if p.atWords("execute") {
			p.dynamic("the query is one that PREPARE has named", "")
		}
		t.Query = p.query()
		p.words("with data", "with no data")
		p.distribution()
	} else if p.kind == lex.Like && t.Like == nil && t.Columns == nil && p.standard() {
		p.next()
		t.Like = new(p.tableName())
	}
	t.Header, t.ForeignKeys, t.Defaults = p.header(), p.foreignKeys, p.defaults
	if t.Like == nil || t.Query == nil {
		return t
	}
	// The model gives the columns, and the query the rows.
	arm := &ast.InsertArm{Span: t.Span, Table: &t.Name, Query: t.Query}
	t.Query = nil
	p.Statements = append(p.Statements, t)
	return &ast.Insert{Header: t.Header, Arms: []*ast.InsertArm{arm}}
}

func (p *parser) tableElements(t *ast.CreateTable) {
	p.expect(lex.LParen)
	for more := p.kind != lex.RParen || !p.standard(); more; more = p.accept(lex.Comma) {
		switch {
		case p.kind == lex.RParen && (p.has(dialect.NestedData) || p.has(dialect.KeyModels)): // after a last comma
		case p.kind == lex.RParen && p.followsValue(): // a loop builds the list, and which round is its last is not known
			t.Open = true
		case p.atConstraint():
			p.constraint(&t.Keys)
		case p.standard() && p.accept(lex.Like):
			model := p.tableName()
			t.Columns = append(t.Columns, ast.ColumnDef{Span: model.Span, Like: &model})
			p.skipItem()
		default:
			t.Columns = p.columnDefs.Append(t.Columns, p.columnDef(&t.Keys))
		}
	}
	p.expect(lex.RParen)
}

// followsValue reports whether a variable's value ends before this token, so that the file has other text there.
func (p *parser) followsValue() bool {
	written := p.tokenSpan(p.pos).Start - p.tokenSpan(p.pos-1).End
	return written != p.tokens[p.pos].Start-p.tokens[p.pos-1].End
}

func (p *parser) atConstraint() bool {
	if p.kind != lex.Word {
		return false
	}
	switch p.lowerAt(p.pos) {
	case "constraint":
		return p.peek(2).IsWord() && !p.wordAt(p.pos+2, "comment")
	case "watermark", "period":
		return p.peek(1) == lex.For
	case "index":
		return p.has(dialect.KeyModels) && (p.peek(2) == lex.LParen && p.peek(3) != lex.Number || p.peek(1) == lex.LParen)
	case "primary", "foreign":
		return p.wordAt(p.pos+1, "key")
	case "unique", "check", "exclude":
		return p.peek(1) == lex.LParen || p.peek(1) == lex.Using || p.peek(1) == lex.Nulls
	}
	return false
}

func (p *parser) constraint(keys *[][]string) {
	if p.words("constraint") {
		p.ident()
	}
	if primary := p.words("primary key"); (primary || p.words("unique")) && p.kind == lex.LParen {
		var key []string
		for _, column := range p.identList() {
			key = append(key, column.Name)
		}
		*keys = AddKey(*keys, key, primary)
	}
	if p.Dialect.Routines.Triggers && p.words("foreign key") {
		columns := p.keyColumns()
		p.expectWords("references")
		p.foreignKey(columns)
	}
	for p.kind != lex.Comma && p.kind != lex.RParen && p.kind != lex.EOF {
		if p.kind == lex.LParen {
			p.skipGroup()
		} else {
			p.next()
		}
	}
}

// AddKey adds a key to a table's keys, of which the primary one is first.
func AddKey(keys [][]string, key []string, primary bool) [][]string {
	if primary {
		return append([][]string{key}, keys...)
	}
	return append(keys, key)
}

// columnDef reads a name, then a type if there is one, then options.
func (p *parser) columnDef(keys *[][]string) ast.ColumnDef {
	start := p.pos
	parts := p.dotted()
	c := p.columnDefs.Put(ast.ColumnDef{Name: parts[0]})
	c.Name.Span, c.Name.Name = p.since(start), joinNames(parts)
	if p.kind.IsName() && !p.atColumnOption() {
		c.Defaulted = p.atAnyWords("serial", "bigserial", "smallserial", "serial2", "serial4", "serial8")
		c.Type = p.dataType()
	}
	for more := true; more && p.kind.IsWord(); {
		c.Defaulted = c.Defaulted || p.atAnyWords("default", "generated", "identity", "autoincrement", "auto_increment")
		more = p.columnOption(c, keys)
	}
	c.Span = p.since(start)
	return *c
}

// atColumnOption reports whether the word after a column's name starts an option, and so is no type.
func (p *parser) atColumnOption() bool {
	switch {
	case p.atWords("comment"):
		return p.peek(1) == lex.String
	case !p.standard():
		return false
	}
	return p.kind == lex.With || p.kind == lex.As || p.wordAt(p.pos+1, "policy") || p.peek(1) == lex.LParen && p.atAnyWords("options", "tag")
}

func (p *parser) columnOption(c *ast.ColumnDef, keys *[][]string) bool {
	switch {
	case p.extension().columnOption(p, c):
	case p.words("comment"):
		c.Comment = p.stringOrVariable()
	case p.acceptPair(lex.Not, lex.Null):
		c.NotNull = !p.words("disable", "not enforced")
	case p.words("default"):
		p.columnDefault(c.Name)
	case p.words("generated always as identity", "generated by default as identity"):
		p.skipOptionalGroup()
	case p.words("generated always as"):
		c.Generated = p.parenthesisedExpr()
	case p.words("primary key"):
		*keys = AddKey(*keys, []string{c.Name.Name}, true)
	case p.words("unique"):
		*keys = AddKey(*keys, []string{c.Name.Name}, false)
	case p.words("check"):
		p.skipGroup()
	case p.Dialect.Routines.Triggers && p.words("references"):
		p.foreignKey([]string{c.Name.Name})
	case p.words("constraint", "references", "mask"):
		p.dotted()
		p.skipOptionalGroup()
	case p.words("using columns"):
		p.skipGroup()
	default:
		return p.words("null", "enable", "disable", "validate", "novalidate", "rely", "norely", "enforced", "not enforced") || p.standardColumnOption(c)
	}
	return true
}

// columnDefault reads the value after DEFAULT.
func (p *parser) columnDefault(column ast.Ident) {
	start := p.pos
	found := ast.ColumnDefault{Column: column, Value: p.operand()}
	end := p.pos
	for p.seek(start); p.pos < end; {
		if !p.kind.IsName() || p.peek(1) != lex.LParen && p.peek(1) != lex.Dot {
			p.next()
			continue
		}
		name := p.builtinName(p.dotted())
		if p.kind == lex.LParen && !p.Dialect.Routines.IsBuiltin(name) {
			found.Calls = append(found.Calls, name)
		}
	}
	p.seek(end)
	if found.Calls != nil {
		p.defaults = append(p.defaults, found)
	}
}

func (p *parser) parenthesisedExpr() ast.Expr {
	p.expect(lex.LParen)
	e := p.expr()
	p.expect(lex.RParen)
	return e
}

// tableClauses reads how a table or view is partitioned and stored, in any order.
func (p *parser) tableClauses(t *ast.CreateTable) {
	for p.kind.IsWord() {
		switch {
		case p.extension().tableClause(p, t):
		case p.standard() && p.standardTableClause(t), p.refreshClause():
		case p.words("comment"):
			t.Comment = p.stringOrVariable()
		case p.words("partitioned by spec", "partitioned by", "partitioned on"):
			t.PartitionBy = p.partitionColumns()
		case p.words("clustered by", "clustered on", "sorted by", "sorted on", "distributed on"):
			p.skipGroup()
		case p.words("partition by"):
			// Kudu's partitions are spread over servers, and are nothing that a query names.
			for p.kind != lex.EOF && !p.atWords("stored as") && !p.atWords("comment") {
				if p.kind == lex.LParen {
					p.skipGroup()
				} else {
					p.next()
				}
			}
			if p.kind == lex.EOF {
				p.unexpected("STORED AS KUDU")
			}
		case p.words("cluster by"):
			if !p.words("auto", "none") {
				p.skipGroup()
			}
		case p.accept(lex.Into):
			p.next()
			p.expectWords("buckets")
		case p.words("skewed by"):
			p.skipGroup()
			p.expect(lex.On)
			p.skipGroup()
		case p.words("default collation"):
			SetCollation(t, joinNames(p.dotted()))
		case p.words("lifecycle"):
			if !p.accept(lex.String) && !p.accept(lex.Number) {
				p.dotted()
			}
		case p.words("disable rewrite", "with schema binding", "with schema compensation", "with schema evolution", "with schema type evolution"):
		case !p.storageClause(t):
			return
		}
	}
}

func (p *parser) partitionColumns() []ast.ColumnDef {
	p.expect(lex.LParen)
	var columns []ast.ColumnDef
	for more := true; more; more = p.accept(lex.Comma) {
		if p.peek(1) != lex.LParen || p.atIdentifierClause() {
			columns = append(columns, p.columnDef(new([][]string)))
			continue
		}
		start := p.pos
		transform := p.ident().Name
		for _, arg := range p.arguments(start, transform).Args {
			if ref, ok := arg.(*ast.ColumnRef); ok {
				columns = append(columns, ast.ColumnDef{Span: p.since(start), Name: ref.Parts[0], SpanDays: transformSpans[strings.TrimSuffix(transform, "s")]})
			}
		}
	}
	p.expect(lex.RParen)
	return columns
}

func (p *parser) createView() *ast.CreateView {
	view := &ast.CreateView{IfNotExists: p.words("if not exists")}
	view.Name = p.tableName()
	var clauses ast.CreateTable
	if p.kind == lex.LParen && !p.opensQuery(p.pos) {
		p.tableElements(&clauses)
	}
	at := p.pos
	p.tableClauses(&clauses)
	view.Columns, view.Comment, view.PartitionBy = clauses.Columns, clauses.Comment, clauses.PartitionBy
	if p.words("as replica of") {
		view.Query = p.wholeTable()
		view.Header = p.header()
		return view
	}
	if p.kind != lex.EOF || p.kindAt(at) != lex.Using {
		if !p.atQuery() {
			p.expect(lex.As)
		}
		view.Query = p.query()
		p.words("with data", "with no data", "with check option", "with local check option", "with cascaded check option", "with no schema binding")
	} else {
		view.Location, view.Layout = clauses.Location, clauses.Layout
	}
	view.Header = p.header()
	return view
}

func (p *parser) cache() ast.Statement {
	p.words("lazy")
	if !p.accept(lex.Table) {
		p.expectWords("select", "metadata")
		return p.inert()
	}
	name := p.tableName()
	if p.words("options") {
		p.skipGroup()
	}
	if !p.accept(lex.As) && !p.atQuery() {
		return p.inert()
	}
	query := p.query()
	return &ast.CreateView{Header: p.header(), Name: name, Temporary: true, Query: query}
}

// transformSpans has the days that a partition covers under each of Iceberg's coarse transforms.
var transformSpans = map[string]int{"week": 7, "month": 31, "quarter": 92, "year": 366}
