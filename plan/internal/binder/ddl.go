package binder

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/internal/sql/shift"
)

// newTable starts a table.
func (b *binder) newTable(name ast.TableName, kind catalog.Kind, comment string) *catalog.Table {
	return &catalog.Table{
		Name: b.qualify(name, b.site), Kind: kind, Comment: comment + b.tagComment(rel.Span{Start: b.out.Start, End: name.End}),
		File: b.site.file.Name, Line: b.site.file.Line(name.Start),
	}
}

func (b *binder) declaredColumn(def ast.ColumnDef) catalog.Column {
	return catalog.Column{
		Name: def.Name.Name, Type: def.Type, Comment: def.Comment + b.tagComment(def.Span), NotNull: def.NotNull, Defaulted: def.Defaulted,
		Virtual: def.Virtual, Spelling: b.spelling(def.Name), Line: int32(b.site.file.Line(def.Name.Start)), Inputs: catalog.InputsOf(def.Generated),
	}
}

var plainPath = dialect.NewPattern(`^[\w.-]+$`)

// tableSpelling gives catalog.Table.Spelling. A name that a variable helps to build has none.
func (b *binder) tableSpelling(name ast.TableName, qualified string) string {
	if !b.site.dialect.Names.Hyphens {
		return ""
	}
	written := strings.ReplaceAll(b.site.file.Slice(name.Span), "`", "")
	if written == qualified || !plainPath().MatchString(written) {
		return ""
	}
	return written
}

func (b *binder) createTable(st *ast.CreateTable) {
	if st.OptionsOf != nil {
		model, located := b.table(*st.OptionsOf), *st
		located.Location, located.Layout = model.Location, model.Layout
		st = &located
	}
	table := b.newTable(st.Name, catalog.Declared, st.Comment)
	table.Temporary, table.Keys, table.Restated, table.Location = st.Temporary, st.Keys, st.Restated, st.Location
	table.Layout, table.RetentionDays, table.Collation = st.Layout, st.RetentionDays, st.Collation
	if b.site.dialect.Family != dialect.Default.Family {
		table.Dialect, table.Spelling = b.site.dialect.Name, b.tableSpelling(st.Name, table.Name)
	}
	b.listColumns(table, st)
	var w *rel.Write
	switch {
	case st.Like != nil:
		like := b.table(*st.Like)
		table.Kind, table.Open, table.Keys = catalog.Derived, like.Open, like.Keys
		table.Layout, table.Collation = cmp.Or(table.Layout, like.Layout), cmp.Or(table.Collation, like.Collation)
		for _, c := range like.Columns {
			c.Line = int32(table.Line)
			table.Columns = append(table.Columns, c)
		}
	case st.Query != nil:
		result := b.query(st.Query, nil)
		if !b.site.dialect.Binding.CreateMergesColumns {
			result = b.renamed(b.inDeclaredTypes(result, st), columnNames(st.Columns))
		}
		w = b.derive(table, st.Span, rel.WriteCreate, result)
	default:
		table.Open = table.Open || st.Open || len(table.Columns) == 0
	}
	b.partition(table, st)
	if w != nil {
		w.Guessed = st.Name.Guessed
		b.inDeclaredOrder(w)
	}
	b.noteCreation(st, table)
	b.noteForeignKeys(table, st.ForeignKeys)
	b.noteShard(st.Name.Span, table)
	if st.StandsFor != nil && !b.DeclareOnly {
		b.noteCounterparts(st, table)
	}
	if st.Owner != "" && !st.Temporary {
		b.out.Owners = append(b.out.Owners, rel.Owned{Table: table.Name, Owner: st.Owner})
	}
	if st.IfNotExists && !st.Temporary && b.exists(table.Name) {
		if w != nil {
			b.write(w)
		}
		return
	}
	if earlier := b.alterations(table.Name); earlier != nil && st.IfNotExists && !st.Temporary { // they hold if it was there already
		table = table.Altered(earlier.Changes, earlier.Keys)
	}
	if st.Temporary && st.StandsFor != nil && st.Layout == location.Inherited { // it is another name for that table
		b.temporaries[table.Name] = table
		table.Name, table.Temporary = b.qualify(*st.StandsFor, b.site), false
	} else {
		b.declare(table, st.Name)
	}
	if st.Restated && !st.Exported && overrules(b.Catalog.Lookup(table.Name)) {
		delete(b.local, table.Name)
	}
	if w != nil {
		b.write(w)
	} else if slices.ContainsFunc(st.Columns, func(def ast.ColumnDef) bool { return def.Generated != nil }) {
		b.generatedColumns(table, st)
	}
	b.computedDefaults(table, st.Defaults)
}

