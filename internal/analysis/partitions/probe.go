package partitions

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// probe is SELECT max(dt) FROM t, perhaps with a filter on partition columns.
type probe struct {
	scan *rel.TableScan
	// newest holds for the partition that it finds.
	newest *term
	// view is the first reference on the way that leaves the file, or nil.
	view *rel.CTERef
}

// asProbe returns nil for any other aggregate.
func (w *walker) asProbe(n *rel.Aggregate) *probe {
	if len(n.Keys)+len(n.Carried) > 0 || n.Grouping != nil || len(n.Aggregates) != 1 {
		return nil
	}
	call, ok := n.Aggregates[0].Expr.(*rel.Call)
	if !ok || call.Def != function.Max || len(call.Args) != 1 || call.Filter != nil {
		return nil
	}
	column, ok := call.Args[0].(*rel.ColumnRef)
	if !ok {
		return nil
	}
	// read follows the probed column, and then those of the filters, down to the scan.
	p, read := &probe{}, []rel.ColID{column.ID}
	var filter []*term
	step := func(from, to []rel.ColID) {
		filter = w.rename(filter, from, to)
		for i, id := range read {
			if at := slices.Index(from, id); at >= 0 && at < len(to) {
				read[i] = to[at]
			}
		}
	}
	for input := n.Input; p.scan == nil; {
		switch at := input.(type) {
		case *rel.TableScan:
			p.scan = at
		case *rel.Filter:
			if !onlyReads(at.Condition, func(id rel.ColID) bool { read = append(read, id); return true }) {
				return nil
			}
			filter, input = append(filter, w.exactConditions(at.Condition)...), at.Input
		case *rel.Project:
			step(copies(at.Items))
			input = at.Input
		case *rel.CTERef:
			if at.Def.Recursive {
				return nil
			} else if p.view == nil && w.leavesFile(at) {
				p.view = at
			}
			step(at.Cols, at.Def.Cols)
			input = at.Def.Input
		default:
			return nil
		}
	}
	if slices.ContainsFunc(read, func(id rel.ColID) bool { return partitionColumn(p.scan, id) == "" }) {
		return nil
	}
	p.newest = datefilter.Leaf(datefilter.Newest, partitionColumn(p.scan, read[0])).With(w.atScan(p.scan, filter))
	return p
}

// exactConditions gives the conditions of an expression, and adds an Unknown if they may let more rows through than it does.
func (w *walker) exactConditions(e rel.Expr) []*term {
	list := w.conditions(e)
	if len(w.value(e).Conjuncts()) > len(list) {
		list = append(list, datefilter.Leaf(datefilter.Unknown, "a filter that cannot be evaluated"))
	}
	return list
}

// copies lists the items that only rename a column, and those columns.
func copies(items []rel.Projection) (ids, sources []rel.ColID) {
	for _, item := range items {
		if column, ok := item.Expr.(*rel.ColumnRef); ok {
			ids, sources = append(ids, item.ID), append(sources, column.ID)
		}
	}
	return ids, sources
}

// value is what the probe finds. It names the table, so that a test on another table does not take it for that table's newest partition.
func (p *probe) value() *term {
	return p.newest.With(p.newest.Args[0], datefilter.Leaf(datefilter.Text, p.scan.Table.Name))
}

// ownNewest makes dt = (SELECT max(dt) FROM t) a test for t's newest partition. Any other use of a probe cannot be evaluated.
func ownNewest(test *term, table string) *term {
	if !test.Has(datefilter.Newest) {
		return test
	}
	for side, op := range []string{test.Op, datefilter.Mirrored[test.Op]} {
		if op != "=" && op != ">=" && op != ">" {
			continue
		}
		column, newest := test.Args[side], test.Args[1-side]
		if column.Op == datefilter.Column && newest.Op == datefilter.Newest && newest.Text == column.Text && newest.Args[1].Text == table {
			return newest.With(newest.Args[0])
		}
	}
	return test.Replace(func(t *term) *term {
		if t.Op == datefilter.Newest {
			return datefilter.Leaf(datefilter.Unknown, "the newest partition of "+t.Args[1].Text)
		}
		return nil
	})
}
