package link

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// InMemory links n files over a base catalog, which may be nil. declare gives
// the declarations of one file.
func InMemory(n int, base catalog.Source, declare func(file int, against catalog.Source) []catalog.Declaration) catalog.Source {
	units, declared := make([]Unit, n), make([][]catalog.Declaration, n)
	parallel.Each(n, func(i int) {
		recorder := &Recorder{}
		declared[i] = declare(i, recorder)
		units[i].Needs = recorder.Names()
	})
	type place struct{ file, position int }
	places := map[string][]place{}
	for i, list := range declared {
		for j, d := range list {
			units[i].Declares = append(units[i].Declares, d.Name)
			places[d.Name] = append(places[d.Name], place{i, j})
		}
	}
	linked := catalog.Layered{Top: catalog.Map{}, Base: base}
	settle := func(name string) {
		var list []catalog.Declaration
		for _, p := range places[name] {
			list = append(list, declared[p.file][p.position])
		}
		linked.Top[name] = catalog.Merge(list, catalog.Layered{Base: base}.Lookup(name))
	}
	for name := range places {
		settle(name)
	}
	Run(units, func(i int) func() bool {
		fresh := declare(i, linked)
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
