package binder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// This file defines routines and finds the one that a call means.

func (b *binder) createRoutine(st *ast.CreateRoutine) {
	home := b.site.namespace
	if st.InOwnDatabase {
		home.Database = cmp.Or(st.Name.Database, home.Database)
	}
	file := b.site.file
	routine := &catalog.Table{
		Name: catalog.RoutineName(b.qualify(st.Name, b.site), st.Kind), Kind: catalog.Declared, Temporary: st.Temporary,
		File: file.Name, Line: file.Line(st.Name.Start),
		Routine: &catalog.Routine{
			Load:    func() (*ast.CreateRoutine, *source.File) { return st, file },
			Ordinal: b.routines, Dialect: b.site.dialect.Name, Database: home.String(), Digest: b.fileDigest(),
		},
	}
	b.routines++
	if st.Temporary {
		routine.Name = catalog.RoutineName(st.Name.Name, st.Kind)
	}
	if !b.DeclareOnly {
		b.definitionBody(st, home)
	}
	earlier := cmp.Or(b.temporaries[routine.Name], b.local[routine.Name])
	if st.IfNotExists && earlier != nil {
		return
	}
	b.declare(routine, st.Name)
	if st.Kind.IsTrigger() || b.site.dialect.Routines.Overloads && !st.Temporary {
		if earlier == nil && b.Migration {
			earlier = b.Catalog.Lookup(routine.Name)
		}
		b.keepOverloads(routine, st, earlier)
	}
	// Any of a routine's definitions may be in force, and all of a table's triggers are.
	if (st.IfNotExists || st.Kind.IsTrigger()) && !b.DeclareOnly && b.Catalog.Lookup(routine.Name) != nil {
		delete(b.local, routine.Name)
	}
}

// keepOverloads lets the earlier definitions of a name count too, unless they have the same parameters, or are the same trigger. A call may mean any of them.
func (b *binder) keepOverloads(routine *catalog.Table, st *ast.CreateRoutine, earlier *catalog.Table) {
	if earlier == nil || earlier.Routine == nil {
		return
	}
	signature := func(syntax *ast.CreateRoutine, file *source.File) string {
		if syntax.Kind.IsTrigger() {
			return syntax.Trigger
		}
		text, _, _ := strings.Cut(file.Slice(rel.Span{Start: syntax.Name.End, End: max(syntax.Name.End, syntax.End)}), ")")
		return fold(strings.Join(strings.Fields(text), ""))
	}
	var others []*catalog.Table
	for _, other := range append([]*catalog.Table{earlier}, earlier.Others...) {
		if syntax, file := other.Routine.Load(); syntax != nil && signature(syntax, file) != signature(st, b.site.file) {
			alone := *other
			alone.Others = nil
			others = append(others, &alone)
		}
	}
	all := *routine
	all.Others = others
	b.local[routine.Name], b.declared[routine.Name].Earlier = &all, others
}

// definitionBody binds a body where it is written, with nothing passed to its parameters.
func (b *binder) definitionBody(st *ast.CreateRoutine, home catalog.Namespace) {
	outside := b.site
	b.site.namespace, b.site.routine = home, st
	if st.Block { // its statements follow
		for _, parameter := range st.Parameters {
			b.variables[parameter.Variable] = []*assignment{}
		}
		delete(b.variables, ast.Returned)
		b.goRoundLoops(st)
	} else if !st.External {
		result := st.Body[0].(*ast.Assign)
		if w := b.resultWrite(st.Span, rel.WriteQuery, b.query(result.Query, nil)); readsTables(w) {
			b.write(w)
		}
	}
	b.site = outside
}

// definition is one way in which a routine is defined.
type definition struct {
	table  *catalog.Table
	syntax *ast.CreateRoutine
	file   *source.File
}

// callee is what a call is known to run. Files have no order, so any of several definitions may be the one in force.
type callee struct {
	definitions []definition
	// opaque is true if one of them is written in another language, and lost if the text of one cannot be had.
	opaque, lost bool
}

func calleeOf(routine *catalog.Table) (found callee) {
	seen := map[string]bool{}
	for _, table := range append([]*catalog.Table{routine}, routine.Others...) {
		syntax, file := table.Routine.Load()
		switch {
		case syntax == nil:
			found.lost = true
		case syntax.External:
			found.opaque = true
		case len(routine.Others) == 0:
			found.definitions = []definition{{table: table, syntax: syntax, file: file}}
		case !seen[wordsOf(table, syntax, file)]:
			seen[wordsOf(table, syntax, file)] = true
			found.definitions = append(found.definitions, definition{table: table, syntax: syntax, file: file})
		}
	}
	return found
}

// wordsOf gives a text that two definitions share only if they mean the same.
func wordsOf(table *catalog.Table, syntax *ast.CreateRoutine, file *source.File) string {
	whole := syntax.Span
	for _, statement := range syntax.Body {
		whole = whole.Cover(statement.Range())
	}
	words := append(strings.Fields(file.Slice(whole)), table.Routine.Database)
	if strings.ContainsAny(file.Slice(whole), "${") { // variables may have other values in another file
		words = append(words, file.Name)
	}
	return strings.Join(words, " ")
}

func (b *binder) lastingRoutine(name catalog.Name, kind ast.RoutineKind) *catalog.Table {
	find := func(n catalog.Name) *catalog.Table { return b.lookup(catalog.RoutineName(b.names.Of(n), kind)) }
	table := find(b.site.namespace.Complete(name))
	if table == nil {
		table = alongPath(name, b.site.namespace, find)
	}
	if table == nil || table.Routine == nil {
		return nil
	}
	return table
}

