package datefilter

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// function takes arguments that are neither null nor unknown, as many as it allows.
type function struct {
	least, most int
	apply       func(args []value) value
}

const many = math.MaxInt

// functions holds all that give NULL for a NULL argument, under each of their names.
var functions = func() map[string]function {
	all := map[string]function{}
	for _, table := range []map[string]function{dateFunctions, textFunctions, numberFunctions} {
		for names, f := range table {
			for name := range strings.FieldsSeq(names) {
				all[name] = f
			}
		}
	}
	for op, holds := range satisfies {
		all[op] = function{2, 2, func(a []value) value {
			order, ok := compare(a[0], a[1], isOrdering(op))
			return known(booleanOf(holds[order+1]), ok)
		}}
	}
	return all
}()

// choosers may give a value although an argument is NULL.
var choosers = []string{"if", "coalesce", "greatest", "least", "concat_ws", And, Or, IsNull}

// Supports reports whether a function can be evaluated.
func Supports(name string) bool { return Strict(name) || slices.Contains(choosers, name) }

// Strict reports whether an operation gives NULL for any NULL argument.
func Strict(op string) bool { return functions[op].apply != nil || op == Cast || op == Interval }

func known(v value, ok bool) value {
	if ok {
		return v
	}
	return value{}
}

func apply(t *Term, args []value) value {
	switch t.Op {
	case "if":
		if len(args) != 3 || args[0].kind != boolean && args[0].kind != null {
			return value{}
		} else if args[0].isTrue() {
			return args[1]
		}
		return args[2]
	case "coalesce":
		if i := slices.IndexFunc(args, func(v value) bool { return v.kind != null }); i >= 0 {
			return args[i]
		}
	case IsNull:
		return known(booleanOf(args[0].kind == null), args[0].kind != unknown)
	}
	for _, arg := range args {
		if arg.kind <= null {
			return known(arg, Strict(t.Op) || t.Op == "coalesce")
		}
	}
	if f := functions[t.Op]; f.apply != nil && len(args) >= f.least && len(args) <= f.most {
		return f.apply(args)
	}
	return applySpecial(t, args)
}

func applySpecial(t *Term, args []value) value {
	switch t.Op {
	case Text:
		return textOf(t.Text)
	case Number:
		n, ok := textOf(t.Text).number()
		return known(numberOf(n), ok)
	case Bool:
		return booleanOf(t.is(True))
	case Null:
		return value{kind: null}
	}
	if len(args) == 0 {
		return value{}
	}
	switch t.Op {
	case And, Or:
		decided := slices.ContainsFunc(args, func(v value) bool { return v.isTrue() == (t.Op == Or) })
		return known(booleanOf(decided == (t.Op == Or)), !slices.ContainsFunc(args, func(v value) bool { return v.kind != boolean }))
	case Cast:
		return cast(args[0], t.Text)
	case Interval:
		return interval(args[0], t.Text)
	case "concat_ws":
		return joined(args[1:], args[0].s)
	case "greatest", "least":
		return extreme(args, t.Op == "greatest")
	}
	return value{}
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
	case "string", "varchar":
		s, ok := v.text()
		return known(textOf(s), ok)
	case "int", "integer", "bigint", "long", "smallint", "tinyint", "signed", "unsigned":
		n, ok := v.number()
		return known(numberOf(math.Trunc(n)), ok)
	case "date":
		t, ok := v.time()
		return known(dateOf(t), ok)
	case "timestamp", "datetime", "timestamp_ntz":
		t, ok := v.time()
		return known(timestampOf(t), ok)
	}
	return value{}
}

func joined(args []value, separator string) value {
	parts := make([]string, len(args))
	for i, arg := range args {
		var ok bool
		parts[i], ok = arg.text()
		if !ok {
			return value{}
		}
	}
	return textOf(strings.Join(parts, separator))
}

// onText makes a function whose first argument is read as text.
func onText(least, most int, f func(s string, rest []value) value) function {
	return function{least, most, func(a []value) value {
		if s, ok := a[0].text(); ok {
			return f(s, a[1:])
		}
		return value{}
	}}
}

var textFunctions = map[string]function{
	"concat ||":            {1, many, func(a []value) value { return joined(a, "") }},
	"substr substring mid": onText(2, 3, substring),
	"trim ltrim rtrim":     onText(1, 1, func(s string, _ []value) value { return known(textOf(s), s == strings.TrimSpace(s)) }),
	"string":               onText(1, 1, func(s string, _ []value) value { return textOf(s) }),
	"length char_length":   onText(1, 1, func(s string, _ []value) value { return numberOf(len(s)) }),
	"left":                 onText(2, 2, func(s string, a []value) value { return substring(s, []value{numberOf(1), a[0]}) }),
	"right":                onText(2, 2, func(s string, a []value) value { return substring(s, []value{numberOf(-a[0].n)}) }),
	"lpad":                 onText(3, 3, padLeft),
	"replace":              onText(2, 3, replace),
	"regexp_replace":       onText(3, 3, replacePattern),
	"startswith": onText(2, 2, func(s string, a []value) value {
		return known(booleanOf(strings.HasPrefix(s, a[0].s)), a[0].kind == text)
	}),
	Like:                         onText(2, 2, like),
	"rlike regexp regexp_like":   onText(2, 2, func(s string, a []value) value { return matches(s, a[0]) }),
	Not:                          {1, 1, func(a []value) value { return known(booleanOf(!a[0].isTrue()), a[0].kind == boolean) }},
	Bare + " int bigint integer": {1, 1, func(a []value) value { n, ok := a[0].integer(); return known(numberOf(n), ok) }},
}

