package function

import (
	"slices"
	"strings"
)

// Rule is what a user has said of a function. Arguments are counted from 1, as they are written.
type Rule struct {
	// Conditions are only tested, and Ignore give no edge at all.
	Conditions, Ignore []int
	Aggregate          bool
}

// Rules are a user's rules, by the function's name in lower case.
type Rules map[string]*Rule

// Find returns the rule for a name, or for that name without its database, or nil.
func (r Rules) Find(name string) *Rule {
	if len(r) == 0 {
		return nil
	}
	if rule := r[name]; rule != nil {
		return rule
	}
	return r[name[strings.LastIndex(name, ".")+1:]]
}

// Role gives the role of the argument that is written at place i, counted from 0.
func (r *Rule) Role(i int) Role {
	switch {
	case slices.Contains(r.Ignore, i+1):
		return Ignored
	case slices.Contains(r.Conditions, i+1):
		return Tested
	}
	return Computed
}
