package pyeval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// A Value never changes, but a list or a dictionary of the script does. Each change makes a new
// Value, which takes the place of the old one in every variable that holds it. So after
//
//	def widen(options): options["days"] = 90
//	widen(settings)
//
// settings has the new entry too.

// changes remembers what has become of lists and dictionaries.
type changes struct {
	// firsts gives, for the result of each change, the value that its object started as.
	firsts map[*Value]*Value
	// recent holds the changes of the frames that are open, and frames counts those.
	recent []change
	frames int
}

type change struct {
	variable string
	result   *Value
}

// object is the same for all the values of one list or dictionary.
func (c *changes) object(v *Value) *Value {
	if v.Kind == List || v.Kind == Dict || v.Kind == Unknown {
		return cmp.Or(c.firsts[v], v)
	}
	return v
}

// change puts a result in the place of a list or a dictionary. path is how the code speaks of it.
func (e *Evaluator) change(path string, old, result *Value) {
	if variable, _, nested := strings.Cut(path, "["); nested {
		if outer, ok := e.Scope.Get(variable); ok {
			e.change(variable, outer, e.withReplaced(outer, old, result))
		}
	} else {
		e.Scope.Set(path, result)
		e.noteChange(path, result)
	}
	if e.firsts == nil {
		e.firsts = map[*Value]*Value{}
	}
	if result != old {
		e.firsts[result] = e.object(old)
		e.replaceHeld(func(v *Value) bool { return v == old }, func(*Value) []*Value { return []*Value{result} })
	}
}

func (e *Evaluator) noteChange(variable string, result *Value) {
	if e.frames > 0 {
		e.recent = append(e.recent, change{variable: variable, result: result})
	}
}

// withReplaced gives a value that has a result wherever it had an old one, at any depth.
func (e *Evaluator) withReplaced(v, old, result *Value) *Value {
	if v == old {
		return result
	}
	if len(v.Items) == 0 {
		return v
	}
	e.Enter()
	defer e.Leave()
	items := make([]*Value, len(v.Items))
	for i, item := range v.Items {
		items[i] = e.withReplaced(item, old, result)
	}
	if slices.Equal(items, v.Items) {
		return v
	}
	return v.withItems(items)
}

func (v *Value) withItems(items []*Value) *Value {
	changed := *v
	changed.Items = items
	return &changed
}

// replaceHeld gives each variable the results in place of the values that match.
func (e *Evaluator) replaceHeld(matches func(*Value) bool, results func(*Value) []*Value) {
	e.Env.Spend(e.Scope.Len())
	for _, variable := range e.Scope.Holders(matches) {
		var values []*Value
		for _, v := range e.Scope.All(variable) {
			if !matches(v) {
				values = append(values, v)
				continue
			}
			values = append(values, results(v)...)
			e.noteChange(variable, values[len(values)-1])
		}
		e.Scope.Set(variable, values...)
	}
}

// Local is Scope.Local, except that what work does to the lists and dictionaries of the code around it lasts.
func (e *Evaluator) Local(keep func(name string) bool, work func()) {
	start := len(e.recent)
	var outcomes map[*Value][]*Value
	e.Scope.Local(keep, func() {
		e.frames++
		defer func() { e.frames-- }()
		work()
		outcomes = e.outcomes(e.recent[start:])
	})
	e.recent = e.recent[:start]
	if outcomes != nil {
		e.replaceHeld(func(v *Value) bool { return outcomes[e.object(v)] != nil }, func(v *Value) []*Value { return outcomes[e.object(v)] })
	}
}

// outcomes gives, for each object that some changes were made to, the values that it may now have.
func (e *Evaluator) outcomes(made []change) (outcomes map[*Value][]*Value) {
	for _, c := range slices.Backward(made) {
		object := e.object(c.result)
		if outcomes[object] != nil {
			continue
		}
		if outcomes == nil {
			outcomes = map[*Value][]*Value{}
		}
		outcomes[object] = slices.DeleteFunc(e.Scope.All(c.variable), func(v *Value) bool { return e.object(v) != object })
		if len(outcomes[object]) == 0 { // the variable has since been given something else
			outcomes[object] = []*Value{c.result}
		}
	}
	return outcomes
}

