package ast

// Layout says how a row's values lie in files.
type Layout struct {
	// Format is such as "parquet" or "text", and is "" if the statement does not say.
	Format string
	// Delimiter parts the fields of "text" and "csv". It is "" if a line is not cut at one known text.
	Delimiter string
}

// Relocation gives a folder to a table, to one of its partitions, or to a database.
type Relocation struct {
	Span
	// Table is the database if OfDatabase is true.
	Table      TableName
	OfDatabase bool
	// OfPartition is true if the folder holds one partition of the table.
	OfPartition bool
	Path        string
}

// Block numbers a run of statements that are all run if the first is, in their order.
type Block int32

// The blocks with a meaning of their own. Others count on from FirstBranch.
const (
	// UnknownBlock is for a statement of which that is not known.
	UnknownBlock Block = iota
	// MainBlock is run whenever its unit is.
	MainBlock
	FirstBranch
)

// Precedes reports whether an earlier statement in this block has surely run when one in a later block does.
func (b Block) Precedes(later Block) bool { return b == MainBlock || b != UnknownBlock && b == later }

// FileRead is a table function that reads files, such as read_files.
type FileRead struct {
	// Name is that of the data at its path.
	Name   TableName
	Layout Layout
	// Schema is a list of columns and types, or "".
	Schema string
}

// Output is a file that a client's results are saved in.
type Output struct {
	Path   string
	Layout Layout
}
