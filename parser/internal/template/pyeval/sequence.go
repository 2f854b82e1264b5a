package pyeval

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// This file has the methods that leave a collection as it is. Most are Scala's.

// cut is take, drop and their kin, of a list or a string.
func (e *Evaluator) cut(call *Call) *Value {
	count, none := cmp.Or(call.Arg(0), NewInt(1)), &Value{Kind: None}
	fromEnd := none
	if n, _ := count.AsInt(); n != 0 || !count.Is(Int) {
		fromEnd = e.Binary("*", count, NewInt(-1), call.Site())
	}
	switch call.Method {
	case "take":
		return e.slice(call.Receiver, none, count, call.Site())
	case "drop", "tail":
		return e.slice(call.Receiver, count, none, call.Site())
	case "takeRight":
		return e.slice(call.Receiver, fromEnd, none, call.Site())
	}
	return e.slice(call.Receiver, none, fromEnd, call.Site())
}

// SequenceMethod calls a method of a list, a set, an option or a map that leaves it as it is, or returns nil.
func (e *Evaluator) SequenceMethod(call *Call) *Value {
	v := call.Receiver
	if v.Is(Dict) {
		if result := e.mapMethod(call); result != nil || !e.JVM {
			return result
		}
		result := e.SequenceMethod(call.Send(e.entries(v, call.Span), call.Method, call.Args...))
		if result.Is(List) && keepsMap[call.Method] && !slices.ContainsFunc(result.Items, func(item *Value) bool { return !item.Is(List) || len(item.Items) != 2 }) {
			return e.dictOf(result.Items, call.Span)
		}
		return result
	}
	result := e.withArgument(call)
	if result == nil && e.JVM {
		result = e.withFunction(call)
	}
	if result == nil && e.JVM {
		result = e.withoutArgument(call)
	}
	if result.Has(Optional) && len(result.Items) == 0 {
		return &Value{Kind: None}
	}
	return result
}

var keepsMap = map[string]bool{"map": true, "filter": true, "filterNot": true, "flatMap": true, "collect": true}

func (e *Evaluator) mapMethod(call *Call) *Value {
	v, first := call.Receiver, call.Arg(0)
	switch {
	case slices.Contains([]string{"toMap", "asJava", "asScala", "view", "result"}, call.Method):
		return v
	case call.Method == "keysIterator" || call.Method == "valuesIterator":
		return e.Send(call.Send(v, strings.TrimSuffix(call.Method, "Iterator")))
	case first == nil:
	case call.Method == "removed":
		return e.collectionOperator("-", v, first, call.Site())
	case call.Method == "transform":
		return v.withItems(e.mapMethod(call.Send(v, "forEach", first)).Items)
	case call.Method == "withDefault" || call.Method == "withDefaultValue":
		copied := new(*v)
		e.factories[copied] = first
		if call.Method == "withDefaultValue" {
			e.factories[copied] = NewFunction(func(*Call) *Value { return first })
		}
		return copied
	case call.Method == "filterKeys":
		return e.dictOf(e.kept(e.entries(v, call.Span), func(pair *Value) rundate.Test {
			return e.Test(e.Invoke(first, call, cmp.Or(pair.item(0), pair)))
		}).Items, call.Span)
	case call.Method == "updated" && len(call.Args) == 2:
		return v.With(e.dictOf([]*Value{NewList(call.Args...)}, call.Span))
	case slices.Contains([]string{"contains", "containsKey", "has_key", "isDefinedAt"}, call.Method):
		if v.Name != "" && v.Get(first.Str()) == nil {
			return unknown(call.Site())
		}
		return tested(e.contains(v, first), call.Site())
	case slices.Contains([]string{"getOrElse", "getOrDefault", "getProperty"}, call.Method) || call.Method == "get" && e.Java:
		return e.get(v, "", call, call.Site())
	case call.Method == "get":
		return e.option(e.get(v, "", call, call.Site()))
	case call.Method == "apply":
		return e.subscript(v, first, "", call.Site())
	case call.Method == "++" || call.Method == "--":
		return e.collectionOperator(call.Method, v, first, call.Site())
	case call.Method == "mapValues":
		return v.withItems(e.mapped(v.Items, func(item *Value) *Value { return e.Invoke(first, call, item) }).Items)
	case call.Method == "forEach" || call.Method == "foreachEntry":
		return e.mapped(e.entries(v, call.Span).Items, func(pair *Value) *Value { return e.Invoke(first, call, pair.Items...) })
	}
	return nil
}

