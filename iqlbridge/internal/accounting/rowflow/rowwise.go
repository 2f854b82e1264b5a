package rowflow

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/loss"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlgen"
)

// rows is a translated node.
type rows struct {
	*op
	// outer holds, once the rows are correlated, a column for each value of the domain.
	outer []sqlgen.Value
	// order is the sort keys that a LIMIT would go by.
	order []string
}

func (l *lowerer) lower(n rel.Node) rows {
	switch n := n.(type) {
	case *rel.TableScan:
		return l.scan(n)
	case *rel.Values:
		return l.constants(n)
	case *rel.Project:
		r := l.lower(n.Input)
		l.project(&r, n.Items)
		return r
	case *rel.Filter:
		return l.filter(n)
	case *rel.Join:
		return l.join(n)
	case *rel.Aggregate:
		return l.aggregate(n)
	case *rel.Distinct:
		return l.distinct(l.lower(n.Input), rel.Outputs(n), n.Span)
	case *rel.Window:
		return l.window(n)
	case *rel.SetOp:
		return l.setOp(n)
	case *rel.Generate:
		return l.generate(n)
	case *rel.Sort:
		r := l.lower(n.Input)
		r.order = l.sortKeys(&r, n.Keys)
		return r
	case *rel.Limit:
		return l.limit(n)
	case *rel.CTERef:
		return l.reference(n)
	}
	sqlgen.Refuse(n.Range(), "this operator cannot be translated")
	return rows{}
}

// translating runs a translation over r, which gains the joins that its subqueries need. It returns the ways in which values can fail.
func (l *lowerer) translating(r *rows, exprs []rel.Expr, run func(*sqlgen.Translator)) []Fault {
	if slices.ContainsFunc(exprs, l.readsOuter) {
		l.correlate(r, nil)
	}
	l.bindOuterColumns(*r)
	negated := map[*rel.Subquery]bool{}
	for _, e := range exprs {
		findNegated(e, false, negated)
	}
	var faults []Fault
	t := l.translator
	followed, leftOutBefore := map[*rel.Subquery]bool{}, len(l.leftOut)
	t.Subquery = func(sub *rel.Subquery) sqlgen.Value {
		defer l.locateRefusal() // its tables need ledgers, so a refusal inside it is not deferred
		followed[sub] = true
		defer func(own []rel.Expr) { l.leftOut = own }(l.leftOut)
		return l.subquery(r, sub, negated[sub])
	}
	reported := map[sqlgen.Failure]bool{}
	t.OnFailure = func(f sqlgen.Failure) {
		if !reported[f] {
			faults, reported[f] = append(faults, l.faultOf(f)), true
		}
	}
	run(&t)
	for _, e := range l.leftOut[leftOutBefore:] {
		t.ReportFailuresWithin(e)
		for _, sub := range subqueriesIn(e) {
			if !followed[sub] {
				t.Subquery(sub)
			}
		}
	}
	for _, fault := range faults {
		fault.Rows = r.rel
		l.Faults = append(l.Faults, fault)
	}
	return faults
}

func (l *lowerer) translate(r *rows, exprs ...rel.Expr) []sqlgen.Value {
	values := make([]sqlgen.Value, len(exprs))
	faults := l.translating(r, exprs, func(t *sqlgen.Translator) {
		for i, e := range exprs {
			values[i] = l.orDefer(e, func() sqlgen.Value { return t.Expr(e) })
		}
	})
	l.divert(r, faults)
	return values
}

// columns makes each value a column of r, unless it is one. Hints may run out.
func (l *lowerer) columns(r *rows, hints []string, values []sqlgen.Value) []sqlgen.Value {
	existing, result := map[string]bool{}, slices.Clone(values)
	for _, name := range r.rel.Columns() {
		existing[name] = true
	}
	var items []sqlgen.Item
	for i, v := range values {
		if existing[v.SQL] {
			continue
		}
		hint := "value"
		if i < len(hints) {
			hint = hints[i]
		}
		result[i].SQL = l.Program.NewName(hint)
		if v.Type.Kind == sqlgen.Null && l.engine.Native() {
			v.SQL = "CAST(NULL AS STRING)" // a column must have a type there
		}
		items = append(items, sqlgen.Item{Name: result[i].SQL, SQL: v.SQL})
	}
	if len(items) > 0 {
		r.op = l.extend(opMap, "select", r.op, items)
	}
	return result
}

func (l *lowerer) extend(kind opKind, hint string, input *op, items []sqlgen.Item) *op {
	return l.add(&op{kind: kind, inputs: []*op{input}, rel: l.Program.Extend(hint, input.rel, items...), key: input.key, items: items})
}

func (l *lowerer) project(r *rows, items []rel.Projection) []sqlgen.Value {
	ids, exprs := make([]rel.ColID, len(items)), make([]rel.Expr, len(items))
	for i, item := range items {
		ids[i], exprs[i] = item.ID, item.Expr
	}
	values := l.columns(r, l.names(ids), l.translate(r, exprs...))
	l.bind(ids, values)
	return values
}

