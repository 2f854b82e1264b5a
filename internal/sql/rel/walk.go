package rel

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// Inputs lists a node's direct inputs. A CTERef has none: follow its Def, once.
func Inputs(n Node) []Node {
	switch n := n.(type) {
	case *Project:
		return []Node{n.Input}
	case *Filter:
		return []Node{n.Input}
	case *Join:
		return []Node{n.Left, n.Right}
	case *Aggregate:
		return []Node{n.Input}
	case *Distinct:
		return []Node{n.Input}
	case *Window:
		return []Node{n.Input}
	case *SetOp:
		return n.Arms
	case *Generate:
		return []Node{n.Input}
	case *Sort:
		return []Node{n.Input}
	case *Limit:
		return []Node{n.Input}
	}
	return nil
}

// Outputs lists the columns that a node produces. The caller must not change the list.
func Outputs(n Node) []ColID {
	switch n := n.(type) {
	case *TableScan:
		return n.Cols
	case *Values:
		return n.Cols
	case *SetOp:
		return n.Cols
	case *CTERef:
		return n.Cols
	case *Project:
		if n.Extends {
			return appendIDs(Outputs(n.Input), n.Items)
		}
		return appendIDs(nil, n.Items)
	case *Join:
		if n.Kind == ast.Semi || n.Kind == ast.Anti {
			return Outputs(n.Left)
		}
		return slices.Concat(Outputs(n.Left), Outputs(n.Right))
	case *Aggregate:
		return append(appendIDs(appendIDs(nil, n.Keys), n.Aggregates), n.Carried...)
	case *Window:
		return appendIDs(Outputs(n.Input), n.Functions)
	case *Generate:
		if n.Script {
			return appendIDs(nil, n.Columns)
		}
		return appendIDs(Outputs(n.Input), n.Columns)
	}
	return Outputs(Inputs(n)[0])
}

func appendIDs(ids []ColID, items []Projection) []ColID {
	ids = slices.Grow(slices.Clip(ids), len(items))
	for _, item := range items {
		ids = append(ids, item.ID)
	}
	return ids
}

// EachExpr visits the expressions that a node itself holds.
func EachExpr(n Node, visit func(Expr)) {
	each := func(exprs ...Expr) {
		for _, e := range exprs {
			if e != nil {
				visit(e)
			}
		}
	}
	items := func(list []Projection) {
		for _, item := range list {
			visit(item.Expr)
		}
	}
	switch n := n.(type) {
	case *Values:
		for _, row := range n.Rows {
			each(row...)
		}
	case *Project:
		items(n.Items)
	case *Filter:
		visit(n.Condition)
	case *Join:
		each(n.On)
	case *Aggregate:
		items(n.Keys)
		items(n.Aggregates)
	case *Window:
		items(n.Functions)
	case *Generate:
		visit(n.Call)
	case *Sort:
		eachKey(n.Keys, visit)
		each(n.Distribute...)
	case *Limit:
		each(n.Count, n.Offset)
		each(n.Keys...)
	}
}

func eachKey(keys []SortKey, visit func(Expr)) {
	for _, key := range keys {
		visit(key.Expr)
	}
}

// EachOperand visits an expression's direct operands. It does not enter a subquery's plan.
func EachOperand(e Expr, visit func(Expr)) {
	each := func(exprs ...Expr) {
		for _, operand := range exprs {
			if operand != nil {
				visit(operand)
			}
		}
	}
	switch e := e.(type) {
	case *OneOf:
		each(e.Choices...)
	case *Operation:
		each(e.Args...)
	case *Call:
		each(e.Args...)
		each(e.Filter)
		eachKey(e.OrderBy, visit)
		if e.Over != nil {
			each(e.Over.PartitionBy...)
			eachKey(e.Over.OrderBy, visit)
		}
	case *Case:
		each(e.Operand)
		for _, when := range e.Whens {
			each(when.Condition, when.Result)
		}
		each(e.Else)
	case *Cast:
		visit(e.Expr)
	case *Get:
		each(e.Base, e.Key)
	case *Lambda:
		visit(e.Body)
	case *Interval:
		visit(e.Value)
	case *Subquery:
		each(e.Left)
	}
}

// Contains reports whether test holds for an expression or any part of it, short of subqueries' plans.
func Contains(e Expr, test func(Expr) bool) bool {
	found := test(e)
	if !found {
		EachOperand(e, func(operand Expr) { found = found || Contains(operand, test) })
	}
	return found
}

// Walk visits every node of a write once, parents first, whether its columns are
// used or not: those of subqueries, and of the CTEs and views that it refers to.
func Walk(w *Write, visit func(Node)) {
	seen := map[Node]bool{}
	var walk func(Node)
	var walkExpr func(Expr)
	walkExpr = func(e Expr) {
		if sub, ok := e.(*Subquery); ok {
			walk(sub.Plan)
		}
		EachOperand(e, walkExpr)
	}
	walk = func(n Node) {
		if n == nil || seen[n] {
			return
		}
		seen[n] = true
		visit(n)
		if ref, ok := n.(*CTERef); ok {
			walk(ref.Def.Input)
		}
		for _, input := range Inputs(n) {
			walk(input)
		}
		EachExpr(n, walkExpr)
	}
	walk(w.Input)
	w.EachExpr(walkExpr)
}

// EachExpr visits the expressions that the write itself holds.
func (w *Write) EachExpr(visit func(Expr)) {
	for _, column := range w.Columns {
		for _, value := range column.Values {
			visit(value)
		}
	}
	for _, condition := range w.Conditions {
		visit(condition)
	}
}
