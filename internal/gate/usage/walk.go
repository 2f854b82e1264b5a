// Package usage lists how a statement uses its columns, in terms that can be compared across a
// change: which query a name in a subquery belongs to, and what is done with a value of which type.
package usage

import "github.com/bloodline-sql/bloodline/internal/sql/rel"

// walker visits the nodes and expressions that a statement's own text has, each once. It does not enter views.
type walker struct {
	node func(rel.Node)
	expr func(rel.Expr)
	// shallow is true to stay out of subqueries and CTEs as well.
	shallow bool

	seenNodes map[rel.Node]bool
	seenExprs map[rel.Expr]bool
}

func (w *walker) write(write *rel.Write) {
	w.plan(write.Input)
	write.EachExpr(w.expression)
}

func (w *walker) plan(n rel.Node) {
	if n == nil || w.seenNodes[n] {
		return
	}
	if w.seenNodes == nil {
		w.seenNodes = map[rel.Node]bool{}
	}
	w.seenNodes[n] = true
	if w.node != nil {
		w.node(n)
	}
	if ref, ok := n.(*rel.CTERef); ok && ref.Def.View == nil && !w.shallow {
		w.plan(ref.Def.Input)
	}
	for _, input := range rel.Inputs(n) {
		w.plan(input)
	}
	rel.EachExpr(n, w.expression)
}

func (w *walker) expression(e rel.Expr) {
	switch e.(type) {
	case *rel.ColumnRef, *rel.Literal: // most expressions are leaves, which cost less to repeat than to remember
	default:
		if w.seenExprs[e] {
			return
		}
		if w.seenExprs == nil {
			w.seenExprs = map[rel.Expr]bool{}
		}
		w.seenExprs[e] = true
	}
	w.expr(e)
	if subquery, ok := e.(*rel.Subquery); ok && !w.shallow {
		w.plan(subquery.Plan)
	}
	rel.EachOperand(e, w.expression)
}
