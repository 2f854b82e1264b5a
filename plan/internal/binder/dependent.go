package binder

import (
	"regexp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// This file has the views that CASCADE drops with what they read. Only migrations
// are followed, since of other files it is not known which views are made again afterwards.

func (b *binder) followsDependents() bool { return b.Migration && b.site.dialect.Binding.ViewsDepend }

// noteDependent ties a view to the tables that it names.
func (b *binder) noteDependent(view *catalog.Table, st *ast.CreateView) {
	if !b.followsDependents() || view.Temporary {
		return
	}
	for _, name := range st.Mentions() {
		if read := b.qualify(name, b.site); read != view.Name {
			b.addNote(catalog.DependentsName(read), catalog.Note{Ties: []catalog.Tie{{Kind: catalog.ReadBy, Table: view.Name}}})
		}
	}
}

// dropDependents drops the views that read a table or, unless it is "", one of its columns, and then those that read these.
func (b *binder) dropDependents(table, column string) {
	if !b.followsDependents() {
		return
	}
	notes := catalog.DependentsName(table)
	for _, tie := range b.lookup(notes).Notes().With(b.notes[notes].Notes()).Ties {
		if d := b.declared[tie.Table]; d != nil && d.Dropped || !b.stillNames(tie.Table, table, column) {
			continue
		}
		b.markDropped(tie.Table)
		b.out.DroppedViews = append(b.out.DroppedViews, tie.Table)
		b.dropDependents(tie.Table, "")
	}
}

// stillNames reports whether the definition of a view that is now in force has a table, and a column or a star.
func (b *binder) stillNames(name, table, column string) bool {
	view := b.local[name]
	if view == nil {
		view = b.lookup(name)
	}
	if view == nil || view.Definition() == nil {
		return false
	}
	syntax, file := view.Definition().Load()
	if syntax == nil {
		return false
	}
	isTable := func(read ast.TableName) bool { return read.Name == catalog.ParseName(table).Table }
	if !slices.ContainsFunc(syntax.Mentions(), isTable) {
		return false
	}
	words := wordsAndStars.FindAllString(fold(file.Slice(rel.Span{Start: syntax.Name.End, End: syntax.End})), -1)
	return column == "" || slices.Contains(words, column) || slices.Contains(words, "*") && view.Column(column) >= 0
}

var wordsAndStars = regexp.MustCompile(`[\pL\d_$]+|\*`)
