package taint

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
	"github.com/bloodline-sql/bloodline/masking/internal/screen"
)

// expr gives the marks of an expression, which may be nil.
func (f *follower) expr(e rel.Expr) Marks {
	switch e := e.(type) {
	case nil, *rel.Literal, *rel.Parameter:
		return nil
	case *rel.ColumnRef:
		return f.column(e.ID)
	}
	if !f.isGuard(e.Range(), false) {
		return f.compound(e)
	}
	f.masked++
	f.compound(e) // for the reads of its subqueries
	f.masked--
	return nil
}

func (f *follower) compound(e rel.Expr) Marks {
	switch e := e.(type) {
	case *rel.Template:
		if screen.MayBeSQL(e) {
			return f.variable(e.Span)
		}
	case *rel.Unknown:
		if catalog.Unresolved(e.Name) {
			return f.variable(e.Span)
		}
		if f.Unresolved == nil {
			f.Unresolved = &Source{Column: e.Name}
		}
		return Marks{{Source: f.Unresolved, Form: Opaque}}
	case *rel.Member:
		return f.member(e)
	case *rel.Get:
		return f.get(e)
	case *rel.Call:
		return f.call(e)
	case *rel.Case:
		return f.choice(e)
	case *rel.Cast:
		if e.Type.Is("string") || e.Type.Is("char") && e.Type.Params == "" {
			return f.reshape(e.Expr)
		}
	case *rel.Operation:
		if e.Op == ast.OpConcat {
			return f.reshape(e.Args...)
		}
	case *rel.Lambda:
		f.items(e.Params)
	case *rel.Subquery:
		return f.subquery(e)
	}
	var marks Marks
	rel.EachOperand(e, func(operand rel.Expr) { marks = marks.with(f.obscure(operand)) })
	return marks
}

func (f *follower) obscure(list ...rel.Expr) (marks Marks) {
	for _, e := range list {
		marks = marks.with(f.computed(f.expr(e)).changed(opaque))
	}
	return marks
}

func (f *follower) reshape(list ...rel.Expr) (marks Marks) {
	for _, e := range list {
		marks = marks.with(f.computed(f.expr(e)).changed(reshaped))
	}
	return marks
}

func (f *follower) variable(at rel.Span) Marks {
	if f.Variable == nil {
		f.Variable, f.VariableAt = &Source{}, f.place(at)
	}
	return Marks{{Source: f.Variable, Form: Opaque}}
}

// member reads a column by name from among unknown ones. The name is enough to tell that no rule is on it.
func (f *follower) member(e *rel.Member) (marks Marks) {
	for _, m := range f.column(e.Rest) {
		if read := m.Source.Read; m.Source.Column != catalog.Rest || m.Form != Copy || read.Protection.On(read.Table, e.Name) != nil {
			marks = marks.adding(opaque(m))
		}
	}
	return marks
}

func (f *follower) choice(e *rel.Case) Marks {
	marks := f.obscure(e.Operand).with(f.reshape(e.Else))
	for _, when := range e.Whens {
		marks = marks.with(f.obscure(when.Condition)).with(f.reshape(when.Result))
	}
	return marks
}

func (f *follower) subquery(e *rel.Subquery) Marks {
	// Its rows are decided outside any mask around its value.
	masked, exposed := f.masked, len(f.Exposures)
	f.masked = 0
	f.node(e.Plan)
	f.masked = masked
	marks := f.obscure(e.Left)
	for _, exposure := range f.Exposures[exposed:] {
		marks = marks.with(exposure.Marks.changed(opaque))
	}
	for _, id := range e.Cols {
		switch {
		case e.Kind == ast.SubqueryScalar && len(e.Cols) == 1:
			marks = marks.with(f.column(id))
		case e.Kind != ast.SubqueryExists:
			marks = marks.with(f.computed(f.column(id)).changed(opaque))
		}
	}
	return marks
}

// keepsLength reports whether the length of a call's result tells no more of argument i than its length.
func keepsLength(c *rel.Call, i int, value Marks) bool {
	switch c.Def.Length {
	case function.OfAll:
		return true
	case function.OfFirst:
		return i == 0
	case function.OfPassed:
		return c.Def.Role(i, len(c.Args)) == function.Passed
	case function.OfExtreme:
		return value.plain()
	}
	return false
}

func (f *follower) call(c *rel.Call) Marks {
	if marks, ok := f.keyCall(c); ok {
		return marks
	}
	marks := f.obscure(c.Filter)
	keys := c.OrderBy
	if c.Over != nil {
		marks, keys = marks.with(f.obscure(c.Over.PartitionBy...)), slices.Concat(keys, c.Over.OrderBy)
	}
	for _, key := range keys {
		marks = marks.with(f.obscure(key.Expr))
	}
	for i, arg := range c.Args {
		value := f.computed(f.expr(arg))
		switch {
		case len(value) == 0:
		case c.Def.Has(function.ComparesOnly) && value.plain():
			// To compare values tells nothing, as long as all of them are protected.
		case keepsLength(c, i, value):
			marks = marks.with(value.changed(reshaped))
		default:
			marks = marks.with(value.changed(opaque))
		}
	}
	return marks
}

// get reads a field, an element or a map's value.
func (f *follower) get(e *rel.Get) Marks {
	base, path := f.expr(e.Base), e.Path
	// An engine converts a subscript to the type of the keys, so only text in a map of text names one key.
	if key, ok := e.Key.(*rel.Literal); ok && len(base) > 0 && !f.namesOneKey(e.Base, key) {
		path = keypath.Any
	}
	marks := f.obscure(e.Key)
	for _, m := range base {
		rest, beyond, overlaps := keypath.Overlap(m.At, path)
		noteKey(m, path, true)
		if path == keypath.Any && isStoredKey(m) && !strings.HasPrefix(string(m.At), string(keypath.Any)) {
			m.Source.Enclosed = true // it may be any key
		}
		switch {
		case !overlaps:
		case beyond != "" || path != keypath.Any && strings.Contains(string(path), string(keypath.Any)):
			marks = marks.with(f.computed(Marks{opaque(m)}))
		default:
			m.At, m.Mixed = rest, m.Mixed || path == keypath.Any
			marks = marks.adding(m)
		}
	}
	return marks
}

func (f *follower) namesOneKey(base rel.Expr, key *rel.Literal) bool {
	var of *ast.Type
	switch base := base.(type) {
	case *rel.ColumnRef:
		of = f.statement.Columns[base.ID].Type
	case *rel.Get:
		of = base.Type
	}
	return key.Kind == ast.String && (of.Is("struct") || of.Is("map") && policy.Textual(of.Key))
}
