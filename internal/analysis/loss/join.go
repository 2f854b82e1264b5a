package loss

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// outerJoin is one preserved side of an outer join, which a later WHERE may undo.
type outerJoin struct {
	at          source.Span
	description string
	paths       []path
	matched     *formula
}

// side is one input of a join.
type side struct {
	shape
	cols []rel.ColID
	// matched says that a row of this side has a partner, and single that the other side's rows have one at most.
	matched *formula
	single  bool
}

// JoinSpan is the place of a join: its keywords or, for a comma join, its conditions in the WHERE.
func JoinSpan(n *rel.Join, fromWhere []rel.Expr) source.Span {
	if len(fromWhere) > 0 {
		return Cover(fromWhere)
	}
	return n.Span
}

// match says that a row has a partner in other. The partner's own columns then satisfy the conditions.
func (a *analysis) match(other shape, conditions []rel.Expr) *formula {
	return and(fact("match in "+other.signature+" on "+a.allText(conditions)), a.conjunction(conditions).yes)
}

// about names some rows by the tables whose columns, among cols, the conditions read.
func (a *analysis) about(s shape, conditions []rel.Expr, cols []rel.ColID) string {
	return cmp.Or(a.clauses.subject(conditions, cols, false), s.name)
}

func (a *analysis) onText(conditions []rel.Expr) string {
	if len(conditions) == 0 {
		return ""
	}
	return " on " + a.allText(conditions)
}

func (a *analysis) join(n *rel.Join) shape {
	l := side{shape: a.shape(n.Left), cols: rel.Outputs(n.Left)}
	r := side{shape: a.shape(n.Right), cols: rel.Outputs(n.Right)}
	a.separate(l, &r)
	conditions := slices.Concat(Conjuncts(n.On), a.commaJoins[n])
	at, on := JoinSpan(n, a.commaJoins[n]), a.onText(conditions)
	l.matched, r.matched = a.match(r.shape, conditions), a.match(l.shape, conditions)
	l.single, r.single = unique(l.shape, equated(conditions, r.cols)), unique(r.shape, equated(conditions, l.cols))
	s := shape{signature: digest(string(n.Kind), l.signature, r.signature, on), name: l.name, outer: slices.Concat(l.outer, r.outer)}
	l.name, r.name = a.about(l.shape, conditions, l.cols), a.about(r.shape, conditions, r.cols)

	switch n.Kind {
	case ast.Semi:
		a.lose(l.shape, Join, Unmatched, at, l.matched, not(l.matched), "semi join drops rows of "+l.name+" with no match in "+r.name+on)
		s.paths, s.keys = narrowed(l.paths, l.matched), l.keys
		return s
	case ast.Anti:
		a.lose(l.shape, Join, Matched, at, not(l.matched), l.matched, "anti join drops rows of "+l.name+" with a match in "+r.name+on)
		s.paths, s.keys = narrowed(l.paths, not(l.matched)), l.keys
		return s
	case ast.Left:
		s.paths = l.paths
		s.outer = append(s.outer, a.preserve(l, r, at, on))
	case ast.Right:
		s.paths, s.name = r.paths, r.name
		s.outer = append(s.outer, a.preserve(r, l, at, on))
	case ast.Full:
		s.paths = regrouped(s.name, s.signature, l.shape, r.shape).paths
		s.outer = append(s.outer, a.preserve(l, r, at, on), a.preserve(r, l, at, on))
	default:
		s.paths = a.innerJoin(l, r, at, conditions)
		s.outer = a.undoOuterJoins(s.outer, a.conjunction(conditions).yes)
	}
	a.fanOut(n.Kind, l, r, at, on)
	if r.single && n.Kind != ast.Full && n.Kind != ast.Right {
		s.keys = l.keys
	}
	if l.single && n.Kind != ast.Full && n.Kind != ast.Left {
		s.keys = slices.Concat(s.keys, r.keys)
	}
	return s
}

// separate renames the right side's columns in a self-join, where they would read as the left's.
func (a *analysis) separate(l side, r *side) {
	left := map[string]bool{}
	for _, id := range l.cols {
		left[a.column(id).text] = true
	}
	shared := slices.ContainsFunc(r.paths, func(p path) bool {
		return slices.ContainsFunc(l.paths, func(q path) bool { return p.base == q.base })
	})
	for _, id := range r.cols {
		t := a.column(id)
		if !shared && (!left[t.text] || len(t.choices) == 1) {
			continue
		}
		other := opaque(t.text + "'")
		for left[other.text] {
			other = opaque(other.text + "'")
		}
		other.whole = t.whole
		if !possible(t.null) {
			other.null = never
		}
		a.terms[id] = other
	}
	if shared {
		r.paths = nil
	}
}

// innerJoin reports the rows without a partner. A side that is joined on its key is
// reference data: taking its unused rows would not make up for losing the other's.
func (a *analysis) innerJoin(l, r side, at source.Span, conditions []rel.Expr) []path {
	if len(conditions) == 0 {
		return slices.Concat(l.paths, r.paths)
	}
	var lost, kept []path
	for _, pair := range [][2]side{{l, r}, {r, l}} {
		if own, other := pair[0], pair[1]; !own.single || other.single {
			lost, kept = append(lost, narrowed(own.paths, not(own.matched))...), append(kept, narrowed(own.paths, own.matched)...)
		}
	}
	c := a.report(Join, Unmatched, at, "inner join drops rows of "+l.name+" and of "+r.name+" with no match"+a.onText(conditions))
	c.lost, c.kept = lost, kept
	return kept
}

// preserve makes the other side's columns NULL where a row of own has no partner.
func (a *analysis) preserve(own, other side, at source.Span, on string) outerJoin {
	clear(a.values)
	for _, id := range other.cols {
		t := a.column(id)
		t.null = or(not(own.matched), t.null)
		a.terms[id] = t
	}
	return outerJoin{
		at:          at,
		description: "a later condition undoes this outer join, and drops rows of " + own.name + " with no match in " + other.name + on,
		paths:       own.paths,
		matched:     own.matched,
	}
}

// undoOuterJoins reports the outer joins none of whose unmatched rows can pass a test, and returns the others.
func (a *analysis) undoOuterJoins(joins []outerJoin, passes *formula) []outerJoin {
	var standing []outerJoin
	for _, j := range joins {
		if possible(and(passes, not(j.matched))) || !possible(passes) {
			standing = append(standing, j)
		} else {
			a.report(Join, OuterUndone, j.at, j.description).of(j.paths, j.matched, not(j.matched))
		}
	}
	return standing
}

func (a *analysis) fanOut(kind ast.JoinKind, l, r side, at source.Span, on string) {
	if kind == ast.Right {
		l, r = r, l
	}
	outer := kind == ast.Left || kind == ast.Right
	if !r.single && (outer || !l.single) {
		a.report(FanOut, NoKey, at, "rows of "+l.name+" may multiply: the join"+on+" is not on a known key of "+r.name)
	}
}
