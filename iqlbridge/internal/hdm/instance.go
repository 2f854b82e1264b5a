package hdm

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/iqlbridge/internal/iql"
)

// Instance is a model with its data. It works out each extent once, when it is first needed.
type Instance struct {
	model     *Model
	data      *Data
	Evaluator iql.Evaluator
	extents   map[int]iql.Bag
}

// Instantiate joins a model to its data. With set, no extent holds an item twice.
func (m *Model) Instantiate(data *Data, set bool) *Instance {
	in := &Instance{model: m, data: data, extents: map[int]iql.Bag{}}
	in.Evaluator = iql.Evaluator{
		Set: set, Budget: iql.DefaultBudget,
		Extent: func(id int) iql.Bag { return in.extents[id] },
	}
	return in
}

// Eval evaluates a query that has been bound.
func (in *Instance) Eval(ctx context.Context, query *iql.Query) (iql.Value, error) {
	if err := in.prepare(ctx, referenced(query)); err != nil {
		return nil, err
	}
	return in.Evaluator.Eval(ctx, query)
}

// Extent returns the items of a construct.
func (in *Instance) Extent(ctx context.Context, c *Construct) (iql.Bag, error) {
	err := in.prepare(ctx, []int{c.ID})
	return in.extents[c.ID], err
}

func referenced(query *iql.Query) []int {
	if query == nil {
		return nil
	}
	ids := make([]int, len(query.Refs))
	for i, ref := range query.Refs {
		ids[i] = ref.Construct
	}
	return ids
}

// prepare works out some extents and those that they rest on, oldest first, so
// that the length of a pathway never becomes the depth of a recursion.
func (in *Instance) prepare(ctx context.Context, ids []int) error {
	missing := map[int]bool{}
	for i := 0; i < len(ids); i++ {
		if _, known := in.extents[ids[i]]; !known && !missing[ids[i]] {
			missing[ids[i]] = true
			ids = append(ids, referenced(in.model.Constructs[ids[i]].Query)...)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(missing)) {
		c := in.model.Constructs[id]
		items, err := in.compute(ctx, c)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(items, func(item iql.Value) bool { return !c.fits(item) }); i >= 0 {
			return in.model.errorf(c.Span, iql.CodeType, "an item of %s needs a component for each end, but one is %s",
				spaced(c.Scheme), iql.Brief(items[i]))
		}
		if in.Evaluator.Set {
			items = items.Distinct()
		}
		in.extents[id] = items
	}
	return nil
}

func (c *Construct) fits(item iql.Value) bool {
	if len(c.Ends) == 0 {
		return true
	}
	tuple, ok := item.(iql.Tuple)
	return ok && slices.EqualFunc(c.Ends, tuple, (*Construct).fits)
}

func (in *Instance) compute(ctx context.Context, c *Construct) (iql.Bag, error) {
	if c.Query != nil {
		value, err := in.Evaluator.Eval(ctx, c.Query)
		return iql.AsBag(value), err
	}
	rows, err := in.data.read(ctx, c)
	if err != nil {
		line, column := in.model.File.Position(c.Span.Start)
		return nil, fmt.Errorf("%s:%d:%d: reading %s: %w", in.model.File.Name, line, column, spaced(c.Scheme), err)
	}
	items := make(iql.Bag, len(rows))
	for i, row := range rows {
		items[i] = row
		if len(row) == c.width {
			items[i], _ = c.nest(row)
		} else if len(row) == 1 {
			items[i] = row[0]
		}
	}
	return items, nil
}

// nest makes an item of the first columns of a row: an end that is an edge takes several.
func (c *Construct) nest(row iql.Tuple) (item iql.Value, rest iql.Tuple) {
	if len(c.Ends) == 0 {
		return row[0], row[1:]
	}
	tuple := make(iql.Tuple, len(c.Ends))
	for i, end := range c.Ends {
		tuple[i], row = end.nest(row)
	}
	return tuple, row
}

// columnNames are the columns of a construct's table: value, or one for each end.
func columnNames(scheme iql.Scheme) []string {
	if len(scheme.Ends) == 0 {
		return []string{"value"}
	}
	taken := uniqueNames{}
	names := make([]string, len(scheme.Ends))
	for i, end := range scheme.Ends {
		names[i] = taken.claim(TableName(end))
	}
	return names
}

// uniqueNames hands out names, adding _2, _3 and so on to one that is taken.
type uniqueNames map[string]int

func (u uniqueNames) claim(name string) string {
	claimed := name
	for u[claimed] > 0 {
		u[name]++
		claimed = fmt.Sprintf("%s_%d", name, u[name])
	}
	u[claimed] = 1
	return claimed
}

// Pool is the items of one source construct that lie behind the traced ones.
type Pool struct {
	Construct *Construct
	Items     iql.Bag
}

// Trace follows items of a construct back to the constructs that schemas declare.
// Renames keep a construct's identity and del steps define nothing, so only the
// queries of add steps are on the way.
func (in *Instance) Trace(ctx context.Context, start *Construct, items iql.Bag, mode iql.Mode) ([]Pool, error) {
	if _, err := in.Extent(ctx, start); err != nil {
		return nil, err
	}
	var pools []Pool
	reached := iql.Pools{start.ID: iql.SetOf(items)}
	for _, c := range slices.Backward(in.model.Constructs[:start.ID+1]) {
		switch wanted := reached[c.ID]; {
		case len(wanted) == 0:
		case c.Home == nil || len(referenced(c.Query)) > 0:
			if err := in.Evaluator.Trace(ctx, c.Query, wanted, mode, reached); err != nil {
				return nil, err
			}
		default:
			if found := in.extents[c.ID].Within(wanted); len(found) > 0 {
				pools = append(pools, Pool{Construct: c, Items: found.Sorted()})
			}
		}
	}
	slices.SortFunc(pools, func(a, b Pool) int {
		return strings.Compare(a.Construct.Scheme.String(), b.Construct.Scheme.String())
	})
	return pools, nil
}
