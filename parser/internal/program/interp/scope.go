package interp

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
	"github.com/bloodline-sql/bloodline/parser/internal/template/branch"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// scope is a module, a class's body, a call or a block. The values of its variables are
// in the evaluator's one branch.Scope, each under its name and the scope's suffix.
type scope struct {
	parent *scope
	module *module
	// call is the innermost one around it, or nil.
	call   *activation
	suffix string
	// keys gives the key of each variable that it has had in any branch.
	keys map[string]string
	// outer gives the scope of each name that Python's global or nonlocal has sent elsewhere.
	outer map[string]*scope
	// imports gives the full name of what Scala or Java imports under each name, and wildcards what is imported whole.
	imports   map[string]string
	wildcards []string
	// holders has the answers of holderOf.
	holders map[string]*value
	// self is set for the body of one of an object's classes in Scala or Java. Its variables are then the object's fields.
	self *instance
	// class is the one whose body it is, or nil.
	class *class
	// jumps note the state in which break and continue are reached. Each is nil outside a loop.
	jumps
}

type jumps struct{ breaks, continues func() }

// inner makes a block of a scope.
func (in *Interpreter) inner(parent *scope) *scope {
	s := &scope{parent: parent, module: parent.module, call: parent.call, suffix: branch.Instance + in.Number(), jumps: parent.jumps}
	if s.call != nil {
		s.suffix += s.call.suffix
	}
	return s
}

func (s *scope) key(name string) string {
	key := s.keys[name]
	if key == "" {
		if s.keys == nil {
			s.keys = map[string]string{}
		}
		key = name + s.suffix
		s.keys[name] = key
	}
	return key
}

// own gives the value of one of a scope's own variables, or nil.
func (in *Interpreter) own(s *scope, name string) *value {
	if key := s.keys[name]; key != "" {
		return in.Pick(key)
	}
	return nil
}

// Nested implements pyeval.Program.
func (in *Interpreter) Nested(work func()) {
	defer in.enter(in.inner(in.scope), in.Source)()
	work()
}

// Variable implements pyeval.Program.
func (in *Interpreter) Variable(name string, at source.Span, called bool) *value {
	v := in.find(name, at, called)
	if !v.Is(pyeval.Function) {
		return v
	}
	return in.named(v, bareRead(name, at), called)
}

func bareRead(name string, at source.Span) *pyeval.Call {
	return &pyeval.Call{Path: name, Method: name, Span: at, Text: name}
}

// find looks for a name from the innermost scope outwards.
func (in *Interpreter) find(name string, at source.Span, called bool) *value {
	for s := in.scope; s != nil; s = s.parent {
		v := in.own(s, name)
		if v == nil && s.self != nil && in.JVM {
			v = in.member(s, name, at, called)
		}
		if v == nil && in.JVM {
			v = in.imported(s, name, at, called)
		}
		if v != nil {
			return v
		}
	}
	if in.JVM {
		return in.inPackage(in.scope.module.pkg, name, at)
	}
	return nil
}

// named calls a function of Scala that has no parameters, since to name it is to call it.
func (in *Interpreter) named(v *value, read *pyeval.Call, called bool) *value {
	f, isFunction := pyeval.As[*Function](v)
	if !isFunction || f.Name() == "" || f.scope.module.language != syntax.Scala {
		return v
	}
	if f.node.Has(syntax.Parameterless) || !called && len(f.node.Parameters()) == 0 && !f.node.Has(syntax.Implicit) {
		return in.Invoke(v, read)
	}
	return v
}

// member finds a name among the members of the object whose class's body a scope is.
func (in *Interpreter) member(s *scope, name string, at source.Span, called bool) *value {
	switch {
	case name == "this" || name == s.class.node.Body().Name: // the other name is not inherited
		return s.self.value
	case name == "Value" && !called && s.class.extends("Enumeration"):
		return pyeval.NewString(text.At(in.Assigning, at))
	case (name == "getClass" || name == "toString" || name == "productPrefix") && s.self.class.declares(name) == nil:
		return s.self.Attribute(bareRead(name, at))
	case name == "copy" && s.self.class.isRecord() && s.self.class.declares(name) == nil:
		return pyeval.NewFunction(s.self.copied)
	case name == "super":
		return pyeval.NewObject(&parent{self: s.self, after: s.class})
	}
	if v := s.self.find(name, s.self.class.order, called); v != nil || s.class.companion == nil {
		return v
	}
	if s.class.companion.declares(name) == nil {
		return nil
	}
	return s.class.companion.singleton().find(name, s.class.companion.order, called)
}

// SetVariable implements pyeval.Program.
func (in *Interpreter) SetVariable(name string, declares bool, values ...*value) {
	s := in.scope
	if in.JVM && !declares {
		s = in.owner(name)
	}
	if s.self != nil {
		s.self.set(name, values...)
		return
	}
	in.Scope.Set(cmp.Or(s.outer[name], s).key(name), values...)
}

// owner finds the scope that has a variable, or else gives this one.
func (in *Interpreter) owner(name string) *scope {
	for s := in.scope; s != nil; s = s.parent {
		switch {
		case s.keys[name] != "", s.self != nil && s.self.class.declares(name) != nil:
			return s
		case s.self != nil && s.class.companion != nil && s.class.companion.declares(name) != nil:
			return &scope{self: s.class.companion.singleton()}
		}
	}
	return in.scope
}

// sendOutward carries out global and nonlocal.
func (in *Interpreter) sendOutward(n *syntax.Node) {
	if in.scope.parent == nil {
		return
	}
	if in.scope.outer == nil {
		in.scope.outer = map[string]*scope{}
	}
	for _, name := range n.Kids {
		home := in.scope.module.scope
		if n.Has(syntax.Nonlocal) {
			home = in.owner(name.Name)
		}
		in.scope.outer[name.Name] = home
	}
}

// Globals gives the variables of the module being gone through that have just one value.
func (in *Interpreter) Globals() map[string]*value {
	globals := map[string]*value{}
	for name, key := range in.scope.module.scope.keys {
		if all := in.Scope.All(key); len(all) == 1 {
			globals[name] = all[0]
		}
	}
	return globals
}

// DoubtAll notes that settings have been loaded which are not known, and may replace any name, number or date of the module.
func (in *Interpreter) DoubtAll() {
	keys := slices.Collect(maps.Values(in.scope.module.scope.keys))
	keys = slices.AppendSeq(keys, maps.Values(in.scope.keys))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		values := in.Scope.All(key)
		mayChange := slices.ContainsFunc(values, func(v *value) bool {
			return in.Scope.MayBound(v) || v.Str() != "" && !strings.ContainsAny(v.Str(), " \t\n/")
		})
		if mayChange {
			in.Scope.Set(key, append(values, in.Scope.Unknown(key))...)
		}
	}
}

// IsNested reports whether this place is in a function or a loop.
func (in *Interpreter) IsNested() bool { return in.scope.call != nil || in.scope.breaks != nil }
