package pyeval

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// builtin calls one of Python's own functions, or one of its standard library's. It returns nil for any other.
func (e *Evaluator) builtin(call *Call) *Value {
	module, _, _ := strings.Cut(cmp.Or(call.Library, call.Path), ".")
	first := call.Arg(0)
	switch {
	case module == "re":
		return e.patternFunction(call)
	case call.Library == "itertools.count":
		return e.newEndlessRange(call)
	case call.Library == "io.StringIO" && first == nil:
		return e.newStringBuilder(call)
	case module == "operator":
		return e.operatorFunction(call)
	case module == "json" && call.Method == "loads" && first.Is(String) && isFixed(first):
		return FromJSON(first.Text)
	case (module == "bisect" && strings.HasPrefix(call.Method, "insort") || module == "heapq" && call.Method == "heappush") && first.Is(List) && len(call.Args) > 1:
		e.change(first, e.sorted(e.added(first, call.Args[1]), call.Named.Get("key"), call))
		return &Value{Kind: None}
	case module == "fnmatch" && len(call.Args) == 2:
		return e.wildcardFunction(call)
	case (module == "str" || module == "set" && first.Is(List)) && call.Path != module && first != nil: // str.lower(name)
		return e.Send(call.Send(first, call.Method, call.Args[1:]...))
	case call.Path == "dict.fromkeys" || call.Path == "OrderedDict.fromkeys":
		value := cmp.Or(call.Arg(1), &Value{Kind: None})
		return e.dictOf(e.mapped(e.argumentItems(call, 0), func(key *Value) *Value { return NewList(key, value) }).Items, call.Span)
	case strings.Contains(call.Path, ".") && !slices.Contains([]string{"builtins", "functools", "itertools", "collections", "chain", "modules"}, module):
		return nil
	}
	if result := e.conversion(call); result != nil || first == nil {
		return result
	}
	if module == "itertools" {
		if result := e.itertool(call); result != nil {
			return result
		}
	}
	return cmp.Or(e.overItems(call), e.summary(call), e.numberFunction(call))
}

func (e *Evaluator) argumentItems(call *Call, position int) []*Value {
	if call.Arg(position) == nil {
		return nil
	}
	return e.Spread(call.Arg(position), call.Span)
}

func (e *Evaluator) conversion(call *Call) *Value {
	first := call.Arg(0)
	switch call.Method {
	case "range", "xrange":
		return numberRange(call)
	case "dict", "OrderedDict":
		return e.Updated(e.Updated(&Value{Kind: Dict}, cmp.Or(e.asDict(first, call.Span), noKeywords)), call.Named)
	case "defaultdict":
		dict := e.Updated(e.Updated(&Value{Kind: Dict}, cmp.Or(e.asDict(call.Arg(1), call.Span), noKeywords)), call.Named)
		e.factories[dict] = first
		return dict
	case "Counter":
		return e.counter(call)
	case "ChainMap":
		dict := &Value{Kind: Dict}
		for _, layer := range slices.Backward(call.Args) {
			dict = e.Updated(dict, layer)
		}
		return dict
	case "list", "tuple", "iter", "deque":
		if first.Is(Unknown) || first.Is(File) {
			return first
		}
		return e.born(NewList(e.argumentItems(call, 0)...))
	case "set", "frozenset":
		return e.born(e.distinct(NewList(e.argumentItems(call, 0)...)))
	}
	if first == nil {
		return zeroOf(call)
	}
	switch call.Method {
	case "str", "unicode":
		return NewString(e.Render(first, call.Span))
	case "repr":
		return NewString(e.formatted(first, "!r", call.Span))
	case "int":
		whole, _, _ := strings.Cut(first.Str(), ".")
		if n, err := strconv.Atoi(whole); err == nil && first.Has(Numeric) {
			return NewInt(n)
		}
		if n := e.number(first); n != nil {
			return e.numberValue(n, call.Site())
		}
		return first
	case "float":
		if isFixed(first) {
			return NewString(e.Render(first, call.Span)).WithTraits(Numeric)
		}
	case "bool":
		return tested(e.Test(first), call.Site())
	case "abs":
		if first.Is(Int) {
			return NewInt(max(first.Int, -first.Int))
		}
		return e.operate("unary abs", first, nil, call.Site())
	}
	return nil
}

// zeroOf gives what a type such as int makes without arguments, as for a defaultdict, or nil.
func zeroOf(call *Call) *Value {
	switch {
	case len(call.All()) > 0 || call.Receiver != nil:
	case call.Method == "int":
		return NewInt(0)
	case call.Method == "str":
		return NewString(text.At("", call.Span))
	}
	return nil
}

// overItems calls a function that makes a list of another.
func (e *Evaluator) overItems(call *Call) *Value {
	first := call.Arg(0)
	switch call.Method {
	case "reversed":
		return reversed(NewList(e.argumentItems(call, 0)...))
	case "sorted":
		return e.sorted(NewList(e.argumentItems(call, 0)...), call.Named.Get("key"), call)
	case "zip":
		return e.zipped(call.Args, call.Span)
	case "enumerate":
		return e.numbered(e.argumentItems(call, 0), cmp.Or(call.Arg(1, "start"), NewInt(0)), false)
	case "map":
		rows := e.zipped(call.Args[1:], call.Span)
		if len(call.Args) == 2 {
			return e.mapped(e.argumentItems(call, 1), func(item *Value) *Value { return e.Invoke(first, call, item) })
		} else if rows != nil {
			return e.mapped(rows.Items, func(row *Value) *Value { return e.Invoke(first, call, e.Spread(row, call.Span)...) })
		}
	case "filter":
		return e.kept(NewList(e.argumentItems(call, 1)...), func(item *Value) rundate.Test {
			if first.Is(None) {
				return e.Test(item)
			}
			return e.Test(e.Invoke(first, call, item))
		})
	case "chain":
		if !strings.HasPrefix(call.Library, "airflow") && (call.Library != "" || call.Receiver != nil) {
			return e.flattened(call.Args, call)
		}
	case "from_iterable":
		return e.flattened(e.argumentItems(call, 0), call)
	case "product":
		return e.product(call)
	case "combinations", "permutations":
		return e.selections(e.argumentItems(call, 0), call.Arg(1, "r"), call.Method == "permutations")
	}
	return nil
}

