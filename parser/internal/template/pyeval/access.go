package pyeval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// Attribute reads an attribute of a value, at the place of a call.
func (e *Evaluator) Attribute(of *Value, name string, at *Call) *Value {
	return e.attribute(of, name, at.Site())
}

func (e *Evaluator) attribute(of *Value, name string, c Site) *Value {
	read := &Call{Path: c.text, Method: name, Receiver: of, Named: noKeywords, Span: c.span, Text: c.text}
	if of.Library != "" {
		read.Library = of.Library + "." + name
	}
	if of.Is(Never) || of.Has(Alternative) && !e.JVM {
		return &Value{Kind: Never}
	}
	if of.Is(Hosted) || of.Is(Function) && of.Object != nil {
		if value := of.Object.Attribute(read); value != nil {
			return e.preferred(c.text, value, c.span)
		}
	}
	if value := cmp.Or(e.Lookup(c.text, c.span), e.ownAttribute(of, name, c)); value != nil {
		return value
	}
	if e.JVM && of.Is(Dict) && needsArguments[name] {
		return e.BoundMethod(read)
	}
	if e.JVM { // a method needs no parentheses
		if value := e.known(read); value != nil {
			return value
		}
	}
	if e.OnAttribute != nil {
		if value := e.OnAttribute(read); value != nil {
			return value
		}
	}
	if !of.Is(Unknown) && !of.Is(Hosted) && (e.JVM && needsArguments[name] || !e.JVM && !e.Jinja && boundMethods[name]) {
		return e.BoundMethod(read)
	}
	result := &Value{Name: c.text, Outside: of.Outside, Library: read.Library, Origin: of.Origin, Rows: e.RowsOf(of)}
	if e.JVM && of.date != nil {
		return e.estimateCall(result, read)
	}
	return result
}

// These are the methods of the library that are passed as functions.
var (
	needsArguments = map[string]bool{"contains": true, "startsWith": true, "endsWith": true, "equals": true, "get": true, "apply": true, "matches": true}
	boundMethods   = map[string]bool{"get": true, "format": true, "join": true, "append": true, "__contains__": true, "startswith": true, "endswith": true}
)

// BoundMethod gives a method that has been read, and not called, as a function.
func (e *Evaluator) BoundMethod(read *Call) *Value {
	bound := NewFunction(func(call *Call) *Value {
		sent := *call
		sent.Path, sent.Method, sent.Receiver = read.Path, read.Method, e.Current(read.Receiver)
		return e.Send(&sent)
	})
	if _, isData := As[Data](read.Receiver); !isData { // as in udf(rates.get)
		bound.Rows = e.RowsOf(e.Current(read.Receiver))
	}
	return bound
}

func (e *Evaluator) ownAttribute(of *Value, name string, c Site) *Value {
	switch pattern := datefmt.OfUnit(name); {
	case of.Is(Task) && name == "output":
		return of
	case of.Is(Dict) || of.Is(Task):
		return of.Get(name)
	case of.Is(String) && !e.JVM && !e.Jinja:
		return pathPart(of, &Call{Method: name})
	case of.Is(Date) && pattern != "":
		return e.dateText(c.text, of.Date(), pattern, c.span)
	case of.Is(Duration) && name == "days":
		return e.numberValue(of.Length.counts[inDays], c)
	case of.Library == "string" || of.Library == "calendar":
		return libraryConstant(name, c.span)
	case of.Library != "" && name == "__name__":
		return NewString(text.At(LastPart(of.Library), c.span))
	case of.Is(Function) && name == "__name__" && of.Name != "":
		return NewString(text.At(of.Name, c.span))
	}
	return nil
}

// entry reads a key of a dictionary, which may be one of parameters that the user has given a value.
func (e *Evaluator) entry(of *Value, path, key string, c Site) *Value {
	if value := e.Lookup(path+"."+key, c.span); value != nil {
		return value
	}
	if of.Is(Dict) && of.Get(key) != nil {
		return of.Get(key).One()
	}
	if of.Is(Unknown) && of.Rows == nil {
		return e.preferred(key, AirflowValue(e.Env, key, c.span), c.span)
	}
	return nil
}

func (e *Evaluator) index(n *syntax.Node) *Value {
	of, key := e.operand(n.Kids[0]), n.Kids[1]
	if key.Kind != syntax.Slice {
		return e.subscript(of, e.Evaluate(key), n.Kids[0].Text, e.site(n))
	}
	bounds := e.bounds(key)
	if of.Is(Hosted) {
		return e.Send((&Call{Span: e.Span(n), Text: n.Text}).Send(of, "__getslice__", bounds[:2]...))
	}
	return e.derived(e.stepped(of, bounds, e.site(n)), of)
}

func (e *Evaluator) bounds(slice *syntax.Node) (bounds [3]*Value) {
	for i := range bounds {
		bounds[i] = &Value{Kind: None}
		if slice.Kid(i) != nil {
			bounds[i] = e.Evaluate(slice.Kid(i))
		}
	}
	return bounds
}

// assignSlice carries out of[from:to] = items.
func (e *Evaluator) assignSlice(of *Value, bounds [3]*Value, items *Value, c Site) {
	none, before, after := &Value{Kind: None}, NewList(), NewList()
	if !bounds[0].Is(None) {
		before = e.slice(of, none, bounds[0], c)
	}
	if !bounds[1].Is(None) {
		after = e.slice(of, bounds[1], none, c)
	}
	e.change(of, NewList(slices.Concat(before.Items, e.Spread(items, c.span), after.Items)...))
}

