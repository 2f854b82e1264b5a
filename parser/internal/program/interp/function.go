package interp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
	"github.com/bloodline-sql/bloodline/parser/internal/template/branch"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// Function is one that the program defines, with the scope that it closes over.
type Function struct {
	// Decorators are those that come from libraries. One without arguments is a Call too.
	Decorators []*pyeval.Call

	node  *syntax.Node
	scope *scope
	code  *text.Text
	value *value
	// class is the one that it is a method of, or nil.
	class *class
	// others are the definitions that have its name, and other parameters.
	others []*Function
	// takes is the type that singledispatch has it registered for, and setter that of a property. Either may be nil.
	takes  *syntax.Node
	setter *Function
	// defaults has the value that some of its parameters were given where it was defined.
	defaults map[*syntax.Node]*value
}

// use is what has become of a definition, or of a loop.
type use struct {
	// handedOn is true if code that is not followed may call it, and finished once Finish has gone through it.
	listed, called, handedOn, started, finished bool
	// matters is the answer of Interpreter.matters when there were checkedAt-1 names that do.
	matters   bool
	checkedAt int
	outline   syntax.Outline
	rounds    int
	// steps counts those of all its calls.
	steps int
	// These are nil until they are known.
	yields, changesState, hasStatement *bool
	// siblings is the answer of withSiblings, once it is known.
	siblings []*syntax.Node
	// free is that of freeNames.
	free []string
}

func (in *Interpreter) use(n *syntax.Node) *use {
	if in.uses[n] == nil {
		in.uses[n] = &use{}
	}
	return in.uses[n]
}

// activation is a call that is being gone through.
type activation struct {
	function *Function
	call     *pyeval.Call
	// types has the values of the function's type parameters.
	types []*value
	// self is the first argument of a method of Python.
	self *value
	// suffix ends the keys of its variables. They are dropped when it ends, unless a closure has captured them.
	suffix   string
	captured bool
	// result is the key of what it returns, and leave notes the state in which it does. givesText is true once that has been a string.
	result    string
	leave     func()
	givesText bool
	// yielded is the list of what a generator gives.
	yielded *value
	// widened is true if its numbers and dates have been forgotten, since it calls itself.
	widened bool
	// first is the step at which the outermost call of its function began, and undecided is Scope.Undecided where this one did.
	first, undecided int
}

// Name is "" for a lambda.
func (f *Function) Name() string { return f.node.Name }

// Span is the place of its definition.
func (f *Function) Span() source.Span { return f.code.Span(f.node.Start, f.node.End) }

// Value is the function as a value.
func (f *Function) Value() *value { return f.value }

// IsMain is true for the function that the JVM starts a program by.
func (f *Function) IsMain() bool {
	return f.Name() == "main" && f.scope.module.language != syntax.Python
}

// Required lists the parameters that have no default, other than self.
func (f *Function) Required() (names []string) {
	for _, p := range f.node.Parameters() {
		if p.Kid(0) == nil && !p.Has(syntax.Variadic|syntax.Keywords|syntax.Implicit) && p.Name != "self" && p.Name != "cls" {
			names = append(names, p.Name)
		}
	}
	return names
}

// TypeOf gives the last name of the type that a parameter is declared with, or "".
func (f *Function) TypeOf(parameter string) string {
	for _, p := range f.node.Parameters() {
		if p.Name == parameter && p.Kid(1) != nil {
			return p.Kid(1).Name
		}
	}
	return ""
}

// Attribute implements pyeval.Object.
func (f *Function) Attribute(read *pyeval.Call) *value {
	if read.Method == "__module__" {
		return f.scope.module.in.own(f.scope.module.scope, "__name__")
	}
	return nil
}

// Method implements pyeval.Object.
func (*Function) Method(*pyeval.Call) *value { return nil }

func (f *Function) has(decorators ...string) bool {
	return slices.ContainsFunc(f.Decorators, func(d *pyeval.Call) bool { return slices.Contains(decorators, d.Method) })
}

