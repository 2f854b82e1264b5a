package branch

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
)

// These cap the rounds that are gone through one by one: those of one loop, and those of all the while loops of a script.
const (
	MaxRoundsOfLoop   = 800
	maxRoundsOfScript = 5_000
)

// Each runs work until it has seen every value of each variable that it gets. Every run
// starts from the present state, and the states that they leave are joined.
func (s *Scope[V]) Each(work func()) {
	outer := s.search
	s.search = s.freshRuns()
	defer func() { s.search, s.spare = outer, append(s.spare, s.search) }()
	var outcomes []outcome[V]
	for more := true; more; {
		s.trial(func(mark int) {
			s.search.next = 0
			if outcomes != nil {
				defer s.diverge()()
			}
			work()
			more = s.search.advance()
			if more || outcomes != nil {
				outcomes = append(outcomes, outcome[V]{changes: s.since(mark), assumed: s.assumed})
				s.undo(mark)
			}
		})
	}
	s.Overflowed = s.Overflowed || s.search.lost
	if outcomes != nil {
		s.join(outcomes)
	}
}

// Way is the same for all that one run of the script may do, and differs between the runs of Each and between arms.
func (s *Scope[V]) Way() *ast.Way {
	if s.way == nil {
		s.way = &ast.Way{}
	}
	return s.way
}

// diverge starts another Way.
func (s *Scope[V]) diverge() (back func()) {
	outer := s.way
	s.way = nil
	return func() { s.way = outer }
}

// Choose has the enclosing Each try each of some ways. Within a run, the same key gets the same answer.
func (s *Scope[V]) Choose(key string, ways int) int {
	if s.search == nil || ways < 2 {
		return 0
	}
	return s.search.chose(s.search.cover("?"+key, upTo(ways)))
}

// Arm is one branch of an if or a case.
type Arm struct {
	// Test is nil for an else.
	Test func() rundate.Test
	// Run is nil for an empty arm. It reports whether the script goes on after the arm.
	Run func() (goesOn bool)
}

// Maybe is the test of an arm that may or may not be taken.
func Maybe() rundate.Test { return rundate.Undecided }

// reach says when a place in a script may be reached.
type reach struct {
	when    *rundate.Term
	assumed origin
}

func (r reach) or(when *rundate.Term, assumed origin) reach {
	switch {
	case when == datefilter.False:
		return r
	case r.when == datefilter.False:
		return reach{when: when, assumed: assumed}
	}
	return reach{when: datefilter.Either(r.when, when), assumed: r.assumed.or(assumed)}
}

// decide tries a test on each value of its variables, from a place that is reached as given.
func (s *Scope[V]) decide(test func() rundate.Test, from reach) (holds, fails reach) {
	if test == nil {
		return from, reach{when: datefilter.False}
	}
	holds.when, fails.when = datefilter.False, datefilter.False
	outer := s.assumed
	s.assumed = from.assumed
	s.Each(func() {
		t := test()
		holds = holds.or(datefilter.All(from.when, t.Holds), s.assumed)
		fails = fails.or(datefilter.All(from.when, t.Fails), s.assumed)
	})
	s.assumed = outer
	return holds, fails
}

// Branch runs each arm that may be the first whose test holds, from the present
// state. It then joins the states of those that go on, and reports whether any does.
func (s *Scope[V]) Branch(arms ...Arm) (goesOn bool) {
	s.unsure++
	defer func() { s.unsure-- }()
	var outcomes []outcome[V]
	rest, onward, stopped := reach{when: datefilter.True, assumed: s.assumed}, reach{when: datefilter.False}, false
	outerUndecided := s.undecided
	defer func() { s.undecided = outerUndecided }()
	for _, arm := range arms {
		if rest.when == datefilter.False {
			break
		}
		var taken reach
		taken, rest = s.decide(arm.Test, rest)
		if taken.when == datefilter.False {
			continue
		}
		if rest.when != datefilter.False {
			s.undecided = outerUndecided + 1
		}
		s.trial(func(mark int) {
			s.assumed = taken.assumed
			if outcomes != nil || stopped {
				defer s.diverge()()
			}
			continues := true
			if arm.Run != nil {
				s.Env.Under(taken.when, func() { continues = arm.Run() })
			}
			if continues {
				outcomes = append(outcomes, outcome[V]{changes: s.since(mark), assumed: s.assumed})
				onward = onward.or(taken.when, s.assumed)
			}
			stopped = stopped || !continues
			s.undo(mark)
		})
	}
	s.join(outcomes)
	if stopped && outcomes != nil {
		s.Env.Narrow(onward.when)
		s.assumed = onward.assumed
		s.exits++
	}
	return outcomes != nil
}

// Exits counts the branches so far that may or may not have left a block, as by break or return.
func (s *Scope[V]) Exits() int { return s.exits }

// Undecided counts the arms around this place that may or may not be taken.
func (s *Scope[V]) Undecided() int { return s.undecided }

