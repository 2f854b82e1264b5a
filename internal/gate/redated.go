package gate

import (
	"fmt"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// redatedWrites finds the jobs that fill the partition of another day than they did.
func (c *comparison) redatedWrites() (list []fault) {
	for _, file := range c.files {
		if slices.Equal(c.base.graph.Facts(c.baseName(file)).Fills, c.head.graph.Facts(file).Fills) {
			continue
		}
		seen := map[string]bool{}
		for _, w := range c.head.graph.Facts(file).Writes {
			if seen[w.Target] || w.Target == "" {
				continue
			}
			seen[w.Target] = true
			was, now := c.filledAges(c.base, c.baseName(file), w.Target), c.filledAges(c.head, file, w.Target)
			left := slices.IndexFunc(was, func(age int) bool { return !slices.Contains(now, age) })
			taken := slices.IndexFunc(now, func(age int) bool { return !slices.Contains(was, age) })
			if left < 0 || taken < 0 {
				continue
			}
			days, direction := now[taken]-was[left], "earlier"
			if days < 0 {
				days, direction = -days, "later"
			}
			victim := placeOf(file, w.Place)
			message := fmt.Sprintf("%s is now written to a partition %s %s than before, at %s", w.Target, report.Count(days, "day"), direction, victim)
			list = append(list, fault{key: "date of " + w.Target, at: c.blame(victim), victim: victim, message: message, unsure: true})
		}
	}
	return list
}

// filledAges gives the ages of the partitions that a file fills by the run date. Only their differences have a meaning.
func (c *comparison) filledAges(s *side, file, table string) (ages []int) {
	for _, fill := range s.graph.Facts(file).Fills {
		if fill.Table != table {
			continue
		}
		test := datefilter.Parse(fill.Test)
		column := test.Find(func(t *datefilter.Term) bool { return t.Op == datefilter.Column })
		if column == nil || !test.Has(datefilter.Run) {
			continue
		}
		layout := c.dates.Infer([]datefilter.PartitionColumn{{Name: column.Text, Type: "string"}}, nil, []string{fill.Test})
		if layout == nil {
			continue
		}
		if window := c.dates.Window(layout, backdated(test).String()); window.Status == datefilter.Bounded {
			ages = append(ages, window.Lookback)
		}
	}
	return ages
}

// backdated moves the run date back, since a window does not tell apart the days after it.
func backdated(t *datefilter.Term) *datefilter.Term {
	const margin = 40
	if t.Op == datefilter.Run {
		return datefilter.MomentOf(ast.RunDate{OffsetDays: -margin})
	}
	if len(t.Args) == 0 {
		return t
	}
	args := make([]*datefilter.Term, len(t.Args))
	for i, arg := range t.Args {
		args[i] = backdated(arg)
	}
	return t.With(args...)
}
