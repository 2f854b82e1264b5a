package ast

// Query is a body with the clauses that may stand around it. Its Span leaves
// out any parentheses around the whole.
type Query struct {
	Span
	With *With
	Body QueryBody
	Ordering
}

// Ordering holds the clauses that order and cut a query's rows.
type Ordering struct {
	// OrderBy holds ORDER BY. ORDER BY ALL is a ColumnRef named "all".
	OrderBy []OrderItem
	// SortBy holds SORT BY. CLUSTER BY fills both SortBy and DistributeBy.
	SortBy       []OrderItem
	DistributeBy []Expr
	// Limit is nil for LIMIT ALL.
	Limit, Offset Expr
}

// With is a list of common table expressions.
type With struct {
	Span
	Recursive bool
	CTEs      []*CTE
}

// CTE is one named query.
type CTE struct {
	Span
	Name    Ident
	Columns []Ident
	// Query is nil only for a Change that returns nothing.
	Query *Query
	// Change is the INSERT, UPDATE, DELETE or MERGE whose RETURNING list Query stands for, or nil.
	Change Statement
	// Added are the columns that SEARCH and CYCLE compute from the others.
	Added []SelectItem
}

// QueryBody is a *Select, *SetOp, *Values, *Pipe or a *Query in parentheses.
// `TABLE t` and a bare `FROM t` are a Select of a Star with an empty Span.
type QueryBody interface {
	Node
	queryBody()
}

// Select is one SELECT block. In FROM-first syntax, From holds the leading
// FROM; the arms of a multi-insert share the same From node.
type Select struct {
	Span
	Distinct bool
	// As says whether each row is one value.
	As RowValue
	// DistinctOn holds the keys of DISTINCT ON. Distinct is then false.
	DistinctOn []Expr
	Items      []SelectItem
	// PlacedBy holds the names in a hint such as REPARTITION, by which rows may be placed as by DISTRIBUTE BY. Some may be no columns.
	PlacedBy []Ident
	// Transform is set if Items are the inputs of a script.
	Transform *Transform
	From      Relation
	Where     Expr
	// Hierarchy holds the conditions of START WITH and CONNECT BY.
	Hierarchy []Expr
	GroupBy   *GroupBy
	Having    Expr
	Windows   []NamedWindow
	Qualify   Expr
}

// RowValue is what a SELECT makes of each row.
type RowValue uint8

// The forms of a row.
const (
	AsColumns RowValue = iota
	// AsStruct makes one struct of the items.
	AsStruct
	// AsValue makes the one item the row, whose fields are then the columns.
	AsValue
)

// SelectItem is one entry of a select list. Its Span takes in the alias, and
// any parentheses around the expression.
type SelectItem struct {
	Span
	Expr Expr
	// Aliases has one name, or several for a generator: explode(m) AS (k, v).
	Aliases []Ident
}

// Transform is TRANSFORM, MAP or REDUCE ... USING 'script' AS columns.
type Transform struct {
	Span
	Script  string
	Columns []ColumnDef
}

// GroupBy is a GROUP BY clause. WITH ROLLUP and WITH CUBE become one element of
// that kind, and in `GROUP BY a, b GROUPING SETS (...)` the leading keys become one GroupDeclared element.
type GroupBy struct {
	Span
	// All is GROUP BY ALL.
	All      bool
	Elements []GroupElement
}

// GroupKind is the form of a GROUP BY element.
type GroupKind uint8

// The forms of a GROUP BY element.
const (
	GroupKeys     GroupKind = iota // Keys: one plain key, or a parenthesised list inside another element
	GroupDeclared                  // Keys: the keys that a following GROUPING SETS picks from
	GroupRollup                    // Elements
	GroupCube                      // Elements
	GroupSets                      // Elements
)

// GroupElement is one entry of a GROUP BY.
type GroupElement struct {
	Kind     GroupKind
	Keys     []Expr
	Elements []GroupElement
}

// NamedWindow is one definition of a WINDOW clause.
type NamedWindow struct {
	Name   Ident
	Window *Window
}

// SetOpKind is the operator of a set operation.
type SetOpKind string

// The set operators. MINUS is Except.
const (
	Union     SetOpKind = "union"
	Intersect SetOpKind = "intersect"
	Except    SetOpKind = "except"
)

// SetOp applies one operator from left to right. A run of the same operator and quantifier stays flat.
type SetOp struct {
	Span
	Kind SetOpKind
	All  bool
	Arms []QueryBody
	// ByName is "" if columns are matched by position. Otherwise it says whose columns are kept, as for a join of the arms' names.
	ByName JoinKind
	// Columns, unless it is nil, lists the only names that are kept.
	Columns []Ident
}

// Values is a list of rows. A row of one bare value has one entry.
type Values struct {
	Span
	Rows [][]Expr
}

// Pipe is `input |> step |> step`.
type Pipe struct {
	Span
	Input QueryBody
	Steps []*PipeStep
}

// PipeKind is the operator of a pipe step.
type PipeKind uint8

// The pipe operators, with the fields of PipeStep that each fills.
const (
	PipeSelect    PipeKind = iota // Select, without From
	PipeExtend                    // Select.Items
	PipeSet                       // Select.Items, each with the assigned column as its alias
	PipeDrop                      // Names
	PipeAs                        // Names[0]
	PipeWhere                     // Select.Where
	PipeAggregate                 // Select.Items, and Keys for its GROUP BY
	PipeRelation                  // Relation: a join, pivot, unpivot or sample whose leftmost input is *PipeInput
	PipeSetOp                     // SetOp, whose Arms leave out the input
	PipeOrder                     // Ordering
	PipeRename                    // Select.Items, each a column with its new name
	PipeDistinct                  // nothing
	PipeWith                      // With
)

// PipeStep is one step of a pipe.
type PipeStep struct {
	Span
	Kind     PipeKind
	Select   *Select
	Keys     []SelectItem
	Names    []Ident
	Relation Relation
	SetOp    *SetOp
	With     *With
	Ordering Ordering
}

func (*Query) queryBody()  {}
func (*Select) queryBody() {}
func (*SetOp) queryBody()  {}
func (*Values) queryBody() {}
func (*Pipe) queryBody()   {}
