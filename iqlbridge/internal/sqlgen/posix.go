package sqlgen

import (
	"regexp/syntax"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// Of the matches that start at one place, PostgreSQL takes the longest, and Java the first that it tries.

// checkReplacement refuses a regexp_replace that PostgreSQL might do otherwise than Java.
func (t *Translator) checkReplacement(c *rel.Call) {
	pattern, with := t.constant(c.Args[1], "a regular expression"), t.constant(c.Args[2], "a replacement")
	if strings.ContainsAny(with, `$\`) {
		t.Engine.cannot(c.Args[2].Range(), "the replacement "+with)
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil || !firstIsLongest(parsed) {
		t.Engine.cannot(c.Args[1].Range(), "regexp_replace by "+pattern)
	}
}

// firstIsLongest reports whether the two rules are sure to agree. They do for parts of fixed widths, where
// the last may be a greedy run of single characters, or a choice that has its longer arms first.
func firstIsLongest(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpCapture:
		return firstIsLongest(re.Sub[0])
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest:
		return re.Flags&syntax.NonGreedy == 0 && fixedWidth(re.Sub[0]) == 1
	case syntax.OpConcat:
		parts := re.Sub
		if parts[len(parts)-1].Op == syntax.OpEndText { // all matches then end at one place
			return true
		}
		return fixedWidth(&syntax.Regexp{Op: syntax.OpConcat, Sub: parts[:len(parts)-1]}) >= 0 && firstIsLongest(parts[len(parts)-1])
	case syntax.OpAlternate:
		for i, arm := range re.Sub {
			if width := fixedWidth(arm); width < 0 || i > 0 && width > fixedWidth(re.Sub[i-1]) {
				return false
			}
		}
		return true
	}
	return fixedWidth(re) >= 0
}

// fixedWidth gives the number of characters in every match, or -1.
func fixedWidth(re *syntax.Regexp) int {
	switch re.Op {
	case syntax.OpLiteral:
		return len(re.Rune)
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return 1
	case syntax.OpBeginText, syntax.OpEndText, syntax.OpEmptyMatch:
		return 0
	case syntax.OpCapture:
		return fixedWidth(re.Sub[0])
	case syntax.OpConcat:
		total := 0
		for _, part := range re.Sub {
			width := fixedWidth(part)
			if width < 0 {
				return -1
			}
			total += width
		}
		return total
	}
	return -1
}
