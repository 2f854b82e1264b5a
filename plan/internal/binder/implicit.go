package binder

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// timeWindowKey finds Spark's window(time, length) or session_window(time, gap) among the keys of a GROUP BY.
func timeWindowKey(group *ast.GroupBy) *ast.Call {
	for i := 0; group != nil && i < len(group.Elements); i++ {
		for _, key := range group.Elements[i].Keys {
			if c, ok := key.(*ast.Call); ok && function.Named(c.Name).Has(function.TimeWindow) {
				return c
			}
		}
	}
	return nil
}

// timeWindow binds window.start and its kin, since that key makes a column named after its function. It returns nil for other names.
func (b *binder) timeWindow(name *ast.ColumnRef, e *env) rel.Expr {
	k := e.block
	if k == nil || k.timeWindow == nil || name.Parts[0].Name != k.timeWindow.Name || len(e.scope.lookup(name.Parts, nil).cols) > 0 {
		return nil
	}
	key := k.timeWindow
	k.timeWindow = nil // its own arguments cannot name it
	value := b.expr(key, e)
	k.timeWindow = key
	return b.fields(value, name.Span, name.Parts[1:], e)
}

// implicitName binds a name that no column has, but that the engine gives a meaning. It returns nil if there is none.
func (b *binder) implicitName(name *ast.ColumnRef, e *env) rel.Expr {
	if variable := b.sessionVariable(name, e); variable != nil || len(name.Parts) > 1 || !b.site.dialect.Binding.ImplicitNames {
		return variable
	}
	switch word := name.Parts[0]; {
	case word.Quoted:
		return b.generatedName(word, e)
	case word.Name == "user":
		return rel.NewCall(name.Span, function.CurrentUser)
	case word.Name == "default" && b.inserting && e.parent == nil:
		return rel.NewCall(name.Span, function.Default)
	}
	return nil
}

var punctuation = strings.NewReplacer("(", "", ")", "", " ", "", "'", "", `"`, "", "`", "")

// generatedName binds the name that Spark makes up for a select item without an alias, as `(a + 1)` for a+1.
func (b *binder) generatedName(word ast.Ident, e *env) rel.Expr {
	if !strings.Contains(word.Name, "(") {
		return nil
	}
	var names []string
	for _, c := range e.scope.visible() {
		names = append(names, c.name)
	}
	for i := 0; e.block != nil && i < len(e.block.items); i++ {
		names = append(names, e.block.items[i].name)
	}
	wanted := punctuation.Replace(word.Name)
	names = slices.DeleteFunc(names, func(name string) bool { return punctuation.Replace(name) != wanted })
	if len(names) != 1 {
		return nil
	}
	word.Name = names[0]
	return b.resolve(&ast.ColumnRef{Span: word.Span, Parts: []ast.Ident{word}}, e)
}
