package cli

import (
	"os"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/drift"
	"github.com/bloodline-sql/bloodline/internal/drift/warehouse"
	"github.com/bloodline-sql/bloodline/internal/governance/tagging"
)

// driftLineage returns what --column looks keys up in.
func (a *app) driftLineage() (drift.Lineage, error) {
	project, g, err := a.projectGraph()
	if err != nil {
		return nil, err
	}
	if gaps := inner(g).Gaps(facts.AnyTable); len(gaps) > 0 {
		a.driftNote("readers may be missing: %s could read any table, as at %s:%d", report.Count(len(gaps), "statement"), gaps[0].File, gaps[0].Line)
	}
	tagged, err := tagging.Propagate(inner(g), project.Config, os.DirFS(project.Root))
	return warehouse.Lineage{Graph: inner(g), Tags: tagged}, err
}
