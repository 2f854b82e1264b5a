package gate

import (
	"fmt"

	"github.com/bloodline-sql/bloodline/internal/gate/usage"
)

// reboundNames finds the names in a subquery that have changed from its own tables to an outer query's, or
// the other way. The statement still runs: "uid IN (SELECT uid FROM banned)" is always true once banned has no uid.
func (c *comparison) reboundNames() (list []fault) {
	for _, file := range c.files {
		before := map[usage.Name]bool{}
		for _, b := range c.base.outline(c.baseName(file)).Bindings {
			before[b.Name] = true
		}
		for _, b := range c.head.outline(file).Bindings {
			other := b.Name
			other.Outer = !b.Outer
			if before[b.Name] || !before[other] && !b.ComparedWithItself {
				continue
			}
			before[b.Name] = true // once is enough
			victim := placeOf(file, b.Place)
			w := writeAt(c.head.graph.Facts(file), b.Start)
			at, found := c.editUpstream(tablesOf(w), func(change *Change) bool { return change.node.Column == b.Column && change.Change != Redefined })
			if !found {
				at = c.blame(victim, tablesOf(w)...)
			}
			message := fmt.Sprintf("%s is no column of %s, so in the subquery at %s it means the outer query's", b.Column, b.Relations, victim)
			if !b.Outer {
				message = fmt.Sprintf("%s is now a column of %s, so in the subquery at %s it no longer means the outer query's", b.Column, b.Relations, victim)
			}
			list = append(list, fault{key: "binding of " + b.Column + " for " + w.Target, at: at, victim: victim, message: message})
		}
	}
	return list
}

// capturedByAliases finds the names of a removed column that an alias has taken over, in a statement that is as it was.
func (c *comparison) capturedByAliases() (list []fault) {
	for _, file := range c.files {
		uses := func(s *side, file string) (list []fault) {
			for _, use := range s.outline(file).AliasUses {
				list = append(list, fault{key: use.Column, victim: placeOf(file, use.Place)})
			}
			return list
		}
		for _, f := range fresh(uses(c.base, c.baseName(file)), uses(c.head, file)) {
			column, w := f.key, writeAt(c.head.graph.Facts(file), f.victim.within-1)
			if _, edited := c.onChange(f.victim); edited {
				continue
			}
			if at, found := c.editUpstream(tablesOf(w), func(change *Change) bool { return change.Change == Removed && change.node.Column == column }); found {
				message := fmt.Sprintf("the column %s is gone, so at %s that name means an item of the select list", column, f.victim)
				list = append(list, fault{key: "binding of " + column + " for " + w.Target, at: at, victim: f.victim, message: message})
			}
		}
	}
	return list
}
