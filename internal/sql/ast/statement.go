package ast

// Statement is one statement. Its Span leaves out the semicolon and the comments before it.
type Statement interface {
	Node
	// Mentions lists every table name in the statement, targets and references to CTEs included.
	Mentions() []TableName
	Head() *Header
}

// Header is what all statements have.
type Header struct {
	Span
	Tables []TableName
	Block  Block
	// Returning is the RETURNING list of a change of rows, as a query of the tables that it may name.
	Returning *Query
	// Task is the position, from 1, of the scheduler's task that runs it, or 0.
	Task int32
	// Scheduled is true if the engine keeps it and runs it again and again, as the body of a task or an event.
	Scheduled bool
	// Job is the name of that task or event, in lower case and with its database if that is given. It may be "".
	Job string
	// Way is nil outside a program. Statements of one place are alternatives if their ways differ, and otherwise rounds of a loop.
	Way *Way
}

// Way is one way through the undecided branches of a program. Only its address tells it
// from another, so statements that differ in nothing else are deeply equal.
type Way struct{ _ byte }

// Head implements Statement.
func (h *Header) Head() *Header { return h }

// Mentions implements Statement.
func (h *Header) Mentions() []TableName { return h.Tables }

// Failed stands for a statement that could not be read, so that it leaves a
// gap. Its Tables are all the names in it that may be tables.
type Failed struct {
	Header
	// Code and Message repeat its diagnostic.
	Code, Message string
	// Targets are those of Tables that it seems to write.
	Targets []TableName
	// AnyTable is true if it may touch tables that it does not name, as dynamic SQL may.
	AnyTable bool
	// IfKnown is true if Tables are only words that may be names. It then leaves a gap,
	// and a warning, only for those that the catalog has.
	IfKnown bool
	// OnlyWrites is true if it is known to read none of its Targets.
	OnlyWrites bool
}

// Inert is a statement that moves no data and changes no columns: SHOW, ANALYZE, ADD JAR, EXPLAIN.
type Inert struct {
	Header
	// Verb is its first word, in lower case.
	Verb string
	// Relocations are the folders that it gives to a table, a partition or a database.
	Relocations []Relocation
	// Database is the one that it creates, alters or drops, or "".
	Database string
	// Catalog is the one that it names Database in. Without a Database, it is itself what is created, altered or dropped.
	Catalog string
	// RenamedTo is that database's or catalog's new name, or "".
	RenamedTo string
	// Retention is the days for which it has the engine keep its table's partitions, with 0 for ever. It is nil if it does not say.
	Retention *int
	// Extended is the table to which it adds partitions whose files are already there, or nil.
	Extended *TableName
	// Maintained is the table that it refreshes, analyses or compacts, or nil.
	Maintained *TableName
	// Expects is set if it stands for no SQL, but for settings that name columns.
	Expects *Expectation
	// Purge is the DELETE that does the same, if it drops partitions.
	Purge *Delete
	// Moved gives the rows of a partition that it renames, which must still be there.
	Moved *Query
	// Collation is the default that it sets, or nil.
	Collation *DefaultCollation
}

// Expectation lists columns that a table must have.
type Expectation struct {
	Table   TableName
	Columns []ExpectedColumn
}

// ExpectedColumn is a column with what needs it, such as "a test".
type ExpectedColumn struct{ Name, User string }

// Use changes the current database.
type Use struct {
	Header
	// Catalog is "" if that stays as it is.
	Catalog string
	// Database is "" to go back to the one that the unit started with.
	Database string
	// Path lists the further databases in which a name is looked for, in order.
	Path []string
	// Guessed is true if the name rests on a usage example.
	Guessed bool
}

// Set changes a setting or a variable. Key is in lower case.
type Set struct {
	Header
	Key, Value string
}

// QueryStatement is a bare query.
type QueryStatement struct {
	Header
	Query *Query
	// User is who ran it, if it comes from a log that says.
	User string
	// Output is the file that the client is told to save its rows in, or nil.
	Output *Output
}

