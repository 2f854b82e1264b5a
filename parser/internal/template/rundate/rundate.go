// Package rundate follows the run date through the ways in which schedulers,
// shells and Python write it, move it and test it. Whatever is not a plain offset
// is kept as a term of package datefilter, which can evaluate it for any run date.
package rundate

import (
	"strconv"
	"strings"
	"time"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
)

// Term is a number, a date or a condition that depends on the run date.
type Term = datefilter.Term

// At gives the date of a term.
func At(moment *Term, pattern string) ast.RunDate {
	return ast.RunDate{From: moment.String(), Pattern: pattern}
}

// moved gives d at another moment.
func moved(d ast.RunDate, moment *Term) ast.RunDate {
	return ast.RunDate{From: moment.String(), Pattern: d.Pattern, When: d.When}
}

// Shift moves a date by months and then by days.
func Shift(d ast.RunDate, months, days int) ast.RunDate {
	// Months differ in length, so a move by months cannot be added to an earlier move.
	if months != 0 && (d.OffsetMonths != 0 || d.OffsetDays != 0 || d.OffsetSeconds != 0) {
		d = moved(d, datefilter.MomentOf(d))
	}
	d.OffsetMonths += months
	d.OffsetDays += days
	return d
}

// ShiftBy moves a date by a count of a unit, such as "day" or "month".
func ShiftBy(d ast.RunDate, count *Term, unit string) ast.RunDate {
	n, fixed := Constant(count)
	months := map[string]int{"year": 12, "month": 1}[unit]
	seconds := map[string]int{"week": 7 * day, "day": day, "hour": 3600, "minute": 60, "second": 1}[unit]
	if fixed {
		total := d.OffsetSeconds + n*seconds
		d = Shift(d, n*months, 0)
		if months == 0 {
			d.OffsetDays, d.OffsetSeconds = d.OffsetDays+total/day, total%day
		}
		return d
	}
	return moved(d, datefilter.Apply("+", datefilter.MomentOf(d), datefilter.Leaf(datefilter.Interval, unit).With(count)))
}

// Midnight drops the time of day, where a move by hours has made it matter.
func Midnight(d ast.RunDate) ast.RunDate {
	if d.OffsetSeconds == 0 {
		return d
	}
	return moved(d, datefilter.Apply("to_date", datefilter.MomentOf(d)))
}

// StartOf goes back to the first day of a date's "year", "quarter", "month" or "week". A week starts on Monday.
func StartOf(d ast.RunDate, unit string) ast.RunDate {
	return moved(d, datefilter.Apply("trunc", datefilter.MomentOf(d), datefilter.Leaf(datefilter.Text, unit)))
}

// EndOfMonth goes on to the last day of a date's month.
func EndOfMonth(d ast.RunDate) ast.RunDate {
	return moved(d, datefilter.Apply("last_day", datefilter.MomentOf(d)))
}

// OnDay sets the day of the month. In a month that is too short, it gives the last day.
func OnDay(d ast.RunDate, n int) ast.RunDate {
	const shortestMonth = 28
	set := Shift(StartOf(d, "month"), 0, n-1)
	if n <= shortestMonth {
		return set
	}
	return moved(d, datefilter.Apply("least", datefilter.MomentOf(set), datefilter.MomentOf(EndOfMonth(d))))
}

// InMonth sets the month of the year.
func InMonth(d ast.RunDate, month int) ast.RunDate {
	return ShiftBy(d, datefilter.Apply("-", datefilter.Int(month), Part(d, "month")), "month")
}

// Make gives the date with a year, a month and a day. A day past the end of the month goes on into the next.
func Make(year, month, dayOfMonth *Term) ast.RunDate {
	first := At(datefilter.Apply("make_date", year, month, datefilter.Int(1)), datefmt.Dashed)
	return ShiftBy(Shift(first, 0, -1), dayOfMonth, "day")
}

// Latest gives the last day that is a given day of the week, and is not after d.
func Latest(d ast.RunDate, weekday time.Weekday) ast.RunDate {
	afterMonday := int(weekday-time.Monday+7) % 7
	return Shift(StartOf(Shift(d, 0, -afterMonday), "week"), 0, afterMonday)
}

