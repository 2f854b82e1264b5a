package lex

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

// scanStandard reads a token that only PostgreSQL, Trino or their kin have. It returns EOF if there is none at Pos.
func (l *Lexer) scanStandard(c, next byte) Kind {
	switch {
	case l.Stages && (c == '@' || c == '$' || c|caseBit == 'f' || c|caseBit == 's'):
		return l.scanStaged(c, next)
	case c|caseBit == 'e' && next == '\'' && l.EscapeStrings:
		l.Pos++
		return l.quoted(String, true)
	case c|caseBit == 'u' && next == '&' && l.byteAt(l.Pos+2) == '\'':
		l.Pos += 2
		return l.quoted(String, false)
	case IsDigit(c):
		return l.otherInteger()
	case c == '$' && l.TaggedDollars:
		return l.dollar()
	case c == '#' && l.HashNames && classes[next]&wordStart != 0:
		l.Pos++
		l.word()
		return Word
	case !l.OpenOperators:
	case c == '.' && next == '.':
		l.Pos += 2
		return Operator
	case strings.IndexByte(signs, c) >= 0:
		return l.operator()
	}
	return EOF
}

// otherInteger reads 1_000 or 0xFF.
func (l *Lexer) otherInteger() Kind {
	word := l.PeekWord()
	hasBase := len(word) > 2 && word[0] == '0' && strings.IndexByte("xob", word[1]|caseBit) >= 0
	if !hasBase && (!strings.Contains(word, "_") || strings.Trim(word, "0123456789_") != "") {
		return EOF
	}
	l.Pos += len(word)
	return Number
}

// DollarTag returns the $tag$ or $$ that a text starts with, or "".
func DollarTag(s string) string {
	end := 1
	for end < len(s) && IsWordByte(s[end]) {
		end++
	}
	if end >= len(s) || s[0] != '$' || s[end] != '$' || IsDigit(s[1]) {
		return ""
	}
	return s[:end+1]
}

func (l *Lexer) dollar() Kind {
	if IsDigit(l.byteAt(l.Pos + 1)) {
		l.Pos = l.digits(l.Pos + 1)
		return Variable
	}
	tag := DollarTag(l.Src[l.Pos:])
	if tag == "" {
		return EOF
	}
	length := strings.Index(l.Src[l.Pos+len(tag):], tag)
	if length < 0 {
		l.Pos = len(l.Src)
		return Unclosed
	}
	l.Pos += length + 2*len(tag)
	return String
}

const (
	signs = "+-*/<>=~!@#%^&|?"
	// longestOperator is PostgreSQL's limit on a name.
	longestOperator = 63
)

var commonOperators = map[string]Kind{
	"=": Eq, "<>": Ne, "!=": Ne, "<": Lt, "<=": Le, ">": Gt, ">=": Ge, "+": Plus, "-": Minus, "*": Star, "/": Slash, "%": Percent,
	"||": Concat, "&": Amp, "|": Bar, "<<": ShiftLeft, "=>": FatArrow, "?": Question,
}

// operator reads the longest run of signs that PostgreSQL takes for one operator.
func (l *Lexer) operator() Kind {
	end := l.Pos + 1
	for end-l.Pos < longestOperator && strings.IndexByte(signs, l.byteAt(end)) >= 0 && !startsOtherToken(l.Src[end:]) {
		end++
	}
	run := l.Src[l.Pos:end]
	switch {
	case strings.Trim(run, ">") == "": // each may close a type
		run = run[:1]
	case run != "@?" && len(run) > 1 && strings.HasSuffix(run, "?"): // a driver's placeholder
		run = run[:len(run)-1]
	case !strings.ContainsAny(run, "~!@#%^&|?"): // as in a=-1
		run = run[:1] + strings.TrimRight(run[1:], "+-")
	}
	l.Pos += len(run)
	if kind, common := commonOperators[run]; common {
		return kind
	}
	return Operator
}

// startsOtherToken reports whether signs start a comment, or one of Python's placeholders.
func startsOtherToken(s string) bool {
	return strings.HasPrefix(s, "--") || strings.HasPrefix(s, "/*") || strings.HasPrefix(s, "%s") || strings.HasPrefix(s, "%(")
}

// sendsQuery reports whether one of psql's commands, given without its backslash, ends a statement.
func sendsQuery(command string) bool {
	switch (&Lexer{Src: command}).PeekWord() {
	case "g", "gx", "gset", "gexec", "gdesc", "watch", "crosstabview":
		return true
	}
	return false
}

// StringValue gives the value of a String token in a dialect.
func StringValue(token string, settings *dialect.Lexing) string {
	switch {
	case settings.TripleQuotes:
		return prefixedValue(token)
	case strings.IndexByte(`'"$`, token[0]) < 0 && settings.Stages: // a stage or a URL
		return token
	case token[0] == '$':
		tag := DollarTag(token)
		return token[len(tag) : len(token)-len(tag)]
	case token[0]|caseBit == 'e':
		return Unquote(token[1:], true)
	case token[0]|caseBit == 'u':
		token = token[len("u&"):]
	case settings.BackslashEscapes || token[0] != '\'':
		return Unquote(token, settings.DoubledQuotes)
	}
	return strings.ReplaceAll(token[1:len(token)-1], "''", "'")
}

// SkipData passes over the rows that follow COPY ... FROM stdin, up to the line \. that ends them. A driver sends them apart.
func (l *Lexer) SkipData() {
	const end = "\n\\."
	if l.neverClosed['\\'] {
		return
	}
	length := strings.Index(l.Src[l.Pos:], end)
	l.neverClosed['\\'] = length < 0
	if length >= 0 {
		l.Pos += length + len(end)
	}
}
