package grammar

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// relations reads the list after FROM. In both engines a comma binds as tightly as JOIN.
func (p *parser) relations() ast.Relation {
	if p.standard() {
		return p.standardRelations()
	}
	start := p.pos
	if p.peek(1).IsName() && p.words("uniquejoin") {
		return p.uniqueJoin(start)
	}
	return p.extendRelation(start, p.relationPrimary(), true)
}

// extendRelation reads the joins, lateral views and pivots that follow left.
func (p *parser) extendRelation(start int, left ast.Relation, commas bool) ast.Relation {
	for n := 0; ; n++ {
		p.link(n)
		switch {
		case p.atLateralView():
			left = p.lateralView(start, left)
		case p.kind == lex.Pivot && p.peek(1) == lex.LParen, p.kind == lex.Unpivot:
			left = p.pivoted(start, left)
		case p.atSetMode():
			return left
		default:
			keepsRight := p.kind == lex.Right
			join := p.joinKeyword(commas)
			if join == nil {
				return left
			}
			join.Left = left
			left = p.joinRight(start, join)
			if keepsRight && (join.Kind == ast.Semi || join.Kind == ast.Anti) {
				join.Left, join.Right = join.Right, join.Left
			}
		}
	}
}

// pivoted reads a PIVOT or an UNPIVOT with its alias. It returns nil if there is neither.
func (p *parser) pivoted(start int, input ast.Relation) ast.Relation {
	switch {
	case p.kind == lex.Pivot && p.peek(1) == lex.LParen:
		return p.sampled(start, p.renamed(start, p.pivot(start, input)))
	case p.kind == lex.Unpivot:
		return p.sampled(start, p.renamed(start, p.unpivot(start, input)))
	}
	return nil
}

func (p *parser) joinKeyword(commas bool) *ast.Join {
	start := p.pos
	if commas && p.accept(lex.Comma) && (!p.has(dialect.Stages) || !p.endsList(p.pos)) {
		return p.joins.Put(ast.Join{Kind: ast.Cross, Keyword: p.since(start)})
	}
	if p.atAsOfJoin() { // it keeps one of the rows that match
		p.next()
	}
	natural := p.accept(lex.Natural)
	kind := ast.Inner
	switch {
	case p.acceptPair(lex.Left, lex.Semi), p.accept(lex.Semi):
		kind = ast.Semi
	case p.acceptPair(lex.Left, lex.Anti), p.accept(lex.Anti):
		kind = ast.Anti
	case p.has(dialect.KeyModels) && p.acceptPair(lex.Right, lex.Semi):
		kind = ast.Semi
	case p.has(dialect.KeyModels) && p.acceptPair(lex.Right, lex.Anti):
		kind = ast.Anti
	case p.accept(lex.Left):
		kind = ast.Left
	case p.accept(lex.Right):
		kind = ast.Right
	case p.accept(lex.Full):
		kind = ast.Full
	case p.accept(lex.Cross):
		kind = ast.Cross
	case !p.accept(lex.Inner) && !natural && p.kind != lex.Join && !p.atWords("directed join"):
		return nil
	}
	if kind == ast.Left || kind == ast.Right || kind == ast.Full {
		p.accept(lex.Outer)
	}
	if p.has(dialect.Stages) || p.has(dialect.NestedData) { // hints
		p.words("directed", "hash", "lookup")
	}
	p.expect(lex.Join)
	p.impalaHint()
	return p.joins.Put(ast.Join{Kind: kind, Natural: natural, Keyword: p.since(start)})
}

// joinRight reads a join's right side and condition. Lateral views before the
// condition belong to the right side; with no condition they see the whole join.
func (p *parser) joinRight(start int, join *ast.Join) ast.Relation {
	if p.standard() {
		return p.standardJoinRight(start, join)
	}
	at := p.pos
	right := p.relationPrimary()
	join.Right, join.Span = right, p.since(start)
	var views []*ast.LateralView
	for p.atLateralView() {
		p.link(len(views))
		view := p.lateralView(at, right)
		views, right = append(views, view), view
	}
	switch {
	case p.accept(lex.On):
		join.On = p.condition()
	case p.kind == lex.Using && p.peek(1) == lex.LParen:
		p.next()
		join.Using = p.identList()
	case views != nil:
		views[0].Input = join
		for _, view := range views {
			view.Start = join.Start
		}
		return right
	}
	join.Right, join.Span = right, p.since(start)
	return join
}

