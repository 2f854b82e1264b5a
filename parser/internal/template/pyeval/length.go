package pyeval

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
)

// Length is a timedelta or a relativedelta.
type Length struct {
	// counts are of months, days and seconds.
	counts [3]*rundate.Term
	// month and day, unless they are 0, set those fields. nth, unless it is 0, then goes to the nth weekday from there.
	month, day, nth int
	weekday         time.Weekday
}

const (
	inMonths = iota
	inDays
	inSeconds
)

var lengthUnits = map[string]struct{ count, times int }{
	"years": {inMonths, 12}, "months": {inMonths, 1}, "weeks": {inDays, 7}, "days": {inDays, 1},
	"hours": {inSeconds, 3600}, "minutes": {inSeconds, 60}, "seconds": {inSeconds, 1},
}

func newLength() *Length {
	return &Length{counts: [3]*rundate.Term{datefilter.Int(0), datefilter.Int(0), datefilter.Int(0)}}
}

func (l *Length) same(other *Length) bool {
	if l == nil || other == nil {
		return l == other
	}
	return l.month == other.month && l.day == other.day && l.nth == other.nth && l.weekday == other.weekday &&
		slices.EqualFunc(l.counts[:], other.counts[:], func(a, b *rundate.Term) bool { return a.String() == b.String() })
}

// value returns nil if a count is not known.
func (l *Length) value() *Value {
	if slices.Contains(l.counts[:], nil) {
		return nil
	}
	return &Value{Kind: Duration, Length: l}
}

// Days gives the whole days of a fixed length, rounded up, with 31 to a month.
func (l *Length) Days() (int, bool) {
	months, monthsFixed := rundate.Constant(l.counts[inMonths])
	days, daysFixed := rundate.Constant(l.counts[inDays])
	seconds, secondsFixed := rundate.Constant(l.counts[inSeconds])
	return 31*months + days - rundate.Days(-seconds), monthsFixed && daysFixed && secondsFixed && l.month+l.day == 0 && l.nth == 0
}

// length reads the arguments of timedelta and its kin. It returns nil if one is not known.
func (e *Evaluator) length(call *Call) *Value {
	l := newLength()
	positional := min(2, len(call.Args))
	named := call.Named.With(&Value{Keys: []string{"days", "seconds"}[:positional], Items: call.Args[:positional]})
	known := call.Named.Name == ""
	for i, key := range named.Keys {
		value := named.Items[i]
		n, fixed := value.AsInt()
		switch unit, counted := lengthUnits[key]; {
		case counted:
			l.counts[unit.count] = rundate.Arithmetic("+", l.counts[unit.count], rundate.Arithmetic("*", e.number(value), datefilter.Int(unit.times)))
		case key == "day" && fixed:
			l.day = n
		case key == "month" && fixed:
			l.month = n
		case key == "weekday":
			l.weekday, l.nth = weekdayOf(value)
			known = known && l.nth != 0
		default:
			known = known && slices.Contains([]string{"hour", "minute", "second", "microsecond"}, key)
		}
	}
	if !known {
		return nil
	}
	return l.value()
}

// weekdayOf reads relativedelta's weekday: a number from Monday, MO or MO(-1). nth is 0 if it is not known.
func weekdayOf(v *Value) (weekday time.Weekday, nth int) {
	if n, ok := v.AsInt(); ok {
		return time.Weekday((n + 1) % 7), 1
	}
	if v.Is(Duration) {
		return v.Length.weekday, v.Length.nth
	}
	if rule := weekdayRule(&Call{Method: LastPart(v.Name)}); rule != nil {
		return weekdayOf(rule)
	}
	return 0, 0
}

// weekdayRule reads dateutil's MO(-1) and its kin, or returns nil.
func weekdayRule(call *Call) *Value {
	if len(call.Method) != 2 || call.Method != strings.ToUpper(call.Method) {
		return nil
	}
	weekday, named := rundate.WeekdayNamed(call.Method)
	nth, fixed := cmp.Or(call.Arg(0), NewInt(1)).AsInt()
	if !named || !fixed {
		return nil
	}
	l := newLength()
	l.weekday, l.nth = weekday, nth
	return l.value()
}

// scaled multiplies the counts.
func (l *Length) scaled(by *rundate.Term) *Length {
	scaled := *l
	for i, count := range l.counts {
		scaled.counts[i] = rundate.Arithmetic("*", count, by)
	}
	return &scaled
}

// move adds the length to a date, in the order that relativedelta does.
func (l *Length) move(d ast.RunDate) ast.RunDate {
	if l.month != 0 {
		d = rundate.InMonth(d, l.month)
	}
	d = rundate.ShiftBy(d, l.counts[inMonths], "month")
	if l.day != 0 {
		d = rundate.OnDay(d, l.day)
	}
	d = rundate.ShiftBy(rundate.ShiftBy(d, l.counts[inDays], "day"), l.counts[inSeconds], "second")
	switch {
	case l.nth > 0:
		return rundate.Shift(rundate.Earliest(d, l.weekday), 0, 7*(l.nth-1))
	case l.nth < 0:
		return rundate.Shift(rundate.Latest(d, l.weekday), 0, 7*(l.nth+1))
	}
	return d
}

// after moves a Date.
func (l *Length) after(date *Value) *Value {
	seconds, fixed := rundate.Constant(l.counts[inSeconds])
	moved := date.at(l.move(date.Date()))
	switch {
	case fixed && seconds == 0:
	case date.Date().Pattern == datefmt.Dashed: // a date has no time
		return midnight(moved.Name, moved.Date(), datefmt.Dashed)
	default:
		moved.Int = 0
	}
	return moved
}

// dateArithmetic applies an operator to dates and lengths. It returns nil if the result is not known.
func (e *Evaluator) dateArithmetic(op string, left, right *Value) *Value {
	switch {
	case right == nil:
	case op == "-" && right.Is(Duration):
		return e.dateArithmetic("+", left, right.Length.scaled(datefilter.Int(-1)).value())
	case op == "+" && left.Is(Date) && right.Is(Duration):
		return right.Length.after(left)
	case op == "+" && left.Is(Duration) && right.Is(Date), op == "*" && !left.Is(Duration) && right.Is(Duration):
		return e.dateArithmetic(op, right, left)
	case op == "*" && left.Is(Duration):
		return left.Length.scaled(e.number(right)).value()
	case op == "-" && left.Is(Date) && right.Is(Date):
		return between(left, right).value()
	}
	return nil
}

// between is the length from b to a, in whole days.
func between(a, b *Value) *Length {
	l := newLength()
	l.counts[inDays] = datefilter.Apply("datediff", datefilter.MomentOf(a.Date()), datefilter.MomentOf(b.Date()))
	if days, steady := rundate.Apart(a.Date(), b.Date()); steady {
		l.counts[inDays] = datefilter.Int(days)
	}
	return l
}
