package macro

import (
	"slices"

	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
)

// evaluate never gives nil. What the functions below it cannot work out, they return as nil, and that is Unknown.
func (r *Renderer) evaluate(e *expression) Value {
	r.enter()
	value := r.valueOf(e)
	r.depth--
	if value == nil {
		return r.Unknown(e.text)
	}
	return value
}

func (r *Renderer) valueOf(e *expression) Value {
	switch e.kind {
	case constant:
		return e.value
	case nameOf:
		return r.lookup(e.name)
	case listOf, tupleOf:
		return &List{Items: r.arguments(e.operands).List, Tuple: e.kind == tupleOf}
	case dictOf:
		d := &Dict{}
		for pair := range slices.Chunk(e.operands, 2) {
			d.Set(r.evaluate(pair[0]), r.evaluate(pair[1]))
		}
		return d
	case attributeOf:
		return r.attribute(r.evaluate(e.operands[0]), e.name)
	case itemOf:
		return r.item(r.evaluate(e.operands[0]), r.evaluate(e.operands[1]))
	case sliceOf:
		return r.slice(e)
	case callOf:
		return r.call(e, nil)
	case filterOf:
		return r.filter(e.name, r.evaluate(e.operands[0]), r.arguments(e.operands[1:]))
	case testOf:
		return r.test(e.name, r.evaluate(e.operands[0]), r.arguments(e.operands[1:]))
	case negation:
		return not(r.evaluate(e.operands[0]))
	case operation:
		return r.operation(e)
	case choice:
		if r.holds(e.operands[0], noneUsual) {
			return r.evaluate(e.operands[1])
		}
		if e.operands[2] == nil {
			return Undefined{}
		}
		return r.evaluate(e.operands[2])
	}
	return nil
}

func not(v Value) Value {
	truth, known := Truth(v)
	if v == nil || !known {
		return nil
	}
	return Bool(!truth)
}

func (r *Renderer) lookup(name string) Value {
	if value := r.scope.get(name); value != nil {
		return value
	}
	if value := r.Global(name); value != nil {
		return value
	}
	return Or(r.builtin(name), Undefined{name})
}

func (r *Renderer) operation(e *expression) Value {
	left := r.evaluate(e.operands[0])
	if e.name != "and" && e.name != "or" {
		right := r.evaluate(e.operands[1])
		r.comparedEach = r.isEach(left)
		return r.operate(e.name, left, right)
	}
	settles := e.name == "or"
	truth, known := Truth(left)
	if known && truth == settles {
		return left
	}
	right := r.evaluate(e.operands[1])
	if _, isFlag := right.(Bool); known || isFlag && IsTrue(right) == settles {
		return right
	}
	return nil
}

func (r *Renderer) arguments(list []*expression) (a Args) {
	for _, e := range list {
		if e.kind != keywordOf {
			a.List = append(a.List, r.evaluate(e))
			continue
		}
		if a.Named == nil {
			a.Named = &Dict{}
		}
		switch value := r.evaluate(e.operands[0]); e.name {
		case "*":
			a.List = append(a.List, r.items(value)...)
		case "**":
			r.update(a.Named, value)
		default:
			a.Named.Set(String(e.name), value)
		}
	}
	return a
}

// call takes the body of a call block, or nil. A macro that is not at hand gives a value that is not known.
func (r *Renderer) call(e *expression, caller Function) Value {
	if e.kind != callOf {
		return r.Unknown(e.text)
	}
	callee, a := r.evaluate(e.operands[0]), r.arguments(e.operands[1:])
	if caller != nil {
		a.Named = NewDict(map[string]Value{"caller": caller}).Update(a.Named)
	}
	var result Value
	switch callee := callee.(type) {
	case Function:
		result = callee(a)
	case *Callable:
		result = callee.Function(a)
	case Unknown:
		return r.Unknown(callee.Name)
	default:
		if _, undefined := callee.(Undefined); undefined && e.operands[0].kind == nameOf && r.OnUndefined != nil {
			r.OnUndefined(e.operands[0].name)
		}
		return r.Unknown(e.operands[0].text)
	}
	if result == nil {
		return r.Unknown(e.text)
	}
	return result
}

