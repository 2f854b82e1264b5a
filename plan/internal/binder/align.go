package binder

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

func isRest(o output) bool { return o.rest }

// anyOf stands for one of the outputs, when positions cannot tell which.
func anyOf(at rel.Span, list []output) *rel.OneOf {
	guess := &rel.OneOf{Span: at, ByPosition: true}
	for _, out := range list {
		guess.Choices = append(guess.Choices, out.expr)
	}
	return guess
}

// align fits values to targets by position. Where either list has a rest
// column, the two are matched from each end as far as that, and each target
// between may take any value between. A target with no value gets nil. It
// returns false if the counts cannot agree.
func align(targets, values []output) ([]rel.Expr, bool) {
	fitted := make([]rel.Expr, len(targets))
	shorter := min(len(targets), len(values))
	head, tail := 0, 0
	for ; head < shorter && !targets[head].rest && !values[head].rest; head++ {
		fitted[head] = values[head].expr
	}
	for ; head+tail < shorter; tail++ {
		t, v := len(targets)-1-tail, len(values)-1-tail
		if targets[t].rest || values[v].rest {
			break
		}
		fitted[t] = values[v].expr
	}
	targets, values = targets[head:len(targets)-tail], values[head:len(values)-tail]
	if len(values) == 0 || len(targets) == 0 {
		return fitted, len(values)+len(targets) == 0 || slices.ContainsFunc(targets, isRest) || slices.ContainsFunc(values, isRest)
	}
	guess := anyOf(values[0].expr.Range(), values)
	// If each side is only a star over unknown columns, they are taken to match by name.
	guess.ByPosition = len(targets) > 1 || len(values) > 1 || !targets[0].rest || !values[0].rest
	for i := range targets {
		fitted[head+i] = guess
	}
	return fitted, true
}

// isSpliced reports whether a name in a list is a variable without a value, and so may stand for any number of names.
func isSpliced(name ast.Ident) bool {
	return strings.HasPrefix(name.Name, "${") && strings.IndexByte(name.Name, '}') == len(name.Name)-1
}

func namedTargets(names []ast.Ident) []output {
	targets := make([]output, len(names))
	for i, name := range names {
		targets[i].name = name.Name
		if isSpliced(name) {
			targets[i] = output{name: catalog.Rest, rest: true}
		}
	}
	return targets
}

// renamed gives the visible columns of a scope the names in a column list.
func (b *binder) renamed(input *scope, names []ast.Ident) *scope {
	cols := input.visible()
	if len(names) == 0 {
		return &scope{node: input.node, cols: cols}
	}
	at := names[0].Span
	if len(input.open()) == 0 && !slices.ContainsFunc(names, isSpliced) {
		if len(names) > len(cols) || len(names) < len(cols) && !b.site.dialect.Binding.ShortLists {
			b.wrongCount(at, "this column list", len(names), len(cols))
		}
		cols = slices.Clone(cols)
		for i := range min(len(cols), len(names)) {
			cols[i].name, cols[i].copies = names[i].Name, cols[i].id
		}
		return &scope{node: input.node, cols: cols}
	}
	targets := namedTargets(names)
	fitted, _ := align(targets, b.outputsOf(at, cols))
	k := &block{}
	for i, target := range targets {
		if fitted[i] != nil {
			target.expr = fitted[i]
			b.addItem(k, names[i].Span, target, 1)
		}
	}
	return b.project(k, at, input.node)
}

// aliased applies a relation's alias and its column list.
func (b *binder) aliased(input *scope, alias ast.Alias) *scope {
	result := b.renamed(input, alias.Columns)
	result.cols = slices.Clone(result.cols)
	from := &qualifier{name: alias.Name.Name, given: alias.Name.Span, scalar: input.isScalar}
	for i := range result.cols {
		result.cols[i].from = from
	}
	return result
}
