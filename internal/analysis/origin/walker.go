// Package origin finds where values come from, by walking a plan from an
// output down to the table scans. Only what the outputs need is visited, so a
// pruned column, an unused CTE and a dead branch give nothing.
//
// The walk keeps a stack of origins. A scan's column pushes one, and each
// expression changes those that its operands pushed. Take
//
//	WITH u AS (SELECT named_struct('tel', phone, 'town', city) AS contact, age FROM users)
//	SELECT upper(contact.tel) AS t FROM u WHERE age > 17
//
// The column t is upper(contact.tel), so the walk goes down to contact and comes back:
//
//	phone, city        users.phone, users.city                  identity
//	named_struct(...)  users.phone into .tel, .city into .town  identity
//	contact.tel        users.phone                              identity; .town is another key
//	upper(...)         users.phone                              transformation
//
// The origins of contact are remembered, so another reference to u costs nothing.
// A second walk, over the operators, finds what decides rows: here users.age, as a filter.
package origin

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/slab"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// Options say how far to walk, and what to keep.
type Options struct {
	// StopAtViews takes a lasting view for a table. A temporary one is always looked through.
	StopAtViews bool
	// Detailed keeps the functions that each origin passes through, and the lines of the places.
	// Without StopAtViews, a place may lie in a view's own file.
	Detailed bool
	// ReuseWrites says that a statement's writes are not used once the next is started, so their memory is reused.
	ReuseWrites bool
	// Wary is for SQL that may be written to mislead. Engines convert keys, so map(1, a)['01'] may be a.
	// A value that was put in a map, or has been converted, then counts as an origin of every key.
	Wary bool
	// Enters, if it is not nil, picks views that are looked through in spite of StopAtViews.
	Enters func(view *catalog.Table) bool
	// KindOf, if it is not nil, may give another kind to one conjunct or key that decides rows.
	KindOf func(e rel.Expr, kind facts.Kind) facts.Kind
}

// Walker walks one statement. It remembers the origins of each column as a
// set, never as paths, so that shared CTEs cost linear time.
type Walker struct {
	Options
	script    *rel.Script
	statement *rel.Statement

	columns []columnState
	indexed map[rel.Node]bool
	// stack holds the origins of the expressions being walked; each operator changes its own part in place.
	stack []origin
	// arena backs the remembered sets.
	arena        []origin
	sources      slab.Of[facts.Source]
	texts        interner
	markers      []marker
	markerGroups [][]origin
	markerIDs    map[marker]rel.ColID
	recursion    map[*rel.CTE]*recursion
}

// columnState says what defines a column, and holds its origins once they are known.
type columnState struct {
	// node makes the column: from expr if there is one, and otherwise as its output at position.
	node     rel.Node
	expr     rel.Expr
	origins  []origin
	constant *constant
	position int32
	known    bool
	// padded is true if an outer join or a grouping set may put NULL in its place.
	padded bool
	// labelTest is what a filter right above its union asks of it, or nil.
	labelTest *rel.Operation
	// entries stand in for expr if it is the values of a map, of which a filter lets only these keys through.
	entries []rel.Expr
}

// New starts on a statement of a script.
func New(script *rel.Script, statement *rel.Statement, opts Options) *Walker {
	w := &Walker{Options: opts}
	w.Reset(script, statement)
	return w
}

// Reset starts on another statement, and reuses the memory of the last.
func (w *Walker) Reset(script *rel.Script, statement *rel.Statement) {
	columns := slices.Grow(w.columns[:0], len(statement.Columns))[:len(statement.Columns)]
	clear(columns)
	if w.ReuseWrites {
		w.sources.Reset()
	}
	*w = Walker{
		sources: w.sources,
		Options: w.Options, script: script, statement: statement,
		columns: columns, indexed: map[rel.Node]bool{}, stack: w.stack[:0], arena: w.arena[:0],
	}
	for _, write := range statement.Writes {
		w.indexPlan(write.Input)
	}
}

// Index makes the columns of a plan known, so that Reading may start in a subquery that refers to them.
func (w *Walker) Index(plan rel.Node) { w.indexPlan(plan) }

// indexPlan notes what defines each column of a plan, short of its subqueries and CTEs.
func (w *Walker) indexPlan(plan rel.Node) {
	if plan != nil && !w.indexed[plan] {
		w.indexed[plan] = true
		w.index(plan, false)
	}
}

