package sqlgen

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// form is one way to call a function. An engine without a template lacks it.
type form struct {
	args             []Kind
	result           Kind
	sqlite, postgres string
}

func (f form) template(e Engine) string { return e.pick(f.sqlite, f.postgres, "lower($1)") }

func takes(kinds ...Kind) []Kind { return kinds }

// The collation of a text column is "C", which knows the case of ASCII letters only.
func postgresCase(name string) string { return "(" + name + `(($1) COLLATE "und-x-icu") COLLATE "C")` }

const postgresStart = "CAST(CASE WHEN $2 > 0 THEN $2 WHEN $2 = 0 THEN 1 ELSE length($1) + $2 + 1 END AS int)"

func datePart(kind Kind, sqlite, postgres string) []form {
	return []form{{
		args:     takes(kind),
		result:   Int,
		sqlite:   "CAST(strftime('" + sqlite + "', $1) AS INTEGER)",
		postgres: "CAST(floor(extract(" + postgres + " FROM $1)) AS bigint)",
	}}
}

// functions lists, by canonical name, the functions that SQLite or PostgreSQL can compute, with the types to which arguments are converted.
var functions = map[string][]form{
	"lower":  {{args: takes(Text), result: Text, sqlite: "lower($1)", postgres: postgresCase("lower")}},
	"upper":  {{args: takes(Text), result: Text, sqlite: "upper($1)", postgres: postgresCase("upper")}},
	"length": {{args: takes(Text), result: Int, sqlite: "length($1)", postgres: "CAST(length($1) AS bigint)"}},
	"trim": {{
		args:     takes(Text),
		result:   Text,
		sqlite:   "trim($1)",
		postgres: "btrim($1)",
	}, {
		args:     takes(Text, Text),
		result:   Text,
		sqlite:   "trim($2, $1)",
		postgres: "btrim($2, $1)",
	}},
	"ltrim": {{
		args:     takes(Text),
		result:   Text,
		sqlite:   "ltrim($1)",
		postgres: "ltrim($1)",
	}, {
		args:     takes(Text, Text),
		result:   Text,
		sqlite:   "ltrim($2, $1)",
		postgres: "ltrim($2, $1)",
	}},
	"rtrim": {{
		args:     takes(Text),
		result:   Text,
		sqlite:   "rtrim($1)",
		postgres: "rtrim($1)",
	}, {
		args:     takes(Text, Text),
		result:   Text,
		sqlite:   "rtrim($2, $1)",
		postgres: "rtrim($2, $1)",
	}},
	"substr": {
		{args: takes(Text, Int), result: Text, sqlite: "substr($1, $2)", postgres: "substr($1, " + postgresStart + ")"},
		{
			args:     takes(Text, Int, Int),
			result:   Text,
			sqlite:   "substr($1, CASE WHEN $2 = 0 THEN 1 ELSE $2 END, max($3, 0))",
			postgres: "substr($1, " + postgresStart + ", CAST(CASE WHEN $3 < 0 THEN 0 ELSE $3 END AS int))",
		},
	},
	"left": {{
		args:     takes(Text, Int),
		result:   Text,
		sqlite:   "substr($1, 1, max($2, 0))",
		postgres: "left($1, CAST(CASE WHEN $2 < 0 THEN 0 ELSE $2 END AS int))",
	}},
	"right": {{
		args:     takes(Text, Int),
		result:   Text,
		sqlite:   "substr($1, -$2, max($2, 0))",
		postgres: "right($1, CAST(CASE WHEN $2 < 0 THEN 0 ELSE $2 END AS int))",
	}},
	"replace": {{
		args:     takes(Text, Text, Text),
		result:   Text,
		sqlite:   "CASE WHEN $3 IS NOT NULL THEN replace($1, $2, $3) END",
		postgres: "replace($1, $2, $3)",
	}},
	"instr":   {{args: takes(Text, Text), result: Int, sqlite: "instr($1, $2)", postgres: "CAST(strpos($1, $2) AS bigint)"}},
	"locate":  {{args: takes(Text, Text), result: Int, sqlite: "instr($2, $1)", postgres: "CAST(strpos($2, $1) AS bigint)"}},
	"lpad":    {{args: takes(Text, Int, Text), result: Text, sqlite: "hive_pad($1, $2, $3, 1)", postgres: "lpad($1, CAST($2 AS int), $3)"}},
	"rpad":    {{args: takes(Text, Int, Text), result: Text, sqlite: "hive_pad($1, $2, $3, 0)", postgres: "rpad($1, CAST($2 AS int), $3)"}},
	"reverse": {{args: takes(Text), result: Text, sqlite: "hive_reverse($1)", postgres: "reverse($1)"}},
	"md5":     {{args: takes(Text), result: Text, sqlite: "hive_md5($1)", postgres: "md5($1)"}},

	"startswith":     {{args: takes(Text, Text), result: Bool, sqlite: "(instr($1, $2) = 1)", postgres: "(strpos($1, $2) = 1)"}},
	"endswith":       {{args: takes(Text, Text), result: Bool, sqlite: "(substr($1, -length($2), length($2)) = $2)", postgres: "(right($1, length($2)) = $2)"}},
	"contains":       {{args: takes(Text, Text), result: Bool, sqlite: "(instr($1, $2) > 0)", postgres: "(strpos($1, $2) > 0)"}},
	"rlike":          {{args: takes(Text, Text), result: Bool, sqlite: "hive_rlike($1, $2)", postgres: "($1 ~ $2)"}},
	"regexp_replace": {{args: takes(Text, Text, Text), result: Text, sqlite: "hive_regexp_replace($1, $2, $3)", postgres: "regexp_replace($1, $2, $3, 'g')"}},
	"regexp_extract": {
		{args: takes(Text, Text), result: Text, sqlite: "hive_regexp_extract($1, $2, 1)", postgres: ""},
		{args: takes(Text, Text, Int), result: Text, sqlite: "hive_regexp_extract($1, $2, $3)", postgres: ""},
	},
	"substring_index": {{
		args:   takes(Text, Text, Int),
		result: Text,
		sqlite: "hive_substring_index($1, $2, $3)",
		postgres: "(SELECT CASE WHEN $2 = '' AND parts IS NOT NULL AND n IS NOT NULL THEN '' WHEN n >= 0 THEN array_to_string(parts[1:n], $2) " +
			"ELSE array_to_string(parts[cardinality(parts) + n + 1:cardinality(parts)], $2) END FROM (SELECT string_to_array($1, $2) AS parts, CAST($3 AS int) AS n) AS cut)",
	}},
	"split_part": {{args: takes(Text, Text, Int), result: Text, sqlite: "hive_split_part($1, $2, $3)", postgres: "split_part($1, $2, CAST(nullif($3, 0) AS int))"}},
	"split":      {{args: takes(Text, Text), result: Array, sqlite: "hive_split($1, $2)", postgres: "regexp_split_to_array($1, $2)"}},
	"get_json_object": {{
		args:     takes(Text, Text),
		result:   Text,
		sqlite:   "CASE WHEN NOT json_valid($1) THEN NULL WHEN json_type($1, $2) = 'text' THEN $1 ->> $2 ELSE nullif($1 -> $2, 'null') END",
		postgres: "",
	}},
	"array_join": {{
		args:     takes(Array, Text),
		result:   Text,
		sqlite:   "CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN (SELECT coalesce(group_concat(value, $2), '') FROM json_each($1)) END",
		postgres: "array_to_string($1, $2)",
	}},
	"size": {{
		args:     takes(Array),
		result:   Int,
		sqlite:   "coalesce(json_array_length($1), -1)",
		postgres: "CAST(coalesce(cardinality($1), -1) AS bigint)",
	}},

	"floor": {{
		args:     takes(Double),
		result:   Int,
		sqlite:   "(CAST($1 AS INTEGER) - ($1 < CAST($1 AS INTEGER)))",
		postgres: "CAST(floor($1) AS bigint)",
	}},
	"ceil": {{
		args:     takes(Double),
		result:   Int,
		sqlite:   "(CAST($1 AS INTEGER) + ($1 > CAST($1 AS INTEGER)))",
		postgres: "CAST(ceil($1) AS bigint)",
	}},
	"sign":       {{args: takes(Double), result: Double, sqlite: "CAST(sign($1) AS REAL)", postgres: "sign($1)"}},
	"sqrt":       {{args: takes(Double), result: Double, sqlite: "hive_pow($1, 0.5)", postgres: "CASE WHEN $1 >= 0 THEN sqrt($1) END"}},
	"pow":        {{args: takes(Double, Double), result: Double, sqlite: "hive_pow($1, $2)", postgres: "power($1, $2)"}},
	"ln":         {{args: takes(Double), result: Double, sqlite: "hive_ln($1)", postgres: "CASE WHEN $1 > 0 THEN ln($1) END"}},
	"log10":      {{args: takes(Double), result: Double, sqlite: "hive_log10($1)", postgres: "CASE WHEN $1 > 0 THEN log10($1) END"}},
	"try_divide": {{args: takes(Double, Double), result: Double, sqlite: "($1 / nullif($2, 0))", postgres: "($1 / nullif($2, 0))"}},

	"unix_date":    {{args: takes(Date), result: Int, sqlite: "CAST(julianday($1) - julianday('1970-01-01') AS INTEGER)", postgres: "CAST($1 - DATE '1970-01-01' AS bigint)"}},
	"unix_seconds": {{args: takes(Timestamp), result: Int, sqlite: SQLite.epochSeconds("$1"), postgres: Postgres.epochSeconds("$1")}},
	"unix_millis": {{
		args:     takes(Timestamp),
		result:   Int,
		sqlite:   "(" + SQLite.epochSeconds("$1") + " * 1000 + CAST(substr(substr($1, 21) || '000', 1, 3) AS INTEGER))",
		postgres: "CAST(floor(extract(epoch FROM $1) * 1000) AS bigint)",
	}},
	"date_from_unix_date": {{
		args:     takes(Int),
		result:   Date,
		sqlite:   "CASE WHEN $1 BETWEEN -719162 AND 2932896 THEN date('1970-01-01', $1 || ' days') END",
		postgres: "CASE WHEN $1 BETWEEN -719162 AND 2932896 THEN DATE '1970-01-01' + CAST($1 AS int) END",
	}},
	"current_date": {{args: nil, result: Date, sqlite: "date('now', 'localtime')", postgres: "CURRENT_DATE"}},
	"to_date":      {{args: takes(Date), result: Date, sqlite: "$1", postgres: "$1"}},
	"year":         datePart(Date, "%Y", "year"),
	"month":        datePart(Date, "%m", "month"),
	"day":          datePart(Date, "%d", "day"),
	"weekofyear":   datePart(Date, "%V", "week"),
	"hour":         datePart(Timestamp, "%H", "hour"),
	"minute":       datePart(Timestamp, "%M", "minute"),
	"second":       datePart(Timestamp, "%S", "second"),
	"quarter": {{
		args:     takes(Date),
		result:   Int,
		sqlite:   "((strftime('%m', $1) + 2) / 3)",
		postgres: "CAST(extract(quarter FROM $1) AS bigint)",
	}},
	"dayofweek": {{
		args:     takes(Date),
		result:   Int,
		sqlite:   "(strftime('%w', $1) + 1)",
		postgres: "CAST(extract(dow FROM $1) + 1 AS bigint)",
	}},
	"dayofyear": datePart(Date, "%j", "doy"),
	"weekday": {{
		args:     takes(Date),
		result:   Int,
		sqlite:   "((strftime('%w', $1) + 6) % 7)",
		postgres: "CAST(extract(isodow FROM $1) - 1 AS bigint)",
	}},
	"months_between": {{
		args:   takes(Timestamp, Timestamp),
		result: Double,
		sqlite: "hive_months_between($1, $2)",
		postgres: "(SELECT CAST(round((extract(year FROM a) - extract(year FROM b)) * 12 + extract(month FROM a) - extract(month FROM b) + " +
			"CASE WHEN extract(day FROM a) = extract(day FROM b) OR extract(day FROM a + INTERVAL '1 day') = 1 AND extract(day FROM b + INTERVAL '1 day') = 1 THEN 0 " +
			"ELSE extract(epoch FROM (a - date_trunc('month', a)) - (b - date_trunc('month', b))) / 2678400 END, 8) AS double precision) FROM (SELECT $1 AS a, $2 AS b) AS ends)",
	}},
	"current_timestamp": {{args: nil, result: Timestamp, sqlite: "datetime('now', 'localtime')", postgres: "LOCALTIMESTAMP"}},
	"date_add":          {{args: takes(Date, Int), result: Date, sqlite: "date($1, $2 || ' days')", postgres: "($1 + CAST($2 AS int))"}},
	"date_sub":          {{args: takes(Date, Int), result: Date, sqlite: "date($1, (- $2) || ' days')", postgres: "($1 - CAST($2 AS int))"}},
	"datediff": {{
		args:     takes(Date, Date),
		result:   Int,
		sqlite:   "CAST(julianday($1) - julianday($2) AS INTEGER)",
		postgres: "CAST($1 - $2 AS bigint)",
	}},
	"add_months": {{
		args:     takes(Date, Int),
		result:   Date,
		sqlite:   "date($1, $2 || ' months', 'floor')",
		postgres: "CAST($1 + $2 * INTERVAL '1 month' AS date)",
	}},
	"last_day": {{
		args:     takes(Date),
		result:   Date,
		sqlite:   "date($1, 'start of month', '+1 month', '-1 day')",
		postgres: "CAST(date_trunc('month', CAST($1 AS timestamp)) + INTERVAL '1 month -1 day' AS date)",
	}},
}

