// Package retention works out how long each column of a time-partitioned table must be kept.
package retention

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/codec"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
)

// Reader is one scan of a table, with the partitions that it reads.
type Reader struct {
	File string
	facts.Read
	Window datefilter.Window
	// Layout is its table's.
	Layout *datefilter.Layout
}

// table is what the advice needs of a table or view: little, since all are held at once.
type table struct {
	name    string
	columns []string
	// declared counts the columns, from the first, that are in its DDL.
	declared int
	// retentionDays is as in catalog.Table.
	retentionDays int
	partitions    []datefilter.PartitionColumn
	view, open    bool
	// read is true if a statement or a view reads it directly.
	read bool
	// unopenedBy lists the views whose definitions reach this one, and were not followed through it.
	unopenedBy []string
	// gap is set if something unseen may read it.
	gap *Verdict
	// stated has the places where a file that is not read names it with a partition.
	stated []graph.Gap
	// undefined is true if nothing declares or writes it, so that its name may stand for another table's data.
	undefined bool
	// queried is true if a bare query reads it, starred if anything reads its unknown columns, and foreign if it lies in another system.
	queried, starred, foreign bool
	firstWrite                graph.Gap
	// located is true if it names its own folder, and renamed if it or a column has another name too.
	located, renamed bool

	readers []Reader
	fills   []string
	layout  *datefilter.Layout
	// number is its place among the tables, and firstColumn that of its first column among all columns.
	number, firstColumn int
	positions           map[string]int
	// undeclared is true if it has no DDL, so that its partitions are inferred. writtenWhole is true if a job fills it without a PARTITION clause.
	undeclared, writtenWhole bool
	generated                []generatedFrom
	// strays are the positions of the columns that are read and never written under that name, if it has no DDL.
	strays []int
}

// generatedFrom is one input of a generated column.
type generatedFrom struct {
	column, input, file string
	line                int
}

func newTable(t *graph.Table) *table {
	made := &table{name: t.Name, columns: t.Columns, view: t.IsView(), open: t.Open(), renamed: t.Renamed()}
	made.read = slices.ContainsFunc(t.Mentions, func(m facts.Mention) bool { return m.Roles&facts.Reads != 0 })
	made.starred = slices.ContainsFunc(t.Mentions, func(m facts.Mention) bool { return slices.Contains(m.Read, catalog.Rest) })
	made.foreign = len(t.Files(facts.Foreign)) > 0
	made.undeclared = t.Declared == nil && !made.foreign && !catalog.IsPath(t.Name) && !catalog.IsConsumer(t.Name)
	made.undefined = t.Declared == nil && len(t.Files(facts.Writes)) == 0
	if t.Declared != nil {
		made.declared, made.located = len(t.Declared.Columns), t.Declared.Location != ""
		made.retentionDays = t.Declared.RetentionDays
		for _, c := range t.Declared.Columns {
			for _, input := range c.Inputs {
				made.generated = append(made.generated, generatedFrom{column: c.Name, input: input.Column, file: t.Declared.File, line: int(c.Line)})
			}
			if c.Partition && !made.view {
				made.partitions = append(made.partitions, datefilter.PartitionColumn{Name: c.Name, Type: strings.Split(c.Type.String(), "(")[0], SpanDays: c.SpanDays})
			}
		}
	}
	const wide = 64
	if len(t.Columns) > wide {
		made.positions = make(map[string]int, len(t.Columns))
		for i, name := range t.Columns {
			made.positions[name] = i
		}
	}
	if made.undeclared && !made.undefined {
		made.strays = strays(t)
	}
	return made
}

func strays(t *graph.Table) (positions []int) {
	written := map[string]bool{}
	for _, m := range t.Mentions {
		for _, name := range m.Written {
			written[name] = true
		}
	}
	for i, name := range t.Columns {
		if !written[name] {
			positions = append(positions, i)
		}
	}
	return positions
}

// keep lets go of the records that the table was read from.
func (t *table) keep(k *codec.Keeper) {
	k.Keep(&t.name)
	t.columns = k.List(t.columns)
	for i := range t.partitions {
		k.Keep(&t.partitions[i].Name, &t.partitions[i].Type)
	}
}

func (t *table) position(column string) int {
	if t.positions == nil {
		return slices.Index(t.columns, column)
	} else if i, ok := t.positions[column]; ok {
		return i
	}
	return -1
}

func (t *table) isPartition(column string) bool {
	return slices.ContainsFunc(t.partitions, func(c datefilter.PartitionColumn) bool { return c.Name == column })
}

