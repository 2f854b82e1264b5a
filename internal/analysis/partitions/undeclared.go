package partitions

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// Which columns partition a table without DDL shows only when all its readers and writers are seen together.
// So each scan of one is recorded, with its tests on every column whose name speaks of time.

func isUndeclared(table *catalog.Table) bool {
	return table.Open && table.File == "" && !table.Temporary && table.View == nil && !catalog.Unresolved(table.Name) && !catalog.IsPath(table.Name) && !isPartitioned(table)
}

func mayBePartitioned(table *catalog.Table) bool {
	return isPartitioned(table) || isUndeclared(table) || isFolder(table)
}

// partitionOf is partitionColumn, also for the columns that may partition a table without DDL.
func (w *walker) partitionOf(scan *rel.TableScan, id rel.ColID) string {
	anyColumn := isFolder(scan.Table)
	if !anyColumn && !isUndeclared(scan.Table) {
		return partitionColumn(scan, id)
	}
	if name := w.statement.Columns[id].Name; slices.Contains(scan.Cols, id) && (anyColumn || datefilter.SpeaksOfTime(name)) {
		return name
	}
	return ""
}

// partitionsWritten lists the partition columns of a write's target. Those of a table without DDL are noted, each as a Fill that only names it.
func (w *walker) partitionsWritten(file *facts.File) (names []string) {
	target := w.write.Target
	if isUndeclared(target) {
		for _, name := range w.write.Partitions {
			file.Fills = append(file.Fills, facts.Fill{Table: target.Name, Test: datefilter.Leaf(datefilter.Column, name).String()})
		}
		return w.write.Partitions
	}
	for _, declared := range target.Columns {
		if declared.Partition {
			names = append(names, declared.Name)
		}
	}
	return names
}
