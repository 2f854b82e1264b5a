package grammar

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// This file has the clauses of a query that PostgreSQL, Trino and their kin add.

// atStandardClause reports whether the cursor is at a word that starts a clause, and so is no alias.
func (p *parser) atStandardClause() bool {
	if p.extension().atClause(p) {
		return true
	}
	if !p.standard() {
		return false
	}
	rules, next := &p.Dialect.Grammar, p.peek(1)
	switch p.lowerAt(p.pos) {
	case "returning":
		return rules.Returning
	case "match_recognize":
		return next == lex.LParen
	case "loop":
		return p.body != nil
	case "at":
		return rules.PathsInFrom && next.IsName() && !reserved(next)
	case "exclude":
		return rules.LooseSelectLists && (next == lex.LParen || next.IsName() && !reserved(next))
	}
	return false
}

// endsList reports whether a token starts the clause after a list.
func (p *parser) endsList(i int) bool {
	switch p.kindAt(i) {
	case lex.EOF, lex.RParen, lex.From, lex.Where, lex.Having, lex.Union, lex.Except, lex.Intersect, lex.Into, lex.Qualify, lex.Pipe:
		return true
	case lex.Group, lex.Order:
		return p.kindAt(i+1) == lex.By
	case lex.Limit, lex.Offset:
		return p.kindAt(i+1) == lex.Number
	}
	return false
}

// selectList reads from after DISTINCT up to FROM.
func (p *parser) selectList(s *ast.Select) {
	if !p.standard() {
		s.Items = p.selectItems()
		return
	}
	if s.Distinct && p.acceptPair(lex.On, lex.LParen) {
		s.Distinct, s.DistinctOn = false, p.exprList()
		p.expect(lex.RParen)
	}
	s.As = p.rowValue()
	loose := p.Dialect.Grammar.LooseSelectLists
	if loose && p.peek(1) == lex.Number && p.words("top") {
		if p.tops == nil {
			p.tops = map[ast.QueryBody]ast.Expr{}
		}
		p.tops[s] = p.number()
		s.Distinct = p.quantifier() || s.Distinct
	}
	p.intoClause()
	if !p.endsList(p.pos) || !p.Dialect.Grammar.SelectInto { // PostgreSQL's list may be empty
		s.Items = p.selectItems()
	}
	if loose && p.words("exclude") {
		p.exclude(s)
	}
	p.intoClause()
}

// takeTop gives the count of a block's TOP, or nil.
func (p *parser) takeTop(body ast.QueryBody) ast.Expr {
	if p.tops == nil {
		return nil
	}
	return p.tops[body]
}

// exclude takes the named columns out of a select list: the items of that name, or else the columns of its last star.
func (p *parser) exclude(s *ast.Select) {
	wrapped := p.accept(lex.LParen)
	for more := true; more; more = p.accept(lex.Comma) {
		column := p.columnRef()
		name, count := column.Parts[len(column.Parts)-1].Name, len(s.Items)
		s.Items = slices.DeleteFunc(s.Items, func(item ast.SelectItem) bool { return writtenName(item) == name })
		for _, item := range slices.Backward(s.Items) {
			if star, ok := item.Expr.(*ast.Star); ok && len(s.Items) == count {
				star.Except = append(star.Except, column)
				break
			}
		}
	}
	if wrapped {
		p.expect(lex.RParen)
	}
}

func writtenName(item ast.SelectItem) string {
	if len(item.Aliases) > 0 {
		return item.Aliases[0].Name
	}
	if ref, ok := item.Expr.(*ast.ColumnRef); ok {
		return ref.Parts[len(ref.Parts)-1].Name
	}
	return ""
}

// destination is where SELECT ... INTO sends its rows: to variables within a routine, and otherwise to a new table.
type destination struct {
	variables []string
	table     *ast.CreateTable
}

func (p *parser) intoClause() {
	if p.has(dialect.Stages) && p.into == nil && p.accept(lex.Into) {
		p.into = &destination{variables: p.scriptAssignees()}
		return
	}
	if p.kind != lex.Into || !p.Dialect.Grammar.SelectInto || p.into != nil || p.tokens[p.pos].Depth > 0 {
		return
	}
	p.next()
	p.into = &destination{}
	makesTable := p.atWords("temp") || p.atWords("temporary") || p.kind == lex.Table
	if p.body != nil && p.body.procedural && (!makesTable || p.body.variables[p.lowerAt(p.pos)] != "") {
		p.words("strict")
		p.into.variables = p.assignees()
		return
	}
	temporary := p.peek(1).IsName() && !reserved(p.peek(1)) && p.words("temporary", "temp", "local temporary", "local temp")
	p.words("unlogged")
	p.accept(lex.Table)
	name := p.tableName()
	p.into.table = &ast.CreateTable{Name: name, Temporary: temporary || p.Dialect.Lexing.HashNames && strings.HasPrefix(name.Name, "#")}
}

