// Package rowflow turns a plan into SQL, one named query for each operator, in which
// every row has a key. With the keys, each row's fate and each output row's
// sources are themselves queries: see Settle and Picks. Take
//
//	SELECT o.id FROM orders o JOIN items i ON i.order_id = o.id WHERE i.qty > 0
//
// Build makes a query for each scan, for the join, whose rows keep both sides' keys, and for
// the filter. The join's two sides are steps 1 and 2, and the filter is step 3. Settle then
// goes from the output back to the tables:
//
//	the filter's rows  are all Used
//	the join's rows    CASE WHEN qty > 0 THEN Used ELSE step 3 END
//	the orders         the greatest fate of the pairs that have the order's key, or else step 1
//
// So an order with the quantities 0 and 2 is used, one with only 0 is dropped at the filter,
// and one without items at the join. Each row gets exactly one fate, which is why a ledger balances.
package rowflow

import (
	"fmt"

	"github.com/bloodline-sql/bloodline/internal/analysis/loss"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/columnar"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlgen"
)

type opKind uint8

const (
	// opLeaf has no inputs that rows are traced to: a table, constants, or a helper's result. See untraced.
	opLeaf opKind = iota
	opMap
	opWindow
	opSelect
	opJoin
	opGroup
	opUnion
	opExplode
)

// op is one operator. Except for a group and a union, its relation keeps all the
// columns of its inputs, their keys included.
type op struct {
	kind   opKind
	inputs []*op
	rel    *sqlgen.Relation
	// key is a column that is never NULL, differs on every row, and is the same each time the relation is computed.
	key sqlgen.Value
	// pairings counts the joins that have made the key longer.
	pairings int
	// items are the columns that it computes.
	items []sqlgen.Item
	// correlated is true inside a subquery, once its rows have been paired with the outer values.
	correlated bool
	// depth counts the operators since rows were last stored.
	depth int
	// readAside is true if a Source's own query reads this operator, which no list of inputs shows.
	readAside bool
	// ways counts the paths by which rows get here with nothing on the way that could drop them.
	ways int

	// A leaf that reads a table has a source, and one that is a helper's result has the operator that computes it.
	source   *Source
	untraced *op

	// A map without items sends the rows in which a value fails down the error path.
	failures []failure

	// A select keeps the rows that pass its test.
	test              string
	ifFalse, ifAbsent *Step

	// A join has conditions, and an explode has only a first side.
	on     []joinTest
	sides  [2]joinSide
	lookup lookup
	// elements selects the positions and elements of an explode's lists, from its input.
	elements sqlgen.Select

	// by holds the columns of its input that a group goes by.
	by []string

	// A group or a window reads several input rows for each of its own.
	reads []read
	// duplicate is set for a group that only removes duplicates.
	duplicate *Step

	// armKeys gives a union's key in terms of each arm's.
	armKeys []string
}

// joinTest is one of the conditions that a pair of rows must pass.
type joinTest struct {
	sql string
	// equated holds the two sides of an equality, which a NULL passes only if it is nullSafe.
	equated  [2]string
	nullSafe bool
}

func (o *op) condition() string {
	tests := make([]string, len(o.on))
	for i, test := range o.on {
		tests[i] = test.sql
	}
	return sqlgen.All(tests...)
}

// keepsRight reports whether a join gives the right side's rows that have no partner.
func (o *op) keepsRight() bool { return o.sides[1].unmatched == nil && o.sides[1].tally != nil }

// hideInputs turns an operator into a leaf, so that no row is traced through it.
func (o *op) hideInputs() {
	o.untraced = new(*o)
	o.kind, o.inputs = opLeaf, nil
}

type joinSide struct {
	// unmatched is nil if rows without a partner are kept.
	unmatched *Step
	// tally is set if the side's partners are counted.
	tally *Step
}

// lookup says why a join consults its right side, of which it takes one row at most.
type lookup uint8

const (
	notLookup lookup = iota
	member
	nonMember
	scalar
)

// read says which input rows, i, lie behind a row p of a group or a window.
type read struct {
	// peers holds for the rows that affect p. Its result comes from those for which origin also holds.
	peers, origin string
	// result is the column computed, or "" if the rows themselves are the result.
	result string
}

