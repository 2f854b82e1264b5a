package sqlgen

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// Translator writes the expressions of one statement. Its methods panic with a *Refusal.
type Translator struct {
	Engine Engine
	// Dialect is what the statement was written in.
	Dialect ast.Dialect
	// Exact is true if SQLite must give up, rather than round, where a decimal has more digits than a double. See Checked.
	Exact bool
	// plainMonths is true within stickyAddMonths.
	plainMonths bool
	Column      func(*rel.ColumnRef) Value
	// Subquery may be nil, and subqueries are then refused.
	Subquery func(*rel.Subquery) Value
	// OnFailure, if it is set, is told of each cast and division that can fail.
	OnFailure func(Failure)

	// guards are the tests of the CASEs around the expression in hand.
	guards []string
	// constants counts those that have been compared, and guarded the bytes given to OnFailure.
	constants, guarded int
}

// Failure is a way for an expression to turn a value into NULL.
type Failure struct {
	At source.Span
	// To is the kind that a cast aims at, or Unknown for a division by zero.
	To Kind
	// When is the condition on which it happens, and Value what is cast or divided.
	When  string
	Value Value
}

// Expr translates an expression.
func (t *Translator) Expr(e rel.Expr) Value {
	if ref, isColumn := e.(*rel.ColumnRef); isColumn {
		return t.Column(ref)
	}
	return t.Checked(t.computed(e))
}

func (t *Translator) computed(e rel.Expr) Value {
	switch e := e.(type) {
	case *rel.Literal:
		return t.literal(e)
	case *rel.Operation:
		return t.operation(e)
	case *rel.Call:
		return t.call(e)
	case *rel.Case:
		return t.choice(e)
	case *rel.Cast:
		return t.cast(e)
	case *rel.Get:
		return t.get(e)
	case *rel.Subquery:
		if t.Subquery == nil {
			Refuse(e.Span, "a subquery cannot be used here")
		}
		return t.Subquery(e)
	case *rel.Template:
		name := e.Parts[max(0, slices.IndexFunc(e.Parts, func(p ast.TemplatePart) bool { return p.Variable != "" }))].Variable
		Refuse(e.Span, "${%s} has no value; give it one with --var %s=VALUE", name, ast.XComKey(name))
	case *rel.Parameter:
		Refuse(e.Span, "the parameter %s has no value", e.Name)
	case *rel.Unknown:
		Refuse(e.Span, "there is no column %s", e.Name)
	case *rel.Member:
		Refuse(e.Span, "the column %s is read through * from a table whose columns are not known; give its DDL with --schema", e.Name)
	case *rel.OneOf:
		Refuse(e.Range(), "it cannot be told which table this column comes from; qualify it, or give the tables' DDL with --schema")
	case *rel.Lambda:
		t.Engine.cannot(e.Span, "a lambda function")
	}
	t.Engine.cannot(e.Range(), "an interval that is not added to a date")
	return Value{}
}

func (t *Translator) list(list []rel.Expr) []Value {
	values := make([]Value, len(list))
	for i, e := range list {
		values[i] = t.Expr(e)
	}
	return values
}

// Condition translates an expression that is tested.
func (t *Translator) Condition(e rel.Expr) string { return t.as(t.Expr(e), Bool, e.Range()).SQL }

// as is the implicit conversion of an argument.
func (t *Translator) as(v Value, kind Kind, at source.Span) Value {
	if v.Type.Kind == kind || v.Type.Kind == Unknown && (t.Engine.Native() || kind == Bool) {
		return v
	}
	return t.convert(v, Type{Kind: kind}, at)
}

func (t *Translator) spec() *dialect.Spec { return dialect.Of(t.Dialect) }

func (t *Translator) convert(v Value, to Type, at source.Span) Value {
	if t.spec().Values.LooseNumbers && to.Kind.Numeric() && (v.Type.Kind == Text || to.Kind == Int && v.Type.Kind > Int) {
		t.Engine.cannot(at, t.spec().Title+"'s conversion of "+v.Type.Kind.String()+" to "+to.Kind.String())
	}
	result := t.Engine.Convert(v, to, at)
	if CanFail(v.Type, to) {
		t.reportCast(at, to.Kind, v, result)
	}
	return result
}

