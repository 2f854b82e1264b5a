// Package keypath names a key inside a value: a struct field, a map key, a JSON
// member or an array element. All four share one notation, so that they compose.
package keypath

import (
	"strconv"
	"strings"
	"unicode"
)

// Path is a run of steps such as `.user.phones[0]`, `['odd key']` or `[*]`. The
// empty path is the whole value. Paths join with +.
type Path string

// Any is the step to any element or key.
const Any Path = "[*]"

var escaper, unescaper = strings.NewReplacer(`\`, `\\`, `'`, `\'`), strings.NewReplacer(`\\`, `\`, `\'`, `'`)

// Key is the step to a named key.
func Key(name string) Path {
	odd := func(r rune) bool {
		return r != '_' && r != '-' && r != '@' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}
	if name == "" || strings.ContainsFunc(name, odd) {
		return Path("['" + escaper.Replace(name) + "']")
	}
	return Path("." + name)
}

// Index is the step to an array element, counted from 0.
func Index(n int) Path { return Path("[" + strconv.Itoa(n) + "]") }

// String writes the path from `$`; the whole value is "".
func (p Path) String() string {
	if p == "" {
		return ""
	}
	return "$" + string(p)
}

// Shown drops trailing Any steps: to a reader, every element of a list is the list.
func (p Path) Shown() Path {
	for strings.HasSuffix(string(p), string(Any)) {
		p = p[:len(p)-len(Any)]
	}
	return p
}

// Folded gives the path in lower case.
func (p Path) Folded() Path { return Path(strings.ToLower(string(p))) }

// Cut splits off the first step.
func (p Path) Cut() (step, rest Path) {
	end := p.stepLength()
	return p[:end], p[end:]
}

func (p Path) stepLength() int {
	if strings.HasPrefix(string(p), "['") {
		quote := 2
		for ; quote < len(p) && p[quote] != '\''; quote++ {
			if p[quote] == '\\' {
				quote++
			}
		}
		return min(quote+len("']"), len(p))
	}
	if next := strings.IndexAny(string(p[min(1, len(p)):]), ".["); next >= 0 {
		return next + 1
	}
	return len(p)
}

// Name returns the key that a single step names; it is false for an index or Any.
func (p Path) Name() (string, bool) {
	switch s := string(p); {
	case strings.HasPrefix(s, "."):
		return s[1:], true
	case strings.HasPrefix(s, "['") && len(s) >= 4:
		return unescaper.Replace(s[2 : len(s)-2]), true
	}
	return "", false
}

// maxDepth bounds a path, so that a cycle which nests a value in itself ends.
const maxDepth = 24

// Join appends more to p. If that is too deep it returns p and false; the
// caller then knows only that the value lies somewhere under p.
func (p Path) Join(more Path) (Path, bool) {
	joined := p + more
	depth := 0
	for rest := joined; len(joined) > maxDepth*2 && rest != ""; depth++ {
		_, rest = rest.Cut()
	}
	if depth > maxDepth {
		return p, false
	}
	return joined, true
}

// Overlap reports whether one path may lie within the other. If so it returns
// the steps by which each goes past the other; at most one is not empty.
func Overlap(a, b Path) (restA, restB Path, ok bool) {
	for a != "" && b != "" {
		var stepA, stepB Path
		stepA, a = a.Cut()
		stepB, b = b.Cut()
		if stepA != stepB && stepA != Any && stepB != Any && !sameNumber(stepA, stepB) {
			return "", "", false
		}
	}
	return a, b, true
}

// sameNumber matches m[1] with m['1'], which are one key in a map.
func sameNumber(a, b Path) bool {
	return len(a) == len(b)+1 && a[0] == '[' && a[1:len(a)-1] == b[1:] ||
		len(b) == len(a)+1 && b[0] == '[' && b[1:len(b)-1] == a[1:]
}

// Parse reads a JSON path as Hive, Spark and MySQL write it. Where the text
// goes on in a way that names no single place (`$.a..b`, a filter), Parse
// returns the path up to there, and false.
func Parse(text string) (Path, bool) {
	rest, ok := strings.CutPrefix(strings.TrimSpace(text), "$")
	var path Path
	for ok && rest != "" {
		var step Path
		step, rest = parseStep(rest)
		if step == "" {
			break
		}
		path, ok = path.Join(step)
		if ok && rest == "" {
			return path, true
		}
	}
	return path, ok && strings.TrimSpace(text) == "$"
}

// parseStep returns an empty step if the text does not start with one.
func parseStep(text string) (step Path, rest string) {
	switch {
	case strings.HasPrefix(text, ".["):
		return parseStep(text[1:])
	case strings.HasPrefix(text, `."`):
		return parseQuoted(text[1:], "")
	case strings.HasPrefix(text, "['"), strings.HasPrefix(text, `["`):
		return parseQuoted(text[1:], "]")
	case text[0] == '[':
		inside, after, closed := strings.Cut(text[1:], "]")
		if n, err := strconv.Atoi(strings.TrimSpace(inside)); closed && err == nil && n >= 0 {
			return Index(n), after
		}
		if closed && !strings.ContainsAny(inside, "?(") {
			return Any, after // *, last, or a range
		}
	case text[0] == '.':
		_, after := Path(text).Cut()
		name := text[1 : len(text)-len(after)]
		if name == "*" {
			return Any, string(after)
		}
		if name != "" && !strings.Contains(name, "*") {
			return Key(name), string(after)
		}
	}
	return "", ""
}

func parseQuoted(text, closer string) (step Path, rest string) {
	var name strings.Builder
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == '\\' && i+1 < len(text):
			i++
		case text[i] == text[0]:
			if after, ok := strings.CutPrefix(text[i+1:], closer); ok {
				return Key(name.String()), after
			}
			return "", ""
		}
		name.WriteByte(text[i])
	}
	return "", ""
}
