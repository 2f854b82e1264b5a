package rewrite

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/masking/internal/sqltext"
)

// givesOneColumn is false for a star, a generator and a name that is a pattern.
func givesOneColumn(item *ast.SelectItem) bool {
	switch x := item.Expr.(type) {
	case *ast.Star:
		return false
	case *ast.ColumnRef:
		return !strings.ContainsAny(x.Parts[len(x.Parts)-1].Name, `.*+?|([\^`)
	case *ast.Call:
		return function.Named(x.Name).Class != function.Generator && len(item.Aliases) < 2
	}
	return true
}

func asWritten(file *source.File, name ast.Ident) string {
	if written := strings.Trim(file.Slice(name.Span), "`\"'"); strings.EqualFold(written, name.Name) {
		return written
	}
	return name.Name
}

// writtenName gives the name that a select item takes from its alias or its column, or "".
func writtenName(editor *sqltext.Editor, item *ast.SelectItem, rules *dialect.Binding) string {
	if len(item.Aliases) > 0 {
		return asWritten(editor.File, item.Aliases[0])
	}
	x := item.Expr
	if cast, ok := x.(*ast.Cast); ok && rules.CastKeepsName {
		x = cast.Expr
	}
	switch x := x.(type) {
	case *ast.ColumnRef:
		return asWritten(editor.File, x.Parts[len(x.Parts)-1])
	case *ast.Field:
		return asWritten(editor.File, x.Name)
	}
	return ""
}

// nameByText gives the name that MySQL makes up for an item: its text, or a string's value.
func nameByText(file *source.File, item *ast.SelectItem) string {
	const longest = 255
	name := file.Slice(item.Span)
	if literal, ok := item.Expr.(*ast.Literal); ok && literal.Kind == ast.String {
		name = literal.Value
	}
	return strings.ToValidUTF8(name[:min(len(name), longest)], "")
}

var sparkInfix = map[ast.Op]string{
	ast.OpAnd: "AND", ast.OpOr: "OR", ast.OpEq: "=", ast.OpLt: "<", ast.OpLe: "<=", ast.OpGt: ">", ast.OpGe: ">=", ast.OpNullSafeEq: "<=>",
	ast.OpAdd: "+", ast.OpSub: "-", ast.OpMul: "*", ast.OpDiv: "/", ast.OpMod: "%", ast.OpIntDiv: "div",
}

// nameByExpression gives the name that Spark makes up for an expression. For forms that it does not know, it gives their text.
func nameByExpression(file *source.File, x ast.Expr) string {
	list := func(args []ast.Expr) string {
		names := make([]string, len(args))
		for i, arg := range args {
			names[i] = nameByExpression(file, arg)
		}
		return strings.Join(names, ", ")
	}
	switch x := x.(type) {
	case *ast.ColumnRef:
		return asWritten(file, x.Parts[len(x.Parts)-1])
	case *ast.Star:
		return "1"
	case *ast.Literal:
		if x.Kind == ast.Null {
			return "NULL"
		}
		return x.Value
	case *ast.Subquery:
		if x.Kind == ast.SubqueryScalar {
			return "scalarsubquery()"
		}
	case *ast.Index:
		return nameByExpression(file, x.Base) + "[" + nameByExpression(file, x.Key) + "]"
	case *ast.Cast:
		return "CAST(" + nameByExpression(file, x.Expr) + " AS " + strings.ToUpper(x.Type.String()) + ")"
	case *ast.Call:
		if x.Distinct && x.Over == nil {
			return x.Name + "(DISTINCT " + list(x.Args) + ")"
		} else if x.Over == nil && x.Filter == nil {
			return x.Name + "(" + list(x.Args) + ")"
		}
	case *ast.Case:
		return sparkCaseName(file, x)
	case *ast.Operation:
		switch infix := sparkInfix[x.Op]; {
		case infix != "" && len(x.Args) == 2:
			return "(" + list(x.Args[:1]) + " " + infix + " " + list(x.Args[1:]) + ")"
		case x.Op == ast.OpIsNull:
			return "(" + list(x.Args) + " IS NULL)"
		case x.Op == ast.OpLike && len(x.Args) == 2:
			return list(x.Args[:1]) + " LIKE " + list(x.Args[1:])
		case x.Op == ast.OpConcat && len(x.Args) == 2:
			return "concat(" + list(x.Args) + ")"
		}
	}
	return strings.Join(strings.Fields(file.Slice(x.Range())), " ")
}

func sparkCaseName(file *source.File, x *ast.Case) string {
	name := "CASE"
	for _, when := range x.Whens {
		condition := nameByExpression(file, when.Condition)
		if x.Operand != nil {
			condition = "(" + nameByExpression(file, x.Operand) + " = " + condition + ")"
		}
		name += " WHEN " + condition + " THEN " + nameByExpression(file, when.Result)
	}
	if x.Else != nil {
		name += " ELSE " + nameByExpression(file, x.Else)
	}
	return name + " END"
}
