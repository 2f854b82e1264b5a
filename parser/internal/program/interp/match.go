package interp

import (
	"cmp"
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

// Match implements pyeval.Program.
func (in *Interpreter) Match(pattern *syntax.Node, v *value) {
	if in.JVM && in.fits(pattern, v) == rundate.Decided(false) { // the program would fail, so the value is more likely misread
		in.fits(pattern, &value{Rows: in.RowsOf(v)})
	}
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
	case pattern.Is(syntax.List) && !in.JVM && in.isA(v, "list") == rundate.Decided(false) && !v.Is(pyeval.Hosted):
		return rundate.Decided(false)
	case pattern.Is(syntax.List):
		return in.itemsFit(pattern.Kids, v)
	case pattern.Is(syntax.Dict):
		return in.entriesFit(pattern.Kids, v)
	case pattern.Is(syntax.Spread):
		return in.fits(pattern.Kids[0], v)
	case pattern.Is(syntax.Call) && !in.JVM:
		return in.attributesFit(pattern, v)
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
	switch last := len(v.Items) - 1; {
	case !v.IsCounted():
		return in.itemsFit(pattern.Kids, &value{Rows: in.RowsOf(v)})
	case last < 0:
		return rundate.Decided(false)
	case pattern.Name == ":+":
		return in.fits(pattern.Kid(0), pyeval.NewList(v.Items[:last]...)).And(in.fits(pattern.Kid(1), v.Items[last]))
	}
	return in.fits(pattern.Kid(0), v.Items[0]).And(in.fits(pattern.Kid(1), pyeval.NewList(v.Items[1:]...)))
}

func (in *Interpreter) itemsFit(patterns []*syntax.Node, v *value) rundate.Test {
	rest := slices.IndexFunc(patterns, func(p *syntax.Node) bool { return p.Is(syntax.Spread) || in.JVM && strings.HasSuffix(p.Text, "*") })
	known := v.IsCounted()
	if known && rest >= 0 && len(v.Items) >= len(patterns)-1 {
		end := len(v.Items) - (len(patterns) - rest - 1)
		v = pyeval.NewList(slices.Concat(v.Items[:rest], []*value{pyeval.NewList(v.Items[rest:end]...)}, v.Items[end:])...)
	}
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

// entriesFit is fits for Python's {"key": pattern, **rest}.
func (in *Interpreter) entriesFit(patterns []*syntax.Node, v *value) rundate.Test {
	all, rest := in.isA(v, "dict"), &value{Rows: in.RowsOf(v)}
	if v.Is(pyeval.Dict) {
		rest = new(*v)
	}
	for _, pattern := range patterns {
		entry := in.Current(rest)
		if pattern.Is(syntax.Pair) {
			key := in.Evaluate(pattern.Kids[0])
			all = all.And(in.Test(in.Binary("in", key, v, pyeval.Site{})))
			pattern, entry = pattern.Kids[1], cmp.Or(v.Get(key.Str()), &value{Rows: in.RowsOf(v)})
			if rest.Is(pyeval.Dict) {
				in.Send((&pyeval.Call{}).Send(rest, "pop", key))
			}
		}
		all = all.And(in.fits(pattern, entry))
	}
	return all
}

// attributesFit is fits for Python's Rule(a, name=b) and str(a).
func (in *Interpreter) attributesFit(pattern *syntax.Node, v *value) rundate.Test {
	name, fields := pattern.Kids[0].Name, Fields(v)
	all, at := in.isA(v, name), &pyeval.Call{Span: in.Span(pattern), Text: pattern.Text}
	if all == rundate.Decided(false) {
		return all
	}
	for i, part := range pattern.Kids[1:] {
		_, isOwnValue := kindsOfType[name]
		switch {
		case part.Is(syntax.Keyword):
			all = all.And(in.fits(part.Kids[0], in.Attribute(v, part.Name, at)))
		case i < len(fields):
			all = all.And(in.fits(part, in.Attribute(v, fields[i], at)))
		case isOwnValue:
			all = all.And(in.fits(part, v))
		default:
			all = all.And(in.fits(part, &value{Rows: in.RowsOf(v)}))
		}
	}
	return all
}

// Unapply is the method by which an Object is asked for the parts that a pattern of the class that its argument names takes.
const Unapply = "__match_args__"

// extracted gives the parts that an extractor finds in a value: a List, None if it does not fit, or nil if that cannot be told.
func (in *Interpreter) extracted(pattern *syntax.Node, v *value) *value {
	at := &pyeval.Call{Span: in.Span(pattern), Text: pattern.Text}
	if v.Is(pyeval.Hosted) {
		if parts := v.Object.Method(at.Send(v, Unapply, pyeval.NewString(text.Text{S: pattern.Kids[0].Name}))); parts != nil {
			return parts
		}
	}
	extractor := in.Evaluate(pattern.Kids[0])
	if !extractor.Is(pyeval.Hosted) {
		return nil
	}
	found := cmp.Or(extractor.Object.Method(at.Send(extractor, "unapplySeq", v)), extractor.Object.Method(at.Send(extractor, "unapply", v)))
	switch {
	case found.Is(pyeval.None):
		return found
	case !found.IsCounted() || len(found.Items) != 1:
		return nil
	case found.Items[0].Is(pyeval.List):
		return found.Items[0]
	}
	return found
}

// partsFit is fits for Some(x), Seq(a, b), case classes and extractors.
func (in *Interpreter) partsFit(pattern *syntax.Node, v *value) rundate.Test {
	name := pattern.Kids[0].Name
	if c, isClass := pyeval.As[*class](v); isClass && c.node.Has(syntax.Singleton) && c.node.Has(syntax.Record) {
		return rundate.Decided(false)
	}
	if object, ok := pyeval.As[*instance](v); ok && object.class.isRecord() {
		if is := in.isA(v, name); is != rundate.Decided(true) {
			return is
		}
		return in.itemsFit(pattern.Kids[1:], object.patternParts())
	}
	parts := &value{Rows: in.RowsOf(v)}
	switch name {
	case "Failure", "Left":
		in.itemsFit(pattern.Kids[1:], parts)
		return in.Test(v).Not()
	case "Some", "Success", "Right", "Seq", "List", "Array", "Vector":
		parts = v
	default:
		parts = cmp.Or(in.extracted(pattern, v), parts)
	}
	return in.itemsFit(pattern.Kids[1:], parts)
}

// patternParts lists the fields of a case class, with the items of a last one that takes any number.
func (o *instance) patternParts() *value {
	parts, parameters := o.parts(), o.class.node.Parameters()
	last := len(parameters) - 1
	if last < 0 || !parameters[last].Has(syntax.Variadic) {
		return parts
	}
	return pyeval.NewList(slices.Concat(parts.Items[:last], o.class.in.Spread(parts.Items[last], o.class.in.origin))...)
}

// kindsOfType gives the kind of the values of the library's types.
var kindsOfType = map[string]pyeval.Kind{
	"str": pyeval.String, "String": pyeval.String, "basestring": pyeval.String, "string_types": pyeval.String, "int": pyeval.Int, "Int": pyeval.Int,
	"bool": pyeval.Bool, "Boolean": pyeval.Bool, "dict": pyeval.Dict, "Dict": pyeval.Dict, "Map": pyeval.Dict, "Mapping": pyeval.Dict,
	"list": pyeval.List, "List": pyeval.List, "tuple": pyeval.List, "Seq": pyeval.List, "set": pyeval.List, "Array": pyeval.List,
	"DataFrame": pyeval.Hosted, "Column": pyeval.Hosted, "Dataset": pyeval.Hosted,
}

// isA says when a value is of a type.
func (in *Interpreter) isA(v *value, name string) rundate.Test {
	kind, known := kindsOfType[name]
	switch {
	case v.Is(pyeval.Hosted):
		answer := v.Object.Method((&pyeval.Call{}).Send(v, pyeval.IsInstance, pyeval.NewString(text.Text{S: name})))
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
	case v.Has(pyeval.Tuple|pyeval.Unique) && (name == "list" || name == "tuple" || name == "set"):
		return rundate.Decided(name == "tuple" && v.Has(pyeval.Tuple) || name == "set" && v.Has(pyeval.Unique))
	case known && (kind != pyeval.List || v.Kind != kind || name != "tuple" && name != "set"):
		return rundate.Decided(v.Kind == kind)
	case name == "float" || name == "Double":
		return rundate.Decided(false)
	}
	return rundate.Undecided
}
