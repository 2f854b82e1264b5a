package binder

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// from binds a FROM clause. Without one there is a single empty row.
func (b *binder) from(relation ast.Relation, at rel.Span, outer *env) *scope {
	switch r := b.pathAsFunction(relation, nil, outer).(type) {
	case nil:
		return oneRow(at)
	case *ast.Table:
		return b.tableRef(r, outer)
	case *ast.Derived:
		return b.aliased(b.query(r.Query, outer), r.Alias)
	case *ast.Renamed:
		return b.aliased(b.from(r.Input, at, outer), r.Alias)
	case *ast.Join:
		return b.join(r, outer)
	case *ast.LateralView:
		return b.lateralView(b.from(r.Input, at, outer), r, outer)
	case *ast.TableFunction:
		if r.Files != nil {
			return b.readFiles(r)
		}
		return b.tableFunction(oneRow(at), r, outer)
	case *ast.Sample:
		input := b.from(r.Input, at, outer)
		return input.over(&rel.Limit{Span: r.Span, Input: input.node, Sample: true, Keys: b.exprs(r.Keys, outer.enter(input))})
	case *ast.Pivot:
		return b.pivot(b.from(r.Input, at, outer), r, outer)
	case *ast.Unpivot:
		return b.unpivot(b.from(r.Input, at, outer), r, outer)
	case *ast.MatchRecognize:
		return b.matchRecognize(b.from(r.Input, at, outer), r, outer)
	case *ast.PipeInput:
		return b.pipeInput
	}
	b.fail(relation.Range(), source.CodeUnsupported, "this kind of relation cannot be analysed")
	return nil
}

func oneRow(at rel.Span) *scope {
	return &scope{node: &rel.Values{Span: at, Rows: [][]rel.Expr{nil}}}
}

func (b *binder) tableRef(t *ast.Table, outer *env) *scope {
	from := b.qualifiers.Put(qualifier{name: cmp.Or(t.Alias.Name.Name, t.Name.Name), given: cmp.Or(t.Alias.Name.Span, t.Name.Span)})
	var result *scope
	if entry := outer.findCTE(t.Name); entry != nil && !b.targets[t] {
		b.noteCase(t.Name.Span, entry.syntax.Name.Span)
		result = b.cteRef(entry, t, from)
	} else if passed := b.tableParameter(t, from); passed != nil {
		result = passed
	} else if t.Name.Name == "dual" && t.Name.Database == "" && b.find(t.Name, b.site) == nil {
		return oneRow(t.Span)
	} else {
		from.table = b.table(t.Name)
		if t.TriggerRow {
			from.table = b.firingRows(from.table)
		}
		if t.Changes {
			from.table = withColumns(from.table, b.site.dialect.Binding.ChangeColumns...)
		}
		if t.Alias.Name.Name == "" {
			from.database, from.unaliased = cmp.Or(t.Name.Database, b.site.namespace.Database), t
			if b.site.namespace.Path != "" {
				from.database = catalog.ParseName(from.table.Name).Database
			}
			from.catalog = b.site.namespace.Complete(catalog.Written(t.Name)).Catalog
		}
		result = b.readTable(t.Span, t, from)
	}
	if len(t.Alias.Columns) > 0 {
		return b.aliased(result, t.Alias)
	}
	return result
}

// readTable reads from.table, through its query if it is a view. syntax is nil for an implied read.
func (b *binder) readTable(at rel.Span, syntax *ast.Table, from *qualifier) *scope {
	table := from.table
	b.lookedOutside++
	if table.View != nil && (!table.Temporary || !b.flatViews) {
		if def := b.view(table, at); def != nil {
			return b.referTo(&rel.CTERef{Span: at, Def: def, Syntax: syntax, Routine: b.site.called()}, b.viewShapes[def], from)
		}
	}
	_, inserts := b.out.Syntax.(*ast.Insert) // its star goes by position, which one definition must give
	width := len(table.Columns)
	scan := b.scans.Put(rel.TableScan{Span: at, Table: table, Syntax: syntax, Cols: b.idLists.Take(width + 1)[:width]})
	scan.Guessed, scan.Routine = syntax != nil && syntax.Name.Guessed, b.site.called()
	from.scan = scan
	result := b.scopes.Put(scope{node: scan, cols: b.scratch.take(width)})
	for i := range table.Columns {
		c := &table.Columns[i]
		id := b.newColumn(c.Name, c.Type, false)
		scan.Cols[i], result.cols[i] = id, column{name: c.Name, from: from, id: id, copies: id}
		result.cols[i].unlisted = c.Virtual && slices.Contains(b.site.dialect.Binding.PseudoColumns, c.Name) || c.Rival && inserts
	}
	if table.Open {
		id := b.newColumn(catalog.Rest, nil, true)
		scan.Cols, result.cols = append(scan.Cols, id), append(result.cols, b.columnFor(id, from))
	}
	return result
}

// impliedRead reads a table that the statement does not name in a FROM clause.
func (b *binder) impliedRead(at rel.Span, table *catalog.Table) *scope {
	name := catalog.ParseName(table.Name)
	return b.readTable(at, nil, &qualifier{name: name.Table, database: name.Database, table: table})
}
