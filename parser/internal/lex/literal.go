package lex

import (
	"strconv"
	"strings"
	"unicode/utf16"
)

// Unquote gives the value of a String token. If doubled is false, two quotes
// in a row join two literals, as in Hive, instead of standing for one quote.
func Unquote(token string, doubled bool) string {
	if token[0]|caseBit == 'r' {
		return token[2 : len(token)-1]
	}
	quote, body := token[0], token[1:len(token)-1]
	if strings.IndexByte(body, '\\') < 0 && strings.IndexByte(body, quote) < 0 {
		return body
	}
	var b strings.Builder
	for i := 0; i < len(body); i++ {
		switch c := body[i]; {
		case c == quote:
			i++
			if doubled {
				b.WriteByte(c)
			}
		case c == '\\' && i+1 < len(body):
			i += unescape(&b, body[i+1:])
		default:
			b.WriteByte(c)
		}
	}
	return b.String()
}

// unescape writes what follows a backslash and returns how many bytes that took.
func unescape(b *strings.Builder, s string) int {
	if r, ok := codePoint(s, "u", 4, 16); ok {
		if low, ok := codePoint(s[5:], `\u`, 4, 16); ok && utf16.IsSurrogate(r) {
			b.WriteRune(utf16.DecodeRune(r, low))
			return 11
		}
		b.WriteRune(r)
		return 5
	}
	if r, ok := codePoint(s, "U", 8, 16); ok {
		b.WriteRune(r)
		return 9
	}
	if r, ok := codePoint(s, "", 3, 8); ok && s[0] <= '1' {
		b.WriteRune(r)
		return 3
	}
	if i := strings.IndexByte("0bnrtZ", s[0]); i >= 0 {
		b.WriteByte("\x00\b\n\r\t\x1a"[i])
		return 1
	}
	if s[0] == '%' || s[0] == '_' {
		b.WriteByte('\\') // kept for LIKE
	}
	b.WriteByte(s[0])
	return 1
}

func codePoint(s, prefix string, digits, base int) (rune, bool) {
	s, ok := strings.CutPrefix(s, prefix)
	if !ok || len(s) < digits || !IsWordByte(s[0]) {
		return 0, false
	}
	n, err := strconv.ParseUint(s[:digits], base, 31)
	return rune(n), err == nil
}

// UnquoteName gives the name in a QuotedName token.
func UnquoteName(token string) string {
	return strings.ReplaceAll(token[1:len(token)-1], token[:1]+token[:1], token[:1])
}

// Raw reads a command that is not SQL, such as SET or ADD JAR, up to its
// semicolon, and returns where its text ends. A quote counts only if it closes
// on its line. A line that starts a SQL statement also ends the command, so
// that a forgotten semicolon cannot hide that statement.
func (l *Lexer) Raw() (end int) {
	end = l.Pos
	lineEnd := 0
	var unpaired [128]int // where the line ends on which a quote has no partner
	for l.Pos < len(l.Src) {
		c := l.Src[l.Pos]
		switch {
		case c == ';':
			l.Pos++
			return end
		case c == '\n' || c == '\r':
			continued := strings.ContainsRune("=(", rune(l.Src[max(end, 1)-1]))
			l.Skip()
			if !continued && l.atStatement() {
				return end
			}
			continue
		case c == ' ' || c == '\t':
			l.Pos++
			if strings.HasPrefix(l.Src[l.Pos:], "-- ") {
				l.Pos = LineEnd(l.Src, l.Pos)
			}
			continue
		case c == '\\' && l.byteAt(l.Pos+1) == ';':
			l.Pos++
		case (c == '\'' || c == '"') && l.Pos >= unpaired[c]:
			if lineEnd <= l.Pos {
				lineEnd = LineEnd(l.Src, l.Pos)
			}
			if n := strings.IndexByte(l.Src[l.Pos+1:lineEnd], c); n >= 0 {
				l.Pos += n + 1
			} else {
				unpaired[c] = lineEnd
			}
		}
		l.Pos++
		end = l.Pos
	}
	return end
}

func (l *Lexer) atStatement() bool {
	word := l.PeekWord()
	for _, verb := range [...]string{"insert", "create", "with", "select", "merge", "update", "delete", "drop", "alter", "load", "truncate", "use", "set"} {
		if Spells(word, verb) && l.byteAt(l.Pos+len(word)) <= ' ' {
			return true
		}
	}
	return false
}

// PeekWord returns the ASCII word at Pos, or "".
func (l *Lexer) PeekWord() string {
	end := l.Pos
	for IsWordByte(l.byteAt(end)) {
		end++
	}
	return l.Src[l.Pos:end]
}
