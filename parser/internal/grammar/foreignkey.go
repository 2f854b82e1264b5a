package grammar

import (
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// foreignKey reads what follows REFERENCES. The parent is not among the tables that the statement mentions.
func (p *parser) foreignKey(columns []string) {
	start := p.pos
	parts := p.dotted()
	key := ast.ForeignKey{Columns: columns, Parent: p.TableName(p.since(start), parts)}
	if p.kind == lex.LParen {
		key.ParentColumns = p.keyColumns()
	}
	for {
		switch {
		case p.words("match"):
			p.next()
		case p.words("on delete"):
			key.OnDelete = p.keyAction()
		case p.words("on update"):
			key.OnUpdate = p.keyAction()
		default:
			p.foreignKeys = append(p.foreignKeys, key)
			return
		}
	}
}

func (p *parser) keyColumns() (names []string) {
	p.expect(lex.LParen)
	for more := true; more; more = p.accept(lex.Comma) {
		if p.peek(1).IsName() {
			p.words("period")
		}
		names = append(names, p.ident().Name)
	}
	p.expect(lex.RParen)
	return names
}

func (p *parser) keyAction() ast.KeyAction {
	switch {
	case p.words("cascade"):
		return ast.Cascade
	case p.words("set null", "set default"):
		p.skipOptionalGroup()
		return ast.SetConstant
	}
	p.expectWords("no action", "restrict")
	return ast.Restrict
}