func (t *Translator) reportCast(at source.Span, to Kind, v, result Value) {
	t.report(Failure{At: at, To: to, Value: v}, result.SQL+" IS NULL")
}

// report tells OnFailure of a value that fails if a test holds. Each in a CASE repeats the tests before it.
func (t *Translator) report(failure Failure, test string) {
	if t.OnFailure == nil {
		return
	}
	failure.When = All(append(slices.Clone(t.guards), failure.Value.SQL+" IS NOT NULL", test)...)
	t.guarded += len(failure.When)
	if t.guarded > longestScript {
		Refuse(failure.At, "there are too many casts that could fail: the SQL to count them would take over %d MB", longestScript>>20)
	}
	t.OnFailure(failure)
}

// CanFail reports whether a cast can turn a value into NULL.
func CanFail(from, to Type) bool {
	return to.Kind > Null && to.Kind != Text && from.Kind != Null && !fits(from, to) &&
		(from.Kind == Text || from.Kind == Unknown || to.Kind == Decimal && to.Size > 0)
}

func (t *Translator) cast(e *rel.Cast) Value {
	v, to := t.Expr(e.Expr), TypeOf(e.Type)
	switch {
	case to.Kind >= Array && t.Engine.Native():
		return Value{SQL: "CAST(" + v.SQL + " AS " + e.Type.String() + ")", Type: to}
	case to.Kind >= Array || to.Kind == Text && e.Type.Params != "" && t.spec().Values.CastsTruncate:
		if length, err := strconv.Atoi(e.Type.Params); err == nil && to.Kind == Text {
			return Of(Text, "substr("+t.convert(v, to, e.Span).SQL+", 1, "+strconv.Itoa(length)+")")
		}
		t.Engine.cannot(e.Span, "a cast to "+e.Type.String())
	case e.Try && t.Engine == Spark:
		tried := Value{SQL: "try_cast(" + v.SQL + " AS " + e.Type.String() + ")", Type: to}
		t.reportCast(e.Span, to.Kind, v, tried)
		return tried
	case e.Try && to.Kind == Int && v.Type.Kind == Text: // unlike CAST, it does not read past a point
		result := t.convert(v, to, e.Span)
		return Value{SQL: fill("CASE WHEN $1 NOT LIKE '%.%' THEN $2 END", v.SQL, result.SQL), Type: to}
	case e.Try && to.Kind == Int && v.Type.Kind.Numeric():
		low, high := integerRange(to.Size)
		return Value{SQL: fill("CASE WHEN $1 BETWEEN $2 AND $3 THEN $4 END", v.SQL, low, high, t.convert(v, to, e.Span).SQL), Type: to}
	}
	return t.convert(v, to, e.Span)
}

var plainNumber = regexp.MustCompile(`^-?\d*\.?(\d*)([eE][-+]?\d+)?$`)

func (t *Translator) literal(e *rel.Literal) Value {
	switch e.Kind {
	case ast.Null:
		return Of(Null, "NULL")
	case ast.Bool:
		return Of(Bool, strings.ToUpper(e.Value))
	case ast.Int, ast.Decimal:
		return t.number(e)
	case ast.String:
		return t.Engine.Text(e.Value)
	case ast.Date:
		return t.Engine.Convert(t.Engine.Text(e.Value), Type{Kind: Date}, e.Span)
	case ast.Timestamp:
		return t.Engine.Convert(t.Engine.Text(e.Value), Type{Kind: Timestamp}, e.Span)
	}
	t.Engine.cannot(e.Span, "a binary literal or DEFAULT")
	return Value{}
}

// Text is a constant string.
func (e Engine) Text(text string) Value {
	if e == Postgres {
		return Of(Text, "(CAST("+e.Quote(text)+` AS text) COLLATE "C")`)
	}
	return Of(Text, e.Quote(text))
}

func (t *Translator) number(e *rel.Literal) Value {
	parts, sql := plainNumber.FindStringSubmatch(e.Value), e.Value
	if strings.HasPrefix(sql, "-") {
		sql = "(" + sql + ")"
	}
	_, err := strconv.ParseInt(e.Value, 10, 64)
	switch {
	case parts == nil:
		t.Engine.cannot(e.Span, "the number "+e.Value)
	case err == nil && t.Engine == Postgres:
		return t.Engine.Plain(sql, Type{Kind: Int})
	case err == nil:
		return Of(Int, sql)
	case parts[2] != "":
		return t.Engine.Plain(sql, Type{Kind: Double})
	}
	return Value{SQL: sql, Type: Type{Kind: Decimal, Scale: len(parts[1])}}
}

