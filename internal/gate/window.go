package gate

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/governance/retention"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// readers holds the judged scans of one table on both sides.
type readers struct {
	table      string
	base, head []retention.Reader
}

// windows judges the tables that a changed file reads or fills in another way, and those whose retention has changed.
func (c *comparison) windows() []readers {
	if c.judged != nil {
		return c.judged
	}
	c.judged = []readers{}
	var names []string
	for _, file := range c.files {
		was, now := c.base.graph.Facts(c.baseName(file)), c.head.graph.Facts(file)
		asBefore := slices.Equal(was.Fills, now.Fills) && slices.EqualFunc(was.Reads, now.Reads, sameBoundRead)
		add := func(table string) {
			if !asBefore || !sameTimeline(c.base.graph.Lookup(table), c.head.graph.Lookup(table)) {
				names = append(names, table)
			}
		}
		for _, read := range now.Reads {
			add(read.Table)
		}
		for _, fill := range now.Fills {
			add(fill.Table)
		}
		for _, change := range c.head.outline(file).retentions {
			names = append(names, change.table)
		}
	}
	for _, name := range c.tables {
		if was, now := c.base.graph.Lookup(name), c.head.graph.Lookup(name); was != nil && now != nil && was.RetentionDays != now.RetentionDays {
			names = append(names, name)
		}
	}
	if !maps.Equal(c.base.config.TTL.Retention, c.head.config.TTL.Retention) {
		names = append(names, slices.DeleteFunc(slices.Clone(c.head.graph.TableNames()), func(name string) bool {
			return c.base.kept(name) == c.head.kept(name)
		})...)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		c.judged = append(c.judged, readers{table: name, base: c.readersOf(c.base, name), head: c.readersOf(c.head, name)})
	}
	return c.judged
}

// readersOf judges the scans of a table.
func (c *comparison) readersOf(s *side, table string) []retention.Reader {
	return s.withConsumers(retention.Readers(s.graph, c.dates, table))
}

// withConsumers gives each scan that a consumer makes that consumer for its target.
func (s *side) withConsumers(list []retention.Reader) []retention.Reader {
	for i, r := range list {
		if r.Target != "" {
			continue
		}
		if target := writeAt(s.graph.Facts(r.File), r.Start).Target; catalog.IsConsumer(target) {
			list[i].Target = target
		}
	}
	return list
}

// sameBoundRead reports whether two scans are sure to ask for the same partitions. A variable without a value may have another meaning.
func sameBoundRead(was, now facts.Read) bool {
	return was.Table == now.Table && was.Filter == now.Filter && was.Target == now.Target && was.InView == now.InView && was.Staged == now.Staged &&
		!now.Outside && datefilter.UnboundIn(now.Filter) == ""
}

// sameTimeline reports whether two definitions, which may be nil, have the same partition columns and retention.
func sameTimeline(was, now *catalog.Table) bool {
	if was == nil || now == nil {
		return was == now
	}
	return was.RetentionDays == now.RetentionDays && slices.Equal(partitionColumns(was), partitionColumns(now))
}

func readFault(r retention.Reader, message string) fault {
	victim := placeOf(r.File, r.Place)
	return fault{key: r.Table + " for " + r.Target, victim: victim, message: fmt.Sprintf("%s, at %s", message, victim)}
}

// blamed gives a fault the changed line behind its victim's statement.
func (c *comparison) blamed(f fault) fault {
	f.at = c.blame(f.victim, tablesOf(writeAt(c.head.graph.Facts(f.victim.File), f.victim.within-1))...)
	return f
}

// sameReader reports whether a scan of the base is by the same job as one of the head.
func (c *comparison) sameReader(was, now retention.Reader) bool {
	return was.Target == now.Target && (now.Target != "" || was.File == c.baseName(now.File))
}

