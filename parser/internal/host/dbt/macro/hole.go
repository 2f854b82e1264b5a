package macro

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// Holes describes the values of a project that are not fixed. In a text, each is one character
// of Unicode's private planes, which upper, replace and split leave whole.
type Holes struct {
	parts []ast.TemplatePart
	byKey map[holeKey]string
	// decoded holds the results of fromyaml, with which many models may read one long text.
	decoded map[string]Value
}

type holeKey struct {
	name string
	date ast.RunDate
}

const (
	firstHole = 0xF0000
	mostHoles = utf8.MaxRune - firstHole
	// longestName keeps the name of a value that is derived many times over from growing.
	longestName = 120
)

func (h *Holes) hole(name string, date *ast.RunDate) string {
	key := holeKey{name: h.Show(name)}
	if len(key.name) > longestName {
		key.name = strings.ToValidUTF8(key.name[:longestName], "")
	}
	if date != nil {
		key.date = *date
	}
	if h.byKey[key] == "" {
		if len(h.parts) == mostHoles {
			panic(limit("the project has too many values that are not known"))
		}
		if h.byKey == nil {
			h.byKey = map[holeKey]string{}
		}
		h.byKey[key] = string(rune(firstHole + len(h.parts)))
		h.parts = append(h.parts, ast.TemplatePart{Variable: key.name, RunDate: date})
	}
	return h.byKey[key]
}

// Unknown gives a value of which only the name is known.
func (h *Holes) Unknown(name string) Unknown { return Unknown{Name: name, Hole: h.hole(name, nil)} }

// Each gives a value that stands for each item of a list that is not known. A column that is named after it is any number of columns.
func (h *Holes) Each(list string) Unknown {
	return h.Unknown(ast.EachItem + strings.TrimPrefix(list, ast.EachItem))
}

// Date gives the text of a date that moves with the run date.
func (h *Holes) Date(name string, date ast.RunDate) String { return String(h.hole(name, &date)) }

// HasHole reports whether any of a text is not fixed.
func HasHole(s string) bool {
	return strings.IndexByte(s, 0xF3) >= 0 || strings.IndexByte(s, 0xF4) >= 0
}

// Split cuts a text into literal parts and holes.
func (h *Holes) Split(s string) (parts []ast.TemplatePart) {
	done := 0
	if HasHole(s) {
		for at, r := range s {
			if n := int(r - firstHole); 0 <= n && n < len(h.parts) {
				if at > done {
					parts = append(parts, ast.TemplatePart{Text: s[done:at]})
				}
				parts, done = append(parts, h.parts[n]), at+utf8.RuneLen(r)
			}
		}
	}
	if done < len(s) {
		parts = append(parts, ast.TemplatePart{Text: s[done:]})
	}
	return parts
}

// IsKnown reports whether each hole in a text is a date.
func (h *Holes) IsKnown(s string) bool {
	for _, part := range h.Split(s) {
		if part.Variable != "" && part.RunDate == nil {
			return false
		}
	}
	return true
}

// Show writes each hole as ${name}.
func (h *Holes) Show(s string) string {
	if !HasHole(s) {
		return s
	}
	return ast.ShowParts(h.Split(s))
}

// dateOf gives the date that a text is, if it is one and no more.
func (h *Holes) dateOf(s string) (ast.RunDate, bool) {
	if len(s) == utf8.UTFMax {
		if part := h.Split(s)[0]; part.RunDate != nil {
			return *part.RunDate, true
		}
	}
	return ast.RunDate{}, false
}

// isVague reports whether a value is not fixed, so that no comparison with it is sure.
func isVague(v Value) bool {
	switch v := v.(type) {
	case Unknown, Date:
		return true
	case String:
		return HasHole(string(v))
	}
	return false
}

// isEach reports whether a value is, or is made from, one that stands for each item of a list.
func (h *Holes) isEach(v Value) bool {
	return isVague(v) && slices.ContainsFunc(h.Split(v.String()), func(part ast.TemplatePart) bool { return strings.Contains(part.Variable, ast.EachItem) })
}
