package partitions

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// noteUnused remembers the columns that a select item spells out, although nothing needs it.
func (w *walker) noteUnused(item rel.Expr) {
	if w.view != nil {
		return
	}
	rel.Contains(item, func(e rel.Expr) bool {
		if column, ok := e.(*rel.ColumnRef); ok && !strings.Contains(w.script.File.Slice(column.Span), "*") {
			w.unused = append(w.unused, column)
		}
		return false
	})
}

// onlyNamed gives a read of no partition for each column that the statement names and does not use.
// Its values can go, but without the column the statement would fail.
func (w *walker) onlyNamed() (reads []facts.Read) {
	for _, column := range w.unused {
		at := slices.IndexFunc(w.scans, func(scan *rel.TableScan) bool { return slices.Contains(scan.Cols, column.ID) })
		if at < 0 {
			continue
		}
		table, name := w.scans[at].Table.Name, w.statement.Columns[column.ID].Name
		isRead := func(read facts.Read) bool { return read.Table == table && slices.Contains(read.Columns, name) }
		if !slices.ContainsFunc(w.reads, isRead) {
			reads = append(reads, facts.Read{Place: facts.PlaceIn(w.script.File, column.Span), Table: table, Columns: []string{name}, Filter: datefilter.False.String()})
		}
	}
	return reads
}
