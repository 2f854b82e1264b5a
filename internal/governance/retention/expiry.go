package retention

import (
	"slices"
	"strings"
	"time"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

// expiry is the partitions of a table that a verdict lets go.
type expiry struct {
	layout  *datefilter.Layout
	quoting dialect.Quoting
	// Those of the days before first have expired, but for the pinned ones.
	first  time.Time
	pinned []string
	// since is the oldest day that is spelt out, where partitions must be listed one by one.
	since time.Time
}

// isRange reports whether comparisons of one column can say which have expired.
func (e expiry) isRange() bool {
	return e.layout.Sorts() && (len(e.pinned) == 0 || !e.layout.SplitsDays())
}

// comparisons must all hold for a partition that has expired. It is for a range.
func (e expiry) comparisons() []string {
	first := e.layout.ValuesAt(e.first)[0]
	tests := []string{e.quoting.Folded(first.Column) + " < " + first.Literal}
	for _, pin := range e.pinned {
		_, value, _ := strings.Cut(pin, "=")
		if day, isDay := datefilter.DayOf(pin); isDay {
			tests = append(tests, e.quoting.Folded(first.Column)+" <> "+e.layout.ValuesAt(day)[0].Literal)
		} else if value != "NULL" {
			tests = append(tests, e.quoting.Folded(first.Column)+" <> "+e.quoting.Literal(value))
		}
	}
	return tests
}

// partitions lists those that have expired since a day, each as the equations that name it.
func (e expiry) partitions() (list [][]string) {
	equations := func(day time.Time) (tests []string) {
		for _, v := range e.layout.ValuesAt(day) {
			tests = append(tests, e.quoting.Folded(v.Column)+" = "+v.Literal)
		}
		return tests
	}
	seen := map[string]bool{strings.Join(equations(e.first), ""): true}
	for _, pin := range e.pinned {
		if day, isDay := datefilter.DayOf(pin); isDay {
			seen[strings.Join(equations(day), "")] = true
		}
	}
	for day := e.first; day.After(e.since); {
		day = day.AddDate(0, 0, -1)
		if tests := equations(day); !seen[strings.Join(tests, "")] {
			seen[strings.Join(tests, "")], list = true, append(list, tests)
		}
	}
	slices.Reverse(list)
	return list
}

// condition holds for the rows that have expired. It is "" if they cannot be named.
func (e expiry) condition() string {
	if e.isRange() {
		return strings.Join(e.comparisons(), " AND ")
	}
	if e.layout.SplitsDays() {
		return ""
	}
	var each []string
	for _, tests := range e.partitions() {
		each = append(each, strings.Join(tests, " AND "))
	}
	if each == nil {
		return ""
	}
	return "(" + strings.Join(each, "\n    OR ") + ")"
}
