package grammar

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// keyModels has the forms of Doris and StarRocks.
type keyModels struct{ noExtension }

func (keyModels) create(p *parser, _ bool) ast.Statement {
	switch {
	case p.words("routine load"):
		return p.routineLoad()
	case p.words("job", "pipe"):
		for p.kind != lex.EOF && p.kind != lex.Insert {
			p.next()
		}
		return p.nestedStatement()
	}
	return nil
}

func (keyModels) atOtherObject(p *parser) bool {
	return p.atAnyWords("model", "analyze", "workload", "repository", "dictionary", "file", "routine load", "system", "row policy", "sql_block_rule", "encryptkey", "pipe", "task", "job")
}

// finishCall puts the unit of date_trunc last, since it may be written in either place.
func (keyModels) finishCall(_ *parser, call *ast.Call) {
	if call.Name != "date_trunc" || len(call.Args) != 2 {
		return
	}
	if unit, ok := call.Args[0].(*ast.Literal); ok && timeUnit(strings.ToLower(unit.Value)) != "" {
		slices.Reverse(call.Args)
	}
}

func (keyModels) atClause(p *parser) bool {
	return p.peek(1) == lex.String && p.atWords("before") || p.atWords("separator") && p.peek(1) == lex.String || p.atAsOfJoin()
}

func (keyModels) statement(p *parser, verb string) ast.Statement {
	switch verb {
	case "load":
		return p.labelledLoad()
	case "export":
		p.expect(lex.Table)
		query := p.wholeTable()
		p.namedPartitions()
		query.Body.(*ast.Select).Where = p.where()
		p.skipOptionalGroup()
		p.expect(lex.To)
		return p.export(query)
	case "submit":
		for p.kind != lex.EOF && !p.accept(lex.As) {
			p.next()
		}
		return p.nestedStatement()
	case "switch":
		return p.useCatalog()
	case "admin", "begin", "cancel", "pause", "resume", "stop", "recover", "build", "clean", "unset", "backup":
		return p.inert()
	}
	return nil
}

// labelledLoad reads LOAD LABEL l (DATA INFILE ("path") INTO TABLE t ..., ...). Its mappings may put any field anywhere.
func (p *parser) labelledLoad() ast.Statement {
	p.expectWords("label")
	label := p.tableName()
	var loads []*ast.Load
	var paths []string
	for p.kind != lex.EOF {
		switch {
		case p.words("data from table"):
			from := p.tableName()
			p.words("negative")
			p.expectWords("into table")
			to := p.loadTarget(label)
			p.seek(len(p.tokens) - 1)
			return &ast.CopyTable{Header: p.header(), From: from, To: &to}
		case p.words("data infile"):
			p.expect(lex.LParen)
			paths = nil
			for more := true; more; more = p.accept(lex.Comma) {
				paths = append(paths, p.path())
			}
		case p.words("into table"):
			table := p.loadTarget(label)
			for _, path := range paths {
				loads = append(loads, &ast.Load{Table: table, Path: path, Layout: location.Opaque})
			}
		default:
			p.next()
		}
	}
	if loads == nil {
		p.unexpected("DATA INFILE ... INTO TABLE")
	}
	for _, load := range loads {
		load.Header = p.header()
	}
	for _, load := range loads[1:] {
		p.Statements = append(p.Statements, load)
	}
	return loads[0]
}

// loadTarget reads the name of a table that a load fills. It is in the database that the load's own name has.
func (p *parser) loadTarget(job ast.TableName) ast.TableName {
	table := p.tableName()
	if table.Database == "" {
		table.Database = job.Database
	}
	return table
}

// routineLoad reads CREATE ROUTINE LOAD as a load from its topic.
func (p *parser) routineLoad() ast.Statement {
	job := p.tableName()
	p.expect(lex.On)
	load := &ast.Load{Table: p.loadTarget(job), Layout: location.Opaque}
	for ; p.kind != lex.EOF; p.next() {
		if strings.Trim(p.textAt(p.pos), `'"`) == "kafka_topic" && p.peek(2) == lex.String {
			load.Path = topicFolder + lex.StringValue(p.textAt(p.pos+2), &p.Dialect.Lexing)
		}
	}
	load.Header = p.header()
	return load
}

