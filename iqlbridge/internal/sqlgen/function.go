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
	return []form{{takes(kind), Int, "CAST(strftime('" + sqlite + "', $1) AS INTEGER)", "CAST(floor(extract(" + postgres + " FROM $1)) AS bigint)"}}
}

// functions lists, by canonical name, the functions that SQLite or PostgreSQL can compute, with the types to which arguments are converted.
var functions = map[string][]form{
	"lower":  {{takes(Text), Text, "lower($1)", postgresCase("lower")}},
	"upper":  {{takes(Text), Text, "upper($1)", postgresCase("upper")}},
	"length": {{takes(Text), Int, "length($1)", "CAST(length($1) AS bigint)"}},
	"trim":   {{takes(Text), Text, "trim($1)", "btrim($1)"}, {takes(Text, Text), Text, "trim($2, $1)", "btrim($2, $1)"}},
	"ltrim":  {{takes(Text), Text, "ltrim($1)", "ltrim($1)"}, {takes(Text, Text), Text, "ltrim($2, $1)", "ltrim($2, $1)"}},
	"rtrim":  {{takes(Text), Text, "rtrim($1)", "rtrim($1)"}, {takes(Text, Text), Text, "rtrim($2, $1)", "rtrim($2, $1)"}},
	"substr": {
		{takes(Text, Int), Text, "substr($1, $2)", "substr($1, " + postgresStart + ")"},
		{takes(Text, Int, Int), Text, "substr($1, CASE WHEN $2 = 0 THEN 1 ELSE $2 END, max($3, 0))",
			"substr($1, " + postgresStart + ", CAST(CASE WHEN $3 < 0 THEN 0 ELSE $3 END AS int))"},
	},
	"left":    {{takes(Text, Int), Text, "substr($1, 1, max($2, 0))", "left($1, CAST(CASE WHEN $2 < 0 THEN 0 ELSE $2 END AS int))"}},
	"right":   {{takes(Text, Int), Text, "substr($1, -$2, max($2, 0))", "right($1, CAST(CASE WHEN $2 < 0 THEN 0 ELSE $2 END AS int))"}},
	"replace": {{takes(Text, Text, Text), Text, "CASE WHEN $3 IS NOT NULL THEN replace($1, $2, $3) END", "replace($1, $2, $3)"}},
	"instr":   {{takes(Text, Text), Int, "instr($1, $2)", "CAST(strpos($1, $2) AS bigint)"}},
	"locate":  {{takes(Text, Text), Int, "instr($2, $1)", "CAST(strpos($2, $1) AS bigint)"}},
	"lpad":    {{takes(Text, Int, Text), Text, "hive_pad($1, $2, $3, 1)", "lpad($1, CAST($2 AS int), $3)"}},
	"rpad":    {{takes(Text, Int, Text), Text, "hive_pad($1, $2, $3, 0)", "rpad($1, CAST($2 AS int), $3)"}},
	"reverse": {{takes(Text), Text, "hive_reverse($1)", "reverse($1)"}},
	"md5":     {{takes(Text), Text, "hive_md5($1)", "md5($1)"}},

	"startswith":      {{takes(Text, Text), Bool, "(instr($1, $2) = 1)", "(strpos($1, $2) = 1)"}},
	"contains":        {{takes(Text, Text), Bool, "(instr($1, $2) > 0)", "(strpos($1, $2) > 0)"}},
	"substring_index": {{takes(Text, Text, Int), Text, "hive_substring_index($1, $2, $3)", ""}},
	"rlike":           {{takes(Text, Text), Bool, "hive_rlike($1, $2)", "($1 ~ $2)"}},
	"regexp_replace":  {{takes(Text, Text, Text), Text, "hive_regexp_replace($1, $2, $3)", ""}},
	"regexp_extract": {
		{takes(Text, Text), Text, "hive_regexp_extract($1, $2, 1)", ""},
		{takes(Text, Text, Int), Text, "hive_regexp_extract($1, $2, $3)", ""},
	},
	"split": {{takes(Text, Text), Array, "hive_split($1, $2)", "regexp_split_to_array($1, $2)"}},
	"get_json_object": {{takes(Text, Text), Text,
		"CASE WHEN NOT json_valid($1) THEN NULL WHEN json_type($1, $2) = 'text' THEN $1 ->> $2 ELSE nullif($1 -> $2, 'null') END", ""}},
	"size": {{takes(Array), Int, "coalesce(json_array_length($1), -1)", "CAST(coalesce(cardinality($1), -1) AS bigint)"}},

	"floor": {{takes(Double), Int, "(CAST($1 AS INTEGER) - ($1 < CAST($1 AS INTEGER)))", "CAST(floor($1) AS bigint)"}},
	"ceil":  {{takes(Double), Int, "(CAST($1 AS INTEGER) + ($1 > CAST($1 AS INTEGER)))", "CAST(ceil($1) AS bigint)"}},
	"sign":  {{takes(Double), Double, "CAST(sign($1) AS REAL)", "sign($1)"}},
	"sqrt":  {{takes(Double), Double, "hive_pow($1, 0.5)", "CASE WHEN $1 >= 0 THEN sqrt($1) END"}},
	"pow":   {{takes(Double, Double), Double, "hive_pow($1, $2)", "power($1, $2)"}},
	"ln":    {{takes(Double), Double, "hive_ln($1)", "CASE WHEN $1 > 0 THEN ln($1) END"}},

	"current_date": {{nil, Date, "date('now', 'localtime')", "CURRENT_DATE"}},
	"to_date":      {{takes(Date), Date, "$1", "$1"}},
	"year":         datePart(Date, "%Y", "year"),
	"month":        datePart(Date, "%m", "month"),
	"day":          datePart(Date, "%d", "day"),
	"weekofyear":   datePart(Date, "%V", "week"),
	"hour":         datePart(Timestamp, "%H", "hour"),
	"minute":       datePart(Timestamp, "%M", "minute"),
	"second":       datePart(Timestamp, "%S", "second"),
	"quarter":      {{takes(Date), Int, "((strftime('%m', $1) + 2) / 3)", "CAST(extract(quarter FROM $1) AS bigint)"}},
	"dayofweek":    {{takes(Date), Int, "(strftime('%w', $1) + 1)", "CAST(extract(dow FROM $1) + 1 AS bigint)"}},
	"date_add":     {{takes(Date, Int), Date, "date($1, $2 || ' days')", "($1 + CAST($2 AS int))"}},
	"date_sub":     {{takes(Date, Int), Date, "date($1, (- $2) || ' days')", "($1 - CAST($2 AS int))"}},
	"datediff":     {{takes(Date, Date), Int, "CAST(julianday($1) - julianday($2) AS INTEGER)", "CAST($1 - $2 AS bigint)"}},
	"add_months":   {{takes(Date, Int), Date, "date($1, $2 || ' months', 'floor')", "CAST($1 + $2 * INTERVAL '1 month' AS date)"}},
	"last_day": {{takes(Date), Date, "date($1, 'start of month', '+1 month', '-1 day')",
		"CAST(date_trunc('month', CAST($1 AS timestamp)) + INTERVAL '1 month -1 day' AS date)"}},
}

