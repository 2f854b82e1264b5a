package origin

import (
	"fmt"
	"slices"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

var walkers = sync.Pool{New: func() any { return &Walker{} }}

// EachStatement gives visit the lineage of each statement's writes, and after those of each rel.Also. If the walk
// of one panics, visit gets a gap instead, and the result has a diagnostic for it.
func EachStatement(script *rel.Script, opts Options, visit func(*rel.Statement, []facts.Write, *rel.Gap)) (failures []source.Diagnostic) {
	w, _ := walkers.Get().(*Walker)
	defer walkers.Put(w)
	w.Options = opts
	for _, statement := range script.Statements {
		writes, err := w.writes(script, statement)
		gap := statement.Gap
		if err != nil {
			gap = &rel.Gap{Code: source.CodeInternal, Message: err.Error(), AnyTable: true}
			failures = append(failures, script.File.Locate(source.Diagnostic{
				Span: statement.Span, Severity: source.Error, Code: gap.Code, Message: gap.Message, Help: source.HelpInternal,
			}))
		}
		visit(statement, writes, gap)
	}
	return failures
}

func (w *Walker) writes(script *rel.Script, statement *rel.Statement) (writes []facts.Write, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			writes, err = nil, fmt.Errorf("internal error while tracing this statement: %v", cause)
		}
	}()
	if len(statement.Writes) > 0 {
		w.Reset(script, statement)
	}
	for _, write := range statement.Writes {
		writes = append(writes, w.Write(write))
	}
	for i, write := range statement.Writes {
		for _, also := range write.Also {
			writes = append(writes, sentOn(writes[i], also))
		}
	}
	return writes, nil
}

// File gives the facts of a script as the graph keeps them, and all its diagnostics.
func File(script *rel.Script) (*facts.File, []source.Diagnostic) {
	c := &collector{script: script, file: &facts.File{Name: script.File.Name, Tasks: script.Tasks}, unit: -1}
	c.file.Hints = firstHints(script)
	failures := EachStatement(script, Options{StopAtViews: true, Detailed: true}, c.statement)
	return c.file, source.Sort(slices.Concat(script.Diagnostics, failures))
}

// firstHints keeps one hint for each table.
func firstHints(script *rel.Script) (hints []facts.Hint) {
	seen := map[string]bool{}
	for _, hint := range script.Hints {
		if !seen[hint.Table] {
			seen[hint.Table] = true
			hints = append(hints, facts.Hint{Table: hint.Table, Line: int32(script.File.Line(hint.Span.Start))})
		}
	}
	return hints
}

// collector gathers the facts of a file, one statement after another.
type collector struct {
	script *rel.Script
	file   *facts.File
	// The rest ends with a unit.
	unit        int
	temporaries temporaryTables
	scratch     scratchTables
}

func (c *collector) statement(statement *rel.Statement, writes []facts.Write, gap *rel.Gap) {
	if statement.Unit != c.unit {
		c.unit, c.temporaries, c.scratch = statement.Unit, temporaryTables{}, scratchTables{}
	}
	if gap != nil {
		c.file.Gaps = append(c.file.Gaps, facts.Gap{Place: c.place(statement.Span), Gap: *gap})
		c.temporaries.noteGap(gap)
	}
	for _, m := range statement.Missing {
		c.file.Missing = append(c.file.Missing, facts.Missing{Place: c.place(m.Span), Tables: m.Tables, Column: m.Column})
	}
	for _, storage := range statement.Storage {
		c.file.Storage = append(c.file.Storage, facts.Storage{Storage: storage, Line: c.place(storage.Span).Line})
	}
	for _, rename := range statement.Renames {
		c.file.Renames = append(c.file.Renames, facts.Rename{Rename: rename, Line: c.place(rename.Span).Line})
	}
	before := len(c.file.Writes)
	count, own := min(len(writes), len(statement.Writes)), len(statement.Writes)
	for _, step := range statement.Steps {
		own -= len(step.Writes)
	}
	for n := range count {
		i := (own + n) % count // the routines that it calls write first
		c.write(writes[i], statement.Writes[i], statement)
	}
	c.scratch.note(statement, before)
}

func (c *collector) place(at rel.Span) facts.Place { return facts.PlaceIn(c.script.File, at) }

func (c *collector) write(w facts.Write, plan *rel.Write, statement *rel.Statement) {
	w.Task = statement.Syntax.Head().Task
	c.scratch.mark(&w, statement, c.temporaries)
	c.temporaries.lookThrough(&w, plan)
	switch target := plan.Target; {
	case target == nil:
		w.Target = plan.Node
		c.file.Writes = append(c.file.Writes, w)
	case !target.Temporary:
		c.file.Writes = append(c.file.Writes, w)
	case target.View == nil:
		c.temporaries.record(w)
	}
	for _, also := range plan.Also {
		if sent := sentOn(w, also); c.temporaries[also.Table] != nil {
			c.temporaries.record(sent)
		} else {
			c.file.Writes = append(c.file.Writes, sent)
		}
	}
}
