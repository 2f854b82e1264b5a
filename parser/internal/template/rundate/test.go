package rundate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
)

// Test is what is known of a program's condition: the run dates on which it may
// hold, and those on which it may fail. Both may be too wide, and so may overlap.
type Test struct{ Holds, Fails *Term }

// Undecided is a test of which nothing is known.
var Undecided = Test{Holds: datefilter.True, Fails: datefilter.True}

// Decided is a test that goes one way on every run date.
func Decided(truth bool) Test {
	if truth {
		return Test{Holds: datefilter.True, Fails: datefilter.False}
	}
	return Test{Holds: datefilter.False, Fails: datefilter.True}
}

// Truth gives the answer of a test that is Decided.
func (t Test) Truth() (truth, known bool) {
	return t.Fails == datefilter.False, t.Holds == datefilter.False || t.Fails == datefilter.False
}

// Not negates a test.
func (t Test) Not() Test { return Test{Holds: t.Fails, Fails: t.Holds} }

// And holds if both tests do.
func (t Test) And(other Test) Test {
	return Test{Holds: capped(datefilter.All(t.Holds, other.Holds)), Fails: capped(datefilter.Either(t.Fails, other.Fails))}
}

// Or holds if either test does.
func (t Test) Or(other Test) Test { return t.Not().And(other.Not()).Not() }

func capped(condition *Term) *Term {
	if condition.Size > largestTerm {
		return datefilter.True
	}
	return condition
}

// Compare tests two numbers or two texts with =, <>, <, <=, > or >=. Either may be nil, if it is not known.
func Compare(op string, x, y *Term) Test {
	if x == nil || y == nil {
		return Undecided
	}
	a, aFixed := Constant(x)
	b, bFixed := Constant(y)
	if aFixed && bFixed {
		return Ordered(op, cmp.Compare(a, b))
	}
	// The calendar that a test is tried on has only a few years.
	if namesYear(x) != namesYear(y) {
		return Undecided
	}
	holds := datefilter.Apply(op, x, y)
	switch datefilter.Occurs(holds) {
	case datefilter.Never:
		return Decided(false)
	case datefilter.Always:
		return Decided(true)
	case datefilter.Sometimes:
		return Test{Holds: capped(holds), Fails: capped(datefilter.Apply(datefilter.Negated[op], x, y))}
	}
	return Undecided
}

// namesYear reports whether a value changes from one year to the next.
func namesYear(t *Term) bool {
	switch t.Op {
	case "year", "unix_timestamp":
		return true
	case "date_format":
		return strings.Contains(t.Args[1].Text, "y")
	case "month", "day", "weekday", "dayofyear", "datediff":
		return false
	}
	return slices.ContainsFunc(t.Args, namesYear)
}

// Ordered decides a comparison from the sign of its left side minus its right.
func Ordered(op string, order int) Test {
	return Decided(order == 0 && strings.Contains(op, "=") || order < 0 && strings.Contains(op, "<") || order > 0 && strings.Contains(op, ">"))
}

// Apart gives the days from b to a, if they are the same on every run date.
func Apart(a, b ast.RunDate) (days int, ok bool) {
	return a.OffsetDays - b.OffsetDays, a.From == b.From && a.OffsetMonths == b.OffsetMonths && a.OffsetSeconds == b.OffsetSeconds
}

// CompareWritten tests the texts of two dates.
func CompareWritten(op string, a, b ast.RunDate) Test {
	days, steady := Apart(a, b)
	if steady && a.Pattern == b.Pattern && datefmt.IsWholeDate(a.Pattern) && datefmt.Sortable(a.Pattern) && !strings.Contains(a.Pattern, "H") {
		return Ordered(op, days)
	}
	return Compare(op, Written(a), Written(b))
}

// Written gives the text or number that a date is written as, on any run date. It is nil if that has a time of day.
func Written(d ast.RunDate) *Term {
	if strings.ContainsAny(d.Pattern, "Hms") {
		return nil
	}
	d.When = ""
	return datefilter.ValueOf(d)
}

// Union covers two runs of one test.
func (t Test) Union(other Test) Test {
	return Test{Holds: capped(datefilter.Either(t.Holds, other.Holds)), Fails: capped(datefilter.Either(t.Fails, other.Fails))}
}

// Unreached is the Union of no runs.
var Unreached = Test{Holds: datefilter.False, Fails: datefilter.False}
