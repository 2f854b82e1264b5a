// Package pyeval works out what it can of Python expressions, and of Jinja's,
// which are nearly the same. It runs nothing: it knows strings, whole numbers,
// lists, dictionaries and dates near the run date, and the rest is Unknown.
package pyeval

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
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
	Frame          // Int is the host's number for a query's result
	Task           // Task; Keys and Items are its attributes
)

// Value is the result of an expression. It is never changed. A number that depends on the run date is a String of one mark.
type Value struct {
	Kind Kind
	// Name is how the source speaks of the value, if it is Unknown or a Date.
	Name   string
	Int    int
	Text   text.Text
	Keys   []string
	Items  []*Value
	Date   ast.RunDate
	Call   func(*Call) *Value
	Length *Length
	Test   *rundate.Test
	// Task is the host's number for the task or group of tasks that it is, or is the result of. It is 0 for none.
	Task int
	// Outside is true of an Unknown that comes from the command line, the environment or a caller.
	Outside bool
}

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
}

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
		return &Value{Kind: Bool, Int: 1}
	}
	return &Value{Kind: Bool}
}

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

// item returns an item of a List, counted from the end if i is negative, or nil.
func (v *Value) item(i int) *Value {
	if n := len(v.Items); v.Kind == List && -n <= i && i < n {
		return v.Items[(i+n)%n]
	}
	return nil
}

// With returns the value with the entries of a Dict added.
func (v *Value) With(more *Value) *Value {
	joined := *v
	joined.Keys, joined.Items = slices.Concat(v.Keys, more.Keys), slices.Concat(v.Items, more.Items)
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
	n, err := strconv.ParseInt(strings.TrimSpace(v.Str()), 10, 32)
	return int(n), err == nil
}

// Same reports whether two values are known to be equal, without looking far into them.
func Same(a, b *Value) bool {
	return a == b || a.Kind == b.Kind && a.Kind != Function && a.Kind != Condition && a.Length.same(b.Length) && a.Int == b.Int && a.Task == b.Task && a.Text.S == b.Text.S && a.Date == b.Date &&
		slices.Equal(a.Keys, b.Keys) && slices.Equal(a.Items, b.Items)
}
