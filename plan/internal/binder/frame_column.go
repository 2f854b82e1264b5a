package binder

import (
	"fmt"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// This file binds the steps of a DataFrame that make or name columns.

// leadsTo reports whether a column, or one that it is a copy of, passes a test.
func (f *frames) leadsTo(id rel.ColID, test func(rel.ColID) bool) bool {
	pending, seen := []rel.ColID{id}, map[rel.ColID]bool{}
	for len(pending) > 0 {
		id, pending = pending[len(pending)-1], pending[:len(pending)-1]
		if test(id) {
			return true
		}
		for _, earlier := range f.copyOf[id] {
			if !seen[earlier] {
				seen[earlier], pending = true, append(pending, earlier)
			}
		}
	}
	return false
}

// columnOfFrame finds the position in a scope of the column that a name has in a frame, or of
// the unknown ones that it is among. Of several copies Spark takes the first. It returns -1 if there is none.
func (b *binder) columnOfFrame(frame *ast.Frame, name string, in *scope) int {
	if b.frames == nil {
		return -1
	}
	wanted := map[rel.ColID]bool{}
	for _, there := range b.frames.bound[frame] {
		known := there.lookup([]ast.Ident{{Name: name}}, nil).cols
		for _, c := range known {
			wanted[c.id] = true
		}
		for _, c := range there.open() {
			if len(known) > 0 {
				break
			}
			wanted[c.id] = true
		}
	}
	for _, isRest := range []bool{false, true} {
		for _, isHidden := range []bool{false, true} {
			at := slices.IndexFunc(in.cols, func(c column) bool {
				return c.rest == isRest && c.hidden == isHidden && (c.rest || c.name == name) && b.frames.leadsTo(c.id, func(id rel.ColID) bool { return wanted[id] })
			})
			if at >= 0 {
				return at
			}
		}
	}
	return -1
}

func (b *binder) frameColumn(x *ast.FrameColumn, e *env) rel.Expr {
	name, isName := x.Name.(*ast.ColumnRef)
	if !isName {
		return b.expr(x.Name, e)
	}
	if b.frames != nil && b.frames.sides[x.Frame] != nil {
		return b.columnRef(name, &env{scope: b.frames.sides[x.Frame]})
	}
	for level := e; level != nil; level = level.parent {
		if at := b.columnOfFrame(x.Frame, name.Parts[0].Name, level.scope); at >= 0 {
			return b.fields(b.read(x.Span, level.scope.cols[at], name.Parts[0].Name), x.Span, name.Parts[1:], e)
		}
	}
	return b.columnRef(name, e)
}

// frameStar expands df["*"].
func (b *binder) frameStar(x *ast.FrameColumn, e *env) (list []output) {
	if b.frames.bound[x.Frame] == nil {
		return b.outputsOf(x.Span, e.scope.visible())
	}
	for _, c := range b.frames.bound[x.Frame][0].visible() {
		if at := b.columnOfFrame(x.Frame, c.name, e.scope); at >= 0 {
			list = append(list, b.outputsOf(x.Span, e.scope.cols[at:at+1])...)
		}
	}
	return list
}

// fittingColumn is a column that a pattern stands for.
type fittingColumn struct {
	pattern string
	value   rel.Expr
}

const otherColumns = "${" + ast.OtherColumns + "}"

// fits reports whether a column may be the one that a pattern means.
func fits(pattern string, c column) bool {
	if pattern == otherColumns || c.rest {
		return c.rest && catalog.Unresolved(pattern)
	}
	return catalog.MayEqual(pattern, c.name)
}

func (b *binder) fitting(x *ast.ColumnPattern, s *scope) []column {
	if catalog.Unresolved(x.Name) && x.Name != otherColumns && x.Name != "${"+ast.AnyColumn+"}" {
		b.remark(source.Warning, x.Span, source.CodeDynamicSQL, fmt.Sprintf("the column %s is not known, so it may be any that fits", x.Name),
			"bind the variables in its name, with --var or under vars in bloodline.yaml")
	}
	return slices.DeleteFunc(slices.Clone(s.visible()), func(c column) bool { return !fits(x.Name, c) })
}

func (b *binder) columnPattern(x *ast.ColumnPattern, e *env) rel.Expr {
	if b.frames != nil && b.frames.each != nil && b.frames.each.pattern == x.Name {
		return b.frames.each.value
	}
	for e.parent != nil && e.scope.node == nil { // past the parameters of a lambda
		e = e.parent
	}
	if cols := b.fitting(x, e.scope); len(cols) > 0 {
		return anyOf(x.Span, b.outputsOf(x.Span, cols))
	}
	return &rel.Parameter{Span: x.Span, Name: x.Name}
}

// frameItem is a column that a step gives.
type frameItem struct {
	output
	span rel.Span
	// passes is the column of the input that it is, unchanged, or nil.
	passes *column
}

// frameItems binds a list of columns. An item that is named after a pattern in it is bound for each column that fits.
func (b *binder) frameItems(items []ast.FrameItem, e *env) (list []frameItem) {
	for position, it := range items {
		var several []output
		switch x, _ := it.Expr.(*ast.FrameColumn); {
		case it.Each != nil:
			several = b.forEachFitting(it, e)
		case x != nil && isStar(x.Name):
			several = b.frameStar(x, e)
		default:
			var expanded bool
			several, expanded = b.expandItem(it.SelectItem, e)
			if !expanded {
				several = []output{{name: b.itemName(it.SelectItem, position), expr: b.value(it.Expr, e)}}
			}
		}
		for _, out := range several {
			if catalog.Unresolved(out.name) {
				out = output{name: out.name, expr: anyOf(it.Span, []output{out}), rest: true}
			}
			list = append(list, frameItem{output: out, span: it.Span, passes: passed(out, e.scope)})
		}
		b.checkWidth(it.Span, len(list))
	}
	return list
}

func isStar(x ast.Expr) bool {
	_, is := x.(*ast.Star)
	return is
}

func passed(out output, input *scope) *column {
	plain, ok := out.expr.(*rel.ColumnRef)
	if !ok {
		return nil
	}
	for _, at := range input.named(out.name, nil) {
		if input.cols[at].id == plain.ID {
			return &input.cols[at]
		}
	}
	return nil
}

// forEachFitting binds an item such as trim(c).alias(c), where c is not known.
func (b *binder) forEachFitting(it ast.FrameItem, e *env) (list []output) {
	defer func() { b.frames.each = nil }()
	for _, c := range b.fitting(it.Each, e.scope) {
		own := ref(it.Span, c.id)
		b.frames.each = &fittingColumn{pattern: it.Each.Name, value: own}
		out := output{name: c.name, rest: c.rest}
		if len(it.Aliases) > 0 && it.Aliases[0].Name != it.Each.Name && !c.rest {
			out.name = it.Aliases[0].Name
		}
		if c.rest { // each of the unknown columns stays apart from the others, under its name
			b.frames.each.value = &rel.Parameter{Span: it.Span, Name: it.Each.Name}
			out.expr = &rel.OneOf{Span: it.Span, Choices: []rel.Expr{own, b.value(it.Expr, e)}}
		} else {
			out.expr = &rel.OneOf{Span: it.Span, Choices: []rel.Expr{b.value(it.Expr, e)}}
		}
		if it.Expr == ast.Expr(it.Each) && it.Aliases == nil && it.Each.Name == otherColumns {
			out.expr = own
		}
		list = append(list, out)
	}
	return list
}

// extended computes the items that are new beside all that the input has, and gives each item as a column.
func (b *binder) extended(k *block, items []frameItem, at rel.Span) (rel.Node, []column) {
	cols := make([]column, len(items))
	isAggregate := k.groupBy != nil || len(k.aggregates) > 0
	for i, it := range items {
		if it.passes != nil && !isAggregate {
			cols[i] = *it.passes
			cols[i].hidden, cols[i].unlisted = false, false
			continue
		}
		if it.rest {
			it.name = catalog.Rest
		}
		b.addItem(k, it.span, it.output, 1)
		id := k.items[len(k.items)-1].ID
		if b.frames.shapesOnly {
			b.out.Columns[id].Type = b.likelyType(it.expr, k)
		}
		cols[i] = column{name: it.name, span: it.span, id: id, copies: id, rest: it.rest}
		b.noteCopy(&cols[i], it, k.input)
	}
	node := b.operators(k, at)
	if len(k.items) == 0 && !isAggregate {
		return node, cols
	}
	project := &rel.Project{Span: at, Input: node, Extends: !isAggregate}
	for _, it := range k.items {
		project.Items = append(project.Items, it.Projection)
	}
	return project, cols
}

// noteCopy lets a new column that only repeats one of the input be found as that one is.
func (b *binder) noteCopy(c *column, it frameItem, input *scope) {
	original := it.passes
	for i, rest := range input.open() {
		member, isMember := it.expr.(*rel.Member)
		isInferred := rest.from != nil && rest.from.inferred != nil && rest.from.inferred[it.name] == columnOf(it.expr) && columnOf(it.expr) > 0
		if isMember && member.Rest == rest.id && member.Name == it.name || isInferred {
			original = &input.open()[i]
		}
	}
	if original != nil {
		b.frames.copyOf[c.id], c.from = []rel.ColID{original.id}, withoutScans([]column{*original})[0].from
	}
}

// replacing gives the result of a step, and notes the columns of its input that it leaves out.
func replacing(input *frameScope, node rel.Node, cols []column) *frameScope {
	result := &frameScope{scope: &scope{node: node, cols: cols}}
	kept := make(map[rel.ColID]bool, len(cols))
	for _, c := range cols {
		kept[c.id] = true
	}
	names, rests := map[string]bool{}, 0
	for _, earlier := range [][]column{input.cols, input.dropped} {
		for _, c := range earlier {
			switch {
			case kept[c.id]:
			case c.rest && rests < mostRests:
				rests, result.dropped = rests+1, append(result.dropped, c)
			case !c.rest && !names[c.name]:
				names[c.name], result.dropped = true, append(result.dropped, c)
			}
		}
	}
	return result
}

func (b *binder) frameSelect(frame *ast.Frame, input *frameScope) *frameScope {
	k, e := b.newBlock(input.scope, nil)
	node, cols := b.extended(k, b.frameItems(frame.Items, e), frame.Span)
	if len(k.aggregates) > 0 {
		return &frameScope{scope: &scope{node: node, cols: cols}}
	}
	return replacing(input, node, cols)
}

// frameSet binds withColumn. Where the name is not known, each column that fits may or may not be replaced.
func (b *binder) frameSet(frame *ast.Frame, input *frameScope) *frameScope {
	k, e := b.newBlock(input.scope, nil)
	var items []frameItem
	var places []int
	// An item that may or may not take a place is one more choice there, beside what earlier items have put in it.
	latest, choices := map[int]rel.Expr{}, map[int]*rel.OneOf{}
	isPlaced := false
	set := func(place int, it frameItem, isSure bool) {
		old := input.cols[place]
		isPlaced = true
		switch {
		case isSure:
			latest[place], choices[place] = it.expr, nil
		case choices[place] != nil:
			choices[place].Choices = append(choices[place].Choices, it.expr)
			return
		default:
			before := latest[place]
			if before == nil {
				before = ref(it.span, old.id)
			}
			choices[place] = &rel.OneOf{Span: it.span, Choices: []rel.Expr{before, it.expr}}
			it.output = output{name: old.name, rest: old.rest, expr: choices[place]}
		}
		it.passes = nil
		items, places = append(items, it), append(places, place)
	}
	for _, syntax := range frame.Items {
		inPlace, rests := syntax.Each != nil && syntax.Aliases[0].Name == syntax.Each.Name, 0
		for _, it := range b.frameItems([]ast.FrameItem{syntax}, e) {
			isPlaced = false
			seenRests := 0
			for place, c := range input.cols {
				switch {
				case c.hidden:
				case c.rest && it.rest && it.name == catalog.Rest:
					seenRests++
					if seenRests == rests+1 {
						set(place, it, true)
					}
				case c.name == it.name:
					set(place, it, !inPlace)
				case it.rest && !c.rest && fits(it.name, c):
					set(place, it, false)
				}
			}
			if it.name == catalog.Rest {
				rests++
			}
			if !isPlaced || catalog.Unresolved(it.name) {
				it.passes = nil
				items, places = append(items, it), append(places, -1)
			}
		}
	}
	node, made := b.extended(k, items, frame.Span)
	cols := slices.Clone(input.cols)
	for i, place := range places {
		if place < 0 {
			cols = append(cols, made[i])
		} else {
			cols[place] = made[i]
		}
	}
	return &frameScope{scope: &scope{node: node, cols: cols}, dropped: input.dropped}
}

func (b *binder) frameRename(frame *ast.Frame, input *frameScope) *frameScope {
	for _, it := range frame.Items {
		input = b.renamedColumn(it, input)
	}
	return input
}

func (b *binder) renamedColumn(it ast.FrameItem, input *frameScope) *frameScope {
	k, e := b.newBlock(input.scope, nil)
	var items []frameItem
	var places []int
	old, to := nameOf(it.Expr), it.Aliases[0].Name
	pattern, isPattern := it.Expr.(*ast.ColumnPattern)
	for place, c := range input.cols {
		switch {
		case c.hidden:
		case c.name == old && !c.rest:
			items, places = append(items, frameItem{output: output{name: to, expr: ref(it.Span, c.id)}, span: it.Span}), append(places, place)
		case isPattern && c.rest: // the unknown columns are taken to keep their names, as a guess
			guess := &rel.OneOf{Span: it.Span, Choices: []rel.Expr{ref(it.Span, c.id)}}
			items, places = append(items, frameItem{output: output{expr: guess, rest: true}, span: it.Span}), append(places, place)
		}
	}
	if isPattern && pattern.Name != otherColumns || !isPattern && items == nil && len(input.open()) > 0 {
		items, places = append(items, frameItem{output: output{name: to, expr: b.expr(it.Expr, e)}, span: it.Span}), append(places, -1)
	}
	for i := range items {
		if catalog.Unresolved(items[i].name) {
			items[i].expr, items[i].rest = anyOf(it.Span, []output{items[i].output}), true
		}
	}
	node, made := b.extended(k, items, it.Span)
	cols := slices.Clone(input.cols)
	for i, place := range places {
		if place < 0 {
			cols = append(cols, made[i])
		} else {
			cols[place] = made[i]
		}
	}
	return replacing(input, node, cols)
}

// frameDrop binds drop. A column whose name is not known stays, which errs on the safe side.
func (b *binder) frameDrop(frame *ast.Frame, input *frameScope) *frameScope {
	cols := slices.Clone(input.cols)
	for _, it := range frame.Items {
		name, _ := it.Expr.(*ast.ColumnRef)
		if own, ok := it.Expr.(*ast.FrameColumn); ok {
			name, _ = own.Name.(*ast.ColumnRef)
			at := b.columnOfFrame(own.Frame, nameOf(own.Name), &scope{cols: cols})
			if at >= 0 && !cols[at].rest {
				cols = slices.Delete(cols, at, at+1)
			}
			if at >= 0 || b.frames.bound[own.Frame] != nil {
				continue
			}
		}
		if name == nil {
			continue
		}
		last := len(name.Parts) - 1
		cols = slices.DeleteFunc(cols, func(c column) bool {
			return c.name == name.Parts[last].Name && (last == 0 || c.from.matches(name.Parts[:last]))
		})
	}
	return replacing(input, input.node, cols)
}

func (b *binder) frameAggregate(frame *ast.Frame, input *scope) *scope {
	k, e := b.newBlock(input, nil)
	k.groupBy = &ast.GroupBy{Span: frame.Span}
	items := b.frameItems(frame.Keys, e)
	sets := rel.GroupElement{Kind: frame.Grouping}
	for _, key := range items {
		sets.Elements = append(sets.Elements, rel.GroupElement{Keys: []rel.ColID{b.addKey(k, key.expr)}})
	}
	if frame.Grouping != ast.GroupKeys {
		k.grouping = []rel.GroupElement{sets}
	}
	if frame.Pivot == nil {
		items = append(items, b.frameItems(frame.Items, e)...)
	} else {
		items = append(items, b.pivotCells(frame, e)...)
	}
	node, cols := b.extended(k, items, frame.Span)
	return &scope{node: node, cols: cols}
}

func (b *binder) pivotCells(frame *ast.Frame, e *env) (cells []frameItem) {
	tested, values := b.expr(frame.Pivot.For[0], e), frame.Pivot.Values
	if values == nil {
		values = []ast.SelectItem{{Span: frame.Span, Expr: &ast.Parameter{Span: frame.Span}}}
	}
	for _, value := range values {
		matches := operation(value.Span, ast.OpNullSafeEq, tested, b.expr(value.Expr, e))
		for _, aggregate := range frame.Items {
			cell := output{expr: b.pivotCell(aggregate.Expr, matches, e), rest: value.Aliases == nil}
			if !cell.rest {
				cell.name = value.Aliases[0].Name
			}
			if len(frame.Items) > 1 {
				cell.name += "_" + b.itemName(aggregate.SelectItem, len(cells))
			}
			cells = append(cells, frameItem{output: cell, span: aggregate.Span})
			b.checkWidth(frame.Span, len(cells))
		}
	}
	return cells
}