// HandOn notes that code which is not followed may call a function.
func (in *Interpreter) HandOn(f *Function) {
	u := in.use(f.node)
	u.handedOn, u.started = true, u.started || !in.isShallow
}

// IsStarted reports whether a function is handed on by code that runs.
func (in *Interpreter) IsStarted(f *Function) bool { return in.use(f.node).started }

// Dismiss keeps Finish from going through a function, such as one that only works on the values of a row.
func (in *Interpreter) Dismiss(f *Function) {
	if !in.hasStatement(f.node) {
		in.use(f.node).finished = true
	}
}

// DismissEach is Dismiss for the functions of the file that pass a test, and that no code is known to hand on.
func (in *Interpreter) DismissEach(test func(*Function) bool) {
	for _, f := range in.functions {
		if test(f) && !in.IsStarted(f) {
			in.Dismiss(f)
		}
	}
}

// function makes a closure over the present scope.
func (in *Interpreter) function(n *syntax.Node) *Function {
	s := in.scope
	f := &Function{node: n, scope: s, code: in.Source}
	if s.class != nil && !in.JVM { // a method does not see the variables of its class
		f.class, f.scope = s.class, s.parent
	}
	if s.call != nil {
		s.call.captured = true
	}
	if !in.JVM && s.class == nil && (s.parent != nil || in.IsNested()) {
		f.defaults = in.namedDefaults(n)
	}
	f.value = in.bound(f, nil)
	in.list(f)
	return f
}

// namedDefaults works out the defaults that are variables. Python does so at the definition, which "lambda c=c: ..." in a loop relies on.
func (in *Interpreter) namedDefaults(definition *syntax.Node) (defaults map[*syntax.Node]*value) {
	for _, p := range definition.Parameters() {
		if given := p.Kid(0); given.Is(syntax.Name) || given.Is(syntax.Attribute) || given.Is(syntax.Index) {
			if defaults == nil {
				defaults = map[*syntax.Node]*value{}
			}
			defaults[p] = in.Evaluate(given)
		}
	}
	return defaults
}

// list notes a definition, once.
func (in *Interpreter) list(f *Function) {
	u := in.use(f.node)
	if u.listed {
		return
	}
	u.listed = true
	if f.node.Has(syntax.Converts) {
		in.conversions = append(in.conversions, f)
	}
	if f.node.Kid(3) != nil {
		in.makers = append(in.makers, f)
	}
	if f.Name() != "" && f.Name() != syntax.Constructor {
		in.definitions = append(in.definitions, f.node)
	}
	if f.scope.module.isMain && !in.found.Inheriting() {
		in.functions = append(in.functions, f)
	}
}

// bound gives a function as a value, whose first argument is self unless that is nil.
func (in *Interpreter) bound(f *Function, self *value) *value {
	v := &value{Kind: pyeval.Function, Name: f.Name(), Object: f, Call: func(call *pyeval.Call) *value {
		if self != nil {
			withSelf := *call
			withSelf.Args = append([]*value{self}, call.Args...)
			call = &withSelf
		}
		if f.has("singledispatch") {
			return in.invoke(in.dispatched(f, call), call)
		}
		return in.invoke(in.fitting(f, call), call)
	}}
	if f.node.Has(syntax.Implicit) {
		v.Traits = pyeval.Implicit
	}
	if object, ok := pyeval.As[*instance](self); ok {
		v.Rows = object.carried
	}
	return v
}

