package pyeval

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// AirflowValue gives one of the dates that Airflow passes to templates and tasks, or nil.
func AirflowValue(env *vars.Env, name string, span source.Span) *Value {
	if date, ok := rundate.Airflow(name); ok {
		return NewString(text.At(env.Date(name, date), span))
	}
	date := &Value{Kind: Date, Name: name, Date: ast.RunDate{Pattern: datefmt.ISO}}
	switch name {
	case "execution_date", "logical_date", "data_interval_start", "dag_run.logical_date", "dag_run.execution_date", "run_started_at":
	case "prev_execution_date":
		date.Date.OffsetDays = -1
	case "next_execution_date", "data_interval_end":
		date.Date.OffsetDays = 1
	default:
		return nil
	}
	return date
}

// asDate reads a Date, or the text of a whole one, as a Date. Otherwise it returns nil.
func (e *Evaluator) asDate(v *Value) *Value {
	if date, ok := e.Env.DateOf(v.Str()); ok && datefmt.IsWholeDate(date.Pattern) {
		return &Value{Kind: Date, Date: date}
	}
	if v.Is(Date) {
		return v
	}
	return nil
}

// dateFunction calls a function of datetime, dateutil, pendulum or Airflow's macros, or returns nil.
func (e *Evaluator) dateFunction(call *Call, c Code) *Value {
	switch call.Method {
	case "now", "utcnow", "today":
		pattern := datefmt.DateAndTime
		if strings.HasSuffix(call.Path, "date.today") {
			pattern = datefmt.Dashed
		}
		return &Value{Kind: Date, Name: c.String(), Date: ast.RunDate{Pattern: pattern}}
	case "timedelta", "relativedelta", "duration":
		return duration(call)
	}
	date := e.asDate(call.Arg(0))
	if call.Path == "time.strftime" && len(call.Args) == 1 {
		return e.strftime(&Value{}, call.Arg(0).Str(), c.String(), call.Span)
	}
	if date == nil {
		return nil
	}
	switch call.Method {
	case "strptime", "parse", "fromisoformat", "to_datetime":
		return &Value{Kind: Date, Name: c.String(), Date: ast.RunDate{Pattern: datefmt.DateAndTime, OffsetMonths: date.Date.OffsetMonths, OffsetDays: date.Date.OffsetDays}}
	case "strftime":
		return e.strftime(date, call.Arg(1).Str(), c.String(), call.Span)
	case "ds_format":
		return e.strftime(date, call.Arg(2, "output_format").Str(), c.String(), call.Span)
	case "ds_add":
		if days, ok := call.Arg(1, "days").AsInt(); ok {
			moved, _ := rundate.Shift(date.Date, 0, days)
			return e.dateText(c.String(), moved, datefmt.Dashed, call.Span)
		}
	}
	return nil
}

// duration reads the arguments of timedelta and its kin. It returns nil for one such as day=1, which is no move.
func duration(call *Call) *Value {
	d := &Value{Kind: Duration}
	named := call.Named.With(&Value{Keys: []string{"days", "seconds"}[:min(2, len(call.Args))], Items: call.Args})
	for i, unit := range named.Keys {
		n, ok := named.Items[i].AsInt()
		months := map[string]int{"years": 12, "months": 1}[unit]
		days := map[string]int{"weeks": 7, "days": 1}[unit]
		seconds := map[string]int{"hours": 60 * 60, "minutes": 60, "seconds": 1}[unit]
		if !ok || months+days+seconds == 0 {
			return nil
		}
		d.Date.OffsetMonths += n * months
		d.Date.OffsetDays += n * days
		d.Int += n * seconds
	}
	return d
}

func (e *Evaluator) dateMethod(call *Call, c Code) *Value {
	date := call.Receiver
	switch call.Method {
	case "strftime":
		return e.strftime(date, call.Arg(0).Str(), c.String(), call.Span)
	case "format":
		format := datefmt.MomentToStrftime(call.Arg(0).Str())
		return e.strftime(date, format, c.String(), call.Span)
	case "isoformat":
		return e.dateText(c.String(), date.Date, strings.Replace(date.Date.Pattern, " ", "'T'", 1), call.Span)
	case "ds", "to_date_string":
		return e.dateText(c.String(), date.Date, datefmt.Dashed, call.Span)
	case "ds_nodash":
		return e.dateText(c.String(), date.Date, datefmt.Plain, call.Span)
	case "date":
		day := *date
		day.Date.Pattern = datefmt.Dashed
		return &day
	case "in_timezone", "in_tz", "astimezone":
		return date
	case "add", "subtract":
		if by := duration(call); by != nil {
			return dateArithmetic(map[string]string{"add": "+", "subtract": "-"}[call.Method], date, by)
		}
	}
	return nil
}
