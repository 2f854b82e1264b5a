package grammar

import (
	"cmp"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// stages has the forms of Snowflake. Those of queries are in variant.go, and scripts, tables and files have their own stage_*.go.
type stages struct{}

func (stages) statement(p *parser, verb string) ast.Statement {
	switch verb {
	case "copy":
		return p.copyStaged()
	case "call":
		return p.callStaged()
	case "use":
		return p.useStaged()
	case "show", "desc", "describe", "list", "ls":
		p.script.lists = true
		return p.inert()
	case "put", "get", "rm", "unset", "execute":
		return p.inert()
	case "alter":
		if p.atAnyWords("database", "schema") {
			return p.alterSchema()
		}
	}
	return nil
}

// callStaged reads CALL, whose result may go into a variable. The method of a model is called as a function is.
func (p *parser) callStaged() ast.Statement {
	var call ast.Statement
	if start := p.pos; p.atMethod() {
		query := p.selectValues(start, p.primary())
		call = &ast.QueryStatement{Header: p.header(), Query: query}
	} else {
		call = p.callProcedure()
	}
	if p.accept(lex.Into) {
		p.scriptAssignees()
	}
	return call
}

// useStaged reads USE. A database is a catalog here, and starts in its default schema.
func (p *parser) useStaged() ast.Statement {
	if p.peek(1) != lex.EOF && p.atAnyWords("role", "warehouse", "secondary") {
		return p.inert()
	}
	isSchema := p.peek(1) != lex.EOF && p.words("schema")
	if p.peek(1) != lex.EOF {
		p.words("database")
	}
	return p.useOf(p.routineName(), isSchema)
}

func (p *parser) useOf(name ast.TableName, isSchema bool) *ast.Use {
	use := &ast.Use{Header: p.header(), Catalog: name.Database, Database: name.Name, Guessed: name.Guessed}
	if !isSchema && name.Database == "" {
		use.Catalog, use.Database = name.Name, p.Dialect.Names.DefaultDatabase
	}
	if p.searchPath != nil {
		use.Catalog = cmp.Or(use.Catalog, p.searchPath.Catalog)
	}
	p.searchPath = use
	return use
}

// enterSchemaOf has the bare names in the body of a task or a procedure looked for in its own schema, until leaveSchema.
func (p *parser) enterSchemaOf(name ast.TableName) {
	if name.Database != "" {
		at := source.Span{Start: p.since(p.first).End, End: p.since(p.first).End}
		p.Statements = append(p.Statements, &ast.Use{Header: ast.Header{Span: at}, Catalog: name.Catalog, Database: name.Database})
		p.script.away = true
	}
}

func (p *parser) leaveSchema() {
	p.script.away = false
	end := p.tokenSpan(len(p.tokens) - 1)
	p.Statements = append(p.Statements, &ast.Use{Header: ast.Header{Span: end}})
	if p.searchPath != nil {
		restored := *p.searchPath
		restored.Header = ast.Header{Span: end}
		p.Statements = append(p.Statements, &restored)
	}
}

// createSchema reads CREATE SCHEMA or CREATE DATABASE, which also makes the new one current.
func (p *parser) createSchema() ast.Statement {
	isSchema := p.wordAt(p.pos-1, "schema")
	p.words("if not exists")
	name := p.routineName()
	if p.words("clone") {
		p.copiesSchema(p.routineName(), name, isSchema)
	}
	inert := p.inert()
	if isSchema {
		inert.Catalog, inert.Database = name.Database, name.Name
	} else {
		inert.Catalog = name.Name
	}
	p.Statements = append(p.Statements, inert)
	use := p.useOf(name, isSchema)
	use.Start = use.End
	return use
}

func (p *parser) alterSchema() ast.Statement {
	isSchema := p.atWords("schema")
	p.next()
	p.words("if exists")
	name := p.routineName()
	if p.words("swap with", "rename to") {
		swaps, other := p.wordAt(p.pos-1, "with"), p.routineName()
		p.copiesSchema(name, other, isSchema)
		switch {
		case swaps:
			p.copiesSchema(other, name, isSchema)
		case isSchema:
			return p.renamedDatabase(name, other)
		default:
			return p.aboutCatalog(name, other.Name)
		}
	}
	return p.inert()
}

func (stages) create(p *parser, temporary bool) ast.Statement {
	switch {
	case p.atWords("database role"):
		return p.inert()
	case p.words("schema", "database"):
		return p.createSchema()
	case p.words("function", "data metric function", "aggregate function"):
		return p.scriptFunction(&ast.CreateRoutine{Temporary: temporary})
	case p.words("masking policy", "row access policy", "aggregation policy", "projection policy", "join policy"):
		return p.scriptFunction(&ast.CreateRoutine{}) // it may read tables
	case p.words("stream"):
		return p.createStream()
	case p.words("dynamic table", "dynamic iceberg table", "cortex search service"):
		return p.createDynamic()
	}
	return nil
}

// createDynamic reads a dynamic table as a materialized view.
func (p *parser) createDynamic() ast.Statement {
	table := p.createTable(&ast.CreateTable{}).(*ast.CreateTable)
	if p.atWords("refresh using") {
		p.dynamic("a dynamic table that is refreshed by a statement of its own is not followed", "")
	}
	if table.Query == nil {
		return table
	}
	return &ast.CreateView{
		Header: table.Header, Name: table.Name, Materialized: true, IfNotExists: table.IfNotExists,
		Columns: table.Columns, Comment: table.Comment, Query: table.Query, PartitionBy: table.PartitionBy,
	}
}

// createStream reads a stream as a view of its table, with the columns that say how each row changed.
func (p *parser) createStream() ast.Statement {
	view := &ast.CreateView{IfNotExists: p.words("if not exists"), Name: p.tableName()}
	for p.kind != lex.EOF && p.kind != lex.On && !p.atWords("clone") {
		p.skipToken()
	}
	isClone := p.words("clone")
	if !isClone && !p.words("on table", "on view", "on external table", "on dynamic table", "on event table") {
		return p.inert()
	}
	view.Query = p.wholeTable()
	block := view.Query.Body.(*ast.Select)
	for _, name := range []string{"metadata$action", "metadata$isupdate", "metadata$row_id"} {
		if !isClone {
			change := &ast.Operation{Span: view.Name.Span, Op: ast.OtherOp(name)}
			block.Items = append(block.Items, ast.SelectItem{Span: change.Span, Expr: change, Aliases: []ast.Ident{{Span: change.Span, Name: name}}})
		}
	}
	view.Header = p.inert().Header
	return view
}
