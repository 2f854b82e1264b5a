package grammar

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// matchRecognize reads MATCH_RECOGNIZE (...) after its input.
func (p *parser) matchRecognize(start int, input ast.Relation) ast.Relation {
	p.seek(p.pos + 2)
	at := p.pos
	match := &ast.MatchRecognize{Input: input, Window: &ast.Window{}}
	if p.words("partition by") {
		match.Window.PartitionBy = p.exprList()
	}
	if p.words("order by") {
		match.Window.OrderBy = p.orderItems()
	}
	measures := p.measures()
	match.AllRows = p.words("all rows per match")
	p.words("one row per match", "show empty matches", "omit empty matches", "with unmatched rows")
	match.Window.Pattern = p.rowPattern(measures)
	match.Window.Span = p.since(at)
	p.expect(lex.RParen)
	match.Span = p.since(start)
	return p.renamed(start, match)
}

func (p *parser) atMeasures() bool {
	return p.standard() && p.atWords("measures") && p.peek(1) != lex.RParen
}

func (p *parser) measures() []ast.SelectItem {
	if !p.atMeasures() {
		return nil
	}
	p.next()
	return p.selectItems()
}

// rowPattern reads from AFTER MATCH to the end of DEFINE.
func (p *parser) rowPattern(measures []ast.SelectItem) *ast.RowPattern {
	pattern := &ast.RowPattern{Measures: measures}
	if p.words("after match skip") && !p.words("to next row", "past last row") {
		p.expectWords("to first", "to last", "to")
		p.ident()
	}
	p.words("initial", "seek")
	p.expectWords("pattern")
	open := p.pos
	p.skipGroup()
	for i := open; i < p.pos; i++ {
		if p.kindAt(i).IsName() {
			pattern.Variables = append(pattern.Variables, Fold(strings.Trim(p.textAt(i), "\"`")))
		}
	}
	if p.accept(lex.Within) {
		p.operand()
	}
	for more := p.words("subset"); more; more = p.accept(lex.Comma) {
		pattern.Variables = append(pattern.Variables, p.ident().Name)
		p.expect(lex.Eq)
		p.skipGroup()
	}
	for more := p.words("define"); more; more = p.accept(lex.Comma) {
		p.ident()
		p.expect(lex.As)
		pattern.Conditions = append(pattern.Conditions, p.expr())
	}
	if p.words("options") {
		p.skipGroup()
	}
	return pattern
}
