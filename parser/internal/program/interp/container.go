package interp

import (
	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
)

// This file has the objects whose content is a list or a dictionary.

// emptyContent gives the content of a new object of a class that extends one of Python's collections, or else nil.
func (c *class) emptyContent() *value {
	switch {
	case !c.isPython():
		return nil
	case c.extends("dict", "OrderedDict", "UserDict"):
		return &value{Kind: pyeval.Dict}
	case c.extends("list", "UserList"):
		return pyeval.NewList()
	}
	return nil
}

// contentMethod calls a method that an object has from such a collection. It returns nil for any other.
func (o *instance) contentMethod(call *pyeval.Call) *value {
	if o.content == nil {
		return nil
	}
	in := o.class.in
	content := in.Current(o.content)
	sent := *call
	sent.Receiver = content
	switch call.Method {
	case syntax.Constructor:
		if len(call.All()) == 0 && call.Named.Name == "" {
			return none
		}
		sent.Method = "update"
	case pyeval.Iterate:
		return pyeval.NewList(in.Spread(content, call.Span)...)
	case "__bool__":
		return content
	case pyeval.Subscript, "__getitem__":
		return in.Item(content, call)
	case pyeval.StoreItem:
		in.SetItem(content, call)
		return none
	case "__contains__", "__len__", pyeval.Show, pyeval.Apply, pyeval.AsKey, Unapply, HasAttribute: // what it iterates over says all that is known
		return nil
	}
	return in.Send(&sent)
}

// record is an object of one of the library's classes that only hold fields, such as SimpleNamespace.
type record struct {
	in     *Interpreter
	fields *value
}

// Attribute implements pyeval.Object.
func (r *record) Attribute(read *pyeval.Call) *value { return r.in.Current(r.fields).Get(read.Method) }

// Method implements pyeval.Object.
func (r *record) Method(call *pyeval.Call) *value {
	switch fields := r.in.Current(r.fields); call.Method {
	case pyeval.Store:
		return r.in.Send(call.Send(fields, "put", call.Args...))
	case pyeval.Iterate:
		return pyeval.NewList(fields.Items...)
	case pyeval.Subscript:
		return r.in.Send(call.Send(pyeval.NewList(fields.Items...), "get", call.Args...))
	case "_asdict":
		return fields
	case "_replace":
		return pyeval.NewObject(&record{in: r.in, fields: fields.With(call.Named)})
	}
	return r.in.applyMember(r.Attribute(call), call)
}