// noteCreation records where a new table's files are, and whether it is sure to start without rows.
func (b *binder) noteCreation(st *ast.CreateTable, table *catalog.Table) {
	switch {
	case st.Temporary || st.Restated && st.Location == "":
	case st.Location != "":
		b.noteStorage(rel.Storage{Span: st.Name.Span, Table: table.Name, Location: st.Location, Layout: st.Layout})
	case catalog.IsPath(table.Name):
		b.noteFiles(st.Name.Span, table, location.LayoutOf(st.Name.Database))
	case !st.External && (!st.IfNotExists || b.dropped[table.Name].Precedes(st.Block)):
		b.empties(table)
	}
	delete(b.dropped, table.Name)
}

func (b *binder) empties(table *catalog.Table) {
	if !table.Temporary && table.View == nil {
		b.out.Empties = append(b.out.Empties, table.Name)
	}
}

// overrules reports whether the catalog's definition of a table wins over this statement's.
func overrules(table *catalog.Table) bool { return table != nil && !table.Restated && !table.Open }

// exists reports whether a table is known to have been made before this statement.
func (s *session) exists(name string) bool {
	if d := s.declared[name]; s.Migration && (d == nil || !d.Dropped) && s.Catalog.Lookup(name) != nil {
		return true
	}
	return s.local[name] != nil && s.alterations(name) == nil
}

// alterations gives what the file has altered in a table that it has not made, or nil.
func (s *session) alterations(name string) *catalog.Declaration {
	if d := s.declared[name]; d != nil && d.Table == nil && !d.Dropped {
		return d
	}
	return nil
}

func columnNames(defs []ast.ColumnDef) []ast.Ident {
	var names []ast.Ident
	for _, def := range defs {
		names = append(names, def.Name)
	}
	return names
}

// derive gives a table the columns of a query, beside any that it lists, and returns the write that fills it.
func (b *binder) derive(table *catalog.Table, at rel.Span, kind rel.WriteKind, result *scope) *rel.Write {
	w := b.resultWrite(at, kind, result)
	w.Target, w.Overwrite, table.Kind = table, true, catalog.Derived
	seen := make(map[string]bool, len(table.Columns))
	for _, c := range table.Columns {
		seen[c.Name] = true
	}
	for i, c := range result.visible() {
		table.Open = table.Open || c.rest
		if !c.rest && !seen[c.name] {
			seen[c.name] = true
			table.Columns = append(table.Columns, catalog.Column{
				Name: c.name, Type: b.out.Columns[c.id].Type, Line: int32(b.site.file.Line(w.Columns[i].Start)),
			})
		}
	}
	if b.splicedItems && !table.Open && kind == rel.WriteCreate { // the variable may stand for any columns
		table.Open = true
		w.Columns = append(w.Columns, rel.WriteColumn{Span: at, Name: catalog.Rest, Values: []rel.Expr{&rel.Unknown{Span: at, Name: catalog.Rest}}})
	}
	return w
}

// partition marks the partition columns. Hive's own formats keep them last.
func (b *binder) partition(table *catalog.Table, st *ast.CreateTable) {
	format := cmp.Or(st.Provider, st.Layout.Format, b.site.dialect.Binding.DefaultFormat)
	keepsOrder := st.Exported || !b.site.dialect.Binding.PartitionsLast || slices.Contains([]string{"delta", "iceberg", "paimon"}, format)
	for _, def := range st.PartitionBy {
		column, at := b.declaredColumn(def), table.Column(def.Name.Name)
		switch {
		case at >= 0 && keepsOrder:
			table.Columns[at].Partition, table.Columns[at].SpanDays = true, def.SpanDays
			continue
		case at >= 0:
			column = table.Columns[at]
			table.Columns = slices.Delete(table.Columns, at, at+1)
		case def.Type == nil && strings.HasPrefix(def.Name.Name, "${"): // any number of columns
			table.Open = true
			continue
		case def.Type == nil && !table.Open:
			b.missingInTarget(def.Name.Span, def.Name.Name, table)
			continue
		}
		column.Partition, column.SpanDays = true, def.SpanDays
		table.Columns = append(table.Columns, column)
	}
}