func (c *comparison) unboundedReads() (list []fault) {
	for _, t := range c.windows() {
		var base, head []fault
		for _, r := range t.base {
			if r.Window.Status > datefilter.Bounded && !c.losesBound(t, r) {
				base = append(base, fault{key: r.Table + " for " + r.Target, victim: placeOf(r.File, r.Place)})
			}
		}
		for _, r := range t.head {
			if r.Window.Status > datefilter.Bounded && !c.isRepatterned(t, r) {
				verb := "may read"
				if r.Window.Status == datefilter.Unbounded {
					verb = "reads"
				}
				head = append(head, readFault(r, fmt.Sprintf("%s %s all the history of %s (%s)", subject(r.Target), verb, t.table, r.Window.Reason)))
			}
		}
		if c.base.graph.Lookup(t.table) == nil { // the change declares a table that was already read
			head = slices.DeleteFunc(head, func(f fault) bool { _, edited := c.onChange(f.victim); return !edited })
		}
		for _, f := range fresh(base, head) {
			list = append(list, c.blamed(f))
		}
	}
	return list
}

// losesBound reports whether a scan of the base counted back from an unbound date, and its job now has one with no lower bound at all.
func (c *comparison) losesBound(t readers, was retention.Reader) bool {
	isUnbounded := func(now retention.Reader) bool {
		return c.sameReader(was, now) && now.Window.Status == datefilter.Unbounded
	}
	wasUnbounded := func(other retention.Reader) bool {
		return other.Target == was.Target && other.File == was.File && other.Window.Status == datefilter.Unbounded
	}
	return was.Window.Status == datefilter.Uncertain && c.leastDays(was) > 0 && slices.ContainsFunc(t.head, isUnbounded) && !slices.ContainsFunc(t.base, wasUnbounded)
}

// reach gives the days of history that a reader needs, and what those are. A fixed date is as old as it is today.
func reach(r retention.Reader) (days int, what string) {
	if start := r.Window.Start; !start.IsZero() {
		return int(time.Since(start).Hours()/24) + 1, "every partition since " + start.Format(time.DateOnly)
	} else if r.Window.Status != datefilter.Bounded {
		return 0, ""
	}
	days, what = r.Window.Lookback+1, report.Count(r.Window.Lookback+1, "day")+" of it"
	for _, partition := range r.Window.Pinned {
		if day, ok := datefilter.DayOf(partition); ok && int(time.Since(day).Hours()/24) >= days {
			days, what = int(time.Since(day).Hours()/24)+1, "the partition "+partition
		}
	}
	return days, what
}

func (c *comparison) beyondRetention() (list []fault) {
	for _, t := range c.windows() {
		was, kept := c.base.kept(t.table), c.head.kept(t.table)
		shortened := was == 0 || kept < was
		for _, r := range t.head {
			days, what := reach(r)
			old := slices.ContainsFunc(t.base, func(before retention.Reader) bool {
				reached, _ := reach(before)
				if before.Window.Status == datefilter.Unbounded && before.Window.Start.IsZero() {
					reached = days // it read all there is
				}
				return c.sameReader(before, r) && before.Window.Status == r.Window.Status && reached >= days
			})
			if r.Window.Status == datefilter.Unbounded && r.Window.Start.IsZero() && old && shortened {
				days, what = kept+1, "all its history"
			}
			if kept == 0 || days <= kept || old && !shortened {
				continue
			}
			f := c.blamed(readFault(r, fmt.Sprintf("%s keeps %s, but %s reads %s", t.table, report.Count(kept, "day"), subject(r.Target), what)))
			if old {
				f.at = c.retentionEdit(t.table)
			}
			list = append(list, f)
		}
	}
	return list
}

// retentionEdit finds the changed line that sets a table's retention: in the configuration, or else in its DDL.
func (c *comparison) retentionEdit(table string) Place {
	if retention.Kept(c.head.config.TTL, c.head.graph.Names().Full(table)) > 0 {
		return c.head.retentionAt(table)
	}
	for _, file := range c.files {
		for _, change := range c.head.outline(file).retentions {
			if change.table == table {
				return change.at
			}
		}
	}
	at, _ := c.declarationChange(graph.Node{Table: table})
	return at
}

// retentionAt finds the line that sets a table's retention.
func (s *side) retentionAt(table string) Place {
	c, kept, pattern := s.config, s.kept(table), table
	for _, key := range slices.Sorted(maps.Keys(c.TTL.Retention)) {
		if c.TTL.Retention[key] == kept && s.graph.Matches(key, table) {
			pattern = key
		}
	}
	at := c.Locate(source.Diagnostic{}, "retention", pattern)
	return Place{File: at.File, Line: at.Line}
}
