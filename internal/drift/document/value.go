// Package document reads JSON, JSON Lines, XML, HTML and tagged records into one kind of tree, a
// document at a time. A malformed document is located and skipped.
package document

import (
	"slices"
	"strings"
)

// Format is the syntax of a document.
type Format string

// The formats. JSON Lines is JSON, and HTML and tagged records are read as XML.
const (
	JSON Format = "json"
	XML  Format = "xml"
)

// Type is the type of a value. XML text has the type that it looks like.
type Type uint8

// The types.
const (
	Object Type = iota
	Array
	String
	Integer
	Number
	Boolean
	Null
	NumTypes = iota
)

var typeNames = [NumTypes]string{"object", "array", "string", "integer", "number", "boolean", "null"}

func (t Type) String() string { return typeNames[t] }

// ParseType is the inverse of Type.String.
func ParseType(name string) (Type, bool) {
	i := slices.Index(typeNames[:], name)
	return Type(max(i, 0)), i >= 0
}

// Value is a JSON value or an XML element or attribute.
//
// An attribute is a child whose name starts with "@". An element with text has
// the text's type, even if it has attributes; an empty one is Null.
type Value struct {
	// Name is always valid UTF-8, and empty for an item of an array.
	Name     string
	Text     string
	Children []*Value
	Type     Type
	// Open means that the children are still to be read from the Stream.
	Open bool
}

// IsAttribute reports whether a child of an XML element is an attribute.
func IsAttribute(name string) bool { return strings.HasPrefix(name, "@") }

// Field returns the first child of that name, or nil.
func (v *Value) Field(name string) *Value {
	for _, child := range v.Children {
		if child.Name == name {
			return child
		}
	}
	return nil
}

// numberType reports whether text is a number in JSON's grammar, and of which type.
func numberType(text string) (Type, bool) {
	whole, rest := cutDigits(strings.TrimPrefix(text, "-"))
	if whole == "" || len(whole) > 1 && whole[0] == '0' {
		return String, false
	}
	if rest == "" {
		return Integer, true
	}
	digits := whole
	if rest[0] == '.' {
		digits, rest = cutDigits(rest[1:])
	}
	if digits != "" && len(rest) > 1 && (rest[0] == 'e' || rest[0] == 'E') {
		rest = rest[1:]
		if rest[0] == '+' || rest[0] == '-' {
			rest = rest[1:]
		}
		digits, rest = cutDigits(rest)
	}
	if digits == "" || rest != "" {
		return String, false
	}
	return Number, true
}

func cutDigits(text string) (digits, rest string) {
	i := 0
	for i < len(text) && text[i] >= '0' && text[i] <= '9' {
		i++
	}
	return text[:i], text[i:]
}
