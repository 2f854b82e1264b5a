package datefilter

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/bloodline-sql/bloodline/internal/sql/function"
)

// Status is how far back a filter reads. Of several, the greatest holds.
type Status uint8

// The statuses.
const (
	Unread Status = iota
	Bounded
	Uncertain
	Unbounded
)

func (s Status) String() string { return [...]string{"unread", "bounded", "unknown", "unbounded"}[s] }

// Window is the partitions that a filter lets through, at its worst over all run dates.
type Window struct {
	Status Status
	// Lookback is the run date minus the oldest day that is read, if the status is Bounded.
	Lookback int
	// Pinned are partitions that are read whatever the run date, sorted.
	Pinned []string
	// Latest is true if the newest partition is read, however old.
	Latest bool
	// Start is the first day of an Unbounded window that has one, and otherwise zero.
	Start time.Time
	// Reason explains a status above Bounded.
	Reason string
}

// Exceeds reports whether w reaches further back than other.
func (w Window) Exceeds(other Window) bool {
	return w.Status > other.Status || w.Status == Bounded && other.Status == Bounded && w.Lookback > other.Lookback
}

// Or gives the window that covers both.
func (w Window) Or(other Window) Window {
	if other.Exceeds(w) {
		w, other = other, w
	}
	if other.Status == Unbounded && other.Start.Before(w.Start) {
		w.Start = other.Start
	}
	w.Latest = w.Latest || other.Latest
	if len(other.Pinned) > 0 {
		w.Pinned = slices.Compact(slices.Sorted(slices.Values(slices.Concat(w.Pinned, other.Pinned))))
	}
	return w
}

// Judge evaluates filters, and remembers each by its shape. It is not safe for concurrent use.
type Judge struct {
	terms   map[string]*Term
	windows map[trialKey]Window
	trials  map[trialKey][]days
	fits    map[trialKey]float64
	values  map[trialKey]*node
}

type trialKey struct {
	term, layout string
	calendar
}

// NewJudge makes a judge that remembers nothing yet.
func NewJudge() *Judge {
	return &Judge{
		terms:   map[string]*Term{},
		windows: map[trialKey]Window{},
		trials:  map[trialKey][]days{},
		fits:    map[trialKey]float64{},
		values:  map[trialKey]*node{},
	}
}

func (j *Judge) parse(filter string) *Term {
	if j.terms[filter] == nil {
		j.terms[filter] = Parse(filter).MapTests(normalise)
	}
	return j.terms[filter]
}

// normalise puts a comparison's columns on the left, and splits a lower bound by greatest or least into one test for each date.
func normalise(test *Term) *Term {
	if Mirrored[test.Op] == "" || len(test.Args) != 2 {
		return test
	}
	if !test.Args[0].Has(Column) && test.Args[1].Has(Column) {
		test = Apply(Mirrored[test.Op], test.Args[1], test.Args[0])
	}
	bound := asExtreme(test.Args[1])
	if test.Op == "=" && bound.Has(Run) && len(fixedYears(bound)) > 0 { // a rolling date with a floor or a ceiling is either of them
		switch bound.Op {
		case "greatest", "least":
			return anyOf(test, bound.Args)
		case "if":
			return anyOf(test, bound.Args[1:])
		}
	}
	if test.Op != ">=" && test.Op != ">" || bound.Op != "greatest" && bound.Op != "least" {
		return test
	}
	var each []*Term
	for _, arg := range bound.Args {
		each = append(each, normalise(test.With(test.Args[0], arg)))
	}
	if bound.Op == "greatest" {
		return All(each...)
	}
	return Either(each...)
}

// anyOf is a comparison with any of some values in place of its right side.
func anyOf(test *Term, values []*Term) *Term {
	each := make([]*Term, len(values))
	for i, value := range values {
		each[i] = normalise(test.With(test.Args[0], value))
	}
	return Either(each...)
}

// asExtreme gives if(a < b, b, a) as greatest(a, b), and its like as least. Any other term stays.
func asExtreme(t *Term) *Term {
	if t.Op != "if" || len(t.Args) != 3 || len(t.Args[0].Args) != 2 || !isOrdering(t.Args[0].Op) {
		return t
	}
	smaller, larger := t.Args[0].Args[0].String(), t.Args[0].Args[1].String()
	if t.Args[0].Op[0] == '>' {
		smaller, larger = larger, smaller
	}
	switch [2]string{t.Args[1].String(), t.Args[2].String()} {
	case [2]string{larger, smaller}:
		return Apply("greatest", t.Args[1:]...)
	case [2]string{smaller, larger}:
		return Apply("least", t.Args[1:]...)
	}
	return t
}

