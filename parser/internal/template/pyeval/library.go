package pyeval

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/parser/internal/template/branch"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// function calls one of the library's functions, or returns nil.
func (e *Evaluator) function(call *Call, c Site) *Value {
	first := call.Arg(0)
	switch call.Method {
	case "get":
		if first.Is(String) && call.Receiver != nil {
			return e.get(call.Receiver, strings.TrimSuffix(call.Path, ".get"), call, c)
		}
	case "getenv":
		if first.Is(String) {
			return e.get(&Value{Outside: true}, "os.environ", call, c)
		}
	case "deepcopy":
		if first != nil && !first.Is(Hosted) && !first.Is(Unknown) {
			return e.deepCopy(first)
		}
	case "normalize": // unicodedata's leaves ASCII as it is
		if name := call.Arg(1); isFixed(name) && utf8.RuneCountInString(name.Str()) == len(name.Str()) {
			return name
		}
	case "maketrans":
		return e.translation(call)
	case "basename", "dirname", "splitext":
		return pathPart(first, call)
	case "text": // SQLAlchemy's, and not the method that reads or writes text files
		if len(call.Args) == 1 && (first.Is(String) || first.Is(File)) && !strings.Contains(call.Path, ".read") && !strings.Contains(call.Path, ".write") {
			return first
		}
	case "dedent", "cleandoc", "Template", "Path", "copy":
		if len(call.Args) == 1 && (first.Is(List) || first.Is(Dict) || first.Is(String) || first.Is(File)) {
			return new(*first) // a copy, which later changes to a list do not reach
		}
	}
	builtin := e.builtin
	if e.JVM {
		builtin = e.jvmFunction
	}
	if result := builtin(call); result != nil {
		return result
	}
	return cmp.Or(e.dateFunction(call, c), e.newFixedDate(call))
}

