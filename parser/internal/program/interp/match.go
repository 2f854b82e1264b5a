package interp

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
	"github.com/bloodline-sql/bloodline/parser/internal/template/branch"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// match goes through each case that may be the first to fit.
func (in *Interpreter) match(n *syntax.Node, into string) (goesOn bool) {
	subject := in.inner(in.scope).key("subject")
	in.Scope.Each(func() { in.Scope.Set(subject, in.Evaluate(n.Kids[0])) })
	var arms []branch.Arm
	for _, c := range n.Kids[1:] {
		own := in.scope
		if in.JVM {
			own = in.inner(own)
		}
		test := func() rundate.Test {
			defer in.enter(own, in.Source)()
			fits := in.fits(c.Kids[0], in.Current(in.Pick(subject)))
			if c.Kids[1] != nil && fits != rundate.Decided(false) {
				return fits.And(in.Test(in.Evaluate(c.Kids[1])))
			}
			return fits
		}
		arms = append(arms, branch.Arm{Test: test, Run: func() bool {
			defer in.enter(own, in.Source)()
			return in.statement(c.Kids[2], into)
		}})
	}
	return in.Scope.Branch(append(arms, branch.Arm{Run: func() bool {
		in.give(into, never)
		return true
	}})...)
}

// fits says when a value fits a pattern, and gives the pattern's variables their values.
func (in *Interpreter) fits(pattern *syntax.Node, v *value) rundate.Test {
	in.Enter()
	defer in.Leave()
	switch {
	case pattern == nil || v == nil:
		return rundate.Undecided
	case pattern.Is(syntax.Name):
		in.AssignTo(pattern, true, v)
		return rundate.Decided(true)
	case pattern.Is(syntax.List):
		return in.itemsFit(pattern.Kids, v)
	case pattern.Is(syntax.Call):
		return in.partsFit(pattern, v)
	case !pattern.Is(syntax.Binary):
		constant := in.Evaluate(pattern)
		if constant.Is(pyeval.None) && v.Has(pyeval.Optional) {
			return in.Test(v).Not()
		}
		return in.Equal(constant, v)
	}
	switch pattern.Name {
	case "|":
		either := rundate.Decided(false)
		for _, choice := range pattern.Kids {
			either = either.Or(in.fits(choice, v))
		}
		return either
	case "@":
		return in.fits(pattern.Kid(0), v).And(in.fits(pattern.Kid(1), v))
	case ":":
		return in.fits(pattern.Kid(0), v).And(in.isA(v, pattern.Kids[1].Name))
	}
	// head :: tail
	if v.IsCounted() && len(v.Items) == 0 {
		return rundate.Decided(false)
	} else if v.IsCounted() {
		return in.fits(pattern.Kid(0), v.Items[0]).And(in.fits(pattern.Kid(1), pyeval.NewList(v.Items[1:]...)))
	}
	return in.itemsFit(pattern.Kids, &value{Rows: in.RowsOf(v)})
}

func (in *Interpreter) itemsFit(patterns []*syntax.Node, v *value) rundate.Test {
	isOpen := len(patterns) > 0 && strings.HasSuffix(patterns[len(patterns)-1].Text, "*")
	known := v.IsCounted() && !isOpen
	if known && len(v.Items) != len(patterns) || v.Is(pyeval.None) {
		return rundate.Decided(false)
	}
	all := rundate.Undecided
	if known {
		all = rundate.Decided(true)
	}
	for i, pattern := range patterns {
		item := &value{Rows: in.RowsOf(v)}
		if known || len(v.Items) == 1 && len(patterns) == 1 {
			item = v.Items[i].One()
		}
		all = all.And(in.fits(pattern, item))
	}
	return all
}

// partsFit is fits for Some(x), Seq(a, b) and case classes.
func (in *Interpreter) partsFit(pattern *syntax.Node, v *value) rundate.Test {
	name := pattern.Kids[0].Name
	if c, isClass := pyeval.As[*class](v); isClass && c.node.Has(syntax.Singleton) && c.node.Has(syntax.Record) {
		return rundate.Decided(false)
	}
	if object, ok := pyeval.As[*instance](v); ok && object.class.isRecord() {
		if is := in.isA(v, name); is != rundate.Decided(true) {
			return is
		}
		return in.itemsFit(pattern.Kids[1:], object.parts())
	}
	if name == "Failure" && v.IsCounted() {
		return rundate.Decided(false)
	}
	if slices.Contains([]string{"Some", "Success", "Seq", "List", "Array", "Vector"}, name) {
		return in.itemsFit(pattern.Kids[1:], v)
	}
	return in.itemsFit(pattern.Kids[1:], &value{Rows: in.RowsOf(v)})
}

// kindsOfType gives the kind of the values of the library's types.
var kindsOfType = map[string]pyeval.Kind{
	"str": pyeval.String, "String": pyeval.String, "basestring": pyeval.String, "string_types": pyeval.String, "int": pyeval.Int, "Int": pyeval.Int,
	"bool": pyeval.Bool, "Boolean": pyeval.Bool, "dict": pyeval.Dict, "Dict": pyeval.Dict, "Map": pyeval.Dict, "Mapping": pyeval.Dict,
	"list": pyeval.List, "List": pyeval.List, "tuple": pyeval.List, "Seq": pyeval.List, "set": pyeval.List, "Array": pyeval.List,
	"DataFrame": pyeval.Hosted, "Column": pyeval.Hosted, "Dataset": pyeval.Hosted,
}

// IsInstance is the method by which an Object is asked whether it is of the type that its argument names.
const IsInstance = "__instancecheck__"

// isA says when a value is of a type.
func (in *Interpreter) isA(v *value, name string) rundate.Test {
	kind, known := kindsOfType[name]
	switch {
	case v.Is(pyeval.Hosted):
		answer := v.Object.Method((&pyeval.Call{}).Send(v, IsInstance, pyeval.NewString(text.Text{S: name})))
		if answer != nil {
			return in.Test(answer)
		}
		if known && kind != pyeval.Hosted {
			return rundate.Decided(false)
		}
	case v.Is(pyeval.None):
		return rundate.Decided(false)
	case v.Has(pyeval.Numeric):
		return rundate.Decided(name == "float" || name == "Double")
	case in.IsUnknown(v) && !v.Is(pyeval.String), v.Is(pyeval.Never):
	case known && (kind != pyeval.List || v.Kind != kind || name != "tuple" && name != "set" || v.Has(pyeval.Unique)):
		return rundate.Decided(v.Kind == kind)
	case name == "float" || name == "Double":
		return rundate.Decided(false)
	}
	return rundate.Undecided
}
