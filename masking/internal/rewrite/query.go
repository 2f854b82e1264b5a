package rewrite

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking/internal/sqltext"
)

// query ties the result columns of a plan to the text that gives them.
type query struct {
	*edition
	editor *sqltext.Editor
	syntax *ast.Query
	plan   rel.Node
	// first is the SELECT that names the columns, and project is its select list. Both are nil if there is none.
	first   *ast.Select
	project *rel.Project
	columns []column
}

type column struct {
	rel.Column
	id rel.ColID
	// item is nil unless the column has a select item to itself.
	item *ast.SelectItem
	// named is false if the engine makes its name up.
	named bool
}

func (e *edition) newQuery(editor *sqltext.Editor, syntax *ast.Query, plan rel.Node) *query {
	q := &query{edition: e, editor: editor, syntax: syntax, plan: plan, first: firstSelect(syntax)}
	for _, id := range rel.Outputs(plan) {
		q.columns = append(q.columns, column{Column: e.st.Columns[id], id: id, named: true})
	}
	q.project = firstProject(plan)
	if q.first == nil || q.project == nil || len(q.project.Items) != len(q.columns) {
		q.first, q.project = nil, nil
		return q
	}
	items := make(map[rel.Span]*ast.SelectItem, len(q.first.Items))
	for i := range q.first.Items {
		items[q.first.Items[i].Span] = &q.first.Items[i]
	}
	for i, projection := range q.project.Items {
		if item := items[projection.Span]; item != nil && givesOneColumn(item) {
			q.columns[i].item, q.columns[i].named = item, writtenName(editor, item, &e.dialect.Binding) != ""
		}
	}
	return q
}

func firstSelect(body ast.QueryBody) *ast.Select {
	switch body := body.(type) {
	case *ast.Query:
		return firstSelect(body.Body)
	case *ast.SetOp:
		return firstSelect(body.Arms[0])
	case *ast.Select:
		if body.Transform == nil {
			return body
		}
	}
	return nil
}

func firstProject(n rel.Node) *rel.Project {
	switch n := n.(type) {
	case *rel.Project:
		return n
	case *rel.Limit, *rel.Sort, *rel.Distinct, *rel.SetOp:
		return firstProject(rel.Inputs(n)[0])
	}
	return nil
}

// resultName gives the name that the engine gives a result column.
func (q *query) resultName(i int) string {
	c := q.columns[i]
	switch {
	case c.item == nil || !c.named && q.names(dialect.ByPosition) || q.names(dialect.ByFunction):
		return c.Name
	case c.named:
		return writtenName(q.editor, c.item, &q.dialect.Binding)
	case q.names(dialect.ByExpression):
		return nameByExpression(q.editor.File, c.item.Expr)
	}
	return nameByText(q.editor.File, c.item)
}

// enclosure is a query on its way to becoming a subquery.
type enclosure struct {
	*query
	alias string
	// names are those that its columns go by outside it, the extra ones last.
	names []string
	// listed is true if they are given as a column list.
	listed bool
}

// enclose gives each column a name of its own, and adds extra ones to the select list. It returns false if that cannot be done.
func (q *query) enclose(extra []sqltext.Text) (*enclosure, bool) {
	o := &enclosure{query: q, alias: q.freshAlias("masked", q.editor.File)}
	stem := q.freshAlias("masked_col", q.editor.File)
	count := map[string]int{}
	for _, c := range q.columns {
		count[c.Name]++
		if c.Rest {
			return nil, false
		}
	}
	renamed := func(c column) bool {
		return c.item != nil && len(c.item.Aliases) == 0 && (!c.named || count[c.Name] > 1)
	}
	taken := map[string]bool{}
	for _, c := range q.columns {
		if !renamed(c) {
			// A star may pass on a name that an inner query's engine made up.
			o.listed = o.listed || taken[c.Name] || c.item == nil && !q.names(dialect.ByPosition) && strings.ContainsAny(c.Name, "() +-*/'")
			taken[c.Name] = true
		}
	}
	if o.listed && q.dialect.Binding.ColumnLists == dialect.NoColumnLists {
		return nil, false
	}
	for i, c := range q.columns {
		name := c.Name
		if o.listed || renamed(c) {
			name = stem + strconv.Itoa(i+1)
		}
		if renamed(c) && !o.listed {
			q.replace(q.editor, c.item.Span, q.editor.Render(c.item.Span).Between("", " AS "+name))
		}
		o.names = append(o.names, name)
	}
	for _, value := range extra {
		name, last := stem+strconv.Itoa(len(o.names)+1), q.first.Items[len(q.first.Items)-1].Span
		q.replace(q.editor, last, sqltext.Join(", ", q.editor.Render(last), value.Between("", " AS "+name)))
		o.names = append(o.names, name)
	}
	return o, true
}

// column reads one of the enclosed query's columns.
func (o *enclosure) column(i int) string { return o.alias + "." + o.dialect.Name(o.names[i]) }

// finish puts a SELECT of items around the query, and tail after it. WITH stays outside, where older Hive needs it.
func (o *enclosure) finish(items []sqltext.Text, tail string) {
	at, list := o.syntax.Span, " ("+strings.Join(o.names, ", ")+")"
	head := sqltext.Join(", ", items...).Between("SELECT ", " FROM ")
	if o.listed && o.dialect.Binding.ColumnLists == dialect.ListsOnCTEs {
		o.replace(o.editor, at, sqltext.Join("", o.editor.Render(at).Between("WITH "+o.alias+list+" AS (\n", "\n) "), head, sqltext.Plain(o.alias+tail)))
		return
	}
	if !o.listed {
		list = ""
	}
	if with := o.syntax.With; with != nil {
		between := o.editor.File.Slice(rel.Span{Start: with.End, End: at.End})
		at.Start = at.End - int32(len(strings.TrimLeft(between, " \t\r\n")))
	}
	o.replace(o.editor, at, sqltext.Join("", head, o.editor.Render(at).Between("(\n", "\n) "+o.alias+list+tail)))
}

// keepOutputNames gives an alias to each result column that the engine names after text which has been edited.
func (e *edition) keepOutputNames() {
	if !e.names(dialect.ByText) {
		return
	}
	for i, syntax := range resultQueries(e.st.Syntax) {
		if i < len(e.st.Writes) && syntax != nil {
			e.newQuery(e.main, syntax, e.st.Writes[i].Input).keepNames(nil)
		}
	}
}

// keepNames gives such aliases to the columns of one query, except those that are masked.
func (q *query) keepNames(masked []int) {
	_, inserts := q.st.Syntax.(*ast.Insert)
	for i, c := range q.columns {
		if q.names(dialect.ByText) && !inserts && !c.named && q.editor.Edited(c.item.Span) && !slices.Contains(masked, i) {
			q.replace(q.editor, c.item.Span, q.editor.Render(c.item.Span).Between("", " AS "+q.dialect.Name(q.resultName(i))))
		}
	}
}

// resultQueries lists the query behind each write of a statement, or gives nil if its values come about another way.
func resultQueries(statement ast.Statement) []*ast.Query {
	switch st := statement.(type) {
	case *ast.QueryStatement:
		return []*ast.Query{st.Query}
	case *ast.CreateTable:
		return []*ast.Query{st.Query}
	case *ast.CreateView:
		return []*ast.Query{st.Query}
	case *ast.Insert:
		queries := make([]*ast.Query, len(st.Arms))
		for i, arm := range st.Arms {
			queries[i] = arm.Query
			if len(arm.OnDuplicate) > 0 || arm.ReplaceWhere != nil {
				return nil
			}
		}
		return queries
	}
	return nil
}
