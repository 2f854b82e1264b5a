package binder

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// This file binds the relations whose rows are each one value: an unnested array, SELECT AS STRUCT and SELECT AS VALUE.

// elementRows binds UNNEST(list) AS x. The name x is the element, and the fields of a struct are columns too.
// A star gives those fields, or else the element. The caller sets the node's Input.
func (b *binder) elementRows(table *ast.TableFunction, e *env) (*rel.Generate, []column) {
	c := b.resolveCall(table.Call)
	b.bindArguments(c, table.Call, e)
	b.noteTableFunction(c)
	node := &rel.Generate{Span: c.Span, Call: c, Multiplies: true}
	element := b.element(c.Args[0])
	from := &qualifier{name: table.Alias.Name.Name, given: table.Alias.Name.Span}
	cols := b.generatedColumnsOf(node, []output{{name: cmp.Or(from.name, "f0_"), expr: element}}, from)
	from.isValue, from.value = true, cols[0].id
	if of := b.typeOf(element); of.Is("struct") || of == nil && mayHoldStructs(c.Args[0]) {
		cols[0].unlisted = true
		cols = append(cols, b.generatedColumnsOf(node, b.fieldsOf(c.Span, element), from)...)
	}
	if table.Offset.Name != "" {
		position := output{name: table.Offset.Name, expr: rel.NewCall(c.Span, function.ElementPosition, c.Args[0])}
		cols = append(cols, b.generatedColumnsOf(node, []output{position}, &qualifier{name: position.name, scalar: true})...)
	}
	return node, cols
}

// mayHoldStructs is false for a list that a function is known to fill with simple values.
func mayHoldStructs(list rel.Expr) bool {
	c, ok := list.(*rel.Call)
	switch {
	case !ok:
		return true
	case c.Def == function.Array:
		return slices.ContainsFunc(c.Args, func(e rel.Expr) bool { _, constant := e.(*rel.Literal); return !constant })
	}
	return c.Def != function.JSONExtract && c.Def.Key != function.Parse && !strings.HasPrefix(c.Name, "generate_")
}

// rowValue says what the rows of a query are, which its first arm decides.
func rowValue(body ast.QueryBody) ast.RowValue {
	switch body := body.(type) {
	case *ast.Query:
		return rowValue(body.Body)
	case *ast.SetOp:
		return rowValue(body.Arms[0])
	case *ast.Select:
		return body.As
	case *ast.Pipe:
		for _, step := range slices.Backward(body.Steps) {
			if step.Kind == ast.PipeSelect {
				return step.Select.As
			}
			if step.Kind != ast.PipeWhere && step.Kind != ast.PipeOrder && step.Kind != ast.PipeDistinct && step.Kind != ast.PipeSetOp {
				return ast.AsColumns
			}
		}
		return rowValue(body.Input)
	}
	return ast.AsColumns
}

// asValue binds a query whose rows are used as values, as within ARRAY(...).
func (b *binder) asValue(q *ast.Query, e *env) *scope {
	rows := b.queryItems(q, e)
	if rowValue(q) != ast.AsStruct {
		return rows
	}
	k := &block{}
	b.addItem(k, q.Span, output{name: "struct", expr: structFrom(q.Span, b.outputsOf(q.Span, rows.visible()))}, 1)
	return b.project(k, q.Span, rows.node)
}

// spreadValue makes columns of the fields of the one value that each row of SELECT AS VALUE is.
func (b *binder) spreadValue(rows *scope, at rel.Span) *scope {
	cols := rows.visible()
	if len(cols) != 1 {
		return rows
	}
	value := ref(cmp.Or(cols[0].span, at), cols[0].id)
	if of := b.typeOf(value); of != nil && !of.Is("struct") {
		rows.isScalar = true
		return rows
	}
	k := &block{}
	for _, field := range b.fieldsOf(value.Span, value) {
		b.addItem(k, value.Span, field, 1)
	}
	return b.project(k, at, rows.node)
}

// relationValue binds a name that starts with a relation's and names none of its columns. It returns nil for any other.
func (b *binder) relationValue(name *ast.ColumnRef, e *env) rel.Expr {
	first := name.Parts[0]
	for level := e; level != nil; level = level.parent {
		if level.block != nil && level.aliases > aliasLateral && !level.inAggregate && level.block.find(first.Name) != nil {
			return nil
		}
		at := slices.IndexFunc(level.scope.cols, func(c column) bool { return c.from != nil && c.from.name == first.Name })
		if at < 0 {
			if len(level.scope.lookup(name.Parts, nil).cols) > 0 {
				return nil
			}
			continue
		}
		switch c := level.scope.cols[at]; {

		case c.from.isValue:
			return b.fields(ref(name.Span, c.from.value), name.Span, name.Parts[1:], e)
		case c.from.scalar:
			return b.fields(ref(name.Span, c.id), name.Span, name.Parts[1:], e)
		case len(name.Parts) > 1:
			return nil
		}
		return b.structOf(name.Span, []ast.Expr{&ast.Star{Span: name.Span, Qualifier: name.Parts}}, e)
	}
	return nil
}

// scriptVariable binds the bare name of a variable where a table without DDL might have a column of that name, which would hide it.
// A value may then be either. A filter takes it for the variable, as scripts are written. It returns nil anywhere else.
func (b *binder) scriptVariable(name *ast.ColumnRef, e *env) rel.Expr {
	first := name.Parts[0]
	isLoopRow := len(name.Parts) > 1 && b.assignmentsOf(ast.LoopRow+first.Name) != nil
	if b.assignmentsOf(first.Name) == nil && !isLoopRow {
		return nil
	}
	mayBeColumn := false
	for level := e; level != nil; level = level.parent {
		if len(level.scope.lookup(name.Parts, nil).cols) > 0 || level.block != nil && level.aliases > aliasLateral && level.block.find(first.Name) != nil {
			return nil
		}
		mayBeColumn = mayBeColumn || len(level.scope.open()) > 0
	}
	value := b.sessionVariable(name, e)
	if value == nil || !mayBeColumn || e.block == nil || isLoopRow {
		return value
	}
	return &rel.OneOf{Span: name.Span, Choices: []rel.Expr{value, b.resolveOr(name, e, null(name.Span))}}
}

// noteShard ties a table to the wildcards that match its name, as if each were a pattern for its folder.
func (b *binder) noteShard(at rel.Span, table *catalog.Table) {
	if !b.site.dialect.Names.Wildcards || table.Temporary || table.View != nil || catalog.IsPath(table.Name) {
		return
	}
	name := catalog.ParseName(table.Name)
	shard := name.Table + "@" + name.Catalog
	if prefix, isWildcard := strings.CutSuffix(name.Table, "*"); isWildcard {
		shard = prefix + "${suffix}"
	} else if catalog.Unresolved(table.Name) { // the graph matches such a name itself
		return
	}
	b.noteStorage(rel.Storage{Span: at, Table: table.Name, Location: "shards://shards/" + name.Database + "/" + shard, Layout: location.Inherited})
}
