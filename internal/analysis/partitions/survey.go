package partitions

import (
	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// survey marks, from the scans upwards, the columns that may have to do with a
// partition. Tests on the others are left out, which keeps conditions short.
func (w *walker) survey(n rel.Node) {
	_, isJoin := n.(*rel.Join)
	for _, input := range rel.Inputs(n) {
		if isJoin {
			w.surveyPart(input)
		} else {
			w.survey(input)
		}
	}
	switch n := n.(type) {
	case *rel.TableScan:
		if n.Guessed || mayBePartitioned(n.Table) {
			w.partitioned++
		}
		staged := w.ofStaged(n)
		for _, id := range n.Cols {
			w.dated[id] = w.partitionOf(n, id) != "" || isBounded(staged, id)
		}
	case *rel.CTERef:
		if n.Def.View != nil {
			w.used[n.Def.View] = true
		}
		w.surveyOnce(n.Def.Input)
		w.inherit(n.Cols, n.Def.Cols)
	case *rel.SetOp:
		for _, inputs := range n.Inputs {
			w.inherit(n.Cols, inputs)
		}
	case *rel.Project:
		w.surveyItems(n.Items)
	case *rel.Generate:
		dated := false
		rel.EachExpr(n, func(e rel.Expr) { dated = w.surveyExpr(e) || dated })
		for _, column := range n.Columns {
			w.dated[column.ID] = dated && len(w.generated(n)) > 0
		}
	case *rel.Values:
		for _, row := range n.Rows {
			for i, e := range row {
				if w.surveyExpr(e) && i < len(n.Cols) {
					w.dated[n.Cols[i]] = true
				}
			}
		}
	case *rel.Aggregate:
		w.surveyItems(n.Keys)
		w.surveyItems(n.Aggregates)
	default:
		rel.EachExpr(n, func(e rel.Expr) { w.surveyExpr(e) })
	}
}

func (w *walker) surveyOnce(plan rel.Node) {
	if w.surveyed == nil {
		w.surveyed = map[rel.Node]bool{}
	}
	switch {
	case plan == nil:
	case !w.surveyed[plan]:
		w.surveyed[plan] = true
		w.surveyPart(plan)
	case !w.unpartitioned[plan]:
		w.partitioned++
	}
}

// surveyPart also notes whether a part of the plan is free of partitions.
func (w *walker) surveyPart(n rel.Node) {
	before := w.partitioned
	w.survey(n)
	if w.partitioned > before {
		return
	}
	if w.unpartitioned == nil {
		w.unpartitioned = map[rel.Node]bool{}
	}
	w.unpartitioned[n] = true
}

func (w *walker) inherit(ids, from []rel.ColID) {
	for i := range min(len(ids), len(from)) {
		w.dated[ids[i]] = w.dated[ids[i]] || w.dated[from[i]]
	}
}

func (w *walker) surveyItems(items []rel.Projection) {
	for _, item := range items {
		w.dated[item.ID] = w.surveyExpr(item.Expr)
	}
}

// surveyExpr reports whether an expression has to do with dates. A column that is compared with a date then does too.
func (w *walker) surveyExpr(e rel.Expr) (dated bool) {
	if sub, ok := e.(*rel.Subquery); ok {
		w.surveyOnce(sub.Plan)
	}
	rel.EachOperand(e, func(operand rel.Expr) { dated = w.surveyExpr(operand) || dated })
	if op, ok := e.(*rel.Operation); ok && dated && len(op.Args) > 1 {
		if column, ok := op.Args[0].(*rel.ColumnRef); ok && rel.Contains(op.Args[1], isDate) {
			w.dated[column.ID] = true
		}
	}
	return dated || w.isDated(e)
}

// isDated looks at the top of an expression only.
func (w *walker) isDated(e rel.Expr) bool {
	switch e := e.(type) {
	case *rel.ColumnRef:
		return w.dated[e.ID]
	case *rel.Subquery:
		return len(e.Cols) == 1 && w.dated[e.Cols[0]]
	}
	return isDate(e)
}

func isDate(e rel.Expr) bool {
	switch e := e.(type) {
	case *rel.Literal:
		return datefilter.IsDate(e.Value)
	case *rel.Template, *rel.Parameter:
		return true
	case *rel.Call:
		return e.Clock() != 0 || e.Name == maxPartition
	}
	return false
}