func (j *Judge) series(t *Term, r *trial) ([]value, function.Trend) {
	const mostKept = 64
	key := trialKey{term: t.String() + strings.Repeat("+", len(r.instants)), layout: r.layout.key, calendar: r.calendar}
	if j.values[key] == nil {
		if len(j.values) > mostKept {
			clear(j.values)
		}
		values, trend := r.computeSeries(t)
		j.values[key] = &node{series: values, trend: trend}
	}
	return j.values[key].series, j.values[key].trend
}

// try gives the days that a test lets through on each run date, or nil if that cannot be told.
func (j *Judge) try(layout *Layout, test *Term, c calendar) []days {
	key := trialKey{term: test.String(), layout: layout.key, calendar: c}
	passed, seen := j.trials[key]
	if !seen {
		r := &trial{calendar: c, layout: layout, instants: layout.instants(test)}
		r.root = r.prepare(test, j)
		// A test that nothing passes has been misread, or reaches past the candidates.
		passed = r.run()
		if !slices.ContainsFunc(passed, func(set days) bool { return len(set) > 0 }) {
			passed = nil
		}
		j.trials[key] = passed
	}
	return passed
}

// Window judges a stored filter on a table.
func (j *Judge) Window(layout *Layout, filter string) Window {
	key := trialKey{term: filter, layout: layout.key}
	w, seen := j.windows[key]
	if !seen {
		const mostBranches = 25_000
		b := branches{Judge: j, layout: layout, left: mostBranches}
		b.split(nil, j.parse(filter).MapTests(layout.onTimeOnly).Conjuncts())
		w = b.window.Or(Window{Status: Bounded, Pinned: b.pins})
		if b.window.Status == Bounded && layout.spanDays > 1 { // a partition is as old as its first day
			w.Lookback += layout.spanDays - 1
		}
		j.windows[key] = w
	}
	return w
}

// onTimeOnly drops a test that says nothing of the partition's day.
func (l *Layout) onTimeOnly(test *Term) *Term {
	timed := test.Find(func(t *Term) bool { return t.Op == Column && l.column(t.Text) != nil && !l.column(t.Text).isHour() })
	switch {
	case timed != nil || test.Op == Unknown || test.Op == Newest:
		return test
	case test.Has(Column) || test.Has(Run) || test.Has(Text): // how texts compare depends on a collation
		return True
	}
	if v := evaluate(test, nil, value{}, value{}); v.kind == null || v == booleanOf(false) {
		return False
	}
	return True
}

// branches takes a condition apart into lists of tests that must all hold, and sums up their windows.
type branches struct {
	*Judge
	layout *Layout
	left   int
	window Window
	pins   []string
}

func (b *branches) split(tests, rest []*Term) {
	for i, t := range rest {
		if t.is(False) {
			return
		} else if t.Op != Or {
			tests = append(slices.Clip(tests), t)
			continue
		}
		for _, arm := range t.Args {
			b.left--
			if b.left < 0 {
				b.window = b.window.Or(Window{Status: Uncertain, Reason: "its filter has too many alternatives to evaluate"})
				return
			}
			b.split(tests, slices.Concat(arm.Conjuncts(), rest[i+1:]))
		}
		return
	}
	w := b.judge(b.layout, tests)
	b.pins, w.Pinned = append(b.pins, w.Pinned...), nil
	b.window = b.window.Or(w)
}

const reasonUnevaluated = "its bound cannot be evaluated, or does not fit the way that the partitions are written"

