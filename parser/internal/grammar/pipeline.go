package grammar

import (
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// createFlow reads the CREATE FLOW of a Databricks pipeline as the write that it holds.
func (p *parser) createFlow() ast.Statement {
	p.inPipeline = true
	p.dotted()
	p.tableClauses(&ast.CreateTable{})
	p.expect(lex.As)
	if p.kind == lex.Insert {
		return p.insert(nil, nil)
	}
	p.expectWords("auto cdc", "apply changes")
	return p.applyChanges()
}

// applyChanges reads APPLY CHANGES from INTO on, as an insert by name whose rows its keys and conditions decide.
func (p *parser) applyChanges() ast.Statement {
	p.inPipeline = true
	p.words("once")
	p.expect(lex.Into)
	arm := &ast.InsertArm{Table: new(p.tableName()), ByName: true}
	start := p.pos
	p.expect(lex.From)
	block := p.selectAll(start, p.relationPrimary())
	p.expectWords("keys")
	decides := p.keyGroup()
	for p.kind != lex.EOF {
		switch at := p.pos; {
		case p.words("where", "apply as delete when", "apply as truncate when"):
			decides = append(decides, p.expr())
		case p.words("sequence by"):
			decides = append(decides, p.exprList()...)
		case p.words("columns"):
			block.Items = p.changedColumns(at)
		case p.words("track history on"):
			p.changedColumns(at)
		case p.words("stored as scd type"):
			p.number()
		default:
			p.expectWords("ignore null updates")
		}
	}
	block.Where, block.Span = p.plainCall(start, "apply_changes", decides...), p.since(start)
	arm.Query, arm.Span = &ast.Query{Span: block.Span, Body: block}, p.since(p.first)
	return &ast.Insert{Header: p.header(), Arms: []*ast.InsertArm{arm}}
}

func (p *parser) changedColumns(start int) (items []ast.SelectItem) {
	if p.kind == lex.Star {
		star := p.star(start, nil)
		return []ast.SelectItem{{Span: star.Range(), Expr: star}}
	}
	for _, column := range p.keyList() {
		items = append(items, ast.SelectItem{Span: column.Range(), Expr: column})
	}
	return items
}