// withArgument has the methods that take a value.
func (e *Evaluator) withArgument(call *Call) *Value {
	v, first, c := call.Receiver, call.Arg(0), call.Site()
	if first == nil {
		return nil
	}
	if len(call.Args) > 1 && slices.Contains([]string{"union", "difference", "intersection"}, call.Method) {
		return e.folded(v, call.Args, func(set, other *Value) *Value { return e.Send(call.Send(set, call.Method, other)) })
	}
	switch call.Method {
	case "contains", "__contains__":
		return tested(e.contains(v, first), c)
	case "++", ":++", "union", "concat", "appendedAll":
		return e.collectionOperator("++", v, first, c)
	case ":::", "++:", "prependedAll":
		return e.collectionOperator("++", NewList(e.Spread(first, c.span)...), v, c)
	case ":+", "appended":
		return v.With(NewList(first))
	case "::", "+:", "prepended":
		return NewList(first).With(v)
	case "diff", "difference", "--", "&~":
		return e.kept(v, func(item *Value) rundate.Test { return e.contains(first, item).Not() })
	case "symmetric_difference":
		return e.collectionOperator("^", v, first, c)
	case "isdisjoint":
		return tested(e.Test(e.kept(v, func(item *Value) rundate.Test { return e.contains(first, item) })).Not(), c)
	case "issuperset":
		return e.withArgument(call.Send(NewList(e.Spread(first, c.span)...), "issubset", v))
	case "count":
		if !e.JVM {
			return e.lengthOf(e.kept(v, func(item *Value) rundate.Test { return e.Equal(item, first) }), call)
		}
	case "by":
		return e.stepped(v, [3]*Value{{Kind: None}, {Kind: None}, first}, c)
	case "splitAt":
		return NewList(e.cut(call.Send(v, "take", first)), e.cut(call.Send(v, "drop", first)))
	case "scanLeft":
		return NewFunction(func(second *Call) *Value {
			return e.scanned(first, v, func(total, item *Value) *Value { return e.Invoke(cmp.Or(second.Arg(0), &Value{}), call, total, item) })
		})
	case "intersect", "intersection":
		return e.kept(v, func(item *Value) rundate.Test { return e.contains(first, item) })
	case "issubset", "subsetOf":
		return tested(e.isSubset(v, first), c)
	case "index", "indexOf":
		at := slices.IndexFunc(v.Items, func(item *Value) bool { return e.Equal(item, first) != rundate.Decided(false) })
		if at >= 0 && v.item(at) != nil && e.Equal(v.Items[at], first) == rundate.Decided(true) {
			return NewInt(at)
		}
		if at < 0 && e.JVM {
			return NewInt(-1)
		}
	case "sameElements":
		return tested(e.Equal(v, first), c)
	case "combinations":
		return e.selections(v.Items, first, false)
	case "to":
		return NewList(v.Items...)
	case "take", "drop", "takeRight", "dropRight":
		return e.cut(call)
	case "slice", "subList":
		return e.slice(v, first, cmp.Or(call.Arg(1), &Value{Kind: None}), c)
	case "lazyZip":
		return NewObject(&lazyPairs{Evaluator: e, pairs: e.zipped([]*Value{v, first}, c.span)})
	case "zip":
		return e.zipped([]*Value{v, first}, c.span)
	case "get", "apply":
		return e.subscript(v, first, "", c)
	case "sliding", "grouped":
		return windows(v, first, call.Method == "sliding")
	case "updated":
		if first.Is(Int) && len(call.Args) == 2 && first.Int >= 0 && v.item(first.Int) != nil {
			return NewList(slices.Concat(v.Items[:first.Int], call.Args[1:], v.Items[first.Int+1:])...)
		}
	case "patch":
		if len(call.Args) == 3 {
			rest := e.cut(call.Send(v, "drop", e.Binary("+", first, call.Args[2], c)))
			return e.flattened([]*Value{e.cut(call.Send(v, "take", first)), call.Args[1], rest}, call)
		}
	case "lift":
		return e.option(e.subscript(v, first, "", c))
	case "getOrElse", "orElse":
		return e.orElse(call)
	case "foldLeft", "foldRight", "fold", "/:":
		if len(call.Args) == 2 && v.Has(Optional) { // Either's
			return e.foldEither(call)
		}
		return NewFunction(func(second *Call) *Value { return e.fold(call, first, cmp.Or(second.Arg(0), &Value{})) })
	}
	return nil
}

// windows cuts a list into runs of a size, which overlap if sliding is true. It returns nil if they cannot be told.
func windows(list, size *Value, sliding bool) *Value {
	if !list.IsCounted() || !size.Is(Int) || size.Int < 1 {
		return nil
	}
	runs, step := NewList(), size.Int
	if sliding {
		step = 1
	}
	for at := 0; at < len(list.Items) && (!sliding || at == 0 || at+size.Int <= len(list.Items)); at += step {
		runs.Items = append(runs.Items, NewList(list.Items[at:min(len(list.Items), at+size.Int)]...))
	}
	return runs
}