func (t *Translator) call(c *rel.Call) Value {
	if c.Def.Has(function.Transparent) {
		return t.Expr(c.Args[0])
	}
	if v, ok := t.special(c); ok {
		return v
	}
	if v, ok := t.strictSubstring(c); ok {
		return v
	}
	if t.Engine.Native() {
		return t.listedCall(c)
	}
	if v, ok := t.timeFunction(c); ok {
		return v
	}
	if v, ok := t.objectFunction(c); ok {
		return v
	}
	return t.listedCall(c)
}

func (t *Translator) listedCall(c *rel.Call) Value {
	name, e := c.Def.Name, t.Engine
	forms, listed := functions[name]
	if !listed && (!e.Native() || !c.Def.Has(function.Native)) || c.Aggregate {
		e.cannot(c.Span, "the function "+c.Name)
	}
	args := t.list(c.Args)
	i := slices.IndexFunc(forms, func(f form) bool { return len(f.args) == len(args) })
	result := Type{}
	if i >= 0 {
		result = Type{Kind: forms[i].result}
	}
	if result.Kind == Array {
		result.Element = Text
	}
	switch {
	case name == "add_months" && t.spec().Dates.MonthEndsStick && !t.plainMonths && e != Hive && i >= 0:
		return t.stickyAddMonths(c)
	case e.Native() && name == "rlike" && i >= 0:
		return Of(Bool, "("+args[0].SQL+" RLIKE "+args[1].SQL+")")
	case e.Native():
		return Value{SQL: name + "(" + strings.Join(SQLs(args), ", ") + ")", Type: result}
	case i < 0:
		e.cannot(c.Span, "the function "+c.Name+" with "+strconv.Itoa(len(args))+" arguments")
	case forms[i].template(e) == "":
		e.cannot(c.Span, "the function "+c.Name)
	}
	t.checkArguments(name, c)
	for j, kind := range forms[i].args {
		args[j] = t.as(args[j], kind, c.Span)
	}
	return Value{SQL: fill(forms[i].template(e), SQLs(args)...), Type: result}
}

