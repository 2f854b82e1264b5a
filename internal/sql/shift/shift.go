// Package shift follows values through the changes that move a table's columns and leave its files alone.
package shift

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// Possible reports whether changes move the columns of a table whose files may be read by position.
func Possible(table *catalog.Table, changes []ast.ColumnChange) bool {
	moves := func(c ast.ColumnChange) bool { return c.Kind == ast.ClearColumns || c.First || c.After != "" }
	return slices.ContainsFunc(changes, moves) && location.Match(table.Layout, table.Layout) != location.ByName
}

// Renames gives, for each position whose name changes, the name under which its old values now show.
func Renames(at rel.Span, before, after *catalog.Table) (renames []rel.Rename) {
	old, moved := inFiles(before), inFiles(after)
	for i := range min(len(old), len(moved)) {
		if old[i].Name != moved[i].Name {
			renames = append(renames, rel.Rename{Span: at, Table: after.Name, Column: old[i].Name, To: moved[i].Name})
		}
	}
	return renames
}

// Deferred stands for the Renames of a table that another file defines. Only the graph knows its columns before the change.
func Deferred(at rel.Span, table string) rel.Rename {
	return rel.Rename{Span: at, Table: table, Column: catalog.Rest, To: catalog.Rest}
}

// IsDeferred reports whether Deferred made a rename.
func IsDeferred(r rel.Rename) bool { return r.Column == catalog.Rest }

func inFiles(table *catalog.Table) []catalog.Column {
	return slices.DeleteFunc(slices.Clone(table.Columns), func(c catalog.Column) bool { return c.Partition })
}
