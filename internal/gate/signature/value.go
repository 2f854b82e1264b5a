package signature

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// Value is an expression, with the name that the query gives it.
type Value struct {
	Hash Hash
	Name string
	// Copies names the column of which it is a plain copy, if it is one.
	Copies string
	// Parameter names the parameter or variable that it is, if it is one.
	Parameter string
	// Inner has the hashes of what it merely wraps, outermost first: round(sum(fee), 2) has those of sum(fee) and fee.
	Inner []Hash
	// Texts stands for the text constants in it, and is 0 if there are none.
	Texts Hash
	Shape Shape
	// Aggregate is true for a call across rows, such as count(*), which is no constant though it has no source.
	Aggregate bool
	// Narrows is true if it takes something away from a source; see Extent.
	Narrows bool
}

// values adds the values of an expression, looking through plain copies to the arms of a union.
func (s *signer) values(list []Value, e rel.Expr, name string) []Value {
	const mostValues = 256
	for ref, ok := e.(*rel.ColumnRef); ok && len(list) < mostValues; {
		switch maker := s.makers[ref.ID].(type) {
		case *rel.SetOp:
			for _, inputs := range maker.Inputs {
				id := inputs[slices.Index(maker.Cols, ref.ID)]
				list = s.values(list, &rel.ColumnRef{ID: id}, s.statement.Columns[id].Name)
			}
			return list
		case *rel.CTERef:
			at := slices.Index(maker.Cols, ref.ID)
			ok = !isLasting(maker) && !maker.Def.Recursive && at < len(maker.Def.Cols)
			if ok {
				ref = &rel.ColumnRef{ID: maker.Def.Cols[at]}
			}
		default:
			ref, ok = s.exprs[ref.ID].(*rel.ColumnRef)
		}
	}
	value := Value{Hash: s.expr(e), Name: name, Inner: s.inner(e), Texts: s.texts(e), Shape: s.shapeOf(e), Narrows: s.narrows(e)}
	switch original := s.original(e).(type) {
	case *rel.ColumnRef:
		value.Copies = s.statement.Columns[original.ID].Name
	case *rel.Call:
		value.Aggregate = original.Aggregate
	}
	value.Parameter = s.parameterOf(s.original(e))
	return append(list, value)
}

// parameterOf names the parameter or the variable that an expression is, also in the one row of a VALUES. It gives "" for any other.
func (s *signer) parameterOf(e rel.Expr) string {
	switch e := e.(type) {
	case *rel.ColumnRef:
		if rows, ok := s.makers[e.ID].(*rel.Values); ok && len(rows.Rows) == 1 && len(rows.Rows[0]) == len(rows.Cols) {
			return s.parameterOf(rows.Rows[0][slices.Index(rows.Cols, e.ID)])
		}
	case *rel.Parameter:
		return strings.ToLower(strings.TrimLeft(e.Name, "@:$"))
	case *rel.Unknown:
		return strings.ToLower(strings.Trim(e.Name, "${}"))
	case *rel.Template:
		if len(e.Parts) == 1 {
			return strings.ToLower(e.Parts[0].Variable)
		}
	}
	return ""
}

// original looks through the select items that only copy a value.
func (s *signer) original(e rel.Expr) rel.Expr {
	if ref, ok := e.(*rel.ColumnRef); ok && s.exprs[ref.ID] != nil {
		return s.original(s.exprs[ref.ID])
	}
	return e
}

// texts hashes the set of text constants in the nearest parts of an expression.
func (s *signer) texts(e rel.Expr) Hash {
	var found []Hash
	stepsLeft := 64
	var visit func(rel.Expr)
	visit = func(e rel.Expr) {
		if stepsLeft--; stepsLeft < 0 || e == nil {
			return
		}
		if ref, ok := e.(*rel.ColumnRef); ok {
			visit(s.exprs[ref.ID])
		} else if literal, ok := e.(*rel.Literal); ok && literal.Kind == ast.String && literal.Value != "" {
			found = append(found, Of(literal.Value))
		} else {
			rel.EachOperand(e, visit)
		}
	}
	visit(e)
	if found == nil {
		return 0
	}
	slices.Sort(found)
	return Of("texts", slices.Compact(found)...)
}

// inner follows an expression down for as long as it has just one operand that is no constant.
func (s *signer) inner(e rel.Expr) (hashes []Hash) {
	const mostSteps = 12
	for range mostSteps {
		var only rel.Expr
		count := 0
		ref, isColumn := e.(*rel.ColumnRef)
		if isColumn {
			for _, only = range s.inputsOf(ref.ID) {
				count++
			}
		} else {
			rel.EachOperand(e, func(operand rel.Expr) {
				if _, isConstant := operand.(*rel.Literal); !isConstant {
					only, count = operand, count+1
				}
			})
		}
		if count != 1 {
			break
		}
		e = only
		if !isColumn {
			hashes = append(hashes, s.expr(e))
		}
	}
	return hashes
}
