package loss

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// replacedWrites finds the writes whose rows a later statement overwrites before anything has read them.
func replacedWrites(script *rel.Script) map[*rel.Write]bool {
	replaced, unread := map[*rel.Write]bool{}, map[string]map[string][]*rel.Write{}
	for _, statement := range script.Statements {
		for _, w := range statement.Writes {
			rel.Walk(w, func(n rel.Node) {
				if scan, ok := n.(*rel.TableScan); ok {
					delete(unread, scan.Table.Name)
				}
			})
		}
		for _, w := range statement.Writes {
			if w.Overwrite && w.Target != nil {
				partition := partitionOf(w)
				for _, earlier := range unread[w.Target.Name][partition] {
					replaced[earlier] = SamePartition(earlier, w)
				}
				delete(unread[w.Target.Name], partition)
			}
		}
		for _, w := range statement.Writes {
			if w.Target == nil {
				continue
			}
			if unread[w.Target.Name] == nil {
				unread[w.Target.Name] = map[string][]*rel.Write{}
			}
			partitions, partition := unread[w.Target.Name], partitionOf(w)
			partitions[partition] = append(partitions[partition], w)
		}
	}
	return replaced
}

// partitionOf is the same for the writes to a table that name the same static partition.
func partitionOf(w *rel.Write) string {
	formatter := rel.Formatter{Column: func(rel.ColID) string { return "?" }}
	values := make([]string, len(w.Columns))
	for i, column := range w.Columns {
		if column.Static && !HasSubquery(column.Values[0]) {
			values[i] = formatter.Expr(column.Values[0])
		}
	}
	return strings.Join(values, "/")
}

// SamePartition reports whether two writes to a table name the same static partition, or none.
func SamePartition(a, b *rel.Write) bool {
	return slices.EqualFunc(a.Columns, b.Columns, func(x, y rel.WriteColumn) bool {
		return x.Static == y.Static && (!x.Static || rel.Equal(x.Values[0], y.Values[0]))
	})
}
