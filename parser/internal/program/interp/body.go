package interp

import (
	"slices"

	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
)

// This file runs the body of one of Python's classes. A module may have hundreds of classes,
// and is read for each job that imports it, so a body of constants and plain methods waits until it is needed.

// canWait reports whether the body of a new class would do the same at any later time, and nothing but set its variables.
func (c *class) canWait() bool {
	in, module := c.in, c.around.module
	if module.isMain || c.around != module.scope || c.isEnumeration() {
		return false
	}
	needs := c.node.BodyNeeds(in.host.MayMatter)
	return !needs.Marked && !slices.ContainsFunc(needs.Names, func(name string) bool {
		return slices.ContainsFunc(in.Scope.All(module.scope.keys[name]), mayChange)
	})
}

// noteMethods lets the methods of a class that waits have their part in which names matter.
func (c *class) noteMethods() {
	for _, member := range c.node.Body().Kids {
		if member.Is(syntax.Function) && member.Name != syntax.Constructor {
			c.in.definitions = append(c.in.definitions, member)
		}
	}
}

// mayChange is false for a library's name, and for a class that needs no code of the program to make its objects.
func mayChange(v *value) bool {
	if c, isClass := pyeval.As[*class](v); isClass {
		return c.declares(syntax.Constructor) != nil || c.declares("__set_name__") != nil
	}
	return v.Library == ""
}

func (c *class) runBody() {
	c.body = c.in.inner(c.around)
	c.body.class = c
	defer c.in.enter(c.body, c.code)()
	c.in.statements(c.node.Body().Kids, "")
}

// variablesScope gives the scope of the body, which has then been run. It returns nil for a class of Scala or Java.
func (c *class) variablesScope() *scope {
	if c.body == nil && c.isPython() {
		c.in.found.Inherit(func() { c.in.forAllBranches(c.in.Newer(), c.runBody) })
	}
	return c.body
}
