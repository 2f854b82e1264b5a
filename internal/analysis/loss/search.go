package loss

import (
	"slices"

	"github.com/shopspring/decimal"
)

const (
	// searchBudget bounds the work on one question.
	searchBudget = 200_000
	// largestFormula is the size beyond which a formula is not looked into.
	largestFormula = searchBudget / 20
)

// possible reports whether some row could satisfy a formula. If that takes too
// long to tell, the answer is yes: no loss is then called accounted for.
func possible(f *formula) bool {
	found, certain := satisfy(f, searchBudget)
	return found || !certain
}

// satisfy looks for a row that satisfies a formula, for so many steps.
func satisfy(f *formula, budget int) (found, certain bool) {
	if f.size > largestFormula {
		return false, false
	}
	s := &search{variables: map[string]*variable{}, budget: budget}
	f.eachAtom(func(a *formula) {
		v := s.variables[a.variable]
		if v == nil {
			v = &variable{place: unplaced, whole: true}
			s.variables[a.variable] = v
		}
		v.whole = v.whole && a.whole
		if n := len(v.constants); n == 0 || v.constants[n-1] != a.constant {
			v.constants = append(v.constants, a.constant)
		}
	})
	for _, v := range s.variables {
		slices.SortFunc(v.constants, constant.compare)
		v.constants = slices.CompactFunc(v.constants, func(a, b constant) bool { return a.compare(b) == 0 })
		v.last = 2 * len(v.constants)
	}
	rest := and(s.require(f, true, nil)...)
	for _, v := range s.variables {
		v.first = v.next(v.first)
		if v.first > v.last {
			return false, true
		}
		for v.excluded[v.last] {
			v.last--
		}
	}
	found = s.solve(rest)
	return found, s.budget >= 0
}

// search tries each variable at each place that it may take.
type search struct {
	variables map[string]*variable
	budget    int
}

// variable has a place among the constants that it meets: place 2i+1 is constant i,
// and the even places are the gaps around them.
type variable struct {
	constants []constant
	// It may take the places from first to last, but for the excluded.
	first, last int
	excluded    map[int]bool
	place       int
	whole       bool
}

const unplaced = -1

func (v *variable) placeOf(c constant) int {
	i, _ := slices.BinarySearchFunc(v.constants, c, constant.compare)
	return 2*i + 1
}

// next is the first place, from a given one on, that the variable may take. If there is none, it is beyond last.
func (v *variable) next(place int) int {
	for place <= v.last && (v.excluded[place] || v.whole && v.holdsNoInteger(place)) {
		place++
	}
	return place
}

func (v *variable) holdsNoInteger(place int) bool {
	if place%2 == 1 || place == 0 || place/2 == len(v.constants) {
		return false
	}
	low, high := v.constants[place/2-1].number, v.constants[place/2].number
	return low.IsInteger() && high.Sub(low).Equal(decimal.NewFromInt(1))
}

// confine leaves the variable only the places that compare with one of them in a given way.
func (v *variable) confine(order ordering, place int) {
	if order&below == 0 {
		v.first = max(v.first, place)
	}
	if order&above == 0 {
		v.last = min(v.last, place)
	}
	if order&equal == 0 {
		if v.excluded == nil {
			v.excluded = map[int]bool{}
		}
		v.excluded[place] = true
	}
}

// require confines the variables by the atoms that must hold if f is to have a value, and
// adds to rest what else must. A long chain of filters and joins then takes no search at all.
func (s *search) require(f *formula, value bool, rest []*formula) []*formula {
	switch {
	case f.kind == negation:
		return s.require(f.args[0], !value, rest)
	case f.kind == atom && value:
		v := s.variables[f.variable]
		v.confine(f.order, v.placeOf(f.constant))
	case f.kind == atom:
		v := s.variables[f.variable]
		v.confine(^f.order, v.placeOf(f.constant))
	case (f.kind == allOf) == value || len(f.args) == 1:
		for _, arg := range f.args {
			rest = s.require(arg, value, rest)
		}
	case value:
		return append(rest, f)
	default:
		return append(rest, not(f))
	}
	return rest
}

func (s *search) solve(f *formula) bool {
	value, open := s.evaluate(f)
	if s.budget < 0 || open == nil {
		return value && s.budget >= 0
	}
	for open.place = open.first; open.place <= open.last && s.budget >= 0; open.place = open.next(open.place + 1) {
		if s.solve(f) {
			return true
		}
	}
	open.place = unplaced
	return false
}

// evaluate gives a formula's value, or else a variable that it waits for.
func (s *search) evaluate(f *formula) (value bool, open *variable) {
	s.budget--
	if s.budget < 0 {
		return false, nil
	}
	switch f.kind {
	case atom:
		v := s.variables[f.variable]
		first, last := v.first, v.last
		if v.place != unplaced {
			first, last = v.place, v.place
		}
		outcomes := outcomesBetween(first, last, v.placeOf(f.constant))
		if outcomes&f.order != 0 && outcomes&^f.order != 0 {
			return false, v
		}
		return outcomes&f.order != 0, nil
	case negation:
		value, open = s.evaluate(f.args[0])
		return !value, open
	}
	decisive := f.kind == anyOf
	for _, arg := range f.args {
		value, waiting := s.evaluate(arg)
		if waiting == nil && value == decisive {
			return decisive, nil
		} else if open == nil {
			open = waiting
		}
	}
	return !decisive, open
}

// outcomesBetween says how the places from first to last compare with one place.
func outcomesBetween(first, last, place int) (outcomes ordering) {
	if first < place {
		outcomes |= below
	}
	if first <= place && place <= last {
		outcomes |= equal
	}
	if last > place {
		outcomes |= above
	}
	return outcomes
}
