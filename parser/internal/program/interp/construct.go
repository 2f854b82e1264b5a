package interp

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
	"github.com/bloodline-sql/bloodline/parser/internal/template/branch"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
)

// This file makes the objects of the program's classes.

// primary stands for the constructor that takes the parameters of a class of Scala.
func (c *class) primary() *Function { return &Function{node: c.node, scope: c.around} }

// blank makes an object without fields.
func (c *class) blank() *instance {
	object := &instance{class: c.link(), fields: &scope{suffix: branch.Instance + c.in.Number()}, content: c.emptyContent()}
	object.value = pyeval.NewObject(object)
	for _, ancestor := range c.order {
		if ancestor == c || ancestor.latest == nil {
			ancestor.latest = object
		}
	}
	return object
}

// forAllBranches runs code that the JVM runs once, wherever it is first needed. isNew tells the variables that it makes.
func (in *Interpreter) forAllBranches(isNew func(key string) bool, work func()) {
	in.Env.Always(func() {
		in.Scope.Owning(isNew, func() bool {
			in.Scope.Each(work)
			return true
		})
	})
}

// singleton gives the one object of a Scala object, and initialises it the first time.
func (c *class) singleton() *instance {
	if c.only != nil {
		return c.only
	}
	in := c.in
	c.link()
	isNew := in.Newer()
	object := c.blank()
	c.only = object
	initialise := func() {
		in.forAllBranches(isNew, func() { object.initialise(c, &pyeval.Call{Named: &value{Kind: pyeval.Dict}}) })
	}
	if c.around.module.isMain {
		initialise()
	} else {
		in.found.Inherit(initialise)
	}
	return object
}

// anyInstance gives an object for a method that nothing is known to call.
func (c *class) anyInstance() *instance {
	if c.node.Has(syntax.Singleton) {
		return c.singleton()
	}
	if c.latest == nil || !c.isPython() && c.latest.bodies[c] == nil {
		c.construct(nil)
	}
	return c.latest
}

// construct makes an object. Without a call, its arguments are not known.
func (c *class) construct(call *pyeval.Call) *value {
	in := c.in
	in.Enter()
	defer in.Leave()
	if c.constants != nil && call != nil {
		return c.constantOf(call)
	}
	if call != nil && len(call.Args) == 0 && c.extends("TypedDict") {
		return new(*call.Named)
	}
	if object := c.allocated(call); object != nil {
		return c.build(object, call)
	}
	return in.OneOf(in.Scope.Once(branch.Site{Code: c.node.Text}, func() branch.Result[*value] {
		object := c.blank()
		var result *value
		in.Scope.Owning(object.owns, func() bool {
			result = c.build(object, call)
			return true
		})
		return branch.Only(result)
	}))
}

// allocated gives the object that one of Python's classes makes in a __new__ of its own, or nil.
func (c *class) allocated(call *pyeval.Call) *instance {
	allocate := c.in.lookUp("__new__", c.link().order)
	if call == nil || allocate == nil {
		return nil
	}
	withClass := *call
	withClass.Args = append([]*value{c.value}, call.Args...)
	object, _ := pyeval.As[*instance](c.in.Apply(allocate, &withClass))
	return object
}

// build runs the constructors of a new object. It returns nil if a library is to make the object instead.
func (c *class) build(object *instance, call *pyeval.Call) *value {
	in := c.in
	var constructor *Function
	if c.isPython() {
		constructor, _ = pyeval.As[*Function](in.lookUp(syntax.Constructor, c.order))
	} else {
		constructor, _ = pyeval.As[*Function](object.find(syntax.Constructor, c.order[:1], true))
	}
	isScala := c.around.module.language == syntax.Scala
	if isScala && (call == nil || constructor == nil || in.fit(c.primary(), call) > 0) {
		constructor = nil
	}
	if !c.isPython() && (constructor == nil || !isScala) {
		object.initialise(c, call)
	}
	switch {
	case constructor != nil && call == nil && c.isPython():
		in.activate(&activation{function: constructor, self: object.value})
	case constructor != nil && call == nil:
		in.activate(&activation{function: constructor})
	case constructor != nil:
		in.applyMember(object.find(syntax.Constructor, c.order, true), call)
	case c.around.module.language == syntax.Java && c.declares(syntax.Constructor) != nil:
		c.inheritConstructor(object)
	case c.isPython() && c.isRecord():
		object.fill(call)
	case object.content != nil:
		object.contentMethod(constructorCall(call))
	}
	// An operator or a DAG of the user's own is still one of Airflow's.
	if c.isPython() && call != nil && slices.ContainsFunc(c.order, func(a *class) bool { return slices.ContainsFunc(a.foreign, isScheduled) }) {
		return nil
	}
	return object.value
}

// inheritConstructor runs the parent's constructor for a class of Java that has none. An anonymous one gives it arguments.
func (c *class) inheritConstructor(object *instance) {
	parent := slices.IndexFunc(c.bases, func(base *class) bool { return base != nil && base.declares(syntax.Constructor) != nil })
	if parent >= 0 {
		c.in.applyMember(object.find(syntax.Constructor, c.order, true), c.baseArguments(parent))
	}
}

// constructorCall makes a call of a class, which may be nil if its arguments are not known, into one of its constructor.
func constructorCall(call *pyeval.Call) *pyeval.Call {
	if call == nil {
		return (&pyeval.Call{}).Send(nil, syntax.Constructor, &value{})
	}
	sent := *call
	sent.Method = syntax.Constructor
	return &sent
}

func isScheduled(class string) bool {
	return strings.HasSuffix(class, "Operator") || strings.HasSuffix(class, "Sensor") || class == "DAG" || class == "TaskGroup"
}

// constantOf finds the member of an enumeration that has a value.
func (c *class) constantOf(call *pyeval.Call) *value {
	for _, constant := range c.constants {
		if call.Arg(0) != nil && pyeval.Same(c.in.Attribute(constant, "value", call), call.Arg(0)) {
			return constant
		}
	}
	return c.constants[c.in.Scope.Choose(call.Text, len(c.constants))]
}
