package tablegraph

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/bloodline-sql/bloodline/internal/graph"
)

func hops(edges []Edge, from string) map[string]int {
	search := graph.NewSearch(from)
	for table := range search.Nodes {
		for _, e := range edges {
			if e.From == table {
				search.Add(e.To)
			}
		}
	}
	return search.Depths
}

func TestAgreesWithPlainSearch(t *testing.T) {
	table := rapid.SampledFrom([]string{"a", "b", "c", "d", "e", "f", "g"})
	edge := rapid.Custom(func(t *rapid.T) Edge { return Edge{From: table.Draw(t, "from"), To: table.Draw(t, "to")} })
	rapid.Check(t, func(t *rapid.T) {
		edges := rapid.SliceOfN(edge, 0, 16).Draw(t, "edges")
		g := New(edges)
		reduced, acyclic := g.Reduced(), true
		for _, e := range edges {
			back, cycle := hops(edges, e.To)[e.From], g.Cycle(e)
			acyclic = acyclic && back == 0
			if back == 0 && cycle != nil || back > 0 && len(cycle) != back+1 || !slices.Equal(cycle, New(edges).Cycle(e)) {
				t.Fatalf("the cycle through %v is %v, and the way back takes %d hops", e, cycle, back)
			}
			if _, reached := hops(reduced, e.From)[e.To]; !reached {
				t.Fatalf("%v has lost %v", reduced, e)
			}
		}
		for i, e := range reduced {
			if acyclic && hops(slices.Delete(slices.Clone(reduced), i, i+1), e.From)[e.To] > 0 {
				t.Fatalf("%v does not need %v", reduced, e)
			}
		}
	})
}
