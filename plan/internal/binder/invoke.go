package binder

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// A call is bound by binding the routine's body in its place, as if every branch ran. Given
//
//	CREATE FUNCTION phone_of(who BIGINT) RETURNS TEXT BEGIN
//	  SELECT phone INTO found FROM users WHERE id = who;
//	  INSERT INTO asked VALUES (who);
//	  RETURN found;
//	END
//
// the plan of SELECT phone_of(buyer) FROM orders has the value (SELECT phone FROM users WHERE id = buyer).
// The INSERT becomes a step of the statement. Its plan stands apart, so there who is (SELECT buyer FROM orders).

// The limits turn runaway growth, as of routines that each call the next twice, into a quick diagnostic.
const (
	maxInvocations = 4_000
	maxCallSize    = 2_000_000 // expression nodes, with those of an argument counted at each use
)

// frame is one call of a routine.
type frame struct {
	definition
	// at is the outermost call. All that is bound in the frame is given that place.
	at        rel.Span
	variables map[string][]*assignment
	// evaluated holds a function's queries and its assignments to its own variables, which its value may or may not need.
	evaluated []*assignment
	// stepPlan is the plan of its steps. A function's stand apart from the query that calls it.
	stepPlan int
}

// neverSets reports whether a variable is a parameter that keeps the value which it is passed. The frame may be nil.
func (f *frame) neverSets(name string) bool {
	if f == nil || !slices.ContainsFunc(f.syntax.Parameters, func(p ast.RoutineParameter) bool { return p.Variable == name && !p.Out }) {
		return false
	}
	return !slices.ContainsFunc(f.syntax.Body, func(statement ast.Statement) bool {
		switch st := statement.(type) {
		case *ast.Assign:
			return slices.Contains(st.Names, name)
		case *ast.CallProcedure, *ast.Failed, *ast.Inert:
			return true
		}
		return false
	})
}

// called gives the routine whose body is being bound for a call, or nil.
func (s site) called() *catalog.Table {
	if s.frame == nil {
		return nil
	}
	return s.frame.table
}

// argument is what a call passes to one parameter.
type argument struct {
	// name is "" if it is passed by position.
	name   string
	syntax ast.Expr
	value  *assignment
}

// functionArguments binds the arguments of a call where it stands.
func (b *binder) functionArguments(x *ast.Call, e *env) (list []argument, values []rel.Expr) {
	for _, syntax := range x.Args {
		before := b.exprCount
		bound := b.value(syntax, e)
		if b.site.frame == nil {
			b.keepPlace(bound)
		}
		value := b.assignmentOf(b.standalone(syntax, e), 0)
		value.bound, value.plan, value.size = bound, b.plan, b.exprCount-before
		list, values = append(list, newArgument(syntax, value)), append(values, bound)
	}
	return list, values
}

func newArgument(syntax ast.Expr, value *assignment) argument {
	value.isArgument = true
	if named, ok := syntax.(*ast.NamedArgument); ok {
		return argument{name: named.Name, syntax: named.Value, value: value}
	}
	return argument{syntax: syntax, value: value}
}

// argumentFor finds the argument of the parameter at a position, or returns nil.
func argumentFor(args []argument, position int, parameter ast.RoutineParameter) *argument {
	for i := range args {
		if fold(args[i].name) == parameter.Name || args[i].name == "" && i == position {
			return &args[i]
		}
	}
	return nil
}

// invoke binds one definition's body. It returns nil for a routine that is calling itself for the second time.
func (b *binder) invoke(def definition, at rel.Span, args []argument) *frame {
	running := 0
	for _, caller := range b.running {
		if caller.table.Name == def.table.Name {
			running++
		}
	}
	if running > 1 {
		return nil
	}
	b.invocations++
	b.lookedOutside++
	if b.invocations > maxInvocations || b.site.depth >= maxViewDepth {
		b.fail(at, source.CodeLimit, fmt.Sprintf("the statement leads to more than %d calls of routines, or nests them more than %d deep", maxInvocations, maxViewDepth))
	}
	f := &frame{definition: def, at: at, variables: map[string][]*assignment{}, stepPlan: b.plan}
	if def.syntax.Kind != ast.Procedure {
		f.stepPlan = b.newPlan()
	}
	if b.site.frame != nil {
		f.at = b.site.frame.at
	}
	restore := b.enter(f)
	defer restore()
	for i, parameter := range def.syntax.Parameters {
		// Deeper calls of itself may pass its arguments on in any order, as may a call that does not fit.
		f.variables[parameter.Variable] = b.passedTo(parameter, i, args, running > 0 || len(args) > len(def.syntax.Parameters))
	}
	b.goRoundLoops(def.syntax)
	for _, statement := range def.syntax.Body {
		b.usedVariables = nil
		b.bodyStatement(f, statement)
	}
	return f
}

func (b *binder) passedTo(parameter ast.RoutineParameter, position int, args []argument, anyOrder bool) []*assignment {
	values := []*assignment{}
	own := argumentFor(args, position, parameter)
	for i := range args {
		if parameter.In && (anyOrder || own == &args[i]) {
			values = append(values, args[i].value)
		}
	}
	if own == nil && parameter.Default != nil {
		values = append(values, b.assignmentOf(selectValue(parameter.Default, nil, nil), 0))
	}
	return values
}

