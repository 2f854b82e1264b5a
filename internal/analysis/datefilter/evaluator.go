package datefilter

import (
	"math"
	"time"

	"github.com/bloodline-sql/bloodline/internal/sql/function"
)

// evaluator computes one function or operator from as many arguments as it allows.
type evaluator struct {
	least, most int
	apply       func(args []value) value
	// takesNulls is true if apply is also given arguments that are null or unknown.
	takesNulls bool
	// strict is true if any NULL argument gives NULL. For a function, the catalogue says so.
	strict bool
}

const many = math.MaxInt

// evaluators has each function under its canonical name, and each operator.
var evaluators = func() map[string]evaluator {
	all := map[string]evaluator{}
	for _, table := range []map[string]evaluator{choiceEvaluators, dateEvaluators, textEvaluators, numberEvaluators} {
		for name, e := range table {
			e.strict = function.Named(name).IsStrict()
			all[name] = e
		}
	}
	for op, e := range operators {
		e.strict = true
		all[op] = e
	}
	for op, holds := range satisfies {
		all[op] = evaluator{least: 2, most: 2, strict: true, apply: func(a []value) value {
			order, ok := compare(a[0], a[1], isOrdering(op))
			return known(booleanOf(holds[order+1]), ok)
		}}
	}
	return all
}()

// Supports reports whether an operator, or a function of that canonical name, can be evaluated.
func Supports(op string) bool { return evaluators[op].apply != nil }

// Strict reports whether an operation gives NULL for any NULL argument.
func Strict(op string) bool { return evaluators[op].strict || op == Cast || op == Interval }

func known(v value, ok bool) value {
	if ok {
		return v
	}
	return value{}
}

func apply(t *Term, args []value) value {
	e := evaluators[t.Op]
	for _, arg := range args {
		if arg.kind <= null && !e.takesNulls {
			return known(arg, Strict(t.Op))
		}
	}
	if e.apply != nil && len(args) >= e.least && len(args) <= e.most {
		return e.apply(args)
	}
	return applyText(t, args)
}

// applyText evaluates the terms whose meaning lies in their Text.
func applyText(t *Term, args []value) value {
	switch {
	case t.Op == Text:
		return textOf(t.Text)
	case t.Op == Number:
		n, ok := textOf(t.Text).number()
		return known(numberOf(n), ok)
	case t.Op == Bool:
		return booleanOf(t.is(True))
	case t.Op == Null:
		return value{kind: null}
	case t.Op == Cast && len(args) > 0:
		return cast(args[0], t.Text)
	case t.Op == Interval && len(args) > 0:
		return interval(args[0], t.Text)
	}
	return value{}
}

var choiceEvaluators = map[string]evaluator{
	"if":       {least: 3, most: 3, takesNulls: true, apply: choose},
	"coalesce": {least: 1, most: many, takesNulls: true, apply: firstPresent},
	IsNull:     {least: 1, most: 1, takesNulls: true, apply: func(a []value) value { return known(booleanOf(a[0].kind == null), a[0].kind != unknown) }},
	"greatest": {least: 1, most: many, apply: func(a []value) value { return extreme(a, true) }},
	"least":    {least: 1, most: many, apply: func(a []value) value { return extreme(a, false) }},
	And:        {least: 1, most: many, apply: func(a []value) value { return connective(a, false) }},
	Or:         {least: 1, most: many, apply: func(a []value) value { return connective(a, true) }},
	Not:        {least: 1, most: 1, apply: func(a []value) value { return known(booleanOf(!a[0].isTrue()), a[0].kind == boolean) }},
}

func choose(a []value) value {
	switch {
	case a[0].kind != boolean && a[0].kind != null:
		return value{}
	case a[0].isTrue():
		return a[1]
	}
	return a[2]
}

func firstPresent(a []value) value {
	for _, v := range a {
		if v.kind != null {
			return v
		}
	}
	return value{kind: null}
}

// connective is AND or OR, of which one operand that has the decisive truth settles the result.
func connective(a []value, decisive bool) value {
	result := !decisive
	for _, v := range a {
		if v.kind != boolean {
			return value{}
		}
		if v.isTrue() == decisive {
			result = decisive
		}
	}
	return booleanOf(result)
}

