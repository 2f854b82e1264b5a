package partitions

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// visit walks a plan whose needed columns are marked, and whose rows matter only if conditions hold.
func (w *walker) visit(n rel.Node, holds []*term) {
	switch n := n.(type) {
	case *rel.TableScan:
		w.scan(n, holds)
	case *rel.CTERef:
		w.enter(n, holds)
	case *rel.Join:
		w.join(n, holds)
	case *rel.Aggregate:
		w.aggregate(n, holds)
	case *rel.Window:
		w.window(n, holds)
	case *rel.SetOp:
		w.setOp(n, holds)
	case *rel.Project:
		holds = w.throughItems(holds, n.Items)
		w.needItems(n.Items, n.Input, holds)
		w.visit(n.Input, holds)
	case *rel.Filter:
		w.noteConjuncts(n.Condition)
		w.descend(n, n.Input, join(w.conditions(n.Condition), holds))
	case *rel.Limit: // which rows come first depends on all of them
		if p := w.asTopProbe(n); p != nil {
			w.record(p.scan, p.newest, nil, cmp.Or(w.view, p.view))
			return
		}
		w.descend(n, n.Input, without(holds, setOf(rel.Outputs(n.Input))))
	case *rel.Distinct:
		w.needAll(rel.Outputs(n.Input))
		w.visit(n.Input, holds)
	case *rel.Generate:
		w.descend(n, n.Input, join(w.generated(n), holds))
	case *rel.Sort:
		w.descend(n, n.Input, holds)
	case *rel.Values:
		rel.EachExpr(n, func(e rel.Expr) { w.need(e, nil, holds) })
	}
}

// descend marks all that a node's own expressions read, and goes on to its input.
func (w *walker) descend(n, input rel.Node, holds []*term) {
	rel.EachExpr(n, func(e rel.Expr) { w.needStandalone(e, input, holds) })
	w.visit(input, holds)
}

func (w *walker) needAll(ids []rel.ColID) {
	for _, id := range ids {
		w.needed[id] = true
	}
}

func (w *walker) needItems(items []rel.Projection, input rel.Node, holds []*term) {
	for _, item := range items {
		if _, spliced := item.Expr.(*rel.Template); spliced || w.needed[item.ID] {
			w.needStandalone(item.Expr, input, holds)
		} else {
			w.noteUnused(item.Expr)
		}
	}
}

// needStandalone marks what a whole select item or condition reads. A variable that stands there may read any column.
func (w *walker) needStandalone(e rel.Expr, input rel.Node, holds []*term) {
	if input != nil && mayHideColumns(e) {
		w.needAll(rel.Outputs(input))
	}
	w.need(e, input, holds)
}

// mayHideColumns reports whether an expression holds a variable that may be SQL which reads any column.
// One that a column is compared with is taken for a value.
func mayHideColumns(e rel.Expr) (found bool) {
	switch e := e.(type) {
	case *rel.Template:
		return !e.Quoted && template(e).Op == datefilter.Unknown
	case *rel.Unknown:
		return catalog.Unresolved(e.Name)
	case *rel.Operation:
		compares := datefilter.Negated[string(e.Op)] != "" || e.Op == ast.OpIn || e.Op == ast.OpBetween
		if compares && rel.Contains(e, func(part rel.Expr) bool { _, ok := part.(*rel.ColumnRef); return ok }) {
			return rel.Contains(e, func(part rel.Expr) bool { _, ok := part.(*rel.Unknown); return ok && mayHideColumns(part) })
		}
	}
	rel.EachOperand(e, func(operand rel.Expr) { found = found || mayHideColumns(operand) })
	return found
}

// need marks the columns that an expression reads, and walks its subqueries.
func (w *walker) need(e rel.Expr, input rel.Node, holds []*term) {
	switch e := e.(type) {
	case *rel.ColumnRef:
		w.needed[e.ID] = true
		return
	case *rel.Member:
		w.needed[e.Rest] = true
	case *rel.Subquery:
		if e.Kind != ast.SubqueryExists {
			w.needAll(e.Cols)
		}
		outer := holds
		if input != nil {
			outer = join(holds, w.guarantees(input, holds))
		}
		w.visit(e.Plan, join(w.inCondition(e), outer))
	}
	rel.EachOperand(e, func(operand rel.Expr) { w.need(operand, input, holds) })
}

