package sqlgen

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// Ranks reports whether a window function numbers rows, and reads no values.
func Ranks(c *rel.Call) bool {
	return c.Def.Class == function.Ranking
}

// Picks reports whether a window function returns the value of one other row.
func Picks(c *rel.Call) bool {
	return c.Over != nil && c.Def.Has(function.PicksRow)
}

// spreads gives the short names of measures of spread their full ones, but for the ending.
var spreads = map[string]string{"std": "stddev", "stddev": "stddev", "variance": "var"}

// statistic gives the full name of a measure of spread, or "" for another function.
func (t *Translator) statistic(c *rel.Call) string {
	switch stem := spreads[c.Def.Name]; {
	case c.Def.Has(function.Statistic):
		return c.Def.Name
	case stem == "":
		return ""
	case dialect.Of(t.Dialect).Values.SpreadOfPopulation:
		return stem + "_pop"
	default:
		return stem + "_samp"
	}
}

// Arguments translates the arguments of an aggregate or a window function. FILTER turns them to NULL.
func (t *Translator) Arguments(c *rel.Call) []Value {
	name, outer := c.Def.Name, t.guards
	defer func() { t.guards = outer }()
	filter := ""
	if c.Filter != nil {
		filter = t.Condition(c.Filter)
		t.guards = append(slices.Clip(outer), filter)
	}
	args := t.list(c.Args)
	if len(args) == 0 && filter != "" {
		args = []Value{Of(Int, "1")}
	}
	for i, v := range args {
		switch {
		case name == "sum" || name == "avg" || t.statistic(c) != "":
			v = t.Number(v, c.Span)
		case name == "count_if" || name == "bool_and" || name == "bool_or":
			v = t.as(v, Bool, c.Span)
		}
		if filter != "" && (i == 0 || name == "count") {
			v.SQL = "CASE WHEN " + filter + " THEN " + v.SQL + " END"
		}
		args[i] = v
	}
	return args
}

// Aggregate applies an aggregate or a window function to its Arguments. over is "" or an OVER clause.
func (t *Translator) Aggregate(c *rel.Call, args []Value, over string) Value {
	name, e := c.Def.Name, t.Engine
	if len(c.OrderBy) > 0 || c.Distinct && over != "" && !e.Native() {
		e.cannot(c.Span, "the function "+c.Name+" with DISTINCT or WITHIN GROUP")
	}
	apply := func(name string, args ...string) string {
		if c.Distinct {
			return name + "(DISTINCT " + strings.Join(args, ", ") + ")" + over
		}
		return name + "(" + strings.Join(args, ", ") + ")" + over
	}
	switch {
	case Ranks(c) && over != "":
		return t.rank(c, over)
	case Picks(c):
		return t.pick(c, args, over)
	case name == "count":
		return Of(Int, apply(name, t.counted(args, c.Distinct)...))
	case t.statistic(c) != "" && len(args) == 1 && e != SQLite:
		return e.Plain(apply(t.statistic(c), args[0].SQL), Type{Kind: Double})
	case t.statistic(c) != "" && len(args) == 1 && over == "":
		return Of(Double, apply("hive_"+t.statistic(c), args[0].SQL))
	case e.Native() && c.Def.Has(function.Native) && c.Def.Class == function.Aggregate:
		return Of(Unknown, apply(name, SQLs(args)...))
	case len(args) != 1:
		e.cannot(c.Span, "the function "+c.Name)
	}
	v := args[0]
	v.Type.Size = 0
	// SQLite adds up decimals in units of their last digit. As doubles, the average of 0.1, 0.1 and 0.1 would be over 0.1.
	const shortScale = 6 // with more digits, the units of an everyday amount outgrow a double
	inUnits := e == SQLite && v.Type.Kind == Decimal && (t.Exact || name == "avg" && v.Type.Scale <= shortScale)
	unit := "1e" + strconv.Itoa(v.Type.Scale)
	units := t.Checked(Of(Decimal, apply("sum", "round("+v.SQL+" * "+unit+")"))).SQL
	switch {
	case name == "sum" && inUnits:
		return Value{SQL: "(" + units + " / " + unit + ")", Type: v.Type}
	case name == "avg" && inUnits:
		return Of(Double, "("+units+" / ("+apply("count", v.SQL)+" * "+unit+"))")
	case name == "sum" && v.Type.Kind == Int && e == Postgres:
		return e.Plain(apply(name, v.SQL), v.Type)
	case name == "sum":
		return e.exact(Value{SQL: apply(name, v.SQL), Type: v.Type})
	case name == "avg":
		return e.Plain(apply(name, v.SQL), Type{Kind: Double})
	case name == "count_if":
		return Of(Int, apply("count", "CASE WHEN "+v.SQL+" THEN 1 END"))
	case name == "min" || name == "max":
		return Value{SQL: apply(e.Extreme(name, v.Type), v.SQL), Type: v.Type}
	case name == "bool_and" || name == "any_value": // any value will do, but it must be the same each time
		return Value{SQL: apply(e.Extreme("min", v.Type), v.SQL), Type: v.Type}
	case name == "bool_or":
		return Value{SQL: apply(e.Extreme("max", v.Type), v.SQL), Type: v.Type}
	case name == "collect_list" || name == "collect_set":
		return t.collect(name, c, v, over)
	}
	e.cannot(c.Span, "the function "+c.Name)
	return Value{}
}

