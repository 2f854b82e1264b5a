package taint

import (
	"fmt"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
)

func (f *follower) node(n rel.Node) {
	for _, input := range rel.Inputs(n) {
		f.node(input)
	}
	switch n := n.(type) {
	case *rel.TableScan:
		f.scan(n)
	case *rel.CTERef:
		f.reference(n)
	case *rel.Values:
		f.values(n)
	case *rel.Project:
		f.items(n.Items)
	case *rel.Window:
		f.items(n.Functions)
	case *rel.Filter:
		f.filter(n)
	case *rel.Join:
		f.decides(n.On, "join")
	case *rel.Aggregate:
		f.items(n.Keys)
		for _, key := range n.Keys {
			f.key(key.Span, "grouping key", f.column(key.ID))
		}
		f.items(n.Aggregates)
	case *rel.Distinct:
		for _, id := range rel.Outputs(n) {
			f.key(n.Span, "DISTINCT", f.column(id))
		}
	case *rel.SetOp:
		f.setOp(n)
	case *rel.Generate:
		if n.Multiplies || n.Script {
			f.decides(n.Call, "generator")
		}
		f.items(n.Columns)
	case *rel.Sort:
		rel.EachExpr(n, func(e rel.Expr) { f.key(e.Range(), "sort key", f.expr(e)) })
	case *rel.Limit:
		rel.EachExpr(n, func(e rel.Expr) { f.decides(e, "limit or sample") })
	default:
		panic(fmt.Sprintf("protected values cannot be followed through a %T", n))
	}
}

func (f *follower) items(items []rel.Projection) {
	for _, item := range items {
		f.define(item.ID, f.expr(item.Expr))
	}
}

func (f *follower) values(n *rel.Values) {
	for i, id := range n.Cols {
		for _, row := range n.Rows {
			if i < len(row) {
				f.define(id, f.expr(row[i]).changed(opaque))
			}
		}
	}
}

func (f *follower) filter(n *rel.Filter) {
	if !f.isGuard(n.Condition.Range(), true) {
		f.decides(n.Condition, "filter")
		return
	}
	input := n.Input
	if sample, ok := input.(*rel.Limit); ok && sample.Sample {
		input = sample.Input
	}
	if read := f.reads[input]; read != nil {
		read.Filtered = true
	}
}

func (f *follower) setOp(n *rel.SetOp) {
	for i, id := range n.Cols {
		var marks Marks
		mixed, coerced := false, false
		for _, inputs := range n.Inputs {
			marks, mixed = marks.with(f.column(inputs[i])), mixed || len(f.column(inputs[i])) == 0
		}
		for _, inputs := range n.Inputs {
			coerced = coerced || len(marks) > 0 && !sameLayout(f.statement.Columns[inputs[i]].Type, f.statement.Columns[n.Inputs[0][i]].Type)
		}
		marks = marks.changed(func(m Mark) Mark {
			// The arms take one type, which may rename fields or respell digits.
			m.Mixed = m.Mixed || mixed
			if coerced || m.At != "" && f.statement.Columns[id].Type == nil && !m.Source.textual {
				return reshaped(m)
			}
			return m
		})
		if n.Kind != ast.Union {
			f.expose(n.Span, "set operation", marks)
		} else if !n.All {
			f.key(n.Span, "UNION", marks)
		}
		if n.Kind == ast.Except {
			marks = f.column(n.Inputs[0][i])
			if coerced {
				marks = marks.changed(reshaped)
			}
		}
		f.define(id, marks)
	}
}

func sameLayout(a, b *ast.Type) bool {
	return policy.Textual(a) && policy.Textual(b) || a.String() == b.String()
}
