package bx

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlpart"
)

// tracker finds the view keys that one row of a table takes part in, through one
// reference in a CHECK's query. Run before and after the row changes, it finds
// every key whose view row may change. Finding too many is harmless, so
// conditions that would get in the way are left out.
type tracker struct {
	// blocks leads from the SELECT that gives the keys to the subquery that holds the reference.
	blocks    []block
	reference reference
	// keys has an entry for each output that is in the view's key.
	keys map[*Column]output
}

// block is a SELECT, cut down to its FROM and the conditions that are safe to keep.
type block struct {
	from       source.Span
	conditions []source.Span
	// in is set if the block is the right side of `left IN (SELECT item ...)`.
	in *membership
	// joins are the columns that its equalities compare, which want an index.
	joins []*Column
}

type membership struct{ left, item source.Span }

// reference is a table in a FROM clause.
type reference struct {
	alias string
	table *Table
	// optional is true on the right of a LEFT JOIN.
	optional bool
}

// output is a column of a select list: an expression, or a column that * stands for.
type output struct {
	name   name
	expr   ast.Expr
	star   reference
	column *Column
}

// references lists the tables of a FROM that is made only of inner joins followed by left joins.
func (p *Program) references(from ast.Relation) ([]reference, bool) {
	switch from := from.(type) {
	case *ast.Table:
		alias := from.Alias.Name.Name
		if alias == "" {
			alias = from.Name.Name
		}
		table := p.byName[fullName(from.Name)]
		return []reference{{alias: alias, table: table}}, table != nil && len(from.Alias.Columns) == 0 && !from.Options
	case *ast.Join:
		left, leftOK := p.references(from.Left)
		right, rightOK := p.references(from.Right)
		if !leftOK || !rightOK || len(right) > 1 || from.On != nil && len(sqlpart.Find[*ast.Subquery](from.On)) > 0 {
			return nil, false
		}
		right[0].optional = from.Kind == ast.Left
		inner := (from.Kind == ast.Inner || from.Kind == ast.Cross) && !left[len(left)-1].optional
		return append(left, right...), inner || from.Kind == ast.Left
	}
	return nil, false
}

// selectList expands the stars of a select list, and reports whether it could.
func (p *Program) selectList(s *ast.Select) ([]output, bool) {
	var outputs []output
	for _, item := range s.Items {
		out := output{name: name{Span: item.Span}, expr: item.Expr}
		switch expr := item.Expr.(type) {
		case *ast.ColumnRef:
			out.name.text = expr.Parts[len(expr.Parts)-1].Name
		case *ast.Star:
			references, ok := p.references(s.From)
			if len(expr.Qualifier) > 0 {
				references = where(references, func(r reference) bool { return r.alias == expr.Qualifier[len(expr.Qualifier)-1].Name })
			}
			if !ok || len(references) != 1 || len(expr.Except) > 0 {
				return nil, false
			}
			for _, column := range references[0].table.Columns {
				outputs = append(outputs, output{name: name{Span: item.Span, text: column.Name}, star: references[0], column: column})
			}
			continue
		}
		if len(item.Aliases) > 0 {
			out.name.text = item.Aliases[0].Name
		}
		outputs = append(outputs, out)
	}
	return outputs, true
}

// tracking is the search for the trackers of one CHECK.
type tracking struct {
	*Program
	view *View
	node *Node
}

func (p *Program) track(view *View, n *Node) {
	tracking{Program: p, view: view, node: n}.query(n.query)
}

// giveUp marks the tables below a node as ones whose changes cannot be narrowed to keys.
func (t tracking) giveUp(below ast.Node) {
	for _, reference := range sqlpart.Tables(below) {
		if table := t.byName[fullName(reference.Name)]; !slices.Contains(t.node.rescans, table) {
			t.node.rescans = append(t.node.rescans, table)
		}
	}
}

func rowByRow(q *ast.Query) bool { return q.With == nil && q.Limit == nil && q.Offset == nil }

func (t tracking) query(body ast.QueryBody) {
	switch body := body.(type) {
	case *ast.Query:
		if rowByRow(body) {
			t.query(body.Body)
			return
		}
	case *ast.SetOp:
		for _, arm := range body.Arms {
			t.query(arm)
		}
		return
	case *ast.Select:
		if keys, ok := t.keys(body); ok && t.block(body, nil, nil, nil, keys) {
			return
		}
	}
	t.giveUp(body)
}

