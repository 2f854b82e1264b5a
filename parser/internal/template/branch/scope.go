// Package branch keeps the variables of a script that is read but not run, so
// that nobody knows which way its conditions go. After an if, a variable holds
// every value that a branch may have left in it.
//
// Each value remembers the branches that it came from. After
//
//	if ...; then table=a days=1; else table=b days=90; fi
//
// a command that reads both variables is gone through for (a, 1) and (b, 90).
// Had two separate ifs set them, it would be gone through for all four pairs, since
// the worst of them decides how far back the job reads.
package branch

import (
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
)

// MaxValues caps the values of one variable.
const MaxValues = 64

// Rules say what the values of a language mean.
type Rules[V any] struct {
	// Same reports whether two values need not be told apart.
	Same func(a, b V) bool
	// IsUnknown reports whether nothing is known of a value.
	IsUnknown func(V) bool
	// Unknown makes such a value for a variable.
	Unknown func(name string) V
	// Either gives one value for an unknown one and another, or false if both must be kept.
	Either func(name string, unknown, other V) (V, bool)
	// MayBound reports whether a value may decide how far back a job reads.
	MayBound func(V) bool
}

// Scope maps names to values.
type Scope[V any] struct {
	Rules[V]
	Env *vars.Env
	// Overflowed is true once some values, or some combinations of them, have been left out.
	Overflowed bool

	values map[string][]possibility[V]
	// journal holds what Set has replaced inside the open trials, so that a branch costs only what it changes.
	journal []binding[V]
	trials  int
	// assumed are the branches that are taken to have led to where the script now is.
	assumed origin
	// forks counts the forks so far, and so names each.
	forks int
	// rounds counts those of the while loops so far.
	rounds int
	// unsure counts the branches and blocks around this place.
	unsure int
	// exits counts the branches so far of which only some arms go on.
	exits int
	// watched has, for each variable that Ignores is asked about, the number of times that it has been read.
	watched map[string]int
	// search is the innermost Each, or nil.
	search *search
}

type possibility[V any] struct {
	value V
	origin
	// position is its place among the values of its variable.
	position int
}

type binding[V any] struct {
	name   string
	values []possibility[V]
}

// changes holds the variables that some work has set.
type changes[V any] map[string][]possibility[V]

// Get returns the value of a variable for the current run of Each.
func (s *Scope[V]) Get(name string) (value V, ok bool) {
	s.noteRead(name)
	values := s.possible(s.values[name], s.assumed)
	if len(values) == 0 {
		return value, false
	}
	if len(values) == 1 || s.search == nil {
		return values[0].value, true
	}
	chosen := values[s.pick(name, values)]
	s.assumed = s.assumed.and(chosen.origin)
	return chosen.value, true
}

func (s *Scope[V]) pick(name string, values []possibility[V]) int {
	if slices.ContainsFunc(values, func(p possibility[V]) bool { return s.MayBound(p.value) }) {
		return s.search.combine(len(values))
	}
	positions := make([]int, len(values))
	for i, p := range values {
		positions[i] = p.position
	}
	return s.search.cover(name, positions)
}

// All returns every value that a variable may have.
func (s *Scope[V]) All(name string) []V {
	s.noteRead(name)
	var all []V
	for _, p := range s.possible(s.values[name], s.assumed) {
		all = append(all, p.value)
	}
	return all
}

// possible leaves out the values that come from other branches than those assumed.
func (s *Scope[V]) possible(values []possibility[V], assumed origin) []possibility[V] {
	if len(values) < 2 || len(assumed) == 0 {
		return values
	}
	kept := slices.DeleteFunc(slices.Clone(values), func(p possibility[V]) bool { return !p.agrees(assumed) })
	if len(kept) == 0 {
		return values
	}
	return kept
}

// Set gives a variable its values. With none, it is unset.
func (s *Scope[V]) Set(name string, values ...V) {
	list := make([]possibility[V], len(values))
	for i, value := range values {
		list[i].value = value
	}
	s.set(name, s.distinct(name, list))
}

func (s *Scope[V]) set(name string, values []possibility[V]) {
	if s.values == nil {
		s.values = changes[V]{}
	}
	if s.trials > 0 {
		s.journal = append(s.journal, binding[V]{name: name, values: s.values[name]})
	}
	s.values[name] = values
}

// Save returns a function that gives a variable its present values again.
func (s *Scope[V]) Save(name string) (restore func()) {
	values := s.values[name]
	return func() { s.set(name, values) }
}

// Len is the number of variables.
func (s *Scope[V]) Len() int { return len(s.values) }

// Names lists the variables, in order.
func (s *Scope[V]) Names() []string { return slices.Sorted(maps.Keys(s.values)) }

