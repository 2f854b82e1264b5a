package pyeval

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/parser/internal/template/branch"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// A Value never changes, but a list or a dictionary of the script does. From its first change,
// its content is a variable of the Scope, and so follows branches as any other. After
//
//	def widen(options): options["days"] = 90
//	widen(settings)
//
// settings has the new entry too.

// heap remembers what has become of lists and dictionaries.
type heap struct {
	// firsts gives, for the result of each change, the value that its object started as.
	firsts map[*Value]*Value
	// cells gives the variable that holds the content of each object that has changed.
	cells map[*Value]string
	// keys gives the keys of dictionaries that are not strings, by the text that stands for each.
	keys map[string]*Value
	// factories gives the function that makes the missing entries of each defaultdict.
	factories map[*Value]*Value
	// births gives the number of uncounted loops around the making of a list, if there were any.
	births map[*Value]int
	// watchers are told of the changes to some objects.
	watchers map[*Value]func(changed *Value)
}

const cellPrefix = "content" + branch.Instance

// object is the same for all the values of one list or dictionary.
func (h *heap) object(v *Value) *Value { return cmp.Or(h.firsts[v], v) }

// Current gives what a list or a dictionary now holds. Any other value stays as it is.
func (e *Evaluator) Current(v *Value) *Value {
	if len(e.cells) == 0 || !v.Is(List) && !v.Is(Dict) {
		return v
	}
	if cell := e.cells[e.object(v)]; cell != "" {
		now, _ := e.Scope.Get(cell)
		return cmp.Or(now, v)
	}
	return v
}

// Settled is Current at any depth, for code that looks into a value by itself.
func (e *Evaluator) Settled(v *Value) *Value {
	if len(e.cells) == 0 || v == nil {
		return v
	}
	v = e.Current(v)
	var items []*Value
	for i, item := range v.Items {
		if !item.Is(List) && !item.Is(Dict) {
			continue
		}
		e.Enter()
		now := e.Settled(item)
		e.Leave()
		if now != item && items == nil {
			items = slices.Clone(v.Items)
		}
		if now != item {
			items[i] = now
		}
	}
	if items == nil {
		return v
	}
	settled := v.withItems(items)
	e.firsts[settled] = e.object(v)
	return settled
}

// change puts a result in the place of a list or a dictionary.
func (e *Evaluator) change(old, result *Value) {
	object := e.object(old)
	if e.cells[object] == "" {
		e.cells[object] = cellPrefix + e.Number()
		e.Scope.Init(e.cells[object], old)
	}
	if result != object {
		e.firsts[result] = object
	}
	e.Scope.Set(e.cells[object], result)
	if watcher := e.watchers[object]; watcher != nil {
		watcher(result)
	}
}

// Watch has a function told of each change to a new list or dictionary.
func (e *Evaluator) Watch(v *Value, watcher func(changed *Value)) {
	if e.watchers == nil {
		e.watchers = map[*Value]func(*Value){}
	}
	e.watchers[v] = watcher
}

// Item reads the entry of a value that the argument of a call names.
func (e *Evaluator) Item(of *Value, call *Call) *Value {
	return e.subscript(of, cmp.Or(call.Arg(0), &Value{}), "", call.Site())
}

// Exists says when the code that has given a value does not fail.
func (e *Evaluator) Exists(v *Value) rundate.Test {
	if !v.Is(Hosted) {
		return rundate.Undecided
	}
	return e.Test(cmp.Or(v.Object.Method((&Call{}).Send(v, Exists)), &Value{}))
}

// HasEntry says when a dictionary or a DataFrame gives a value for a key.
func (e *Evaluator) HasEntry(dict, key *Value) rundate.Test {
	if _, isData := As[Data](dict); isData && key.Is(String) {
		return e.Exists(e.subscript(dict, key, "", Site{}))
	}
	if !dict.Is(Dict) || dict.Name != "" || !isFixed(key) || e.factories[e.object(dict)] != nil {
		return rundate.Undecided
	}
	return e.contains(dict, key)
}

// SetItem gives that entry the second argument.
func (e *Evaluator) SetItem(of *Value, call *Call) {
	e.assignItem(of, cmp.Or(call.Arg(0), &Value{}), cmp.Or(call.Arg(1), &Value{}), call.Site())
}

// Release notes that code which is not followed has been given a value, and may fill it if it is an empty list or dictionary.
func (e *Evaluator) Release(v *Value) {
	if v.Is(List) && len(v.Items) == 0 {
		e.change(v, NewList(&Value{Traits: Many}))
	} else if v.Is(Dict) && len(v.Items) == 0 && v != noKeywords {
		e.change(v, &Value{Kind: Dict, Name: "more"})
	}
}

