package grammar

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// DefaultCollation finds the default that a CREATE or an ALTER sets, or returns nil. It
// serves for the statements that are otherwise passed over. The tokens end in an EOF.
func DefaultCollation(in *Input, tokens []lex.Token) *ast.DefaultCollation {
	p := &parser{Input: *in, src: in.Text.S, scratch: &scratch{tokens: tokens}}
	p.seek(0)
	if !p.words("create or replace", "create or alter", "create", "alter") {
		return nil
	}
	p.words("transient", "external", "foreign", "iceberg")
	object := p.lowerAt(p.pos)
	if !p.words("table", "schema", "namespace", "database", "catalog", "account", "domain") {
		return nil
	}
	p.words("if not exists", "if exists")
	var name ast.TableName
	if object != "account" && !p.atAnyWords("default", "collate", "character", "charset") { // MySQL's ALTER DATABASE need name none
		name, _ = p.looseTableName(p.pos)
	}
	found := p.findCollation(object == "table")
	switch {
	case found == nil:
	case object == "domain":
		found.Domain = name.Name
	case object == "table":
		found.Catalog, found.Database, found.Table = name.Catalog, name.Database, name.Name
	case object == "catalog", object == "database" && (p.has(dialect.Stages) || p.Dialect.Names.SearchPath):
		found.Catalog = name.Name
	default:
		found.Catalog, found.Database = name.Database, name.Name
	}
	return found
}

// findCollation reads on to a default collation. In an ALTER TABLE, a bare COLLATE may be that of one column.
func (p *parser) findCollation(ofTable bool) *ast.DefaultCollation {
	ofColumn, converts := false, false
	for p.kind != lex.EOF {
		switch {
		case p.tokens[p.pos].Depth > 0:
			p.next()
		case p.accept(lex.Comma):
			ofColumn, converts = false, false
		case p.words("convert to"):
			converts = true
		case p.words("add", "modify", "change", "alter"):
			ofColumn = ofTable
		case !ofColumn && p.words("default_ddl_collation", "iceberg_default_ddl_collation", "default collation", "collate"):
			p.accept(lex.Eq)
			for p.peek(1) == lex.Dot {
				p.seek(p.pos + 2)
			}
			return &ast.DefaultCollation{Collation: strings.ToLower(strings.Trim(p.textAt(p.pos), "'\"`")), Overrides: converts}
		default:
			p.next()
		}
	}
	return nil
}
