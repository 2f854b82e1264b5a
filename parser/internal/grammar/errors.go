package grammar

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// Every stage recurses over the tree, and Go cannot recover from a stack
// overflow, so the height of the tree is capped.
const (
	// MaxDepth caps nesting.
	MaxDepth = 1000
	// MaxLinks caps the links of a statement's left-deep chains, such as
	// a+b+c or a run of joins. The first freeLinks of each chain do not count.
	MaxLinks  = 10000
	freeLinks = 32
)

func (p *parser) enter() {
	p.depth++
	if p.depth > MaxDepth {
		p.tooDeep()
	}
}

func (p *parser) leave() { p.depth-- }

func (p *parser) tooDeep() {
	p.fail(source.CodeLimit, fmt.Sprintf("the statement is nested more than %d levels deep", MaxDepth),
		"move inner parts into views or common table expressions")
}

// link counts the nth link of a chain.
func (p *parser) link(n int) {
	if n < freeLinks {
		return
	}
	p.links++
	if p.links > MaxLinks {
		p.fail(source.CodeLimit, fmt.Sprintf("the statement chains more than %d operators", MaxLinks),
			"split it into several statements")
	}
}

func (p *parser) fail(code, message, help string) {
	at := p.pos
	if p.kind == lex.EOF && at > 0 {
		at--
	}
	panic(failure{Diagnostic: source.Diagnostic{
		Severity: source.Error, Code: code, Message: message, Help: help, Span: p.tokenSpan(at),
	}})
}

func (p *parser) unsupported(what string) {
	p.fail(source.CodeUnsupported, what+" is not supported", "the tables that it names are recorded as not analysed")
}

// dynamic abandons a statement whose text is only known when it runs.
func (p *parser) dynamic(message, help string) {
	panic(failure{anyTable: true, Diagnostic: source.Diagnostic{
		Severity: source.Warning, Code: source.CodeDynamicSQL, Message: message, Help: help, Span: p.tokenSpan(p.first),
	}})
}

func (p *parser) unexpected(wanted string) {
	found := p.textAt(p.pos)
	switch p.kind {
	case lex.Unclosed:
		if strings.HasPrefix(found, "/*") {
			p.fail(source.CodeSyntax, "this comment is never closed", "end it with */")
		}
		p.fail(source.CodeSyntax, "this quote is never closed", "")
	case lex.EOF:
		p.fail(source.CodeSyntax, "expected "+wanted+", but the statement ends", "")
	}
	p.fail(source.CodeSyntax, fmt.Sprintf("expected %s, found %q", wanted, Shorten(found)), Advice(p.src, p.tokens[p.first:], p.pos-p.first))
}

// HelpASCII is the advice for a full-width comma and its kin.
const HelpASCII = "outside quotes, punctuation must be ASCII"

// Advice guesses at the slip behind an unexpected token of a statement.
func Advice(src string, tokens []lex.Token, at int) string {
	token := tokens[at]
	found := src[token.Start:token.End]
	switch {
	case token.Flags&lex.Templated != 0:
		return helpBind
	case token.Kind == lex.Stray && found[0] >= utf8.RuneSelf:
		return HelpASCII
	case at > 0 && tokens[at-1].Kind == lex.Comma && (token.Kind == lex.From || token.Kind == lex.RParen):
		return "remove the comma before it"
	case token.Kind == lex.RParen && token.Depth == 0 && token.Match == 0:
		return "check that the parentheses pair up"
	case at > 0 && token.Flags&lex.LineStart != 0 && token.Depth == 0 && startsStatement(found):
		return "if a new statement starts here, end the one before it with a semicolon"
	}
	return ""
}

func startsStatement(word string) bool {
	switch strings.ToLower(word) {
	case "select", "insert", "create", "drop", "alter", "with", "use", "set", "update", "delete", "merge", "load", "truncate":
		return true
	}
	return false
}

// Shorten cuts a token down to fit in a message.
func Shorten(s string) string {
	const most = 40
	if len(s) <= most {
		return s
	}
	return strings.ToValidUTF8(s[:most], "") + "..."
}