var plainJSONPath = regexp.MustCompile(`^\$(\.[\pL\pN_@]+([-: =]+[\pL\pN_]+)*|\[\d+\])*$`)

func (t *Translator) checkArguments(name string, c *rel.Call) {
	switch name {
	case "rlike", "regexp_replace", "regexp_extract", "split":
		t.checkPattern(c.Args[1])
		t.checkEmptyMatches(name, c.Args)
		if name == "regexp_replace" && t.Engine == Postgres {
			t.checkReplacement(c)
		}
	case "get_json_object":
		if path := t.constant(c.Args[1], "a JSON path"); !plainJSONPath.MatchString(path) {
			t.Engine.cannot(c.Span, "the JSON path "+path)
		}
	}
}

// checkEmptyMatches refuses a pattern such as | or b*, where it matters that Java finds more matches of no length than others do.
func (t *Translator) checkEmptyMatches(name string, args []rel.Expr) {
	pattern := t.constant(args[1], "a regular expression")
	if pattern == "" || !regexp.MustCompile(pattern).MatchString("") {
		return
	}
	with, constant := args[len(args)-1].(*rel.Literal)
	harmless := constant && with.Value == "" || strings.HasPrefix(pattern, "^") && !strings.Contains(pattern, "|")
	if name == "split" || name == "regexp_replace" && !harmless {
		t.Engine.cannot(args[1].Range(), name+" by "+pattern+", which can match no characters,")
	}
}

