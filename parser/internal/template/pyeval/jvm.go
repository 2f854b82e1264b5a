package pyeval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// This file makes the collections and the options of Scala and Java, and has the rest of their libraries.
// Some(x) is a List of one that is Optional.

func some(v *Value) *Value { return &Value{Kind: List, Items: []*Value{v}, Traits: Optional} }

// option is Option(v). One that is not known may or may not hold its value.
func (e *Evaluator) option(v *Value) *Value {
	switch {
	case v == nil || v.Is(None):
		return &Value{Kind: None}
	case e.IsUnknown(v):
		return some(v.WithTraits(Many))
	}
	return some(v)
}

// eitherOption gives one value for None and an Option of what is not known, or nil. Apart, a record of n such fields would have 2^n values.
func (e *Evaluator) eitherOption(a, b *Value) *Value {
	if a.Is(None) {
		a, b = b, a
	}
	if !b.Is(None) || !a.Has(Optional) || len(a.Items) != 1 || !a.Items[0].Is(Unknown) {
		return nil
	}
	return e.option(a.Items[0])
}

// jvmFunction makes a collection or calls a static method, or returns nil.
func (e *Evaluator) jvmFunction(call *Call) *Value {
	first, class := call.Arg(0), call.Method
	if owner, qualified := strings.CutSuffix(call.Path, "."+class); qualified && slices.Contains([]string{"of", "empty", "apply"}, class) {
		class = LastPart(owner)
	}
	switch class {
	case "Seq", "List", "Array", "Vector", "IndexedSeq", "ListBuffer", "ArrayBuffer", "Iterable", "asList", "singletonList", "Stream", "emptyList", "Buffer", "Queue", "Stack", "Iterator", "LazyList":
		if class == "asList" && len(call.Args) == 1 && first.Is(List) {
			return first
		}
		if call.Text != call.Path || call.Method == "empty" {
			return e.born(NewList(call.Args...))
		}
	case "ArrayList", "LinkedList":
		if first.Is(Int) {
			return e.born(NewList())
		}
		return e.born(NewList(e.argumentItems(call, 0)...))
	case "Set", "HashSet", "LinkedHashSet":
		if call.Text != call.Path || call.Method == "empty" {
			return e.distinct(NewList(call.Args...))
		}
	case "Map", "ListMap", "HashMap", "LinkedHashMap":
		return e.newMap(call)
	case "TreeMap", "SortedMap":
		if dict := e.newMap(call); dict != nil {
			return e.dictOf(e.sorted(e.entries(dict, call.Span), NewFunction(firstOfPair), call).Items, call.Span)
		}
	case "Properties":
		if call.Constructs && first == nil {
			return &Value{Kind: Dict}
		}
	case "Some", "Right", "Success", "Future":
		if first != nil {
			return some(first)
		}
	case "Left", "Failure":
		return &Value{Kind: None}
	case "newBuilder":
		if strings.HasSuffix(call.Path, "Map.newBuilder") {
			return &Value{Kind: Dict}
		}
		return e.born(NewList())
	case "Option", "Optional", "ofNullable":
		if first != nil || call.Method == "empty" {
			return e.option(first)
		}
	case "Try":
		if first != nil {
			return e.someIf(tested(e.Exists(first), call.Site()), first, call)
		}
	case "StringContext":
		if first != nil {
			return NewObject(&stringContext{Evaluator: e, parts: call.Args})
		}
	case "StringBuilder":
		return e.newStringBuilder(call)
	case "identity", "asScalaBuffer", "requireNonNull", "locally":
		return first
	case "getOrElse", "orElse":
		if call.Receiver != nil && first != nil {
			return e.OrDefault(&Value{Name: cmp.Or(first.Str(), call.Text), Outside: call.Receiver.isOutside(), Rows: call.Receiver.Rows}, call.Args[len(call.Args)-1])
		}
	}
	return cmp.Or(e.staticMethod(call), e.overUnknown(call))
}

func firstOfPair(call *Call) *Value { return call.Args[0].item(0) }

