package signature

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// Extent is how much of a source value is left in another: the steps that have each taken something
// away, innermost first. An empty one is the whole value. substr(trim(phone), 1, 3) has the one step "substr(1,3)".
type Extent []string

// Covers reports whether another extent shows nothing that this one does not: it takes the same steps, and perhaps more.
// Code that is not followed may keep all that it is given, so what comes before it is compared by itself.
func (e Extent) Covers(other Extent) bool {
	if slices.ContainsFunc(e, func(step string) bool { return isCondition(step) && !slices.Contains(other, step) }) {
		return false
	}
	e, other = e.always(), other.always()
	if at, otherAt := slices.IndexFunc(e, isScript), slices.IndexFunc(other, isScript); at >= 0 && otherAt > at {
		other = slices.Concat(other[:at], other[otherAt:])
	}
	if len(e) == 0 || len(e) > len(other) {
		return len(e) == 0
	}
	last := len(e) - 1
	return slices.Equal(e[:last], other[:last]) && (e[last] == other[last] || sliceHolds(e[last], other[last]))
}

// always leaves out the steps that pass a value in only some rows.
func (e Extent) always() Extent {
	if !slices.ContainsFunc(e, isCondition) {
		return e
	}
	return slices.DeleteFunc(slices.Clone(e), isCondition)
}

func isScript(step string) bool { return step == "script" || strings.HasPrefix(step, "script(") }

// ExtentsOf lists the ways by which a column of a table or lasting view reaches a written column.
func ExtentsOf(statement *rel.Statement, write *rel.Write, written, table, column string) (list []Extent) {
	t := tracer{signer: newSigner(statement, write), table: table, column: column, known: map[rel.ColID][]Extent{}}
	for _, c := range write.Columns {
		if c.Name == written {
			for _, value := range c.Values {
				list = append(list, t.extents(value)...)
			}
		}
	}
	return list
}

type tracer struct {
	*signer
	table, column string
	known         map[rel.ColID][]Extent
}

func (t *tracer) extents(e rel.Expr) (list []Extent) {
	if ref, ok := e.(*rel.ColumnRef); ok {
		return t.columnExtents(ref.ID)
	}
	if subquery, ok := e.(*rel.Subquery); ok && subquery.Kind == ast.SubqueryScalar && len(subquery.Cols) == 1 {
		return t.columnExtents(subquery.Cols[0])
	}
	if isGuard(e) {
		return nil
	}
	slice := sliceStep(e, t.statement.Dialect)
	rel.EachOperand(e, func(operand rel.Expr) {
		for _, extent := range t.extents(operand) {
			if step := cmp.Or(slice, stepOf(e, operand), t.conditionStep(e, operand)); step != "" {
				extent = append(slices.Clip(extent), step)
			}
			list, _ = Widest(list, extent)
		}
	})
	return list
}

// isGuard reports whether an expression tests only that a column has a value, or has one of some length.
func isGuard(e rel.Expr) bool {
	if call, ok := e.(*rel.Call); ok {
		return (call.Def == function.IsNull || call.Def == function.NotNull) && isColumn(call.Args)
	}
	test, ok := e.(*rel.Operation)
	if !ok {
		return false
	}
	if len(test.Args) != 2 || !slices.Contains([]ast.Op{ast.OpEq, ast.OpNe, ast.OpLt, ast.OpLe, ast.OpGt, ast.OpGe}, test.Op) {
		return test.Op == ast.OpIsNull && isColumn(test.Args)
	}
	length := rel.CallOf(test.Args[0], function.Named("length"))
	constant, isConstant := test.Args[1].(*rel.Literal)
	return isConstant && (constant.Value == "" && isColumn(test.Args[:1]) || length != nil && isColumn(length.Args))
}

// isColumn reports whether some arguments are one column, perhaps trimmed or otherwise kept whole.
func isColumn(args []rel.Expr) bool {
	if len(args) != 1 {
		return false
	}
	if call, ok := args[0].(*rel.Call); ok {
		return call.Def.Has(function.Keeps) && isColumn(call.Args)
	}
	_, ok := args[0].(*rel.ColumnRef)
	return ok
}