// enter makes a frame the site of what is bound, until restore is called.
func (b *binder) enter(f *frame) (restore func()) {
	outside, outer := b.site, b.reading
	b.site = site{
		file: f.file, dialect: dialect.Of(f.table.Routine.Dialect), namespace: catalog.ParseNamespace(f.table.Routine.Database),
		depth: outside.depth + 1, inView: outside.inView, routine: f.syntax, frame: f,
	}
	if f.syntax.Temporary || f.syntax.Block {
		b.site.temporaries = b.temporaries
	}
	b.reading, b.running = reading{}, append(b.running, f)
	return func() { b.site, b.reading, b.running = outside, outer, b.running[:len(b.running)-1] }
}

func (b *binder) bodyStatement(f *frame, statement ast.Statement) {
	isFunction := f.syntax.Kind != ast.Procedure
	switch st := statement.(type) {
	case *ast.Use:
		b.site.namespace = b.site.namespace.After(st, b.site.namespace)
	case *ast.Failed:
		gap := b.gap(st, b.site)
		gap.Message = fmt.Sprintf("in %s, which this calls: %s", catalog.Called(f.table), gap.Message)
		b.addGap(b.out.Span, gap, "")
	case *ast.CreateRoutine:
		b.unseenBody(f.at, st.Name.Name, "")
	case *ast.QueryStatement:
		if isFunction {
			b.evaluate(f, &ast.Assign{Query: st.Query})
		} else {
			b.step(f, st)
		}
	case *ast.Assign:
		if isFunction && !slices.ContainsFunc(st.Names, b.outlivesCall) {
			b.evaluate(f, st)
		} else {
			b.step(f, st)
		}
	default:
		b.step(f, st)
	}
}

// evaluate binds a function's own assignment within the plan of its caller.
func (b *binder) evaluate(f *frame, st *ast.Assign) {
	before := b.lookedOutside
	def := b.variableQuery(st.Query)
	if !slices.Contains(st.Names, ast.Returned) && !slices.Contains(st.Names, ast.Tested) {
		f.evaluated = append(f.evaluated, b.assignmentOf(st.Query, anyPosition))
	}
	put(&b.assigned, boundQuery{query: st.Query, frame: f, plan: b.plan}, def)
	if len(b.usedVariables) > 0 || slices.Contains(st.Names, ast.Returned) || b.lookedOutside > before {
		b.remember(st)
	}
}

// step binds a statement of a body as one of its own.
func (b *binder) step(f *frame, statement ast.Statement) {
	caller, plan, declared, inserting, inserted := *b.out, b.plan, b.declared, b.inserting, b.inserted
	// The routine's own file declares what it creates.
	b.plan, b.declared, b.inserting, b.inserted, b.out.Writes = f.stepPlan, map[string]*catalog.Declaration{}, false, nil, nil
	defer func() { b.plan, b.declared, b.inserting, b.inserted = plan, declared, inserting, inserted }()
	b.statement(statement)
	step := &rel.Statement{
		Span: statement.Range(), Syntax: statement, File: f.file, Dialect: b.site.dialect.Name, Namespace: b.site.namespace, Writes: b.out.Writes,
	}
	b.out.Writes, b.out.Storage, b.out.Renames, b.out.Empties = caller.Writes, caller.Storage, caller.Renames, caller.Empties
	if b.replaying {
		return
	}
	for _, w := range step.Writes {
		b.moveWrite(w, f.at)
	}
	b.out.Steps = append(b.out.Steps, step)
}

// routineCall binds the call of a function that users have written. It returns nil for any other call.
func (b *binder) routineCall(x *ast.Call, e *env) rel.Expr {
	found, ok := b.functionFor(x)
	if !ok {
		return nil
	}
	if found.lost {
		b.unseenBody(x.Span, x.Name, "scan again")
	}
	if len(found.definitions) == 0 {
		return b.builtinCall(x, e)
	}
	start, steps := b.exprCount, len(b.out.Steps)
	args, values := b.functionArguments(x, e)
	var results, tests, others []rel.Expr
	for _, def := range found.definitions {
		f := b.invoke(def, x.Span, args)
		if f == nil {
			results = append(results, rel.NewCall(x.Span, function.Unknown, values...))
			continue
		}
		results, tests = append(results, b.valuesOf(f, ast.Returned)...), append(tests, b.valuesOf(f, ast.Tested)...)
		for _, a := range f.evaluated {
			others = append(others, b.valueOf(a, f.at))
		}
	}
	if found.opaque {
		results = append(results, rel.NewCall(x.Span, function.Unknown, values...))
	}
	if b.exprCount-start > maxCallSize {
		b.fail(x.Span, source.CodeLimit, fmt.Sprintf("with its functions written out, this call has more than %d parts", maxCallSize))
	}
	result := branches(x.Span, results)
	if len(found.definitions) > 1 {
		result = &rel.OneOf{Span: x.Span, Choices: results}
	}
	if len(b.out.Steps) > steps { // all that it reads may leave a trace, whether or not its value is used
		read := row(x.Span, slices.Concat(values, tests, others))
		others = []rel.Expr{b.noteCall(rel.NewCall(x.Span, function.SetVariable, read))}
	}
	return rel.NewRoutineCall(x.Span, x.Name, result, row(x.Span, tests), row(x.Span, others), values)
}

