package ast

import "strings"

// Expr is a scalar expression. Parentheses leave no node.
type Expr interface {
	Node
	expr()
}

// ColumnRef is a dotted name: a column, perhaps qualified, perhaps followed by
// struct fields. Only the binder can tell which part is which.
type ColumnRef struct {
	Span
	Parts []Ident
}

// Star is `*`, `t.*` or `s.field.*`, in a select list or among a call's arguments.
type Star struct {
	Span
	Qualifier []Ident
	// Of is the value in `(value).*`.
	Of Expr
	// Except lists the names in `* EXCEPT (a, s.b)`.
	Except []*ColumnRef
	// Like is the pattern of `* ILIKE '%id'`, or "".
	Like string
	// Replace gives new values to the columns that its aliases name, and Rename new names to the columns that it reads.
	Replace, Rename []SelectItem
}

// LiteralKind is the type of a literal.
type LiteralKind uint8

// The kinds of literal.
const (
	Null      LiteralKind = iota
	Bool                  // "true" or "false"
	Int                   // digits, perhaps after "-", without a suffix such as L
	Decimal               // any other number, without a suffix such as BD
	String                // unescaped; adjacent literals are joined
	Date                  // DATE '2024-01-31'
	Timestamp             // TIMESTAMP '...', and TIME '...'
	Binary                // X'1F', as hex digits
	Default               // the keyword DEFAULT in VALUES or SET
)

// Literal is a constant.
type Literal struct {
	Span
	Kind  LiteralKind
	Value string
}

// Template is a string literal or a bare word that holds variables without a
// fixed value: '${do_date} 00:00:00', ${year}, or a whole ${predicate}.
type Template struct {
	Span
	Parts []TemplatePart
	// Quoted is true for a string literal. A bare template may stand for any SQL.
	Quoted bool
}

// TemplatePart is literal Text if Variable is "", and otherwise a variable.
type TemplatePart struct {
	// Text is literal text or, for a variable, the value that a usage example gave it.
	Text     string
	Variable string
	// RunDate is set if the variable stands for the run date.
	RunDate *RunDate
	// Estimate is set if a script counts the variable from an unknown date. It is its value if that date is the run date.
	Estimate *RunDate `json:",omitempty"`
}

// ShowParts joins some parts, with each variable as ${name}.
func ShowParts(parts []TemplatePart) string {
	var b strings.Builder
	for _, part := range parts {
		if part.Variable == "" {
			b.WriteString(part.Text)
		} else {
			b.WriteString("${" + part.Variable + "}")
		}
	}
	return b.String()
}

// RunDate is the day that a job runs for, moved by months and then by days, and
// written in a Java pattern such as yyyy-MM-dd.
type RunDate struct {
	// Pattern is "" for a number that is worked out from the run date. From is then that number.
	Pattern      string
	OffsetMonths int
	OffsetDays   int
	// OffsetSeconds, which is less than a day either way, comes last.
	OffsetSeconds int `json:",omitempty"`
	// From, unless it is "", is the date that is moved in place of the run date,
	// such as the first of its month. It is a datefilter.Term in its stored form.
	From string `json:",omitempty"`
	// When, unless it is "", is a condition in the same form. The value is used only on the run dates that meet it.
	When string `json:",omitempty"`
}

// Parameter is a value from outside the tables: `?`, `:name`, MySQL's `@name`,
// or a routine's local variable.
type Parameter struct {
	Span
	Name string
}

// SetVariable is MySQL's `@name := value` within an expression.
type SetVariable struct {
	Span
	Name  string
	Value Expr
}

// Op names an operator.
type Op string

// The operators. Negated forms (NOT IN, IS NOT NULL, IS DISTINCT FROM) are OpNot
// around the plain form. Spellings that mean the same (==, !=, REGEXP, !) share one Op.
const (
	OpAnd        Op = "and" // two or more arguments: chains stay flat
	OpOr         Op = "or"  // likewise
	OpXor        Op = "xor"
	OpNot        Op = "not"
	OpEq         Op = "="
	OpNe         Op = "<>"
	OpLt         Op = "<"
	OpLe         Op = "<="
	OpGt         Op = ">"
	OpGe         Op = ">="
	OpNullSafeEq Op = "<=>"
	OpIsNull     Op = "is null" // also IS UNKNOWN
	OpIsTrue     Op = "is true"
	OpIsFalse    Op = "is false"
	OpBetween    Op = "between" // value, low, high
	OpIn         Op = "in"      // value, then the list
	OpLike       Op = "like"    // value, pattern and perhaps the escape; LIKE ANY and ALL become OpOr and OpAnd
	OpILike      Op = "ilike"
	OpRLike      Op = "rlike"
	OpAdd        Op = "+"
	OpSub        Op = "-"
	OpMul        Op = "*"
	OpDiv        Op = "/"
	OpMod        Op = "%"
	OpIntDiv     Op = "div"
	OpNeg        Op = "negate"
	OpConcat     Op = "||" // two or more arguments
	OpBitAnd     Op = "&"
	OpBitOr      Op = "|"
	OpBitXor     Op = "^"
	OpBitNot     Op = "~"
	OpShiftLeft  Op = "<<"
	OpShiftRight Op = ">>"
	OpShiftZero  Op = ">>>"
	OpCollate    Op = "collate" // value, then the collation as a String literal
	OpRow        Op = "row"     // (a, b, ...); arguments may be Aliased
)

