// Package rundate follows the run date through the ways in which schedulers,
// shells and Python write it and move it. Each function reports false where the
// result is no longer a fixed distance from the run date.
package rundate

import (
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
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

// Days turns seconds into days. It rounds towards the past, which is the safe
// side for whoever asks how far back a job reads.
func Days(seconds int) int {
	const day = 24 * 60 * 60
	if seconds < 0 {
		seconds -= day - 1
	}
	return seconds / day
}

// Replace changes the punctuation in the text of a date, as in 2024-01-31 to 20240131.
func Replace(d ast.RunDate, old, replacement string, count int) (changed ast.RunDate, ok bool) {
	d.Pattern, ok = datefmt.Replace(d.Pattern, old, replacement, count)
	return d, ok
}

// Slice keeps the characters from start to end of the text of a date. It must cut between fields.
func Slice(d ast.RunDate, start, end int) (part ast.RunDate, ok bool) {
	d.Pattern, ok = datefmt.Slice(d.Pattern, start, end)
	return d, ok
}
