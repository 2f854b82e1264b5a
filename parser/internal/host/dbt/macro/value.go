// Package macro runs the Jinja of a dbt project.
//
// dbt's macros are programs, with lists that they change, scopes, filters and tests, so they need Jinja's exact meaning.
// Package jinja, by contrast, makes what it can of tags in SQL whose caller is not known. What only the warehouse could
// tell is Unknown: it is written as a hole, and a condition on it is followed both ways.
package macro

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Value is one of the types of this file, a Date or a Duration. Its String is how a template writes it.
type Value interface{ String() string }

// The values that cannot change.
type (
	// Undefined is a name or an attribute that does not exist.
	Undefined struct{ Name string }
	// Unknown is a value that cannot be told without the warehouse. Hole is the text that stands for it.
	Unknown struct{ Name, Hole string }
	// None is Python's.
	None struct{}
	// Bool is Python's.
	Bool bool
	// Int is Python's, within 64 bits.
	Int int
	// Float is Python's.
	Float float64
	// String may hold holes.
	String string
	// Function is a macro, a method or a function of the host.
	Function func(Args) Value
)

func (Undefined) String() string { return "" }
func (u Unknown) String() string { return u.Hole }
func (None) String() string      { return "None" }
func (n Int) String() string     { return strconv.Itoa(int(n)) }
func (s String) String() string  { return string(s) }
func (Function) String() string  { return "<function>" }

func (b Bool) String() string {
	if b {
		return "True"
	}
	return "False"
}

func (f Float) String() string {
	written := strconv.FormatFloat(float64(f), 'f', -1, 64)
	if float64(f) == math.Trunc(float64(f)) {
		written += ".0"
	}
	return written
}

// List is a list, a tuple or a set. An Unknown item may stand for several.
type List struct {
	Items []Value
	Tuple bool
}

// NewList makes a List.
func NewList(items ...Value) *List { return &List{Items: items} }

// Strings makes a List of texts.
func Strings(texts ...string) *List {
	list := &List{Items: make([]Value, len(texts))}
	for i, s := range texts {
		list.Items[i] = String(s)
	}
	return list
}

func (l *List) String() string { return repr(l) }

// Dict keeps its entries in the order in which they were added. A nil Dict is empty.
type Dict struct {
	keys, values []Value
	index        map[string]int
	// Open is true if entries that are not known have been added.
	Open bool
}

// NewDict makes a Dict with the given keys, in the order of their names.
func NewDict(entries map[string]Value) *Dict {
	d := &Dict{}
	names := make([]string, 0, len(entries))
	for name := range entries {
		names = append(names, name)
	}
	slices.Sort(names)
	for _, name := range names {
		d.Set(String(name), entries[name])
	}
	return d
}

func (d *Dict) String() string { return repr(d) }

func keyOf(key Value) string {
	if s, ok := key.(String); ok {
		return string(s)
	}
	return "\x00" + key.String()
}

// Get gives the entry of a name, or nil.
func (d *Dict) Get(name string) Value {
	if d != nil {
		if at, found := d.index[name]; found {
			return d.values[at]
		}
	}
	return nil
}

// Set adds or replaces an entry.
func (d *Dict) Set(key, value Value) {
	if at, found := d.index[keyOf(key)]; found {
		d.values[at] = value
		return
	}
	if d.index == nil {
		d.index = map[string]int{}
	}
	d.index[keyOf(key)] = len(d.keys)
	d.keys, d.values = append(d.keys, key), append(d.values, value)
}

// All yields the entries.
func (d *Dict) All(yield func(key, value Value) bool) {
	for i := 0; d != nil && i < len(d.keys) && yield(d.keys[i], d.values[i]); {
		i++
	}
}

// Update sets each entry of another Dict.
func (d *Dict) Update(other *Dict) *Dict {
	for key, value := range other.All {
		d.Set(key, value)
	}
	d.Open = d.Open || other != nil && other.Open
	return d
}

func (d *Dict) remove(key Value) {
	old := *d
	*d = Dict{Open: old.Open}
	for k, v := range old.All {
		if keyOf(k) != keyOf(key) {
			d.Set(k, v)
		}
	}
}

// Object is a value that the host defines.
type Object interface {
	Value
	// Attribute returns nil for one that it does not have.
	Attribute(name string) Value
}

// Callable is an Object that can be called too, as dbt's config and var can.
type Callable struct {
	Function
	Members map[string]Value
}

// Attribute implements Object.
func (c *Callable) Attribute(name string) Value { return c.Members[name] }

// Args are the arguments of a call. Named may be nil.
type Args struct {
	List  []Value
	Named *Dict
}

