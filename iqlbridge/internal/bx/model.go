// Package bx reads programs that say how updates to a view are put back into its
// sources. It checks that they are well behaved, derives each view's query, and
// compiles both directions to triggers.
package bx

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

// Codes of diagnostics, beside those in package source.
const (
	CodeDuplicate       = "duplicate"
	CodeMissingKey      = "missing-key"
	CodeUncoveredColumn = "uncovered-column"
	CodeWrittenTwice    = "written-twice"
	CodeOverlap         = "overlapping-branches"
	CodeWrongView       = "wrong-view"
	CodeCycle           = "cycle"
	CodeNoInsert        = "no-insert"
	CodeNotIncremental  = "not-incremental"
)

// Program is one file that has passed the checks.
type Program struct {
	File *source.File
	// Tables are sources and views alike, in the order of the file.
	Tables []*Table
	// Views has each view after the views that it reads.
	Views []*View

	// clean is the file's text with its comments blanked.
	clean  string
	tokens []token
	byName map[string]*Table
}

// Table is a CREATE TABLE.
type Table struct {
	Definition *ast.CreateTable
	Columns    []*Column
	// Key is the primary key, or nil.
	Key []*Column
	// View is set if a program defines the table.
	View *View

	byName map[string]*Column
	// constraints are the elements of the definition that are not columns.
	constraints [][]token
}

// Name is `table` or `db.table`, in lower case.
func (t *Table) Name() string { return fullName(t.Definition.Name) }

func fullName(name ast.TableName) string { return strings.TrimPrefix(name.Database+"."+name.Name, ".") }

// Column is a column of a Table.
type Column struct {
	Name  string
	Table *Table

	definition ast.ColumnDef
	// typeTokens and options are what follows the name.
	typeTokens, options []token
}

// View is a table with the program that defines it.
type View struct {
	*Table
	Root *Node
	// writes has one entry for each source table that the program writes.
	writes []*write
	checks []*Node
	// reads lists the tables that the derived query reads, each once.
	reads []*Table
}

// Kind is the form of a Node.
type Kind uint8

// The four forms.
const (
	Check Kind = iota
	Update
	VSplit
	HSplit
)

// Node is a program, or a part or branch of one.
type Node struct {
	Kind Kind
	// Span is the whole of a CHECK or UPDATE, and the first line of a split.
	Span     source.Span
	viewName name
	// Children are the parts of a VSPLIT or the branches of an HSPLIT.
	Children []*Node

	// A part has listed columns, and a branch a constant, which is nil for OTHERWISE.
	// label is the place of either.
	listed   []name
	constant *constant
	label    source.Span
	// on is the column of an HSPLIT.
	on name

	// An UPDATE has a source, whose attributes pair up with the view's columns.
	sourceName          name
	attributes, targets []name

	// A CHECK has a query.
	querySpan source.Span
	query     *ast.Query

	// The rest is filled in by checking.
	parent *Node
	// columns are the view's columns that the node gives, in declared order.
	columns []*Column
	// guards say which of the view's rows reach the node.
	guards []guard
	source *Table
	// attribute maps a view column to the source column that holds it.
	attribute map[*Column]*Column
	// outputs are the view columns that a CHECK's query gives, in its order.
	outputs []*Column
	// tracked finds the keys behind a changed row, and rescans lists the tables for which nothing can.
	tracked []*tracker
	rescans []*Table
}

// name is an identifier, perhaps dotted, folded to lower case.
type name struct {
	source.Span
	text string
}

type constant struct {
	source.Span
	kind ast.LiteralKind
	// value is unquoted, and a number's is in its shortest form.
	value string
}

func (c *constant) sql() string {
	switch c.kind {
	case ast.Null:
		return "NULL"
	case ast.String:
		return quoteString(c.value)
	}
	return strings.ToUpper(c.value)
}

// identity is the same for constants that an engine may take as equal, such as 1 and '1'.
func (c *constant) identity() string {
	if c.kind == ast.Null {
		return "null"
	}
	return "=" + c.value
}

// guard confines a column to one constant or, if is is nil, keeps it from several.
type guard struct {
	span   source.Span
	column *Column
	is     *constant
	isNot  []*constant
}

// fixed returns the constant that a branch around the node gives a column, or nil.
func (n *Node) fixed(column *Column) *constant {
	for _, g := range n.guards {
		if g.column == column && g.is != nil {
			return g.is
		}
	}
	return nil
}

// holds reports whether a CHECK or UPDATE has a stored value for the column.
func (n *Node) holds(column *Column) bool {
	return n.attribute[column] != nil || slices.Contains(n.outputs, column)
}

// branch returns the innermost HSPLIT branch around the node, or the root.
func (n *Node) branch() *Node {
	for n.parent != nil && n.parent.Kind != HSplit {
		n = n.parent
	}
	return n
}

// write is what the UPDATEs of one branch put into one source table.
type write struct {
	// node is the first of them.
	node *Node
	// from maps a source column to the view column that it takes.
	from map[*Column]*Column
}

// attributes lists the source columns that are written, in declared order.
func (w *write) attributes() []*Column {
	return where(w.node.source.Columns, func(c *Column) bool { return w.from[c] != nil })
}

func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func joined[T any](items []T, separator string, write func(T) string) string {
	return strings.Join(each(items, write), separator)
}

func columnName(c *Column) string { return c.Name }

func quoteString(text string) string { return dialect.Standard.Literal(text) }
