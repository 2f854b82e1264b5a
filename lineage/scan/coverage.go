package scan

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/lineage/internal/store"
)

// Coverage counts the written columns by how well their sources are known. A column counts once for each file that writes it.
type Coverage struct {
	Certain int `json:"certain"`
	// Guessed columns have a source, or a name, that is a guess. Unknown ones have a source that is not known.
	Guessed int `json:"guessed"`
	Unknown int `json:"unknown"`
	// UnreadFiles counts the files that may read or write a table, and were not understood in full.
	UnreadFiles int `json:"unread_files"`
}

type certainty uint8

const (
	certain certainty = iota
	guessed
	unknown
)

func coverageOf(found *facts.File, tables catalog.Source) store.Coverage {
	type column struct{ table, name string }
	width := 0
	for i := range found.Writes {
		width = max(width, len(found.Writes[i].Columns))
	}
	columns := make(map[column]certainty, width)
	for i := range found.Writes {
		w := &found.Writes[i]
		for j := 0; j < len(w.Columns) && w.Target != "" && !catalog.IsConsumer(w.Target); j++ {
			key := column{table: w.Target, name: w.Columns[j].Name}
			columns[key] = max(columns[key], certaintyOf(w, &w.Columns[j]))
		}
	}
	var c store.Coverage
	for _, gap := range found.Gaps {
		if gap.AnyTable || len(gap.Tables) > 0 {
			c.UnreadFiles = 1
		}
		for _, target := range gap.Targets {
			names := []string{catalog.Rest}
			if table := tables.Lookup(target); table != nil && len(table.Columns) > 0 {
				names = table.ColumnNames()
			}
			for _, name := range names {
				columns[column{table: target, name: name}] = unknown
			}
		}
	}
	counts := [...]*int{certain: &c.Certain, guessed: &c.Guessed, unknown: &c.Unknown}
	for _, level := range columns {
		*counts[level]++
	}
	return c
}

func certaintyOf(w *facts.Write, c *facts.Column) certainty {
	switch {
	case c.Incomplete, slices.ContainsFunc(c.Sources, func(s facts.Source) bool { return catalog.CouldBeAnything(s.Table) }):
		return unknown
	case c.Guessed, catalog.Unresolved(w.Target):
		return guessed
	case slices.ContainsFunc(c.Sources, func(s facts.Source) bool {
		return s.Uncertain || s.Column == catalog.Rest || catalog.Unresolved(s.Table)
	}):
		return guessed
	}
	return certain
}
