package binder

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// convert fits a value to a type. Engines match struct fields by position, so
// where the names differ the struct is rebuilt under the new ones.
func (b *binder) convert(value rel.Expr, to *ast.Type) rel.Expr {
	if !to.Complex() && !b.mayBeRow(to) {
		return value
	}
	from, at := b.typeOf(value), value.Range()
	if from.Is("struct") && b.mayBeRow(to) {
		to = b.rowType(to)
	} else if from.Is("array") && to.Is("array") && from.Element.Is("struct") && b.mayBeRow(to.Element) {
		to = arrayOf(b.rowType(to.Element))
	}
	if sameFieldNames(from, to) {
		return value
	}
	if list, ok := value.(*rel.Call); ok && to.Is("array") && !list.Aggregate && list.Role(0) == function.Collected {
		converted := *list
		converted.Args = nil
		for _, element := range list.Args {
			converted.Args = append(converted.Args, b.convert(element, to.Element))
		}
		return &converted
	}
	if !from.Is("struct") || len(from.Fields) != len(to.Fields) {
		return rel.NewCall(at, function.RenamedFields, value)
	}
	built := rel.NewCall(at, function.NamedStruct)
	for i, f := range from.Fields {
		var field rel.Expr = &rel.Get{Span: at, Base: value, Path: keypath.Key(f.Name), Type: f.Type}
		if c := rel.CallOf(value, function.NamedStruct); c != nil {
			field = c.Args[2*i+1]
		}
		built.Args = append(built.Args, text(at, to.Fields[i].Name), b.convert(field, to.Fields[i].Type))
	}
	return built
}

// mayBeRow reports whether a type may be one that users have made, with fields of its own.
func (b *binder) mayBeRow(t *ast.Type) bool {
	return t != nil && !t.Complex() && b.site.dialect.Binding.WholeRows && !slices.Contains(castNames, t.Name)
}

// rowType gives the struct that a table's name stands for as a type. For any other name, the fields are not known.
func (b *binder) rowType(named *ast.Type) *ast.Type {
	row := &ast.Type{Name: "struct"}
	name := catalog.ParseName(named.Name)
	if table := b.find(ast.TableName{Database: name.Database, Name: name.Table}, b.site); table != nil && !table.Open {
		for _, c := range table.Columns {
			row.Fields = append(row.Fields, ast.TypeField{Name: c.Name, Type: c.Type})
		}
	}
	return row
}

// inDeclaredTypes converts the result of a query to the types that CREATE TABLE lists before it.
func (b *binder) inDeclaredTypes(result *scope, st *ast.CreateTable) *scope {
	shape := result.visible()
	if len(shape) != len(st.Columns) || slices.ContainsFunc(shape, func(c column) bool { return c.rest }) {
		return result
	}
	types := make([]*ast.Type, len(shape))
	for i, c := range st.Columns {
		types[i] = c.Type
	}
	return b.fitArm(result, shape, types, st.Span)
}

func sameFieldNames(a, b *ast.Type) bool {
	if a == b || !a.Complex() || !b.Complex() || a.Name != b.Name {
		return true
	}
	return sameFieldNames(a.Element, b.Element) && slices.EqualFunc(a.Fields, b.Fields, func(x, y ast.TypeField) bool {
		return x.Name == y.Name && sameFieldNames(x.Type, y.Type)
	})
}

// uniteResults gives the structs that a CASE chooses between the same names.
func (b *binder) uniteResults(choice *rel.Case) {
	if !b.site.dialect.Binding.StructsUnite {
		return
	}
	var results []*rel.Expr
	for i := range choice.Whens {
		results = append(results, &choice.Whens[i].Result)
	}
	if choice.Else != nil {
		results = append(results, &choice.Else)
	}
	b.unite(results)
}

// uniteArguments does the same for those that a function chooses between, or puts in one array.
func (b *binder) uniteArguments(c *rel.Call) {
	if !b.site.dialect.Binding.StructsUnite || len(c.Args) < 2 {
		return
	}
	var alike []*rel.Expr
	for i := range c.Args {
		if role := c.Role(i); role == function.Passed || role == function.Collected {
			alike = append(alike, &c.Args[i])
		}
	}
	b.unite(alike)
}

// unite converts each value to the first complex type among them.
func (b *binder) unite(values []*rel.Expr) {
	var first *ast.Type
	for _, value := range values {
		if first.Complex() {
			*value = b.convert(*value, first)
		} else {
			first = b.typeOf(*value)
		}
	}
}
