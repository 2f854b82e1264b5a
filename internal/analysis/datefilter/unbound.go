package datefilter

import (
	"cmp"
	"strings"
)

// This file handles the dates that come from outside a job, and whose values are not known.

// These start the Text of an Unknown that stands for such a value.
const (
	aboutVariable  = "the variable "
	aboutParameter = "the parameter "
)

// estimate is the argument of an unbound variable that a script has moved by some days. Its Text is the stored form
// of the value that the variable has if the script is given the run date. Nothing but IfToday reads it.
const estimate = "estimate"

// UnboundVariable makes the term of a variable without a value. why starts with "wh", and ifToday may be nil.
func UnboundVariable(name, why string, ifToday *Term) *Term {
	t := Leaf(Unknown, aboutVariable+name+", "+why)
	if ifToday == nil {
		return t
	}
	return t.With(Leaf(estimate, ifToday.String()))
}

// Parameter makes the term of a value that a driver, a session or a routine's caller gives.
func Parameter(name string) *Term { return Leaf(Unknown, aboutParameter+name) }

// unboundName gives the name of a variable without a value or of a parameter.
func (t *Term) unboundName() (name string, ok bool) {
	if t.Op != Unknown {
		return "", false
	}
	if about, isVariable := strings.CutPrefix(t.Text, aboutVariable); isVariable {
		name, _, _ = strings.Cut(about, ", wh")
		return name, true
	}
	return strings.CutPrefix(t.Text, aboutParameter)
}

// UnboundIn names a variable without a value or a parameter that a filter has, or gives "".
func UnboundIn(filter string) string {
	return cmp.Or(AllUnboundIn(filter)...)
}

// AllUnboundIn names each variable without a value and each parameter that a filter has.
func AllUnboundIn(filter string) (names []string) {
	Parse(filter).Find(func(t *Term) bool {
		if name, ok := t.unboundName(); ok {
			names = append(names, name)
		}
		return false
	})
	return names
}

// WithoutEstimates gives a filter as it would be if nothing were known of how its unbound variables are computed.
func WithoutEstimates(filter string) string {
	return Parse(filter).Replace(func(t *Term) *Term {
		if t.hasEstimate() {
			return t.With()
		}
		return nil
	}).String()
}

func (t *Term) hasEstimate() bool { return len(t.Args) == 1 && t.Args[0].Op == estimate }

// IfToday gives a filter as it would be if each of those were the run date: as text in each usual pattern, and as a date.
// A job is not run for a day to come, so what it counts back from is no later than that.
func IfToday(filter string) (filters []string) {
	parsed := Parse(filter)
	for i, pattern := range []string{"yyyy-MM-dd", "yyyyMMdd", asDate} {
		assumed := parsed.Replace(func(t *Term) *Term {
			if _, unbound := t.unboundName(); !unbound {
				return nil
			}
			day := Leaf(Run, "")
			if t.hasEstimate() {
				written := Parse(t.Args[0].Text)
				if i == 0 || written.Op != "date_format" { // the script's own pattern comes first
					return written
				}
				day = written.Args[0]
			}
			if pattern == asDate {
				return Apply("to_date", day)
			}
			return Apply("date_format", day, Leaf(Text, pattern))
		})
		filters = append(filters, assumed.String())
	}
	return filters
}