// Earliest gives the first day that is a given day of the week, and is not before d.
func Earliest(d ast.RunDate, weekday time.Weekday) ast.RunDate {
	return Latest(Shift(d, 0, 6), weekday)
}

// WeekdayNamed reads the name of a day of the week, or at least its first two letters.
func WeekdayNamed(name string) (time.Weekday, bool) {
	for weekday := time.Sunday; weekday <= time.Saturday; weekday++ {
		if len(name) >= 2 && strings.HasPrefix(strings.ToLower(weekday.String()), strings.ToLower(name)) {
			return weekday, true
		}
	}
	return 0, false
}

// Part gives a number of a date: its "year", "month", "day", "dayofyear" or "weekday", which is 0 on Monday.
func Part(d ast.RunDate, name string) *Term { return datefilter.Apply(name, datefilter.MomentOf(d)) }

// Seconds counts the seconds from 1970 to a date, or to its midnight.
func Seconds(d ast.RunDate, midnight bool) *Term {
	at := datefilter.MomentOf(d)
	if midnight {
		at = datefilter.Apply("to_date", at)
	}
	return datefilter.Apply("unix_timestamp", at)
}

// FromSeconds is the reverse of Seconds. A fixed time is not followed.
func FromSeconds(seconds *Term) (ast.RunDate, bool) {
	return At(datefilter.Apply("to_timestamp", datefilter.Apply("from_unixtime", seconds)), datefmt.DateAndTime), seconds.Has(datefilter.Run)
}

// Strftime writes a date in a format such as %Y-%m-%d.
func Strftime(d ast.RunDate, format string) (written ast.RunDate, ok bool) {
	switch format {
	case "%u":
		return At(Arithmetic("+", Part(d, "weekday"), datefilter.Int(1)), ""), true
	case "%w":
		return At(Arithmetic("%", Arithmetic("+", Part(d, "weekday"), datefilter.Int(1)), datefilter.Int(7)), ""), true
	case "%-j":
		return At(Part(d, "dayofyear"), ""), true
	}
	d.Pattern, ok = datefmt.FromStrftime(format)
	return d, ok
}

// Constant gives the value of a term that is a whole number.
func Constant(t *Term) (int, bool) {
	n, err := strconv.Atoi(t.Text)
	return n, err == nil && t.Op == datefilter.Number
}

// largestTerm caps a number that a loop works on again and again.
const largestTerm = 100

// Arithmetic applies +, -, *, / and % as the shell does, or // and mod as Python does.
// It returns nil if an operand is nil, or for any other operator.
func Arithmetic(op string, x, y *Term) *Term {
	if x == nil || y == nil || x.Size+y.Size > largestTerm {
		return nil
	}
	a, aFixed := Constant(x)
	b, bFixed := Constant(y)
	if aFixed && bFixed {
		return fold(op, a, b)
	}
	if bFixed && (b == 1 && op == "*" || b == 0 && (op == "+" || op == "-")) {
		return x
	}
	if aFixed && a == 0 && op == "+" {
		return y
	}
	switch op {
	case "+", "-", "*", "%":
		return datefilter.Apply(op, x, y)
	case "/":
		return datefilter.Apply("div", x, y)
	case "//":
		return datefilter.Apply("floor", datefilter.Apply("/", x, y))
	case "mod":
		return datefilter.Apply("pmod", x, y)
	}
	return nil
}

func fold(op string, a, b int) *Term {
	const largest = 1 << 31
	switch {
	case max(a, -a, b, -b) > largest:
	case op == "+":
		return datefilter.Int(a + b)
	case op == "-":
		return datefilter.Int(a - b)
	case op == "*":
		return datefilter.Int(a * b)
	case b == 0:
	case op == "/":
		return datefilter.Int(a / b)
	case op == "%":
		return datefilter.Int(a % b)
	case op == "//":
		return datefilter.Int((a - (a%b+b)%b) / b)
	case op == "mod":
		return datefilter.Int((a%b + b) % b)
	}
	return nil
}

const day = 24 * 60 * 60

// Days turns seconds into days. It rounds towards the past, which is the safe
// side for whoever asks how far back a job reads.
func Days(seconds int) int {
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
