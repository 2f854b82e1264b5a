package sqlgen

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

func (t *Translator) operation(e *rel.Operation) Value {
	switch e.Op {
	case ast.OpAnd, ast.OpOr:
		tests := make([]string, len(e.Args))
		for i, arg := range e.Args {
			tests[i] = t.Condition(arg)
		}
		return Of(Bool, chain(tests, " "+strings.ToUpper(string(e.Op))+" "))
	case ast.OpNot:
		return Of(Bool, "(NOT "+t.Condition(e.Args[0])+")")
	case ast.OpXor:
		return Of(Bool, "("+t.Condition(e.Args[0])+" <> "+t.Condition(e.Args[1])+")")
	case ast.OpIsTrue:
		return Of(Bool, "coalesce("+t.Condition(e.Args[0])+", FALSE)")
	case ast.OpIsFalse:
		return Of(Bool, "coalesce(NOT "+t.Condition(e.Args[0])+", FALSE)")
	case ast.OpIsNull:
		return Of(Bool, "("+t.Expr(e.Args[0]).SQL+" IS NULL)")
	case ast.OpEq, ast.OpNe, ast.OpLt, ast.OpLe, ast.OpGt, ast.OpGe, ast.OpNullSafeEq:
		return Of(Bool, t.Compare(t.compared(e.Args[0]), e.Op, t.compared(e.Args[1]), e.Span))
	case ast.OpBetween:
		v := []Value{t.compared(e.Args[0]), t.compared(e.Args[1]), t.compared(e.Args[2])}
		return Of(Bool, All(t.Compare(v[0], ast.OpGe, v[1], e.Span), t.Compare(v[0], ast.OpLe, v[2], e.Span)))
	case ast.OpIn:
		return t.in(e)
	case ast.OpLike, ast.OpILike:
		return t.like(e)
	case ast.OpRLike:
		return t.call(rel.NewCall(e.Span, function.RLike, e.Args...))
	case ast.OpConcat:
		return t.call(rel.NewCall(e.Span, function.Concat, e.Args...))
	case ast.OpNeg:
		v := t.Number(t.Expr(e.Args[0]), e.Span)
		return Value{SQL: "(- " + v.SQL + ")", Type: v.Type}
	case ast.OpAdd, ast.OpSub, ast.OpMul, ast.OpDiv, ast.OpMod, ast.OpIntDiv:
		if interval, ok := e.Args[1].(*rel.Interval); ok && (e.Op == ast.OpAdd || e.Op == ast.OpSub) {
			return t.shift(t.Expr(e.Args[0]), e.Op, interval)
		}
		a, b := t.Expr(e.Args[0]), t.Expr(e.Args[1])
		if date, isDate := t.addDays(a, e, b); isDate {
			return date
		}
		a, b = t.Number(a, e.Span), t.Number(b, e.Span)
		if divides(e) {
			t.report(Failure{At: e.Span, Value: a}, b.SQL+" = 0")
		}
		return t.arithmetic(a, e.Op, b)
	case ast.OpBitAnd, ast.OpBitOr:
		return Of(Int, "("+t.as(t.Expr(e.Args[0]), Int, e.Span).SQL+" "+string(e.Op)+" "+t.as(t.Expr(e.Args[1]), Int, e.Span).SQL+")")
	case ast.OpRow:
		t.Engine.cannot(e.Span, "a comparison of rows")
	}
	t.Engine.cannot(e.Span, "the operator "+strings.ToUpper(string(e.Op)))
	return Value{}
}

// divides reports whether an operation has a divisor that may be zero.
func divides(e *rel.Operation) bool {
	literal, constant := e.Args[1].(*rel.Literal)
	return (e.Op == ast.OpDiv || e.Op == ast.OpMod || e.Op == ast.OpIntDiv) && (!constant || strings.Trim(literal.Value, "0.") == "")
}

