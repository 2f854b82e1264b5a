package lex

import (
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// This file has the tokens of the cloud warehouses.

// scanStaged reads a token of a dialect that has Stages. It returns EOF if there is none at Pos.
func (l *Lexer) scanStaged(c, next byte) Kind {
	switch {
	case c == '@':
		l.skipPath()
		return Variable
	case c != '$':
		if !strings.HasPrefix(l.Src[l.Pos+len(l.PeekWord()):], "://") {
			return EOF
		}
		l.skipPath()
		return String
	case next == '$':
		return l.dollar()
	case IsDigit(next):
		l.Pos = l.digits(l.Pos + 1)
		return Word
	case IsWordByte(next):
		l.Pos++
		l.word()
		return Variable
	}
	return EOF
}

// skipPath moves past a path that has no quotes around it. Names within it may have their own.
func (l *Lexer) skipPath() {
	for c := l.byteAt(l.Pos); c > ' ' && strings.IndexByte(",;()'", c) < 0; c = l.byteAt(l.Pos) {
		switch end := text.HoleEnd(l.Src, l.Pos); {
		case end > 0:
			l.Pos = end
		case c == '"':
			l.quoted(QuotedName, false)
		default:
			l.Pos++
		}
	}
}

// scanPrefixed reads a string or a number of a dialect that has TripleQuotes. It returns EOF if there is none at Pos.
func (l *Lexer) scanPrefixed(c byte) Kind {
	if c == '0' && l.byteAt(l.Pos+1)|caseBit == 'x' {
		return l.otherInteger()
	}
	open := l.Pos + prefixLength(l.Src[l.Pos:])
	quote := l.byteAt(open)
	if quote != '\'' && quote != '"' {
		return EOF
	}
	closer := quoteOf(l.Src[open:])
	for i := open + len(closer); i < len(l.Src); i++ {
		switch {
		case l.Src[i] == '\\': // even in a raw string, the next character closes nothing
			i++
		case l.Src[i] == quote && strings.HasPrefix(l.Src[i:], closer):
			l.Pos = i + len(closer)
			return String
		case l.Src[i] == '\n' && len(closer) == 1:
			l.Pos = open + len(strings.TrimRight(l.Src[open:i], "; \t\r"))
			return Unclosed
		}
	}
	l.Pos = len(l.Src)
	return Unclosed
}

// prefixLength counts the letters r and b that may stand before a quote.
func prefixLength(s string) (n int) {
	for n < min(2, len(s)) && (s[n]|caseBit == 'r' || s[n]|caseBit == 'b') {
		n++
	}
	return n
}

// quoteOf gives the one or three quotes that a string starts with.
func quoteOf(s string) string {
	if len(s) >= 3 && s[1] == s[0] && s[2] == s[0] {
		return s[:3]
	}
	return s[:1]
}

// prefixedValue gives the value of a string that scanPrefixed has read.
func prefixedValue(token string) string {
	prefix := prefixLength(token)
	quote := len(quoteOf(token[prefix:]))
	body := token[prefix+quote : len(token)-quote]
	if strings.ContainsAny(token[:prefix], "rR") || !strings.Contains(body, `\`) {
		return body
	}
	var b strings.Builder
	for i := 0; i < len(body); i++ {
		if body[i] == '\\' && i+1 < len(body) {
			i += unescape(&b, body[i+1:])
		} else {
			b.WriteByte(body[i])
		}
	}
	return b.String()
}
