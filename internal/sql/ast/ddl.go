package ast

// ColumnDef declares a column. Type is nil where only a name was given.
type ColumnDef struct {
	Span
	Name    Ident
	Type    *Type
	Comment string
	NotNull bool
	// Defaulted is true if the engine may give it a value where an INSERT gives none.
	Defaulted bool
	// Generated is the expression of a generated column.
	Generated Expr
	// SpanDays is as in catalog.Column.
	SpanDays int
	// Virtual is true if an INSERT gives it no value.
	Virtual bool
	// Like is set for an entry that stands for all the columns of another table.
	Like *TableName
}

// Inheritance makes the rows of Child rows of Parent too, as a partition's are.
type Inheritance struct {
	Parent, Child TableName
	// Partition is true if Child also takes rows that are inserted into Parent.
	Partition bool
}

// ForeignKey is a reference to a key of Parent. It is kept only where the engine enforces it.
type ForeignKey struct {
	Columns []string
	Parent  TableName
	// ParentColumns is nil for the primary key.
	ParentColumns      []string
	OnDelete, OnUpdate KeyAction
}

// ColumnDefault is the DEFAULT of a column. It is kept only if it calls functions that are not the engine's own.
type ColumnDefault struct {
	Column Ident
	Value  Expr
	// Calls are the names of those.
	Calls []string
}

// KeyAction is what becomes of a row when the one that it refers to is deleted, or gets another key.
type KeyAction uint8

// The actions. The numbers are stored.
const (
	Restrict KeyAction = iota
	Cascade
	// SetConstant is SET NULL or SET DEFAULT.
	SetConstant
)

// DefaultCollation is one that text columns take if they name none. It holds for
// the columns of a Domain, a Table, a Database or a Catalog or, if all are "", everywhere.
type DefaultCollation struct {
	Collation                        string
	Catalog, Database, Table, Domain string
	// Overrides is true if it also takes the place of the collations that columns name.
	Overrides bool
}

// CreateTable is CREATE [OR REPLACE] TABLE or REPLACE TABLE. It may have Like,
// or Query, or neither; it may have no Columns at all if a SerDe or the files supply them.
type CreateTable struct {
	Header
	Name        TableName
	Temporary   bool
	IfNotExists bool
	// Replaces is true for CREATE OR REPLACE and REPLACE.
	Replaces bool
	// External is true if its files outlast it.
	External bool
	// Restated is true if the statement only says what its file needs of a table,
	// as in a .bx file. A definition elsewhere then holds.
	Restated bool
	// Exported is true for a table from a catalog's export. It is Restated, nothing
	// in its file reads it, and its partition columns stay where they are.
	Exported bool
	// Open is true if it may have more columns than Columns, since their list is built at run time.
	Open    bool
	Columns []ColumnDef
	// PartitionBy has typed entries for new columns, and entries without a type
	// that name columns of the table: also the column inside a transform such as
	// days(ts), and the columns of MySQL's PARTITION BY RANGE.
	PartitionBy []ColumnDef
	// Keys are the primary key, first if there is one, and the unique keys.
	Keys        [][]string
	ForeignKeys []ForeignKey
	Defaults    []ColumnDefault
	Comment     string
	// Collation is its default, which Columns have already.
	Collation string
	// Owner is the one that its properties name.
	Owner string
	// Provider is the format named by USING, such as "delta".
	Provider string
	// Location is the folder that holds its files, if the statement names one.
	Location string
	Layout   Layout
	// StandsFor is the table of another system whose rows it has, or nil.
	StandsFor *TableName
	// RetentionDays is as in catalog.Table.
	RetentionDays int
	// Parents are the tables whose columns it inherits, or of which it is a partition.
	Parents []TableName
	// OptionsOf is the table whose connector it takes, as in Flink's LIKE, or nil.
	OptionsOf *TableName
	// Partition is true if it is one.
	Partition bool
	Like      *TableName
	Query     *Query
	// Contents gives the rows of a table that its file spells out, as a pathway's schema does. It reads no table.
	Contents *Query
}

// CreateView is CREATE VIEW, ALTER VIEW ... AS, or CACHE TABLE ... AS (which is
// Temporary). A global temporary view is Temporary, in the database global_temp.
// CREATE TEMPORARY VIEW ... USING has no Query.
type CreateView struct {
	Header
	Name         TableName
	Temporary    bool
	Materialized bool
	IfNotExists  bool
	Columns      []ColumnDef
	Comment      string
	Query        *Query
	// PartitionBy is as in CreateTable, for a materialized view.
	PartitionBy []ColumnDef
	// Location and Layout are those of the files that a view without a Query reads.
	Location string
	Layout   Layout
	// OpenSplits are the columns of a BX view's HSPLITs that have no OTHERWISE, each at its HSPLIT.
	OpenSplits []Ident
}

// AlterTable changes the columns or the name of a table or view. Any other ALTER is Inert.
// MySQL's RENAME TABLE gives one for each pair.
type AlterTable struct {
	Header
	Name    TableName
	Changes []ColumnChange
	// RenameTo is the new name, if there is one.
	RenameTo *TableName
	// Keys, ForeignKeys and Defaults are those that it adds.
	Keys        [][]string
	ForeignKeys []ForeignKey
	Defaults    []ColumnDefault
	// Collation is the default that it gives the table, or nil.
	Collation *DefaultCollation
	// Attaches are the ties that it makes between the table and a parent or a partition.
	Attaches []Inheritance
	// Owner is the one that it gives the table, or "".
	Owner string
	// Cascades lists the columns that it drops with CASCADE.
	Cascades []string
}

// ChangeKind is what an ALTER does to a column.
type ChangeKind uint8

// The changes. REPLACE COLUMNS is ClearColumns and then an AddColumn for each.
const (
	AddColumn    ChangeKind = iota
	DropColumn              // Old
	ModifyColumn            // Old becomes Column; a nil Type keeps the old one
	ClearColumns
	EvolveColumn // Column is added by a write, unless it is there
)

// ColumnChange is one change to a column. A struct field is named with dots: "s.a".
type ColumnChange struct {
	Kind   ChangeKind
	Old    string
	Column ColumnDef
	// First or After moves the column.
	First bool
	After string
	// KeepsNotNull is true if it says nothing of whether the column takes NULL.
	KeepsNotNull bool
}

// LosesName reports whether it drops or renames a column.
func (c ColumnChange) LosesName() bool {
	return c.Kind == DropColumn || c.Kind == ModifyColumn && c.Column.Name.Name != "" && c.Column.Name.Name != c.Old
}

// Drop is DROP TABLE or DROP VIEW, of its Tables.
type Drop struct {
	Header
	Cascade bool
}

// CopyTable moves or copies all the rows of From unchanged: EXCHANGE PARTITION
// into To, or EXPORT TABLE into Directory (To is nil).
type CopyTable struct {
	Header
	From      TableName
	To        *TableName
	Directory string
}