// At gives an argument by its position or its keyword, or nil.
func (a Args) At(position int, keywords ...string) Value {
	if 0 <= position && position < len(a.List) {
		return a.List[position]
	}
	for _, keyword := range keywords {
		if value := a.Named.Get(keyword); value != nil {
			return value
		}
	}
	return nil
}

// Text gives an argument as it is written, or "" if it is missing or none.
func (a Args) Text(position int, keywords ...string) string { return Text(a.At(position, keywords...)) }

func (a Args) number(position int, keyword string, fallback int) int {
	if n, ok := a.At(position, keyword).(Int); ok {
		return int(n)
	}
	return fallback
}

func (a Args) flag(position int, keyword string) bool { return IsTrue(a.At(position, keyword)) }

// IsMissing reports whether a value is nil, none or undefined.
func IsMissing(v Value) bool {
	switch v.(type) {
	case nil, None, Undefined:
		return true
	}
	return false
}

// Text gives a value as it is written, or "" if it is missing.
func Text(v Value) string {
	if IsMissing(v) {
		return ""
	}
	return v.String()
}

// Or gives the first value that is not nil.
func Or(values ...Value) Value {
	for _, v := range values {
		if v != nil {
			return v
		}
	}
	return nil
}

// Truth is Python's truth of a value, if that is known.
func Truth(v Value) (truth, known bool) {
	switch v := v.(type) {
	case nil, None, Undefined:
		return false, true
	case Unknown:
		return false, false
	case Bool:
		return bool(v), true
	case Int:
		return v != 0, true
	case Float:
		return v != 0, true
	case String:
		return v != "", true
	case *List:
		return len(v.Items) > 0, true
	case *Dict:
		return len(v.keys) > 0, len(v.keys) > 0 || !v.Open
	}
	return true, true
}

// IsTrue reports whether a value is known to be true.
func IsTrue(v Value) bool {
	truth, known := Truth(v)
	return truth && known
}

// Copy gives a value whose lists and dictionaries are its own.
func Copy(v Value) Value {
	left := mostParts
	return deepCopy(v, 0, &left)
}

// mostParts caps the parts of a value that is copied or written. Lists may hold themselves, or one list many times over.
const mostParts = 1 << 20

func visit(depth int, left *int) {
	*left--
	if *left < 0 || depth > maxDepth {
		panic(limit("a list or a dictionary is too large, or holds itself"))
	}
}

func deepCopy(v Value, depth int, left *int) Value {
	visit(depth, left)
	switch v := v.(type) {
	case *List:
		list := &List{Tuple: v.Tuple}
		for _, item := range v.Items {
			list.Items = append(list.Items, deepCopy(item, depth+1, left))
		}
		return list
	case *Dict:
		d := &Dict{Open: v.Open}
		for key, value := range v.All {
			d.Set(key, deepCopy(value, depth+1, left))
		}
		return d
	}
	return v
}

// writer writes values as Python's repr or as JSON does.
type writer struct {
	strings.Builder
	json bool
	left int
}

func repr(v Value) string {
	w := &writer{left: mostParts}
	w.value(v, 0)
	return w.String()
}

func toJSON(v Value) string {
	w := &writer{json: true, left: mostParts}
	w.value(v, 0)
	return w.String()
}

func (w *writer) value(v Value, depth int) {
	visit(depth, &w.left)
	switch v := v.(type) {
	case String:
		w.left -= len(v) / bytesPerStep
		w.text(string(v))
	case *List:
		w.list(v, depth)
	case *Dict:
		w.WriteByte('{')
		for i, key := range v.keys {
			if i > 0 {
				w.WriteString(", ")
			}
			w.value(key, depth+1)
			w.WriteString(": ")
			w.value(v.values[i], depth+1)
		}
		w.WriteByte('}')
	case None, Bool:
		if w.json {
			w.WriteString(strings.Replace(strings.ToLower(v.String()), "none", "null", 1))
		} else {
			w.WriteString(v.String())
		}
	default:
		w.WriteString(v.String())
	}
}

func (w *writer) text(s string) {
	quote := "'"
	if w.json || strings.Contains(s, "'") && !strings.Contains(s, `"`) {
		quote = `"`
	}
	w.WriteString(quote + strings.NewReplacer(`\`, `\\`, "\n", `\n`, quote, `\`+quote).Replace(s) + quote)
}

func (w *writer) list(l *List, depth int) {
	open, closing := "[", "]"
	if l.Tuple && !w.json {
		open, closing = "(", ")"
		if len(l.Items) == 1 {
			closing = ",)"
		}
	}
	w.WriteString(open)
	for i, item := range l.Items {
		if i > 0 {
			w.WriteString(", ")
		}
		w.value(item, depth+1)
	}
	w.WriteString(closing)
}
