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
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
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

	// The rest may be nil.

	// IsVoid reports whether a value stands for a failure, and so counts only if there is no other.
	IsVoid func(V) bool
	// Accumulates reports whether a value is built up step by step, as a DataFrame is. It meets every value of other variables.
	Accumulates func(V) bool
	// StartLoop is called before a loop whose rounds cannot be counted. Without it, one round stands for them all.
	StartLoop func() Loop[V]
	// Replaces reports whether a loop has put one name in the place of another, or replaced an item that accumulates. It is needed with StartLoop.
	Replaces func(after, before V) bool
	// Join gives one value that stands for two. crowded is true if their variable has more than MostApart.
	Join      func(a, b V, crowded bool) (V, bool)
	MostApart int
}

// Instance parts a variable's name from the number of the call or the object that it belongs to.
const Instance = "@"

// Scope maps names to values.
type Scope[V any] struct {
	Rules[V]
	Env *vars.Env
	// Overflowed is true once some values, or some combinations of them, have been left out.
	Overflowed bool
	// Merged counts the changes that have been gone over where branches and calls end.
	Merged int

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
	// undecided counts the arms around this place that may or may not be taken.
	undecided int
	// repeating counts the calls of Repeat around this place, and overlong those of Overlong.
	repeating, overlong int
	// exits counts the branches so far of which only some arms go on.
	exits int
	// way is the result of Way, or nil until that is asked for.
	way *ast.Way
	// watched has, for each variable that Ignores is asked about, the number of times that it has been read.
	watched map[string]int
	// search is the innermost Each, or nil.
	search *runs[V]
	// spare are those that have ended. Each statement needs one, so they are used again.
	spare []*runs[V]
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

// changes holds the variables that some work has set, in the order of their names.
type changes[V any] []binding[V]

// take gives the values of a variable if it is the first, and then moves past it.
func (c *changes[V]) take(name string) (values []possibility[V], isChanged bool) {
	if len(*c) == 0 || (*c)[0].name != name {
		return nil, false
	}
	values, *c = (*c)[0].values, (*c)[1:]
	return values, true
}

// Get returns the value of a variable for the current run of Each.
func (s *Scope[V]) Get(name string) (value V, ok bool) {
	value, among := s.Pick(s.ResultIn(name))
	return value, among > 0
}

// Pick returns one of the values of a Result for the current run of Each, and the number that it may have.
func (s *Scope[V]) Pick(r Result[V]) (value V, among int) {
	values := s.possible(r.values, s.assumed)
	if len(values) == 0 {
		return value, 0
	}
	if len(values) == 1 || s.search == nil {
		return values[0].value, len(values)
	}
	chosen := values[s.search.chose(s.pick(r.name, values))]
	s.assumed = s.assumed.and(chosen.origin)
	return chosen.value, len(values)
}

func (s *Scope[V]) accumulates(p possibility[V]) bool {
	return s.Accumulates != nil && s.Accumulates(p.value)
}

func (s *Scope[V]) pick(name string, values []possibility[V]) int {
	if slices.ContainsFunc(values, func(p possibility[V]) bool { return s.MayBound(p.value) || s.accumulates(p) }) {
		return s.search.combine(len(values))
	}
	if bare, _, numbered := strings.Cut(name, Instance); numbered {
		name = s.search.label(bare, name)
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
	isRuledOut := func(p possibility[V]) bool { return !p.agrees(assumed) }
	if !slices.ContainsFunc(values, isRuledOut) {
		return values
	}
	kept := slices.DeleteFunc(slices.Clone(values), isRuledOut)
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

func (s *Scope[V]) set(name string, values []possibility[V]) { s.replace(name, s.values[name], values) }

// replace is set for a caller that has the present values at hand.
func (s *Scope[V]) replace(name string, present, values []possibility[V]) {
	if s.values == nil {
		s.values = map[string][]possibility[V]{}
	}
	if s.trials > 0 {
		s.journal = append(s.journal, binding[V]{name: name, values: present})
	}
	s.values[name] = values
}

// Save returns a function that gives a variable its present values again.
func (s *Scope[V]) Save(name string) (restore func()) {
	values := s.values[name]
	return func() { s.set(name, values) }
}

// Init gives a variable that has never been set the value that it has had in every branch so far.
func (s *Scope[V]) Init(name string, value V) {
	if s.values == nil {
		s.values = map[string][]possibility[V]{}
	}
	s.values[name] = []possibility[V]{{value: value}}
}

// Len is the number of variables.
func (s *Scope[V]) Len() int { return len(s.values) }

// Names lists the variables, in order.
func (s *Scope[V]) Names() []string { return slices.Sorted(maps.Keys(s.values)) }

// since gives the variables that have been set after a place in the journal.
func (s *Scope[V]) since(mark int) changes[V] {
	if len(s.journal) == mark {
		return nil
	}
	s.Merged += len(s.journal) - mark
	changed := slices.Clone(s.journal[mark:])
	slices.SortFunc(changed, func(a, b binding[V]) int { return strings.Compare(a.name, b.name) })
	changed = slices.CompactFunc(changed, func(a, b binding[V]) bool { return a.name == b.name })
	for i := range changed {
		changed[i].values = s.values[changed[i].name]
	}
	return changed
}

func (s *Scope[V]) undo(mark int) {
	for _, old := range slices.Backward(s.journal[mark:]) {
		if old.values == nil {
			delete(s.values, old.name)
		} else {
			s.values[old.name] = old.values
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
		for _, change := range changed {
			if keep(change.name) {
				s.set(change.name, change.values)
			}
		}
	})
}

// outcome is the state in which one way through some code has ended.
type outcome[V any] struct {
	changes[V]
	assumed origin
}

// ending is what one outcome has left in one variable.
type ending[V any] struct {
	values    []possibility[V]
	isChanged bool
}

// join gives each variable the values that any of some outcomes has left in it. It uses up their changes.
func (s *Scope[V]) join(outcomes []outcome[V]) {
	s.forks++
	fork := s.forks
	var ways []origin
	var room [4]ending[V] // on the stack, for the usual few
	for name, more := firstName(outcomes); more; name, more = firstName(outcomes) {
		before, endings := s.values[name], room[:0]
		for i := range outcomes {
			values, isChanged := outcomes[i].take(name)
			if !isChanged {
				values = before
			}
			endings = append(endings, ending[V]{values: values, isChanged: isChanged})
		}
		if values, agreed := s.agreed(name, endings); agreed {
			s.replace(name, before, values)
			continue
		}
		if ways == nil {
			ways = waysOf(outcomes, fork)
		}
		joined := make([]possibility[V], 0, len(endings))
		for i, end := range endings {
			if !end.isChanged {
				end.values = s.possible(end.values, outcomes[i].assumed)
			}
			for _, p := range end.values {
				joined = append(joined, possibility[V]{value: p.value, origin: p.and(ways[i])})
			}
		}
		s.Env.Spend(vars.StepCost * len(joined))
		if len(joined) == 0 {
			joined = nil
		}
		s.replace(name, before, s.distinct(name, joined))
	}
}

// firstName gives the first of the variables that any outcome has changed.
func firstName[V any](outcomes []outcome[V]) (name string, found bool) {
	for _, o := range outcomes {
		if len(o.changes) > 0 && (!found || o.changes[0].name < name) {
			name, found = o.changes[0].name, true
		}
	}
	return name, found
}

// waysOf gives the origin of each outcome of a fork.
func waysOf[V any](outcomes []outcome[V], fork int) []origin {
	ways := make([]origin, len(outcomes))
	for i, o := range outcomes {
		ways[i] = o.assumed.and(origin{way(fork, i)})
	}
	return ways
}

// agreed gives the one value that every outcome which has any has left in a variable. Its origin then tells nothing.
func (s *Scope[V]) agreed(name string, endings []ending[V]) (one []possibility[V], ok bool) {
	for _, end := range endings {
		values := end.values
		if len(values) > 1 || len(values) == 1 && one != nil && (s.IsUnknown(one[0].value) || !s.Same(one[0].value, values[0].value)) {
			return nil, false
		}
		if len(values) == 0 && !strings.Contains(name, Instance) {
			return nil, false
		}
		if len(values) == 1 {
			one = values
		}
	}
	if one != nil && one[0].origin != nil {
		one = []possibility[V]{{value: one[0].value}}
	}
	return one, true
}

// distinct merges equal values, and tells the rest apart by a fork of their own. It overwrites values.
func (s *Scope[V]) distinct(name string, values []possibility[V]) []possibility[V] {
	if len(values) < 2 {
		return values
	}
	kept := merge(s.absorbUnknown(name, s.withoutVoid(values)), func(a, b V) (V, bool) { return a, s.Same(a, b) })
	if s.Join != nil {
		kept = merge(kept, func(a, b V) (V, bool) { return s.Join(a, b, false) })
	}
	if s.Join != nil && len(kept) > s.MostApart {
		kept = merge(kept, func(a, b V) (V, bool) { return s.Join(a, b, true) })
	}
	if len(kept) > MaxValues {
		// Of a text that grows in one if after another, the ends have all of the parts and none.
		s.Overflowed = true
		kept = slices.Delete(kept, MaxValues/2, len(kept)-MaxValues/2)
	}
	if len(kept) == 1 {
		return kept
	}
	s.forks++
	for i := range kept {
		kept[i].origin, kept[i].position = kept[i].and(origin{way(s.forks, i)}), i
	}
	return kept
}

// merge puts each value into the first before it that can stand for both. It overwrites values.
func merge[V any](values []possibility[V], join func(a, b V) (V, bool)) []possibility[V] {
	kept := values[:0]
	for _, p := range values {
		merged := false
		for i := 0; i < len(kept) && !merged; i++ {
			var both V
			both, merged = join(kept[i].value, p.value)
			if merged {
				kept[i].value, kept[i].origin = both, kept[i].or(p.origin)
			}
		}
		if !merged {
			kept = append(kept, p)
		}
	}
	return kept
}

func (s *Scope[V]) withoutVoid(values []possibility[V]) []possibility[V] {
	isVoid := func(p possibility[V]) bool { return s.IsVoid(p.value) }
	if s.IsVoid == nil || !slices.ContainsFunc(values, isVoid) {
		return values
	}
	if others := slices.DeleteFunc(slices.Clone(values), isVoid); len(others) > 0 {
		return others
	}
	return values
}

// absorbUnknown drops an unknown value if another can stand for it too, and keeps at most one.
func (s *Scope[V]) absorbUnknown(name string, values []possibility[V]) []possibility[V] {
	if !slices.ContainsFunc(values, func(p possibility[V]) bool { return s.IsUnknown(p.value) }) {
		return values
	}
	var unknown, others []possibility[V]
	for _, p := range values {
		if s.IsUnknown(p.value) {
			unknown = append(unknown, p)
		} else {
			others = append(others, p)
		}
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
		case s.Join != nil:
			left[0].value, _ = s.Join(left[0].value, u.value, false)
			fallthrough
		default:
			left[0].origin = left[0].or(u.origin)
		}
	}
	return append(others, left...)
}
