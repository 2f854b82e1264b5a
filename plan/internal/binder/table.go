package binder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
)

// qualify gives the one name of the table that a name means at a site, if that is no temporary object.
func (s *session) qualify(name ast.TableName, at site) string {
	return s.names.Of(at.namespace.Complete(catalog.Written(name)))
}

// temporary finds a temporary object, and the key that it is kept under.
func (s *session) temporary(name ast.TableName, at site) (key string, table *catalog.Table) {
	if len(at.temporaries) == 0 {
		return "", nil
	}
	key = name.Name
	if name.Database != "" || at.temporaries[key] == nil {
		key = s.qualify(name, at)
	}
	return key, at.temporaries[key]
}

// find returns nil if the table is not declared.
func (s *session) find(name ast.TableName, at site) *catalog.Table {
	if _, table := s.temporary(name, at); table != nil {
		return table
	}
	table := s.lookup(s.qualify(name, at))
	if table == nil {
		table = alongPath(catalog.Written(name), at.namespace, func(n catalog.Name) *catalog.Table { return s.lookup(s.names.Of(n)) })
	}
	parent, versioned := catalog.Written(name).Versioned()
	if table == nil && versioned {
		table = s.lookup(s.names.Of(at.namespace.Complete(parent)))
	}
	if table != nil && name.Name == catalog.Changelog && catalog.ParseName(table.Name).Table != catalog.Changelog {
		return withColumns(table, "_change_type", "_change_ordinal", "_commit_snapshot_id")
	}
	return table
}

func (s *session) lookup(name string) *catalog.Table {
	if table := s.local[name]; table != nil {
		return table
	}
	table, seen := s.found[name]
	if !seen {
		table = s.Catalog.Lookup(name)
		if table != nil && table.Before[s.script.File.Name] != nil {
			table = table.Before[s.script.File.Name]
		}
		table = s.meantHere(table)
		put(&s.found, name, table)
	}
	return table
}

// withColumns adds columns to a copy of a table, such as those that say how and when each row changed.
func withColumns(table *catalog.Table, names ...string) *catalog.Table {
	wider := *table
	wider.Columns = slices.Clone(table.Columns)
	for _, name := range names {
		wider.Columns = append(wider.Columns, catalog.Column{Name: name})
	}
	return &wider
}

// alongPath gives the first answer for the databases that a bare name is looked for in after the current one, or nil.
func alongPath(name catalog.Name, at catalog.Namespace, find func(catalog.Name) *catalog.Table) *catalog.Table {
	if name.Database != "" || at.Path == "" {
		return nil
	}
	for database := range strings.SplitSeq(at.Path, ",") {
		if table := find(catalog.Name{Catalog: at.Catalog, Database: database, Table: name.Table}); table != nil {
			return table
		}
	}
	return nil
}

// table finds a table, or makes an open one to stand in for it.
func (b *binder) table(name ast.TableName) *catalog.Table {
	if key, table := b.temporary(name, b.site); table != nil {
		if b.site.depth == 0 {
			put(&b.usedTemporaries, key, table)
		}
		return table
	}
	table := cmp.Or(b.find(name, b.site), b.undeclared[b.qualify(name, b.site)])
	if table == nil {
		table = b.standIn(name)
	}
	b.noteShard(name.Span, table)
	if catalog.Written(name).IsPath() {
		b.noteFiles(name.Span, table, location.LayoutOf(name.Database))
	}
	return table
}

// declaredWithoutDatabase finds the DDL of a table's namesake in the default database, where DDL lands that names none.
func (b *binder) declaredWithoutDatabase(undeclared string) *catalog.Table {
	name := catalog.ParseName(undeclared)
	if name.IsPath() || catalog.IsDefault(name.Database) {
		return nil
	}
	name.Database = catalog.DefaultDatabase
	if table := b.lookup(b.names.Of(name)); table != nil && table.Kind == catalog.Declared {
		return table
	}
	return nil
}

func (b *binder) standIn(name ast.TableName) *catalog.Table {
	table := &catalog.Table{Name: b.qualify(name, b.site), Open: true}
	if b.site.depth == 0 {
		b.undeclared[table.Name] = table
	}
	if catalog.Unresolved(table.Name) { // the parser has warned of the variable
		return table
	}
	if catalog.IsEngine(name.Catalog) { // nobody expects the DDL of another system here
		return table
	}
	help := "add its CREATE TABLE to the repository, or name a DDL file or metastore export with --schema or `schemas`"
	if catalogs := b.names.CatalogsOf(table.Name); len(catalogs) > 1 && b.names.Default == "" {
		help = fmt.Sprintf("it may be the one in %s; name its catalog, or set default_catalog in bloodline.yaml",
			strings.Join(slices.DeleteFunc(slices.Clone(catalogs), func(c string) bool { return c == "" }), " or "))
	} else if bare := b.declaredWithoutDatabase(table.Name); bare != nil {
		help = fmt.Sprintf("%s has DDL; if that is this table, set its database under overrides in bloodline.yaml, as 'bloodline init' proposes", bare.Name)
	}
	b.remark(source.Warning, name.Span, source.CodeUnknownTable,
		fmt.Sprintf("table %s is not declared; its columns are taken from how it is used", table.Name), help)
	return table
}