// columnOption reads a column's part in its table's model, or its expression.
func (keyModels) columnOption(p *parser, c *ast.ColumnDef) bool {
	switch {
	case p.words("generated always as", "as"):
		c.Generated, c.Virtual = p.operand(), true
	case p.words("on update"):
		p.operand()
	case p.words("auto_increment"):
		p.skipOptionalGroup()
	default:
		return p.words("key", "sum", "min", "max", "replace", "replace_if_not_null", "hll_union", "bitmap_union", "percentile_union", "quantile_union", "generic")
	}
	return true
}

func (keyModels) tableClause(p *parser, t *ast.CreateTable) bool {
	switch {
	case p.words("unique key", "primary key", "aggregate key"):
		var key []string
		for _, column := range p.identList() {
			key = append(key, column.Name)
		}
		t.Keys = AddKey(t.Keys, key, true)
	case p.words("auto partition by", "partition by"):
		p.modelPartitions(t)
	case p.words("engine"):
		p.accept(lex.Eq)
		t.Provider = p.aliasName().Name
	case p.words("default charset", "charset"):
		p.accept(lex.Eq)
		p.next()
	case p.words("properties"):
		p.modelProperties(t)
	case p.words("duplicate key", "key", "order by", "distributed by hash", "rollup", "broker properties", "every", "start"):
		p.skipGroup()
	case p.words("buckets", "build", "security"):
		p.next()
	case p.words("on schedule every"):
		p.number()
		p.next()
		if p.words("starts") {
			p.stringValue()
		}
	default:
		return p.words("distributed by random", "refresh", "immediate", "deferred", "async", "manual", "incremental", "complete", "auto", "on manual", "on commit", "schedule")
	}
	return true
}

// modelPartitions reads the keys after PARTITION BY, and passes over the list of partitions.
func (p *parser) modelPartitions(t *ast.CreateTable) {
	p.words("range", "list")
	var keys []ast.Expr
	for more := true; more; more = p.accept(lex.Comma) {
		if p.kind.IsName() && p.peek(1) == lex.LParen && p.peek(2) == lex.Partition { // the list of partitions follows
			keys = append(keys, p.columnRef())
		} else if !p.acceptPair(lex.LParen, lex.RParen) {
			keys = append(keys, p.spread(p.primary())...)
		}
	}
	for _, key := range keys {
		days := 0
		if call, ok := key.(*ast.Call); ok {
			for _, arg := range call.Args {
				if unit, ok := arg.(*ast.Literal); ok {
					days = max(days, transformSpans[strings.ToLower(unit.Value)])
				} else if _, ok := arg.(*ast.ColumnRef); ok {
					key = arg
				}
			}
		}
		if column, ok := key.(*ast.ColumnRef); ok {
			t.PartitionBy = append(t.PartitionBy, ast.ColumnDef{Span: column.Span, Name: column.Parts[len(column.Parts)-1], SpanDays: days})
		}
	}
	if p.peek(1) == lex.From || !p.opensQuery(p.pos) {
		p.skipOptionalGroup()
	}
}

// modelProperties takes how long partitions are kept, and which table an external one stands for.
func (p *parser) modelProperties(t *ast.CreateTable) {
	options := p.quotedOptions()
	span := transformSpans[strings.ToLower(options["dynamic_partition.time_unit"])]
	if len(t.PartitionBy) > 0 {
		t.PartitionBy[0].SpanDays = max(t.PartitionBy[0].SpanDays, span)
		span = t.PartitionBy[0].SpanDays
	}
	isHourly := strings.EqualFold(options["dynamic_partition.time_unit"], "hour") || len(t.PartitionBy) > 0 && t.PartitionBy[0].SpanDays == 0 && p.partitionsByHour()
	before, err := strconv.Atoi(options["dynamic_partition.start"])
	kept := 1 - before // the present partition, and those before it
	if err != nil || before >= 0 || before <= math.MinInt32 || strings.EqualFold(options["dynamic_partition.enable"], "false") {
		kept, _ = strconv.Atoi(options["partition_live_number"]) // without it, all are kept
	}
	switch {
	case kept <= 0:
	case isHourly:
		t.RetentionDays = max(1, kept/24)
	default:
		t.RetentionDays = (kept-1)*shortestSpans[span] + 1
	}
	if table := cmp.Or(options["table"], options["index"]); t.Provider != "" && t.Provider != "olap" && table != "" {
		system := catalog.SystemOf(cmp.Or(options["table_type"], options["odbc_type"], t.Provider), options["jdbc_url"])
		p.standsFor(t, system, options["database"], table)
	}
}