// queryStatement makes the statement for a query, which may have had an INTO.
func (p *parser) queryStatement(query *ast.Query) ast.Statement {
	p.intoClause()
	switch {
	case p.has(dialect.KeyModels) && p.words("into outfile"):
		return p.export(query)
	case p.into == nil:
		return &ast.QueryStatement{Header: p.header(), Query: query}
	case p.into.table != nil:
		p.into.table.Header, p.into.table.Query = p.header(), query
		return p.into.table
	}
	if p.body == nil {
		return &ast.Assign{Header: p.header(), Names: p.into.variables, Query: query}
	}
	return p.assignRows(p.into.variables, query)
}

func (p *parser) valuesRow() []ast.Expr {
	if p.has(dialect.KeyModels) && p.acceptPair(lex.LParen, lex.RParen) {
		return nil
	}
	if !p.Dialect.Grammar.RowsInParentheses || !p.accept(lex.LParen) {
		return p.spread(p.expr())
	}
	var row []ast.Expr
	if p.kind == lex.Select {
		row = []ast.Expr{p.argument("")}
	} else {
		row = p.exprList()
	}
	p.expect(lex.RParen)
	return row
}

// fetchCount reads what follows FETCH FIRST.
func (p *parser) fetchCount() ast.Expr {
	var count ast.Expr = p.literal(p.pos-1, ast.Int, "1")
	if p.kind != lex.Rows && !p.atWords("row") {
		count = p.expr()
	}
	if p.has(dialect.Stages) { // each word is optional
		p.words("rows", "row")
		p.words("only")
		return count
	}
	p.expectWords("rows only", "row only", "rows with ties", "row with ties")
	return count
}

// lockingClause passes over FOR UPDATE and its kin, and reports whether there was one.
func (p *parser) lockingClause() bool {
	if !p.words("for update", "for share", "for no key update", "for key share", "for read only") {
		return false
	}
	for more := p.words("of"); more; more = p.accept(lex.Comma) {
		p.dotted()
	}
	p.words("nowait", "skip locked")
	return true
}

// cteBody reads the query, or the change of rows, of a CTE, and its SEARCH and CYCLE.
func (p *parser) cteBody(cte *ast.CTE) {
	if !p.Dialect.Grammar.Returning {
		cte.Query = p.parenQuery()
		return
	}
	if p.kind == lex.LParen && p.changesRows(p.pos+1) {
		p.next()
		p.enter()
		cte.Change = p.dataStatement()
		p.leave()
		head := cte.Change.Head()
		cte.Query, head.Returning = head.Returning, nil
		p.expect(lex.RParen)
		return
	}
	cte.Query = p.parenQuery()
	add := func(start int, keys []ast.Expr) {
		name := p.ident()
		cte.Added = append(cte.Added, ast.SelectItem{Span: name.Span, Expr: p.operation(start, ast.OtherOp("path"), keys...), Aliases: []ast.Ident{name}})
	}
	if start := p.pos; p.words("search depth first by", "search breadth first by") {
		keys := p.exprList()
		p.expect(lex.Set)
		add(start, keys)
	}
	if start := p.pos; p.words("cycle") {
		keys := p.exprList()
		p.expect(lex.Set)
		add(start, keys)
		if p.accept(lex.To) {
			p.expr()
			p.expectWords("default")
			p.expr()
		}
		p.expect(lex.Using)
		add(start, keys)
	}
}

// changesRows reports whether the statement that starts at a token, perhaps with WITH, is no query.
func (p *parser) changesRows(i int) bool {
	for hasWith := p.kindAt(i) == lex.With; ; i++ {
		switch kind := p.kindAt(i); {
		case kind == lex.Insert, kind == lex.Update, kind == lex.Delete, p.wordAt(i, "merge") && p.kindAt(i+1) == lex.Into:
			return true
		case !hasWith, kind == lex.Select, kind == lex.RParen, kind == lex.EOF:
			return false
		case kind == lex.LParen:
			i = int(p.tokens[i].Match)
		}
	}
}

