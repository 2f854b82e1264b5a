package iql

import "slices"

// index finds a generator's items by the value of its hash keys.
type index struct {
	byKey map[key]Bag
	// unkeyed holds the items whose keys could not be computed. They are always
	// tried, so that the fault is reported unless a guard comes first.
	unkeyed Bag
}

// uncounted is how many items a comprehension gives before it finds out whether they will be too many.
const uncounted = 1 << 18

// comprehension counts a large result before it builds it, so that one past the limit is refused without taking the memory.
func (r *run) comprehension(c *Comprehension) Bag {
	var result Bag
	build := func(most int) bool {
		return r.solve(c, c.plan, func([]Value) bool {
			result = append(result, r.eval(c.Head))
			return len(result) <= most
		})
	}
	if !build(uncounted) {
		result = make(Bag, 0, r.count(c))
		build(maxBagSize)
	}
	return result
}

// count gives the size of a comprehension that has items, and fails if that is past the limit.
// The last generators, if nothing ties them to the others, only multiply it.
func (r *run) count(c *Comprehension) int {
	plan, factor := c.plan, 1
	for len(plan) > 0 && plan[len(plan)-1].Pattern != nil && !Correlated(plan[len(plan)-1].Expr) {
		last := plan[len(plan)-1]
		factor *= len(r.bag(last.Expr).filter(func(item Value) bool { return r.match(last.Pattern, item) }))
		r.checkSize(c, factor)
		plan = plan[:len(plan)-1]
	}
	size := 0
	r.solve(c, plan, func([]Value) bool {
		size += factor
		r.checkSize(c, size)
		return true
	})
	return size
}

// solve calls found for each way to satisfy some steps of a comprehension, with the variables bound, and reports whether it
// got to the end: found returns false to stop. items[i] is the item that the generator plan[i] stands at.
func (r *run) solve(c *Comprehension, plan []planStep, found func(items []Value) bool) bool {
	items := make([]Value, len(plan))
	var from func(i int) bool
	from = func(i int) bool {
		for ; i < len(plan) && plan[i].Pattern == nil; i++ {
			if !r.holds(plan[i].Expr) {
				return true
			}
		}
		if i == len(plan) {
			return found(items)
		}
		step := &plan[i]
		for _, item := range r.candidates(step) {
			r.spend(c, 1)
			items[i] = item
			if r.match(step.Pattern, item) && !from(i+1) {
				return false
			}
		}
		return true
	}
	return from(0)
}

// match binds a pattern's variables. An item of another shape does not match.
func (r *run) match(pattern Expr, item Value) bool {
	if variable, ok := pattern.(*Variable); ok {
		r.clock++
		r.values[variable.Slot], r.boundAt[variable.Slot] = item, r.clock
		return true
	}
	components := pattern.(*TupleOf).Components
	tuple, ok := item.(Tuple)
	if !ok || len(tuple) != len(components) {
		return false
	}
	for i, component := range components {
		if !r.match(component, tuple[i]) {
			return false
		}
	}
	return true
}

// candidates returns the items of a generator that may satisfy its equalities.
// A bag that is gone through only once is not worth an index.
func (r *run) candidates(step *planStep) Bag {
	all, m := r.bag(step.Expr), r.memo(step.Expr)
	if len(step.inner) == 0 || !m.scanned {
		m.scanned = true
		return all
	}
	if m.index == nil {
		m.index = r.buildIndex(step, all)
	}
	k, ok := r.hashKey(step.outer)
	switch {
	case !ok:
		return all
	case len(m.index.unkeyed) > 0:
		return slices.Concat(m.index.byKey[k], m.index.unkeyed)
	}
	return m.index.byKey[k]
}

func (r *run) buildIndex(step *planStep, items Bag) *index {
	built := &index{byKey: make(map[key]Bag, len(items))}
	for _, item := range items {
		if !r.match(step.Pattern, item) {
			continue
		}
		if k, ok := r.hashKey(step.inner); ok {
			built.byKey[k] = append(built.byKey[k], item)
		} else {
			built.unkeyed = append(built.unkeyed, item)
		}
	}
	return built
}

func (r *run) hashKey(exprs []Expr) (k key, ok bool) {
	ok = attempt(func() { k = keyOf(Tuple(r.evalAll(exprs))) })
	return k, ok
}
