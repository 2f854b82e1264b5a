package binder

import (
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// assignment is a query that gave a variable its value. It is bound again in each plan that reads the variable.
type assignment struct {
	// query is nil for a value that is not known, as one from a procedure without a definition.
	query *ast.Query
	// position is the column of the query, or anyPosition.
	position int
	site     site
	// earlier holds the assignments, as they then stood, of the variables that it reads.
	earlier map[string][]*assignment
	// inPassing is true for @name := value, whose query is made up.
	inPassing bool
	// isArgument is true if it is what a call passes.
	isArgument bool
	// bound is an argument as it stands in the plan of its call, and size counts its nodes.
	bound      rel.Expr
	plan, size int
	// rows is the whole of an argument that is a query, for a parameter that is a table.
	rows *assignment
}

const anyPosition = -1

// boundQuery identifies a variable's query within one plan.
type boundQuery struct {
	// A function's own assignments are known by their query and frame, and all others by their address.
	query      *ast.Query
	frame      *frame
	assignment *assignment
	plan       int
}

// reading is the state of binding one query, which that of another must not see.
type reading struct {
	// assigning is the earlier assignment that is being bound, if any.
	assigning *assignment
	// usedVariables are the filled variables that have been read.
	usedVariables map[string][]*assignment
	// rowsFrom and rowsWhere give the rows that the present expression is computed on.
	rowsFrom  ast.Relation
	rowsWhere ast.Expr
	// selected is the select list whose aliases the present FROM and WHERE may read, or nil.
	selected []ast.SelectItem
	// lookedOutside counts the tables that have been named, and the routines that have been called.
	lookedOutside int
}

func (b *binder) assignmentOf(query *ast.Query, position int) *assignment {
	return &assignment{query: query, position: position, site: b.site, earlier: maps.Clone(b.usedVariables)}
}

func readsTables(w *rel.Write) (found bool) {
	rel.Walk(w, func(n rel.Node) {
		_, isScan := n.(*rel.TableScan)
		found = found || isScan
	})
	return found
}

// assign binds a statement that fills variables, and remembers it for the
// statements that read them. Which branch of a routine ran is not known, so
// each assignment so far may be the one that holds.
func (b *binder) assign(st *ast.Assign) {
	before := b.lookedOutside
	w := b.resultWrite(st.Span, rel.WriteQuery, b.query(st.Query, nil))
	for _, name := range st.Names {
		b.addAssignments(name) // declared, with no query behind it
	}
	looksOutside, usesVariables := b.lookedOutside > before, len(b.usedVariables) > 0
	// Within a call, what a variable was filled from is among the steps already.
	if (looksOutside || usesVariables && b.site.frame == nil) && readsTables(w) {
		b.write(w)
	}
	// Outside any routine a date is remembered for the filters that it bounds, and so is whatever then replaces it.
	isRemembered := func(name string) bool { return len(b.variables[name]) > 0 }
	if looksOutside || usesVariables || b.site.frame == nil && (tellsTime(w) || b.site.dialect.Grammar.Scripting && !isNull(st.Query) || slices.ContainsFunc(st.Names, isRemembered)) {
		b.remember(st)
	}
}

// isNull reports whether a query is the NULL that a variable is declared with.
func isNull(query *ast.Query) bool {
	block, ok := query.Body.(*ast.Select)
	if !ok || len(block.Items) == 0 {
		return false
	}
	literal, ok := block.Items[0].Expr.(*ast.Literal)
	return ok && literal.Kind == ast.Null
}

func tellsTime(w *rel.Write) (found bool) {
	isTime := func(e rel.Expr) bool {
		call, isCall := e.(*rel.Call)
		template, isTemplate := e.(*rel.Template)
		return isCall && call.Clock() != 0 || isTemplate && slices.ContainsFunc(template.Parts, func(part ast.TemplatePart) bool { return part.RunDate != nil })
	}
	rel.Walk(w, func(n rel.Node) {
		rel.EachExpr(n, func(e rel.Expr) { found = found || rel.Contains(e, isTime) })
	})
	return found
}

func (b *binder) remember(st *ast.Assign) {
	for i, name := range st.Names {
		if strings.HasPrefix(name, ast.LoopRow) || name == ast.Returned && b.site.dialect.Binding.WholeRows { // a row of several columns is one value
			i = anyPosition
		}
		b.addAssignments(name, b.assignmentOf(st.Query, i))
	}
}

// outlivesCall reports whether a variable may be the connection's, and not only the present routine's.
func (b *binder) outlivesCall(name string) bool {
	if strings.HasPrefix(name, "@") {
		return true
	}
	return name != ast.Returned && name != ast.Tested && b.site.dialect.Binding.BareVariables && b.variables[name] != nil
}

func (b *binder) addAssignments(name string, list ...*assignment) {
	add := func(variables map[string][]*assignment) {
		variables[name] = append(append([]*assignment{}, variables[name]...), list...)
	}
	f := b.site.frame
	if f != nil && !strings.HasPrefix(name, "@") {
		add(f.variables)
	}
	if f == nil || b.outlivesCall(name) && !b.replaying {
		add(b.variables)
	}
}

// assignmentsOf returns nil for a name that is no variable.
func (b *binder) assignmentsOf(name string) []*assignment {
	f := b.site.frame
	if f == nil {
		return b.variables[name]
	}
	if f.variables[name] == nil && b.outlivesCall(name) {
		return b.variables[name]
	}
	return f.variables[name]
}

// setVariable binds @name := value, and remembers it for later statements.
func (b *binder) setVariable(x *ast.SetVariable, e *env) rel.Expr {
	value := b.expr(x.Value, e)
	holdsData := rel.Contains(value, func(part rel.Expr) bool {
		switch part.(type) {
		case *rel.ColumnRef, *rel.Member, *rel.Subquery:
			return true
		}
		return false
	})
	if holdsData && !b.replaying {
		a := b.assignmentOf(b.standalone(x.Value, e), 0)
		a.inPassing = true
		put(&b.setInPassing, x.Name, append(b.setInPassing[x.Name], a))
	}
	return b.noteCall(rel.NewCall(x.Span, function.SetVariable, value))
}

// standalone makes a query that gives the values which an expression takes where it stands.
func (b *binder) standalone(x ast.Expr, e *env) *ast.Query {
	query := selectValue(x, b.rowsFrom, b.rowsWhere)
	for s := e.ctes; s != nil; s = s.parent {
		with := &ast.With{CTEs: make([]*ast.CTE, s.visible)}
		for _, entry := range s.entries {
			if entry.position < s.visible {
				with.CTEs[entry.position], with.Recursive = entry.syntax, entry.recursive
			}
		}
		query = &ast.Query{Span: query.Span, With: with, Body: query}
	}
	return query
}

func selectValue(x ast.Expr, from ast.Relation, where ast.Expr) *ast.Query {
	at := x.Range()
	item := ast.SelectItem{Span: at, Expr: x, Aliases: []ast.Ident{{Span: at, Name: "value"}}}
	return &ast.Query{Span: at, Body: &ast.Select{Span: at, Items: []ast.SelectItem{item}, From: from, Where: where}}
}

// sessionVariable binds a name that Spark's DECLARE has made, as v or session.v, or returns nil.
func (b *binder) sessionVariable(name *ast.ColumnRef, e *env) rel.Expr {
	parts := name.Parts
	for _, qualifier := range []string{"system", "session"} {
		if len(parts) > 1 && parts[0].Name == qualifier {
			parts = parts[1:]
		}
	}
	if rules := &b.site.dialect.Binding; !rules.BareVariables && !rules.BareParameters {
		return nil
	}
	if b.assignmentsOf(parts[0].Name) == nil {
		return b.loopColumn(name, e)
	}
	return b.fields(b.parameter(&ast.Parameter{Span: name.Span, Name: parts[0].Name}), name.Span, parts[1:], e)
}

// readVariable gives the assignments that a variable may hold where it is read.
func (b *binder) readVariable(name string) []*assignment {
	if b.assigning != nil && !b.assigning.seesAll() {
		return b.assigning.earlier[name]
	}
	assignments := b.assignmentsOf(name)
	if len(assignments) > 0 {
		put(&b.usedVariables, name, assignments)
	}
	return assignments
}

// parameter binds a variable to the queries that may have filled it.
func (b *binder) parameter(x *ast.Parameter) rel.Expr {
	assignments := b.readVariable(x.Name)
	if len(assignments) == 0 && b.site.dialect.Lexing.MetaCommands {
		assignments = b.readVariable(ast.ClientVariable(strings.TrimPrefix(x.Name, ":")))
	}
	switch {
	case len(assignments) == 0:
		return x
	case len(assignments) > 1 || assignments[0].inPassing:
	case b.site.frame.neverSets(x.Name), b.site.frame == nil && assignments[0].site.frame == nil && !assignments[0].isArgument:
		return b.valueOf(assignments[0], x.Span)
	default: // it may also have been given a constant, which is not remembered
		return rel.NewCall(x.Span, function.Branches, b.valueOf(assignments[0], x.Span))
	}
	guess := &rel.OneOf{Span: x.Span}
	for _, a := range assignments {
		guess.Choices = append(guess.Choices, b.valueOf(a, x.Span))
	}
	return guess
}

// template binds text with variables in it. Those that the client has filled from a query bring that query's values.
func (b *binder) template(x *ast.Template) rel.Expr {
	if len(b.variables) == 0 {
		return x
	}
	values := []rel.Expr{x}
	for _, part := range x.Parts {
		if name := ast.ClientVariable(fold(part.Variable)); len(b.variables[name]) > 0 {
			values = append(values, b.parameter(&ast.Parameter{Span: x.Span, Name: name}))
		}
	}
	if len(values) == 2 && len(x.Parts) == 1 {
		return values[1]
	}
	return branches(x.Span, values)
}

// seesAll is true if the query is made up, so that what it reads was not noted when the assignment was.
func (a *assignment) seesAll() bool { return a.inPassing || a.bound != nil }

func (b *binder) valueOf(a *assignment, at rel.Span) rel.Expr {
	if a.query == nil {
		return &rel.Unknown{Span: at, Name: "the result of a procedure"}
	}
	if a.bound != nil && a.plan == b.plan {
		b.exprCount += a.size
		return a.bound
	}
	def := b.assignedQuery(a)
	if def == nil { // it is being bound, and so adds nothing to itself
		return null(at)
	}
	node := &rel.CTERef{Span: at, Def: def}
	cols := b.referTo(node, b.viewShapes[def], nil).cols
	if a.position != anyPosition && a.position < len(cols) && !hasRest(cols) {
		cols = cols[a.position : a.position+1]
	}
	return &rel.Subquery{Span: at, Plan: node, Cols: ids(cols)}
}

func (b *binder) assignedQuery(a *assignment) *rel.CTE {
	if def := b.assigned[boundQuery{query: a.query, frame: a.site.frame, plan: b.plan}]; def != nil {
		return def
	}
	key := boundQuery{assignment: a, plan: b.plan}
	if def, seen := b.assigned[key]; seen {
		return def
	}
	put(&b.assigned, key, nil)
	outside, outer, replaying := b.site, b.reading, b.replaying
	b.site, b.reading, b.replaying = a.site, reading{assigning: a}, true
	b.site.depth = outside.depth + 1
	def := b.variableQuery(a.query)
	b.site, b.reading, b.replaying = outside, outer, replaying
	b.assigned[key] = def
	return def
}

func (b *binder) variableQuery(query *ast.Query) *rel.CTE {
	def := &rel.CTE{Name: "variable", First: b.nextID()}
	result := b.renamed(b.query(query, nil), nil)
	def.Input, def.Cols, def.End = result.node, ids(result.cols), b.nextID()
	put(&b.viewShapes, def, result.cols)
	if f := b.site.frame; f != nil {
		def.InRoutine = true
		b.moveNode(def.Input, f.at)
	}
	return def
}

func hasRest(cols []column) bool { return len((&scope{cols: cols}).open()) > 0 }
