package sqlgen

import (
	"fmt"
	"math"
	"strconv"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/columnar"
)

// Convert casts as Hive does: a value that does not fit becomes NULL. It refuses a cast that the engine lacks.
func (e Engine) Convert(v Value, to Type, at source.Span) Value {
	from := v.Type
	switch {
	case to.Kind <= Null:
		return v
	case from.Kind == Null:
		return e.Null(to)
	case fits(from, to):
		return Value{SQL: v.SQL, Type: to}
	case e.Native():
		return e.nativeCast(v, to, at)
	case from.Kind == Unknown && to.Kind == Text:
		return e.Plain(v.SQL, to)
	case from.Kind == Unknown:
		v = e.Plain(v.SQL, Type{Kind: Text})
	}
	sql := e.conversion(v, to)
	if sql == "" {
		e.cannot(at, fmt.Sprintf("a cast from %s to %s", from.Kind, to.Kind))
	}
	return Value{SQL: sql, Type: to}
}

// ConvertStored is Convert for a table's column. SQLite is spared a call to Go for each date that is well written.
func (e Engine) ConvertStored(v Value, to Type, at source.Span) Value {
	converted := e.Convert(v, to, at)
	if e == SQLite && v.Type.Kind == Text && to.Kind == Date {
		converted.SQL = fill("CASE WHEN date($1, '+0 days') = $1 AND $1 > '0001' THEN $1 ELSE $2 END", v.SQL, converted.SQL)
	}
	return converted
}

// Unchecked gives a number a type that its Extent fits.
func (e Engine) Unchecked(v Value, to Type) Value {
	if (v.Type.Kind == Int) != (to.Kind == Int) {
		return e.Plain(v.SQL, to)
	}
	return Value{SQL: v.SQL, Type: to}
}

func fits(from, to Type) bool {
	switch {
	case from.Kind != to.Kind:
		return false
	case to.Kind == Decimal:
		return from.Scale <= to.Scale && (to.Size == 0 || from.Size > 0 && from.Size-from.Scale <= to.Size-to.Scale)
	}
	return to.Size == 0 || from.Size > 0 && from.Size <= to.Size
}

func (e Engine) nativeCast(v Value, to Type, at source.Span) Value {
	name := e.typeName(to)
	switch {
	case to.Kind == Array && v.Type.Kind == Text && e == Spark:
		return Value{SQL: "from_json(" + v.SQL + ", '" + name + "')", Type: to}
	case to.Kind >= Array && v.Type.Kind == Unknown:
		return Value{SQL: v.SQL, Type: to}
	case to.Kind >= Array:
		e.cannot(at, fmt.Sprintf("a cast from %s to %s", v.Type.Kind, to.Kind))
	case to.Kind == Int && to.Size > 0:
		name = map[int]string{8: "TINYINT", 16: "SMALLINT", 32: "INT"}[to.Size]
	case to.Kind == Decimal && to.Size > 0:
		name = fmt.Sprintf("DECIMAL(%d,%d)", min(to.Size, 38), to.Scale)
	}
	return Value{SQL: "CAST(" + v.SQL + " AS " + name + ")", Type: to}
}

// The patterns of what Spark reads as a number and as a point in time.
const (
	integerPattern = `^\s*[-+]?(\d+\.?\d*|\.\d+)\s*$`
	numberPattern  = `^\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?\s*$`
	datePattern    = `^\s*((?:[1-9]\d{3}|0\d\d[1-9]))(?:-(0?[1-9]|1[0-2])(?:-(0?[1-9]|[12]\d|3[01])`
	dateEnd        = `(?:[ T].*)?)?)?\s*$`
	timeEnd        = `(?:[ T]([01]?\d|2[0-3]):([0-5]?\d)(?::([0-5]?\d(?:\.\d{1,6})?)\d*)?Z?)?)?)?\s*$`
)

// postgresDay rejects a day that its month lacks, which would otherwise stop the query.
const postgresDay = `(SELECT CASE WHEN extract(day FROM d) = coalesce(CAST(m[3] AS int), 1) THEN $3 END ` +
	`FROM regexp_match($1, '$2') AS m, LATERAL (SELECT make_date(CAST(m[1] AS int), coalesce(CAST(m[2] AS int), 1), 1) + ` +
	`(coalesce(CAST(m[3] AS int), 1) - 1) AS d) AS parsed)`

const postgresTime = `d + make_time(coalesce(CAST(m[4] AS int), 0), coalesce(CAST(m[5] AS int), 0), coalesce(CAST(m[6] AS double precision), 0))`

// conversion writes a cast for SQLite or PostgreSQL, or returns "".
func (e Engine) conversion(v Value, to Type) string {
	from := v.Type.Kind
	either := func(sqlite, postgres string) string { return fill(e.pick(sqlite, postgres, ""), v.SQL) }
	switch {
	case to.Kind.Numeric() && from == Bool:
		return e.Convert(Of(Int, either("$1", "CAST($1 AS int)")), to, source.Span{}).SQL
	case to.Kind.Numeric() && from == Text:
		return e.parseNumber(v.SQL, to)
	case to.Kind.Numeric() && from.Numeric():
		return e.resize(v, to)
	case to.Kind == Text:
		return e.toText(v)
	case to.Kind == Bool && from.Numeric():
		return "(" + v.SQL + " <> 0)"
	case to.Kind == Bool && from == Text:
		return fill("CASE WHEN lower(trim($1)) IN ('true', 't', 'yes', 'y', '1') THEN TRUE WHEN lower(trim($1)) IN ('false', 'f', 'no', 'n', '0') THEN FALSE END", v.SQL)
	case to.Kind == Date && from == Text:
		return fill(e.pick("hive_date($1)", postgresDay, ""), v.SQL, datePattern+dateEnd, "d")
	case to.Kind == Timestamp && from == Text:
		return fill(e.pick("hive_timestamp($1)", postgresDay, ""), v.SQL, datePattern+timeEnd, postgresTime)
	case to.Kind == Date && from == Timestamp:
		return either("substr($1, 1, 10)", "CAST($1 AS date)")
	case to.Kind == Timestamp && from == Date:
		return either("($1 || ' 00:00:00')", "CAST($1 AS timestamp)")
	case to.Kind == Int && from == Timestamp:
		return e.resize(Of(Int, e.epochSeconds(v.SQL)), to)
	case to.Kind == Timestamp && from == Int:
		return e.fromEpoch(v.SQL)
	case to.Kind == Array && from == Text && e == Postgres:
		return e.postgresArray(v.SQL, to)
	case to.Kind == Array && from == Text:
		return either("CASE WHEN NOT json_valid($1) THEN NULL WHEN json_type($1) = 'array' THEN json($1) END", "")
	}
	return ""
}

