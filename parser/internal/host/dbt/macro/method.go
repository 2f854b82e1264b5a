package macro

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
)

var stringMethods = strings.Fields(`lower upper casefold capitalize title strip lstrip rstrip replace join format split rsplit splitlines partition
	rpartition removeprefix removesuffix zfill ljust rjust center startswith endswith find rfind index count isdigit isnumeric isdecimal isalpha
	isalnum isspace islower isupper`)

func (r *Renderer) stringMethod(s, name string) Value {
	if !slices.Contains(stringMethods, name) {
		return nil
	}
	return Function(func(a Args) Value { return r.method(s, name, a) })
}

var wordStart = dialect.NewPattern(`\pL+`)

func capitalize(s string) string {
	_, first := utf8.DecodeRuneInString(s)
	return strings.ToUpper(s[:first]) + strings.ToLower(s[first:])
}

// method calls one of a string's.
func (r *Renderer) method(s, name string, a Args) Value {
	r.Spend(len(s))
	switch name {
	case "lower", "casefold":
		return String(strings.ToLower(s))
	case "upper":
		return String(strings.ToUpper(s))
	case "capitalize":
		return String(capitalize(s))
	case "title":
		return String(wordStart().ReplaceAllStringFunc(s, capitalize))
	case "strip", "lstrip", "rstrip":
		cut := Or(a.At(0, "chars"), String(space)).String()
		if name != "rstrip" {
			s = strings.TrimLeft(s, cut)
		}
		if name != "lstrip" {
			s = strings.TrimRight(s, cut)
		}
		return String(s)
	case "removeprefix":
		return String(strings.TrimPrefix(s, a.Text(0)))
	case "removesuffix":
		return String(strings.TrimSuffix(s, a.Text(0)))
	case "replace":
		return r.replace(s, a.Text(0, "old"), a.Text(1, "new"), a.number(2, "count", -1))
	case "join":
		return r.join(r.items(a.At(0)), s)
	case "format":
		return r.braceFormat(s, a)
	}
	if _, isDate := r.dateOf(s); isDate {
		return nil
	}
	if result := r.cut(s, name, a); result != nil || HasHole(s) || isVague(a.At(0)) {
		return result
	}
	return r.examine(s, name, a)
}

func (r *Renderer) replace(s, old, replacement string, count int) Value {
	if date, isDate := r.dateOf(s); isDate {
		if changed, ok := rundate.Replace(date, old, replacement, count); ok {
			return r.Date(runDateName, changed)
		}
		return nil
	}
	r.Spend(strings.Count(s, old) * len(replacement))
	return String(strings.Replace(s, old, replacement, count))
}

// cut calls the methods that take a string apart.
func (r *Renderer) cut(s, name string, a Args) Value {
	separator := a.Text(0, "sep")
	switch name {
	case "splitlines":
		return Strings(strings.Split(strings.TrimSuffix(strings.ReplaceAll(s, "\r\n", "\n"), "\n"), "\n")...)
	case "split", "rsplit":
		parts := strings.Split(s, separator)
		if separator == "" {
			parts, separator = strings.Fields(s), " "
		}
		most := a.number(1, "maxsplit", -1)
		switch over := len(parts) - most; {
		case most < 0 || over < 2:
		case name == "split":
			parts = append(parts[:most:most], strings.Join(parts[most:], separator))
		default:
			parts = append([]string{strings.Join(parts[:over], separator)}, parts[over:]...)
		}
		return Strings(parts...)
	case "partition":
		if before, after, found := strings.Cut(s, separator); found {
			return Strings(before, separator, after)
		}
		return Strings(s, "", "")
	case "rpartition":
		if at := strings.LastIndex(s, separator); at >= 0 {
			return Strings(s[:at], separator, s[at+len(separator):])
		}
		return Strings("", "", s)
	}
	return nil
}

var characterTests = map[string]func(rune) bool{
	"isdigit": unicode.IsDigit, "isnumeric": unicode.IsNumber, "isdecimal": unicode.IsDigit, "isalpha": unicode.IsLetter, "isspace": unicode.IsSpace,
	"isalnum": func(c rune) bool { return unicode.IsLetter(c) || unicode.IsNumber(c) },
}

// examine calls the methods that need all of a string to be known.
func (r *Renderer) examine(s, name string, a Args) Value {
	if test := characterTests[name]; test != nil {
		return Bool(s != "" && strings.TrimFunc(s, test) == "")
	}
	switch name {
	case "islower":
		return Bool(s == strings.ToLower(s) && s != strings.ToUpper(s))
	case "isupper":
		return Bool(s == strings.ToUpper(s) && s != strings.ToLower(s))
	case "startswith", "endswith":
		has, options := strings.HasPrefix, []Value{a.At(0)}
		if name == "endswith" {
			has = strings.HasSuffix
		}
		if list, ok := a.At(0).(*List); ok {
			options = list.Items
		}
		return Bool(slices.ContainsFunc(options, func(option Value) bool { return has(s, Text(option)) }))
	case "count":
		return Int(strings.Count(s, a.Text(0)))
	case "find", "index", "rfind":
		at := strings.Index(s, a.Text(0))
		if name == "rfind" {
			at = strings.LastIndex(s, a.Text(0))
		}
		if at < 0 {
			return Int(-1)
		}
		return Int(utf8.RuneCountInString(s[:at]))
	case "zfill":
		return r.pad(s, '>', "0", a.number(0, "width", 0))
	case "ljust", "rjust", "center":
		align := map[string]byte{"ljust": '<', "rjust": '>', "center": '^'}[name]
		return r.pad(s, align, Or(a.At(1), String(" ")).String(), a.number(0, "width", 0))
	}
	return nil
}

