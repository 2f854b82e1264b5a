package rel

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// ConstantText gives the value of a string, or of the plainest calls on strings, such as concat('$.', 'page').
func ConstantText(e Expr) (text string, ok bool) {
	switch e := e.(type) {
	case *Literal:
		return e.Value, e.Kind == ast.String
	case *Call:
		if e.Rule != nil || len(e.Args) == 0 || len(e.Args) > 1 && e.Def.Name != "concat" {
			return "", false
		}
		for _, arg := range e.Args {
			part, ok := ConstantText(arg)
			if !ok {
				return "", false
			}
			text += part
		}
		switch e.Def.Name {
		case "concat":
			return text, true
		case "lower":
			return strings.ToLower(text), true
		case "upper":
			return strings.ToUpper(text), true
		}
	}
	return "", false
}