// Doubt notes that code which is not followed may have changed the numbers and dates in a list or a dictionary.
func (e *Evaluator) Doubt(v *Value) {
	v = e.Current(v)
	if !v.Is(List) && !v.Is(Dict) || !slices.ContainsFunc(v.Items, e.Scope.MayBound) {
		return
	}
	items := slices.Clone(v.Items)
	for i, item := range items {
		if e.Scope.MayBound(item) {
			items[i] = &Value{Traits: item.Traits & Many}
		}
	}
	e.change(v, v.withItems(items))
}

func (v *Value) withItems(items []*Value) *Value {
	changed := *v
	changed.Items = items
	return &changed
}

// deepCopy gives lists and dictionaries that later changes to those in a value do not reach.
func (e *Evaluator) deepCopy(v *Value) *Value {
	if v = e.Current(v); !v.Is(List) && !v.Is(Dict) {
		return v
	}
	e.Enter()
	defer e.Leave()
	items := make([]*Value, len(v.Items))
	for i, item := range v.Items {
		items[i] = e.deepCopy(item)
	}
	return v.withItems(items)
}

// Local runs work, and then undoes its changes to all but lists and dictionaries.
func (e *Evaluator) Local(work func()) {
	e.Scope.Local(func(name string) bool { return strings.HasPrefix(name, cellPrefix) }, work)
}

// keyOf gives the text that stands for a key of a dictionary.
func (e *Evaluator) keyOf(key *Value, span source.Span) string {
	switch {
	case key.Is(String):
		return key.Text.S
	case strings.HasPrefix(key.Library, "pyspark.sql.types."): // a class, which is no other
		e.keys["\x00"+key.Library] = key
		return "\x00" + key.Library
	case key.Is(Hosted):
		if other := key.Object.Method((&Call{Span: span}).Send(key, AsKey)); other.Is(Unknown) {
			return e.keyOf(other, span)
		}
		for written, known := range e.keys {
			if known.Object == key.Object {
				return written
			}
		}
		written := "\x00" + strconv.Itoa(len(e.keys))
		e.keys[written] = key
		return written
	}
	written := e.Render(key, span).S
	if !key.Is(Unknown) {
		e.keys[written] = key
	}
	return written
}

// Key gives a key of a Dict as a value.
func (e *Evaluator) Key(dict *Value, i int, span source.Span) *Value {
	key := cmp.Or(e.keys[dict.Keys[i]], NewString(text.At(dict.Keys[i], span)))
	return key.WithTraits(dict.Items[i].Traits & Many)
}

// entries lists the pairs of a Dict.
func (e *Evaluator) entries(dict *Value, span source.Span) *Value {
	list := NewList()
	for i, item := range dict.Items {
		list.Items = append(list.Items, NewList(e.Key(dict, i, span).One(), item.One()).WithTraits(item.Traits&Many))
	}
	if dict.Name != "" && len(dict.Items) == 0 || dict.Rows != nil {
		list.Items = append(list.Items, &Value{Traits: Many, Rows: dict.Rows})
	}
	return list
}

// dictOf makes a Dict of a list of pairs.
func (e *Evaluator) dictOf(pairs []*Value, span source.Span) *Value {
	dict, at := &Value{Kind: Dict}, make(map[string]int, len(pairs))
	for _, pair := range pairs {
		if !pair.Is(List) || len(pair.Items) != 2 {
			dict = e.Updated(dict, pair)
			continue
		}
		key, value := e.keyOf(pair.Items[0], span), pair.Items[1].WithTraits(pair.Traits&Many)
		if pair.Has(Many) || !e.Env.IsKnown(key) {
			dict.Name = "more"
		}
		if i, repeated := at[key]; repeated {
			dict.Items[i] = value
		} else {
			at[key] = len(dict.Keys)
			dict.Keys, dict.Items = append(dict.Keys, key), append(dict.Items, value)
		}
	}
	return dict
}

// asDict makes a list of pairs into a Dict, and leaves any other value, which may be nil, as it is.
func (e *Evaluator) asDict(v *Value, span source.Span) *Value {
	if v.Is(List) {
		return e.dictOf(v.Items, span)
	}
	return v
}

