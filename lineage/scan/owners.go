package scan

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/governance/ownership"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// owners lists whom the file names as the owner of itself, of tables, and of the files that its tasks run.
func (m *mentioner) owners(script *rel.Script, found *facts.File) {
	own := func(what, owner string) {
		if owner != "" {
			list := m.add(facts.Owned, facts.LooksUp)
			list.Written = append(list.Written, facts.PackOwner(what, owner))
		}
	}
	for _, owner := range ownership.InHeader(script.File.Text) {
		own("", owner)
	}
	for _, statement := range script.Statements {
		for _, owned := range statement.Owners {
			own(owned.Table, owned.Owner)
		}
	}
	for i := range found.Writes {
		if w := &found.Writes[i]; w.Task > 0 && w.Target != "" {
			own(w.Target, found.Tasks[w.Task-1].Owner)
		}
	}
	for i := range found.Tasks {
		for _, path := range found.Tasks[i].Runs {
			own(facts.OwnedRun+path, found.Tasks[i].Owner)
		}
	}
}

// farEnds marks the tables that a transfer fills in another system, where their readers are out of sight.
func (m *mentioner) farEnds(script *rel.Script) {
	for _, statement := range script.Statements {
		for _, w := range statement.Writes {
			if w.Target == nil {
				continue
			}
			isTarget := func(written ast.TableName) bool {
				name := catalog.ParseName(script.Names.Full(w.Target.Name))
				return written.Name == name.Table && written.Catalog == name.Catalog
			}
			if slices.ContainsFunc(statement.Syntax.Mentions(), func(written ast.TableName) bool { return written.Foreign && isTarget(written) }) {
				m.add(w.Target.Name, facts.Foreign)
			}
		}
	}
}
