package interp

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
	"github.com/bloodline-sql/bloodline/parser/internal/template/branch"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

func sortedKeys(m map[string]string) []string { return slices.Sorted(maps.Keys(m)) }

// Intercept implements pyeval.Program.
func (in *Interpreter) Intercept(call *pyeval.Call) *value {
	if call.Method == pyeval.Store {
		in.noteStray(call.Args[0].Str(), call.Args[1])
		return in.host.Intercept(call)
	}
	if result := in.byName(call); result != nil {
		return result
	}
	if in.JVM {
		if result := cmp.Or(in.jvmReflection(call), in.extended(call)); result != nil {
			return result
		}
	}
	if call.Receiver != nil && !call.Receiver.Is(pyeval.Unknown) {
		return nil
	}
	if result := in.host.Intercept(call); result != nil || in.JVM {
		return result
	}
	module, _, _ := strings.Cut(call.Library, ".")
	if call.Receiver != nil && call.Method != "__new__" && !slices.Contains([]string{"dataclasses", "functools", "collections", "types", "typing", "importlib", "argparse", "asyncio", "inspect"}, module) {
		return nil
	}
	return cmp.Or(in.reflection(call), in.construction(call))
}

// byName reads or sets a variable whose name is a string, as in globals()[name], or works out the code in one. It returns nil for anything else.
func (in *Interpreter) byName(call *pyeval.Call) *value {
	name := call.Arg(0)
	if in.JVM || !name.Is(pyeval.String) || !name.IsFixed() {
		return nil
	}
	if (call.Path == "eval" || call.Path == "exec" || call.Library == "ast.literal_eval") && len(call.Args) == 1 {
		return in.runText(name.Text)
	}
	if !call.Receiver.Is(pyeval.Unknown) || !slices.Contains([]string{"globals()", "locals()", "vars()"}, call.Receiver.Name) {
		return nil
	}
	switch call.Method {
	case pyeval.Subscript, "get":
		return in.Variable(name.Str(), call.Span, false)
	case pyeval.StoreItem:
		in.Scope.Set(in.scope.module.scope.key(name.Str()), call.Args[1])
		return none
	}
	return nil
}

// runText is eval or exec, and gives the value of the last statement. It returns nil unless the code parses.
func (in *Interpreter) runText(code text.Text) *value {
	in.Env.Spend(vars.StepCost * (64 + len(code.S)))
	file := syntax.Parse(syntax.Python, code.S)
	if file.Errors != nil || len(file.Body.Kids) == 0 {
		return nil
	}
	defer in.enter(in.scope, &code)()
	return in.Run(file.Body)
}

func (in *Interpreter) noteStray(name string, v *value) {
	if len(in.strays[name]) <= branch.MaxValues && (in.Scope.MayBound(v) || in.IsUnknown(v)) {
		in.strays[name] = append(in.strays[name], v)
	}
}

// jvmReflection calls isInstanceOf, or the Value of an Enumeration. It returns nil for anything else.
func (in *Interpreter) jvmReflection(call *pyeval.Call) *value {
	switch {
	case call.Method == "isInstanceOf" && call.Receiver != nil && len(call.Args) == 1:
		return in.isInstance(call.Receiver, call.Args[0])
	case call.Path == "Value" && in.scope.class != nil && in.scope.class.extends("Enumeration") && len(call.Args) > 0:
		return call.Args[len(call.Args)-1]
	}
	return nil
}