func (t *Translator) call(c *rel.Call) Value {
	if v, ok := t.special(c); ok {
		return v
	}
	if v, ok := t.mysqlCall(c); ok {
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
	case name == "add_months" && t.Dialect == ast.Hive && e != Hive && i >= 0:
		return t.hiveAddMonths(c)
	case e.Native() && name == "rlike" && i >= 0:
		return Of(Bool, "("+args[0].SQL+" RLIKE "+args[1].SQL+")")
	case e.Native():
		return Value{name + "(" + strings.Join(SQLs(args), ", ") + ")", result}
	case i < 0:
		e.cannot(c.Span, "the function "+c.Name+" with "+strconv.Itoa(len(args))+" arguments")
	case forms[i].template(e) == "":
		e.cannot(c.Span, "the function "+c.Name)
	}
	t.checkArguments(name, c)
	for j, kind := range forms[i].args {
		args[j] = t.as(args[j], kind, c.Span)
	}
	return Value{fill(forms[i].template(e), SQLs(args)...), result}
}

var plainJSONPath = regexp.MustCompile(`^\$(\.\w+|\[\d+\])*$`)

func (t *Translator) checkArguments(name string, c *rel.Call) {
	switch name {
	case "rlike", "regexp_replace", "regexp_extract", "split":
		t.checkPattern(c.Args[1])
		t.checkEmptyMatches(name, c.Args)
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

// mysqlCall translates the functions that mean something else in MySQL.
func (t *Translator) mysqlCall(c *rel.Call) (Value, bool) {
	switch {
	case t.Dialect != ast.MySQL:
	case c.Def.Name == "substr" && len(c.Args) > 1:
		// From 0, or from before the start, it gives nothing.
		text, start := t.as(t.Expr(c.Args[0]), Text, c.Span), t.as(t.Expr(c.Args[1]), Int, c.Span)
		cut := t.listedCall(c).SQL
		return Of(Text, fill("CASE WHEN $2 = 0 OR $2 < -length($1) THEN substr($3, 1, 0) ELSE $3 END", text.SQL, start.SQL, cut)), true
	}
	return Value{}, false
}

// special translates the functions whose type or arguments no form describes.
func (t *Translator) special(c *rel.Call) (Value, bool) {
	name, at, args, e := c.Def.Name, c.Span, c.Args, t.Engine
	op := func(op ast.Op, args ...rel.Expr) rel.Expr { return &rel.Operation{Span: at, Op: op, Args: args} }
	choose := func(test, yes, no rel.Expr) Value {
		return t.choice(&rel.Case{Span: at, Whens: []rel.When{{Condition: test, Result: yes}}, Else: no})
	}
	switch name + "/" + strconv.Itoa(len(args)) {
	case "if/3":
		return choose(args[0], args[1], args[2]), true
	case "nvl2/3":
		return choose(op(ast.OpIsNull, args[0]), args[2], args[1]), true
	case "nullif/2":
		return choose(op(ast.OpEq, args...), &rel.Literal{}, args[0]), true
	case "isnull/1":
		return t.Expr(op(ast.OpIsNull, args...)), true
	case "isnotnull/1":
		return t.Expr(op(ast.OpNot, op(ast.OpIsNull, args...))), true
	case "mod/2":
		return t.Expr(op(ast.OpMod, args...)), true
	case "pmod/2":
		rest := op(ast.OpMod, args...)
		return choose(op(ast.OpLt, rest, &rel.Literal{Kind: ast.Int, Value: "0"}), op(ast.OpMod, op(ast.OpAdd, rest, args[1]), args[1]), rest), true
	case "abs/1":
		v := t.Number(t.Expr(args[0]), at)
		return Value{"abs(" + v.SQL + ")", v.Type}, true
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
	case "extract/2":
		field := t.constant(args[0], "the field of EXTRACT")
		return t.call(&rel.Call{Span: at, Name: field, Def: function.Named(field), Args: args[1:]}), true
	case "timestampadd/3", "timestampdiff/3":
		e.cannot(at, "the function "+c.Name+" with 3 arguments")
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
		return Value{fill(e.pick("json_array($1)", "(ARRAY[$1])", "array($1)"), list), Type{Kind: Array, Element: common.Kind}}
	case name == "array":
		e.cannot(c.Span, "an array of complex values")
	case len(texts) == 1:
		return Value{texts[0], common}
	case name == "coalesce":
		return Value{"coalesce(" + list + ")", common}
	}
	// Spark skips NULLs, and Hive and MySQL do not.
	present := make([]string, len(texts))
	for i, text := range texts {
		present[i], texts[i] = text+" IS NOT NULL", "coalesce("+text+", "+list+")"
	}
	if e == SQLite {
		name = map[string]string{"greatest": "max", "least": "min"}[name]
	}
	if t.Dialect == ast.Spark {
		return Value{name + "(" + strings.Join(texts, ", ") + ")", common}
	}
	return Value{"CASE WHEN " + All(present...) + " THEN " + name + "(" + list + ") END", common}
}

func (t *Translator) concat(name string, values []Value, c *rel.Call) Value {
	e := t.Engine
	if e.Native() && (name == "concat_ws" || values[0].Type.Kind == Array) {
		return Of(map[string]Kind{"concat_ws": Text}[name], name+"("+strings.Join(SQLs(values), ", ")+")")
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
		return Value{t.Engine.round(v.SQL, scale), Type{Kind: Decimal, Scale: max(0, min(scale, v.Type.Scale))}}
	case t.Engine == Postgres:
		return t.Engine.Plain(t.Engine.round(v.SQL, scale), Type{Kind: Double})
	}
	return Value{t.Engine.round(v.SQL, scale), v.Type}
}