func extreme(args []value, greatest bool) value {
	best := args[0]
	for _, arg := range args[1:] {
		order, ok := compare(arg, best, true)
		if !ok {
			return value{}
		} else if order > 0 == greatest {
			best = arg
		}
	}
	return best
}

func cast(v value, to string) value {
	switch to {
	case "string", "varchar", "text":
		s, ok := v.text()
		return known(textOf(s), ok)
	case "int", "integer", "bigint", "long", "smallint", "tinyint", "signed", "unsigned":
		n, ok := v.number()
		return known(numberOf(math.Trunc(n)), ok)
	case "date":
		t, ok := v.time()
		return known(dateOf(t), ok)
	case "timestamp", "datetime", "timestamp_ntz", "timestamptz":
		t, ok := v.time()
		return known(timestampOf(t), ok)
	}
	return value{}
}

// onNumbers makes an evaluator of two numbers. It is unknown where f gives no finite result.
func onNumbers(f func(x, y float64) float64) evaluator {
	return evaluator{least: 2, most: 2, apply: func(a []value) value {
		x, okA := a[0].number()
		y, okB := a[1].number()
		result := f(x, y)
		return known(numberOf(result), okA && okB && !math.IsNaN(result) && !math.IsInf(result, 0))
	}}
}

func onNumber(f func(float64) float64) evaluator {
	return evaluator{least: 1, most: 1, apply: func(a []value) value { n, ok := a[0].number(); return known(numberOf(f(n)), ok) }}
}

var toInteger = evaluator{least: 1, most: 1, apply: func(a []value) value {
	n, ok := a[0].integer()
	return known(numberOf(n), ok)
}}

var numberEvaluators = map[string]evaluator{
	"div":    onNumbers(func(x, y float64) float64 { return math.Trunc(x / y) }),
	"mod":    onNumbers(math.Mod),
	"pmod":   onNumbers(func(x, y float64) float64 { return math.Mod(math.Mod(x, y)+y, y) }),
	"abs":    onNumber(math.Abs),
	"floor":  onNumber(math.Floor),
	"ceil":   onNumber(math.Ceil),
	"int":    toInteger,
	"bigint": toInteger,
}

// operators are the operations that no function is named for, beside the comparisons. All are strict.
var operators = map[string]evaluator{
	"+":  {least: 2, most: 2, apply: func(a []value) value { return add(a[0], a[1], 1) }},
	"-":  {least: 2, most: 2, apply: func(a []value) value { return add(a[0], a[1], -1) }},
	"*":  onNumbers(func(x, y float64) float64 { return x * y }),
	"/":  onNumbers(func(x, y float64) float64 { return x / y }),
	"%":  onNumbers(math.Mod),
	"||": concatenation,
	"negate": {least: 1, most: 1, apply: func(a []value) value {
		return known(value{kind: a[0].kind, n: -a[0].n}, a[0].kind == number || a[0].kind >= seconds)
	}},
	Epoch:   orSpan(part(func(t time.Time) int { return int(t.Unix()) }), 1),
	Age:     {least: 2, most: 2, apply: ageBetween},
	Bare:    toInteger,
	Numeric: {least: 1, most: 1, apply: func(a []value) value { return known(a[0], !a[0].isTime()) }},
}

// add adds sign times b to a: numbers, or an interval or a count of days to a date. One time less another is an interval.
func add(a, b value, sign float64) value {
	if b.kind >= seconds {
		if a.kind == b.kind {
			return value{kind: a.kind, n: a.n + sign*b.n}
		}
		return shift(a, value{kind: b.kind, n: sign * b.n})
	}
	if a.isTime() && b.isTime() {
		return known(value{kind: seconds, n: a.n - b.n}, sign < 0)
	}
	if a.kind == date && b.kind == number {
		return shift(a, interval(numberOf(sign*b.n), "day"))
	}
	x, okA := a.number()
	y, okB := b.number()
	return known(numberOf(x+sign*y), okA && okB)
}
