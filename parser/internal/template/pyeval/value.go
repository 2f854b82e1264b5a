// Package pyeval works out what it can of the expressions of Python, and of those of Jinja, Scala
// and Java, which share their tree. It runs nothing: it knows strings, numbers, collections,
// dates near the run date and the Objects of its host, and the rest is Unknown.
package pyeval

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// Kind is the type of a value.
type Kind uint8

// The kinds of value, with the fields that each fills.
const (
	Unknown   Kind = iota
	None           // nothing
	Bool           // Int
	Int            // Int
	String         // Text
	List           // Items
	Dict           // Keys and Items; Name is not "" if it may have other entries too
	Date           // Date; Int is 1 if it is at midnight
	Duration       // Length
	Condition      // Test
	Function       // Call
	File           // Text is its path; Keys and Items are what has been formatted into its content
	Hosted         // Object
	Never          // nothing: the program fails before it has this value
	Task           // Task; Keys and Items are its attributes
)

// Value is the result of an expression. It is never changed. A number that depends on the run date is a String of one mark.
// A long program makes millions, so what few of them need is behind pointers.
type Value struct {
	Kind Kind
	// Outside is true of an Unknown that comes from the command line, the environment or a caller.
	Outside bool
	Traits  Traits
	// Name is how the source speaks of the value, if it is Unknown or a Date.
	Name  string
	Int   int
	Text  text.Text
	Keys  []string
	Items []*Value
	// date is also set for an Unknown that has an estimate.
	date *ast.RunDate
	// Call is also set for an Unknown that may be one of some functions. It then returns nil for the case that it is none of them.
	Call   func(*Call) *Value
	Length *Length
	Test   *rundate.Test
	// Task is the host's number for the task or group of tasks that it is, or is the result of. It is 0 for none.
	Task int
	// Object is also set for an Unknown that is taken for it, if it is used as one.
	Object Object
	// Library is the full name of an Unknown that is imported, such as pyspark.sql.functions.col.
	Library string
	// Origin is the expression that an Unknown was first named by, if a variable has since lent it its name.
	Origin string
	// Rows are the Data that an Unknown may have been worked out from, or the entries of a Dict that are not among its Keys.
	// A Function has those of the object or the arguments that are bound to it.
	Rows []Data
}

// Date gives the moment that a Date is.
func (v *Value) Date() ast.RunDate {
	if v.date == nil {
		return ast.RunDate{}
	}
	return *v.date
}

// Traits say more of a value.
type Traits uint16

// The traits.
const (
	// Many marks an item of a list that stands for any number of such items, or none.
	Many Traits = 1 << iota
	// Numeric marks a String that is a number other than an Int.
	Numeric
	// Unique marks a List that is a set.
	Unique
	// Optional marks a List that is Scala's Some.
	Optional
	// Alternative marks a None that is only one of a variable's values. Code that uses it is for the others.
	Alternative
	// Implicit marks a Function that is called by itself unless arguments follow.
	Implicit
	// TooMany marks an item that stands for Many, since they are more than a loop goes through one by one.
	TooMany
	// Bare marks an Unknown that is a name which nothing has set, and so may be one of the library's functions.
	Bare
	// Tuple marks a List that is written as one of Python's tuples. One without it may still be a tuple.
	Tuple
)

// Has reports whether there is a value, and it has a trait.
func (v *Value) Has(trait Traits) bool { return v != nil && v.Traits&trait != 0 }

// WithTraits gives a copy of a value that has some more traits.
func (v *Value) WithTraits(traits Traits) *Value {
	if v.Traits&traits == traits {
		return v
	}
	marked := *v
	marked.Traits |= traits
	return &marked
}

// One gives one of the items that an item stands for.
func (v *Value) One() *Value {
	if !v.Has(Many) {
		return v
	}
	one := *v
	one.Traits &^= Many | TooMany
	return &one
}

// IsCounted reports whether a value is a List whose length is known.
func (v *Value) IsCounted() bool {
	return v.Is(List) && !slices.ContainsFunc(v.Items, isMany)
}

