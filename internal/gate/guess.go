package gate

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/governance/tagging"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// guess is a tagged value that goes into a table, though it is not known into which column, as with the rows of a cursor.
type guess struct {
	tag, table string
	from       graph.Node
	at         Place
}

// guessOf gives the guess by which a hit's last hop is made, if it is one.
func (s *side) guessOf(hit *tagging.Hit) (guess, bool) {
	if hit.Gap == "" || hit.From == nil {
		return guess{}, false
	}
	if catalog.Unresolved(hit.Node.Table) {
		return guess{tag: hit.Tag, table: hit.Node.Table, at: placeOf(hit.File, writeAt(s.graph.Facts(hit.File), hit.Start).Place)}, true
	}
	isGuessed := func(step graph.Step) bool {
		return step.Uncertain && !step.Alias && step.File == hit.File && step.Place == hit.Place
	}
	found := guess{tag: hit.Tag, table: hit.Node.Table, from: hit.From.Node, at: placeOf(hit.File, hit.Place)}
	return found, slices.ContainsFunc(s.graph.Upstream(hit.Node, graph.Origin), isGuessed)
}

// oldDoubt says why a leak that is only possible is no fault of the change. It gives "" if it may be.
// The leaks that rest on one write to any table get the same guess.
func (c *comparison) oldDoubt(hit *tagging.Hit, f *fault) string {
	if hit.Gap == "" {
		return ""
	}
	if name, isOld := c.writeToAnyTable(f.hit.From.Path()); name != "" {
		f.guess = guess{tag: hit.Tag, table: name}
		if isOld {
			return "that rests on an older write to " + name + ", which could be any table of its database"
		}
		return ""
	}
	if f.guess.tag != "" && !c.wasTagged(hit) && c.isOldGuess(f.guess) {
		return "the same guess already led to another column of the table"
	}
	return ""
}

// writeToAnyTable finds, on a path, a name such as db.${table} that is filled with the tag. isOld is true if that is before any edit has a part in it.
func (c *comparison) writeToAnyTable(path []*tagging.Hit) (name string, isOld bool) {
	isOld = true
	for _, hop := range path {
		if _, edited := c.onChange(placeOf(hop.File, hop.Place)); edited {
			isOld = false
		}
		table := catalog.ParseName(hop.Node.Table)
		if catalog.Glob(table.Table) == "*" && !table.IsPath() && writeAt(c.head.graph.Facts(hop.File), hop.Start).Target == hop.Node.Table {
			return hop.Node.Table, isOld
		}
	}
	return "", false
}

// isOldGuess reports whether the base already made a guess for another column of its table, so that the table gets nothing new.
func (c *comparison) isOldGuess(g guess) bool {
	return slices.ContainsFunc(c.base.tags.On(sameTable(g.table, c.head, c.base)), func(hit *tagging.Hit) bool {
		if hit.Tag != g.tag || hit.From == nil || hit.From.Node != g.from || hit.File != c.baseName(g.at.File) {
			return false
		}
		_, isGuess := c.base.guessOf(hit)
		return isGuess && !c.gainsWays(hit)
	})
}

// gainsWays reports whether a column that was tagged at the base is no longer, or now gets the tag by a new way.
func (c *comparison) gainsWays(old *tagging.Hit) bool {
	now := c.head.tags.OnColumn(old.Node)
	i := slices.IndexFunc(now, func(hit *tagging.Hit) bool { return hit.Tag == old.Tag })
	return i < 0 || len(c.allNewWays(now[i])) > 0
}

// joinGuesses makes one fault of the leaks that one guess, or one name with a variable, spreads over many columns.
func joinGuesses(leaks []fault) (joined []fault) {
	const fewest, mostNamed = 4, 30
	type identity struct {
		guess
		origin    string
		warnsOnly bool
	}
	identityOf := func(f fault) identity { return identity{f.guess, f.origins[0], f.warnsOnly} }
	columns := map[identity][]string{}
	for _, f := range leaks {
		if f.guess.tag != "" {
			columns[identityOf(f)] = append(columns[identityOf(f)], f.path[len(f.path)-1].Name)
		}
	}
	done := map[identity]bool{}
	for _, f := range leaks {
		id := identityOf(f)
		names := slices.Compact(slices.Clone(columns[id][:min(len(columns[id]), mostNamed)]))
		if len(names) < fewest {
			joined = append(joined, f)
			continue
		}
		if !done[id] {
			f.message += "; the column is not known, and may as well be " + strings.ReplaceAll(strings.Join(names[1:], ", "), f.guess.table+".", "")
			if len(columns[id]) > mostNamed {
				f.message += " and more"
			}
			joined, done[id] = append(joined, f), true
		}
	}
	return joined
}