func (w *walker) noteConjuncts(condition rel.Expr) {
	switch e := condition.(type) {
	case *rel.Subquery:
		w.conjuncts = append(w.conjuncts, e)
	case *rel.Operation:
		for i := 0; e.Op == ast.OpAnd && i < len(e.Args); i++ {
			w.noteConjuncts(e.Args[i])
		}
	}
}

// inCondition gives the condition that x IN (query) puts on the query: only its rows that equal x matter.
// That holds only where false and NULL have the same effect, as in a conjunct of a WHERE.
func (w *walker) inCondition(e *rel.Subquery) []*term {
	if !slices.Contains(w.conjuncts, e) || e.Kind != ast.SubqueryAny || e.Op != ast.OpEq || len(e.Cols) != 1 {
		return nil
	}
	return []*term{datefilter.Apply("=", w.value(e.Left), slot(e.Cols[0]))}
}

func (w *walker) throughItems(holds []*term, items []rel.Projection) []*term {
	return w.substitute(holds, func(id rel.ColID) *term {
		if i := slices.IndexFunc(items, func(item rel.Projection) bool { return item.ID == id }); i >= 0 {
			return w.value(items[i].Expr)
		}
		return nil
	})
}

func (w *walker) scan(n *rel.TableScan, holds []*term) {
	if !mayBePartitioned(n.Table) && !n.Guessed {
		return
	}
	if w.view == nil && mayBePartitioned(n.Table) {
		w.scans = append(w.scans, n)
	}
	if n.Syntax == nil && w.write.Kind == rel.WriteInsert { // an upsert's read of its target
		holds = []*term{w.unknown("the keys of the inserted rows")}
		if len(w.write.Conditions) > 0 {
			holds = w.conditions(w.write.Conditions[0])
		}
	}
	var names []string
	for _, id := range n.Cols {
		if w.needed[id] {
			names = append(names, w.statement.Columns[id].Name)
		}
	}
	w.record(n, w.atScan(n, holds), names, w.view)
}

// join gives each side the conditions that it may take. One from above cannot go
// into a side that may be padded: a row missing there would come out as NULLs, and might pass.
func (w *walker) join(n *rel.Join, holds []*term) {
	leftPadded, rightPadded := padding(n, holds)
	on := w.conditions(n.On)
	if n.On != nil {
		w.needStandalone(n.On, &rel.Join{Kind: ast.Cross, Left: n.Left, Right: n.Right}, on)
	}
	side := func(own, other rel.Node, ownPadded, otherPadded bool) {
		if w.unpartitioned[own] {
			w.visit(own, nil)
			return
		}
		known := holds
		if ownPadded {
			known = join(without(holds, setOf(rel.Outputs(own))), onJoinedValue(holds, on, setOf(rel.Outputs(own))))
		}
		if !otherPadded { // or else its rows are kept, whether they match or not
			known = join(on, known)
			known = join(known, w.guarantees(other, known))
		}
		w.visit(own, known)
	}
	side(n.Right, n.Left, rightPadded, leftPadded) // first, as it may need columns of the left
	side(n.Left, n.Right, leftPadded, rightPadded)
}

// onJoinedValue gives the tests of coalesce(a.dt, b.dt), where the join is on a.dt = b.dt, as tests of one side's column.
// A row that fails such a test fails it whether it has a match or not, and so does that match.
func onJoinedValue(holds, on []*term, own columns) (tests []*term) {
	for _, link := range on {
		if link.Op != "=" || link.Args[0].Op != datefilter.Slot || link.Args[1].Op != datefilter.Slot {
			continue
		}
		mine, theirs := link.Args[0], link.Args[1]
		if own.in(mine) == nil {
			mine, theirs = theirs, mine
		}
		if own.in(mine) == nil || own.in(theirs) != nil {
			continue
		}
		isJoined := func(t *term) bool {
			return (t.Op == "coalesce" || t.Op == "nvl") && len(t.Args) == 2 && t.Args[0].Op == datefilter.Slot && t.Args[1].Op == datefilter.Slot &&
				mentions(t, rel.ColID(mine.ID)) && mentions(t, rel.ColID(theirs.ID))
		}
		put := func(test, value *term) *term {
			return test.Replace(func(t *term) *term {
				if isJoined(t) {
					return value
				}
				return nil
			})
		}
		tests = append(tests, mapTests(holds, func(test *term) *term {
			if test.Find(isJoined) == nil || put(test, datefilter.True).Has(datefilter.Slot) {
				return datefilter.True
			}
			return put(test, mine)
		})...)
	}
	return tests
}

