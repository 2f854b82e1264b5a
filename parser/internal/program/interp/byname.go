package interp

import (
	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
)

// This file follows the arguments that Scala passes by name. In
//
//	withView("v", df) { spark.sql("SELECT * FROM v") }
//
// the block is gone through where withView uses it, and so after the view is made.

// deferred is such an argument.
type deferred struct {
	isUsed bool
}

// Attribute implements pyeval.Object.
func (*deferred) Attribute(*pyeval.Call) *value { return nil }

// Method implements pyeval.Object.
func (*deferred) Method(*pyeval.Call) *value { return nil }

// deferFor gives an argument as a function, if the parameter at its position of a definition is by name. Otherwise it returns nil.
func (in *Interpreter) deferFor(definition *syntax.Node, position int, argument *syntax.Node) *value {
	parameters := definition.Parameters()
	if position >= len(parameters) || !parameters[position].Has(syntax.ByName) {
		return nil
	}
	d, home, code := &deferred{}, in.scope, in.Source
	if home.call != nil {
		home.call.captured = true
	}
	return &value{Kind: pyeval.Function, Traits: pyeval.Implicit, Object: d, Call: func(call *pyeval.Call) *value {
		d.isUsed = true
		leave := in.enter(home, code)
		defer leave()
		result := in.Evaluate(argument)
		if len(call.All()) == 0 {
			return result
		}
		return in.Apply(result, call)
	}}
}

// useDeferred goes through the arguments of a call that have not been used, since code that is not followed may use them.
func (in *Interpreter) useDeferred(call *pyeval.Call) {
	for _, arg := range call.Args {
		if d, isDeferred := pyeval.As[*deferred](arg); isDeferred && !d.isUsed {
			in.Invoke(arg, call)
		}
	}
}

// Defer implements pyeval.Deferring.
func (f *Function) Defer(method string, position int, argument *syntax.Node) *value {
	if method != pyeval.Apply || f.others != nil {
		return nil
	}
	return f.scope.module.in.deferFor(f.node, position, argument)
}

// Defer implements pyeval.Deferring.
func (o *instance) Defer(method string, position int, argument *syntax.Node) *value {
	return o.class.deferTo(method, position, argument)
}

// Defer implements pyeval.Deferring.
func (c *class) Defer(method string, position int, argument *syntax.Node) *value {
	if !c.node.Has(syntax.Singleton) && method == pyeval.Apply || c.holder() == nil { // it may be the constructor that is called
		return nil
	}
	return c.holder().deferTo(method, position, argument)
}

// deferTo is Defer for a method of the class's objects. An overload is chosen by the values of its arguments, and so gets those.
func (c *class) deferTo(method string, position int, argument *syntax.Node) *value {
	if method == pyeval.Apply {
		method = "apply"
	}
	owner := c.declares(method)
	if owner == nil || len(owner.members[method]) > 1 || !owner.members[method][0].Is(syntax.Function) {
		return nil
	}
	return c.in.deferFor(owner.members[method][0], position, argument)
}
