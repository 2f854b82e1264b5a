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
	// Kinds are those of policy.KindsOfWrite that a write needs.
	Kinds []policy.Action
	// Columns has catalog.Rest for a star over unknown columns.
	Columns map[string]Use
	// Rows holds for every read, or every write, of the table.
	Rows policy.Scope
	// Collated are the columns of Rows that are compared under a collation which is not known, and may ignore letter case.
	Collated []string
	// Whole is true for a write that removes rows or changes the table itself, and so bears on every column.
	Whole bool
	View  bool
	// System is true for an engine's own table that holds values of others. A wildcard for databases does not grant it.
	System bool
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
	bind       screen.Binder
	enters     func(*catalog.Table) bool
	needs      map[needKey]*Need
	unverified []source.Diagnostic
	storage    []source.Diagnostic
	// temporaries are the names of the temporary objects that the script has made and not dropped.
	temporaries map[string]bool
	// read holds the needs of the tables that the present statement has read so far.
	read map[string]*Need
}

// Of finds the needs of a script. A view counts as a table, unless enters, which may be nil, picks it.
func Of(script *rel.Script, bind screen.Binder, enters func(view *catalog.Table) bool) Needs {
	c := &collector{script: script, bind: bind, enters: enters, needs: map[needKey]*Need{}, temporaries: map[string]bool{}}
	c.collect()
	return Needs{Unverified: source.Sort(c.unverified), Storage: c.storage, Tables: slices.SortedFunc(maps.Values(c.needs), func(a, b *Need) int {
		return cmp.Or(cmp.Compare(a.Table, b.Table), cmp.Compare(a.Action, b.Action))
	})}
}

func (c *collector) collect() {
	c.unverified = screen.Faults(c.script)
	for _, st := range c.script.Statements {
		unverified := len(c.unverified)
		c.routines(st)
		c.definitions(st)
		if len(c.unverified) == unverified && screen.ReachesStorage(c.script.File, st) {
			c.storage = append(c.storage, c.warning(st.Span, screen.CodeUnverifiable,
				"this names files or a connection, which no grant covers and which could be those of any table"))
		}
		if at, ok := screen.Explained(c.script.File, st); ok {
			c.include(st, c.bind(c.script.File.Slice(at), st.Namespace.String()))
		}
		if query := screen.Inspected(c.script.File, st, c.bind); query != nil {
			c.include(st, query)
		}
		c.statement(st)
	}
}

// include adds the needs of a script that shows as much as a statement does.
func (c *collector) include(st *rel.Statement, script *rel.Script) {
	inner := &collector{script: script, bind: c.bind, enters: c.enters, needs: c.needs, temporaries: map[string]bool{}}
	inner.collect()
	for _, d := range slices.Concat(inner.unverified, inner.storage) {
		c.cannotVerify(st.Span, d.Code, d.Message)
	}
}

func (c *collector) warning(at rel.Span, code, message string) source.Diagnostic {
	return c.script.File.Locate(source.Diagnostic{Span: at, Severity: source.Warning, Code: code, Message: message})
}

// addWrite notes one more write, of some kinds.
func (c *collector) addWrite(table string, rows policy.Scope, kinds ...policy.Action) *Need {
	need := c.add(table, policy.Write, rows)
	need.Kinds = slices.Compact(slices.Sorted(slices.Values(slices.Concat(need.Kinds, kinds))))
	return need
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
	c.read = map[string]*Need{}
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
		c.addEffects(st, write, walker, &reading)
		c.reads(write, reading, scopes)
		c.target(st.Issuer(write), write, reading, scopes)
	}
	c.addFileNames(st)
	for _, cascade := range st.Cascades {
		need := c.addWrite(cascade.Table, nil, policy.Update)
		need.Whole = need.Whole || cascade.Columns == nil
		for _, column := range cascade.Columns {
			need.Columns[column] |= Other
		}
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

func isTriggerRow(leaf rel.Node) bool {
	scan, ok := leaf.(*rel.TableScan)
	return ok && scan.Syntax != nil && scan.Syntax.TriggerRow
}

func (c *collector) reads(write *rel.Write, reading origin.Reading, scopes *scoper) {
	needs := map[rel.Node]*Need{}
	read := func(leaf rel.Node) *Need {
		if needs[leaf] == nil && isTriggerRow(leaf) { // those are among the rows that the statement has picked
			needs[leaf] = c.read[tableOf(leaf).Name]
		}
		if needs[leaf] == nil {
			needs[leaf] = c.add(tableOf(leaf).Name, policy.Read, scopes.of(leaf))
			needs[leaf].View, needs[leaf].System = tableOf(leaf).View != nil, screen.HoldsOthersValues(tableOf(leaf), scopes.statement.Dialect)
			needs[leaf].Collated = append(needs[leaf].Collated, scopes.loosely(leaf)...)
			c.read[tableOf(leaf).Name] = needs[leaf]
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
		if !tableOf(leaf).Temporary && !isTriggerRow(leaf) && (len(changed) != 1 || changed[0] != leaf) {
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
	need := c.addWrite(write.Target.Name, writtenRows(write, changedLeaves(write, reading), scopes), kindOf(st, write))
	for _, column := range write.Columns {
		need.Columns[column.Name] |= Other
	}
	merge, _ := st.Syntax.(*ast.Merge)
	deletes := merge != nil && slices.ContainsFunc(merge.Clauses, func(c ast.MergeClause) bool { return c.Action == ast.MergeDelete })
	need.Whole = need.Whole || write.Overwrite || replacesRows(st) || deletes || len(write.Columns) == 0
}

func kindOf(st *rel.Statement, write *rel.Write) policy.Action {
	_, renames := st.Syntax.(*ast.AlterTable)
	if renames || write.Kind == rel.WriteCreate || write.Kind == rel.WriteView || write.Kind == rel.WriteGenerated {
		return policy.Create
	}
	return policy.Update
}

// replacesRows reports whether an insert removes whole rows that are in its way.
func replacesRows(st *rel.Statement) bool {
	insert, ok := st.Syntax.(*ast.Insert)
	return ok && (insert.Arms[0].Replaces || insert.Arms[0].ReplaceWhere != nil)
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