func (e *Evaluator) newMap(call *Call) *Value {
	pairs := call.Args
	switch {
	case call.Text == call.Path && call.Method != "empty":
		return nil
	case call.Method == "of":
		pairs = nil
		for pair := range slices.Chunk(call.Args, 2) {
			pairs = append(pairs, NewList(pair...))
		}
	}
	return e.dictOf(pairs, call.Span)
}

func (e *Evaluator) staticMethod(call *Call) *Value {
	first := call.Arg(0)
	if short := withoutPackage(call.Path); short != call.Path {
		renamed := *call
		renamed.Path, call = short, &renamed
	}
	switch {
	case call.Path == "LocalDate.now":
		return midnight(call.Text, e.clock(call, call.Site()).Date(), datefmt.Dashed)
	case first == nil:
	case call.Path == "String.format":
		return e.Send(call.Send(first, "format", call.Args[1:]...))
	case call.Path == "String.join" && len(call.Args) == 2:
		return e.join(e.Render(first, call.Span), call.Args[1], call.Span)
	case call.Path == "String.join":
		return e.join(e.Render(first, call.Span), NewList(call.Args[1:]...), call.Span)
	case call.Path == "String.valueOf":
		return NewString(e.Render(first, call.Span))
	case e.Java && call.Path == "String."+call.Method && first.Is(String): // String::trim
		return e.Send(call.Send(first, call.Method, call.Args[1:]...))
	case e.Java && call.Method == "joining":
		return joining(e, call)
	case call.Path == "Function.chain":
		return e.chained(e.argumentItems(call, 0))
	case call.Method == "concat" && slices.Contains([]string{"Array.concat", "Seq.concat", "List.concat"}, call.Path):
		return e.flattened(call.Args, call)
	case call.Path == "Arrays.stream":
		return first
	case call.Path == "Arrays.copyOfRange" && len(call.Args) == 3:
		return e.slice(first, call.Args[1], call.Args[2], call.Site())
	case call.Path == "Integer.parseInt":
		return e.conversion(call.Send(nil, "int", first))
	case call.Path == "DateTimeFormatter.ofPattern":
		return first
	case call.Path == "Either.cond" && len(call.Args) == 3:
		return e.someIf(first, call.Args[1], call)
	case call.Path == "Option.when":
		return NewFunction(func(second *Call) *Value { return e.someIf(first, cmp.Or(second.Arg(0), &Value{}), call) })
	case strings.EqualFold(call.Path, "math.max"), strings.EqualFold(call.Path, "math.min"):
		return e.extreme(call.Args, call.Method == "max", nil, call)
	case slices.Contains([]string{"Range", "List.range", "Seq.range", "Array.range"}, call.Path):
		return numberRange(call)
	case slices.Contains([]string{"Iterator.from", "Stream.from", "LazyList.from"}, call.Path):
		return e.newEndlessRange(call)
	case call.Path == "Future.successful":
		return some(first)
	case call.Path == "Future.sequence":
		return some(e.mapped(e.argumentItems(call, 0), func(future *Value) *Value { return e.Send(call.Send(future, "get")) }))
	case call.Path == "Await.result":
		return e.Send(call.Send(first, "get"))
	case (call.Method == "tabulate" || call.Method == "fill") && first.Is(Int) && len(call.Args) == 1:
		return NewFunction(func(second *Call) *Value {
			return e.mapped(numberRange(call).Items, func(position *Value) *Value {
				if call.Method == "fill" {
					return cmp.Or(second.Arg(0), &Value{})
				}
				return e.Invoke(cmp.Or(second.Arg(0), &Value{}), call, position)
			})
		})
	}
	return nil
}

// standardPackages are those of the classes whose static methods are known.
var standardPackages = []string{"java.time.format.", "java.time.", "java.util.", "java.lang.", "scala.concurrent.", "scala."}

// withoutPackage shortens a name that is written in full, such as java.time.LocalDate.now.
func withoutPackage(path string) string {
	for _, prefix := range standardPackages {
		if short, found := strings.CutPrefix(path, prefix); found {
			return short
		}
	}
	return path
}

// someIf gives an Option that holds a value when a condition is true.
func (e *Evaluator) someIf(condition, v *Value, at *Call) *Value {
	return e.SequenceMethod(at.Send(some(v), "filter", NewFunction(func(*Call) *Value { return condition })))
}

