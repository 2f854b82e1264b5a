package gate

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// doubtingCleanups makes the users of a dropped table unsure if the DROP may only tidy up, or clear the way for the table's definition.
func (c *comparison) doubtingCleanups(users []fault, table string, drop Place) []fault {
	held := c.head.graph.Lookup(table)
	if len(users) == 0 || c.head.isMigration(drop.File) {
		return users
	}
	if held != nil && held.File != drop.File && c.isMadeAtEachRun(held, users) {
		for i := range users {
			if !c.head.runsInOrder(Place{File: held.File}, drop, users[i].victim) {
				users[i].doubt("a script makes it afresh at each run, by " + held.File)
			}
		}
		return users
	}
	if c.head.outline(drop.File).declares[table].renamed {
		return users
	}
	if isTeardown(drop.File) {
		return inDoubt(users, "this may run only on a database for tests")
	}
	writers := c.head.graph.Mentioning(table, facts.Writes)
	if held == nil && c.base.graph.Lookup(table) == nil {
		if slices.Contains(writers, drop.File) {
			return inDoubt(users, "it has no DDL, and this file fills it, which may make it again")
		}
		return c.doubtingSpentInput(users, drop)
	}
	if held == nil || held.File == drop.File {
		return users
	}
	isBuilt := held.View == nil && slices.Contains(writers, held.File) && !c.head.isMigration(held.File)
	if extension := strings.ToLower(path.Ext(held.File)); isBuilt && (extension == ".sh" || slices.Contains(programExtensions, extension)) {
		return inDoubt(users, held.File+" makes it again")
	}
	for _, script := range slices.Sorted(maps.Keys(c.head.links)) {
		order := c.head.runOrders.Get(script)
		made, dropped := slices.Index(order, held.File), slices.Index(order, drop.File)
		if made < 0 {
			continue
		}
		reason := fmt.Sprintf("%s makes it again, by %s", script, held.File)
		if isBuilt || 0 <= dropped && dropped < made {
			return inDoubt(users, reason)
		}
		for i := range users {
			if used := slices.Index(order, users[i].victim.File); made <= used && used < dropped {
				users[i].doubt(reason)
			}
		}
	}
	return users
}

// isMadeAtEachRun reports whether a script replaces a table and goes on to use it. One that only runs DDL may run just once.
func (c *comparison) isMadeAtEachRun(table *catalog.Table, users []fault) bool {
	if table.View != nil || !c.runFiles()[table.File] || !c.head.outline(table.File).declares[table.Name].replaces {
		return false
	}
	return slices.ContainsFunc(users, func(f fault) bool { return c.head.runsInOrder(Place{File: table.File}, f.victim) })
}

// doubtingSpentInput is for a table without DDL that a script drops after it has run a user, as it does with what is loaded for each run.
// The users that it runs after the DROP stay sure.
func (c *comparison) doubtingSpentInput(users []fault, drop Place) []fault {
	if !slices.ContainsFunc(users, func(f fault) bool { return c.head.runsInOrder(f.victim, drop) }) {
		return users
	}
	for i := range users {
		if !c.head.runsInOrder(drop, users[i].victim) {
			users[i].doubt("a script drops it after its use, and it may be loaded again")
		}
	}
	return users
}

// runsInOrder reports whether some script runs the statements at some places one after another, itself or through the files that it runs.
func (s *side) runsInOrder(places ...Place) bool {
	for script, links := range s.links {
		if !slices.ContainsFunc(links, func(link load.Link) bool { return len(link.Files) > 0 }) {
			continue
		}
		order := s.runOrders.Get(script)
		if slices.ContainsFunc(places, func(at Place) bool { return !slices.Contains(order, at.File) }) {
			continue
		}
		if slices.IsSortedFunc(places, func(a, b Place) int {
			switch {
			case a.File == b.File:
				return a.Line - b.Line
			case a.File == script:
				return a.Line - s.lineOfRun(script, b.File)
			case b.File == script:
				return s.lineOfRun(script, a.File) - b.Line
			}
			return slices.Index(order, a.File) - slices.Index(order, b.File)
		}) {
			return true
		}
	}
	return false
}

func (s *side) loadRunOrder(script string) (order []string, weight int) {
	seen := graph.NewSearch[string]()
	var visit func(file string)
	visit = func(file string) {
		if seen.Has(file) {
			return
		}
		seen.Add(file)
		order = append(order, file)
		for _, link := range s.links[file] {
			for _, run := range link.Files {
				visit(run)
			}
		}
	}
	visit(script)
	return order, len(order)
}

func isTeardown(file string) bool {
	file = strings.ToLower(file)
	isForTests := func(folder string) bool { return folder == "test" || folder == "tests" }
	return strings.Contains(path.Base(file), "teardown") || slices.ContainsFunc(strings.Split(path.Dir(file), "/"), isForTests)
}