func (b *binder) valuesOf(f *frame, variable string) (values []rel.Expr) {
	for _, a := range f.variables[variable] {
		values = append(values, b.valueOf(a, f.at))
	}
	return values
}

func branches(at rel.Span, values []rel.Expr) rel.Expr {
	if len(values) == 1 {
		return values[0]
	}
	return rel.NewCall(at, function.Branches, values...)
}

func row(at rel.Span, values []rel.Expr) rel.Expr { return operation(at, ast.OpRow, values...) }

// routineTable joins input to the rows of a table function that users have written. It returns nil for any other function.
func (b *binder) routineTable(input *scope, table *ast.TableFunction, outer *env) *scope {
	x := table.Call
	found, _ := b.functionFor(x)
	if len(found.definitions) == 0 || found.definitions[0].syntax.Kind != ast.TableRoutine {
		return nil
	}
	if len(found.definitions) > 1 || found.opaque || found.lost {
		b.unseenBody(x.Span, x.Name, "it is defined in several ways; keep one, or list their files under migrations")
	}
	args, values := b.functionArguments(x, outer.enter(input))
	f := b.invoke(found.definitions[0], x.Span, args)
	if f == nil || len(f.variables[ast.Returned]) == 0 {
		return nil
	}
	def := b.assignedQuery(f.variables[ast.Returned][0])
	names := columnNames(f.syntax.Columns)
	for i := range names {
		names[i].Span = x.Span
	}
	alias := table.Alias
	alias.Name.Name = cmp.Or(alias.Name.Name, catalog.ParseName(x.Name).Table)
	rows := b.referTo(&rel.CTERef{Span: x.Span, Def: def}, b.viewShapes[def], nil)
	rows = b.aliased(b.renamed(rows, names), alias)
	if _, alone := input.node.(*rel.Values); alone && len(input.cols) == 0 && !slices.ContainsFunc(values, isComputed) {
		return rows
	}
	// The arguments are evaluated whether or not the body reads them.
	passed := &rel.Project{Span: x.Span, Input: input.node, Extends: true, Items: []rel.Projection{b.define("", row(x.Span, values))}}
	join := &rel.Join{Span: x.Span, Kind: ast.Cross, Left: passed, Right: rows.node, Lateral: true}
	return &scope{node: join, cols: slices.Concat(input.cols, rows.cols)}
}

func isComputed(e rel.Expr) bool {
	_, constant := e.(*rel.Literal)
	return !constant
}

func (b *binder) callProcedure(st *ast.CallProcedure) {
	var args []argument
	for _, syntax := range st.Args {
		query := selectValue(syntax, nil, nil)
		w := b.resultWrite(st.Span, rel.WriteQuery, b.query(query, nil))
		if _, isVariable := syntax.(*ast.Parameter); !isVariable && readsTables(w) {
			b.write(w)
		}
		args = append(args, newArgument(syntax, b.assignmentOf(query, 0)))
	}
	found := callee{lost: true}
	if routine := b.lastingRoutine(catalog.Written(st.Name), ast.Procedure); routine != nil {
		found = calleeOf(routine)
	}
	if found.lost || found.opaque {
		b.unseenBody(st.Span, st.Name.Name, "add its CREATE PROCEDURE to the repository")
		for _, arg := range args {
			b.giveBack(arg.syntax, []*assignment{{}})
		}
	}
	for _, def := range found.definitions {
		f := b.invoke(def, st.Span, args)
		for i, parameter := range def.syntax.Parameters {
			if arg := argumentFor(args, i, parameter); f != nil && arg != nil && parameter.Out {
				b.giveBack(arg.syntax, f.variables[parameter.Variable])
			}
		}
	}
}

// giveBack puts the values of an OUT parameter in its argument: a variable, or a column of a trigger's new row.
func (b *binder) giveBack(target ast.Expr, values []*assignment) {
	switch target := target.(type) {
	case *ast.Parameter:
		b.addAssignments(target.Name, values...)
	case *ast.ColumnRef:
		b.addAssignments(target.Parts[len(target.Parts)-1].Name, values...)
	case *ast.Subquery:
		sel, _ := target.Query.Body.(*ast.Select)
		if sel == nil || sel.Span != target.Span || len(values) == 0 || values[0].query == nil {
			return
		}
		column, _ := sel.Items[0].Expr.(*ast.ColumnRef)
		value := &ast.Parameter{Span: target.Span, Name: fmt.Sprint("out ", target.Start)}
		b.addAssignments(value.Name, values...)
		b.update(&ast.Update{Header: ast.Header{Span: target.Span}, From: sel.From, Set: []ast.Assignment{{Span: target.Span, Column: column, Value: value}}})
	}
}
