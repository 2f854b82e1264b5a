package tablegraph

import "slices"

// Waves puts tables in an order in which each comes after all that it is built from. The tables of one wave do not
// need each other, but that those of a cycle stand together; cycles lists them. All lists are sorted.
//
// Only the tables between cycles go to the library, so a large graph with few of those stays within its limits.
func Waves(tables []string, edges []Edge) (waves, cycles [][]string) {
	edges = slices.DeleteFunc(slices.Clone(edges), func(e Edge) bool { return e.From == e.To })
	leader := map[string]string{}
	for _, component := range New(core(edges)).components {
		if len(component) > 1 {
			cycles = append(cycles, component)
			for _, table := range component {
				leader[table] = component[0]
			}
		}
	}
	slices.SortFunc(cycles, slices.Compare)
	one := func(table string) string {
		if first, inCycle := leader[table]; inCycle {
			return first
		}
		return table
	}
	for i, e := range edges {
		edges[i] = Edge{From: one(e.From), To: one(e.To)}
	}
	depths := depthsOf(slices.DeleteFunc(edges, func(e Edge) bool { return e.From == e.To }))
	for _, table := range slices.Sorted(slices.Values(tables)) {
		depth := depths[one(table)]
		for len(waves) <= depth {
			waves = append(waves, nil)
		}
		waves[depth] = append(waves[depth], table)
	}
	return slices.DeleteFunc(waves, func(wave []string) bool { return wave == nil }), cycles
}

// core keeps the edges that lie on a cycle, or between two.
func core(edges []Edge) []Edge {
	for range 2 {
		settled := depthsOf(edges)
		var rest []Edge
		for _, e := range edges {
			if _, acyclic := settled[e.From]; !acyclic {
				rest = append(rest, Edge{From: e.To, To: e.From}) // reversed, for the second round and then back
			}
		}
		edges = rest
	}
	return edges
}

// depthsOf gives the length of the longest path to each table, by Kahn's method. It leaves out those on or after a cycle.
func depthsOf(edges []Edge) map[string]int {
	waiting, after := map[string]int{}, map[string][]string{}
	for _, e := range edges {
		waiting[e.To]++
		after[e.From] = append(after[e.From], e.To)
	}
	var ready []string
	for table := range after {
		if waiting[table] == 0 {
			ready = append(ready, table)
		}
	}
	depths := map[string]int{}
	for depth := 0; len(ready) > 0; depth++ {
		var next []string
		for _, table := range ready {
			depths[table] = depth
			for _, later := range after[table] {
				waiting[later]--
				if waiting[later] == 0 {
					next = append(next, later)
				}
			}
		}
		ready = next
	}
	return depths
}
