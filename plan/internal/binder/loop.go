package binder

import (
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// goRoundLoops remembers the assignments of a body ahead of time if it has a loop, where a statement may read what a later one has set.
// Each round carries values one step further back, so they are repeated until no variable gains a source.
func (b *binder) goRoundLoops(routine *ast.CreateRoutine) {
	if !routine.Loops {
		return
	}
	outside, outer, replaying, plan := b.site, b.reading, b.replaying, b.plan
	b.site.depth, b.replaying, b.plan = b.site.depth+1, true, b.newPlan()
	defer func() { b.site, b.reading, b.replaying, b.plan = outside, outer, replaying, plan }()
	reached := map[*ast.Query]map[*ast.Query]bool{}
	for grew := true; grew; {
		grew = false
		for _, statement := range routine.Body {
			st, ok := statement.(*ast.Assign)
			if !ok || slices.Contains(st.Names, ast.Tested) || slices.Contains(st.Names, ast.Returned) {
				continue
			}
			sources := b.queriesBehind(st, reached)
			if len(sources) > len(reached[st.Query]) {
				reached[st.Query], grew = sources, true
				b.remember(st)
			}
		}
	}
}

// queriesBehind gives the queries whose values may reach an assignment, its own among them if it reads tables or calls a routine.
func (b *binder) queriesBehind(st *ast.Assign, reached map[*ast.Query]map[*ast.Query]bool) map[*ast.Query]bool {
	b.usedVariables = nil
	sources := map[*ast.Query]bool{}
	before := b.lookedOutside
	b.query(st.Query, nil)
	if b.lookedOutside > before {
		sources[st.Query] = true
	}
	for _, assignments := range b.usedVariables {
		for _, a := range assignments {
			sources[a.query] = true
			maps.Copy(sources, reached[a.query])
		}
	}
	return sources
}

// loopColumn binds a column of the rows of a FOR loop, as c or r.c, or returns nil.
func (b *binder) loopColumn(name *ast.ColumnRef, e *env) rel.Expr {
	variable, parts := ast.LoopRow, name.Parts
	if len(parts) > 1 && b.assignmentsOf(ast.LoopRow+parts[0].Name) != nil {
		variable, parts = ast.LoopRow+parts[0].Name, parts[1:]
	}
	var choices []rel.Expr
	for _, a := range b.readVariable(variable) {
		rows, ok := b.valueOf(a, name.Span).(*rel.Subquery)
		if !ok {
			continue
		}
		rows.Cols = slices.DeleteFunc(rows.Cols, func(id rel.ColID) bool { return b.out.Columns[id].Name != parts[0].Name && !b.out.Columns[id].Rest })
		if len(rows.Cols) > 0 {
			choices = append(choices, rows)
		}
	}
	switch len(choices) {
	case 0:
		return nil
	case 1:
		return b.fields(choices[0], name.Span, parts[1:], e)
	}
	return b.fields(&rel.OneOf{Span: name.Span, Choices: choices}, name.Span, parts[1:], e)
}