// define carries out a def or a class of Python, with its decorators.
func (in *Interpreter) define(n *syntax.Node) {
	if n.Is(syntax.Class) {
		in.SetVariable(n.Name, true, in.decorated(in.class(n)))
		return
	}
	f := in.function(n)
	var wrappers []*value
	for _, decorator := range n.Decorators() {
		path := decorator
		if decorator.Is(syntax.Call) {
			path = decorator.Kids[0]
		}
		if path.Is(syntax.Attribute) && slices.Contains([]string{"setter", "deleter", "register"}, path.Name) && in.extend(decorator, path, f) {
			return
		}
		switch target := in.Evaluate(path); {
		case target.Is(pyeval.Function) || target.Is(pyeval.Hosted):
			wrappers = append(wrappers, in.Evaluate(decorator))
		default:
			call := in.Arguments(decorator)
			call.Path, call.Library = path.Text, target.Library
			name := cmp.Or(call.Library, call.Path)
			call.Method = pyeval.LastPart(name)
			f.Decorators = append(f.Decorators, call)
		}
	}
	result := f.value
	if f.Decorators != nil {
		result = cmp.Or(in.host.Defined(f), result)
	}
	for _, wrapper := range slices.Backward(wrappers) {
		if wrapped := in.Invoke(wrapper, &pyeval.Call{Span: f.Span(), Text: n.Name}, result); !wrapped.Is(pyeval.Unknown) {
			result = wrapped
		}
	}
	in.SetVariable(n.Name, true, result)
}

// extend carries out a decorator that adds a function to an earlier one, as @name.setter does. It reports false for any other.
func (in *Interpreter) extend(decorator, path *syntax.Node, f *Function) bool {
	earlier, ok := pyeval.As[*Function](in.Evaluate(path.Kids[0]))
	switch {
	case !ok:
		return path.Name != "register"
	case path.Name == "setter":
		earlier.setter = f
	case earlier.has("singledispatch") && len(f.node.Parameters()) > 0:
		f.takes = cmp.Or(decorator.Kid(1), f.node.Parameters()[0].Kid(1))
		earlier.others = append(earlier.others, f)
	}
	return true
}

// invoke goes through a function. Without a call, its parameters are not known. It returns nil if the result is not.
func (in *Interpreter) invoke(f *Function, call *pyeval.Call) *value {
	a := &activation{function: f, call: call, first: in.Steps(), undecided: in.Scope.Undecided()}
	if call != nil && !in.Scope.IsDone(a.site()) && !in.admit(a) {
		in.useDeferred(call)
		return nil
	}
	before := in.Steps()
	a.types = in.typesFor(f.node, call)
	result := in.activate(a)
	in.use(f.node).steps += in.Steps() - before
	if call != nil && a.captured {
		in.useDeferred(call)
	}
	return result
}

func (in *Interpreter) activate(a *activation) *value {
	f := a.function
	in.use(f.node).called = true
	if m := f.scope.module; !m.isMain && f.Name() != "" {
		in.found.NoteCall(m.file, f.Name())
	}
	if !f.scope.module.isMain && in.scope.module.isMain && a.call != nil {
		outer := in.origin
		in.origin = a.call.Span
		defer func() { in.origin = outer }()
	}
	if f.Decorators == nil {
		return in.body(a)
	}
	if a.call != nil && !in.JVM && slices.ContainsFunc(f.Decorators, mayAddArguments) {
		call, named := *a.call, *a.call.Named
		named.Name = "decorator" // so that no default is believed
		call.Named, a.call = &named, &call
	}
	return in.host.Invoking(f, a.call, func() *value { return in.body(a) })
}

var plainDecorators = strings.Fields(`staticmethod classmethod property cached_property abstractmethod override wraps cache lru_cache contextmanager retry
	task task_group bash python dag udf pandas_udf table view materialized_view temporary_view append_flow`)

func mayAddArguments(decorator *pyeval.Call) bool {
	return !slices.Contains(plainDecorators, decorator.Method) && !strings.HasPrefix(decorator.Method, "expect")
}

// invokeAlone goes through a function that nothing is known to call. A method gets the latest object of its class, or a new one.
func (in *Interpreter) invokeAlone(f *Function) {
	a := &activation{function: f}
	switch c := f.class; {
	case c == nil || f.has("staticmethod"):
	case f.has("classmethod"):
		a.self = c.value
	case f.scope.module.language == syntax.Python:
		a.self = c.anyInstance().value
	default:
		a.function = c.anyInstance().method(f)
	}
	if f.Name() != syntax.Constructor || !in.use(f.node).called {
		in.activate(a)
	}
}

