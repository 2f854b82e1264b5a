package grammar

import (
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// selectBlock reads one SELECT. from is the FROM that came before it, if one did.
func (p *parser) selectBlock(from ast.Relation) *ast.Select {
	start := p.pos
	s := p.selects.Put(ast.Select{From: from})
	isScript := p.kind != lex.Select
	p.next()
	s.PlacedBy = p.placingHint()
	if isScript || p.kind == lex.Transform && p.peek(1) == lex.LParen && p.atScriptClause(p.afterGroup(p.pos+1)) {
		p.transform(s, !isScript)
	} else {
		if p.kind == lex.With {
			p.privacyClause()
		}
		s.Distinct = p.quantifier()
		if p.kind == lex.Word && p.tokens[p.pos].End-p.tokens[p.pos].Start == int32(len("straight_join")) {
			p.words("straight_join")
		}
		p.selectList(s)
	}
	if from == nil && p.accept(lex.From) {
		s.From = p.relations()
	}
	for n := 0; p.atLateralView(); n++ {
		p.link(n)
		s.From = p.lateralView(p.pos, s.From)
	}
	// A variable here is taken for a WHERE clause, of which nothing is known.
	if p.atFragment() {
		s.Where = p.condition()
	}
	if p.accept(lex.Where) {
		s.Where = p.both(start, s.Where, p.condition())
	}
	if p.has(dialect.Stages) {
		p.hierarchy(s)
	}
	if p.kind == lex.Group {
		s.GroupBy = p.groupBy()
	}
	if p.accept(lex.Having) {
		s.Having = p.condition()
	}
	for p.atFragment() {
		s.Having = p.both(start, s.Having, p.condition())
	}
	p.windows(s)
	if p.accept(lex.Qualify) {
		s.Qualify = p.condition()
		p.windows(s)
	}
	s.Span = p.since(start)
	return s
}

// both is `a AND b`, where a may be nil.
func (p *parser) both(start int, a, b ast.Expr) ast.Expr {
	if a == nil {
		return b
	}
	return p.operation(start, ast.OpAnd, a, b)
}

func (p *parser) windows(s *ast.Select) {
	for more := p.accept(lex.Window); more; more = p.accept(lex.Comma) {
		name := p.ident()
		p.expect(lex.As)
		s.Windows = append(s.Windows, ast.NamedWindow{Name: name, Window: p.window()})
	}
}

func (p *parser) selectItems() []ast.SelectItem {
	outer := p.itemDepth
	p.itemDepth = int(p.tokens[p.pos].Depth)
	mark := len(p.itemStack)
	// A variable may bring its own comma.
	for more := true; more; more = p.accept(lex.Comma) || p.atFragment() || p.afterFragment() && p.atAlias() {
		if p.Dialect.Grammar.LooseSelectLists && len(p.itemStack) > mark && p.endsList(p.pos) && p.peek(1) != lex.Comma {
			break
		}
		item := p.selectItem()
		p.itemStack = append(p.itemStack, item)
	}
	p.itemDepth = outer
	return p.items.Pop(&p.itemStack, mark)
}

func (p *parser) selectItem() ast.SelectItem {
	start := p.pos
	item := ast.SelectItem{Expr: p.expr()}
	switch {
	case p.accept(lex.As):
		if p.kind == lex.LParen {
			item.Aliases = p.identList()
		} else {
			item.Aliases = p.idents.List(p.aliasName())
		}
	case p.kind == lex.LParen && p.peek(1).IsName() && p.peek(2) == lex.Comma:
		item.Aliases = p.identList()
	case p.atAlias() && !p.afterFragment() && (p.kind != lex.Asc && p.kind != lex.Desc && p.kind != lex.Nulls || !p.has(dialect.NestedData)):
		item.Aliases = p.idents.List(p.ident())
	}
	item.Span = p.since(start)
	if p.has(dialect.NestedData) && p.words("asc", "desc", "nulls first", "nulls last") { // in a pipe's AGGREGATE
		p.words("nulls first", "nulls last")
	}
	return item
}

// atScriptClause tells Hive's TRANSFORM from Spark's function of that name.
func (p *parser) atScriptClause(i int) bool {
	return p.kindAt(i) == lex.Using || p.wordAt(i, "recordwriter") || p.wordAt(i, "row") && p.wordAt(i+1, "format")
}

func (p *parser) transform(s *ast.Select, wrapped bool) {
	start := p.pos
	if wrapped {
		p.seek(p.pos + 2)
	}
	s.Distinct = p.quantifier()
	for more := true; more; more = p.accept(lex.Comma) {
		at := p.pos
		e := p.expr()
		if p.accept(lex.As) {
			p.ident()
		}
		s.Items = append(s.Items, ast.SelectItem{Span: p.since(at), Expr: e})
	}
	if wrapped {
		p.expect(lex.RParen)
	}
	p.recordFormat("recordwriter")
	p.expect(lex.Using)
	s.Transform = &ast.Transform{Script: p.stringOrVariable()}
	if p.accept(lex.As) {
		s.Transform.Columns = p.scriptColumns()
	}
	p.recordFormat("recordreader")
	s.Transform.Span = p.since(start)
}

func (p *parser) recordFormat(class string) {
	p.rowFormat()
	if p.words(class) {
		p.stringValue()
	}
}

func (p *parser) scriptColumns() []ast.ColumnDef {
	wrapped := p.accept(lex.LParen)
	var columns []ast.ColumnDef
	for more := true; more; more = p.accept(lex.Comma) {
		start := p.pos
		column := ast.ColumnDef{Name: p.ident()}
		if (p.kind == lex.Word || p.kind == lex.Interval || p.kind == lex.Map && p.peek(1) == lex.Lt) &&
			!p.atWords("row format") && !p.atWords("recordreader") {
			column.Type = p.dataType()
		}
		column.Span = p.since(start)
		columns = append(columns, column)
	}
	if wrapped {
		p.expect(lex.RParen)
	}
	return columns
}

func (p *parser) groupBy() *ast.GroupBy {
	start := p.pos
	p.next()
	p.expect(lex.By)
	g := &ast.GroupBy{}
	if next := p.peek(1); p.kind == lex.All && next != lex.Comma && next != lex.Dot && operators[next].level == levelNone && (!p.standard() || p.endsList(p.pos+1)) {
		p.next()
		g.All, g.Span = true, p.since(start)
		return g
	}
	if p.standard() {
		p.quantifier()
	}
	elements := p.groupElements()
	if len(elements) == 1 && len(elements[0].Keys) > 1 {
		// GROUP BY (a, b) is GROUP BY a, b.
		keys := elements[0].Keys
		elements = make([]ast.GroupElement, len(keys))
		for i := range keys {
			elements[i].Keys = keys[i : i+1 : i+1]
		}
	}
	switch {
	case p.acceptPair(lex.With, lex.Rollup):
		elements = []ast.GroupElement{{Kind: ast.GroupRollup, Elements: elements}}
	case p.acceptPair(lex.With, lex.Cube):
		elements = []ast.GroupElement{{Kind: ast.GroupCube, Elements: elements}}
	case p.kind == lex.Grouping:
		declared := ast.GroupElement{Kind: ast.GroupDeclared}
		for _, e := range elements {
			declared.Keys = append(declared.Keys, e.Keys...)
		}
		elements = []ast.GroupElement{declared, p.groupElement()}
	}
	g.Elements, g.Span = elements, p.since(start)
	return g
}

func (p *parser) groupElements() []ast.GroupElement {
	elements := make([]ast.GroupElement, 0, 4)
	for more := true; more; more = p.accept(lex.Comma) || p.atFragment() {
		elements = append(elements, p.groupElement())
	}
	return elements
}

func (p *parser) groupElement() ast.GroupElement {
	var kind ast.GroupKind
	switch {
	case p.acceptPair(lex.Rollup, lex.LParen):
		kind = ast.GroupRollup
	case p.acceptPair(lex.Cube, lex.LParen):
		kind = ast.GroupCube
	case p.kind == lex.Grouping && p.words("grouping sets"):
		p.expect(lex.LParen)
		kind = ast.GroupSets
	case p.acceptPair(lex.LParen, lex.RParen):
		return ast.GroupElement{}
	default:
		return ast.GroupElement{Keys: p.keyGroup()}
	}
	p.enter()
	elements := p.groupElements()
	p.expect(lex.RParen)
	p.leave()
	return ast.GroupElement{Kind: kind, Elements: elements}
}
