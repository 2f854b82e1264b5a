package binder

import (
	"slices"
	"strconv"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// selectBlock binds a SELECT over input, with the ordering that directly follows it.
func (b *binder) selectBlock(sel *ast.Select, order *ast.Ordering, input *scope, outer *env) *scope {
	from, where := b.rowsFrom, b.rowsWhere
	defer func() { b.rowsFrom, b.rowsWhere = from, where }()
	if sel.From != nil {
		b.rowsFrom, b.rowsWhere = sel.From, sel.Where
	}
	if sel.Hierarchy != nil {
		input = b.hierarchy(input, sel, outer)
	}
	k, e := b.newBlock(b.where(input, sel.Where, outer), outer)
	k.namedWindows, k.timeWindow = sel.Windows, timeWindowKey(sel.GroupBy)
	b.selectItems(sel.Items, e)
	b.groupBy(sel.GroupBy, e)
	inHaving, inQualify := aliasUngrouped, aliasLast
	if b.site.dialect.Binding.AliasesFirst {
		inHaving, inQualify = aliasFirst, aliasFirst
	}
	if sel.Having != nil {
		k.having = b.expr(sel.Having, e.withAliases(inHaving))
	}
	if sel.Qualify != nil {
		k.qualify = b.expr(sel.Qualify, e.withAliases(inQualify))
	}
	if sel.Transform != nil {
		return b.ordered(b.transform(sel.Transform, b.project(k, sel.Span, b.operators(k, sel.Span))), order, outer)
	}
	k.sort = b.sort(order, e)
	b.placeByHint(sel.PlacedBy, e)
	for _, key := range sel.DistinctOn {
		k.distinctOn = append(k.distinctOn, b.sortValues(key, e.withAliases(aliasFirst))...)
	}
	node := b.operators(k, sel.Span)
	if k.distinctOn != nil {
		node = b.firstOfEach(k, node)
	}
	if k.sort != nil && !sel.Distinct {
		k.sort.Input, node = node, k.sort
	}
	result := b.project(k, sel.Span, node)
	if sel.Distinct {
		result.node = &rel.Distinct{Span: sel.Span, Input: result.node}
		if k.sort != nil {
			mapSort(k.sort, k.overOutputs)
			k.sort.Input, result.node = result.node, k.sort
		}
	}
	result.node = b.limit(result.node, order, outer)
	return result
}

// placeByHint distributes a block's rows by the columns that a hint names. Which rows share a partition can show their values.
func (b *binder) placeByHint(names []ast.Ident, e *env) {
	k := e.block
	for _, name := range names {
		var keys []rel.Expr
		if it := k.find(name.Name); it != nil {
			keys = append(keys, it.Expr)
		} else if !e.knowsRelation(name) {
			for _, c := range slices.Concat(e.scope.lookup([]ast.Ident{name}, nil).cols, e.scope.open()) {
				keys = append(keys, b.read(name.Span, c, name.Name))
			}
		}
		if keys == nil {
			continue
		}
		if k.sort == nil {
			k.sort = &rel.Sort{Span: name.Span}
		}
		k.sort.Distribute = append(k.sort.Distribute, keys...)
	}
}

// selectFrom binds a SELECT with its FROM clause.
func (b *binder) selectFrom(sel *ast.Select, order *ast.Ordering, outer *env) *scope {
	if b.site.dialect.Binding.FiltersSeeAliases {
		around := b.selected
		b.selected = sel.Items
		defer func() { b.selected = around }()
	}
	return b.selectBlock(sel, order, b.from(sel.From, sel.Span, outer), outer)
}

func (b *binder) where(input *scope, condition ast.Expr, outer *env) *scope {
	if condition == nil {
		return input
	}
	return input.over(&rel.Filter{Span: condition.Range(), Input: input.node, Condition: b.expr(condition, b.filterEnv(input, outer)), Clause: "where"})
}

// overOutputs rewrites an expression over the input as one over the select list.
func (k *block) overOutputs(e rel.Expr) rel.Expr {
	for _, it := range k.items {
		if rel.Equal(it.Expr, e) {
			return ref(e.Range(), it.ID)
		}
	}
	return rel.MapOperands(e, k.overOutputs)
}

// ordered binds an ordering over the result of a query.
func (b *binder) ordered(input *scope, order *ast.Ordering, outer *env) *scope {
	node := input.node
	if len(order.OrderBy)+len(order.SortBy)+len(order.DistributeBy) > 0 {
		e := outer.enter(input)
		e.aliases = aliasFirst
		sort := b.sort(order, e)
		sort.Input, node = node, sort
	}
	return input.over(b.limit(node, order, outer))
}

// sort binds the sorting clauses, or returns nil if there are none. The caller sets its Input.
func (b *binder) sort(order *ast.Ordering, e *env) *rel.Sort {
	if len(order.OrderBy)+len(order.SortBy)+len(order.DistributeBy) == 0 {
		return nil
	}
	e = e.withAliases(aliasFirst)
	sort := &rel.Sort{}
	for _, key := range slices.Concat(order.OrderBy, order.SortBy) {
		for _, value := range b.sortValues(key.Expr, e) {
			sort.Keys = append(sort.Keys, rel.SortKey{Expr: value, Descending: key.Descending, Nulls: key.Nulls})
		}
		sort.Span = key.Expr.Range()
	}
	for _, key := range order.DistributeBy {
		sort.Distribute = append(sort.Distribute, b.sortValues(key, e)...)
		sort.Span = key.Range()
	}
	return sort
}

// sortValues binds one sort key, which may be a position or the word ALL.
func (b *binder) sortValues(key ast.Expr, e *env) []rel.Expr {
	if value := b.ordinal(key, e); value != nil {
		return []rel.Expr{value}
	}
	if name, ok := key.(*ast.ColumnRef); ok && len(name.Parts) == 1 && name.Parts[0].Name == "all" && !name.Parts[0].Quoted &&
		len(e.scope.named("all", nil)) == 0 && (e.block == nil || e.block.find("all") == nil) {
		var values []rel.Expr
		for _, out := range b.results(e, key.Range()) {
			values = append(values, out.expr)
		}
		return values
	}
	if _, bare := key.(*ast.ColumnRef); !bare && e.block != nil && b.site.dialect.Binding.BareSortAliases {
		e = e.withAliases(aliasLast)
	}
	return []rel.Expr{b.expr(key, e)}
}

// results lists what positions count: the select list, or else the scope's columns.
func (b *binder) results(e *env, at rel.Span) []output {
	if e.block == nil {
		return b.outputsOf(at, e.scope.visible())
	}
	list := make([]output, len(e.block.items))
	for i, it := range e.block.items {
		list[i] = output{name: it.name, expr: it.Expr, rest: it.rest}
	}
	return list
}

// ordinal returns the result column that a number names, or nil.
func (b *binder) ordinal(x ast.Expr, e *env) rel.Expr {
	literal, ok := x.(*ast.Literal)
	if !ok || literal.Kind != ast.Int {
		return nil
	}
	n, err := strconv.Atoi(literal.Value)
	if err != nil || n < 1 {
		return nil
	}
	list := b.results(e, literal.Span)
	if first := slices.IndexFunc(list, isRest); first >= 0 && first < n {
		return anyOf(literal.Span, list[first:min(n, len(list))])
	}
	if n > len(list) {
		return nil
	}
	if e.block != nil {
		b.noteAliasUse(literal.Span, e.block.items[n-1].Span)
	}
	return list[n-1].expr
}

func (b *binder) limit(node rel.Node, order *ast.Ordering, outer *env) rel.Node {
	if order.Limit == nil && order.Offset == nil {
		return node
	}
	e := outer.enter(&scope{})
	limit := &rel.Limit{Input: node, Count: b.expr(order.Limit, e), Offset: b.expr(order.Offset, e)}
	if order.Limit != nil {
		limit.Span = order.Limit.Range()
	} else {
		limit.Span = order.Offset.Range()
	}
	return limit
}
