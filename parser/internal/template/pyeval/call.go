package pyeval

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// Arguments works out those of a Call or a Filter. Any other node has none.
func (e *Evaluator) Arguments(n *syntax.Node) *Call { return e.argumentsFor(n, nil) }

// Deferring is an Object that may take arguments by name, as Scala's functions can.
type Deferring interface {
	Object
	// Defer gives the argument at a position of a method or of Apply, as an Implicit function. It returns nil if its value is wanted.
	Defer(method string, position int, argument *syntax.Node) *Value
}

// argument works out one for a method of a callee, which may be nil.
func (e *Evaluator) argument(n *syntax.Node, position int, callee *Value, method string) *Value {
	if deferring, ok := As[Deferring](callee); ok && e.JVM {
		if deferred := deferring.Defer(method, position, n); deferred != nil {
			return deferred
		}
	}
	return e.Evaluate(n)
}

// argumentsFor is Arguments for the function or the receiver that is to get them, which may be nil.
func (e *Evaluator) argumentsFor(n *syntax.Node, callee *Value) *Call {
	c := e.site(n)
	call := &Call{Named: noKeywords, Span: c.span, Text: c.text, Constructs: n.Name == syntax.Constructor}
	if !n.Is(syntax.Call) && !n.Is(syntax.Filter) {
		return call
	}
	call.Types = n.Kids[0].Types
	method := Apply
	if n.Kids[0].Is(syntax.Attribute) {
		method = n.Kids[0].Name
	}
	for _, arg := range n.Kids[1:] {
		if call.Named == noKeywords && (arg.Is(syntax.Keyword) || arg.Is(syntax.Spread)) {
			call.Named = &Value{Kind: Dict}
		}
		switch {
		case arg.Is(syntax.Keyword):
			call.Named.Keys, call.Named.Items = append(call.Named.Keys, arg.Name), append(call.Named.Items, e.Evaluate(arg.Kids[0]))
		case arg.Is(syntax.Spread) && arg.Has(syntax.Keywords):
			more := e.Evaluate(arg.Kids[0])
			name := call.Named.Name + more.Name
			if !more.Is(Dict) {
				more = &Value{Kind: Dict, Rows: e.RowsOf(more)}
			}
			call.Named = call.Named.With(more)
			if call.Named.Rows != nil {
				name = cmp.Or(name, "more")
			}
			call.Named.Name = name
		case arg.Is(syntax.Spread):
			call.Args = append(call.Args, e.Spread(e.Evaluate(arg.Kids[0]), c.span)...)
		default:
			call.Args = append(call.Args, e.argument(arg, len(call.Args), callee, method))
		}
	}
	return call
}

// callee works out what is to be called, without calling it as Scala would.
func (e *Evaluator) callee(n *syntax.Node) *Value {
	switch n.Kind {
	case syntax.Name:
		return cmp.Or(e.variable(n.Name, e.Span(n), true), &Value{Name: n.Name})
	case syntax.Attribute:
		read := e.Arguments(n)
		read.Path, read.Method, read.Receiver = n.Text, n.Name, e.operand(n.Kids[0])
		if read.Receiver.Is(Unknown) {
			return e.attribute(read.Receiver, n.Name, e.site(n))
		}
		return e.BoundMethod(read)
	}
	return e.evaluate(n)
}

func (e *Evaluator) call(n *syntax.Node) *Value {
	target := n.Kids[0]
	if !target.Is(syntax.Attribute) {
		function := e.callee(target)
		call := e.argumentsFor(n, function)
		call.Path, call.Method = target.Text, target.Name
		if target.Is(syntax.Name) && (function.Is(Unknown) && function.Library == "" && !function.Has(Bare) || !e.isCallable(function)) {
			function = &Value{Name: target.Name, Rows: function.Rows, Call: function.Call} // a variable named date does not hide the function
		}
		return e.Apply(function, call)
	}
	receiver := e.operand(target.Kids[0])
	call := e.argumentsFor(n, receiver)
	call.Path, call.Method, call.Receiver = e.site(target).text, target.Name, receiver
	if receiver.Is(Unknown) {
		if function, _ := e.Scope.Get(call.Path); function.Is(Function) {
			return e.Apply(function, call)
		}
	}
	if fillers[call.Method] {
		e.absorb(target.Kids[0], receiver, call.Args...)
	}
	return e.Send(call)
}

var fillers = map[string]bool{"append": true, "extend": true, "add": true, "update": true, "put": true, "insert": true}

// Fills reports whether a method is one that puts its arguments into a collection.
func Fills(method string) bool { return fillers[method] }

func (e *Evaluator) isCallable(v *Value) bool {
	return v.Is(Function) || v.Is(Hosted) || v.Is(Unknown) || v.Is(Never) || v.Has(Alternative) || e.JVM && (v.Is(List) || v.Is(Dict))
}