// parseNumber relies, on SQLite, on comparison: only well-formed text equals its own cast.
func (e Engine) parseNumber(text string, to Type) string {
	if to.Kind == Int {
		low, high := integerRange(to.Size)
		return fill(e.pick(
			"CASE WHEN CAST($1 AS NUMERIC) = $1 AND $1 NOT GLOB '*[eE]*' AND CAST($1 AS NUMERIC) BETWEEN $2 AND $3 THEN CAST($1 AS INTEGER) END",
			"CASE WHEN $1 !~ '$4' THEN NULL WHEN trunc(CAST($1 AS numeric)) BETWEEN $2 AND $3 THEN CAST(trunc(CAST($1 AS numeric)) AS bigint) END", ""),
			text, low, high, integerPattern)
	}
	number := fill(e.pick("CASE WHEN CAST($1 AS NUMERIC) = $1 THEN $3 END", "CASE WHEN $1 ~ '$2' THEN $3 END", ""), text, numberPattern, e.Plain(text, to).SQL)
	if to.Kind == Double {
		return number
	}
	return e.resize(Value{SQL: number, Type: Type{Kind: Decimal, Scale: math.MaxInt}}, to)
}

func integerRange(bits int) (low, high string) {
	if bits == 0 {
		bits = 64
	}
	most := int64(math.MaxInt64) >> (64 - bits)
	return strconv.FormatInt(-most-1, 10), strconv.FormatInt(most, 10)
}

// resize converts between numbers. As in Java, an integer wraps around and a double stops at the limit.
func (e Engine) resize(v Value, to Type) string {
	switch to.Kind {
	case Double:
		return e.Plain(v.SQL, to).SQL
	case Decimal:
		sql := e.Plain(v.SQL, to).SQL
		if v.Type.Kind == Double || v.Type.Scale > to.Scale {
			sql = e.round(sql, to.Scale)
		}
		if to.Size > 0 {
			sql = fill("CASE WHEN abs($1) < 1e$2 THEN $1 END", sql, strconv.Itoa(to.Size-to.Scale))
		}
		return sql
	}
	sql := v.SQL
	if v.Type.Kind != Int {
		low, high := integerRange(0)
		if v.Type.Kind == Double && to.Size > 0 {
			low, high = integerRange(32)
		}
		sql = fill("CASE WHEN $1 <= $2 THEN $2 WHEN $1 >= $3 THEN $3 ELSE "+e.pick("CAST($1 AS INTEGER)", "CAST(trunc($1) AS bigint)", "")+" END", sql, low, high)
	}
	if half := int64(1) << max(to.Size-1, 0); to.Size > 0 {
		return fmt.Sprintf("((((%s & %d) + %d) & %[2]d) - %[3]d)", sql, 2*half-1, half)
	}
	return sql
}

// doubleDigits is how many decimal digits a double is sure to hold.
const doubleDigits = 15

// round rounds a half away from zero. SQLite's doubles are first moved out by their
// last bits, or 2.675, which is held as 2.67499..., would go down.
func (e Engine) round(sql string, scale int) string {
	return fill(e.pick("round($1 * 1.0000000000000004, $2)", "round(CAST($1 AS numeric), $2)", "round($1, $2)"), sql, strconv.Itoa(scale))
}

// exact removes, on SQLite, the error of doing decimal arithmetic in doubles.
func (e Engine) exact(v Value) Value {
	if e == SQLite && v.Type.Kind == Decimal && v.Type.Scale <= doubleDigits {
		v.SQL = "round(" + v.SQL + ", " + strconv.Itoa(v.Type.Scale) + ")"
	}
	return v
}

// Checked makes an Exact query end with columnar.ErrUnfit at a decimal whose last digits a double may have lost.
func (t *Translator) Checked(v Value) Value {
	if !t.Exact || v.Type.Kind != Decimal {
		return v
	}
	bound := "0"
	if v.Type.Scale <= doubleDigits {
		bound = "1e" + strconv.Itoa(doubleDigits-v.Type.Scale)
	}
	v.SQL = columnar.Bounded + "(" + v.SQL + ", " + bound + ")"
	return v
}

func (e Engine) toText(v Value) string {
	switch v.Type.Kind {
	case Bool, Int, Date, Timestamp:
		return e.Show(v)
	case Decimal:
		return fill(e.pick("CASE WHEN $1 IS NOT NULL THEN printf('%.$2f', $1) END", "CAST(round($1, $2) AS text)", ""), v.SQL, strconv.Itoa(v.Type.Scale))
	case Double:
		return fill(e.pick("hive_double_text($1)", "", ""), v.SQL)
	}
	return ""
}