// joining is Collectors.joining, as a function of the stream.
func joining(e *Evaluator, call *Call) *Value {
	args := call.Args
	if len(args) == 3 { // mkString takes the separator between the ends
		args = []*Value{args[1], args[0], args[2]}
	}
	return NewFunction(func(collect *Call) *Value { return e.mkString(collect.Send(collect.Arg(0), "mkString", args...)) })
}

// chaining calls pipe or tap, which every value has, or a method of an object that is a function. It returns nil for any other.
func (e *Evaluator) chaining(call *Call) *Value {
	if call.Receiver.Is(Hosted) && (call.Method == "andThen" || call.Method == "compose") {
		return e.functionMethod(call)
	}
	if call.Receiver == nil || !call.Arg(0).Is(Function) || call.Method != "pipe" && call.Method != "tap" {
		return nil
	}
	result := e.Invoke(call.Args[0], call, call.Receiver)
	if call.Method == "tap" {
		return call.Receiver
	}
	return result
}

// overUnknown goes through the function of a map or a foreach over what is not known, for the work in it.
func (e *Evaluator) overUnknown(call *Call) *Value {
	isLoop := slices.Contains([]string{"foreach", "forEach", "map", "flatMap", "foldLeft"}, call.Method)
	if call.Receiver == nil || !isLoop || call.Method != "foldLeft" && !call.Arg(0).Is(Function) {
		return nil
	}
	result := e.SequenceMethod(call.Send(NewList(e.Spread(call.Receiver, call.Span)...), call.Method, call.Args...))
	if rows := call.Receiver.Rows; rows != nil && result.Is(List) {
		return e.unknownFrom(call.Site(), call.Receiver, result)
	}
	return result
}

// stringBuilder holds its parts in a list.
type stringBuilder struct {
	*Evaluator
	parts *Value
}

func (e *Evaluator) newStringBuilder(call *Call) *Value {
	return NewObject(&stringBuilder{Evaluator: e, parts: e.born(NewList(call.Args...))})
}

func (b *stringBuilder) Attribute(read *Call) *Value { return b.Method(read) }

func (b *stringBuilder) Method(call *Call) *Value {
	switch parts := b.Current(b.parts); call.Method {
	case "append", "++", "write":
		b.change(parts, b.added(parts, call.Args...))
		return call.Receiver
	case "toString", "result", "mkString", "getvalue", Show:
		return b.join(text.Text{}, parts, call.Span)
	}
	return nil
}

// lazyPairs is the result of lazyZip, whose functions take the halves of a pair apart.
type lazyPairs struct {
	*Evaluator
	pairs *Value
}

func (p *lazyPairs) Attribute(read *Call) *Value { return p.Method(read) }

func (p *lazyPairs) Method(call *Call) *Value {
	if call.Arg(0).Is(Function) {
		return p.SequenceMethod(call.Send(p.pairs, call.Method, p.functionMethod(call.Send(call.Args[0], "tupled"))))
	}
	return p.SequenceMethod(call.Send(p.pairs, call.Method, call.Args...))
}

// functionMethod calls a method of one of Scala's functions, or returns nil.
func (e *Evaluator) functionMethod(call *Call) *Value {
	switch other := call.Arg(0); {
	case call.Method == "apply" || call.Method == "call" || call.Method == "accept":
		return e.Invoke(call.Receiver, call, call.Args...)
	case call.Method == "lift" && other != nil:
		return e.withFunction(call.Send(NewList(other), "collectFirst", call.Receiver))
	case call.Method == "tupled":
		return NewFunction(func(inner *Call) *Value { return e.Invoke(call.Receiver, inner, e.argumentItems(inner, 0)...) })
	case other == nil:
	case call.Method == "andThen":
		return e.chained([]*Value{call.Receiver, other})
	case call.Method == "compose":
		return e.chained([]*Value{other, call.Receiver})
	case call.Method == "orElse":
		return NewFunction(func(inner *Call) *Value { return e.applyOrElse(call.Receiver, other, inner, inner.Args...) })
	case call.Method == "applyOrElse" && len(call.Args) == 2:
		return e.applyOrElse(call.Receiver, call.Args[1], call, other)
	}
	return nil
}

