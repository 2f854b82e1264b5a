package pyeval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// levels are the infix operators, from the loosest to the tightest.
var levels = [...][]string{
	{"or"}, {"and"}, {"==", "!=", "<", "<=", ">", ">=", "in", "is"}, {">>", "<<", "&", "~"}, {"+", "-"}, {"*", "/", "//", "%"},
}

const comparisonLevel = 2

// operators works out a chain of the operators of one level, from left to right.
func (e *Evaluator) operators(c Code, level int) *Value {
	switch {
	case level == len(levels) || len(c.Tokens) < 2:
		return e.unary(c)
	case level == comparisonLevel && c.At(0) == "not":
		return tested(e.Test(e.Eval(c.From(1))).Not(), c)
	}
	at := infix(c, 0, levels[level])
	if at == len(c.Tokens) {
		return e.operators(c, level+1)
	}
	if level == comparisonLevel {
		return e.comparison(c, at)
	}
	left := e.operators(c.Cut(0, at), level+1)
	for at < len(c.Tokens) {
		next := infix(c, at+1, levels[level])
		left, at = e.Binary(c.At(at), left, e.operators(c.Cut(at+1, next), level+1), c.Cut(0, next)), next
	}
	return left
}

// infix finds the next of some operators that has an operand before it, or the end.
func infix(c Code, from int, operators []string) int {
	for i := from; i < len(c.Tokens); i += 1 + c.Tokens[i].Inside {
		if i > from && slices.Contains(operators, c.Tokens[i].Text) && (c.Tokens[i-1].Kind != Symbol || strings.ContainsAny(c.At(i-1), ")]}")) {
			return i
		}
	}
	return len(c.Tokens)
}

func (e *Evaluator) unary(c Code) *Value {
	switch c.At(0) {
	case "":
		return unknown(c)
	case "-":
		return e.Binary("*", e.Eval(c.From(1)), NewInt(-1), c)
	case "+", "await":
		return e.Eval(c.From(1))
	}
	return e.postfix(c)
}

func (e *Evaluator) comparison(c Code, at int) *Value {
	leftCode, rightCode := c.Cut(0, at), c.From(at+1)
	negated := c.At(at-1) == "not"
	if negated {
		leftCode = c.Cut(0, at-1)
	} else if c.At(at) == "is" && c.At(at+1) == "not" {
		negated, rightCode = true, c.From(at+2)
	}
	rest := rundate.Decided(true)
	if next := infix(rightCode, 0, levels[comparisonLevel]); next < len(rightCode.Tokens) { // a <= b < c
		rest, rightCode = e.Test(e.Eval(rightCode)), rightCode.Cut(0, next)
	}
	left, right := e.Eval(leftCode), e.Eval(rightCode)
	test := rundate.Undecided
	switch op := c.At(at); op {
	case "is":
		word := strings.ToLower(rightCode.String())
		if !left.Is(Unknown) && e.Env.IsKnown(left.Str()) && (word == "defined" || word == "undefined" || word == "none") {
			test = rundate.Decided(word == "defined" || word == "none" && left.Is(None))
		}
	case "in":
		if items, isList := e.items(right, c.Span()); isList && right.Name == "" {
			test = rundate.Decided(false)
			for _, item := range items {
				test = test.Or(e.relation("=", left, item))
			}
		}
	default:
		test = e.relation(cmp.Or(map[string]string{"==": "=", "!=": "<>"}[op], op), left, right)
	}
	if negated {
		test = test.Not()
	}
	return tested(test.And(rest), c)
}

// relation compares two values with one of SQL's operators.
func (e *Evaluator) relation(op string, left, right *Value) rundate.Test {
	a, leftIsDate := e.Env.DateOf(left.Str())
	b, rightIsDate := e.Env.DateOf(right.Str())
	switch {
	case isFixed(left) && isFixed(right):
		return rundate.Ordered(op, e.compare(left, right))
	case left.Is(Date) && right.Is(Date):
		return compareDates(op, left, right)
	case leftIsDate && rightIsDate && a.Pattern == b.Pattern && len(a.Pattern) > 1:
		return rundate.CompareWritten(op, a, b)
	case leftIsDate && right.Is(String) && isFixed(right) && rundate.Written(a) != nil:
		return rundate.Compare(op, datefilter.Apply("concat", rundate.Written(a)), datefilter.Leaf(datefilter.Text, right.Str()))
	case left.Is(String) && isFixed(left):
		return rundate.Undecided
	}
	return rundate.Compare(op, e.number(left), e.number(right))
}

