package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
	"github.com/bloodline-sql/bloodline/masking/internal/sqltext"
	"github.com/bloodline-sql/bloodline/masking/internal/taint"
)

// maskOutputs masks what a statement returns or writes. If its form leaves no place for that, it says why.
func (e *edition) maskOutputs() (obstacle string) {
	if call := e.st.Calling(function.SideEffect); call != nil && e.hasSources() {
		return "it sets a variable, or has another effect that could keep a raw value"
	}
	if e.caseMatters && e.hasSources() {
		return "it has names whose letter case counts"
	}
	if e.st.Returning != nil && e.hasSources() {
		return "it has a RETURNING list"
	}
	for value, marks := range e.flow.Written {
		if e.flow.Variable != nil && slices.Contains(marks.Sources(), e.flow.Variable) && e.hasSources() {
			refuse(e.flow.VariableAt, source.CodeUnboundVariable, "this variable has no value, and may put a protected column in the result", "give it a value with --var, or use --timing pre")
		} else if len(protected(marks)) == 0 {
			delete(e.flow.Written, value)
		}
	}
	if len(e.flow.Written) == 0 {
		e.keepOutputNames()
		return ""
	}
	switch st := e.st.Syntax.(type) {
	case *ast.Merge:
		if slices.ContainsFunc(st.Clauses, func(c ast.MergeClause) bool { return c.Star }) {
			return "a star in a MERGE has no place for a mask"
		}
		return e.maskAssignments()
	case *ast.Update:
		return e.maskAssignments()
	}
	queries := resultQueries(e.st.Syntax)
	if len(queries) != len(e.st.Writes) {
		return "it has no select list that gives all its values"
	}
	for i, syntax := range queries {
		if obstacle := e.newQuery(e.main, syntax, e.st.Writes[i].Input).mask(); obstacle != "" {
			return obstacle
		}
	}
	return ""
}

func (e *edition) hasSources() bool {
	return slices.ContainsFunc(e.flow.Reads, func(read *taint.Read) bool { return len(read.Sources) > 0 })
}

// protected leaves out the marks of variables, which have a warning of their own.
func protected(marks taint.Marks) taint.Marks {
	return slices.DeleteFunc(slices.Clone(marks), func(m taint.Mark) bool { return m.Source.Read == nil })
}

// maskAssignments masks the values of SET and VALUES where they stand.
func (e *edition) maskAssignments() (obstacle string) {
	done := map[rel.Span]bool{}
	for _, w := range e.st.Writes {
		for _, column := range w.Columns {
			for _, value := range column.Values {
				marks, at := e.flow.Written[value], value.Range()
				if marks == nil || done[at] {
					continue
				}
				done[at] = true
				if e.hasPlaceholder(at) {
					return placeholderObstacle
				}
				var of *ast.Type
				if ref, ok := value.(*rel.ColumnRef); ok {
					of = e.st.Columns[ref.ID].Type
				} else if slices.ContainsFunc(marks, func(m taint.Mark) bool { return m.At != "" }) {
					// The plan may have rebuilt the value to fit its column, so its keys are not those of the text.
					marks = taint.Marks{{Source: marks[0].Source, Form: taint.Opaque}}
				}
				e.replace(e.main, at, e.maskValue(at, column.Name, operand(e.main.Render(at)), of, marks))
			}
		}
	}
	return ""
}

const placeholderObstacle = "a mask would repeat one of its ? parameters"

func (e *edition) hasPlaceholder(at rel.Span) bool {
	return strings.Contains(e.script.File.Slice(at), "?")
}

// operand puts parentheses around anything but a dotted name.
func operand(text sqltext.Text) sqltext.Text {
	if strings.ContainsAny(text.SQL, " \t\r\n+-*/%&|^~!<>=:([#@") {
		return text.Between("(", ")")
	}
	return text
}

// maskValue hides what marks say is in a value.
func (e *edition) maskValue(at rel.Span, name string, operand sqltext.Text, of *ast.Type, marks taint.Marks) sqltext.Text {
	value := sqltext.Value{Operand: operand, Type: of}
	marks = protected(marks)
	for _, m := range marks {
		mask := m.Source.Mask
		switch {
		case m.Form == taint.Opaque, mask.NeedsRow: // the row's other columns are out of reach here
			mask = policy.Mask{Method: policy.Nullify}
		case m.Form == taint.Reshaped:
			mask = mask.Whole()
		}
		value.Parts = append(value.Parts, sqltext.Part{Path: m.At, Mask: mask})
	}
	for i, m := range marks {
		reason := m.Source.Rule.Reason()
		if m.Form != taint.Copy {
			reason += "; hidden whole, as it is not a plain copy"
		}
		if e.dialect.Loses(of, m.At) != sqltext.Nothing {
			e.warnOfLoss(at, m.Source)
		}
		e.note(Change{At: at, Kind: "mask", Name: sourceName(m.Source), Output: name, Method: value.MethodAt(value.Parts[i].Path), Reason: reason})
	}
	return e.mask(at, value)
}