func (b *binder) inDeclaredOrder(w *rel.Write) {
	if !slices.ContainsFunc(w.Target.Columns, func(c catalog.Column) bool { return c.Partition }) || w.Target.Open {
		return
	}
	position := map[string]int{}
	for i, c := range w.Target.Columns {
		position[c.Name] = i
	}
	slices.SortStableFunc(w.Columns, func(x, y rel.WriteColumn) int { return position[x.Name] - position[y.Name] })
}

func (b *binder) generatedColumns(table *catalog.Table, st *ast.CreateTable) {
	self := b.impliedRead(st.Name.Span, table)
	a := b.newAssigner(&rel.Write{Span: st.Span, Kind: rel.WriteGenerated, Target: table, Input: self.node})
	for _, def := range st.Columns {
		if def.Generated != nil {
			a.set(def.Name.Name, b.value(def.Generated, &env{scope: self}), "")
		}
	}
	a.finish()
}

// computedDefaults writes the columns whose DEFAULT calls a routine, since that may read tables.
func (b *binder) computedDefaults(table *catalog.Table, defaults []ast.ColumnDefault) {
	if b.DeclareOnly {
		return
	}
	isRoutine := func(name string) bool {
		_, defined := b.functionFor(&ast.Call{Name: name})
		return defined
	}
	for _, d := range defaults {
		if !slices.ContainsFunc(d.Calls, isRoutine) {
			continue
		}
		w := b.resultWrite(d.Value.Range(), rel.WriteGenerated, b.query(selectValue(d.Value, nil, nil), nil))
		w.Target, w.Columns[0].Name = table, d.Column.Name
		if readsTables(w) {
			b.write(w)
		}
	}
}

func (b *binder) createView(st *ast.CreateView) {
	table := b.newTable(st.Name, catalog.Derived, st.Comment)
	table.Temporary = isLocal(st)
	if table.Temporary {
		table.Name = st.Name.Name
	}
	for _, def := range st.Columns {
		if isSpliced(def.Name) {
			table.Open = true
		} else {
			table.Columns = append(table.Columns, b.declaredColumn(def))
		}
	}
	if st.Query == nil { // a view of files
		table.Open, table.Location, table.Layout = table.Open || len(st.Columns) == 0, st.Location, st.Layout
		b.declare(table, st.Name)
		return
	}
	if b.site.dialect.Binding.ViewsAtHome && st.Name.Database != "" {
		home := b.site.namespace.Complete(catalog.Written(st.Name))
		around := b.site.namespace
		b.site.namespace = catalog.Namespace{Catalog: home.Catalog, Database: home.Database}
		defer func() { b.site.namespace = around }()
	}
	w := b.derive(table, st.Span, rel.WriteCreate, b.renamed(b.query(st.Query, nil), columnNames(st.Columns)))
	for i, def := range st.Columns {
		if isSpliced(def.Name) { // positions are not known from here on
			break
		}
		if def.Type == nil && i < len(w.Columns) {
			table.Columns[i].Type = b.typeOf(w.Columns[i].Values[0])
		}
	}
	file := b.site.file
	definition := &catalog.View{
		Load:    func() (*ast.CreateView, *source.File) { return st, file },
		Ordinal: b.viewOrdinal, Dialect: b.site.dialect.Name, Database: b.site.namespace.String(),
		Digest: b.fileDigest(), Temporaries: b.usedTemporaries,
	}
	if st.Materialized {
		table.Materialized = definition
		b.partition(table, &ast.CreateTable{PartitionBy: st.PartitionBy})
	} else {
		w.Kind, table.View = rel.WriteView, definition
	}
	w.Guessed = st.Name.Guessed
	b.noteDependent(table, st)
	b.declareView(table, st, w)
	b.write(w)
}