// Block runs code that may be left early, as by return or break. The code calls
// leave there, and reports whether its end is reached. All those states are joined.
func (s *Scope[V]) Block(work func(leave func()) (ends bool)) {
	s.unsure++
	defer func() { s.unsure-- }()
	var outcomes []outcome[V]
	s.within(func(mark int) {
		leave := func() { outcomes = append(outcomes, outcome[V]{changes: s.since(mark), assumed: s.assumed}) }
		var ends bool
		s.Env.Under(datefilter.True, func() { ends = work(leave) })
		if outcomes == nil {
			return
		}
		if ends {
			leave()
		}
		s.undo(mark)
	})
	if outcomes != nil {
		s.join(outcomes)
	}
}

// While goes through a loop round by round, for as long as its test can be
// evaluated, and from then on as Repeat does. The body reports false to end the loop.
func (s *Scope[V]) While(test func() rundate.Test, body func() (goesOn bool)) {
	s.Each(func() {
		var steady, finished bool
		before := s.rounds
		var counters []string
		s.trial(func(mark int) {
			steady, finished = s.countRounds(test, body)
			counters = s.counters(mark)
		})
		if !steady {
			s.forget(counters) // the last round differs from one run date to another
		}
		rest := func() { s.Repeat(func() { body(); test() }) }
		switch {
		case finished:
		case s.rounds-before >= MaxRoundsOfLoop && test() != rundate.Undecided:
			s.Overlong(rest)
		default:
			rest()
		}
	})
}

func (s *Scope[V]) countRounds(test func() rundate.Test, body func() bool) (steady, finished bool) {
	// A test whose variables the body leaves in doubt, as in "while not found", could go the same way in every round.
	const mostDoubts = 4
	steady = true
	doubts := 0
	for range MaxRoundsOfLoop {
		choices := s.search.choices
		t := test()
		if s.search.choices > choices {
			doubts++
		}
		if t.Holds == datefilter.False || t.Holds != datefilter.True && datefilter.Occurs(t.Holds) == datefilter.Never {
			return steady, true
		}
		s.rounds++
		if t == rundate.Undecided || doubts > mostDoubts || s.rounds > maxRoundsOfScript {
			return steady, false
		}
		steady = steady && t.Fails == datefilter.False
		goesOn := true
		s.Env.Under(t.Holds, func() { goesOn = body() })
		if !goesOn {
			return steady, true
		}
	}
	return steady, false
}

// Repeat goes through the body of a loop whose rounds cannot be counted. A number or
// a date that one round changes says nothing of the next, and so becomes unknown.
func (s *Scope[V]) Repeat(body func()) {
	s.repeating++
	defer func() { s.repeating-- }()
	var forgotten []string
	for again := true; again; {
		var counters []string
		s.trial(func(mark int) {
			s.carryRounds(func() (isVoid bool) {
				s.Env.Under(datefilter.True, body)
				counters = s.counters(mark)
				return len(counters) > 0
			})
			again = len(counters) > 0
			if again {
				s.undo(mark)
			}
		})
		s.forget(counters)
		forgotten = append(forgotten, counters...)
	}
	s.forget(forgotten)
}

// Perhaps runs work that the script may or may not do, within one expression.
func (s *Scope[V]) Perhaps(work func()) {
	s.unsure++
	s.undecided++
	defer func() { s.unsure, s.undecided = s.unsure-1, s.undecided-1 }()
	skipped := outcome[V]{assumed: s.assumed}
	s.within(func(mark int) {
		work()
		if done := s.since(mark); done != nil {
			s.undo(mark)
			s.join([]outcome[V]{{changes: done, assumed: skipped.assumed}, skipped})
		}
	})
}

// Overlong runs work that stands for more rounds of a loop than are gone through one by one.
func (s *Scope[V]) Overlong(work func()) {
	s.overlong++
	defer func() { s.overlong-- }()
	work()
}

// IsOverlong reports whether this place is within Overlong.
func (s *Scope[V]) IsOverlong() bool { return s.overlong > 0 }

// Repeating counts the loops around this place whose rounds cannot be counted.
func (s *Scope[V]) Repeating() int { return s.repeating }

// counters lists the numbers and dates that have changed since a place in the journal.
func (s *Scope[V]) counters(mark int) (names []string) {
	seen := map[string]bool{}
	for _, old := range s.journal[mark:] {
		if seen[old.name] {
			continue
		}
		seen[old.name] = true
		wasBound := slices.ContainsFunc(old.values, func(p possibility[V]) bool { return s.MayBound(p.value) })
		if wasBound && !slices.EqualFunc(old.values, s.values[old.name], func(a, b possibility[V]) bool { return s.Same(a.value, b.value) }) {
			names = append(names, old.name)
		}
	}
	return names
}

func (s *Scope[V]) forget(names []string) {
	for _, name := range names {
		s.Set(name, s.Unknown(name))
	}
}

// Doubt notes that any variable may have been given a value that is not known, as by a file that is not found.
func (s *Scope[V]) Doubt(affects func(name string, value V) bool) {
	for _, name := range s.Names() {
		if values := s.All(name); slices.ContainsFunc(values, func(v V) bool { return affects(name, v) }) {
			s.Set(name, append(values, s.Unknown(name))...)
		}
	}
}

// IsSure reports whether the script is in no branch or loop, and has chosen none of several values.
func (s *Scope[V]) IsSure() bool {
	return s.unsure == 0 && len(s.assumed) == 0 && (s.search == nil || !s.search.forked)
}
