package partitions

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// probe is SELECT max(dt) FROM t, perhaps with a filter on partition columns.
type probe struct {
	scan *rel.TableScan
	// column has its result.
	column rel.ColID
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
	return w.probeOf(n.Input, column.ID)
}

// asTopProbe returns nil unless a limit is that of SELECT dt FROM t ORDER BY dt DESC LIMIT 1.
func (w *walker) asTopProbe(n *rel.Limit) *probe {
	count, ok := n.Count.(*rel.Literal)
	outputs := rel.Outputs(n)
	if !ok || count.Value != "1" || n.Offset != nil || n.Sample || len(n.Keys) > 0 || len(outputs) != 1 {
		return nil
	}
	input, id := n.Input, outputs[0]
	if project, ok := input.(*rel.Project); ok {
		_, sources := copies(project.Items)
		if len(sources) != 1 {
			return nil
		}
		input, id = project.Input, sources[0]
	}
	sort, ok := input.(*rel.Sort)
	if !ok || len(sort.Keys) != 1 || !sort.Keys[0].Descending || len(sort.Distribute) > 0 {
		return nil
	}
	key, ok := sort.Keys[0].Expr.(*rel.ColumnRef)
	if !ok {
		return nil
	}
	p, sorted := w.probeOf(sort.Input, id), w.probeOf(sort.Input, key.ID)
	if p == nil || sorted == nil || p.newest.Text != sorted.newest.Text {
		return nil
	}
	p.column = outputs[0]
	return p
}

// probeOf returns nil unless a column is a partition column, and its rows are chosen by partition columns alone.
func (w *walker) probeOf(input rel.Node, column rel.ColID) *probe {
	// read follows the probed column, and then those of the filters, down to the scan.
	p, read := &probe{}, []rel.ColID{column}
	var filter []*term
	step := func(from, to []rel.ColID) {
		filter = w.rename(filter, from, to)
		for i, id := range read {
			if at := slices.Index(from, id); at >= 0 && at < len(to) {
				read[i] = to[at]
			}
		}
	}
	for p.scan == nil {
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
		case *rel.Distinct:
			input = at.Input
		case *rel.Aggregate:
			if len(at.Aggregates)+len(at.Carried) > 0 || at.Grouping != nil {
				return nil
			}
			step(copies(at.Keys))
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
	if slices.ContainsFunc(read, func(id rel.ColID) bool { return w.partitionOf(p.scan, id) == "" }) {
		return nil
	}
	p.newest = datefilter.Leaf(datefilter.Newest, w.partitionOf(p.scan, read[0])).With(w.atScan(p.scan, filter))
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
		if column.Op == datefilter.Column && newest.Op == datefilter.Newest && isNewestOf(newest, table, column.Text) {
			return datefilter.Leaf(datefilter.Newest, column.Text).With(newest.Args[0])
		}
	}
	return test.Replace(func(t *term) *term {
		if t.Op == datefilter.Newest {
			of := "some table"
			if len(t.Args) == 2 {
				of = cmp.Or(t.Args[1].Text, of)
			}
			return datefilter.Leaf(datefilter.Unknown, "the newest partition of "+of)
		}
		return nil
	})
}

// maxPartition is the function by which MaxCompute and its like name a table's newest partition.
const maxPartition = "max_pt"

// newestOf is the newest partition of a table, whatever its column. A table of "" is the one that it is compared with.
func newestOf(table string) *term {
	return datefilter.Leaf(datefilter.Newest, "").With(datefilter.True, datefilter.Leaf(datefilter.Text, table))
}

func isNewestOf(newest *term, table, column string) bool {
	if len(newest.Args) != 2 {
		return false
	}
	named := newest.Args[1].Text
	if newest.Text == "" {
		return named == "" || strings.HasSuffix("."+table, "."+named)
	}
	return newest.Text == column && named == table
}
