package binder

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

func (b *binder) join(j *ast.Join, outer *env) *scope {
	left := b.from(j.Left, j.Span, outer)
	node := &rel.Join{Span: j.Keyword, Kind: j.Kind, Left: left.node, Lateral: isLateral(j.Right)}
	rightSyntax := b.pathAsFunction(j.Right, left, outer)
	node.Lateral = node.Lateral || rightSyntax != j.Right || b.readsPathsInFrom() && b.startsWithPath(j.Right, left, outer)
	if function, ok := rightSyntax.(*ast.TableFunction); ok && j.On == nil && !j.Natural && len(j.Using) == 0 && (j.Kind == ast.Cross || j.Kind == ast.Inner) {
		return b.tableFunction(left, function, outer)
	}
	rightEnv := outer
	if node.Lateral {
		rightEnv = outer.enter(left)
	}
	right := b.from(rightSyntax, j.Span, rightEnv)
	node.Right = right.node
	b.checkWidth(j.Keyword, len(left.cols)+len(right.cols))

	both := b.scopes.Put(scope{node: node, cols: b.scratch.concat(left.cols, right.cols)})
	if j.Natural || len(j.Using) > 0 {
		both = b.joinUsing(j, node, left, right, both)
	} else if j.On != nil {
		node.On = b.expr(j.On, b.filterEnv(both, outer))
	}
	if j.Kind == ast.Semi || j.Kind == ast.Anti {
		fromRight := ids(right.cols)
		return &scope{node: node, cols: slices.DeleteFunc(slices.Clone(both.cols), func(c column) bool { return slices.Contains(fromRight, c.id) })}
	}
	return both
}

func isLateral(relation ast.Relation) bool {
	switch r := relation.(type) {
	case *ast.Derived:
		return r.Lateral
	case *ast.Renamed:
		return isLateral(r.Input)
	case *ast.Join:
		return isLateral(r.Left) || isLateral(r.Right)
	case *ast.Sample:
		return isLateral(r.Input)
	case *ast.TableFunction:
		return true
	}
	return false
}

// joinUsing joins on the named or common columns. Each appears once, first;
// each side's own copy then needs its qualifier.
func (b *binder) joinUsing(j *ast.Join, node *rel.Join, left, right, both *scope) *scope {
	names, at := j.Using, j.Keyword
	var conditions []rel.Expr
	if j.Natural {
		names = commonNames(at, left, right)
		if len(left.open())+len(right.open()) > 0 { // any other column may be common too
			conditions = append(conditions, operation(at, ast.OpEq, anyOf(at, b.outputsOf(at, left.visible())), anyOf(at, b.outputsOf(at, right.visible()))))
		}
	}
	project := &rel.Project{Span: at, Input: node, Extends: true}
	var merged []column
	var used []rel.ColID
	var alias *qualifier
	if j.UsingAlias.Name != "" {
		alias = &qualifier{name: j.UsingAlias.Name, given: j.UsingAlias.Span}
	}
	for _, name := range names {
		syntax := &ast.ColumnRef{Span: name.Span, Parts: []ast.Ident{name}}
		l, r := b.usingColumn(syntax, left), b.usingColumn(syntax, right)
		used = append(used, columnOf(l), columnOf(r))
		conditions = append(conditions, operation(name.Span, ast.OpEq, l, r))
		value := l
		switch {
		case j.Kind == ast.Right, j.Kind == ast.Inner && b.site.dialect.Binding.UsingKeysWiden && isNarrower(b.typeOf(l), b.typeOf(r)):
			value = r
		case j.Kind == ast.Full:
			value = rel.NewCall(name.Span, function.Coalesce, l, r)
		}
		id := columnOf(value)
		if _, plain := value.(*rel.ColumnRef); !plain {
			project.Items = append(project.Items, b.define(name.Name, value))
			id = project.Items[len(project.Items)-1].ID
		}
		merged = append(merged, column{name: name.Name, from: alias, id: id, copies: id})
	}
	if len(conditions) > 0 {
		node.On = operation(at, ast.OpAnd, conditions...)
	}
	result := &scope{node: node, cols: slices.Concat(merged, both.cols)}
	if b.site.dialect.Binding.UsingKeysFirst {
		keysFirst(result.cols[len(merged):], merged, used)
	}
	for i := len(merged); i < len(result.cols); i++ {
		c := &result.cols[i]
		isKey := !c.rest && slices.Contains(used, c.id)
		c.hidden = c.hidden || isKey
		c.unlisted = c.unlisted || isKey && b.site.dialect.Binding.UsingKeysLeaveStars
	}
	if len(project.Items) > 0 && j.Kind != ast.Semi && j.Kind != ast.Anti {
		result.node = project
	} else if len(project.Items) > 0 {
		return both
	}
	return result
}

// widening lists types of numbers, each of which converts to those after it.
var widening = [][]string{{"smallint"}, {"int", "integer"}, {"bigint"}, {"decimal", "numeric"}, {"real"}, {"float", "double"}}

func isNarrower(a, b *ast.Type) bool {
	rank := func(t *ast.Type) int {
		return slices.IndexFunc(widening, func(names []string) bool { return slices.ContainsFunc(names, t.Is) })
	}
	return 0 <= rank(a) && rank(a) < rank(b)
}

// keysFirst puts columns in the order that Spark gives t.* after a join with USING: the keys that this
// join hides, those that earlier ones hid, the keys that it keeps, and only then the other columns.
func keysFirst(cols, merged []column, keys []rel.ColID) {
	kept, shown := ids(merged), map[rel.ColID]bool{}
	for _, c := range cols {
		shown[c.id] = shown[c.id] || !c.hidden
	}
	rank := func(c column) int {
		switch i := slices.Index(keys, c.id); {
		case i >= 0 && !c.rest && slices.Contains(kept, c.id):
			return len(keys) + 1 + i
		case i >= 0 && !c.rest:
			return i
		case !shown[c.id]:
			return len(keys)
		}
		return 2*len(keys) + 1
	}
	slices.SortStableFunc(cols, func(a, b column) int { return rank(a) - rank(b) })
}

// usingColumn resolves a USING column on one side. Of several with its name, Spark takes the first.
func (b *binder) usingColumn(name *ast.ColumnRef, side *scope) rel.Expr {
	if m := side.lookup(name.Parts, nil); len(m.cols) > 1 {
		return ref(name.Span, m.cols[0].id)
	}
	return b.columnRef(name, &env{scope: side})
}

func commonNames(at rel.Span, left, right *scope) []ast.Ident {
	var names []ast.Ident
	for _, c := range left.visible() {
		name := []ast.Ident{{Span: at, Name: c.name}}
		if !c.rest && len(right.lookup(name, nil).cols) > 0 && !slices.Contains(names, name[0]) {
			names = append(names, name[0])
		}
	}
	return names
}
