package privilege

import (
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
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
	// guarantees remembers what holds for every row of a node.
	guarantees map[rel.Node]confinement
	// outer confines the rows of the queries around the subquery that is being walked, and narrowed holds the subqueries that were walked so.
	outer    confinement
	narrowed map[rel.Node]bool
	// exactly holds what a filter right above a read says of it byte by byte.
	exactly map[rel.Node]confinement
	// unfenced is true below a condition with a side effect, which the engine may evaluate before any filter that no LIMIT sets apart.
	unfenced bool
	// exposed holds the CTEs that are read there.
	exposed map[*rel.CTE]bool
}

func newScoper(st *rel.Statement, write *rel.Write, stopsAt func(*rel.CTERef) bool) *scoper {
	s := &scoper{
		statement: st, stopsAt: stopsAt, copies: map[rel.ColID][]rel.ColID{}, stored: map[rel.ColID]bool{},
		leaves: map[rel.Node]confinement{}, shared: map[*rel.CTE]confinement{}, entered: map[rel.Node]bool{},
		guarantees: map[rel.Node]confinement{}, narrowed: map[rel.Node]bool{}, exactly: map[rel.Node]confinement{}, exposed: map[*rel.CTE]bool{},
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
		s.unfenced = s.exposed[def]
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
func (s *scoper) enter(n rel.Node) { s.enterSubquery(n, nil, nil) }

// enterSubquery starts on a plan whose rows matter only within own, and only for outer rows within outer.
func (s *scoper) enterSubquery(n rel.Node, outer, own confinement) {
	around := s.outer
	switch {
	case n == nil, s.entered[n] && !s.narrowed[n]:
		return
	case s.entered[n]: // an alias shares it with a place where more of it may matter
		s.outer, own = nil, nil
	default:
		s.outer = around.and(outer)
	}
	s.entered[n], s.narrowed[n] = true, len(s.outer)+len(own) > 0
	s.push(n, own)
	s.outer = around
}

func hasEffect(n rel.Node) (found bool) {
	rel.EachExpr(n, func(e rel.Expr) {
		found = found || rel.Contains(e, func(part rel.Expr) bool {
			switch part := part.(type) {
			case *rel.Call:
				return part.Def.Has(function.SideEffect)
			case *rel.Subquery:
				inner := false
				rel.Walk(&rel.Write{Input: part.Plan}, func(n rel.Node) { inner = inner || hasOwnEffect(n) })
				return inner
			}
			return false
		})
	})
	return found
}

func hasOwnEffect(n rel.Node) (found bool) {
	rel.EachExpr(n, func(e rel.Expr) {
		found = found || rel.Contains(e, func(part rel.Expr) bool {
			call, ok := part.(*rel.Call)
			return ok && call.Def.Has(function.SideEffect)
		})
	})
	return found
}

// push takes a confinement through a node. It may name columns that the node does not have.
func (s *scoper) push(n rel.Node, c confinement) {
	unfenced := s.unfenced
	defer func() { s.unfenced = unfenced }()
	if limit, ok := n.(*rel.Limit); ok && !limit.Sample {
		s.unfenced = false
	}
	if s.statement.Calling(function.SideEffect) != nil && hasEffect(n) {
		// A running total sees the rows that a later filter drops.
		_, selects := n.(*rel.Project)
		c, s.unfenced = nil, s.unfenced || !selects
	}
	if filter, ok := n.(*rel.Filter); ok {
		s.filter(filter, c)
		return
	}
	enter := s.enter
	if project, ok := n.(*rel.Project); ok { // a subquery among its items runs only for the rows that it is given
		enter = func(plan rel.Node) { s.enterSubquery(plan, s.guaranteed(project.Input), nil) }
	}
	rel.EachExpr(n, func(e rel.Expr) { eachSubquery(e, enter) })
	switch n := n.(type) {
	case *rel.TableScan:
		s.reach(n, c)
	case *rel.CTERef:
		s.reference(n, c)
	case *rel.Window:
		s.push(n.Input, c.withinPartitions(n))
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
	default: // a LIMIT sees the rows that a later filter drops
		for _, input := range rel.Inputs(n) {
			s.push(input, nil)
		}
	}
}

func (s *scoper) reach(leaf rel.Node, c confinement) {
	if s.unfenced {
		c = nil
	}
	s.leaves[leaf] = c
}

func (s *scoper) filter(n *rel.Filter, c confinement) {
	passed := s.equated(c.and(s.outer).and(s.guaranteed(n)), n.Condition)
	for _, conjunct := range conjuncts(n.Condition) {
		if column, sub := s.membership(conjunct); sub != nil {
			s.enterSubquery(sub.Plan, passed, passed.renamed([]rel.ColID{column}, sub.Cols))
		} else {
			eachSubquery(conjunct, func(plan rel.Node) { s.enterSubquery(plan, passed, nil) })
		}
	}
	s.exactly[n.Input] = exact(n.Condition)
	s.push(n.Input, passed)
}

func (s *scoper) reference(n *rel.CTERef, c confinement) {
	if s.stopsAt(n) {
		s.reach(n, c)
		return
	}
	s.exposed[n.Def] = s.exposed[n.Def] || s.unfenced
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
	matched := s.equated(c.and(s.outer).and(s.ofPairs(n)), n.On)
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
		if ok && policy.IgnoresCase(column.Type) {
			values, ok = s.exactly[leaf][id]
		}
		// Text is compared with a number as a number, and so '1', '01' and '1x' may all equal 1.
		if ok && (!policy.Textual(column.Type) || !slices.Contains(slices.Collect(maps.Values(values)), true)) {
			scope[column.Name] = slices.Sorted(maps.Keys(values))
		}
	}
	return scope
}

// loosely lists the columns of a read's scope that are compared under the server's default collation.
func (s *scoper) loosely(leaf rel.Node) (names []string) {
	if !dialect.Of(s.statement.Dialect).Values.Collations || len(s.leaves[leaf]) == 0 {
		return nil
	}
	scope := s.of(leaf)
	for _, id := range rel.Outputs(leaf) {
		column := s.statement.Columns[id]
		if scope[column.Name] != nil && policy.Textual(column.Type) && column.Type.Collation == "" && s.exactly[leaf][id] == nil {
			names = append(names, column.Name)
		}
	}
	return names
}
