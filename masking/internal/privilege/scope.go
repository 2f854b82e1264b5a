package privilege

import (
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
)

// scoper pushes the filters of one write down to its reads. At each node it
// holds a confinement: rows outside it could be taken from that node's output
// without changing the result.
type scoper struct {
	statement *rel.Statement
	stopsAt   func(*rel.CTERef) bool
	// copies gives the columns that a column plainly repeats, and stored is true of those of a table or view.
	copies map[rel.ColID][]rel.ColID
	stored map[rel.ColID]bool
	leaves map[rel.Node]confinement
	// shared is the confinement of each CTE: what all its references so far agree on.
	shared  map[*rel.CTE]confinement
	entered map[rel.Node]bool
	// order has each CTE after those that it reads.
	order []*rel.CTE
}

func newScoper(st *rel.Statement, write *rel.Write, stopsAt func(*rel.CTERef) bool) *scoper {
	s := &scoper{
		statement: st, stopsAt: stopsAt, copies: map[rel.ColID][]rel.ColID{}, stored: map[rel.ColID]bool{},
		leaves: map[rel.Node]confinement{}, shared: map[*rel.CTE]confinement{}, entered: map[rel.Node]bool{},
	}
	s.survey(write.Input)
	write.EachExpr(func(e rel.Expr) { eachSubquery(e, s.survey) })

	clear(s.entered)
	s.enter(write.Input)
	write.EachExpr(func(e rel.Expr) { eachSubquery(e, s.enter) })
	for _, def := range slices.Backward(s.order) {
		if def.Recursive {
			s.shared[def] = nil
		}
		s.push(def.Input, s.shared[def])
	}
	return s
}

func eachSubquery(e rel.Expr, visit func(rel.Node)) {
	if sub, ok := e.(*rel.Subquery); ok {
		visit(sub.Plan)
	}
	rel.EachOperand(e, func(operand rel.Expr) { eachSubquery(operand, visit) })
}

// survey finds the plain copies, and the order of the CTEs.
func (s *scoper) survey(n rel.Node) {
	if n == nil || s.entered[n] {
		return
	}
	s.entered[n] = true
	switch n := n.(type) {
	case *rel.TableScan:
		s.store(n.Cols)
	case *rel.CTERef:
		if s.stopsAt(n) {
			s.store(n.Cols)
			break
		}
		s.repeat(n.Cols, n.Def.Cols)
		if !s.entered[n.Def.Input] {
			s.survey(n.Def.Input)
			s.order = append(s.order, n.Def)
		}
	case *rel.SetOp:
		for _, inputs := range n.Inputs {
			s.repeat(n.Cols, inputs)
		}
	case *rel.Project:
		for _, item := range n.Items {
			if ref, ok := item.Expr.(*rel.ColumnRef); ok {
				s.copies[item.ID] = []rel.ColID{ref.ID}
			}
		}
	}
	for _, input := range rel.Inputs(n) {
		s.survey(input)
	}
	rel.EachExpr(n, func(e rel.Expr) { eachSubquery(e, s.survey) })
}

func (s *scoper) store(ids []rel.ColID) {
	for _, id := range ids {
		s.stored[id] = true
	}
}

func (s *scoper) repeat(ids, from []rel.ColID) {
	for i := range min(len(ids), len(from)) {
		s.copies[ids[i]] = append(s.copies[ids[i]], from[i])
	}
}

// isStored reports whether a column holds nothing but stored values, as they are.
func (s *scoper) isStored(id rel.ColID) bool {
	if _, known := s.stored[id]; !known {
		s.stored[id] = false // ends the cycle of a recursive CTE
		s.stored[id] = len(s.copies[id]) > 0 && !slices.ContainsFunc(s.copies[id], func(from rel.ColID) bool { return !s.isStored(from) })
	}
	return s.stored[id]
}

// isEquality reports whether a condition only compares stored columns with constants.
func (s *scoper) isEquality(e rel.Expr) bool {
	op, ok := e.(*rel.Operation)
	if ok && (op.Op == ast.OpOr || op.Op == ast.OpAnd) {
		return !slices.ContainsFunc(op.Args, func(arg rel.Expr) bool { return !s.isEquality(arg) })
	}
	column, others, ok := comparison(e)
	return ok && s.isStored(column) && !slices.ContainsFunc(others, func(other rel.Expr) bool { return !isConstant(other) })
}

// enter starts on a plan of which every row may matter.
func (s *scoper) enter(n rel.Node) {
	if n != nil && !s.entered[n] {
		s.entered[n] = true
		s.push(n, nil)
	}
}

// push takes a confinement through a node. It may name columns that the node does not have.
func (s *scoper) push(n rel.Node, c confinement) {
	rel.EachExpr(n, func(e rel.Expr) { eachSubquery(e, s.enter) })
	switch n := n.(type) {
	case *rel.TableScan:
		s.leaves[n] = c
	case *rel.CTERef:
		s.reference(n, c)
	case *rel.Filter:
		s.push(n.Input, c.and(implied(n.Condition)))
	case *rel.Project:
		s.push(n.Input, c.through(n))
	case *rel.Join:
		s.join(n, c)
	case *rel.Aggregate:
		keys := confinement{}
		for _, key := range n.Keys {
			if values, ok := c[key.ID]; ok && n.Grouping == nil {
				keys[key.ID] = values
			}
		}
		s.push(n.Input, keys)
	case *rel.SetOp:
		for arm, inputs := range n.Inputs {
			s.push(n.Arms[arm], c.renamed(n.Cols, inputs))
		}
	case *rel.Distinct:
		s.push(n.Input, c)
	case *rel.Sort:
		s.push(n.Input, c)
	case *rel.Generate:
		if n.Script {
			c = nil
		}
		s.push(n.Input, c)
	default: // a window or a LIMIT sees the rows that a later filter drops
		for _, input := range rel.Inputs(n) {
			s.push(input, nil)
		}
	}
}

func (s *scoper) reference(n *rel.CTERef, c confinement) {
	if s.stopsAt(n) {
		s.leaves[n] = c
		return
	}
	c = c.renamed(n.Cols, n.Def.Cols)
	if earlier, ok := s.shared[n.Def]; ok {
		c = c.or(earlier)
	}
	s.shared[n.Def] = c
}

// join gives ON only to a side whose unmatched rows are dropped. What comes from
// above goes to both, since it rejects the NULLs that pad a missing row too.
func (s *scoper) join(n *rel.Join, c confinement) {
	left, right := c, c
	matched := c.and(implied(n.On))
	switch n.Kind {
	case ast.Inner, ast.Cross, ast.Semi:
		left, right = matched, matched
	case ast.Left, ast.Anti:
		right = matched
	case ast.Right:
		left = matched
	}
	s.push(n.Left, left)
	s.push(n.Right, right)
}

// of gives the rows to which a read is confined.
func (s *scoper) of(leaf rel.Node) policy.Scope {
	scope, c := policy.Scope{}, s.leaves[leaf]
	for _, id := range rel.Outputs(leaf) {
		values, ok := c[id]
		column := s.statement.Columns[id]
		// Text is compared with a number as a number, and so '1', '01' and '1x' may all equal 1.
		if ok && (!policy.Textual(column.Type) || !slices.Contains(slices.Collect(maps.Values(values)), true)) {
			scope[column.Name] = slices.Sorted(maps.Keys(values))
		}
	}
	return scope
}
