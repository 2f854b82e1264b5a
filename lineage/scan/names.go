package scan

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/link"
	"github.com/bloodline-sql/bloodline/parser"
)

// What a table is called depends on which catalogs have one of its name, anywhere in the repository.
// Files are first declared under the names of the last scan, and those that the new names affect are then redone.

// storedNames reads the names of the last scan.
func (s *scanner) storedNames(cold bool) error {
	s.index.names = s.noNames()
	text, err := s.writer.Meta(graph.MetaNames)
	if err != nil || cold || text == "" {
		return err
	}
	return s.writer.Explain(json.Unmarshal([]byte(text), &s.index.names))
}

func (s *scanner) noNames() *catalog.Names {
	return (*catalog.Names)(nil).WithDefault(strings.ToLower(s.config.DefaultCatalog))
}

// sight notes the names in a file that may bear on what tables are called.
func (s *scanner) sight(f *file, script *parser.Script) {
	f.sightings = link.Sightings(load.Tree(script), s.config.For(f.name).Database, s.index.names)
	for part := script.Next(); part != nil; part = part.Next() {
		f.sightings = append(f.sightings, link.Sightings(load.Tree(part), s.config.For(f.name).Database, s.index.names)...)
	}
	for i := range f.sightings { // copies, which do not hold a whole file's text
		name := &f.sightings[i].Name
		*name = catalog.Name{Catalog: strings.Clone(name.Catalog), Database: strings.Clone(name.Database), Table: strings.Clone(name.Table)}
	}
	f.sighted = true
}

// rename settles the names. It returns the changed files, and with them those that use a table whose name has changed.
func (s *scanner) rename(changed []*file, removed []string) ([]*file, error) {
	if len(changed)+len(removed) == 0 && !s.index.cold {
		return nil, nil
	}
	slices.SortFunc(changed, func(a, b *file) int { return strings.Compare(a.name, b.name) })
	changed = slices.Compact(changed)
	parallel.Each(len(changed), func(i int) {
		if f := changed[i]; !f.sighted {
			s.sight(f, s.reparse(f))
		}
	})
	before, replaced := s.index.names, map[string]bool{}
	var all []catalog.Sighting
	for _, f := range changed {
		replaced[f.name] = true
		all = append(all, f.sightings...)
	}
	for _, name := range removed {
		replaced[name] = true
	}
	kept := s.keptSightings(replaced)
	for _, list := range kept {
		all = append(all, list...)
	}
	after := s.noNames().With(append(all, s.keptCreations(all, replaced)...))
	s.index.names = after

	for _, f := range changed {
		if len(renamed(f.sightings, before.With(f.sightings), after)) > 0 {
			f.declared, f.needs, f.linked = nil, nil, false
		}
	}
	stale := before.SharedOtherwise(after)
	for file, sightings := range kept {
		if old := renamed(sightings, before, after); old != nil {
			stale = append(stale, old...)
			changed = append(changed, s.files[file])
		}
	}
	// Other files may reach such a table through a view, or by a name without a catalog.
	for _, name := range stale {
		for _, m := range s.index.entry(name).Mentions {
			if f := s.files[m.File]; f != nil {
				changed = append(changed, f)
			}
		}
	}
	text, _ := json.Marshal(after) // plain data, which cannot fail
	return changed, s.writer.SetMeta(graph.MetaNames, string(text))
}

// renamed lists the old names of the sighted tables that are now called something else.
func renamed(sightings []catalog.Sighting, before, after *catalog.Names) (old []string) {
	for _, sighting := range sightings {
		if name := before.Of(sighting.Name); name != after.Of(sighting.Name) {
			old = append(old, name)
		}
	}
	return old
}

// keptSightings gives those that matter, for each file that stays as it was.
func (s *scanner) keptSightings(replaced map[string]bool) map[string][]catalog.Sighting {
	kept := map[string][]catalog.Sighting{}
	for _, m := range s.index.entry(facts.Sighted).Mentions {
		if !replaced[m.File] {
			for _, text := range m.Written {
				kept[m.File] = append(kept[m.File], facts.UnpackSighting(text))
			}
		}
	}
	return kept
}

// keptCreations finds where those files create, without a catalog, a table that is sighted in one.
func (s *scanner) keptCreations(sightings []catalog.Sighting, replaced map[string]bool) (kept []catalog.Sighting) {
	isKept := func(file string) bool { return !replaced[file] }
	for _, sighting := range sightings {
		if s.index.cold || sighting.Catalog == "" {
			continue
		}
		if slices.ContainsFunc(s.index.entry(sighting.Short()).Files(facts.CreatesWithoutCatalog), isKept) {
			kept = append(kept, catalog.Sighting{Name: catalog.Name{Database: sighting.Database, Table: sighting.Table}, Creates: true})
		}
	}
	return kept
}
