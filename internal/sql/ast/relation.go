package ast

// Relation is an item of a FROM clause.
type Relation interface {
	Node
	relation()
}

// Alias names a relation and perhaps its columns. Name.Name is "" if there is none.
type Alias struct {
	Name    Ident
	Columns []Ident
}

// Table reads a table, view or CTE. Its Span runs from the name to the end of
// the alias and of any options (time travel, partitions, index hints, a sample).
type Table struct {
	Span
	Name  TableName
	Alias Alias
	// Options is true if anything but the name and the alias was written.
	Options bool
	// Unaliased is true where a query in brackets may take its place, but no alias may follow.
	Unaliased bool
	// Changes is true if it reads the table's change feed, as table_changes does.
	Changes bool
	// TriggerRow is true if it stands for NEW and OLD, the rows that fire a trigger.
	TriggerRow bool
	// At names the position of each element, if Name turns out to be a path to an array.
	At Ident
}

// Derived is a subquery or a VALUES list in FROM.
type Derived struct {
	Span
	Query   *Query
	Lateral bool
	Alias   Alias
}

// TableFunction is a function in FROM: range(10), explode(a), UNNEST(a), JSON_TABLE(...).
// It may refer to the relations on its left.
type TableFunction struct {
	Span
	Call  *Call
	Alias Alias
	// Paths is set for JSON_TABLE only: for each of Alias.Columns, the whole
	// path that it reads from the first argument, or "" for a row number.
	Paths []string
	// Files is set if the function reads files.
	Files *FileRead
	// More are the further calls of ROWS FROM, whose rows stand beside those of Call.
	More []*Call
	// Ordinality adds a column that numbers the rows.
	Ordinality bool
	// Offset names such a column, unless its Name is "".
	Offset Ident
}

// JoinKind is the type of a join.
type JoinKind string

// The types of join. A comma is Cross.
const (
	Inner JoinKind = "inner"
	Cross JoinKind = "cross"
	Left  JoinKind = "left"
	Right JoinKind = "right"
	Full  JoinKind = "full"
	Semi  JoinKind = "semi"
	Anti  JoinKind = "anti"
)

// Join joins two relations.
type Join struct {
	Span
	// Keyword is the place of the comma, or of the words that end in JOIN.
	Keyword     Span
	Kind        JoinKind
	Left, Right Relation
	Natural     bool
	Using       []Ident
	// UsingAlias names the columns of Using, if its Name is not "".
	UsingAlias Ident
	On         Expr
}

// Renamed gives one alias to a relation in parentheses, or to a pivot: (a JOIN b) x.
type Renamed struct {
	Span
	Input Relation
	Alias Alias
}

// LateralView is `input LATERAL VIEW [OUTER] call alias AS columns`. Input is nil if there is no FROM.
type LateralView struct {
	Span
	Input Relation
	Outer bool
	Call  *Call
	Alias Alias
}

// Sample is TABLESAMPLE.
type Sample struct {
	Span
	Input Relation
	// Keys are the expressions of BUCKET ... ON.
	Keys []Expr
}

// Pivot is `input PIVOT (aggregates FOR columns IN (values))`.
type Pivot struct {
	Span
	Input      Relation
	Aggregates []SelectItem
	For        []Expr
	// Values has an OpRow for each value if there are several For columns.
	Values []SelectItem
	// Dynamic is true if the data decides the values. Among then picks them, unless it is nil.
	Dynamic bool
	Among   *Query
	// Default takes the place of NULL in each cell, unless it is nil.
	Default Expr
}

// Unpivot is `input UNPIVOT (values FOR name IN (groups))`.
type Unpivot struct {
	Span
	Input        Relation
	IncludeNulls bool
	Values       []Ident
	Name         Ident
	Groups       []UnpivotGroup
}

// UnpivotGroup is the columns that become one row, with its label if one was given.
type UnpivotGroup struct {
	Columns []Expr
	Label   string
}

// RowPattern is what a search for runs of rows defines and measures.
type RowPattern struct {
	// Variables are the names by which Conditions and Measures qualify the columns of matched rows.
	Variables  []string
	Conditions []Expr
	Measures   []SelectItem
}

// MatchRecognize is `input MATCH_RECOGNIZE (...)`. Its Window has the keys and the pattern.
type MatchRecognize struct {
	Span
	Input  Relation
	Window *Window
	// AllRows is true if it gives each row of a match, and not one row for it.
	AllRows bool
}

// PipeInput stands for the rows that enter a pipe step.
type PipeInput struct{ Span }

func (*Table) relation()          {}
func (*Derived) relation()        {}
func (*TableFunction) relation()  {}
func (*Join) relation()           {}
func (*Renamed) relation()        {}
func (*LateralView) relation()    {}
func (*Sample) relation()         {}
func (*Pivot) relation()          {}
func (*Unpivot) relation()        {}
func (*PipeInput) relation()      {}
func (*MatchRecognize) relation() {}
