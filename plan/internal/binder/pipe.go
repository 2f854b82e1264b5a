package binder

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// pipe binds each step over the one before. Table aliases last until a step makes new columns.
func (b *binder) pipe(p *ast.Pipe, outer *env) *scope {
	var current *scope
	if relation := bareFrom(p.Input); relation != nil {
		current = b.from(relation, p.Span, outer)
	} else {
		current = b.body(p.Input, outer)
	}
	for _, step := range p.Steps {
		if step.Kind == ast.PipeWith {
			outer = b.with(step.With, outer)
		} else {
			current = b.pipeStep(current, step, outer)
		}
	}
	k := &block{input: current}
	for _, out := range b.outputsOf(p.Span, current.visible()) {
		b.addItem(k, p.Span, out, 1)
	}
	return b.project(k, p.Span, current.node)
}

// bareFrom returns the relation of `FROM t` or `TABLE t`, or nil for any other query.
func bareFrom(body ast.QueryBody) ast.Relation {
	switch body := body.(type) {
	case *ast.Query:
		if o := body.Ordering; body.With == nil && o.Limit == nil && o.Offset == nil && len(o.OrderBy)+len(o.SortBy)+len(o.DistributeBy) == 0 {
			return bareFrom(body.Body)
		}
	case *ast.Select:
		if len(body.Items) != 1 || body.Where != nil {
			return nil
		}
		if star, ok := body.Items[0].Expr.(*ast.Star); ok && star.Start == star.End {
			return body.From
		}
	}
	return nil
}

func (b *binder) pipeStep(input *scope, step *ast.PipeStep, outer *env) *scope {
	switch step.Kind {
	case ast.PipeSelect:
		return b.selectBlock(step.Select, &ast.Ordering{}, input, outer)
	case ast.PipeExtend:
		return b.extend(input, step.Select, step.Select.Items, outer)
	case ast.PipeSet:
		for i := range step.Select.Items {
			input = b.pipeSet(input, step.Select, i, outer)
		}
		return input
	case ast.PipeDrop:
		result := &scope{node: input.node, cols: slices.Clone(input.cols)}
		for _, name := range step.Names {
			b.hide(result, name)
		}
		return result
	case ast.PipeRename:
		return b.pipeRename(input, step.Select.Items, outer)
	case ast.PipeDistinct:
		return b.pipeDistinct(input, step.Span)
	case ast.PipeAs:
		return b.aliased(input, ast.Alias{Name: step.Names[0]})
	case ast.PipeWhere:
		return b.where(input, step.Select.Where, outer)
	case ast.PipeAggregate:
		return b.pipeAggregate(input, step, outer)
	case ast.PipeRelation:
		b.pipeInput = input.over(input.node)
		return b.from(step.Relation, step.Span, outer)
	case ast.PipeSetOp:
		return b.setOp(step.SetOp, input, step.SetOp.Arms, outer)
	}
	return b.ordered(input, &step.Ordering, outer)
}

// extend adds the items to the input's columns.
func (b *binder) extend(input *scope, sel *ast.Select, items []ast.SelectItem, outer *env) *scope {
	k, e := b.newBlock(input, outer)
	k.namedWindows = sel.Windows
	b.selectItems(items, e)
	added := b.project(k, sel.Span, b.operators(k, sel.Span))
	if project, ok := added.node.(*rel.Project); ok {
		project.Extends = true
	}
	return &scope{node: added.node, cols: slices.Concat(input.cols, added.cols)}
}

// pipeSet puts a new value in the place of a column.
func (b *binder) pipeSet(input *scope, sel *ast.Select, i int, outer *env) *scope {
	result := b.extend(input, sel, sel.Items[i:i+1], outer)
	last := len(result.cols) - 1
	value := result.cols[last]
	result.cols = result.cols[:last]
	result.cols = slices.Insert(result.cols, b.hide(result, sel.Items[i].Aliases[0]), value)
	return result
}

