package rel

import (
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// Node is one operator. Its expressions refer to the Outputs of its inputs or,
// in a correlated subquery or a lateral join, to columns of the plan around it.
type Node interface {
	Range() Span
	node()
}

// Projection gives an id to a value.
type Projection struct {
	// Span is the select item with its alias, or the star that gave it.
	Span
	ID   ColID
	Expr Expr
}

// TableScan reads a stored table. For an open table, Cols has the known
// columns, then a Rest column, then those that the statement names on it.
type TableScan struct {
	Span
	Table *catalog.Table
	Cols  []ColID
	// Syntax is the reference as written. It is nil for a read that the
	// statement only implies, such as an upsert's read of its target.
	Syntax *ast.Table
	// Guessed is true if the table's name rests on a guess.
	Guessed bool
	// Routine is the called routine whose body has the read, or nil. The spans of Syntax are then in its file.
	Routine *catalog.Table
}

// Values is a list of rows. A SELECT without FROM reads one row of no columns.
type Values struct {
	Span
	Cols []ColID
	Rows [][]Expr
}

// Project computes columns row by row, and keeps the order of the rows.
type Project struct {
	Span
	Input Node
	Items []Projection
	// Extends is true if the input's columns stay, before the Items.
	Extends bool
}

// Filter keeps the rows for which Condition is true.
type Filter struct {
	Span
	Input     Node
	Condition Expr
	// Clause is "where", "having", "qualify" or "unpivot".
	Clause string
}

// Join pairs rows. Its Span is that of the JOIN keywords. On is nil if every
// pair matches; USING and NATURAL become equalities.
type Join struct {
	Span
	Kind        ast.JoinKind
	Left, Right Node
	On          Expr
	// Lateral is true if Right may refer to the columns of Left.
	Lateral bool
}

// Aggregate groups rows. A key that is a plain column keeps that column's id.
type Aggregate struct {
	Span
	Input Node
	Keys  []Projection
	// Grouping is nil for a plain GROUP BY. Otherwise there are grouping sets,
	// and a key is NULL in the rows of the sets that leave it out.
	Grouping []GroupElement
	// Aggregates are each a *Call; grouping() and grouping_id() are among them.
	Aggregates []Projection
	// Carried are columns that are neither grouped nor aggregated, as MySQL
	// allows: each takes its value from some row of the group.
	Carried []ColID
	// PicksRow is true for a step that is meant to keep one row of each group, such as dropDuplicates.
	PicksRow bool
}

// GroupElement is an ast.GroupElement over the ids of an Aggregate's Keys.
type GroupElement struct {
	Kind     ast.GroupKind
	Keys     []ColID
	Elements []GroupElement
}

// Distinct keeps one of each set of equal rows.
type Distinct struct {
	Span
	Input Node
}

// Window adds a column for each function, which is a *Call with Over set.
type Window struct {
	Span
	Input     Node
	Functions []Projection
}

// SetOp combines its arms from left to right. Cols[i] takes Inputs[arm][i].
type SetOp struct {
	Span
	Kind   ast.SetOpKind
	All    bool
	Arms   []Node
	Inputs [][]ColID
	Cols   []ColID
}

// Generate joins each row to the rows that Call makes from it. Each of Columns
// has an Expr that describes, for lineage, where its values come from.
type Generate struct {
	Span
	Input   Node
	Call    *Call
	Columns []Projection
	// Outer is true if a row that gives no rows is kept, with NULLs.
	Outer bool
	// Multiplies is true if the arguments decide how many rows there are.
	Multiplies bool
	// Script is true for TRANSFORM, which may do anything to the rows, and whose
	// Columns replace the input's.
	Script bool
}

// SortKey is one key of an ordering.
type SortKey struct {
	Expr       Expr
	Descending bool
	// Nulls is "first", "last" or "".
	Nulls string
}

// Sort orders rows. Distribute only places them, and so gives no lineage.
type Sort struct {
	Span
	Input      Node
	Keys       []SortKey
	Distribute []Expr
}

// Limit keeps some of the rows. Count and Offset may be nil.
type Limit struct {
	Span
	Input         Node
	Count, Offset Expr
	// Sample is true for TABLESAMPLE, and Keys are then its bucket keys.
	Sample bool
	Keys   []Expr
}

// CTE is a common table expression or a view. It is bound once for the whole
// statement, so a plan is a DAG; with a recursive CTE it has a cycle.
type CTE struct {
	Name  string
	Input Node
	Cols  []ColID
	// Recursive is true if Input reads this CTE.
	Recursive bool
	// First and End bound the ids that were made while Input was bound.
	First, End ColID
	// View and File are set for a view: the spans within Input are in File.
	View *catalog.Table
	File *source.File
	// Several is true if the view has several definitions. Input is then their union.
	Several bool
	// InRoutine is true for a query that fills a variable, or gives the result, of a called routine.
	InRoutine bool
}

// CTERef reads a CTE. Cols[i] is a fresh id for Def.Cols[i], so that in
// "FROM c x JOIN c y" x.id and y.id stay distinct.
type CTERef struct {
	Span
	Def    *CTE
	Cols   []ColID
	Syntax *ast.Table
	// Self is true inside Def's own Input.
	Self bool
	// Routine is as in a TableScan, for the read of a view.
	Routine *catalog.Table
}

func (*TableScan) node() {}
func (*Values) node()    {}
func (*Project) node()   {}
func (*Filter) node()    {}
func (*Join) node()      {}
func (*Aggregate) node() {}
func (*Distinct) node()  {}
func (*Window) node()    {}
func (*SetOp) node()     {}
func (*Generate) node()  {}
func (*Sort) node()      {}
func (*Limit) node()     {}
func (*CTERef) node()    {}
