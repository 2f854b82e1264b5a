// Package explain describes logical plans for people.
package explain

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// Script gives one tree for each write and each failed statement.
func Script(script *rel.Script) []*report.Tree {
	var trees []*report.Tree
	for _, statement := range script.Statements {
		place := func(at rel.Span) string {
			return fmt.Sprintf("  (%s:%d)", script.File.Name, script.File.Line(at.Start))
		}
		if gap := statement.Gap; gap != nil {
			trees = append(trees, &report.Tree{Label: "Failed: " + gap.Message + place(statement.Span)})
		}
		for _, w := range statement.Writes {
			tree := newExplainer(statement).write(w)
			tree.Label += place(w.Span)
			trees = append(trees, tree)
		}
	}
	return trees
}

// explainer draws one write. Each CTE and view is drawn once, after the plan.
type explainer struct {
	format rel.Formatter
	ctes   []*rel.CTE
	listed map[*rel.CTE]bool
	// subqueries numbers those met so far; pending ones are still to be hung from their operator.
	subqueries map[rel.Node]int
	pending    []rel.Node
}

func newExplainer(statement *rel.Statement) *explainer {
	x := &explainer{listed: map[*rel.CTE]bool{}, subqueries: map[rel.Node]int{}}
	x.format.Column = func(id rel.ColID) string { return statement.Columns[id].Name + "#" + strconv.Itoa(int(id)) }
	x.format.Subquery = func(sub *rel.Subquery) string {
		if x.subqueries[sub.Plan] == 0 {
			x.subqueries[sub.Plan] = len(x.subqueries) + 1
			x.pending = append(x.pending, sub.Plan)
		}
		return "subquery " + strconv.Itoa(x.subqueries[sub.Plan])
	}
	return x
}

func (x *explainer) write(w *rel.Write) *report.Tree {
	label := title(string(w.Kind))
	if w.Overwrite && w.Kind == rel.WriteInsert {
		label += " overwrite"
	}
	if w.Target != nil {
		label += " " + w.Target.Name
	} else if w.Directory != "" {
		label += " " + w.Directory
	}
	columns := make([]string, len(w.Columns))
	for i, c := range w.Columns {
		columns[i] = x.format.List(c.Values)
		if !strings.HasPrefix(columns[i], c.Name+"#") {
			columns[i] = c.Name + " = " + columns[i]
		}
	}
	label += list(columns)
	if len(w.Conditions) > 0 {
		label += " when " + x.format.List(w.Conditions)
	}
	tree := &report.Tree{Label: label}
	x.hangSubqueries(tree)
	if w.Input != nil {
		x.node(tree, w.Input)
	}
	for i := 0; i < len(x.ctes); i++ {
		def := x.ctes[i]
		x.node(tree.Add(cteName(def)+x.columns(def.Cols)), def.Input)
	}
	return tree
}

func (x *explainer) node(parent *report.Tree, n rel.Node) {
	tree := parent.Add(x.label(n))
	x.hangSubqueries(tree)
	for _, input := range rel.Inputs(n) {
		x.node(tree, input)
	}
}

func (x *explainer) hangSubqueries(tree *report.Tree) {
	pending := x.pending
	x.pending = nil
	for _, plan := range pending {
		x.node(tree.Add("Subquery "+strconv.Itoa(x.subqueries[plan])), plan)
	}
}

func (x *explainer) label(n rel.Node) string {
	switch n := n.(type) {
	case *rel.TableScan:
		return "TableScan " + n.Table.Name + x.columns(n.Cols)
	case *rel.Values:
		return "Values, " + report.Count(len(n.Rows), "row") + x.columns(n.Cols)
	case *rel.Project:
		return "Project" + only(n.Extends, " also") + x.items(n.Items)
	case *rel.Filter:
		return "Filter " + x.format.Expr(n.Condition)
	case *rel.Join:
		return "Join " + string(n.Kind) + only(n.Lateral, " lateral") + x.clause("on", n.On)
	case *rel.Aggregate:
		return "Aggregate" + x.items(n.Aggregates) + only(len(n.Keys) > 0, " by") + only(n.Grouping != nil, " sets of") + x.items(n.Keys)
	case *rel.Distinct:
		return "Distinct"
	case *rel.Window:
		return "Window" + x.items(n.Functions)
	case *rel.SetOp:
		return title(string(n.Kind)) + only(n.All, " all") + x.columns(n.Cols)
	case *rel.Generate:
		ids := make([]rel.ColID, len(n.Columns))
		for i, c := range n.Columns {
			ids[i] = c.ID
		}
		return "Generate " + only(n.Outer, "outer ") + x.format.Expr(n.Call) + x.columns(ids)
	case *rel.Sort:
		return strings.TrimSpace("Sort "+x.format.Keys(n.Keys)) + only(len(n.Distribute) > 0, " distributed by "+x.format.List(n.Distribute))
	case *rel.Limit:
		if n.Sample {
			return strings.TrimSpace("Sample " + x.format.List(n.Keys))
		}
		return "Limit" + x.clause("to", n.Count) + x.clause("after", n.Offset)
	case *rel.CTERef:
		if !x.listed[n.Def] {
			x.listed[n.Def], x.ctes = true, append(x.ctes, n.Def)
		}
		return "Read " + cteName(n.Def) + x.columns(n.Cols)
	}
	return fmt.Sprintf("%T", n)
}

func cteName(def *rel.CTE) string {
	if def.View != nil {
		return "View " + def.Name
	}
	return only(def.Recursive, "Recursive ") + "CTE " + def.Name
}

func (x *explainer) clause(word string, e rel.Expr) string {
	if e == nil {
		return ""
	}
	return " " + word + " " + x.format.Expr(e)
}

func (x *explainer) columns(ids []rel.ColID) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = x.format.Column(id)
	}
	return list(names)
}

func (x *explainer) items(items []rel.Projection) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = x.format.Column(item.ID)
		if value := x.format.Expr(item.Expr); value != parts[i] {
			parts[i] += " = " + value
		}
	}
	return list(parts)
}

func list(parts []string) string { return only(len(parts) > 0, " ["+strings.Join(parts, ", ")+"]") }

func only(when bool, text string) string {
	if when {
		return text
	}
	return ""
}

func title(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
