package gate

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/graph"
)

// findReinterpreted finds the unedited uses of a removed column that raise no error, since the name now seems to mean something else:
// a column beside a lateral subquery, a routine's parameter, or a field of a trigger's row. The other checks know only some of those.
func (c *comparison) findReinterpreted() (list []fault) {
	if !slices.ContainsFunc(c.changes, func(change Change) bool { return change.Change == Removed }) {
		return nil
	}
	reported := map[Place]bool{}
	for _, f := range slices.Concat(c.missingColumns(c.head), c.strayedColumns(), c.reboundNames(), c.capturedByAliases()) {
		reported[c.head.statementStart(f.victim)] = true
	}
	for _, change := range c.changes {
		if held := c.head.graph.Lookup(change.Table); change.Change != Removed || held == nil || held.Open || c.isDropped(change.Table) {
			continue
		}
		for _, was := range c.base.graph.Readers(change.Table) {
			used := c.base.namedSource(was, change.node)
			if used == nil {
				continue
			}
			now, victim, isUnedited := c.sameStatement(was, used.Place)
			if isUnedited && !reported[c.head.statementStart(victim)] {
				reported[c.head.statementStart(victim)] = true
				list = append(list, c.reinterpreted(change, now, victim)...)
			}
		}
	}
	return list
}

// sameStatement finds in the head a write of the base whose text is as it was, and a place in it.
func (c *comparison) sameStatement(was graph.Write, within facts.Place) (now *facts.Write, at Place, ok bool) {
	file, text := cmp.Or(c.renamedTo[was.File], was.File), c.base.texts.Get(was.File).Slice(was.Span)
	writes := c.head.graph.Facts(file).Writes
	for i := range writes {
		if now = &writes[i]; now.Target == was.Target && c.head.texts.Get(file).Slice(now.Span) == text {
			within.Start, within.Line = within.Start+now.Start-was.Start, within.Line+now.Line-was.Line
			return now, placeOf(file, within), true
		}
	}
	return nil, Place{}, false
}

func (s *side) statementStart(at Place) Place {
	return Place{File: at.File, within: s.outline(at.File).statementAt(at).Start + 1}
}

// namedSource finds where a write uses a column by its name, and not by a star. A trigger has the name in its function.
func (s *side) namedSource(w graph.Write, column graph.Node) *facts.Source {
	file := s.texts.Get(w.File)
	return findSource(w.Write, func(used *facts.Source) bool {
		if used.Table != column.Table || used.Column != column.Column {
			return false
		}
		text := file.Slice(used.Span)
		if hasWord(text, column.Column) && !strings.Contains(text, "*") {
			return !used.Uncertain
		}
		return createsTrigger.MatchString(file.Slice(s.outline(w.File).statementAt(placeOf(w.File, w.Place)).Span))
	})
}

var createsTrigger = regexp.MustCompile(`(?i)^create\s+(?:\w+\s+){0,3}trigger\b`)

func (c *comparison) reinterpreted(gone Change, now *facts.Write, victim Place) []fault {
	meant := findSource(now, func(s *facts.Source) bool { return s.Column == gone.node.Column && s.Start == victim.within-1 })
	f := fault{key: "column " + gone.node.Column + " for " + now.Target, at: gone.Place, victim: victim}
	switch {
	case meant != nil && meant.Table == gone.Table:
		return nil
	case meant != nil && !meant.Uncertain && hasColumn(c.base.graph.Table(meant.Table), meant.Column):
		f.message = fmt.Sprintf("%s is gone, so at %s that name means %s.%s", gone.Name, victim, meant.Table, meant.Column)
	default:
		f.message, f.unsure = fmt.Sprintf("%s is gone, but %s still names it at %s", gone.Name, subject(now.Target), victim), true
	}
	return []fault{f}
}

// isReinterpreted reports whether a hop lies in a statement that has such a name.
func (c *comparison) isReinterpreted(hop Hop) bool {
	return slices.ContainsFunc(c.reinterpretations(), func(f fault) bool {
		return f.victim.File == hop.File && c.head.statementStart(f.victim) == c.head.statementStart(hop.Place)
	})
}