// uniqueJoin reads Hive's FROM UNIQUEJOIN PRESERVE a x (x.k), b y (y.k).
func (p *parser) uniqueJoin(start int) ast.Relation {
	var left ast.Relation
	var leftKeys []ast.Expr
	keepLeft := false
	for n := 0; n == 0 || p.accept(lex.Comma); n++ {
		p.link(n)
		comma := p.tokenSpan(p.pos - 1)
		keep := p.words("preserve")
		at := p.pos
		table := &ast.Table{Name: p.tableName()}
		if p.atAlias() {
			table.Alias.Name = p.ident()
		}
		table.Span = p.since(at)
		keys := p.keyGroup()
		if left == nil {
			left, leftKeys, keepLeft = table, keys, keep
			continue
		}
		join := &ast.Join{Span: p.since(start), Keyword: comma, Kind: outerKind(keepLeft, keep), Left: left, Right: table}
		for i := range min(len(keys), len(leftKeys)) {
			p.link(i)
			join.On = p.both(at, join.On, p.operation(at, ast.OpEq, leftKeys[i], keys[i]))
		}
		left, keepLeft = join, keepLeft || keep
	}
	return left
}

func outerKind(keepLeft, keepRight bool) ast.JoinKind {
	switch {
	case keepLeft && keepRight:
		return ast.Full
	case keepLeft:
		return ast.Left
	case keepRight:
		return ast.Right
	}
	return ast.Inner
}

func (p *parser) atLateralView() bool { return p.kind == lex.Lateral && p.peek(1) == lex.View }

func (p *parser) lateralView(start int, input ast.Relation) *ast.LateralView {
	p.seek(p.pos + 2)
	view := &ast.LateralView{Input: input, Outer: p.accept(lex.Outer)}
	at := p.pos
	view.Call = p.arguments(at, joinNames(p.dotted()))
	if p.kind != lex.As {
		view.Alias.Name = p.ident()
	}
	if p.accept(lex.As) || p.atAlias() {
		if p.kind == lex.LParen {
			view.Alias.Columns = p.identList()
		} else {
			view.Alias.Columns = append(view.Alias.Columns, p.aliasName())
		}
		for p.atAnotherColumn() {
			p.next()
			view.Alias.Columns = append(view.Alias.Columns, p.ident())
		}
	}
	view.Span = p.since(start)
	return view
}

// atAnotherColumn tells a lateral view's next column from the next table.
func (p *parser) atAnotherColumn() bool {
	if p.kind != lex.Comma || !p.peek(1).IsName() {
		return false
	}
	after := p.peek(2)
	return p.peek(1) == lex.Identifier || after != lex.Dot && after != lex.LParen && after != lex.Word && after != lex.As
}

func (p *parser) relationPrimary() ast.Relation {
	start := p.pos
	relation := p.plainRelation()
	if p.kind == lex.Word && p.peek(1) == lex.LParen && p.standard() && p.atWords("match_recognize") {
		return p.sampled(start, p.matchRecognize(start, relation))
	}
	for n := 0; p.has(dialect.NestedData); n++ { // there a pivot binds more tightly than a join
		p.link(n)
		pivoted := p.pivoted(start, relation)
		if pivoted == nil {
			break
		}
		relation = pivoted
	}
	return relation
}

func (p *parser) plainRelation() ast.Relation {
	p.enter()
	defer p.leave()
	start := p.pos
	lateral := p.kind == lex.Lateral && p.peek(1) != lex.Dot && p.accept(lex.Lateral)
	if relation := p.extension().relation(p, start); relation != nil {
		return relation
	}
	if p.kind == lex.Table && p.peek(1) == lex.LParen {
		p.next()
	}
	if p.standard() {
		if relation := p.standardRelation(start); relation != nil {
			return relation
		}
	}
	switch {
	case p.opensQuery(p.pos):
		derived := &ast.Derived{Query: p.parenQuery(), Lateral: lateral}
		relation := p.sampled(start, derived)
		derived.Alias = p.alias()
		derived.Span = p.since(start)
		return p.sampled(start, relation)
	case p.kind == lex.LParen && p.wordAt(p.pos+1, "describe") && p.peek(2).IsName() && p.peek(3).IsName():
		p.skipGroup() // Databricks' (DESCRIBE HISTORY t), which reads no rows of t
		call := p.plainCall(start, "describe")
		alias := p.alias()
		return &ast.TableFunction{Span: p.since(start), Call: call, Alias: alias}
	case p.accept(lex.LParen):
		inner := p.relations()
		p.expect(lex.RParen)
		return p.renamed(start, p.sampled(start, inner))
	case p.kind == lex.Values && p.startsQuery(p.pos) && !reserved(p.peek(1)) && p.peek(1) != lex.EOF:
		derived := p.derivedValues(start, p.values())
		derived.Lateral = lateral
		return derived
	case p.atStream():
		p.next()
		return p.relationPrimary()
	case p.atTableNamedFrom() && p.peek(1).IsName() && !reserved(p.peek(1)): // Spark reads FROM FROM t as FROM t
		p.next()
		return p.relationPrimary()
	case p.atTableFunction():
		return p.tableFunction(start)
	}
	return p.table(start)
}

