package mysql

import (
	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/grammar"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

func (p *parser) parenQuery() *ast.Query {
	p.expect(lex.LParen)
	query := p.query(int(p.tokens[p.pos-1].Match))
	p.pos++
	return query
}

// query reads the tokens from the cursor to end.
func (p *parser) query(end int) *ast.Query {
	start := p.pos
	return p.queryAfter(start, p.with(), end)
}

func (p *parser) queryAfter(start int, with *ast.With, end int) *ast.Query {
	p.enter()
	defer p.leave()
	query := &ast.Query{With: with, Body: p.setOperations(end, false)}
	bodyEnd := p.pos
	query.Ordering = p.ordering(end)
	query.Span = p.since(start)
	ordered := p.pos > bodyEnd
	if p.words("into") {
		p.destination(p.find(p.pos, end, "for", "lock"))
	}
	if p.words("for update", "for share", "lock in share mode") {
		p.pos = p.find(p.pos, end, "into")
		if p.words("into") {
			p.destination(end)
		}
	}
	p.expectEnd(end)
	if inner, ok := query.Body.(*ast.Query); ok && with == nil && !ordered {
		return inner
	}
	return query
}

func (p *parser) with() *ast.With {
	start := p.pos
	if !p.accept(lex.With) {
		return nil
	}
	with := &ast.With{Recursive: p.words("recursive")}
	for more := true; more; more = p.accept(lex.Comma) {
		at := p.pos
		cte := &ast.CTE{Name: p.ident()}
		if p.kind() == lex.LParen {
			cte.Columns = p.identList()
		}
		p.expect(lex.As)
		cte.Query = p.parenQuery()
		cte.Span = p.since(at)
		with.CTEs = append(with.CTEs, cte)
	}
	with.Span = p.since(start)
	return with
}

// setOperations reads arms and the operators between them. INTERSECT binds most tightly.
func (p *parser) setOperations(end int, onlyIntersect bool) ast.QueryBody {
	start := p.pos
	operand := func() ast.QueryBody {
		if onlyIntersect {
			return p.arm(end)
		}
		return p.setOperations(end, true)
	}
	left := operand()
	var run *ast.SetOp
	for runs := 0; p.pos < end; {
		kind := ast.SetOpKind(p.word(p.pos))
		if kind != ast.Intersect && (onlyIntersect || kind != ast.Union && kind != ast.Except) {
			break
		}
		p.pos++
		all := !p.accept(lex.Distinct) && p.accept(lex.All)
		if run == nil || run.Kind != kind || run.All != all {
			runs++
			if runs > grammar.MaxLinks {
				p.tooLong(p.pos)
			}
			run = &ast.SetOp{Kind: kind, All: all, Arms: []ast.QueryBody{left}}
		}
		run.Arms = append(run.Arms, operand())
		run.Span, left = p.since(start), run
	}
	return left
}

func (p *parser) arm(end int) ast.QueryBody {
	start := p.pos
	switch {
	case p.kind() == lex.LParen:
		return p.parenQuery()
	case p.kind() == lex.Select:
		return p.selectBlock(p.blockEnd(end))
	case p.accept(lex.Table):
		name := p.tableName()
		return selectFrom(p.since(start), &ast.Table{Span: name.Span, Name: name}, &ast.Star{Span: p.span(start, start)})
	case p.accept(lex.Values):
		return p.values(start, false)
	case p.kind().IsWord() && p.tokens[start].Flags&lex.Templated != 0:
		p.dynamic("the query is in the variable "+p.text(start)+", whose value is not known", "give it a value with --var, or under vars in bloodline.yaml")
	}
	p.unexpected("a query")
	return nil
}

// selectFrom makes a SELECT that was not written as one. from may be nil.
func selectFrom(span source.Span, from ast.Relation, values ...ast.Expr) *ast.Select {
	block := &ast.Select{Span: span, From: from}
	for _, e := range values {
		block.Items = append(block.Items, ast.SelectItem{Span: e.Range(), Expr: e})
	}
	return block
}

// blockEnd finds where the SELECT at the cursor ends.
func (p *parser) blockEnd(end int) int {
	pastFrom := false
	for i := p.pos; i < end; i = p.after(i) {
		if p.kindAt(i-1) == lex.Dot {
			continue
		}
		switch p.kindAt(i) {
		case lex.From:
			pastFrom = true
		case lex.Union, lex.Except, lex.Intersect, lex.Limit:
			return i
		case lex.Order:
			if p.kindAt(i-1) != lex.For { // USE INDEX FOR ORDER BY
				return i
			}
		case lex.Into:
			if pastFrom {
				return i
			}
		case lex.For, lex.Word:
			if p.spells(i, "for update")+p.spells(i, "for share")+p.spells(i, "lock in") > 0 {
				return i
			}
		}
	}
	return end
}

func (p *parser) selectBlock(end int) (block *ast.Select) {
	start := p.pos
	if into := p.find(start, end, "into"); into < end {
		p.pos = into + 1
		p.destination(p.find(into, end, "from"))
		p.into.start, p.into.end = into, p.pos
	} else if statement, ok := p.fallback(start, end).(*ast.QueryStatement); ok {
		return statement.Query.Body.(*ast.Select)
	}
	p.withPiece("", start, end, func(tree tidb.StmtNode) {
		n := tree.(*tidb.SelectStmt)
		block = &ast.Select{Span: p.span(start, end), Distinct: n.Distinct}
		for _, field := range n.Fields.Fields {
			block.Items = append(block.Items, p.selectItem(field))
		}
		if n.From != nil {
			p.pos = p.find(p.pos, end, "from") + 1
			block.From = p.relation(n.From.TableRefs)
		}
		block.Where = p.expr(n.Where)
		if n.GroupBy != nil {
			block.GroupBy = p.groupBy(n.GroupBy, end)
		}
		if n.Having != nil {
			block.Having = p.expr(n.Having.Expr)
		}
		for i := range n.WindowSpecs {
			p.pos++ // WINDOW, or a comma
			name := p.ident()
			p.expect(lex.As)
			block.Windows = append(block.Windows, ast.NamedWindow{Name: name, Window: p.window(&n.WindowSpecs[i])})
		}
	})
	return block
}

func (p *parser) selectItem(field *tidb.SelectField) (item ast.SelectItem) {
	start := p.tokenAt(field.Offset, p.pos)
	p.pos = start
	if field.WildCard != nil {
		star := &ast.Star{}
		if p.kind() != lex.Star {
			star.Qualifier = p.dotted()
			p.expect(lex.Dot)
		}
		p.expect(lex.Star)
		star.Span, item.Expr = p.since(start), star
	} else {
		item.Expr = p.expr(field.Expr)
		if p.accept(lex.As) || field.AsName.O != "" {
			item.Aliases = []ast.Ident{p.aliasName()}
		}
	}
	item.Span = p.since(start)
	return item
}

func (p *parser) groupBy(n *tidb.GroupByClause, end int) *ast.GroupBy {
	start := p.find(p.pos, end, "group by")
	p.pos = start + 2
	group := &ast.GroupBy{}
	for _, item := range p.orderItems(n.Items) {
		group.Elements = append(group.Elements, ast.GroupElement{Keys: []ast.Expr{item.Expr}})
	}
	if p.words("with rollup") {
		group.Elements = []ast.GroupElement{{Kind: ast.GroupRollup, Elements: group.Elements}}
	}
	group.Span = p.since(start)
	return group
}

// ordering reads ORDER BY and LIMIT. TiDB's LIMIT takes no variables.
func (p *parser) ordering(end int) (o ast.Ordering) {
	if p.pos < end && p.kind() == lex.Order {
		p.withPiece("SELECT 1", p.pos, p.find(p.pos, end, "limit", "into", "for", "lock"), func(tree tidb.StmtNode) {
			o.OrderBy = p.orderItems(tree.(*tidb.SelectStmt).OrderBy.Items)
		})
	}
	if p.pos < end && p.accept(lex.Limit) {
		amount := func() ast.Expr {
			if p.kind() == lex.Colon {
				return p.expression(p.pos + 2)
			}
			return p.expression(min(p.pos+1, end))
		}
		o.Limit = amount()
		if p.accept(lex.Comma) {
			o.Offset, o.Limit = o.Limit, amount()
		} else if p.accept(lex.Offset) {
			o.Offset = amount()
		}
	}
	return o
}

// destination is what follows INTO: variables, or a file.
type destination struct {
	names  []string
	file   string
	layout ast.Layout
	// start and end are the tokens of a clause that stands in the middle of its SELECT.
	start, end int
}

func (p *parser) destination(end int) {
	p.into = &destination{}
	if p.words("outfile", "dumpfile") {
		p.into.file, p.into.layout = p.path(p.pos), p.textLayout(p.pos, end)
		p.pos = end
		return
	}
	p.eachItem(p.pos, end, func(end int) {
		p.into.names = append(p.into.names, p.assignee())
		p.expectEnd(end)
	})
}

// keptRows is how many rows of an INSERT are kept if they hold only constants. The rest add nothing to lineage.
const keptRows = 100

// values reads the rows after VALUES.
func (p *parser) values(start int, inInsert bool) *ast.Values {
	values := &ast.Values{}
	for more := true; more; more = p.accept(lex.Comma) {
		p.words("row")
		open, width, constant := p.pos, 0, inInsert && len(values.Rows) >= keptRows
		if constant {
			p.eachInGroup(func(end int) { width, constant = width+1, constant && p.isLiteral(p.pos, end) })
		}
		if constant && width == len(values.Rows[0]) {
			continue
		}
		var row []ast.Expr
		p.pos = open
		p.eachInGroup(func(end int) { row = append(row, p.expression(end)) })
		values.Rows = append(values.Rows, row)
	}
	values.Span = p.since(start)
	return values
}
