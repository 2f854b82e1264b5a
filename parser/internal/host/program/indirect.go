package program

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/program/interp"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
)

// This file follows the calls that do not name their function.

// handOn looks at the functions among the arguments of a call that is not known. It returns nil unless that is a pool's, and gives their results.
func (r *Reader) handOn(call *pyeval.Call) (result *pyeval.Value) {
	for i, arg := range slices.Concat(call.Args, call.Named.Items) {
		f, isOwn := pyeval.As[*interp.Function](arg)
		if !isOwn {
			continue
		}
		rest := call.Args[min(i+1, len(call.Args)):]
		lists, known := argumentLists(call, rest)
		if !known {
			r.HandOn(f)
		}
		results := pyeval.NewList()
		for _, args := range lists {
			results.Items = append(results.Items, r.Invoke(arg, call, args...))
		}
		switch {
		case !known || r.RowsOf(results) == nil:
		case strings.Contains(call.Method, "map"):
			result = results
		case call.Method == "submit" || call.Method == "apply_async":
			result = pyeval.NewObject(&future{result: results.Items[0]})
		}
	}
	return result
}

// future is work that has been handed to a pool.
type future struct{ result *pyeval.Value }

// Attribute implements pyeval.Object.
func (*future) Attribute(*pyeval.Call) *pyeval.Value { return nil }

// Method implements pyeval.Object.
func (f *future) Method(call *pyeval.Call) *pyeval.Value {
	if call.Method == "result" || call.Method == "get" {
		return f.result
	}
	return nil
}

// argumentLists gives the arguments with which one of the library's runners calls a function. rest are those that follow the function.
func argumentLists(call *pyeval.Call, rest []*pyeval.Value) (lists [][]*pyeval.Value, known bool) {
	switch args := call.Named.Get("args"); {
	case call.Method == "starmap" && len(rest) == 1 && rest[0].IsCounted() && !slices.ContainsFunc(rest[0].Items, isUncounted):
		for _, item := range rest[0].Items {
			lists = append(lists, item.Items)
		}
		return lists, true
	case args.Is(pyeval.List) && call.Named.Get("kwargs") == nil: // Thread, Process, apply_async
		return [][]*pyeval.Value{args.Items}, true
	case len(call.Named.Keys) > 0 || call.Named.Name != "":
	case call.Method == "submit" || call.Method == "to_thread":
		return [][]*pyeval.Value{rest}, true
	case (call.Method == "map" || strings.HasPrefix(call.Method, "imap")) && len(rest) == 1 && rest[0].IsCounted():
		for _, item := range rest[0].Items {
			lists = append(lists, []*pyeval.Value{item})
		}
		return lists, true
	}
	return nil, false
}

func isUncounted(v *pyeval.Value) bool { return !v.IsCounted() }
