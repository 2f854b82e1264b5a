package ttl

import (
	"cmp"

	"github.com/bloodline-sql/bloodline/internal/governance/retention"
)

// estimateSavings fills in SavedBytes. Columns without a size of their own share what is left of their table's.
func estimateSavings(table *Table, columns []Column, advice []retention.Column, sizes map[string]retention.Size) {
	left, unsized := sizes[table.Name].BytesPerDay, 0
	for i, c := range columns {
		if size, ok := sizes[c.Name]; ok {
			left -= size.BytesPerDay
		} else if !advice[i].Partition {
			unsized++
		}
	}
	for i := range columns {
		c := &columns[i]
		size, ok := sizes[c.Name]
		if !ok && !advice[i].Partition {
			size.BytesPerDay = max(left, 0) / float64(unsized)
		}
		days := cmp.Or(size.Days, sizes[table.Name].Days, table.RetentionDays, retention.AssumedDays)
		switch c.Status {
		case Bounded:
			days = max(0, days-*c.TTLDays-len(c.Pinned))
		case Unbounded, Unknown:
			days = 0
		}
		c.SavedBytes = int64(size.BytesPerDay * float64(days))
		table.SavedBytes += c.SavedBytes
	}
}