var listMethods = strings.Fields("append add extend insert pop remove discard clear reverse sort copy index count union intersection difference")

func (r *Renderer) listMethod(l *List, name string) Value {
	if !slices.Contains(listMethods, name) {
		return nil
	}
	return Function(func(a Args) Value {
		first := Or(a.At(0), None{})
		if name == "append" {
			l.Items = append(l.Items, first)
			return None{}
		}
		r.Spend(len(l.Items))
		if r.change(l, name, first, a) {
			return None{}
		}
		return r.readList(l, name, first, a)
	})
}

func indexOf(items []Value, wanted Value) int {
	return slices.IndexFunc(items, func(item Value) bool { return IsTrue(equal(item, wanted)) })
}

// change calls a method that changes a list and gives nothing. It reports whether the name is that of one.
func (r *Renderer) change(l *List, name string, first Value, a Args) bool {
	switch name {
	case "add":
		if indexOf(l.Items, first) < 0 {
			l.Items = append(l.Items, first)
		}
	case "extend":
		l.Items = append(l.Items, r.items(first)...)
	case "insert":
		at, _, _ := sliceBounds([3]Value{first}, len(l.Items))
		l.Items = slices.Insert(l.Items, at, Or(a.At(1), None{}))
	case "remove", "discard":
		if at := indexOf(l.Items, first); at >= 0 {
			l.Items = slices.Concat(l.Items[:at], l.Items[at+1:])
		}
	case "clear":
		l.Items = nil
	case "reverse":
		slices.Reverse(l.Items)
	case "sort":
		r.sorted(l.Items, r.sortKey(nil, true), a.flag(-1, "reverse"))
	default:
		return false
	}
	return true
}

func (r *Renderer) readList(l *List, name string, first Value, a Args) Value {
	items := slices.Clone(l.Items)
	switch name {
	case "pop":
		at, _, _ := sliceBounds([3]Value{Or(a.At(0), Int(-1))}, len(items))
		if at == len(items) {
			return nil
		}
		l.Items = slices.Concat(items[:at], items[at+1:])
		return items[at]
	case "index":
		if at := indexOf(items, first); at >= 0 {
			return Int(at)
		}
		return nil
	case "count":
		return Int(len(slices.DeleteFunc(items, func(item Value) bool { return !IsTrue(equal(item, first)) })))
	case "union":
		return unique(append(items, r.items(first)...), r.sortKey(nil, true))
	case "intersection", "difference":
		items = slices.DeleteFunc(items, func(item Value) bool { return r.contains(first, item) == Bool(name == "difference") })
	}
	return NewList(items...)
}

var dictMethods = strings.Fields("get keys values items update pop setdefault copy clear")

func (r *Renderer) dictMethod(d *Dict, name string) Value {
	if !slices.Contains(dictMethods, name) {
		return nil
	}
	return Function(func(a Args) Value {
		switch name {
		case "keys":
			return NewList(slices.Clone(r.items(d))...)
		case "values":
			return NewList(r.pluck(r.entries(d).Items, Int(1))...)
		case "items":
			return r.entries(d)
		case "copy":
			return r.update(&Dict{}, d)
		case "update":
			r.update(d, a.At(0)).Update(a.Named)
			return None{}
		case "clear":
			*d = Dict{}
			return None{}
		}
		key, fallback := Or(a.At(0), None{}), Or(a.At(1, "default"), None{})
		found := d.Get(keyOf(key))
		switch {
		case found == nil && (d.Open || isVague(key) && len(d.keys) > 0):
			return nil
		case found == nil && name == "setdefault":
			d.Set(key, fallback)
		case found != nil && name == "pop":
			r.Spend(bytesPerStep * len(d.keys))
			d.remove(key)
		}
		return Or(found, fallback)
	})
}

// entries gives the pairs of a dictionary's keys and values.
func (r *Renderer) entries(v Value) *List {
	pairs := &List{}
	if d, ok := v.(*Dict); ok {
		for _, key := range r.items(d) {
			pairs.Items = append(pairs.Items, &List{Items: []Value{key, Or(d.Get(keyOf(key)), key)}, Tuple: true})
		}
	}
	return pairs
}

// update adds the entries of a dictionary, or of a list of pairs.
func (r *Renderer) update(d *Dict, more Value) *Dict {
	if other, ok := more.(*Dict); ok {
		r.Spend(bytesPerStep * len(other.keys))
		return d.Update(other)
	}
	for _, item := range r.items(more) {
		if pair := r.items(item); len(pair) == 2 {
			d.Set(pair[0], pair[1])
		} else {
			d.Open = true
		}
	}
	return d
}
