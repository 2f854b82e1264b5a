package pyeval

import (
	"slices"
	"strings"
)

// This file merges the values that the branches of a program leave in one variable, whose number would otherwise double at each.

// joinValues gives one value that stands for two, or reports false. crowded is true if their variable has more than mostApart.
func (e *Evaluator) joinValues(a, b *Value, crowded bool) (*Value, bool) {
	if crowded || a.Is(List) && b.Is(List) && (!a.IsCounted() || !b.IsCounted()) && e.object(a) == e.object(b) {
		return e.widen(a, b)
	}
	if e.IsUnknown(a) && e.IsUnknown(b) {
		return e.eitherUnknown(a, b), true
	}
	if either := e.eitherOption(a, b); either != nil {
		return either, true
	}
	if a.Is(List) || a.Is(Dict) {
		return e.joinItems(a, b, joinKindred)
	}
	return joinKindred(a, b)
}

func joinKindred(a, b *Value) (*Value, bool) { return joinData(a, b, false) }

// joinData gives one value for two that hold kindred rows.
func joinData(a, b *Value, forced bool) (*Value, bool) {
	first, firstIsData := As[Data](a)
	second, secondIsData := As[Data](b)
	if !firstIsData || !secondIsData {
		return nil, false
	}
	either := first.Or(second, forced)
	return NewObject(either), either != nil
}

// Renames reports whether a fixed word, such as the name of a table, has taken the place of another that it has not grown from.
func Renames(after, before *Value) bool {
	isWord := func(v *Value) bool {
		return v.Str() != "" && !v.Has(Numeric) && !strings.ContainsAny(v.Str(), " \n") && isFixed(v)
	}
	return isWord(before) && isWord(after) && !strings.Contains(after.Str(), before.Str())
}

// replacesData reports whether a list or a dictionary has another item where an earlier state of it had Data.
func (e *Evaluator) replacesData(after, before *Value) bool {
	if !e.HasRows || e.object(after) != e.object(before) {
		return false
	}
	for i, item := range before.Items[:min(len(before.Items), len(after.Items))] {
		if e.Scope.Accumulates(item) && item.Object != after.Items[i].Object {
			return true
		}
	}
	return false
}

// eitherUnknown gives one value for two of which nothing is known, with the rows of both.
func (e *Evaluator) eitherUnknown(a, b *Value) *Value {
	if a.Is(String) {
		e.noteRows(a.Str(), e.RowsOf(b))
		return a
	}
	if a.Object != nil && a.Object != b.Object { // it cannot be taken for either
		return &Value{Name: a.Name, Outside: a.Outside, Rows: e.RowsOf(a, b)}
	}
	if b.Rows == nil && !b.Is(String) {
		return a
	}
	return e.derived(a, a, b)
}

// mostApart is the number of lists, or of unlike Data, that one variable keeps apart.
const mostApart = 6

// widen gives one value for two of the many that a variable has.
func (e *Evaluator) widen(a, b *Value) (*Value, bool) {
	switch {
	case a.Is(List) && b.Is(List):
		return e.widenLists(a, b), true
	case e.Steps() < leisure:
	case a.Is(Dict) && b.Is(Dict) && slices.Equal(a.Keys, b.Keys):
		return e.joinItems(a, b, e.blur)
	case isPlain(a) && isPlain(b):
		return e.blur(a, b)
	}
	return joinData(a, b, true)
}

// leisure is the number of steps after which the many texts or dictionaries of one variable are no longer told apart.
const leisure = 30_000

// isPlain is true for a number, a date, or a text that has no part of a query in it.
func isPlain(v *Value) bool {
	return v.Is(Unknown) && v.Object == nil || v.Is(Int) || v.Is(Date) || v.Is(String) && !mayBeQuery(v.Str())
}

func mayBeQuery(s string) bool {
	lower := strings.ToLower(s)
	return slices.ContainsFunc(queryWords, func(word string) bool { return strings.Contains(lower, word) })
}

var queryWords = strings.Fields("select from join where insert table")

// blur gives a value that is not known in the place of two plain ones.
func (e *Evaluator) blur(a, b *Value) (*Value, bool) {
	if !isPlain(a) || !isPlain(b) {
		return joinData(a, b, true)
	}
	return &Value{Name: "value", Traits: (a.Traits | b.Traits) & Many, Rows: e.RowsOf(a, b)}, true
}

// joinItems gives one list or dictionary for two states of it, if each pair of items that differ can be joined.
func (e *Evaluator) joinItems(a, b *Value, join func(a, b *Value) (*Value, bool)) (*Value, bool) {
	if a.Kind != b.Kind || len(a.Items) == 0 || len(a.Items) != len(b.Items) || a.Name != b.Name || a.Traits != b.Traits || e.object(a) != e.object(b) || !slices.Equal(a.Keys, b.Keys) {
		return nil, false
	}
	items := slices.Clone(a.Items)
	for i, other := range b.Items {
		if Same(items[i], other) {
			continue
		}
		either, ok := join(items[i], other)
		if !ok {
			return nil, false
		}
		items[i] = either.WithTraits((items[i].Traits | other.Traits) & Many)
	}
	either := a.withItems(items)
	e.firsts[either] = e.object(a)
	return either, true
}

// widenLists gives a list in which each item that only one of two has stands for many.
func (e *Evaluator) widenLists(a, b *Value) *Value {
	e.Env.Spend(len(a.Items) * len(b.Items))
	has := func(list, item *Value) bool {
		return slices.ContainsFunc(list.Items, func(other *Value) bool { return sameBut(Many|TooMany, item, other) })
	}
	either := a.withItems(nil)
	for _, item := range a.Items {
		if !has(b, item) {
			item = item.WithTraits(Many)
		}
		either.Items = append(either.Items, item)
	}
	for _, item := range b.Items {
		if !has(a, item) {
			either.Items = append(either.Items, item.WithTraits(Many))
		}
	}
	e.firsts[either] = e.object(a)
	return either
}
