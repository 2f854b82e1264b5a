package cli

import (
	"os"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/drift"
	"github.com/bloodline-sql/bloodline/internal/drift/warehouse"
	"github.com/bloodline-sql/bloodline/internal/governance/tagging"
	"github.com/bloodline-sql/bloodline/internal/graph"
)

// driftLineage returns what --column looks keys up in.
func (a *app) driftLineage() (drift.Lineage, error) {
	project, g, err := a.projectGraph()
	if err != nil {
		return nil, err
	}
	gaps := slices.DeleteFunc(slices.Clone(inner(g).OnAnyTable()), func(t graph.Touch) bool { return !t.Reads })
	gaps = slices.CompactFunc(gaps, func(a, b graph.Touch) bool { return a.Gap == b.Gap })
	if len(gaps) > 0 {
		a.driftNote("readers may be missing: %s could read any table, as at %s:%d", report.Count(len(gaps), "statement"), gaps[0].File, gaps[0].Line)
	}
	tagged, err := tagging.Propagate(inner(g), project.Config, os.DirFS(project.Root))
	return warehouse.Lineage{Graph: inner(g), Tags: tagged}, err
}
