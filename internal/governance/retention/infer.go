package retention

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/graph/tablegraph"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

// partitionName matches the names that are seldom given to anything but a time partition.
var partitionName = dialect.NewPattern(`^(?:dt|ds|pt|_table_suffix|_partitiontime|p_?date|part_(?:dt|date)|(?:.*_)?partition(?:_.*)?|(?:data|etl|biz|load)_?(?:dt|date))$`)

// inferPartitions gives a table without DDL the partition columns that jobs write it by. If no job
// writes it, they are the columns of a partition's usual name by which it is read.
func (t *table) inferPartitions() {
	var names []string
	t.fills = slices.DeleteFunc(t.fills, func(fill string) bool {
		term := datefilter.Parse(fill)
		if term.Op == datefilter.Column {
			names = append(names, term.Text)
		}
		return term.Op == datefilter.Column
	})
	if names == nil && !t.writtenWhole {
		names = partitionsByReads(t.readers)
	}
	for _, name := range names {
		if !t.isPartition(name) {
			t.partitions = append(t.partitions, datefilter.PartitionColumn{Name: name})
		}
	}
}

// dateParts are the columns of a table that is partitioned by the parts of a date, in order.
var dateParts = []string{"year", "month", "day", "hour"}

// partitionsByReads gives the columns that filters show to be partitions. Where more readers test
// a year and a month than a column such as dt, that one is taken for the time of an event.
func partitionsByReads(readers []Reader) []string {
	var whole, parts []string
	byWhole, byParts := 0, 0
	for _, r := range readers {
		tested := testedColumns(r.Filter)
		if slices.Contains(tested, "year") && slices.Contains(tested, "month") {
			parts = append(parts, tested...)
			byParts++
			continue
		}
		tested = slices.DeleteFunc(tested, func(name string) bool { return !partitionName.Matches(name) })
		if len(tested) > 0 {
			whole = append(whole, tested...)
			byWhole++
		}
	}
	if byParts <= byWhole {
		return whole
	}
	return slices.DeleteFunc(slices.Clone(dateParts), func(name string) bool { return !slices.Contains(parts, name) })
}

func testedColumns(filter string) (names []string) {
	datefilter.Parse(filter).Find(func(term *datefilter.Term) bool {
		if term.Op == datefilter.Column || term.Op == datefilter.Newest {
			names = append(names, term.Text)
		}
		return false
	})
	return names
}

// keepLatestInCycles marks the readers whose result comes back to the table that they read, as by way of a staging table.
// After a pause, such a job needs the last partition that it wrote.
func (s *survey) keepLatestInCycles() {
	var edges []tablegraph.Edge
	var tables []string
	for _, from := range s.onOrBelowCycles() {
		tables = append(tables, s.tables[from].name)
		for _, to := range s.builds[from] {
			edges = append(edges, tablegraph.Edge{From: s.tables[from].name, To: s.tables[to].name})
		}
	}
	_, cycles := tablegraph.Waves(tables, edges)
	for _, cycle := range cycles {
		for _, name := range cycle {
			t := s.byName[name]
			for i := range t.readers {
				r := &t.readers[i]
				_, comesBack := slices.BinarySearch(cycle, r.Target)
				r.Window.Latest = r.Window.Latest || comesBack && r.Window.Lookback > 0
			}
		}
	}
}

// onOrBelowCycles peels off the tables that no cycle leads to, which in most graphs are all.
func (s *survey) onOrBelowCycles() (left []int) {
	sources := make([]int, len(s.tables))
	for from, targets := range s.builds {
		for _, to := range targets {
			if to != from {
				sources[to]++
			}
		}
	}
	var peeled []int
	for number, count := range sources {
		if count == 0 {
			peeled = append(peeled, number)
		}
	}
	for i := 0; i < len(peeled); i++ {
		for _, to := range s.builds[peeled[i]] {
			sources[to]--
			if sources[to] == 0 {
				peeled = append(peeled, to)
			}
		}
	}
	for number, count := range sources {
		if count > 0 {
			left = append(left, number)
		}
	}
	return left
}
