// Package rundate follows the run date through the ways in which schedulers,
// shells and Python write it and move it. Each function reports false where the
// result is no longer a fixed distance from the run date.
package rundate

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// The two common patterns.
const (
	Dashed = "yyyy-MM-dd"
	Plain  = "yyyyMMdd"
)

// Shift moves a date by months and then by days.
func Shift(d ast.RunDate, months, days int) (ast.RunDate, bool) {
	// Months differ in length, so they can only be the first move.
	if months != 0 && (d.OffsetMonths != 0 || d.OffsetDays != 0) {
		return d, false
	}
	d.OffsetMonths += months
	d.OffsetDays += days
	return d, true
}

// IsWholeDate reports whether the text of a date can be read back as that date.
func IsWholeDate(d ast.RunDate) bool {
	return strings.Contains(d.Pattern, "yyyy") && strings.Contains(d.Pattern, "MM") && strings.Contains(d.Pattern, "dd")
}

// Days turns seconds into days. It rounds towards the past, which is the safe
// side for whoever asks how far back a job reads.
func Days(seconds int) int {
	const day = 24 * 60 * 60
	if seconds < 0 {
		seconds -= day - 1
	}
	return seconds / day
}

var strftimeFields = map[string]string{
	"Y": "yyyy", "y": "yy", "m": "MM", "d": "dd", "H": "HH", "M": "mm", "S": "ss", "j": "DDD",
	"F": Dashed, "T": "HH:mm:ss", "-m": "M", "-d": "d", "-H": "H",
}

// FromStrftime turns a format such as %Y-%m-%d into a Java pattern.
func FromStrftime(format string) (string, bool) {
	var pattern strings.Builder
	for format != "" {
		literal, rest, found := strings.Cut(format, "%")
		if strings.ContainsAny(literal, "'${") {
			return "", false
		}
		if strings.ContainsFunc(literal, isLetter) {
			literal = "'" + literal + "'"
		}
		pattern.WriteString(literal)
		if !found {
			break
		}
		width := min(len(rest), 1)
		if strings.HasPrefix(rest, "-") {
			width = min(len(rest), 2)
		}
		field, ok := strftimeFields[rest[:width]]
		if !ok {
			return "", false
		}
		pattern.WriteString(field)
		format = rest[width:]
	}
	return pattern.String(), pattern.Len() > 0
}

func isLetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }

// Replace changes the punctuation in the text of a date, as in 2024-01-31 to 20240131.
func Replace(d ast.RunDate, old, replacement string, count int) (ast.RunDate, bool) {
	const punctuation = "-/_:. "
	if old == "" || strings.Trim(old, punctuation) != "" || strings.Trim(replacement, punctuation) != "" {
		return d, false
	}
	d.Pattern = strings.Replace(d.Pattern, old, replacement, count)
	return d, true
}

// Slice keeps the characters from start to end of the text of a date. It must cut between fields.
func Slice(d ast.RunDate, start, end int) (ast.RunDate, bool) {
	p := d.Pattern
	end = min(end, len(p))
	if start < 0 || start >= end || !hasFixedWidth(p[:end]) {
		return d, false
	}
	for _, cut := range [...]int{start, end} {
		if cut > 0 && cut < len(p) && p[cut] == p[cut-1] {
			return d, false
		}
	}
	d.Pattern = p[start:end]
	return d, true
}

// hasFixedWidth reports whether a pattern is as long as the text that it writes.
func hasFixedWidth(pattern string) bool {
	for _, field := range [...]string{"yy", "MM", "dd", "HH", "mm", "ss"} {
		pattern = strings.ReplaceAll(pattern, field, "")
	}
	return !strings.ContainsFunc(pattern, isLetter) && !strings.Contains(pattern, "'")
}
