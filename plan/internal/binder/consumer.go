package binder

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

func (b *binder) bareQuery(st *ast.QueryStatement) {
	w := b.resultWrite(st.Span, rel.WriteQuery, b.query(st.Query, nil))
	if st.User != "" {
		w.Node = catalog.ConsumerName(st.User)
	}
	b.setNewRow(st, w)
	outputs := b.outputs
	if st.Output != nil {
		outputs = []ast.Output{*st.Output}
	}
	if len(outputs) == 0 || w.Target != nil {
		b.write(w)
		return
	}
	for _, output := range outputs {
		saved := *w
		b.writeFiles(&saved, output.Path, output.Layout)
	}
}

// consume binds each name that a consumer reads as a query of its own, whose result is the consumer's node in the graph.
func (b *binder) consume(st *ast.Consume) {
	node := catalog.ConsumerName(st.Name)
	for _, read := range st.Reads {
		table, column := b.splitConsumed(read)
		rows := b.tableRef(&ast.Table{Span: read.Span, Name: table}, nil)
		w := b.resultWrite(read.Span, rel.WriteQuery, rows)
		if column != "" {
			value := b.columnRef(&ast.ColumnRef{Span: read.Span, Parts: []ast.Ident{{Span: read.Span, Name: column}}}, &env{scope: rows})
			values := []rel.Expr{value}
			if _, misnamed := value.(*rel.Unknown); misnamed { // it does read something, which may be any column
				values = append(values, anyOf(read.Span, b.outputsOf(read.Span, rows.visible())))
			} else if path, _ := keypath.Parse(read.Key); read.Key != "" && path != "" {
				values[0] = b.keyOf(value, read.Span, path)
			}
			w.Columns = []rel.WriteColumn{{Span: read.Span, Name: column, From: column, Values: values}}
		}
		w.Node, w.Outside, w.LookbackDays = node, true, st.LookbackDays
		b.write(w)
	}
	if st.Owner != "" {
		b.out.Owners = append(b.out.Owners, rel.Owned{Table: node, Owner: st.Owner})
	}
}

// splitConsumed tells a table from a column. A name is a table if one is declared so, or if it is too short for a column of one that is not.
func (b *binder) splitConsumed(read ast.ConsumedName) (table ast.TableName, column string) {
	named := func(parts []string) ast.TableName {
		name := catalog.ParseName(strings.Join(parts, "."))
		return ast.TableName{Span: read.Span, Catalog: name.Catalog, Database: name.Database, Name: name.Table}
	}
	last := len(read.Parts) - 1
	whole := named(read.Parts)
	if last == 0 || read.Key == "" && b.find(whole, b.site) != nil {
		return whole, ""
	}
	table, column = named(read.Parts[:last]), read.Parts[last]
	switch {
	case last == 1 && read.Key == "" && b.find(table, b.site) == nil:
		return whole, ""
	case catalog.Unresolved(column): // a wildcard
		return table, ""
	}
	return table, column
}

// keyOf reads a key of a value: a field where the type has fields, and otherwise a key of JSON text.
func (b *binder) keyOf(value rel.Expr, at rel.Span, path keypath.Path) rel.Expr {
	var fields []ast.Ident
	for rest := path; rest != ""; {
		var step keypath.Path
		step, rest = rest.Cut()
		if name, named := step.Name(); named {
			fields = append(fields, ast.Ident{Span: at, Name: strings.ToLower(name)})
		}
	}
	if b.typeOf(value).Is("struct") && !slices.Contains(fields, ast.Ident{Span: at}) {
		return b.fields(value, at, fields, nil)
	}
	return &rel.Get{Span: at, Base: value, Path: path}
}
