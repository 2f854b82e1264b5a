package loss

import (
	"github.com/shopspring/decimal"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// condition says when a predicate is true and when it is false. Otherwise it is NULL.
type condition struct{ yes, no *formula }

func (c condition) null() *formula     { return not(or(c.yes, c.no)) }
func (c condition) negated() condition { return condition{yes: c.no, no: c.yes} }

func twoValued(yes *formula) condition { return condition{yes: yes, no: not(yes)} }

func unlessNull(null, yes *formula) condition {
	return condition{yes: and(not(null), yes), no: and(not(null), not(yes))}
}

// condition reads any expression as a test.
func (a *analysis) condition(e rel.Expr) condition {
	if truth, ok := a.predicate(e); ok {
		return truth
	}
	return a.term(e).asCondition()
}

func (t term) asCondition() condition {
	if t.branches != nil {
		return t.byBranch(term.asCondition)
	}
	if t.truth != nil {
		return condition{yes: and(not(t.null), t.truth.yes), no: and(not(t.null), t.truth.no)}
	}
	return unlessNull(t.null, fact(t.text))
}

var orderings = map[ast.Op]ordering{
	ast.OpEq: equal, ast.OpNe: below | above, ast.OpLt: below, ast.OpLe: below | equal, ast.OpGt: above, ast.OpGe: above | equal,
}

// predicate reads the tests whose logic is known.
func (a *analysis) predicate(e rel.Expr) (condition, bool) {
	switch e := e.(type) {
	case *rel.Literal:
		if e.Value == "true" {
			return twoValued(always), e.Kind == ast.Bool
		}
		return twoValued(never), e.Kind == ast.Bool
	case *rel.Subquery:
		if e.Kind == ast.SubqueryExists || e.Kind == ast.SubqueryAny && e.Op == ast.OpEq {
			return a.membership(e), true
		}
	case *rel.Call:
		if len(e.Args) == 1 && e.Def == function.IsNull {
			return twoValued(a.anyNull(e.Args...)), true
		}
		if len(e.Args) == 1 && e.Def == function.NotNull {
			return twoValued(a.anyNull(e.Args...)).negated(), true
		}
	case *rel.Operation:
		return a.operation(e)
	}
	return condition{}, false
}

func (a *analysis) operation(e *rel.Operation) (condition, bool) {
	var parts []condition
	switch e.Op {
	case ast.OpAnd:
		return a.conjunction(e.Args), true
	case ast.OpOr:
		for _, arg := range e.Args {
			parts = append(parts, a.condition(arg).negated())
		}
		return both(parts...).negated(), true
	case ast.OpIn:
		for _, item := range e.Args[1:] {
			parts = append(parts, a.compare(e.Args[0], below|above, item))
		}
		return both(parts...).negated(), true
	case ast.OpNot:
		return a.condition(e.Args[0]).negated(), true
	case ast.OpIsNull:
		return twoValued(a.anyNull(e.Args[0])), true
	case ast.OpIsTrue:
		return twoValued(a.condition(e.Args[0]).yes), true
	case ast.OpIsFalse:
		return twoValued(a.condition(e.Args[0]).no), true
	case ast.OpBetween:
		return both(a.compare(e.Args[0], above|equal, e.Args[1]), a.compare(e.Args[0], below|equal, e.Args[2])), true
	case ast.OpLike, ast.OpILike, ast.OpRLike:
		return unlessNull(a.anyNull(e.Args...), fact(a.text(e))), true
	case ast.OpNullSafeEq:
		return twoValued(or(a.compare(e.Args[0], equal, e.Args[1]).yes, and(a.anyNull(e.Args[0]), a.anyNull(e.Args[1])))), true
	}
	if order, ok := orderings[e.Op]; ok {
		return a.compare(e.Args[0], order, e.Args[1]), true
	}
	return condition{}, false
}

func (a *analysis) conjunction(list []rel.Expr) condition {
	parts := make([]condition, len(list))
	for i, e := range list {
		parts[i] = a.condition(e)
	}
	return both(parts...)
}

func both(parts ...condition) condition {
	yes, no := make([]*formula, len(parts)), make([]*formula, len(parts))
	for i, part := range parts {
		yes[i], no[i] = part.yes, part.no
	}
	return condition{yes: and(yes...), no: or(no...)}
}

func (a *analysis) compare(left rel.Expr, order ordering, right rel.Expr) condition {
	l, r := a.term(left), a.term(right)
	if len(l.choices) == 1 || len(r.choices) != 1 && l.text > r.text {
		l, r, order = r, l, order.mirrored()
	}
	return compareTerms(l, order, r)
}

func compareTerms(l term, order ordering, r term) condition {
	null := or(l.null, r.null)
	if len(r.choices) != 1 {
		return unlessNull(null, &formula{kind: atom, variable: l.text + " against " + r.text, order: order})
	}
	if value := r.choices[0]; value.Kind == ast.Bool && (order == equal || order == below|above) {
		if (value.Value == "true") == (order == equal) {
			return l.asCondition()
		}
		return l.asCondition().negated()
	}
	if l.branches != nil {
		return l.byBranch(func(value term) condition { return compareTerms(value, order, r) })
	}
	if outcome, known := l.decided(r.choices[0]); known {
		if order&outcome != 0 {
			return unlessNull(null, always)
		}
		return unlessNull(null, never)
	}
	result := unlessNull(null, l.against(order, r.choices[0]))
	if values := l.values(); values != nil {
		// Values that the term cannot have count as passing the test, so that they are never reported as lost.
		result = condition{yes: or(result.yes, and(not(null), not(values))), no: and(result.no, values)}
	}
	return result
}

// values says which values a term can have, or is nil if it can have any.
func (t term) values() *formula {
	if t.counts {
		return t.against(above|equal, &rel.Literal{Kind: ast.Int, Value: "1"})
	}
	if t.choices == nil {
		return nil
	}
	values := make([]*formula, len(t.choices))
	for i, choice := range t.choices {
		values[i] = t.against(equal, choice)
	}
	return or(values...)
}

func (t term) against(order ordering, value *rel.Literal) *formula {
	if value.Kind == ast.Int || value.Kind == ast.Decimal {
		// A huge exponent would make comparing the number expensive.
		if number, err := decimal.NewFromString(value.Value); err == nil && max(number.Exponent(), -number.Exponent()) < 400 {
			return &formula{kind: atom, variable: "number " + t.text, constant: constant{number: number}, order: order, whole: t.whole}
		}
	}
	return &formula{kind: atom, variable: "text " + t.text, constant: constant{text: value.Value}, order: order}
}
