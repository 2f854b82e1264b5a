package grammar

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// nestedData has the forms of BigQuery.
type nestedData struct{}

func (nestedData) control(p *parser) bool {
	switch {
	case p.scriptControl(), p.scriptStatement():
		return true
	case p.words("create procedure", "create or replace procedure"):
		p.scriptProcedure()
		return true
	case p.words("declare"):
		p.declareVariables()
	case p.atWords("set") && strings.HasPrefix(p.textAt(p.pos+1), "@@"):
		return false
	case p.acceptPair(lex.Set, lex.LParen):
		names := p.variableNames()
		p.expect(lex.RParen)
		p.expect(lex.Eq)
		p.assignSeveral(names)
	case p.accept(lex.Set):
		names := p.variableNames()
		p.expect(lex.Eq)
		p.assignValue(p.pos, names, p.expr())
	default:
		return false
	}
	p.expect(lex.EOF)
	return true
}

func (p *parser) declareVariables() {
	names := p.variableNames()
	if !p.atWords("default") {
		p.dataType()
	}
	start := p.pos
	var value ast.Expr = p.literal(start, ast.Null, "")
	if p.words("default") {
		value = p.expr()
	}
	p.assignValue(start, names, value)
}

func (nestedData) statement(p *parser, verb string) ast.Statement {
	switch {
	case verb == "export" && p.words("data"):
		files := &ast.CreateTable{}
		p.tableClauses(files)
		p.expect(lex.As)
		arm := &ast.InsertArm{Directory: files.Location, Layout: files.Layout, Query: p.query(), Overwrite: true}
		arm.Span = p.since(p.first)
		return &ast.Insert{Header: p.header(), Arms: []*ast.InsertArm{arm}}
	case verb == "export":
		return p.inert()
	case verb == "load":
		return p.loadData()
	case verb == "set":
		return p.systemVariable()
	}
	return nil
}

// systemVariable reads SET @@name = value. Two of them choose where bare names are looked for.
func (p *parser) systemVariable() ast.Statement {
	name, start := strings.ToLower(p.textAt(p.pos)), p.pos+2
	if name != "@@dataset_id" && name != "@@dataset_project_id" {
		return p.inert()
	}
	p.next()
	p.expect(lex.Eq)
	value, known := p.constantString(p.expr())
	if !known {
		value = "${" + name[2:] + "}"
	}
	part := p.TableName(p.since(start), []ast.Ident{{Name: Fold(value)}})
	use := &ast.Use{Database: part.Name}
	if name == "@@dataset_project_id" {
		use = &ast.Use{Catalog: part.Name, Database: cmp.Or(p.searchPath, &ast.Use{}).Database}
	}
	use.Header, p.searchPath = p.header(), use
	return use
}

// loadData reads LOAD DATA, which makes its table if it lists columns.
func (p *parser) loadData() ast.Statement {
	p.expectWords("data into", "data overwrite")
	load := &ast.Load{Overwrite: p.wordAt(p.pos-1, "overwrite")}
	table := &ast.CreateTable{IfNotExists: true, Temporary: p.words("temp table", "temporary table"), Name: p.tableName()}
	if p.kind == lex.LParen {
		p.tableElements(table)
	}
	if p.words("overwrite partitions", "partitions") {
		load.Overwrite = false
		p.skipGroup()
	}
	p.tableClauses(table)
	p.expectWords("from files")
	files := &ast.CreateTable{}
	p.optionList(files)
	p.tableClauses(files)
	load.Header, load.Table, load.Path, load.Layout = p.header(), table.Name, files.Location, files.Layout
	if table.Columns != nil || table.Temporary {
		table.Header = p.header()
		p.Statements = append(p.Statements, table)
	}
	return load
}

func (nestedData) create(p *parser, temporary bool) ast.Statement {
	switch {
	case p.words("function", "aggregate function"):
		return p.scriptFunction(&ast.CreateRoutine{Temporary: temporary})
	case p.words("table function"):
		return p.scriptFunction(&ast.CreateRoutine{Temporary: temporary, Kind: ast.TableRoutine})
	case p.words("model"):
		return p.createModel()
	case p.words("row access policy"):
		return p.rowAccessPolicy()
	}
	return nil
}

// createModel reads a model as a table of the rows that it is trained on.
func (p *parser) createModel() ast.Statement {
	model := &ast.CreateTable{IfNotExists: p.words("if not exists"), Name: p.tableName()}
	for p.kind != lex.EOF && !p.accept(lex.As) {
		p.skipToken()
	}
	if p.kind != lex.EOF {
		model.Query = p.query()
	}
	model.Header = p.header()
	return model
}

