package pyeval

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// TokenKind is the class of a token.
type TokenKind uint8

// The kinds of token.
const (
	Name TokenKind = iota
	Number
	Quoted
	Symbol
)

// Token is a piece of a Jinja tag, or of a field that str.format fills in.
type Token struct {
	Kind  TokenKind
	Text  string
	Start int
	// Inside counts the tokens from an opening bracket to its partner.
	Inside int
}

// Code is a run of tokens, whose brackets pair up, with the text that they came from.
type Code struct {
	Source *text.Text
	Tokens []Token
}

// Cut returns the tokens from start to end.
func (c Code) Cut(start, end int) Code { return Code{c.Source, c.Tokens[start:end]} }

// From returns the tokens from start on.
func (c Code) From(start int) Code { return c.Cut(min(start, len(c.Tokens)), len(c.Tokens)) }

// At is the text of a token, or "" if there is no such token.
func (c Code) At(i int) string {
	if i < 0 || i >= len(c.Tokens) {
		return ""
	}
	return c.Tokens[i].Text
}

// Find returns the index of the first of some words or symbols outside brackets, or -1.
func (c Code) Find(wanted ...string) int {
	for i := 0; i < len(c.Tokens); i += 1 + c.Tokens[i].Inside {
		for _, w := range wanted {
			if c.Tokens[i].Text == w {
				return i
			}
		}
	}
	return -1
}

// Split cuts the code at each separator outside brackets. A last part that is empty is left out.
func (c Code) Split(separator string) []Code {
	var parts []Code
	for len(c.Tokens) > 0 {
		end := c.Find(separator)
		if end < 0 {
			return append(parts, c)
		}
		parts, c = append(parts, c.Cut(0, end)), c.From(end+1)
	}
	return parts
}

// Group returns what is inside the bracket that opens at i.
func (c Code) Group(i int) Code { return c.Cut(i+1, i+max(1, c.Tokens[i].Inside)) }

// String is the code as written.
func (c Code) String() string {
	start, end := c.bounds()
	return c.Source.S[start:end]
}

func (c Code) bounds() (start, end int) {
	if len(c.Tokens) == 0 {
		return 0, 0
	}
	last := c.Tokens[len(c.Tokens)-1]
	return c.Tokens[0].Start, last.Start + len(last.Text)
}

// Scan reads tokens from an offset up to the first place outside brackets where
// stop holds, or to the end. It reports whether all brackets and quotes were closed.
// It panics with TooDeep.
func Scan(src *text.Text, at int, stop func(rest string) bool) (code Code, end int, closed bool) {
	s := src.S
	code, closed = Code{Source: src}, true
	var open []int
	for at < len(s) && (len(open) > 0 || !stop(s[at:])) {
		r, size := utf8.DecodeRuneInString(s[at:])
		switch {
		case r == '#':
			at = lex.LineEnd(s, at)
			continue
		case r == '\\' && strings.HasPrefix(s[at+1:], "\n"):
			at += 2
			continue
		case unicode.IsSpace(r):
			at += size
			continue
		}
		kind, next, whole := nextToken(s, at)
		closed = closed && whole
		switch {
		case strings.ContainsRune("([{", r):
			open = append(open, len(code.Tokens))
			if len(open) > MaxDepth {
				panic(TooDeep)
			}
		case !strings.ContainsRune(")]}", r):
		case len(open) == 0:
			closed = false
		default:
			first := open[len(open)-1]
			code.Tokens[first].Inside, open = len(code.Tokens)-first, open[:len(open)-1]
		}
		code.Tokens = append(code.Tokens, Token{Kind: kind, Text: s[at:next], Start: at})
		at = next
	}
	return code, at, closed && len(open) == 0
}

func nextToken(s string, at int) (kind TokenKind, end int, whole bool) {
	end = at
	for end < len(s) && (lex.IsWordByte(s[end]) || s[end] >= utf8.RuneSelf || s[end] == '.' && lex.IsDigit(s[at])) {
		end++
	}
	if end < len(s) && (s[end] == '\'' || s[end] == '"') && end-at <= 2 && strings.Trim(s[at:end], "rbufRBUF") == "" {
		end, whole = quotedEnd(s, end)
		return Quoted, end, whole
	}
	switch {
	case lex.IsDigit(s[at]):
		return Number, end, true
	case end > at:
		return Name, end, true
	}
	if pair := s[at:min(len(s), at+2)]; slices.Contains(pairedSymbols, pair) {
		return Symbol, at + 2, true
	}
	return Symbol, at + 1, true
}

func quotedEnd(s string, at int) (end int, whole bool) {
	quote := openingQuote(s[at:])
	for end = at + len(quote); end < len(s); end++ {
		switch {
		case s[end] == '\\':
			end++
		case strings.HasPrefix(s[end:], quote):
			return end + len(quote), true
		case s[end] == '\n' && len(quote) == 1:
			return end, false
		}
	}
	return len(s), false
}

func openingQuote(s string) string {
	if strings.HasPrefix(s, `"""`) || strings.HasPrefix(s, "'''") {
		return s[:3]
	}
	return s[:1]
}

var pairedSymbols = strings.Fields("== != <= >= += -= *= /= %= |= ** // -> := >> <<")
