package unused

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/governance/retention"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// storage works out what tables and columns take today, from their sizes for a day.
type storage struct {
	graph  *graph.Graph
	config *config.Config
	sizes  map[string]retention.Size
}

// days counts the days that a table holds. One without partitions holds one, unless its size says otherwise.
func (s storage) days(t *graph.Table) float64 {
	fallback := 1
	if t.Declared != nil && slices.ContainsFunc(t.Declared.Columns, func(c catalog.Column) bool { return c.Partition }) {
		fallback = retention.AssumedDays
	}
	return float64(cmp.Or(s.sizes[t.Name].Days, retention.KeptIn(s.graph, s.config.TTL, t.Name), fallback))
}

// columns gives the daily bytes of the columns that have a size of their own, and counts the rest.
func (s storage) columns(t *graph.Table) (sized float64, others int) {
	for _, column := range t.Columns {
		if size, ok := s.sizes[t.Name+"."+column]; ok {
			sized += size.BytesPerDay
		} else {
			others++
		}
	}
	return sized, others
}

func (s storage) ofTable(name string) int64 {
	if s.sizes == nil {
		return 0
	}
	t := s.graph.Table(name)
	sized, _ := s.columns(t)
	return int64(max(sized, s.sizes[name].BytesPerDay) * s.days(t))
}

// ofColumn gives a column without a size an equal share of what is left of its table's.
func (s storage) ofColumn(table, column string) int64 {
	if s.sizes == nil {
		return 0
	}
	t := s.graph.Table(table)
	if size, ok := s.sizes[table+"."+column]; ok {
		return int64(size.BytesPerDay * s.days(t))
	}
	sized, others := s.columns(t)
	return int64(max(0, s.sizes[table].BytesPerDay-sized) / float64(others) * s.days(t))
}