// mask writes a value's mask, or refuses if the dialect cannot.
func (e *edition) mask(at source.Span, value sqltext.Value) sqltext.Text {
	text, err := e.dialect.Mask(value)
	if err != nil {
		refuse(at, codeCannotRewrite, err.Error(), "choose another method in bloodline.yaml, such as nullify or custom")
	}
	return text
}

// mask masks the result columns of a query.
func (q *query) mask() (obstacle string) {
	var masked []int
	for i, c := range q.columns {
		if len(protected(q.flow.Columns[c.id])) > 0 {
			masked = append(masked, i)
		}
	}
	switch {
	case masked == nil:
		return ""
	case q.canMaskInPlace(masked):
		q.maskInPlace(masked)
		return ""
	case q.first != nil && q.first.From != nil && q.first.From.Range().Start < q.syntax.Start:
		return "an arm of a multi-insert cannot become a subquery"
	}
	if _, isValues := q.syntax.Body.(*ast.Values); isValues {
		return "VALUES has no select list"
	}
	return q.maskAround(masked)
}

// canMaskInPlace reports whether nothing else in the SELECT can see the masked items, by name, position or value.
func (q *query) canMaskInPlace(masked []int) bool {
	sel := q.first
	if sel == nil || q.syntax.Body != ast.QueryBody(sel) || sel.Distinct || sel.DistinctOn != nil || sel.Having != nil || sel.Qualify != nil || sel.GroupBy != nil && sel.GroupBy.All ||
		len(q.syntax.OrderBy)+len(q.syntax.SortBy)+len(q.syntax.DistributeBy) > 0 {
		return false
	}
	if _, windowed := q.project.Input.(*rel.Window); windowed && q.dialect.Binding.WindowsSeeAliases {
		return false
	}
	return !slices.ContainsFunc(masked, func(i int) bool {
		item := q.columns[i].item
		return item == nil || q.hasPlaceholder(item.Span) || slices.ContainsFunc(q.st.Wording.AliasUses, func(use rel.AliasUse) bool { return use.Item == item.Span })
	})
}

func (q *query) maskInPlace(masked []int) {
	q.keepNames(masked)
	for _, i := range masked {
		c, name := q.columns[i], q.resultName(i)
		at := c.item.Expr.Range()
		text := q.maskValue(c.item.Span, name, operand(q.editor.Render(at)), c.Type, q.flow.Columns[c.id])
		q.replace(q.editor, at, text)
		if len(c.item.Aliases) == 0 && (c.named || !q.names(dialect.ByPosition)) {
			q.replace(q.editor, c.item.Span, q.editor.Render(c.item.Span).Between("", " AS "+q.dialect.Name(name)))
		}
	}
}

// maskAround leaves the query as it is, and masks its result in a SELECT around it.
func (q *query) maskAround(masked []int) (obstacle string) {
	order, obstacle := q.ordering()
	if obstacle != "" {
		return obstacle
	}
	outer, ok := q.enclose(order.extra)
	if !ok {
		return "its result columns do not each have a name of their own"
	}
	items := make([]sqltext.Text, len(q.columns))
	for i, c := range q.columns {
		name, at := q.resultName(i), q.syntax.Span
		if q.project != nil {
			at = q.project.Items[i].Span
		}
		items[i] = sqltext.Plain(outer.column(i))
		if slices.Contains(masked, i) {
			items[i] = q.maskValue(at, name, items[i], c.Type, q.flow.Columns[c.id])
		} else if name == outer.names[i] {
			continue
		}
		items[i] = items[i].Between("", " AS "+q.dialect.Name(name))
	}
	outer.finish(items, order.clause(outer))
	return ""
}

// warnOfExposures points out where raw values decide rows, and so can be guessed at.
func (e *edition) warnOfExposures() {
	for _, exposure := range e.flow.Exposures {
		var names []string
		for _, s := range protected(exposure.Marks).Sources() {
			names = append(names, sourceName(s))
		}
		slices.Sort(names)
		if names != nil {
			e.caution(exposure.At, codeRawValues, fmt.Sprintf("this %s sees the raw values of %s, so the rows of the result can give them away", exposure.Clause, strings.Join(slices.Compact(names), ", ")),
				"with --timing pre it would see masked values")
		}
	}
}
