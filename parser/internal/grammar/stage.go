package grammar

import (
	"cmp"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// stages has the forms of Snowflake. Those of queries are in variant.go.
type stages struct{}

func (stages) control(p *parser) bool {
	switch {

	case p.words("declare"):
		p.script.declaring = true
		return true
	case p.kind == lex.With && p.peek(2) == lex.As && p.wordAt(p.pos+3, "procedure"): // the CALL follows
		p.next()
		p.scriptProcedure()
		return true
	case p.scriptControl(), p.createsHead():
		return true
	case p.script.declaring, p.words("let"), p.peek(1) == lex.Colon && p.peek(2) == lex.Eq:
		p.scriptVariable()
	case p.scriptStatement():
	case p.accept(lex.Set):
		p.sessionVariables()
	case p.words("open"):
		p.ident()
		if p.accept(lex.Using) {
			p.placeholderValues()
		}
	case p.words("fetch"):
		p.fetchInto()
	case p.peek(1) == lex.LParen && p.words("async"):
		p.wrappedStatement()
	default:
		return false
	}
	p.expect(lex.EOF)
	return true
}

// createsHead reads the start of a definition that holds statements, and reports whether there was one.
// A task, a pipe and an alert are read as the statements that they run.
func (p *parser) createsHead() bool {
	start := p.pos
	if p.words("alter task if exists", "alter task") {
		name := p.routineName()
		if p.words("modify as") {
			p.enterSchemaOf(name)
			return true
		}
	}
	p.seek(start)
	if !p.words("create or replace", "create or alter", "create") {
		return false
	}
	p.words("temporary", "temp")
	p.words("secure")
	switch {
	case p.words("procedure"):
		p.scriptProcedure()
	case p.words("task", "pipe"):
		p.words("if not exists")
		name := p.routineName()
		for p.kind != lex.EOF && !p.accept(lex.As) {
			if !p.words("execute as") {
				p.skipToken()
			}
		}
		p.enterSchemaOf(name)
	case p.words("alert"):
		for p.kind != lex.EOF && !p.words("if") || p.words("not exists") {
			p.skipToken()
		}
		p.test()
		p.expect(lex.Then)
	default:
		p.seek(start)
		return false
	}
	return true
}

// scriptVariable reads the declaration of a variable, a cursor or a result set, or an assignment to one.
func (p *parser) scriptVariable() {
	name := p.ident().Name
	switch {
	case p.words("exception"):
		p.skipOptionalGroup()
		return
	case p.words("cursor for"):
		if p.atQuery() {
			p.Statements = append(p.Statements, p.queryStatement(p.query()))
			p.noteCursor(name, len(p.Statements)-1)
		} else if rows := p.script.cursors[p.ident().Name]; rows != nil {
			p.script.cursors[name] = rows
		}
		return
	case p.kind.IsName() && !p.atWords("default"):
		if p.dataType().Is("resultset") {
			p.script.setCursor(name, nil)
		}
	}
	start := p.pos
	if !p.acceptPair(lex.Colon, lex.Eq) && !p.words("default") {
		p.assignValue(start, []string{name}, p.literal(start, ast.Null, ""))
		return
	}
	p.words("async")
	_, isResultSet := p.script.cursors[name]
	if p.kind != lex.LParen || !isResultSet && !p.wordAt(p.pos+1, "call") && !p.wordAt(p.pos+1, "execute") {
		p.assignValue(p.pos, []string{name}, p.expr())
		return
	}
	p.wrappedStatement()
	p.noteCursor(name, len(p.Statements)-1)
	p.assignValue(start, []string{name}, &ast.Parameter{Span: p.since(start), Name: ast.Placeholder})
}

func (s *script) setCursor(name string, rows *ast.Query) {
	if s.cursors == nil {
		s.cursors = map[string]*ast.Query{}
	}
	s.cursors[name] = rows
}

// noteCursor makes a name stand for the rows of a statement. Those of any but a query are names or counts, and come from no table.
func (p *parser) noteCursor(name string, statement int) {
	rows := p.selectAll(p.pos, &ast.TableFunction{Span: p.since(p.first), Call: p.plainCall(p.first, "result_scan")})
	p.script.setCursor(name, &ast.Query{Span: rows.Span, Body: rows})
	if statement < 0 {
		return
	}
	if query, ok := p.Statements[statement].(*ast.QueryStatement); ok {
		p.script.setCursor(name, query.Query)
	}
}

// wrappedStatement reads a statement in parentheses.
func (p *parser) wrappedStatement() {
	end := int(p.tokens[p.pos].Match)
	p.expect(lex.LParen)
	UpTo(&p.tokens, end, func() {
		p.seek(p.pos)
		if !p.scriptStatement() {
			statement := p.statement()
			p.Statements = append(p.Statements, statement)
		}
	})
	p.seek(p.pos)
	p.expect(lex.RParen)
}

func (p *parser) fetchInto() {
	rows := p.script.cursors[p.ident().Name]
	if rows == nil {
		p.dynamic("this cursor is declared elsewhere, so its rows are not known", "")
	}
	p.expect(lex.Into)
	names := p.scriptAssignees()
	p.Statements = append(p.Statements, &ast.Assign{Header: p.header(), Names: names, Query: rows})
}

// sessionVariables reads what follows SET. Such a variable is read as $name.
func (p *parser) sessionVariables() {
	var names []string
	p.oneOrSeveral(func() { names = append(names, "$"+p.ident().Name) })
	p.expect(lex.Eq)
	if len(names) > 1 {
		p.assignSeveral(names)
	} else {
		p.assignValue(p.pos, names, p.expr())
	}
}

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
		inert.Database = name.Name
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
		if swaps {
			p.copiesSchema(other, name, isSchema)
		}
	}
	return p.inert()
}

