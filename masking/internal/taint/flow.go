// Package taint follows protected values through a plan, from the reads of their
// tables to all that they reach.
//
// It answers a harder question than lineage does, since the statement may have
// been written to mislead. So it folds no constants, trusts no rule about a
// function, and follows keys only through plain reads and named_struct: a cast
// or a coerced map key can move a value to where lineage would not look for it.
package taint

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
	"github.com/bloodline-sql/bloodline/masking/internal/sqltext"
)

// Options say what is protected, and what has been dealt with already.
type Options struct {
	Role *policy.Role
	// File holds the statement, and Guards are the masks and row filters in it.
	File   *source.File
	Guards map[sqltext.Guard]bool
	// Filled reports whether an earlier statement made a table or view, of what the role may see.
	Filled func(*catalog.Table) bool
	// Rewritten reports whether a reference in the body of a called routine has its masks already.
	Rewritten func(syntax *ast.Table, table *catalog.Table) bool
}

// Read is one reference to a table or view.
type Read struct {
	// At is in the statement: for a read within a view, it is where that view is first named.
	At    rel.Span
	Table *catalog.Table
	// Syntax is nil for a read that the statement only implies.
	Syntax *ast.Table
	// View is the definition, if it is a view that was looked into. Within is the view whose text has this read, or nil.
	View, Within *rel.CTE
	// Routine is the called routine whose body has this read, or nil.
	Routine    *catalog.Table
	Cols       []rel.ColID
	Protection *policy.Protection
	Sources    []*Source
	// Filtered is true if a guard filters its rows.
	Filtered bool
}

// Source is one rule on one column of a read, or else something unknown that may be protected.
type Source struct {
	// Read is nil for a variable, or a name that was not resolved.
	Read *Read
	// Column is catalog.Rest for the columns that are not declared.
	Column string
	Rule   policy.Rule
	// Mask is the rule's, or a stricter one that a view puts on the same value.
	Mask policy.Mask
	// Seen is true if the statement does more with it than carry it along.
	Seen bool
	// Enclosed is true if it is a key, and the statement does that with a value around it.
	Enclosed bool
	// Keys are those that the statement reads from the column.
	Keys    []keypath.Path
	textual bool
}

// Exposure is a place where raw values decide rows.
type Exposure struct {
	At     rel.Span
	Clause string
	Marks  Marks
}

// Result is where the protected values of one statement go.
type Result struct {
	Reads     []*Read
	Exposures []Exposure
	// Written has the marks of each value that is written or returned, if it has any.
	Written map[rel.Expr]Marks
	// Variable is the source that stands for the variables without a value, of which the first is at VariableAt.
	Variable   *Source
	VariableAt rel.Span
	// Unresolved stands for the names in views that resolve to nothing.
	Unresolved *Source
	// Columns has the marks of each column of the statement.
	Columns []Marks
}

type follower struct {
	Options
	Result
	statement *rel.Statement
	reads     map[rel.Node]*Read
	defined   []bool
	entered   map[*rel.CTE]bool
	// view is the innermost view around the present node, and viewAt is where the statement names the outermost.
	view   *rel.CTE
	viewAt rel.Span
	// masked counts the guards around the present expression.
	masked int
	// early is true if a column was read before it was complete, and grew if any gained a mark.
	early, grew bool
}

// Follow analyses one statement. Each CTE and view is walked once for each pass,
// and only recursion needs more than one pass.
func Follow(st *rel.Statement, opts Options) *Result {
	f := &follower{
		Options: opts, statement: st, reads: map[rel.Node]*Read{}, defined: make([]bool, len(st.Columns)), entered: map[*rel.CTE]bool{},
		Result: Result{Columns: make([]Marks, len(st.Columns)), Written: map[rel.Expr]Marks{}},
	}
	for again := true; again; again = f.early && f.grew {
		f.grew, f.Exposures = false, nil
		clear(f.entered)
		for _, write := range st.Writes {
			if write.Kind != rel.WriteGenerated {
				f.write(write)
			}
		}
	}
	return &f.Result
}

func (f *follower) write(w *rel.Write) {
	if w.Input != nil {
		f.node(w.Input)
	}
	for _, column := range w.Columns {
		for _, value := range column.Values {
			if marks := f.see(f.expr(value)); len(marks) > 0 {
				f.Written[value] = marks
			}
		}
	}
	for _, condition := range w.Conditions {
		f.decides(condition, "condition")
	}
}

func (f *follower) define(id rel.ColID, marks Marks) {
	f.defined[id] = true
	if len(marks) > 0 {
		all := f.Columns[id].with(marks)
		f.grew = f.grew || !slices.Equal(all, f.Columns[id])
		f.Columns[id] = all
	}
}

func (f *follower) column(id rel.ColID) Marks {
	f.early = f.early || !f.defined[id]
	return f.Columns[id]
}

func (f *follower) see(marks Marks) Marks {
	for _, m := range marks {
		if f.masked == 0 {
			m.Source.Seen, m.Source.Enclosed = true, m.Source.Enclosed || isStoredKey(m)
		}
	}
	return marks
}

// computed notes values that something is computed from. In the statement's own
// text that could be an error message or a side effect, and so they are seen
// even if the result is never used. A lasting view is trusted not to do that.
func (f *follower) computed(marks Marks) Marks {
	if f.view == nil || f.view.View.Temporary {
		f.see(marks)
	}
	return marks
}

func (f *follower) place(at rel.Span) rel.Span {
	if f.view != nil {
		return f.viewAt
	}
	return at
}

func (f *follower) isGuard(at rel.Span, filter bool) bool {
	return len(f.Guards) > 0 && (f.view == nil || f.view.File == f.File) && f.Guards[sqltext.Guard{Span: at, Filter: filter}]
}

func (f *follower) expose(at rel.Span, clause string, marks Marks) {
	if len(f.see(marks)) > 0 {
		f.Exposures = append(f.Exposures, Exposure{At: f.place(at), Clause: clause, Marks: marks})
	}
}

func (f *follower) decides(e rel.Expr, clause string) {
	if e != nil {
		f.expose(e.Range(), clause, f.expr(e))
	}
}

// key notes a value that rows are grouped or sorted by. One that is computed, as tel LIKE '1%' is, tells as much as a filter.
func (f *follower) key(at rel.Span, clause string, marks Marks) {
	if !f.see(marks).plain() {
		f.expose(at, clause, marks)
	}
}
