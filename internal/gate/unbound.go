package gate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/governance/retention"
)

// unboundWindows finds the windows that have grown past the retention, if the variable that they count back from is the run date.
func (c *comparison) unboundWindows() (list []fault) {
	for _, t := range c.windows() {
		was, kept := c.base.kept(t.table), c.head.kept(t.table)
		for _, r := range t.head {
			if kept == 0 || r.Window.Status != datefilter.Uncertain {
				continue
			}
			days := c.leastDays(r)
			old := slices.ContainsFunc(t.base, func(before retention.Reader) bool { return c.sameReader(before, r) && c.leastDays(before) >= days })
			if days <= kept || old && was != 0 && kept >= was {
				list = append(list, c.recomputedBound(t, r)...)
				continue
			}
			const format = "%s keeps %s, but %s reads %s of it, counting back from a date that is not bound"
			f := c.blamed(readFault(r, fmt.Sprintf(format, t.table, report.Count(kept, "day"), subject(r.Target), report.Count(days, "day"))))
			if old {
				f.at = c.retentionEdit(t.table)
			}
			list = append(list, f)
		}
	}
	return list
}

// recomputedBound finds a change to the line of a script that computes a reader's bound from what is not known, as
// start=$(date -d "$1 -90 day") does. The reader's filter shows only the variable, and so looks as it did.
func (c *comparison) recomputedBound(t readers, r retention.Reader) []fault {
	variable := datefilter.UnboundIn(r.Filter)
	if variable == "" || !slices.ContainsFunc(t.base, func(was retention.Reader) bool { return c.sameReader(was, r) && was.Filter == r.Filter }) {
		return nil
	}
	assigns := regexp.MustCompile(`(?:^|[\s:;])` + regexp.QuoteMeta(strings.ToValidUTF8(variable, "?")) + `\s*=[^=]`)
	for _, h := range c.edit(r.File).hunks {
		for line := h.head; line < h.head+h.added; line++ {
			if assigns.MatchString(c.head.texts.Get(r.File).LineText(line)) {
				const format = "%s keeps %s, and %s reads it from %s, which is now computed in another way and is not bound"
				f := readFault(r, fmt.Sprintf(format, t.table, report.Count(c.head.kept(t.table), "day"), subject(r.Target), variable))
				f.at = Place{File: r.File, Line: line}
				return []fault{f}
			}
		}
	}
	return nil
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