// assignItem carries out of[key] = value.
func (e *Evaluator) assignItem(of, key, value *Value, c Site) {
	e.Env.Spend(len(of.Items))
	switch i, isNumber := key.AsInt(); {
	case of.Is(Dict) && e.IsUnknown(key):
		unknown := e.keyOf(key, c.span)
		e.change(of, e.Updated(of, &Value{Kind: Dict, Name: "more", Keys: []string{unknown}, Items: []*Value{value.WithTraits(Many)}}))
	case of.Is(Dict):
		e.change(of, of.With(&Value{Keys: []string{e.keyOf(key, c.span)}, Items: []*Value{value}}))
	case of.Is(List) && isNumber && of.item(i) != nil:
		items := slices.Clone(of.Items)
		items[(i+len(items))%len(items)] = value
		e.change(of, of.withItems(items))
	case of.Is(List):
		e.change(of, NewList(shuffled(append(slices.Clone(of.Items), value))...))
	case of.Is(Hosted):
		of.Object.Method((&Call{Span: c.span, Text: c.text}).Send(of, StoreItem, key, value))
	case of.Is(Unknown) && e.Program != nil:
		e.Program.Intercept((&Call{Span: c.span, Text: c.text}).Send(of, StoreItem, key, value))
	}
}

// shuffled gives the items of a list in which any may be anywhere, or missing.
func shuffled(items []*Value) []*Value {
	list := make([]*Value, len(items))
	for i, item := range items {
		list[i] = item.WithTraits(Many)
	}
	return list
}

// collectionMethod calls a method of a list or a dictionary, or returns nil.
func (e *Evaluator) collectionMethod(call *Call, c Site) *Value {
	v, first := call.Receiver, call.Arg(0)
	path := strings.TrimSuffix(call.Path, "."+call.Method)
	e.Env.Spend(len(v.Items))
	switch method := call.Method; {
	case (method == "copy" || method == "clone") && len(call.All()) == 0:
		return new(*v)
	case v.Is(Dict) && (method == "items" || method == "iteritems" || method == "entrySet"):
		return e.entries(v, call.Span)
	case v.Is(Dict) && (method == "keys" || method == "keySet"):
		keys, known := e.Items(v, call.Span)
		if !known {
			keys = []*Value{{Traits: Many, Rows: v.Rows}}
		}
		return NewList(keys...)
	case method == "values" && v.Name != "" && len(v.Items) == 0:
		return nil
	case method == "values" && v.Rows != nil:
		return NewList(v.Items...).With(NewList(&Value{Traits: Many, Rows: v.Rows}))
	case method == "values":
		return NewList(v.Items...)
	case method == "get" && v.Is(Dict) && first != nil && !e.JVM:
		return e.get(v, path, call, c)
	}
	apply := e.changedList
	if v.Is(Dict) {
		apply = e.changedDict
	}
	changed, result := apply(call, path, c)
	if changed == nil {
		return e.SequenceMethod(call)
	}
	e.change(v, changed)
	return cmp.Or(result, NewString(text.Text{}))
}

// added gives a list with some more items. In a loop whose rounds are not counted, each stands for many.
func (e *Evaluator) added(list *Value, items ...*Value) *Value {
	e.Env.Spend(vars.StepCost * len(items))
	if e.Scope.Repeating() > e.births[e.object(list)] {
		items = shuffled(items)
	}
	result := list.With(NewList(items...))
	if list.Has(Unique) {
		return e.distinct(result)
	}
	return result
}

// collectionOperator applies an operator to lists and sets, or returns nil.
func (e *Evaluator) collectionOperator(op string, left, right *Value, c Site) *Value {
	count, isCount := right.AsInt()
	switch {
	case left.Is(Dict) && e.JVM && op == "+" && right.Is(List):
		return left.With(e.dictOf([]*Value{right}, c.span))
	case left.Is(Dict) && e.JVM && (op == "-" || op == "--"):
		if op == "-" {
			right = NewList(right)
		}
		return e.dictOf(e.kept(e.entries(left, c.span), func(pair *Value) rundate.Test {
			return e.contains(right, cmp.Or(pair.item(0), pair)).Not()
		}).Items, c.span)
	case left.Is(Dict) && op == "++":
		return e.Updated(left, e.asDict(right, c.span))
	case left.Is(String) && op == "*" && right.Is(Int) && !left.Has(Numeric) && e.number(left) == nil:
		e.Env.Spend(max(0, count) * len(left.Str()))
		return NewString(text.At(strings.Repeat(left.Str(), max(0, count)), c.span))
	case !left.Is(List) && (!right.Is(List) || !left.Is(Unknown) || op != "+" && op != "++"):
		return nil
	case op == "*" && isCount:
		e.Env.Spend(vars.StepCost * max(0, count) * len(left.Items))
		return NewList(slices.Repeat(left.Items, max(0, count))...)
	case e.JVM && (op == "+" || op == "-") && !right.Is(List):
		right = NewList(right)
	}
	isSet := left.Has(Unique) || right.Has(Unique)
	switch {
	case op == "+" || op == "++" || op == "|" && isSet || op == "&" && !isSet:
		joined := NewList(slices.Concat(e.Spread(left, c.span), e.Spread(right, c.span))...)
		e.Env.Spend(vars.StepCost * len(joined.Items))
		if left.Has(Unique) {
			return e.distinct(joined)
		}
		return joined
	case op == "^":
		return e.collectionOperator("-", left, right, c).With(e.collectionOperator("-", NewList(e.Spread(right, c.span)...), left, c))
	case op == "&":
		return e.kept(left, func(item *Value) rundate.Test { return e.contains(right, item) })
	case op == "-" || op == "--":
		return e.kept(left, func(item *Value) rundate.Test { return e.contains(right, item).Not() })
	}
	return nil
}

