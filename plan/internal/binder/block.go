package binder

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// block gathers the parts of one SELECT. Its clauses are all bound over the
// input first; only then is it known which operators it needs.
type block struct {
	input        *scope
	namedWindows []ast.NamedWindow
	items        []item
	// byName indexes items[:indexed] by name.
	byName  map[string]int
	indexed int

	groupBy    *ast.GroupBy
	timeWindow *ast.Call
	keys       []rel.Projection
	grouping   []rel.GroupElement
	grouped    map[rel.ColID]bool
	aggregates []rel.Projection
	windows    []rel.Projection
	generators []*rel.Generate
	// computed holds the ids made above the input; the value is true for an aggregate.
	computed map[rel.ColID]bool

	having, qualify rel.Expr
	distinctOn      []rel.Expr
	sort            *rel.Sort
}

// item is one column of a select list.
type item struct {
	rel.Projection
	name string
	rest bool
	// size counts the nodes of its expression.
	size int
}

func (b *binder) newBlock(input *scope, outer *env) (*block, *env) {
	e := outer.enter(input)
	e.block = b.blocks.Put(block{input: input})
	return e.block, e
}

// find returns the first item of that name, or nil.
func (k *block) find(name string) *item {
	for ; k.indexed < len(k.items); k.indexed++ {
		it := &k.items[k.indexed]
		first, taken := k.byName[it.name]
		if taken && columnOf(it.Expr) >= 0 { // in "SELECT s.a, a" the name is the column's
			_, isField := k.items[first].Expr.(*rel.Get)
			taken = !isField
		}
		if !taken {
			put(&k.byName, it.name, k.indexed)
		}
	}
	if i, ok := k.byName[name]; ok {
		return &k.items[i]
	}
	return nil
}

func (b *binder) addItem(k *block, at rel.Span, out output, size int) {
	of := b.typeOf(out.expr)
	id := b.newColumn(out.name, of, out.rest)
	k.items = append(k.items, item{rel.Projection{Span: at, ID: id, Expr: out.expr}, out.name, out.rest, size})
}

func (b *binder) selectItems(items []ast.SelectItem, e *env) {
	k, e := e.block, e.withAliases(aliasLateral)
	if k.items == nil {
		k.items = b.items.Take(len(items))[:0]
	}
	unnamed := 0
	for position, it := range items {
		if b.site.dialect.Binding.NumbersUnnamed {
			position = unnamed
			if _, isStar := it.Expr.(*ast.Star); !isStar && len(it.Aliases) == 0 && nameOf(it.Expr) == "" {
				unnamed++
			}
		}
		if several, ok := b.expandItem(it, e); ok {
			if need := len(k.items) + len(several); need > cap(k.items) {
				k.items = append(b.items.Take(max(need, 2*len(k.items)))[:0], k.items...)
			}
			for _, out := range several {
				b.addItem(k, it.Span, out, 1)
			}
			b.checkWidth(it.Span, len(k.items))
			continue
		}
		before := b.exprCount
		if fragment, ok := it.Expr.(*ast.Template); ok && !fragment.Quoted && len(it.Aliases) == 0 && fragment.Parts[0].RunDate == nil {
			b.splicedItems = true
		}
		value := b.value(it.Expr, e)
		out := output{name: b.itemName(it, position), expr: value}
		if strings.Contains(out.name, "${"+ast.EachItem) { // a loop makes one such column for each item
			out = output{name: catalog.Rest, expr: anyOf(it.Span, []output{out}), rest: true}
		}
		b.addItem(k, it.Span, out, b.exprCount-before)
	}
}

// expandItem binds a select item that may give several columns.
func (b *binder) expandItem(it ast.SelectItem, e *env) ([]output, bool) {
	if rest := b.listedRest(it, e); len(rest) > 0 {
		return rest, true
	}
	switch x := it.Expr.(type) {
	case *ast.Star:
		return b.starItem(x, it.Aliases, e), true
	case *ast.ColumnRef:
		return b.patternColumns(x, e)
	case *ast.Call:
		if x.Over == nil && (b.meaning(x).Is.Class == function.Generator || len(it.Aliases) > 1) {
			names := it.Aliases
			if names == nil && b.site.dialect.Binding.Unaliased == dialect.ByFunction {
				names = []ast.Ident{{Span: x.Span, Name: x.Name}}
			}
			generate, cols := b.generate(x, ast.Alias{Columns: names}, e)
			e.block.generators = append(e.block.generators, generate)
			for _, c := range cols {
				put(&e.block.computed, c.id, false)
			}
			return b.outputsOf(it.Span, cols), true
		}
	}
	return nil, false
}

