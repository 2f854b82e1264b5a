package rel

import "github.com/bloodline-sql/bloodline/internal/sql/ast"

// This file has what a statement does to tables that its plans do not show.

// Storage says that a table's rows, or those of a database's tables, lie in a folder.
// For the data at a path, it is one way in which that is read or written.
type Storage struct {
	Span
	// Table is "" if Database is given.
	Table, Database string
	Location        string
	// OfPartition is true if the folder holds only one partition.
	OfPartition bool
	// Written is true for a directory that a query is written to.
	Written bool
	Layout  ast.Layout
	// Columns are in the order that the files have them. They are nil for a table, whose DDL has them,
	// and for files that are read without a schema.
	Columns []string
}

// Rename gives a table or, if Column is not "", one of its columns the name To. A struct's field is named with dots.
type Rename struct {
	Span
	Table, Column, To string
}

// Also is another table that a write's values reach, as they do the table behind a view.
type Also struct {
	Table   string
	Columns []AlsoColumn
	Guessed bool
}

// AlsoColumn sends the values of the written column From to the column To.
type AlsoColumn struct{ From, To string }

// Owned names the owner of a table or a consumer.
type Owned struct{ Table, Owner string }

// Cascade is a change that a foreign key makes to the rows of Table.
type Cascade struct {
	Table string
	// Columns are those that it sets. They are nil if it deletes rows.
	Columns []string
}
