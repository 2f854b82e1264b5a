// Package unused finds what a repository writes in vain, and what it computes twice.
package unused

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/governance/ownership"
	"github.com/bloodline-sql/bloodline/internal/governance/retention"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/lineage"
)

// Report lists them, by name or, with sizes, by the storage that they take.
type Report struct {
	// Complete is false if some reader's tables are unknown. Gaps lists those readers.
	Complete    bool                `json:"complete"`
	Gaps        []lineage.Gap       `json:"gaps"`
	Tables      []Table             `json:"tables"`
	Columns     []Column            `json:"columns"`
	Duplicates  []Duplicate         `json:"duplicates"`
	Diagnostics []source.Diagnostic `json:"diagnostics"`
}

// Table is one that nothing reads, or that only fills such tables.
type Table struct {
	Name  string `json:"name"`
	File  string `json:"file"`
	Line  int    `json:"line"`
	Owner string `json:"owner"`
	// Feeds lists the unused tables that are built from it.
	Feeds []string `json:"feeds"`
	Bytes int64    `json:"bytes,omitempty"`
}

// Column is a written column, of a table that is used, which nothing reads or which only fills such columns.
type Column struct {
	Name            string `json:"name"`
	Table           string `json:"table"`
	FeedsOnlyUnread bool   `json:"feeds_only_unread,omitempty"`
	Bytes           int64  `json:"bytes,omitempty"`
}

// Find makes the report. sizesPath names a CSV of sizes, or is "".
func Find(g *graph.Graph, project *config.Project, sizesPath string) (*Report, error) {
	r := &Report{Gaps: []lineage.Gap{}, Tables: []Table{}, Columns: []Column{}, Diagnostics: []source.Diagnostic{}}
	var sizes map[string]retention.Size
	if sizesPath != "" {
		var warnings []source.Diagnostic
		var err error
		sizes, warnings, err = retention.ReadSizes(sizesPath, g)
		if err != nil {
			return nil, err
		}
		r.Diagnostics = source.Sort(warnings)
	}
	candidates := newCandidates()
	waste, err := retention.FindWaste(g, project.Config, candidates.add)
	if err != nil {
		return nil, err
	}
	r.Complete = len(waste.Gaps) == 0
	for _, gap := range waste.Gaps {
		r.Gaps = append(r.Gaps, lineage.Gap(gap))
	}
	owners := ownership.New(g, project.Config, project.Root)
	stored := storage{graph: g, config: project.Config, sizes: sizes}
	for _, t := range waste.Tables {
		r.Tables = append(r.Tables, Table{
			Name: t.Name, File: t.File, Line: t.Line, Owner: owners.Text(t.Name), Feeds: append([]string{}, t.Feeds...), Bytes: stored.ofTable(t.Name),
		})
	}
	for _, c := range waste.Columns {
		name := graph.Node{Table: c.Table, Column: c.Name}.String()
		r.Columns = append(r.Columns, Column{Name: name, Table: c.Table, FeedsOnlyUnread: c.Read, Bytes: stored.ofColumn(c.Table, c.Name)})
	}
	if sizes != nil {
		slices.SortStableFunc(r.Tables, func(a, b Table) int { return cmp.Compare(b.Bytes, a.Bytes) })
		slices.SortStableFunc(r.Columns, func(a, b Column) int { return cmp.Compare(b.Bytes, a.Bytes) })
	}
	r.Duplicates, err = candidates.confirm(g, project)
	return r, cmp.Or(err, g.Err())
}