// Extreme is the engine's name for min or max over a type.
func (e Engine) Extreme(name string, of Type) string {
	switch {
	case e != Postgres || of.Kind != Bool:
		return name
	case name == "min":
		return "bool_and"
	}
	return "bool_or"
}

// counted gives the arguments of count, which skips a row if any of them is NULL.
func (t *Translator) counted(args []Value, distinct bool) []string {
	switch {
	case len(args) == 0:
		return []string{"*"}
	case len(args) == 1 || t.Engine.Native() && distinct:
		return SQLs(args)
	}
	present, quoted := SQLs(args), SQLs(args)
	for i, v := range args {
		present[i], quoted[i] = v.SQL+" IS NOT NULL", "quote("+v.SQL+")"
	}
	row := t.Engine.pick(strings.Join(quoted, " || ',' || "), "ROW("+strings.Join(SQLs(args), ", ")+")", "1")
	return []string{"CASE WHEN " + All(present...) + " THEN " + row + " END"}
}

func (t *Translator) collect(name string, c *rel.Call, v Value, over string) Value {
	e, distinct := t.Engine, ""
	if c.Distinct || name == "collect_set" && !e.Native() {
		distinct = "DISTINCT "
	}
	if !e.Native() && (v.Type.Kind >= Array || distinct != "" && over != "") {
		e.cannot(c.Span, "this use of "+c.Name)
	}
	return Value{SQL: fill(e.pick("json_group_array($2$1) FILTER (WHERE $1 IS NOT NULL)$3",
		"coalesce(array_agg($2$1) FILTER (WHERE $1 IS NOT NULL)$3, '{}')", name+"($2$1)$3"), v.SQL, distinct, over),
		Type: Type{Kind: Array, Element: v.Type.Kind}}
}

func (t *Translator) rank(c *rel.Call, over string) Value {
	kind, tiles := Int, ""
	if c.Def.Name == "percent_rank" || c.Def.Name == "cume_dist" {
		kind = Double
	} else if c.Def.Name == "ntile" && len(c.Args) == 1 {
		tiles = t.count(c.Args[0], "the argument of ntile")
	}
	return t.Engine.Plain(c.Def.Name+"("+tiles+")"+over, Type{Kind: kind})
}

var digits = regexp.MustCompile(`^\d{1,9}$`)

func (t *Translator) count(e rel.Expr, role string) string {
	text := t.constant(e, role)
	if !digits.MatchString(text) {
		Refuse(e.Range(), "%s must be a whole number", role)
	}
	return text
}

func (t *Translator) pick(c *rel.Call, args []Value, over string) Value {
	name := c.Def.Name
	edge := name == "first_value" || name == "last_value"
	if c.IgnoreNulls || len(args) == 0 || edge && len(c.Args) > 1 && t.constant(c.Args[1], "ignoreNulls") != "false" {
		t.Engine.cannot(c.Span, c.Name+" with IGNORE NULLS")
	}
	values, result := t.Unify(slices.Concat(args[:1], args[min(2, len(args)):]), c.Span)
	if len(c.Args) > 1 && !edge {
		values = slices.Insert(values, 1, t.count(c.Args[1], "the offset of "+c.Name))
	}
	return Value{SQL: name + "(" + strings.Join(values, ", ") + ")" + over, Type: result}
}

// Order writes a sort key. NULL is the least value in Hive, Spark and MySQL.
func Order(sql string, key rel.SortKey) string {
	direction, nulls := " ASC", "first"
	if key.Descending {
		direction, nulls = " DESC", "last"
	}
	if key.Nulls != "" {
		nulls = key.Nulls
	}
	return sql + direction + " NULLS " + strings.ToUpper(nulls)
}

var plainFrame = regexp.MustCompile(`^(ROWS|RANGE)( BETWEEN| AND| CURRENT ROW| (UNBOUNDED|\d+) (PRECEDING|FOLLOWING))+$`)

// Frame returns a window's frame clause, which may be "".
func (t *Translator) Frame(c *rel.Call) string {
	if frame := c.Over.Frame; frame != "" && !plainFrame.MatchString(frame) {
		t.Engine.cannot(c.Span, "the window frame "+frame)
	}
	return c.Over.Frame
}

// Over writes an OVER clause.
func Over(partition, order []string, frame string) string {
	var parts []string
	if len(partition) > 0 {
		parts = append(parts, "PARTITION BY "+strings.Join(partition, ", "))
	}
	if len(order) > 0 {
		parts = append(parts, "ORDER BY "+strings.Join(order, ", "))
	}
	return " OVER (" + strings.TrimSpace(strings.Join(append(parts, frame), " ")) + ")"
}
