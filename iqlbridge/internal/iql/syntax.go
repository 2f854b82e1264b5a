package iql

import (
	"fmt"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
)

// Codes of diagnostics, beside those in package source.
const (
	CodeUnknownVariable = "unknown-variable"
	CodeType            = "type"
	CodeArithmetic      = "arithmetic"
)

// Error is a fault at a place in a query.
type Error struct{ source.Diagnostic }

func (e *Error) Error() string { return e.String() }

// Errorf makes an error at a span of a file.
func Errorf(file *source.File, span source.Span, code, format string, args ...any) *Error {
	return &Error{file.Locate(source.Diagnostic{
		Span: span, Severity: source.Error, Code: code, Message: fmt.Sprintf(format, args...),
	})}
}

// failure is the one panic by which parsing and evaluation bail out.
type failure struct{ err error }

// catch runs f and returns the error with which it bailed out.
func catch(f func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = r.err
		default:
			panic(r)
		}
	}()
	f()
	return nil
}

// Query is an expression without free variables.
type Query struct {
	File *source.File
	Root Expr
	// Span is its whole text, outer parentheses included.
	Span source.Span
	// Refs are the constructs that it names, in the order of the text.
	Refs []*Ref
	// Slots is how many variables it binds.
	Slots int
}

// Scheme is the name of a construct: <<name>> for a node, <<name, end, end>> for
// an edge. An edge without a name has the Name "_".
type Scheme struct {
	source.Span
	Name string
	Ends []Scheme
}

// String writes the scheme without spaces.
func (s Scheme) String() string { return s.Join(",") }

// Join writes the scheme with a separator between its parts. An end that is a node goes by its bare name.
func (s Scheme) Join(separator string) string {
	parts := []string{QuoteName(s.Name)}
	for _, end := range s.Ends {
		if len(end.Ends) == 0 {
			parts = append(parts, QuoteName(end.Name))
		} else {
			parts = append(parts, end.Join(separator))
		}
	}
	return "<<" + strings.Join(parts, separator) + ">>"
}

// Expr is a node of a query.
type Expr interface {
	Range() source.Span
	info() *node
}

type node struct {
	source.Span
	// free lists, in ascending order, the slots of the variables that it takes from outside.
	free []int
}

func (n *node) info() *node { return n }

// Correlated reports whether e uses a variable that is bound outside it.
func Correlated(e Expr) bool { return len(e.info().free) > 0 }

// Free lists, in ascending order, the slots of the variables that e takes from outside.
func Free(e Expr) []int { return e.info().free }

// Literal is a constant scalar.
type Literal struct {
	node
	Value Value
}

// Variable is a name that a pattern binds. Each binding in a query has its own Slot.
type Variable struct {
	node
	Name string
	Slot int
}

// Ref is the extent of a construct. Whoever knows the schema fills in Construct.
type Ref struct {
	node
	Scheme    Scheme
	Construct int
	// Arity is the size of the tuples that a generator directly over it takes apart, or 0.
	Arity int
}

// TupleOf is {a, b}. As a pattern, it holds only variables and other tuples.
type TupleOf struct {
	node
	Components []Expr
}

// BagOf is [a, b].
type BagOf struct {
	node
	Items []Expr
}

// Operator is an infix operator.
type Operator string

// The infix operators.
const (
	Or             Operator = "or"
	And            Operator = "and"
	Equal          Operator = "="
	NotEqual       Operator = "!="
	Less           Operator = "<"
	LessOrEqual    Operator = "<="
	Greater        Operator = ">"
	GreaterOrEqual Operator = ">="
	Append         Operator = "++"
	Monus          Operator = "--"
	Add            Operator = "+"
	Subtract       Operator = "-"
	Multiply       Operator = "*"
	Divide         Operator = "/"
	Remainder      Operator = "%"
)

// Chain applies operators of one precedence from left to right. Operators[i]
// stands before Operands[i+1]. A comparison has exactly two operands.
type Chain struct {
	node
	Operands  []Expr
	Operators []Operator
}

// OnBags reports whether the chain is made of ++ and --.
func (c *Chain) OnBags() bool { return c.Operators[0] == Append || c.Operators[0] == Monus }

// Function is a built-in function of one argument.
type Function string

// The functions.
const (
	Not          Function = "not"
	Negate       Function = "-"
	Group        Function = "group"
	Sort         Function = "sort"
	SortDistinct Function = "sortDistinct"
	Max          Function = "max"
	Min          Function = "min"
	Count        Function = "count"
	Sum          Function = "sum"
	Avg          Function = "avg"
)

// Aggregates reports whether the function makes one value of a bag.
func (f Function) Aggregates() bool {
	return f == Max || f == Min || f == Count || f == Sum || f == Avg
}

// Apply is `function argument`, or `gc function argument` if PerKey is set.
type Apply struct {
	node
	Function Function
	PerKey   bool
	Argument Expr
}

// Member is `member bag item`.
type Member struct {
	node
	Bag, Item Expr
}

// Comprehension is [head | qualifiers]. A literal or a repeated variable in a
// pattern has been replaced by a new variable and a filter.
type Comprehension struct {
	node
	Head       Expr
	Qualifiers []Qualifier

	plan []planStep
}

// Qualifier is the generator `Pattern <- Expr` or, if Pattern is nil, the filter Expr.
type Qualifier struct {
	Pattern Expr
	Expr    Expr

	binds []int
}

// operands lists what e is directly made of, unless it is a comprehension.
func operands(e Expr) []Expr {
	switch e := e.(type) {
	case *TupleOf:
		return e.Components
	case *BagOf:
		return e.Items
	case *Chain:
		return e.Operands
	case *Apply:
		return []Expr{e.Argument}
	case *Member:
		return []Expr{e.Bag, e.Item}
	}
	return nil
}
