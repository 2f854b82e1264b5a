package gate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/governance/retention"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// isDropped reports whether a table that the base declared or built is gone.
func (c *comparison) isDropped(name string) bool {
	base, head := c.base.graph.Lookup(name), c.head.graph.Lookup(name)
	switch {
	case catalog.IsPath(name) && !catalog.Unresolved(name): // its files stay, so findLostWriters judges their readers
		return false
	case head == nil && base != nil:
		return true
	case head == nil:
		isUnwritten := c.base.isFilled(name) && len(c.head.graph.Writers(name))+len(c.head.graph.UnanalysedNaming(name)) == 0
		// Dated partitions outlive their writer, so findLostWriters judges their readers.
		return isUnwritten && len(retention.Readers(c.head.graph, c.dates, name)) == 0
	}
	return c.newDrop(name).File != ""
}

// newDrop finds a DROP that the change adds, of a table whose definition is still there. It finds none if
// the change also adds a definition, which may run after the DROP.
func (c *comparison) newDrop(table string) (drop Place) {
	if c.base.graph.Table(table) == nil {
		return Place{}
	}
	for _, file := range c.declarers[table] {
		now, before := c.head.outline(file).declares[table], c.base.outline(c.baseName(file)).declares[table]
		switch {
		case now.dropped && !before.dropped && (!now.defined || before.defined):
			drop = cmp.Or(drop, now.drop)
		case now.defined && !now.dropped && !before.defined:
			return Place{}
		}
	}
	return drop
}

// droppedTables finds the jobs that use a table or view which is gone, by itself or with its database.
func (c *comparison) droppedTables() (list []fault) {
	for _, name := range c.tables {
		// A statement that no longer parses declares nothing, and is reported as that.
		if len(c.head.graph.UnanalysedNaming(name)) > len(c.base.graph.UnanalysedNaming(name)) && c.failsToDeclare(name) {
			continue
		}
		list = append(append(list, c.rivalDefinitions(name)...), c.vagueDrop(name)...)
		if drop := c.newDrop(name); drop.File != "" {
			users := inDoubt(c.usersOfDropped(name, drop, drop), cmp.Or(c.olderDrop(name), c.head.otherEngine(drop, name)))
			list = append(list, c.doubtingCleanups(users, name, drop)...)
		} else if c.isDropped(name) {
			list = append(list, inDoubt(c.usersOfDropped(name, c.lostDefinition(name), Place{}), c.unseenCreation(name))...)
		}
	}
	return slices.Concat(list, c.droppedContainers(), c.alteredAway())
}

// lostDefinition finds the changed line that has taken a table's definition away.
func (c *comparison) lostDefinition(table string) Place {
	at, edited := c.declarationChange(graph.Node{Table: table})
	if was := c.base.graph.Lookup(table); !edited && was != nil && len(c.edit(at.File).hunks) == 0 {
		return c.blame(c.whereWas(Place{File: was.File, Line: was.Line}))
	}
	return at
}

// inDoubt makes faults unsure if there is a reason to doubt them.
func inDoubt(faults []fault, reason string) []fault {
	for i := range faults {
		faults[i].doubt(reason)
	}
	return faults
}

// olderDrop tells of a file that already dropped a table, which shows that its users live with that. It gives "" for none.
func (c *comparison) olderDrop(table string) string {
	for _, file := range c.base.graph.Mentioning(table, facts.Declares) {
		if was := c.base.outline(file).declares[table]; was.dropped && !was.defined && !was.renamed {
			return fmt.Sprintf("it may be made again, as it was after the DROP at %s", was.drop)
		}
	}
	return ""
}

func (c *comparison) failsToDeclare(table string) bool {
	return slices.ContainsFunc(c.head.graph.UnanalysedNaming(table), func(t graph.Touch) bool { return t.Writes && c.isChanged(t.File) })
}

