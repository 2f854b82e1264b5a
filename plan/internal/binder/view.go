package binder

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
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
	if b.isTooDeep(table) {
		b.out.Unopened = append(b.out.Unopened, table.Name)
		return nil
	}
	if len(table.Others) > 0 {
		if definitions := definitionsOf(table); len(definitions) > 1 {
			return b.anyDefinition(table, definitions, at)
		}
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
	outside, outer := b.site, b.reading
	b.reading = reading{}
	b.site = site{
		file:        file,
		dialect:     dialect.Of(table.View.Dialect),
		namespace:   catalog.ParseNamespace(table.View.Database),
		temporaries: table.View.Temporaries,
		depth:       outside.depth + 1,
		inView:      outside.inView || !table.Temporary,
	}
	result := b.renamed(b.query(syntax.Query, nil), columnNames(syntax.Columns))
	b.site, b.reading = outside, outer

	def.Input, def.Cols, def.End = result.node, ids(result.cols), b.nextID()
	put(&b.viewShapes, def, result.cols)
	b.out.ReadsViews = b.out.ReadsViews || !table.Temporary
	return def
}

// isTooDeep reports whether a view lies beyond ViewDepth within the definition of another. Without
// that limit, each view of a chain would bind all those below it.
func (b *binder) isTooDeep(view *catalog.Table) bool {
	defined, ok := b.out.Syntax.(*ast.CreateView)
	return ok && !defined.Materialized && b.ViewDepth > 0 && b.site.depth >= b.ViewDepth &&
		(!view.Temporary || isLocal(defined)) // the graph has no node for a temporary view, so a lasting one must see through it
}

// isLocal reports whether only its own connection sees a view. Any file of the application may read a global temporary one.
func isLocal(view *ast.CreateView) bool { return view.Temporary && view.Name.Database == "" }

// definitionsOf lists a view's definitions that differ, the one that gives its columns first.
func definitionsOf(view *catalog.Table) []*catalog.Table {
	var list []*catalog.Table
	seen := map[[2]string]bool{}
	for _, definition := range append([]*catalog.Table{view}, view.Others...) {
		syntax, file := definition.View.Load()
		if syntax == nil || syntax.Query == nil {
			continue
		}
		words := strings.Fields(file.Slice(syntax.Query.Span))
		if strings.ContainsAny(file.Slice(syntax.Query.Span), "${") { // variables may have other values in another file
			words = append(words, file.Name)
		}
		key := [2]string{definition.View.Database, strings.Join(append(words, definition.ColumnNames()...), " ")}
		if !seen[key] {
			seen[key] = true
			alone := *definition
			alone.Others = nil
			list = append(list, &alone)
		}
	}
	return list
}

// anyDefinition binds a view that is defined in several ways as the union of them all, since any may be the one in force.
func (b *binder) anyDefinition(view *catalog.Table, definitions []*catalog.Table, at rel.Span) *rel.CTE {
	def := &rel.CTE{Name: view.Name, View: view, File: b.site.file, First: b.nextID(), Several: true}
	put(&b.views, view, def)
	var arms []*scope
	var shape []column
	for i, definition := range definitions {
		arm := b.impliedRead(at, definition)
		arms = append(arms, arm)
		for _, c := range arm.cols {
			if !slices.ContainsFunc(shape, func(other column) bool { return other.name == c.name }) {
				shape = append(shape, column{name: c.name, id: c.id, rest: c.rest, unlisted: i > 0})
			}
		}
	}
	union := &rel.SetOp{Span: at, Kind: ast.Union, All: true}
	for _, arm := range arms {
		project := &rel.Project{Span: at, Input: arm.node}
		var inputs []rel.ColID
		for position, c := range shape {
			item := b.define(c.name, b.counterpart(arm, c, position, at))
			project.Items = append(project.Items, item)
			inputs = append(inputs, item.ID)
		}
		union.Arms = append(union.Arms, project)
		union.Inputs = append(union.Inputs, inputs)
	}
	for i, c := range shape {
		shape[i].id = b.newColumn(c.name, b.out.Columns[c.id].Type, c.rest)
		union.Cols = append(union.Cols, shape[i].id)
	}
	def.Input, def.Cols, def.End = union, union.Cols, b.nextID()
	put(&b.viewShapes, def, shape)
	return def
}

// counterpart gives what one definition has for a column of the view: its column of
// that name and, as a guess, the one that a star would put in that position.
func (b *binder) counterpart(arm *scope, c column, position int, at rel.Span) rel.Expr {
	var choices []column
	for i, other := range arm.cols {
		if other.name == c.name || !c.unlisted && (i == position || other.rest || c.rest && i > position) {
			choices = append(choices, other)
		}
	}
	switch {
	case len(choices) == 0:
		return null(at)
	case len(choices) == 1 && choices[0].name == c.name:
		return ref(at, choices[0].id)
	}
	return anyOf(at, b.outputsOf(at, choices))
}

// inPlaceOf notes that the columns of a second definition of a view may be read, by a star, as those of the first.
func (b *binder) inPlaceOf(first *catalog.Table, w *rel.Write) {
	if first == nil || first.View == nil || first.File == b.site.file.Name || b.Migration {
		return
	}
	also := rel.Also{Table: first.Name, Guessed: true}
	for i, c := range w.Columns[:min(len(w.Columns), len(first.Columns))] {
		if name := first.Columns[i].Name; name != c.Name {
			also.Columns = append(also.Columns, rel.AlsoColumn{From: c.Name, To: name})
		}
	}
	if also.Columns != nil {
		w.Also = append(w.Also, also)
	}
}