// addReader keeps a read. One that fills a temporary table is taken to feed the table itself, if its file writes that.
func (t *table) addReader(f *facts.File, read facts.Read) {
	if read.Staged && slices.ContainsFunc(f.Writes, func(w facts.Write) bool { return w.Target == t.name }) {
		read.Target = t.name
	}
	t.readers = append(t.readers, Reader{File: f.Name, Read: read})
}

// judge finds the table's layout and the window of each reader. The layout stays nil if it is not partitioned by time.
func (t *table) judge(j *datefilter.Judge) {
	filters := make([]string, len(t.readers))
	for i, r := range t.readers {
		filters[i] = r.Filter
	}
	slices.Sort(filters)
	slices.Sort(t.fills)
	t.layout = j.Infer(t.partitions, slices.Compact(filters), slices.Compact(t.fills))
	if t.layout == nil {
		return
	}
	for i := range t.readers {
		r := &t.readers[i]
		r.Layout = t.layout
		r.Window = WindowOf(j, t.layout, r.Read)
		if r.Outside {
			continue
		}
		// After a pause, a job that builds on its own previous partition needs the last one that it wrote.
		r.Window.Latest = r.Window.Latest || r.Target == t.name && r.Window.Lookback > 0
		if t.layout.Conflict && r.Window.Status == datefilter.Bounded {
			r.Window = datefilter.Window{Status: datefilter.Uncertain, Reason: "jobs write the partitions in more than one pattern"}
		}
	}
}

// WindowOf gives what a scan's filter lets through, or what a consumer is said to read.
func WindowOf(j *datefilter.Judge, layout *datefilter.Layout, read facts.Read) datefilter.Window {
	if !read.Outside {
		return j.Window(layout, read.Filter)
	}
	if read.LookbackDays == nil {
		return datefilter.Window{Status: datefilter.Uncertain, Reason: "a consumer reads it, and has no lookback_days"}
	}
	return datefilter.Window{Status: datefilter.Bounded, Lookback: *read.LookbackDays}
}

// Readers judges the statements that scan one table, without a pass over the
// graph. It gives none for a table that is not partitioned by time.
func Readers(g *graph.Graph, j *datefilter.Judge, name string) []Reader {
	found := g.Table(name)
	if found == nil {
		return nil
	}
	t := newTable(found)
	if len(t.partitions) == 0 && !t.undeclared {
		return nil
	}
	for _, file := range found.Files(facts.LooksUp | facts.Reads | facts.Writes) {
		f := g.Facts(file)
		for _, read := range f.Reads {
			if read.Table == name {
				t.addReader(f, read)
			}
		}
		for _, fill := range f.Fills {
			if fill.Table == name {
				t.fills = append(t.fills, fill.Test)
			}
		}
	}
	if t.undeclared {
		t.inferPartitions()
	}
	if len(t.partitions) == 0 {
		return nil
	}
	t.addOtherNames(g, firstReadsIn(g))
	t.judge(j)
	if t.layout == nil {
		return nil
	}
	return slices.DeleteFunc(t.readers, func(r Reader) bool { return r.InView })
}

// AssumedDays is how much is taken to be stored of a table that has neither a retention nor a count of days.
const AssumedDays = 365

// Kept takes a table's name with its catalog, if that is known. It gives the days for which a table is kept today, or 0. Its own name wins over a glob, and a longer glob over a shorter.
func Kept(c config.TTL, name string) int {
	for _, own := range []string{name, catalog.ParseName(name).Short()} {
		if days, ok := c.Retention[own]; ok {
			return days
		}
	}
	best := ""
	for _, pattern := range slices.Sorted(maps.Keys(c.Retention)) {
		if glob.MatchTable(pattern, name) && (glob.Literal(pattern) || len(pattern) > len(best) && (best == "" || !glob.Literal(best))) {
			best = pattern
		}
	}
	return c.Retention[best]
}

// KeptIn is Kept for a table of a graph, whose DDL counts if the configuration is silent.
func KeptIn(g *graph.Graph, c config.TTL, name string) int {
	days := Kept(c, g.Names().Full(name))
	if declared := g.Lookup(name); days == 0 && declared != nil {
		return *cmp.Or(g.Lookup(catalog.RetentionName(name)).Notes().Retention, &declared.RetentionDays)
	}
	return days
}

func uncertain(file string, line int32, reason string) *Verdict {
	return &Verdict{Window: datefilter.Window{Status: datefilter.Uncertain, Reason: reason}, File: file, Line: int(line)}
}

func (t *table) addGap(gap *Verdict) { t.gap = cmp.Or(t.gap, gap) }