// Invoke calls a value with some arguments, at the place of another call.
func (e *Evaluator) Invoke(function *Value, at *Call, args ...*Value) *Value {
	call := at.Send(nil, "", args...)
	call.Path = function.Name
	result := e.Apply(function, call)
	if result.Has(Implicit) {
		return e.Invoke(result, at)
	}
	return result
}

// Apply calls a value.
func (e *Evaluator) Apply(function *Value, call *Call) *Value {
	e.Enter()
	defer e.Leave()
	if call.Named == nil {
		call.Named = noKeywords
	}
	switch function = e.Current(function); {
	case function.Is(Function):
		if result := function.Call(call); result != nil {
			return result
		}
		return e.unknownFrom(call.Site(), call.inputs(nil)...)
	case function.Is(Unknown):
		if function.Call != nil {
			if result := function.Call(call); result != nil {
				return result
			}
		}
		name := cmp.Or(function.Library, function.Name)
		if function.Has(Bare) { // as after f = upper
			call.Path = name
		}
		call.Path, call.Method = cmp.Or(call.Path, name), LastPart(name)
		if function.Library != "" && !strings.Contains(call.Path, ".") { // it may be imported under another name
			call.Path = call.Method
		}
		call.Receiver, call.Library = nil, function.Library
		return e.derived(e.Send(call), call.inputs(function)...)
	case e.JVM && len(call.Args) == 1 && function.Has(Unique):
		return tested(e.contains(function, call.Args[0]), call.Site())
	case e.JVM && len(call.Args) == 1 && !function.Is(Hosted):
		return e.subscript(function, call.Args[0], call.Path, call.Site())
	}
	call.Receiver, call.Method = function, Apply
	return e.Send(call)
}

// LastPart gives what follows the last dot of a name, or all of one that has none.
func LastPart(dotted string) string { return dotted[strings.LastIndexByte(dotted, '.')+1:] }

// Send calls a method of the Receiver, or a function of the library if that is nil or not known.
func (e *Evaluator) Send(call *Call) *Value {
	receiver := call.Receiver
	if receiver.Is(Never) || receiver.Has(Alternative) && !e.JVM {
		return &Value{Kind: Never}
	}
	if receiver != nil && receiver.Library != "" {
		call.Library = receiver.Library + "." + call.Method
		if class := LastPart(receiver.Library); class != "" && unicode.IsUpper(rune(class[0])) && strings.Count(call.Path, ".") == 1 { // so may a class
			call.Path = class + "." + call.Method
		}
	}
	for i, arg := range call.Args {
		call.Args[i] = e.Settled(arg)
	}
	call.Named = e.Settled(call.Named)
	var result *Value
	if receiver.Is(Hosted) {
		result = receiver.Object.Method(call)
	}
	if result == nil {
		result = e.known(call)
	}
	if result == nil {
		result = e.OnCall(call)
	}
	if result == nil {
		return e.estimateCall(e.unknownFrom(call.Site(), call.inputs(receiver)...), call)
	}
	return result
}

// known gives the result of a call that the program or the library knows, or nil.
func (e *Evaluator) known(call *Call) (result *Value) {
	isFunction := call.Receiver == nil || call.Receiver.Is(Unknown)
	if !isFunction {
		call.Receiver = e.Settled(call.Receiver)
		result = e.method(call, call.Site())
	}
	if result == nil && e.Program != nil {
		result = e.Program.Intercept(call)
	}
	if result == nil && isFunction {
		result = e.function(call, call.Site())
	}
	if context, ok := As[*stringContext](call.Receiver); ok && result == nil {
		result = context.interpolate(call)
	}
	if result == nil && e.JVM {
		result = e.chaining(call)
	}
	return result
}

// filter applies one of Jinja's filters.
func (e *Evaluator) filter(n *syntax.Node) *Value {
	input := e.Settled(e.operand(n.Kids[0]))
	call := e.Arguments(n)
	call.Method, call.Receiver = n.Name, input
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
	case "string":
		result = e.builtin(call.Send(nil, "str", input))
	case "int":
		result = e.builtin(call.Send(nil, "int", input))
	case "length", "count":
		result = e.builtin(call.Send(nil, "len", input))
	case "join":
		result = e.join(text.At(call.Arg(0).Str(), call.Span), input, call.Span)
	case "first":
		result = input.item(0)
	case "last":
		result = input.item(-1)
	case "format":
		if input.Is(String) {
			result = e.percentFormat(&input.Text, NewList(call.Args...))
		}
	default:
		result = e.method(call, call.Site())
	}
	return cmp.Or(result, unknown(call.Site()))
}