// changedDict gives what a method makes of a dictionary, and what it returns. Either may be nil.
func (e *Evaluator) changedDict(call *Call, path string, c Site) (changed, result *Value) {
	v, first := call.Receiver, call.Arg(0)
	hasKey := first.Is(String) && isFixed(first)
	switch {
	case slices.Contains([]string{"put", "update", "setProperty"}, call.Method) && len(call.Args) == 2:
		return v.With(e.dictOf([]*Value{NewList(call.Args...)}, call.Span)), nil
	case call.Method == "update" || call.Method == "putAll":
		e.Env.Spend(vars.StepCost * len(v.Items))
		return e.Updated(e.Updated(v, e.asDict(cmp.Or(first, call.Named), c.span)), call.Named), nil
	case call.Method == "load" && e.JVM: // of Properties, from a stream that is not followed
		return e.Updated(v, &Value{}), nil
	case call.Method == "clear":
		return &Value{Kind: Dict}, nil
	case (call.Method == "setdefault" || call.Method == "getOrElseUpdate") && hasKey:
		result = cmp.Or(e.get(v, path, call, c), &Value{Name: c.text, Rows: e.UnlistedRows(v)})
		return v.With(&Value{Keys: []string{first.Str()}, Items: []*Value{result}}), result
	case (call.Method == "setdefault" || call.Method == "getOrElseUpdate") && len(call.Args) == 2 && first.Kind != Hosted && !isFixed(first) && e.RowsOf(first) != nil:
		entry := &Value{Kind: Dict, Name: "more", Keys: []string{e.keyOf(first, c.span)}, Items: []*Value{call.Args[1].WithTraits(Many)}}
		return e.Updated(v, entry), entry.Items[0]
	case call.Method == "popitem" && v.Name == "" && len(v.Keys) > 0 && !slices.ContainsFunc(v.Items, isMany):
		at := len(v.Keys) - 1
		if e.isFalse(call.Arg(0, "last")) {
			at = 0
		}
		return v.withoutEntry(at), NewList(e.Key(v, at, c.span), v.Items[at])
	case call.Method == "move_to_end" && hasKey && v.Get(first.Str()) != nil:
		others, entry := v.withoutEntry(slices.Index(v.Keys, first.Str())), &Value{Kind: Dict, Name: v.Name, Keys: []string{first.Str()}, Items: []*Value{v.Get(first.Str())}}
		if e.isFalse(call.Arg(1, "last")) {
			return entry.With(others), nil
		}
		return others.With(entry), nil
	case (call.Method == "pop" || call.Method == "remove") && hasKey:
		changed = &Value{Kind: Dict, Name: v.Name, Rows: v.Rows}
		for i, key := range v.Keys {
			if key != first.Str() {
				changed.Keys, changed.Items = append(changed.Keys, key), append(changed.Items, v.Items[i])
			}
		}
		return changed, cmp.Or(e.get(v, path, call, c), &Value{Name: c.text, Rows: e.UnlistedRows(v)})
	}
	return nil, nil
}

func isMany(item *Value) bool { return item.Has(Many) }

// isFalse reports whether there is an argument, and it is known to be false.
func (e *Evaluator) isFalse(argument *Value) bool {
	return argument != nil && e.Test(argument) == rundate.Decided(false)
}

func (v *Value) withoutEntry(at int) *Value {
	rest := v.withItems(slices.Concat(v.Items[:at], v.Items[at+1:]))
	rest.Keys = slices.Concat(v.Keys[:at], v.Keys[at+1:])
	return rest
}