// Holders lists, in order, the variables that may have a value which matches.
func (s *Scope[V]) Holders(matches func(V) bool) (names []string) {
	for name, values := range s.values {
		if slices.ContainsFunc(values, func(p possibility[V]) bool { return matches(p.value) }) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// since gives the variables that have been set after a place in the journal.
func (s *Scope[V]) since(mark int) changes[V] {
	changed := make(changes[V], len(s.journal)-mark)
	for _, old := range s.journal[mark:] {
		changed[old.name] = s.values[old.name]
	}
	return changed
}

func (s *Scope[V]) undo(mark int) {
	for _, old := range slices.Backward(s.journal[mark:]) {
		s.values[old.name] = old.values
		if old.values == nil {
			delete(s.values, old.name)
		}
	}
	s.journal = s.journal[:mark]
}

// trial runs work with the journal on, and gives it the place at which its entries start.
func (s *Scope[V]) trial(work func(mark int)) {
	assumed := s.assumed
	s.trials++
	defer func() {
		s.trials--
		s.assumed = assumed
		if s.trials == 0 {
			s.journal = s.journal[:0]
		}
	}()
	work(len(s.journal))
}

// within is trial for code that runs once, and so keeps the values that it has picked.
// What an early exit in it has shown does not hold outside it.
func (s *Scope[V]) within(work func(mark int)) {
	var assumed origin
	exits := s.exits
	s.trial(func(mark int) {
		work(mark)
		assumed = s.assumed
	})
	if s.exits == exits {
		s.assumed = assumed
	}
}

// Local runs work, and then undoes its changes to all the variables but those to keep.
func (s *Scope[V]) Local(keep func(name string) bool, work func()) {
	s.within(func(mark int) {
		work()
		changed := s.since(mark)
		s.undo(mark)
		for name, values := range changed {
			if keep(name) {
				s.set(name, values)
			}
		}
	})
}

// outcome is the state in which one way through some code has ended.
type outcome[V any] struct {
	changes[V]
	assumed origin
}

// join gives each variable the values that any of some outcomes has left in it.
func (s *Scope[V]) join(outcomes []outcome[V]) {
	names := changes[V]{}
	for _, o := range outcomes {
		maps.Copy(names, o.changes)
	}
	s.forks++
	id := s.forks
	for _, name := range slices.Sorted(maps.Keys(names)) {
		var joined []possibility[V]
		for i, o := range outcomes {
			values, changed := o.changes[name]
			if !changed {
				values = s.possible(s.values[name], o.assumed)
			}
			for _, p := range values {
				joined = append(joined, possibility[V]{value: p.value, origin: p.and(o.assumed).and(origin{way(id, i)})})
			}
		}
		s.Env.Spend(len(joined))
		s.set(name, s.distinct(name, joined))
	}
}

// distinct merges equal values, and tells the rest apart by a fork of their own.
func (s *Scope[V]) distinct(name string, values []possibility[V]) []possibility[V] {
	if len(values) < 2 {
		return values
	}
	var kept []possibility[V]
	for _, p := range s.absorbUnknown(name, values) {
		if i := slices.IndexFunc(kept, func(k possibility[V]) bool { return s.Same(k.value, p.value) }); i >= 0 {
			kept[i].origin = kept[i].or(p.origin)
		} else {
			kept = append(kept, p)
		}
	}
	if len(kept) > MaxValues {
		// Of a text that grows in one if after another, the ends have all of the parts and none.
		s.Overflowed = true
		kept = slices.Delete(kept, MaxValues/2, len(kept)-MaxValues/2)
	}
	s.forks++
	for i := range kept {
		kept[i].origin, kept[i].position = kept[i].and(origin{way(s.forks, i)}), i
	}
	return kept
}

// absorbUnknown drops an unknown value if another can stand for it too, and keeps at most one.
func (s *Scope[V]) absorbUnknown(name string, values []possibility[V]) []possibility[V] {
	var unknown, others []possibility[V]
	for _, p := range values {
		if s.IsUnknown(p.value) {
			unknown = append(unknown, p)
		} else {
			others = append(others, p)
		}
	}
	if len(unknown) == 0 {
		return values
	}
	var left []possibility[V]
	for _, u := range unknown {
		absorbed := false
		for i, other := range others {
			if either, ok := s.Either(name, u.value, other.value); ok {
				others[i], absorbed = possibility[V]{value: either, origin: other.or(u.origin)}, true
			}
		}
		switch {
		case absorbed:
		case left == nil:
			left = append(left, u)
		default:
			left[0].origin = left[0].or(u.origin)
		}
	}
	return append(others, left...)
}
