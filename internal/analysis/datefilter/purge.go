package datefilter

import (
	"math"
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
	if term.Has(Newest) || len(AllUnboundIn(filter)) > 0 && term.Has(Unknown) {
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
		// Beside the old days, a purge may clear out those from today on, which no reader of history misses.
		for len(set) > 1 && int(set[len(set)-1].first) >= run {
			set = set[:len(set)-1]
		}
		p.Age = min(p.Age, run+1-int(set[len(set)-1].end))
		p.Open = p.Open || int(set[0].first) <= c.firstDay+longestPeriod
	}
	return p, p.Age != math.MaxInt
}

// deleted gives the days that a condition lets through on one run date. Of an Or, the parts that cannot be
// evaluated are left out, as dt IS NULL is: the others delete their days all the same.
func (j *Judge) deleted(layout *Layout, term *Term, c calendar, run int) (set days, ok bool) {
	switch {
	case term.is(True):
		return c.all(), true
	case term.is(False):
		return nil, true
	case term.Op == And:
		set = c.all()
		for _, arg := range term.Args {
			part, evaluated := j.deleted(layout, arg, c, run)
			if !evaluated {
				return nil, false
			}
			set = set.and(part)
		}
		return set, true
	case term.Op == Or:
		for _, arg := range term.Args {
			part, evaluated := j.deleted(layout, arg, c, run)
			set, ok = set.or(part), ok || evaluated
		}
		return set, ok
	case term.Has(Unknown):
		return nil, false
	}
	passed := j.try(layout, term, c)
	if passed == nil {
		return nil, false
	}
	return passed[run], true
}
