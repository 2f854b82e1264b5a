package gate

import (
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/analysis/partitions"
	"github.com/bloodline-sql/bloodline/internal/governance/retention"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// This file judges the reads of a table by columns that do not partition it, as if they did.

// partitionedBy gives a copy of a table that has just some columns for its partition columns.
func partitionedBy(table *catalog.Table, columns []string) *catalog.Table {
	assumed := *table
	assumed.Columns = slices.Clone(table.Columns)
	for i := range assumed.Columns {
		assumed.Columns[i].Partition = slices.Contains(columns, assumed.Columns[i].Name)
	}
	return &assumed
}

// bindAssuming binds a file as if a table had another definition's partition columns.
func (s *side) bindAssuming(file string, assumed *catalog.Table) *rel.Script {
	script := s.bindAgainst(file, catalog.Layered{Top: catalog.Map{assumed.Name: assumed}, Base: s.graph})
	var columns []string
	for _, column := range partitionColumns(assumed) {
		columns = append(columns, column.Name)
	}
	for _, d := range script.Declarations {
		if d.Name == assumed.Name && d.Table != nil { // the file's own definition, which only this script holds
			for i := range d.Table.Columns {
				d.Table.Columns[i].Partition = slices.Contains(columns, d.Table.Columns[i].Name)
			}
		}
	}
	return script
}

// readsAssuming lists the scans of such a table in some files, but for those that only feed the table itself. They are not yet judged.
func (s *side) readsAssuming(files []string, assumed *catalog.Table) (list []retention.Reader) {
	for _, file := range files {
		found := &facts.File{Name: file}
		partitions.Add(found, s.bindAssuming(file, assumed))
		for _, read := range found.Reads {
			if read.Table == assumed.Name && read.Target != assumed.Name {
				list = append(list, retention.Reader{File: file, Read: read})
			}
		}
	}
	return s.withConsumers(list)
}

// unpartitionedWindows is windows for the tables that have a retention and no partitions.
func (c *comparison) unpartitionedWindows() (list []readers) {
	if len(c.head.config.TTL.Retention) == 0 {
		return nil
	}
	var names []string
	for _, file := range c.files {
		for _, w := range c.head.graph.Facts(file).Writes {
			names = append(names, tablesOf(&w)...)
		}
	}
	if !maps.Equal(c.base.config.TTL.Retention, c.head.config.TTL.Retention) {
		names = c.head.graph.TableNames()
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		table, kept := c.head.graph.Lookup(name), c.head.kept(name)
		if kept == 0 || table == nil || table.View != nil || len(partitionColumns(table)) > 0 {
			continue
		}
		matters := func(file string) bool {
			return kept != c.base.kept(name) || c.isChanged(file) || c.renamedTo[file] != ""
		}
		list = append(list, readers{table: name, base: c.readersByTime(c.base, name, matters), head: c.readersByTime(c.head, name, matters)})
	}
	return list
}

// readersByTime lists the scans of a table, in the files that matter, that count back in one of its columns of time.
// It is not known by which of those the rows expire, so each scan gets its shortest window.
func (c *comparison) readersByTime(s *side, name string, matters func(file string) bool) (list []retention.Reader) {
	table := s.graph.Lookup(name)
	if table == nil {
		return nil
	}
	assumed := partitionedBy(table, timeColumns(table))
	files := slices.DeleteFunc(slices.Clone(s.graph.Mentioning(name, facts.LooksUp|facts.Reads)), func(file string) bool { return !matters(file) })
	for _, r := range s.readsAssuming(files, assumed) {
		if !movesWithRun(r.Filter) {
			continue
		}
		shortest, shortestDays := r, 0
		for _, column := range partitionColumns(assumed) {
			r.Layout = c.dates.Infer([]datefilter.PartitionColumn{column}, append(datefilter.IfToday(r.Filter), r.Filter), nil)
			if r.Layout == nil {
				continue
			}
			r.Window = c.dates.Window(r.Layout, r.Filter)
			if days := c.leastDays(r); days > 0 && (shortestDays == 0 || days < shortestDays) {
				shortest, shortestDays = r, days
			}
		}
		if shortestDays > 0 {
			list = append(list, shortest)
		}
	}
	return list
}

func timeColumns(table *catalog.Table) (names []string) {
	for _, column := range table.Columns {
		kind := column.Type.String()
		if strings.HasPrefix(kind, "date") || strings.HasPrefix(kind, "timestamp") || datefilter.SpeaksOfTime(column.Name) {
			names = append(names, column.Name)
		}
	}
	return names
}

// movesWithRun reports whether a filter has the run date, or an unbound value that may be that.
func movesWithRun(filter string) bool {
	return datefilter.Parse(filter).Has(datefilter.Run) || len(datefilter.AllUnboundIn(filter)) > 0
}
