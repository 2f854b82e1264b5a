package sqlgen

import (
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// Kind is a family of types. The numeric kinds are in the order in which they widen.
type Kind uint8

// The kinds. A value of Unknown kind is left to the engine.
const (
	Unknown Kind = iota
	Null
	Bool
	Int
	Decimal
	Double
	Text
	Date
	Timestamp
	Array
	Other
)

func (k Kind) String() string {
	return [...]string{"an unknown type", "NULL", "boolean", "integer", "decimal", "double", "string", "date", "timestamp", "array", "a complex type"}[k]
}

// Valid words what a value that fails its cast is not.
func (k Kind) Valid() string {
	if k == Other {
		return "a JSON object"
	}
	return "a valid " + k.String()
}

// Numeric reports whether the kind is a number.
func (k Kind) Numeric() bool { return k >= Int && k <= Double }

// Type is as much of a type as decides what an operator means.
type Type struct {
	Kind Kind
	// Size is an integer's bits or a decimal's digits, where a cast limits them, or 0.
	Size int
	// Scale is a decimal's digits after the point.
	Scale int
	// Element is the kind of an array's elements, or of a map's values.
	Element Kind
}

func (t Type) isMap() bool { return t.Kind == Other && t.Element != Unknown }

// Value is an expression that needs no parentheses around it. SQLite holds a
// boolean as 0 or 1, a decimal as a rounded double, a date as ISO text and an array as JSON.
type Value struct {
	SQL  string
	Type Type
}

// Of makes a value of a plain kind.
func Of(kind Kind, sql string) Value { return Value{SQL: sql, Type: Type{Kind: kind}} }

// SQLs lists the texts of values.
func SQLs(values []Value) []string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = v.SQL
	}
	return texts
}

var namedTypes = map[string]Type{
	"boolean": {Kind: Bool}, "bool": {Kind: Bool},
	"tinyint": {Kind: Int, Size: 8}, "byte": {Kind: Int, Size: 8}, "smallint": {Kind: Int, Size: 16}, "short": {Kind: Int, Size: 16},
	"int": {Kind: Int, Size: 32}, "integer": {Kind: Int, Size: 32}, "mediumint": {Kind: Int, Size: 32},
	"bigint": {Kind: Int}, "long": {Kind: Int}, "signed": {Kind: Int}, "year": {Kind: Int},
	"float": {Kind: Double}, "real": {Kind: Double}, "double": {Kind: Double}, "double precision": {Kind: Double},
	"string": {Kind: Text}, "varchar": {Kind: Text}, "char": {Kind: Text}, "text": {Kind: Text}, "enum": {Kind: Text},
	"tinytext": {Kind: Text}, "mediumtext": {Kind: Text}, "longtext": {Kind: Text}, "json": {Kind: Text},
	"date": {Kind: Date}, "timestamp": {Kind: Timestamp}, "timestamp_ntz": {Kind: Timestamp}, "datetime": {Kind: Timestamp},
}

// TypeOf reads a declared type, which may be nil.
func TypeOf(t *ast.Type) Type {
	switch {
	case t == nil:
		return Type{}
	case t.Name == "array":
		return Type{Kind: Array, Element: TypeOf(t.Element).Kind}
	case t.Name == "map":
		return Type{Kind: Other, Element: TypeOf(t.Element).Kind}
	case t.Name == "decimal" || t.Name == "numeric" || t.Name == "dec":
		digits, scale, _ := strings.Cut(t.Params, ",")
		result := Type{Kind: Decimal, Size: 10}
		if n, err := strconv.Atoi(digits); err == nil {
			result.Size = n
		}
		result.Scale, _ = strconv.Atoi(scale) // none is 0
		return result
	}
	if known, ok := namedTypes[t.Name]; ok {
		return known
	}
	return Type{Kind: Other}
}

// ParseType reads a type as Spark prints it.
func ParseType(text string) Type {
	if element, ok := strings.CutPrefix(text, "array<"); ok {
		return Type{Kind: Array, Element: ParseType(strings.TrimSuffix(element, ">")).Kind}
	}
	name, params, _ := strings.Cut(strings.TrimSuffix(text, ")"), "(")
	return TypeOf(&ast.Type{Name: name, Params: params})
}

// Common is the type that values of two types share in a union or a CASE.
func Common(a, b Type) Type {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a == b || a.Kind == Unknown:
		return a
	case a.Kind == Null:
		return b
	case b.Kind == Decimal:
		return Type{Kind: Decimal, Scale: max(a.Scale, b.Scale)}
	case a.Kind == Text && b.Kind <= Timestamp:
		return a
	}
	return Type{Kind: b.Kind, Element: max(a.Element, b.Element)}
}

// typeName is the engine's name for a type that holds every value of t.
func (e Engine) typeName(t Type) string {
	switch t.Kind {
	case Bool:
		return e.pick("INTEGER", "boolean", "BOOLEAN")
	case Int:
		return e.pick("INTEGER", "bigint", "BIGINT")
	case Decimal:
		return e.pick("REAL", "numeric", "DECIMAL(38,"+strconv.Itoa(min(t.Scale, 38))+")")
	case Double:
		return e.pick("REAL", "double precision", "DOUBLE")
	case Date:
		return e.pick("TEXT", "date", "DATE")
	case Timestamp:
		return e.pick("TEXT", "timestamp", "TIMESTAMP")
	case Array:
		element := e.typeName(Type{Kind: t.Element})
		return e.pick("TEXT", element+"[]", "ARRAY<"+element+">")
	}
	return e.pick("TEXT", "text", "STRING")
}

// Plain is the engine's own cast, for a value that is known to fit.
func (e Engine) Plain(sql string, to Type) Value {
	return Value{SQL: "CAST(" + sql + " AS " + e.typeName(to) + ")", Type: to}
}

// Null is a NULL of a type.
func (e Engine) Null(t Type) Value {
	if e == SQLite || e.Native() && (t.Kind <= Null || t.Kind >= Array) {
		return Value{SQL: "NULL", Type: t}
	}
	return e.Plain("NULL", t)
}

// withoutExponent has SQLite write a small number to 15 digits, as 0.00001 and not 1e-05. The exponent says how many places that takes.
const withoutExponent = "rtrim(printf('%.*f', 14 - CAST(substr(printf('%.14e', abs($1)), 18) AS INTEGER), $1), '0')"

// Show writes a value as text for people, alike on every engine.
func (e Engine) Show(v Value) string {
	switch v.Type.Kind {
	case Text:
		return v.SQL
	case Bool:
		return fill("CASE WHEN $1 THEN 'true' WHEN NOT $1 THEN 'false' END", v.SQL)
	case Decimal, Double:
		return fill(e.pick(
			"CASE WHEN abs($1) >= 1e-4 OR $1 = 0 THEN printf('%.15g', $1) WHEN $1 IS NOT NULL THEN "+withoutExponent+" END",
			"CAST(trim_scale(CAST($1 AS numeric)) AS text)",
			"coalesce(regexp_replace(format_number($2, 15), ',|[.]?0*\\044', ''), CAST($1 AS STRING))"), v.SQL, e.fixedPoint(v.SQL))
	}
	return e.Plain(v.SQL, Type{Kind: Text}).SQL
}

// fixedPoint takes a double on Spark or Hive at the 15 digits that it is sure to hold.
func (e Engine) fixedPoint(sql string) string {
	return "CAST(printf('%.15g', CAST(" + sql + " AS DOUBLE)) AS DECIMAL(38,15))"
}
