package macro

import (
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

type tokenKind uint8

const (
	endOfFile tokenKind = iota
	data
	openOutput
	openTag
	closeTag
	word
	number
	quoted
	symbol
)

type token struct {
	kind       tokenKind
	text       string
	start, end int
}

// SyntaxError is a fault in a template, at an offset of its text.
type SyntaxError struct {
	Offset  int
	Message string
}

func (e *SyntaxError) Error() string { return e.Message }

// Place gives the file and the line of the fault.
func (e *SyntaxError) Place(file, content string) string {
	return file + ":" + strconv.Itoa(1+strings.Count(content[:e.Offset], "\n"))
}

const space = " \t\r\n"

var (
	rawStart = dialect.NewPattern(`^\{%[-+]?\s*raw\s*[-+]?%\}`)
	rawEnd   = dialect.NewPattern(`\{%[-+]?\s*endraw\s*[-+]?%\}`)
)

type lexer struct {
	source string
	at     int
	tokens []token
	// blocksOnly makes text of all that lies outside dbt's blocks, and inBlock counts those that are open.
	blocksOnly bool
	inBlock    int
}

var blockTag = dialect.NewPattern(`^\{%[-+]?\s*(end)?(?:macro|snapshot|docs|test|data_test|materialization)\b`)

// skips reports whether a tag is one that dbt does not read, since it lies between the blocks of a file.
func (l *lexer) skips(rest string) bool {
	if !l.blocksOnly || rest[1] == '#' {
		return false
	}
	const longestStart = 64
	switch match := blockTag().FindStringSubmatch(rest[:min(len(rest), longestStart)]); {
	case match == nil, match[1] != "" && l.inBlock == 0:
		return l.inBlock == 0
	case match[1] == "":
		l.inBlock++
	default:
		l.inBlock--
	}
	return false
}

// tokenize panics with a SyntaxError.
func tokenize(source string, blocksOnly bool) []token {
	l := &lexer{source: source, blocksOnly: blocksOnly, tokens: make([]token, 0, len(source)/16+2)}
	for l.at < len(source) {
		open := nextOpening(source, l.at)
		l.data(open)
		rest := source[open:]
		switch {
		case rest == "":
		case l.skips(rest):
			l.at++
		case rest[1] == '#':
			length := strings.Index(rest[2:], "#}")
			if length < 0 {
				panic(&SyntaxError{open, "this comment has no end"})
			}
			l.close(open + length + len("{##}"))
		case rest[1] == '%' && strings.HasPrefix(strings.TrimLeft(rest[2:], "-+"+space), "raw") && rawStart().MatchString(rest):
			l.raw(open)
		case rest[1] == '%':
			l.tag(openTag, "%}")
		default:
			l.tag(openOutput, "}}")
		}
	}
	l.add(endOfFile, len(source))
	return l.tokens
}

func nextOpening(source string, from int) int {
	for {
		at := strings.IndexByte(source[from:], '{')
		from += at + 1
		if at < 0 || from == len(source) {
			return len(source)
		}
		if c := source[from]; c == '{' || c == '%' || c == '#' {
			return from - 1
		}
	}
}

func (l *lexer) add(kind tokenKind, end int) {
	l.tokens = append(l.tokens, token{kind: kind, text: l.source[l.at:end], start: l.at, end: end})
	l.at = end
}

// data adds the text up to a tag, less the space that the tag's "-" strips.
func (l *lexer) data(tag int) {
	end := tag
	if tag+2 < len(l.source) && l.source[tag+2] == '-' {
		end = l.at + len(strings.TrimRight(l.source[l.at:tag], space))
	}
	if end > l.at {
		l.add(data, end)
	}
	l.at = tag
}

// close goes on after a tag, and after the space that its "-" strips.
func (l *lexer) close(end int) {
	l.at = end
	if l.source[end-3] == '-' {
		l.at = len(l.source) - len(strings.TrimLeft(l.source[end:], space))
	}
}

func (l *lexer) raw(open int) {
	l.close(open + len(rawStart().FindString(l.source[open:])))
	from := l.at
	end := rawEnd().FindStringIndex(l.source[from:])
	if end == nil {
		panic(&SyntaxError{open, "this raw block has no end"})
	}
	l.data(from + end[0])
	l.close(from + end[1])
}

func (l *lexer) tag(kind tokenKind, closer string) {
	open := l.at
	l.add(kind, open+2)
	if l.at < len(l.source) && (l.source[l.at] == '-' || l.source[l.at] == '+') {
		l.at++
	}
	for braces := 0; ; {
		rest := strings.TrimLeft(l.source[l.at:], space+"\f\v\u00a0")
		l.at = len(l.source) - len(rest)
		if rest == "" {
			panic(&SyntaxError{open, "this tag has no end"})
		}
		sign := 0
		if rest[0] == '-' || rest[0] == '+' {
			sign = 1
		}
		if braces <= 0 && strings.HasPrefix(rest[sign:], closer) {
			l.add(closeTag, l.at+sign+2)
			l.close(l.at)
			return
		}
		switch rest[0] {
		case '{':
			braces++
		case '}':
			braces--
		}
		l.inner(rest)
	}
}

var (
	numberPattern = dialect.NewPattern(`^\d+(?:_\d+)*(?:\.\d+)?(?:[eE][-+]?\d+)?`)
	pairs         = map[string]bool{"==": true, "!=": true, "<=": true, ">=": true, "//": true, "**": true}
)

// inner adds the token with which the rest of a tag starts.
func (l *lexer) inner(rest string) {
	length := 1
	switch c := rest[0]; {
	case '0' <= c && c <= '9' && l.source[l.at-1] == '.': // the 0 of rows.0.1
		l.add(number, l.at+len(rest)-len(strings.TrimLeft(rest, "0123456789")))
	case '0' <= c && c <= '9':
		l.add(number, l.at+len(numberPattern().FindString(rest)))
	case c == '\'' || c == '"':
		for ; length < len(rest) && rest[length] != c; length++ {
			if rest[length] == '\\' {
				length++
			}
		}
		if length >= len(rest) {
			panic(&SyntaxError{l.at, "this string has no end"})
		}
		l.add(quoted, l.at+length+1)
	case lex.IsWordByte(c):
		for length < len(rest) && lex.IsWordByte(rest[length]) {
			length++
		}
		l.add(word, l.at+length)
	case len(rest) > 1 && pairs[rest[:2]]:
		l.add(symbol, l.at+2)
	default:
		l.add(symbol, l.at+1)
	}
}

var escapes = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`, `\n`, "\n", `\t`, "\t", `\r`, "\r", "\\\n", "")

func unquote(literal string) string { return escapes.Replace(literal[1 : len(literal)-1]) }
