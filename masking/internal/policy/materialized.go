package policy

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// ThroughMaterializedViews gives tables in which a materialised view is a plain view if it reads a table with a row filter
// or a mask on a column. Those hold for views and not for copies, as tags do. A view that is
// not written in SQL counts as materialised, and sourcesOf says what it reads. The result is for one goroutine.
func (r *Role) ThroughMaterializedViews(tables catalog.Source, sourcesOf func(*catalog.Table) ([]string, bool)) catalog.Source {
	return &viewSource{role: r, tables: tables, sourcesOf: sourcesOf, found: catalog.Map{}}
}

type viewSource struct {
	role      *Role
	tables    catalog.Source
	found     catalog.Map
	sourcesOf func(*catalog.Table) ([]string, bool)
}

// Names gives those of the tables.
func (s *viewSource) Names() *catalog.Names { return catalog.NamesOf(s.tables) }

// Lookup implements catalog.Source.
func (s *viewSource) Lookup(name string) *catalog.Table {
	table, seen := s.found[name]
	if seen {
		return table
	}
	table = s.tables.Lookup(name)
	if table != nil && table.View != nil && len(table.Others) == 0 {
		if _, foreign := s.sourcesOf(table); foreign {
			stored := *table
			stored.View, stored.Materialized = nil, table.View
			table = &stored
		}
	}
	if table != nil && table.Materialized != nil && s.readsProtected(table, map[string]bool{}) {
		plain := *table
		plain.View, plain.Materialized = table.Materialized, nil
		table = &plain
	}
	s.found[name] = table
	return table
}

// readsProtected goes by the names in a view's query. One whose query cannot be had may read anything.
func (s *viewSource) readsProtected(view *catalog.Table, seen map[string]bool) bool {
	definition := cmp.Or(view.View, view.Materialized)
	if definition == nil || seen[view.Name] {
		return false
	}
	seen[view.Name] = true
	names, foreign := s.sourcesOf(view)
	if !foreign {
		syntax, _ := definition.Load()
		if syntax == nil {
			return true
		}
		for _, written := range syntax.Tables {
			names = append(names, s.Names().Of(catalog.ParseNamespace(definition.Database).Complete(catalog.Written(written))))
		}
	}
	return slices.ContainsFunc(names, func(name string) bool {
		if name == view.Name {
			return false
		}
		protection := s.role.Named(name)
		if protection.Rows != nil || slices.ContainsFunc(protection.Rules, func(rule Rule) bool { return rule.Hit == nil }) {
			return true
		}
		table := s.tables.Lookup(name)
		return table != nil && s.readsProtected(table, seen)
	})
}