// Assign gives Parameters the values of a query's columns, by position: MySQL's
// SELECT ... INTO, SET @x = ... and FETCH, and Spark's SET VAR.
type Assign struct {
	Header
	Names []string
	Query *Query
}

// Insert is INSERT or REPLACE, with one arm or, in a multi-insert, several.
type Insert struct {
	Header
	With *With
	Arms []*InsertArm
}

// InsertArm writes one query to a table or, if Table is nil, to a directory or file.
type InsertArm struct {
	Span
	Table     *TableName
	Directory string
	// Layout is that of the files in Directory.
	Layout    Layout
	Overwrite bool
	// Replaces is true for REPLACE and UPSERT, which take the place of the rows that have their keys.
	Replaces  bool
	Partition []PartitionValue
	Columns   []Ident
	ByName    bool
	// ReplaceWhere is the condition of REPLACE WHERE, or of ON CONFLICT ... DO UPDATE.
	ReplaceWhere Expr
	Query        *Query
	// OnDuplicate holds MySQL's ON DUPLICATE KEY UPDATE. In it, the row that
	// was to be inserted is a Call named "values" of a ColumnRef.
	OnDuplicate []Assignment
	// Alias names the target within OnDuplicate and ReplaceWhere, and NewRow the row that was to be inserted.
	Alias, NewRow string
	// Evolves is true if columns that the target lacks are added to it.
	Evolves bool
}

// PartitionValue is one entry of a PARTITION clause. Value is nil if it is dynamic.
type PartitionValue struct {
	Column Ident
	Value  Expr
}

// Assignment is `column = value`. Column may be qualified, or may name a struct field.
type Assignment struct {
	Span
	Column *ColumnRef
	Value  Expr
}

// Update is UPDATE. From is the target *Table, or a join that holds the targets.
type Update struct {
	Header
	With *With
	From Relation
	// OnlyFirst is true if the other tables of From are only read, as in UPDATE ... FROM.
	OnlyFirst bool
	Set       []Assignment
	Where     Expr
	Ordering
}

// Delete is DELETE. From is the target *Table, or a join, and then Targets
// names the tables or aliases that lose rows. TRUNCATE is a Delete with Truncate set.
type Delete struct {
	Header
	With     *With
	From     Relation
	Targets  []TableName
	Where    Expr
	Truncate bool
	// Partial is true if it names partitions, or if a TRUNCATE names columns.
	Partial bool
	// Cascade is true if a TRUNCATE also empties the tables that refer to this one.
	Cascade bool
	Ordering
}

// Merge is MERGE INTO.
type Merge struct {
	Header
	With    *With
	Target  *Table
	Source  Relation
	On      Expr
	Clauses []MergeClause
	// Evolves is true if a star adds the source's other columns to the target.
	Evolves bool
}

// MergeMatch says which rows a WHEN clause is for.
type MergeMatch uint8

// The rows of a merge.
const (
	Matched MergeMatch = iota
	NotMatched
	NotMatchedBySource
)

// MergeAction is what a WHEN clause does.
type MergeAction uint8

// The actions of a merge.
const (
	MergeUpdate MergeAction = iota
	MergeInsert
	MergeDelete
)

// MergeClause is one WHEN clause.
type MergeClause struct {
	Span
	Match     MergeMatch
	Condition Expr
	Action    MergeAction
	// Star is UPDATE SET * or INSERT *, and Except lists the columns that it leaves out.
	Star   bool
	Except []*ColumnRef
	// Row is INSERT ROW, which takes the source's columns by position.
	Row     bool
	Set     []Assignment
	Columns []Ident
	Values  []Expr
}

// Load fills a table from files: LOAD DATA or IMPORT.
type Load struct {
	Header
	Table TableName
	Path  string
	// Layout is that of the files, if it is not the table's own, and Columns are those that they fill, if not all.
	Layout    Layout
	Columns   []Ident
	Overwrite bool
	// Replaces is true if a row takes the place of one with the same key.
	Replaces  bool
	Partition []PartitionValue
}
