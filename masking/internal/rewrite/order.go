package rewrite

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking/internal/sqltext"
)

// ordering is a query's ORDER BY, to be repeated outside it: engines drop that of a subquery.
type ordering struct {
	keys []orderKey
	// extra are the keys that the query does not return, and must now.
	extra []sqltext.Text
}

type orderKey struct {
	rel.SortKey
	// column counts the query's own columns, and then the extra ones.
	column int
}

func (q *query) ordering() (o ordering, obstacle string) {
	syntax := q.syntax
	for inner, ok := syntax.Body.(*ast.Query); ok && len(syntax.OrderBy) == 0; inner, ok = syntax.Body.(*ast.Query) {
		syntax = inner
	}
	if pipe, ok := syntax.Body.(*ast.Pipe); ok && slices.ContainsFunc(pipe.Steps, func(s *ast.PipeStep) bool { return len(s.Ordering.OrderBy) > 0 }) {
		return o, "the order of a pipe cannot be kept around it"
	}
	if len(syntax.OrderBy) == 0 {
		return o, ""
	}
	sort := topSort(q.plan)
	if sort == nil || len(syntax.SortBy) > 0 {
		return o, "its order cannot be kept around it"
	}
	for i, key := range sort.Keys {
		column := q.columnOf(key.Expr)
		switch _, isSelect := syntax.Body.(*ast.Select); {
		case column >= 0:
		case !isSelect || q.first == nil || len(sort.Keys) != len(syntax.OrderBy):
			return o, "it is sorted by something that it does not return"
		default:
			value := q.withoutAliases(syntax.OrderBy[i].Expr.Range())
			if strings.Contains(value.SQL, "?") {
				return o, placeholderObstacle
			}
			column, o.extra = len(q.columns)+len(o.extra), append(o.extra, value)
		}
		o.keys = append(o.keys, orderKey{key, column})
	}
	return o, ""
}

func topSort(n rel.Node) *rel.Sort {
	switch n := n.(type) {
	case *rel.Limit:
		return topSort(n.Input)
	case *rel.Project:
		sort, _ := n.Input.(*rel.Sort)
		return sort
	}
	sort, _ := n.(*rel.Sort)
	return sort
}

// columnOf finds the result column that a sort key is, or returns -1.
func (q *query) columnOf(key rel.Expr) int {
	for i, c := range q.columns {
		if ref, ok := key.(*rel.ColumnRef); ok && ref.ID == c.id || q.project != nil && rel.Equal(key, q.project.Items[i].Expr) {
			return i
		}
	}
	return -1
}

// withoutAliases renders a span with each select alias replaced by its expression, so that it can stand in the select list.
func (q *query) withoutAliases(at rel.Span) sqltext.Text {
	var uses []rel.AliasUse
	for _, use := range q.st.Wording.AliasUses {
		if at.Start <= use.Start && use.End <= at.End {
			uses = append(uses, use)
		}
	}
	slices.SortFunc(uses, func(a, b rel.AliasUse) int { return int(a.Start - b.Start) })
	var parts []sqltext.Text
	for _, use := range slices.Compact(uses) {
		i := slices.IndexFunc(q.columns, func(c column) bool { return c.item != nil && c.item.Span == use.Item })
		if i >= 0 {
			parts = append(parts, q.editor.Render(rel.Span{Start: at.Start, End: use.Start}), operand(q.editor.Render(q.columns[i].item.Expr.Range())))
			at.Start = use.End
		}
	}
	return sqltext.Join("", append(parts, q.editor.Render(at))...)
}

// clause writes the ORDER BY. Its keys are qualified, so that they mean the raw columns and not the masked ones.
func (o ordering) clause(outer *enclosure) string {
	if len(o.keys) == 0 {
		return ""
	}
	keys := make([]string, len(o.keys))
	for i, key := range o.keys {
		keys[i] = outer.column(key.column)
		if key.Descending {
			keys[i] += " DESC"
		}
		if key.Nulls != "" {
			keys[i] += " NULLS " + strings.ToUpper(key.Nulls)
		}
	}
	return " ORDER BY " + strings.Join(keys, ", ")
}