// changedOrder is changedList for the methods that put items elsewhere than at the end. It returns nil if their place is not known.
func (e *Evaluator) changedOrder(call *Call) *Value {
	v, count := call.Receiver, len(call.Receiver.Items)
	number, isNumber := cmp.Or(call.Arg(0), NewInt(1)).AsInt()
	switch {
	case call.Method == "extendleft":
		items := slices.Clone(e.flattened(call.Args, call).Items)
		slices.Reverse(items)
		return v.withItems(slices.Concat(items, v.Items))
	case !isNumber:
	case call.Method == "rotate" && v.IsCounted() && count > 0:
		at := (count - number%count) % count
		return v.withItems(slices.Concat(v.Items[at:], v.Items[:at]))
	case call.Method == "insert" && len(call.Args) == 2 && (number >= 0 || v.IsCounted()):
		if number < 0 {
			number = max(0, count+number)
		}
		return v.withItems(slices.Insert(slices.Clone(v.Items), min(number, count), call.Args[1]))
	}
	return nil
}

// changedList is changedDict for a list.
func (e *Evaluator) changedList(call *Call, _ string, c Site) (changed, result *Value) {
	v, first := call.Receiver, call.Arg(0)
	if e.JVM && (call.Method == "update" || call.Method == "set") && len(call.Args) == 2 {
		return cmp.Or(e.withArgument(call.Send(v, "updated", call.Args...)), NewList(shuffled(v.With(NewList(call.Args[1])).Items)...)), nil
	}
	switch call.Method {
	case "append", "add", "addOne", "enqueue":
		return e.added(v, call.Args...), nil
	case "extend", "update", "addAll", "appendAll":
		if first != nil {
			return e.added(v, e.flattened(call.Args, call).Items...), nil
		}
	case "difference_update", "intersection_update":
		return cmp.Or(e.withArgument(call.Send(v, strings.TrimSuffix(call.Method, "_update"), call.Args...)), v), nil
	case "insert", "extendleft", "rotate":
		if changed := e.changedOrder(call); changed != nil {
			return changed, nil
		}
	case "appendleft", "prepend", "push", "+=:":
		return v.withItems(slices.Concat(call.Args, v.Items)), nil
	case "popleft", "dequeue":
		if v.item(0) != nil {
			return v.withItems(v.Items[1:]), v.Items[0]
		}
	case "pop":
		if e.JVM && first == nil { // of a Stack, whose top is its head
			first = NewInt(0)
		}
		if i, ok := cmp.Or(first, NewInt(-1)).AsInt(); ok && v.item(i) != nil {
			at := (i + len(v.Items)) % len(v.Items)
			return v.withItems(slices.Concat(v.Items[:at], v.Items[at+1:])), v.Items[at]
		}
	case "clear":
		return v.withItems(nil), nil
	case "reverse":
		if e.JVM {
			return nil, nil
		}
		items := slices.Clone(v.Items)
		slices.Reverse(items)
		return v.withItems(items), nil
	case "sort":
		return e.sorted(v, call.Named.Get("key"), call), nil
	case "remove", "discard":
		if e.JVM && first.Is(Int) && !v.Has(Unique) { // by its position
			return e.changedList(call.Send(v, "pop", first), "", c)
		}
		if first != nil {
			return e.without(v, first), nil
		}
	default:
		return nil, nil
	}
	return NewList(shuffled(slices.Concat(v.Items, call.Args[min(1, len(call.Args)):]))...), e.unknownFrom(c, v)
}

// without gives a list without the first item that equals a value.
func (e *Evaluator) without(list, value *Value) *Value {
	gone := rundate.Decided(false)
	return e.kept(list, func(item *Value) rundate.Test {
		stays := gone.Or(e.Equal(item, value).Not())
		gone = gone.Or(stays.Not())
		return stays
	})
}

// zipped is zip, or nil if it has no arguments.
func (e *Evaluator) zipped(arguments []*Value, span source.Span) *Value {
	if len(arguments) == 0 {
		return nil
	}
	lists := make([]*Value, len(arguments))
	for i, argument := range cutToLength(arguments) {
		lists[i] = NewList(e.Spread(argument, span)...)
	}
	if slices.ContainsFunc(lists, func(v *Value) bool { return !v.IsCounted() }) {
		return NewList(&Value{Traits: Many, Rows: e.RowsOf(lists...)})
	}
	shortest := slices.MinFunc(lists, func(a, b *Value) int { return len(a.Items) - len(b.Items) })
	rows := &Value{Kind: List}
	for i := range shortest.Items {
		row := &Value{Kind: List}
		for _, list := range lists {
			row.Items = append(row.Items, list.Items[i])
		}
		rows.Items = append(rows.Items, row)
	}
	return rows
}