// functionFor finds the definitions of a function that users have written, in the order in which
// engines look: a temporary one, the engine's own, a lasting one. It returns false for any other function.
func (b *binder) functionFor(x *ast.Call) (callee, bool) {
	if len(b.temporaries) > 0 && !b.site.inView {
		bare := strings.TrimPrefix(strings.TrimPrefix(x.Name, "system."), "session.")
		if routine := b.temporaries[catalog.RoutineName(bare, ast.ScalarRoutine)]; routine != nil && routine.Routine != nil {
			return calleeOf(routine), true
		}
	}
	if b.site.dialect.Routines.IsBuiltin(x.Name) {
		return callee{}, false
	}
	if routine := b.lastingRoutine(catalog.ParseName(x.Name), ast.ScalarRoutine); routine != nil {
		return calleeOf(routine), true
	}
	return callee{}, false
}

// noteUndefined deals with a call that has no definition. asTable is true if it stands where a table would.
func (b *binder) noteUndefined(c *rel.Call, asTable bool) {
	routines := &b.site.dialect.Routines
	if c.Def != function.Unknown || c.Rule != nil || c.Aggregate || routines.Unknown == dialect.NoUnknownCalls || routines.IsBuiltin(c.Name) {
		return
	}
	if routines.Unknown == dialect.AllUnknownCalls || asTable || strings.Contains(c.Name, ".") {
		b.unseenBody(c.Span, c.Name, "add its CREATE FUNCTION to the repository or, if it reads no table, describe it under functions in bloodline.yaml")
	} else {
		b.out.Undefined = append(b.out.Undefined, rel.UndefinedCall{Name: c.Name, InView: b.site.inView})
	}
}

// unseenBody leaves a gap for a call of a routine that may read or write any table.
func (b *binder) unseenBody(at rel.Span, name, help string) {
	b.out.Undefined = append(b.out.Undefined, rel.UndefinedCall{Name: name, IsRoutine: true, InView: b.site.inView})
	if b.site.inView { // the view's own statement has the gap
		return
	}
	message := fmt.Sprintf("no definition of %s is known, so neither is what this call reads and writes", name)
	if b.site.depth > 0 {
		at = b.out.Span
	}
	b.addGap(at, &rel.Gap{Message: message, AnyTable: true}, help)
}

// addGap notes a part of the statement that could not be analysed, whatever becomes of the rest.
func (b *binder) addGap(at rel.Span, gap *rel.Gap, help string) {
	if b.out.Gap == nil {
		b.out.Gap = &rel.Gap{Code: source.CodeDynamicSQL, Message: gap.Message}
		b.report(source.Warning, source.Diagnostic{Span: at, Code: source.CodeDynamicSQL, Message: gap.Message, Help: help})
	}
	all := b.out.Gap
	all.Tables, all.Targets, all.AnyTable = append(all.Tables, gap.Tables...), append(all.Targets, gap.Targets...), all.AnyTable || gap.AnyTable
}

// finishCalls adds the writes of the routines that the statement has called. If a part of one
// is not known, anything that the statement writes may have come from there.
func (b *binder) finishCalls() {
	for name, list := range b.setInPassing {
		b.addAssignments(name, list...)
	}
	b.out.CallsRoutines = b.invocations > 0
	own := b.out.Writes
	for _, step := range b.out.Steps {
		b.out.Writes = append(b.out.Writes, step.Writes...)
	}
	gap := b.out.Gap
	if _, failed := b.out.Syntax.(*ast.Failed); gap == nil || failed {
		return
	}
	for _, w := range own {
		if w.Target != nil {
			gap.Targets = append(gap.Targets, w.Target.Name)
		}
	}
	gap.Tables = slices.Compact(slices.Sorted(slices.Values(slices.Concat(gap.Tables, gap.Targets))))
	gap.Targets = slices.Compact(slices.Sorted(slices.Values(gap.Targets)))
}

// routineParameter binds a name, as x or f.x, of a parameter of the routine around it. It
// returns nil for any other name, and if a column is known to have it, since that comes first.
func (b *binder) routineParameter(name *ast.ColumnRef, e *env) rel.Expr {
	routine, parts := b.site.routine, name.Parts
	isParameter := func(part ast.Ident) bool {
		return slices.ContainsFunc(routine.Parameters, func(p ast.RoutineParameter) bool { return p.Variable == part.Name })
	}
	qualified := len(parts) > 1 && parts[0].Name == routine.Name.Name && isParameter(parts[1])
	if qualified {
		parts = parts[1:]
	}
	if !isParameter(parts[0]) {
		return nil
	}
	mayBeColumn := false
	for level := e; level != nil; level = level.parent {
		if len(level.scope.lookup(name.Parts, nil).cols) > 0 {
			return nil
		}
		mayBeColumn = mayBeColumn || !qualified && len(level.scope.open()) > 0
	}
	var value rel.Expr = &ast.Parameter{Span: name.Span, Name: parts[0].Name}
	if b.site.frame != nil {
		value = b.parameter(value.(*ast.Parameter))
	}
	value = b.fields(value, name.Span, parts[1:], e)
	if !mayBeColumn {
		return value
	}
	if column := b.resolve(name, e); column != nil {
		return &rel.OneOf{Span: name.Span, Choices: []rel.Expr{value, column}}
	}
	return value
}
