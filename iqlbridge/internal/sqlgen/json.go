package sqlgen

import (
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// SQLite and PostgreSQL hold a map or a struct as the text of a JSON object.

// postgresJSON casts text to compact json, or gives NULL: before version 16, PostgreSQL cannot try a cast. It turns each
// string into "" and each other scalar into 0, and then folds lists and objects of those into 0 for as long as it can.
const postgresJSON = `CASE WHEN (WITH RECURSIVE folded(rest) AS (SELECT regexp_replace(regexp_replace(regexp_replace($1, ` +
	`'"(?:[^"\\\x01-\x1f]|\\["\\/bfnrt]|\\u(?!0000|[dD][89a-fA-F])[0-9a-fA-F]{4}|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2})*"', '""', 'g'), ` +
	`'true|false|null|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?', '0', 'g'), '[ \t\r\n]*([][{}:,])[ \t\r\n]*', '\1', 'g') ` +
	`UNION SELECT regexp_replace(rest, '\[(?:(?:0|"")(?:,(?:0|""))*)?\]|\{(?:"":(?:0|"")(?:,"":(?:0|""))*)?\}', '0', 'g') FROM folded) ` +
	`SELECT bool_or(rest ~ '^[ \t\r\n]*(?:0|"")[ \t\r\n]*$') FROM folded) ` +
	`THEN CAST(regexp_replace((SELECT $1), '("(?:[^"\\]|\\.)*")|[ \t\r\n]+', '\1', 'g') AS json) END`

// jsonOfType gives text if it is JSON of one type, "object" or "array", and otherwise NULL.
func (e Engine) jsonOfType(text, jsonType string) string {
	return fill(e.pick(
		"CASE WHEN NOT json_valid($1) THEN NULL WHEN json_type($1) = '$2' THEN $1 END",
		"CASE WHEN json_typeof("+postgresJSON+") = '$2' THEN $1 END", ""), text, jsonType)
}

// Object reads stored text as a map or a struct, which is NULL unless the text is a JSON object.
func (e Engine) Object(v Value, to Type) Value {
	return Value{SQL: e.jsonOfType(e.Show(v), "object"), Type: to}
}

// entries is a FROM clause with a row for each key of an object. It goes with entryText.
func (e Engine) entries(object string) string {
	return fill(e.pick("json_each($1)", "json_each_text(CAST($1 AS json))", ""), object)
}

func (e Engine) entryText() string {
	return e.pick("CASE WHEN type IN ('true', 'false') THEN type ELSE CAST(value AS TEXT) END", `(value COLLATE "C")`, "")
}

// fromJSONText converts the text of a JSON value, without the quotes of a string.
func (e Engine) fromJSONText(text string, to Type, at source.Span) Value {
	if to.Kind == Other {
		return Value{SQL: e.jsonOfType(text, "object"), Type: to}
	}
	return e.Convert(Of(Text, text), to, at)
}

// postgresArray reads the text of a JSON list.
func (e Engine) postgresArray(text string, to Type) string {
	if to.Element <= Null || to.Element == Array {
		return ""
	}
	item := e.fromJSONText("item", Type{Kind: to.Element, Scale: doubleDigits}, source.Span{})
	return fill("(SELECT ARRAY(SELECT $2 FROM json_array_elements_text(CAST(list AS json)) AS item) FROM (SELECT $1 AS list) AS checked WHERE list IS NOT NULL)",
		e.jsonOfType(text, "array"), item.SQL)
}

// entry reads the value of the key that passes a test, which is SQL over the column key.
func (t *Translator) entry(object Value, test string, result Type, at source.Span) Value {
	e := t.Engine
	if result.Kind <= Null {
		e.cannot(at, "a read inside a map or a struct whose type is not known")
	}
	text := "(SELECT " + e.entryText() + " AS entry FROM " + e.entries(object.SQL) + " WHERE " + test + " LIMIT 1)"
	return Value{SQL: "(SELECT " + e.fromJSONText("entry", result, at).SQL + " FROM " + text + " AS found)", Type: result}
}

func (t *Translator) keyIs(key rel.Expr) string {
	return "key = " + t.as(t.Expr(key), Text, key.Range()).SQL
}

// getEntry reads a map's value or a struct's field.
func (t *Translator) getEntry(get *rel.Get, object Value, result Type) Value {
	if result.Kind == Unknown {
		result.Kind = object.Type.Element
	}
	if get.Key != nil {
		return t.entry(object, t.keyIs(get.Key), result, get.Span)
	}
	step, rest := get.Path.Cut()
	name, named := step.Name()
	if !named || rest != "" {
		t.Engine.cannot(get.Span, "this read inside a map or a struct")
	}
	if object.Type.isMap() {
		return t.entry(object, "key = "+t.Engine.Quote(name), result, get.Span)
	}
	return t.entry(object, "lower(key) = "+t.Engine.Quote(name), result, get.Span)
}

// objectFunction translates, for SQLite and PostgreSQL, the functions that make or read maps, structs and JSON.
func (t *Translator) objectFunction(c *rel.Call) (Value, bool) {
	e, name := t.Engine, c.Def.Name
	switch {
	case (name == "named_struct" || name == "map") && len(c.Args)%2 == 0:
		return t.buildObject(c), true
	case len(c.Args) == 0:
	case name == "get_json_object" && len(c.Args) == 2 && e == Postgres:
		return t.postgresJSONPath(c), true
	case name == "from_json" && len(c.Args) == 2:
		return t.fromJSON(c), true
	case name == "json_array_length" && len(c.Args) == 1:
		list := e.jsonOfType(t.as(t.Expr(c.Args[0]), Text, c.Span).SQL, "array")
		return Of(Int, fill(e.pick("json_array_length($1)", "CAST(json_array_length(CAST($1 AS json)) AS bigint)", ""), list)), true
	case name == "json_object_keys" && len(c.Args) == 1:
		return e.Keys(e.Object(t.as(t.Expr(c.Args[0]), Text, c.Span), Type{Kind: Other})), true
	case name == "str_to_map":
		return t.textToMap(c), true
	case name == "size" || name == "map_keys" || name == "map_values" || name == "map_contains_key":
		return t.readCollection(c)
	}
	return Value{}, false
}

func (t *Translator) buildObject(c *rel.Call) Value {
	e, values, result := t.Engine, t.list(c.Args), Type{Kind: Other}
	if c.Def.Name == "map" {
		element := Type{Kind: Null}
		for i := 1; i < len(values); i += 2 {
			element = Common(element, values[i].Type)
		}
		result.Element = element.Kind
	}
	for i, v := range values {
		switch {
		case i%2 == 0:
			values[i] = t.as(v, Text, c.Span)
		case v.Type.Kind == Other || v.Type.Kind == Array && e == SQLite:
			values[i].SQL = fill(e.pick("json($1)", "CAST($1 AS json)", ""), v.SQL)
		case v.Type.Kind == Bool && e == SQLite:
			values[i].SQL = "json(" + e.Show(v) + ")"
		}
	}
	return Value{SQL: fill(e.pick("json_object($1)", `(CAST(json_build_object($1) AS text) COLLATE "C")`, ""), strings.Join(SQLs(values), ", ")), Type: result}
}

func (t *Translator) postgresJSONPath(c *rel.Call) Value {
	t.checkArguments(c.Def.Name, c)
	sql := "(" + fill(postgresJSON, t.as(t.Expr(c.Args[0]), Text, c.Span).SQL) + ")"
	rest, _ := keypath.Parse(t.constant(c.Args[1], "a JSON path"))
	for rest != "" {
		var step keypath.Path
		step, rest = rest.Cut()
		if name, named := step.Name(); named {
			sql += " -> " + t.Engine.Quote(name)
		} else {
			sql += " -> " + strings.Trim(string(step), "[]")
		}
	}
	return Of(Text, t.Engine.Bytewise(sql+" #>> '{}'"))
}

// fromJSON keeps the text of an object: each field is converted when it is read, to the type that the plan gives it.
func (t *Translator) fromJSON(c *rel.Call) Value {
	text := t.as(t.Expr(c.Args[0]), Text, c.Span)
	schema := strings.ToLower(strings.Join(strings.Fields(t.constant(c.Args[1], "the schema of from_json")), ""))
	to := Type{Kind: Other}
	if strings.HasPrefix(schema, "array<") {
		to = ParseType(schema)
	} else if entry, isMap := strings.CutPrefix(schema, "map<string,"); isMap {
		to.Element = ParseType(strings.TrimSuffix(entry, ">")).Kind
	}
	result := t.Engine.fromJSONText(text.SQL, to, c.Span)
	t.reportCast(c.Span, to.Kind, text, result)
	return result
}

func (t *Translator) textToMap(c *rel.Call) Value {
	e := t.Engine
	args := []string{t.as(t.Expr(c.Args[0]), Text, c.Span).SQL, "','", "':'"}
	for i := 1; i < min(len(c.Args), len(args)); i++ {
		t.checkPattern(c.Args[i])
		t.checkEmptyMatches("split", []rel.Expr{c.Args[0], c.Args[i]})
		args[i] = t.Expr(c.Args[i]).SQL
	}
	template := e.pick("hive_str_to_map($1, $2, $3)",
		"(SELECT CAST(json_object_agg((regexp_split_to_array(pair, $3))[1], substr(substring(pair FROM '((?:' || $3 || ').*)'), "+
			"length(substring(pair FROM '(' || $3 || ')')) + 1)) AS text) FROM regexp_split_to_table($1, $2) AS pair)", "")
	return Value{SQL: fill(template, args...), Type: Type{Kind: Other, Element: Text}}
}

// readCollection translates a function whose first argument is a map or a list.
func (t *Translator) readCollection(c *rel.Call) (Value, bool) {
	e, of := t.Engine, t.Expr(c.Args[0])
	call, element := c.Def.Name+"/"+strconv.Itoa(len(c.Args)), Type{Kind: of.Type.Element, Scale: doubleDigits}
	switch {
	case call == "size/1" && of.Type.Kind != Other:
		return Of(Int, fill(functions["size"][0].template(e), t.as(of, Array, c.Span).SQL)), true
	case of.Type.Kind != Other:
		return Value{}, false
	}
	switch call {
	case "size/1":
		return Of(Int, "coalesce("+e.overEntries(of, "count(*)")+", -1)"), true
	case "map_keys/1":
		return e.Keys(of), true
	case "map_values/1":
		if of.Type.isMap() && element.Kind < Array {
			return e.listOver(of, e.fromJSONText(e.entryText(), element, c.Span)), true
		}
	case "map_contains_key/2":
		return Of(Bool, "CASE WHEN "+of.SQL+" IS NOT NULL THEN EXISTS (SELECT 1 FROM "+e.entries(of.SQL)+" WHERE "+t.keyIs(c.Args[1])+") END"), true
	}
	return Value{}, false
}

// overEntries works out an aggregate over the entries of an object.
func (e Engine) overEntries(object Value, aggregate string) string {
	return "CASE WHEN " + object.SQL + " IS NOT NULL THEN (SELECT " + aggregate + " FROM " + e.entries(object.SQL) + ") END"
}

// listOver lists a value for each entry of an object.
func (e Engine) listOver(object, item Value) Value {
	list := fill(e.pick("json_group_array($1)", "coalesce(array_agg($1), '{}')", ""), item.SQL)
	return Value{SQL: e.overEntries(object, list), Type: Type{Kind: Array, Element: item.Type.Kind}}
}

// Keys lists the keys of a map.
func (e Engine) Keys(object Value) Value { return e.listOver(object, Of(Text, e.Bytewise("key"))) }

// ValueAt reads a map at one of its Keys.
func (t *Translator) ValueAt(object, key Value, result Type, at source.Span) Value {
	if result.Kind == Unknown {
		result = Type{Kind: object.Type.Element, Scale: doubleDigits}
	}
	return t.entry(object, "key = "+key.SQL, result, at)
}

// element reads a list at a position that counts from 0.
func (e Engine) element(list, position string) string {
	return fill(e.pick("CASE WHEN $2 >= 0 THEN json_extract($1, '$[' || ($2) || ']') END", "($1)[$2 + 1]", ""), list, position)
}

// IsObject reports whether a declared type is held as a JSON object.
func IsObject(t *ast.Type) bool { return t.Is("map") || t.Is("struct") }
