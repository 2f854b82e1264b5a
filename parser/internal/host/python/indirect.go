package python

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
)

// This file follows the calls that do not name their function, and those that a function makes of itself.

// handOn looks at the functions among the arguments of a call that is not known.
func (r *Reader) handOn(call *pyeval.Call) {
	for i, arg := range slices.Concat(call.Args, call.Named.Items) {
		f := r.defined[arg]
		if f == nil || !r.withSQL[f.code.At(0)] {
			continue
		}
		rest := call.Args[min(i+1, len(call.Args)):]
		lists, known := argumentLists(call, rest)
		if !known {
			f.handedOn = true
		}
		for _, args := range lists {
			arg.Call(&pyeval.Call{Args: args, Named: merged(), Span: call.Span})
		}
	}
}

// argumentLists gives the arguments with which one of the library's runners calls a function. rest are those that follow the function.
func argumentLists(call *pyeval.Call, rest []*pyeval.Value) (lists [][]*pyeval.Value, known bool) {
	switch args := call.Named.Get("args"); {
	case args.Is(pyeval.List) && call.Named.Get("kwargs") == nil: // Thread, Process, apply_async
		return [][]*pyeval.Value{args.Items}, true
	case len(call.Named.Keys) > 0 || call.Named.Name != "":
	case call.Method == "submit" || call.Method == "to_thread":
		return [][]*pyeval.Value{rest}, true
	case (call.Method == "map" || strings.HasPrefix(call.Method, "imap")) && len(rest) == 1 && rest[0].Is(pyeval.List):
		for _, item := range rest[0].Items {
			lists = append(lists, []*pyeval.Value{item})
		}
		return lists, true
	}
	return nil, false
}

// reenter goes once through a function that calls itself. A number or a date that one call changes says nothing of the next.
func (r *Reader) reenter(f *function, call *pyeval.Call) {
	outer := f.call
	if f.reentered || call == nil || outer == nil || !r.withSQL[f.code.At(0)] {
		return
	}
	before := slices.Concat(outer.Args, outer.Named.Items)
	widened := func(values []*pyeval.Value) []*pyeval.Value {
		values = slices.Clone(values)
		for i, v := range values {
			if r.Scope.MayBound(v) && !slices.ContainsFunc(before, func(old *pyeval.Value) bool { return pyeval.Same(old, v) }) {
				values[i] = &pyeval.Value{}
			}
		}
		return values
	}
	inner, named := *call, *call.Named
	named.Items = widened(named.Items)
	inner.Args, inner.Named = widened(call.Args), &named
	f.reentered = true
	defer func() { f.reentered, f.call = false, outer }()
	r.body(f, &inner)
}
