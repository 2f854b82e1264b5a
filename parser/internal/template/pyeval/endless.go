package pyeval

import "slices"

// endlessRange is the whole numbers from some start, as Iterator.from and itertools.count give them.
type endlessRange struct {
	*Evaluator
	start *Value
	// taken is a List with an item for each number that next has given.
	taken *Value
}

func (*endlessRange) Attribute(*Call) *Value { return nil }

func (r *endlessRange) Method(call *Call) *Value {
	if call.Method == "take" && call.Arg(0).Is(Int) {
		return r.first(call.Args[0].Int)
	}
	return nil
}

// next is not known in a loop whose rounds are not counted, or after one.
func (r *endlessRange) next(call *Call) *Value {
	before := r.Current(r.taken)
	after := r.added(before, r.start)
	r.change(before, after)
	if !after.IsCounted() {
		return unknown(call.Site())
	}
	return NewInt(r.start.Int + len(before.Items))
}

func (r *endlessRange) first(count int) *Value {
	return numberRange(&Call{Args: []*Value{r.start, NewInt(r.start.Int + count)}})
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
