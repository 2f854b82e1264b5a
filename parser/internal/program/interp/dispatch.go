package interp

import (
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
)

// This file follows a method whose name is not all known, as in getattr(self, "clean_" + kind)(df).

// mostDispatched caps the methods that are tried for one such call.
const mostDispatched = 12

// anyMethod gives an attribute of an object that is not known. If that is called, each method that it may be is tried.
func (in *Interpreter) anyMethod(object *instance, name *value, read *pyeval.Call) *value {
	pattern := in.Env.Show(in.Render(name, read.Span).S)
	in.handOnMethods(object.class, pattern)
	return &value{Name: read.Text, Rows: in.RowsOf(object.value), Call: func(call *pyeval.Call) *value {
		methods := in.fittingMethods(object, pattern, call)
		if len(methods) == 0 || len(methods) > mostDispatched {
			return nil
		}
		ways := len(methods)
		if !object.class.isClosed() { // it may be one that the program does not show
			ways++
		}
		way := in.Scope.Choose(read.Text, ways)
		if way >= len(methods) {
			return nil
		}
		in.Dismiss(methods[way])
		return in.applyMember(object.find(methods[way].Name(), object.class.order, true), call)
	}}
}

// handOnMethods notes that any method of a class whose name fits a pattern may be called.
func (in *Interpreter) handOnMethods(c *class, pattern string) {
	for _, f := range in.functions {
		if slices.Contains(c.order, f.class) && !in.use(f.node).called && catalog.MayEqual(pattern, f.Name()) {
			in.HandOn(f)
		}
	}
}

// fittingMethods lists those whose names fit a pattern and that can take the arguments of a call, other than those that are under way.
func (in *Interpreter) fittingMethods(object *instance, pattern string, call *pyeval.Call) (methods []*Function) {
	var names []string
	for _, ancestor := range object.class.order {
		names = slices.AppendSeq(names, maps.Keys(ancestor.members))
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if strings.HasPrefix(name, "__") || !catalog.MayEqual(pattern, name) {
			continue
		}
		f, isMethod := pyeval.As[*Function](in.lookUp(name, object.class.order))
		if isMethod && !f.has("property", "cached_property") && in.earlierCall(f) == nil && len(f.Required()) <= len(call.All()) {
			methods = append(methods, f)
		}
	}
	return methods
}
