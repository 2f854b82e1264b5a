package mysql

import (
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// foreignKey reads what follows REFERENCES. The parent is not among the tables that the statement mentions.
func (p *parser) foreignKey(columns []string) {
	key := ast.ForeignKey{Columns: columns, Parent: p.qualifiedName()}
	if p.kind() == lex.LParen {
		key.ParentColumns = p.keyColumns()
	}
	for {
		switch {
		case p.words("match full", "match partial", "match simple"):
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
	p.eachInGroup(func(int) { names = append(names, p.ident().Name) })
	return names
}

func (p *parser) keyAction() ast.KeyAction {
	switch {
	case p.words("cascade"):
		return ast.Cascade
	case p.words("set null", "set default"):
		return ast.SetConstant
	}
	p.words("no action", "restrict")
	return ast.Restrict
}