func (a *activation) site() branch.Site {
	site := branch.Site{Code: a.function.node.Text}
	if a.call != nil {
		site.Call = a.call.Text
	}
	return site
}

// body goes through a function's statements, and picks one of the values that it may return.
func (in *Interpreter) body(a *activation) *value {
	f := a.function
	result := in.OneOf(in.Scope.Once(a.site(), func() branch.Result[*value] { return in.results(a) }))
	switch {
	case result.Is(pyeval.Never) && f.Name() != "":
		return nil
	case in.yields(f.node) && f.has("contextmanager"):
		return in.Send((&pyeval.Call{}).Send(nil, "next", result))
	}
	return result
}

// results gives all that a call may return.
func (in *Interpreter) results(a *activation) (results branch.Result[*value]) {
	f := a.function
	a.suffix = ":" + in.Number()
	own := &scope{parent: f.scope, module: f.scope.module, call: a, suffix: branch.Instance + a.suffix}
	a.result = f.Name() + "()" + own.suffix
	defer in.enter(own, f.code)()
	in.active = append(in.active, a)
	assigning := in.Assigning
	defer func() { in.active, in.Assigning = in.active[:len(in.active)-1], assigning }()
	in.Assigning = ""
	in.Scope.Owning(func(key string) bool { return strings.HasSuffix(key, a.suffix) }, func() bool {
		in.bindTypes(f.node, a.types)
		in.bind(f.node.Parameters(), a)
		if in.yields(f.node) {
			a.yielded = in.Send((&pyeval.Call{}).Send(nil, "list"))
		}
		in.Scope.Block(func(leave func()) bool {
			a.leave = leave
			return in.toEnd(a)
		})
		results = in.Scope.ResultIn(a.result)
		return a.captured
	})
	if a.yielded != nil {
		return branch.Only(a.yielded)
	}
	return results
}

func (in *Interpreter) toEnd(a *activation) (ends bool) {
	n := a.function.node
	if n.Has(syntax.Valued) {
		return in.statement(n.Body(), a.result)
	}
	ends = in.statement(n.Body(), "")
	if ends && !a.givesText { // nobody means to put None into SQL
		in.Scope.Set(a.result, none)
	}
	return ends
}

func (in *Interpreter) yields(n *syntax.Node) bool {
	u := in.use(n)
	if u.yields == nil {
		u.yields = new(!in.JVM && slices.ContainsFunc(n.Body().Kids, hasYield))
	}
	return *u.yields
}

func hasYield(n *syntax.Node) bool {
	return n != nil && !n.Is(syntax.Function) && (n.Is(syntax.Yield) || slices.ContainsFunc(n.Kids, hasYield))
}

func (in *Interpreter) leaveCall(n *syntax.Node) (goesOn bool) {
	a := in.scope.call
	if a == nil {
		return true
	}
	in.Scope.Each(func() {
		v := none
		if n.Kid(0) != nil {
			v = in.Evaluate(n.Kids[0])
		}
		in.host.Kept(v)
		a.givesText = a.givesText || v.Is(pyeval.String)
		in.give(a.result, v)
	})
	return jump(a.leave)
}

func (in *Interpreter) yield(n *syntax.Node) {
	a := in.scope.call
	if a == nil || a.yielded == nil {
		return
	}
	if in.resumesWith(a) {
		resume := in.managed.resume
		in.Scope.Each(func() { resume(in.Evaluate(cmp.Or(n.Kid(0), &syntax.Node{Kind: syntax.Other}))) })
		return
	}
	if n.Kid(0) == nil {
		return
	}
	in.Scope.Each(func() {
		given := in.Evaluate(&syntax.Node{Kind: syntax.List, Kids: n.Kids})
		in.host.Kept(given)
		in.Send((&pyeval.Call{Span: in.Span(n)}).Send(in.Current(a.yielded), "extend", given))
	})
}