// atStream tells the keyword STREAM from a table of that name.
func (p *parser) atStream() bool {
	if p.standard() || !p.atWords("stream") {
		return false
	}
	namesTable := p.peek(1) == lex.Word || p.peek(1) == lex.QuotedName
	return p.peek(1) == lex.LParen || p.peek(2) == lex.Dot || p.peek(2) == lex.LParen || p.inPipeline && namesTable
}

func (p *parser) derivedValues(start int, values *ast.Values) *ast.Derived {
	alias := p.alias()
	return &ast.Derived{Span: p.since(start), Query: &ast.Query{Span: values.Span, Body: values}, Alias: alias}
}

func (p *parser) renamed(start int, input ast.Relation) ast.Relation {
	alias := p.alias()
	if alias.Name.Name == "" && alias.Columns == nil {
		return input
	}
	return &ast.Renamed{Span: p.since(start), Input: input, Alias: alias}
}

func (p *parser) alias() (alias ast.Alias) {
	if !p.accept(lex.As) && !p.atAlias() {
		return alias
	}
	if p.kind != lex.LParen {
		alias.Name = p.aliasName()
	}
	if p.kind == lex.LParen && !p.opensQuery(p.pos) {
		alias.Columns = p.columnList()
	}
	return alias
}

func (p *parser) atTableFunction() bool {
	i := p.pos + 1
	if p.atIdentifierClause() {
		i = p.afterGroup(i)
	}
	for p.kindAt(i) == lex.Dot {
		i += 2
	}
	if p.Dialect.Names.Hyphens {
		i = p.hyphenatedEnd()
	}
	// Hive's t('key'='value') sets properties of a table.
	return p.kind.IsName() && !reserved(p.kind) && p.kindAt(i) == lex.LParen && (p.kindAt(i+1) != lex.String || p.kindAt(i+2) != lex.Eq || p.standard() || p.has(dialect.KeyModels))
}

func (p *parser) tableFunction(start int) ast.Relation {
	at := p.pos
	name := p.builtinName(p.objectName())
	if p.peek(1) == lex.On {
		return p.partitionedFunction(start, name)
	}
	if namesTable(name) {
		if feed := p.changeFeed(start); feed != nil {
			return feed
		}
		p.seek(at)
		p.unsupported("the table function " + name)
	}
	open := p.pos
	p.descriptor = nil
	function := &ast.TableFunction{Call: p.arguments(at, name)}
	if windows := p.windowed(start, function.Call); windows != nil {
		return windows
	}
	function.Files = p.fileRead(function.Call)
	if p.standard() && (name == "json_table" || name == "xmltable") {
		p.documentColumns(function, open)
	}
	return p.sampled(start, p.finishTableFunction(start, function))
}

// namesTable reports whether a table function reads the table that its first argument, a string, names.
func namesTable(function string) bool {
	return function == "table_changes" || function == "hudi_table_changes" || function == "hudi_query" || function == "paimon_incremental_query"
}

// partitionedFunction reads Hive's f(ON input PARTITION BY ... arg1(...)).
// Those named noop... pass their rows through.
func (p *parser) partitionedFunction(start int, name string) ast.Relation {
	p.seek(p.pos + 2)
	at := p.pos
	query := &ast.Query{Body: p.selectAll(at, p.relationPrimary())}
	if p.words("partition by", "distribute by", "cluster by") {
		query.DistributeBy = p.keyList()
	}
	if p.words("order by", "sort by") {
		query.SortBy = p.orderItems()
	}
	query.Span = p.since(at)
	if p.kind != lex.RParen || !strings.HasPrefix(name, "noop") {
		p.unsupported("the partitioned table function " + name)
	}
	p.next()
	alias := p.alias()
	return &ast.Derived{Span: p.since(start), Query: query, Alias: alias}
}

func (p *parser) table(start int) ast.Relation {
	table := p.tableRefs.Put(ast.Table{Name: p.tableName()})
	table.Options = p.standard() && p.tokenSpan(start).End <= table.Name.Start && p.wordAt(start, "only")
	var relation ast.Relation = table
	for aliased := false; ; {
		at := p.pos
		relation = p.sampled(start, relation)
		if p.pos > at || p.tableOption(aliased) {
			p.link(p.pos - start)
			table.Options = true
			continue
		}
		if !aliased {
			table.Alias, aliased = p.alias(), true
		}
		if p.pos == at {
			if p.Dialect.Grammar.PathsInFrom && p.words("at") {
				table.At = p.ident()
			} else {
				table.At = p.withOffset()
			}
			table.Span = p.since(start)
			return relation
		}
	}
}

