package pyeval

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

func (e *Evaluator) unary(n *syntax.Node) *Value {
	if n.Name == "function" {
		return e.callee(n.Kids[0])
	}
	operand, c := e.Evaluate(n.Kids[0]), e.site(n)
	switch n.Name {
	case "(", "+", "value":
		return operand
	}
	if result := e.operate("unary "+n.Name, operand, nil, c); result != nil {
		return result
	}
	switch n.Name {
	case "not":
		return e.derived(tested(e.Test(operand).Not(), c), operand)
	case "-":
		return e.Binary("*", operand, NewInt(-1), c)
	}
	return e.unknownFrom(c, operand)
}

// derived lets a result that is not known have the rows of its operands.
func (e *Evaluator) derived(result *Value, operands ...*Value) *Value {
	if !result.Is(Unknown) {
		return result
	}
	if rows := e.RowsOf(operands...); rows != nil {
		return &Value{Name: result.Name, Outside: result.Outside, Object: result.Object, Rows: rows, date: result.date}
	}
	return result
}

func (v *Value) hasOperators() bool { return v != nil && v.Object != nil && v.Kind != Function }

// operate offers an operator to the Objects among its operands, or returns nil. right is nil for a prefix.
func (e *Evaluator) operate(op string, left, right *Value, c Site) *Value {
	if !left.hasOperators() && !right.hasOperators() {
		return nil
	}
	call := &Call{Path: op, Method: op, Receiver: left, Named: noKeywords, Span: c.span, Text: c.text}
	if right != nil {
		call.Args = []*Value{right}
	}
	if left.hasOperators() {
		if result := left.Object.Method(call); result != nil {
			return result
		}
	}
	if !right.hasOperators() {
		return nil
	}
	call.Receiver, call.Args, call.Reflected = right, []*Value{left}, true
	return right.Object.Method(call)
}

func (e *Evaluator) binary(n *syntax.Node) *Value {
	left := e.operand(n.Kids[0])
	var right *Value
	switch isNeeded, known := e.needsRight(n.Name, left).Truth(); {
	case !known:
		e.perhaps(func() { right = e.Evaluate(n.Kids[1]) })
	case isNeeded:
		right = e.Evaluate(n.Kids[1])
	default:
		return left
	}
	if word := strings.ToLower(n.Kids[1].Text); e.Jinja && strings.HasPrefix(n.Name, "is") {
		return tested(e.jinjaTest(left, word, n.Name == "is not"), e.site(n))
	}
	return e.Binary(n.Name, left, right, e.site(n))
}

// needsRight says when an operator works out its right operand.
func (e *Evaluator) needsRight(op string, left *Value) rundate.Test {
	switch {
	case op != "and" && op != "or" || left.Is(Hosted) && e.JVM:
		return rundate.Decided(true)
	case op == "or":
		return e.Test(left).Not()
	}
	return e.Test(left)
}

// perhaps runs work whose effects a program may or may not have. The expressions of a template have none.
func (e *Evaluator) perhaps(work func()) {
	if e.Program == nil {
		work()
	} else {
		e.Scope.Perhaps(work)
	}
}

func (e *Evaluator) jinjaTest(v *Value, word string, negated bool) rundate.Test {
	if v.Is(Unknown) || !e.Env.IsKnown(v.Str()) || word != "defined" && word != "undefined" && word != "none" {
		return rundate.Undecided
	}
	return rundate.Decided((word == "defined" || word == "none" && v.Is(None)) != negated)
}

// comparisons gives SQL's spelling of each.
var comparisons = map[string]string{"==": "=", "!=": "<>", "<": "<", "<=": "<=", ">": ">", ">=": ">=", "is": "=", "is not": "<>"}