// rowAccessPolicy reads a policy as the query that its filter is.
func (p *parser) rowAccessPolicy() ast.Statement {
	p.words("if not exists")
	p.ident()
	p.expect(lex.On)
	start, table := p.pos, p.tableName()
	if p.words("grant to") {
		p.skipGroup()
	}
	p.expectWords("filter using")
	query := p.selectValues(start, p.parenthesised())
	query.Body.(*ast.Select).From = &ast.Table{Span: table.Span, Name: table}
	return &ast.QueryStatement{Header: p.header(), Query: query}
}

// skipToken passes over one token, or a pair of parentheses.
func (p *parser) skipToken() {
	switch p.kind {
	case lex.LParen:
		p.skipGroup()
	case lex.Unclosed:
		p.unexpected("the end of the statement")
	default:
		p.next()
	}
}

func (nestedData) objectWord(p *parser) bool { return p.words("snapshot") }

func (nestedData) atOtherObject(p *parser) bool {
	return p.atAnyWords("search index", "vector index", "capacity", "reservation", "assignment", "model", "row access policy", "all row access policies",
		"table function", "project", "organization", "bi_capacity", "data_policy", "property graph")
}

func (nestedData) columnOption(p *parser, c *ast.ColumnDef) bool {
	switch {
	case p.words("options"):
		var options ast.CreateTable
		p.optionList(&options)
		c.Comment = options.Comment
	case p.acceptPair(lex.Collate, lex.String):
		if c.Type != nil {
			c.Type = Collated(c.Type, strings.Trim(p.textAt(p.pos-1), `'"`))
		}
	case p.words("references"):
		p.routineName()
		p.skipOptionalGroup()
	default:
		return p.words("hidden")
	}
	return true
}

func (nestedData) tableClause(p *parser, t *ast.CreateTable) bool {
	switch {
	case p.words("options"):
		p.optionList(t)
	case p.words("partition by"):
		for more := true; more; more = p.accept(lex.Comma) {
			p.partitionBy(t, p.expr())
		}
	case p.words("cluster by"):
		p.exprList()
	case p.words("default collate"):
		SetCollation(t, p.stringValue())
	case p.words("with connection"):
		p.routineName()
	case p.words("with partition columns"):
		if p.kind == lex.LParen {
			t.PartitionBy = p.partitionColumns()
		} else {
			t.Open = true
		}
	default:
		return p.words("sql security invoker", "sql security definer")
	}
	return true
}

// partitionBy adds the column that a key is, or is a function of, to those that partition a table.
func (p *parser) partitionBy(t *ast.CreateTable, key ast.Expr) {
	column := ast.ColumnDef{}
	if cast, ok := key.(*ast.Cast); ok {
		key = cast.Expr
	}
	for call, ok := key.(*ast.Call); ok && len(call.Args) > 0; call, ok = key.(*ast.Call) {
		if call.Name == "json_extract" {
			return
		}
		key = nil
		for _, arg := range call.Args {
			unit, isConstant := arg.(*ast.Literal)
			switch {
			case isConstant && p.has(dialect.NestedData):
				column.SpanDays = transformSpans[unit.Value]
			case !isConstant && key == nil:
				key = arg
			}
		}
	}
	name, ok := key.(*ast.ColumnRef)
	if !ok {
		return
	}
	column.Span, column.Name = name.Span, name.Parts[len(name.Parts)-1]
	if column.Name.Name == ingestionTime {
		column.Type, column.Virtual = &ast.Type{Name: "timestamp"}, true
	}
	if !slices.ContainsFunc(t.PartitionBy, func(other ast.ColumnDef) bool { return other.Name.Name == column.Name.Name }) {
		t.PartitionBy = append(t.PartitionBy, column)
	}
}

// ingestionTime is the column of a table that is partitioned by when its rows arrived.
const ingestionTime = "_partitiontime"

// optionList takes the description and the files from a list of options. It keeps no other.
func (p *parser) optionList(t *ast.CreateTable) {
	p.expect(lex.LParen)
	for more := p.kind != lex.RParen; more; more = p.accept(lex.Comma) && p.kind != lex.RParen {
		name := joinNames(p.dotted())
		p.expect(lex.Eq)
		values := []ast.Expr{p.constantExpr()}
		if list, ok := values[0].(*ast.Call); ok && list.Name == "array" && len(list.Args) > 0 {
			values = list.Args
		}
		value, _ := p.constantString(values[0])
		switch name {
		case "description":
			t.Comment = value
		case "uri", "uris", "storage_uri":
			t.Location = p.commonFolder(values)
		case "partition_expiration_days":
			t.RetentionDays, _ = strconv.Atoi(value) // NULL keeps them all
		case "format":
			t.Layout = location.LayoutOf(location.FormatOfClass(value))
		case "field_delimiter":
			t.Layout.Delimiter = value
		}
	}
	p.expect(lex.RParen)
}

