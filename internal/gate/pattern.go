package gate

import (
	"fmt"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/governance/retention"
)

// repatternedReads finds the readers whose filter no longer fits the way that a job spells the partitions.
func (c *comparison) repatternedReads() (list []fault) {
	for _, t := range c.windows() {
		for _, r := range t.head {
			if !c.isRepatterned(t, r) {
				continue
			}
			f := readFault(r, fmt.Sprintf("the partitions of %s are now written as %s, but %s still asks for them as %s", t.table, r.Layout, subject(r.Target), t.base[0].Layout))
			if r.Layout.Conflict {
				f = readFault(r, fmt.Sprintf("jobs now write the partitions of %s in more than one pattern, and %s asks for them as %s", t.table, subject(r.Target), t.base[0].Layout))
			}
			f.key, f.at, f.unsure = "pattern of "+f.key, c.blameFill(t.table, f.victim), r.Layout.Conflict
			list = append(list, f)
		}
	}
	return list
}

// isRepatterned reports whether a filter that is as it was, and had a bound, has lost it to a new pattern.
func (c *comparison) isRepatterned(t readers, r retention.Reader) bool {
	if len(t.base) == 0 || t.base[0].Layout.String() == r.Layout.String() && t.base[0].Layout.Conflict == r.Layout.Conflict {
		return false
	}
	if !r.Layout.Conflict && (r.Window.Status == datefilter.Bounded || !c.head.fillsPartitions(t.table)) { // without a writer, the pattern is a guess from the readers
		return false
	}
	return slices.ContainsFunc(t.base, func(was retention.Reader) bool {
		return c.sameReader(was, r) && was.Filter == r.Filter && was.Window.Status == datefilter.Bounded
	})
}

func (s *side) fillsPartitions(table string) bool {
	return slices.ContainsFunc(s.graph.Mentioning(table, facts.Writes), func(file string) bool {
		return slices.ContainsFunc(s.graph.Facts(file).Fills, func(fill facts.Fill) bool { return fill.Table == table })
	})
}

// blameFill finds the changed line of a job that writes a table.
func (c *comparison) blameFill(table string, victim Place) Place {
	for _, w := range c.head.graph.Writers(table) {
		if at := c.blame(placeOf(w.File, w.Place)); c.isChanged(w.File) {
			return at
		}
	}
	return c.blame(victim, table)
}
