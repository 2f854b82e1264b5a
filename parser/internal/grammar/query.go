package grammar

import (
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// startsQuery reports whether a token is the first keyword of a query.
func (p *parser) startsQuery(i int) bool {
	switch next := p.kindAt(i + 1); p.kindAt(i) {
	case lex.Select:
		return true
	case lex.With:
		return next.IsName() || next == lex.LParen && !p.has(dialect.NestedData)
	case lex.From, lex.Table:
		return next.IsName() || next == lex.LParen
	case lex.Values:
		return !p.has(dialect.NestedData) && next != lex.Comma && next != lex.RParen && next != lex.Dot && next != lex.LBracket && next != lex.Eq
	}
	return false
}

// opensQuery reports whether a token is a parenthesis around a whole query, as
// in ((SELECT 1) UNION (SELECT 2)) but not in ((SELECT 1) + 2).
func (p *parser) opensQuery(i int) bool {
	if p.kindAt(i) != lex.LParen {
		return false
	}
	for first := i; p.kindAt(i+1) == lex.LParen; i++ {
		if i-first > MaxDepth {
			p.tooDeep()
		}
		switch p.kindAt(p.afterGroup(i + 1)) {
		case lex.RParen, lex.Union, lex.Except, lex.SetMinus, lex.Intersect, lex.Order, lex.Sort, lex.Cluster,
			lex.Distribute, lex.Limit, lex.Offset, lex.Pipe, lex.Fetch:
		case lex.Full, lex.Left, lex.Inner, lex.Outer:
			if p.setModeEnd(p.afterGroup(i+1)) == 0 {
				return false
			}
		default:
			return false
		}
	}
	return p.startsQuery(i + 1)
}

func (p *parser) atQuery() bool { return p.startsQuery(p.pos) || p.opensQuery(p.pos) }

func (p *parser) parenQuery() *ast.Query {
	p.expect(lex.LParen)
	query := p.query()
	p.expect(lex.RParen)
	return query
}

func (p *parser) query() *ast.Query {
	p.enter()
	start := p.pos
	with := p.with()
	at := p.pos
	query := p.finishQuery(start, with, at, p.queryPrimary())
	p.leave()
	return query
}

// finishQuery reads what follows a query's first arm, which starts at the token bodyStart.
func (p *parser) finishQuery(start int, with *ast.With, bodyStart int, body ast.QueryBody) *ast.Query {
	var order ast.Ordering
	ordered := false
	for n := 0; ; n++ {
		p.link(n)
		top := p.takeTop(body)
		body = p.setOperations(bodyStart, body, false)
		at := p.pos
		order = p.ordering(body)
		ordered = p.pos > at
		if _, alone := body.(*ast.Select); alone && top != nil {
			order.Limit, ordered = top, true
		}
		if _, more := p.setOperator(); !more && p.kind != lex.Pipe {
			break
		}
		if ordered {
			// Older Hive lets an arm have its own LIMIT without parentheses.
			body = &ast.Query{Span: p.since(bodyStart), Body: body, Ordering: order}
		}
		if p.kind == lex.Pipe {
			body = p.pipe(bodyStart, body)
		}
	}
	if inner, ok := body.(*ast.Query); ok && with == nil && !ordered {
		return inner
	}
	return p.queries.Put(ast.Query{Span: p.since(start), With: with, Body: body, Ordering: order})
}

func (p *parser) with() *ast.With {
	start := p.pos
	if !p.accept(lex.With) {
		return nil
	}
	with := &ast.With{Recursive: p.peek(1) != lex.As && p.peek(1) != lex.LParen && p.words("recursive")}
	for more := true; more; more = p.accept(lex.Comma) && (!p.Dialect.Grammar.LooseSelectLists || p.kind != lex.Select && p.kind != lex.Pipe) {
		at := p.pos
		cte := &ast.CTE{Name: p.ident()}
		if p.kind == lex.LParen && !p.opensQuery(p.pos) {
			cte.Columns = p.identList()
		}
		if p.words("max recursion level") {
			p.number()
		}
		p.accept(lex.As)
		p.words("materialized", "not materialized")
		p.cteBody(cte)
		cte.Span = p.since(at)
		with.CTEs = append(with.CTEs, cte)
	}
	with.Span = p.since(start)
	return with
}

// setModeEnd gives the set operator that follows FULL OUTER or its like at a token, or 0.
func (p *parser) setModeEnd(i int) int {
	if kind := p.kindAt(i); !p.has(dialect.NestedData) || kind != lex.Full && kind != lex.Left && kind != lex.Inner && kind != lex.Outer {
		return 0
	}
	i++
	if p.kindAt(i) == lex.Outer {
		i++
	}
	if kind := p.kindAt(i); kind == lex.Union || kind == lex.Intersect || kind == lex.Except {
		return i
	}
	return 0
}

func (p *parser) atSetMode() bool { return p.setModeEnd(p.pos) > 0 }

func (p *parser) setOperator() (ast.SetOpKind, bool) {
	switch p.kindAt(max(p.pos, p.setModeEnd(p.pos))) {
	case lex.Union:
		return ast.Union, true
	case lex.Intersect:
		return ast.Intersect, true
	case lex.Except, lex.SetMinus:
		return ast.Except, true
	}
	return "", false
}

// setHead takes a set operator, with the words that say how its rows and columns are matched.
func (p *parser) setHead(kind ast.SetOpKind) ast.SetOp {
	mode := p.kind
	p.seek(max(p.pos, p.setModeEnd(p.pos)) + 1)
	head := ast.SetOp{Kind: kind, All: !p.accept(lex.Distinct) && p.accept(lex.All)}
	switch {
	case p.words("by name"):
		head.ByName = ast.Full
	case p.standard() && p.words("strict corresponding", "corresponding"):
		head.ByName = ast.Inner
	default:
		return head
	}
	switch mode {
	case lex.Full, lex.Outer:
		head.ByName = ast.Full
	case lex.Left:
		head.ByName = ast.Left
	case lex.Inner:
		head.ByName = ast.Inner
	}
	if p.accept(lex.By) || p.accept(lex.On) {
		head.Columns = p.identList()
	}
	return head
}

func (p *parser) setOperations(start int, left ast.QueryBody, onlyIntersect bool) ast.QueryBody {
	var run *ast.SetOp
	for n := 0; ; {
		kind, ok := p.setOperator()
		if !ok || onlyIntersect && kind != ast.Intersect {
			return left
		}
		head := p.setHead(kind)
		at := p.pos
		right := p.queryPrimary()
		if p.Dialect.Grammar.IntersectFirst && kind != ast.Intersect {
			right = p.setOperations(at, right, true)
		}
		if run == nil || run.Kind != kind || run.All != head.All || run.ByName != head.ByName || run.Columns != nil || head.Columns != nil {
			p.link(n)
			n++
			run = new(head)
			run.Arms = []ast.QueryBody{left}
		}
		run.Arms = append(run.Arms, right)
		run.Span = p.since(start)
		left = run
	}
}

func (p *parser) queryPrimary() ast.QueryBody {
	start := p.pos
	switch p.kind {
	case lex.Select, lex.Map, lex.Reduce:
		return p.selectBlock(nil)
	case lex.LParen:
		query := p.parenQuery()
		if p.peek(2) == lex.Pipe && p.kind == lex.As || p.peek(1) == lex.Pipe && p.kind == lex.Word {
			derived := &ast.Derived{Query: query, Alias: p.alias()}
			derived.Span = p.since(start)
			return p.selectAll(start, derived)
		}
		return query
	case lex.From:
		p.next()
		return p.fromFirst(start, p.relations())
	case lex.Table:
		p.next()
		p.skipOnly()
		body := p.wholeTable().Body.(*ast.Select)
		body.Span = p.since(start)
		return body
	case lex.Values:
		values := p.values()
		if p.kind != lex.As && !p.atAlias() {
			return values
		}
		return p.selectAll(start, p.derivedValues(start, values))
	}
	if p.atFragment() {
		p.dynamic("the query is in the variable "+p.textAt(p.pos)+", whose value is not known", helpBind)
	}
	p.unexpected("a query")
	return nil
}

func (p *parser) atSelect() bool {
	return p.kind == lex.Select || p.kind == lex.Map || p.kind == lex.Reduce
}

// fromFirst reads the SELECT, if any, that follows a leading FROM. Spark unites several.
func (p *parser) fromFirst(start int, from ast.Relation) ast.QueryBody {
	if !p.atSelect() {
		return p.selectAll(start, from)
	}
	first := p.selectBlock(from)
	first.Span = p.since(start)
	if !p.atSelect() {
		return first
	}
	union := &ast.SetOp{Kind: ast.Union, All: true, Arms: []ast.QueryBody{first}}
	for p.atSelect() {
		union.Arms = append(union.Arms, p.selectBlock(from))
	}
	union.Span = p.since(start)
	return union
}

// selectAll is SELECT * where none was written.
func (p *parser) selectAll(start int, from ast.Relation) *ast.Select {
	span := p.since(start)
	nowhere := source.Span{Start: span.Start, End: span.Start}
	return &ast.Select{Span: span, From: from, Items: []ast.SelectItem{{Span: nowhere, Expr: &ast.Star{Span: nowhere}}}}
}

// wholeTable reads a table's name as a query of all its rows.
func (p *parser) wholeTable() *ast.Query {
	start := p.pos
	name := p.tableName()
	return &ast.Query{Span: name.Span, Body: p.selectAll(start, &ast.Table{Span: name.Span, Name: name})}
}

func (p *parser) values() *ast.Values {
	start := p.pos
	p.expect(lex.Values)
	values := &ast.Values{}
	for more := true; more; more = p.accept(lex.Comma) {
		row := p.valuesRow()
		for i, e := range row {
			row[i] = p.orDefault(e)
		}
		values.Rows = append(values.Rows, row)
	}
	values.Span = p.since(start)
	return values
}

// orDefault turns what was read as a column named DEFAULT into the keyword.
func (p *parser) orDefault(e ast.Expr) ast.Expr {
	if ref, ok := e.(*ast.ColumnRef); ok && len(ref.Parts) == 1 && ref.Parts[0].Name == "default" && !ref.Parts[0].Quoted {
		return p.literals.Put(ast.Literal{Span: ref.Span, Kind: ast.Default})
	}
	return e
}

// ordering reads the clauses after a body. A WINDOW clause among them belongs to the body.
func (p *parser) ordering(body ast.QueryBody) (o ast.Ordering) {
	for {
		block, isSelect := body.(*ast.Select)
		switch {
		case o.OrderBy == nil && p.acceptPair(lex.Order, lex.By):
			o.OrderBy = p.orderItems()
		case o.SortBy == nil && p.acceptPair(lex.Sort, lex.By):
			o.SortBy = p.orderItems()
		case o.DistributeBy == nil && p.acceptPair(lex.Distribute, lex.By):
			o.DistributeBy = p.keyList()
		case o.DistributeBy == nil && p.acceptPair(lex.Cluster, lex.By):
			o.DistributeBy = p.keyList()
			for _, key := range o.DistributeBy {
				o.SortBy = append(o.SortBy, ast.OrderItem{Expr: key})
			}
		case isSelect && p.kind == lex.Window:
			p.windows(block)
		case o.Limit == nil && p.accept(lex.Limit):
			p.limit(&o)
		case o.Offset == nil && p.accept(lex.Offset):
			o.Offset = p.expr()
			p.words("rows", "row")
		case o.Limit == nil && p.kind == lex.Fetch && (p.words("fetch first", "fetch next") || p.has(dialect.Stages) && p.accept(lex.Fetch)):
			o.Limit = p.fetchCount()
		case p.kind == lex.For && p.standard() && p.lockingClause():
		default:
			return o
		}
	}
}

func (p *parser) limit(o *ast.Ordering) {
	if p.accept(lex.All) {
		return
	}
	o.Limit = p.expr()
	if p.kind == lex.Comma && (p.peek(1) == lex.Number || p.tokens[p.pos+1].Flags&lex.Templated != 0) {
		p.next()
		o.Offset, o.Limit = o.Limit, p.expr()
	}
}

func (p *parser) pipe(start int, input ast.QueryBody) ast.QueryBody {
	pipe := &ast.Pipe{Input: input}
	for p.accept(lex.Pipe) {
		p.link(len(pipe.Steps))
		at := p.pos
		step := p.pipeStep()
		step.Span = p.since(at)
		if step.Select != nil {
			p.windows(step.Select)
			step.Span = p.since(at)
			step.Select.Span = step.Span
		}
		pipe.Steps = append(pipe.Steps, step)
	}
	pipe.Span = p.since(start)
	return pipe
}

// pipeKeys reads the keys of an AGGREGATE step. GROUPING SETS is taken for a CUBE of all that its sets hold.
func (p *parser) pipeKeys() []ast.SelectItem {
	start := p.pos
	if !p.atWords("grouping sets") {
		return p.selectItems()
	}
	var keys []ast.Expr
	var collect func(ast.GroupElement)
	collect = func(element ast.GroupElement) {
		keys = append(keys, element.Keys...)
		for _, inner := range element.Elements {
			collect(inner)
		}
	}
	collect(p.groupElement())
	return []ast.SelectItem{{Span: p.since(start), Expr: p.plainCall(start, "cube", keys...)}}
}

// pipeCall reads the table function of a CALL step, whose first argument is the pipe's rows.
func (p *parser) pipeCall() ast.Relation {
	start := p.pos
	input := p.selectAll(start, &ast.PipeInput{Span: p.tokenSpan(start - 1)})
	call := p.arguments(start, p.builtinName(p.objectName()))
	rows := &ast.Subquery{Span: input.Span, Query: &ast.Query{Span: input.Span, Body: input}}
	call.Args = append([]ast.Expr{rows}, call.Args...)
	return p.finishTableFunction(start, &ast.TableFunction{Call: call})
}

func (p *parser) pipeStep() *ast.PipeStep {
	start := p.pos
	switch {
	case p.accept(lex.Select):
		return &ast.PipeStep{Kind: ast.PipeSelect, Select: &ast.Select{Distinct: p.quantifier(), As: p.rowValue(), Items: p.selectItems()}}
	case p.words("rename"):
		block := &ast.Select{}
		for more := true; more; more = p.accept(lex.Comma) {
			block.Items = append(block.Items, p.aliasedItem())
		}
		return &ast.PipeStep{Kind: ast.PipeRename, Select: block}
	case p.accept(lex.Distinct):
		return &ast.PipeStep{Kind: ast.PipeDistinct}
	case p.kind == lex.With:
		return &ast.PipeStep{Kind: ast.PipeWith, With: p.with()}
	case p.words("call"):
		return &ast.PipeStep{Kind: ast.PipeRelation, Relation: p.pipeCall()}
	case p.peek(1) == lex.LParen && p.atWords("match_recognize"):
		return &ast.PipeStep{Kind: ast.PipeRelation, Relation: p.matchRecognize(start, &ast.PipeInput{Span: p.tokenSpan(start - 1)})}
	case p.words("extend", "window"):
		return &ast.PipeStep{Kind: ast.PipeExtend, Select: &ast.Select{Items: p.selectItems()}}
	case p.accept(lex.Set):
		block := &ast.Select{}
		for _, a := range p.assignments() {
			block.Items = append(block.Items, ast.SelectItem{Span: a.Span, Expr: a.Value, Aliases: a.Column.Parts[:1]})
		}
		return &ast.PipeStep{Kind: ast.PipeSet, Select: block}
	case p.words("drop"):
		step := &ast.PipeStep{Kind: ast.PipeDrop}
		for more := true; more; more = p.accept(lex.Comma) {
			step.Names = append(step.Names, p.ident())
		}
		return step
	case p.accept(lex.As):
		return &ast.PipeStep{Kind: ast.PipeAs, Names: []ast.Ident{p.ident()}}
	case p.accept(lex.Where):
		return &ast.PipeStep{Kind: ast.PipeWhere, Select: &ast.Select{Where: p.condition()}}
	case p.words("aggregate"):
		step := &ast.PipeStep{Kind: ast.PipeAggregate, Select: &ast.Select{}}
		if p.kind != lex.Group {
			step.Select.Items = p.selectItems()
		}
		if p.words("group by", "group and order by") && !p.acceptPair(lex.LParen, lex.RParen) {
			step.Keys = p.pipeKeys()
		}
		return step
	}
	if kind, ok := p.setOperator(); ok {
		op := new(p.setHead(kind))
		for more := true; more; more = p.accept(lex.Comma) {
			op.Arms = append(op.Arms, p.queryPrimary())
		}
		op.Span = p.since(start)
		return &ast.PipeStep{Kind: ast.PipeSetOp, SetOp: op}
	}
	input := &ast.PipeInput{Span: p.tokenSpan(start - 1)}
	if relation := p.extendRelation(start, p.sampled(start, input), false); p.pos > start {
		return &ast.PipeStep{Kind: ast.PipeRelation, Relation: relation}
	}
	order := p.ordering(nil)
	if p.pos == start {
		p.unexpected("a pipe operator")
	}
	return &ast.PipeStep{Kind: ast.PipeOrder, Ordering: order}
}
