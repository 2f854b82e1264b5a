package datefilter

import (
	"cmp"
	"math"
	"strings"
	"time"
)

// Purge is the partitions that a statement deletes.
type Purge struct {
	// Age is that of the newest day which it deletes, at its least over all run dates.
	Age int
	// Open is true if it deletes all the days before that too.
	Open bool
	// Fixed is true if its dates do not move with the run date. Age is then as of today.
	Fixed bool
}

// Purge judges the filter of a DELETE or a DROP PARTITION. It returns false if that cannot be evaluated or deletes nothing.
func (j *Judge) Purge(layout *Layout, filter string, today time.Time) (p Purge, ok bool) {
	term := j.parse(filter).MapTests(layout.onTimeOnly)
	if term.Has(Unknown) || term.Has(Newest) {
		return Purge{}, false
	}
	c, fixed := calendarFor([]*Term{term})
	p = Purge{Age: math.MaxInt, Fixed: fixed}
	for i := range c.runs {
		set, evaluated := j.deleted(layout, term, c, i)
		if !evaluated {
			return Purge{}, false
		}
		if len(set) == 0 {
			continue
		}
		run := c.firstRun + i
		if fixed {
			run = int(today.Unix() / secondsPerDay)
		}
		p.Age = min(p.Age, run+1-int(set[len(set)-1].end))
		p.Open = p.Open || int(set[0].first) <= c.firstDay+longestPeriod
	}
	return p, p.Age != math.MaxInt
}

// deleted gives the days that a condition lets through on one run date. An Or gives all the days between those of its parts.
func (j *Judge) deleted(layout *Layout, term *Term, c calendar, run int) (set days, ok bool) {
	switch {
	case term.is(True):
		return c.all(), true
	case term.is(False):
		return nil, true
	case term.Op == And:
		set = c.all()
	case term.Op != Or:
		passed := j.try(layout, term, c)
		if passed == nil {
			return nil, false
		}
		return passed[run], true
	}
	for _, arg := range term.Args {
		part, ok := j.deleted(layout, arg, c, run)
		if !ok {
			return nil, false
		}
		if term.Op == And {
			set = set.and(part)
		} else {
			set = hull(set, part)
		}
	}
	return set, true
}

// hull gives the days from the first of two sets to the last.
func hull(a, b days) days {
	if len(a) == 0 || len(b) == 0 {
		return append(a, b...)
	}
	whole := a[0]
	whole.first, whole.end = min(a[0].first, b[0].first), max(a[len(a)-1].end, b[len(b)-1].end)
	return days{whole}
}

// aboutVariable starts the Text of an Unknown that is a variable without a value.
const aboutVariable = "the variable "

// UnboundIn names a variable without a value that a filter has, or gives "".
func UnboundIn(filter string) string {
	return cmp.Or(AllUnboundIn(filter)...)
}

// AllUnboundIn names each variable without a value that a filter has.
func AllUnboundIn(filter string) (names []string) {
	Parse(filter).Find(func(t *Term) bool {
		if about, ok := strings.CutPrefix(t.Text, aboutVariable); ok && t.Op == Unknown {
			name, _, _ := strings.Cut(about, ", wh")
			names = append(names, name)
		}
		return false
	})
	return names
}

// IfToday gives a filter as it would be if each variable without a value were the run date, once for each usual pattern.
// A job is not run for a day to come, so what it counts back from is no later than that.
func IfToday(filter string) (filters []string) {
	for _, pattern := range []string{"yyyy-MM-dd", "yyyyMMdd"} {
		today := Apply("date_format", Leaf(Run, ""), Leaf(Text, pattern))
		filters = append(filters, Parse(filter).Replace(func(t *Term) *Term {
			if t.Op == Unknown && strings.HasPrefix(t.Text, aboutVariable) {
				return today
			}
			return nil
		}).String())
	}
	return filters
}
