// Package privilege finds the least that a script must be allowed to do, and checks that against a role's grants.
package privilege

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/analysis/origin"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
	"github.com/bloodline-sql/bloodline/masking/internal/screen"
)

// Use is a set of the ways in which a column is used.
type Use uint8

// The uses.
const (
	Returned Use = 1 << iota
	EqualityFilter
	Other
)

// Need is one action on one table.
type Need struct {
	Table  string
	Action policy.Action
	// Columns has catalog.Rest for a star over unknown columns.
	Columns map[string]Use
	// Rows holds for every read, or every write, of the table.
	Rows policy.Scope
	// Whole is true for a write that removes rows or changes the table itself, and so bears on every column.
	Whole bool
	View  bool
}

// Needs is all that a script needs.
type Needs struct {
	// Tables are sorted by name and action.
	Tables []*Need
	// Unverified are the parts that could not be analysed, which may need more.
	Unverified []source.Diagnostic
	// Storage warns of each statement that names files or a connection, which no grant covers.
	Storage []source.Diagnostic
}

// equality is the kind of an origin that is only compared with constants.
const equality = facts.Touch + 1

type needKey struct {
	table  string
	action policy.Action
}

type collector struct {
	script     *rel.Script
	enters     func(*catalog.Table) bool
	needs      map[needKey]*Need
	unverified []source.Diagnostic
	// temporaries are the names of the temporary objects that the script has made and not dropped.
	temporaries map[string]bool
}

// Of finds the needs of a script. A view counts as a table, unless enters, which may be nil, picks it.
func Of(script *rel.Script, enters func(view *catalog.Table) bool) Needs {
	c := &collector{script: script, enters: enters, needs: map[needKey]*Need{}, unverified: screen.Faults(script), temporaries: map[string]bool{}}
	var storage []source.Diagnostic
	for _, statement := range script.Statements {
		unverified := len(c.unverified)
		c.definitions(statement)
		if len(c.unverified) == unverified && screen.ReachesStorage(script.File, statement) {
			storage = append(storage, script.File.Locate(source.Diagnostic{
				Span: statement.Span, Severity: source.Warning, Code: screen.CodeUnverifiable,
				Message: "this names files or a connection, which no grant covers and which could be those of any table",
			}))
		}
		if len(statement.Writes) > 0 {
			c.statement(statement)
		}
	}
	return Needs{Unverified: source.Sort(c.unverified), Storage: storage, Tables: slices.SortedFunc(maps.Values(c.needs), func(a, b *Need) int {
		return cmp.Or(cmp.Compare(a.Table, b.Table), cmp.Compare(a.Action, b.Action))
	})}
}

// add notes one more read or write, which is confined to rows.
func (c *collector) add(table string, action policy.Action, rows policy.Scope) *Need {
	key := needKey{table: table, action: action}
	need := c.needs[key]
	if need == nil {
		need = &Need{Table: table, Action: action, Columns: map[string]Use{}, Rows: rows}
		c.needs[key] = need
	}
	need.Rows = union(need.Rows, rows)
	return need
}

func union(a, b policy.Scope) policy.Scope {
	both := policy.Scope{}
	for column, values := range a {
		if others, ok := b[column]; ok {
			both[column] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(values, others))))
		}
	}
	return both
}

func (c *collector) cannotVerify(at rel.Span, code, message string) {
	c.unverified = append(c.unverified, c.script.File.Locate(source.Diagnostic{Span: at, Severity: source.Error, Code: code, Message: message}))
}

func (c *collector) statement(st *rel.Statement) {
	for _, write := range st.Writes {
		scopes := newScoper(st, write, c.stopsAt)
		walker := origin.New(c.script, st, origin.Options{StopAtViews: true, Wary: true, Enters: c.enters, KindOf: func(e rel.Expr, kind facts.Kind) facts.Kind {
			if (kind == facts.Filter || kind == facts.Join) && scopes.isEquality(e) {
				return equality
			}
			return kind
		}})
		reading := walker.Reading(write)
		if reading.Incomplete && len(st.Missing) == 0 {
			c.cannotVerify(st.Span, source.CodeUnboundVariable, "a name or variable that could not be resolved may read more")
		}
		c.reads(write, reading, scopes)
		c.target(st, write, reading, scopes)
	}
}

func (c *collector) stopsAt(ref *rel.CTERef) bool {
	view := ref.Def.View
	return view != nil && !view.Temporary && (c.enters == nil || !c.enters(view))
}

func tableOf(leaf rel.Node) *catalog.Table {
	if ref, ok := leaf.(*rel.CTERef); ok {
		return ref.Def.View
	}
	scan, _ := leaf.(*rel.TableScan)
	return scan.Table
}

func (c *collector) reads(write *rel.Write, reading origin.Reading, scopes *scoper) {
	needs := map[rel.Node]*Need{}
	read := func(leaf rel.Node) *Need {
		if needs[leaf] == nil {
			needs[leaf] = c.add(tableOf(leaf).Name, policy.Read, scopes.of(leaf))
			needs[leaf].View = tableOf(leaf).View != nil
		}
		return needs[leaf]
	}
	for _, o := range slices.Concat(append(reading.Columns, reading.Rows)...) {
		use := Other
		if o.Kind.Origin() {
			use = Returned
		} else if o.Kind == equality {
			use = EqualityFilter
		}
		if !tableOf(o.Node).Temporary {
			read(o.Node).Columns[o.Column] |= use
		}
	}
	changed := changedLeaves(write, reading)
	for _, leaf := range reading.Leaves {
		// To change rows without looking at them is not to read them.
		if !tableOf(leaf).Temporary && (len(changed) != 1 || changed[0] != leaf) {
			read(leaf)
		}
	}
}

// changedLeaves lists the reads that may be of the rows which an UPDATE or DELETE changes.
func changedLeaves(write *rel.Write, reading origin.Reading) []rel.Node {
	if write.Kind != rel.WriteUpdate && write.Kind != rel.WriteDelete {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(reading.Leaves), func(leaf rel.Node) bool { return tableOf(leaf) != write.Target })
}

func (c *collector) target(st *rel.Statement, write *rel.Write, reading origin.Reading, scopes *scoper) {
	if write.Kind == rel.WriteDirectory {
		c.cannotVerify(write.Span, screen.CodeUnverifiable, "this writes files, which no grant covers and which could be those of any table")
	}
	if write.Target == nil || write.Target.Temporary {
		return
	}
	need := c.add(write.Target.Name, policy.Write, writtenRows(write, changedLeaves(write, reading), scopes))
	for _, column := range write.Columns {
		need.Columns[column.Name] |= Other
	}
	merge, _ := st.Syntax.(*ast.Merge)
	deletes := merge != nil && slices.ContainsFunc(merge.Clauses, func(c ast.MergeClause) bool { return c.Action == ast.MergeDelete })
	need.Whole = need.Whole || write.Overwrite || deletes || len(write.Columns) == 0
}

// writtenRows gives the scope of the rows that a write changes, both as they were and as they become.
func writtenRows(write *rel.Write, changed []rel.Node, scopes *scoper) policy.Scope {
	rows := policy.Scope{}
	for i, leaf := range changed {
		if i == 0 {
			rows = scopes.of(leaf)
		}
		rows = union(rows, scopes.of(leaf))
	}
	for _, column := range write.Columns {
		before, confined := rows[column.Name]
		delete(rows, column.Name)
		if value, ok := column.Values[0].(*rel.Literal); ok && isValue(value) && len(column.Values) == 1 && (confined || column.Static) {
			rows[column.Name] = slices.Concat(before, []string{value.Value})
		}
	}
	return rows
}
