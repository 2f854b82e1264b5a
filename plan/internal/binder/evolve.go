package binder

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// evolves reports whether a statement adds to its target the columns that the target lacks.
func evolves(statement ast.Statement) bool {
	switch st := statement.(type) {
	case *ast.Insert:
		return slices.ContainsFunc(st.Arms, func(arm *ast.InsertArm) bool { return arm.Evolves })
	case *ast.Merge:
		return st.Evolves
	}
	return false
}

// evolve declares the columns of a write as its target's. It lists those that the
// target has too, since the catalog that it is bound against may have them from this very file.
func (b *binder) evolve(w *rel.Write) {
	target := w.Target
	if target == nil || target.Temporary {
		return
	}
	b.declaration(target.Name) // a file must declare the same names whatever catalog it is bound against
	if target.Open || target.View != nil {
		return
	}
	var changes []ast.ColumnChange
	for _, column := range w.Columns {
		if column.Name != catalog.Rest {
			changes = append(changes, ast.ColumnChange{Kind: ast.EvolveColumn, Column: ast.ColumnDef{Name: ast.Ident{Name: column.Name}}})
		}
	}
	b.noteAltered(target.Altered(changes, nil), changes, nil)
}
