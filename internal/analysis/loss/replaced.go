package loss

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// replacedWrites finds the writes whose rows a later statement overwrites before anything has read them.
func replacedWrites(script *rel.Script) map[*rel.Write]bool {
	replaced, unread := map[*rel.Write]bool{}, map[string][]*rel.Write{}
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
				unread[w.Target.Name] = slices.DeleteFunc(unread[w.Target.Name], func(earlier *rel.Write) bool {
					replaced[earlier] = SamePartition(earlier, w)
					return replaced[earlier]
				})
			}
		}
		for _, w := range statement.Writes {
			if w.Target != nil {
				unread[w.Target.Name] = append(unread[w.Target.Name], w)
			}
		}
	}
	return replaced
}

// SamePartition reports whether two writes to a table name the same static partition, or none.
func SamePartition(a, b *rel.Write) bool {
	return slices.EqualFunc(a.Columns, b.Columns, func(x, y rel.WriteColumn) bool {
		return x.Static == y.Static && (!x.Static || rel.Equal(x.Values[0], y.Values[0]))
	})
}
