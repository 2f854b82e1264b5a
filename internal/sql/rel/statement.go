// Package rel is the logical plan: the statement as written, with every name
// resolved. Plans hold column ids and no names, and are never rewritten:
// pruning and constant folding are analyses over them.
package rel

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
)

// Span is a range of the file as written. Inside a view, it is a range of the view's own file.
type Span = source.Span

// Script is the plans of one file.
type Script struct {
	File       *source.File
	Statements []*Statement
	Tasks      []ast.Task
	// Hints are the words in text that is not read which may name tables without DDL.
	Hints []Hint
	// Declarations are the tables and views that the file leaves in the catalog, and Routines the rest. Each is sorted by name.
	Declarations, Routines []catalog.Declaration
	// Names gave the tables their names, and Sightings are what this file added to them.
	Names     *catalog.Names
	Sightings []catalog.Sighting
	// Diagnostics are the parser's and the binder's, sorted.
	Diagnostics []source.Diagnostic
	// Connection is what its last unit ends with.
	Connection catalog.Connection
	// Lowered may be set if the file is known to be a pathway or a BX program, and not SQL.
	Lowered bool
	// Recycle hands its memory on to a later script, after which no part of it may be used.
	Recycle func()
}

// Hint is a name in text that is not read. It is no gap, since it may be any word, unless jobs prove it a table's.
type Hint struct {
	Span  source.Span
	Table string
}

// Declared lists all that the file leaves in the catalog, sorted by name.
func (s *Script) Declared() []catalog.Declaration {
	if len(s.Routines) == 0 {
		return s.Declarations
	}
	all := slices.Concat(s.Declarations, s.Routines)
	slices.SortFunc(all, func(a, b catalog.Declaration) int { return a.CompareName(b.Name) })
	return all
}

// NameOf gives the name of the lasting table that one of the statements means by a name.
func (s *Script) NameOf(st *Statement, name ast.TableName) string {
	return s.Names.Of(st.Namespace.Complete(catalog.Written(name)))
}

// Handle hides a Script inside a public type, as ast.Handle hides a syntax tree.
type Handle struct{ script *Script }

// Wrap hides a script.
func Wrap(script *Script) Handle { return Handle{script} }

// Open gives back the script that Wrap hid.
func Open(h Handle) *Script { return h.script }

// ColID is a column of one statement: an index into Statement.Columns. Ids are
// fresh for each scan, CTE reference and set operation, and are never stored.
type ColID int32

// Column describes a ColID.
type Column struct {
	Name string
	// Type is nil if it is not known.
	Type *ast.Type
	// Rest is true if it stands for any number of columns that are not known by
	// name, as `*` over a table without DDL gives. Member reads one of them.
	Rest bool
}

// Statement is one bound statement.
type Statement struct {
	Span
	Syntax  ast.Statement
	Dialect ast.Dialect
	// Unit counts the connections in the file; temporary objects are private to one.
	Unit    int
	Columns []Column
	// Writes has one entry for each target, and none for a statement that moves no data.
	Writes []*Write
	// Returning is what a change of rows gives back to its client, or nil. It has no lineage, and so is not among Writes.
	Returning *Write
	// ChangesInWith is true if some of Writes are made inside a WITH clause.
	ChangesInWith bool
	// Gap is set if the statement failed, when it has no Writes, or if a routine that it calls is not known whole.
	Gap *Gap
	// Missing lists the names that resolved to nothing.
	Missing []Missing
	// Clashes lists the names that several declared relations have, which the engine would reject.
	Clashes []Clash
	// ReadsViews is true if a lasting view is bound anywhere in it.
	ReadsViews bool
	// Unopened lists the views that are taken for tables, because of plan.Options.ViewDepth.
	Unopened []string
	// Namespace is the current catalog and database where it starts.
	Namespace catalog.Namespace
	Storage   []Storage
	Renames   []Rename
	Owners    []Owned
	// Empties lists the lasting tables that keep none of their earlier rows.
	Empties []string
	// DroppedViews are those that its CASCADE drops.
	DroppedViews []string
	// Rollback is true if it runs only to undo a change, and so leaves nothing in the catalog.
	Rollback bool
	// Cascades are the changes that foreign keys make of its own, or of its steps'.
	Cascades []Cascade
	Wording  Wording
	// Calls are those of the functions that are function.Notable, in views too.
	Calls []NotableCall
	// Undefined are its calls, in views too, of functions that neither the engine nor any file is known to define.
	Undefined []UndefinedCall
	// CallsRoutines is true if the body of a routine is bound anywhere in it.
	CallsRoutines bool
	// Steps are the statements that it runs by calling routines. Their Writes follow its own, and have the place of the call.
	Steps []*Statement
	// File is set only for a step, whose Span and Syntax lie there.
	File *source.File
	// Moved is as in ast.Inert. It is no write, and counts only for retention.
	Moved *Write
}

