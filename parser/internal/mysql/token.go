package mysql

import (
	"fmt"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/grammar"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

func words(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// last is the index of the EOF.
func (p *parser) last() int { return len(p.tokens) - 1 }

func (p *parser) kind() lex.Kind { return p.kindAt(p.pos) }

func (p *parser) kindAt(i int) lex.Kind {
	if i < 0 || i >= len(p.tokens) {
		return lex.EOF
	}
	return p.tokens[i].Kind
}

func (p *parser) text(i int) string {
	token := p.tokens[min(i, p.last())]
	return p.src[token.Start:token.End]
}

// word is a bare word in lower case. Any other token, and a word that follows a dot, is "".
func (p *parser) word(i int) string {
	if !p.kindAt(i).IsWord() || p.kindAt(i-1) == lex.Dot {
		return ""
	}
	return strings.ToLower(p.text(i))
}

// after is the index of the next token, or of the one after the pair of parentheses that opens at i.
func (p *parser) after(i int) int {
	if p.kindAt(i) == lex.LParen {
		return min(int(p.tokens[i].Match)+1, p.last())
	}
	return i + 1
}

// spells returns how many tokens from i on spell a phrase, or 0.
func (p *parser) spells(i int, phrase string) int {
	if !p.kindAt(i).IsWord() || p.kindAt(i-1) == lex.Dot {
		return 0
	}
	n := 0
	for word := range strings.SplitSeq(phrase, " ") {
		if !p.kindAt(i+n).IsWord() || !lex.Spells(p.text(i+n), word) {
			return 0
		}
		n++
	}
	return n
}

// words takes the first of the phrases that stands at the cursor.
func (p *parser) words(phrases ...string) bool {
	for _, phrase := range phrases {
		if n := p.spells(p.pos, phrase); n > 0 {
			p.pos += n
			return true
		}
	}
	return false
}

func (p *parser) expectWords(phrases ...string) {
	if !p.words(phrases...) {
		p.unexpected(strings.ToUpper(strings.Join(phrases, " or ")))
	}
}

func (p *parser) accept(kind lex.Kind) bool {
	if p.kind() != kind {
		return false
	}
	p.pos++
	return true
}

func (p *parser) expect(kind lex.Kind) {
	if !p.accept(kind) {
		p.unexpected(kind.String())
	}
}

func (p *parser) expectEnd(end int) {
	if p.pos != end {
		p.unexpected("the end of the statement")
	}
}

// find returns the first of some phrases between start and end, outside parentheses, or end.
func (p *parser) find(start, end int, phrases ...string) int {
	for i := start; i < end; i = p.after(i) {
		for _, phrase := range phrases {
			if p.spells(i, phrase) > 0 {
				return i
			}
		}
	}
	return end
}

// eachItem calls read with the cursor at each part of a list, and with the end of that part.
func (p *parser) eachItem(start, end int, read func(end int)) {
	for i := start; i <= end; i = p.after(i) {
		if i == end || p.kindAt(i) == lex.Comma {
			p.pos, start = start, i+1
			read(i)
		}
		if i == end {
			break
		}
	}
	p.pos = end
}

// eachInGroup is eachItem for the parentheses at the cursor, which it passes.
func (p *parser) eachInGroup(read func(end int)) {
	p.expect(lex.LParen)
	end := int(p.tokens[p.pos-1].Match)
	if p.pos < end {
		p.eachItem(p.pos, end, read)
	}
	p.expect(lex.RParen)
}

func (p *parser) tokenSpan(i int) source.Span { return p.span(i, i+1) }

// span is the place of the tokens from start up to end.
func (p *parser) span(start, end int) source.Span {
	from := p.tokens[min(start, p.last())].Start
	return p.Text.Span(from, max(from, p.tokens[max(0, min(end-1, p.last()))].End))
}

func (p *parser) since(start int) source.Span { return p.span(start, p.pos) }

func (p *parser) ident() ast.Ident {
	id := ast.Ident{Span: p.tokenSpan(p.pos)}
	switch kind := p.kind(); {
	case kind == lex.QuotedName:
		id.Name, id.Quoted = grammar.Fold(lex.UnquoteName(p.text(p.pos))), true
	case kind.IsWord(), kind == lex.Number && p.kindAt(p.pos-1) == lex.Dot:
		id.Name = grammar.Fold(p.text(p.pos))
	default:
		p.unexpected("a name")
	}
	p.pos++
	return id
}

// aliasName reads a name that may be written as a string.
func (p *parser) aliasName() ast.Ident {
	if !p.accept(lex.String) {
		return p.ident()
	}
	return ast.Ident{Span: p.tokenSpan(p.pos - 1), Name: grammar.Fold(lex.Unquote(p.text(p.pos-1), true)), Quoted: true}
}

// dotted reads a name of one or more parts. It stops before ".*".
func (p *parser) dotted() []ast.Ident {
	parts := []ast.Ident{p.ident()}
	for p.kind() == lex.Dot && p.kindAt(p.pos+1) != lex.Star {
		p.pos++
		parts = append(parts, p.ident())
	}
	return parts
}

func (p *parser) identList() (list []ast.Ident) {
	p.eachInGroup(func(end int) {
		parts := p.dotted()
		list = append(list, parts[len(parts)-1])
		p.expectEnd(end)
	})
	return list
}

func (p *parser) qualifiedName() ast.TableName {
	start := p.pos
	parts := p.dotted()
	return p.TableName(p.since(start), parts)
}

// tableName reads a table's name and notes that the statement mentions it.
func (p *parser) tableName() ast.TableName {
	name := p.qualifiedName()
	p.tables = append(p.tables, name)
	return name
}

// dataType reads a type's name and parameters. What follows them does not matter to lineage.
func (p *parser) dataType() *ast.Type {
	if !p.kind().IsWord() {
		p.unexpected("a type")
	}
	t := &ast.Type{Name: p.ident().Name}
	p.words("precision", "varying")
	if open := p.pos; p.kind() == lex.LParen {
		p.pos = p.after(open)
		t.Params = strings.ReplaceAll(p.src[p.tokens[open].End:p.tokens[p.pos-1].Start], " ", "")
	}
	if t.Name == "signed" || t.Name == "unsigned" {
		t.Name = "bigint"
	}
	return t
}

func (p *parser) fail(at int, code, message, help string) {
	span := p.tokenSpan(max(0, min(at, p.last()-1)))
	panic(failure{at: min(at, p.last()), Diagnostic: source.Diagnostic{Severity: source.Error, Code: code, Message: message, Help: help, Span: span}})
}

func (p *parser) unexpected(wanted string) {
	if p.kind() == lex.EOF {
		p.fail(p.pos, source.CodeSyntax, "expected "+wanted+", but the statement ends", "")
	}
	p.fail(p.pos, source.CodeSyntax, fmt.Sprintf("expected %s, found %q", wanted, grammar.Shorten(p.text(p.pos))), p.advice(p.pos))
}

func (p *parser) advice(at int) string { return grammar.Advice(p.src, p.tokens[p.first:], at-p.first) }

func (p *parser) tooDeep(at int) {
	p.fail(at, source.CodeLimit, fmt.Sprintf("the statement is nested more than %d levels deep", grammar.MaxDepth),
		"move inner parts into views or common table expressions")
}

func (p *parser) tooLong(at int) {
	p.fail(at, source.CodeLimit, fmt.Sprintf("the statement chains more than %d operators", grammar.MaxLinks), "split it into several statements")
}

// enter counts one level of the tree. Parentheses have been checked, so only a chain can go too far.
func (p *parser) enter() {
	p.depth++
	if p.depth > 2*grammar.MaxDepth+grammar.MaxLinks {
		p.tooLong(p.pos)
	}
}

func (p *parser) leave() { p.depth-- }

// dynamic abandons a statement whose work is only known when it runs.
func (p *parser) dynamic(message, help string) {
	panic(failure{anyTable: true, Diagnostic: p.dynamicWarning(message, help)})
}

func (p *parser) dynamicWarning(message, help string) source.Diagnostic {
	return source.Diagnostic{Severity: source.Warning, Code: source.CodeDynamicSQL, Message: message, Help: help, Span: p.tokenSpan(p.first)}
}
