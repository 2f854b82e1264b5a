package origin

import (
	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// rowWalk gathers what decides the rows of one write. Its origins grow on the walker's stack.
type rowWalk struct {
	*Walker
	visited map[marker]bool
	// leaves are the scans, and the views not entered, that the write reads.
	leaves []rel.Node
	// counted are those of them whose rows a used aggregate counts.
	counted map[rel.Node]bool
}

// enter walks a plan, unless that has been done.
func (r *rowWalk) enter(m marker) {
	if m.plan == nil && m.group == 0 || r.visited[m] {
		return
	}
	r.visited[m] = true
	if m.group > 0 {
		r.follow(r.markerGroups[m.group-1])
		return
	}
	r.indexPlan(m.plan)
	if m.counted {
		r.count(m.plan)
	} else {
		r.node(m.plan)
	}
}

// follow enters the markers among some origins.
func (r *rowWalk) follow(set []origin) {
	for _, o := range set {
		if o.column < unresolved {
			r.enter(r.marker(o.column))
		}
	}
}

// decided marks the origins above start as deciding rows, at the expression that makes them do so.
func (r *rowWalk) decided(start int, kind facts.Kind, at rel.Span) {
	r.markComputed(start, kind, at)
	set := r.stack[start:]
	for i := range set {
		if o := &set[i]; o.column >= 0 && o.path == 0 { // a key stays at the place that names it
			o.at = at
		}
	}
	r.follow(set)
}

func (r *rowWalk) decides(e rel.Expr, kind facts.Kind) {
	if e == nil {
		return
	}
	if and, ok := e.(*rel.Operation); ok && and.Op == ast.OpAnd {
		r.decideAll(and.Args, kind)
		return
	}
	if r.KindOf != nil {
		kind = r.KindOf(e, kind)
	}
	start := len(r.stack)
	r.expr(e)
	r.decided(start, kind, e.Range())
}

func (r *rowWalk) decideAll(list []rel.Expr, kind facts.Kind) {
	for _, e := range list {
		r.decides(e, kind)
	}
}

func (r *rowWalk) columnsDecide(ids []rel.ColID, kind facts.Kind, at rel.Span) {
	start := len(r.stack)
	for _, id := range ids {
		r.push(r.column(id))
	}
	r.decided(start, kind, at)
}

func (r *rowWalk) node(n rel.Node) {
	switch n := n.(type) {
	case *rel.Project, *rel.Window, *rel.Values:
	case *rel.TableScan:
		r.leaves = append(r.leaves, n)
	case *rel.CTERef:
		if r.stopsAt(n) {
			r.leaves = append(r.leaves, n)
		} else {
			r.enter(marker{plan: n.Def.Input})
		}
	case *rel.Filter:
		r.decides(n.Condition, facts.Filter)
	case *rel.Join:
		r.decides(n.On, facts.Join)
	case *rel.Aggregate:
		for _, key := range n.Keys {
			r.decides(key.Expr, facts.GroupBy)
		}
	case *rel.Distinct:
		r.columnsDecide(rel.Outputs(n), facts.GroupBy, n.Span)
	case *rel.SetOp:
		r.setOp(n)
	case *rel.Generate:
		if n.Multiplies {
			r.decideAll(n.Call.Args, facts.Join)
		} else if n.Script {
			r.decideAll(n.Call.Args, facts.Touch)
		}
	case *rel.Sort:
		for _, key := range n.Keys {
			r.decides(key.Expr, facts.Sort)
		}
		r.decideAll(n.Distribute, facts.Touch)
	case *rel.Limit:
		rel.EachExpr(n, func(e rel.Expr) { r.decides(e, facts.Filter) })
	default:
		r.stack = append(r.stack, origin{column: unresolved})
	}
	for _, input := range rel.Inputs(n) {
		r.node(input)
	}
}

func (r *rowWalk) setOp(n *rel.SetOp) {
	kind := facts.Filter
	if n.Kind == ast.Union {
		kind = facts.GroupBy
		if n.All {
			return
		}
	}
	for arm, inputs := range n.Inputs {
		r.columnsDecide(inputs, kind, n.Arms[arm].Range())
	}
}

// count finds the tables whose rows a plan's rows are made of.
func (r *rowWalk) count(n rel.Node) {
	inputs := rel.Inputs(n)
	switch n := n.(type) {
	case *rel.CTERef:
		if !r.stopsAt(n) {
			r.enter(marker{plan: n.Def.Input, counted: true})
			return
		}
	case *rel.Join:
		if n.Kind == ast.Semi || n.Kind == ast.Anti {
			inputs = inputs[:1]
		}
	case *rel.SetOp:
		if n.Kind == ast.Except {
			inputs = inputs[:1]
		}
	}
	if len(inputs) == 0 {
		if r.counted == nil {
			r.counted = map[rel.Node]bool{}
		}
		r.counted[n] = true
	}
	for _, input := range inputs {
		r.count(input)
	}
}