// usersOfDropped lists the statements that a dropped table breaks, and those that it may. drop is
// the DROP statement if there is one: what its file does before it is safe.
func (c *comparison) usersOfDropped(name string, at, drop Place) (list []fault) {
	add := func(victim Place, target, verb string) {
		if victim.File == drop.File && victim.within <= c.head.outline(victim.File).statementAt(drop).End || c.hasRunBefore(victim, at) {
			return
		}
		own := c.head.outline(victim.File).declares[name]
		if own.defined && (victim.File != drop.File || !own.dropped) && !c.head.isMigration(victim.File) { // the job makes the table for itself
			return
		}
		if c.head.outline(drop.File).declares[name].renamed && c.head.followsRenames(victim) {
			return
		}
		list = append(list, fault{key: "table " + name + " for " + target, at: at, victim: victim, message: fmt.Sprintf("%s is gone, but %s at %s", name, verb, victim)})
	}
	for _, w := range c.head.graph.Readers(name) {
		read := slices.IndexFunc(w.Tables, func(t facts.TableSource) bool { return t.Name == name })
		// A view that goes too reads nothing any more.
		if w.Kind != rel.WriteView || c.newDrop(w.Target).File == "" {
			add(placeOf(w.File, w.Tables[read].Place), w.Target, subject(w.Target)+" still reads it")
		}
	}
	for _, w := range c.head.graph.Writers(name) {
		if victim := placeOf(w.File, w.Place); c.head.outline(w.File).statementAt(victim).defines != name {
			add(victim, w.Target, "a job still writes it")
		}
	}
	for _, file := range slices.Concat(c.head.graph.Mentioning(name, facts.LooksUp), c.head.graph.Mentioning(catalog.TiesName(name), facts.Declares)) {
		isListed := slices.ContainsFunc(list, func(f fault) bool { return f.victim.File == file })
		if isListed {
			continue
		}
		if victim, ok := c.head.outline(file).maintains[name]; ok {
			add(victim, "upkeep", "a job still maintains it")
		} else if victim, ok := c.head.outline(file).buildsOn[name]; ok && !c.head.outline(drop.File).cascades[name] {
			add(victim, "a definition", "another table's definition still names it")
		}
	}
	return slices.Concat(list, c.sensorsOf(name, at), c.uncertainReaders(graph.Node{Table: name}, at))
}

// vagueDrop finds the readers of the tables that a new DROP of a name such as ${db}.users may be of.
func (c *comparison) vagueDrop(name string) (list []fault) {
	if !catalog.Unresolved(name) || catalog.CouldBeAnything(name) {
		return nil
	}
	for _, file := range c.declarers[name] {
		now := c.head.outline(file).declares[name]
		if !now.dropped || now.defined || c.base.outline(c.baseName(file)).declares[name].dropped {
			continue
		}
		for _, table := range c.head.graph.TablesFor(name) {
			readers := slices.DeleteFunc(c.head.graph.Readers(table), func(w graph.Write) bool { return w.File == file || c.head.outline(w.File).declares[table].defined })
			if len(readers) > 0 {
				victim := placeOf(readers[0].File, readers[0].Place)
				message := fmt.Sprintf("%s is dropped and may be %s, which %s reads at %s", name, table, subject(readers[0].Target), victim)
				list = append(list, fault{key: "table " + table + " as " + name, at: now.drop, victim: victim, message: message, unsure: true})
			}
		}
	}
	return list
}

// rivalDefinitions finds the readers of a column that one of a table's definitions lacks. The graph holds
// the columns of all, but whichever runs last is what jobs will see. A new one that replaces the table is meant to.
func (c *comparison) rivalDefinitions(table string) (list []fault) {
	held := c.head.graph.Lookup(table)
	if held == nil || c.base.graph.Lookup(table) == nil {
		return nil
	}
	for _, file := range c.declarers[table] {
		if file == held.File && len(held.Shapes()) == 1 {
			continue
		}
		now, before := c.head.outline(file).declares[table], c.base.outline(c.baseName(file)).declares[table]
		if now.columns == nil || now.dropped {
			continue
		}
		isLost := func(s *facts.Source) bool {
			return s.Table == table && held.Column(s.Column) >= 0 && !slices.Contains(now.columns, s.Column) && (!before.defined || slices.Contains(before.columns, s.Column))
		}
		for _, w := range c.head.graph.Readers(table) {
			lost := findSource(w.Write, isLost)
			if lost == nil || c.head.outline(w.File).declares[table].defined || !hasWord(c.head.texts.Get(w.File).Slice(w.Span), lost.Column) {
				continue
			}
			victim := placeOf(w.File, lost.Place)
			message := fmt.Sprintf("%s is defined again without %s, but %s still uses that at %s", table, lost.Column, subject(w.Target), victim)
			at := c.blame(Place{File: file, Line: now.line})
			list = append(list, fault{key: "column " + lost.Column + " for " + w.Target, at: at, victim: victim, message: message, unsure: before.defined || !now.replaces})
		}
	}
	return list
}
