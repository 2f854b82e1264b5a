package pyeval

import (
	"slices"

	"github.com/bloodline-sql/bloodline/parser/internal/template/branch"
)

// endlessRange is the whole numbers from some start, as Iterator.from and itertools.count give them.
type endlessRange struct {
	*Evaluator
	start *Value
	// taken is a List with an item for each number that next has given.
	taken *Value
	// functions are those that Scala's map has put each number through.
	functions []*Value
}

func (*endlessRange) Attribute(*Call) *Value { return nil }

func (r *endlessRange) Method(call *Call) *Value {
	switch first := call.Arg(0); {
	case call.Method == "take" && first.Is(Int):
		return r.first(first.Int)
	case call.Method == "map" && first.Is(Function):
		mapped := *r
		mapped.functions = append(slices.Clip(r.functions), first)
		return NewObject(&mapped)
	case call.Method == "takeWhile" && first.Is(Function):
		return r.takeWhile(first, call)
	}
	return nil
}

// through gives what the functions make of a number.
func (r *endlessRange) through(number *Value) *Value {
	for _, function := range r.functions {
		number = r.Invoke(function, &Call{}, number)
	}
	return number
}

// takeWhile returns nil if it cannot be told where the items end.
func (r *endlessRange) takeWhile(test *Value, call *Call) *Value {
	list := NewList()
	for i := range branch.MaxRoundsOfLoop {
		item := r.through(NewInt(r.start.Int + i))
		goesOn, known := r.Test(r.Invoke(test, call, item)).Truth()
		if !known {
			return nil
		}
		if !goesOn {
			return list
		}
		list.Items = append(list.Items, item)
	}
	return overlongRange()
}

// next is not known in a loop whose rounds are not counted, or after one.
func (r *endlessRange) next(call *Call) *Value {
	before := r.Current(r.taken)
	after := r.added(before, r.start)
	r.change(before, after)
	if !after.IsCounted() {
		return unknown(call.Site())
	}
	return r.through(NewInt(r.start.Int + len(before.Items)))
}

func (r *endlessRange) first(count int) *Value {
	numbers := numberRange(&Call{Args: []*Value{r.start, NewInt(r.start.Int + count)}})
	if r.functions == nil {
		return numbers
	}
	return r.mapped(numbers.Items, r.through)
}

// newEndlessRange returns nil unless a call has only a start that is known, or none.
func (e *Evaluator) newEndlessRange(call *Call) *Value {
	start := call.Arg(0, "start")
	if start == nil && len(call.All()) == 0 {
		start = NewInt(0)
	}
	if !start.Is(Int) || len(call.All()) > 1 {
		return nil
	}
	return NewObject(&endlessRange{Evaluator: e, start: start, taken: e.born(NewList())})
}

// cutToLength gives the arguments of zip, with each endless range as long as the longest list.
func cutToLength(arguments []*Value) []*Value {
	longest := slices.MaxFunc(arguments, func(a, b *Value) int { return len(a.Items) - len(b.Items) })
	cut := slices.Clone(arguments)
	for i, argument := range arguments {
		if r, ok := As[*endlessRange](argument); ok && longest.IsCounted() {
			cut[i] = r.first(len(longest.Items))
		}
	}
	return cut
}
