package origin

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// The arms of a union often carry a constant label, of which a filter above keeps some. The other arms give no value.

// noteLabelTests finds the tests of a condition that compare a union's column with something.
func (w *Walker) noteLabelTests(condition rel.Expr, input rel.Node) {
	test, ok := condition.(*rel.Operation)
	if !ok {
		return
	}
	for i := 0; test.Op == ast.OpAnd && i < len(test.Args); i++ {
		w.noteLabelTests(test.Args[i], input)
	}
	if test.Op != ast.OpEq && test.Op != ast.OpNe && test.Op != ast.OpIn {
		return
	}
	column, ok := test.Args[0].(*rel.ColumnRef)
	for ok {
		switch n := input.(type) {
		case *rel.SetOp:
			if n.Kind == ast.Union && slices.Contains(n.Cols, column.ID) {
				w.columns[column.ID].labelTest = test
			}
			return
		case *rel.Project:
			if i := slices.IndexFunc(n.Items, func(item rel.Projection) bool { return item.ID == column.ID }); i >= 0 {
				column, ok = n.Items[i].Expr.(*rel.ColumnRef)
			}
			input = n.Input
		default:
			return
		}
	}
}

// isDead reports whether no row of a union's arm, whose columns are given, passes the filter above.
func (w *Walker) isDead(union *rel.SetOp, arm []rel.ColID) bool {
	for i, id := range union.Cols[:min(len(union.Cols), len(arm))] {
		test := w.columns[id].labelTest
		if test == nil || w.foldColumn(arm[i]) == nil {
			continue
		}
		ofArm := *test
		ofArm.Args = append([]rel.Expr{&rel.ColumnRef{ID: arm[i]}}, test.Args[1:]...)
		if truth(w.foldOperation(&ofArm)).is(falseValue) {
			return true
		}
	}
	return false
}