// Step is one way in which one operator drops rows.
type Step struct {
	// ID grows along every path from a table to the output.
	ID     int
	Kind   loss.Kind
	Cause  loss.Cause
	File   *source.File
	Span   source.Span
	Write  Write
	Reason string
	// Side is "left" or "right" at a join, and Input then names that side's rows.
	Side, Input string
	// Scope is true if the rows belong to other runs, and so are not lost. Condition then picks this run's.
	Scope     bool
	Condition string
	// KeyNames are the values that decide a row's fate here, and key is the SQL that shows them.
	KeyNames []string
	key      string
	// keyValues are the values that key shows.
	keyValues []sqlgen.Value
}

// Line is where the step is in its File.
func (s *Step) Line() int { return s.File.Line(s.Span.Start) }

// A fate is text: a step's ID in CodeWidth digits, then the row's key at that step.
// Of several fates, the greatest is the one that got farthest.
const (
	CodeWidth = 5
	// Used is the fate of a row that reaches the output.
	Used = "99999"
)

// Code is how the fates of the step's rows begin.
func (s *Step) Code() string { return fmt.Sprintf("%0*d", CodeWidth, s.ID) }

func (s *Step) fate(e sqlgen.Engine) string {
	if s.key == "" {
		return e.Quote(s.Code())
	}
	return e.Concat(e.Quote(s.Code()), s.key)
}

// Field is a named column.
type Field struct {
	Name  string
	Value sqlgen.Value
	// Raw is the value as it is stored, before it was converted to the declared type.
	Raw sqlgen.Value
	// Written is the text of a number in a CSV file, or "".
	Written string
	// Varied is true if few rows are known to share a value. It bears only on speed.
	Varied bool
	// Extent bounds the numbers of a stored column. It too bears only on speed.
	Extent sqlgen.Extent
}

// Table is a table as an engine holds it.
type Table struct {
	// SQL is its name in a FROM clause.
	SQL    string
	Fields []Field
	// RowID tells its rows apart. Its SQL is "" if nothing does.
	RowID sqlgen.Value
	// Rows is their number, if they have been counted, or else 0.
	Rows int
	// Read holds, by their SQL, the columns that are in memory already, in order of RowID.
	Read map[string]columnar.Column
	// Copied is true if there is no such table, but only the columns in Read, whose SQL is a plain name.
	Copied bool
}

// Source is one reference to a table.
type Source struct {
	Table, Alias string
	// Keys are the table's declared keys.
	Keys [][]string
	File *source.File
	Span source.Span
	// Branch is the arm, counted from 1, of the nearest union around the reference, or 0.
	Branch int
	// Remainder is true for the stored rows of a table whose other rows are computed.
	Remainder bool
	// Scope holds the conditions that confine it to the run's partitions.
	Scope  []string
	Fields []Field
	// Rows reads the table by itself, apart from the flow.
	Rows *sqlgen.Relation
	op   *op
	// table is what it reads. whole is false if it takes only some of the rows.
	table *Table
	whole bool
	// weight is the column that counts the table's rows behind each of op's, or "". It is 1 but in a condensed query.
	weight string
}

// Key is the column that tells the rows apart in the relations of Settle and Picks.
func (s *Source) Key() string { return s.op.key.SQL }

// FaultKind is a way for a value to go missing without its row.
type FaultKind string

// The kinds of fault.
const (
	FailedCast  FaultKind = "failed-cast"
	SkippedNull FaultKind = "skipped-null"
	ZeroDivisor FaultKind = "division-by-zero"
	// ManyRows is a scalar subquery with more than one row, which any engine would reject.
	ManyRows FaultKind = "many-rows"
)

// Fault is a condition to count among the rows of a relation.
type Fault struct {
	Kind   FaultKind
	File   *source.File
	Span   source.Span
	Reason string
	Rows   *sqlgen.Relation
	When   string
	// null, unless it is "", is a column that is NULL wherever the fault is.
	null string
	// value is what fails, if the fault takes the error path.
	valueName string
	value     sqlgen.Value
}

// Error is a refusal, with its place.
type Error struct {
	File *source.File
	Span source.Span
	What string
}

func (e *Error) Error() string {
	line, column := e.File.Position(e.Span.Start)
	return fmt.Sprintf("%s:%d:%d: %s", e.File.Name, line, column, e.What)
}
