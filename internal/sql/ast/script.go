// Package ast is the one syntax tree that every dialect is parsed into.
//
// Nodes are plain data and are never changed after parsing. Each embeds its
// Span in the file as written. Names are folded to lower case and unquoted.
package ast

import "github.com/bloodline-sql/bloodline/internal/base/source"

// Span is a range of the file as written.
type Span = source.Span

// Node is any part of the tree.
type Node interface{ Range() Span }

// Script is one parsed file.
type Script struct {
	File *source.File
	// Units are in file order. A plain SQL file has one; a shell script has
	// one for each command that runs SQL.
	Units []*Unit
	// Diagnostics are located, and include those of the Failed statements.
	Diagnostics []source.Diagnostic
	// Runs are the other files that this one runs.
	Runs []Invocation
	// Inclusions are the other files that it has asked for, those that were not found included.
	Inclusions Inclusions
	// Tasks are those of the DAGs that it defines.
	Tasks []Task
	// Next parses the next part of a long query log. It is nil if there is no more.
	Next func() *Script
	// Reread goes through a program again, with the columns of the tables. It is nil unless the program asks for those of a DataFrame.
	Reread func(Probers) *Script
	// Unbound has the first use of each variable that lacks a value.
	Unbound []Unbound
	// Plain is true for SQL that no program or template has made.
	Plain bool
	// Recycle hands its memory on to a later script, after which no part of it may be used. It may be nil.
	Recycle func()
}

// Unit is a run of statements in one connection to the engine: USE, SET and
// temporary objects hold from where they stand to the end of their unit.
type Unit struct {
	Dialect Dialect
	// Assumed is true if neither the file nor the user has named the dialect.
	Assumed bool
	// HasFrames is true if some of its queries are DataFrames.
	HasFrames bool
	// Database is the current database at the start; "" leaves the configured one.
	Database   string
	Statements []Statement
	// Outputs get the rows of each of its queries.
	Outputs []Output
	// Input is the path of the rows that a load from the standard input reads, or "".
	Input string
}

// Handle hides a Script inside a public type: parser.Script is defined as a
// Handle, which only this module can name and so open.
type Handle struct{ script *Script }

// Wrap hides a script.
func Wrap(script *Script) Handle { return Handle{script} }

// Open gives back the script that Wrap hid.
func Open(h Handle) *Script { return h.script }

// Ident is one name.
type Ident struct {
	Span
	// Name is unquoted and in lower case. A variable without a fixed value stays in it as "${name}".
	Name string
	// Quoted is true if it was written in backticks or identifier quotes.
	Quoted bool
}

// TableName names a table or view.
type TableName struct {
	Span
	// Catalog is the first of three parts, if there were three.
	Catalog  string
	Database string
	Name     string
	// Guessed is true if the name rests on a value that may not be the real
	// one, such as a usage example in a comment.
	Guessed bool
	// Foreign is true for the far end of a transfer, whose Catalog is named for its engine.
	Foreign bool
}