// UndefinedCall is a call of which nothing is known.
type UndefinedCall struct {
	Name string
	// IsRoutine is true if it is taken for one with a body in SQL, and not for a function that a program registers.
	IsRoutine bool
	// InView is true if a lasting view makes the call.
	InView bool
}

// Issuer gives the step that makes one of the statement's writes, or else the statement itself.
func (s *Statement) Issuer(w *Write) *Statement {
	for _, step := range s.Steps {
		if slices.Contains(step.Writes, w) {
			return step
		}
	}
	return s
}

// NotableCall is a call that matters even if no output needs its value.
type NotableCall struct {
	*Call
	// InView is true if a lasting view makes the call. Its span is then in that view's file.
	InView bool
}

// Calling returns the first of the statement's Calls that has any of some traits, or nil.
func (s *Statement) Calling(traits function.Traits) *Call {
	for _, c := range s.Calls {
		if c.Def.Has(traits) {
			return c.Call
		}
	}
	return nil
}

// Wording is what the plan forgets of how names were written, and an edit of the text must know.
type Wording struct {
	// Qualifiers are the prefixes that name a table without an alias, in views too.
	Qualifiers []Qualifier
	// AliasUses are the names and positions, outside views, that stand for a select item.
	AliasUses []AliasUse
	// Recased are the MySQL aliases and CTE names, outside views, that are used in
	// another letter case than they were given. Some servers take those for other names.
	Recased []Span
	// TableFunctions are the calls, outside views, that stand where a table would.
	TableFunctions []*Call
}

// Qualifier is the `t` or `db.t` before a column or a star.
type Qualifier struct {
	Span
	Table        *ast.Table
	WithDatabase bool
}

// AliasUse is a place that stands for the select item at Item.
type AliasUse struct {
	Span
	Item Span
}

// Gap is what is known of a statement that could not be analysed.
type Gap struct {
	Code, Message string
	// Tables may be read or written; Targets are those of them that seem to be written.
	Tables, Targets []string
	// AnyTable is true if it may touch tables that it does not name.
	AnyTable bool
}

// Failed reports whether the statement counts as failed. Dynamic SQL leaves a gap, and does not.
func (g *Gap) Failed() bool { return source.Diagnostic{Code: g.Code}.Fails() }

// Missing is a column, or a struct field, that the tables in reach do not have.
type Missing struct {
	Span
	// Tables are where it was looked for.
	Tables []string
	// Column is dotted for a field: "address.city".
	Column string
}

// Clash is an ambiguous column that is not merely a guess about a table without DDL.
type Clash struct {
	Span
	Column string
	// Relations names those that have it.
	Relations []string
}

// WriteKind is the statement that a write comes from.
type WriteKind string

// The kinds of write.
const (
	WriteQuery     WriteKind = "query" // a bare query, or one that fills variables
	WriteDirectory WriteKind = "directory"
	WriteInsert    WriteKind = "insert"
	WriteCreate    WriteKind = "create" // CREATE TABLE AS, or a materialised view
	WriteView      WriteKind = "view"
	WriteUpdate    WriteKind = "update"
	WriteDelete    WriteKind = "delete"
	WriteMerge     WriteKind = "merge"
	WriteLoad      WriteKind = "load"      // from files
	WriteCopy      WriteKind = "copy"      // a rename or an exchange of partitions
	WriteGenerated WriteKind = "generated" // columns that the table computes from its others
)

// Write sends the rows of a plan to one target.
type Write struct {
	Span
	Kind WriteKind
	// Target is nil for a bare query or a directory.
	Target    *catalog.Table
	Directory string
	// Node is what the graph has in place of a Target: the data in Directory, or the consumer whose query it is.
	Node string
	// Outside is true if a consumer is only declared to read this, as far back as LookbackDays if that is not nil.
	Outside      bool
	LookbackDays *int
	// Guessed is true if the target's name rests on a guess.
	Guessed   bool
	Overwrite bool
	// Upserts is true for an insert that may take the place of some of the rows that are there.
	Upserts bool
	// Positional is true if values go to columns by the order of the target's DDL.
	Positional bool
	// Input is nil if nothing is read.
	Input   Node
	Columns []WriteColumn
	// Order lists, by position, the columns that the values went to, if those are Guessed.
	Order []string
	Also  []Also
	// Conditions also decide which rows are written: a MERGE's WHEN ... AND, a REPLACE WHERE.
	Conditions []Expr
	// Partitions are the columns of its PARTITION clause.
	Partitions []string
}

// WriteColumn is one column that a write assigns.
type WriteColumn struct {
	// Span is the expression's place, or the first one's if there are several.
	Span
	// Name is catalog.Rest for columns that are not known by name.
	Name string
	// Values are over the columns of Input. A MERGE or an upsert may have several.
	Values []Expr
	// From is the name that the query gave the value.
	From string
	// Guessed is true if the target has no DDL and the query's name was taken for its own.
	Guessed bool
	// Static is true for a partition column with a fixed value.
	Static bool
}
