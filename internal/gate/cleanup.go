package gate

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/graph"
)

// doubtingCleanups makes the users of a dropped table unsure if the DROP may only tidy up, or clear the way for the table's definition.
func (c *comparison) doubtingCleanups(users []fault, table string, drop Place) []fault {
	held := c.head.graph.Lookup(table)
	if len(users) == 0 || c.head.isMigration(drop.File) || c.head.outline(drop.File).declares[table].renamed {
		return users
	}
	if isTeardown(drop.File) {
		return inDoubt(users, "this may run only on a database for tests")
	}
	writers := c.head.graph.Mentioning(table, facts.Writes)
	if held == nil && c.base.graph.Lookup(table) == nil && slices.Contains(writers, drop.File) {
		return inDoubt(users, "it has no DDL, and this file fills it, which may make it again")
	}
	if held == nil || held.File == drop.File {
		return users
	}
	isBuilt := held.View == nil && slices.Contains(writers, held.File) && !c.head.isMigration(held.File)
	if extension := strings.ToLower(path.Ext(held.File)); isBuilt && (extension == ".sh" || slices.Contains(programExtensions, extension)) {
		return inDoubt(users, held.File+" makes it again")
	}
	for _, script := range slices.Sorted(maps.Keys(c.head.links)) {
		order := c.head.runOrder(script)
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

// runOrder lists a script and the files that it runs, at any depth, in the order in which it names them.
func (s *side) runOrder(script string) (order []string) {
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
	return order
}

func isTeardown(file string) bool {
	file = strings.ToLower(file)
	isForTests := func(folder string) bool { return folder == "test" || folder == "tests" }
	return strings.Contains(path.Base(file), "teardown") || slices.ContainsFunc(strings.Split(path.Dir(file), "/"), isForTests)
}
