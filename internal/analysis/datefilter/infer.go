package datefilter

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
)

// Infer finds how a table's partitions are spelt, from its columns, the filters
// that read it and the tests that hold for what jobs write to it. It returns nil
// if the table is not partitioned by time.
func (j *Judge) Infer(columns []PartitionColumn, read, written []string) *Layout {
	besideYear := slices.ContainsFunc(columns, func(c PartitionColumn) bool { return yearName.MatchString(c.Name) })
	var chosen []timeColumn
	conflict := false
	for _, c := range columns {
		reads, writes := j.testsOf(c.Name, read), j.testsOf(c.Name, written)
		patterns, evident := candidates(c, besideYear)
		if !evident && !slices.ContainsFunc(slices.Concat(reads, writes), showsDate) {
			continue
		}
		best, disputed := j.bestPattern(c, patterns, reads, writes)
		// Two columns of one grain, as a load date and an event date, need not agree.
		if !slices.ContainsFunc(chosen, func(other timeColumn) bool {
			return other.namesDay() && !best.isHour() || other.pattern == best.pattern
		}) {
			chosen, conflict = append(chosen, best), conflict || disputed
		}
	}
	if !slices.ContainsFunc(chosen, func(c timeColumn) bool { return !c.isHour() }) {
		return nil
	}
	layout := newLayout(chosen...)
	layout.Conflict = conflict
	for _, c := range columns {
		if layout.column(c.Name) != nil && c.SpanDays > 1 {
			layout.spanDays, layout.key = c.SpanDays, layout.key+strconv.Itoa(c.SpanDays)
		}
	}
	return layout
}

// testsOf lists the tests within some filters that name one column and no other.
func (j *Judge) testsOf(column string, filters []string) (tests []*Term) {
	const enough = 64
	for _, filter := range filters {
		j.parse(filter).MapTests(func(test *Term) *Term {
			other := test.Find(func(t *Term) bool { return t.Op == Column && t.Text != column })
			if len(tests) < enough && other == nil && test.Has(Column) && !test.Has(Unknown) && !test.Has(Newest) {
				tests = append(tests, test)
			}
			return test
		})
	}
	return tests
}

// showsDate reports whether a test compares its column with the run date or with a whole date.
func showsDate(test *Term) bool {
	return test.Find(func(t *Term) bool { return t.Op == Run || IsDate(t.Text) && t.Op != Column }) != nil
}

// IsDate reports whether text starts with a day of this century or the last, as 2020-03-01 and 20200301 do.
func IsDate(written string) bool {
	if len(written) < len("yyyyMMdd") || !strings.HasPrefix(written, "20") && !strings.HasPrefix(written, "19") {
		return false
	}
	return slices.ContainsFunc(dayPatterns[:4], func(pattern string) bool {
		_, ok := datefmt.Parse(written[:min(len(written), len(pattern))], pattern)
		return ok
	})
}

// bestPattern picks the pattern under which the most tests make sense. What is written outweighs what is read.
func (j *Judge) bestPattern(c PartitionColumn, patterns []string, reads, writes []*Term) (best timeColumn, disputed bool) {
	numeric := strings.Contains(c.Type, "int") || c.Type == "long" || c.Type == "decimal"
	bestScore, mostWrites, everFitted := -1.0, 0, map[*Term]bool{}
	for _, pattern := range patterns {
		if numeric && strings.ContainsAny(pattern, "-/_ ") {
			continue
		}
		column := timeColumn{name: c.Name, pattern: pattern, numeric: numeric}
		layout, score, fitted := newLayout(column), 0.0, 0
		for _, test := range reads {
			score += j.fit(layout, test)
		}
		perfect := score == float64(len(reads))
		for _, test := range writes {
			fit := j.fit(layout, test)
			score, perfect = score+fit*float64(len(reads)+1), perfect && fit == 1
			if fit > 0 && test.Has(Run) {
				everFitted[test], fitted = true, fitted+1
			}
		}
		if score > bestScore {
			best, bestScore, mostWrites = column, score, fitted
		}
		if perfect {
			break
		}
	}
	return best, mostWrites < len(everFitted)
}

// fit is the share of run dates on which a test tells some partitions from others.
func (j *Judge) fit(layout *Layout, test *Term) float64 {
	key := trialKey{term: test.String(), layout: layout.key, calendar: calendar{}}
	if fit, seen := j.fits[key]; seen {
		return fit
	}
	fit := 1.0 // a test that names no date fits any pattern
	if c, dated := calendarFor([]*Term{test}); test.Has(Run) || dated {
		if !dated {
			c = sample(len(layout.instants(test)) > 1)
		}
		passed, telling := j.try(layout, test, c), 0
		for _, set := range passed {
			if len(set) > 0 && (test.Op == "<>" || test.Op == Not || !slices.Equal(set, c.all())) {
				telling++
			}
		}
		fit = float64(telling) / float64(max(len(passed), 1))
	}
	if comparesFinerText(layout, test) {
		fit /= 2
	}
	j.fits[key] = fit
	return fit
}

// comparesFinerText reports whether a column is compared with text that is longer than its own values, as an hour is than a day.
func comparesFinerText(layout *Layout, test *Term) bool {
	if len(test.Args) != 2 || test.Args[0].Op != Column || Mirrored[test.Op] == "" {
		return false
	}
	at := timestampOf(moment(leapCycle.firstRun-1, 0))
	own, other := evaluate(test.Args[0], layout, at, at), evaluate(test.Args[1], layout, at, at)
	return own.kind == text && other.kind == text && len(own.s) < len(other.s)
}
