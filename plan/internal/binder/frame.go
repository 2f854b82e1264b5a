package binder

import (
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// This file binds DataFrames. Where a step passes a column on, the column keeps its id, so that
// a step costs only what it changes, and df["a"] finds its column after a join.

// frames is the state of one DAG of frames.
type frames struct {
	// uses counts the steps that read each frame. One with several is bound once, as a CTE.
	uses   map[*ast.Frame]int
	shared map[*ast.Frame]*sharedFrame
	// bound has the columns of each frame, at each place that reads it.
	bound map[*ast.Frame][]*frameScope
	// copyOf gives the columns that one is a plain copy of, and doubtful is true of those that only some branches have.
	copyOf   map[rel.ColID][]rel.ColID
	doubtful map[rel.ColID]bool
	// wanted gives the names that filters and sorts use after each distinct.
	wanted map[*ast.Frame][]string
	// branchings has the answers of branchingTo.
	branchings map[*ast.Frame]branching
	// shapesOnly is true if no plan is wanted. A frame is then bound once, however often it is read.
	shapesOnly bool
	// each is the column that a pattern stands for, while an item is bound for each column that fits it.
	each *fittingColumn
	// sides are the inputs of the join whose condition is being bound.
	sides map[*ast.Frame]*scope
}

type sharedFrame struct {
	def *rel.CTE
	*frameScope
}

// frameScope is the result of a frame.
type frameScope struct {
	*scope
	// dropped are the columns that steps have left out. A filter or a sort may still name them.
	dropped []column
}

// Once the steps of a file's DataFrames have given maxFrameColumns, a statement may have only smallFrame.
// Each write binds all the steps before it, so a program with many writes would otherwise take gigabytes.
const maxFrameColumns, smallFrame = 500_000, 2_000

func newFrames() *frames {
	return &frames{
		uses: map[*ast.Frame]int{}, shared: map[*ast.Frame]*sharedFrame{}, bound: map[*ast.Frame][]*frameScope{},
		copyOf: map[rel.ColID][]rel.ColID{}, doubtful: map[rel.ColID]bool{}, wanted: map[*ast.Frame][]string{},
		branchings: map[*ast.Frame]branching{},
	}
}

func (f *frames) count(frame *ast.Frame) {
	f.uses[frame]++
	if f.uses[frame] > 1 {
		return
	}
	f.noteWanted(frame)
	inputs := slices.Concat(frame.Inputs, frame.Refers)
	if f.endsManyBranches(frame) {
		inputs = f.branchInputs(frame)
	}
	for _, input := range inputs {
		f.count(input)
	}
}

// frameQuery binds a frame that is the body of a query.
func (b *binder) frameQuery(frame *ast.Frame) *scope {
	outer := b.frames
	if outer == nil || outer.uses[frame] == 0 && !outer.shapesOnly {
		b.frames = newFrames()
		b.frames.count(frame)
	}
	result := b.visibleOnly(b.frame(frame).scope, frame.Span)
	if outer != nil { // otherwise it stays for the clauses of a MERGE
		b.frames = outer
	}
	return result
}

func (b *binder) frame(frame *ast.Frame) *frameScope {
	f := b.frames
	if f.shapesOnly && f.bound[frame] != nil {
		return f.bound[frame][0]
	}
	var result *frameScope
	if f.uses[frame] > 1 {
		result = b.sharedFrame(frame)
	} else {
		result = b.withFewRests(b.frameStep(frame), frame.Span)
	}
	b.noteBound(frame, result)
	return result
}

// noteBound remembers the columns of a frame, and counts them against the limits.
func (b *binder) noteBound(frame *ast.Frame, result *frameScope) {
	f := b.frames
	b.checkWidth(frame.Span, len(result.cols))
	b.frameColumns += len(result.cols)
	if b.frameColumns > maxFrameColumns && len(b.out.Columns) > smallFrame && !f.shapesOnly {
		b.fail(b.out.Span, source.CodeLimit, "the DataFrames of this file have too many steps and columns to follow")
	}
	f.bound[frame] = append(f.bound[frame], result)
}

// mostRests caps the columns of a frame that stand for unknown ones. A join of a frame with itself doubles them.
const mostRests = 4

// withFewRests merges the rests past that number into one.
func (b *binder) withFewRests(s *frameScope, at rel.Span) *frameScope {
	if len(s.open()) <= mostRests {
		return s
	}
	rests := slices.DeleteFunc(slices.Clone(s.open()), func(c column) bool { return c.hidden })
	if len(rests) <= mostRests {
		return s
	}
	merged := rests[mostRests-1:]
	id := b.newColumn(catalog.Rest, nil, true)
	b.frames.copyOf[id] = ids(merged)
	either := &rel.OneOf{Span: at, Choices: anyOf(at, b.outputsOf(at, merged)).Choices}
	node := &rel.Project{Span: at, Input: s.node, Extends: true, Items: []rel.Projection{{Span: at, ID: id, Expr: either}}}
	cols := slices.DeleteFunc(slices.Clone(s.cols), func(c column) bool { return c.rest && slices.Contains(b.frames.copyOf[id], c.id) })
	for _, c := range withoutScans(slices.Clone(merged)) { // each qualifier still leads to it
		if c.from != nil && !slices.ContainsFunc(cols, func(other column) bool { return other.id == id && other.from != nil && other.from.name == c.from.name }) {
			cols = append(cols, column{name: catalog.Rest, from: c.from, id: id, copies: id, rest: true, hidden: true})
		}
	}
	return &frameScope{scope: &scope{node: node, cols: append(cols, column{name: catalog.Rest, id: id, copies: id, rest: true})}, dropped: s.dropped}
}

// sharedFrame binds a frame once, and gives each reader fresh ids for its columns.
func (b *binder) sharedFrame(frame *ast.Frame) *frameScope {
	shared := b.frames.shared[frame]
	if shared == nil {
		def := &rel.CTE{Name: "DataFrame", First: b.nextID()}
		shared = &sharedFrame{def: def, frameScope: b.withFewRests(b.frameStep(frame), frame.Span)}
		def.Input, def.Cols, def.End = shared.node, ids(slices.Concat(shared.cols, shared.dropped)), b.nextID()
		b.frames.shared[frame] = shared
	}
	node := &rel.CTERef{Span: frame.Span, Def: shared.def}
	cols := withoutScans(slices.Concat(shared.cols, shared.dropped))
	fresh := make(map[rel.ColID]rel.ColID, len(cols))
	node.Cols = make([]rel.ColID, len(cols))
	for i, c := range cols {
		id := b.newColumn(c.name, b.out.Columns[c.id].Type, c.rest)
		b.frames.copyOf[id], node.Cols[i] = shared.def.Cols[i:i+1:i+1], id
		if _, seen := fresh[c.id]; !seen {
			fresh[c.id] = id
		}
		cols[i].id, cols[i].copies = fresh[c.id], fresh[c.id]
	}
	return &frameScope{scope: &scope{node: node, cols: slices.Clip(cols[:len(shared.cols)])}, dropped: cols[len(shared.cols):]}
}

// withoutScans cuts the tie by which a name on an open table becomes a column of its scan, which not every node passes on.
func withoutScans(cols []column) []column {
	cut := map[*qualifier]*qualifier{}
	for i, c := range cols {
		if c.from == nil || c.from.scan == nil {
			continue
		}
		if cut[c.from] == nil {
			cut[c.from] = &qualifier{name: c.from.name, given: c.from.given, table: c.from.table, catalog: c.from.catalog, database: c.from.database}
		}
		cols[i].from = cut[c.from]
	}
	return cols
}

// visibleOnly gives a node whose outputs are just the visible columns.
func (b *binder) visibleOnly(input *scope, at rel.Span) *scope {
	cols := withoutScans(slices.Clone(input.visible()))
	project := &rel.Project{Span: at, Input: input.node, Items: make([]rel.Projection, len(cols))}
	for i, c := range cols {
		place := at
		if c.span.End > c.span.Start {
			place = c.span
		}
		id := b.newColumn(c.name, b.out.Columns[c.id].Type, c.rest)
		project.Items[i] = rel.Projection{Span: place, ID: id, Expr: ref(place, c.id)}
		b.frames.copyOf[id], cols[i].id = []rel.ColID{c.id}, id
	}
	return &scope{node: project, cols: cols}
}

func (b *binder) frameStep(frame *ast.Frame) *frameScope {
	if !b.frames.shapesOnly && b.frames.endsManyBranches(frame) {
		return b.frameBranches(frame)
	}
	inputs := make([]*frameScope, len(frame.Inputs))
	for i, input := range frame.Inputs {
		inputs[i] = b.frame(input)
	}
	if b.frames.shapesOnly && frame.Step == ast.FrameEither { // with no plan wanted, it does not matter whose rows they are
		return &frameScope{scope: b.mergedColumns(frame.Span, inputs)}
	}
	return b.stepOver(frame, inputs)
}

// stepOver binds a step whose inputs have been bound.
func (b *binder) stepOver(frame *ast.Frame, inputs []*frameScope) *frameScope {
	switch frame.Step {
	case ast.FrameSelect:
		return b.frameSelect(frame, inputs[0])
	case ast.FrameSet:
		return b.frameSet(frame, inputs[0])
	case ast.FrameRename:
		return b.frameRename(frame, inputs[0])
	case ast.FrameDrop:
		return b.frameDrop(frame, inputs[0])
	case ast.FrameFilter:
		input := inputs[0]
		filter := &rel.Filter{Span: frame.Condition.Range(), Input: input.node, Condition: b.expr(frame.Condition, input.reach()), Clause: "where"}
		return &frameScope{scope: input.over(filter), dropped: input.dropped}
	case ast.FrameOrder:
		return b.frameOrder(frame, inputs[0])
	case ast.FrameDistinct:
		return b.frameDistinct(frame, inputs[0])
	}
	return &frameScope{scope: b.reshaped(frame, inputs)}
}

// reshaped binds the steps past which a column that has been dropped cannot be named.
func (b *binder) reshaped(frame *ast.Frame, inputs []*frameScope) *scope {
	switch frame.Step {
	case ast.FrameQuery:
		return b.frameSource(frame)
	case ast.FrameNames:
		return b.renamed(b.visibleOnly(inputs[0].scope, frame.Span), frame.Names)
	case ast.FrameAlias:
		return b.aliased(inputs[0].over(inputs[0].node), ast.Alias{Name: frame.Names[0]})
	case ast.FrameJoin:
		return b.frameJoin(frame, inputs[0].scope, inputs[1].scope)
	case ast.FrameAggregate:
		return b.frameAggregate(frame, inputs[0].scope)
	case ast.FrameSetOp:
		return b.frameSetOp(frame, inputs)
	case ast.FrameByName, ast.FrameEither:
		return b.frameByName(frame, inputs)
	case ast.FrameRelation:
		b.pipeInput = b.visibleOnly(inputs[0].scope, frame.Span)
		return b.from(frame.Relation, frame.Span, nil)
	case ast.FrameOpaque:
		return b.frameOpaque(frame, inputs)
	}
	b.fail(frame.Span, source.CodeUnsupported, "this step of a DataFrame cannot be analysed")
	return nil
}

// reach is the environment of a filter or a sort.
func (s *frameScope) reach() *env {
	if len(s.dropped) == 0 || len(s.open()) > 0 {
		return &env{scope: s.scope}
	}
	return &env{scope: s.scope, parent: &env{scope: &scope{cols: s.dropped}}}
}

// moment is what the names of tables have meant at one point of a session.
type moment struct {
	namespace   catalog.Namespace
	temporaries map[string]*catalog.Table
}

// noteMoment remembers the session as it is after a statement, or at its start if that is nil.
func (s *session) noteMoment(after ast.Statement) {
	if after == nil || ast.ChangesSession(after) {
		put(&s.moments, after, moment{namespace: s.namespace, temporaries: maps.Clone(s.temporaries)})
	}
}

func (b *binder) frameSource(frame *ast.Frame) *scope {
	query := frame.Source.Query
	if query == nil {
		return b.frameOpaque(frame, nil)
	}
	outer := b.site
	defer func() { b.site = outer }()
	if then, ok := b.moments[frame.Source.After]; ok && b.site.file == b.script.File {
		b.site.namespace, b.site.temporaries = then.namespace, then.temporaries
	}
	// The name of a table goes on qualifying its columns.
	if sel, ok := query.Body.(*ast.Select); ok && query.With == nil && query.Limit == nil && query.OrderBy == nil && isWholeTable(sel) {
		return b.where(b.from(sel.From, sel.Span, nil), sel.Where, nil)
	}
	return b.query(query, nil)
}

func isWholeTable(sel *ast.Select) bool {
	if len(sel.Items) != 1 || sel.Distinct || sel.GroupBy != nil || sel.Having != nil || sel.Qualify != nil || sel.Transform != nil {
		return false
	}
	star, isStar := sel.Items[0].Expr.(*ast.Star)
	_, isTable := sel.From.(*ast.Table)
	return isTable && isStar && star.Qualifier == nil && star.Except == nil && star.Of == nil
}

func (b *binder) frameOrder(frame *ast.Frame, input *frameScope) *frameScope {
	node := input.node
	if sort := b.sort(&frame.Ordering, input.reach()); sort != nil {
		sort.Input, node = node, sort
	}
	return &frameScope{scope: input.over(b.limit(node, &frame.Ordering, nil)), dropped: input.dropped}
}

func (b *binder) frameJoin(frame *ast.Frame, left, right *scope) *scope {
	node := &rel.Join{Span: frame.Span, Kind: frame.Join, Left: left.node, Right: right.node}
	both := &scope{node: node, cols: slices.Concat(left.cols, right.cols)}
	if frame.Names != nil {
		both = b.joinUsing(&ast.Join{Span: frame.Span, Keyword: frame.Span, Kind: frame.Join, Using: frame.Names}, node, left, right, both)
	} else if frame.Condition != nil {
		outer := b.frames.sides
		b.frames.sides = map[*ast.Frame]*scope{frame.Inputs[1]: right}
		b.frames.sides[frame.Inputs[0]] = left
		node.On = b.expr(frame.Condition, &env{scope: both})
		b.frames.sides = outer
	}
	if frame.Join != ast.Semi && frame.Join != ast.Anti {
		return both
	}
	return &scope{node: node, cols: slices.DeleteFunc(slices.Clone(both.cols), func(c column) bool {
		return !b.frames.shapesOnly && slices.Contains(ids(right.cols), c.id) || b.frames.shapesOnly && !slices.Contains(ids(left.cols), c.id)
	})}
}

func (b *binder) frameSetOp(frame *ast.Frame, inputs []*frameScope) *scope {
	first := b.visibleOnly(inputs[0].scope, frame.Span)
	node := &rel.SetOp{Span: frame.Span, Kind: frame.SetOp.Kind, All: frame.SetOp.All, Arms: []rel.Node{first.node}, Inputs: [][]rel.ColID{ids(first.cols)}}
	for _, input := range inputs[1:] {
		arm := b.fitArm(b.visibleOnly(input.scope, frame.Span), first.cols, make([]*ast.Type, len(first.cols)), frame.Span)
		node.Arms, node.Inputs = append(node.Arms, arm.node), append(node.Inputs, ids(arm.cols))
	}
	result := &scope{node: node, cols: slices.Clone(first.cols)}
	for i, c := range first.cols {
		id := b.newColumn(c.name, b.out.Columns[c.id].Type, c.rest)
		b.frames.copyOf[id], node.Cols = []rel.ColID{c.id}, append(node.Cols, id)
		result.cols[i].id, result.cols[i].copies = id, id
	}
	return result
}

// frameByName stacks frames by the names of their columns. That is also how one of several is bound, since any may give the rows.
func (b *binder) frameByName(frame *ast.Frame, inputs []*frameScope) *scope {
	cols, arms := alignedByName(inputs)
	node := &rel.SetOp{Span: frame.Span, Kind: ast.Union, All: true, Cols: make([]rel.ColID, len(cols))}
	for i, c := range withoutScans(cols) {
		node.Cols[i] = b.newColumn(c.name, b.out.Columns[c.id].Type, c.rest)
		cols[i].id, cols[i].copies = node.Cols[i], node.Cols[i]
	}
	for i, input := range inputs {
		project := &rel.Project{Span: frame.Span, Input: input.node, Items: make([]rel.Projection, len(cols))}
		given := make([]rel.ColID, len(cols))
		for j, c := range cols {
			value := b.armValue(frame.Span, input, arms[i][j], c)
			b.frames.noteArm(c.id, arms[i][j], frame.Step)
			given[j] = b.newColumn(c.name, b.typeOf(value), c.rest)
			project.Items[j] = rel.Projection{Span: frame.Span, ID: given[j], Expr: value}
		}
		node.Arms, node.Inputs = append(node.Arms, project), append(node.Inputs, given)
	}
	return &scope{node: node, cols: cols}
}

// absent takes the place of a column that an input does not have.
const absent rel.ColID = -1

// armValue gives what an input has for a column of the result, where own is its column of that name.
func (b *binder) armValue(at rel.Span, input *frameScope, own rel.ColID, of column) rel.Expr {
	switch {
	case own != absent:
		return ref(at, own)
	case len(input.open()) > 0 && !of.rest:
		return b.fromUnknown(at, input.open(), of.name)
	}
	return null(at)
}

// noteArm notes that a column of a step takes its values from an input's own.
func (f *frames) noteArm(id, own rel.ColID, step ast.FrameStep) {
	if own != absent {
		f.copyOf[id] = append(f.copyOf[id], own)
	} else if step == ast.FrameEither {
		f.doubtful[id] = true
	}
}

// alignedByName lists the columns that any input has. arms gives, for each input, its own column at each position, or absent.
// Columns of one name, as after a join, are paired in their order.
func alignedByName(inputs []*frameScope) (cols []column, arms [][]rel.ColID) {
	cols = slices.Clone(inputs[0].visible())
	arms = append(arms, ids(cols))
	for _, input := range inputs[1:] {
		own := input.visible()
		// Most inputs differ only near their ends, which saves looking the other names up.
		alike := 0
		for alike < min(len(own), len(cols)) && own[alike].name == cols[alike].name {
			alike++
		}
		// first gives the first free place of each name, and next the one after each place. Both count from 1.
		first, next := make(map[string]int, len(cols)-alike), make([]int, len(cols))
		for place := len(cols) - 1; place >= alike; place-- {
			next[place], first[cols[place].name] = first[cols[place].name], place+1
		}
		arm := padded(ids(own[:alike]), len(cols))
		for _, c := range own[alike:] {
			if place := first[c.name] - 1; place >= 0 {
				arm[place], first[c.name] = c.id, next[place]
			} else {
				cols, arm = append(cols, c), append(arm, c.id)
			}
		}
		arms = append(arms, arm)
	}
	for i, arm := range arms {
		arms[i] = padded(arm, len(cols))
	}
	return cols, arms
}

func padded(arm []rel.ColID, width int) []rel.ColID {
	arm = slices.Grow(arm, max(0, width-len(arm)))
	for len(arm) < width {
		arm = append(arm, absent)
	}
	return arm
}

// fromUnknown reads a column that may or may not be among unknown ones.
func (b *binder) fromUnknown(at rel.Span, rests []column, name string) rel.Expr {
	guess := &rel.OneOf{Span: at}
	for _, c := range rests {
		guess.Choices = append(guess.Choices, b.read(at, c, name))
	}
	return guess
}

// frameOpaque binds code that is not followed as TRANSFORM is bound. Without inputs, nothing is known of its columns.
func (b *binder) frameOpaque(frame *ast.Frame, inputs []*frameScope) *scope {
	at := frame.Span
	node, value := oneRow(at).node, rel.Expr(&rel.Unknown{Span: at})
	if len(inputs) > 0 {
		all := &rel.SetOp{Span: at, Kind: ast.Union, All: true}
		for _, input := range inputs {
			script := &rel.Generate{Span: at, Input: input.node, Script: true}
			script.Call = rel.NewCall(at, function.Script, anyOf(at, b.outputsOf(at, input.visible())).Choices...)
			script.Columns = []rel.Projection{b.define("value", script.Call)}
			all.Arms, all.Inputs = append(all.Arms, script), append(all.Inputs, []rel.ColID{script.Columns[0].ID})
		}
		all.Cols = []rel.ColID{b.newColumn("value", nil, false)}
		node, value = all, &rel.OneOf{Span: at, Choices: []rel.Expr{ref(at, all.Cols[0])}}
		b.remark(source.Note, at, "opaque-script", "this code is not followed, so each column that it gives may come from any that it takes", "")
	}
	targets := namedTargets(frame.Names)
	if len(targets) == 0 {
		targets = []output{{name: catalog.Rest, rest: true}}
	}
	k := &block{}
	for _, target := range targets {
		target.expr = value
		b.addItem(k, at, target, 1)
	}
	return b.project(k, at, node)
}
