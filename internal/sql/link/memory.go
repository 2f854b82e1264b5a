package link

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// InMemory links n files over a base catalog, which may be nil. declare binds the declarations of one file.
func InMemory(n int, base catalog.Source, declare func(file int, against catalog.Source) *rel.Script) catalog.Source {
	units, declared, sightings := make([]Unit, n), make([][]catalog.Declaration, n), make([][]catalog.Sighting, n)
	names, defaults := catalog.NamesOf(base), make([]string, n)
	declareAlone := func(i int) {
		recorder := &Recorder{Source: catalog.Named{Source: catalog.Map{}, Known: names}}
		script := declare(i, recorder)
		declared[i], sightings[i], defaults[i] = script.Declared(), script.Sightings, script.Names.DefaultCatalog()
		units[i].Needs = recorder.LookedUp()
	}
	parallel.Each(n, declareAlone)
	names = names.WithDefault(cmp.Or(defaults...)).With(slices.Concat(sightings...))
	parallel.Each(n, func(i int) {
		if slices.ContainsFunc(sightings[i], names.Matters) { // the other files may change what its tables are called
			declareAlone(i)
		}
	})
	type place struct{ file, position int }
	places := map[string][]place{}
	for i, list := range declared {
		for j, d := range list {
			units[i].Declares = append(units[i].Declares, d.Name)
			places[d.Name] = append(places[d.Name], place{i, j})
		}
	}
	top := catalog.Map{}
	linked := catalog.Named{Source: catalog.Layered{Top: top, Base: base}, Known: names}
	settle := func(name string) {
		var list []catalog.Declaration
		for _, p := range places[name] {
			list = append(list, declared[p.file][p.position])
		}
		top[name] = catalog.Merge(list, catalog.Layered{Base: base}.Lookup(name))
	}
	for name := range places {
		settle(name)
	}
	Run(units, func(i int) func() bool {
		fresh := declare(i, linked).Declared()
		return func() (changed bool) {
			for j, old := range declared[i] {
				// A statement that fails only against the real catalog declares nothing.
				now := catalog.Declaration{Name: old.Name, File: old.File}
				if at, found := slices.BinarySearchFunc(fresh, old.Name, catalog.Declaration.CompareName); found {
					now = fresh[at]
				}
				changed = changed || !catalog.SameColumns(old.Table, now.Table)
				declared[i][j] = now
				settle(old.Name)
			}
			return changed
		}
	})
	return linked
}
