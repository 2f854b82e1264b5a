package bx

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// deriver writes the query that a program implies. It puts every condition at the
// leaves, so that a lookup by key never rests on an engine pushing it down.
type deriver struct {
	// column, table, constant and text spell things for the reader of the query.
	column   func(*Column) string
	table    func(*Node) string
	constant func(*constant, *Column) string
	text     func(source.Span) string
	// key, if it is set, confines the query to one key of the view.
	key map[*Column]string
}

// Derive returns a view's query, with names as the file wrote them.
func (p *Program) Derive(view *View) string {
	d := &deriver{
		column:   func(c *Column) string { return p.File.Slice(c.definition.Name.Span) },
		table:    func(n *Node) string { return p.File.Slice(n.sourceName.Span) },
		constant: func(c *constant, _ *Column) string { return c.sql() },
		text:     func(span source.Span) string { return p.clean[span.Start:span.End] },
	}
	if root := view.Root; root.Kind == Check && slices.Equal(root.outputs, view.Columns) {
		return d.text(root.querySpan)
	}
	return d.query(view.Root)
}

func (d *deriver) query(n *Node) string {
	switch n.Kind {
	case HSplit:
		return joined(n.Children, "\nUNION ALL\n", d.query)
	case VSplit:
		return d.join(n)
	}
	return d.leaf(n)
}

func (d *deriver) item(value string, column *Column) string {
	name := d.column(column)
	if value == name || strings.HasPrefix(value, "part") && strings.HasSuffix(value, "."+name) {
		return value
	}
	return value + " AS " + name
}

// nested puts a query in parentheses. Its own lines are not indented, since a line break may be inside a string.
func nested(query, alias string) string { return "(" + query + ") AS " + alias }

func (d *deriver) leaf(n *Node) string {
	from := nested(d.text(n.querySpan), "checked")
	if n.Kind == Update {
		from = d.table(n)
	}
	value := func(column *Column) string {
		switch {
		case n.attribute[column] != nil:
			return d.column(n.attribute[column])
		case n.holds(column):
			return d.column(column)
		}
		return d.constant(n.fixed(column), column)
	}
	var conditions []string
	for _, g := range n.guards {
		if n.holds(g.column) {
			conditions = append(conditions, g.sql(value(g.column)))
		}
	}
	for _, column := range n.columns {
		if wanted, ok := d.key[column]; ok {
			conditions = append(conditions, value(column)+" = "+wanted)
		}
	}
	items := joined(n.columns, ", ", func(column *Column) string { return d.item(value(column), column) })
	return "SELECT " + items + " FROM " + from + whereClause(conditions)
}

func whereClause(conditions []string) string {
	conditions = where(conditions, func(condition string) bool { return condition != "" })
	if len(conditions) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(conditions, " AND ")
}

// excluded splits the constants of an OTHERWISE into null and the rest.
func (g guard) excluded() (null bool, values []*constant) {
	values = where(g.isNot, func(c *constant) bool { return c.kind != ast.Null })
	return len(values) < len(g.isNot), values
}

// sql writes the guard as a condition on a value, or "" if it always holds.
func (g guard) sql(value string) string {
	null, values := g.excluded()
	notIn := value + " NOT IN (" + joined(values, ", ", (*constant).sql) + ")"
	switch {
	case g.is != nil && g.is.kind == ast.Null:
		return value + " IS NULL"
	case g.is != nil:
		return value + " = " + g.is.sql()
	case len(g.isNot) == 0:
		return ""
	case len(values) == 0:
		return value + " IS NOT NULL"
	case null:
		return notIn
	}
	return "(" + value + " IS NULL OR " + notIn + ")"
}

// firstWith returns the position of the first part of a VSPLIT that has a column, or -1.
func (n *Node) firstWith(column *Column) int {
	return slices.IndexFunc(n.Children, func(part *Node) bool { return slices.Contains(part.columns, column) })
}

func partAlias(i int) string { return fmt.Sprintf("part%d", i+1) }

// join matches the parts on the key, and on any other column that they share.
func (d *deriver) join(n *Node) string {
	of := func(part int, column *Column) string { return partAlias(part) + "." + d.column(column) }
	var out strings.Builder
	out.WriteString("SELECT " + joined(n.columns, ", ", func(column *Column) string {
		if part := n.firstWith(column); part >= 0 {
			return d.item(of(part, column), column)
		}
		return d.item(d.constant(n.fixed(column), column), column)
	}))
	out.WriteString("\nFROM " + nested(d.query(n.Children[0]), partAlias(0)))
	for i := 1; i < len(n.Children); i++ {
		shared := where(n.Children[i].columns, func(column *Column) bool { return n.firstWith(column) < i })
		out.WriteString("\nJOIN " + nested(d.query(n.Children[i]), partAlias(i)) + " ON " + joined(shared, " AND ", func(column *Column) string {
			a, b := of(n.firstWith(column), column), of(i, column)
			if slices.Contains(column.Table.Key, column) {
				return a + " = " + b
			}
			return fmt.Sprintf("(%s = %s OR %[1]s IS NULL AND %[2]s IS NULL)", a, b)
		}))
	}
	return out.String()
}