// pipeDistinct compares the rows by their visible columns, which keep their qualifiers.
func (b *binder) pipeDistinct(input *scope, at rel.Span) *scope {
	k, visible := &block{}, input.visible()
	for _, out := range b.outputsOf(at, visible) {
		b.addItem(k, at, out, 1)
	}
	result := b.project(k, at, input.node)
	for i, c := range visible {
		if c.from != nil {
			result.cols[i].from = &qualifier{name: c.from.name, given: c.from.given}
		}
	}
	return result.over(&rel.Distinct{Span: at, Input: result.node})
}

// pipeRename gives columns new names. A qualifier still reaches each by its old one.
func (b *binder) pipeRename(input *scope, items []ast.SelectItem, outer *env) *scope {
	result := b.extend(input, &ast.Select{Span: items[0].Span}, items, outer)
	added := slices.Clone(result.cols[len(input.cols):])
	result.cols = result.cols[:len(input.cols)]
	places := make([]rel.ColID, len(added))
	for i, item := range items[:min(len(items), len(added))] {
		places[i] = -1
		if at := b.hide(result, ast.Ident{Span: item.Span, Name: nameOf(item.Expr)}); at < len(result.cols) {
			places[i] = result.cols[at].id
		}
	}
	cols := result.cols
	for i, c := range added {
		at := slices.IndexFunc(cols, func(old column) bool { return old.id == places[i] })
		if at < 0 {
			at = len(cols)
		}
		cols = slices.Insert(cols, at, c)
	}
	return &scope{node: result.node, cols: cols}
}

// hide takes a column out of `*`, and returns its position.
func (b *binder) hide(s *scope, name ast.Ident) int {
	position := len(s.cols)
	for i, c := range s.cols {
		if c.name == name.Name && !c.hidden {
			s.cols[i].hidden, position = true, i
		}
	}
	if position == len(s.cols) && !hasRest(s.cols) {
		b.unknownColumn(&ast.ColumnRef{Span: name.Span, Parts: []ast.Ident{name}}, &env{scope: s})
	}
	return position
}

// pipeGroupingSets adds the keys of ROLLUP or CUBE among those of a pipe's aggregation.
func (b *binder) pipeGroupingSets(sets *ast.Call, e *env) {
	k, element := e.block, rel.GroupElement{Kind: ast.GroupCube}
	for _, set := range sets.Args {
		keys := []ast.Expr{set}
		if row, ok := set.(*ast.Operation); ok && row.Op == ast.OpRow {
			keys = row.Args
		}
		for _, key := range keys {
			value, known := b.expr(key, e), len(k.keys)
			id := b.addKey(k, value)
			if len(k.keys) > known { // a key of several sets is one column
				b.addItem(k, key.Range(), output{name: b.itemName(ast.SelectItem{Span: key.Range(), Expr: key}, known), expr: value}, 1)
			}
			element.Elements = append(element.Elements, rel.GroupElement{Keys: []rel.ColID{id}})
		}
	}
	k.grouping = append(k.grouping, element)
}

// pipeAggregate gives the keys and then the aggregates. A number among the keys counts the input's columns.
func (b *binder) pipeAggregate(input *scope, step *ast.PipeStep, outer *env) *scope {
	k, e := b.newBlock(input, outer)
	k.groupBy = &ast.GroupBy{Span: step.Span}
	for i, key := range step.Keys {
		if sets, ok := key.Expr.(*ast.Call); ok && (sets.Name == "rollup" || sets.Name == "cube") {
			b.pipeGroupingSets(sets, e)
			continue
		}
		value := b.ordinal(key.Expr, outer.enter(input))
		if value == nil {
			b.selectItems(step.Keys[i:i+1], e)
			continue
		}
		name := b.itemName(key, i)
		if id := columnOf(value); id >= 0 && len(key.Aliases) == 0 {
			name = input.cols[slices.IndexFunc(input.cols, func(c column) bool { return c.id == id })].name
		}
		b.addItem(k, key.Span, output{name: name, expr: value}, 1)
	}
	for _, key := range k.items {
		b.addKey(k, key.Expr)
	}
	if step.Select != nil {
		b.selectItems(step.Select.Items, e)
	}
	return b.project(k, step.Span, b.operators(k, step.Span))
}
