package gate

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/governance/retention"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/load"
)

// unboundWindows finds the windows that may have grown past the retention: if the variable that they count back from is the run date,
// or if the rows of a table without partitions expire by the column that they test.
func (c *comparison) unboundWindows() (list []fault) {
	for _, t := range c.windows() {
		for _, r := range t.head {
			if r.Window.Status == datefilter.Uncertain {
				list = append(list, c.riskyWindow(t, r)...)
			}
		}
	}
	for _, t := range c.unpartitionedWindows() {
		for _, r := range t.head {
			list = append(list, c.riskyWindow(t, r)...)
		}
	}
	return list
}

func (c *comparison) riskyWindow(t readers, r retention.Reader) []fault {
	was, kept := c.base.kept(t.table), c.head.kept(t.table)
	if kept == 0 {
		return nil
	}
	days := c.leastDays(r)
	old := slices.ContainsFunc(t.base, func(before retention.Reader) bool { return c.sameReader(before, r) && c.leastDays(before) >= days })
	if days <= kept || old && was != 0 && kept >= was {
		return c.recomputedBound(t, r)
	}
	how := "counting back from a date that is not bound"
	if r.Window.Status != datefilter.Uncertain {
		how = "by a column that is no partition column"
	}
	const format = "%s keeps %s, but %s reads %s of it, %s"
	f := c.blamed(readFault(r, fmt.Sprintf(format, t.table, report.Count(kept, "day"), subject(r.Target), report.Count(days, "day"), how)))
	if old {
		f.at = c.retentionEdit(t.table)
	}
	return []fault{f}
}

// recomputedBound finds a change to the line of a script that computes a reader's bound in a way that is not followed, as
// start=$(date -d "$1 -$2 day") does. The reader's filter shows only the variable, and so looks as it did.
func (c *comparison) recomputedBound(t readers, r retention.Reader) []fault {
	looksAlike := func(was retention.Reader) bool {
		return c.sameReader(was, r) && (was.Filter == r.Filter || datefilter.WithoutEstimates(was.Filter) == r.Filter)
	}
	if datefilter.UnboundIn(r.Filter) == "" || !slices.ContainsFunc(t.base, looksAlike) {
		return nil
	}
	at, changed := c.recomputation(r.File, r.Filter, t.table)
	if !changed {
		return nil
	}
	const format = "%s keeps %s, and %s reads it from a date that is now computed in another way and is not bound"
	f := readFault(r, fmt.Sprintf(format, t.table, report.Count(c.head.kept(t.table), "day"), subject(r.Target)))
	f.at = at
	return []fault{f}
}

var assignment = regexp.MustCompile(`(?:^|[\s:;@])([A-Za-z_]\w*)\s*:?=[^=]`)

// computingLines lists the lines from which a script computes the unbound variables of a filter, and gives all the names in them.
func (s *side) computingLines(file, filter string) (lines []int, names *graph.Search[string]) {
	script, assigned := s.texts.Get(file), map[string][]int{}
	for i, line := range strings.Split(script.Text, "\n") {
		for _, match := range assignment.FindAllStringSubmatch(line, -1) {
			assigned[strings.ToLower(match[1])] = append(assigned[strings.ToLower(match[1])], i+1)
		}
	}
	names = graph.NewSearch[string]()
	for _, variable := range datefilter.AllUnboundIn(filter) {
		names.Add(slices.Sorted(maps.Keys(wordsOf(variable)))...) // it may be named by an expression, such as start.toString
	}
	for variable := range names.Nodes {
		for _, line := range assigned[variable] {
			lines = append(lines, line)
			names.Add(slices.Sorted(maps.Keys(wordsOf(script.LineText(line))))...)
		}
	}
	return lines, names
}

var stepBack = regexp.MustCompile(`(?i)-\s*\$\{?\w+\}?\s*(?:day|week|month|year)|\bago\b|-\s*(?:\w+\.)?(?:time|relative)delta\(|\.minus(?:Day|Week|Month|Year)s\(`)

// countsBackUnseen reports whether a script moves the unbound date of a filter back by days whose number is not known.
func (s *side) countsBackUnseen(file, filter string) bool {
	if datefilter.WithoutEstimates(filter) != filter {
		return false
	}
	lines, _ := s.computingLines(file, filter)
	return slices.ContainsFunc(lines, func(line int) bool { return stepBack.MatchString(s.texts.Get(file).LineText(line)) })
}

// recomputation finds a changed line from which a script computes the unbound variables of a filter on a table:
// one of its own, or one about that table in a file that it reads.
func (c *comparison) recomputation(file, filter, table string) (at Place, changed bool) {
	lines, search := c.head.computingLines(file, filter)
	for _, line := range lines {
		if c.isEditedLine(file, line) {
			return Place{File: file, Line: line}, true
		}
	}
	for _, want := range c.head.reading.Wants[file] {
		if want.Table || slices.ContainsFunc(c.base.reading.Wants[c.baseName(file)], func(was load.Want) bool { return was.Digest == want.Digest }) {
			continue
		}
		included := c.head.reading.Included.Open(want.Wanted)
		for i, line := range strings.Split(included.Text, "\n") {
			match := assignment.FindStringSubmatch(line)
			if (hasWord(line, bareName(table)) || match != nil && search.Has(strings.ToLower(match[1]))) && c.isEditedLine(included.Name, i+1) {
				return Place{File: included.Name, Line: i + 1}, true
			}
		}
	}
	return Place{}, false
}

func (c *comparison) isEditedLine(file string, line int) bool {
	return slices.ContainsFunc(c.edit(file).hunks, func(h hunk) bool { return h.head <= line && line < h.head+h.added })
}

// leastDays gives the days of history that a reader needs even if its unbound variables are the run date, or 0.
func (c *comparison) leastDays(r retention.Reader) int {
	if r.Window.Status == datefilter.Uncertain {
		for _, filter := range datefilter.IfToday(r.Filter) {
			if w := c.dates.Window(r.Layout, filter); w.Status == datefilter.Bounded {
				r.Window = w
				break
			}
		}
	}
	days, _ := reach(r)
	return days
}
