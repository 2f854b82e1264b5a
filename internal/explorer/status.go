package explorer

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/lineage/scan"
)

// Status sums up a project.
type Status struct {
	Project string `json:"project"`
	Version string `json:"version"`
	Scanned string `json:"scanned"`
	// Stale says why the graph is older than its sources, or is "".
	Stale      string   `json:"stale"`
	Files      int      `json:"files"`
	Statements int      `json:"statements"`
	Failed     int      `json:"failed"`
	Tables     int      `json:"tables"`
	Columns    int      `json:"columns"`
	Edges      int      `json:"edges"`
	Tags       []string `json:"tags"`
	Roles      []string `json:"roles"`
	Dialects   []string `json:"dialects"`
	// Example is a column that is worth tracing, or "".
	Example string `json:"example"`
	// Coverage is as in the summary of a scan.
	Coverage scan.Coverage `json:"coverage"`
}

// briefly is how long an answer waits for an optional part, such as the tags.
const briefly = 250 * time.Millisecond

// Status waits only briefly for a check of the sources.
func (s *Snapshot) Status(ctx context.Context) Status {
	ctx, cancel := context.WithTimeout(ctx, briefly)
	defer cancel()
	c, roles := s.counts(), slices.Collect(maps.Keys(s.project.Config.Roles))
	for _, mask := range s.project.Config.Masks {
		roles = append(roles, mask.Except...)
	}
	slices.Sort(roles)
	return Status{
		Project: filepath.Base(s.project.Root), Version: s.Version(), Scanned: s.scanned, Stale: s.staleness(ctx),
		Files: c.Files, Statements: c.Statements, Failed: c.Failed, Tables: c.Tables, Columns: c.Columns, Edges: c.Edges,
		Tags: report.List(s.tagNames()), Roles: report.List(slices.Compact(roles)), Dialects: dialect.List(), Example: s.example(),
		Coverage: scan.Coverage{Certain: c.Certain, Guessed: c.Guessed, Unknown: c.Unknown, UnreadFiles: c.UnreadFiles},
	}
}
