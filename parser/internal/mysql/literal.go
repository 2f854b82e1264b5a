package mysql

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// isLiteral reports whether the tokens from start to end are one constant, of the kinds that dumps are made of.
func (p *parser) isLiteral(start, end int) bool {
	switch first := p.kindAt(start); end - start {
	case 1:
		return first == lex.Number || first == lex.String || first == lex.Null || first == lex.True || first == lex.False ||
			first == lex.Word && (strings.HasPrefix(p.text(start), "0x") || lex.Spells(p.text(start), "default"))
	case 2:
		return first == lex.Minus && p.kindAt(start+1) == lex.Number ||
			first == lex.Word && p.kindAt(start+1) == lex.String && (len(p.text(start)) == 1 || p.text(start)[0] == '_')
	}
	return false
}

func (p *parser) signedLiteral() ast.Expr {
	start := p.pos
	if !p.accept(lex.Minus) {
		return p.literal()
	}
	number := p.literal().(*ast.Literal)
	number.Span, number.Value = p.since(start), "-"+number.Value
	return number
}

// literal reads a constant with any word before it, such as DATE or _utf8.
func (p *parser) literal() ast.Expr {
	start := p.pos
	var kind ast.LiteralKind
	value := p.text(start)
	switch word := p.word(start); {
	case p.kind() == lex.Number && strings.Trim(value, "0123456789") == "":
		kind = ast.Int
	case p.kind() == lex.Number:
		kind = ast.Decimal
	case word == "null":
		kind, value = ast.Null, ""
	case word == "default":
		kind, value = ast.Default, ""
	case word == "true" || word == "false":
		kind, value = ast.Bool, word
	case strings.HasPrefix(word, "0"):
		kind, value = ast.Binary, value[min(2, len(value)):]
	case strings.HasPrefix(word, "_") && p.kindAt(start+1) != lex.String:
		p.pos++
		return p.literal()
	default:
		return p.stringLiteral(word)
	}
	p.pos++
	return &ast.Literal{Span: p.since(start), Kind: kind, Value: value}
}

func (p *parser) stringLiteral(prefix string) ast.Expr {
	start, kind, cast := p.pos, ast.String, ""
	switch prefix {
	case "x", "b":
		kind = ast.Binary
	case "date":
		kind, cast = ast.Date, "date"
	case "time", "timestamp":
		kind, cast = ast.Timestamp, "timestamp"
	}
	if prefix != "" {
		p.pos++
	}
	p.expect(lex.String)
	value := lex.Unquote(p.text(p.pos-1), true)
	if p.kind() == lex.String {
		joined := []byte(value)
		for p.accept(lex.String) {
			joined = append(joined, lex.Unquote(p.text(p.pos-1), true)...)
		}
		value = string(joined)
	}
	parts := p.Holes.Split(value)
	if parts == nil {
		return &ast.Literal{Span: p.since(start), Kind: kind, Value: value}
	}
	template := &ast.Template{Span: p.since(start), Parts: parts, Quoted: true}
	if cast != "" {
		return &ast.Cast{Span: template.Span, Expr: template, Type: &ast.Type{Name: cast}}
	}
	return template
}
