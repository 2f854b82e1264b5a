package gate

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/analysis/partitions"
	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/governance/retention"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// purge is a statement that deletes a table's old rows.
type purge struct {
	partitions.Purge
	file string
	// unbound is true if its date rests on a variable without a value, which is taken for the run date.
	unbound bool
	// as is the name that it gives the table, if that may be another's.
	as string
}

func (p purge) unboundFilter() string {
	if !p.unbound {
		return ""
	}
	return p.Filter
}

// findPurges finds the readers that ask for days which a job deletes, where the change has brought the two together.
func (c *comparison) findPurges() (list []fault) {
	var tables []string
	for _, file := range c.filesWithOtherValues() {
		for _, p := range c.head.purges.Get(file) {
			tables = append(append(tables, p.Table), c.head.tablesAt(p.Table)...)
			if catalog.Unresolved(p.Table) && !catalog.CouldBeAnything(p.Table) {
				tables = append(tables, c.head.graph.TablesFor(p.Table)...)
			}
		}
	}
	for _, table := range slices.Concat(tables, c.tables) {
		tables = append(tables, c.head.tiedTo(table, catalog.PartitionOf, catalog.HeirOf)...)
	}
	for _, file := range c.files {
		for _, w := range c.head.graph.Facts(file).Writes {
			tables = append(tables, tablesOf(&w)...)
		}
		for _, read := range c.head.graph.Facts(file).Reads { // these look through views
			tables = append(tables, read.Table)
		}
	}
	slices.Sort(tables)
	for _, table := range slices.Compact(tables) {
		head := c.outruns(c.head, table)
		if len(head) == 0 {
			continue
		}
		worse := c.worse(c.outruns(c.base, table), head)
		if worse == nil {
			list = append(list, c.recomputedPurge(table, head)...)
		}
		for _, f := range worse {
			if at, ok := c.onChange(f.victim); ok {
				f.at = at
			} else {
				f.at = c.blamePurge(f.at)
			}
			list = append(list, f)
		}
	}
	return append(list, c.listedPurges()...)
}

// recomputedPurge finds a change to how a script computes the date of a purge from what is not known.
func (c *comparison) recomputedPurge(table string, outruns []outrun) []fault {
	for _, o := range outruns {
		if o.unbound == "" {
			continue
		}
		if at, changed := c.recomputation(o.at.File, o.unbound, table); changed {
			o.at, o.message = at, o.message+"; that date is now computed in another way"
			return []fault{o.fault}
		}
	}
	return nil
}