// applyOrElse calls a partial function, or else another where that has no case.
func (e *Evaluator) applyOrElse(partial, other *Value, at *Call, args ...*Value) *Value {
	if result := e.Invoke(partial, at, args...); !result.Is(Never) {
		return result
	}
	return e.Invoke(other, at, args...)
}

// chained makes a function that applies some others in turn.
func (e *Evaluator) chained(functions []*Value) *Value {
	return NewFunction(func(call *Call) *Value {
		return e.folded(cmp.Or(call.Arg(0), &Value{}), functions, func(total, function *Value) *Value { return e.Invoke(function, call, total) })
	})
}

// noneMethod calls a method of Scala's None. Any other is a failure.
func (e *Evaluator) noneMethod(call *Call) *Value {
	if !e.JVM {
		return nil
	}
	if result := e.SequenceMethod(call.Send(&Value{Kind: List, Traits: Optional}, call.Method, call.Args...)); result != nil {
		return result
	}
	if call.Receiver.Has(Alternative) {
		return &Value{Kind: Never}
	}
	return nil
}

// scalarMethod calls a method of a number or a truth value, or returns nil.
func (e *Evaluator) scalarMethod(call *Call) *Value {
	v, first, step := call.Receiver, call.Arg(0), cmp.Or(call.Arg(1), NewInt(1))
	switch {
	case call.Method == "toString":
		return NewString(e.Render(v, call.Span))
	case slices.Contains([]string{"toInt", "toLong", "toDouble", "toFloat"}, call.Method):
		return v
	case call.Method == "abs" && v.Is(Int):
		return NewInt(max(v.Int, -v.Int))
	case call.Method == "until" && first != nil:
		return numberRange(call.Send(nil, "range", v, first, step))
	case (call.Method == "min" || call.Method == "max") && first != nil:
		return e.extreme([]*Value{v, first}, call.Method == "max", nil, call)
	case call.Method == "to" && first.Is(Int):
		return numberRange(call.Send(nil, "range", v, NewInt(first.Int+cmp.Compare(step.Int, 0)), step))
	}
	return nil
}

// javaDateMethod calls a method of java.time, or returns nil.
func (e *Evaluator) javaDateMethod(call *Call) *Value {
	date, first := call.Receiver, call.Arg(0)
	if sign, length := e.javaLength(call); sign != "" {
		return e.dateArithmetic(sign, date, length)
	}
	switch {
	case call.Method == "toString":
		return e.dateText(call.Text, date.Date(), date.Date().Pattern, call.Span)
	case call.Method == "toLocalDate":
		return midnight(date.Name, date.Date(), datefmt.Dashed)
	case call.Method == "withDayOfMonth" && first.Is(Int):
		return date.at(rundate.OnDay(date.Date(), first.Int))
	case call.Method == "format" && javaPattern(first) != "":
		return e.dateText(call.Text, date.Date(), javaPattern(first), call.Span)
	}
	return nil
}

// javaLength reads a call such as plusDays(1). sign is "" for any other, and length is nil if it is not known.
func (e *Evaluator) javaLength(call *Call) (sign string, length *Value) {
	sign = "+"
	unit, found := strings.CutPrefix(call.Method, "plus")
	if !found {
		sign = "-"
		unit, found = strings.CutPrefix(call.Method, "minus")
	}
	if !found || len(call.Args) == 0 {
		return "", nil
	}
	return sign, e.length(&Call{Named: &Value{Kind: Dict, Keys: []string{strings.ToLower(unit)}, Items: call.Args[:1]}})
}

// javaPattern gives the pattern of a DateTimeFormatter, which may be nil, or "".
func javaPattern(formatter *Value) string {
	switch {
	case formatter == nil:
	case formatter.Is(String) && isFixed(formatter):
		return formatter.Str()
	case strings.HasSuffix(formatter.Name, "BASIC_ISO_DATE"):
		return datefmt.Plain
	case strings.HasSuffix(formatter.Name, "ISO_DATE") || strings.HasSuffix(formatter.Name, "ISO_LOCAL_DATE"):
		return datefmt.Dashed
	}
	return ""
}