// declareView is declare for a view, whose other definitions still count.
func (b *binder) declareView(view *catalog.Table, st *ast.CreateView, w *rel.Write) {
	earlier := b.declared[view.Name]
	b.declare(view, st.Name)
	if view.Temporary || view.View == nil || b.Migration {
		return
	}
	d := b.declared[view.Name]
	if earlier != nil && earlier.Table != nil && earlier.Table.View != nil {
		d.Earlier = slices.Concat(earlier.Earlier, []*catalog.Table{earlier.Table})
	}
	if b.DeclareOnly {
		return
	}
	settled := b.Catalog.Lookup(view.Name)
	b.inPlaceOf(settled, w)
	if st.IfNotExists { // an older definition may stay in force
		mayStay := *view
		mayStay.Others = d.Earlier
		if settled != nil && settled.View != nil {
			mayStay.Others = slices.Concat(d.Earlier, []*catalog.Table{settled}, settled.Others)
		}
		b.local[view.Name] = &mayStay
	}
}

func (s *session) fileDigest() string {
	if s.digest == "" {
		sum := sha256.Sum256([]byte(s.script.File.Text))
		s.digest = hex.EncodeToString(sum[:12])
	}
	return s.digest
}

// declare makes a table known to the rest of the file and, unless it is temporary, to other files.
func (b *binder) declare(table *catalog.Table, name ast.TableName) {
	if table.Temporary && table.Location != "" {
		b.declareOverFiles(table, name.Span)
		return
	}
	if table.Temporary {
		b.temporaries[table.Name] = table
		return
	}
	b.local[table.Name] = table
	b.declared[table.Name] = &catalog.Declaration{Name: table.Name, File: table.File, Table: table, Span: name.Span}
}

func (s *session) declaration(name string) *catalog.Declaration {
	if s.declared[name] == nil {
		s.declared[name] = &catalog.Declaration{Name: name, File: s.script.File.Name}
	}
	return s.declared[name]
}

func (b *binder) alterTable(st *ast.AlterTable) {
	table := b.table(st.Name)
	for _, column := range st.Cascades {
		b.dropDependents(table.Name, column)
	}
	b.noteRenames(st, table)
	b.noteForeignKeys(table, st.ForeignKeys)
	b.noteCollation(st.Collation)
	for _, tie := range st.Attaches {
		b.inherit(st.Span, b.table(tie.Parent), b.table(tie.Child), tie.Partition)
	}
	if len(st.Changes)+len(st.Keys) > 0 {
		before := table
		table = table.Altered(st.Changes, st.Keys)
		if b.site.dialect.Binding.PartitionsLast && !table.Temporary && shift.Possible(table, st.Changes) {
			b.noteShift(st.Span, before, table)
		} else {
			b.carryRenamed(st, before, table)
		}
		b.noteAltered(table, st.Changes, st.Keys)
	}
	b.computedDefaults(table, st.Defaults)
	if st.RenameTo == nil {
		return
	}
	renamed := *table
	renamed.Name, renamed.Kind = b.qualify(*st.RenameTo, b.site), catalog.Derived
	if table.Temporary && table.View != nil {
		renamed.Name = st.RenameTo.Name
	}
	if table.View == nil || table.File == "" {
		renamed.File, renamed.Line = b.site.file.Name, b.site.file.Line(st.RenameTo.Start)
	}
	b.copyRows(st.Span, table, &renamed)
	if renamed.Location != "" && !renamed.Temporary {
		b.noteStorage(rel.Storage{Span: st.RenameTo.Span, Table: renamed.Name, Location: renamed.Location, Layout: renamed.Layout})
	}
	b.dropTable(st.Name)
	b.declare(&renamed, *st.RenameTo)
	if !renamed.Temporary {
		b.declared[renamed.Name].File = b.site.file.Name
	}
}

// noteAltered makes a table, which some changes have given its present form, known to the rest of the file and to other files.
func (b *binder) noteAltered(table *catalog.Table, changes []ast.ColumnChange, keys [][]string) {
	if table.Temporary {
		b.temporaries[table.Name] = table
		return
	}
	b.local[table.Name] = table
	if d := b.declaration(table.Name); d.Table != nil && !d.Dropped {
		d.Table = table
	} else {
		d.Changes, d.Keys = append(d.Changes, changes...), append(d.Keys, keys...)
	}
}

