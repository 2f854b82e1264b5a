package bx

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlpart"
)

// viewChecker checks that one view's program is well behaved: that putting back
// an unchanged view changes nothing, and that an accepted view is what the query then gives.
type viewChecker struct {
	*checker
	view *View
}

// node checks n, whose columns and guards its parent has set.
func (c *viewChecker) node(n *Node) {
	if n.viewName.text != c.view.Name() {
		c.errorf(n.viewName.Span, CodeWrongView, "this names the view %s inside the program of %s", n.viewName.text, c.view.Name())
		return
	}
	switch n.Kind {
	case Check:
		c.check(n)
	case Update:
		c.update(n)
	case VSplit:
		c.vsplit(n)
	case HSplit:
		c.hsplit(n)
	}
	if n.parent == nil && c.errors == 0 {
		c.warnOfBlockedInserts()
	}
}

// distinctColumns resolves a list of names. It returns nil after an error.
func (c *viewChecker) distinctColumns(table *Table, names []name, code, twice string) []*Column {
	var columns []*Column
	for _, n := range names {
		column := c.column(table, n)
		if column == nil {
			return nil
		}
		if slices.Contains(columns, column) {
			c.errorf(n.Span, code, "%s.%s is %s twice", table.Name(), column.Name, twice)
			return nil
		}
		columns = append(columns, column)
	}
	return columns
}

// viewColumns resolves names to columns that reach n.
func (c *viewChecker) viewColumns(n *Node, names []name) []*Column {
	columns := c.distinctColumns(c.view.Table, names, CodeDuplicate, "listed")
	for i, column := range columns {
		if !slices.Contains(n.columns, column) && n.fixed(column) == nil {
			c.errorf(names[i].Span, source.CodeUnknownColumn, "%s is not in this part of %s, which has %s",
				column.Name, c.view.Name(), joined(n.columns, ", ", columnName))
			return nil
		}
	}
	return columns
}

// lacking lists those of wanted that are neither given nor fixed by a branch.
func lacking(n *Node, wanted, given []*Column) string {
	return joined(where(wanted, func(c *Column) bool { return !slices.Contains(given, c) && n.fixed(c) == nil }), ", ", columnName)
}

func (c *viewChecker) coversKey(n *Node, span source.Span, what string, given []*Column) bool {
	missing := lacking(n, c.view.Key, given)
	if missing != "" {
		c.errorf(span, CodeMissingKey, "this %s lacks the key of %s (%s), so its rows cannot be matched", what, c.view.Name(), missing)
	}
	return missing == ""
}

func (c *viewChecker) coversColumns(n *Node, what string, given []*Column) bool {
	missing := lacking(n, n.columns, given)
	if missing != "" {
		c.errorf(n.Span, CodeUncoveredColumn, "this %s leaves %s of %s uncovered, so a change there would be lost", what, missing, c.view.Name())
	}
	return missing == ""
}

func (c *viewChecker) vsplit(n *Node) {
	var covered []*Column
	resolved := true
	for _, part := range n.Children {
		listed := c.viewColumns(n, part.listed)
		covered, resolved = append(covered, listed...), resolved && listed != nil
		if listed != nil && c.coversKey(n, part.label, "part", listed) {
			part.guards = n.guards
			part.columns = where(c.view.Columns, func(column *Column) bool {
				return slices.Contains(listed, column) || slices.Contains(c.view.Key, column)
			})
			c.node(part)
		}
	}
	if resolved {
		c.coversColumns(n, "VSPLIT", covered)
	}
}

func (c *viewChecker) hsplit(n *Node) {
	on := c.viewColumns(n, []name{n.on})
	if on == nil {
		return
	}
	column := on[0]
	if n.fixed(column) != nil {
		c.errorf(n.on.Span, CodeOverlap, "the branch around this HSPLIT has fixed %s already", column.Name)
		return
	}
	taken := map[string]source.Span{}
	for _, outer := range where(n.guards, func(g guard) bool { return g.column == column }) {
		for _, value := range outer.isNot {
			taken[value.identity()] = value.Span
		}
	}
	constants := where(each(n.Children, func(b *Node) *constant { return b.constant }), func(value *constant) bool { return value != nil })
	for _, branch := range n.Children {
		g, identity := guard{span: branch.label, column: column, isNot: constants}, "otherwise"
		if branch.constant != nil {
			g.is, g.isNot, identity = branch.constant, nil, branch.constant.identity()
		}
		if earlier, overlaps := taken[identity]; overlaps {
			c.errorf(branch.label, CodeOverlap, "this branch overlaps the one on line %d: both take the rows where %s is %s",
				c.File.Line(earlier.Start), column.Name, c.File.Slice(branch.label))
			continue
		}
		if identity == "null" && slices.Contains(c.view.Key, column) {
			c.errorf(branch.label, CodeMissingKey, "%s is in the key of %s, so it cannot be null", column.Name, c.view.Name())
			continue
		}
		taken[identity] = branch.label
		branch.columns, branch.guards = n.columns, append(slices.Clip(n.guards), g)
		c.node(branch)
	}
}

