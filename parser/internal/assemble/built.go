package assemble

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// openBuiltTables opens each table whose list of columns is built at run time. A variable in
// that list may stand for any number of columns, and so may be missing from another reading of it.
func openBuiltTables(units []*ast.Unit) {
	isVariable := func(def ast.ColumnDef) bool { return strings.Contains(def.Name.Name, "${") }
	var creates []*ast.CreateTable
	built := map[source.Span]bool{}
	for _, unit := range units {
		for _, statement := range unit.Statements {
			if create, ok := statement.(*ast.CreateTable); ok && create.Query == nil {
				creates = append(creates, create)
				if slices.ContainsFunc(create.Columns, isVariable) {
					built[create.Name.Span] = true
				}
			}
		}
	}
	for _, create := range creates {
		if built[create.Name.Span] {
			create.Open, create.Columns = true, slices.DeleteFunc(create.Columns, isVariable)
		}
	}
}