// Object is a value that the host defines. Each method returns nil for what it does not know.
type Object interface {
	// Attribute is given a Call without arguments.
	Attribute(read *Call) *Value
	// Method is also given each operator by its spelling, and Apply, Subscript, Show and Iterate.
	Method(call *Call) *Value
}

// The methods that stand for syntax.
const (
	Apply     = "()"
	Subscript = "[]"
	Show      = "__str__"
	Iterate   = "__iter__"
	// Store sets the attribute that its first argument names.
	Store = "__setattr__"
	// StoreItem does the same for an entry.
	StoreItem = "__setitem__"
	// AsKey gives what stands for the Object among the keys of a dictionary.
	AsKey = "__key__"
	// Exists asks whether the Object could be made at all. A column of a DataFrame that lacks it could not.
	Exists = "__exists__"
	// IsInstance asks whether it is of the type that the argument names.
	IsInstance = "__instancecheck__"
)

// Data is an Object that holds rows of tables.
type Data interface {
	Object
	// Or gives what may be this or the other. Unless it is forced, it may return nil to keep them apart.
	Or(other Data, forced bool) Data
}

// Carrier is an Object that may hold values which the program has taken out of some Data.
type Carrier interface {
	Object
	Carried() []Data
}

// NewObject makes a Hosted.
func NewObject(o Object) *Value { return &Value{Kind: Hosted, Object: o} }

// As gives the Object of a value, which may be nil, if it is of a type.
func As[T Object](v *Value) (object T, ok bool) {
	if v != nil {
		object, ok = v.Object.(T)
	}
	return object, ok
}

// NewList makes a List.
func NewList(items ...*Value) *Value { return &Value{Kind: List, Items: items} }

// NewFunction makes a Function.
func NewFunction(call func(*Call) *Value) *Value { return &Value{Kind: Function, Call: call} }

// Call is a call of a function or a method.
type Call struct {
	// Path is the dotted name before the parenthesis, and Method is its last part.
	Path, Method string
	// Receiver is the value before the last dot, or nil.
	Receiver *Value
	Args     []*Value
	// Named is a Dict of the keyword arguments.
	Named *Value
	Span  source.Span
	// Library is the full name of the function, if it is imported.
	Library string
	// Types lists the type arguments that a call of Scala writes, or is nil.
	Types *syntax.Node
	// Text is the whole call as written.
	Text string
	// Reflected is true if the Receiver is the right operand of an operator, and Constructs if the call follows new.
	Reflected, Constructs bool
}

// All lists the arguments, those with keywords last.
func (c *Call) All() []*Value {
	if c.Named == nil || len(c.Named.Items) == 0 {
		return c.Args
	}
	return slices.Concat(c.Args, c.Named.Items)
}

// inputs lists the arguments and one more value, with the rows of any keywords that are not known.
func (c *Call) inputs(more *Value) []*Value {
	inputs := append(c.All(), more)
	if c.Named != nil && c.Named.Rows != nil {
		inputs = append(inputs, &Value{Rows: c.Named.Rows})
	}
	return inputs
}

// Send makes another call at the place of this one.
func (c *Call) Send(receiver *Value, method string, args ...*Value) *Call {
	return &Call{Path: method, Method: method, Receiver: receiver, Args: args, Named: noKeywords, Span: c.Span, Text: c.Text}
}

var noKeywords = &Value{Kind: Dict}

// Site is the place of an expression.
type Site struct {
	text string
	span source.Span
}

// String is the expression as written.
func (s Site) String() string { return s.text }

// Span is its place in the file.
func (s Site) Span() source.Span { return s.span }

// Site is the place of the whole call.
func (c *Call) Site() Site { return Site{text: c.Text, span: c.Span} }

