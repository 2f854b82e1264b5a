package mysql

import (
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// load reads LOAD DATA and LOAD XML.
func (p *parser) load() {
	into, format := p.find(p.pos, p.last(), "into"), p.word(p.pos+1)
	if format != "data" && format != "xml" {
		p.inert()
		return
	}
	load := &ast.Load{Layout: p.textLayout(into, p.last()), Replaces: p.word(into-1) == "replace"}
	if format == "xml" {
		load.Layout = location.LayoutOf(format)
	}
	if file := p.find(p.pos, into, "infile") + 1; file < into {
		load.Path = p.path(file)
	}
	p.pos = into
	p.expectWords("into table")
	load.Table = p.tableName()
	p.refuseStatements(p.pos, p.last())
	p.loadedColumns(load)
	load.Header = p.header()
	p.add(load)
}

// loadedColumns reads the list of columns that a file's fields go to. With variables or SET, any field may go anywhere.
func (p *parser) loadedColumns(load *ast.Load) {
	for p.pos < p.last() {
		switch {
		case p.words("character set"):
		case p.words("partition"):
			p.pos = p.after(p.pos)
		case p.kind() == lex.Set:
			load.Columns, load.Layout = nil, location.Opaque
			return
		case p.accept(lex.LParen):
			for p.kind().IsName() {
				load.Columns = append(load.Columns, p.ident())
				p.accept(lex.Comma)
			}
			if !p.accept(lex.RParen) {
				load.Columns, load.Layout = nil, location.Opaque
				return
			}
		default:
			p.pos++
		}
	}
}

func (p *parser) path(at int) string {
	if p.kindAt(at) == lex.String {
		return lex.Unquote(p.text(at), true)
	}
	return p.text(at)
}

// textLayout finds what parts the fields of a file, in a range of tokens.
func (p *parser) textLayout(start, end int) ast.Layout {
	layout := ast.Layout{Format: location.Text, Delimiter: "\t"}
	at := p.find(start, end, "fields", "columns")
	terminated := p.find(at, p.find(at, end, "lines"), "terminated")
	if p.word(terminated) == "terminated" && p.kindAt(terminated+2) == lex.String {
		layout.Delimiter = lex.Unquote(p.text(terminated+2), true)
	}
	return layout
}
