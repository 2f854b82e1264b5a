package binder

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// groupBy binds the keys, after the select list so that they may name its items.
func (b *binder) groupBy(group *ast.GroupBy, e *env) {
	if group == nil {
		return
	}
	k := e.block
	k.groupBy, e = group, e.withAliases(aliasLast)
	if group.All && len(e.scope.named("all", nil)) > 0 {
		b.addKey(k, b.columnRef(&ast.ColumnRef{Span: group.Span, Parts: []ast.Ident{{Span: group.Span, Name: "all"}}}, e))
	} else if group.All {
		for _, it := range k.items {
			if !k.isComputed(it.Expr) {
				b.addKey(k, it.Expr)
			}
		}
	}
	elements := b.groupElements(group.Elements, e)
	if slices.ContainsFunc(elements, func(el rel.GroupElement) bool { return el.Kind != ast.GroupKeys }) {
		k.grouping = elements
	}
}

func (b *binder) groupElements(elements []ast.GroupElement, e *env) []rel.GroupElement {
	var bound []rel.GroupElement
	for _, element := range elements {
		el := rel.GroupElement{Kind: element.Kind}
		for _, key := range element.Keys {
			// Hive reads a number as a constant, so one that names an aggregate is left as one.
			if value := b.ordinal(key, e); value != nil && !e.block.isComputed(value) {
				el.Keys = append(el.Keys, b.addKey(e.block, value))
				continue
			}
			list := []ast.Expr{key}
			if row, ok := key.(*ast.Operation); ok && row.Op == ast.OpRow {
				list = row.Args
			}
			for _, part := range list {
				for _, value := range b.groupValues(part, e) {
					el.Keys = append(el.Keys, b.addKey(e.block, value))
				}
			}
		}
		el.Elements = b.groupElements(element.Elements, e)
		bound = append(bound, el)
	}
	return bound
}

// groupValues binds one key, which may be a star.
func (b *binder) groupValues(key ast.Expr, e *env) []rel.Expr {
	if name, ok := key.(*ast.ColumnRef); ok && len(name.Parts) == 1 && b.site.dialect.Binding.AliasesFirst {
		e = e.withAliases(aliasFirst)
	}
	return b.exprs([]ast.Expr{key}, e)
}

// isComputed reports whether an expression reads an aggregate, a window function or a generator.
func (k *block) isComputed(value rel.Expr) bool {
	return len(k.computed) > 0 && rel.Contains(value, func(e rel.Expr) bool {
		column, ok := e.(*rel.ColumnRef)
		if ok {
			_, ok = k.computed[column.ID]
		}
		return ok
	})
}

func (b *binder) addKey(k *block, value rel.Expr) rel.ColID {
	key := rel.Projection{Span: value.Range(), Expr: value}
	if column, plain := value.(*rel.ColumnRef); plain {
		key.ID = column.ID
		if k.grouped[key.ID] {
			return key.ID
		}
	} else if id, ok := k.keyFor(value); ok {
		return id
	} else {
		key = b.define("key", value)
	}
	put(&k.grouped, key.ID, true)
	k.keys = append(k.keys, key)
	return key.ID
}

func (k *block) keyFor(value rel.Expr) (rel.ColID, bool) {
	for _, key := range k.keys {
		if rel.Equal(key.Expr, value) {
			return key.ID, true
		}
	}
	return 0, false
}

// aggregate builds the Aggregate, and rewrites what stands above it in terms of its outputs.
func (b *binder) aggregate(k *block, at rel.Span) rel.Node {
	node := &rel.Aggregate{Span: at, Input: k.input.node, Keys: k.keys, Grouping: k.grouping}
	if k.groupBy != nil {
		node.Span = k.groupBy.Span
	}
	g := &grouper{binder: b, block: k, node: node}
	g.computedKeys = slices.ContainsFunc(k.keys, func(key rel.Projection) bool { _, plain := key.Expr.(*rel.ColumnRef); return !plain })
	k.mapExprs(g.regroup)
	for _, aggregate := range k.aggregates {
		if c, _ := aggregate.Expr.(*rel.Call); c.Def == function.GroupingID && len(c.Args) == 0 {
			for _, key := range k.keys {
				c.Args = append(c.Args, key.Expr)
			}
		}
	}
	node.Aggregates = k.aggregates
	return node
}

// grouper rewrites the expressions above an Aggregate.
type grouper struct {
	binder       *binder
	block        *block
	node         *rel.Aggregate
	computedKeys bool
	// ungrouped holds the input's columns that are not keys; the value is true once carried.
	ungrouped map[rel.ColID]bool
}

func (g *grouper) regroup(e rel.Expr) rel.Expr {
	if !g.computedKeys && !rel.Contains(e, g.isUngrouped) {
		return e
	}
	e = g.useKeys(e)
	if !g.binder.site.dialect.Binding.LooseGrouping {
		e = g.findAggregates(e)
	}
	rel.Contains(e, func(part rel.Expr) bool {
		if id := columnOf(part); g.isUngrouped(part) && !g.ungrouped[id] {
			g.ungrouped[id] = true
			g.node.Carried = append(g.node.Carried, id)
		}
		return false
	})
	return e
}

func (g *grouper) useKeys(e rel.Expr) rel.Expr {
	switch e.(type) {
	case *rel.ColumnRef, *rel.Literal:
		return e
	}
	if id, ok := g.block.keyFor(e); ok {
		return ref(e.Range(), id)
	}
	return rel.MapOperands(e, g.useKeys)
}

// findAggregates takes the innermost call around an ungrouped column to be a
// user's aggregate function, since the query would not run otherwise.
func (g *grouper) findAggregates(e rel.Expr) rel.Expr {
	if _, isLambda := e.(*rel.Lambda); isLambda {
		return e
	}
	e = rel.MapOperands(e, g.findAggregates)
	c, ok := e.(*rel.Call)
	if !ok || c.Aggregate || g.binder.typeOfCall(c) != nil || !rel.Contains(c, g.isUngrouped) {
		return e
	}
	c.Aggregate = true
	item := g.binder.define(c.Name, c)
	g.block.aggregates = append(g.block.aggregates, item)
	put(&g.block.computed, item.ID, true)
	return ref(c.Span, item.ID)
}

// columnOf returns the column that an expression reads directly, or -1.
func columnOf(e rel.Expr) rel.ColID {
	switch e := e.(type) {
	case *rel.ColumnRef:
		return e.ID
	case *rel.Member:
		return e.Rest
	}
	return -1
}

func (g *grouper) isUngrouped(e rel.Expr) bool {
	id := columnOf(e)
	if _, computed := g.block.computed[id]; id < 0 || computed || g.block.grouped[id] {
		return false
	}
	if g.ungrouped == nil {
		g.ungrouped = map[rel.ColID]bool{}
		for _, input := range rel.Outputs(g.node.Input) {
			g.ungrouped[input] = false
		}
	}
	_, ok := g.ungrouped[id]
	return ok
}
