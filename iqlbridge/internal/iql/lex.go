package iql

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bloodline-sql/bloodline/internal/base/source"
)

// TokenKind is the class of a token.
type TokenKind uint8

// The kinds of token.
const (
	End TokenKind = iota
	Word
	Number
	Quoted
	Symbol
)

// Token is one word, literal or symbol. A Quoted token's Text is unescaped.
type Token struct {
	source.Span
	Kind TokenKind
	Text string
}

var (
	// symbols has the longer ones first.
	symbols = strings.Fields("<< >> <- -> <= >= <> != == ++ -- && || ( ) [ ] { } , ; | = < > + - * / % « » ← → ≤ ≥ ≠")
	// spellings maps other ways to write a symbol to the usual one.
	spellings = map[string]string{
		"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "&&": "and", "||": "or",
		"«": "<<", "»": ">>", "←": "<-", "→": "->",
	}
	numberPattern = regexp.MustCompile(`^[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?`)
	escapes       = map[byte]string{'n': "\n", 'r': "\r", 't': "\t", '\\': `\`, '\'': `'`, '"': `"`}
)

func startsWord(r rune) bool { return r == '_' || unicode.IsLetter(r) }

// continuesWord allows the prime, as in x'.
func continuesWord(r rune) bool {
	return startsWord(r) || unicode.IsDigit(r) || unicode.IsMark(r) || r == '\''
}

func wordLength(text string) int {
	if first, _ := utf8.DecodeRuneInString(text); !startsWord(first) {
		return 0
	}
	return len(text) - len(strings.TrimLeftFunc(text, continuesWord))
}

// QuoteName writes a name so that it reads back.
func QuoteName(name string) string {
	if name != "" && wordLength(name) == len(name) {
		return name
	}
	return String(name).String()
}

// scan reads the token at or after an offset.
func (p *Parser) scan(offset int32) Token {
	offset = p.skipSpace(offset)
	rest := p.file.Text[offset:]
	token := func(kind TokenKind, length int, text string) Token {
		return Token{Span: source.Span{Start: offset, End: offset + int32(length)}, Kind: kind, Text: text}
	}
	switch length := wordLength(rest); {
	case rest == "":
		return token(End, 0, "")
	case length > 0:
		return token(Word, length, rest[:length])
	case rest[0] >= '0' && rest[0] <= '9':
		number := numberPattern.FindString(rest)
		return token(Number, len(number), number)
	case rest[0] == '\'' || rest[0] == '"':
		text, length := unquote(rest)
		if length == 0 {
			p.Failf(token(Quoted, 1, "").Span, "this string is never closed")
		}
		return token(Quoted, length, text)
	}
	for _, symbol := range symbols {
		if strings.HasPrefix(rest, symbol) {
			if usual, ok := spellings[symbol]; ok {
				return token(Symbol, len(symbol), usual)
			}
			return token(Symbol, len(symbol), symbol)
		}
	}
	stray, size := utf8.DecodeRuneInString(rest)
	p.Failf(token(Symbol, size, "").Span, "unexpected character %q", stray)
	return Token{}
}

func (p *Parser) skipSpace(offset int32) int32 {
	rest := p.file.Text[offset:]
	for {
		rest = strings.TrimLeftFunc(rest, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
		offset = int32(len(p.file.Text) - len(rest))
		switch {
		case strings.HasPrefix(rest, "//"):
			rest = strings.TrimLeftFunc(rest, func(r rune) bool { return r != '\n' && r != '\r' })
		case strings.HasPrefix(rest, "/*"):
			var closed bool
			_, rest, closed = strings.Cut(rest[2:], "*/")
			if !closed {
				p.Failf(source.Span{Start: offset, End: offset + 2}, "this comment is never closed")
			}
		default:
			return offset
		}
	}
}

// WrittenLength is how many bytes, at the start of the rest of a string literal, stand for one.
func WrittenLength(rest string, quote byte) int {
	if len(rest) > 1 && (rest[0] == quote && rest[1] == quote || rest[0] == '\\' && escapes[rest[1]] != "") {
		return 2
	}
	return 1
}

// unquote reads the string literal that text starts with. The length is 0 if it is not closed.
func unquote(text string) (value string, length int) {
	var out strings.Builder
	for i := 1; i < len(text); i++ {
		switch {
		case WrittenLength(text[i:], text[0]) == 2:
			i++
			out.WriteString(escapes[text[i]])
		case text[i] == text[0]:
			return out.String(), i + 1
		default:
			out.WriteByte(text[i])
		}
	}
	return "", 0
}
