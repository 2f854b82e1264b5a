// Package branch keeps the variables of a script that is read but not run, so
// that nobody knows which way its conditions go. After an if, a variable holds
// every value that a branch may have left in it.
package branch

import (
	"maps"
	"slices"
)

// MaxValues caps the values of one variable.
const MaxValues = 64

// Scope maps names to values.
type Scope[V comparable] struct {
	// Vague picks out the values that say nothing. They give way to any other, so
	// that "the first argument, or else yesterday" is yesterday.
	Vague func(V) bool
	// Same reports whether two values need not be told apart.
	Same func(a, b V) bool
	// Overflowed is true once a variable has had more than MaxValues.
	Overflowed bool

	values map[string][]V
	// journal holds what Set has replaced inside the open trials, so that a branch costs only what it changes.
	journal []binding[V]
	trials  int
	// Each runs its work with pick going from 0 up to width, which Get raises.
	pick, width int
}

type binding[V comparable] struct {
	name   string
	values []V
}

// Get returns the value of a variable for the current run of Each.
func (s *Scope[V]) Get(name string) (value V, ok bool) {
	values := s.values[name]
	if len(values) == 0 {
		return value, false
	}
	s.width = max(s.width, len(values))
	return values[min(s.pick, len(values)-1)], true
}

// Set gives a variable its values. With none, it is unset.
func (s *Scope[V]) Set(name string, values ...V) {
	if s.values == nil {
		s.values = map[string][]V{}
	}
	if s.trials > 0 {
		s.journal = append(s.journal, binding[V]{name, s.values[name]})
	}
	s.values[name] = s.distinct(values)
}

// try runs work and undoes it. It returns the variables that were set, as work left them.
func (s *Scope[V]) try(work func()) (changed map[string][]V) {
	mark := len(s.journal)
	s.trials++
	defer func() {
		changed = make(map[string][]V, len(s.journal)-mark)
		for _, old := range slices.Backward(s.journal[mark:]) {
			if _, seen := changed[old.name]; !seen {
				changed[old.name] = s.values[old.name]
			}
			s.values[old.name] = old.values
			if old.values == nil {
				delete(s.values, old.name)
			}
		}
		s.journal, s.trials = s.journal[:mark], s.trials-1
	}()
	work()
	return nil
}

// Len is the number of variables.
func (s *Scope[V]) Len() int { return len(s.values) }

// Each runs work until it has seen every value of each variable that it gets.
// The nth run sees the nth value of all of them, so values from one branch stay together.
func (s *Scope[V]) Each(work func()) {
	pick, width := s.pick, s.width
	defer func() { s.pick, s.width = pick, width }()
	for s.pick, s.width = 0, 1; s.pick < s.width; s.pick++ {
		work()
	}
}

// Collect returns the results of Each.
func (s *Scope[V]) Collect(work func() V) []V {
	var results []V
	s.Each(func() { results = append(results, work()) })
	return s.distinct(results)
}

// Local runs work, and then undoes its changes to all the variables but those to keep.
func (s *Scope[V]) Local(keep func(name string) bool, work func()) {
	for name, values := range s.try(work) {
		if keep(name) {
			s.Set(name, values...)
		}
	}
}

// Branches runs each of n branches from the present state, and then joins the
// states of those that report that they go on.
func (s *Scope[V]) Branches(n int, run func(i int) (goesOn bool)) (anyGoesOn bool) {
	var ways []map[string][]V
	names := map[string][]V{}
	for i := range n {
		goesOn := false
		if changed := s.try(func() { goesOn = run(i) }); goesOn {
			ways = append(ways, changed)
			maps.Copy(names, changed)
		}
	}
	for name := range names {
		var joined []V
		kept := false
		for _, changed := range ways {
			if values, ok := changed[name]; ok {
				joined = append(joined, values...)
			} else if !kept {
				joined, kept = append(joined, s.values[name]...), true
			}
		}
		s.Set(name, joined...)
	}
	return len(ways) > 0
}

func (s *Scope[V]) distinct(values []V) []V {
	if len(values) < 2 {
		return values
	}
	var kept []V
	for _, value := range values {
		if !s.Vague(value) && !slices.ContainsFunc(kept, func(v V) bool { return s.Same(v, value) }) {
			kept = append(kept, value)
		}
	}
	if kept == nil {
		return values[:1]
	}
	if len(kept) > MaxValues {
		// Of a text that grows in one if after another, the ends have all of the parts and none.
		s.Overflowed = true
		kept = slices.Delete(kept, MaxValues/2, len(kept)-MaxValues/2)
	}
	return kept
}

// Names lists the variables, in order.
func (s *Scope[V]) Names() []string { return slices.Sorted(maps.Keys(s.values)) }
