package datefilter

import (
	"slices"
	"sort"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/function"
)

// trial tries one test on each run date and candidate of a calendar.
type trial struct {
	calendar
	layout *Layout
	// instants are the seconds of a day at which it has a candidate.
	instants []int
	root     *node
	// ofRun are the largest parts that depend on the run alone.
	ofRun []*node
}

// node is a part of a test. One that depends on the candidate alone has its
// values in series, one that does not depend on it in now, and the others have args.
type node struct {
	term   *Term
	args   []*node
	buffer []value
	series []value
	now    value
	trend  function.Trend
}

// evaluate gives the value of a term for one run and one partition.
func evaluate(t *Term, layout *Layout, run, candidate value) value {
	switch t.Op {
	case Run:
		return run
	case Column:
		return layout.value(t.Text, candidate)
	case Unknown, Newest:
		return value{}
	}
	args := make([]value, len(t.Args))
	for i, arg := range t.Args {
		args[i] = evaluate(arg, layout, run, candidate)
	}
	return apply(t, args)
}

func (r *trial) count() int { return r.days * len(r.instants) }

func (r *trial) prepare(t *Term, j *Judge) *node {
	n := &node{term: t}
	switch {
	case !t.Has(Column):
		r.ofRun = append(r.ofRun, n)
	case !t.Has(Run) && (r.root != nil || satisfies[t.Op] == [3]bool{}):
		n.series, n.trend = j.series(t, r)
	default:
		n.buffer = make([]value, len(t.Args))
		if r.root == nil {
			r.root = n
		}
		for i, arg := range t.Args {
			n.args = append(n.args, r.prepare(arg, j))
			n.trend = n.trend.Plus(n.args[i].trend.Times(t.TrendIn(i)))
		}
	}
	return n
}

func (r *trial) computeSeries(t *Term) (values []value, trend function.Trend) {
	values = make([]value, r.count())
	for i := range values {
		values[i] = evaluate(t, r.layout, value{}, timestampOf(moment(r.firstDay+i/len(r.instants), r.instants[i%len(r.instants)])))
		if values[i].kind == unknown {
			return nil, function.Erratic
		}
		order, ok := compare(values[i], values[max(i-1, 0)], true)
		trend = trend.Plus(function.Trend(order))
		if !ok {
			trend = function.Erratic
		}
	}
	return values, trend
}

func (n *node) at(candidate int) value {
	switch {
	case n.series != nil:
		return n.series[candidate]
	case n.args == nil:
		return n.now
	}
	for i, arg := range n.args {
		n.buffer[i] = arg.at(candidate)
	}
	return apply(n.term, n.buffer)
}

// start sets the parts that depend on the run, and returns their values.
func (r *trial) start(day, hour int) []value {
	values := make([]value, len(r.ofRun))
	for i, n := range r.ofRun {
		n.now = evaluate(n.term, nil, timestampOf(moment(day, hour*3_600)), value{})
		values[i] = n.now
	}
	return values
}

// hours lists the hours of the day at which a run must be tried.
func (r *trial) hours() []int {
	switch {
	case r.root.term.Has("if") && r.root.term.Has("hour"):
		return []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23}
	case slices.Equal(r.start(r.firstRun, 0), r.start(r.firstRun, 23)):
		return []int{0}
	}
	return []int{0, 23}
}

// run gives, for each run date, the days on which some partition passes. It
// returns nil if the test cannot be evaluated, or would take too long.
func (r *trial) run() []days {
	const mostEvaluations = 30_000_000
	passed, hours, work := make([]days, r.runs), r.hours(), 0
	seen := map[value]days{} // by the value of the run's only part
	for i := range passed {
		for _, hour := range hours {
			values := r.start(r.firstRun+i, hour)
			key := append(values, value{})[0]
			found, ok := seen[key]
			if !ok {
				found, ok = r.search()
				if !ok {
					work += r.count()
					found, ok = r.sweep()
				}
			}
			if !ok || work > mostEvaluations {
				return nil
			} else if len(values) <= 1 {
				seen[key] = found
			}
			passed[i] = passed[i].or(found)
		}
	}
	return passed
}

func (r *trial) add(set days, first, end int) days {
	if first >= end {
		return set
	}
	return set.with(r.firstDay+first/len(r.instants), r.firstDay+(end-1)/len(r.instants)+1)
}

// sweep tries every candidate.
func (r *trial) sweep() (found days, ok bool) {
	for i := range r.count() {
		if v := r.root.at(i); v.isTrue() {
			found = r.add(found, i, i+1)
		} else if v.kind != boolean && v.kind != null {
			return nil, false
		}
	}
	return found, true
}

// search bisects the candidates, if the test compares two sides that move steadily apart.
func (r *trial) search() (found days, ok bool) {
	if len(r.root.args) != 2 {
		return nil, false
	}
	op, left, right := r.root.term.Op, r.root.args[0], r.root.args[1]
	trend := left.trend.Plus(right.trend.Times(function.Falling))
	holds, ok := satisfies[op]
	order := func(i int) int {
		sign, comparable := compare(left.at(i), right.at(i), isOrdering(op))
		ok = ok && comparable
		return sign
	}
	if prefix, wild := strings.CutSuffix(right.now.s, "%"); op == Like && wild && !strings.ContainsAny(prefix, `%_\`) && left.at(0).kind == text {
		holds, ok = satisfies["="], true
		order = func(i int) int { s := left.at(i).s; return strings.Compare(s[:min(len(s), len(prefix))], prefix) }
	}
	if !ok || trend != function.Rising && trend != function.Falling {
		return nil, false
	}
	equal := sort.Search(r.count(), func(i int) bool { return order(i)*int(trend) >= 0 })
	past := sort.Search(r.count(), func(i int) bool { return order(i)*int(trend) > 0 })
	ends := [...]int{0, equal, past, r.count()}
	for i := range 3 {
		if holds[1+(i-1)*int(trend)] {
			found = r.add(found, ends[i], ends[i+1])
		}
	}
	return found, ok
}
