package binder

import (
	"fmt"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// expect warns of the columns that a table is sure to lack.
func (b *binder) expect(expected *ast.Expectation) {
	table := b.find(expected.Table, b.site)
	if table == nil || table.Open {
		return
	}
	for _, column := range expected.Columns {
		if table.Column(column.Name) < 0 {
			b.report(source.Warning, source.Diagnostic{
				Code: source.CodeUnknownReference, Span: b.out.Span,
				Message: fmt.Sprintf("%s has no column %q, which %s needs", table.Name, column.Name, column.User),
			})
		}
	}
}
