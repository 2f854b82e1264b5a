package pyeval

import (
	"cmp"
	"slices"
	"strings"
)

// This file sorts lists.

// sorted orders a list by a key, which may be nil. If the order cannot be told, any item may be anywhere.
func (e *Evaluator) sorted(list, key *Value, call *Call) *Value {
	keys := map[*Value]*Value{}
	for _, item := range list.Items {
		keys[item] = item
		if key != nil && !key.Is(None) {
			keys[item] = e.Invoke(key, call, item.One())
		}
	}
	direction := 1
	if descending, _ := e.Truth(cmp.Or(call.Named.Get("reverse"), NewBool(false))); descending {
		direction = -1
	}
	isSure := true
	items := slices.SortedStableFunc(slices.Values(list.Items), func(a, b *Value) int {
		order, known := e.compareKeys(keys[a], keys[b])
		isSure = isSure && known
		return direction * order
	})
	if !isSure {
		return NewList(shuffled(list.Items)...)
	}
	return NewList(items...)
}

// compareKeys orders two constants, or two tuples by the first items in which they differ.
func (e *Evaluator) compareKeys(a, b *Value) (order int, known bool) {
	e.Enter()
	defer e.Leave()
	if isFixed(a) && isFixed(b) {
		return e.compare(a, b), true
	}
	if !a.IsCounted() || !b.IsCounted() {
		return 0, false
	}
	for i := range min(len(a.Items), len(b.Items)) {
		if order, known = e.compareKeys(a.Items[i], b.Items[i]); order != 0 || !known {
			return order, known
		}
	}
	return cmp.Compare(len(a.Items), len(b.Items)), true
}

func (e *Evaluator) extreme(items []*Value, greatest bool, key *Value, call *Call) *Value {
	if greatest {
		return e.sorted(NewList(items...), key, call).item(-1)
	}
	return e.sorted(NewList(items...), key, call).item(0)
}

// sortedWith orders a list by a function that says whether one item comes before another.
func (e *Evaluator) sortedWith(list, isBefore *Value, call *Call) *Value {
	isSure := list.IsCounted()
	items := slices.SortedStableFunc(slices.Values(list.Items), func(a, b *Value) int {
		before, known := e.Truth(e.Invoke(isBefore, call, a, b))
		isSure = isSure && known
		if before {
			return -1
		}
		return 1
	})
	if !isSure {
		items = shuffled(items)
	}
	return NewList(items...)
}

// sortedByOrdering is Scala's sorted. Of its orderings, only the usual one and the reverse of that are known.
func (e *Evaluator) sortedByOrdering(list, ordering *Value, call *Call) *Value {
	switch {
	case ordering == nil:
		return e.sorted(list, nil, call)
	case strings.HasPrefix(ordering.Name, "Ordering") && strings.HasSuffix(ordering.Name, ".reverse") && !strings.Contains(ordering.Name, "by"):
		return reversed(e.sorted(list, nil, call))
	}
	return NewList(shuffled(list.Items)...)
}
