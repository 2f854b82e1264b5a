package screen

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// steps screens the statements of the routines that a statement calls, and puts their faults at the call.
func (s *screener) steps(st *rel.Statement) {
	for _, step := range st.Steps {
		inner := &screener{file: step.File}
		inner.statement(step)
		inert, _ := step.Syntax.(*ast.Inert)
		if inert != nil && slices.Contains(inspectingVerbs, inert.Verb) && !showsNoData.Matches(step.File.Slice(step.Span)) {
			inner.fault(step.Span, CodeUnverifiable, "this may show the values in tables", "")
		}
		for _, fault := range inner.faults {
			s.fault(st.Span, fault.Code, "in a routine that this calls, "+fault.Message, fault.Help)
		}
	}
}

var dropsRoutine = dialect.NewPattern(`(?i)^drop\b.*\b(function|macro|procedure)\b`)

// droppedRoutines refuses a script that defines a routine and then drops one, since a later call would reach another.
func (s *screener) droppedRoutines(statements []*rel.Statement) {
	defined := false
	for i, st := range statements {
		switch st.Syntax.(type) {
		case *ast.CreateRoutine:
			defined = true
		case *ast.Inert:
			if defined && dropsRoutine.Matches(s.file.Slice(st.Span)) && slices.ContainsFunc(statements[i+1:], callsRoutine) {
				s.fault(st.Span, CodeUnverifiable, "after this, it cannot be told which definition a call reaches", "drop it last")
			}
		}
	}
}

func callsRoutine(st *rel.Statement) bool { return st.CallsRoutines }

// HelpUndefined says what to do about the call of a function of which nothing is known.
const HelpUndefined = "add its definition to the repository or, if it reads no table, describe it under functions in bloodline.yaml"
