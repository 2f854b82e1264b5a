package rowflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/loss"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlgen"
)

// Write is one write, with the statement and the file that hold it.
type Write struct {
	*rel.Write
	Statement *rel.Statement
	File      *source.File
}

// TargetName is the table written, or "".
func (w Write) TargetName() string {
	if w.Target == nil {
		return ""
	}
	return w.Target.Name
}

// Supply says where the rows of a table come from.
type Supply struct {
	// Writes are computed, and their rows taken as the table's.
	Writes []Write
	// Stored may be nil if there are Writes. Its partitions that they overwrite are left out.
	Stored *Table
	// Traced is true if rows are followed back through the Writes. Otherwise the table is a Source.
	Traced bool
}

// Options say how to build a flow.
type Options struct {
	Engine sqlgen.Engine
	// Exact is that of sqlgen.Translator. It is for a flow that is run in a Memory.
	Exact bool
	// Supply is asked about each table that a write reads.
	Supply func(reader Write, table *catalog.Table) (Supply, error)
	// WholeTables keeps the rows of other runs' partitions in the Sources; a Step then drops them.
	WholeTables bool
}

// Flow is the queries that compute some writes.
type Flow struct {
	Program *sqlgen.Program
	// Sources are in the order in which they are read.
	Sources []*Source
	// Steps are in order of ID.
	Steps  []*Step
	Faults []Fault
	// Deferred holds why some values cannot be worked out. A query that needs one is refused.
	Deferred []*Error
	// Fields are the output's columns, in the relation that Output returns.
	Fields []Field

	options Options
	engine  sqlgen.Engine
	ops     []*op
	root    *op
	// computed holds the results of the upstream writes.
	computed map[*rel.Write]result
	// weights is set by Settle; see condense.
	weights map[*op][]string
}

// result is rows with named columns.
type result struct {
	*op
	fields []Field
}

// Build translates writes to one table, whose rows together are the output.
func Build(options Options, writes ...Write) (f *Flow, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			refused, ok := failure.(*Error)
			if !ok {
				panic(failure)
			}
			f, err = nil, refused
		}
	}()
	f = &Flow{Program: sqlgen.NewProgram(options.Engine), options: options, engine: options.Engine, computed: map[*rel.Write]result{}}
	l := f.newLowerer(writes[0])
	defer l.locateRefusal()
	var results []result
	for _, w := range writes {
		results = append(results, f.compute(w))
	}
	output := l.unite(results)
	f.root, f.Fields = output.op, output.fields
	reached := f.reached()
	f.Sources = slices.DeleteFunc(f.Sources, func(s *Source) bool { return !reached[s.op] })
	return f, nil
}

// Output is the relation of the rows that are written.
func (f *Flow) Output() *sqlgen.Relation { return f.root.rel }

// ReadsWholeTables reports whether every Source has all the rows of a stored table.
func (f *Flow) ReadsWholeTables() bool {
	return !slices.ContainsFunc(f.ops, func(o *op) bool { return o.readAside || o.source != nil && !o.source.whole })
}

func (f *Flow) reached() map[*op]bool {
	reached := map[*op]bool{f.root: true}
	for _, o := range slices.Backward(f.ops) {
		for _, input := range o.inputs {
			reached[input] = reached[input] || reached[o]
		}
	}
	return reached
}

// compute translates a write, or copies its translation.
func (f *Flow) compute(w Write) result {
	l := f.newLowerer(w)
	defer l.locateRefusal()
	if done, ok := f.computed[w.Write]; ok {
		return l.copy(done)
	}
	_, upsert := w.Input.(*rel.Join)
	switch {
	case w.Kind == rel.WriteUpdate || w.Kind == rel.WriteDelete || w.Kind == rel.WriteMerge || w.Input == nil:
		sqlgen.Refuse(w.Span, "the rows of %s cannot be followed: only queries, INSERT and CREATE ... AS can", strings.ToUpper(string(w.Kind)))
	case upsert && w.Kind == rel.WriteInsert:
		sqlgen.Refuse(w.Span, "the rows of an INSERT that replaces rows cannot be followed")
	}
	exprs, hints := make([]rel.Expr, len(w.Columns)), make([]string, len(w.Columns))
	for i, column := range w.Columns {
		exprs[i], hints[i] = column.Values[0], column.Name
	}
	r := l.lower(w.Input)
	values := l.columns(&r, hints, l.translate(&r, exprs...))
	done := result{op: r.op}
	for i, v := range values {
		done.fields = append(done.fields, Field{Name: hints[i], Value: v, Raw: v})
	}
	f.computed[w.Write] = done
	return done
}

// lowerer translates one write.
type lowerer struct {
	*Flow
	write   Write
	clauses *loss.Clauses
	// file holds the spans in hand: inside a view it is the view's.
	file       *source.File
	translator sqlgen.Translator
	// env gives the column that holds each id, and absent says why an id has none, in pieces that are joined only if it is read.
	env    map[rel.ColID]sqlgen.Value
	absent map[rel.ColID][]string
	// shared holds the CTEs that have been translated.
	shared map[*rel.CTE]result
	// scopes and commaJoins hold the conditions that filters hand down.
	scopes       map[*rel.TableScan][]rel.Expr
	commaJoins   map[*rel.Join][]rel.Expr
	earlyFilters map[rel.Node][]rel.Expr
	// leftOut holds the expressions that have been deferred.
	leftOut []rel.Expr
	// named caches columnsRead.
	named map[rel.ColID]bool
	// domain is set inside a correlated subquery.
	domain *domain
	branch int
}