// subscript reads of[key]. path is how the code speaks of of.
func (e *Evaluator) subscript(of, key *Value, path string, c Site) *Value {
	n, isNumber := key.AsInt()
	switch {
	case of.Is(Never) || of.Has(Alternative):
		return &Value{Kind: Never}
	case of.Is(Task): // a part of its result
		return of
	case e.JVM && of.Is(List) && key.Is(String) && !isNumber && e.Env.IsKnown(key.Str()) && e.number(key) == nil: // the pairs that a for over a Map yields
		return e.subscript(e.asDict(of, c.span), key, path, c)
	case of.Is(Hosted):
		return cmp.Or(of.Object.Method((&Call{Span: c.span, Text: c.text}).Send(of, Subscript, e.Settled(key))), e.unknownFrom(c, of))
	case isNumber && of.item(n) != nil:
		return of.item(n)
	case isNumber && of.Is(String) && n == -1:
		return e.slice(of, key, &Value{Kind: None}, c)
	case isNumber && of.Is(String):
		return e.slice(of, key, NewInt(n+1), c)
	case of.Is(Unknown) && key.Is(List) && e.Program != nil: // its items may be SQL
		e.Program.Intercept((&Call{Span: c.span, Text: c.text}).Send(of, Subscript, key))
	case !isFixed(key) && !key.Is(Hosted) && !key.Is(List), of.Is(List):
		return e.anyItem(of.Items, c, of, key)
	}
	name := e.keyOf(key, c.span)
	if of.Is(Unknown) && e.Program != nil && strings.HasSuffix(of.Name, "s()") {
		if value := e.Program.Intercept((&Call{Span: c.span, Text: c.text}).Send(of, Subscript, key)); value != nil {
			return value
		}
	}
	if value := e.entry(of, path, name, c); value != nil {
		return value
	}
	if factory := e.factories[e.object(of)]; factory != nil && of.Name == "" {
		if e.JVM {
			return e.Invoke(factory, &Call{Span: c.span, Text: c.text}, key)
		}
		made := e.Invoke(factory, &Call{Span: c.span, Text: c.text})
		e.assignItem(of, key, made, c)
		return made
	}
	if of.Is(Dict) && of.Name != "" {
		return e.anyItem(slices.DeleteFunc(slices.Clone(of.Items), func(v *Value) bool { return !v.Has(Many) }), c, &Value{Rows: e.UnlistedRows(of)})
	}
	if key.Is(String) && of.Is(Unknown) {
		return &Value{Name: name, Outside: of.isOutside(), Rows: of.Rows}
	}
	return e.unknownFrom(c, of)
}

// anyItem gives an item that cannot be told. Objects, functions and collections are each tried, since nothing could stand for them.
func (e *Evaluator) anyItem(items []*Value, c Site, from ...*Value) *Value {
	isRich := func(v *Value) bool { return v.Is(Hosted) || v.Is(Function) || v.Is(List) || v.Is(Dict) }
	if e.Program == nil || !slices.ContainsFunc(items, isRich) || len(items) > mostItemsTried {
		return e.unknownFrom(c, slices.Concat(items, from)...)
	}
	chosen := items[e.Scope.Choose(c.text, len(items))].One()
	if chosen.Is(None) {
		return chosen.WithTraits(Alternative)
	}
	return chosen
}

const mostItemsTried = 32

// stepped is a slice, whose third bound is its step.
func (e *Evaluator) stepped(of *Value, bounds [3]*Value, c Site) *Value {
	step, known := bounds[2].AsInt()
	switch {
	case bounds[2].Is(None):
		return e.slice(of, bounds[0], bounds[1], c)
	case of.Is(String) && isFixed(of):
		if letters := e.stepped(NewList(e.Spread(of, c.span)...), bounds, c); letters.IsCounted() {
			return e.join(text.Text{}, letters, c.span)
		}
	case !of.IsCounted() || !known:
	case step == -1 && bounds[0].Is(None) && bounds[1].Is(None):
		return reversed(of)
	case step > 0:
		all, some := e.slice(of, bounds[0], bounds[1], c), NewList()
		for chunk := range slices.Chunk(all.Items, step) {
			some.Items = append(some.Items, chunk[0])
		}
		if all.IsCounted() {
			return some
		}
	}
	return e.slice(of, unknown(c), unknown(c), c)
}

func reversed(list *Value) *Value {
	items := slices.Clone(list.Items)
	slices.Reverse(items)
	return NewList(items...)
}

func (e *Evaluator) slice(of, from, to *Value, c Site) *Value {
	date, isDate := e.Env.DateOf(of.Str())
	length := len(of.Items) + len(of.Str())
	if isDate {
		length = len(date.Pattern)
	}
	bound := func(v *Value, missing int) (int, bool) {
		n, ok := v.AsInt()
		if v.Is(None) {
			return missing, true
		} else if n < 0 {
			n += length
		}
		return max(0, min(n, length)), ok
	}
	start, startKnown := bound(from, 0)
	end, endKnown := bound(to, length)
	end = max(start, end)
	switch {
	case of.Is(List) && (!startKnown || !endKnown || !of.IsCounted() && (!from.Is(None) || !to.Is(None))):
		return NewList(shuffled(of.Items)...)
	case !startKnown || !endKnown:
	case isDate:
		if part, ok := rundate.Slice(date, start, end); ok {
			return e.dateText(c.text, part, part.Pattern, c.span)
		}
	case of.Is(List):
		return NewList(of.Items[start:end]...)
	case of.Is(String) && !vars.HasMark(of.Text.S):
		return NewString(of.Text.Slice(start, end))
	}
	return e.unknownFrom(c, of, from, to)
}