// reflection calls one of the functions by which Python looks at its objects, or returns nil.
func (in *Interpreter) reflection(call *pyeval.Call) *value {
	first, name := call.Arg(0), call.Arg(1)
	object, isInstance := pyeval.As[*instance](first)
	c, isClass := pyeval.As[*class](first)
	imported, _ := pyeval.As[*namespace](first)
	isModule := imported != nil && imported.module != nil
	switch {
	case call.Method == "super":
		return in.super()
	case first == nil:
	case call.Method == "isinstance" && name != nil:
		return in.isInstance(first, name)
	case call.Method == "callable" && isInstance:
		return pyeval.NewBool(object.class.declares("__call__") != nil)
	case call.Method == "callable" && !first.Is(pyeval.Unknown):
		return pyeval.NewBool(first.Is(pyeval.Function) || isClass || in.isA(first, "Callable") == rundate.Decided(true))
	case call.Method == "getattr" && name.Is(pyeval.String) && name.IsFixed():
		found := in.Attribute(first, name.Str(), call)
		if found.Is(pyeval.Unknown) && call.Arg(2) != nil && isInstance && object.class.isClosed() {
			return call.Arg(2)
		} else if found.Is(pyeval.Unknown) && call.Arg(2) != nil {
			return in.OrDefault(found, call.Arg(2))
		}
		return found
	case call.Method == "type" && !isInstance && !first.Is(pyeval.Unknown):
		return pyeval.NewObject(&typeOf{in: in, of: first})
	case call.Method == "hasattr" && isClass && name.IsFixed():
		if has := in.lookUp(name.Str(), c.link().order) != nil; has || c.isClosed() && !strings.HasPrefix(name.Str(), "__") {
			return pyeval.NewBool(has)
		}
	case call.Method == "__new__" && isClass: // object's
		return c.blank().value
	case call.Method == "hasattr" && !isInstance && first.Is(pyeval.Hosted) && name.IsFixed():
		return first.Object.Method(call.Send(first, HasAttribute, name))
	case call.Method == "setattr" && !isInstance && first.Is(pyeval.Hosted) && len(call.Args) == 3 && name.IsFixed():
		return first.Object.Method(call.Send(first, pyeval.Store, name, call.Args[2]))
	case call.Method == "setattr" && first.Is(pyeval.Unknown) && len(call.Args) == 3 && name.IsFixed():
		return in.host.Intercept(call.Send(first, pyeval.Store, name, call.Args[2]))
	case call.Method == "vars" && first.Is(pyeval.Dict): // argparse's
		return first
	case call.Library == "inspect.getmembers":
		return in.members(first, call)
	case strings.HasPrefix(call.Library, "inspect.is"):
		return inspected(first, call.Method)
	case call.Method == "vars" && isModule:
		return imported.variables()
	case call.Method == "dir" && isModule:
		return in.Send(call.Send(nil, "sorted", imported.variables()))
	case call.Method == "vars" && isClass:
		return c.variables()
	case call.Method == "dir" && isClass:
		return c.directory(&value{Kind: pyeval.Dict}, call)
	case !isInstance:
	case call.Method == "dir":
		return object.class.directory(object.asDict(), call)
	case call.Method == "getattr" && name != nil:
		return in.anyMethod(object, name, call)
	case call.Method == "hasattr" && name.IsFixed():
		has := object.find(name.Str(), object.class.order, true) != nil
		if has && object.fields.keys[name.Str()] == "" || !has && object.class.isClosed() {
			return pyeval.NewBool(has)
		}
	case call.Method == "setattr" && len(call.Args) == 3 && name.IsFixed():
		object.set(name.Str(), call.Args[2])
		return none
	case call.Method == "setattr":
		object.update(&value{})
		return none
	case call.Method == syntax.SetFields:
		object.update(call.Arg(1))
		return none
	case call.Method == "type":
		return object.class.value
	case call.Method == "vars":
		return object.attributes()
	case call.Method == "asdict":
		return object.asDict()
	case call.Method == "astuple":
		return object.parts()
	case call.Method == "replace":
		return object.copied(call)
	}
	return nil
}

// directory is dir: the names of a class's variables and of some others, in order.
func (c *class) directory(others *value, call *pyeval.Call) *value {
	for _, ancestor := range c.order {
		others = others.With(ancestor.variables())
	}
	return c.in.Send(call.Send(nil, "sorted", others))
}

func (in *Interpreter) super() *value {
	for s := in.scope; s != nil; s = s.parent {
		if s.call == nil || s.call.function.class == nil {
			continue
		}
		if self, ok := pyeval.As[*instance](s.call.self); ok {
			return pyeval.NewObject(&parent{self: self, after: s.call.function.class})
		}
	}
	return nil
}

func (in *Interpreter) isInstance(v, types *value) *value {
	list := []*value{types}
	if types.Is(pyeval.List) || types.Is(pyeval.Dict) {
		list = in.Spread(types, in.origin)
	}
	test := rundate.Decided(false)
	for _, of := range list {
		name := cmp.Or(of.Library, of.Name)
		if c, isClass := pyeval.As[*class](of); isClass {
			if !v.Is(pyeval.Hosted) && !v.Is(pyeval.Unknown) {
				continue
			}
			name = c.node.Name
		}
		test = test.Or(in.isA(v, pyeval.LastPart(name)))
	}
	if truth, known := test.Truth(); known {
		return pyeval.NewBool(truth)
	}
	return nil
}

