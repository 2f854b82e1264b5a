package macro

import (
	"strings"
	"time"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
)

const (
	runDateName   = "run_started_at"
	secondsPerDay = 24 * 60 * 60
)

// Date is a moment that moves with the run date. Its pattern is the one in which it is written.
type Date struct {
	holes *Holes
	at    ast.RunDate
}

func (d Date) String() string { return string(d.holes.Date(runDateName, d.at)) }

// Duration is a timedelta, in seconds.
type Duration int

func (d Duration) String() string { return (time.Duration(d) * time.Second).String() }

func (d Duration) attribute(name string) Value {
	switch name {
	case "days":
		return arithmetic("//", Int(d), Int(secondsPerDay))
	case "total_seconds":
		return Function(func(Args) Value { return Float(d) })
	}
	return nil
}

// fixedDate is a date that a template spells out.
type fixedDate struct {
	time.Time
	pattern string
}

func (d fixedDate) String() string {
	written, _ := datefmt.Format(d.Time, d.pattern)
	return written
}

func (d fixedDate) Attribute(name string) Value {
	if field, ok := map[string]int{"year": d.Year(), "month": int(d.Month()), "day": d.Day()}[name]; ok {
		return Int(field)
	}
	return Function(func(a Args) Value {
		switch name {
		case "date":
			return fixedDate{d.Time, datefmt.Dashed}
		case "isoformat":
			return String(strings.Replace(d.String(), " ", "T", 1))
		case "strftime":
			if pattern, ok := datefmt.FromStrftime(a.Text(0)); ok {
				return String(fixedDate{d.Time, pattern}.String())
			}
		}
		return nil
	})
}

func (r *Renderer) now() Date {
	r.ToldTime = true
	return Date{holes: r.Holes, at: ast.RunDate{Pattern: datefmt.DateAndTime}}
}

func (d Date) moved(to ast.RunDate) Date {
	to.Pattern = d.at.Pattern
	return Date{holes: d.holes, at: to}
}

func (d Date) day() Date {
	d = d.moved(rundate.Midnight(d.at))
	d.at.Pattern = datefmt.Dashed
	return d
}

var secondsIn = []struct {
	unit    string
	seconds float64
}{{"days", secondsPerDay}, {"seconds", 1}, {"microseconds", 0}, {"milliseconds", 0}, {"minutes", 60}, {"hours", 60 * 60}, {"weeks", 7 * secondsPerDay}}

func timedelta(a Args) Value {
	total := 0.0
	for i, field := range secondsIn {
		count, isNumber := asFloat(Or(a.At(i, field.unit), Int(0)))
		if !isNumber {
			return nil
		}
		total += count * field.seconds
	}
	return Duration(total)
}

// datetime gives a member of Python's module.
func (r *Renderer) datetime(name string) Value {
	pattern := datefmt.DateAndTime
	switch name {
	case "timedelta":
		return Function(timedelta)
	case "date":
		pattern = datefmt.Dashed
	case "datetime":
	default:
		return r.Unknown("modules.datetime." + name)
	}
	now := Function(func(Args) Value {
		if name == "date" {
			return r.now().day()
		}
		return r.now()
	})
	construct := func(a Args) Value {
		year, month, day := a.number(0, "year", 0), a.number(1, "month", 0), a.number(2, "day", 0)
		if year == 0 || month == 0 || day == 0 {
			return nil
		}
		return fixedDate{time.Date(year, time.Month(month), day, a.number(3, "hour", 0), a.number(4, "minute", 0), a.number(5, "second", 0), 0, time.UTC), pattern}
	}
	parse := Function(func(a Args) Value { return r.parseDate(a.Text(0), Or(a.At(1), String("%Y-%m-%d")).String(), pattern) })
	return &Callable{Function: construct, Members: map[string]Value{"now": now, "utcnow": now, "today": now, "strptime": parse, "fromisoformat": parse}}
}

func (r *Renderer) parseDate(text, format, pattern string) Value {
	if date, isDate := r.dateOf(text); isDate && datefmt.IsWholeDate(date.Pattern) {
		date = rundate.Midnight(date)
		date.Pattern = pattern
		return Date{holes: r.Holes, at: date}
	}
	written, _ := datefmt.FromStrftime(format)
	if moment, ok := datefmt.Parse(text, written); ok {
		return fixedDate{moment, pattern}
	}
	return nil
}

func (r *Renderer) dateAttribute(d Date, name string) Value {
	if pattern := datefmt.OfUnit(name); pattern != "" {
		d.at.Pattern = pattern
		return String(d.String())
	}
	return Function(func(a Args) Value {
		switch name {
		case "strftime":
			if written, ok := rundate.Strftime(d.at, a.Text(0, "format")); ok {
				return r.Date(runDateName, written)
			}
		case "isoformat":
			written := d.at
			written.Pattern = strings.Replace(written.Pattern, " ", "'T'", 1)
			return r.Date(runDateName, written)
		case "date":
			return d.day()
		case "astimezone":
			return d
		case "replace":
			return d.replace(a)
		}
		return nil
	})
}

func (d Date) replace(a Args) Value {
	month, day := a.At(1, "month"), a.At(2, "day")
	if a.At(0, "year") != nil || month != nil && !is[Int](month) || day != nil && !is[Int](day) {
		return nil
	}
	if month != nil {
		d = d.moved(rundate.InMonth(d.at, a.number(1, "month", 0)))
	}
	if day != nil {
		d = d.moved(rundate.OnDay(d.at, a.number(2, "day", 0)))
	}
	return d
}

func dateArithmetic(operator string, left, right Value) Value {
	if is[Duration](left) && !is[Duration](right) && (operator == "+" || operator == "*") {
		left, right = right, left
	}
	if from, ok := left.(fixedDate); ok && operator == "-" {
		if to, ok := right.(fixedDate); ok {
			return Duration(from.Unix() - to.Unix())
		}
	}
	length, isLength := right.(Duration)
	times, isInt := left.(Int)
	switch {
	case isLength && isInt && operator == "*":
		return length * Duration(times)
	case !isLength || operator != "+" && operator != "-":
		return nil
	case operator == "-":
		length = -length
	}
	switch left := left.(type) {
	case Duration:
		return left + length
	case fixedDate:
		return fixedDate{left.Add(time.Duration(length) * time.Second), left.pattern}
	case Date:
		days := rundate.ShiftBy(left.at, datefilter.Int(int(length/secondsPerDay)), "day")
		return left.moved(rundate.ShiftBy(days, datefilter.Int(int(length%secondsPerDay)), "second"))
	}
	return nil
}

// runDateArithmetic works with a number that comes of the run date, such as its year, and a fixed one.
func (r *Renderer) runDateArithmetic(operator string, left, right Value) Value {
	text, _ := left.(String)
	date, isDate := r.dateOf(string(text))
	n, isInt := right.(Int)
	if !isDate || !isInt || strings.Trim(date.Pattern, "yMd") != "" {
		return nil
	}
	number := rundate.Written(date)
	if number != nil && date.Pattern != "" {
		number = datefilter.Apply("int", number)
	}
	if result := rundate.Arithmetic(operator, number, datefilter.Int(int(n))); result != nil {
		return r.Date(runDateName, rundate.At(result, ""))
	}
	return nil
}
