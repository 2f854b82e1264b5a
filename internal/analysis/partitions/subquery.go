package partitions

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// matched gives what x IN (query) or EXISTS (query) says of the rows that pass it.
func (w *walker) matched(e *rel.Subquery) *term {
	var links []*term
	switch {
	case e.Kind == ast.SubqueryAny && datefilter.Negated[string(e.Op)] != "" && rel.Contains(e.Left, w.isDated):
		left := fieldsOf(e.Left)
		if len(left) != len(e.Cols) || len(left) > 1 && e.Op != ast.OpEq {
			return datefilter.True
		}
		for i, field := range left {
			if rel.Contains(field, w.isDated) {
				links = append(links, datefilter.Apply(string(e.Op), w.value(field), slot(e.Cols[i])))
			}
		}
	case e.Kind != ast.SubqueryExists:
		return datefilter.True
	}
	return datefilter.All(w.solve(slices.Concat(w.guarantees(e.Plan, nil), links), setOf(columnsWithin(e.Plan)).others())...)
}

func columnsWithin(n rel.Node) []rel.ColID {
	all := slices.Clone(rel.Outputs(n))
	for _, input := range rel.Inputs(n) {
		all = append(all, columnsWithin(input)...)
	}
	return all
}

// scalar gives the value of a subquery that always has one row, of a constant or a max(dt) probe.
func (w *walker) scalar(e *rel.Subquery) *term {
	isScalar := e.Kind == ast.SubqueryScalar && len(e.Cols) == 1
	if isScalar && slices.Contains(w.opened, e.Cols[0]) {
		return slot(e.Cols[0])
	}
	if isScalar && hasOneRow(e.Plan) {
		for _, t := range w.solve(w.guarantees(e.Plan, nil), func(id rel.ColID) bool { return id == e.Cols[0] }) {
			if t.Op == same && t.Args[0].Op == datefilter.Slot && !t.Args[1].Has(datefilter.Slot) {
				return t.Args[1]
			}
		}
	}
	return w.unknown("a subquery")
}

func hasOneRow(n rel.Node) bool {
	switch n := n.(type) {
	case *rel.Values:
		return len(n.Rows) == 1
	case *rel.Aggregate:
		return len(n.Keys) == 0 && n.Grouping == nil
	case *rel.Limit: // if it has none, the value is NULL, which no test lets through
		count, ok := n.Count.(*rel.Literal)
		return ok && count.Value == "1"
	case *rel.Project:
		return hasOneRow(n.Input)
	case *rel.CTERef:
		return !n.Def.Recursive && hasOneRow(n.Def.Input)
	}
	return false
}

// throughSubqueries gives what a condition implies, given the bounds of the scalar subqueries in it.
func (w *walker) throughSubqueries(condition rel.Expr) []*term {
	var results []rel.ColID
	var known []*term
	rel.Contains(condition, func(e rel.Expr) bool {
		if sub, ok := e.(*rel.Subquery); ok && sub.Kind == ast.SubqueryScalar && w.isDated(sub) && !isEvaluable(w.scalar(sub)) {
			results = append(results, sub.Cols[0])
			bounds := slices.DeleteFunc(slices.Clone(w.guarantees(sub.Plan, nil)), func(t *term) bool { return t.Has(datefilter.Newest) })
			known = append(known, w.picked(bounds, sub.Cols[0], sub.Cols[0])...)
		}
		return false
	})
	if len(known) == 0 {
		return nil
	}
	outer := w.opened
	w.opened = results
	tests := w.condition(condition, true).Conjuncts()
	w.opened = outer
	return w.solve(join(known, tests), setOf(results).others())
}

func isEvaluable(t *term) bool { return !t.Has(datefilter.Unknown) && !t.Has(datefilter.Newest) }

// isOneValue reports whether a subquery reads no table, nor a scan's row, as that of a variable which is set once does not.
func isOneValue(e *rel.Subquery, outer *rel.TableScan) bool {
	readsRows := false
	isOuter := func(part rel.Expr) bool {
		ref, ok := part.(*rel.ColumnRef)
		return ok && slices.Contains(outer.Cols, ref.ID)
	}
	rel.Walk(&rel.Write{Input: e.Plan}, func(n rel.Node) {
		_, isScan := n.(*rel.TableScan)
		readsRows = readsRows || isScan
		rel.EachExpr(n, func(value rel.Expr) { readsRows = readsRows || rel.Contains(value, isOuter) })
	})
	return e.Kind == ast.SubqueryScalar && hasOneRow(e.Plan) && !readsRows
}