// commonFolder gives the folder that holds all the files which some patterns name.
func (p *parser) commonFolder(patterns []ast.Expr) (folder string) {
	for i, pattern := range patterns {
		path, known := p.constantString(pattern)
		if !known {
			return "${path}"
		}
		if head, _, wild := strings.Cut(path, "*"); wild {
			path = head[:strings.LastIndexByte(head, '/')+1]
		}
		for i > 0 && !strings.HasPrefix(folder, path) {
			path = path[:strings.LastIndexByte(path[:len(path)-1], '/')+1]
		}
		folder = path
	}
	return location.WithoutCredentials(folder)
}

func (nestedData) alteration(p *parser, _ *ast.AlterTable) bool {

	if p.words("set options") {
		options := ast.CreateTable{RetentionDays: -1}
		p.optionList(&options)
		if options.RetentionDays >= 0 {
			p.retention = &options.RetentionDays
		}
		return true
	}
	return p.words("drop primary key", "set default collate")
}

func (nestedData) atClause(p *parser) bool {
	return p.atWords("do") && p.wordAt(p.first, "for")
}

func (nestedData) tableOption(p *parser) bool {
	if !p.words("for system time as of") {
		return false
	}
	p.operand()
	return true
}

func (nestedData) relation(p *parser, start int) ast.Relation {
	switch {
	case p.peek(2) == lex.Table && p.words("appends", "changes"):
		end := p.afterGroup(p.pos)
		p.seek(p.pos + 2)
		table := &ast.Table{Name: p.tableName(), Options: true, Changes: true}
		p.seek(end - 1)
		p.expect(lex.RParen)
		table.Alias = p.alias()
		table.Span = p.since(start)
		return table
	case p.kind.IsName() && !reserved(p.kind) && p.kindAt(p.hyphenatedEnd()) == lex.LBracket: // a path with a subscript
		return p.finishTableFunction(start, &ast.TableFunction{Call: p.plainCall(start, "unnest", p.unary())})
	}
	return nil
}

// queryParameter reads @name. Two of them tell when a scheduled query runs, and any other is a variable from outside.
func (p *parser) queryParameter() ast.Expr {
	start, name := p.pos, p.textAt(p.pos)[1:]
	p.next()
	switch {
	case name == "run_date":
		return p.plainCall(start, "current_date")
	case name == "run_time":
		return p.plainCall(start, "current_timestamp")
	case p.Parameter == nil || p.quoteDepth > 0 || name[0] == '@':
		return &ast.Parameter{Span: p.since(start), Name: "@" + strings.ToLower(name)}
	}
	value := p.Parameter(name, p.since(start))
	if kind, count := numberKind(value); kind == ast.Int && len(count) < len("yyyyMM") { // a count, as of days
		return p.literal(start, kind, count)
	}
	return p.stringExpr(start, ast.String, value)
}

// withOffset reads WITH OFFSET and gives the name of its column, whose Name is "" if there is none.
func (p *parser) withOffset() ast.Ident {
	if !p.has(dialect.NestedData) || !p.acceptPair(lex.With, lex.Offset) {
		return ast.Ident{}
	}
	if p.accept(lex.As) || p.atAlias() || p.kind == lex.Offset {
		return p.ident()
	}
	return ast.Ident{Span: p.tokenSpan(p.pos - 1), Name: "offset"}
}

// privacyClause passes over the WITH DIFFERENTIAL_PRIVACY or WITH AGGREGATION_THRESHOLD after SELECT.
func (p *parser) privacyClause() {
	if p.words("with differential_privacy", "with aggregation_threshold") && p.words("options") {
		p.skipGroup()
	}
}

// chainedCall reads the rest of value.f(a, b), which is f(value, a, b).
func (p *parser) chainedCall(start int, value ast.Expr, name string) ast.Expr {
	chained := p.call(start, name)
	call, ok := chained.(*ast.Call)
	if !ok {
		p.unsupported("a chained " + name)
	}
	call.Args = append([]ast.Expr{value}, call.Args...)
	return call
}

// rowValue reads the AS STRUCT or AS VALUE after SELECT.
func (p *parser) rowValue() ast.RowValue {
	switch {
	case p.words("as struct"):
		return ast.AsStruct
	case p.words("as value"):
		return ast.AsValue
	}
	return ast.AsColumns
}