func (w *Walker) index(n rel.Node, padded bool) {
	switch n := n.(type) {
	case *rel.Filter:
		w.noteLabelTests(n.Condition, n.Input)
		w.noteEntryTests(n.Condition, n.Input)
	case *rel.TableScan:
		w.defineOutputs(n, n.Cols, padded)
	case *rel.Values:
		w.defineOutputs(n, n.Cols, padded)
	case *rel.CTERef:
		w.defineOutputs(n, n.Cols, padded)
	case *rel.SetOp:
		w.defineOutputs(n, n.Cols, padded)
	case *rel.Project:
		w.define(n, n.Items, padded)
	case *rel.Window:
		w.define(n, n.Functions, padded)
	case *rel.Generate:
		w.define(n, n.Columns, true)
	case *rel.Aggregate:
		padded = padded || n.Grouping != nil || len(n.Carried) > 0
		w.define(n, n.Keys, padded)
		w.define(n, n.Aggregates, padded)
	case *rel.Join:
		w.index(n.Left, padded || n.Kind == ast.Right || n.Kind == ast.Full)
		w.index(n.Right, padded || n.Kind == ast.Left || n.Kind == ast.Full)
		return
	}
	for _, input := range rel.Inputs(n) {
		w.index(input, padded)
	}
}

func (w *Walker) defineOutputs(n rel.Node, ids []rel.ColID, padded bool) {
	for i, id := range ids {
		c := &w.columns[id]
		c.node, c.position, c.padded = n, int32(i), padded
	}
}

func (w *Walker) define(n rel.Node, items []rel.Projection, padded bool) {
	for i := range items {
		item := &items[i]
		if same, ok := item.Expr.(*rel.ColumnRef); ok && same.ID == item.ID {
			continue // a plain grouping key
		}
		c := &w.columns[item.ID]
		c.node, c.expr, c.padded = n, item.Expr, padded
	}
}

// column returns the origins of a column. The caller must not change them.
func (w *Walker) column(id rel.ColID) []origin {
	c := &w.columns[id]
	if !c.known {
		c.origins, c.known = w.derive(id, c), true
	}
	return c.origins
}

func (w *Walker) derive(id rel.ColID, c *columnState) []origin {
	if plain, ok := c.expr.(*rel.ColumnRef); ok {
		return w.column(plain.ID)
	}
	start := len(w.stack)
	if c.entries != nil {
		w.exprs(c.entries)
		w.markPassed(start, facts.Transformation, c.entries[0].Range())
		return w.remember(start)
	}
	if c.expr != nil {
		w.expr(c.expr)
		if aggregate, ok := c.node.(*rel.Aggregate); ok && w.countsRows(c.expr, start) {
			w.pushMarker(marker{plan: aggregate.Input, counted: true})
		}
		return w.remember(start)
	}
	switch n := c.node.(type) {
	case *rel.TableScan:
		w.stack = append(w.stack, origin{column: id, copy: true, uncertain: n.Guessed || catalog.Unresolved(n.Table.Name)})
	case *rel.CTERef:
		if !w.stopsAt(n) {
			return w.cteColumn(n.Def, int(c.position))
		}
		w.stack = append(w.stack, origin{column: id, copy: true, uncertain: n.Syntax != nil && n.Syntax.Name.Guessed})
	case *rel.SetOp:
		for arm, inputs := range n.Inputs {
			if (arm == 0 || n.Kind != ast.Except) && !w.isDead(n, inputs) {
				w.push(w.column(inputs[c.position]))
			}
		}
	case *rel.Values:
		for _, row := range n.Rows {
			if int(c.position) < len(row) {
				w.expr(row[c.position])
			}
		}
	default:
		w.stack = append(w.stack, origin{column: unresolved})
	}
	return w.remember(start)
}

// countsRows reports whether an aggregate, whose origins are on the stack, takes its value from no column.
func (w *Walker) countsRows(e rel.Expr, start int) bool {
	call, ok := e.(*rel.Call)
	return ok && call.Aggregate && !slices.ContainsFunc(w.stack[start:], func(o origin) bool { return o.column >= 0 && o.kind.Origin() })
}

func (w *Walker) stopsAt(ref *rel.CTERef) bool {
	return w.StopAtViews && ref.Def.View != nil && !ref.Def.View.Temporary && (w.Enters == nil || !w.Enters(ref.Def.View))
}

// tableOf gives the table or view that a walk ended at.
func tableOf(n rel.Node) *catalog.Table {
	if ref, ok := n.(*rel.CTERef); ok {
		return ref.Def.View
	}
	scan, _ := n.(*rel.TableScan)
	return scan.Table
}
