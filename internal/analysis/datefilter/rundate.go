package datefilter

import (
	"strconv"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// Int makes the term of a whole number.
func Int(n int) *Term { return Leaf(Number, strconv.Itoa(n)) }

// MomentOf gives the date or time that a run date is written from.
func MomentOf(d ast.RunDate) *Term {
	at := Leaf(Run, "")
	if d.From != "" {
		at = Parse(d.From)
	}
	if d.OffsetMonths != 0 {
		at = Apply("+", at, Leaf(Interval, "month").With(Int(d.OffsetMonths)))
	}
	if d.OffsetDays != 0 {
		at = Apply("+", at, Leaf(Interval, "day").With(Int(d.OffsetDays)))
	}
	if d.OffsetSeconds != 0 {
		at = Apply("+", at, Leaf(Interval, "second").With(Int(d.OffsetSeconds)))
	}
	return at
}

// ValueOf gives the text or number that a run date stands for. On a day when it is
// not used, any value is as good as another; the run date itself reads the least.
func ValueOf(d ast.RunDate) *Term {
	at := MomentOf(d)
	if d.Pattern == "" {
		return at
	}
	if d.When != "" {
		at = Apply("if", Parse(d.When), at, Leaf(Run, ""))
	}
	return Apply("date_format", at, Leaf(Text, d.Pattern))
}

// Occurrence says on which run dates a condition holds.
type Occurrence uint8

// The occurrences.
const (
	// Undecidable is for a condition that cannot be evaluated, or rests on the year or the time of day.
	Undecidable Occurrence = iota
	Never
	Sometimes
	Always
)

// occurrences holds the answers of Occurs.
var occurrences sync.Map

// Occurs tries a condition on each run date of the calendar.
func Occurs(condition *Term) Occurrence {
	key := condition.String()
	found, seen := occurrences.Load(key)
	if !seen {
		found = occurs(condition)
		occurrences.Store(key, found)
	}
	answer, _ := found.(Occurrence)
	return answer
}

func occurs(condition *Term) Occurrence {
	if len(fixedYears(condition)) > 0 || condition.Find(tellsTime) != nil {
		return Undecidable
	}
	c, _ := calendarFor([]*Term{Leaf(Run, ""), condition})
	held := 0
	for day := c.firstRun; day < c.firstRun+c.runs; day++ {
		v := evaluate(condition, nil, timestampOf(moment(day, 0)), value{})
		if v.kind != boolean {
			return Undecidable
		}
		if v.isTrue() {
			held++
		}
	}
	switch held {
	case 0:
		return Never
	case c.runs:
		return Always
	}
	return Sometimes
}

// tellsTime reports whether a term's value may depend on the hour at which the job runs.
func tellsTime(t *Term) bool {
	switch t.Op {
	case "unix_timestamp":
		return t.Args[0].Op != "to_date"
	case "date_format":
		return strings.ContainsAny(t.Args[1].Text, "Hms")
	}
	return t.Op == Interval && (t.Text == "second" || t.Text == "minute" || t.Text == "hour")
}
