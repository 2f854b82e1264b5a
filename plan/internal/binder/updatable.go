package binder

import (
	"fmt"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// storedColumn is a column of a table that holds its rows.
type storedColumn struct{ table, name string }

// writeThrough leads a write to a view on to the tables behind it. Only a column that the view plainly copies can be written.
func (b *binder) writeThrough(w *rel.Write) {
	def := b.view(w.Target, w.Span)
	stored := map[rel.ColID][]storedColumn{}
	if def != nil {
		copiesOf(def.Input, stored, map[*rel.CTE]bool{})
	}
	reached := func(table string) *rel.Also {
		i := slices.IndexFunc(w.Also, func(also rel.Also) bool { return also.Table == table })
		if i < 0 {
			i = len(w.Also)
			w.Also = append(w.Also, rel.Also{Table: table})
		}
		return &w.Also[i]
	}
	for _, c := range b.viewShapes[def] {
		for _, behind := range stored[c.id] {
			if w.Kind == rel.WriteDelete {
				reached(behind.table)
			}
			for _, written := range w.Columns {
				switch {
				case written.Name == c.name:
					also := reached(behind.table)
					also.Columns = append(also.Columns, rel.AlsoColumn{From: c.name, To: behind.name})
				case c.rest && w.Target.Column(written.Name) < 0: // the view is a star over a table without DDL
					also := reached(behind.table)
					also.Columns = append(also.Columns, rel.AlsoColumn{From: written.Name, To: written.Name})
				}
			}
		}
	}
	if len(w.Also) == 0 {
		b.remark(source.Warning, w.Span, "view-write",
			fmt.Sprintf("%s is a view that does not plainly copy these columns; the values are traced to it, and not on to a table", w.Target.Name), "")
	}
}

// copiesOf finds the stored columns that each column of a plan is a plain copy of.
func copiesOf(n rel.Node, stored map[rel.ColID][]storedColumn, entered map[*rel.CTE]bool) {
	for _, input := range rel.Inputs(n) {
		copiesOf(input, stored, entered)
	}
	switch n := n.(type) {
	case *rel.TableScan:
		for i, id := range n.Cols {
			name := catalog.Rest
			if i < len(n.Table.Columns) {
				name = n.Table.Columns[i].Name
			}
			stored[id] = []storedColumn{{table: n.Table.Name, name: name}}
		}
	case *rel.CTERef:
		if !entered[n.Def] && n.Def.Input != nil {
			entered[n.Def] = true
			copiesOf(n.Def.Input, stored, entered)
		}
		for i, id := range n.Def.Cols {
			stored[n.Cols[i]] = stored[id]
		}
	case *rel.SetOp:
		for _, inputs := range n.Inputs {
			for i, id := range inputs {
				stored[n.Cols[i]] = addStored(stored[n.Cols[i]], stored[id])
			}
		}
	case *rel.Project:
		for _, item := range n.Items {
			stored[item.ID] = copiedBy(item.Expr, stored)
		}
	}
}

func copiedBy(e rel.Expr, stored map[rel.ColID][]storedColumn) (list []storedColumn) {
	switch e := e.(type) {
	case *rel.ColumnRef:
		return stored[e.ID]
	case *rel.Member:
		for _, c := range stored[e.Rest] {
			list = append(list, storedColumn{table: c.table, name: e.Name})
		}
	case *rel.OneOf:
		for _, choice := range e.Choices {
			list = addStored(list, copiedBy(choice, stored))
		}
	}
	return list
}

func addStored(list, more []storedColumn) []storedColumn {
	for _, c := range more {
		if !slices.Contains(list, c) {
			list = append(list, c)
		}
	}
	return list
}