func (f *Flow) newLowerer(w Write) *lowerer {
	l := &lowerer{
		Flow: f, write: w, clauses: loss.NewClauses(w.Statement, w.Write), file: w.File,
		env: map[rel.ColID]sqlgen.Value{}, absent: map[rel.ColID][]string{}, shared: map[*rel.CTE]result{},
		scopes: map[*rel.TableScan][]rel.Expr{}, commaJoins: map[*rel.Join][]rel.Expr{}, earlyFilters: map[rel.Node][]rel.Expr{},
	}
	l.translator = sqlgen.Translator{Engine: f.engine, Exact: f.options.Exact, Dialect: w.Statement.Dialect, Column: func(ref *rel.ColumnRef) sqlgen.Value {
		return l.value(ref.ID, ref.Span)
	}}
	return l
}

// locateRefusal is deferred. It adds the present file to a refusal that is unwinding the stack.
func (l *lowerer) locateRefusal() {
	switch failure := recover().(type) {
	case nil:
	case *sqlgen.Refusal:
		panic(&Error{File: cmp.Or(failure.File, l.file), Span: cmp.Or(failure.At, l.write.Span), What: failure.What})
	default:
		panic(failure)
	}
}

func (l *lowerer) value(id rel.ColID, at source.Span) sqlgen.Value {
	v, ok := l.env[id]
	if !ok {
		sqlgen.Refuse(at, "%s", cmp.Or(strings.Join(l.absent[id], ""), "the column "+l.name(id)+" cannot be read from here"))
	}
	return v
}

func (l *lowerer) values(ids []rel.ColID, at source.Span) []sqlgen.Value {
	values := make([]sqlgen.Value, len(ids))
	for i, id := range ids {
		values[i] = l.value(id, at)
	}
	return values
}

func (l *lowerer) name(id rel.ColID) string { return l.write.Statement.Columns[id].Name }

func (l *lowerer) names(ids []rel.ColID) []string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = l.name(id)
	}
	return names
}

func (l *lowerer) bind(ids []rel.ColID, values []sqlgen.Value) {
	for i, id := range ids {
		l.env[id] = values[i]
	}
}

// deepest is how many operators SQLite is given to merge into one query.
const deepest = 16

// add records an operator, whose inputs exist already.
func (f *Flow) add(o *op) *op {
	for _, input := range o.inputs {
		if o.kind == opMap || o.kind == opWindow || o.kind == opUnion {
			o.ways += max(1, input.ways)
		}
		if o.key.SQL == input.key.SQL || o.kind == opGroup || o.kind == opUnion {
			o.pairings = max(o.pairings, input.pairings)
		}
		o.correlated = o.correlated || input.correlated
		if !input.rel.Stored {
			o.depth = max(o.depth, input.depth+1)
		}
	}
	o.rel.Stored = o.rel.Stored || o.depth >= deepest
	f.ops = append(f.ops, o)
	return o
}

// text quotes the statement, on one line.
func (l *lowerer) text(at source.Span) string {
	const longest = 100
	text := []rune(strings.Join(strings.Fields(l.file.Slice(at)), " "))
	if len(text) > longest {
		return string(text[:longest-1]) + "…"
	}
	return string(text)
}

func (l *lowerer) conjunction(list []rel.Expr) string {
	texts := make([]string, len(list))
	for i, e := range list {
		texts[i] = l.text(e.Range())
		if op, ok := e.(*rel.Operation); ok && op.Op == ast.OpOr && len(list) > 1 {
			texts[i] = "(" + texts[i] + ")"
		}
	}
	return strings.Join(texts, " AND ")
}

func (l *lowerer) step(kind loss.Kind, cause loss.Cause, at source.Span, reason string) *Step {
	s := &Step{ID: len(l.Steps) + 1, Kind: kind, Cause: cause, File: l.file, Span: at, Write: l.write, Reason: reason}
	if s.Code() >= Used {
		sqlgen.Refuse(at, "there are too many steps")
	}
	l.Steps = append(l.Steps, s)
	return s
}

// keyedBy makes a step name its rows by the first few of some values.
func (l *lowerer) keyedBy(s *Step, names []string, values []sqlgen.Value) *Step {
	const most = 4
	var parts []string
	for i, v := range values {
		if len(s.KeyNames) < most && v.Type.Kind < sqlgen.Array && v.Type.Kind != sqlgen.Null && !slices.Contains(s.KeyNames, names[i]) {
			s.KeyNames, parts = append(s.KeyNames, names[i]), append(parts, "', '", "coalesce("+l.engine.Show(v)+", 'NULL')")
			s.keyValues = append(s.keyValues, v)
		}
	}
	if len(parts) > 0 {
		s.key = l.engine.Concat(parts[1:]...)
	}
	return s
}

// keyedByColumns names a step's rows by those of the given columns that some expressions read.
func (l *lowerer) keyedByColumns(s *Step, exprs []rel.Expr, among []rel.ColID) *Step {
	var ids []rel.ColID
	for _, e := range exprs {
		for _, id := range columnsIn(e) {
			if slices.Contains(among, id) {
				ids = append(ids, id)
			}
		}
	}
	return l.keyedBy(s, l.names(ids), l.values(ids, s.Span))
}