// judge finds the window of tests that must all hold.
func (j *Judge) judge(layout *Layout, tests []*Term) Window {
	partition, isNamed := named(layout, tests)
	if isNamed && isPlaceholder(partition) {
		return Window{Status: Uncertain, Reason: partition + " looks like a placeholder that some tool fills in"}
	}
	if isNamed {
		return Window{Status: Bounded, Pinned: []string{partition}}
	}
	var rolling, fixed []*Term
	uncertainty, started := "", false
	for _, test := range tests {
		dated := len(fixedYears(test)) > 0
		switch unclear := test.Find(func(t *Term) bool { return t.Op == Unknown || t.Op == Newest }); {
		case test.Op == Newest:
			return j.newest(layout, test)
		case unclear != nil && mayBound(test):
			uncertainty = cmp.Or(uncertainty, "its bound rests on "+unclear.Text)
		case unclear != nil:
		case !test.Has(Run):
			fixed = append(fixed, test)
			if !dated && j.hasStart(layout, test) {
				started = true
			} else if !dated {
				rolling = append(rolling, test)
			}
		case !dated:
			rolling = append(rolling, test)
		case mayBound(test):
			uncertainty = cmp.Or(uncertainty, "its bound mixes the run date with a fixed date")
		}
	}
	oldest, _, unclear := j.ages(layout, rolling)
	if oldest <= horizon {
		return Window{Status: Bounded, Lookback: oldest}
	}
	partitions, unpinned := j.pinned(layout, fixed)
	uncertainty = cmp.Or(uncertainty, unclear, unpinned)
	switch {
	case partitions != nil:
		return Window{Status: Bounded, Pinned: partitions}
	case uncertainty != "":
		return Window{Status: Uncertain, Reason: uncertainty}
	case started || slices.ContainsFunc(fixed, func(t *Term) bool { return mayBound(t) && len(fixedYears(t)) > 0 }):
		return Window{Status: Unbounded, Start: j.start(layout, fixed), Reason: "it reads from a fixed start date"}
	}
	return Window{Status: Unbounded, Reason: "it has no lower bound on the partitions"}
}

// longestPeriod is the most days after which a test such as month(dt) = 1 passes again.
const longestPeriod = 400

// hasStart reports whether a test without the run date has a first day, as substr(dt, 3, 2) >= '24' has, although
// it spells out no date. One that only repeats, as day(dt) = 1 does, lets through days of the first candidate years.
func (j *Judge) hasStart(layout *Layout, test *Term) bool {
	passed := j.try(layout, test, leapCycle)
	return passed != nil && len(passed[0]) > 0 && int(passed[0][0].first) > leapCycle.firstDay+longestPeriod
}

// mayBound reports whether a test could be a lower bound.
func mayBound(test *Term) bool {
	return test.Op != "<>" && test.Op != Not && (test.Op != "<" && test.Op != "<=" || test.Args[0].Op != Column)
}

// ages gives the worst age, over all run dates, of the oldest and of the newest day that the tests let through.
func (j *Judge) ages(layout *Layout, tests []*Term) (oldest, newest int, uncertainty string) {
	c, _ := calendarFor(tests)
	var trials [][]days
	for _, test := range tests {
		if passed := j.try(layout, test, c); passed != nil {
			trials = append(trials, passed)
		} else if mayBound(test) {
			uncertainty = reasonUnevaluated
		}
	}
	all, early := c.all(), -1
	for i := range c.runs {
		if i == c.runs/2 {
			early = oldest
		}
		set := all
		for _, passed := range trials {
			set = set.and(passed[i])
		}
		if run := c.firstRun + i; len(set) > 0 {
			oldest, newest = max(oldest, run-int(set[0].first)), max(newest, run+1-int(set[len(set)-1].end))
		}
	}
	// A look-back that grows from year to year has a fixed date behind it, however that is written.
	const mostSwing = 366
	if oldest <= horizon && oldest-early > mostSwing {
		return horizon + 1, newest, cmp.Or(uncertainty, "its bound mixes the run date with a fixed date")
	}
	return oldest, newest, uncertainty
}

// newest finds the window of a max(dt) probe. That is the newest partition, or
// the one before it as in max(dt) WHERE dt < run date, unless its own filter bounds it.
func (j *Judge) newest(layout *Layout, probe *Term) Window {
	filter := probe.Args[0].MapTests(normalise)
	upper := func(t *Term) bool {
		return (t.Op == "<" || t.Op == "<=") && t.Args[0].Op == Column && t.Args[0].Text == probe.Text && t.Args[1].Has(Run) && len(fixedYears(t)) == 0
	}
	tests := filter.Conjuncts()
	if layout.isWhole(probe.Text) && !slices.ContainsFunc(tests, func(t *Term) bool { return !upper(t) || j.try(layout, t, leapCycle) == nil }) {
		_, age, _ := j.ages(layout, tests)
		return Window{Status: Bounded, Lookback: age, Latest: true}
	}
	w := j.Window(layout, filter.String())
	w.Latest = true
	if w.Status == Unbounded {
		w.Status, w.Reason = Uncertain, "it reads the newest partition that passes a filter, which may be of any age"
	}
	return w
}