// strictSubstring translates substr for a dialect with StrictSubstrings.
func (t *Translator) strictSubstring(c *rel.Call) (Value, bool) {
	switch {
	case !t.spec().Values.StrictSubstrings:
	case c.Def.Name == "substr" && len(c.Args) > 1:
		// From 0, or from before the start, it gives nothing.
		text, start := t.as(t.Expr(c.Args[0]), Text, c.Span), t.as(t.Expr(c.Args[1]), Int, c.Span)
		cut := t.listedCall(c).SQL
		return Of(Text, fill("CASE WHEN $2 = 0 OR $2 < -length($1) THEN substr($3, 1, 0) ELSE $3 END", text.SQL, start.SQL, cut)), true
	}
	return Value{}, false
}

// asCase spells out a call that chooses between two values. It is nil for any other.
func asCase(c *rel.Call) *rel.Case {
	args := c.Args
	op := func(op ast.Op, args ...rel.Expr) rel.Expr { return &rel.Operation{Span: c.Span, Op: op, Args: args} }
	choose := func(test, yes, no rel.Expr) *rel.Case {
		return &rel.Case{Span: c.Span, Whens: []rel.When{{Condition: test, Result: yes}}, Else: no}
	}
	switch c.Def.Name + "/" + strconv.Itoa(len(args)) {
	case "if/3":
		return c.AsCase()
	case "nvl2/3":
		return choose(op(ast.OpIsNull, args[0]), args[2], args[1])
	case "nullif/2":
		return choose(op(ast.OpEq, args...), &rel.Literal{}, args[0])
	case "pmod/2":
		rest := op(ast.OpMod, args...)
		return choose(op(ast.OpLt, rest, &rel.Literal{Kind: ast.Int, Value: "0"}), op(ast.OpMod, op(ast.OpAdd, rest, args[1]), args[1]), rest)
	}
	return nil
}