// noteRenames records new names, which hold for what other files read and write under the old ones.
func (b *binder) noteRenames(st *ast.AlterTable, table *catalog.Table) {
	if table.Temporary {
		return
	}
	for _, change := range st.Changes {
		if to := change.Column.Name.Name; change.Kind == ast.ModifyColumn && to != "" && to != change.Old {
			b.out.Renames = append(b.out.Renames, rel.Rename{Span: st.Span, Table: table.Name, Column: change.Old, To: to})
		}
	}
	if st.RenameTo != nil {
		to := b.qualify(*st.RenameTo, b.site)
		b.out.Renames = append(b.out.Renames, rel.Rename{Span: st.Span, Table: table.Name, To: to})
		b.tie(to, catalog.Tie{Kind: catalog.RenamedFrom, Table: table.Name})
		b.tie(table.Name, catalog.Tie{Kind: catalog.RenamedTo, Table: to})
	}
}

// noteShift records the names under which a Hive table's old files show their values, once its columns have moved.
func (b *binder) noteShift(at rel.Span, before, after *catalog.Table) {
	if b.Migration || b.declaration(after.Name).Table != nil {
		b.out.Renames = append(b.out.Renames, shift.Renames(at, before, after)...)
	} else { // the catalog has this file's changes already
		b.out.Renames = append(b.out.Renames, shift.Deferred(at, after.Name))
	}
}

// carryRenamed adds a write from a column's old name to its new one, if this file has filled the table.
func (b *binder) carryRenamed(st *ast.AlterTable, before, after *catalog.Table) {
	newNames := map[string]string{}
	for _, change := range st.Changes {
		if change.Kind == ast.ModifyColumn && change.Old != change.Column.Name.Name {
			newNames[change.Old] = change.Column.Name.Name
		}
	}
	if len(newNames) == 0 || !b.filled[before.Name] {
		return
	}
	w := b.resultWrite(st.Span, rel.WriteCopy, b.impliedRead(st.Span, before))
	w.Target, w.Columns = after, slices.DeleteFunc(w.Columns, func(c rel.WriteColumn) bool { return newNames[c.Name] == "" })
	for i := range w.Columns {
		w.Columns[i].Name = newNames[w.Columns[i].Name]
	}
	if len(w.Columns) > 0 {
		b.write(w)
	}
}

func (b *binder) copyRows(at rel.Span, from, to *catalog.Table) {
	w := b.resultWrite(at, rel.WriteCopy, b.impliedRead(at, from))
	w.Target = to
	b.write(w)
}

func (b *binder) copyTable(st *ast.CopyTable) {
	if st.To != nil {
		to := b.table(*st.To)
		b.copyRows(st.Span, b.table(st.From), to)
		return
	}
	rows := b.impliedRead(st.Span, b.table(st.From))
	b.writeFiles(b.resultWrite(st.Span, rel.WriteDirectory, rows), st.Directory, ast.Layout{})
}

func (b *binder) drop(st *ast.Drop) {
	for _, name := range st.Tables {
		if st.Cascade {
			b.dropDependents(b.qualify(name, b.site), "")
		}
		b.dropTable(name)
	}
}

func (b *binder) dropTable(name ast.TableName) {
	if key, table := b.temporary(name, b.site); table != nil {
		delete(b.temporaries, key)
		return
	}
	full := b.qualify(name, b.site)
	if b.site.namespace.Path != "" && b.find(name, b.site) != nil {
		full = b.find(name, b.site).Name
	}
	b.markDropped(full)
}

func (b *binder) markDropped(table string) {
	put(&b.dropped, table, b.out.Syntax.Head().Block)
	delete(b.local, table)
	b.declaration(table).Dropped = true
}

// declarations lists what the file leaves behind, and warns where another file says otherwise.
func (s *session) declarations() []catalog.Declaration {
	list := make([]catalog.Declaration, 0, len(s.declared))
	for _, name := range slices.Sorted(maps.Keys(s.declared)) {
		d := s.declared[name]
		list = append(list, *d)
		if s.DeclareOnly || s.Migration || d.Table == nil || d.Dropped || catalog.CouldBeAnything(name) {
			continue
		}
		other := s.Catalog.Lookup(name)
		if d.Table.Restated && overrules(other) {
			continue
		}
		if other != nil && other.File != d.File && !other.Open && !d.Table.Open && !slices.Equal(other.Shapes()[0].ColumnNames(), d.Table.ColumnNames()) {
			s.report(source.Warning, source.Diagnostic{
				Code: "conflicting-definition", Span: d.Span,
				Message: fmt.Sprintf("%s has other columns in %s; other files are read as if either may hold", name, other.File),
				Help:    "make them agree, exclude the outdated file, or list ordered changes under `migrations`",
			})
		}
	}
	return list
}
