package privilege

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
	"github.com/bloodline-sql/bloodline/masking/internal/screen"
)

// confinement says that each of some columns equals one of its values. It is never changed once made.
type confinement map[rel.ColID]values

// values is a set of constants, each true if it was written as a number or a boolean.
type values map[string]bool

// comparison splits `column = x` or `column IN (x, y)`.
func comparison(e rel.Expr) (column rel.ColID, others []rel.Expr, ok bool) {
	op, ok := e.(*rel.Operation)
	if !ok || len(op.Args) < 2 || op.Op != ast.OpIn && op.Op != ast.OpEq && op.Op != ast.OpNullSafeEq {
		return 0, nil, false
	}
	if ref, ok := withoutBinary(op.Args[0]).(*rel.ColumnRef); ok {
		return ref.ID, op.Args[1:], true
	}
	if ref, ok := withoutBinary(op.Args[1]).(*rel.ColumnRef); ok && op.Op != ast.OpIn {
		return ref.ID, op.Args[:1], true
	}
	return 0, nil, false
}

// withoutBinary takes off what makes a value compare byte by byte, as in BINARY region. What is equal so is equal under any collation.
func withoutBinary(e rel.Expr) rel.Expr {
	switch e := e.(type) {
	case *rel.Cast:
		if !e.Type.Is("binary") || e.Type.Params != "" {
			return e
		}
		if recoded := rel.CallOf(e.Expr, function.Convert); recoded != nil && len(recoded.Args) > 0 {
			return recoded.Args[0]
		}
		return e.Expr
	case *rel.Operation:
		if e.Op == ast.OpCollate && namesBinary(e.Args[1]) {
			return withoutTextCast(e.Args[0])
		}
	case *rel.Call:
		if e.Name == "collate" && len(e.Args) == 2 && namesBinary(e.Args[1]) {
			return e.Args[0]
		}
	}
	return e
}

func namesBinary(collation rel.Expr) bool {
	name, ok := collation.(*rel.Literal)
	return ok && name.Kind == ast.String && (name.Value == "" || policy.IsBinary(name.Value))
}

// withoutTextCast takes off the cast that PostgreSQL's citext needs before it will compare bytes.
func withoutTextCast(e rel.Expr) rel.Expr {
	if cast, ok := e.(*rel.Cast); ok && cast.Type.Is("text") {
		return cast.Expr
	}
	return e
}

// exact gives what the conjuncts that compare byte by byte say of the rows for which a condition is true.
func exact(condition rel.Expr) (c confinement) {
	op, ok := condition.(*rel.Operation)
	switch {
	case !ok:
	case op.Op == ast.OpAnd:
		for _, arg := range op.Args {
			c = c.and(exact(arg))
		}
	case op.Op == ast.OpOr:
		c = exact(op.Args[0])
		for _, arg := range op.Args[1:] {
			c = c.or(exact(arg))
		}
	case slices.ContainsFunc(op.Args[:min(2, len(op.Args))], func(arg rel.Expr) bool { return withoutBinary(arg) != arg }):
		c = implied(op)
	}
	return c
}

// isConstant reports whether an expression is the same in every row, whether its value is known or not.
func isConstant(e rel.Expr) bool {
	switch withoutBinary(e).(type) {
	case *rel.Literal, *rel.Parameter, *rel.Template:
		return !screen.MayBeSQL(e)
	}
	return false
}

func isValue(l *rel.Literal) bool {
	return l.Kind != ast.Null && l.Kind != ast.Binary && l.Kind != ast.Default
}

// implied gives what holds of every row for which a condition, which may be nil, is true.
func implied(e rel.Expr) (c confinement) {
	if op, ok := e.(*rel.Operation); ok && (op.Op == ast.OpAnd || op.Op == ast.OpOr) {
		return connected(op)
	}
	column, others, ok := comparison(e)
	if !ok {
		return nil
	}
	set := values{}
	for _, other := range others {
		literal, ok := withoutBinary(other).(*rel.Literal)
		if !ok || !isValue(literal) {
			return nil
		}
		set[literal.Value] = set[literal.Value] || literal.Kind != ast.String
	}
	return confinement{column: set}
}

func connected(op *rel.Operation) (c confinement) {
	parts := make([]confinement, len(op.Args))
	for i, arg := range op.Args {
		parts[i] = implied(arg)
	}
	if op.Op == ast.OpOr {
		return parts[0].or(parts[1:]...)
	}
	for _, part := range parts {
		c = c.and(part)
	}
	return c
}

func (c confinement) and(other confinement) confinement {
	if len(other) == 0 {
		return c
	}
	both := maps.Clone(other)
	for id, set := range c {
		if more, ok := both[id]; ok {
			set = set.intersect(more)
		}
		both[id] = set
	}
	return both
}

func (c confinement) or(others ...confinement) confinement {
	either := confinement{}
	for id, set := range c {
		if slices.ContainsFunc(others, func(other confinement) bool { return other[id] == nil }) {
			continue
		}
		either[id] = maps.Clone(set)
		for _, other := range others {
			for value, number := range other[id] {
				either[id][value] = either[id][value] || number
			}
		}
	}
	return either
}

// renamed says of each of to what c says of the column at the same place in from.
func (c confinement) renamed(from, to []rel.ColID) confinement {
	result := confinement{}
	for i := range min(len(from), len(to)) {
		if set, ok := c[from[i]]; ok {
			result[to[i]] = set
		}
	}
	return result
}

// through says of a projection's input what c says of its output.
func (c confinement) through(p *rel.Project) (result confinement) {
	if p.Extends || len(c) == 0 {
		result = c
	}
	for _, item := range p.Items {
		if ref, ok := item.Expr.(*rel.ColumnRef); ok && c[item.ID] != nil {
			result = result.and(confinement{ref.ID: c[item.ID]})
		}
	}
	return result
}

// Two words, or two integers, are equal in an engine only if they are equal here but for their letter case.
var word, integer = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`), regexp.MustCompile(`^(0|-?[1-9]\d{0,8})$`)

func (v values) all(pattern *regexp.Regexp) bool {
	for value := range v {
		if !pattern.MatchString(value) {
			return false
		}
	}
	return true
}

// intersect gives a set that holds wherever both do. Constants that differ may
// still equal one value, as '1' and '01' do, and then either set alone is safe.
func (v values) intersect(other values) values {
	if len(other) < len(v) {
		v, other = other, v
	}
	alike := v.all(word) && other.all(word) || v.all(integer) && other.all(integer)
	if !alike {
		return v
	}
	folded := map[string]bool{}
	for value := range other {
		folded[strings.ToLower(value)] = true
	}
	common := maps.Clone(v)
	maps.DeleteFunc(common, func(value string, _ bool) bool { return !folded[strings.ToLower(value)] })
	if len(common) == 0 {
		return v
	}
	return common
}
