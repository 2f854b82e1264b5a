package binder

import (
	"slices"
	"strconv"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

func (b *binder) lateralView(input *scope, view *ast.LateralView, outer *env) *scope {
	node, cols := b.generate(view.Call, view.Alias, outer.enter(input))
	node.Input, node.Outer = input.node, node.Outer || view.Outer
	return &scope{node: node, cols: slices.Concat(input.cols, cols)}
}

func (b *binder) tableFunction(input *scope, table *ast.TableFunction, outer *env) *scope {
	if rows := b.routineTable(input, table, outer); rows != nil {
		return rows
	}
	var node *rel.Generate
	var cols []column
	switch {
	case b.site.dialect.Binding.ValueTables && b.meaning(table.Call).Is.Output == function.ZippedLists && len(table.Call.Args) == 1:
		node, cols = b.elementRows(table, outer.enter(input))
	case b.site.dialect.Grammar.Standard:
		node, cols = b.functionRows(table, outer.enter(input))
	default:
		node, cols = b.generate(table.Call, table.Alias, outer.enter(input))
		if _, defined := b.functionFor(table.Call); !defined {
			b.noteUndefined(node.Call, true)
		}
		b.noteTableFunction(node.Call)
	}
	node.Input = input.node
	for i, path := range table.Paths {
		if i < len(node.Columns) && path != "" {
			node.Columns[i].Expr = rel.NewCall(node.Span, function.JSONExtract, node.Call.Args[0], text(node.Span, path))
		}
	}
	return &scope{node: node, cols: slices.Concat(input.cols, cols)}
}

// generate binds a call that makes rows. The caller sets the node's Input.
func (b *binder) generate(x *ast.Call, alias ast.Alias, e *env) (*rel.Generate, []column) {
	c := b.resolveCall(x)
	b.bindArguments(c, x, e)
	node := &rel.Generate{Span: x.Span, Call: c, Outer: c.Def.Has(function.Outer), Multiplies: c.Def.Output != function.Tuple}
	values := b.generated(c, len(alias.Columns))
	if len(alias.Columns) > 0 {
		values = b.nameGenerated(values, alias.Columns, node.Call)
	}
	return node, b.generatedColumnsOf(node, values, &qualifier{name: alias.Name.Name, given: alias.Name.Span})
}

// generatedColumnsOf gives a node a column for each of some values.
func (b *binder) generatedColumnsOf(node *rel.Generate, values []output, from *qualifier) []column {
	cols := make([]column, len(values))
	for i, out := range values {
		id := b.newColumn(out.name, b.typeOf(out.expr), out.rest)
		node.Columns = append(node.Columns, rel.Projection{Span: node.Span, ID: id, Expr: out.expr})
		cols[i] = b.columnFor(id, from)
	}
	return cols
}

func (b *binder) nameGenerated(values []output, names []ast.Ident, c *rel.Call) []output {
	named := namedTargets(names)
	exact := len(values) == len(names) && !slices.ContainsFunc(values, isRest)
	for i := range named {
		named[i].expr = c
		if exact {
			named[i].expr = values[i].expr
		}
	}
	return named
}

// generated describes the columns that a generator gives. named is how many
// names were given for them, which tells a map from an array of unknown type.
func (b *binder) generated(c *rel.Call, named int) []output {
	at, gives := c.Span, c.Def.Output
	switch {
	case gives == function.NoColumns:
		return nil
	case len(c.Args) == 0:
	case gives == function.Flattened:
		return b.flattened(c)
	case gives == function.NumberedParts:
		position := rel.NewCall(at, function.ElementPosition, c.Args...)
		return []output{{name: "seq", expr: rel.NewCall(at, function.HiddenColumn)}, {name: "index", expr: position}, {name: "value", expr: c}}
	case gives == function.Elements, gives == function.ZippedLists && len(c.Args) == 1:
		return b.exploded(c.Args[0], named == 2)
	case gives == function.NumberedElements:
		position := output{name: "pos", expr: rel.NewCall(at, function.ElementPosition, c.Args[0])}
		return append([]output{position}, b.exploded(c.Args[0], named == 3)...)
	case gives == function.VariantEntries:
		return []output{{name: "pos", expr: c}, {name: "key", expr: c}, {name: "value", expr: b.element(c.Args[0])}}
	case gives == function.Fields:
		return b.fieldsOf(at, b.element(c.Args[0]))
	case gives == function.ListValues, gives == function.SpreadLists:
		return b.unnested(c, named)
	case gives == function.Entries:
		return b.exploded(c.Args[0], true)
	case gives == function.Items:
		return []output{{name: "value", expr: b.element(c.Args[0])}}
	case gives == function.OneValue:
		return []output{{name: c.Name, expr: c}}
	case gives == function.Sequence:
		return []output{{name: "id", expr: c}}
	case gives == function.Tuple:
		return tuple(c)
	case gives == function.Stacked:
		if list := stacked(c); list != nil {
			return list
		}
	}
	// Any column of an unknown function may come from any argument.
	return []output{{name: catalog.Rest, expr: c, rest: true}}
}

// flattened describes the entries of a document, or the elements of a list, beside the whole that they are in.
func (b *binder) flattened(c *rel.Call) []output {
	at, whole := c.Span, c.Args[0]
	key := rel.NewCall(at, function.MapKey, whole)
	return []output{
		{name: "seq", expr: rel.NewCall(at, function.HiddenColumn)},
		{name: "key", expr: key},
		{name: "path", expr: key},
		{name: "index", expr: rel.NewCall(at, function.ElementPosition, whole)},
		{name: "value", expr: b.element(whole)},
		{name: "this", expr: whole},
	}
}

func (b *binder) exploded(value rel.Expr, isMap bool) []output {
	if isMap || b.typeOf(value).Is("map") {
		return []output{{name: "key", expr: rel.NewCall(value.Range(), function.MapKey, value)}, {name: "value", expr: b.element(value)}}
	}
	return []output{{name: "col", expr: b.element(value)}}
}

func tuple(c *rel.Call) []output {
	var list []output
	for i, key := range c.Args[1:] {
		value := rel.NewCall(c.Span, c.Def, c.Args[0], key)
		value.Rule = c.Rule
		if literal, ok := key.(*rel.Literal); ok && c.Def == function.JSONTuple && literal.Kind == ast.String {
			value = rel.NewCall(c.Span, function.GetJSONObject, c.Args[0], text(literal.Span, keypath.Key(literal.Value).String()))
		}
		list = append(list, output{name: "c" + strconv.Itoa(i), expr: value})
	}
	return list
}

// stacked assigns the arguments of stack(n, ...) to its columns in turn. It returns nil if n is not a constant.
func stacked(c *rel.Call) []output {
	literal, ok := c.Args[0].(*rel.Literal)
	if !ok {
		return nil
	}
	rows, err := strconv.Atoi(literal.Value)
	if err != nil || rows < 1 {
		return nil
	}
	values := c.Args[1:]
	list := make([]output, (len(values)+rows-1)/rows)
	for i := range list {
		column := rel.NewCall(c.Span, function.StackedColumn)
		for j := i; j < len(values); j += len(list) {
			column.Args = append(column.Args, values[j])
		}
		list[i] = output{name: "col" + strconv.Itoa(i), expr: column}
	}
	return list
}

// transform pipes rows through a script, whose every output may come from any input.
func (b *binder) transform(t *ast.Transform, input *scope) *scope {
	node := &rel.Generate{Span: t.Span, Input: input.node, Call: b.noteCall(rel.NewCall(t.Span, function.Script)), Script: true}
	for _, c := range input.cols {
		node.Call.Args = append(node.Call.Args, ref(c.span, c.id))
	}
	defs := t.Columns
	if len(defs) == 0 {
		defs = []ast.ColumnDef{{Name: ast.Ident{Name: "key"}}, {Name: ast.Ident{Name: "value"}}}
	}
	result := &scope{node: node}
	for _, def := range defs {
		id := b.newColumn(def.Name.Name, def.Type, false)
		node.Columns = append(node.Columns, rel.Projection{Span: t.Span, ID: id, Expr: node.Call})
		c := b.columnFor(id, nil)
		c.span = t.Span
		result.cols = append(result.cols, c)
	}
	b.remark(source.Note, t.Span, "opaque-script", "a script cannot be looked into, so each of its outputs is taken to come from all its inputs", "")
	return result
}
