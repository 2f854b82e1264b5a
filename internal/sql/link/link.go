// Package link settles the catalog from many files, whatever their order. A
// table made from a query takes its columns from other tables, so files are
// declared after those that they need, and files in a cycle are iterated
// to a fixed point.
package link

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// Unit is a file, or a run of files that are declared together.
type Unit struct {
	// Declares lists the names that it defines, alters or drops, and Needs those that doing so looks up.
	Declares, Needs []string
}

// Declare declares one unit against the catalog as it stands, which it must not
// change. It returns a function that puts the result into the catalog, and
// reports whether that differs from what the unit gave before.
type Declare func(unit int) (publish func() (changed bool))

// maxRounds ends a cycle that reaches no fixed point.
const maxRounds = 100

// Run declares the units that need other tables. The catalog must already hold
// what each unit declares when it finds no other table.
func Run(units []Unit, declare Declare) {
	graph := dependencies(units)
	for _, level := range levels(graph) {
		pending := slices.DeleteFunc(slices.Clone(level.units), func(u int) bool { return len(units[u].Needs) == 0 })
		for round := 0; len(pending) > 0 && round < maxRounds; round++ {
			publishers := make([]func() bool, len(pending))
			parallel.Each(len(pending), func(i int) { publishers[i] = declare(pending[i]) })
			var again []int
			for i, publish := range publishers {
				if publish() {
					again = append(again, level.neededBy[pending[i]]...)
				}
			}
			slices.Sort(again)
			pending = slices.Compact(again)
		}
	}
}

// dependencies lists, for each unit, the units whose declarations it waits for.
func dependencies(units []Unit) [][]int {
	declarers := map[string][]int{}
	for u, unit := range units {
		if len(unit.Needs) > 0 { // the others are final already
			for _, name := range unit.Declares {
				declarers[name] = append(declarers[name], u)
			}
		}
	}
	graph := make([][]int, len(units))
	for u, unit := range units {
		for _, name := range unit.Needs {
			graph[u] = append(graph[u], declarers[name]...)
		}
	}
	return graph
}

// level holds units that need only earlier levels, and one another within a cycle.
type level struct {
	units []int
	// neededBy lists, for a unit in a cycle, the units of that cycle that need it.
	neededBy map[int][]int
}

func levels(graph [][]int) []level {
	var list []level
	depth := make([]int, len(graph))
	component := make([]int, len(graph))
	for c, members := range Components(graph) {
		at := 0
		for _, u := range members {
			component[u] = c + 1
		}
		for _, u := range members {
			for _, v := range graph[u] {
				if component[v] != c+1 {
					at = max(at, depth[v]+1)
				}
			}
		}
		if at == len(list) {
			list = append(list, level{neededBy: map[int][]int{}})
		}
		for _, u := range members {
			depth[u], list[at].units = at, append(list[at].units, u)
			for _, v := range graph[u] {
				if component[v] == c+1 {
					list[at].neededBy[v] = append(list[at].neededBy[v], u)
				}
			}
		}
	}
	return list
}

// Recorder is a catalog that remembers what was looked up in it, misses
// included. It gives the same table each time, and is for one goroutine.
type Recorder struct {
	// Source may be nil.
	Source catalog.Source
	seen   catalog.Map
}

// Lookup implements catalog.Source.
func (r *Recorder) Lookup(name string) *catalog.Table {
	table, seen := r.seen[name]
	if seen {
		return table
	}
	if r.Source != nil {
		table = r.Source.Lookup(name)
	}
	if r.seen == nil {
		r.seen = catalog.Map{}
	}
	r.seen[name] = table
	return table
}

// Names returns those of Source.
func (r *Recorder) Names() *catalog.Names { return catalog.NamesOf(r.Source) }

// LookedUp lists what was looked up, sorted.
func (r *Recorder) LookedUp() []string {
	names := make([]string, 0, len(r.seen))
	for name := range r.seen {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}