func (nestedData) primary(p *parser) ast.Expr {
	start, next := p.pos, p.peek(1)
	switch {
	case p.kind == lex.LBracket:
		return p.arrayElements(start)
	case (next == lex.Lt || next == lex.Ne) && p.atAnyWords("array", "struct", "range"):
		return p.typedValue()
	case p.kind == lex.Stray && next == lex.QuotedName && p.textAt(start) == "@":
		p.next()
		name := p.ident().Name
		return &ast.Parameter{Span: p.since(start), Name: "@" + name}
	case p.kind == lex.With && next == lex.LParen:
		return p.withExpression()
	case p.kind != lex.Word:
	case next == lex.LParen && p.atWords("row"): // it is no keyword
		p.next()
		return p.call(start, "row")
	case next != lex.Dot && p.atWords("_partitiondate"), next == lex.Dot && p.wordAt(start+2, "_partitiondate"):
		column := p.columnRef()
		column.Parts[len(column.Parts)-1].Name = ingestionTime
		return p.plainCall(start, "date", column)
	}
	return nil
}

// typedValue reads ARRAY<t>[...], STRUCT<...>(...) or RANGE<t> '...' as a cast.
func (p *parser) typedValue() ast.Expr {
	start := p.pos
	to := p.dataType()
	var value ast.Expr
	if to.Is("struct") {
		value = p.arguments(start, "struct")
	} else {
		value = p.primary()
	}
	return p.castTo(start, value, to, false)
}

// withExpression reads WITH(a AS x, b AS y, result) as a subquery that joins each name to those before it.
func (p *parser) withExpression() ast.Expr {
	start := p.pos
	p.seek(start + 2)
	var from ast.Relation
	for n := 0; p.peek(1) == lex.As; n++ {
		p.link(n)
		at, name := p.pos, p.ident()
		p.next()
		named := p.selectValues(at, p.expr())
		named.Body.(*ast.Select).Items[0].Aliases = []ast.Ident{name}
		p.expect(lex.Comma)
		var row ast.Relation = &ast.Derived{Span: named.Span, Query: named, Lateral: true}
		if from != nil {
			row = &ast.Join{Span: p.since(start), Keyword: name.Span, Kind: ast.Cross, Left: from, Right: row}
		}
		from = row
	}
	query := p.selectValues(p.pos, p.expr())
	query.Body.(*ast.Select).From = from
	p.expect(lex.RParen)
	return &ast.Subquery{Span: p.since(start), Query: query}
}

// positionedElement reads the OFFSET(n)] or ORDINAL(n)] of a subscript.
func (p *parser) positionedElement(start int, array ast.Expr) ast.Expr {
	fromOne := strings.HasSuffix(p.lowerAt(p.pos), "ordinal")
	p.next()
	position := p.parenthesised()
	p.expect(lex.RBracket)
	if fromOne {
		return p.plainCall(start, "element_at", array, position)
	}
	return &ast.Index{Span: p.since(start), Base: array, Key: position}
}

// unitPlaces has, for each function that takes a unit of time as a bare word, its place among the arguments.
var unitPlaces = map[string]int{
	"date_trunc": 1, "datetime_trunc": 1, "timestamp_trunc": 1, "time_trunc": 1, "last_day": 1, "normalize_and_casefold": 1,
	"date_diff": 2, "datetime_diff": 2, "timestamp_diff": 2, "time_diff": 2,
}

func (nestedData) arguments(p *parser, call *ast.Call) bool {
	if call.Name == "extract" {
		p.pushExpr(p.unitWord())
		p.expect(lex.From)
		p.pushExpr(p.expr())
		return true
	}
	place, takesUnit := unitPlaces[call.Name]
	for i := 0; takesUnit && (i == 0 || p.accept(lex.Comma)); i++ {
		if i == place {
			p.pushExpr(p.unitWord())
		} else {
			p.pushExpr(p.expr())
		}
	}
	return takesUnit
}

// unitWord reads DAY, or WEEK(MONDAY).
func (p *parser) unitWord() ast.Expr {
	start := p.pos
	unit := p.aliasName().Name
	if p.accept(lex.LParen) {
		unit += "(" + p.ident().Name + ")"
		p.expect(lex.RParen)
	}
	return p.literal(start, ast.String, unit)
}

// finishCall writes EXTRACT(DATE FROM t) as date(t).
func (nestedData) finishCall(_ *parser, call *ast.Call) {
	if call.Name != "extract" || len(call.Args) != 2 {
		return
	}
	if unit, ok := call.Args[0].(*ast.Literal); ok && unit.Value == "date" {
		call.Name, call.Args = "date", call.Args[1:]
	}
}
