package interp

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
)

// This file lists what a module, a class or an object holds, for programs that find their steps that way:
//
//	for name, feature in inspect.getmembers(features, inspect.isfunction):
//	    df = df.withColumn(name, feature())

// variables gives those of a module, sorted by name.
func (n *namespace) variables() *value {
	dict := &value{Kind: pyeval.Dict}
	for _, name := range sortedKeys(n.module.scope.keys) {
		if v := n.in.own(n.module.scope, name); v != nil {
			dict.Keys, dict.Items = append(dict.Keys, name), append(dict.Items, v)
		}
	}
	return dict
}

// members is inspect.getmembers. It returns nil unless the names are known.
func (in *Interpreter) members(of *value, call *pyeval.Call) *value {
	if !of.Is(pyeval.Hosted) {
		return nil
	}
	names := in.reflection(call.Send(nil, "dir", of))
	if !names.IsCounted() {
		return nil
	}
	list, predicate := pyeval.NewList(), call.Arg(1, "predicate")
	for _, name := range names.Items {
		member := in.Attribute(of, name.Str(), call)
		fits, known := true, true
		if predicate != nil && !predicate.Is(pyeval.None) {
			fits, known = in.Test(in.Invoke(predicate, call, member)).Truth()
		}
		if !known {
			list.Items = append(list.Items, pyeval.NewList(name, member).WithTraits(pyeval.Many))
		} else if fits {
			list.Items = append(list.Items, pyeval.NewList(name, member))
		}
	}
	return list
}

// inspected calls one of inspect's tests, such as isfunction. It returns nil if the answer cannot be told.
func inspected(v *value, test string) *value {
	f, isFunction := pyeval.As[*Function](v)
	isMethod := isFunction && f.value != v
	_, isClass := pyeval.As[*class](v)
	switch {
	case v.Is(pyeval.Unknown) && strings.HasPrefix(v.Library, "pyspark.") && slices.Contains(sparkModules, pyeval.LastPart(v.Library)):
		return pyeval.NewBool(test == "ismodule")
	case v.Is(pyeval.Unknown), v.Is(pyeval.Function) && !isFunction:
	case test == "isfunction":
		return pyeval.NewBool(isFunction && !isMethod)
	case test == "ismethod":
		return pyeval.NewBool(isMethod)
	case test == "isroutine":
		return pyeval.NewBool(isFunction)
	case test == "isclass":
		return pyeval.NewBool(isClass)
	}
	return nil
}

// sparkModules are those that are imported whole, and so are among the members of most modules of a job.
var sparkModules = []string{"functions", "types"}
