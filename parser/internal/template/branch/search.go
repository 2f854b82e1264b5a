package branch

import (
	"slices"
	"strconv"
)

// maxCombinations caps the combinations of numbers and dates that are tried, and maxCovers the rounds spent on other values.
const (
	maxCombinations = 128
	maxCovers       = 2 * MaxValues
)

// search steers the runs of one Each. The choices that may decide how far back a job
// reads are tried in every combination, depth first. For the others, such as the parts
// of a long query, that would be far too many; it is enough that each value is seen.
type search struct {
	// trail has the combined choices of this run, and position is that of the one to be made next.
	trail    []choice
	position int
	// combinations counts the runs of this round. A round holds the other choices still.
	combinations, round int
	// options has the ways of each name that has been offered, and untaken counts those that no round has taken yet.
	options map[string][]option
	untaken int
	// labels holds the answers of label in this run.
	labels map[string]string
	// forked is true once there has been any choice, and lost if combinations have been left out.
	forked, lost bool
}

type choice struct{ taken, ways int }

// option is one value of a variable, or one way of a named choice.
type option struct {
	isOffered bool
	// takenIn is the latest round that has taken it, counted from 1, or 0.
	takenIn int
}

// combine picks a way, so that over the runs it meets every way of every other such choice.
func (s *search) combine(ways int) int {
	s.forked = true
	if s.position == len(s.trail) {
		s.trail = append(s.trail, choice{ways: ways})
	}
	s.position++
	return min(s.trail[s.position-1].taken, ways-1)
}

// cover picks one of some ways, by its position among them: the one of this round, or else one that has not been seen.
func (s *search) cover(name string, ways []int) int {
	s.forked = true
	options := s.optionsOf(name, slices.Max(ways)+1)
	chosen, fresh := s.round%len(ways), false
	for i, way := range ways {
		o := &options[way]
		if o.takenIn == s.round+1 {
			return i
		}
		if !o.isOffered {
			o.isOffered = true
			s.untaken++
		}
		if o.takenIn == 0 && !fresh {
			chosen, fresh = i, true
		}
	}
	if fresh {
		s.untaken--
	}
	options[ways[chosen]].takenIn = s.round + 1
	return chosen
}

// optionsOf gives at least some options of a name, by their ways.
func (s *search) optionsOf(name string, count int) []option {
	options := s.options[name]
	if len(options) >= count {
		return options
	}
	if s.options == nil {
		s.options = map[string][]option{}
	}
	s.options[name] = append(options, make([]option, count-len(options))...)
	return s.options[name]
}

// label names a variable of a call or an object by its turn in this run, since the next run makes those anew.
func (s *search) label(bare, name string) string {
	if s.labels == nil {
		s.labels = map[string]string{}
	}
	if s.labels[name] == "" {
		s.labels[name] = bare + Instance + strconv.Itoa(len(s.labels))
	}
	return s.labels[name]
}

// advance prepares the next run, and reports whether there is one.
func (s *search) advance() bool {
	clear(s.labels)
	s.position = 0
	s.combinations++
	most := maxCombinations
	if s.lost { // there is a gap already, and the other rounds only look for more values
		most = 1
	}
	for len(s.trail) > 0 {
		last := &s.trail[len(s.trail)-1]
		last.taken++
		if last.taken < last.ways && s.combinations < most {
			return true
		}
		s.lost = s.lost || last.taken < last.ways
		s.trail = s.trail[:len(s.trail)-1]
	}
	s.combinations = 0
	s.round++
	return s.untaken > 0 && s.round < maxCovers
}
