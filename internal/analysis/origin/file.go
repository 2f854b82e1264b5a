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

// EachStatement gives visit the lineage of each statement's writes. If the walk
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
	return writes, nil
}

// File gives the facts of a script as the graph keeps them, and all its diagnostics.
func File(script *rel.Script) (*facts.File, []source.Diagnostic) {
	file := &facts.File{Name: script.File.Name}
	temporaries, unit := temporaryTables{}, 0
	failures := EachStatement(script, Options{StopAtViews: true, Detailed: true}, func(statement *rel.Statement, writes []facts.Write, gap *rel.Gap) {
		if statement.Unit != unit {
			temporaries, unit = temporaryTables{}, statement.Unit
		}
		if gap != nil {
			file.Gaps = append(file.Gaps, facts.Gap{Place: facts.PlaceIn(script.File, statement.Span), Gap: *gap})
			temporaries.noteGap(gap)
		}
		for _, m := range statement.Missing {
			file.Missing = append(file.Missing, facts.Missing{Place: facts.PlaceIn(script.File, m.Span), Tables: m.Tables, Column: m.Column})
		}
		for i, w := range writes {
			temporaries.lookThrough(&w, statement.Writes[i])
			if target := statement.Writes[i].Target; target == nil || !target.Temporary {
				file.Writes = append(file.Writes, w)
			} else if target.View == nil {
				temporaries.record(w)
			}
		}
	})
	return file, source.Sort(slices.Concat(script.Diagnostics, failures))
}