// attribute prefers a method to an entry, and item an entry to a method, as Jinja does.
func (r *Renderer) attribute(owner Value, name string) Value {
	var found Value
	switch owner := owner.(type) {
	case Unknown:
		return r.Unknown(owner.Name + "." + name)
	case Object:
		found = owner.Attribute(name)
	case String:
		found = r.stringMethod(string(owner), name)
	case *List:
		found = r.listMethod(owner, name)
	case *Dict:
		found = Or(r.dictMethod(owner, name), owner.Get(name))
		if found == nil && owner.Open {
			return nil
		}
	case Date:
		return r.dateAttribute(owner, name)
	case Duration:
		return owner.attribute(name)
	}
	return Or(found, Undefined{name})
}

func (r *Renderer) item(owner, key Value) Value {
	if unknown, ok := owner.(Unknown); ok {
		return unknown
	}
	if d, ok := owner.(*Dict); ok && d.Get(keyOf(key)) != nil {
		return d.Get(keyOf(key))
	}
	if isVague(key) || isVague(owner) {
		return nil
	}
	switch key := key.(type) {
	case String:
		return r.attribute(owner, string(key))
	case Int:
		if _, isDict := owner.(*Dict); isDict {
			break
		}
		items, at := r.sequence(owner), int(key)
		if at < 0 {
			at += len(items)
		}
		if 0 <= at && at < len(items) {
			return items[at]
		}
		if slices.ContainsFunc(items, isVague) {
			return nil
		}
	}
	return Undefined{}
}

// sequence is items, at no cost for a list.
func (r *Renderer) sequence(v Value) []Value {
	if list, ok := v.(*List); ok {
		return list.Items
	}
	return r.items(v)
}

// items gives what a loop over a value goes through. One Unknown stands for all those that are not known.
func (r *Renderer) items(v Value) (items []Value) {
	switch v := v.(type) {
	case Unknown:
		items = []Value{r.Each(v.Name)}
	case *List:
		items = v.Items
	case *Dict:
		items = v.keys
		if v.Open {
			items = append(slices.Clip(items), r.Each("key"))
		}
	case String:
		for _, c := range v {
			items = append(items, String(c))
		}
	}
	r.Spend(bytesPerStep * len(items))
	return items
}

func (r *Renderer) slice(e *expression) Value {
	owner := r.evaluate(e.operands[0])
	var bounds [3]Value
	for i, operand := range e.operands[1:] {
		if operand != nil {
			bounds[i] = r.evaluate(operand)
		}
		if isVague(bounds[i]) {
			return nil
		}
	}
	text, isText := owner.(String)
	if date, isDate := r.dateOf(string(text)); isDate {
		from, to, _ := sliceBounds(bounds, len(date.Pattern))
		if part, ok := rundate.Slice(date, from, max(from, to)); ok {
			return r.Date(e.text, part)
		}
	}
	if isVague(owner) {
		return nil
	}
	items, part := r.items(owner), &List{}
	from, to, step := sliceBounds(bounds, len(items))
	for i := from; step > 0 && 0 <= i && i < to || step < 0 && i > to; i += step {
		part.Items = append(part.Items, items[i])
	}
	if isText {
		return r.join(part.Items, "")
	}
	return part
}

func sliceBounds(bounds [3]Value, length int) (from, to, step int) {
	from, to, step = 0, length, Args{List: bounds[:]}.number(2, "", 1)
	lowest, highest := 0, length
	if step < 0 {
		from, to, lowest, highest = length-1, -1, -1, length-1
	}
	place := func(bound Value, fallback int) int {
		n, given := bound.(Int)
		if !given {
			return fallback
		}
		if n < 0 {
			n += Int(length)
		}
		return max(lowest, min(highest, int(n)))
	}
	return place(bounds[0], from), place(bounds[1], to), step
}
