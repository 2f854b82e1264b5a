package binder

import (
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// assignment is a query that gave a variable its value.
type assignment struct {
	query    *ast.Query
	position int
	site     site
	// earlier holds the assignments, as they then stood, of the variables that it reads.
	earlier map[string][]*assignment
}

// assign binds a statement that fills variables, and remembers it for the
// statements that read them. Which branch of a routine ran is not known, so
// each assignment so far may be the one that holds.
func (b *binder) assign(st *ast.Assign) {
	w := b.resultWrite(st.Span, rel.WriteQuery, b.query(st.Query, nil))
	for _, name := range st.Names {
		if b.variables[name] == nil {
			b.variables[name] = []*assignment{} // declared, with no query behind it
		}
	}
	readsTables := false
	rel.Walk(w, func(n rel.Node) { _, scan := n.(*rel.TableScan); readsTables = readsTables || scan })
	if !readsTables {
		return
	}
	b.write(w)
	for i, name := range st.Names {
		b.variables[name] = append(b.variables[name], &assignment{st.Query, i, b.site, b.usedVariables})
	}
}

// setVariable binds @name := value.
func (b *binder) setVariable(x *ast.SetVariable, e *env) rel.Expr {
	return b.noteCall(rel.NewCall(x.Span, function.SetVariable, b.expr(x.Value, e)))
}

// sessionVariable binds a name that Spark's DECLARE has made, as v or session.v, or returns nil.
func (b *binder) sessionVariable(name *ast.ColumnRef, e *env) rel.Expr {
	parts := name.Parts
	for _, qualifier := range []string{"system", "session"} {
		if len(parts) > 1 && parts[0].Name == qualifier {
			parts = parts[1:]
		}
	}
	if !b.site.dialect.Binding.BareVariables || b.variables[parts[0].Name] == nil {
		return nil
	}
	return b.fields(b.parameter(&ast.Parameter{Span: name.Span, Name: parts[0].Name}), name.Span, parts[1:], e)
}

// parameter binds a variable to the queries that may have filled it.
func (b *binder) parameter(x *ast.Parameter) rel.Expr {
	assignments := b.variables[x.Name]
	if b.assigning != nil {
		assignments = b.assigning.earlier[x.Name]
	} else if len(assignments) > 0 {
		put(&b.usedVariables, x.Name, assignments)
	}
	guess := &rel.OneOf{Span: x.Span}
	for _, a := range assignments {
		def := b.assignedQuery(a)
		node := &rel.CTERef{Span: x.Span, Def: def}
		cols := b.referTo(node, b.viewShapes[def], nil).cols
		if a.position < len(cols) && !hasRest(cols) {
			cols = cols[a.position : a.position+1]
		}
		guess.Choices = append(guess.Choices, &rel.Subquery{Span: x.Span, Plan: node, Cols: ids(cols)})
	}
	switch len(guess.Choices) {
	case 0:
		return x
	case 1:
		return guess.Choices[0]
	}
	return guess
}

func (b *binder) assignedQuery(a *assignment) *rel.CTE {
	if def := b.assigned[a]; def != nil {
		return def
	}
	def := &rel.CTE{Name: "variable", First: b.nextID()}
	outside, outer := b.site, b.assigning
	b.site, b.assigning = a.site, a
	b.site.depth = outside.depth + 1
	result := b.renamed(b.query(a.query, nil), nil)
	b.site, b.assigning = outside, outer

	def.Input, def.Cols, def.End = result.node, ids(result.cols), b.nextID()
	put(&b.viewShapes, def, result.cols)
	put(&b.assigned, a, def)
	return def
}

func hasRest(cols []column) bool { return len((&scope{cols: cols}).open()) > 0 }