// assignItem carries out target = value, where the target ends in a subscript.
func (e *Evaluator) assignItem(target Code, value *Value) {
	open := 0
	for open+target.Tokens[open].Inside+1 < len(target.Tokens) {
		open += target.Tokens[open].Inside + 1
	}
	if open == 0 {
		return
	}
	path, of, key := target.Cut(0, open).String(), e.Eval(target.Cut(0, open)), e.Eval(target.Group(open))
	e.Env.Spend(len(of.Items))
	switch i, isNumber := key.AsInt(); {
	case of.Is(Dict) && (key.Is(String) || key.Is(Int)):
		e.change(path, of, of.With(&Value{Keys: []string{e.Render(key, target.Span()).S}, Items: []*Value{value}}))
	case of.Is(Dict) && key.Is(Unknown):
		e.change(path, of, e.updated(of, key))
	case of.Is(List) && isNumber && of.item(i) != nil:
		items := slices.Clone(of.Items)
		items[(i+len(items))%len(items)] = value
		e.change(path, of, of.withItems(items))
	case of.Is(List):
		e.change(path, of, &Value{Name: path})
	}
}

// collectionMethod calls a method of a list or a dictionary, or returns nil.
func (e *Evaluator) collectionMethod(call *Call, c Code) *Value {
	v, first := call.Receiver, call.Arg(0)
	path := strings.TrimSuffix(call.Path, "."+call.Method)
	e.Env.Spend(len(v.Items))
	switch {
	case call.Method == "copy":
		return new(*v)
	case call.Method == "items" && v.Is(Dict):
		return pairs(v, func(i int) *Value { return NewString(text.At(v.Keys[i], call.Span)) })
	case call.Method == "keys" && v.Is(Dict):
		return v
	case call.Method == "values":
		return &Value{Kind: List, Items: v.Items}
	case call.Method == "get" && first.Is(String) && isFixed(first):
		return e.get(v, path, call, c)
	}
	apply := e.changedList
	if v.Is(Dict) {
		apply = e.changedDict
	}
	changed, result := apply(call, path, c)
	if changed == nil {
		return nil
	}
	e.change(path, v, changed)
	return cmp.Or(result, NewString(text.Text{}))
}

// changedDict gives what a method makes of a dictionary, and what it returns. Either may be nil.
func (e *Evaluator) changedDict(call *Call, path string, c Code) (changed, result *Value) {
	v, first := call.Receiver, call.Arg(0)
	hasKey := first.Is(String) && isFixed(first)
	switch {
	case call.Method == "update":
		e.Env.Spend(vars.StepCost * len(v.Items))
		return e.updated(e.updated(v, cmp.Or(first, call.Named)), call.Named), nil
	case call.Method == "clear":
		return &Value{Kind: Dict}, nil
	case call.Method == "setdefault" && hasKey:
		result = cmp.Or(e.get(v, path, call, c), unknown(c))
		return v.With(&Value{Keys: []string{first.Str()}, Items: []*Value{result}}), result
	case call.Method == "pop" && hasKey:
		changed = &Value{Kind: Dict, Name: v.Name}
		for i, key := range v.Keys {
			if key != first.Str() {
				changed.Keys, changed.Items = append(changed.Keys, key), append(changed.Items, v.Items[i])
			}
		}
		return changed, cmp.Or(e.get(v, path, call, c), unknown(c))
	}
	return nil, nil
}

// changedList is changedDict for a list.
func (e *Evaluator) changedList(call *Call, path string, c Code) (changed, result *Value) {
	v, first := call.Receiver, call.Arg(0)
	switch call.Method {
	case "append":
		if first != nil {
			return v.With(&Value{Items: call.Args[:1]}), nil
		}
	case "extend":
		if first.Is(List) {
			e.Env.Spend(vars.StepCost * len(first.Items))
			return v.With(first), nil
		}
	case "insert":
		if i, ok := first.AsInt(); ok && i >= 0 && len(call.Args) == 2 {
			return v.withItems(slices.Insert(slices.Clone(v.Items), min(i, len(v.Items)), call.Args[1])), nil
		}
	case "pop":
		if i, ok := cmp.Or(first, NewInt(-1)).AsInt(); ok && v.item(i) != nil {
			at := (i + len(v.Items)) % len(v.Items)
			return v.withItems(slices.Concat(v.Items[:at], v.Items[at+1:])), v.Items[at]
		}
	case "clear":
		return v.withItems(nil), nil
	case "reverse":
		items := slices.Clone(v.Items)
		slices.Reverse(items)
		return v.withItems(items), nil
	case "sort", "remove":
		if !slices.ContainsFunc(v.Items, e.Scope.MayBound) {
			return nil, nil // a loop over it still meets all that it holds
		}
	default:
		return nil, nil
	}
	return &Value{Name: path}, unknown(c)
}

// zipped is zip, or nil if an argument is no List.
func zipped(lists []*Value) *Value {
	if len(lists) == 0 || slices.ContainsFunc(lists, func(v *Value) bool { return !v.Is(List) }) {
		return nil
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
