package origin

import (
	"strings"

	"github.com/shopspring/decimal"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// constant is the value of an expression that is the same in every row. nil is any other expression.
type constant struct {
	kind  ast.LiteralKind
	value string
}

var (
	nullValue  = &constant{kind: ast.Null}
	trueValue  = &constant{kind: ast.Bool, value: "true"}
	falseValue = &constant{kind: ast.Bool, value: "false"}
	// varies is remembered for a column that is not constant.
	varies = &constant{kind: ast.Default}
)

func boolean(b bool) *constant {
	if b {
		return trueValue
	}
	return falseValue
}

func (c *constant) is(other *constant) bool { return c != nil && *c == *other }

// holds folds the test of one WHEN. operand is nil for a searched CASE.
func (w *Walker) holds(operand, condition rel.Expr) (holds, known bool) {
	value := w.fold(condition)
	if operand != nil {
		value = w.compareConstants(ast.OpEq, w.fold(operand), value)
	}
	value = truth(value)
	return value.is(trueValue), value != nil
}

// truth reads a constant as a condition.
func truth(c *constant) *constant {
	switch {
	case c == nil || c.kind == ast.Bool || c.kind == ast.Null:
		return c
	case c.kind == ast.Int:
		return boolean(strings.Trim(c.value, "-0") != "")
	}
	return nil
}

func (w *Walker) fold(e rel.Expr) *constant {
	switch e := e.(type) {
	case *rel.Literal:
		if e.Kind <= ast.String {
			return &constant{kind: e.Kind, value: e.Value}
		}
	case *rel.ColumnRef:
		return w.foldColumn(e.ID)
	case *rel.Operation:
		return w.foldOperation(e)
	}
	return nil
}

func (w *Walker) foldColumn(id rel.ColID) *constant {
	c := &w.columns[id]
	if c.constant == nil {
		var value *constant
		c.constant = varies
		if ref, ok := c.node.(*rel.CTERef); ok && !c.padded && !ref.Def.Recursive && !w.stopsAt(ref) && int(c.position) < len(ref.Def.Cols) {
			w.indexPlan(ref.Def.Input)
			value = w.foldColumn(ref.Def.Cols[c.position])
		} else if !c.padded {
			value = w.fold(c.expr)
		}
		if value != nil {
			c.constant = value
		}
	}
	if c.constant == varies {
		return nil
	}
	return c.constant
}

func (w *Walker) foldOperation(e *rel.Operation) *constant {
	switch e.Op {
	case ast.OpAnd, ast.OpOr:
		return connect(e.Op == ast.OpOr, len(e.Args), func(i int) *constant { return truth(w.fold(e.Args[i])) })
	}
	if len(e.Args) == 0 {
		return nil
	}
	first := w.fold(e.Args[0])
	if first == nil {
		return nil
	}
	against := func(op ast.Op, i int) *constant { return w.compareConstants(op, first, w.fold(e.Args[i])) }
	switch e.Op {
	case ast.OpNot:
		first = truth(first)
		if first != nil && first.kind == ast.Bool {
			return boolean(first.is(falseValue))
		}
		return first
	case ast.OpIsNull:
		return boolean(first.kind == ast.Null)
	case ast.OpEq, ast.OpNe, ast.OpLt, ast.OpLe, ast.OpGt, ast.OpGe:
		return against(e.Op, 1)
	case ast.OpIn:
		return connect(true, len(e.Args)-1, func(i int) *constant { return against(ast.OpEq, i+1) })
	case ast.OpBetween:
		return connect(false, 2, func(i int) *constant { return against([]ast.Op{ast.OpGe, ast.OpLe}[i], i+1) })
	case ast.OpAdd, ast.OpSub, ast.OpMul:
		return arithmetic(e.Op, first, w.fold(e.Args[1]))
	}
	return nil
}

// connect folds an AND or an OR in three-valued logic. decisive is the truth with
// which one operand settles the result: true for OR, and false for AND.
func connect(decisive bool, count int, operand func(int) *constant) *constant {
	result := boolean(!decisive)
	for i := range count {
		switch value := operand(i); {
		case value.is(boolean(decisive)):
			return value
		case value == nil || result != nil && value.kind == ast.Null:
			result = value
		}
	}
	return result
}

// number reads a number that every engine holds exactly, whichever type it gives it.
func (c *constant) number() (decimal.Decimal, bool) {
	const exactDigits = 9
	if c == nil || c.kind != ast.Int && c.kind != ast.Decimal || len(c.value) > exactDigits || strings.ContainsAny(c.value, "eE") {
		return decimal.Zero, false
	}
	n, err := decimal.NewFromString(c.value)
	return n, err == nil
}

func arithmetic(op ast.Op, a, b *constant) *constant {
	x, okA := a.number()
	y, okB := b.number()
	if !okA || !okB || a.kind != ast.Int || b.kind != ast.Int {
		return nil
	}
	var result decimal.Decimal
	switch op {
	case ast.OpAdd:
		result = x.Add(y)
	case ast.OpSub:
		result = x.Sub(y)
	default:
		result = x.Mul(y)
	}
	return &constant{kind: ast.Int, value: result.String()}
}

// compareConstants folds a comparison only where no engine's coercion or collation could change it.
func (w *Walker) compareConstants(op ast.Op, a, b *constant) *constant {
	if a == nil || b == nil {
		return nil
	}
	if a.kind == ast.Null || b.kind == ast.Null {
		return nullValue
	}
	x, okA := a.number()
	if y, okB := b.number(); okA && okB {
		order := x.Cmp(y)
		return boolean(order == 0 && (op == ast.OpEq || op == ast.OpLe || op == ast.OpGe) ||
			order < 0 && (op == ast.OpNe || op == ast.OpLt || op == ast.OpLe) ||
			order > 0 && (op == ast.OpNe || op == ast.OpGt || op == ast.OpGe))
	}
	plain := a.kind == b.kind && (a.kind == ast.String || a.kind == ast.Bool) && (op == ast.OpEq || op == ast.OpNe)
	if !plain || a.value != b.value && dialect.Of(w.statement.Dialect).Values.Collations && mayCollateEqual(a.value, b.value) {
		return nil
	}
	return boolean((a.value == b.value) == (op == ast.OpEq))
}

// mayCollateEqual allows for MySQL's collations, which ignore case, accents and trailing spaces.
func mayCollateEqual(a, b string) bool {
	return strings.EqualFold(strings.TrimRight(a, " "), strings.TrimRight(b, " ")) ||
		strings.ContainsFunc(a+b, func(r rune) bool { return r < ' ' || r > '~' })
}