// nameOf gives the name that an expression has without an alias, or "".
func nameOf(x ast.Expr) string {
	switch x := x.(type) {
	case *ast.ColumnRef:
		return x.Parts[len(x.Parts)-1].Name
	case *ast.Field:
		return x.Name.Name
	case *ast.Aliased:
		return x.Alias.Name
	}
	return ""
}

// itemName names a select item as its engine would: Hive by position, the others by its text.
func (b *binder) itemName(it ast.SelectItem, position int) string {
	if len(it.Aliases) > 0 {
		return it.Aliases[0].Name
	}
	if name := nameOf(it.Expr); name != "" {
		return name
	}
	if cast, ok := it.Expr.(*ast.Cast); ok && b.site.dialect.Binding.CastKeepsName && nameOf(cast.Expr) != "" {
		return nameOf(cast.Expr)
	}
	if b.site.dialect.Binding.Unaliased == dialect.ByFunction {
		return cmp.Or(nameByFunction(it.Expr), "?column?")
	}
	if b.site.dialect.Binding.NumbersUnnamed {
		return b.site.dialect.Binding.PositionPrefix + strconv.Itoa(position) + "_"
	}
	const longest = 200
	if b.site.dialect.Binding.Unaliased == dialect.ByPosition || it.End-it.Start > longest {
		return cmp.Or(b.site.dialect.Binding.PositionPrefix, "_c") + strconv.Itoa(position)
	}
	if literal, ok := it.Expr.(*ast.Literal); ok && literal.Kind == ast.String && literal.Value != "" && literal.Value != "*" {
		return fold(literal.Value)
	}
	written := strings.Join(strings.Fields(fold(b.site.file.Slice(it.Span))), " ")
	if b.site.dialect.Binding.Unaliased == dialect.ByExpression && written == "count(*)" {
		return "count(1)"
	}
	return cmp.Or(written, "_c"+strconv.Itoa(position))
}

// operators stacks the block's operators on its input, up to the select list.
func (b *binder) operators(k *block, at rel.Span) rel.Node {
	node := k.input.node
	if k.groupBy != nil || len(k.aggregates) > 0 {
		node = b.aggregate(k, at)
	}
	if k.having != nil {
		node = &rel.Filter{Span: k.having.Range(), Input: node, Condition: k.having, Clause: "having"}
	}
	if len(k.windows) > 0 {
		node = &rel.Window{Span: at, Input: node, Functions: k.windows}
	}
	if k.qualify != nil {
		node = &rel.Filter{Span: k.qualify.Range(), Input: node, Condition: k.qualify, Clause: "qualify"}
	}
	for _, generate := range k.generators {
		generate.Input, node = node, generate
	}
	return node
}

// project puts the select list on top of node.
func (b *binder) project(k *block, at rel.Span, node rel.Node) *scope {
	project := &rel.Project{Span: at, Input: node, Items: b.projections.Take(len(k.items))}
	result := b.scopes.Put(scope{node: project, cols: b.scratch.take(len(k.items)), under: k.input})
	for i, it := range k.items {
		project.Items[i] = it.Projection
		result.cols[i] = column{name: it.name, span: it.Span, id: it.ID, copies: it.ID, rest: it.rest}
		if plain, ok := it.Expr.(*rel.ColumnRef); ok {
			result.cols[i].copies = plain.ID
		}
	}
	return result
}

// mapExprs replaces each expression that stands above the aggregation.
func (k *block) mapExprs(f func(rel.Expr) rel.Expr) {
	for i := range k.items {
		k.items[i].Expr = f(k.items[i].Expr)
	}
	for i := range k.windows {
		k.windows[i].Expr = rel.MapOperands(k.windows[i].Expr, f)
	}
	for _, generate := range k.generators {
		generate.Call, _ = rel.MapOperands(generate.Call, f).(*rel.Call)
	}
	for _, condition := range []*rel.Expr{&k.having, &k.qualify} {
		if *condition != nil {
			*condition = f(*condition)
		}
	}
	for i, key := range k.distinctOn {
		k.distinctOn[i] = f(key)
	}
	mapSort(k.sort, f)
}

func mapSort(sort *rel.Sort, f func(rel.Expr) rel.Expr) {
	if sort != nil {
		sort.Keys = rel.MapKeys(sort.Keys, f)
		for i, key := range sort.Distribute {
			sort.Distribute[i] = f(key)
		}
	}
}
