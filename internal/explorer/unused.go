package explorer

import (
	"context"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/unused"
)

// Unused is a page of what the unused command finds.
type Unused struct {
	// Counts has the number of items of each kind.
	Counts map[string]int `json:"counts"`
	// Sized is true if sizes were given, and Bytes is then what all of it takes.
	Sized bool  `json:"sized"`
	Bytes int64 `json:"bytes"`
	// Gaps are the statements that may read any table, so that any of it may be in use.
	Gaps        Gaps                `json:"gaps"`
	Diagnostics []source.Diagnostic `json:"diagnostics"`
	Page[Waste]
}

// Waste is an unused table, the unused columns of a table, or a table whose result is computed elsewhere too.
type Waste struct {
	Kind   string   `json:"kind"`
	Name   string   `json:"name"`
	Owners []string `json:"owners"`
	// Place is where it is written, and is nil for columns.
	Place *Place `json:"place"`
	// With has the unused tables that a table feeds, the columns, or the other tables with the same result.
	With  []string `json:"with"`
	Bytes int64    `json:"bytes"`
}

// The kinds of Waste.
const (
	unusedTable   = "table"
	unusedColumns = "columns"
	duplicate     = "duplicate"
)

func (s *Snapshot) findUnused() (*Unused, error) {
	found, err := unused.Find(s.graph, s.project, s.opts.SizesPath)
	if err != nil {
		return nil, err
	}
	u := &Unused{
		Counts:      map[string]int{unusedTable: 0, unusedColumns: 0, duplicate: 0},
		Sized:       s.opts.SizesPath != "",
		Gaps:        s.publicGaps(found.Gaps),
		Diagnostics: firstDiagnostics(found.Diagnostics, mostWarnings),
	}
	for _, t := range found.Tables {
		u.Items = append(u.Items, Waste{Kind: unusedTable, Name: t.Name, Place: s.lineOf(t.File, t.Line), With: t.Feeds, Bytes: t.Bytes})
	}
	positions := map[string]int{}
	for _, c := range found.Columns {
		if _, known := positions[c.Table]; !known {
			positions[c.Table] = len(u.Items)
			u.Items = append(u.Items, Waste{Kind: unusedColumns, Name: c.Table})
		}
		item := &u.Items[positions[c.Table]]
		item.With = append(item.With, strings.TrimPrefix(c.Name, c.Table+"."))
		item.Bytes += c.Bytes
	}
	for _, d := range found.Duplicates {
		u.Items = append(u.Items, Waste{Kind: duplicate, Name: d.Names[0], Place: s.lineOf(d.Places[0].File, d.Places[0].Line), With: d.Names[1:]})
	}
	for _, item := range u.Items {
		u.Counts[item.Kind]++
		u.Bytes += item.Bytes
	}
	return u, s.Err()
}

// Unused lists the waste of a kind, or of every kind if that is "".
func (s *Snapshot) Unused(ctx context.Context, kind string, p Paging) (Unused, error) {
	all, err := s.unused.get(ctx)
	if err != nil {
		return Unused{}, err
	}
	if _, known := all.Counts[kind]; !known && kind != "" {
		return Unused{}, Refuse(Invalid, "there is no kind %q; choose table, columns or duplicate", kind)
	}
	u := *all
	keep := func(w Waste) bool { return kind == "" || w.Kind == kind }
	u.Page = paged(all.Items, p, keep, func(w Waste) string { return w.Name }, func(w Waste) Waste {
		w.Owners = report.List(s.owners().Of(w.Name))
		return w
	})
	return u, nil
}
