package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/governance/ownership"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/lineage"
)

// ownedTrace is a trace with the owners of what it reaches.
type ownedTrace struct {
	*lineage.Trace
	Nodes  []ownedNode `json:"nodes"`
	Owners []string    `json:"owners"`
	// tables lists those of each owner.
	tables map[string][]string
}

type ownedNode struct {
	lineage.Node
	Owner string `json:"owner,omitempty"`
}

func withOwners(trace *lineage.Trace, g *graph.Graph, owners *ownership.Owners) ownedTrace {
	owned := ownedTrace{Trace: trace, tables: map[string][]string{}}
	if owners.None() {
		return owned
	}
	for _, node := range trace.Nodes {
		found, _ := g.Find(node.Name) // a name that cannot be found again has no owner
		for _, owner := range owners.Of(found.Table) {
			owned.tables[owner] = append(owned.tables[owner], found.Table)
		}
		owned.Nodes = append(owned.Nodes, ownedNode{Node: node, Owner: owners.Text(found.Table)})
	}
	owned.Owners = slices.Sorted(maps.Keys(owned.tables))
	return owned
}

func (t ownedTrace) writeJSON(out io.Writer) error {
	if t.Owners == nil {
		return report.JSON(out, t.Trace)
	}
	return report.JSON(out, t)
}

func (t ownedTrace) printOwners(out io.Writer) error {
	if t.Owners == nil {
		return nil
	}
	table := &report.Table{Header: strings.Fields("owner of")}
	for _, owner := range t.Owners {
		table.Add(owner, someOf(slices.Compact(slices.Sorted(slices.Values(t.tables[owner]))), 4))
	}
	fmt.Fprintln(out)
	return table.Write(out, "text")
}
