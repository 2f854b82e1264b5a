package binder

import (
	"fmt"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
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
		if b.exprCount-before > maxArgumentSize {
			bound, b.exprCount = b.condensed(bound, before)
		}
		if b.site.frame == nil {
			b.keepPlace(bound)
		}
		value := b.assignmentOf(b.standalone(syntax, e), 0)
		value.bound, value.plan, value.size = bound, b.plan, b.exprCount-before
		passed := newArgument(syntax, value)
		if query, ok := passed.syntax.(*ast.Subquery); ok {
			value.rows = b.assignmentOf(query.Query, 0)
		}
		list, values = append(list, passed), append(values, bound)
	}
	return list, values
}

// maxArgumentSize is the largest argument that is written out in full at each use of its parameter.
const maxArgumentSize = 5_000

// condensed stands for a value as some function of all that it reads, so that calls within calls do not multiply its size.
// It also gives the count of expression nodes with it, from the count before the value was bound.
func (b *binder) condensed(value rel.Expr, before int) (rel.Expr, int) {
	var inputs []rel.Expr
	seen := map[rel.Expr]bool{}
	var visit func(rel.Expr)
	visit = func(e rel.Expr) {
		if seen[e] {
			return
		}
		seen[e] = true
		switch e.(type) {
		case *rel.Call, *rel.Operation, *rel.Case, *rel.Cast, *rel.Interval, *rel.Literal:
			rel.EachOperand(e, visit)
		default:
			inputs = append(inputs, e)
		}
	}
	visit(value)
	count := before + 1
	for _, input := range inputs {
		rel.Contains(input, func(rel.Expr) bool { count++; return count > maxCallSize })
	}
	return &rel.Operation{Span: value.Range(), Op: ast.OtherOp("computed"), Args: inputs}, count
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
	isFunction := f.syntax.Kind.IsFunction()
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
	keepReadsOnly(step)
	for _, w := range step.Writes {
		b.moveWrite(w, f.at)
	}
	b.out.Steps = append(b.out.Steps, step)
}
