package python

import (
	"slices"

	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
)

// A module's variables and those of the functions being gone through share one Scope.
// A function must not see its caller's, where those hide the module's.

// localsOf lists the parameters of a function, and the names that it assigns without declaring them global.
func localsOf(definition *statement) (names []string) {
	if definition.code.At(1) == "(" {
		for _, parameter := range definition.code.Group(1).Split(",") {
			names = append(names, parameter.At(0))
		}
	}
	var globals []string
	var walk func(block []*statement)
	walk = func(block []*statement) {
		for _, s := range block {
			switch first := s.code.At(0); {
			case s.keyword == "def" || s.keyword == "class":
				continue
			case first == "global" || first == "nonlocal":
				for _, token := range s.code.Tokens {
					globals = append(globals, token.Text)
				}
			case s.keyword == "for", s.keyword == "" && s.code.At(1) == "=":
				names = append(names, first)
			}
			walk(s.body)
		}
	}
	walk(definition.body)
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return slices.Contains(globals, name) })
}

// enterScope brings back the variables that a function's callers hide, and notes those that it will hide itself.
func (r *Reader) enterScope(f *function) {
	if !f.nested {
		for _, restore := range slices.Backward(r.shadowed) {
			restore()
		}
		r.shadowed = nil
	}
	for _, name := range f.locals {
		// A list or a dictionary is left alone, since the caller may change it under either name.
		values := r.Scope.All(name)
		if values != nil && !slices.ContainsFunc(values, func(v *pyeval.Value) bool { return v.Is(pyeval.List) || v.Is(pyeval.Dict) }) {
			r.shadowed = append(r.shadowed, r.Scope.Save(name))
		}
	}
}
