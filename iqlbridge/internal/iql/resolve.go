package iql

import (
	"cmp"
	"slices"
)

// resolver gives each variable its slot and each node its free variables.
type resolver struct {
	parser *Parser
	query  *Query
	// scopes holds the names of each enclosing comprehension, innermost last.
	scopes []map[string]int
}

func resolve(p *Parser, query *Query) {
	(&resolver{parser: p, query: query}).expr(query.Root)
	slices.SortFunc(query.Refs, func(a, b *Ref) int { return cmp.Compare(a.Start, b.Start) })
}

func (r *resolver) expr(e Expr) {
	switch e := e.(type) {
	case *Variable:
		r.variable(e)
	case *Ref:
		r.query.Refs = append(r.query.Refs, e)
	case *Comprehension:
		r.comprehension(e)
	default:
		for _, operand := range operands(e) {
			r.expr(operand)
		}
		e.info().free = freeIn(operands(e)...)
	}
}

func freeIn(exprs ...Expr) []int {
	var free []int
	for _, e := range exprs {
		free = append(free, e.info().free...)
	}
	slices.Sort(free)
	return slices.Compact(free)
}

func (r *resolver) variable(v *Variable) {
	for _, scope := range slices.Backward(r.scopes) {
		if slot, ok := scope[v.Name]; ok {
			v.Slot, v.free = slot, []int{slot}
			return
		}
	}
	err := Errorf(r.query.File, v.Span, CodeUnknownVariable, "no generator binds %s", v.Name)
	err.Help = "write a construct as <<" + v.Name + ">>, and text as '" + v.Name + "'"
	panic(failure{err})
}

func (r *resolver) comprehension(c *Comprehension) {
	firstSlot := r.query.Slots
	r.scopes = append(r.scopes, map[string]int{})
	var qualifiers []Qualifier
	for _, q := range c.Qualifiers {
		r.expr(q.Expr)
		if q.Pattern == nil {
			qualifiers = appendConjuncts(qualifiers, q.Expr)
			continue
		}
		var implied []Qualifier
		q.Pattern = r.pattern(q.Pattern, &q.binds, &implied)
		tuple, isTuple := q.Pattern.(*TupleOf)
		if ref, isRef := q.Expr.(*Ref); isRef && isTuple {
			ref.Arity = len(tuple.Components)
		}
		qualifiers = append(append(qualifiers, q), implied...)
	}
	if len(qualifiers) > maxQualifiers {
		r.parser.limit(c.Span, "a comprehension has more than %d generators and conditions", maxQualifiers)
	}
	r.expr(c.Head)
	r.scopes = r.scopes[:len(r.scopes)-1]

	parts := []Expr{c.Head}
	for _, q := range qualifiers {
		parts = append(parts, q.Expr)
	}
	c.Qualifiers = qualifiers
	c.free = slices.DeleteFunc(freeIn(parts...), func(slot int) bool { return slot >= firstSlot })
	c.plan = planJoins(c)
}

func appendConjuncts(qualifiers []Qualifier, condition Expr) []Qualifier {
	chain, ok := condition.(*Chain)
	if !ok || chain.Operators[0] != And {
		return append(qualifiers, Qualifier{Expr: condition})
	}
	for _, operand := range chain.Operands {
		qualifiers = appendConjuncts(qualifiers, operand)
	}
	return qualifiers
}

// pattern binds the variables of e. A literal, or a name that this comprehension
// has bound already, becomes a new variable that must equal it.
func (r *resolver) pattern(e Expr, binds *[]int, implied *[]Qualifier) Expr {
	if tuple, ok := e.(*TupleOf); ok {
		for i, component := range tuple.Components {
			tuple.Components[i] = r.pattern(component, binds, implied)
		}
		return tuple
	}
	slot := r.query.Slots
	r.query.Slots++
	if r.query.Slots > maxVariables {
		r.parser.limit(e.Range(), "a query has more than %d variables", maxVariables)
	}
	*binds = append(*binds, slot)
	fresh := &Variable{node: node{Span: e.Range(), free: []int{slot}}, Name: "_", Slot: slot}
	scope := r.scopes[len(r.scopes)-1]
	switch e := e.(type) {
	case *Literal:
	case *Variable:
		if _, repeated := scope[e.Name]; !repeated {
			fresh.Name = e.Name
			if e.Name != "_" {
				scope[e.Name] = slot
			}
			return fresh
		}
		r.variable(e)
	default:
		r.parser.Failf(e.Range(), "a pattern is made of variables, literals and tuples")
	}
	equality := &Chain{node: node{Span: e.Range(), free: freeIn(fresh, e)}, Operands: []Expr{fresh, e}, Operators: []Operator{Equal}}
	*implied = append(*implied, Qualifier{Expr: equality})
	return fresh
}
