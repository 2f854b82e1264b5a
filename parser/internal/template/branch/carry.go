package branch

import "slices"

// This file says how often to go through a loop whose rounds cannot be counted. In
//
//	while more():
//	    a = b; b = c; c = d
//
// a has the value of d only after three rounds.

// Change is what one round of a loop has done to a variable that was set before it.
type Change[V any] struct {
	Name          string
	Before, After []V
}

// Loop watches the rounds of one such loop. It is told what each has changed, and says whether another could hand anything further on.
type Loop[V any] func(changes []Change[V]) (again bool)

// carryRounds goes through the body of a loop. What it builds up may be as any number of rounds has left it, or none.
// The body reports true if all that it has done is to be undone.
func (s *Scope[V]) carryRounds(body func() (isVoid bool)) {
	if s.StartLoop == nil {
		body()
		return
	}
	needsAnother := s.StartLoop()
	for again := true; again; {
		s.trial(func(mark int) {
			if body() {
				again = false
				return
			}
			starts := s.startsAt(mark)
			again = needsAnother(s.changesFrom(starts))
			s.keepStarts(starts)
		})
	}
}

// startsAt gives the values that were replaced after a place in the journal, as they were there.
func (s *Scope[V]) startsAt(mark int) (starts []binding[V]) {
	seen := map[string]bool{}
	for _, old := range s.journal[mark:] {
		if !seen[old.name] && old.values != nil {
			starts = append(starts, old)
		}
		seen[old.name] = true
	}
	return starts
}

func (s *Scope[V]) changesFrom(starts []binding[V]) []Change[V] {
	changes := make([]Change[V], len(starts))
	for i, old := range starts {
		changes[i] = Change[V]{Name: old.name, Before: valuesOf(old.values), After: valuesOf(s.values[old.name])}
	}
	return changes
}

func valuesOf[V any](possibilities []possibility[V]) []V {
	values := make([]V, len(possibilities))
	for i, p := range possibilities {
		values[i] = p.value
	}
	return values
}

// keepStarts adds to what a round has built up the value that it started from, since there may be no such round.
func (s *Scope[V]) keepStarts(starts []binding[V]) {
	for _, old := range starts {
		now := s.values[old.name]
		isBuilt := func(before possibility[V]) bool {
			return s.accumulates(before) || slices.ContainsFunc(now, func(after possibility[V]) bool { return s.Replaces(after.value, before.value) })
		}
		if slices.ContainsFunc(old.values, isBuilt) {
			s.set(old.name, s.distinct(old.name, slices.Concat(now, old.values)))
		}
	}
}