// keys finds the outputs that make the view's key, if each row of the FROM determines them.
func (t tracking) keys(s *ast.Select) (map[*Column]output, bool) {
	outputs, listed := t.selectList(s)
	references, simple := t.references(s.From)
	windowed := slices.ContainsFunc(sqlpart.Find[*ast.Call](s), func(call *ast.Call) bool { return call.Over != nil })
	subtotals := s.GroupBy != nil && slices.ContainsFunc(s.GroupBy.Elements, func(e ast.GroupElement) bool { return e.Kind != ast.GroupKeys })
	if !listed || !simple || windowed || subtotals || len(outputs) != len(t.node.outputs) {
		return nil, false
	}
	keys := map[*Column]output{}
	for i, column := range t.node.outputs {
		if out := outputs[i]; slices.Contains(t.view.Key, column) {
			if out.star.optional || out.expr != nil && (!steady(out.expr, references) || len(sqlpart.Find[*ast.Call](out.expr)) > 0) {
				return nil, false
			}
			keys[column] = out
		}
	}
	return keys, true
}

// resolve finds the column that a name means among some references.
func resolve(ref *ast.ColumnRef, references []reference) (reference, *Column) {
	last := len(ref.Parts) - 1
	for _, r := range references {
		if column := r.table.byName[ref.Parts[last].Name]; column != nil && (last == 0 || ref.Parts[last-1].Name == r.alias) {
			return r, column
		}
	}
	return reference{}, nil
}

// steady reports whether an expression keeps its value when a left join or a subquery gains or loses a match.
func steady(e ast.Expr, references []reference) bool {
	return len(sqlpart.Find[*ast.Subquery](e)) == 0 && !slices.ContainsFunc(sqlpart.Find[*ast.ColumnRef](e), func(ref *ast.ColumnRef) bool {
		r, column := resolve(ref, references)
		return column == nil || r.optional
	})
}

func conjuncts(e ast.Expr) []ast.Expr {
	if and, ok := e.(*ast.Operation); ok && and.Op == ast.OpAnd {
		return slices.Concat(each(and.Args, conjuncts)...)
	} else if e == nil {
		return nil
	}
	return []ast.Expr{e}
}

// block adds a tracker for each table of a SELECT and of its subqueries. outer is what a subquery can see.
func (t tracking) block(s *ast.Select, in *membership, around []block, outer []reference, keys map[*Column]output) bool {
	own, simple := t.references(s.From)
	if !simple {
		return false
	}
	visible := slices.Concat(own, outer)
	b := block{from: s.From.Range(), in: in, joins: joinColumns(s, visible)}
	conditions := conjuncts(s.Where)
	for _, condition := range where(conditions, func(e ast.Expr) bool { return steady(e, visible) }) {
		b.conditions = append(b.conditions, condition.Range())
	}
	blocks := append(slices.Clip(around), b)
	for _, r := range own {
		t.node.tracked = append(t.node.tracked, &tracker{blocks: blocks, reference: r, keys: keys})
	}
	sqlpart.Inspect(s, func(node ast.Node) bool {
		subquery, ok := node.(*ast.Subquery)
		if ok && !t.subquery(subquery, slices.Contains(conditions, ast.Expr(subquery)), blocks, visible, keys) {
			t.giveUp(subquery)
		}
		return !ok
	})
	return true
}

func (t tracking) subquery(sub *ast.Subquery, isConjunct bool, around []block, outer []reference, keys map[*Column]output) bool {
	s, isSelect := sub.Query.Body.(*ast.Select)
	if !isSelect || sub.Query.With != nil {
		return false
	}
	if sub.Left == nil {
		return t.block(s, nil, around, outer, keys)
	}
	own, simple := t.references(s.From)
	_, isColumn := s.Items[0].Expr.(*ast.ColumnRef)
	plainIn := isConjunct && sub.Kind == ast.SubqueryAny && sub.Op == ast.OpEq && rowByRow(sub.Query) && len(s.Items) == 1 && isColumn
	return plainIn && simple && steady(sub.Left, outer) && steady(s.Items[0].Expr, own) &&
		t.block(s, &membership{left: sub.Left.Range(), item: s.Items[0].Expr.Range()}, around, outer, keys)
}

// joinColumns lists the columns that a SELECT compares with each other.
func joinColumns(s *ast.Select, visible []reference) []*Column {
	var columns []*Column
	add := func(e ast.Expr) {
		if ref, ok := e.(*ast.ColumnRef); ok {
			if _, column := resolve(ref, visible); column != nil {
				columns = append(columns, column)
			}
		}
	}
	conditions := conjuncts(s.Where)
	for _, join := range sqlpart.Find[*ast.Join](s.From) {
		conditions = append(conditions, conjuncts(join.On)...)
		for _, shared := range join.Using {
			columns = append(columns, each(visible, func(r reference) *Column { return r.table.byName[shared.Name] })...)
		}
	}
	for _, condition := range conditions {
		switch condition := condition.(type) {
		case *ast.Subquery:
			add(condition.Left)
		case *ast.Operation:
			if condition.Op == ast.OpEq && len(sqlpart.Find[*ast.ColumnRef](condition)) == 2 {
				add(condition.Args[0])
				add(condition.Args[1])
			}
		}
	}
	return where(columns, func(c *Column) bool { return c != nil })
}