// special translates the functions whose type or arguments no form describes.
func (t *Translator) special(c *rel.Call) (Value, bool) {
	name, at, args, e := c.Def.Name, c.Span, c.Args, t.Engine
	op := func(op ast.Op, args ...rel.Expr) rel.Expr { return &rel.Operation{Span: at, Op: op, Args: args} }
	if choice := asCase(c); choice != nil {
		return t.choice(choice), true
	}
	switch name + "/" + strconv.Itoa(len(args)) {
	case "isnull/1":
		return t.Expr(op(ast.OpIsNull, args...)), true
	case "isnotnull/1":
		return t.Expr(op(ast.OpNot, op(ast.OpIsNull, args...))), true
	case "mod/2":
		return t.Expr(op(ast.OpMod, args...)), true
	case "abs/1":
		v := t.Number(t.Expr(args[0]), at)
		return Value{SQL: "abs(" + v.SQL + ")", Type: v.Type}, true
	case "octet_length/1":
		v := t.Expr(args[0])
		if !e.Native() || v.Type.Kind < Array {
			v = t.as(v, Text, at)
		}
		return e.Plain("octet_length("+v.SQL+")", Type{Kind: Int}), true
	case "round/1", "round/2":
		return t.roundCall(c), true
	case "date_format/2":
		return t.formatDate(c), true
	case "trunc/2":
		return t.truncateDate(c), true
	case "extract/2", "date_part/2":
		return t.extract(c), true
	case "dayname/1":
		return t.formatDateAs(c, "EEE"), true
	case "monthname/1":
		return t.formatDateAs(c, "MMM"), true
	case "int/1", "bigint/1", "string/1":
		return t.cast(&rel.Cast{Span: at, Expr: args[0], Type: &ast.Type{Name: name}}), true
	case "timestampadd/3":
		interval := &rel.Interval{Span: at, Value: args[1], Unit: strings.ToLower(t.constant(args[0], "the unit of "+c.Name))}
		return t.shift(t.as(t.Expr(args[2]), Timestamp, at), ast.OpAdd, interval), true
	case "timestampdiff/3":
		if e.Native() {
			e.cannot(at, "the function "+c.Name+" with 3 arguments")
		}
	case "array_contains/2":
		if list, item := t.Expr(args[0]), t.Expr(args[1]); !e.Native() && list.Type.Kind == Array {
			return Of(Bool, fill(e.pick("CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN $2 IN (SELECT value FROM json_each($1)) END", "($2 = ANY($1))", ""),
				list.SQL, t.as(item, list.Type.Element, at).SQL)), true
		}
	}
	if len(args) == 0 {
		return Value{}, false
	}
	switch name {
	case "concat", "concat_ws":
		return t.concat(name, t.list(args), c), true
	case "coalesce", "array", "greatest", "least":
		return t.unified(name, c), true
	}
	return Value{}, false
}

