package binder

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

var (
	stringType  = &ast.Type{Name: "string"}
	intType     = &ast.Type{Name: "int"}
	bigintType  = &ast.Type{Name: "bigint"}
	literalType = map[ast.LiteralKind]*ast.Type{
		ast.String: stringType, ast.Int: intType, ast.Bool: {Name: "boolean"}, ast.Date: {Name: "date"}, ast.Timestamp: {Name: "timestamp"},
	}
	resultType = [...]*ast.Type{
		function.Text:     stringType,
		function.BigInt:   bigintType,
		function.TextList: arrayOf(stringType),
		function.AnyList:  arrayOf(nil),
		function.TextMap:  {Name: "map", Key: stringType, Element: stringType},
		function.AnyMap:   {Name: "map"},
		// These two depend on the arguments.
		function.LikeFirst:     nil,
		function.ValuesOfFirst: nil,
	}
)

func arrayOf(element *ast.Type) *ast.Type { return &ast.Type{Name: "array", Element: element} }

// typeOf works out as much of a type as names depend on: the shape of a complex
// value. It returns nil where it cannot tell.
func (b *binder) typeOf(e rel.Expr) *ast.Type {
	switch e := e.(type) {
	case *rel.ColumnRef:
		return b.out.Columns[e.ID].Type
	case *rel.Literal:
		return literalType[e.Kind]
	case *rel.Get:
		return e.Type
	case *rel.Cast:
		return e.Type
	case *rel.Call:
		return b.typeOfCall(e)
	case *rel.Lambda:
		return b.typeOf(e.Body)
	case *rel.Case:
		var results []rel.Expr
		for _, when := range e.Whens {
			results = append(results, when.Result)
		}
		return b.commonType(append(results, e.Else))
	case *rel.Subquery:
		if e.Kind == ast.SubqueryScalar && len(e.Cols) == 1 {
			return b.out.Columns[e.Cols[0]].Type
		}
	}
	return nil
}

// commonType is the first complex type among the values, or the simple type that all share.
func (b *binder) commonType(values []rel.Expr) *ast.Type {
	var common *ast.Type
	agree := true
	for _, value := range values {
		if literal, ok := value.(*rel.Literal); value == nil || ok && literal.Kind == ast.Null {
			continue
		}
		t := b.typeOf(value)
		if t.Complex() {
			return t
		}
		agree = agree && t != nil && (common == nil || common.Name == t.Name && common.Params == t.Params)
		common = t
	}
	if !agree {
		return nil
	}
	return common
}

func (b *binder) typeOfCall(c *rel.Call) *ast.Type {
	if t := resultType[c.Def.Result]; t != nil || len(c.Args) == 0 {
		return t
	}
	switch {
	case c.Def.Key == function.ParseBySchema:
		return c.Schema
	case c.Def.Key == function.BuildStruct:
		return b.typeOfStruct(c)
	case c.Def == function.Map:
		return &ast.Type{Name: "map", Key: bounded(b.typeOf(c.Args[0])), Element: bounded(b.typeOf(c.Args[len(c.Args)-1]))}
	case c.Def.Key == function.MapElements:
		return arrayOf(bounded(b.typeOf(c.Args[len(c.Args)-1])))
	case c.Def.Result == function.LikeFirst:
		return b.typeOf(c.Args[0])
	case c.Def.Result == function.ValuesOfFirst:
		return arrayOf(b.typeOf(b.element(c.Args[0])))
	}
	var passed []rel.Expr
	for i, arg := range c.Args {
		switch c.Role(i) {
		case function.Collected:
			return arrayOf(bounded(b.typeOf(arg)))
		case function.Passed:
			passed = append(passed, arg)
		}
	}
	return b.commonType(passed)
}

func (b *binder) typeOfStruct(c *rel.Call) *ast.Type {
	t := &ast.Type{Name: "struct"}
	for i := 0; i+1 < len(c.Args); i += 2 {
		key, ok := c.Args[i].(*rel.Literal)
		if !ok || key.Kind != ast.String {
			return nil
		}
		t.Fields = append(t.Fields, ast.TypeField{Name: fold(key.Value), Type: bounded(b.typeOf(c.Args[i+1]))})
	}
	return t
}

// bounded returns nil for a very large type. A struct of two copies of its input doubles at each level.
func bounded(t *ast.Type) *ast.Type {
	budget := 2_000
	var fits func(*ast.Type) bool
	fits = func(t *ast.Type) bool {
		budget--
		return t == nil || budget > 0 && fits(t.Key) && fits(t.Element) &&
			!slices.ContainsFunc(t.Fields, func(f ast.TypeField) bool { return !fits(f.Type) })
	}
	if !t.Complex() || fits(t) {
		return t
	}
	return nil
}
