package pyeval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// levels are the infix operators, from the loosest to the tightest.
var levels = [...][]string{
	{"or"}, {"and"}, {"==", "!=", "<", "<=", ">", ">=", "in", "is"}, {">>", "&", "~"}, {"+", "-"}, {"*", "/", "//", "%"},
}

const comparisonLevel = 2

// operators works out a chain of the operators of one level, from left to right.
func (e *Evaluator) operators(c Code, level int) *Value {
	switch {
	case level == len(levels) || len(c.Tokens) < 2:
		return e.unary(c)
	case level == comparisonLevel && c.At(0) == "not":
		return e.not(e.Eval(c.From(1)), c)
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

func (e *Evaluator) not(v *Value, c Code) *Value {
	if truth, known := e.Truth(v); known {
		return NewBool(!truth)
	}
	return unknown(c)
}

func (e *Evaluator) comparison(c Code, at int) *Value {
	leftCode, rightCode := c.Cut(0, at), c.From(at+1)
	negated := c.At(at-1) == "not" || c.At(at) == "!="
	if c.At(at-1) == "not" {
		leftCode = c.Cut(0, at-1)
	} else if c.At(at) == "is" && c.At(at+1) == "not" {
		negated, rightCode = true, c.From(at+2)
	}
	left, right := e.Eval(leftCode), e.Eval(rightCode)
	truth, known := false, isFixed(left) && isFixed(right)
	switch op := c.At(at); op {
	case "is":
		test := strings.ToLower(rightCode.String())
		truth = test == "defined" || test == "none" && left.Is(None)
		known = !left.Is(Unknown) && (test == "defined" || test == "undefined" || test == "none")
	case "in":
		items, isList := e.items(right, c.Span())
		truth = slices.ContainsFunc(items, func(item *Value) bool { return isFixed(item) && e.compare(left, item) == 0 })
		known = isFixed(left) && isList && (truth || !slices.ContainsFunc(items, func(item *Value) bool { return !isFixed(item) }))
	default:
		order := e.compare(left, right)
		truth = order == 0 && strings.HasSuffix(op, "=") || order < 0 && op[0] == '<' || order > 0 && op[0] == '>'
	}
	if !known {
		return unknown(c)
	}
	return NewBool(truth != negated)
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
	case op == "%" && left.Is(String):
		return e.percentFormat(&left.Text, right)
	case op == "%" && left.Is(File) && right.Is(Dict):
		return left.With(right)
	case left.Is(Date) || left.Is(Duration):
		if moved := dateArithmetic(op, left, right); moved != nil {
			return moved
		}
	case op == "+" && left.Is(List) && right.Is(List):
		e.Env.Spend(vars.StepCost * (len(left.Items) + len(right.Items)))
		return left.With(right)
	case left.Is(Int) || right.Is(Int) && op != "~":
		if result := arithmetic(op, left, right); result != nil {
			return result
		}
	}
	if op != "~" && (op != "+" || !left.Is(String) && !right.Is(String)) {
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
	e.Env.Spend(b.Len())
	return NewString(b.Text())
}

// logical takes "unknown or default" for the default, as a branch's values give way to those that are known.
func (e *Evaluator) logical(isOr bool, left, right *Value, c Code) *Value {
	leftTruth, leftKnown := e.Truth(left)
	rightTruth, rightKnown := e.Truth(right)
	switch {
	case leftKnown && leftTruth == isOr:
		return left
	case leftKnown, rightKnown && rightTruth == isOr:
		return right
	}
	return unknown(c)
}

func arithmetic(op string, left, right *Value) *Value {
	x, xIsInt := left.AsInt()
	y, yIsInt := right.AsInt()
	switch {
	case !xIsInt || !yIsInt:
	case op == "+":
		return NewInt(x + y)
	case op == "-":
		return NewInt(x - y)
	case op == "*":
		return NewInt(x * y)
	case op == "//" && x >= 0 && y > 0:
		return NewInt(x / y)
	case op == "%" && x >= 0 && y > 0:
		return NewInt(x % y)
	}
	return nil
}

func dateArithmetic(op string, left, right *Value) *Value {
	result := *left
	if n, ok := right.AsInt(); ok && op == "*" && left.Is(Duration) && left.Int == 0 {
		result.Date.OffsetMonths *= n
		result.Date.OffsetDays *= n
		return &result
	}
	if !left.Is(Date) || !right.Is(Duration) || op != "+" && op != "-" {
		return nil
	}
	sign := 1
	if op == "-" {
		sign = -1
	}
	date, ok := rundate.Shift(left.Date, sign*right.Date.OffsetMonths, sign*right.Date.OffsetDays+rundate.Days(sign*right.Int))
	if !ok {
		return nil
	}
	result.Date = date
	return &result
}
