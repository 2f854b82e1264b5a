package graph

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// AliasSteps lists the steps from a table, or from its columns, to other names for the same data. No statement makes those.
func (g *Graph) AliasSteps(table string, ofColumns bool) (steps []Step) {
	if !ofColumns {
		return g.linkSteps(Node{Table: table}, true)
	}
	t := g.tables.Get(table)
	columns := slices.Concat(t.Columns, g.FormerColumns(table))
	if t.MayHave(catalog.Rest) {
		columns = append(columns, catalog.Rest)
	}
	for _, column := range columns {
		n := Node{Table: table, Column: column}
		steps = append(steps, g.linkSteps(n, true)...)
		steps = append(steps, g.renameSteps(n, true)...)
	}
	slices.SortFunc(steps, Step.Compare)
	return slices.CompactFunc(steps, func(a, b Step) bool { return a.From == b.From && a.To == b.To })
}
