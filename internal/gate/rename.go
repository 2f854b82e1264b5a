package gate

import (
	"fmt"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/governance/tagging"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
)

// rename is a table or column that seems to have a new name, and the edit that gave it.
type rename struct {
	from, to graph.Node
	at       Place
}

// renames finds each column whose place and type a new one has taken, and each table whose columns a new table has.
func (c *comparison) renames() (list []rename) {
	var gone, added []*catalog.Table
	for _, name := range c.tables {
		switch base, head := c.base.graph.Lookup(name), c.head.graph.Lookup(name); {
		case base != nil && head != nil:
			for i := range min(len(base.Columns), len(head.Columns)) {
				was, is := base.Columns[i], head.Columns[i]
				if was.Name != is.Name && head.Column(was.Name) < 0 && base.Column(is.Name) < 0 && was.Type.String() == is.Type.String() {
					list = append(list, rename{from: graph.Node{Table: name, Column: was.Name}, to: graph.Node{Table: name, Column: is.Name}})
				}
			}
		case base != nil:
			gone = append(gone, base)
		case head != nil:
			added = append(added, head)
		}
	}
	for _, was := range gone {
		if i := slices.IndexFunc(added, func(is *catalog.Table) bool { return slices.Equal(was.ColumnNames(), is.ColumnNames()) }); i >= 0 {
			for _, column := range append(was.ColumnNames(), "") {
				list = append(list, rename{from: graph.Node{Table: was.Name, Column: column}, to: graph.Node{Table: added[i].Name, Column: column}})
			}
		}
	}
	for i := range list {
		list[i].at, _ = c.declarationChange(list[i].to)
	}
	return list
}

// orphanedTags gives the declarations that a rename has left behind, moved to the new names.
// The data is the same, so a rename must not be a way past gate.forbid.
func (c *comparison) orphanedTags() (list []tagging.Declaration) {
	renames := c.renamedNames
	if len(renames) == 0 {
		return nil
	}
	covers := func(s *side, d tagging.Declaration, n graph.Node) bool {
		return s.graph.Matches(d.Pattern.Table, n.Table) && (d.Pattern.Name == "") == (n.Column == "") && glob.Match(d.Pattern.Name, n.Column)
	}
	now := declared(c.head, c.head.config)
	for _, d := range declared(c.base, c.base.config) {
		for _, r := range renames {
			if covers(c.base, d, r.from) && !slices.ContainsFunc(now, func(other tagging.Declaration) bool { return other.Tag == d.Tag && covers(c.head, other, r.to) }) {
				moved := tagging.Declaration{Tag: d.Tag, Pattern: glob.Column{Table: r.to.Table, Name: r.to.Column, Path: d.Pattern.Path}}
				moved.At.File, moved.At.Line, moved.Gap = r.at.File, r.at.Line, fmt.Sprintf("what seems to be a rename of %s", r.from)
				list = append(list, moved)
			}
		}
	}
	return list
}

// sameTable gives the name that one side's table has on the other. They differ when a second catalog
// gains or loses a table of that name: sales.orders is then called prod.sales.orders.
func sameTable(table string, from, to *side) string {
	if to.graph.Table(table) != nil {
		return table
	}
	if other := to.graph.Names().Of(from.graph.Names().Identify(table)); to.graph.Table(other) != nil {
		return other
	}
	return table
}
