package binder

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// isPatternVariable reports whether a name is that of some rows of a match.
func (e *env) isPatternVariable(name ast.Ident) bool {
	return e.pattern != nil && slices.Contains(e.pattern.Variables, name.Name)
}

// within gives the environment for the conditions and measures of a pattern, whose aggregates are over the rows of a match.
func (e *env) within(pattern *ast.RowPattern) *env {
	inner := *e
	inner.pattern, inner.block = pattern, nil
	return &inner
}

// matchRecognize keeps the rows that are in a match, and adds the measures. One row for each match has only the keys beside them.
func (b *binder) matchRecognize(input *scope, match *ast.MatchRecognize, outer *env) *scope {
	at, w, e := match.Span, match.Window, outer.enter(input)
	matched := rel.NewCall(at, function.PatternMatch)
	matched.Aggregate, matched.Over = true, b.window(w, e)
	item := b.define("match", matched)
	var node rel.Node = &rel.Window{Span: at, Input: input.node, Functions: []rel.Projection{item}}
	node = &rel.Filter{Span: at, Input: node, Condition: ref(at, item.ID), Clause: "qualify"}

	k := &block{}
	keys, written := slices.Clone(matched.Over.PartitionBy), slices.Clone(w.PartitionBy)
	for i := 0; match.AllRows && i < len(w.OrderBy); i++ {
		keys, written = append(keys, matched.Over.OrderBy[i].Expr), append(written, w.OrderBy[i].Expr)
	}
	for i, key := range keys[:min(len(keys), len(written))] {
		b.addItem(k, at, output{name: nameOf(written[i]), expr: key}, 1)
	}
	for i, measure := range w.Pattern.Measures {
		value := rel.NewCall(measure.Span, function.PatternMeasure, b.value(measure.Expr, e.within(w.Pattern)))
		b.addItem(k, measure.Span, output{name: b.itemName(measure, i), expr: value}, 1)
	}
	if match.AllRows {
		for _, out := range b.outputsOf(at, unmentioned(input, keys)) {
			b.addItem(k, at, out, 1)
		}
	}
	return b.project(k, at, node)
}

// frameInputs binds what decides the rows of a frame, beside the window's keys.
func (b *binder) frameInputs(w *ast.Window, e *env) []rel.Expr {
	if w.Pattern == nil && w.Bounds == nil {
		return nil
	}
	inputs := b.exprs(w.Bounds, e)
	if w.Pattern != nil {
		inputs = append(inputs, b.exprs(w.Pattern.Conditions, e.within(w.Pattern))...)
	}
	return inputs
}

// patternOf finds the row pattern of a window, or of one that it extends. It returns nil if there is none.
func patternOf(w *ast.Window, e *env) *ast.RowPattern {
	for hops := 0; w.Pattern == nil && e.block != nil && hops < len(e.block.namedWindows); hops++ {
		i := slices.IndexFunc(e.block.namedWindows, func(n ast.NamedWindow) bool { return n.Name.Name == w.Base })
		if i < 0 {
			break
		}
		w = e.block.namedWindows[i].Window
	}
	return w.Pattern
}

// windowMeasure binds `measure OVER w`. It returns nil for any other call.
func (b *binder) windowMeasure(x *ast.Call, e *env) rel.Expr {
	if x.Over == nil || len(x.Args) > 0 {
		return nil
	}
	pattern := patternOf(x.Over, e)
	if pattern == nil {
		return nil
	}
	i := slices.IndexFunc(pattern.Measures, func(m ast.SelectItem) bool { return len(m.Aliases) > 0 && m.Aliases[0].Name == x.Name })
	if i < 0 {
		return nil
	}
	c := rel.NewCall(x.Span, function.PatternMeasure, b.value(pattern.Measures[i].Expr, e.within(pattern)))
	c.Aggregate, c.Over = true, b.window(x.Over, e)
	return c
}
