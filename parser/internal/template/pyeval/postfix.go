package pyeval

import (
	"strconv"

	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// postfix works out an atom with the attributes, subscripts, calls and filters after it.
func (e *Evaluator) postfix(c Code) *Value {
	value, i := e.atom(c)
	for i < len(c.Tokens) {
		method := i+1 < len(c.Tokens) && c.Tokens[i+1].Kind == Name
		switch {
		case c.At(i) == "(" && c.Tokens[i].Inside > 0:
			value, i = e.call(c, i, nil, value)
		case c.At(i) == "[" && c.Tokens[i].Inside > 0:
			end := i + c.Tokens[i].Inside + 1
			value, i = e.subscript(value, c.Cut(0, i), c.Group(i), c.Cut(0, end)), end
		case c.At(i) == "." && method && c.At(i+2) == "(" && c.Tokens[i+2].Inside > 0:
			function, _ := e.Scope.Get(c.Cut(0, i+2).String())
			value, i = e.call(c, i+2, value, function)
		case c.At(i) == "." && method:
			value, i = e.attribute(value, c.At(i+1), c.Cut(0, i+2)), i+2
		case c.At(i) == "|" && method && e.Jinja:
			value, i = e.filter(c, i+1, value)
		default:
			return unknown(c)
		}
	}
	return value
}

func (e *Evaluator) atom(c Code) (value *Value, next int) {
	first := c.Tokens[0]
	next = first.Inside + 1
	switch {
	case first.Kind == Quoted:
		var b text.Builder
		for next = 0; next < len(c.Tokens) && c.Tokens[next].Kind == Quoted; next++ {
			e.unquote(&b, c.Source, c.Tokens[next])
		}
		e.Env.Spend(b.Cost())
		return NewString(b.Text()), next
	case first.Kind == Number:
		if n, err := strconv.ParseInt(first.Text, 10, 32); err == nil {
			return NewInt(int(n)), 1
		}
		return NewString(c.Source.Slice(first.Start, first.Start+len(first.Text))), 1
	case first.Kind == Name && c.At(1) == "(":
		value, _ = e.Scope.Get(first.Text) // a variable named date does not hide the function
	case first.Kind == Name:
		value = e.Lookup(first.Text, c.Cut(0, 1).Span())
	case first.Inside == 0:
	case first.Text == "(":
		value = e.Eval(c.Group(0))
	case first.Text == "[":
		value = e.list(c.Group(0))
	default:
		value = e.dictionary(c.Group(0))
	}
	if value == nil {
		value = unknown(c.Cut(0, next))
	}
	return value, next
}

func (e *Evaluator) attribute(of *Value, name string, c Code) *Value {
	if value := e.Lookup(c.String(), c.Span()); value != nil {
		return value
	}
	if of.Is(Frame) && name == "write" || of.Is(Task) && name == "output" {
		return of
	}
	if value := of.Get(name); value != nil && (of.Is(Dict) || of.Is(Task)) {
		return value
	}
	if pattern := datefmt.OfUnit(name); pattern != "" && of.Is(Date) {
		return e.dateText(c.String(), of.Date, pattern, c.Span())
	}
	if of.Is(Duration) && name == "days" {
		return e.numberValue(of.Length.counts[inDays], c)
	}
	return &Value{Name: c.String(), Outside: of.Outside}
}

// entry reads a key of a dictionary, which may be one of parameters that the user has given a value.
func (e *Evaluator) entry(of *Value, path, key string, c Code) *Value {
	if value := e.Lookup(path+"."+key, c.Span()); value != nil {
		return value
	}
	if of.Is(Dict) {
		return of.Get(key)
	}
	if of.Is(Unknown) {
		return e.preferred(key, AirflowValue(e.Env, key, c.Span()), c.Span())
	}
	return nil
}

func (e *Evaluator) subscript(of *Value, base, index, c Code) *Value {
	if colon := index.Find(":"); colon >= 0 {
		return e.slice(of, e.Eval(index.Cut(0, colon)), e.Eval(index.From(colon+1)), c)
	}
	key := e.Eval(index)
	if of.Is(Task) { // a part of its result
		return of
	}
	if n, ok := key.AsInt(); ok && of.item(n) != nil {
		return of.item(n)
	}
	if isFixed(key) {
		name := e.Render(key, c.Span()).S
		if value := e.entry(of, base.String(), name, c); value != nil {
			return value
		}
		if key.Is(String) && of.Is(Unknown) {
			return &Value{Name: name, Outside: of.isOutside()}
		}
	}
	return unknown(c)
}

func (e *Evaluator) slice(of, from, to *Value, c Code) *Value {
	date, isDate := e.Env.DateOf(of.Str())
	length := len(of.Items) + len(of.Str())
	if isDate {
		length = len(date.Pattern)
	}
	bound := func(v *Value, missing int) (int, bool) {
		n, ok := v.AsInt()
		if v.Is(None) {
			return missing, true
		} else if n < 0 {
			n += length
		}
		return max(0, min(n, length)), ok
	}
	start, startKnown := bound(from, 0)
	end, endKnown := bound(to, length)
	switch {
	case !startKnown || !endKnown || start > end:
	case isDate:
		if part, ok := rundate.Slice(date, start, end); ok {
			return e.dateText(c.String(), part, part.Pattern, c.Span())
		}
	case of.Is(List):
		return &Value{Kind: List, Items: of.Items[start:end]}
	case of.Is(String) && !vars.HasMark(of.Text.S):
		return NewString(of.Text.Slice(start, end))
	}
	return unknown(c)
}

// Arguments works out the arguments in the parenthesis at open.
func (e *Evaluator) Arguments(c Code, open int) *Call {
	call, _ := e.arguments(c, open)
	return call
}

func (e *Evaluator) arguments(c Code, open int) (call *Call, next int) {
	next = open + c.Tokens[open].Inside + 1
	call = &Call{Method: c.At(open - 1), Named: &Value{Kind: Dict}, Span: c.Cut(0, next).Span()}
	args := c.Group(open).Split(",")
	if c.Group(open).Find("for") > 0 {
		args = []Code{c.Group(open)}
	}
	for _, arg := range args {
		switch {
		case arg.At(1) == "=":
			call.Named.Keys, call.Named.Items = append(call.Named.Keys, arg.At(0)), append(call.Named.Items, e.Eval(arg.From(2)))
		case arg.At(0) == "**":
			more := e.Eval(arg.From(1))
			name := call.Named.Name + more.Name
			if more.Is(Dict) {
				call.Named = call.Named.With(more)
			}
			call.Named.Name = name
		case arg.At(0) == "*":
			more := e.Eval(arg.From(1))
			call.Args = append(call.Args, more.Items...)
			if more.Is(Unknown) {
				call.Named.Name += "*" // so that no default is believed
			}
		default:
			call.Args = append(call.Args, e.Eval(arg))
		}
	}
	return call, next
}

func (e *Evaluator) call(c Code, open int, receiver, function *Value) (*Value, int) {
	call, next := e.arguments(c, open)
	call.Path, call.Receiver = c.Cut(0, open).String(), receiver
	whole := c.Cut(0, next)
	var result *Value
	switch {
	case function.Is(Function):
		result = function.Call(call)
	case receiver == nil || receiver.Is(Unknown):
		result = e.function(call, whole)
	default:
		result = e.method(call, whole)
	}
	if result == nil && !function.Is(Function) {
		result = e.OnCall(call)
	}
	if result == nil {
		result = unknown(whole)
	}
	return result, next
}

// filter applies the Jinja filter whose name is at i.
func (e *Evaluator) filter(c Code, i int, input *Value) (*Value, int) {
	call, next := &Call{Method: c.At(i), Named: &Value{Kind: Dict}, Span: c.Cut(0, i+1).Span()}, i+1
	if c.At(i+1) == "(" && c.Tokens[i+1].Inside > 0 {
		call, next = e.arguments(c, i+1)
	}
	whole := c.Cut(0, next)
	call.Receiver = input
	var result *Value
	switch call.Method {
	case "safe", "sqlsafe", "as_text", "as_number", "list", "indent", "trim", "bind", "inclause":
		result = input
	case "default", "d":
		result = input
		if input.Is(None) {
			result = call.Arg(0)
		} else if e.IsUnknown(input) {
			result = e.OrDefault(input, call.Arg(0))
		}
	case "string", "int", "length", "count":
		name := map[string]string{"string": "str", "int": "int", "length": "len", "count": "len"}[call.Method]
		result = e.function(&Call{Path: name, Method: name, Args: []*Value{input}, Span: call.Span}, whole)
	case "join":
		result = e.join(text.At(call.Arg(0).Str(), call.Span), input, call.Span)
	case "first":
		result = input.item(0)
	case "last":
		result = input.item(-1)
	case "format":
		if input.Is(String) {
			result = e.percentFormat(&input.Text, &Value{Kind: List, Items: call.Args})
		}
	default:
		result = e.method(call, whole)
	}
	if result == nil {
		result = unknown(whole)
	}
	return result, next
}
