package signature

import (
	"slices"
	"strings"
)

// Extents is a set of them. Thousands of jobs may fill one column, with few extents but for their conditions, so it is kept by the other steps. Nil is empty.
type Extents struct {
	groups []*extentGroup
	byKey  map[string]*extentGroup
}

// extentGroup holds the extents that differ only in their conditions.
type extentGroup struct {
	always Extent
	// byCondition lists them by their first condition, which is "" for the one without any.
	byCondition map[string][]Extent
}

// With adds an extent.
func (s *Extents) With(e Extent) *Extents {
	if s == nil {
		s = &Extents{byKey: map[string]*extentGroup{}}
	}
	key := strings.Join(e.always(), "\x00")
	group := s.byKey[key]
	if group == nil {
		group = &extentGroup{always: e.always(), byCondition: map[string][]Extent{}}
		s.byKey[key], s.groups = group, append(s.groups, group)
	}
	first := ""
	if i := slices.IndexFunc(e, isCondition); i >= 0 {
		first = e[i]
	}
	if !slices.ContainsFunc(group.byCondition[first], func(other Extent) bool { return slices.Equal(e, other) }) {
		group.byCondition[first] = append(group.byCondition[first], e)
	}
	return s
}

// Cover reports whether one of them covers an extent.
func (s *Extents) Cover(e Extent) bool {
	covers := func(old Extent) bool { return old.Covers(e) }
	return s != nil && slices.ContainsFunc(s.groups, func(group *extentGroup) bool {
		underStep := func(step string) bool { return slices.ContainsFunc(group.byCondition[step], covers) }
		return underStep("") || slices.ContainsFunc(e, underStep)
	})
}

// CoverSomeRows reports whether one of them would, but for its conditions.
func (s *Extents) CoverSomeRows(e Extent) bool {
	return s != nil && slices.ContainsFunc(s.groups, func(group *extentGroup) bool { return group.always.Covers(e) })
}
