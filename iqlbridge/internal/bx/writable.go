package bx

import "slices"

// Writability says in which of a view's rows a column can be changed.
type Writability string

// The degrees of writability. A column is writable in some rows if branches differ.
const (
	Writable   Writability = "yes"
	InSomeRows Writability = "partly"
	ReadOnly   Writability = "no"
)

// Access is how one view column can be written.
type Access struct {
	Column   *Column
	Writable Writability
	// Writes are the source attributes that take its value.
	Writes []*Column
}

// Access lists the columns of each view, looking through sources that are views.
func (p *Program) Access() []Access {
	var list []Access
	known := map[*Column]Writability{}
	for _, view := range p.Views {
		for _, column := range view.Columns {
			known[column] = writability(view.Root, column, known)
			access := Access{Column: column, Writable: known[column]}
			for _, w := range view.writes {
				access.Writes = append(access.Writes, where(w.attributes(), func(a *Column) bool { return w.from[a] == column })...)
			}
			list = append(list, access)
		}
	}
	return list
}

func writability(n *Node, column *Column, known map[*Column]Writability) Writability {
	if n.fixed(column) != nil {
		// Changing a branch's constant moves the row, which takes a delete and an insert.
		if free := where(column.Table.Key, func(c *Column) bool { return n.fixed(c) == nil }); len(free) > 0 {
			column = free[0]
		}
	}
	switch n.Kind {
	case Check:
		return ReadOnly
	case Update:
		if inSource, isView := known[n.attribute[column]]; isView {
			return inSource
		}
		return Writable
	}
	holders := where(n.Children, func(child *Node) bool { return slices.Contains(child.columns, column) })
	degrees := slices.Compact(each(holders, func(child *Node) Writability { return writability(child, column, known) }))
	if n.Kind == VSplit && slices.Contains(degrees, ReadOnly) {
		return ReadOnly // every part must accept a change
	}
	if len(degrees) == 1 {
		return degrees[0]
	}
	return InSomeRows
}
