package policy

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// Method is a way of hiding a value.
type Method string

// The methods, as the configuration names them.
const (
	ShowFirst4 Method = "show_first_4"
	ShowLast4  Method = "show_last_4"
	Year       Method = "year"
	Custom     Method = "custom"
	Hash       Method = "hash"
	Redact     Method = "redact"
	Nullify    Method = "nullify"
)

// Placeholder stands for the value in a custom expression.
const Placeholder = "{col}"

// typePlaceholder stands for the type of the value, as it does in Ranger.
const typePlaceholder = "{colType}"

// Mask is a method with what it needs. The zero value hides nothing.
type Mask struct {
	Method Method
	// Expression is set for Custom.
	Expression string
	// NeedsRow is true if Expression reads other columns of the table.
	NeedsRow bool
}

// strictness orders the methods. Methods of equal rank cannot be compared: each shows something that the others hide.
var strictness = map[Method]int{ShowFirst4: 1, ShowLast4: 1, Year: 1, Custom: 1, Hash: 2, Redact: 3, Nullify: 4}

// Stricter gives the mask that holds where two meet.
func (m Mask) Stricter(other Mask) Mask {
	switch mine, theirs := strictness[m.Method], strictness[other.Method]; {
	case m == other || mine > theirs:
		return m
	case mine < theirs:
		return other
	}
	return Mask{Method: Redact}
}

// Whole gives the mask for text that was cut or padded, where the part that m shows may have moved.
func (m Mask) Whole() Mask {
	switch m.Method {
	case ShowFirst4, ShowLast4, Hash, Redact:
		return Mask{Method: Redact}
	}
	return Mask{Method: Nullify}
}

// Fill puts a value into a custom expression. A type that is not known is taken for text.
func (m Mask) Fill(value string, of *ast.Type) string {
	typeName := "string"
	if of != nil {
		typeName = of.String()
	}
	return strings.NewReplacer(Placeholder, value, typePlaceholder, typeName).Replace(m.Expression)
}