// tableOption passes over properties, options or time travel.
func (p *parser) tableOption(aliased bool) bool {
	switch {
	case p.extension().tableOption(p):
	case !aliased && p.kind == lex.LParen && p.peek(1) == lex.String:
		p.skipGroup()
	case p.kind == lex.With && p.peek(1) == lex.LParen:
		p.next()
		p.skipGroup()
	case p.kind == lex.Variable && p.touches(p.pos):
		p.next()
	case !aliased && p.kind == lex.Star && p.Dialect.Grammar.SelectInto: // with the tables that inherit from it
		p.next()
	case p.kind == lex.For && p.standard() && p.peek(2) != lex.As:
		return false
	case p.words("for system_time all"):
	case p.words("for system_time between", "for system_time from"):
		p.operand()
		p.expectWords("and", "to")
		p.operand()
	case p.inPipeline && p.peek(1).IsName() && p.peek(2) != lex.Comma && p.words("watermark"):
		p.expr()
		p.alias()
		p.expectWords("of", "delay of")
		p.operand()
	case p.kind == lex.For || p.kind == lex.Word && p.peek(1) == lex.As && p.wordAt(p.pos+2, "of"):
		p.accept(lex.For)
		p.expectWords("version as of", "system_version as of", "timestamp as of", "system_time as of")
		p.operand()
	default:
		return false
	}
	return true
}

func (p *parser) sampled(start int, input ast.Relation) ast.Relation {
	if p.has(dialect.Stages) {
		return p.stagedSample(start, input)
	}
	if p.kind != lex.TableSample {
		return input
	}
	if p.standard() && p.peek(1).IsName() && p.peek(2) == lex.LParen { // the method
		p.seek(p.pos + 3)
	} else if !p.acceptPair(lex.TableSample, lex.LParen) {
		return input
	}
	sample := &ast.Sample{Input: input}
	end := int(p.tokens[p.pos-1].Match)
	for p.pos < end && p.kind != lex.On {
		p.next()
	}
	if p.accept(lex.On) {
		sample.Keys = p.exprList()
	}
	p.expect(lex.RParen)
	if p.peek(1) == lex.LParen && p.words("repeatable") {
		p.skipGroup()
	}
	sample.Span = p.since(start)
	return sample
}

func (p *parser) pivot(start int, input ast.Relation) ast.Relation {
	p.seek(p.pos + 2)
	pivot := &ast.Pivot{Input: input, Aggregates: p.selectItems()}
	p.expect(lex.For)
	pivot.For = p.spread(p.operand())
	p.expect(lex.In)
	p.expect(lex.LParen)
	switch {
	case p.standard() && p.accept(lex.Any):
		pivot.Dynamic = true
		p.ordering(nil)
	case p.standard() && p.startsQuery(p.pos):
		pivot.Dynamic, pivot.Among = true, p.query()
	default:
		pivot.Values = p.selectItems()
	}
	p.expect(lex.RParen)
	if p.words("default on null") {
		pivot.Default = p.parenthesisedExpr()
	}
	p.expect(lex.RParen)
	pivot.Span = p.since(start)
	return pivot
}

func (p *parser) unpivot(start int, input ast.Relation) ast.Relation {
	p.next()
	unpivot := &ast.Unpivot{Input: input, IncludeNulls: p.words("include nulls")}
	p.words("exclude nulls")
	p.expect(lex.LParen)
	if p.kind == lex.LParen {
		unpivot.Values = p.identList()
	} else {
		unpivot.Values = []ast.Ident{p.ident()}
	}
	p.expect(lex.For)
	unpivot.Name = p.ident()
	p.expect(lex.In)
	p.expect(lex.LParen)
	for more := true; more; more = p.accept(lex.Comma) {
		group := ast.UnpivotGroup{Columns: p.keyGroup()}
		if p.accept(lex.As) || p.atAlias() || p.kind == lex.String || p.kind == lex.Number {
			if p.kind == lex.Number {
				group.Label = p.number().Value
			} else {
				group.Label = p.aliasName().Name
			}
		}
		unpivot.Groups = append(unpivot.Groups, group)
	}
	p.expect(lex.RParen)
	p.expect(lex.RParen)
	unpivot.Span = p.since(start)
	return unpivot
}
