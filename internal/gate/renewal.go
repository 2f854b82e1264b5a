package gate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/base/textfile"
	"github.com/bloodline-sql/bloodline/internal/governance/retention"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// This file finds the tables that still have a writer, or never had one, but get no new days.

// lostRenewal finds a reader of a table that has lost the last of its writers which bring new rows.
func (c *comparison) lostRenewal(lost graph.Write, at Place) []fault {
	left := c.head.fillers(lost.Target)
	// A procedure that takes the place of another may be called from outside, as that was.
	renews := func(w graph.Write) bool { return c.renews(w) || c.head.isInProcedure(w) && c.base.isInProcedure(lost) }
	if len(left) == 0 || slices.ContainsFunc(left, renews) || c.whyNotNew(c.base, lost) != "" {
		return nil
	}
	cause := fmt.Sprintf("the write of %s that is left at %s %s", lost.Target, placeOf(left[0].File, left[0].Place), c.whyIdle(left[0]))
	return c.staleReader(lost.Target, at, cause)
}

// retiredWriters is lostRenewal for the jobs that are switched off by a name such as job.sql.bak.
func (c *comparison) retiredWriters() (list []fault) {
	for _, file := range slices.Sorted(maps.Keys(c.renamed)) {
		if textfile.CopySuffix(file) == "" {
			continue
		}
		seen, writes := map[string]bool{"": true}, c.base.graph.Facts(c.renamed[file]).Writes
		for i := range writes {
			if w := &writes[i]; !seen[w.Target] && fills(w) && w.Kind != rel.WriteView {
				seen[w.Target] = true
				list = append(list, c.lostRenewal(graph.Write{File: c.renamed[file], Write: w}, Place{File: file, Line: 1})...)
			}
		}
	}
	return list
}

// fillers lists the writes that add rows to a table.
func (s *side) fillers(table string) []graph.Write {
	return slices.DeleteFunc(slices.Clone(s.graph.Writers(table)), func(w graph.Write) bool { return !fills(w.Write) })
}

func (c *comparison) renews(w graph.Write) bool { return c.whyIdle(w) == "" }

// whyIdle is whyNotNew for a write of the head, which also brings none if nothing runs it.
func (c *comparison) whyIdle(w graph.Write) string {
	if stop, stopped := c.stopOf(w); stopped {
		return "is in " + stop.job + ", which is stopped"
	}
	if c.head.isInProcedure(w) {
		return "is in a procedure that no job calls"
	}
	return c.whyNotNew(c.head, w)
}

// whyNotNew says why a write brings no new rows from day to day, or gives "" if it may.
func (c *comparison) whyNotNew(s *side, w graph.Write) string {
	switch {
	case textfile.CopySuffix(w.File) != "":
		return "is in an old copy of a file"
	case copiesItself(*w.Write):
		return "only copies its own rows"
	case c.isForFixedDays(s, w):
		return "is for fixed days"
	}
	return ""
}

func (c *comparison) isForFixedDays(s *side, w graph.Write) bool {
	isDay := func(t *datefilter.Term) bool {
		_, ok := datefilter.DayOf("day=" + t.Text)
		return ok && t.Op == datefilter.Text
	}
	fixed := false
	for _, fill := range s.graph.Facts(w.File).Fills {
		test := datefilter.Parse(fill.Test)
		if fill.Table == w.Target && (test.Has(datefilter.Run) || test.Has(datefilter.Unknown)) {
			return false
		}
		fixed = fixed || fill.Table == w.Target && test.Find(isDay) != nil
	}
	if fixed || len(w.Tables) != 1 {
		return fixed
	}
	return slices.ContainsFunc(retention.Readers(s.graph, c.dates, w.Tables[0].Name), func(r retention.Reader) bool {
		isOwn := r.File == w.File && w.Start <= r.Start && r.Start < w.End
		return isOwn && r.Window.Status == datefilter.Bounded && len(r.Window.Pinned) > 0 && !datefilter.Parse(r.Filter).Has(datefilter.Run)
	})
}

// lostAttachments finds a reader of a table whose files come from elsewhere, and to which no job adds their partitions any more.
func (c *comparison) lostAttachments() (list []fault) {
	seen := map[string]bool{}
	for _, file := range c.files {
		for _, table := range slices.Sorted(maps.Keys(c.base.outline(file).attaches)) {
			if seen[table] || c.head.outline(file).attaches[table] {
				continue
			}
			seen[table] = true
			if c.isDropped(table) || c.base.isFilled(table) || c.head.isFilled(table) || c.head.mayBeFilled(table) {
				continue
			}
			at := c.whereWas(Place{File: file, Line: c.base.lineOfWord(file, bareName(table))})
			list = append(list, c.staleReader(table, at, "no job adds partitions to "+table+" any more")...)
		}
	}
	return list
}

// staleReader warns of the first job that reads a table, unless that is the table's own.
func (c *comparison) staleReader(table string, at Place, cause string) []fault {
	readers := c.head.graph.Readers(table)
	i := slices.IndexFunc(readers, func(w graph.Write) bool { return w.Target != table && textfile.CopySuffix(w.File) == "" })
	if i < 0 {
		return nil
	}
	victim := placeOf(readers[i].File, readers[i].Place)
	message := fmt.Sprintf("%s, but %s still reads it at %s", cause, subject(readers[i].Target), victim)
	return []fault{{key: "new rows of " + table, at: at, victim: victim, message: message, unsure: true}}
}
