package branch

import (
	"cmp"
	"slices"
)

// fork is a place where a script may go several ways, with the set of ways that are meant.
type fork struct {
	id   int
	ways uint64
}

// way is one way of a fork. Ways that are 64 apart are not told apart.
func way(id, i int) fork { return fork{id: id, ways: 1 << (i % 64)} }

// origin lists, by id, the forks that are known to have gone some way. Leaving one out only allows more.
type origin []fork

// longestOrigin caps an origin; the latest forks are kept.
const longestOrigin = 24

// from leaves out the forks before one.
func (o origin) from(id int) origin {
	for len(o) > 0 && o[0].id < id {
		o = o[1:]
	}
	return o
}

// agrees reports whether both origins can hold in one run of the script.
func (o origin) agrees(other origin) bool {
	for _, f := range other {
		o = o.from(f.id)
		if len(o) > 0 && o[0].id == f.id && o[0].ways&f.ways == 0 {
			return false
		}
	}
	return true
}

// implies reports whether another origin holds wherever this one does.
func (o origin) implies(other origin) bool {
	for _, f := range other {
		o = o.from(f.id)
		if len(o) == 0 || o[0].id != f.id || o[0].ways&^f.ways != 0 {
			return false
		}
	}
	return true
}

// and holds where both do.
func (o origin) and(other origin) origin {
	if o.implies(other) {
		return o
	}
	if other.implies(o) {
		return other
	}
	var room [2 * longestOrigin]fork // on the stack, so that only what is kept is allocated
	both := origin(room[:0])
	for _, f := range other {
		for len(o) > 0 && o[0].id < f.id {
			both, o = append(both, o[0]), o[1:]
		}
		if len(o) > 0 && o[0].id == f.id {
			f.ways, o = cmp.Or(o[0].ways&f.ways, o[0].ways), o[1:]
		}
		both = append(both, f)
	}
	both = append(both, o...)
	return onHeap(both[max(0, len(both)-longestOrigin):])
}

// or holds wherever either does.
func (o origin) or(other origin) origin {
	if len(o) == len(other) && (len(o) == 0 || &o[0] == &other[0]) {
		return o
	}
	var room [longestOrigin]fork
	either := origin(room[:0])
	for _, f := range o {
		other = other.from(f.id)
		if len(other) > 0 && other[0].id == f.id {
			either = append(either, fork{id: f.id, ways: f.ways | other[0].ways})
		}
	}
	if slices.Equal(either, o) {
		return o
	}
	return onHeap(either)
}

// onHeap copies an origin, and gives nil for an empty one.
func onHeap(o origin) origin { return append(origin(nil), o...) }
