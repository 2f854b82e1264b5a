package ast

// RoutineKind says how a routine is called.
type RoutineKind uint8

// The kinds. A macro is a function. A trigger is called by a change to the rows of its table.
const (
	ScalarRoutine RoutineKind = iota
	TableRoutine
	Procedure
	InsertTrigger
	UpdateTrigger
	DeleteTrigger
)

// IsFunction reports whether a call gives a value or rows.
func (k RoutineKind) IsFunction() bool { return k == ScalarRoutine || k == TableRoutine }

// IsTrigger reports whether it is one of the kinds of trigger.
func (k RoutineKind) IsTrigger() bool { return k >= InsertTrigger }

// The variables that an Assign may fill, beside those that are declared.
const (
	// Returned holds what a function returns: a value or, for a TableRoutine, the rows of the query.
	Returned = "return"
	// Tested holds the condition of an IF or a loop.
	Tested = ""
	// LoopRow holds the rows of a FOR loop, as does LoopRow followed by the name that the loop gives them.
	LoopRow = "for "
	// Placeholder holds the values that EXECUTE passes to each ? of a statement.
	Placeholder = "?"
)

// ClientVariable gives the name in an Assign of a variable that the client puts into the text of later statements.
func ClientVariable(name string) string { return "${" + name + "}" }

// CreateRoutine is CREATE FUNCTION, MACRO or PROCEDURE, or CREATE TRIGGER for one event.
type CreateRoutine struct {
	Header
	// Name is its table, for a trigger. Trigger is then its own name.
	Name        TableName
	Trigger     string
	Kind        RoutineKind
	Temporary   bool
	IfNotExists bool
	// External is true if it is written in another language, and so has no Body.
	External bool
	// InOwnDatabase is true if the names in its body lie in its own database, and not in the one that is current where it is made.
	InOwnDatabase bool
	Parameters    []RoutineParameter
	// Columns name the result of a TableRoutine, if they are given.
	Columns []ColumnDef
	// Body has the statements of every branch, as if they all ran.
	Body []Statement
	// ForTriggers is true for a function that triggers call, with NEW and OLD as its arguments.
	ForTriggers bool
	// SetsNew lists the columns of NEW that such a function assigns, with "*" for the whole row. It then returns NEW.
	SetsNew []string
	// Loops is true if some of them may run more than once.
	Loops bool
	// Block is true if those of them that move data also follow this one in the Unit, as statements of their own.
	Block bool
}

// RoutineParameter is one parameter. It passes a value in, out or both ways.
type RoutineParameter struct {
	Name string
	// Variable is the name by which Assigns and Parameters in the body know it.
	Variable string
	In, Out  bool
	// IsTable is true if it takes rows, which the body reads as a table of its name.
	IsTable bool
	// Columns are those of such a table, or nil if it may have any.
	Columns []ColumnDef
	// Default is nil if it has none.
	Default Expr
}

// CallProcedure is CALL.
type CallProcedure struct {
	Header
	Name TableName
	Args []Expr
}