// contains says when a collection or a string holds a value.
func (e *Evaluator) contains(holder, item *Value) rundate.Test {
	if holder.Is(String) && item.Is(String) && isFixed(item) {
		found := strings.Contains(holder.Str(), item.Str()) && !vars.MayCutMark(holder.Str(), item.Str())
		if found || isFixed(holder) {
			return rundate.Decided(found)
		}
	}
	if holder.Is(Hosted) {
		if answer := holder.Object.Method((&Call{}).Send(holder, "__contains__", item)); answer != nil {
			return e.Test(answer)
		}
	}
	if holder.Is(Dict) && holder.Name == "" && item.Is(String) && isFixed(item) && len(holder.Keys) > longLiteral { // too many to compare one by one
		e.Env.Spend(len(holder.Keys))
		if found := e.Current(holder).Get(item.Str()); !found.Has(Many) {
			return rundate.Decided(found != nil)
		}
	}
	items, known := e.Items(holder, source.Span{})
	if !known || holder.Is(String) {
		return rundate.Undecided
	}
	const comparisonsPerStep = 8
	e.Env.Spend(len(items))
	e.steps += len(items) / comparisonsPerStep
	test := rundate.Decided(false)
	for _, other := range items {
		equal := e.relation("=", item, other)
		if other.Has(Many) {
			equal = equal.And(rundate.Undecided)
		}
		test = test.Or(equal)
	}
	return test
}

// isSubset says when a collection holds all the items of a list.
func (e *Evaluator) isSubset(list, holder *Value) rundate.Test {
	return e.Test(e.kept(list, func(item *Value) rundate.Test { return e.contains(holder, item).Not() })).Not()
}

// Equal says when two values are equal.
func (e *Evaluator) Equal(a, b *Value) rundate.Test { return e.relation("=", a, b) }

// equalWholes compares two values of which one is None, an Object or a collection.
func (e *Evaluator) equalWholes(a, b *Value) rundate.Test {
	switch {
	case a.Is(Unknown) || b.Is(Unknown) || !e.Env.IsKnown(a.Str()+b.Str()):
		return rundate.Undecided
	case a.Kind != b.Kind && (a.Is(None) || b.Is(None)):
		return rundate.Decided(false)
	case a.Is(Hosted) && a.Object == b.Object:
		return rundate.Decided(true)
	case a.Has(Unique) && b.Has(Unique):
		return e.isSubset(a, b).And(e.isSubset(b, a))
	case !a.IsCounted() || !b.IsCounted() || a.Has(Unique) || b.Has(Unique):
		return rundate.Undecided
	}
	e.Enter()
	defer e.Leave()
	test := rundate.Decided(len(a.Items) == len(b.Items))
	for i := range min(len(a.Items), len(b.Items)) {
		test = test.And(e.relation("=", a.Items[i], b.Items[i]))
	}
	return test
}

