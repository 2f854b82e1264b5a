package binder

import (
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// listColumns gives a new table the columns of its parents, and then those that it lists.
func (b *binder) listColumns(table *catalog.Table, st *ast.CreateTable) {
	table.Columns = b.tableColumns.Take(len(st.Columns) + len(st.PartitionBy))[:0]
	borrow := func(model *catalog.Table, asPartition bool) {
		table.Kind, table.Open = catalog.Derived, table.Open || model.Open
		for _, c := range model.Columns {
			c.Line, c.Partition = int32(table.Line), c.Partition && asPartition
			if table.Column(c.Name) < 0 {
				table.Columns = append(table.Columns, c)
			}
		}
	}
	for _, name := range st.Parents {
		parent := b.table(name)
		if b.mergesTables() {
			b.inherit(name.Span, table, parent, false)
			continue
		}
		borrow(parent, true)
		b.inherit(name.Span, parent, table, st.Partition)
	}
	for _, def := range st.Columns {
		switch {
		case def.Like != nil:
			borrow(b.table(*def.Like), b.site.dialect.Grammar.Extension == dialect.Streams)
		case isSpliced(def.Name):
			table.Open = true
		case table.Kind != catalog.Derived || table.Column(def.Name.Name) < 0:
			table.Columns = append(table.Columns, b.declaredColumn(def))
		}
	}
}

// mergesTables reports whether the tables that a definition is tied to are the UNION of a MERGE table.
func (b *binder) mergesTables() bool { return b.site.dialect.Binding.MergeTables }

// inherit ties a child to its parent as if its files lay in a folder of the parent's, since a read of either may give the child's rows.
func (b *binder) inherit(at rel.Span, parent, child *catalog.Table, isPartition bool) {
	if parent.Temporary || child.Temporary {
		return
	}
	folder, layout := "inherits://"+parent.Name, location.Inherited
	switch {
	case b.mergesTables():
		layout = ast.Layout{} // their columns go by position, and may have other names
	case isPartition:
		b.tie(parent.Name, catalog.Tie{Kind: catalog.PartitionedInto, Table: child.Name})
		b.tie(child.Name, catalog.Tie{Kind: catalog.PartitionOf, Table: parent.Name})
	default:
		b.tie(parent.Name, catalog.Tie{Kind: catalog.InheritedBy, Table: child.Name})
		b.tie(child.Name, catalog.Tie{Kind: catalog.HeirOf, Table: parent.Name})
	}
	b.noteStorage(rel.Storage{Span: at, Table: parent.Name, Location: folder, Layout: layout})
	b.noteStorage(rel.Storage{Span: at, Table: child.Name, Location: folder + "/" + child.Name, Layout: layout})
}

// spelling gives a quoted name as it is written, if the engine knows it only so, and any name of Spark's. It returns "" for any other name.
func (b *binder) spelling(name ast.Ident) string {
	showsCase := b.site.dialect == dialect.OfDataFrames || b.site.dialect == dialect.OfDatabricksNotebooks // as df.columns does
	if showsCase && b.asWritten(name) != name.Name {
		return b.asWritten(name)
	}
	if !name.Quoted || !b.site.dialect.Binding.QuotesKeepCase {
		return ""
	}
	if quoting := b.site.dialect.Quoting; quoting.Name(b.asWritten(name)) == quoting.Folded(name.Name) {
		return ""
	}
	return b.asWritten(name)
}