func isFixed(v *Value) bool {
	return v.Is(None) || v.Is(Bool) || v.Is(Int) || v.Is(String) && !vars.HasMark(v.Text.S)
}

func (e *Evaluator) compare(a, b *Value) int {
	x, xIsInt := a.AsInt()
	y, yIsInt := b.AsInt()
	if xIsInt && yIsInt {
		return cmp.Compare(x, y)
	}
	left, right := e.Render(a, a.Text.Whole()).S, e.Render(b, b.Text.Whole()).S
	if a.Is(Bool) || b.Is(Bool) {
		left, right = strings.ToLower(left), strings.ToLower(right)
	}
	return strings.Compare(left, right)
}

// Binary applies an infix operator other than a comparison. c is the whole expression.
func (e *Evaluator) Binary(op string, left, right *Value, c Code) *Value {
	switch {
	case op == "and" || op == "or":
		return e.logical(op == "or", left, right, c)
	case (op == ">>" || op == "<<") && e.OnShift != nil && !left.Is(Int) && !right.Is(Int):
		e.OnShift(left, right, op == ">>")
		return right
	case op == "|" && left.Is(Dict):
		return e.updated(left, right)
	case op == "%" && left.Is(String) && e.number(left) == nil:
		return e.percentFormat(&left.Text, right)
	case op == "%" && left.Is(File) && right.Is(Dict):
		return left.With(right)
	case op != "~" && (left.Is(Date) || left.Is(Duration) || right.Is(Duration)):
		return cmp.Or(e.dateArithmetic(op, left, right), unknown(c))
	case (op == "+" || op == "&") && left.Is(List) && right.Is(List):
		e.Env.Spend(vars.StepCost * (len(left.Items) + len(right.Items)))
		return left.With(right)
	case op != "~" && (op != "+" || e.isNumber(left) || e.isNumber(right)):
		if op == "%" {
			op = "mod"
		}
		if n := rundate.Arithmetic(op, e.number(left), e.number(right)); n != nil && op != "/" {
			return e.numberValue(n, c)
		}
	}
	if op != "~" && (op != "+" || !left.Is(String) && !right.Is(String) || left.Is(Int) || right.Is(Int)) {
		return unknown(c)
	}
	// What is not text has no place of its own, so it takes one beside the text.
	place := c.Span()
	if left.Is(String) {
		place.Start = max(place.Start, min(left.Text.Whole().End, place.End))
	} else if right.Is(String) {
		place.End = min(place.End, max(right.Text.Whole().Start, place.Start))
	}
	var b text.Builder
	b.Append(e.Render(left, place))
	b.Insert(e.Render(right, place), place)
	e.Env.Spend(b.Cost())
	return NewString(b.Text())
}

// isNumber reports whether + adds to a value, and does not join it.
func (e *Evaluator) isNumber(v *Value) bool {
	d, isDate := e.Env.DateOf(v.Str())
	return v.Is(Int) || isDate && d.Pattern == ""
}

// logical works out "or" and "and". After an unknown value, the other side is only one possibility.
func (e *Evaluator) logical(isOr bool, left, right *Value, c Code) *Value {
	test := e.Test(left)
	truth, known := test.Truth()
	switch {
	case known && truth == isOr:
		return left
	case known:
		return right
	case right.Is(Bool) || right.Is(Condition) || left.Is(Condition) && right.Is(Unknown):
		if isOr {
			return tested(test.Or(e.Test(right)), c)
		}
		return tested(test.And(e.Test(right)), c)
	case right.Is(Unknown):
		return &Value{Name: c.String(), Outside: left.isOutside() && right.isOutside()}
	case isOr && e.IsUnknown(left):
		return e.OrDefault(left, right)
	case e.Decide(c.String()):
		return right
	case !isOr:
		return NewBool(false)
	}
	return left
}
