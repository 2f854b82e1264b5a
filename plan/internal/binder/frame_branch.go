package binder

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// This file binds a frame whose columns are changed under many undecided branches:
//
//	for name in names:
//	    if wanted(name):
//	        df = df.withColumn(name, trim(name))
//
// A union of the two arms would copy every column at every branch. The rows are the same in
// both, so the steps of both are computed side by side, and only a column that differs is merged.

// manyForks is the number of branches from which that is done. A merged column is only a guess, which a union's is not.
const manyForks = 8

// branching is a run of steps that keep the rows of one frame.
type branching struct {
	base *ast.Frame
	// forks counts the branches on the longest way from base.
	forks int
}

// branchingTo gives the longest such run that ends in a frame. Its base is the frame itself if there is none.
func (f *frames) branchingTo(frame *ast.Frame) branching {
	run, known := f.branchings[frame]
	if known {
		return run
	}
	run = branching{base: frame}
	switch frame.Step {
	case ast.FrameSet, ast.FrameRename, ast.FrameDrop:
		run = f.branchingTo(frame.Inputs[0])
	case ast.FrameEither:
		first, second := f.branchingTo(frame.Inputs[0]), f.branchingTo(frame.Inputs[1])
		if first.base == second.base {
			run = branching{base: first.base, forks: max(first.forks, second.forks) + 1}
		}
	}
	f.branchings[frame] = run
	return run
}

// endsManyBranches reports whether a frame is to be bound by frameBranches.
func (f *frames) endsManyBranches(frame *ast.Frame) bool {
	return frame.Step == ast.FrameEither && f.branchingTo(frame).forks >= manyForks
}

// stepsAfter lists the steps from base to a frame, each after its inputs.
func stepsAfter(base, frame *ast.Frame) (steps []*ast.Frame) {
	seen := map[*ast.Frame]bool{base: true}
	var visit func(*ast.Frame)
	visit = func(step *ast.Frame) {
		if seen[step] {
			return
		}
		seen[step] = true
		for _, input := range step.Inputs {
			visit(input)
		}
		steps = append(steps, step)
	}
	visit(frame)
	return steps
}

// branchInputs lists the frames that frameBranches reads.
func (f *frames) branchInputs(frame *ast.Frame) []*ast.Frame {
	base := f.branchingTo(frame).base
	inputs := []*ast.Frame{base}
	for _, step := range stepsAfter(base, frame) {
		inputs = append(inputs, step.Refers...)
	}
	return inputs
}

// frameBranches binds the steps of a branching one on top of another. Each sees only the names of its own inputs.
func (b *binder) frameBranches(frame *ast.Frame) *frameScope {
	base := b.frames.branchingTo(frame).base
	latest := b.frame(base)
	done := map[*ast.Frame]*frameScope{base: latest}
	for _, step := range stepsAfter(base, frame) {
		inputs := make([]*frameScope, len(step.Inputs))
		for i, input := range step.Inputs {
			inputs[i] = &frameScope{scope: done[input].over(latest.node), dropped: done[input].dropped}
		}
		if step.Step == ast.FrameEither {
			latest = &frameScope{scope: b.mergedColumns(step.Span, inputs)}
		} else {
			latest = b.stepOver(step, inputs)
		}
		latest = b.withFewRests(latest, step.Span)
		b.noteBound(step, latest)
		done[step] = latest
	}
	return latest
}

// mergedColumns gives the columns of any of some inputs, which are all over one node.
func (b *binder) mergedColumns(at rel.Span, inputs []*frameScope) *scope {
	cols, arms := alignedByName(inputs)
	project := &rel.Project{Span: at, Input: inputs[0].node, Extends: true}
	for place, c := range cols {
		if !slices.ContainsFunc(arms, func(arm []rel.ColID) bool { return arm[place] != c.id }) {
			continue
		}
		id := b.newColumn(c.name, b.out.Columns[c.id].Type, c.rest)
		either := &rel.OneOf{Span: at}
		for i, input := range inputs {
			either.Choices = append(either.Choices, b.armValue(at, input, arms[i][place], c))
			b.frames.noteArm(id, arms[i][place], ast.FrameEither)
		}
		project.Items = append(project.Items, rel.Projection{Span: at, ID: id, Expr: either})
		cols[place].id, cols[place].copies = id, id
		withoutScans(cols[place : place+1])
	}
	if project.Items == nil {
		return &scope{node: project.Input, cols: cols}
	}
	return &scope{node: project, cols: cols}
}
