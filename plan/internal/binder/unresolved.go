package binder

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/base/suggest"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// maxHints bounds the suggestions in one statement, each of which searches the whole scope.
const maxHints = 50

func dotted(parts []ast.Ident) string {
	names := make([]string, len(parts))
	for i, part := range parts {
		names[i] = part.Name
	}
	return strings.Join(names, ".")
}

func (b *binder) unknownColumn(name *ast.ColumnRef, e *env) rel.Expr {
	full := dotted(name.Parts)
	if catalog.Unresolved(full) { // the parser has warned of the variable
		return &rel.Unknown{Span: name.Span, Name: full}
	}
	wanted := name.Parts[0].Name
	var prefix []ast.Ident
	for n := 1; n < len(name.Parts); n++ {
		if slices.ContainsFunc(e.scope.cols, func(c column) bool { return c.from.matches(name.Parts[:n]) }) {
			prefix, wanted = name.Parts[:n], name.Parts[n].Name
		}
	}
	var names, tables []string
	var last *qualifier
	for _, c := range e.scope.cols {
		if prefix != nil && !c.from.matches(prefix) {
			continue
		}
		if len(b.out.Missing) < maxHints {
			names = append(names, c.name)
		}
		if c.from != last && c.from != nil && c.from.table != nil {
			tables = append(tables, c.from.table.Name)
		}
		last = c.from
	}
	if b.splicedItems && slices.ContainsFunc(e.scope.cols, func(c column) bool { return c.from == nil || c.from.scan == nil }) {
		return &rel.Unknown{Span: name.Span, Name: full}
	}
	slices.Sort(tables)
	tables = slices.Compact(tables)
	message := fmt.Sprintf("there is no column %q", full)
	if len(name.Parts) > 1 && prefix == nil {
		message = fmt.Sprintf("%q names no table, alias or column here, so %q is unknown", wanted, full)
	} else if len(tables) > 0 {
		message += " in " + strings.Join(tables, " or ")
	}
	b.missing(rel.Missing{Span: name.Span, Tables: tables, Column: wanted}, message, suggest.Hint(wanted, names))
	return &rel.Unknown{Span: name.Span, Name: full}
}

func (b *binder) missing(m rel.Missing, message, help string) {
	if b.site.depth == 0 {
		b.out.Missing = append(b.out.Missing, m)
	}
	b.remark(source.Error, m.Span, source.CodeUnknownColumn, message, help)
}

// missingInTarget reports a column that is written to a table which lacks it.
func (b *binder) missingInTarget(at rel.Span, name string, table *catalog.Table) {
	b.missing(rel.Missing{Span: at, Tables: []string{table.Name}, Column: name},
		fmt.Sprintf("there is no column %q in %s", name, table.Name), suggest.Hint(name, table.ColumnNames()))
}

func (b *binder) unknownField(base rel.Expr, name ast.Ident, of *ast.Type, e *env) rel.Expr {
	missing, whole := rel.Missing{Span: name.Span, Column: "." + name.Name}, base
	for get, ok := base.(*rel.Get); ok; get, ok = base.(*rel.Get) {
		missing.Column, base = string(get.Path)+missing.Column, get.Base
	}
	if root, ok := base.(*rel.ColumnRef); ok {
		missing.Column = b.out.Columns[root.ID].Name + missing.Column
		if i := slices.IndexFunc(e.scope.cols, func(c column) bool { return c.id == root.ID }); i >= 0 {
			if from := e.scope.cols[i].from; from != nil && from.table != nil {
				missing.Tables = []string{from.table.Name}
			}
		}
	}
	names := make([]string, len(of.Fields))
	for i, f := range of.Fields {
		names[i] = f.Name
	}
	missing.Column = strings.TrimPrefix(missing.Column, ".")
	b.missing(missing, fmt.Sprintf("there is no field %q", missing.Column), suggest.Hint(name.Name, names))
	unknown := &rel.Unknown{Span: name.Span, Name: missing.Column}
	if missing.Tables != nil {
		return unknown
	}
	// The struct may have been given other names on its way, by a type that is not followed.
	return &rel.OneOf{Span: name.Span, Choices: []rel.Expr{unknown, rel.NewCall(name.Span, function.RenamedFields, whole)}}
}

func (b *binder) ambiguousColumn(at rel.Span, name string, cols []column) {
	const shown = 6
	var places []string
	for _, c := range cols[:min(len(cols), shown)] {
		places = append(places, relationName(c))
	}
	if len(cols) > shown {
		places = append(places, "others")
	}
	help, all := "qualify the column", "all"
	if slices.ContainsFunc(cols, func(c column) bool { return c.rest }) {
		help += ", or add a CREATE TABLE for these tables"
	} else if b.site.depth == 0 {
		b.out.Clashes = append(b.out.Clashes, rel.Clash{Span: at, Column: name, Relations: places})
	}
	if len(cols) == 2 {
		all = "both"
	}
	b.remark(source.Warning, at, source.CodeAmbiguousColumn,
		fmt.Sprintf("column %q could come from %s; assuming %s", name, strings.Join(places, " or "), all), help)
}

func (b *binder) wrongCount(at rel.Span, what string, want, got int) {
	noun := "columns"
	if want == 1 {
		noun = "column"
	}
	b.remark(source.Error, at, source.CodeColumnCount,
		fmt.Sprintf("%s takes %d %s, but the query gives %d", what, want, noun, got), "")
}