func (e *Evaluator) orElse(call *Call) *Value {
	v, fallback := call.Receiver, call.Args[0]
	if len(v.Items) == 0 {
		return fallback
	}
	held := v.Items[0].One()
	switch {
	case !v.Items[0].Has(Many) || fallback.Is(Never):
	case e.IsUnknown(held) && call.Method == "getOrElse":
		return e.OrDefault(held, fallback)
	case e.Decide(call.Text):
		return fallback
	}
	if call.Method == "orElse" && !e.Java {
		return some(held)
	}
	return held
}

func (e *Evaluator) foldEither(call *Call) *Value {
	held := call.Receiver.Items
	if len(held) == 0 || held[0].Has(Many) && e.Decide(call.Text) {
		return e.Invoke(call.Args[0], call, &Value{})
	}
	return e.Invoke(call.Args[1], call, held[0].One())
}

func (e *Evaluator) fold(call *Call, start, function *Value) *Value {
	v := call.Receiver
	switch {
	case v.Has(Optional) && call.Method == "fold":
		mapped := e.mapped(v.Items, func(item *Value) *Value { return e.Invoke(function, call, item) })
		return e.orElse(call.Send(mapped, "getOrElse", start))
	case strings.HasSuffix(call.Method, "Right"):
		return e.folded(start, reversed(v).Items, func(total, item *Value) *Value { return e.Invoke(function, call, item, total) })
	}
	return e.folded(start, v.Items, func(total, item *Value) *Value { return e.Invoke(function, call, total, item) })
}

// withFunction has the methods that take a function.
func (e *Evaluator) withFunction(call *Call) *Value {
	v, function := call.Receiver, call.Arg(0)
	if function == nil {
		return nil
	}
	apply := func(item *Value) *Value { return e.Invoke(function, call, item) }
	holds := func(item *Value) rundate.Test { return e.Test(apply(item)) }
	fails := func(item *Value) rundate.Test { return holds(item).Not() }
	switch call.Method {
	case "map", "foreach", "forEach":
		return e.mapped(v.Items, apply).WithTraits(v.Traits & Optional)
	case "collect":
		if function.Is(Dict) {
			return e.flattened(e.mapped(v.Items, func(key *Value) *Value { return e.Send(call.Send(function, "get", key)) }).Items, call)
		}
		if !function.Is(Function) { // a stream's
			return v
		}
		if e.Java {
			return apply(v)
		}
		return e.kept(e.mapped(v.Items, apply), func(item *Value) rundate.Test { return rundate.Decided(!item.Is(Never)) })
	case "flatMap":
		return e.flattened(e.mapped(v.Items, apply).Items, call).WithTraits(v.Traits & Optional)
	case "filter", "withFilter":
		return e.kept(v, holds)
	case "filterNot":
		return e.kept(v, fails)
	case "partition":
		return NewList(e.kept(v, holds), e.kept(v, fails))
	case "find":
		return e.withoutArgument(call.Send(e.kept(v, holds), "headOption"))
	case "count":
		return e.lengthOf(e.kept(v, holds), call)
	case "exists", "forall":
		return e.quantified(e.mapped(v.Items, apply).Items, call.Method == "forall", call)
	case "reduce", "reduceLeft", "reduceRight":
		if e.Java && len(call.Args) > 1 {
			return e.fold(call, function, call.Args[1])
		}
		if e.Java {
			return e.option(e.fold(call, nil, function))
		}
		return e.fold(call, nil, function)
	case "reduceOption":
		return e.option(e.fold(call, nil, function))
	case "groupBy":
		return e.grouped(v, apply, call)
	case "groupMap":
		return e.groupMapped(call)
	case "distinctBy":
		if groups := e.grouped(v, apply, call); groups != nil && v.IsCounted() {
			return e.mapped(groups.Items, func(group *Value) *Value { return group.Items[0] })
		}
	case "takeWhile", "dropWhile":
		return e.whileHolds(v, holds, call.Method == "takeWhile")
	case "span":
		return NewList(e.whileHolds(v, holds, true), e.whileHolds(v, holds, false))
	case "indexWhere":
		before := e.lengthOf(e.whileHolds(v, fails, true), call)
		if before != nil && before.Int == len(v.Items) {
			return NewInt(-1)
		}
		return before
	case "collectFirst":
		return e.withoutArgument(call.Send(e.withFunction(call.Send(v, "collect", function)), "headOption"))
	case "sortBy":
		return e.sorted(v, function, call)
	case "minBy", "maxBy":
		return e.extreme(v.Items, call.Method == "maxBy", function, call)
	case "sortWith":
		return e.sortedWith(v, function, call)
	}
	return nil
}

