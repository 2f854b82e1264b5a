package branch

import "slices"

// Ignores runs a round of a loop, and reports whether that neither read the loop's variable
// nor left any other changed. Every later round would then do just the same.
func (s *Scope[V]) Ignores(name string, round func()) (ignored bool) {
	if s.watched == nil {
		s.watched = map[string]int{}
	}
	reads := s.watched[name]
	s.watched[name] = reads
	s.trial(func(mark int) {
		round()
		ignored = s.watched[name] == reads && !s.changedSince(mark)
	})
	return ignored
}

func (s *Scope[V]) noteRead(name string) {
	if reads, watched := s.watched[name]; watched {
		s.watched[name] = reads + 1
	}
}

func (s *Scope[V]) changedSince(mark int) bool {
	same := func(a, b possibility[V]) bool { return s.Same(a.value, b.value) }
	seen := map[string]bool{}
	for _, old := range s.journal[mark:] {
		if !seen[old.name] && !slices.EqualFunc(old.values, s.values[old.name], same) {
			return true
		}
		seen[old.name] = true
	}
	return false
}
