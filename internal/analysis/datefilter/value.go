package datefilter

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"
)

type kind uint8

// A value is unknown wherever engines disagree on it, or one would raise an error.
const (
	unknown kind = iota
	null
	boolean
	number
	text
	date
	timestamp
	age     // see Age
	seconds // an interval of days or less
	months  // an interval of months or years
)

// value holds a date or a timestamp in n as seconds since 1970, in no time zone.
type value struct {
	kind kind
	n    float64
	s    string
}

const secondsPerDay = 86_400

func numberOf[N int | int64 | float64](n N) value { return value{kind: number, n: float64(n)} }
func textOf(s string) value                       { return value{kind: text, s: s} }
func timestampOf(t time.Time) value               { return value{kind: timestamp, n: float64(t.Unix())} }

func dateOf(t time.Time) value {
	return value{kind: date, n: math.Floor(float64(t.Unix())/secondsPerDay) * secondsPerDay}
}

func booleanOf(b bool) value {
	if b {
		return value{kind: boolean, n: 1}
	}
	return value{kind: boolean}
}

func (v value) isTrue() bool { return v.kind == boolean && v.n == 1 }
func (v value) isTime() bool { return v.kind == date || v.kind == timestamp }

func (v value) number() (float64, bool) {
	if v.kind != text {
		return v.n, v.kind == number
	}
	if v.s == "" || strings.Trim(v.s[1:], "0123456789.") != "" {
		return 0, false
	}
	n, err := strconv.ParseFloat(v.s, 64)
	return n, err == nil
}

func (v value) integer() (int, bool) {
	n, ok := v.number()
	return int(n), ok && n == math.Trunc(n) && math.Abs(n) < 1e12
}

func (v value) text() (string, bool) {
	switch v.kind {
	case number:
		n, whole := v.integer()
		return strconv.Itoa(n), whole
	case date:
		return time.Unix(int64(v.n), 0).UTC().Format(time.DateOnly), true
	case timestamp:
		return time.Unix(int64(v.n), 0).UTC().Format(time.DateTime), true
	}
	return v.s, v.kind == text
}

// time reads text in the forms that every engine takes for a date, and a month as its first day.
// That is Spark's reading; the others make NULL of a month, or fail, and so read no more.
func (v value) time() (time.Time, bool) {
	if v.kind != text {
		return time.Unix(int64(v.n), 0).UTC(), v.isTime()
	}
	if s := v.s; len(s) == len(time.DateOnly) && s[4] == '-' && s[7] == '-' { // by far the commonest, and time.Parse is slow
		year, month, day := digits(s[:4]), digits(s[5:7]), digits(s[8:])
		t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
		return t, year >= 0 && month >= 1 && month <= 12 && day >= 1 && (day <= 28 || t.Day() == day)
	}
	layout := time.DateTime
	if len(v.s) == len("2006-01") {
		layout = "2006-01"
	}
	t, err := time.Parse(layout, v.s)
	return t, err == nil
}

// digits reads a number, or returns -1.
func digits(s string) int {
	n, err := strconv.Atoi(s)
	if err != nil {
		return -1
	}
	return n
}

// compare orders two values that are neither null nor unknown, after the engines' coercions.
func compare(a, b value, ordered bool) (int, bool) {
	switch {
	case a.kind == text && b.kind == text:
		return strings.Compare(a.s, b.s), !ordered || sameOutline(a.s, b.s)
	case a.kind == b.kind || a.isTime() && b.isTime():
		return cmp.Compare(a.n, b.n), a.kind > null
	case a.kind == age || b.kind == age:
		x, okA := a.nominalSeconds()
		y, okB := b.nominalSeconds()
		return cmp.Compare(x, y), okA && okB
	case a.kind == seconds && b.kind == number: // where one date less another is a count of days
		return cmp.Compare(a.n/secondsPerDay, b.n), true
	case a.isTime() || b.isTime():
		x, okA := a.time()
		y, okB := b.time()
		if a.kind == date || b.kind == date {
			// Spark cuts the text's time off. Where MySQL, which keeps it, differs, it starts a day later.
			return cmp.Compare(dateOf(x).n, dateOf(y).n), okA && okB
		}
		return x.Compare(y), okA && okB
	}
	x, okA := a.number()
	y, okB := b.number()
	return cmp.Compare(x, y), okA && okB
}

// sameOutline reports whether two texts have digits and separators in the same
// places. If not, as with 20240131 and 2024-01-31, their order says nothing of dates.
func sameOutline(a, b string) bool {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] && (!isDigit(a[i]) || !isDigit(b[i])) {
			return false
		}
	}
	return true
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// satisfies says whether a comparison holds when its left side is below, equal to or above its right.
var satisfies = map[string][3]bool{
	"=": {false, true, false}, "<>": {true, false, true},
	"<": {true, false, false}, "<=": {true, true, false},
	">": {false, false, true}, ">=": {false, true, true},
}

func isOrdering(op string) bool { return op != "=" && op != "<>" }