// relation compares two values with one of SQL's operators.
func (e *Evaluator) relation(op string, left, right *Value) rundate.Test {
	a, leftIsDate := e.Env.DateOf(left.Str())
	b, rightIsDate := e.Env.DateOf(right.Str())
	switch {
	case isFixed(left) && isFixed(right):
		return rundate.Ordered(op, e.compare(left, right))
	case op == "<=" && left.Has(Unique):
		return e.isSubset(left, right)
	case op == ">=" && right.Has(Unique):
		return e.isSubset(right, left)
	case op == "<>" && (isWhole(left) || isWhole(right)):
		return e.relation("=", left, right).Not()
	case op == "=" && (isWhole(left) || isWhole(right)):
		if equal := e.operate("equals", left, right, Site{}); equal != nil {
			return e.Test(equal)
		}
		return e.equalWholes(left, right)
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

func isWhole(v *Value) bool { return v.Is(None) || v.Is(Hosted) || v.Is(List) || v.Is(Dict) }

// IsFixed reports whether a value is a constant.
func (v *Value) IsFixed() bool { return isFixed(v) }

func isFixed(v *Value) bool {
	return v.Is(None) || v.Is(Bool) || v.Is(Int) || v.Is(String) && !vars.HasMark(v.Text.S)
}

func (e *Evaluator) compare(a, b *Value) int {
	x, xIsInt := a.AsInt()
	y, yIsInt := b.AsInt()
	if xIsInt && yIsInt {
		return cmp.Compare(x, y)
	}
	if x, y, ok := fractions(a, b); ok {
		return cmp.Compare(x, y)
	}
	left, right := e.Render(a, a.Text.Whole()).S, e.Render(b, b.Text.Whole()).S
	if a.Is(Bool) || b.Is(Bool) {
		left, right = strings.ToLower(left), strings.ToLower(right)
	}
	return strings.Compare(left, right)
}

// Binary applies an infix operator. c is the whole expression.
func (e *Evaluator) Binary(op string, left, right *Value, c Site) *Value {
	if left.Is(Never) || right.Is(Never) {
		return &Value{Kind: Never}
	}
	if isLogical := op == "and" || op == "or"; e.JVM || !isLogical {
		if result := e.operate(op, left, right, c); result != nil {
			return result
		}
	}
	switch {
	case comparisons[op] != "":
		return e.derived(tested(e.relation(comparisons[op], left, right), c), left, right)
	case op == "in":
		return e.derived(tested(e.contains(right, left), c), left, right)
	case op == "not in":
		return e.derived(tested(e.contains(right, left).Not(), c), left, right)
	case op == "+" && e.JVM && (e.isText(left) || e.isText(right)):
		op = "~"
	case op == "/" && e.JVM && left.Is(Int) && right.Is(Int):
		op = "//"
	}
	if result := e.collectionOperator(op, left, right, c); result != nil {
		return result
	}
	if result := fractionOperator(op, left, right, c); result != nil {
		return result
	}
	return e.derived(e.arithmetic(op, left, right, c), left, right)
}

func (e *Evaluator) isText(v *Value) bool { return v.Is(String) && !v.Has(Numeric) && !e.isNumber(v) }

// fractions reads two numbers, of which one at least is not an Int.
func fractions(a, b *Value) (x, y float64, ok bool) {
	read := func(v *Value) (float64, bool) {
		if !v.Has(Numeric) {
			return float64(v.Int), v.Is(Int)
		}
		n, err := strconv.ParseFloat(v.Str(), 64)
		return n, err == nil
	}
	x, xIsNumber := read(a)
	y, yIsNumber := read(b)
	return x, y, xIsNumber && yIsNumber
}

// fractionOperator does the arithmetic that whole numbers do not, or returns nil.
func fractionOperator(op string, left, right *Value, c Site) *Value {
	x, y, ok := fractions(left, right)
	if !ok || left.Is(Int) && right.Is(Int) && op != "/" && op != "**" {
		return nil
	}
	result, known := map[string]float64{"+": x + y, "-": x - y, "*": x * y, "/": x / y, "**": math.Pow(x, y)}[op]
	if !known || math.IsNaN(result) || math.IsInf(result, 0) {
		return nil
	}
	return NewString(text.At(strconv.FormatFloat(result, 'f', -1, 64), c.span)).WithTraits(Numeric)
}

// arithmetic applies an operator to numbers, dates and strings.
func (e *Evaluator) arithmetic(op string, left, right *Value, c Site) *Value {
	switch {
	case op == "and" || op == "or":
		return e.logical(op == "or", left, right, c)
	case (op == ">>" || op == "<<") && e.OnShift != nil && !left.Is(Int) && !right.Is(Int):
		e.OnShift(left, right, op == ">>")
		return right
	case op == "/" && !e.JVM && !e.Jinja && e.isText(right) && e.number(right) == nil && !e.IsUnknown(right) && (left.Is(Unknown) || e.isText(left)): // of pathlib
		return NewString(text.Join(e.Render(left, c.span), text.At("/", c.span), right.Text))
	case op == "|" && left.Is(Dict):
		return e.Updated(left, right)
	case op == "%" && left.Is(String) && e.number(left) == nil:
		return e.percentFormat(&left.Text, right)
	case op == "%" && left.Is(File) && right.Is(Dict):
		return left.With(right)
	case op != "~" && (left.Is(Date) || left.Is(Duration) || right.Is(Duration)):
		return cmp.Or(e.dateArithmetic(op, left, right), e.estimateShift(unknown(c), op, left, right))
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
func (e *Evaluator) logical(isOr bool, left, right *Value, c Site) *Value {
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
