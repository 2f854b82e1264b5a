package privilege

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/origin"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
	"github.com/bloodline-sql/bloodline/masking/internal/screen"
)

// addEffects adds to a reading what its side effects read, as @p := phone does in a column that nothing uses.
func (c *collector) addEffects(st *rel.Statement, write *rel.Write, walker *origin.Walker, reading *origin.Reading) {
	if st.Calling(function.SideEffect) == nil {
		return
	}
	// Each value that holds an effect is read as if the node that computes it returned it.
	evaluate := func(n rel.Node, e rel.Expr) {
		rel.Contains(e, func(part rel.Expr) bool {
			if call, ok := part.(*rel.Call); ok && call.Def.Has(function.SideEffect) {
				effect := walker.Reading(&rel.Write{Input: n, Columns: []rel.WriteColumn{{Values: []rel.Expr{call}}}})
				reading.Columns, reading.Leaves = append(reading.Columns, effect.Columns...), append(reading.Leaves, effect.Leaves...)
				reading.Rows = append(reading.Rows, effect.Rows...)
			}
			return false
		})
	}
	behindView := map[rel.Node]bool{}
	rel.Walk(write, func(n rel.Node) {
		if ref, ok := n.(*rel.CTERef); ok && c.stopsAt(ref) {
			rel.Walk(&rel.Write{Input: ref.Def.Input}, func(inner rel.Node) { behindView[inner] = true })
		}
	})
	rel.Walk(write, func(n rel.Node) {
		if !behindView[n] {
			walker.Index(n)
		}
	})
	rel.Walk(write, func(n rel.Node) {
		if !behindView[n] {
			rel.EachExpr(n, func(e rel.Expr) { evaluate(n, e) })
		}
	})
}

// addFileNames adds the partition columns that the paths of files spell out, for a call in the statement's own text.
func (c *collector) addFileNames(st *rel.Statement) {
	if !slices.ContainsFunc(st.Calls, func(call rel.NotableCall) bool { return !call.InView && call.Def.Has(function.ShowsFiles) }) {
		return
	}
	for _, scan := range screen.ShownPartitions(st) {
		for _, column := range screen.PartitionColumns(scan.Table) {
			need := c.needs[needKey{table: scan.Table.Name, action: policy.Read}]
			if need == nil { // it lies behind a view
				need = c.add(scan.Table.Name, policy.Read, nil)
			}
			need.Columns[column] |= Returned
		}
	}
}