func substring(s string, a []value) value {
	start, ok := a[0].integer()
	length := len(s)
	if len(a) > 1 && ok {
		length, ok = a[1].integer()
	}
	if start < 0 {
		start += len(s) + 1
		ok = ok && start > 0
	}
	start = min(max(start, 1)-1, len(s))
	return known(textOf(s[start:min(len(s), start+max(length, 0))]), ok)
}

func padLeft(s string, a []value) value {
	const widest = 32
	width, ok := a[0].integer()
	pad, isText := a[1].text()
	if !ok || !isText || len(pad) != 1 || width < len(s) || width > widest {
		return value{}
	}
	return textOf(strings.Repeat(pad, width-len(s)) + s)
}

func replace(s string, a []value) value {
	if len(a) == 1 {
		a = []value{a[0], textOf("")}
	}
	return known(textOf(strings.ReplaceAll(s, a[0].s, a[1].s)), a[0].s != "" && a[1].kind == text && len(a[1].s) <= len(a[0].s)+1)
}

// compiled holds the regular expressions met so far; one that does not compile is nil.
var compiled sync.Map

func expression(pattern string) *regexp.Regexp {
	found, seen := compiled.Load(pattern)
	if !seen {
		found, _ = regexp.Compile(pattern)
		compiled.Store(pattern, found)
	}
	re, _ := found.(*regexp.Regexp)
	return re
}

func replacePattern(s string, a []value) value {
	re := expression(a[0].s)
	if re == nil || a[0].s == "" || a[1].kind != text || len(a[1].s) > 1 {
		return value{}
	}
	return textOf(re.ReplaceAllLiteralString(s, a[1].s))
}

func matches(s string, pattern value) value {
	if re := expression(pattern.s); re != nil && pattern.kind == text {
		return booleanOf(re.MatchString(s))
	}
	return value{}
}

func like(s string, a []value) value {
	pattern, ok := a[0].text()
	if prefix, wild := strings.CutSuffix(pattern, "%"); !strings.ContainsAny(prefix, `%_\`) {
		return known(booleanOf(s == prefix || wild && strings.HasPrefix(s, prefix)), ok)
	}
	translated := strings.NewReplacer("%", ".*", "_", ".").Replace(regexp.QuoteMeta(pattern))
	return known(matches(s, textOf("^"+translated+"$")), !strings.Contains(pattern, `\`))
}

// onNumbers makes a function of two numbers. It is unknown where f gives no finite result.
func onNumbers(f func(x, y float64) float64) function {
	return function{2, 2, func(a []value) value {
		x, okA := a[0].number()
		y, okB := a[1].number()
		result := f(x, y)
		return known(numberOf(result), okA && okB && !math.IsNaN(result) && !math.IsInf(result, 0))
	}}
}

func onNumber(f func(float64) float64) function {
	return function{1, 1, func(a []value) value { n, ok := a[0].number(); return known(numberOf(f(n)), ok) }}
}

var numberFunctions = map[string]function{
	"+":            {2, 2, func(a []value) value { return add(a[0], a[1], 1) }},
	"-":            {2, 2, func(a []value) value { return add(a[0], a[1], -1) }},
	"*":            onNumbers(func(x, y float64) float64 { return x * y }),
	"/":            onNumbers(func(x, y float64) float64 { return x / y }),
	"div":          onNumbers(func(x, y float64) float64 { return math.Trunc(x / y) }),
	"% mod":        onNumbers(math.Mod),
	"pmod":         onNumbers(func(x, y float64) float64 { return math.Mod(math.Mod(x, y)+y, y) }),
	"abs":          onNumber(math.Abs),
	"floor":        onNumber(math.Floor),
	"ceil ceiling": onNumber(math.Ceil),
	"negate": {1, 1, func(a []value) value {
		return known(value{kind: a[0].kind, n: -a[0].n}, a[0].kind == number || a[0].kind >= seconds)
	}},
	Numeric: {1, 1, func(a []value) value { return known(a[0], !a[0].isTime()) }},
}

// add adds sign times b to a: numbers, or an interval or a count of days to a date.
func add(a, b value, sign float64) value {
	if b.kind >= seconds {
		if a.kind == b.kind {
			return value{kind: a.kind, n: a.n + sign*b.n}
		}
		return shift(a, value{kind: b.kind, n: sign * b.n})
	}
	if a.kind == date && b.kind == number {
		return shift(a, interval(numberOf(sign*b.n), "day"))
	}
	x, okA := a.number()
	y, okB := b.number()
	return known(numberOf(x+sign*y), okA && okB)
}
