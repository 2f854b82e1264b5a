package binder

import (
	"cmp"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// This file leaves notes in the catalog, for what a statement says of tables that it does not define.

// addNote adds to the file's note of a name.
func (b *binder) addNote(name string, more catalog.Note) {
	earlier := b.notes[name]
	if earlier == nil && b.Migration { // the last migration speaks for them all
		earlier = b.lookup(name)
	}
	note := &catalog.Table{Name: name, Kind: catalog.Declared, File: b.script.File.Name, Note: new(earlier.Notes().With(more))}
	put(&b.notes, name, note)
	b.declared[name] = &catalog.Declaration{Name: name, File: note.File, Table: note}
}

// tie leads changes of one table on to another, where the engine has triggers or foreign keys to follow them.
func (b *binder) tie(from string, tie catalog.Tie) {
	if b.site.dialect.Routines.Triggers {
		b.addNote(catalog.TiesName(from), catalog.Note{Ties: []catalog.Tie{tie}})
	}
}

// tiesOf lists a table's ties, from this file and all others. One may be there twice.
func (b *binder) tiesOf(table string) []catalog.Tie {
	name := catalog.TiesName(table)
	return b.lookup(name).Notes().With(b.notes[name].Notes()).Ties
}

// noteForeignKeys ties each parent to the child. A bare name may be that of any database on the search path.
func (b *binder) noteForeignKeys(child *catalog.Table, keys []ast.ForeignKey) {
	if child.Temporary {
		return
	}
	for _, key := range keys {
		written := catalog.Written(key.Parent)
		if b.site.dialect.Binding.ParentsBesideChild {
			written.Database = cmp.Or(written.Database, catalog.ParseName(child.Name).Database)
		}
		key.Parent = ast.TableName{}
		tie := catalog.Tie{Kind: catalog.ReferredToBy, Table: child.Name, Key: key}
		b.tie(b.names.Of(b.site.namespace.Complete(written)), tie)
		if written.Database != "" || b.site.namespace.Path == "" {
			continue
		}
		for written.Database = range strings.SplitSeq(b.site.namespace.Path, ",") {
			b.tie(b.names.Of(b.site.namespace.Complete(written)), tie)
		}
	}
}

// noteCollation records a default, which may be nil. A table's gets the table's full name.
func (b *binder) noteCollation(written *ast.DefaultCollation) {
	if written == nil || written.Collation == "" {
		return
	}
	d := *written
	if d.Table != "" {
		name := b.site.namespace.Complete(catalog.Name{Catalog: d.Catalog, Database: d.Database, Table: d.Table})
		d.Catalog, d.Database = name.Catalog, name.Database
	}
	b.addNote(catalog.CollationsName, catalog.Note{Collations: []ast.DefaultCollation{d}})
}