// skipOnly passes over the ONLY before a table's name.
func (p *parser) skipOnly() {
	if p.standard() && p.peek(1).IsName() && !reserved(p.peek(1)) {
		p.words("only")
	}
}

// standardRelations reads a list in which a comma binds less tightly than JOIN.
func (p *parser) standardRelations() ast.Relation {
	start := p.pos
	left := p.extendRelation(start, p.relationPrimary(), p.Dialect.Grammar.LooseJoins)
	for n := 0; p.accept(lex.Comma); n++ {
		p.link(n)
		at, comma := p.pos, p.tokenSpan(p.pos-1)
		right := p.extendRelation(at, p.relationPrimary(), false)
		left = p.joins.Put(ast.Join{Span: p.since(start), Keyword: comma, Kind: ast.Cross, Left: left, Right: right})
	}
	return left
}

// standardJoinRight reads a join's right side, which may be a join itself, and its condition.
func (p *parser) standardJoinRight(start int, join *ast.Join) ast.Relation {
	at := p.pos
	join.Right = p.relationPrimary()
	if p.Dialect.Grammar.LooseJoins {
		return p.looseConditions(start, join)
	}
	if join.Kind != ast.Cross && !join.Natural {
		p.enter()
		join.Right = p.extendRelation(at, join.Right, false)
		p.leave()
		if p.accept(lex.Using) {
			join.Using = p.identList()
			if p.accept(lex.As) {
				join.UsingAlias = p.ident()
			}
		} else if !p.atFragment() {
			p.expect(lex.On)
			join.On = p.condition()
		}
	}
	join.Span = p.since(start)
	return join
}

// looseConditions reads the condition of a join, if it has one. Any further ones belong to the joins before it that have
// none: in a JOIN b JOIN c ON x ON y, the condition y joins a to the join of b and c.
func (p *parser) looseConditions(start int, join *ast.Join) ast.Relation {
	var nearest ast.Expr
	if p.words("match_condition") {
		join.Kind, nearest = ast.Left, p.parenthesisedExpr()
	}
	p.joinCondition(join)
	if nearest != nil {
		join.On = p.both(start, join.On, nearest)
	}
	join.Span = p.since(start)
	for p.kind == lex.On || p.kind == lex.Using {
		parent := join
		open, ok := parent.Left.(*ast.Join)
		for ok && (open.On != nil || open.Using != nil || open.Kind == ast.Cross || open.Natural) {
			parent = open
			open, ok = parent.Left.(*ast.Join)
		}
		if !ok {
			break
		}
		parent.Left, open.Right = open.Right, join
		join = open
		p.joinCondition(join)
		join.Span = p.since(start)
	}
	return join
}

func (p *parser) joinCondition(join *ast.Join) {
	switch {
	case p.accept(lex.On):
		join.On = p.condition()
	case p.peek(1) == lex.LParen && p.accept(lex.Using):
		join.Using = p.identList()
	}
}

// standardRelation reads an item of FROM that Hive lacks. It returns nil if there is none.
func (p *parser) standardRelation(start int) ast.Relation {
	switch {
	case p.peek(2) == lex.LParen && p.words("rows from"):
		p.expect(lex.LParen)
		var calls []*ast.Call
		var columns []ast.Ident
		for more := true; more; more = p.accept(lex.Comma) {
			at := p.pos
			calls = append(calls, p.arguments(at, p.builtinName(p.dotted())))
			if p.accept(lex.As) {
				columns = append(columns, p.columnList()...)
			}
		}
		p.expect(lex.RParen)
		function := &ast.TableFunction{Call: calls[0], More: calls[1:]}
		if len(calls) == 1 {
			function.Alias.Columns = columns
		}
		return p.finishTableFunction(start, function)
	case p.Dialect.Grammar.PathsInFrom && p.peek(1).IsName() && p.accept(lex.Unpivot):
		function := &ast.TableFunction{Call: p.plainCall(start, "json_each", p.unary())}
		p.expect(lex.As)
		value, key := p.ident(), ast.Ident{Name: "key"}
		if p.words("at") {
			key = p.ident()
		}
		function.Span, function.Alias.Columns = p.since(start), []ast.Ident{key, value}
		return function
	case p.kind == lex.Cast && p.peek(1) == lex.LParen, p.atWords("collation for"), p.kind == lex.Word && (p.atWords("current_date") || p.isValueWord(p.lowerAt(p.pos)) && p.peek(1) != lex.Dot):
		return p.finishTableFunction(start, &ast.TableFunction{Call: p.plainCall(start, "coalesce", p.primary())})
	case p.atWords("only") && p.peek(1) == lex.LParen:
		p.seek(p.pos + 2)
		table := &ast.Table{Name: p.tableName(), Options: true}
		p.expect(lex.RParen)
		table.Alias = p.alias()
		table.Span = p.since(start)
		return table
	}
	p.skipOnly()
	return nil
}

