package interp

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
)

// This file tells, by names alone, the code that may lead to SQL.

// matters reports whether code shows SQL, makes a task, or names a function that may do either.
func (in *Interpreter) matters(n *syntax.Node) bool {
	in.takeInDefinitions()
	u := in.use(n)
	if u.matters || u.checkedAt == len(in.mattering)+1 {
		return u.matters
	}
	if u.checkedAt == 0 {
		u.outline = n.Outline(in.host.MayMatter)
	}
	u.matters, u.checkedAt = in.leadsToSQL(u.outline), len(in.mattering)+1
	return u.matters
}

// hasStatement reports whether a statement of SQL may start in the text of some code.
func (in *Interpreter) hasStatement(n *syntax.Node) bool {
	u := in.use(n)
	if u.hasStatement == nil {
		u.hasStatement = new(host.HasStatement(n.Text))
	}
	return *u.hasStatement
}

func (in *Interpreter) leadsToSQL(code syntax.Outline) bool {
	return code.Marked || slices.ContainsFunc(code.Names, func(name string) bool {
		return in.mattering[name] || name == ">>" || strings.HasSuffix(name, "Operator") || strings.HasSuffix(name, "Sensor")
	})
}

// takeInDefinitions brings mattering up to date with the functions that have been defined since the last call.
func (in *Interpreter) takeInDefinitions() {
	for _, n := range in.definitions {
		if in.mattering[n.Name] {
			continue
		}
		outline := n.Outline(in.host.MayMatter)
		if in.leadsToSQL(outline) {
			in.noteMattering(n.Name)
			continue
		}
		for _, name := range outline.Names {
			in.waiting[name] = append(in.waiting[name], n.Name)
		}
	}
	in.definitions = nil
}

// noteMattering notes that a function matters, and so do all that lead to it.
func (in *Interpreter) noteMattering(function string) {
	names := []string{function}
	for i := 0; i < len(names); i++ {
		in.mattering[names[i]] = true
		names = append(names, in.waiting[names[i]]...)
		delete(in.waiting, names[i])
	}
}