func (c *viewChecker) update(n *Node) {
	n.source = c.table(n.sourceName)
	if n.source == nil {
		return
	}
	if len(n.attributes) != len(n.targets) {
		c.errorf(n.Span, source.CodeColumnCount, "this UPDATE pairs %d of the source's attributes with %d of the view's columns", len(n.attributes), len(n.targets))
		return
	}
	attributes := c.distinctColumns(n.source, n.attributes, CodeWrittenTwice, "written")
	targets := c.viewColumns(n, n.targets)
	if attributes == nil || targets == nil || !c.coversKey(n, n.Span, "UPDATE", targets) || !c.coversColumns(n, "UPDATE", targets) {
		return
	}
	n.attribute = map[*Column]*Column{}
	for i, target := range targets {
		n.attribute[target] = attributes[i]
	}
	if n.source.Key == nil {
		c.errorf(n.sourceName.Span, CodeMissingKey, "the source %s needs a PRIMARY KEY, by which its rows are matched", n.source.Name())
		return
	}
	for _, keyColumn := range n.source.Key {
		if i := slices.Index(attributes, keyColumn); i < 0 || !slices.Contains(c.view.Key, targets[i]) && n.fixed(targets[i]) == nil {
			c.errorf(n.Span, CodeMissingKey, "this UPDATE must fill the key of %s (%s) from the key of %s (%s), or their rows cannot be matched",
				n.source.Name(), joined(n.source.Key, ", ", columnName), c.view.Name(), joined(c.view.Key, ", ", columnName))
			return
		}
	}
	c.read(n.source)
	c.write(n, attributes, targets)
}

// write lets several UPDATEs share a source only if they take the same rows, and differ in all but its key.
func (c *viewChecker) write(n *Node, attributes, targets []*Column) {
	i := slices.IndexFunc(c.view.writes, func(w *write) bool { return w.node.source == n.source })
	if i < 0 {
		i, c.view.writes = len(c.view.writes), append(c.view.writes, &write{node: n, from: map[*Column]*Column{}})
	}
	w := c.view.writes[i]
	for i, attribute := range attributes {
		isKey := slices.Contains(c.view.Key, targets[i]) || slices.Contains(n.source.Key, attribute)
		if earlier := w.from[attribute]; earlier != nil && (earlier != targets[i] || !isKey || w.node.branch() != n.branch()) {
			c.errorf(n.attributes[i].Span, CodeWrittenTwice, "%s.%s is written twice: here, and by the UPDATE on line %d",
				n.source.Name(), attribute.Name, c.File.Line(w.node.Span.Start))
			return
		}
		w.from[attribute] = targets[i]
	}
}

func (c *viewChecker) read(table *Table) {
	if !slices.Contains(c.view.reads, table) {
		c.view.reads = append(c.view.reads, table)
	}
}

func (c *viewChecker) check(n *Node) {
	errorsBefore := c.errors
	for _, reference := range sqlpart.Tables(n.query) {
		if table := c.table(name{Span: reference.Name.Span, text: fullName(reference.Name)}); table != nil {
			c.read(table)
		}
	}
	if c.errors > errorsBefore {
		return
	}
	names := c.outputNames(n.query)
	if names == nil {
		return
	}
	n.outputs = c.viewColumns(n, names)
	if n.outputs == nil || !c.coversKey(n, n.Span, "CHECK", n.outputs) || !c.coversColumns(n, "CHECK", n.outputs) {
		return
	}
	c.view.checks = append(c.view.checks, n)
	c.track(c.view, n)
	if len(n.rescans) > 0 {
		c.warnf(n.querySpan, CodeNotIncremental, "a change to %s compares all of %s with this query, since the keys that it touches cannot be told",
			joined(n.rescans, " or ", (*Table).Name), c.view.Name())
	}
}

// outputNames lists the names of a query's columns. It returns nil after an error.
func (c *viewChecker) outputNames(body ast.QueryBody) []name {
	switch body := body.(type) {
	case *ast.Query:
		return c.outputNames(body.Body)
	case *ast.SetOp:
		return c.outputNames(body.Arms[0])
	case *ast.Select:
		var names []name
		outputs, ok := c.selectList(body)
		for _, out := range outputs {
			if out.name.text == "" {
				c.errorf(out.name.Span, source.CodeUnknownColumn, "name this after a column of %s, with AS", c.view.Name())
				return nil
			}
			names = append(names, out.name)
		}
		if ok {
			return names
		}
	}
	c.errorf(body.Range(), source.CodeUnsupported, "list the columns of %s by name in a SELECT", c.view.Name())
	return nil
}

func (c *viewChecker) warnOfBlockedInserts() {
	for _, w := range c.view.writes {
		required := where(w.node.source.Columns, func(column *Column) bool {
			generated := hasWord(column.options, "default", "generated") || column.definition.Type != nil && strings.HasSuffix(column.definition.Type.Name, "serial")
			return w.from[column] == nil && column.definition.NotNull && !generated
		})
		if len(required) > 0 {
			c.warnf(w.node.Span, CodeNoInsert, "new rows will be rejected: %s needs a value for %s, which the view does not give and which has no DEFAULT",
				w.node.source.Name(), joined(required, ", ", columnName))
		}
	}
}