// Unify converts values to the type that they share.
func (t *Translator) Unify(values []Value, at source.Span) ([]string, Type) {
	common := Type{Kind: Null}
	for _, v := range values {
		common = Common(common, v.Type)
	}
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = t.Engine.Convert(v, common, at).SQL
	}
	return texts, common
}

// testOf gives the whole test of one WHEN, which in a simple CASE is a comparison with the operand.
func testOf(e *rel.Case, when rel.Expr) rel.Expr {
	if e.Operand == nil {
		return when
	}
	return &rel.Operation{Span: when.Range(), Op: ast.OpEq, Args: []rel.Expr{e.Operand, when}}
}

func notTaken(test string) string { return "NOT coalesce(" + test + ", FALSE)" }

func (t *Translator) choice(e *rel.Case) Value {
	outer := t.guards
	defer func() { t.guards = outer }()
	var tests []string
	var results []Value
	for _, when := range e.Whens {
		sql := t.Condition(testOf(e, when.Condition))
		t.guards = append(t.guards, sql)
		tests, results = append(tests, sql), append(results, t.Expr(when.Result))
		t.guards[len(t.guards)-1] = notTaken(sql)
	}
	if e.Else != nil {
		results = append(results, t.Expr(e.Else))
	}
	texts, common := t.Unify(results, e.Span)
	for i, test := range tests {
		tests[i] = " WHEN " + test + " THEN " + texts[i]
	}
	sql := "CASE" + strings.Join(tests, "")
	if e.Else != nil {
		sql += " ELSE " + texts[len(tests)]
	}
	if common.Kind == Null {
		return Of(Null, "NULL")
	}
	return Value{SQL: sql + " END", Type: common}
}

var plainField = regexp.MustCompile(`^\.\w+$`)

// elementAt reads a list at a position that counts from 1 or, if it is negative, from the end. It reads a map at a key.
func (t *Translator) elementAt(get *rel.Get, key rel.Expr) Value {
	e, base := t.Engine, t.Expr(get.Base)
	switch {
	case e == Spark:
		return Value{SQL: "element_at(" + base.SQL + ", " + t.Expr(key).SQL + ")", Type: TypeOf(get.Type)}
	case base.Type.Kind == Other && !e.Native():
		byKey := *get
		byKey.Key = key
		return t.getEntry(&byKey, base, TypeOf(get.Type))
	case base.Type.Kind != Array || e.Native():
		e.cannot(get.Span, "this use of element_at")
	}
	size := e.pick("json_array_length($1)", "cardinality($1)", "")
	position := fill("CASE WHEN $2 > 0 THEN $2 - 1 WHEN $2 < 0 THEN "+size+" + $2 END", base.SQL, t.as(t.Expr(key), Int, get.Span).SQL)
	return Value{SQL: e.element(base.SQL, position), Type: Type{Kind: base.Type.Element, Scale: doubleDigits}}
}

func (t *Translator) get(e *rel.Get) Value {
	if position, ok := e.Key.(*rel.Call); ok && position.Def == function.ElementPosition {
		return t.elementAt(e, position.Args[0])
	}
	base, result := t.Expr(e.Base), TypeOf(e.Type)
	if base.Type.Kind == Array {
		result = Type{Kind: base.Type.Element}
	}
	switch {
	case t.Engine.Native() && e.Key != nil:
		return Value{SQL: base.SQL + "[" + t.Expr(e.Key).SQL + "]", Type: result}
	case t.Engine.Native() && plainField.MatchString(string(e.Path)):
		return Value{SQL: base.SQL + "." + t.Engine.Name(string(e.Path[1:])), Type: result}
	case base.Type.Kind == Other && !t.Engine.Native():
		return t.getEntry(e, base, result)
	case base.Type.Kind != Array || e.Key == nil:
		t.Engine.cannot(e.Span, "a read inside a map or a struct")
	}
	return Value{SQL: t.Engine.element(base.SQL, t.as(t.Expr(e.Key), Int, e.Span).SQL), Type: result}
}
