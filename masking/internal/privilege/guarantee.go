package privilege

import (
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
)

// This file carries a confinement from one table to another. In
//
//	SELECT o.total FROM orders o JOIN regions r ON r.code = o.region WHERE r.code = 'EU'
//
// every pair has r.code = 'EU' and r.code = o.region, so no order outside EU can matter.

func conjuncts(condition rel.Expr) []rel.Expr {
	and, ok := condition.(*rel.Operation)
	switch {
	case condition == nil:
		return nil
	case !ok || and.Op != ast.OpAnd:
		return []rel.Expr{condition}
	}
	var list []rel.Expr
	for _, arg := range and.Args {
		list = append(list, conjuncts(arg)...)
	}
	return list
}

// comparesAlike reports whether two columns are known to be compared without a conversion, by which different values could be equal.
func (s *scoper) comparesAlike(a, b rel.ColID) bool {
	x, y := s.statement.Columns[a].Type, s.statement.Columns[b].Type
	if x == nil || y == nil || x.Collation != y.Collation {
		return false
	}
	isInteger := func(t *ast.Type) bool {
		return strings.HasSuffix(t.Name, "int") || t.Name == "integer" || t.Name == "long"
	}
	return x.Name == y.Name || policy.Textual(x) && policy.Textual(y) || isInteger(x) && isInteger(y)
}

