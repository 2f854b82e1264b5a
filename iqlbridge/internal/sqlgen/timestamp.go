package sqlgen

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// A timestamp has no zone. Where seconds since 1970 are turned into one, or back, it is taken to be in UTC.

const isoPattern = "yyyy-MM-dd HH:mm:ss"

func (e Engine) epochSeconds(timestamp string) string {
	return fill(e.pick("CAST(strftime('%s', substr($1, 1, 19)) AS INTEGER)", "CAST(floor(extract(epoch FROM $1)) AS bigint)", ""), timestamp)
}

// fromEpoch gives NULL outside the years 1 to 9999, where PostgreSQL may stop the query.
func (e Engine) fromEpoch(seconds string) string {
	return fill("CASE WHEN $1 BETWEEN -62135596800 AND 253402300799 THEN "+
		e.pick("datetime($1, 'unixepoch')", "to_timestamp($1) AT TIME ZONE 'UTC'", "")+" END", seconds)
}

// timeFunction translates, for SQLite and PostgreSQL, the functions of time that read a constant.
func (t *Translator) timeFunction(c *rel.Call) (Value, bool) {
	e, at := t.Engine, c.Span
	switch c.Def.Name + "/" + strconv.Itoa(len(c.Args)) {
	case "from_unixtime/1", "from_unixtime/2":
		moment := Of(Timestamp, e.fromEpoch(t.as(t.Expr(c.Args[0]), Int, at).SQL))
		if len(c.Args) == 1 {
			return Of(Text, e.Show(moment)), true
		}
		return t.formatTime(moment, c), true
	case "timestamp_seconds/1":
		if seconds := t.Expr(c.Args[0]); seconds.Type.Kind == Int {
			return Of(Timestamp, e.fromEpoch(seconds.SQL)), true
		}
	case "timestampdiff/3":
		return t.unitsBetween(c), true
	case "unix_timestamp/0":
		return Of(Int, e.pick("CAST(strftime('%s', 'now') AS INTEGER)", e.epochSeconds("now()"), "")), true
	case "unix_timestamp/1", "unix_timestamp/2", "to_unix_timestamp/1", "to_unix_timestamp/2":
		return Of(Int, e.epochSeconds(t.parseTime(c).SQL)), true
	case "to_timestamp/1", "try_to_timestamp/1":
		return t.as(t.Expr(c.Args[0]), Timestamp, at), true
	case "to_timestamp/2", "try_to_timestamp/2":
		return t.parseTime(c), true
	case "to_date/2":
		return t.as(t.parseTime(c), Date, at), true
	case "date_trunc/2":
		return t.truncateTime(c), true
	case "make_date/3":
		return t.makeDate(c), true
	case "next_day/2":
		return t.nextDay(c), true
	case "from_utc_timestamp/2":
		return t.changeZone(c, "'UTC'", t.zone(c.Args[1])), true
	case "to_utc_timestamp/2":
		return t.changeZone(c, t.zone(c.Args[1]), "'UTC'"), true
	}
	return Value{}, false
}

var secondsIn = map[string]int{"second": 1, "minute": 60, "hour": 60 * 60, "day": 24 * 60 * 60, "week": 7 * 24 * 60 * 60}

// unitsBetween counts the whole units, of a fixed length, from one time to another.
func (t *Translator) unitsBetween(c *rel.Call) Value {
	e, unit := t.Engine, strings.ToLower(t.constant(c.Args[0], "the unit of "+c.Name))
	seconds, fixed := secondsIn[unit]
	if !fixed || t.spec().Dates.CountsBoundaries {
		e.cannot(c.Span, c.Name+" by the unit "+unit)
	}
	start, end := t.as(t.Expr(c.Args[1]), Timestamp, c.Span), t.as(t.Expr(c.Args[2]), Timestamp, c.Span)
	template := e.pick("CAST((unixepoch($2, 'subsec') - unixepoch($1, 'subsec')) / $3 AS INTEGER)", "CAST(trunc(extract(epoch FROM $2 - $1) / $3) AS bigint)", "")
	return Of(Int, fill(template, start.SQL, end.SQL, strconv.Itoa(seconds)))
}

// makeDate goes by way of text, so that a day which does not exist is NULL.
func (t *Translator) makeDate(c *rel.Call) Value {
	parts := make([]string, len(c.Args))
	for i, arg := range c.Args {
		parts[i] = t.as(t.Expr(arg), Int, c.Span).SQL
	}
	written := t.Engine.pick("printf('%04d-%02d-%02d', $1, $2, $3)", "to_char($1, 'FM0000') || '-' || to_char($2, 'FM00') || '-' || to_char($3, 'FM00')", "")
	text := fill("CASE WHEN $1 BETWEEN 1 AND 9999 AND $2 BETWEEN 1 AND 12 AND $3 BETWEEN 1 AND 31 THEN "+written+" END", parts...)
	return t.Engine.Convert(Of(Text, text), Type{Kind: Date}, c.Span)
}

var patternField = regexp.MustCompile(`yyyy|MM|dd|HH|mm|ss`)