func (w *walker) aggregate(n *rel.Aggregate, holds []*term) {
	if p := w.asProbe(n); p != nil {
		w.record(p.scan, p.newest, nil, cmp.Or(w.view, p.view))
		return
	}
	holds = without(holds, setOf(n.Carried))
	if n.Grouping != nil { // a total over a key is made of all its values
		for _, key := range n.Keys {
			if column := setOf([]rel.ColID{key.ID}); !rejectsNull(holds, column) {
				holds = without(holds, column)
			}
		}
	}
	holds = w.throughItems(holds, n.Keys)
	for _, key := range n.Keys {
		w.needed[key.ID] = true
	}
	w.needItems(n.Keys, n.Input, holds)
	w.needItems(n.Aggregates, n.Input, holds)
	w.visit(n.Input, holds)
}

// window lets a condition through only if it takes or leaves whole partitions of every window that is used.
func (w *walker) window(n *rel.Window, holds []*term) {
	inputs := setOf(rel.Outputs(n.Input))
	for _, f := range n.Functions {
		if call, ok := f.Expr.(*rel.Call); ok && w.needed[f.ID] {
			holds = without(holds, func(id rel.ColID) bool {
				return inputs(id) && !slices.ContainsFunc(call.Over.PartitionBy, func(key rel.Expr) bool {
					column, ok := key.(*rel.ColumnRef)
					return ok && column.ID == id
				})
			})
		}
	}
	w.needItems(n.Functions, n.Input, holds)
	w.visit(n.Input, holds)
}

func (w *walker) setOp(n *rel.SetOp, holds []*term) {
	for arm, inputs := range n.Inputs {
		for i, id := range inputs {
			w.needed[id] = w.needed[id] || n.Kind != ast.Union || !n.All || i >= len(n.Cols) || w.needed[n.Cols[i]]
		}
		w.visit(n.Arms[arm], w.rename(holds, n.Cols, inputs))
	}
}

func (w *walker) leavesFile(n *rel.CTERef) bool {
	return n.Def.View != nil && (!n.Def.View.Temporary || n.Def.File != w.script.File)
}

// enter walks a CTE or a view, unless that has been done for the same conditions and columns.
func (w *walker) enter(n *rel.CTERef, holds []*term) {
	const mostWalks = 32 // conditions can double at each level of CTEs
	def := n.Def
	if w.entered == nil {
		w.entered = map[*rel.CTE]map[string][]bool{}
	}
	if w.entered[def] == nil {
		w.entered[def] = map[string][]bool{}
	}
	if w.unpartitioned[def.Input] {
		holds = nil
	}
	holds, key := distinct(w.rename(w.solve(holds, setOf(n.Cols)), n.Cols, def.Cols))
	if walks := w.entered[def]; def.Recursive {
		holds, key = nil, ""
	} else if walks[key] == nil && len(walks) >= mostWalks {
		holds, key = []*term{w.unknown("too many different filters over " + def.Name)}, "?"
	}
	wanted := w.entered[def][key]
	grew := wanted == nil
	if grew {
		wanted = make([]bool, len(def.Cols))
		w.entered[def][key] = wanted
	}
	for i := range wanted {
		if !wanted[i] && (def.Recursive || i >= len(n.Cols) || w.needed[n.Cols[i]]) {
			wanted[i], grew = true, true
		}
	}
	if !grew {
		return
	}
	clear(w.needed[def.First:def.End])
	for i, id := range def.Cols {
		w.needed[id] = w.needed[id] || wanted[i]
	}
	outside := w.view
	if outside == nil && w.leavesFile(n) {
		w.view = n
	}
	w.visit(def.Input, holds)
	w.view = outside
}