// equated adds to a confinement what follows from it by the equalities of columns in a condition, which may be nil.
func (s *scoper) equated(c confinement, condition rel.Expr) confinement {
	var pairs [][2]rel.ColID
	for _, conjunct := range conjuncts(condition) {
		op, ok := conjunct.(*rel.Operation)
		if !ok || op.Op != ast.OpEq && op.Op != ast.OpNullSafeEq {
			continue
		}
		left, right := partsOf(op.Args[0]), partsOf(op.Args[1])
		if len(left) != len(right) {
			continue
		}
		for i := range left {
			a, isColumn := left[i].(*rel.ColumnRef)
			b, isOtherColumn := right[i].(*rel.ColumnRef)
			if isColumn && isOtherColumn && s.comparesAlike(a.ID, b.ID) {
				pairs = append(pairs, [2]rel.ColID{a.ID, b.ID}, [2]rel.ColID{b.ID, a.ID})
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for _, pair := range pairs {
			from, to := c[pair[0]], c[pair[1]]
			if from != nil && (to == nil || len(to.intersect(from)) < len(to)) {
				c, changed = c.and(confinement{pair[1]: from}), true
			}
		}
	}
	return c
}

// partsOf gives the values of a row such as (a, b), or else the expression itself.
func partsOf(e rel.Expr) []rel.Expr {
	if row, ok := e.(*rel.Operation); ok && row.Op == ast.OpRow {
		return row.Args
	}
	return []rel.Expr{e}
}

// membership recognises column IN (query). It returns nil for anything else.
func (s *scoper) membership(conjunct rel.Expr) (rel.ColID, *rel.Subquery) {
	sub, ok := conjunct.(*rel.Subquery)
	if !ok || sub.Kind != ast.SubqueryAny || sub.Op != ast.OpEq || len(sub.Cols) != 1 {
		return 0, nil
	}
	column, ok := sub.Left.(*rel.ColumnRef)
	if !ok || !s.comparesAlike(column.ID, sub.Cols[0]) {
		return 0, nil
	}
	return column.ID, sub
}

// guaranteed gives what holds for every row of a node, whatever the tables hold.
func (s *scoper) guaranteed(n rel.Node) confinement {
	c, known := s.guarantees[n]
	if !known {
		s.guarantees[n] = nil // ends the cycle of a recursive CTE
		c = s.guarantee(n)
		s.guarantees[n] = c
	}
	return c
}

func (s *scoper) guarantee(n rel.Node) confinement {
	switch n := n.(type) {
	case *rel.Filter:
		c := s.guaranteed(n.Input).and(implied(n.Condition))
		for _, conjunct := range conjuncts(n.Condition) {
			if column, sub := s.membership(conjunct); sub != nil {
				c = c.and(s.guaranteed(sub.Plan).renamed(sub.Cols, []rel.ColID{column}))
			}
			c = c.and(s.ofExists(conjunct))
		}
		return s.equated(c, n.Condition)
	case *rel.Project:
		c := s.guaranteed(n.Input)
		for _, item := range n.Items {
			if ref, ok := item.Expr.(*rel.ColumnRef); ok && c[ref.ID] != nil {
				c = c.and(confinement{item.ID: c[ref.ID]})
			}
			c = c.and(ofText(item.ID, item.Expr))
		}
		return c.renamed(rel.Outputs(n), rel.Outputs(n))
	case *rel.Values:
		rows := make([]confinement, len(n.Rows))
		for i, row := range n.Rows {
			for j := range min(len(row), len(n.Cols)) {
				rows[i] = rows[i].and(ofText(n.Cols[j], row[j]))
			}
		}
		return anyOf(rows)
	case *rel.SetOp:
		return s.ofArms(n)
	case *rel.Join:
		return s.ofJoin(n)
	case *rel.CTERef:
		if !s.stopsAt(n) && !n.Def.Recursive {
			return s.guaranteed(n.Def.Input).renamed(n.Def.Cols, n.Cols)
		}
	case *rel.Aggregate:
		if n.Grouping == nil && len(n.Keys) > 0 {
			return s.guaranteed(n.Input).renamed(rel.Outputs(n), rel.Outputs(n))
		}
	case *rel.Distinct, *rel.Sort, *rel.Limit, *rel.Window:
		return s.guaranteed(rel.Inputs(n)[0])
	}
	return nil
}

// ofText confines a column to its value if that is a text constant.
func ofText(id rel.ColID, value rel.Expr) confinement {
	if literal, ok := value.(*rel.Literal); ok && literal.Kind == ast.String {
		return confinement{id: values{literal.Value: false}}
	}
	return nil
}

// ofArms gives what holds in every arm of a set operation, for the columns that no arm converts.
func (s *scoper) ofArms(n *rel.SetOp) confinement {
	arms := make([]confinement, len(n.Arms))
	for arm, inputs := range n.Inputs {
		arms[arm] = s.guaranteed(n.Arms[arm]).renamed(inputs, n.Cols)
		for i := range min(len(inputs), len(n.Cols)) {
			if !s.comparesAlike(inputs[i], n.Cols[i]) {
				delete(arms[arm], n.Cols[i])
			}
		}
	}
	return anyOf(arms)
}

func anyOf(list []confinement) confinement {
	if len(list) == 0 {
		return nil
	}
	return list[0].or(list[1:]...)
}

// ofExists gives what EXISTS (query) says of the outer row, by way of the query's own filter.
func (s *scoper) ofExists(conjunct rel.Expr) confinement {
	sub, ok := conjunct.(*rel.Subquery)
	if !ok || sub.Kind != ast.SubqueryExists {
		return nil
	}
	if project, ok := sub.Plan.(*rel.Project); ok {
		return s.guaranteed(project.Input)
	}
	return nil
}

// ofPairs gives what holds for the pairs that a join matches.
func (s *scoper) ofPairs(n *rel.Join) confinement {
	return s.equated(s.guaranteed(n.Left).and(s.guaranteed(n.Right)).and(implied(n.On)), n.On)
}

func (s *scoper) ofJoin(n *rel.Join) confinement {
	switch n.Kind {
	case ast.Inner, ast.Cross, ast.Semi:
		return s.ofPairs(n)
	case ast.Left, ast.Anti:
		return s.guaranteed(n.Left)
	case ast.Right:
		return s.guaranteed(n.Right)
	}
	return nil
}

// withinPartitions keeps the columns that every window is partitioned by: a confinement of those takes or leaves whole partitions.
func (c confinement) withinPartitions(n *rel.Window) confinement {
	kept := maps.Clone(c)
	for _, f := range n.Functions {
		call, _ := f.Expr.(*rel.Call)
		maps.DeleteFunc(kept, func(id rel.ColID, _ values) bool {
			return !slices.ContainsFunc(call.Over.PartitionBy, func(key rel.Expr) bool {
				column, ok := key.(*rel.ColumnRef)
				return ok && column.ID == id
			})
		})
	}
	return kept
}
