package usage

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// Omission is a NOT NULL column without a default, which a statement leaves out or sets to NULL.
type Omission struct {
	facts.Place
	Table, Column string
}

func (q *queryParts) omissions(file *source.File, statement *rel.Statement) (list []Omission) {
	for _, w := range statement.Writes {
		if w.Target == nil || !slices.ContainsFunc(w.Target.Columns, catalog.Column.Required) || !knowsItsColumns(w) {
			continue
		}
		for _, declared := range w.Target.Columns {
			if !declared.Required() {
				continue
			}
			i := slices.IndexFunc(w.Columns, func(c rel.WriteColumn) bool { return c.Name == declared.Name })
			switch {
			case i < 0 && mayLeaveOut(statement, w):
				list = append(list, Omission{Place: facts.PlaceIn(file, w.Span), Table: w.Target.Name, Column: declared.Name})
			case i >= 0 && slices.ContainsFunc(w.Columns[i].Values, q.isNull):
				list = append(list, Omission{Place: facts.PlaceIn(file, w.Columns[i].Span), Table: w.Target.Name, Column: declared.Name})
			}
		}
	}
	return list
}

func knowsItsColumns(w *rel.Write) bool {
	isVague := func(c rel.WriteColumn) bool { return c.Guessed || c.Name == catalog.Rest || catalog.Unresolved(c.Name) }
	return !w.Guessed && !w.Target.Open && len(w.Target.Shapes()) <= 1 && len(w.Columns) > 0 && !slices.ContainsFunc(w.Columns, isVague)
}

// mayLeaveOut reports whether a write adds rows, and may do so without a value for each column. Where it may not, the binder reports the count.
func mayLeaveOut(statement *rel.Statement, w *rel.Write) bool {
	if merge, ok := statement.Syntax.(*ast.Merge); ok && w.Kind == rel.WriteMerge {
		return slices.ContainsFunc(merge.Clauses, func(c ast.MergeClause) bool { return c.Action == ast.MergeInsert })
	}
	return w.Kind == rel.WriteInsert && (!w.Positional || dialect.Of(statement.Dialect).Binding.ShortLists)
}

// isNull reports whether a value is the constant NULL, cast or selected.
func (q *queryParts) isNull(e rel.Expr) bool {
	switch e := e.(type) {
	case *rel.Literal:
		return e.Kind == ast.Null
	case *rel.Cast:
		return q.isNull(e.Expr)
	case *rel.ColumnRef:
		for _, n := range q.projections {
			if i := slices.IndexFunc(n.Items, func(item rel.Projection) bool { return item.ID == e.ID }); i >= 0 {
				_, passesOn := n.Items[i].Expr.(*rel.ColumnRef)
				return !passesOn && q.isNull(n.Items[i].Expr)
			}
		}
	}
	return false
}
