package bx

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlpart"
)

type tokenKind uint8

const (
	endOfFile tokenKind = iota
	word
	quotedName
	number
	stringLiteral
	symbol
)

// token is enough of SQL's lexical structure to find where a statement ends. The
// text of a word or a quoted name is in lower case, and quotes are taken off.
type token struct {
	source.Span
	kind tokenKind
	text string
}

func (t token) is(text string) bool { return t.text == text && (t.kind == word || t.kind == symbol) }

var numberPattern = regexp.MustCompile(`^[0-9]+(\.[0-9]*)?([eE][-+]?[0-9]{1,3})?`)

func inWord(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// lex splits the file into tokens, and blanks its comments.
func (p *parser) lex() {
	text := p.File.Text
	clean := []byte(text)
	for offset := 0; offset < len(text); {
		rest := text[offset:]
		first, length := utf8.DecodeRuneInString(rest)
		t := token{Span: source.Span{Start: int32(offset), End: int32(offset + length)}}
		switch {
		case unicode.IsSpace(first) || first == '\ufeff':
		case strings.HasPrefix(rest, "--") || strings.HasPrefix(rest, "//"):
			length = len(rest) - len(strings.TrimLeftFunc(rest, func(r rune) bool { return r != '\n' && r != '\r' }))
		case strings.HasPrefix(rest, "/*"):
			length = strings.Index(rest[2:], "*/") + 4
			if length < 4 {
				p.failf(t.Span, source.CodeSyntax, "this comment is never closed")
			}
		case first == '\'' || first == '"' || first == '`':
			length = quotedLength(rest)
			if length == 0 {
				p.failf(t.Span, source.CodeSyntax, "this quote is never closed")
			}
			t.kind, t.text = stringLiteral, strings.ReplaceAll(rest[1:length-1], rest[:1]+rest[:1], rest[:1])
			if first != '\'' {
				t.kind, t.text = quotedName, strings.ToLower(t.text)
			}
		case first >= '0' && first <= '9':
			t.kind, t.text = number, numberPattern.FindString(rest)
			length = len(t.text)
		case inWord(first):
			length = len(rest) - len(strings.TrimLeftFunc(rest, inWord))
			t.kind, t.text = word, strings.ToLower(rest[:length])
		default:
			t.kind, t.text = symbol, rest[:length]
		}
		t.End = int32(offset + length)
		if t.kind != endOfFile {
			p.tokens = append(p.tokens, t)
		} else if first != '\n' {
			copy(clean[offset:], strings.Repeat(" ", length))
		}
		offset += length
	}
	p.clean = string(clean)
	p.tokens = append(p.tokens, token{Span: source.Span{Start: int32(len(text)), End: int32(len(text))}})
}

// quotedLength measures the quoted text that s starts with, or gives 0 if it is not closed.
func quotedLength(s string) int {
	for i := 1; i < len(s); i++ {
		if s[i] == s[0] {
			i++
			if i == len(s) || s[i] != s[0] {
				return i
			}
		}
	}
	return 0
}

// engineOnly lists runs of words that SQLite or PostgreSQL take in a CREATE TABLE
// and that say nothing of lineage. The parser never sees them; the engine does.
var engineOnly = regexp.MustCompile(`(?i)\b(on\s+(delete|update)\s+(cascade|restrict|no\s+action|set\s+(null|default))` +
	`|(not\s+)?deferrable|initially\s+(deferred|immediate)|autoincrement|varying|without\s+rowid)\b`)

// forParser spells standard SQL as the Spark parser reads it, without moving anything:
// names go in backticks, and a backslash does not escape a quote.
func (p *Program) forParser(tokens []token) string {
	start := tokens[0].Start
	text := []byte(p.clean[start:tokens[len(tokens)-1].End])
	if tokens[0].is("create") {
		text = engineOnly.ReplaceAllFunc(text, func(run []byte) []byte { return []byte(strings.Repeat(" ", len(run))) })
	}
	for _, t := range tokens {
		switch written := text[t.Start-start : t.End-start]; t.kind {
		case quotedName:
			copy(written, sqlpart.Backticked(p.clean[t.Start:t.End]))
		case stringLiteral:
			copy(written, strings.ReplaceAll(p.clean[t.Start:t.End], `\'`, `/'`))
		}
	}
	return string(text)
}
