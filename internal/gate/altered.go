package gate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// This file judges the changes to columns that the catalog does not show.

// alteredColumn is what the last of a file's ALTERs does to a column.
type alteredColumn struct {
	at     Place
	isGone bool
}

func (o *outline) noteAlterations(table string, syntax *ast.AlterTable, at Place) {
	for _, change := range syntax.Changes {
		name := change.Column.Name.Name
		if change.LosesName() {
			o.altered[graph.Node{Table: table, Column: change.Old}] = alteredColumn{at: at, isGone: true}
		}
		if name != "" && name != change.Old {
			o.altered[graph.Node{Table: table, Column: name}] = alteredColumn{at: at}
		}
	}
}

// alteredAway finds the users of a column that a new ALTER drops or renames, where no whole definition of the table loses it.
func (c *comparison) alteredAway() (list []fault) {
	for _, file := range c.files {
		altered := c.head.outline(file).altered
		for _, column := range slices.SortedFunc(maps.Keys(altered), graph.Node.Compare) {
			if !altered[column].isGone || c.base.outline(c.baseName(file)).altered[column].isGone {
				continue
			}
			if c.isUnseenLoss(column, altered[column].at) {
				list = append(list, c.usersOfAltered(column, altered[column].at)...)
			}
			list = append(list, c.earlierUser(column, altered[column].at)...)
		}
	}
	return list
}

// earlierUser finds an old statement that uses a column ahead of the ALTER in its own file. It runs well only once.
func (c *comparison) earlierUser(column graph.Node, at Place) []fault {
	if c.head.isMigration(at.File) || c.head.outline(at.File).declares[column.Table].defined {
		return nil
	}
	for _, w := range slices.Concat(c.head.graph.Readers(column.Table), c.head.graph.Writers(column.Table)) {
		used, _, uses := columnUse(w, column)
		victim := placeOf(w.File, used)
		if !uses || w.File != at.File || victim.within >= at.within {
			continue
		}
		if _, edited := c.onChange(victim); !edited {
			message := fmt.Sprintf("%s is gone, but %s will use it at %s if the file runs again", column, subject(w.Target), victim)
			return []fault{{key: "column " + column.Column + " for " + w.Target, at: at, victim: victim, message: message, unsure: true}}
		}
	}
	return nil
}

// isUnseenLoss is false if the catalog shows that a column is gone, or if the change may bring it back after the ALTER at a place.
func (c *comparison) isUnseenLoss(column graph.Node, at Place) bool {
	held := c.head.graph.Lookup(column.Table)
	if held != nil && !held.Open && held.Column(column.Column) < 0 || c.isDropped(column.Table) {
		return false
	}
	if slices.ContainsFunc(c.changes, func(change Change) bool { return change.node == column && change.Change == Removed }) {
		return false
	}
	return !slices.ContainsFunc(c.declarers[column.Table], func(file string) bool {
		now := c.head.outline(file)
		if now.declares[column.Table].defined && (file == at.File || !c.base.outline(c.baseName(file)).declares[column.Table].defined) {
			return true
		}
		later, ok := now.altered[column]
		return ok && !later.isGone && !c.hasRunBefore(later.at, at)
	})
}

func (c *comparison) usersOfAltered(column graph.Node, at Place) (list []fault) {
	seen := map[Place]bool{}
	for _, w := range slices.Concat(c.head.graph.Readers(column.Table), c.head.graph.Writers(column.Table)) {
		used, uncertain, ok := columnUse(w, column)
		victim := placeOf(w.File, used)
		if !ok || seen[victim] || w.Kind == rel.WriteCopy || w.File == at.File && victim.within <= c.head.outline(at.File).statementAt(at).End {
			continue
		}
		if !hasWord(c.head.texts.Get(w.File).Slice(w.Span), column.Column) || c.head.outline(w.File).declares[column.Table].defined {
			continue
		}
		seen[victim] = true
		message := fmt.Sprintf("%s is gone, but %s still uses it at %s", column, subject(w.Target), victim)
		f := fault{key: "column " + column.Column + " for " + w.Target, at: at, victim: victim, message: message}
		if uncertain {
			f.doubt("it may be another table's column there")
		}
		if w.Kind == rel.WriteView && c.head.followsRenames(victim) {
			f.doubt("a view may follow it to a new name")
		}
		list = append(list, f)
	}
	return append(list, c.uncertainReaders(column, at)...)
}
