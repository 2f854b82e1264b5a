package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// longestTrimmed keeps the cost small, since each start or end of a value is matched by itself.
const longestTrimmed = 500

// trim works out ${name#glob} and ${name%glob}, and their greedy forms.
func (c *script) trim(name string, value text.Text, op, glob string) (text.Text, bool) {
	if n := c.env.Number(value.S); n != nil && op == "#" && glob == "0" { // a leading zero
		return text.At(c.env.NumberText(name, n), value.Whole()), true
	}
	if vars.HasMark(glob) || len(value.S) > longestTrimmed {
		return value, false
	}
	date, isDate := c.env.DateOf(value.S)
	if !isDate {
		start, end := kept(value.S, op, glob)
		return value.Slice(start, end), !vars.HasMark(value.S) && !strings.HasPrefix(value.S, contentOf)
	}
	// A glob of punctuation finds the same places in a date's pattern as in each of its days.
	if strings.Trim(glob, "*?-/:._ ") != "" || strings.Contains(date.Pattern, "'") {
		return value, false
	}
	start, end := kept(date.Pattern, op, glob)
	part, ok := rundate.Slice(date, start, end)
	return text.At(c.env.Date(name, part), value.Whole()), ok
}

// kept gives the bounds of what is left of s when a glob is cut from one end.
func kept(s, op, glob string) (start, end int) {
	// path.Match stops at slashes, and negates a class with ^ alone.
	plain := strings.NewReplacer("/", "\x00", "[!", "[^")
	matches := func(part string) bool {
		found, _ := path.Match(plain.Replace(glob), strings.ReplaceAll(part, "/", "\x00")) // a malformed glob matches nothing
		return found
	}
	lengths := make([]int, len(s)+1)
	for i := range lengths {
		lengths[i] = i
	}
	if greedy := len(op) == 2; greedy {
		slices.Reverse(lengths)
	}
	for _, n := range lengths {
		if op[0] == '#' && matches(s[:n]) {
			return n, len(s)
		}
		if op[0] == '%' && matches(s[len(s)-n:]) {
			return 0, len(s) - n
		}
	}
	return 0, len(s)
}
