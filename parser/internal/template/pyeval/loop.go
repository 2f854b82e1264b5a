package pyeval

import (
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
	"github.com/bloodline-sql/bloodline/parser/internal/template/branch"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
)

// mostItems caps the items of a collection that a loop goes through one by one, and the rows of a product, which may have millions.
const mostItems = 4 * branch.MaxRoundsOfLoop

// Items lists what a loop over a value meets, and reports false if that is not known.
func (e *Evaluator) Items(v *Value, span source.Span) ([]*Value, bool) {
	switch v = e.Current(v); {
	case v.Is(Dict) && (v.Name == "" || len(v.Keys) > 0):
		keys := make([]*Value, len(v.Keys))
		for i := range keys {
			keys[i] = e.Key(v, i, span)
		}
		if v.Rows != nil {
			keys = append(keys, &Value{Traits: Many, Rows: v.Rows})
		}
		return keys, true
	case v.Is(Hosted):
		list := e.Current(v.Object.Method((&Call{Span: span}).Send(v, Iterate)))
		if list.Is(List) {
			return list.Items, true
		}
	case v.Is(String) && isFixed(v) && !e.Jinja:
		var letters []*Value
		for at, letter := range v.Text.S {
			letters = append(letters, NewString(v.Text.Slice(at, min(len(v.Text.S), at+len(string(letter))))))
			e.step()
		}
		return letters, true
	case v.Is(None) && (e.JVM || v.Has(Alternative)), v.Is(Never):
		return nil, true
	case v.Is(List):
		return v.Items, true
	}
	return nil, false
}

// Spread is Items, with one item for many if they are not known. In Scala, those of a Map are its pairs.
func (e *Evaluator) Spread(v *Value, span source.Span) []*Value {
	if e.JVM && v.Is(Dict) {
		return e.entries(e.Current(v), span).Items
	}
	if items, known := e.Items(v, span); known {
		return items
	}
	return []*Value{{Traits: Many, Rows: e.RowsOf(v)}}
}

// Each runs body for each of some items, until it reports false. Once the evaluator is OverBudget,
// the rest of a loop that is not important is gone through as one whose items are not known.
func (e *Evaluator) Each(items []*Value, important bool, body func(item *Value, isMany bool) (goesOn bool)) (exhausted bool) {
	if len(items) > mostItems { // such as those of a table of codes
		items = []*Value{{Traits: Many | TooMany, Rows: e.RowsOf(items...)}}
	}
	for i, item := range items {
		e.step()
		isLast := !important && e.OverBudget()
		if isLast {
			item = &Value{Traits: Many, Rows: e.RowsOf(items[i:]...)}
		}
		if item.Has(Many) {
			e.forItem(item, func() { e.Scope.Repeat(func() { body(item.One(), true) }) })
		} else if !body(item, false) {
			return false
		}
		if isLast {
			break
		}
	}
	return true
}

// forItem runs the round of a loop for an item.
func (e *Evaluator) forItem(item *Value, round func()) {
	if item.Has(TooMany) {
		e.Scope.Overlong(round)
	} else {
		round()
	}
}

func (e *Evaluator) comprehension(n *syntax.Node) *Value {
	list := NewList()
	work := func() { e.collect(list, n.Kids[0], n.Kids[1:], false) }
	if e.Program == nil {
		e.Local(work)
	} else {
		e.Program.Nested(work)
	}
	switch {
	case n.Kids[0].Is(syntax.Pair):
		return e.dictOf(list.Items, e.Span(n))
	case n.Has(syntax.Unique):
		return e.distinct(list)
	case list.Has(Optional):
		return list
	}
	return e.born(list)
}

// collect adds to a list the elements that some clauses give. isMany is true if the clauses before them may hold any number of times.
func (e *Evaluator) collect(list *Value, element *syntax.Node, clauses []*syntax.Node, isMany bool) {
	if len(clauses) == 0 {
		item := e.Evaluate(element)
		if isMany {
			item = item.WithTraits(Many)
		}
		list.Items = append(list.Items, item)
		return
	}
	switch clause := clauses[0]; clause.Kind {
	case syntax.For:
		items := e.Evaluate(clause.Kids[1])
		e.Each(e.Spread(items, e.Span(clause)), true, func(item *Value, many bool) bool {
			e.AssignTo(clause.Kids[0], true, item)
			e.collect(list, element, clauses[1:], isMany || many)
			return true
		})
		if e.JVM { // Scala yields what its first generator is, such as an Either, and that one ends last
			list.Traits = list.Traits&^Optional | items.Traits&Optional
		}
	case syntax.If:
		truth, known := e.Truth(e.Evaluate(clause.Kids[0]))
		if !known {
			e.perhaps(func() { e.collect(list, element, clauses[1:], true) })
		} else if truth {
			e.collect(list, element, clauses[1:], isMany)
		}
	default:
		e.Evaluate(clause)
		e.collect(list, element, clauses[1:], isMany)
	}
}

// kept gives the items of a list that pass a test. One that may or may not stands for many.
func (e *Evaluator) kept(list *Value, test func(item *Value) rundate.Test) *Value {
	result := &Value{Kind: List, Traits: list.Traits & (Unique | Optional)}
	for _, item := range list.Items {
		e.step()
		if truth, known := test(item.One()).Truth(); !known {
			result.Items = append(result.Items, item.WithTraits(Many))
		} else if truth {
			result.Items = append(result.Items, item)
		}
	}
	return result
}

// mapped gives the result of a function for each of some items.
func (e *Evaluator) mapped(items []*Value, function func(item *Value) *Value) *Value {
	result := NewList()
	e.Each(items, true, func(item *Value, isMany bool) bool {
		value := function(item)
		if isMany {
			value = value.WithTraits(Many)
		}
		result.Items = append(result.Items, value)
		return true
	})
	return result
}

// folded is reduce and foldLeft. Without a start, the first item is that.
func (e *Evaluator) folded(start *Value, items []*Value, step func(total, item *Value) *Value) *Value {
	total := start
	for _, item := range items {
		if total == nil {
			total = item.One()
			if !item.Has(Many) {
				continue
			}
		}
		if item.Has(Many) {
			e.forItem(item, func() { total = e.foldedOverMany(total, func(total *Value) *Value { return step(total, item.One()) }) })
		} else {
			total = step(total, item)
		}
	}
	return total
}

// foldedOverMany gives the total after any number of steps.
func (e *Evaluator) foldedOverMany(total *Value, step func(total *Value) *Value) *Value {
	if !e.Scope.Accumulates(total) {
		next := step(total)
		if e.Scope.MayBound(next) {
			return &Value{}
		}
		return next
	}
	needsAnother := e.Scope.StartLoop()
	for again := true; again; {
		next := step(total)
		again = needsAnother([]branch.Change[*Value]{{Before: []*Value{total}, After: []*Value{next}}})
		if either, ok := joinData(next, total, true); ok {
			next = either
		}
		total = next
	}
	return total
}

// distinct makes a list into a set.
func (e *Evaluator) distinct(list *Value) *Value {
	set, seen := &Value{Kind: List, Traits: Unique}, map[string]bool{}
	for _, item := range list.Items {
		if isFixed(item) && !item.Has(Many) {
			key := e.Render(item, source.Span{}).S
			if seen[key] {
				continue
			}
			seen[key] = true
		}
		set.Items = append(set.Items, item)
	}
	return set
}