// OtherOp names an operator of which no more is known than that it computes a value from its operands.
func OtherOp(written string) Op { return Op("operator " + written) }

// Operation applies an operator.
type Operation struct {
	Span
	Op   Op
	Args []Expr
}

// Call applies a function. Special syntax becomes a plain call, with keywords as
// String literals in lower case: EXTRACT(DAY FROM d) is extract('day', d),
// DATEADD(DAY, 1, d) is dateadd('day', 1, d), TRIM(LEADING x FROM s) is
// ltrim(x, s), SUBSTRING(s FROM 1 FOR 2) is substring(s, 1, 2), CURRENT_DATE is
// current_date(), and both MySQL's j->'$.a' and Spark's j:a are json_extract(j, '$.a').
type Call struct {
	Span
	// Name is in lower case, and keeps its database if it has one: "db.udf".
	Name     string
	Args     []Expr
	Distinct bool
	// Filter is the condition of FILTER (WHERE ...).
	Filter Expr
	// OrderBy holds WITHIN GROUP (ORDER BY ...), or an ORDER BY among the arguments.
	OrderBy     []OrderItem
	IgnoreNulls bool
	Over        *Window
}

// Aliased names an argument: struct(a AS x).
type Aliased struct {
	Span
	Expr  Expr
	Alias Ident
}

// NamedArgument is `name => value`.
type NamedArgument struct {
	Span
	Name  string
	Value Expr
}

// Window is an OVER clause, or the body of a WINDOW definition.
type Window struct {
	Span
	// Base is the named window that this one refers to or extends.
	Base        string
	PartitionBy []Expr
	OrderBy     []OrderItem
	// Frame is the frame clause in upper case with single spaces, or "".
	Frame string
	// Bounds are the offsets in Frame that are not constants.
	Bounds []Expr
	// Pattern is set if the frame is the rows that match one.
	Pattern *RowPattern
}

// OrderItem is one sort key.
type OrderItem struct {
	Expr       Expr
	Descending bool
	// Nulls is "first", "last" or "".
	Nulls string
}

// Case is a CASE expression. Operand and Else may be nil.
type Case struct {
	Span
	Operand Expr
	Whens   []When
	Else    Expr
}

// When is one arm of a CASE.
type When struct{ Condition, Result Expr }

// Cast is CAST, TRY_CAST, CONVERT or `::`.
type Cast struct {
	Span
	Expr Expr
	Type *Type
	Try  bool
}

// Index is base[key].
type Index struct {
	Span
	Base, Key Expr
}

// Field reads a struct field of something that is not a plain name: f(x).a, a[0].b.
type Field struct {
	Span
	Base Expr
	Name Ident
}

// Lambda is `x -> body` or `(x, y) -> body`.
type Lambda struct {
	Span
	Params []Ident
	Body   Expr
}

// Interval is one amount of time. INTERVAL 1 MONTH 2 DAYS is the OpAdd of two.
// A Value written as '3' or inside INTERVAL '3 days' is an Int literal.
type Interval struct {
	Span
	Value Expr
	// Unit is singular and in lower case: "day", "year to month". It is "" if
	// the value is a string that could not be split.
	Unit string
}

// SubqueryKind says how a subquery is used as a value.
type SubqueryKind uint8

// The uses of a subquery. `x IN (q)` is SubqueryAny with OpEq.
const (
	SubqueryScalar SubqueryKind = iota // also a TABLE(...) argument
	SubqueryExists
	SubqueryAny
	SubqueryAll
)

// Subquery is a query inside an expression. Left and Op are set for Any and All.
type Subquery struct {
	Span
	Kind  SubqueryKind
	Left  Expr
	Op    Op
	Query *Query
	// Column, unless it is 0, picks one of a scalar subquery's columns, counted from 1.
	Column int
}

func (*ColumnRef) expr()     {}
func (*Star) expr()          {}
func (*Literal) expr()       {}
func (*Template) expr()      {}
func (*SetVariable) expr()   {}
func (*Parameter) expr()     {}
func (*Operation) expr()     {}
func (*Call) expr()          {}
func (*Aliased) expr()       {}
func (*NamedArgument) expr() {}
func (*Case) expr()          {}
func (*Cast) expr()          {}
func (*Index) expr()         {}
func (*Field) expr()         {}
func (*Lambda) expr()        {}
func (*Interval) expr()      {}
func (*Subquery) expr()      {}

// LatestPartition stands for the newest partition of the table that it is compared with.
var LatestPartition = RunDate{From: "newest"}
