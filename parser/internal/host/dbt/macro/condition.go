package macro

import (
	"slices"
)

// This file settles conditions, and steers those that are not known.

// condition goes down a chain of elifs in a loop, since that may be long.
func (r *Renderer) condition(s *statement) {
	for !r.holds(s.value, usualAnswer(s)) {
		if len(s.otherwise) != 1 || s.otherwise[0].keyword != "if" {
			r.run(s.otherwise)
			return
		}
		s = s.otherwise[0]
	}
	r.run(s.body)
}

// usual is the answer of a condition that only makes exceptions among the items of a list, for all the other items:
//
//	{% for c in columns %}{% if c.name not in hidden %}{{ c.name }}{% endif %}{% endfor %}
//
// If the list is not known, it is taken to have such others. The way in which it has none would only lose them.
type usual uint8

const (
	noneUsual usual = iota
	usuallyHolds
	usuallyFails
)

func usualAnswer(s *statement) usual {
	if slices.ContainsFunc(s.body, func(inner *statement) bool { return inner.keyword == "continue" }) {
		return usuallyFails
	}
	if len(s.otherwise) == 0 {
		return usuallyHolds
	}
	return noneUsual
}

func (r *Renderer) holds(condition *expression, answer usual) bool {
	r.enter()
	defer func() { r.depth-- }()
	inner, negated := condition, false
	for inner.kind == negation {
		inner, negated = inner.operands[0], !negated
	}
	ofParts := answer
	if negated {
		ofParts = noneUsual
	}
	if inner.kind == operation && inner.name == "and" {
		return (r.holds(inner.operands[0], ofParts) && r.holds(inner.operands[1], ofParts)) != negated
	}
	if inner.kind == operation && inner.name == "or" {
		return (r.holds(inner.operands[0], ofParts) || r.holds(inner.operands[1], ofParts)) != negated
	}
	r.comparedEach = false
	if truth, known := Truth(r.evaluate(inner)); known {
		return truth != negated
	}
	key := inner.text
	if opposite, ok := opposites[inner.name]; ok && inner.kind == operation {
		key, negated = inner.operands[0].text+opposite.operator+inner.operands[1].text, negated != opposite.negated
		if r.comparedEach && (negated && answer == usuallyHolds || !negated && answer == usuallyFails) {
			return negated
		}
	}
	return r.decide(key, negated)
}

// opposites let a condition and its opposite go the same way in one round.
var opposites = map[string]struct {
	operator string
	negated  bool
}{"==": {" == ", false}, "!=": {" == ", true}, "in": {" in ", false}, "not in": {" in ", true}}

// decide settles a condition that is not known, in one way for each round of Ways. It first holds as it was first written.
func (r *Renderer) decide(condition string, negated bool) bool {
	if r.chooser == nil {
		return true
	}
	first, seen := r.firstNegated[condition]
	if !seen {
		first, r.firstNegated[condition] = negated, negated
	}
	return (r.chooser.Choose(condition, 2) == 0) == (negated == first)
}