// mostHoisted is how many constants SQLite is left to move out of its loops. It looks
// for each among all the earlier ones, which takes seconds for a generated list of ORs.
const mostHoisted = 1000

// compared translates one side of a comparison.
func (t *Translator) compared(e rel.Expr) Value {
	v := t.Expr(e)
	if _, constant := e.(*rel.Literal); constant && t.Engine == SQLite && v.Type.Kind >= Int && v.Type.Kind <= Text {
		t.constants++
		if t.constants > mostHoisted {
			v.SQL = "ifnull(" + v.SQL + ",random())" // never called, but no longer a constant
		}
	}
	return v
}

// Comparable converts two values to the type in which they are compared.
func (t *Translator) Comparable(a, b Value, at source.Span) (Value, Value) {
	low, high := min(a.Type.Kind, b.Type.Kind), max(a.Type.Kind, b.Type.Kind)
	to := high
	switch {
	case low == Null && high == Null:
		to = Int
	case low == Null:
		common := Common(a.Type, b.Type)
		return t.Engine.Convert(a, common, at), t.Engine.Convert(b, common, at)
	case low == high || low == Unknown:
		return a, b
	case low.Numeric() && high.Numeric():
		if t.Engine != Postgres { // which hashes ARRAY[x] only for equal types
			return a, b
		}
	case high == Text && (low == Bool || low == Int && t.spec().Values.TextBecomesInteger):
		to = low
	case high == Text:
		to = Double
	case low < Text && high > Text:
		Refuse(at, "%s cannot be compared with %s", a.Type.Kind, b.Type.Kind)
	}
	return t.as(a, to, at), t.as(b, to, at)
}

// Compare writes a comparison.
func (t *Translator) Compare(a Value, op ast.Op, b Value, at source.Span) string {
	a, b = t.Comparable(a, b, at)
	if op == ast.OpNullSafeEq {
		return t.Engine.Same(a.SQL, b.SQL)
	}
	return "(" + a.SQL + " " + string(op) + " " + b.SQL + ")"
}

func (t *Translator) in(e *rel.Operation) Value {
	if row, ok := e.Args[0].(*rel.Operation); ok && row.Op == ast.OpRow {
		t.Engine.cannot(e.Span, "a comparison of rows")
	}
	values := t.list(e.Args)
	if t.spec().Values.ListsCompareAsText {
		if slices.ContainsFunc(values, func(v Value) bool { return v.Type.Kind.Numeric() }) {
			texts, _ := t.Unify(values, e.Span)
			return Of(Bool, "("+texts[0]+" IN ("+strings.Join(texts[1:], ", ")+"))")
		}
	}
	// Items that convert the value alike share one list.
	var forms []string
	items := map[string][]string{}
	for _, item := range values[1:] {
		value, item := t.Comparable(values[0], item, e.Span)
		if items[value.SQL] == nil {
			forms = append(forms, value.SQL)
		}
		items[value.SQL] = append(items[value.SQL], item.SQL)
	}
	for i, form := range forms {
		forms[i] = "(" + form + " IN (" + strings.Join(items[form], ", ") + "))"
	}
	return Of(Bool, Any(forms...))
}

// Number converts the operand of arithmetic.
func (t *Translator) Number(v Value, at source.Span) Value {
	switch kind := v.Type.Kind; {
	case kind == Text:
		return t.as(v, Double, at)
	case kind == Null || kind == Bool:
		return t.as(v, Int, at)
	case kind > Text:
		t.Engine.cannot(at, "arithmetic on a "+kind.String())
	}
	return v
}

