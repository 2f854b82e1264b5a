package pyeval

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-strftime"

	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// fixedDate is a date that does not depend on the run date, such as date(2024, 1, 31). Equal ones are ==.
type fixedDate struct {
	e  *Evaluator
	at time.Time
	// pattern is how it is shown.
	pattern string
}

func isFixedDate(v *Value) bool {
	_, is := As[fixedDate](v)
	return is
}

// newFixedDate calls a function of datetime or java.time that makes one from constants, or returns nil.
func (e *Evaluator) newFixedDate(call *Call) *Value {
	name := cmp.Or(call.Library, call.Path)
	is := func(names ...string) bool {
		return slices.ContainsFunc(names, func(end string) bool { return name == end || strings.HasSuffix(name, "."+end) })
	}
	written, format := call.Arg(0).Str(), call.Arg(1).Str()
	switch call.Method {
	case "date", "datetime", "of":
		if is("datetime.date", "LocalDate.of") {
			return e.dateOfFields(call, datefmt.Dashed)
		}
		if is("YearMonth.of") && len(call.Args) == 2 {
			return fixedDate{e: e, pattern: "yyyy-MM"}.withFields(call)
		}
		if is("datetime.datetime") && call.Named.Get("tzinfo") == nil {
			return e.dateOfFields(call, datefmt.DateAndTime)
		}
	case "strptime":
		if at, err := strftime.Parse(format, written); err == nil && is("datetime.strptime") && at.Year() > 0 && at.Location() == time.UTC {
			return NewObject(fixedDate{e: e, at: at, pattern: datefmt.DateAndTime})
		}
	case "fromisoformat", "parse":
		if call.Arg(1) == nil {
			format = datefmt.Dashed
		}
		if is("date.fromisoformat", "LocalDate.parse") && written != "" {
			if at, ok := datefmt.Parse(written, format); ok {
				return NewObject(fixedDate{e: e, at: at, pattern: datefmt.Dashed})
			}
		}
	}
	return nil
}

func (e *Evaluator) dateOfFields(call *Call, pattern string) *Value {
	if call.Arg(2, "day") == nil {
		return nil
	}
	return fixedDate{e: e, pattern: pattern}.withFields(call)
}

// withFields sets the fields that a call gives. It returns nil if one is not known.
func (d fixedDate) withFields(call *Call) *Value {
	fields := []int{d.at.Year(), int(d.at.Month()), d.at.Day(), d.at.Hour(), d.at.Minute(), d.at.Second()}
	for i, name := range []string{"year", "month", "day", "hour", "minute", "second"} {
		n, known := cmp.Or(call.Arg(i, name), NewInt(fields[i])).AsInt()
		if !known || call.Named.Name != "" {
			return nil
		}
		fields[i] = n
	}
	return d.moved(time.Date(fields[0], time.Month(fields[1]), fields[2], fields[3], fields[4], fields[5], 0, time.UTC))
}

func (d fixedDate) moved(to time.Time) *Value {
	d.at = to
	return NewObject(d)
}

func (d fixedDate) written(pattern string, call *Call) *Value {
	shown, ok := datefmt.Format(d.at, pattern)
	if !ok || pattern == "" {
		return nil
	}
	return NewString(text.At(shown, call.Span))
}

func (d fixedDate) Attribute(read *Call) *Value {
	switch read.Method {
	case "year", "getYear":
		return NewInt(d.at.Year())
	case "month", "getMonthValue":
		return NewInt(int(d.at.Month()))
	case "day", "getDayOfMonth":
		return NewInt(d.at.Day())
	case "toString":
		return d.written(d.pattern, read)
	}
	return nil
}

func (d fixedDate) Method(call *Call) *Value {
	first := call.Arg(0, "format")
	switch call.Method {
	case Show:
		return d.written(d.pattern, call)
	case "isoformat":
		return d.written(strings.Replace(d.pattern, " ", "'T'", 1), call)
	case "strftime":
		if first.Is(String) && isFixed(first) {
			return NewString(text.At(strftime.Format(first.Str(), d.at), call.Span))
		}
	case "format":
		return d.written(javaPattern(first), call)
	case "date":
		return NewObject(fixedDate{e: d.e, at: d.at.Truncate(wholeDay), pattern: datefmt.Dashed})
	case "replace":
		return d.withFields(call)
	case "withDayOfMonth", "atDay":
		d.pattern = datefmt.Dashed
		return d.withFields(call.Send(nil, "", NewInt(d.at.Year()), NewInt(int(d.at.Month())), first))
	}
	if other, ok := As[fixedDate](first); ok && !call.Reflected {
		return d.against(other, call)
	}
	if sign, length := d.e.javaLength(call); length != nil {
		return d.shifted(sign, length)
	}
	if call.Method == "+" || call.Method == "-" && !call.Reflected {
		return d.shifted(call.Method, first)
	}
	return d.Attribute(call)
}

const wholeDay = 24 * time.Hour

var javaComparisons = map[string]string{"isBefore": "<", "isAfter": ">", "isEqual": "=", "equals": "="}

// against compares two dates, or subtracts one from the other. It returns nil for any other call.
func (d fixedDate) against(other fixedDate, call *Call) *Value {
	if op := cmp.Or(comparisons[call.Method], javaComparisons[call.Method]); op != "" {
		return tested(rundate.Ordered(op, d.at.Compare(other.at)), call.Site())
	}
	if apart := d.at.Sub(other.at); call.Method == "-" && apart%wholeDay == 0 {
		return d.e.length(call.Send(nil, "", NewInt(int(apart/wholeDay))))
	}
	return nil
}

// shifted adds or subtracts a length, or returns nil unless that is fixed.
func (d fixedDate) shifted(sign string, by *Value) *Value {
	if !by.Is(Duration) || by.Length.month != 0 || by.Length.day != 0 || by.Length.nth != 0 {
		return nil
	}
	var counts [3]int
	for i, count := range by.Length.counts {
		n, isConstant := rundate.Constant(count)
		if !isConstant || n != 0 && i == inSeconds && d.pattern == datefmt.Dashed {
			return nil
		}
		counts[i] = n
		if sign == "-" {
			counts[i] = -n
		}
	}
	at := d.at.AddDate(0, counts[inMonths], 0)
	if at.Day() != d.at.Day() { // the month is too short, and its last day is meant
		at = at.AddDate(0, 0, -at.Day())
	}
	return d.moved(at.AddDate(0, 0, counts[inDays]).Add(time.Duration(counts[inSeconds]) * time.Second))
}
