package mysql

import (
	"strings"

	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

var joinWords = words("join inner cross left right outer natural straight_join")

// relation converts an item of FROM. TiDB keeps no places for these, but the
// cursor meets them in the order of its tree.
func (p *parser) relation(n tidb.ResultSetNode) ast.Relation {
	relation, _ := p.relationFrom(n)
	return relation
}

// relationFrom also returns the relation's first token.
func (p *parser) relationFrom(n tidb.ResultSetNode) (ast.Relation, int) {
	p.enter()
	defer p.leave()
	if join, ok := n.(*tidb.Join); ok && join.Right == nil {
		return p.relationFrom(join.Left)
	} else if ok {
		return p.join(join)
	}
	for p.kind() == lex.LParen && !p.opensQuery(p.pos) {
		p.pos++
	}
	start, aliased := p.pos, n.(*tidb.TableSource).AsName.O != ""
	switch lateral := p.accept(lex.Lateral); {
	case p.kind() == lex.LParen:
		derived := &ast.Derived{Query: p.parenQuery(), Lateral: lateral, Alias: p.alias(aliased)}
		if aliased && p.kind() == lex.LParen {
			derived.Alias.Columns = p.identList()
		}
		derived.Span = p.since(start)
		return derived, start
	case p.word(start) == "json_table" && p.kindAt(start+1) == lex.LParen:
		return p.jsonTable(aliased), start
	}
	return p.table(aliased), start
}

func (p *parser) alias(present bool) (alias ast.Alias) {
	if present {
		p.accept(lex.As)
		alias.Name = p.aliasName()
	}
	return alias
}

func (p *parser) table(aliased bool) *ast.Table {
	start := p.pos
	table := &ast.Table{Name: p.tableName()}
	if p.accept(lex.Partition) {
		table.Options, p.pos = true, p.after(p.pos)
	}
	table.Alias = p.alias(aliased)
	for p.words("use index", "use key", "ignore index", "ignore key", "force index", "force key") {
		p.words("for join", "for order by", "for group by")
		table.Options, p.pos = true, p.after(p.pos)
	}
	table.Span = p.since(start)
	return table
}

func (p *parser) join(n *tidb.Join) (ast.Relation, int) {
	join := &ast.Join{Kind: ast.Inner}
	var start int
	join.Left, start = p.relationFrom(n.Left)
	p.passClosers()
	keyword := p.pos
	if p.accept(lex.Comma) {
		join.Kind = ast.Cross
	}
	for ; p.kindAt(keyword) != lex.Comma && joinWords[p.word(p.pos)]; p.pos++ {
		switch word := p.word(p.pos); word {
		case "natural":
			join.Natural = true
		case "left", "right", "cross":
			join.Kind = ast.JoinKind(word)
		}
	}
	join.Keyword = p.since(keyword)
	join.Right = p.relation(n.Right)
	if n.On != nil {
		join.On = p.expr(n.On.Expr)
	} else if n.Using != nil {
		p.passClosers()
		p.expect(lex.Using)
		join.Using = p.identList()
	}
	if join.Kind == ast.Cross && (n.On != nil || n.Using != nil) {
		join.Kind = ast.Inner
	}
	// The span takes in the parentheses around either side.
	p.closeFrom(keyword)
	for p.tokens[start].Depth > p.tokens[keyword].Depth {
		start--
	}
	join.Span = p.since(start)
	if chain, ok := join.Right.(*ast.Join); ok && p.kindAt(keyword) == lex.Comma && hasLateral(chain) {
		return leftDeep(join, chain), start
	}
	return join, start
}

func hasLateral(relation ast.Relation) bool {
	switch r := relation.(type) {
	case *ast.Join:
		return hasLateral(r.Right) || hasLateral(r.Left)
	case *ast.Derived:
		return r.Lateral
	case *ast.TableFunction:
		return true
	}
	return false
}

// leftDeep turns "a, (b JOIN c)" into "(a, b) JOIN c". MySQL's comma binds
// more loosely than JOIN, and yet a lateral b or c sees a.
func leftDeep(comma, chain *ast.Join) ast.Relation {
	for link := chain; ; {
		link.Start = comma.Start
		inner, ok := link.Left.(*ast.Join)
		if !ok {
			comma.Right, comma.End = link.Left, link.Left.Range().End
			link.Left = comma
			return chain
		}
		link = inner
	}
}

func (p *parser) passClosers() {
	for p.kind() == lex.RParen {
		p.pos++
	}
}

// jsonTable reads JSON_TABLE(document, path COLUMNS (...)), which TiDB lacks.
func (p *parser) jsonTable(aliased bool) ast.Relation {
	start := p.pos
	p.pos++
	function := &ast.TableFunction{Call: &ast.Call{Span: p.span(start, p.after(p.pos)), Name: "json_table"}}
	var columns []ast.Ident
	p.eachInGroup(func(end int) {
		if len(function.Call.Args) == 0 {
			function.Call.Args = append(function.Call.Args, p.expression(end))
		} else {
			columns = p.jsonColumns(function, "$")
			p.expectEnd(end)
		}
	})
	function.Alias = p.alias(aliased)
	function.Alias.Columns, function.Span = columns, p.since(start)
	return function
}

// jsonColumns reads "path COLUMNS (...)", and adds the whole path of each column to the function.
func (p *parser) jsonColumns(function *ast.TableFunction, outer string) (columns []ast.Ident) {
	base := p.jsonPath(outer)
	p.expectWords("columns")
	p.eachInGroup(func(end int) {
		if p.word(p.pos) == "nested" && (p.word(p.pos+1) == "path" || p.kindAt(p.pos+1) == lex.String) {
			p.words("nested path", "nested")
			columns = append(columns, p.jsonColumns(function, base)...)
			return
		}
		columns = append(columns, p.ident())
		path := ""
		if !p.words("for ordinality") {
			p.pos = p.find(p.pos, end, "path")
			p.expectWords("path")
			path = p.jsonPath(base)
		}
		function.Paths = append(function.Paths, path)
	})
	return columns
}

func (p *parser) jsonPath(outer string) string {
	p.expect(lex.String)
	return outer + strings.TrimPrefix(strings.TrimSpace(lex.Unquote(p.text(p.pos-1), true)), "$")
}
