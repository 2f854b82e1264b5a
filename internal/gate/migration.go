package gate

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/migration"
)

// This file sets apart the statements that are no jobs: a migration runs once, and a rollback only to undo one.

// amongJobs takes out the faults whose victim has run before their cause, and makes warnings of those of a rollback. A leak stays as it is.
func (c *comparison) amongJobs(faults []fault) (list []fault) {
	for _, f := range faults {
		switch {
		case f.hit != nil || f.path != nil:
		case c.hasRunBefore(f.victim, f.at):
			continue
		case c.isEarlierStep(f.victim, f.at) && c.head.outline(f.victim.File).statementAt(f.victim).scheduled:
			f.warnOnly("a later step may have replaced that task")
		case c.head.isRollback(f.at):
			f.warnOnly("this is in a rollback")
		case c.head.isRollback(f.victim):
			f.warnOnly("that is in a rollback")
		case c.isApplied(f.victim) && !c.head.isMigration(f.at.File):
			f.warnOnly("that migration runs again only on a new database")
		}
		list = append(list, f)
	}
	return list
}

// hasRunBefore reports whether one place is in an earlier migration than another, and has left no view or routine that is still in force.
// A rollback runs only once the later steps are undone, so it counts with its own.
func (c *comparison) hasRunBefore(early, late Place) bool {
	return c.isEarlierStep(early, late) && !c.head.isInForce(early)
}

// isApplied reports whether a statement is one that runs once, in a migration that the change leaves as it was.
func (c *comparison) isApplied(at Place) bool {
	return at.File != "" && c.head.isMigration(at.File) && len(c.edit(at.File).hunks) == 0 && !c.head.isInForce(at)
}

func (c *comparison) isEarlierStep(early, late Place) bool {
	series, ok := c.head.config.SeriesOf(early.File)
	if !ok {
		return false
	}
	if other, ok := c.head.config.SeriesOf(late.File); !ok || other != series {
		return false
	}
	statement := c.head.outline(early.File).statementAt(early)
	order := strings.Compare(migration.SortKey(early.File), migration.SortKey(late.File))
	if order == 0 {
		order = int(statement.Start - c.head.outline(late.File).statementAt(late).Start)
	}
	return order < 0
}

// isInForce reports whether the statement at a place defines a view or a routine as the graph has it, or is scheduled.
func (s *side) isInForce(at Place) bool {
	statement := s.outline(at.File).statementAt(at)
	if statement.defines == "" {
		return statement.scheduled
	}
	held := s.graph.Lookup(statement.defines)
	if held == nil {
		return false
	}
	for _, definition := range append(slices.Clip(held.Others), held) {
		if definition.File == at.File && statement.first <= definition.Line && definition.Line <= statement.last {
			return true
		}
	}
	return false
}

// runsOnce reports whether a statement is a rollback's, or a migration's that leaves no view or routine in force.
func (s *side) runsOnce(at Place) bool {
	return s.isRollback(at) || s.isMigration(at.File) && !s.isInForce(at)
}

func (s *side) isMigration(file string) bool {
	_, ok := s.config.SeriesOf(file)
	return ok
}

func (s *side) isRollback(at Place) bool {
	if at.File == "" || len(migration.RollbacksOf(s.texts.Get(at.File))) == 0 { // which spares binding most files
		return false
	}
	return s.outline(at.File).statementAt(at).rollback
}