func (e *Evaluator) grouped(list *Value, keyOf func(item *Value) *Value, call *Call) *Value {
	groups := &Value{Kind: Dict}
	for _, item := range list.Items {
		key := keyOf(item.One())
		if !isFixed(key) {
			return nil
		}
		written := e.keyOf(key, call.Span)
		groups = groups.With(&Value{Keys: []string{written}, Items: []*Value{cmp.Or(groups.Get(written), NewList()).With(NewList(item))}})
	}
	return groups
}

// groupMapped is groupMap, which takes its second function in a call of its own.
func (e *Evaluator) groupMapped(call *Call) *Value {
	groups := e.withFunction(call.Send(call.Receiver, "groupBy", call.Args...))
	if groups == nil {
		return nil
	}
	return NewFunction(func(second *Call) *Value {
		return groups.withItems(e.mapped(groups.Items, func(group *Value) *Value { return e.Send(call.Send(group, "map", second.Args...)) }).Items)
	})
}

// whileHolds gives the items up to the first that fails a test, or else those from it on.
func (e *Evaluator) whileHolds(list *Value, test func(item *Value) rundate.Test, before bool) *Value {
	going := rundate.Decided(true)
	return e.kept(list, func(item *Value) rundate.Test {
		going = going.And(test(item))
		if before {
			return going
		}
		return going.Not()
	})
}

func (e *Evaluator) withoutArgument(call *Call) *Value {
	v := call.Receiver
	if position, err := strconv.Atoi(strings.TrimPrefix(call.Method, "_")); err == nil {
		return v.item(position - 1)
	}
	switch call.Method {
	case "toSeq", "toList", "toArray", "toVector", "toBuffer", "toIterator", "iterator", "toIndexedSeq", "par", "seq", "view", "asScala", "asJava", "stream", "result":
		if len(call.Args) == 0 || e.Java {
			return NewList(v.Items...)
		}
	case "toOption", "toEither", "toTry", "toRight", "right":
		return v
	case "swap":
		if !v.Has(Optional) {
			return reversed(v)
		}
	case "lastOption":
		return e.withoutArgument(call.Send(reversed(v), "headOption"))
	case "toSet":
		return e.distinct(v)
	case "distinct":
		return NewList(e.distinct(v).Items...)
	case "toMap":
		return e.dictOf(v.Items, call.Span)
	case "mkString":
		return e.mkString(call)
	case "head", "get", "getKey", "orNull":
		if len(v.Items) == 1 {
			return v.Items[0].One()
		}
		return v.item(0)
	case "last", "getValue":
		return v.item(-1)
	case "headOption":
		if len(v.Items) <= 1 || v.item(0) != nil {
			return NewList(v.Items[:min(1, len(v.Items))]...).WithTraits(Optional)
		}
	case "tail", "init":
		return e.cut(call)
	case "size", "length":
		return e.lengthOf(v, call)
	case "isEmpty", "isFailure":
		return tested(e.Test(v).Not(), call.Site())
	case "next":
		return e.next(v, call)
	case "nonEmpty", "hasNext", "isDefined", "isPresent", "isSuccess":
		return tested(e.Test(v), call.Site())
	case "reverse", "reverseIterator":
		return reversed(v)
	case "sorted":
		return e.sortedByOrdering(v, call.Arg(0), call)
	case "unzip", "unzip3", "transpose":
		if columns := e.zipped(v.Items, call.Span); v.IsCounted() {
			return columns
		}
	case "flatten":
		return e.flattened(v.Items, call)
	case "zipWithIndex":
		return e.numbered(v.Items, NewInt(0), true)
	case "indices":
		return numberRange(call.Send(nil, "range", cmp.Or(e.lengthOf(v, call), &Value{})))
	case "sum":
		return e.summary(call.Send(nil, "sum", v))
	case "min", "max":
		return e.extreme(v.Items, call.Method == "max", nil, call)
	}
	return nil
}

func (e *Evaluator) mkString(call *Call) *Value {
	if len(call.Args) != 3 {
		return e.join(text.At(call.Arg(0).Str(), call.Span), call.Receiver, call.Span)
	}
	middle := e.join(text.At(call.Args[1].Str(), call.Span), call.Receiver, call.Span)
	if middle == nil {
		return nil
	}
	return e.join(text.Text{}, NewList(call.Args[0], middle, call.Args[2]), call.Span)
}
