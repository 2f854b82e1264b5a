package binder

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// This file binds what reads or writes files by their path. The data at a path is a table, and
// each use of it is noted as a rel.Storage, by which the graph ties it to the tables that share those files.

// pathTable makes the table for the data at a path. Without columns it is open.
func (b *binder) pathTable(path string, layout ast.Layout, columns []catalog.Column) *catalog.Table {
	name := b.names.Of(catalog.PathName(layout.Format, path))
	return &catalog.Table{Name: name, Columns: columns, Open: len(columns) == 0}
}

// noteFiles records one way of reading or writing the data at a path.
func (b *binder) noteFiles(at rel.Span, table *catalog.Table, layout ast.Layout) {
	var columns []string
	if !table.Open {
		columns = table.ColumnNames()
	}
	b.noteStorage(rel.Storage{Span: at, Table: table.Name, Location: catalog.ParseName(table.Name).Table, Layout: layout, Columns: columns})
}

// noteFilesOf records the paths that a failed statement names, so that its gap reaches the tables there.
func (b *binder) noteFilesOf(failed *ast.Failed) {
	for _, name := range failed.Tables {
		if catalog.Written(name).IsPath() {
			b.noteFiles(name.Span, &catalog.Table{Name: b.qualify(name, b.site), Open: true}, location.Opaque)
		}
	}
}

func (b *binder) noteStorage(storage rel.Storage) {
	if b.site.depth == 0 { // a view's own file has those within it
		b.out.Storage = append(b.out.Storage, storage)
	}
}

// readFiles binds read_files and its kin.
func (b *binder) readFiles(function *ast.TableFunction) *scope {
	read := function.Files
	var columns []catalog.Column
	if schema := parseSchema(read.Schema); schema.Is("struct") {
		for _, field := range schema.Fields {
			columns = append(columns, catalog.Column{Name: field.Name, Type: field.Type})
		}
	}
	table := &catalog.Table{Name: b.qualify(read.Name, b.site), Columns: columns, Open: columns == nil}
	b.noteFiles(function.Span, table, read.Layout)
	result := b.readTable(function.Span, nil, &qualifier{name: function.Alias.Name.Name, given: function.Alias.Name.Span, table: table})
	if len(function.Alias.Columns) > 0 {
		return b.aliased(result, function.Alias)
	}
	return result
}

// writeFiles sends a write that has no target to the data at a path.
func (b *binder) writeFiles(w *rel.Write, path string, layout ast.Layout) {
	w.Kind, w.Directory = rel.WriteDirectory, path
	if path != "" {
		table := b.pathTable(path, layout, nil)
		w.Node = table.Name
		storage := rel.Storage{Span: w.Span, Table: table.Name, Location: catalog.ParseName(table.Name).Table, Layout: layout, Written: true}
		for _, c := range w.Columns {
			storage.Columns = append(storage.Columns, c.Name)
		}
		b.noteStorage(storage)
	}
	b.write(w)
}

// load binds LOAD DATA and its kin as a copy from files that have the columns which they are loaded into.
func (b *binder) load(st *ast.Load) {
	target := b.table(st.Table)
	a := b.newAssigner(&rel.Write{Span: st.Span, Kind: rel.WriteLoad, Target: target, Guessed: st.Table.Guessed, Overwrite: st.Overwrite})
	a.write.Upserts = st.Replaces
	for _, column := range st.Columns {
		if !catalog.Unresolved(column.Name) {
			a.check(column.Span, column.Name)
		}
	}
	path := st.Path
	if b.input != "" && (path == "" || path == "/dev/stdin") {
		path = b.input
	}
	if path != "" {
		files := b.pathTable(path, st.Layout, loadedColumns(st, target))
		layout := st.Layout
		if layout == (ast.Layout{}) {
			layout = target.Layout
		}
		b.noteFiles(st.Span, files, layout)
		read := b.impliedRead(st.Span, files)
		a.write.Input = read.node
		for _, out := range b.outputsOf(st.Span, read.cols) {
			a.add(out.name, out.expr, out.name)
		}
	}
	a.staticPartitions(st.Partition, nil)
	a.finish()
}

// loadedColumns lists the columns that a load takes from its files, or none if they are not known.
func loadedColumns(st *ast.Load, target *catalog.Table) []catalog.Column {
	var columns []catalog.Column
	for _, name := range st.Columns {
		columns = append(columns, catalog.Column{Name: name.Name})
	}
	if columns != nil || target.Open {
		return columns
	}
	for _, c := range target.Columns {
		isStatic := func(p ast.PartitionValue) bool { return p.Column.Name == c.Name && p.Value != nil }
		if !slices.ContainsFunc(st.Partition, isStatic) {
			columns = append(columns, catalog.Column{Name: c.Name, Type: c.Type})
		}
	}
	return columns
}

// declareOverFiles makes a temporary view or table over a folder into another name for the data there, which outlasts it.
func (b *binder) declareOverFiles(table *catalog.Table, at rel.Span) {
	b.temporaries[table.Name] = table
	table.Name = b.pathTable(table.Location, table.Layout, nil).Name
	table.Temporary = false
	b.noteFiles(at, table, table.Layout)
}

// noteCounterparts gives a table's folder to the table of another system that it stands for. That is known by
// its engine's catalog, and also without one if the repository has SQL for that system.
func (b *binder) noteCounterparts(st *ast.CreateTable, table *catalog.Table) {
	far, bare := *st.StandsFor, *st.StandsFor
	bare.Catalog = ""
	note := func(name, folder string) {
		b.noteStorage(rel.Storage{Span: st.Name.Span, Table: name, Location: folder, Layout: st.Layout})
	}
	note(b.qualify(far, b.site), st.Location)
	if st.Layout != location.Inherited { // a topic, or a table in files, is known by its path
		return
	}
	name := b.names.Of(catalog.Written(bare))
	switch namesake := b.lookup(name); {
	case name == b.qualify(far, b.site), name == table.Name:
	case namesake == nil: // it may be that one, or the warehouse's
		note(name, st.Location+"${namesake}")
	case dialect.Of(namesake.Dialect).ServesAs(far.Catalog):
		note(name, st.Location)
		return
	}
	b.find(far, b.site) // the lookup puts it in the graph
}

// relocate notes the folders that an ALTER gives to a table, or that a database gets.
func (b *binder) relocate(relocations []ast.Relocation) {
	for _, r := range relocations {
		storage := rel.Storage{Span: r.Span, Location: r.Path, OfPartition: r.OfPartition}
		if r.OfDatabase {
			storage.Database = r.Table.Name
		} else if _, temporary := b.temporary(r.Table, b.site); temporary != nil {
			storage.Table = temporary.Name
		} else {
			storage.Table = b.qualify(r.Table, b.site)
		}
		b.noteStorage(storage)
	}
}
