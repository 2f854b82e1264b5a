package macro

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

func (r *Renderer) operate(operator string, left, right Value) Value {
	switch operator {
	case "~":
		return r.join([]Value{left, right}, "")
	case "==":
		return equal(left, right)
	case "!=":
		return not(equal(left, right))
	case "in":
		return r.contains(right, left)
	case "not in":
		return not(r.contains(right, left))
	case "<", "<=", ">", ">=":
		if isVague(left) || isVague(right) {
			return nil
		}
		order := Compare(left, right)
		return Bool(order < 0 && operator[0] == '<' || order > 0 && operator[0] == '>' || order == 0 && len(operator) == 2)
	}
	if result := arithmetic(operator, left, right); result != nil {
		return result
	}
	if result := dateArithmetic(operator, left, right); result != nil {
		return result
	}
	if result := r.runDateArithmetic(operator, left, right); result != nil {
		return result
	}
	return r.sequenceOperation(operator, left, right)
}

func asFloat(v Value) (float64, bool) {
	switch v := v.(type) {
	case Int:
		return float64(v), true
	case Float:
		return float64(v), true
	case Bool:
		if v {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

func arithmetic(operator string, left, right Value) Value {
	x, leftIsNumber := asFloat(left)
	y, rightIsNumber := asFloat(right)
	if !leftIsNumber || !rightIsNumber {
		return nil
	}
	var result float64
	switch operator {
	case "+":
		result = x + y
	case "-":
		result = x - y
	case "*":
		result = x * y
	case "/":
		result = x / y
	case "//":
		result = math.Floor(x / y)
	case "%":
		result = x - y*math.Floor(x/y)
	case "**":
		result = math.Pow(x, y)
	}
	_, leftIsFloat := left.(Float)
	_, rightIsFloat := right.(Float)
	const largestExact = 1 << 53
	switch {
	case math.IsNaN(result) || math.Abs(result) > largestExact:
		return nil
	case leftIsFloat || rightIsFloat || operator == "/" || result != math.Trunc(result):
		return Float(result)
	}
	return Int(result)
}

func (r *Renderer) sequenceOperation(operator string, left, right Value) Value {
	text, leftIsText := left.(String)
	list, leftIsList := left.(*List)
	_, rightIsText := right.(String)
	_, rightIsList := right.(*List)
	_, leftIsInt := left.(Int)
	times, rightIsInt := right.(Int)
	count := max(0, min(int(times), maxSteps*bytesPerStep))
	switch {
	case operator == "+" && (leftIsText || rightIsText):
		return r.operate("~", left, right)
	case operator == "+" && (leftIsList || rightIsList):
		return &List{Items: slices.Concat(r.items(left), r.items(right)), Tuple: leftIsList && list.Tuple}
	case operator == "*" && leftIsInt && !rightIsInt:
		return r.sequenceOperation(operator, right, left)
	case operator == "*" && leftIsText && rightIsInt:
		r.Spend(len(text) * count)
		return String(strings.Repeat(string(text), count))
	case operator == "*" && leftIsList && rightIsInt:
		r.Spend(len(list.Items) * count * bytesPerStep)
		return NewList(slices.Repeat(list.Items, count)...)
	case operator == "%" && leftIsText:
		return r.percentFormat(string(text), right)
	}
	return nil
}

// equal gives a Bool, or nil if that cannot be told.
func equal(a, b Value) Value {
	if isVague(a) || isVague(b) {
		return nil
	}
	x, aIsNumber := asFloat(a)
	y, bIsNumber := asFloat(b)
	if aIsNumber || bIsNumber {
		return Bool(aIsNumber && bIsNumber && x == y)
	}
	_, aIsUndefined := a.(Undefined)
	_, bIsUndefined := b.(Undefined)
	_, aIsText := a.(String)
	_, bIsText := b.(String)
	return Bool(aIsUndefined == bIsUndefined && aIsText == bIsText && a.String() == b.String())
}

// Compare orders numbers by size, lists by their items, and all else by its text.
func Compare(a, b Value) int {
	x, aIsNumber := asFloat(a)
	y, bIsNumber := asFloat(b)
	first, aIsList := a.(*List)
	second, bIsList := b.(*List)
	switch {
	case aIsNumber && bIsNumber:
		return cmp.Compare(x, y)
	case aIsList && bIsList && repr(a) != repr(b): // repr refuses a list that holds itself
		return slices.CompareFunc(first.Items, second.Items, Compare)
	}
	return strings.Compare(a.String(), b.String())
}

// contains gives a Bool, or nil if that cannot be told.
func (r *Renderer) contains(collection, wanted Value) Value {
	found, sure := false, !isVague(wanted) && !isVague(collection)
	switch collection := collection.(type) {
	case String:
		r.Spend(len(collection))
		found = strings.Contains(string(collection), wanted.String())
	case *Dict:
		found, sure = collection.Get(keyOf(wanted)) != nil, sure && !collection.Open
	case *List:
		for _, item := range r.items(collection) {
			same := equal(item, wanted)
			found, sure = found || IsTrue(same), sure && same != nil
		}
		sure = sure || len(collection.Items) == 0
	case Object:
		found = collection.Attribute(wanted.String()) != nil
	}
	if !found && !sure {
		return nil
	}
	return Bool(found)
}

func (r *Renderer) join(items []Value, separator string) String {
	var b strings.Builder
	for i, item := range items {
		if i > 0 {
			b.WriteString(separator)
		}
		text := item.String()
		r.Spend(len(text) + len(separator))
		b.WriteString(text)
	}
	return String(b.String())
}

var testOperators = map[string]string{
	"eq": "==", "equalto": "==", "ne": "!=", "lt": "<", "lessthan": "<", "le": "<=", "gt": ">", "greaterthan": ">", "ge": ">=",
}

// test applies one of Jinja's tests. A value that is not known is taken to exist.
func (r *Renderer) test(name string, v Value, a Args) Value {
	other := Or(a.At(0), None{})
	if operator := cmp.Or(testOperators[name], name); slices.Contains(comparisons, operator) {
		return r.operate(operator, v, other)
	}
	if name == "defined" || name == "undefined" {
		return Bool(is[Undefined](v) == (name == "undefined"))
	}
	if is[Unknown](v) {
		return nil
	}
	switch name {
	case "none":
		return Bool(is[None](v))
	case "string":
		return Bool(is[String](v))
	case "boolean":
		return Bool(is[Bool](v))
	case "true", "false":
		return Bool(is[Bool](v) && IsTrue(v) == (name == "true"))
	case "integer":
		return Bool(is[Int](v))
	case "float":
		return Bool(is[Float](v))
	case "number":
		return Bool(is[Int](v) || is[Float](v) || is[Bool](v))
	case "mapping":
		return Bool(is[*Dict](v) || is[Object](v))
	case "iterable", "sequence":
		return Bool(is[String](v) || is[*List](v) || is[*Dict](v) || is[Undefined](v))
	case "callable":
		return Bool(is[Function](v) || is[*Callable](v))
	case "sameas":
		return Bool(is[Bool](v) == is[Bool](other) && IsTrue(equal(v, other)))
	case "divisibleby":
		return not(arithmetic("%", v, other))
	case "even":
		return not(arithmetic("%", v, Int(2)))
	case "odd":
		return not(not(arithmetic("%", v, Int(2))))
	case "lower", "upper":
		return r.method(v.String(), "is"+name, Args{})
	}
	return nil
}

func is[T Value](v Value) bool {
	_, ok := v.(T)
	return ok
}