// Arg returns an argument by position or by keyword, or nil.
func (c *Call) Arg(position int, keywords ...string) *Value {
	if 0 <= position && position < len(c.Args) {
		return c.Args[position]
	}
	for _, keyword := range keywords {
		if value := c.Named.Get(keyword); value != nil {
			return value
		}
	}
	return nil
}

// NewString makes a String.
func NewString(t text.Text) *Value { return &Value{Kind: String, Text: t} }

// NewInt makes an Int.
func NewInt(n int) *Value { return &Value{Kind: Int, Int: n} }

// NewBool makes a Bool.
func NewBool(b bool) *Value {
	if b {
		return trueValue
	}
	return falseValue
}

var trueValue, falseValue = &Value{Kind: Bool, Int: 1}, &Value{Kind: Bool}

// Is reports whether there is a value, and it is of the kind.
func (v *Value) Is(kind Kind) bool { return v != nil && v.Kind == kind }

// Get returns an entry of a Dict, or nil.
func (v *Value) Get(key string) *Value {
	if v == nil {
		return nil
	}
	for i, k := range slices.Backward(v.Keys) {
		if k == key {
			return v.Items[i]
		}
	}
	return nil
}

// item returns an item of a List, counted from the end if i is negative, or nil if there is none or it cannot be told which.
func (v *Value) item(i int) *Value {
	n := len(v.Items)
	if v.Kind != List || i < -n || i >= n {
		return nil
	}
	passed := v.Items[:max(0, i+1)]
	if i < 0 {
		passed = v.Items[n+i:]
	}
	if !NewList(passed...).IsCounted() {
		return nil
	}
	return v.Items[(i+n)%n]
}

// With returns the value with the items of a List, or the entries of a Dict, added. An entry takes the place of one with its key.
func (v *Value) With(more *Value) *Value {
	joined := *v
	for _, data := range more.Rows {
		if !slices.Contains(joined.Rows, data) {
			joined.Rows = append(slices.Clip(joined.Rows), data)
		}
	}
	if more.Keys == nil {
		joined.Items = slices.Concat(v.Items, more.Items)
		return &joined
	}
	joined.Keys, joined.Items = slices.Clone(v.Keys), slices.Clone(v.Items)
	for i, key := range more.Keys {
		if at := slices.Index(v.Keys, key); at >= 0 {
			joined.Items[at] = more.Items[i]
		} else {
			joined.Keys, joined.Items = append(joined.Keys, key), append(joined.Items, more.Items[i])
		}
	}
	return &joined
}

// Str is the text of a String, and otherwise "".
func (v *Value) Str() string {
	if !v.Is(String) {
		return ""
	}
	return v.Text.S
}

// AsInt reads an Int, or a String of digits.
func (v *Value) AsInt() (int, bool) {
	if v.Is(Int) || v.Is(Bool) {
		return v.Int, true
	}
	digits := strings.TrimSpace(v.Str())
	if digits == "" || digits[0] > '9' { // ParseInt would make an error, which is costly
		return 0, false
	}
	n, err := strconv.ParseInt(digits, 10, 32)
	return int(n), err == nil
}

// Same reports whether two values are known to be equal, without looking far into them.
func Same(a, b *Value) bool { return sameBut(0, a, b) }

// sameBut is Same, but for some traits.
func sameBut(ignored Traits, a, b *Value) bool {
	switch {
	case a == b:
		return true
	case a.Kind != b.Kind || a.Kind == Function || a.Kind == Condition || (a.Traits^b.Traits)&^(ignored|Bare) != 0:
		return false
	case a.Int != b.Int || a.Task != b.Task || a.Text.S != b.Text.S || a.Object != b.Object || len(a.Items) != len(b.Items):
		return false
	case a.Kind == Date && a.Date() != b.Date() || !a.Length.same(b.Length) || !slices.Equal(a.Rows, b.Rows):
		return false
	}
	return slices.EqualFunc(a.Items, b.Items, sameItem) && slices.Equal(a.Keys, b.Keys)
}

func sameItem(a, b *Value) bool { return a == b || len(a.Items) == 0 && Same(a, b) }
