package explorer

import (
	"fmt"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/graph"
)

// Fault is the kind of a question that has no answer.
type Fault uint8

// The faults.
const (
	Invalid Fault = iota
	NotFound
	// Changed is a file that is no longer what was scanned.
	Changed
)

// Refusal says why a question has no answer.
type Refusal struct {
	Fault   Fault
	Message string
}

func (r *Refusal) Error() string { return r.Message }

// Refuse makes a Refusal.
func Refuse[T string | int](fault Fault, format string, subject T) error {
	return &Refusal{fault, fmt.Sprintf(format, subject)}
}

// Place is a line of a file. Start and End, if they differ, are the bytes of an expression there.
type Place struct {
	File  string `json:"file"`
	Line  int    `json:"line"`
	Start int    `json:"start,omitempty"`
	End   int    `json:"end,omitempty"`
	// Scanned is true of a file that Source gives, and so not of the configuration.
	Scanned bool `json:"scanned"`
}

func spanned(file string, at facts.Place) Place {
	return Place{File: file, Line: int(at.Line), Start: int(at.Start), End: int(at.End), Scanned: true}
}

// lineOf gives nil if there is no file.
func (s *Snapshot) lineOf(file string, line int) *Place {
	if file == "" {
		return nil
	}
	_, scanned := s.graph.FileHash(file)
	return &Place{File: file, Line: line, Scanned: scanned}
}

// Ref is a table, a column of it, or a key within that. Names may hold dots, so the parts are kept apart.
type Ref struct {
	Table  string `json:"table"`
	Column string `json:"column,omitempty"`
	Key    string `json:"key,omitempty"`
}

func refOf(n graph.Node) Ref {
	return Ref{Table: n.Table, Column: n.Column, Key: n.Path.Shown().String()}
}

// Gaps are the first of the statements that keep an answer from being complete.
type Gaps struct {
	Total int   `json:"total"`
	First []Gap `json:"first"`
}

// Gap is a statement whose lineage is not fully known.
type Gap struct {
	Place   Place  `json:"place"`
	Message string `json:"message"`
}

func gapsOf(all []graph.Gap) Gaps {
	const most = 20
	gaps := Gaps{Total: len(all), First: []Gap{}}
	for _, d := range firstOf(all, most) {
		gaps.First = append(gaps.First, Gap{Place{File: d.File, Line: d.Line, Scanned: true}, d.Message})
	}
	return gaps
}

func firstOf[T any](list []T, n int) []T { return report.List(list[:min(len(list), n)]) }

// Paging picks a part of a list: of the items whose name holds Query, Limit from Offset on.
type Paging struct {
	Query         string
	Offset, Limit int
}

// Page is a part of a list that has Total items.
type Page[T any] struct {
	Total int `json:"total"`
	Items []T `json:"items"`
}

// paged shows the items of a page, from those that keep admits and whose text holds the query.
func paged[From, To any](list []From, p Paging, keep func(From) bool, text func(From) string, show func(From) To) Page[To] {
	page, query := Page[To]{Items: []To{}}, strings.ToLower(strings.TrimSpace(p.Query))
	for _, item := range list {
		if !keep(item) || query != "" && !strings.Contains(strings.ToLower(text(item)), query) {
			continue
		}
		page.Total++
		if page.Total > p.Offset && len(page.Items) < p.Limit {
			page.Items = append(page.Items, show(item))
		}
	}
	return page
}

// databaseOf gives "" for a name without one.
func databaseOf(table string) string {
	return table[:max(0, strings.IndexByte(table, '.'))]
}