// construction calls one of the functions of Python's library that make objects and functions, or returns nil.
func (in *Interpreter) construction(call *pyeval.Call) *value {
	first := call.Arg(0)
	switch call.Library { // a coroutine is gone through where it is made, and stands for its result
	case "asyncio.gather":
		return pyeval.NewList(call.Args...)
	case "asyncio.run", "asyncio.create_task", "asyncio.wait_for":
		return first
	}
	switch call.Method {
	case "partial":
		if first != nil {
			return in.partial(call)
		}
	case "field", "Field":
		if factory := call.Named.Get("default_factory"); factory != nil {
			return in.Invoke(factory, call)
		}
		return call.Arg(0, "default")
	case "fields":
		list := pyeval.NewList()
		for _, name := range Fields(first) {
			list.Items = append(list.Items, in.record([]string{"name", "metadata"}, pyeval.NewString(text.At(name, call.Span)), classOf(first).metadata(name)))
		}
		if list.Items != nil {
			return list
		}
	case "SimpleNamespace", "Namespace":
		return pyeval.NewObject(&record{in: in, fields: new(*call.Named)})
	case "namedtuple":
		return in.namedTuple(call.Arg(1, "field_names"), cmp.Or(call.Named.Get("defaults"), none).Items)
	case "signature", "getfullargspec":
		if f, ok := pyeval.As[*Function](first); ok && f.value == first {
			return in.signature(f, call)
		}
	case "cast":
		return call.Arg(1)
	case "import_module":
		if first.Is(pyeval.String) && first.IsFixed() {
			return in.moduleValue(first.Str(), call.Span)
		}
	}
	return nil
}

// signature describes a function as both of inspect's ways do.
func (in *Interpreter) signature(f *Function, call *pyeval.Call) *value {
	parameters := &value{Kind: pyeval.Dict}
	for _, p := range f.node.Parameters() {
		described := in.record([]string{"name"}, pyeval.NewString(text.At(p.Name, call.Span)))
		parameters.Keys, parameters.Items = append(parameters.Keys, p.Name), append(parameters.Items, described)
	}
	return in.record([]string{"parameters", "args"}, parameters, in.Send(call.Send(parameters, "keys")))
}

func (in *Interpreter) record(names []string, values ...*value) *value {
	return pyeval.NewObject(&record{in: in, fields: &value{Kind: pyeval.Dict, Keys: names, Items: values}})
}

func (in *Interpreter) namedTuple(fields *value, defaults []*value) *value {
	names := strings.Fields(strings.ReplaceAll(fields.Str(), ",", " "))
	if fields.IsCounted() {
		for _, field := range fields.Items {
			names = append(names, field.Str())
		}
	}
	if len(names) == 0 {
		return nil
	}
	return pyeval.NewFunction(func(call *pyeval.Call) *value {
		values := make([]*value, len(names))
		for i, name := range names {
			absent := &value{Name: name}
			if at := i - len(names) + len(defaults); at >= 0 {
				absent = defaults[at]
			}
			values[i] = cmp.Or(in.fieldArgument(call, i, name), absent).One()
		}
		return in.record(names, values...)
	})
}

// partial is functools.partial. The function may be one that is not known, such as an operator.
func (in *Interpreter) partial(outer *pyeval.Call) *value {
	target := outer.Args[0]
	partial := pyeval.NewFunction(func(inner *pyeval.Call) *value {
		call := inner.Send(nil, "", slices.Concat(outer.Args[1:], inner.Args)...)
		call.Path, call.Named = target.Name, outer.Named.With(inner.Named)
		call.Named.Name += inner.Named.Name
		return in.Apply(target, call)
	})
	partial.Object = target.Object
	partial.Rows = slices.Concat(target.Rows, in.takenRows(outer.All()[1:]))
	return partial
}

// HasAttribute is the method by which an Object is asked whether it has the attribute that its argument names.
const HasAttribute = "__hasattr__"

// typeOf is type(x), for a value that is not of one of the program's classes.
type typeOf struct {
	in *Interpreter
	of *value
}

// Attribute implements pyeval.Object.
func (t *typeOf) Attribute(read *pyeval.Call) *value {
	if class := t.class(read); class.Library != "" {
		return t.in.Attribute(class, read.Method, read)
	}
	return nil
}

// class gives the library's class, or else a value that is not known.
func (t *typeOf) class(at *pyeval.Call) *value { return t.in.Attribute(t.of, "__class__", at) }

// Method implements pyeval.Object.
func (t *typeOf) Method(call *pyeval.Call) *value {
	switch call.Method {
	case "equals", "==", "is":
		return t.in.isInstance(t.of, call.Args[0])
	case pyeval.AsKey:
		return t.class(call)
	case "in":
		if !call.Reflected {
			return t.in.isInstance(t.of, call.Args[0])
		}
	}
	return nil
}