func (l *lowerer) sortKeys(r *rows, keys []rel.SortKey) []string {
	exprs := make([]rel.Expr, len(keys))
	for i, key := range keys {
		exprs[i] = key.Expr
	}
	order := sqlgen.SQLs(l.columns(r, nil, l.translate(r, exprs...)))
	for i, key := range keys {
		order[i] = sqlgen.Order(order[i], key)
	}
	return order
}

func (l *lowerer) filter(n *rel.Filter) rows {
	n = reordered(n)
	where, own := l.clauses.Split(n, l.file), rel.Outputs(n.Input)
	for join, conditions := range where.Joins {
		l.commaJoins[join] = conditions
	}
	where.Plain = l.filterEarly(n, where.Plain)
	var scope []rel.Expr
	for _, e := range where.Scope {
		if pushed, padded := l.pushScope(n.Input, e); !pushed {
			scope = append(scope, e)
		} else if padded { // it still drops the rows that an outer join padded
			where.Plain = append(where.Plain, e)
		}
	}
	r := l.lower(n.Input)
	l.confine(&r, scope, own)
	if len(where.Plain) > 0 {
		l.reject(&r, where.Plain, own)
	}
	if len(where.Correlated) > 0 && r.outer == nil && !slices.ContainsFunc(where.Correlated, loss.HasSubquery) {
		l.correlate(&r, &correlation{conditions: where.Correlated, own: own})
	} else if len(where.Correlated) > 0 {
		l.reject(&r, where.Correlated, own)
	}
	for _, e := range where.Members {
		l.member(&r, e, own)
	}
	return r
}

func (l *lowerer) test(r *rows, conjuncts []rel.Expr) (sql string) {
	l.translating(r, conjuncts, func(t *sqlgen.Translator) {
		sql = t.Condition(&rel.Operation{Op: ast.OpAnd, Args: conjuncts})
	})
	return sql
}

// keep drops the rows that fail a test. ifAbsent, for a NULL, may be ifFalse.
func (l *lowerer) keep(r *rows, test string, ifFalse, ifAbsent *Step) {
	r.op = l.add(&op{
		kind: opSelect, inputs: []*op{r.op}, rel: l.Program.Where("where", r.rel, test), key: r.key,
		test: test, ifFalse: ifFalse, ifAbsent: ifAbsent,
	})
}

func (l *lowerer) reject(r *rows, conjuncts []rel.Expr, own []rel.ColID) {
	test, at, text := l.test(r, conjuncts), loss.Cover(conjuncts), l.conjunction(conjuncts)
	l.keep(r, test,
		l.keyedByColumns(l.step(loss.Filter, loss.False, at, text+" is false"), conjuncts, own),
		l.keyedByColumns(l.step(loss.Filter, loss.Null, at, text+" is NULL"), conjuncts, own))
}

// confine drops the rows of other runs, where that could not be done at the table.
func (l *lowerer) confine(r *rows, scope []rel.Expr, own []rel.ColID) {
	if len(scope) > 0 {
		test := l.test(r, scope)
		s := l.keyedByColumns(l.step(loss.Filter, loss.False, loss.Cover(scope), "outside this run: "+l.conjunction(scope)), scope, own)
		s.Scope, s.Condition = true, l.conjunction(scope)
		l.keep(r, test, s, s)
	}
}

// member translates a conjunct that is [NOT] EXISTS or [NOT] IN.
func (l *lowerer) member(r *rows, e rel.Expr, own []rel.ColID) {
	sub, negated := loss.Membership(e)
	list := []rel.Expr{e}
	test, other := l.test(r, list), l.answerer(sub)
	step := func(kind loss.Kind, cause loss.Cause, reason string) *Step {
		s := l.keyedByColumns(l.step(kind, cause, e.Range(), reason), list, own)
		if kind == loss.Join {
			s.Side = "left"
		}
		return s
	}
	switch {
	case !negated:
		s := step(loss.Join, loss.Unmatched, "no match in "+other)
		l.keep(r, test, s, s)
	case sub.Kind == ast.SubqueryExists:
		s := step(loss.Join, loss.Matched, "has a match in "+other)
		l.keep(r, test, s, s)
	default:
		l.keep(r, test, step(loss.Filter, loss.False, "NOT IN: has a match in "+other), step(loss.Filter, loss.NotInNull, "NOT IN met a NULL, in the value or in "+other))
	}
}

// about names the rows of a node by the tables whose columns some conditions read.
func (l *lowerer) about(n rel.Node, conditions []rel.Expr) string {
	return cmp.Or(l.clauses.Subject(conditions, rel.Outputs(n)), l.describe(n))
}

// describe names the rows of a node by their first table.
func (l *lowerer) describe(n rel.Node) string {
	switch n := n.(type) {
	case *rel.TableScan:
		return n.Table.Name
	case *rel.CTERef:
		return n.Def.Name
	case *rel.Values:
		return "VALUES"
	}
	return l.describe(rel.Inputs(n)[0])
}

// pairKey makes one key of two, either of which may be NULL.
func (l *lowerer) pairKey(a, b sqlgen.Value) string {
	return l.engine.Concat("'('", "coalesce("+l.engine.Show(a)+", '')", "','", "coalesce("+l.engine.Show(b)+", '')", "')'")
}