// filesWithOtherValues lists the changed files and those whose variables may have changed. A date that only
// a purge uses leaves no trace in the facts, so such a file does not count as changed.
func (c *comparison) filesWithOtherValues() []string {
	if !reflect.DeepEqual(c.base.config.Vars, c.head.config.Vars) || !reflect.DeepEqual(c.base.config.Overrides, c.head.config.Overrides) {
		return slices.Sorted(maps.Keys(c.head.checksums))
	}
	files := slices.Concat(c.files, c.moved)
	for _, caller := range c.files {
		for _, link := range c.head.links[caller] {
			files = append(files, link.Files...)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(c.head.reading.Wants)) {
		if !reflect.DeepEqual(c.base.reading.Wants[file], c.head.reading.Wants[file]) {
			files = append(files, file)
		}
	}
	return files
}

// blamePurge finds the changed line of a purge, or else of the script that gives it its date.
func (c *comparison) blamePurge(purge Place) Place {
	for _, caller := range c.files {
		runsIt := slices.ContainsFunc(c.head.links[caller], func(link load.Link) bool { return slices.Contains(link.Files, purge.File) })
		if runsIt && !c.isChanged(purge.File) {
			return c.blame(c.placeOfRun(caller, purge.File))
		}
	}
	return c.blame(purge)
}

// outrun is a reader that a purge outruns, with the number of days that it misses.
type outrun struct {
	fault
	missed int
	// unbound is the filter of a purge whose date is not known, or "".
	unbound string
}

// worse keeps the readers that miss more days than they did.
func (c *comparison) worse(base, head []outrun) (list []fault) {
	missed := map[string]int{}
	for _, o := range base {
		id := o.key + " " + cmp.Or(c.renamedTo[o.victim.File], o.victim.File)
		missed[id] = max(missed[id], o.missed)
	}
	for _, o := range head {
		if id := o.key + " " + o.victim.File; o.missed > missed[id] {
			missed[id] = o.missed
			list = append(list, o.fault)
		}
	}
	return list
}

func (c *comparison) outruns(s *side, table string) (list []outrun) {
	for _, p := range slices.Concat(s.purgesOf(table), s.vaguePurges(table), s.folderPurges(table), c.purgesOfChildren(s, table)) {
		if p.Undated {
			list = append(list, mayOutrun(p, c.readersOf(s, p.Table), "by name")...)
			continue
		}
		p, readers, layout := c.timeline(s, p)
		if layout == nil {
			continue
		}
		deleted, ok := c.deletedBy(&p, layout)
		// A job that deletes some days, or all, and then writes the table is reloading them.
		reloads := p.Refilled && (!deleted.Open || deleted.Age <= 1) || !deleted.Open && deleted.Age <= 1
		onlySeemsToReload := ok && reloads && p.unbound && (s.countsBackUnseen(p.file, p.Filter) || listsPartitions.MatchString(s.text(p.file)))
		if onlySeemsToReload || !ok && keepsUnboundDays(p.Filter) {
			list = append(list, mayOutrun(p, readers, "by a date that is found when the job runs")...)
		}
		if !ok || reloads {
			continue
		}
		for _, r := range readers {
			isItself := r.File == p.file && p.Start <= r.Start && r.Start < p.End
			if o := c.outrunBy(p, deleted, r); o.missed > 0 && !isItself {
				o.doubt(s.otherEngine(placeOf(p.file, p.Place), table))
				o.unbound = p.unboundFilter()
				list = append(list, o)
			}
		}
		if kept := s.kept(table); max(deleted.Age, 0) < kept && !deleted.Fixed && !p.Partial && !p.unbound {
			victim := s.retentionAt(table)
			message := fmt.Sprintf("%s, but ttl.retention promises %s, at %s", describePurge(p, deleted), report.Count(kept, "day"), victim)
			f := fault{key: "purge of " + table, at: placeOf(p.file, p.Place), victim: victim, message: message, unsure: true}
			list = append(list, outrun{fault: f, missed: kept - deleted.Age})
		}
	}
	return list
}

// listsPartitions matches a script that may go through a table's partitions, and drop some.
var listsPartitions = regexp.MustCompile(`(?i)\bshow\s+partitions\b`)

// keepsUnboundDays reports whether a filter that cannot be judged has both the run date and an unbound value, as dt < current_date - ${days} has.
func keepsUnboundDays(filter string) bool {
	return datefilter.Parse(filter).Has(datefilter.Run) && len(datefilter.AllUnboundIn(filter)) > 0
}

// mayOutrun lists the readers of a table that loses partitions whose days are not known.
func mayOutrun(p purge, readers []retention.Reader, how string) (list []outrun) {
	if p.Refilled {
		return nil
	}
	for _, r := range readers {
		days, what := reach(r)
		if days == 0 {
			days, what = 1, "it"
		}
		const format = "partitions of %s are emptied at %s:%d %s, so their days are not known, and %s reads %s"
		f := readFault(r, fmt.Sprintf(format, p.Table, p.file, p.Line, how, subject(r.Target), what))
		f.key, f.at, f.unsure = "named purge of "+f.key, placeOf(p.file, p.Place), true
		list = append(list, outrun{fault: f, missed: days})
	}
	return list
}

// deletedBy judges a purge, and marks it if that took an assumption.
func (c *comparison) deletedBy(p *purge, layout *datefilter.Layout) (deleted datefilter.Purge, ok bool) {
	for i, filter := range append([]string{p.Filter}, datefilter.IfToday(p.Filter)...) {
		deleted, ok = c.dates.Purge(layout, filter, time.Now())
		if ok {
			p.unbound = i > 0
			break
		}
	}
	return deleted, ok
}

// outrunBy compares one reader with one purge. It is sure to miss rows if both are known exactly.
func (c *comparison) outrunBy(p purge, deleted datefilter.Purge, r retention.Reader) outrun {
	days, what := reach(r)
	sure := !p.Partial && !p.unbound && p.as == ""
	switch {
	case deleted.Fixed && !deleted.Open: // one old partition: that matters to a reader that names it, or whose window holds it
		named := slices.ContainsFunc(r.Window.Pinned, func(partition string) bool {
			day, ok := datefilter.DayOf(partition)
			return ok && int(time.Since(day).Hours()/24) == deleted.Age
		})
		if !named && (days <= deleted.Age || r.Window.Status != datefilter.Bounded) {
			return outrun{}
		}
		sure = sure && named // a day within a window may be dropped because it is bad
	case r.Window.Status == datefilter.Uncertain:
		days, sure = c.leastDays(r), false
		what = report.Count(days, "day") + " of it, counting back from a date that is not bound"
	case r.Window.Status == datefilter.Unbounded && days == 0: // it may be content with what there is
		const allHistory = 100_000
		days, what, sure = allHistory, "all its history", false
	}
	f := readFault(r, fmt.Sprintf("%s, but %s reads %s", describePurge(p, deleted), subject(r.Target), what))
	f.key, f.at, f.unsure = "purge of "+f.key, placeOf(p.file, p.Place), !sure
	return outrun{fault: f, missed: days - max(deleted.Age, 0)}
}

func describePurge(p purge, deleted datefilter.Purge) string {
	rows := "rows"
	if p.Partial {
		rows = "some rows"
	}
	if p.as != "" {
		p.Table = p.as + ", which may be " + p.Table + ","
	}
	if p.unbound {
		const format = "%s of %s are deleted at %s:%d by a date that is not bound, perhaps when they are %s old"
		return fmt.Sprintf(format, rows, p.Table, p.file, p.Line, report.Count(max(deleted.Age, 0), "day"))
	}
	if deleted.Age <= 0 {
		return fmt.Sprintf("%s of %s are deleted at %s:%d whatever their age", rows, p.Table, p.file, p.Line)
	}
	return fmt.Sprintf("%s of %s are deleted at %s:%d when they are %s old", rows, p.Table, p.file, p.Line, report.Count(deleted.Age, "day"))
}

// timeline gives a purged table's readers and layout, which is nil if its rows have no time. A purge by a
// column that is no partition column is judged, with the readers, as if the table were partitioned by that.
func (c *comparison) timeline(s *side, p purge) (purge, []retention.Reader, *datefilter.Layout) {
	table := s.graph.Lookup(p.Table)
	if table == nil { // without DDL, it has at least the columns that the purge tests
		table = &catalog.Table{Name: p.Table, Open: true}
		for _, name := range p.Columns {
			table.Columns = append(table.Columns, catalog.Column{Name: name})
		}
	}
	columns := partitionColumns(table)
	if len(p.Columns) == 0 || slices.ContainsFunc(columns, func(c datefilter.PartitionColumn) bool { return slices.Contains(p.Columns, c.Name) }) {
		readers := c.readersOf(s, p.Table)
		if len(readers) > 0 {
			return p, readers, readers[0].Layout
		}
		return p, nil, c.dates.Infer(columns, []string{p.Filter}, nil)
	}
	assumed := partitionedBy(table, p.Columns)
	partial := false
	for _, again := range partitions.Purges(s.bindAssuming(p.file, assumed)) {
		if again.Place == p.Place && again.Arm == p.Arm {
			p.Filter, partial = again.Filter, again.Partial
		}
	}
	layout := c.dates.Infer(partitionColumns(assumed), []string{p.Filter}, nil)
	if layout == nil || !movesWithRun(p.Filter) {
		return p, nil, nil
	}
	p.Partial = len(p.Columns) > 1 || partial
	var readers []retention.Reader
	for _, r := range s.readsAssuming(s.graph.Mentioning(p.Table, facts.LooksUp|facts.Reads), assumed) {
		if r.InView {
			continue
		}
		r.Window, r.Layout = retention.WindowOf(c.dates, layout, r.Read), layout
		readers = append(readers, r)
	}
	return p, readers, layout
}

func partitionColumns(t *catalog.Table) (columns []datefilter.PartitionColumn) {
	for _, column := range t.Columns {
		if column.Partition {
			name, _, _ := strings.Cut(column.Type.String(), "(")
			columns = append(columns, datefilter.PartitionColumn{Name: column.Name, Type: name})
		}
	}
	return columns
}