func (t *tracer) columnExtents(id rel.ColID) (list []Extent) {
	if list, seen := t.known[id]; seen {
		return list
	}
	t.known[id] = nil // ends a recursive CTE
	var table string
	switch n := t.makers[id].(type) {
	case *rel.TableScan:
		table = n.Table.Name
	case *rel.CTERef:
		if isLasting(n) {
			table = n.Def.View.Name
		}
	}
	if table == t.table && t.statement.Columns[id].Name == t.column {
		list = []Extent{nil}
	}
	for _, input := range t.inputsOf(id) {
		for _, extent := range t.extents(input) {
			list, _ = Widest(list, extent)
		}
	}
	t.known[id] = list
	return list
}

// Widest adds an extent to a list, unless one there covers it, and reports whether it did.
// A list stops growing at a few dozen, where a long chain of jobs could double it at each.
func Widest(list []Extent, extent Extent) ([]Extent, bool) {
	const most = 32
	if slices.ContainsFunc(list, func(other Extent) bool { return other.Covers(extent) }) {
		return list, false
	}
	narrower := slices.DeleteFunc(slices.Clone(list), extent.Covers)
	if len(narrower) >= most {
		return list, false
	}
	return append(narrower, extent), true
}

type answer uint8

const (
	unasked answer = iota
	no
	yes
)

// narrows reports whether any extent of an expression has a step.
func (s *signer) narrows(e rel.Expr) (found bool) {
	switch e := e.(type) {
	case *rel.Subquery:
		return true
	case *rel.ColumnRef:
		if s.narrowing[e.ID] == unasked {
			s.narrowing[e.ID] = no // ends a recursive CTE
			if slices.ContainsFunc(s.inputsOf(e.ID), s.narrows) {
				s.narrowing[e.ID] = yes
			}
		}
		return s.narrowing[e.ID] == yes
	}
	rel.EachOperand(e, func(operand rel.Expr) {
		_, isConstant := operand.(*rel.Literal)
		found = found || !isConstant && (stepOf(e, operand) != "" || testsFor(e, operand) != nil || s.narrows(operand))
	})
	return found
}

// ExtentOf gives the extent that is known from the names of the functions on a way, without their arguments.
func ExtentOf(functions []string) Extent {
	return slices.DeleteFunc(functions, func(name string) bool {
		def := function.Named(name)
		return def.Has(function.Keeps) || def.Role(1, 2) == function.Passed
	})
}

// stepOf describes what an expression takes away from one of its operands. It is "" if that may be nothing.
func stepOf(e, operand rel.Expr) string {
	var label string
	switch e := e.(type) {
	case *rel.OneOf, *rel.Lambda:
		return ""
	case *rel.Cast:
		if length, isText := textLength(e.Type); e.Type == nil || e.Type.Params == "" || isText && length >= wholeLength {
			return ""
		}
		label = "cast as " + e.Type.String()
	case *rel.Case:
		if operand == e.Else || slices.ContainsFunc(e.Whens, func(when rel.When) bool { return when.Result == operand }) {
			return ""
		}
		label = "case"
	case *rel.Get:
		return string(e.Path)
	case *rel.Operation:
		if e.Op == ast.OpConcat {
			return ""
		}
		label = string(e.Op)
	case *rel.Call:
		if i := slices.Index(e.Args, operand); i >= 0 && keepsValue(e, i) {
			return ""
		}
		if slices.Contains(digests, e.Def) {
			return "digest"
		}
		label = cmp.Or(e.Def.Name, e.Name)
	}
	var constants []string
	rel.EachOperand(e, func(other rel.Expr) {
		if other != operand {
			constants = append(constants, spell(other))
		}
	})
	return label + "(" + strings.Join(constants, ",") + ")"
}

// digests each show as much of a value as the others do.
var digests = []*function.Def{function.Named("md5"), function.Named("sha1"), function.Named("sha2")}

func keepsValue(call *rel.Call, i int) bool {
	switch role, key := call.Role(i), call.Def.Key; {
	case role == function.Passed, role == function.Collected:
		return true
	case key == function.BuildStruct, key == function.BuildMap, key == function.Serialise:
		return true
	}
	return call.Def.Has(function.Keeps)
}

// spell writes out the constants of an argument, such as the 4 of length(phone) - 4.
func spell(e rel.Expr) string {
	switch e := e.(type) {
	case *rel.Literal:
		return e.Value
	case *rel.Operation:
		text := string(e.Op)
		for _, arg := range e.Args {
			text += " " + spell(arg)
		}
		return text
	}
	return "_"
}