// summary calls a function that makes one value of a list.
func (e *Evaluator) summary(call *Call) *Value {
	first := call.Arg(0)
	switch call.Method {
	case "len":
		return e.lengthOf(first, call)
	case "reduce":
		return e.folded(call.Arg(2), e.argumentItems(call, 1), func(total, item *Value) *Value { return e.Invoke(first, call, total, item) })
	case "sum":
		return e.folded(cmp.Or(call.Arg(1, "start"), NewInt(0)), e.argumentItems(call, 0), func(total, item *Value) *Value {
			return e.Binary("+", total, item, call.Site())
		})
	case "any", "all":
		return e.quantified(e.argumentItems(call, 0), call.Method == "all", call)
	case "min", "max":
		items := call.Args
		if len(items) == 1 {
			items = e.argumentItems(call, 0)
		}
		return e.extreme(items, call.Method == "max", call.Named.Get("key"), call)
	case "next":
		return e.next(first, call)
	}
	return nil
}

// next takes the first item out of an iterator. It returns nil if that cannot be told.
func (e *Evaluator) next(iterator *Value, call *Call) *Value {
	if numbers, ok := As[*endlessRange](iterator); ok {
		return numbers.next(call)
	}
	items := e.Spread(iterator, call.Span)
	if len(items) == 0 {
		return call.Arg(1)
	}
	first := NewList(items...).item(0)
	switch {
	case !iterator.Is(List):
	case first == nil || e.Scope.Repeating() > e.births[e.object(iterator)]:
		e.change(iterator, NewList(shuffled(items)...))
		return nil
	default:
		e.change(iterator, NewList(items[1:]...))
	}
	return first
}

func (e *Evaluator) lengthOf(v *Value, call *Call) *Value {
	switch {
	case v.IsCounted() || v.Is(Dict) && v.Name == "":
		return NewInt(len(v.Items))
	case v.Is(String) && isFixed(v):
		return NewInt(len([]rune(v.Str())))
	case v.Is(Hosted):
		if length := v.Object.Method(call.Send(v, "__len__")); length != nil {
			return length
		}
		if items, known := e.Items(v, call.Span); known {
			return e.lengthOf(NewList(items...), call)
		}
	}
	return nil
}

// numbered pairs items with their positions, which come last if numberLast is true.
func (e *Evaluator) numbered(items []*Value, start *Value, numberLast bool) *Value {
	n, known := start.AsInt()
	list := NewList()
	for _, item := range items {
		known = known && !item.Has(Many)
		pair := NewList(&Value{}, item.One()).WithTraits(item.Traits & Many)
		if known {
			pair.Items[0] = NewInt(n + len(list.Items))
		}
		if numberLast {
			slices.Reverse(pair.Items)
		}
		list.Items = append(list.Items, pair)
	}
	return list
}

func (e *Evaluator) flattened(lists []*Value, call *Call) *Value {
	flat := NewList()
	for _, list := range lists {
		items := e.Spread(list.One(), call.Span)
		if list.Has(Many) {
			items = shuffled(items)
		}
		e.Env.Spend(len(items))
		flat.Items = append(flat.Items, items...)
	}
	return flat
}

func (e *Evaluator) quantified(items []*Value, all bool, call *Call) *Value {
	found := rundate.Decided(false)
	for _, item := range items {
		test := e.Test(item.One())
		if all {
			test = test.Not()
		}
		if item.Has(Many) {
			test = test.And(rundate.Undecided)
		}
		found = found.Or(test)
	}
	if all {
		found = found.Not()
	}
	return tested(found, call.Site())
}

var operatorFunctions = map[string]string{
	"add": "+", "concat": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "pow": "**", "and": "&", "or": "|", "iand": "&", "ior": "|",
	"xor": "^", "eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=",
}

func (e *Evaluator) operatorFunction(call *Call) *Value {
	switch op := operatorFunctions[strings.Trim(call.Method, "_")]; {
	case op != "" && len(call.Args) == 2:
		return e.Binary(op, call.Args[0], call.Args[1], call.Site())
	case call.Method == "itemgetter" && len(call.Args) == 1:
		return NewFunction(func(read *Call) *Value { return e.Item(cmp.Or(read.Arg(0), &Value{}), call) })
	case call.Method == "attrgetter" && len(call.Args) == 1 && isFixed(call.Args[0]):
		return NewFunction(func(read *Call) *Value { return e.Attribute(cmp.Or(read.Arg(0), &Value{}), call.Args[0].Str(), read) })
	case call.Method == "methodcaller" && isFixed(call.Arg(0)):
		return NewFunction(func(inner *Call) *Value {
			sent := inner.Send(cmp.Or(inner.Arg(0), &Value{}), call.Args[0].Str(), call.Args[1:]...)
			sent.Named = call.Named
			return e.Send(sent)
		})
	}
	return nil
}