func (t *Translator) arithmetic(a Value, op ast.Op, b Value) Value {
	e, result := t.Engine, Common(a.Type, b.Type)
	result.Size = 0
	template := "($1 " + string(op) + " $2)"
	switch op {
	case ast.OpMul:
		if result.Kind == Decimal {
			result.Scale = a.Type.Scale + b.Type.Scale
		}
	case ast.OpDiv:
		result = Type{Kind: Double}
		template = e.pick("(CAST($1 AS REAL) / $2)", "(CAST($1 AS double precision) / NULLIF($2, 0))", "CAST($1 / $2 AS DOUBLE)")
	case ast.OpIntDiv:
		result = Type{Kind: Int}
		template = e.pick("CAST($1 / $2 AS INTEGER)", "CAST(div(CAST($1 AS numeric), NULLIF(CAST($2 AS numeric), 0)) AS bigint)", "($1 DIV $2)")
	case ast.OpMod:
		template = e.pick("($1 % $2)", "($1 % NULLIF($2, 0))", "($1 % $2)")
		if result.Kind != Int {
			template = e.pick("($1 - $2 * CAST(round(CAST($1 AS REAL) / $2, 12) AS INTEGER))", "($1 - $2 * trunc($1 / NULLIF($2, 0)))", template)
		}
	}
	return e.exact(Value{SQL: fill(template, a.SQL, b.SQL), Type: result})
}

func (t *Translator) like(e *rel.Operation) Value {
	engine := t.Engine
	text, pattern := t.as(t.Expr(e.Args[0]), Text, e.Span).SQL, t.as(t.Expr(e.Args[1]), Text, e.Span).SQL
	escape := `\`
	if len(e.Args) > 2 {
		escape = t.constant(e.Args[2], "the ESCAPE of LIKE")
	}
	folded := e.Op == ast.OpILike || t.spec().Values.Collations
	if folded {
		lower := functions["lower"][0].template(engine)
		text, pattern = fill(lower, text), fill(lower, pattern)
	}
	literal, constant := e.Args[1].(*rel.Literal)
	switch {
	case engine == SQLite && constant && !folded && literal.Kind == ast.String:
		return Of(Bool, "("+text+" GLOB "+engine.Quote(glob(literal.Value, escape))+")")
	case engine == SQLite: // its own LIKE ignores case
		return Of(Bool, "("+text+" GLOB hive_glob("+pattern+", "+engine.Quote(escape)+"))")
	case escape == `\`:
		return Of(Bool, "("+text+" LIKE "+pattern+")")
	case engine == Hive:
		engine.cannot(e.Span, "LIKE with ESCAPE")
	}
	return Of(Bool, "("+text+" LIKE "+pattern+" ESCAPE "+engine.Quote(escape)+")")
}

// glob rewrites a pattern of LIKE for SQLite's GLOB.
func glob(pattern, escape string) string {
	var out strings.Builder
	escaped := false
	for _, r := range pattern {
		switch {
		case !escaped && string(r) == escape:
			escaped = true
			continue
		case !escaped && r == '%':
			out.WriteByte('*')
		case !escaped && r == '_':
			out.WriteByte('?')
		case r == '*' || r == '?' || r == '[':
			out.WriteString("[" + string(r) + "]")
		default:
			out.WriteRune(r)
		}
		escaped = false
	}
	return out.String()
}

func (t *Translator) constant(e rel.Expr, role string) string {
	literal, ok := e.(*rel.Literal)
	if !ok || literal.Kind == ast.Null {
		Refuse(e.Range(), "%s must be a constant on %s", role, t.Engine.Title())
	}
	return literal.Value
}

// javaOnly finds what PostgreSQL would read otherwise than Java.
var javaOnly = regexp.MustCompile(`\\[bBpPQEzZhHRvVAG]|\(\?[^:]|[*+?}][+?]|&&|\[:`)

// checkPattern refuses a regular expression unless the engine reads it as Java does.
func (t *Translator) checkPattern(e rel.Expr) {
	pattern := t.constant(e, "a regular expression")
	_, err := regexp.Compile(pattern)
	if err != nil || strings.Contains(pattern, "&&") || t.Engine == Postgres && javaOnly.MatchString(pattern) {
		t.Engine.cannot(e.Range(), "the regular expression "+pattern)
	}
}
