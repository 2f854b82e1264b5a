package rel

import (
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
)

// Expr is one of the types in this file. Where a query refers to a select
// alias, the alias's expression is shared, so one Expr may be met twice.
type Expr interface{ Range() Span }

// The leaves that binding does not change.
type (
	// Literal is a constant.
	Literal = ast.Literal
	// Template is text that holds variables.
	Template = ast.Template
	// Parameter is a value from outside the tables.
	Parameter = ast.Parameter
)

// ColumnRef reads a column.
type ColumnRef struct {
	Span
	ID ColID
}

// Member reads the column called Name from among those that a Rest column stands for.
type Member struct {
	Span
	Rest ColID
	Name string
}

// Unknown is a name that resolved to nothing. It has a diagnostic.
type Unknown struct {
	Span
	Name string
}

// OneOf is a value that is one of Choices, but it cannot be told which.
type OneOf struct {
	Span
	Choices []Expr
	// ByPosition is true if a Rest column among the choices gives a column
	// whose name is not known, and not the column of the same name.
	ByPosition bool
}

// Operation applies an operator; see ast.Op for the arguments of each.
type Operation struct {
	Span
	Op   ast.Op
	Args []Expr
}

// Call applies a function. struct(...) and a row used as a value become named_struct.
type Call struct {
	Span
	// Name is as it was written, for messages and for a user's rules. Analyses ask Def.
	Name string
	// Def is never nil: it is function.Unknown for a function that the catalogue lacks.
	Def *function.Def
	// Rule is what the user has said of the function, or nil.
	Rule *function.Rule
	// Args are in Def's order. If they were written in another, Order has the written place of each.
	Args  []Expr
	Order []int
	// Aggregate is true for a function across rows, in a window or not. count(*) has no Args.
	Aggregate   bool
	Distinct    bool
	IgnoreNulls bool
	Filter      Expr
	OrderBy     []SortKey
	Over        *WindowSpec
	// Schema is the type that from_json parses into, if it could be read.
	Schema *ast.Type
}

// NewCall makes a call that no one wrote.
func NewCall(at Span, def *function.Def, args ...Expr) *Call {
	return &Call{Span: at, Name: def.Name, Def: def, Args: args}
}

// routineParts counts the Args of a routine's call that come before those which are written.
const routineParts = 3

// NewRoutineCall makes the call of a function with a body in SQL. tests choose
// among its results, and others are whatever else it evaluates.
func NewRoutineCall(at Span, name string, result, tests, others Expr, args []Expr) *Call {
	return &Call{Span: at, Name: name, Def: function.Routine, Args: append([]Expr{result, tests, others}, args...)}
}

// CallOf returns e as a call if it calls a given function, and otherwise nil.
func CallOf(e Expr, def *function.Def) *Call {
	if c, ok := e.(*Call); ok && c.Def == def {
		return c
	}
	return nil
}

// Role gives the role of Args[i], by the user's rule if there is one.
func (c *Call) Role(i int) function.Role {
	switch {
	case c.Rule == nil:
		return c.Def.Role(i, len(c.Args))
	case c.Order != nil:
		return c.Rule.Role(c.Order[i])
	}
	return c.Rule.Role(i)
}

// WrittenArgs lists the arguments in the order in which they were written.
func (c *Call) WrittenArgs() []Expr {
	if c.Order == nil {
		return c.Args
	}
	written := make([]Expr, len(c.Args))
	for i, place := range c.Order {
		written[place] = c.Args[i]
	}
	return written
}

// AsCase gives IF(test, a, b) as a CASE. It returns nil for any other call.
func (c *Call) AsCase() *Case {
	if c.Def != function.If || len(c.Args) != 3 {
		return nil
	}
	return &Case{Span: c.Span, Whens: []When{{Condition: c.Args[0], Result: c.Args[1]}}, Else: c.Args[2]}
}

// Clock gives the time that the call tells, or 0.
func (c *Call) Clock() function.Clock {
	if len(c.Args) > 0 {
		return 0
	}
	return c.Def.Clock
}

// WindowSpec is an OVER clause, with named windows resolved.
type WindowSpec struct {
	PartitionBy []Expr
	OrderBy     []SortKey
	// Frame is the frame clause as text, or "".
	Frame string
}

// Case is a CASE expression. Operand and Else may be nil.
type Case struct {
	Span
	Operand Expr
	Whens   []When
	Else    Expr
}

// When is one arm of a Case.
type When struct{ Condition, Result Expr }

// Cast converts a value.
type Cast struct {
	Span
	Expr Expr
	Type *ast.Type
	Try  bool
}

// Get reads inside a value. Key is the subscript as written, and is nil for a
// struct field. Path holds keypath.Any where the key is not a constant.
type Get struct {
	Span
	Base Expr
	Path keypath.Path
	Key  Expr
	// Type is the type of the result, if it is known.
	Type *ast.Type
}

// Lambda is a function argument. Each of Params has an Expr that describes
// where its values come from.
type Lambda struct {
	Span
	Params []Projection
	Body   Expr
}

// Interval is an amount of time; see ast.Interval.
type Interval struct {
	Span
	Value Expr
	Unit  string
}

// Subquery is a plan used as a value; see ast.Subquery. Cols are its result columns.
type Subquery struct {
	Span
	Kind ast.SubqueryKind
	Left Expr
	Op   ast.Op
	Plan Node
	Cols []ColID
}