const (
	lowerLetters = "abcdefghijklmnopqrstuvwxyz"
	upperLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// alphabets are the constants of Python's module string.
var alphabets = map[string]string{
	"ascii_lowercase": lowerLetters, "ascii_uppercase": upperLetters, "ascii_letters": lowerLetters + upperLetters,
	"digits": "0123456789", "punctuation": "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~",
}

// libraryConstant gives one of the modules string and calendar, or nil.
func libraryConstant(name string, span source.Span) *Value {
	if letters := alphabets[name]; letters != "" {
		return NewString(text.At(letters, span))
	}
	layout := map[string]string{"month_abbr": "Jan", "month_name": "January"}[name]
	if layout == "" {
		return nil
	}
	months := NewList(NewString(text.At("", span)))
	for month := time.January; month <= time.December; month++ {
		months.Items = append(months.Items, NewString(text.At(time.Date(0, month, 1, 0, 0, 0, 0, time.UTC).Format(layout), span)))
	}
	return months
}

// pathPart gives the part of a path that a function of os.path or an attribute of a Path names, or nil.
func pathPart(whole *Value, call *Call) *Value {
	if !whole.Is(String) || !isFixed(whole) {
		return nil
	}
	s := whole.Str()
	name, suffix := strings.LastIndexByte(s, '/')+1, len(s)-len(path.Ext(s))
	part := func(from, to int) *Value { return NewString(whole.Text.Slice(from, to)) }
	switch call.Method {
	case "basename", "name":
		return part(name, len(s))
	case "stem":
		return part(name, suffix)
	case "suffix":
		return part(suffix, len(s))
	case "splitext":
		return NewList(part(0, suffix), part(suffix, len(s)))
	case "dirname":
		if name > 1 { // the folder of the program itself is not known
			return part(0, name-1)
		}
	}
	return nil
}

// get reads a key with a default. The default is sure only if the dictionary is known to lack the key.
func (e *Evaluator) get(of *Value, path string, call *Call, c Site) *Value {
	key, fallback := e.keyOf(call.Arg(0), call.Span), call.Arg(1, "default", "default_var")
	if of.Is(Dict) && (!e.Env.IsKnown(key) || vars.HasMark(key) && of.Get(key) == nil) {
		return e.anyItem(slices.Concat(of.Items, []*Value{cmp.Or(fallback, &Value{Kind: None})}), c, of, call.Arg(0))
	}
	if value := e.entry(of, path, key, c); value != nil {
		return value
	}
	switch {
	case of.Is(Dict) && of.Name == "":
		return cmp.Or(fallback, &Value{Kind: None})
	case fallback == nil && !e.Jinja:
		return nil
	}
	return e.OrDefault(&Value{Name: key, Outside: of.isOutside(), Rows: e.UnlistedRows(of)}, fallback)
}

func numberRange(call *Call) *Value {
	bounds := []int{0, 0, 1}
	for i, arg := range call.Args {
		n, ok := arg.AsInt()
		if huge, err := strconv.ParseFloat(arg.Str(), 64); err == nil && !ok && huge > branch.MaxRoundsOfLoop {
			return overlongRange()
		}
		if !ok || i >= len(bounds) {
			return nil
		}
		bounds[i] = n
	}
	if len(call.Args) == 1 {
		bounds[0], bounds[1] = 0, bounds[0]
	}
	list := &Value{Kind: List}
	for n := bounds[0]; bounds[2] > 0 && n < bounds[1] || bounds[2] < 0 && n > bounds[1]; n += bounds[2] {
		list.Items = append(list.Items, NewInt(n))
		if len(list.Items) > branch.MaxRoundsOfLoop {
			return overlongRange()
		}
	}
	return list
}

func overlongRange() *Value { return NewList(&Value{Traits: Many | TooMany}) }

// method calls a method of a known value, or returns nil.
func (e *Evaluator) method(call *Call, c Site) *Value {
	switch v := call.Receiver; v.Kind {
	case String:
		return e.derived(e.stringMethod(call, c), call.inputs(v)...)
	case Date:
		if e.JVM {
			return e.javaDateMethod(call)
		}
		return e.dateMethod(call, c)
	case File:
		return fileMethod(call)
	case List, Dict:
		return e.collectionMethod(call, c)
	case Function:
		return e.functionMethod(call)
	case None:
		return e.noneMethod(call)
	case Int, Bool:
		return e.scalarMethod(call)
	}
	return nil
}

func (e *Evaluator) stringMethod(call *Call, c Site) *Value {
	v, first, second := call.Receiver, call.Arg(0), call.Arg(1)
	e.Env.Spend(len(v.Text.S))
	date, isDate := e.Env.DateOf(v.Text.S)
	switch call.Method {
	case "format", "formatted":
		return e.format(&v.Text, call)
	case "format_map":
		if first != nil {
			return e.format(&v.Text, &Call{Named: first})
		}
	case "substitute", "safe_substitute":
		return e.substitute(v.Text, call)
	case "join":
		return e.join(v.Text, first, call.Span)
	case "strip", "lstrip", "rstrip", "trim":
		return strip(&v.Text, call)
	case "encode", "decode", "toString", "mkString", "intern":
		return v
	case "zfill":
		if width, _ := first.AsInt(); width == 2 && isDate {
			return NewString(e.formatted(v, ":02", call.Span))
		}
	case "replace":
		switch {
		case first.Str() == "" || second == nil:
		case isDate:
			if changed, ok := rundate.Replace(date, first.Str(), second.Str(), -1); ok && second.Is(String) {
				return e.dateText(c.String(), changed, changed.Pattern, call.Span)
			}
		case !e.Env.IsUnknown(v.Text.S) && !vars.MayCutMark(v.Text.S, first.Str()):
			replacement := e.Render(second, call.Span)
			e.Env.Spend(strings.Count(v.Text.S, first.Str()) * (len(replacement.S) + vars.StepCost))
			count, limited := call.Arg(2).AsInt()
			if !limited {
				count = -1
			}
			return NewString(v.Text.Replace(first.Str(), replacement, count))
		}
	}
	return e.textMethod(call)
}

func strip(t *text.Text, call *Call) *Value {
	cut := " \t\r\n"
	if call.Arg(0).Is(String) {
		cut = call.Arg(0).Str()
	}
	start, end := 0, len(t.S)
	if call.Method != "lstrip" {
		end = len(strings.TrimRight(t.S, cut))
	}
	if call.Method != "rstrip" {
		start = end - len(strings.TrimLeft(t.S[:end], cut))
	}
	return NewString(t.Slice(start, end))
}

func (e *Evaluator) join(separator text.Text, list *Value, span source.Span) *Value {
	items, known := e.Items(list, span)
	if !known || len(items) == 1 && items[0].Has(Many) && e.IsUnknown(items[0]) {
		return nil
	}
	var b text.Builder
	for i, item := range items {
		if i > 0 {
			b.Put(separator.S, span)
		}
		part := e.Render(item, span)
		e.Env.Spend(len(part.S) + len(separator.S) + vars.StepCost)
		b.Insert(part, span)
	}
	return NewString(b.Text())
}

// substitute is the method of string.Template.
func (e *Evaluator) substitute(t text.Text, call *Call) *Value {
	values := call.Named
	if call.Arg(0).Is(Dict) {
		values = call.Arg(0).With(values)
	}
	rows := e.RowsOf(&Value{Rows: e.UnlistedRows(call.Arg(0))}, &Value{Rows: call.Named.Rows})
	return NewString(e.Env.Substitute(&t, func(name string) (text.Text, bool) {
		value := values.Get(name)
		if value == nil && rows != nil {
			value = &Value{Rows: rows}
		}
		if value == nil {
			return text.Text{}, false
		}
		return e.Render(e.nameAfter(name, value), call.Span), true
	}))
}

// fileMethod follows the content of a file, and notes the values that are put into it.
func fileMethod(call *Call) *Value {
	switch call.Method {
	case "read", "read_text", "strip", "decode", "mkString", "getLines", "trim", "stripMargin", "readAllBytes":
		return call.Receiver
	case "split":
		return &Value{Kind: List, Items: []*Value{call.Receiver}}
	case "replace":
		if name := strings.Trim(call.Arg(0).Str(), "${} "); call.Arg(1) != nil && name != call.Arg(0).Str() && name != "" {
			return call.Receiver.With(&Value{Keys: []string{name}, Items: call.Args[1:2]})
		}
		return call.Receiver
	case "format", "format_map", "substitute", "safe_substitute", "render":
		if call.Arg(0).Is(Dict) {
			return call.Receiver.With(call.Arg(0))
		}
		return call.Receiver.With(call.Named).With(numbered(call.Args))
	}
	return nil
}

// numbered makes a Dict whose keys are 0, 1, 2...
func numbered(items []*Value) *Value {
	dict := &Value{Kind: Dict, Items: items}
	for i := range items {
		dict.Keys = append(dict.Keys, strconv.Itoa(i))
	}
	return dict
}
