package rewrite

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
	"github.com/bloodline-sql/bloodline/masking/internal/screen"
)

// The body of a stored routine cannot be edited from a call, so a call that would need masks there is
// refused. A routine that the script itself defines is masked where it is defined.

func refuseWithinRoutine(ref *reference) {
	refuse(ref.At, codeCannotRewrite, fmt.Sprintf("%s, which this calls, reads protected values or rows of %s, where no mask can be put", catalog.Called(ref.Routine), ref.Table.Name),
		"read the table itself, or through a view")
}

// noteReads records the table references of a statement's own text, which has been rewritten.
func (m *made) noteReads(st *rel.Statement) {
	if _, defines := st.Syntax.(*ast.CreateRoutine); defines && m.reads == nil {
		m.reads = map[*ast.Table]*catalog.Table{}
	}
	if m.reads == nil {
		return
	}
	for _, w := range st.Writes {
		rel.Walk(w, func(n rel.Node) {
			switch n := n.(type) {
			case *rel.TableScan:
				if n.Routine == nil {
					m.reads[n.Syntax] = n.Table
				}
			case *rel.CTERef:
				if n.Def.View != nil && n.Routine == nil {
					m.reads[n.Syntax] = n.Def.View
				}
			}
		})
	}
}

// rewritten reports whether a reference in the body of a routine got its masks where the script defined that routine.
func (m *made) rewritten(syntax *ast.Table, table *catalog.Table) bool {
	return syntax != nil && m.reads[syntax] == table
}

func (r *rewriter) checkRoutines(st *rel.Statement) {
	for _, call := range st.Undefined {
		switch {
		case call.IsRoutine:
			refuse(st.Span, screen.CodeUnverifiable, fmt.Sprintf("a view that this reads calls %s, which has no known definition and may read any table", call.Name), screen.HelpUndefined)
		case !call.InView:
			r.caution(st.Span, codeRawValues, fmt.Sprintf("no definition of %s is known, and if it reads tables, their values are not masked", call.Name), screen.HelpUndefined)
		}
	}
	if definition, ok := st.Syntax.(*ast.CreateRoutine); ok {
		r.checkRoutineDefinition(st, definition)
	}
	for _, step := range st.Steps {
		r.checkStep(st.Span, step)
		r.noteTemporaries(step)
	}
}

func (r *rewriter) checkRoutineDefinition(st *rel.Statement, definition *ast.CreateRoutine) {
	if definition.Kind.IsTrigger() {
		refuse(st.Span, screen.CodeUnverifiable, "a trigger runs later, on the raw values of whoever changes the table", "create it under a role that the masks except")
	}
	if r.mayHideMask(st, definition) {
		refuse(definition.Name.Span, codeCannotRewrite, fmt.Sprintf("this defines %s, which a mask may call", definition.Name.Name), "give it another name")
	}
	if definition.External {
		r.caution(st.Span, codeRawValues, "this loads code, and what that reads is not masked", "")
	}
	known := r.Tables.Lookup(catalog.RoutineName(r.script.NameOf(st, definition.Name), definition.Kind))
	if !definition.Temporary && !definition.External && (definition.IfNotExists || known != nil) {
		refuse(definition.Name.Span, codeCannotRewrite, fmt.Sprintf("%s may be defined already, and it cannot be told which definition the engine will use", definition.Name.Name),
			"give it a new name, without IF NOT EXISTS")
	}
}

// checkStep refuses a call whose routine changes a protected table other than by a write, which is judged as the caller's own.
func (r *rewriter) checkStep(at rel.Span, step *rel.Statement) {
	var changed []ast.TableName
	switch syntax := step.Syntax.(type) {
	case *ast.Drop:
		changed = syntax.Tables
	case *ast.AlterTable:
		changed = append(changed, syntax.Name)
	case *ast.CreateTable:
		if !syntax.Temporary && r.replacesDefinition(step) {
			changed = append(changed, syntax.Name)
		}
	case *ast.Inert:
		if !slices.Contains(harmlessVerbs, syntax.Verb) {
			refuse(at, screen.CodeUnverifiable, fmt.Sprintf("a routine that this calls runs %s, which is not known to leave protected values hidden and whole", strings.ToUpper(syntax.Verb)), "")
		}
	}
	for _, name := range changed {
		if table := r.named(step, name); !r.isTemporary(name) && r.protects(table) {
			refuse(at, codeProtectedWrite, fmt.Sprintf("a routine that this calls drops or alters %s, which is masked or filtered for this role", table.Name), helpUnmasked)
		}
	}
	if screen.ReachesStorage(step.File, step) {
		r.caution(at, codeRawValues, "a routine that this calls names files or a connection, and if those are a protected table's, their values are not masked", "")
	}
}

// mayHideMask reports whether a function could take the place of one that a mask calls, in this script or a later one.
func (r *rewriter) mayHideMask(st *rel.Statement, definition *ast.CreateRoutine) bool {
	name := definition.Name.Name
	call := regexp.MustCompile(`(?i)\b` + regexp.QuoteMeta(name) + "`?\\s*\\(")
	inCustomMask := slices.ContainsFunc(r.Role.Entries, func(e *policy.Entry) bool { return call.MatchString(e.Expression) })
	return inCustomMask || definition.Temporary && dialect.Of(st.Dialect).Routines.IsBuiltin(name)
}
