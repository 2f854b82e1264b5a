package sqlgen

import (
	"cmp"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// shift adds or subtracts an interval.
func (t *Translator) shift(v Value, op ast.Op, interval *rel.Interval) Value {
	e, at := t.Engine, interval.Span
	amount := "(" + string(op) + " " + t.as(t.Expr(interval.Value), Int, at).SQL + ")"
	unit, factor := interval.Unit, "1"
	switch unit {
	case "week":
		unit, factor = "day", "7"
	case "year":
		unit, factor = "month", "12"
	case "day", "month":
	case "hour", "minute", "second":
		v = t.as(v, Timestamp, at)
	default:
		e.cannot(at, "an interval of this unit")
	}
	if v.Type.Kind != Date {
		v = t.convert(v, Type{Kind: Timestamp}, at)
	}
	amount = "(" + amount + " * " + factor + ")"
	if e == SQLite { // the tail keeps any fraction of a second
		constructor := "datetime"
		if v.Type.Kind == Date {
			constructor = "date"
		}
		return Value{SQL: fill("($4(substr($1, 1, 19), $2 || ' $3s', 'floor') || substr($1, 20))", v.SQL, amount, unit, constructor), Type: v.Type}
	}
	if e == Hive {
		return e.Plain(fill("$1 + INTERVAL (CAST($2 AS INT)) $3", v.SQL, amount, unit), v.Type)
	}
	return e.Plain(fill(e.pick("", "$1 + $2 * INTERVAL '1 $3'", "$1 + $2 * INTERVAL '1' $3"), v.SQL, amount, unit), v.Type)
}

// stickyAddMonths keeps the last day of a month the last, on an engine whose add_months does not.
func (t *Translator) stickyAddMonths(c *rel.Call) Value {
	plain := *t
	plain.plainMonths = true
	isLast := &rel.Operation{Span: c.Span, Op: ast.OpEq, Args: []rel.Expr{rel.NewCall(c.Span, function.ToDate, c.Args[0]), rel.NewCall(c.Span, function.LastDay, c.Args[0])}}
	return plain.choice(&rel.Case{Span: c.Span, Whens: []rel.When{{Condition: isLast, Result: rel.NewCall(c.Span, function.LastDay, c)}}, Else: c})
}

// addDays translates a date plus or minus a number, where that is a date. In MySQL it is a number.
func (t *Translator) addDays(date Value, e *rel.Operation, days Value) (Value, bool) {
	if date.Type.Kind != Date || days.Type.Kind != Int || t.spec().Values.LooseNumbers || e.Op != ast.OpAdd && e.Op != ast.OpSub {
		return Value{}, false
	}
	template := "date_add($1, CAST($2 AS INT))"
	if !t.Engine.Native() {
		template = functions["date_add"][0].template(t.Engine)
	}
	return Of(Date, fill(template, date.SQL, "("+string(e.Op)+" "+days.SQL+")")), true
}

// extractedBy gives the function for a field of EXTRACT that is not named after one.
var extractedBy = map[string]string{
	"week": "weekofyear", "weeks": "weekofyear", "dow": "dayofweek", "doy": "dayofyear",
	"years": "year", "months": "month", "mon": "month", "days": "day", "hours": "hour", "minutes": "minute",
}

func (t *Translator) extract(c *rel.Call) Value {
	field := strings.ToLower(t.constant(c.Args[0], "the field of "+c.Name))
	if t.spec().Dates.Notation == datefmt.Java { // other dialects count weeks, and their days, in other ways
		field = cmp.Or(extractedBy[field], field)
	}
	return t.call(&rel.Call{Span: c.Span, Name: field, Def: function.Named(field), Args: c.Args[1:]})
}

func (t *Translator) truncateDate(c *rel.Call) Value {
	e, written := t.Engine, t.constant(c.Args[1], "the unit of trunc")
	unit := cmp.Or(unitAliases[strings.ToLower(written)], strings.ToLower(written))
	if unit == "q" && Engine(t.Dialect) == Hive {
		unit = "quarter"
	}
	isSparksWeek := unit == "week" && Engine(t.Dialect) != Hive && e != Hive
	if unit != "year" && unit != "quarter" && unit != "month" && !isSparksWeek {
		e.cannot(c.Span, "trunc to "+written)
	}
	template := e.pick("date("+sqliteTruncations[unit]+")", "CAST(date_trunc('$2', CAST($1 AS timestamp)) AS date)", "CAST(trunc($1, '$3') AS DATE)")
	return Of(Date, fill(template, t.as(t.Expr(c.Args[0]), Date, c.Span).SQL, unit, strings.ToUpper(unit)))
}
