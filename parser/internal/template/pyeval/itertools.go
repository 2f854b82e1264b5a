package pyeval

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
)

// itertool calls one of the functions of Python's itertools that need to know where each item is, or returns nil.
func (e *Evaluator) itertool(call *Call) *Value {
	list := NewList(e.argumentItems(call, 0)...)
	switch call.Method {
	case "starmap":
		return e.mapped(e.argumentItems(call, 1), func(row *Value) *Value { return e.Invoke(call.Args[0], call, e.Spread(row, call.Span)...) })
	case "takewhile", "dropwhile":
		holds := func(item *Value) rundate.Test { return e.Test(e.Invoke(call.Args[0], call, item)) }
		return e.whileHolds(NewList(e.argumentItems(call, 1)...), holds, call.Method == "takewhile")
	case "filterfalse":
		return e.kept(NewList(e.argumentItems(call, 1)...), func(item *Value) rundate.Test { return e.Test(e.Invoke(call.Args[0], call, item)).Not() })
	case "islice":
		none := &Value{Kind: None}
		if len(call.Args) == 2 {
			return e.slice(list, none, call.Args[1], call.Site())
		}
		return e.stepped(list, [3]*Value{cmp.Or(call.Arg(1), none), cmp.Or(call.Arg(2), none), cmp.Or(call.Arg(3), none)}, call.Site())
	case "pairwise":
		return e.zipped([]*Value{list, e.slice(list, NewInt(1), &Value{Kind: None}, call.Site())}, call.Span)
	case "batched":
		return windows(list, call.Arg(1), false)
	case "accumulate":
		return e.scanned(call.Named.Get("initial"), list, func(total, item *Value) *Value {
			if function := call.Arg(1, "func"); function != nil {
				return e.Invoke(function, call, total, item)
			}
			return e.Binary("+", total, item, call.Site())
		})
	case "zip_longest":
		return e.zipped(e.padded(call.Args, cmp.Or(call.Named.Get("fillvalue"), &Value{Kind: None}), call), call.Span)
	case "groupby":
		return e.runsOf(list, call.Arg(1, "key"), call)
	}
	return nil
}

// scanned lists each total of a fold, or returns nil if the items cannot be counted. start may be nil.
func (e *Evaluator) scanned(start, list *Value, step func(total, item *Value) *Value) *Value {
	if !list.IsCounted() {
		return nil
	}
	totals := NewList()
	last := e.folded(start, list.Items, func(total, item *Value) *Value {
		totals.Items = append(totals.Items, total)
		return step(total, item)
	})
	if last != nil {
		totals.Items = append(totals.Items, last)
	}
	return totals
}

// padded makes some lists as long as the longest.
func (e *Evaluator) padded(arguments []*Value, filler *Value, call *Call) []*Value {
	lists, longest := make([]*Value, len(arguments)), 0
	for i, argument := range arguments {
		lists[i] = NewList(e.Spread(argument, call.Span)...)
		longest = max(longest, len(lists[i].Items))
	}
	for i, list := range lists {
		lists[i] = list.With(NewList(slices.Repeat([]*Value{filler}, longest-len(list.Items))...))
	}
	return lists
}

// runsOf pairs each run of items that have one key with that key, or returns nil if they cannot be told. key may be nil.
func (e *Evaluator) runsOf(list, key *Value, call *Call) *Value {
	runs := NewList()
	for _, item := range list.Items {
		own := item
		if key != nil {
			own = e.Invoke(key, call, item)
		}
		if !isFixed(own) || item.Has(Many) {
			return nil
		}
		if last := runs.item(-1); last != nil && Same(last.Items[0], own) {
			last.Items[1].Items = append(last.Items[1].Items, item)
		} else {
			runs.Items = append(runs.Items, NewList(own, NewList(item)))
		}
	}
	return runs
}

// counter is collections.Counter, or nil if its items are not known.
func (e *Evaluator) counter(call *Call) *Value {
	if call.Arg(0).Is(Dict) || len(call.Named.Keys) > 0 {
		return nil
	}
	counts := e.grouped(NewList(e.argumentItems(call, 0)...), func(item *Value) *Value { return item }, call)
	if counts == nil {
		return nil
	}
	for i, group := range counts.Items {
		counts.Items[i] = cmp.Or(e.lengthOf(group, call), &Value{})
	}
	e.factories[counts] = NewFunction(func(*Call) *Value { return NewInt(0) })
	return counts
}

// product is that of itertools, or nil if the number of its lists is not known.
func (e *Evaluator) product(call *Call) *Value {
	times, known := cmp.Or(call.Named.Get("repeat"), NewInt(1)).AsInt()
	if !known {
		return nil
	}
	rows := NewList(NewList())
	for i := range times * len(call.Args) {
		e.step()
		longer, items := NewList(), e.argumentItems(call, i%len(call.Args))
		if len(rows.Items)*len(items) > mostItems {
			return overlongRange()
		}
		for _, row := range rows.Items {
			for _, item := range items {
				e.step()
				longer.Items = append(longer.Items, row.With(NewList(item.One())).WithTraits(item.Traits&Many))
			}
		}
		rows = longer
	}
	return rows
}

// selections lists the ways to take some of the items: in their own order, or in any. It returns nil unless size is known.
func (e *Evaluator) selections(items []*Value, size *Value, inAnyOrder bool) *Value {
	count, known := size.AsInt()
	if !known || count < 0 {
		return nil
	}
	if count == 0 {
		return NewList(NewList())
	}
	e.Enter()
	defer e.Leave()
	rows := NewList()
	for i, item := range items {
		others := items[i+1:]
		if item.Has(Many) { // it may be taken again
			others = items[i:]
		}
		if inAnyOrder {
			others = slices.Concat(items[:i], others)
		}
		for _, rest := range e.selections(others, NewInt(count-1), inAnyOrder).Items {
			e.step()
			rows.Items = append(rows.Items, NewList(item.One()).With(rest).WithTraits((item.Traits|rest.Traits)&Many))
		}
	}
	return rows
}
