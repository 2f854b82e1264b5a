package vars

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// reference is one mention of a variable.
type reference struct {
	end  int
	name string
	// fallback is the value in ${name:-value}.
	fallback *string
	date     *ast.RunDate
	// weak forms, $x and {x}, also turn up in names, patterns and prose.
	weak bool
}

// referenceStarts are the characters that a reference can start with.
const referenceStarts = "${%#"

// referenceAt reads the reference at s[at:], if there is one.
func referenceAt(s string, at int) (reference, bool) {
	rest := s[at:]
	switch {
	case strings.HasPrefix(rest, "${"):
		return braced(s, at+1)
	case strings.HasPrefix(rest, "#{"):
		ref, ok := braced(s, at+1)
		ref.weak = true
		return ref, ok
	case strings.HasPrefix(rest, "$["):
		date, length, ok := rundate.Dolphin(rest)
		ref := reference{end: at + length, name: rest[min(2, length):max(min(2, length), length-1)]}
		if ok {
			ref.date = &date
		}
		return ref, length > 0
	case strings.HasPrefix(rest, "%("):
		end := nameEnd(s, at+2)
		ok := end > at+2 && (strings.HasPrefix(s[end:], ")s") || strings.HasPrefix(s[end:], ")d"))
		return reference{end: end + 2, name: s[at+2 : end]}, ok
	case rest[0] == '$':
		end := nameEnd(s, at+1)
		return reference{end: end, name: s[at+1 : end], weak: true}, end > at+1 && (at == 0 || s[at-1] != '$')
	case rest[0] == '{':
		ref, ok := braced(s, at)
		ref.name, _, _ = strings.Cut(ref.name, ":") // Python's format, as in {month:02d}
		ref.weak = true
		return ref, ok && strings.Trim(ref.name, nameBytes) == ""
	}
	return reference{}, false
}

const nameBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."

// braced reads from an opening brace to its partner. The name may hold further references.
func braced(s string, open int) (reference, bool) {
	depth := 0
	for i := open; i < min(len(s), open+text.MaxKey) && s[i] != '\n'; i++ {
		switch s[i] {
		case '{':
			depth++
		case '}':
			depth--
			if depth == 0 {
				name, fallback, found := strings.Cut(s[open+1:i], ":-")
				ref := reference{end: i + 1, name: strings.TrimSpace(name)}
				if found {
					ref.fallback = &fallback
				}
				return ref, true
			}
		}
	}
	return reference{}, false
}

func nameEnd(s string, at int) int {
	for at < len(s) && lex.IsWordByte(s[at]) {
		at++
	}
	return at
}

// IsName reports whether s is a plain or a dotted name.
func IsName(s string) bool {
	return s != "" && !lex.IsDigit(s[0]) && strings.Trim(s, nameBytes) == ""
}

// plausible reports whether a weak reference without a value is meant as a
// variable. quoted is the string literal around it, or "".
func plausible(s string, at int, ref reference, quoted string) bool {
	inWord := at > 0 && lex.IsWordByte(s[at-1]) && s[at-1] != '_'
	if quoted == "" {
		return s[at] != '$' || !inWord // v$session is a name
	}
	if !IsName(ref.name) {
		return s[at] == '{' && len(quoted) == ref.end-at+2 && ref.name != "" // '{0}', but not '\d{2}', '{}' or '$1'
	}
	const longest = 200
	if inWord || len(quoted) > longest || strings.ContainsAny(quoted, `<\`) || s[ref.end] == '$' && s[at] == '$' && len(quoted) > 40 {
		return false
	}
	for i := 1; i < len(quoted); i++ {
		if quoted[i] == ' ' && quoted[i-1] >= 'A' && quoted[i-1] != '}' && i != len(quoted)-1 && !lex.IsDigit(quoted[i+1]) {
			return false // prose
		}
	}
	return true
}

// Substitute fills in $name and ${name} as envsubst and Python's Template do,
// wherever they stand. It leaves those that the user has given a value, or that have none.
func (e *Env) Substitute(t *text.Text, value func(name string) (text.Text, bool)) text.Text {
	var b text.Builder
	done := 0
	for at := 0; at < len(t.S); at++ {
		if t.S[at] != '$' {
			continue
		}
		ref, ok := referenceAt(t.S, at)
		if !ok {
			continue
		}
		filled, ok := value(ref.name)
		if _, given := e.Prefer(ref.name, filled.S, t.Span(int32(at), int32(ref.end))); ok && !given {
			e.Spend(len(filled.S))
			b.Copy(t, done, at)
			b.Insert(filled, t.Span(int32(at), int32(ref.end)))
			done, at = ref.end, ref.end-1
		}
	}
	b.Copy(t, done, len(t.S))
	return b.Text()
}
