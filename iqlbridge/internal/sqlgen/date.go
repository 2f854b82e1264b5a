package sqlgen

import (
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

func (t *Translator) formatDate(c *rel.Call) Value {
	return t.formatTime(t.as(t.Expr(c.Args[0]), Timestamp, c.Span), c)
}

// formatTime writes a timestamp in the pattern that is a call's second argument.
func (t *Translator) formatTime(v Value, c *rel.Call) Value {
	e, pattern := t.Engine, t.constant(c.Args[1], "the pattern of "+c.Name)
	isJava := t.spec().Dates.Notation == datefmt.Java
	if e.Native() && isJava {
		return Of(Text, "date_format("+v.SQL+", "+e.Quote(pattern)+")")
	}
	notation, template := datefmt.ToChar, "to_char($1, $2)"
	if e == SQLite {
		notation, template = datefmt.Strftime, "strftime($2, $1)"
	}
	converted, ok := datefmt.Convert(pattern, notation)
	if !ok || !isJava {
		e.cannot(c.Span, c.Name+" with the pattern "+pattern)
	}
	return Of(Text, fill(template, v.SQL, e.Quote(converted)))
}

func (t *Translator) truncateDate(c *rel.Call) Value {
	written := t.constant(c.Args[1], "the unit of trunc")
	unit, ok := map[string]string{"mm": "month", "mon": "month", "month": "month", "yy": "year", "yyyy": "year", "year": "year"}[strings.ToLower(written)]
	if !ok {
		t.Engine.cannot(c.Span, "trunc to "+written)
	}
	return Of(Date, fill(t.Engine.pick("date($1, 'start of $2')", "CAST(date_trunc('$2', CAST($1 AS timestamp)) AS date)", "CAST(trunc($1, '$3') AS DATE)"),
		t.as(t.Expr(c.Args[0]), Date, c.Span).SQL, unit, strings.ToUpper(unit)))
}