// shortestSpans has the fewest days in a partition, by the most that it may have.
var shortestSpans = map[int]int{0: 1, 7: 7, 31: 28, 92: 90, 366: 365}

// partitionsByHour reports whether the statement truncates its partition column to the hour.
func (p *parser) partitionsByHour() bool {
	for i := p.first; i < p.pos; i++ {
		if p.kindAt(i) == lex.String && lex.Spells(strings.Trim(p.textAt(i), `'"`), "hour") {
			return true
		}
	}
	return false
}

// modelAlter reads the actions of an ALTER TABLE.
func (p *parser) modelAlter(a *ast.AlterTable) ast.Statement {
	if p.words("replace with table", "swap with") {
		other := p.tableName()
		p.skipItem()
		p.Statements = append(p.Statements, &ast.CopyTable{Header: p.header(), From: a.Name, To: &other}) // both swap, unless told not to
		return &ast.CopyTable{Header: p.header(), From: other, To: &a.Name}
	}
	start, dropsPartition := p.pos, p.atWords("drop partition")
	for more := true; more; more = p.accept(lex.Comma) {
		switch {
		case p.words("add column"):
			p.addModelColumns(a)
		case p.words("drop column"):
			if name := p.ident(); p.kind != lex.From { // or else it leaves only a rollup
				a.Changes = append(a.Changes, ast.ColumnChange{Kind: ast.DropColumn, Old: name.Name})
			}
		case p.words("rename column"):
			old := p.ident().Name
			p.accept(lex.To)
			name := p.ident()
			a.Changes = append(a.Changes, ast.ColumnChange{Kind: ast.ModifyColumn, Old: old, Column: ast.ColumnDef{Span: name.Span, Name: name}})
		case p.peek(3) != lex.Set && !p.wordAt(p.pos+3, "comment") && !p.wordAt(p.pos+4, "field") && p.words("modify column"):
			change := ast.ColumnChange{Kind: ast.ModifyColumn, Column: p.columnDef(&a.Keys)}
			change.Old = change.Column.Name.Name
			p.position(&change)
			a.Changes = append(a.Changes, change)
		case !p.atWords("rename partition") && !p.atWords("rename rollup") && p.words("rename to", "rename"):
			to := p.tableName()
			to.Database = cmp.Or(to.Database, a.Name.Database)
			a.RenameTo = &to
		}
		p.skipItem()
	}
	p.seek(start)
	inert := p.inert() // it finds a statement that lacks its semicolon
	if dropsPartition {
		inert.Purge = NamedPurge(inert.Header, a.Name)
	}
	if a.Changes == nil && a.RenameTo == nil {
		return inert
	}
	a.Header = p.header()
	return a
}

func (p *parser) addModelColumns(a *ast.AlterTable) {
	if p.kind == lex.LParen {
		p.addColumns(a)
		return
	}
	change := ast.ColumnChange{Kind: ast.AddColumn, Column: p.columnDef(&a.Keys)}
	p.position(&change)
	a.Changes = append(a.Changes, change)
}

// namedPartitions passes over PARTITION p or PARTITIONS (p, q), and reports whether there was either.
func (p *parser) namedPartitions() bool {
	if p.peek(1) == lex.By || !p.words("temporary partitions", "temporary partition", "partitions", "partition") {
		return false
	}
	if p.kind == lex.LParen {
		p.skipGroup()
	} else {
		p.ident()
	}
	return true
}

// modelTargetOption passes over an option after the target of an INSERT, and reports whether there was one.
func (p *parser) modelTargetOption() bool {
	switch {
	case p.kind == lex.Partition && p.peek(3) == lex.Eq: // as in Hive
		return false
	case p.words("with label"):
		p.ident()
	case p.peek(1) == lex.LParen && p.words("properties"):
		p.skipGroup()

	case p.acceptPair(lex.LParen, lex.RParen):
	default:
		return p.namedPartitions()
	}
	return true
}

// tableOption passes over what picks a table's partitions, tablets or rollup.
func (keyModels) tableOption(p *parser) bool {
	switch {
	case p.kind == lex.LBracket:
		p.impalaHint()
	case p.peek(1) == lex.LParen && p.words("tablet", "replica", "sample"):
		p.skipGroup()
	case p.peek(1) == lex.Word && p.words("index"), p.peek(1) == lex.String && p.words("before"):
		p.next()
	case p.kind == lex.Variable && p.peek(1) == lex.LParen: // a branch, a tag or the changes
		p.next()
		p.skipGroup()
	case p.words("for time as of"):
		p.operand()
	default:
		return p.namedPartitions()
	}
	return true
}