// copiesSchema leaves a gap between all the tables of two schemas or databases, since which there are is only known when it runs.
func (p *parser) copiesSchema(from, to ast.TableName, isSchema bool) {
	anyTableOf := func(name ast.TableName) ast.TableName {
		if isSchema {
			return ast.TableName{Span: name.Span, Catalog: name.Database, Database: name.Name, Name: "${table}"}
		}
		return ast.TableName{Span: name.Span, Catalog: name.Name, Database: "${schema}", Name: "${table}"}
	}
	const message = "this copies every table of a schema or a database, and they are not followed one by one"
	p.Diagnostics = append(p.Diagnostics, source.Diagnostic{Severity: source.Warning, Code: source.CodeDynamicSQL, Span: p.since(p.first), Message: message})
	gap := &ast.Failed{Code: source.CodeDynamicSQL, Message: message, Targets: []ast.TableName{anyTableOf(to)}}
	gap.Header = ast.Header{Span: p.since(p.first), Tables: []ast.TableName{anyTableOf(from), anyTableOf(to)}}
	p.Statements = append(p.Statements, gap)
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
			"stage", "streamlit", "tag", "task", "warehouse") || p.atWords("stream") && !p.wordAt(p.first, "create")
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
		SetCollation(t.Columns, p.stringValue())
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

func (p *parser) atStage() bool {
	return p.kind == lex.Variable && p.src[p.tokens[p.pos].Start] == '@'
}

// stagePath reads @db.schema.stage/folder or a URL. A stage is known by its last name, so that each way to qualify it gives one path.
func (p *parser) stagePath() string {
	written := p.textAt(p.pos)
	if p.atStage() {
		p.next()
	} else {
		written = p.path()
	}
	stage, isStage := strings.CutPrefix(written, "@")
	if !isStage {
		return written
	}
	stage, folder, _ := strings.Cut(strings.ReplaceAll(stage, `"`, ""), "/")
	parts := splitName(Fold(stage))
	return strings.TrimSuffix("stage://stage/"+parts[len(parts)-1]+"/"+folder, "/")
}

// stagedFiles reads a stage in FROM, with its options.
func (p *parser) stagedFiles(start int) ast.Relation {
	name := catalog.PathName("", p.stagePath())
	if p.kind == lex.LParen && p.peek(2) == lex.FatArrow {
		p.skipGroup()
	}
	files := &ast.FileRead{Name: ast.TableName{Span: p.since(start), Database: name.Database, Name: name.Table}, Layout: location.Opaque}
	p.tables = append(p.tables, files.Name)
	return p.finishTableFunction(start, &ast.TableFunction{Call: p.plainCall(start, "read_files"), Files: files})
}

// copyStaged reads COPY INTO, in either direction.
func (p *parser) copyStaged() ast.Statement {
	if p.atWords("files") {
		return p.inert()
	}
	p.expect(lex.Into)
	arm, files := &ast.InsertArm{}, &ast.CreateTable{}
	if p.atStage() || p.kind == lex.String {
		arm.Directory = p.stagePath()
	} else {
		arm.Table = new(p.tableName())
		if p.kind == lex.LParen {
			arm.Columns = p.identList()
		}
	}
	switch {
	case !p.accept(lex.From) && arm.Table != nil:
		files.Location = "stage://stage/%" + arm.Table.Name
	case p.kind == lex.LParen && p.opensQuery(p.pos):
		arm.Query = p.parenQuery()
	case arm.Table == nil:
		arm.Query = p.wholeTable()
		arm.Query.Body.(*ast.Select).From.(*ast.Table).Unaliased = true
	default:
		p.oneOrSeveral(func() { files.Location = p.stagePath() })
	}
	for p.kind != lex.EOF {
		switch {
		case p.words("partition by"):
			p.constantExpr()
		case p.peek(1) == lex.Eq:
			p.property(files)
		case !p.accept(lex.Comma):
			p.expectWords("header")
		}
	}
	if arm.Query == nil {
		return &ast.Load{Header: p.header(), Table: *arm.Table, Columns: arm.Columns, Path: files.Location, Layout: files.Layout}
	}
	arm.Span, arm.Layout = p.since(p.first), files.Layout
	return &ast.Insert{Header: p.header(), Arms: []*ast.InsertArm{arm}}
}
