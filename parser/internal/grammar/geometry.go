package grammar

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// addColumnByCall reads SELECT AddGeometryColumn([[catalog,] schema,] table, column, srid, type, dimension) as the ALTER that it runs.
// It returns nil for any other SELECT.
func (p *parser) addColumnByCall() ast.Statement {
	at := p.pos + 1
	if p.kindAt(at+1) == lex.Dot {
		at += 2
	}
	if function := p.Dialect.Routines.AddsColumn; function == "" || !p.wordAt(at, function) || p.kindAt(at+1) != lex.LParen {
		return nil
	}
	var names []ast.Ident
	for at += 2; p.kindAt(at) == lex.String && p.kindAt(at+1) == lex.Comma; at += 2 {
		name := lex.StringValue(p.textAt(at), &p.Dialect.Lexing)
		if strings.Trim(name, "-0123456789") == "" && len(names) >= 2 { // the SRID may be quoted
			break
		}
		if name != "" {
			names = append(names, ast.Ident{Span: p.tokenSpan(at), Name: strings.ToLower(name)})
		}
	}
	if len(names) < 2 {
		return nil
	}
	for p.kind != lex.EOF {
		p.next()
	}
	column := names[len(names)-1]
	table := p.TableName(names[len(names)-2].Span, names[:len(names)-1])
	p.tables = p.tableNames.Append(p.tables, table)
	added := ast.ColumnDef{Span: column.Span, Name: column, Type: &ast.Type{Name: "geometry"}}
	return &ast.AlterTable{Header: p.header(), Name: table, Changes: []ast.ColumnChange{{Kind: ast.AddColumn, Column: added}}}
}