// modelInfix returns the operator that a word is, if it is one.
func (p *parser) modelInfix() operator {
	switch word := p.lowerAt(p.pos); {
	case p.endsList(p.pos+1) || p.peek(1) == lex.Comma:
	case word == "xor":
		return operator{op: ast.OpXor, level: levelAnd}
	case word == "mod":
		return operators[lex.Percent]
	case word == "match", word == "match_any", word == "match_all", word == "match_regexp", strings.HasPrefix(word, "match_phrase"):
		return operator{op: ast.OtherOp(word), level: levelCompare}
	}
	return operator{}
}

// readsKey reports whether the arrow at a token reads a key of a document, instead of starting a lambda's body.
func (p *parser) readsKey(arrow int) bool {
	return p.Dialect.Grammar.JSONArrows || p.has(dialect.KeyModels) && (p.kindAt(arrow+1) == lex.String || p.kindAt(arrow+1) == lex.Gt)
}

// arrow reads -> 'path' or ->> 'path'. StarRocks lets the path leave out its $.
func (p *parser) arrow(start int, document ast.Expr) ast.Expr {
	p.next()
	p.accept(lex.Gt)
	path := p.primary()
	if literal, ok := path.(*ast.Literal); ok && literal.Kind == ast.String && !strings.HasPrefix(literal.Value, "$") {
		literal.Value = "$." + literal.Value
	}
	return p.plainCall(start, "json_extract", document, path)
}

// relation reads the files of S3(...), HDFS(...), LOCAL(...) or FILES(...).
func (keyModels) relation(p *parser, start int) ast.Relation {
	if p.peek(1) != lex.LParen || p.peek(3) != lex.Eq || !p.words("s3", "hdfs", "local", "files", "file") {
		return nil
	}
	path, layout := p.namedFiles()
	name := catalog.PathName(layout.Format, path)
	files := &ast.FileRead{Name: ast.TableName{Span: p.since(start), Database: name.Database, Name: name.Table}, Layout: layout}
	p.tables = append(p.tables, files.Name)
	return p.finishTableFunction(start, &ast.TableFunction{Call: p.plainCall(start, "read_files"), Files: files})
}

// namedFiles reads the options of a table function that reads or writes files.
func (p *parser) namedFiles() (string, ast.Layout) {
	options := p.quotedOptions()
	path := location.WithoutCredentials(cmp.Or(options["uri"], options["path"], options["file_path"], "${path}"))
	return path, location.LayoutOf(location.FormatOfClass(options["format"]))
}

func (p *parser) valueFirstConvert(start int) ast.Expr {
	p.next()
	value := p.expr()
	if !p.accept(lex.Using) {
		p.expect(lex.Comma)
	}
	isCharset := p.kindAt(p.pos-1) == lex.Using
	to := p.dataType()
	p.expect(lex.RParen)
	if isCharset {
		return p.plainCall(start, "convert", value)
	}
	return p.castTo(start, value, to, false)
}

// primary reads [a, b] or {k: v}, with any type before it.
func (keyModels) primary(p *parser) ast.Expr {
	start := p.pos
	switch {
	case p.peek(1) == lex.String && p.atAnyWords("datetime", "datev2", "datetimev2"):
		to := p.dataType()
		return p.castTo(start, p.stringExpr(start, ast.String, p.stringValue()), to, false)
	case (p.atWords("array") || p.kind == lex.Map) && p.peek(1) == lex.Lt:
		p.dataType()
	case p.kind == lex.Map && p.textAt(p.pos+1) == "{":
		p.next()
	}
	if p.kind == lex.LBracket {
		return p.arrayElements(start)
	}
	if p.textAt(p.pos) != "{" {
		p.seek(start)
		return nil
	}
	p.next()
	var entries []ast.Expr
	for more := p.textAt(p.pos) != "}"; more; more = p.accept(lex.Comma) || p.accept(lex.Colon) {
		entries = append(entries, p.expr())
	}
	if p.textAt(p.pos) != "}" {
		p.unexpected(`"}"`)
	}
	p.next()
	return p.plainCall(start, "map", entries...)
}

func (p *parser) atAsOfJoin() bool {
	return (p.has(dialect.KeyModels) || p.has(dialect.Stages)) && p.atWords("asof") && (p.peek(1) == lex.Join || p.peek(1) == lex.Left || p.peek(1) == lex.Inner)
}
