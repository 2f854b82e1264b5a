// Package catalog describes tables and views, and settles which of several
// declarations of one name holds.
package catalog

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// Rest is the name of the column that stands for all of an open table's unknown columns.
const Rest = "*"

// Kind says how a table came to be known.
type Kind uint8

// The kinds, from the least trusted to the most.
const (
	// Undeclared is a table that is used but never created.
	Undeclared Kind = iota
	// Derived takes its columns from a query or another table.
	Derived
	// Declared has its columns written out.
	Declared
)

// Table is a table or view. It is not changed once it has been shared.
type Table struct {
	// Name is the one that Names gives it, or a bare name for a temporary view. ParseName has its parts.
	Name    string
	Kind    Kind
	Columns []Column
	// Open is true if it may have more columns than Columns lists.
	Open bool
	// Temporary is true if it ends with the connection that made it.
	Temporary bool
	// Restated is true if any other definition holds over this one.
	Restated bool
	// View is nil for a table that stores its rows, a materialised view included.
	View *View
	// Materialized is the definition of a materialised view, and otherwise nil.
	Materialized *View
	// Routine is set if it is no table, but stands for a function or a procedure.
	Routine *Routine
	// Note is set if it is no table, but says something of tables.
	Note *Note
	// Others are a view's, a routine's or a note's other definitions, or a table's Shapes. Files have no order, so any of them may be the one in force.
	Others []*Table
	// Before has, for each other file that drops or renames its columns, the table as that file finds it.
	Before map[string]*Table
	// Keys are the primary key, first if there is one, and the unique keys.
	Keys    [][]string
	Comment string
	// Collation is the default that its CREATE TABLE names, or "".
	Collation string
	// Location is the folder that holds its files, or "" if its DDL names none.
	Location string
	Layout   ast.Layout
	// Dialect is that of its CREATE TABLE. It is "" for those of the default dialect's family.
	Dialect ast.Dialect
	// Spelling is its name as declared, with capitals and project, if the engine needs those and Name lacks them. It is otherwise "".
	Spelling string
	// RetentionDays is how long its DDL has the engine keep a partition, or 0.
	RetentionDays int
	// File and Line are where it is declared.
	File string
	Line int
}

// Column is a column of a table.
type Column struct {
	Name      string
	Type      *ast.Type
	Comment   string
	Line      int32
	Partition bool
	NotNull   bool
	// Defaulted is as in ast.ColumnDef.
	Defaulted bool
	// Virtual is true if an INSERT gives it no value.
	Virtual bool
	// Evolved is true if a write adds it, so that an INSERT by position may or may not have a value for it.
	Evolved bool
	// Rival is true if only a later one of the table's Shapes has it.
	Rival bool
	// Spelling is Name with its capitals, if the engine knows the column only by those, or shows them to programs. It is otherwise "".
	Spelling string
	// Inputs are what a generated column is computed from.
	Inputs []Input
	// SpanDays is the most days that one partition covers, if this column's values are finer than that, as in months(ts).
	SpanDays int
}

// Required reports whether an INSERT must give the column a value.
func (c Column) Required() bool { return c.NotNull && !c.Defaulted && !c.Virtual && len(c.Inputs) == 0 }

// View is what is needed to bind a view's query where the view is read.
type View struct {
	// Load returns the CREATE VIEW statement and its file, or nil if they cannot be had.
	Load func() (*ast.CreateView, *source.File)
	// Ordinal counts the CREATE VIEW statements before this one in its file.
	Ordinal int
	Dialect ast.Dialect
	// Database is the Namespace that it was made in.
	Database string
	// Digest changes whenever the view's meaning may have.
	Digest string
	// Temporaries are the temporary objects that it read when it was made.
	Temporaries map[string]*Table
}

// Definition gives that of a view, materialised or not, and nil for a table.
func (t *Table) Definition() *View { return cmp.Or(t.View, t.Materialized) }

// Column finds a column's position by name, or returns -1.
func (t *Table) Column(name string) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name })
}

// ColumnNames lists the known columns in order.
func (t *Table) ColumnNames() []string {
	names := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		names[i] = c.Name
	}
	return names
}

// SameColumns reports whether two tables, either of which may be nil, have the same columns and types.
func SameColumns(a, b *Table) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Open == b.Open && slices.EqualFunc(a.Columns, b.Columns, func(x, y Column) bool {
		return x.Name == y.Name && x.Spelling == y.Spelling && x.Partition == y.Partition && (x.Type == y.Type || x.Type.String() == y.Type.String())
	})
}

// Source finds tables by name. It must be safe for concurrent use.
type Source interface {
	// Lookup returns nil for a table that is not declared.
	Lookup(name string) *Table
}

// Map is a Source in memory. A nil entry is a table known to be gone.
type Map map[string]*Table

// Lookup implements Source.
func (m Map) Lookup(name string) *Table { return m[name] }

// Func is a Source that is a function.
type Func func(name string) *Table

// Lookup implements Source.
func (f Func) Lookup(name string) *Table { return f(name) }

// Layered looks in Top, and then in Base if there is one.
type Layered struct {
	Top  Map
	Base Source
}

// Lookup implements Source.
func (l Layered) Lookup(name string) *Table {
	if table, ok := l.Top[name]; ok || l.Base == nil {
		return table
	}
	return l.Base.Lookup(name)
}

// Names returns those of Base.
func (l Layered) Names() *Names { return NamesOf(l.Base) }

// Connection is what a script leaves behind in its connection to the engine.
type Connection struct {
	// Database is the Namespace that its last USE leaves, or "".
	Database    string
	Temporaries Map
}

// Connected is a Source for scripts that start with some temporary objects in place.
type Connected struct {
	Source
	Temporaries Map
}

// Names returns those of Source.
func (c Connected) Names() *Names { return NamesOf(c.Source) }

// Handle hides a Source inside a public type, as ast.Handle hides a script.
type Handle struct{ source Source }

// Wrap hides a source.
func Wrap(s Source) Handle { return Handle{s} }

// Open gives back the source that Wrap hid.
func Open(h Handle) Source { return h.source }