// bind gives parameters their arguments. Without a call, they are not known.
func (in *Interpreter) bind(parameters []*syntax.Node, a *activation) {
	if a.call == nil {
		for i, p := range parameters {
			v := in.absent(p)
			if i == 0 && a.self != nil {
				v = a.self
			}
			in.SetVariable(p.Name, true, in.Named(p.Name, v))
		}
		return
	}
	args, named := a.call.Args, a.call.Named
	if len(parameters) == 1 && len(args) > 1 && in.JVM && !parameters[0].Has(syntax.Variadic) { // { case (a, b) => ... }
		args = []*value{pyeval.NewList(args...)}
	}
	if len(args) > 0 {
		a.self = args[0]
	}
	for _, p := range parameters {
		var v *value
		switch {
		case p.Has(syntax.Variadic) && in.JVM && named.Get(p.Name).Is(pyeval.List):
			v = named.Get(p.Name)
		case p.Has(syntax.Variadic):
			v, args = pyeval.NewList(args...), nil
			if in.Java && len(v.Items) == 1 && v.Items[0].Is(pyeval.List) {
				v = v.Items[0]
			}
		case p.Has(syntax.Keywords):
			v = otherKeywords(named, parameters)
		case len(args) > 0 && args[0].Has(pyeval.Many) && named.Get(p.Name) == nil: // it may stand for several, so no default is believed
			v = &value{Rows: in.RowsOf(args...)}
			if len(args) == 1 && args[0].Kind != pyeval.Unknown {
				v = args[0].One()
			}
		case len(args) > 0 && !p.Has(syntax.KeywordOnly):
			v, args = args[0], args[1:]
		case named.Get(p.Name) != nil:
			v = named.Get(p.Name).One()
		case a.function != nil && a.function.defaults[p] != nil && named.Name == "":
			v = a.function.defaults[p]
		case p.Kid(0) != nil && named.Name == "":
			v = in.defaultOf(p, a.function)
		case in.UnlistedRows(named) != nil:
			v = &value{Rows: in.UnlistedRows(named)}
		default:
			v = in.absent(p)
		}
		in.SetVariable(p.Name, true, in.Named(p.Name, v))
	}
}

// defaultOf works out the default of a parameter. In Python, all the calls of a function share one that is a list or a dictionary.
func (in *Interpreter) defaultOf(p *syntax.Node, f *Function) *value {
	v := in.Evaluate(p.Kids[0])
	if f != nil && !in.JVM && (p.Kids[0].Is(syntax.List) || p.Kids[0].Is(syntax.Dict)) {
		if f.defaults == nil {
			f.defaults = map[*syntax.Node]*value{}
		}
		f.defaults[p] = v
	}
	return v
}

// absent gives the value of a parameter that is given none.
func (in *Interpreter) absent(p *syntax.Node) *value {
	of := p.Kid(1)
	var types []*value
	if of != nil && p.Has(syntax.Implicit) {
		types = in.typeArguments(of.Types)
		if given := in.givenFor(of, types); given != nil {
			return given
		}
	}
	if of != nil {
		ask := (&pyeval.Call{Span: in.Span(p), Text: p.Name}).Send(nil, OfType, pyeval.NewString(text.Text{S: of.Name}))
		ask.Args = append(ask.Args, types...)
		if v := in.host.Intercept(ask); v != nil {
			return v
		}
	}
	return cmp.Or(in.Builtin(p.Name, in.Span(p)), &value{Outside: true})
}

// OfType is the function by which the Host is asked for any value of the type that its first argument names.
// Any others are the type's arguments.
const OfType = "__oftype__"

func otherKeywords(named *value, parameters []*syntax.Node) *value {
	others := &value{Kind: pyeval.Dict, Name: named.Name, Rows: named.Rows}
	for i, key := range named.Keys {
		if !slices.ContainsFunc(parameters, func(p *syntax.Node) bool { return p.Name == key && !p.Has(syntax.Keywords|syntax.Variadic) }) {
			others.Keys, others.Items = append(others.Keys, key), append(others.Items, named.Items[i])
		}
	}
	return others
}
