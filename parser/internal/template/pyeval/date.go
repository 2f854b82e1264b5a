package pyeval

import (
	"cmp"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// AirflowValue gives one of the dates that Airflow passes to templates and tasks, or nil.
func AirflowValue(env *vars.Env, name string, span source.Span) *Value {
	date, isText, ok := env.Schedule.Variable(name)
	switch {
	case name == "run_started_at": // dbt's
		return &Value{Kind: Date, Name: name, date: &ast.RunDate{Pattern: datefmt.ISO}}
	case !ok:
		return nil
	case isText:
		return NewString(text.At(env.Date(name, date), span))
	}
	return &Value{Kind: Date, Name: name, date: &date}
}

// at gives a Date like v at another moment.
func (v *Value) at(d ast.RunDate) *Value {
	d.Pattern = v.Date().Pattern
	return &Value{Kind: Date, Name: v.Name, Int: v.Int, date: &d}
}

func midnight(name string, d ast.RunDate, pattern string) *Value {
	d = rundate.Midnight(d)
	d.Pattern = pattern
	return &Value{Kind: Date, Name: name, Int: 1, date: &d}
}

// asDate reads a Date, or the text of one, as a Date. Otherwise it returns nil.
func (e *Evaluator) asDate(v *Value) *Value {
	if v.Is(Date) {
		return v
	}
	read, ok := e.Env.ReadDate(v.Str())
	if !ok || strings.TrimSpace(read.Rest) != "" {
		return nil
	}
	date := midnight("", read.RunDate, datefmt.DateAndTime)
	if read.HasTime {
		date.Int = 0
	}
	return date
}

// clock calls a function that makes a date or a length of time from no other date, or returns nil.
func (e *Evaluator) clock(call *Call, c Site) *Value {
	now := func() *Value {
		return &Value{Kind: Date, Name: c.String(), date: &ast.RunDate{Pattern: datefmt.DateAndTime}}
	}
	switch call.Method {
	case "today":
		if strings.HasSuffix(call.Path, "date.today") {
			return midnight(c.String(), now().Date(), datefmt.Dashed)
		}
		return now()
	case "now", "utcnow":
		return now()
	case "yesterday":
		return midnight(c.String(), ast.RunDate{OffsetDays: -1}, datefmt.DateAndTime)
	case "time":
		if call.Path == "time.time" {
			return e.numberValue(rundate.Seconds(now().Date(), false), c)
		}
	case "localtime", "gmtime", "fromtimestamp", "utcfromtimestamp":
		if len(call.Args) == 0 {
			return now()
		}
		return e.fromSeconds(call, now())
	case "timedelta", "relativedelta", "duration", "Timedelta", "DateOffset":
		return e.length(call)
	case "date", "datetime":
		return e.construct(call, c)
	}
	return weekdayRule(call)
}

func (e *Evaluator) fromSeconds(call *Call, now *Value) *Value {
	seconds := e.number(call.Arg(0))
	if seconds == nil {
		return nil
	}
	d, ok := rundate.FromSeconds(seconds)
	switch {
	case !ok:
		return nil
	case strings.HasSuffix(call.Path, "date.fromtimestamp"):
		return midnight(now.Name, d, datefmt.Dashed)
	}
	return now.at(d)
}

// construct is date(year, month, day), if the year comes from the run date.
func (e *Evaluator) construct(call *Call, c Site) *Value {
	year, month, day := e.number(call.Arg(0, "year")), e.number(call.Arg(1, "month")), e.number(call.Arg(2, "day"))
	if year == nil || month == nil || day == nil || !year.Has(datefilter.Run) {
		return nil
	}
	if call.Method == "date" {
		return midnight(c.String(), rundate.Make(year, month, day), datefmt.Dashed)
	}
	return midnight(c.String(), rundate.Make(year, month, day), datefmt.DateAndTime)
}

// dateFunction calls a function of datetime, time, dateutil, pendulum, arrow or Airflow's macros, or returns nil.
func (e *Evaluator) dateFunction(call *Call, c Site) *Value {
	if value := e.clock(call, c); value != nil {
		return value
	}
	if call.Path == "time.strftime" {
		if at := cmp.Or(call.Arg(1), &Value{Kind: Date}); at.Is(Date) {
			return e.strftime(at, call.Arg(0).Str(), c.String(), call.Span)
		}
		return nil
	}
	date := e.asDate(call.Arg(0))
	if date == nil {
		return nil
	}
	switch call.Method {
	case "fromisoformat":
		if strings.HasSuffix(call.Path, "date.fromisoformat") {
			return midnight(c.String(), date.Date(), datefmt.Dashed)
		}
		return date
	case "strptime", "parse", "to_datetime", "Timestamp", "from_format", "instance", "combine":
		return date
	case "strftime":
		return e.strftime(date, call.Arg(1).Str(), c.String(), call.Span)
	case "ds_format":
		return e.strftime(date, call.Arg(2, "output_format").Str(), c.String(), call.Span)
	case "ds_add":
		if days := e.number(call.Arg(1, "days")); days != nil {
			return e.dateText(c.String(), rundate.ShiftBy(date.Date(), days, "day"), datefmt.Dashed, call.Span)
		}
	}
	return nil
}

func (e *Evaluator) dateMethod(call *Call, c Site) *Value {
	date := call.Receiver
	write := func(pattern string) *Value { return e.dateText(c.String(), date.Date(), pattern, call.Span) }
	switch call.Method {
	case "strftime":
		return e.strftime(date, call.Arg(0, "format").Str(), c.String(), call.Span)
	case "format":
		return e.strftime(date, datefmt.MomentToStrftime(call.Arg(0).Str()), c.String(), call.Span)
	case "isoformat":
		return write(strings.Replace(date.Date().Pattern, " ", "'T'", 1))
	case "ds", "to_date_string":
		return write(datefmt.Dashed)
	case "ds_nodash":
		return write(datefmt.Plain)
	case "ts":
		return write(datefmt.ISO)
	case "date":
		return midnight(date.Name, date.Date(), datefmt.Dashed)
	case "in_timezone", "in_tz", "astimezone", "timetuple", "to_pydatetime":
		return date
	case "weekday":
		return e.numberValue(rundate.Part(date.Date(), "weekday"), c)
	case "isoweekday":
		return e.strftime(date, "%u", c.String(), call.Span)
	case "timestamp":
		return e.numberValue(rundate.Seconds(date.Date(), date.Int == 1), c)
	case "add", "shift":
		return e.dateArithmetic("+", date, e.length(call))
	case "subtract":
		return e.dateArithmetic("-", date, e.length(call))
	case "replace", "set":
		return e.replace(date, call)
	}
	return boundary(date, call.Method, call.Arg(0).Str())
}

// boundary is pendulum's start_of and end_of, and arrow's floor and ceil. It returns nil for anything else.
func boundary(date *Value, method, unit string) *Value {
	isStart := method == "start_of" || method == "floor"
	switch {
	case isStart && unit == "day":
		return midnight(date.Name, date.Date(), date.Date().Pattern)
	case isStart && (unit == "week" || unit == "month" || unit == "quarter" || unit == "year"):
		return midnight(date.Name, rundate.StartOf(date.Date(), unit), date.Date().Pattern)
	case (method == "end_of" || method == "ceil") && unit == "month":
		return date.at(rundate.EndOfMonth(date.Date()))
	}
	return nil
}

// replace sets fields of a date. It returns nil if one is not known.
func (e *Evaluator) replace(date *Value, call *Call) *Value {
	fields := map[string]*rundate.Term{}
	for i, name := range []string{"year", "month", "day"} {
		fields[name] = rundate.Part(date.Date(), name)
		if given := call.Arg(i, name); given != nil {
			fields[name] = e.number(given)
		}
		if fields[name] == nil {
			return nil
		}
	}
	day, dayIsFixed := rundate.Constant(fields["day"])
	switch {
	case !fields["year"].Has(datefilter.Run):
		return nil
	case call.Arg(0, "year", "month") != nil || call.Arg(2, "day") != nil && !dayIsFixed:
		return date.at(rundate.Make(fields["year"], fields["month"], fields["day"]))
	case dayIsFixed:
		return date.at(rundate.OnDay(date.Date(), day))
	}
	return date
}

// compareDates compares two Dates. Two times of one day may be in either order.
func compareDates(op string, a, b *Value) rundate.Test {
	byDay := func(op string) rundate.Test {
		x, y := a.Date(), b.Date()
		x.Pattern, y.Pattern = datefmt.Plain, datefmt.Plain
		return rundate.CompareWritten(op, x, y)
	}
	if a.Int == 1 && b.Int == 1 {
		return byDay(op)
	}
	sameDay := byDay("=").And(rundate.Undecided)
	if op == "=" {
		return sameDay
	}
	return byDay(strings.TrimSuffix(op, "=")).Or(sameDay)
}
