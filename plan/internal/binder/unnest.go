package binder

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// This file binds the functions in FROM of PostgreSQL, Trino and their kin.

// functionRows binds one call, or those of ROWS FROM. The caller sets the node's Input.
func (b *binder) functionRows(table *ast.TableFunction, e *env) (*rel.Generate, []column) {
	names, named := table.Alias.Columns, len(table.Alias.Columns)
	if table.Ordinality {
		named--
	}
	all := rel.NewCall(table.Call.Span, function.RowsFrom)
	var values []output
	for _, x := range append([]*ast.Call{table.Call}, table.More...) {
		c, gives := b.functionColumns(x, names, named, e)
		all.Args, values = append(all.Args, c), append(values, gives...)
	}
	if len(all.Args) == 1 {
		all = all.Args[0].(*rel.Call)
	}
	from := &qualifier{name: cmp.Or(table.Alias.Name.Name, catalog.ParseName(table.Call.Name).Table), given: table.Alias.Name.Span}
	from.scalar = len(values) == 1 && !values[0].rest && !table.Ordinality
	if len(values) == 1 && values[0].name == table.Call.Name {
		values[0].name = from.name
	}
	if table.Ordinality {
		values = append(values, output{name: "ordinality", expr: rel.NewCall(all.Span, function.ElementPosition, all.Args...)})
	}
	if len(names) > 0 && len(names) < len(values) && b.site.dialect.Binding.ShortLists && !slices.ContainsFunc(values, isRest) {
		for i, name := range names {
			values[i].name = name.Name
		}
	} else if len(names) > 0 {
		values = b.nameGenerated(values, names, all)
	}
	node := &rel.Generate{Span: table.Call.Span, Call: all, Outer: all.Def.Has(function.Outer), Multiplies: all.Def.Output != function.Record}
	return node, b.generatedColumnsOf(node, values, from)
}

// functionColumns binds a call in FROM, and describes its columns. named is how many of names are for them.
func (b *binder) functionColumns(x *ast.Call, names []ast.Ident, named int, e *env) (*rel.Call, []output) {
	if c, ok := b.routineCall(x, e).(*rel.Call); ok {
		return c, []output{{name: catalog.Rest, expr: c, rest: true}}
	}
	c := b.resolveCall(x)
	b.bindArguments(c, x, e)
	b.noteUndefined(c, true)
	b.noteTableFunction(c)
	switch gives := c.Def.Output; {
	case (gives == function.Record || gives == function.Records) && len(c.Args) == 1 && named > 0:
		row := c.Args[0]
		if gives == function.Records {
			row = b.element(row)
		}
		var keys []output
		for _, name := range names[:named] {
			key := cmp.Or(b.spelling(name), name.Name)
			keys = append(keys, output{name: name.Name, expr: rel.NewCall(name.Span, function.GetJSONObject, row, text(name.Span, keypath.Key(key).String()))})
		}
		return c, keys
	case c.Def != function.Unknown && c.Def.Class == function.Scalar:
		return c, []output{{name: x.Name, expr: c}}
	}
	return c, b.generated(c, named)
}

// unnested describes the elements of each argument, side by side.
func (b *binder) unnested(c *rel.Call, named int) (values []output) {
	spreads := c.Def.Output == function.SpreadLists
	for _, list := range c.Args {
		of, element := b.typeOf(list), b.element(list)
		switch {
		case spreads && (of.Is("map") || of == nil && len(c.Args) == 1 && named == 2):
			values = append(values, b.exploded(list, true)...)
		case b.typeOf(element).Is("struct") && named != len(c.Args):
			values = append(values, b.fieldsOf(c.Span, element)...)
		case spreads && named <= 0 && b.typeOf(element) == nil: // its elements may be rows, whose fields keep their names
			values = append(values, output{name: catalog.Rest, expr: element, rest: true})
		default:
			values = append(values, output{name: c.Name, expr: element})
		}
	}
	return values
}

// pathAsFunction turns the t.items of FROM t, t.items into the unnest that it stands for. It returns any other relation as it is.
// left is what stands before it in its FROM clause, or nil.
func (b *binder) pathAsFunction(relation ast.Relation, left *scope, outer *env) ast.Relation {
	if !b.readsPathsInFrom() {
		return relation
	}
	table, ok := relation.(*ast.Table)
	if !ok || table.Name.Database == "" {
		return relation
	}
	if left != nil {
		outer = outer.enter(left)
	}
	path := &ast.ColumnRef{Span: table.Name.Span}
	for part := range strings.SplitSeq(catalog.Written(table.Name).String(), ".") {
		path.Parts = append(path.Parts, ast.Ident{Span: path.Span, Name: part})
	}
	// A table of that name wins, so that no read of one is missed.
	if !b.startsPath(path, outer) || b.find(table.Name, b.site) != nil {
		return relation
	}
	name := table.Alias.Name
	name.Name = cmp.Or(name.Name, table.Name.Name)
	unnest := &ast.TableFunction{
		Span: table.Span, Call: &ast.Call{Span: path.Span, Name: "unnest", Args: []ast.Expr{path}},
		Alias: ast.Alias{Name: name, Columns: []ast.Ident{name}}, Ordinality: table.At.Name != "",
	}
	if b.site.dialect.Binding.ValueTables {
		unnest.Alias.Columns, unnest.Ordinality, unnest.Offset = nil, false, table.At
	}
	if unnest.Ordinality {
		unnest.Alias.Columns = append(unnest.Alias.Columns, table.At)
	}
	return unnest
}

func (b *binder) readsPathsInFrom() bool {
	return b.site.dialect.Grammar.PathsInFrom || b.site.dialect.Binding.ValueTables
}

// startsPath reports whether a dotted name starts with a relation or, where there are value tables, with a column that may hold a struct.
func (b *binder) startsPath(path *ast.ColumnRef, e *env) bool {
	if e.knowsRelation(path.Parts[0]) {
		return true
	}
	for ; e != nil && b.site.dialect.Binding.ValueTables; e = e.parent {
		if cols := e.scope.lookup(path.Parts[:1], nil).cols; len(cols) > 0 {
			of := b.out.Columns[cols[0].id].Type
			return of.Complex() || of == nil && cols[0].from == nil
		}
	}
	return false
}

// startsWithPath reports whether a relation is a join that unnests a column of what stands before it.
func (b *binder) startsWithPath(relation ast.Relation, left *scope, outer *env) bool {
	if join, ok := relation.(*ast.Join); ok {
		return b.startsWithPath(join.Left, left, outer) || b.startsWithPath(join.Right, left, outer)
	}
	return b.pathAsFunction(relation, left, outer) != relation
}