// parseTime reads a call's first argument by its pattern, whose fields have fixed widths, by cutting it into ISO order.
func (t *Translator) parseTime(c *rel.Call) Value {
	e, v, pattern := t.Engine, t.Expr(c.Args[0]), isoPattern
	if v.Type.Kind == Date || v.Type.Kind == Timestamp {
		return t.as(v, Timestamp, c.Span)
	}
	if len(c.Args) > 1 {
		pattern = strings.ReplaceAll(t.constant(c.Args[1], "the pattern of "+c.Name), "'T'", "T")
	}
	if t.spec().Dates.Notation != datefmt.Java || strings.Trim(patternField.ReplaceAllString(pattern, ""), "-/:. _T") != "" {
		e.cannot(c.Span, c.Name+" with the pattern "+pattern)
	}
	text := t.as(v, Text, c.Span)
	field := func(letters, otherwise string) string {
		start := strings.Index(pattern, letters)
		if start < 0 {
			return e.Quote(otherwise)
		}
		return "substr(" + text.SQL + ", " + strconv.Itoa(start+1) + ", " + strconv.Itoa(len(letters)) + ")"
	}
	iso := e.Concat(field("yyyy", "1970"), "'-'", field("MM", "01"), "'-'", field("dd", "01"), "' '", field("HH", "00"), "':'", field("mm", "00"), "':'", field("ss", "00"))
	shape := "^" + patternField.ReplaceAllStringFunc(regexp.QuoteMeta(pattern), func(letters string) string { return strings.Repeat("[0-9]", len(letters)) })
	if Engine(t.Dialect) != Hive { // which ignores what follows
		shape += "$"
	}
	fits := fill(functions["rlike"][0].template(e), text.SQL, e.Quote(shape))
	result := e.Convert(Of(Text, "CASE WHEN "+fits+" THEN "+iso+" END"), Type{Kind: Timestamp}, c.Span)
	t.reportCast(c.Span, Timestamp, text, result)
	return result
}

// sqliteTruncations has the SQL for each unit of date_trunc.
var sqliteTruncations = map[string]string{
	"year":    "datetime($1, 'start of year')",
	"quarter": "datetime($1, 'start of month', (-((strftime('%m', $1) - 1) % 3)) || ' months')",
	"month":   "datetime($1, 'start of month')",
	"week":    "datetime($1, 'start of day', '-6 days', 'weekday 1')",
	"day":     "datetime($1, 'start of day')",
	"hour":    "(substr($1, 1, 13) || ':00:00')",
	"minute":  "(substr($1, 1, 16) || ':00')",
	"second":  "substr($1, 1, 19)",
}

var unitAliases = map[string]string{"yyyy": "year", "yy": "year", "mon": "month", "mm": "month", "dd": "day"}

func (t *Translator) truncateTime(c *rel.Call) Value {
	unit := strings.ToLower(t.constant(c.Args[0], "the unit of date_trunc"))
	if full, short := unitAliases[unit]; short {
		unit = full
	}
	if sqliteTruncations[unit] == "" {
		t.Engine.cannot(c.Span, "date_trunc to "+unit)
	}
	return Of(Timestamp, fill(t.Engine.pick(sqliteTruncations[unit], "date_trunc('$2', $1)", ""), t.as(t.Expr(c.Args[1]), Timestamp, c.Span).SQL, unit))
}

var weekdays = strings.Fields("sunday monday tuesday wednesday thursday friday saturday")

func (t *Translator) nextDay(c *rel.Call) Value {
	written := strings.ToLower(t.constant(c.Args[1], "the day of next_day"))
	day := slices.IndexFunc(weekdays, func(name string) bool { return written == name || written == name[:2] || written == name[:3] })
	if day < 0 {
		t.Engine.cannot(c.Span, "next_day with the day "+written)
	}
	return Of(Date, fill(t.Engine.pick("date($1, '+1 day', 'weekday $2')", "($1 + 1 + ($2 + 6 - CAST(extract(dow FROM $1) AS int)) % 7)", ""),
		t.as(t.Expr(c.Args[0]), Date, c.Span).SQL, strconv.Itoa(day)))
}

var hoursFromGMT = regexp.MustCompile(`^GMT(?:([-+]\d\d?)(?::00)?)?$`)

// zone gives the name of a place. It makes one for an offset such as GMT+8, to which PostgreSQL would give the opposite sign.
func (t *Translator) zone(e rel.Expr) string {
	name := t.constant(e, "a time zone")
	if offset := hoursFromGMT.FindStringSubmatch(name); offset != nil {
		hours, _ := strconv.Atoi(offset[1]) // GMT alone has none
		name = fmt.Sprintf("Etc/GMT%+d", -hours)
	}
	if _, known := zoneNamed(name); !known || name != "UTC" && !strings.Contains(name, "/") {
		t.Engine.cannot(e.Range(), "the time zone "+name)
	}
	return t.Engine.Quote(name)
}

func (t *Translator) changeZone(c *rel.Call, from, to string) Value {
	return Of(Timestamp, fill(t.Engine.pick("hive_change_zone($1, $2, $3)", "(($1 AT TIME ZONE $2) AT TIME ZONE $3)", ""),
		t.as(t.Expr(c.Args[0]), Timestamp, c.Span).SQL, from, to))
}
