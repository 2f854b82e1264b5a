package binder

import (
	"fmt"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// view binds a view's query, once for the statement, as it reads where the view
// was made. It returns nil if the view must be taken as a plain table.
func (b *binder) view(table *catalog.Table, at rel.Span) *rel.CTE {
	if def, seen := b.views[table]; seen {
		if def == nil || def.Input == nil { // it reads itself
			return nil
		}
		return def
	}
	syntax, file := table.View.Load()
	if syntax == nil || syntax.Query == nil {
		put(&b.views, table, nil)
		return nil
	}
	if b.site.depth >= maxViewDepth {
		b.fail(at, source.CodeLimit, fmt.Sprintf("views are nested more than %d deep", maxViewDepth))
	}
	def := &rel.CTE{Name: table.Name, View: table, File: file, First: b.nextID()}
	put(&b.views, table, def)
	outside := b.site
	b.site = site{
		file:        file,
		dialect:     dialect.Of(table.View.Dialect),
		database:    table.View.Database,
		temporaries: table.View.Temporaries,
		depth:       outside.depth + 1,
		inView:      outside.inView || !table.Temporary,
	}
	result := b.renamed(b.query(syntax.Query, nil), columnNames(syntax.Columns))
	b.site = outside

	def.Input, def.Cols, def.End = result.node, ids(result.cols), b.nextID()
	put(&b.viewShapes, def, result.cols)
	b.out.ReadsViews = b.out.ReadsViews || !table.Temporary
	return def
}
