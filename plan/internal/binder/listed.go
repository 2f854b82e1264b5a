package binder

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// listedRest binds the item with which a template lists, under their own names, the columns of a table that are not known.
// Those are what a star has beside the known ones. It returns nil for any other item.
func (b *binder) listedRest(it ast.SelectItem, e *env) []output {
	var name string
	var qualifier []ast.Ident
	switch x := it.Expr.(type) {
	case *ast.Template:
		if len(x.Parts) == 1 && !x.Quoted {
			name = "${" + x.Parts[0].Variable + "}"
		}
	case *ast.ColumnRef:
		name, qualifier = x.Parts[len(x.Parts)-1].Name, x.Parts[:len(x.Parts)-1]
	}
	if !strings.HasPrefix(name, "${"+ast.EachColumn) || len(it.Aliases) > 0 && it.Aliases[0].Name != name {
		return nil
	}
	all := b.starColumns(&ast.Star{Span: it.Span, Qualifier: qualifier}, e)
	return slices.DeleteFunc(all, func(o output) bool { return !o.rest })
}
