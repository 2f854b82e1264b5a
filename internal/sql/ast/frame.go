package ast

// Frame is a DataFrame: one step over others. Steps share their inputs, so frames form a DAG.
type Frame struct {
	Span
	Step   FrameStep
	Inputs []*Frame
	// Refers lists the frames that its expressions hold as subqueries.
	Refers []*Frame

	Source      *FrameSource
	Items, Keys []FrameItem
	Names       []Ident
	Condition   Expr
	Join        JoinKind
	SetOp       *SetOp
	Grouping    GroupKind
	Pivot       *Pivot
	Ordering    Ordering
	Relation    Relation
}

// FrameItem is one of the columns that a step takes.
type FrameItem struct {
	SelectItem
	// Each is a pattern within it, if it stands for an item for each column that fits.
	Each *ColumnPattern
}

// FrameStep is what a Frame does.
type FrameStep uint8

// The steps, with the fields that each fills.
const (
	FrameQuery     FrameStep = iota // Source
	FrameSelect                     // Items
	FrameSet                        // Items, each of which takes the place of the column that it is named after, or is added
	FrameRename                     // Items, each a name with its new one. A column that is not there is passed over.
	FrameNames                      // Names, for all the columns in turn
	FrameDrop                       // Items. A column that is not there is passed over.
	FrameAlias                      // Names[0]
	FrameFilter                     // Condition
	FrameJoin                       // Join, and Condition or the Names to join on
	FrameAggregate                  // Keys, Items, Grouping, and perhaps a Pivot, without Values if the data decides them
	FrameSetOp                      // SetOp, without Arms
	FrameByName                     // nothing: it is a UNION ALL by the names of the columns
	FrameEither                     // nothing: it is one of its inputs, and it cannot be told which
	FrameDistinct                   // Keys, or none for all the columns
	FrameOrder                      // Ordering
	FrameRelation                   // Relation, whose input is *PipeInput
	// FrameOpaque is code that is not followed. Each of its Names, or without them any column, may come from any column of its inputs.
	FrameOpaque
)

// FrameSource is the query that a DataFrame starts from.
type FrameSource struct {
	// Query is nil if it could not be read.
	Query *Query
	// After is the last statement before it that ChangesSession, or nil. Its names mean what they did then.
	After Statement
}

// FrameColumn is df["a"]: the column that a name has in one frame, wherever that column has got to. Name is a *ColumnRef or a *Star.
type FrameColumn struct {
	Span
	Frame *Frame
	Name  Expr
}

// ColumnPattern is any column whose name fits one with variables in it. One without variables is that column, if there is one, and otherwise a constant.
type ColumnPattern struct {
	Span
	Name string
}

// OtherColumns is the variable that stands, among the names of a frame's columns, for each of those that are not known.
const OtherColumns = "other_columns"

// AnyColumn is the variable that stands for whichever columns some code that is not followed may use.
const AnyColumn = "any_column"

func (*Frame) queryBody()    {}
func (*FrameColumn) expr()   {}
func (*ColumnPattern) expr() {}

// ChangesSession reports whether a statement changes what the names of tables mean in later ones.
func ChangesSession(statement Statement) bool {
	switch s := statement.(type) {
	case *Use:
		return true
	case *CreateView:
		return s.Temporary
	case *CreateTable:
		return s.Temporary
	}
	return false
}

// Shape is the columns of a Frame.
type Shape struct {
	// Columns have the spelling of their DDL, if that has capitals, as their Key.
	Columns []TypeField
	// Doubtful has the names of those that it has only in some branches, and Open is true if it may have others.
	Doubtful map[string]bool
	Open     bool
}

// Probers tell a program the columns of its frames, from one catalog.
type Probers interface {
	// Open starts a session.
	Open(unit *Unit) Prober
	// Repeat reports whether they would give the answers that some earlier ones have given.
	Repeat(earlier Probers) bool
}

// Prober tells a program the columns of its frames, in one session.
type Prober interface {
	// Run takes the statements that the session has had since the last call.
	Run(statements []Statement)
	Shape(frame *Frame) Shape
}
