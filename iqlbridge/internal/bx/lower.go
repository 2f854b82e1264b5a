package bx

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlpart"
)

// Lower turns the file into SQL statements: a table for each source, and a view
// of its derived query for each program. With putEdges, each UPDATE is also an
// INSERT from the view into its source.
func (p *Program) Lower(putEdges bool) []ast.Statement {
	var statements []ast.Statement
	for _, table := range p.Tables {
		if table.View == nil {
			definition := *table.Definition
			definition.Restated = true
			statements = append(statements, &definition)
		}
	}
	for _, view := range p.Views {
		name, query := view.Definition.Name, sqlpart.Query(lower(view.Root))
		statements = append(statements, &ast.CreateView{
			Header: sqlpart.At(view.Root.Span).Header(name, query),
			Name:   name, Materialized: true, Columns: view.Definition.Columns, Query: query, OpenSplits: openSplits(view.Root),
		})
	}
	for _, view := range p.Views {
		for _, w := range view.writes {
			if putEdges {
				statements = append(statements, lowerPut(view, w))
			}
		}
	}
	return statements
}

func openSplits(n *Node) []ast.Ident {
	var open []ast.Ident
	if n.Kind == HSplit && !slices.ContainsFunc(n.Children, func(branch *Node) bool { return branch.constant == nil }) {
		open = append(open, ast.Ident{Span: n.Span, Name: n.on.text})
	}
	for _, child := range n.Children {
		open = append(open, openSplits(child)...)
	}
	return open
}

func lower(n *Node) ast.QueryBody {
	switch n.Kind {
	case HSplit:
		if len(n.Children) == 1 {
			return lower(n.Children[0])
		}
		return &ast.SetOp{Span: n.Span, Kind: ast.Union, All: true, Arms: each(n.Children, lower)}
	case VSplit:
		return lowerJoin(n)
	}
	return lowerLeaf(n)
}

func (c *constant) lower() ast.Expr { return sqlpart.At(c.Span).Literal(c.kind, c.value) }

func lowerLeaf(n *Node) *ast.Select {
	const alias = "part"
	at := sqlpart.At(n.Span)
	s := &ast.Select{Span: n.Span}
	if n.Kind == Update {
		s.From = sqlpart.At(n.sourceName.Span).Table(n.source.Definition.Name, alias)
	} else {
		s.From = at.Derived(n.query, alias)
	}
	value := func(column *Column) ast.Expr {
		if i := slices.IndexFunc(n.targets, func(target name) bool { return target.text == column.Name }); i >= 0 {
			return sqlpart.At(n.attributes[i].Span).Column(alias, n.attributes[i].text)
		} else if n.holds(column) {
			return at.Column(alias, column.Name)
		}
		return n.fixed(column).lower()
	}
	s.Items = each(n.columns, func(column *Column) ast.SelectItem { return sqlpart.Item(value(column), column.Name) })
	s.Where = at.All(lowerGuards(where(n.guards, func(g guard) bool { return n.holds(g.column) }), value))
	return s
}

func lowerGuards(guards []guard, valueOf func(*Column) ast.Expr) []ast.Expr {
	var conditions []ast.Expr
	for _, g := range guards {
		at, value := sqlpart.At(g.span), valueOf(g.column)
		null, values := g.excluded()
		isNull := at.Op(ast.OpIsNull, value)
		notIn := at.Op(ast.OpNot, at.Op(ast.OpIn, append([]ast.Expr{value}, each(values, (*constant).lower)...)...))
		switch {
		case g.is != nil && g.is.kind == ast.Null:
			conditions = append(conditions, isNull)
		case g.is != nil:
			conditions = append(conditions, at.Op(ast.OpEq, value, g.is.lower()))
		case len(g.isNot) == 0:
		case len(values) == 0:
			conditions = append(conditions, at.Op(ast.OpNot, isNull))
		case null:
			conditions = append(conditions, notIn)
		default:
			conditions = append(conditions, at.Op(ast.OpOr, isNull, notIn))
		}
	}
	return conditions
}

func lowerJoin(n *Node) *ast.Select {
	s := &ast.Select{Span: n.Span}
	for _, column := range n.columns {
		if part := n.firstWith(column); part >= 0 {
			s.Items = append(s.Items, sqlpart.Item(sqlpart.At(n.Children[part].label).Column(partAlias(part), column.Name), column.Name))
		} else {
			s.Items = append(s.Items, sqlpart.Item(n.fixed(column).lower(), column.Name))
		}
	}
	for i, part := range n.Children {
		at := sqlpart.At(part.label)
		relation := at.Derived(sqlpart.Query(lower(part)), partAlias(i))
		if i == 0 {
			s.From = relation
			continue
		}
		shared := where(part.columns, func(column *Column) bool { return n.firstWith(column) < i })
		s.From = at.Join(s.From, relation, each(shared, func(column *Column) ast.Expr {
			op := ast.OpNullSafeEq
			if slices.Contains(column.Table.Key, column) {
				op = ast.OpEq
			}
			return at.Op(op, at.Column(partAlias(n.firstWith(column)), column.Name), at.Column(partAlias(i), column.Name))
		}))
	}
	return s
}

func lowerPut(view *View, w *write) ast.Statement {
	const alias = "changed"
	at := sqlpart.At(w.node.Span)
	value := func(column *Column) ast.Expr { return at.Column(alias, column.Name) }
	s := &ast.Select{
		Span: w.node.Span, From: at.Table(view.Definition.Name, alias), Where: at.All(lowerGuards(w.node.guards, value)),
		Items: each(w.attributes(), func(attribute *Column) ast.SelectItem { return sqlpart.Item(value(w.from[attribute]), attribute.Name) }),
	}
	target := w.node.source.Definition.Name
	target.Span = w.node.sourceName.Span
	return at.Insert(target, each(w.attributes(), columnName), sqlpart.Query(s))
}
