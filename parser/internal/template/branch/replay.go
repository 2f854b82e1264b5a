package branch

import "slices"

// Each goes through a statement again for each value that a call in it may return. If the call were gone
// through again too, calls that are d deep and have two results each would take 2^d rounds. So the runs
// of one Each share what they do up to the first choice in which they differ:
//
//	save(load(), name())  // load has one result, and name has two
//
// is run twice, but the bodies of load and name only once.

// runs is the state of one Each.
type runs[V any] struct {
	search
	// events are the choices and the work of this run, and from next on those of the run before.
	events []event[V]
	next   int
	// choices counts those of all the runs.
	choices int
}

func (s *Scope[V]) freshRuns() *runs[V] {
	last := len(s.spare) - 1
	if last < 0 {
		return &runs[V]{}
	}
	r := s.spare[last]
	s.spare = s.spare[:last]
	clear(r.options)
	clear(r.labels)
	*r = runs[V]{search: search{trail: r.trail[:0], options: r.options, labels: r.labels}, events: r.events[:0]}
	return r
}

// Site tells one piece of work from another, by its code and that of the call which has led to it.
type Site struct{ Code, Call string }

// event is a choice if its site is empty, and otherwise a call of Once.
type event[V any] struct {
	site Site
	way  int
	// done is nil if the work has made choices, which are then the events after it.
	done *effect[V]
}

// effect is what some work has done.
type effect[V any] struct {
	changes []binding[V]
	assumed origin
	result  Result[V]
}

// Result holds all the values that some work may give.
type Result[V any] struct{ binding[V] }

// Only makes the Result of one value.
func Only[V any](value V) Result[V] {
	return Result[V]{binding[V]{values: []possibility[V]{{value: value}}}}
}

// ResultIn gives the values of a variable, which may then be dropped.
func (s *Scope[V]) ResultIn(name string) Result[V] {
	s.noteRead(name)
	return Result[V]{binding[V]{name: name, values: s.values[name]}}
}

// pass moves past an event, and forgets the run before if that had another here.
func (r *runs[V]) pass(site Site, way int) *event[V] {
	if r.next == len(r.events) || r.events[r.next].site != site || r.events[r.next].way != way {
		r.events = append(r.events[:r.next], event[V]{site: site, way: way})
	}
	r.next++
	return &r.events[r.next-1]
}

func (r *runs[V]) chose(way int) int {
	r.choices++
	r.pass(Site{}, way)
	return way
}

// IsDone reports whether Once would now do no work at a site.
func (s *Scope[V]) IsDone(site Site) bool {
	r := s.search
	return r != nil && r.next < len(r.events) && r.events[r.next].site == site && r.events[r.next].done != nil
}

// Once does some work, unless an earlier run of the enclosing Each has done it after the same choices.
// Then it only makes the same changes.
func (s *Scope[V]) Once(site Site, work func() Result[V]) Result[V] {
	r := s.search
	if r == nil {
		return work()
	}
	if done := r.pass(site, 0).done; done != nil {
		for _, change := range done.changes {
			s.set(change.name, change.values)
		}
		s.Merged += len(done.changes)
		s.assumed = done.assumed
		return done.result
	}
	after, choices, mark := r.next, r.choices, len(s.journal)
	result := work()
	if r.choices == choices {
		done := &effect[V]{changes: slices.Clone(s.journal[mark:]), assumed: s.assumed, result: result}
		for i, change := range done.changes {
			done.changes[i].values = s.values[change.name]
		}
		r.events, r.next = r.events[:after], after
		r.events[after-1].done = done
	}
	return result
}

// Owning runs work that makes variables of its own, such as those of a call or an object. No other branch
// can reach them, so they are never undone or merged. They are dropped unless they outlive the work.
func (s *Scope[V]) Owning(isOwn func(name string) bool, work func() (outlive bool)) {
	s.within(func(mark int) {
		outlive := work()
		others := slices.DeleteFunc(s.journal[mark:], func(old binding[V]) bool {
			own := isOwn(old.name)
			if own && !outlive {
				delete(s.values, old.name)
			}
			return own
		})
		s.journal = s.journal[:mark+len(others)]
	})
}
