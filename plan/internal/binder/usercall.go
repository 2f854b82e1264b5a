package binder

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// This file binds the three kinds of call of a routine: as a value, as a table, and with CALL.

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
	if found.definitions[0].syntax.ForTriggers { // nothing computes NEW and OLD, so only the columns that the body names are read
		values = nil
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
	if len(table.More) > 0 || table.Ordinality || len(found.definitions) == 0 || found.definitions[0].syntax.Kind != ast.TableRoutine {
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

// tableParameter binds the name of a parameter that takes rows. It returns nil for any other name.
func (b *binder) tableParameter(t *ast.Table, from *qualifier) *scope {
	if b.site.routine == nil || t.Name.Database != "" {
		return nil
	}
	parameters := b.site.routine.Parameters
	at := slices.IndexFunc(parameters, func(p ast.RoutineParameter) bool { return p.IsTable && p.Name == t.Name.Name })
	if at < 0 {
		return nil
	}
	if f := b.site.frame; f != nil {
		passed := f.variables[parameters[at].Variable]
		if len(passed) == 0 || passed[0].rows == nil {
			return nil
		}
		def := b.assignedQuery(passed[0].rows)
		return b.referTo(&rel.CTERef{Span: t.Span, Def: def}, b.viewShapes[def], from)
	}
	// Where the routine is defined, nothing is passed.
	node := &rel.Values{Span: t.Span, Rows: [][]rel.Expr{nil}}
	result := &scope{node: node}
	add := func(name string, rest bool) {
		id := b.newColumn(name, nil, rest)
		node.Rows[0], node.Cols = append(node.Rows[0], null(t.Span)), append(node.Cols, id)
		result.cols = append(result.cols, b.columnFor(id, from))
	}
	for _, name := range columnNames(parameters[at].Columns) {
		add(name.Name, false)
	}
	if len(result.cols) == 0 {
		add(catalog.Rest, true)
	}
	return result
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
	found := callee{lost: !b.site.dialect.Routines.IsSystemProcedure(catalog.Written(st.Name).Short())}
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
		b.update(&ast.Update{Header: ast.Header{Span: target.Span}, From: sel.From, Set: []ast.Assignment{{Span: target.Span, Column: column, Value: value}}}, nil)
	}
}
