package gate

import (
	"fmt"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

// outdatedDefinitions finds the views, and the routines of migrations, that use a column which a later file takes away.
// Their own file still sees that column, so they bind without an error.
func (c *comparison) outdatedDefinitions() (list []fault) {
	for _, change := range c.changes {
		gone := change.node
		t := c.head.graph.Lookup(gone.Table)
		if change.Change != Removed || t == nil || t.Open || t.Column(gone.Column) >= 0 {
			continue
		}
		// Some engines' views follow a column to its new name.
		isRenamed := slices.ContainsFunc(c.head.graph.Renames(gone.Table), func(r graph.Rename) bool { return r.Column == gone.Column })
		for _, w := range slices.Concat(c.head.graph.Readers(gone.Table), c.head.graph.Writers(gone.Table)) {
			user, isView := c.lastingUser(w)
			if user == "" {
				continue
			}
			used, _, ok := columnUse(w, gone)
			if !ok || !hasWord(c.head.texts.Get(w.File).Slice(w.Span), gone.Column) {
				continue
			}
			victim := placeOf(w.File, used)
			if isRenamed && c.head.followsRenames(victim) {
				continue
			}
			message := fmt.Sprintf("%s is gone, but %s still uses it at %s", change.Name, user, victim)
			list = append(list, fault{key: "column " + gone.Column + " for " + w.Target, at: change.Place, victim: victim, message: message, warnsOnly: isRenamed && isView})
		}
	}
	return list
}

// lastingUser names the view or the migration's routine that a write belongs to, if that is still in force. It gives "" for any other write.
func (c *comparison) lastingUser(w graph.Write) (user string, isView bool) {
	at, view := placeOf(w.File, w.Place), c.head.graph.Lookup(w.Target)
	isView = view != nil && view.Definition() != nil
	switch {
	case isView && c.base.graph.Lookup(w.Target) == nil:
	case c.head.isMigration(w.File) && !c.head.isInForce(at):
	case isView && len(c.head.graph.Mentioning(w.Target, facts.Declares)) > 1: // another file replaces or drops it
	case isView:
		return "the view " + w.Target, true
	case c.head.isMigration(w.File) && c.head.outline(w.File).statementAt(at).scheduled:
		return "a scheduled statement", false
	case c.head.isMigration(w.File):
		return "a routine", false
	}
	return "", false
}

// columnUse finds where a write reads a column, or assigns it.
func columnUse(w graph.Write, n graph.Node) (at facts.Place, uncertain, ok bool) {
	if read := findSource(w.Write, func(s *facts.Source) bool { return s.Table == n.Table && s.Column == n.Column }); read != nil {
		return read.Place, read.Uncertain, true
	}
	for _, column := range w.Columns {
		if w.Target == n.Table && column.Name == n.Column && !column.Guessed {
			return column.Place, false, true
		}
	}
	return facts.Place{}, false, false
}

// followsRenames reports whether the statement at a place is a migration's view that the engine keeps pointing at what it read.
// The text of any other view may be run again.
func (s *side) followsRenames(at Place) bool {
	statement := s.outline(at.File).statementAt(at)
	if statement.defines == "" || !s.isMigration(at.File) || !dialect.Of(statement.dialect).Binding.ViewsDepend {
		return false
	}
	view := s.graph.Lookup(statement.defines)
	return view != nil && view.Definition() != nil
}