// finishTableFunction reads what follows a function in FROM.
func (p *parser) finishTableFunction(start int, function *ast.TableFunction) ast.Relation {
	function.Ordinality = p.words("with ordinality")
	alias := p.alias()
	if alias.Columns == nil {
		alias.Columns = function.Alias.Columns
	}
	function.Alias = alias
	if offset := p.withOffset(); offset.Name != "" {
		function.Offset = offset
	}
	function.Span = p.since(start)
	return function
}

// columnList reads names in parentheses, each of which a type may follow.
func (p *parser) columnList() (names []ast.Ident) {
	if !p.standard() {
		return p.identList()
	}
	p.expect(lex.LParen)
	for more := true; more; more = p.accept(lex.Comma) {
		names = append(names, p.ident())
		p.skipItem()
	}
	p.expect(lex.RParen)
	return names
}

// skipItem moves on to the comma or the parenthesis that ends an item of a list.
func (p *parser) skipItem() {
	for brackets := 0; p.kind != lex.EOF && p.kind != lex.RParen && (p.kind != lex.Comma || brackets > 0); {
		switch p.kind {
		case lex.Unclosed:
			p.unexpected("the end of the statement")
		case lex.LParen:
			p.skipGroup()
			continue
		case lex.LBracket:
			brackets++
		case lex.RBracket:
			brackets--
		}
		p.next()
	}
}

// documentColumns takes the columns of JSON_TABLE or XMLTABLE, whose arguments start at the token open.
func (p *parser) documentColumns(function *ast.TableFunction, open int) {
	end := p.pos
	for p.seek(open + 1); p.pos < end && !p.words("columns"); p.next() {
		if p.kind == lex.LParen {
			p.seek(int(p.tokens[p.pos].Match))
		}
	}
	root := ""
	if args := function.Call.Args; function.Call.Name == "json_table" && len(args) > 1 {
		root, _ = p.constantString(args[1])
	}
	if p.pos < end {
		p.columnPaths(function, root)
	}
	p.seek(end)
}

// columnPaths reads a list of columns. root is the JSON path of their row, or "" if it is not known.
func (p *parser) columnPaths(function *ast.TableFunction, root string) {
	p.enter()
	defer p.leave()
	within := func(path string) string {
		if root == "" {
			return ""
		}
		return root + strings.TrimPrefix(withoutMode(path), "$")
	}
	wrapped := p.accept(lex.LParen)
	for more := true; more; more = p.accept(lex.Comma) {
		if p.words("nested path") || p.peek(1) == lex.String && p.words("nested") {
			path := within(p.stringValue())
			if p.accept(lex.As) {
				p.ident()
			}
			p.expectWords("columns")
			p.columnPaths(function, path)
			continue
		}
		name, path := p.ident(), ""
		if !p.words("for ordinality") {
			path = within("$." + strings.Trim(p.textAt(p.pos-1), `"`))
			p.dataType()
			p.words("format json")
			p.words("exists")
			if p.peek(1) == lex.String && p.words("path") {
				path = within(p.stringValue())
			}
		}
		function.Alias.Columns, function.Paths = append(function.Alias.Columns, name), append(function.Paths, path)
		p.skipItem()
	}
	if wrapped {
		p.expect(lex.RParen)
	}
}

// changeFeed reads table_changes('name', from, to) as a read of that table. It returns nil for any other call.
func (p *parser) changeFeed(start int) ast.Relation {
	name, ok := p.quotedTableName(p.pos + 1)
	if !ok || p.peek(2) != lex.Comma && p.peek(2) != lex.RParen {
		return nil
	}
	for i := p.pos; i < int(p.tokens[p.pos].Match); i++ {
		if p.kindAt(i) == lex.Select {
			return nil
		}
	}
	p.skipGroup()
	p.tables = append(p.tables, name)
	table := &ast.Table{Name: name, Options: true, Changes: true, Alias: p.alias()}
	table.Span = p.since(start)
	return table
}