// unified translates a function of any number of arguments that take one type.
func (t *Translator) unified(name string, c *rel.Call) Value {
	e, values := t.Engine, t.list(c.Args)
	texts, common := t.Unify(values, c.Span)
	list := strings.Join(texts, ", ")
	switch {
	case name == "array" && common.Kind < Array:
		return Value{SQL: fill(e.pick("json_array($1)", "(ARRAY[$1])", "array($1)"), list), Type: Type{Kind: Array, Element: common.Kind}}
	case name == "array":
		e.cannot(c.Span, "an array of complex values")
	case len(texts) == 1:
		return Value{SQL: texts[0], Type: common}
	case name == "coalesce":
		return Value{SQL: "coalesce(" + list + ")", Type: common}
	}
	// Spark skips NULLs, and Hive and MySQL do not.
	present := make([]string, len(texts))
	for i, text := range texts {
		present[i], texts[i] = text+" IS NOT NULL", "coalesce("+text+", "+list+")"
	}
	switch {
	case e == SQLite && c.Def == function.Greatest:
		name = "max"
	case e == SQLite:
		name = "min"
	}
	if t.spec().Values.ExtremesSkipNulls {
		return Value{SQL: name + "(" + strings.Join(texts, ", ") + ")", Type: common}
	}
	return Value{SQL: "CASE WHEN " + All(present...) + " THEN " + name + "(" + list + ") END", Type: common}
}

func (t *Translator) concat(name string, values []Value, c *rel.Call) Value {
	e := t.Engine
	if e.Native() && (name == "concat_ws" || values[0].Type.Kind == Array) {
		result := Unknown
		if name == "concat_ws" {
			result = Text
		}
		return Of(result, name+"("+strings.Join(SQLs(values), ", ")+")")
	}
	texts := make([]string, len(values))
	for i, v := range values {
		if name == "concat_ws" && v.Type == (Type{Kind: Array, Element: Text}) {
			v = Of(Text, fill(e.pick("(SELECT group_concat(value, $2) FROM json_each($1))",
				"(SELECT string_agg(item, $2) FROM unnest($1) AS item)", ""), v.SQL, texts[0]))
		}
		texts[i] = t.as(v, Text, c.Span).SQL
	}
	if name == "concat" {
		return Of(Text, e.Concat(texts...))
	}
	parts := []string{"''"}
	for _, text := range texts[1:] {
		parts = append(parts, "coalesce("+e.Concat(texts[0], text)+", '')")
	}
	return Of(Text, "substr("+e.Concat(parts...)+", length("+texts[0]+") + 1)")
}

func (t *Translator) roundCall(c *rel.Call) Value {
	v, scale := t.Number(t.Expr(c.Args[0]), c.Span), 0
	if len(c.Args) > 1 {
		var err error
		scale, err = strconv.Atoi(t.constant(c.Args[1], "the scale of round"))
		if err != nil || scale < 0 && !t.Engine.Native() {
			t.Engine.cannot(c.Span, "round to this scale")
		}
	}
	switch {
	case v.Type.Kind == Int && scale >= 0:
		return v
	case v.Type.Kind == Decimal:
		return Value{SQL: t.Engine.round(v.SQL, scale), Type: Type{Kind: Decimal, Scale: max(0, min(scale, v.Type.Scale))}}
	case t.Engine == Postgres:
		return t.Engine.Plain(t.Engine.round(v.SQL, scale), Type{Kind: Double})
	}
	return Value{SQL: t.Engine.round(v.SQL, scale), Type: v.Type}
}
