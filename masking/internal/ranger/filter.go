package ranger

import (
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
)

// maxScopes bounds the grants that one filter becomes.
const maxScopes = 64

// scopesOf gives scopes that between them hold exactly the rows that a filter keeps, or false if there are none such.
func scopesOf(filter string) ([]policy.Scope, bool) {
	e, statement, err := policy.BindExpression(filter)
	if err != nil {
		return nil, false
	}
	scopes := alternatives(e, statement)
	return scopes, scopes != nil
}

func alternatives(e rel.Expr, in *rel.Statement) (scopes []policy.Scope) {
	op, ok := e.(*rel.Operation)
	if !ok {
		return nil
	}
	if op.Op != ast.OpAnd && op.Op != ast.OpOr {
		return listed(op, in)
	}
	for i, arg := range op.Args {
		more := alternatives(arg, in)
		switch {
		case more == nil || len(scopes)*len(more) > maxScopes:
			return nil
		case op.Op == ast.OpOr || i == 0:
			scopes = append(scopes, more...)
		default:
			var product []policy.Scope
			for _, a := range scopes {
				for _, b := range more {
					product = append(product, intersect(a, b))
				}
			}
			scopes = product
		}
	}
	return scopes
}

// listed reads `column = constant` or `column IN (constants)`.
func listed(op *rel.Operation, in *rel.Statement) []policy.Scope {
	args := op.Args
	if _, flipped := args[0].(*rel.Literal); flipped && op.Op == ast.OpEq {
		args = []rel.Expr{args[1], args[0]}
	}
	column, ok := args[0].(*rel.ColumnRef)
	if !ok || op.Op != ast.OpEq && op.Op != ast.OpIn {
		return nil
	}
	values := []string{}
	for _, arg := range args[1:] {
		literal, ok := arg.(*rel.Literal)
		if !ok || literal.Kind == ast.Null || literal.Kind == ast.Binary {
			return nil
		}
		values = append(values, literal.Value)
	}
	return []policy.Scope{{in.Columns[column.ID].Name: values}}
}

func intersect(a, b policy.Scope) policy.Scope {
	both := maps.Clone(b)
	for column, values := range a {
		if others, ok := b[column]; ok {
			values = slices.DeleteFunc(slices.Clone(values), func(v string) bool { return !slices.Contains(others, v) })
		}
		both[column] = values
	}
	return both
}
