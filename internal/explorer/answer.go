package explorer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/lineage"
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
	// Version changes with the file's content, so that an old link is not taken for a place in the new text.
	Version string `json:"version,omitempty"`
}

func spanned(file string, at facts.Place) Place {
	return Place{File: file, Line: int(at.Line), Start: int(at.Start), End: int(at.End), Scanned: true}
}

// lineOf gives nil if there is no file.
func (s *Snapshot) lineOf(file string, line int) *Place {
	if file == "" {
		return nil
	}
	version := s.versions.Get(file)
	return &Place{File: file, Line: line, Scanned: version != "", Version: version}
}

// versioned gives a place with the version of its file.
func (s *Snapshot) versioned(at Place) Place {
	at.Version = s.versions.Get(at.File)
	return at
}

// fileVersion gives "" for a file that was not scanned.
func (s *Snapshot) fileVersion(file string) (version string, weight int) {
	hash, scanned := s.graph.FileHash(file)
	if !scanned {
		return "", 1
	}
	return fmt.Sprintf("%08x", checksum(hash)), 1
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

func (s *Snapshot) gapsOf(all []graph.Gap) Gaps {
	const most = 20
	gaps := Gaps{Total: len(all), First: []Gap{}}
	for _, d := range firstOf(all, most) {
		gaps.First = append(gaps.First, Gap{Place: s.versioned(Place{File: d.File, Line: d.Line, Scanned: true}), Message: d.Message})
	}
	return gaps
}

func (s *Snapshot) publicGaps(all []lineage.Gap) Gaps {
	var gaps []graph.Gap
	for _, gap := range all {
		gaps = append(gaps, graph.Gap(gap))
	}
	return s.gapsOf(gaps)
}

func firstOf[T any](list []T, n int) []T { return report.List(list[:min(len(list), n)]) }

// Paging picks a part of a list: of the items whose name holds every word of Query, Limit from Offset on.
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
	page, words := Page[To]{Items: []To{}}, strings.Fields(strings.ToLower(p.Query))
	for _, item := range list {
		if !keep(item) || len(words) > 0 && !holdsAll(strings.ToLower(text(item)), words) {
			continue
		}
		page.Total++
		if page.Total > p.Offset && len(page.Items) < p.Limit {
			page.Items = append(page.Items, show(item))
		}
	}
	return page
}

func holdsAll(text string, words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

var severityOrder = map[source.Severity]int{source.Error: 0, source.Warning: 1, source.Note: 2}

func worstFirst(a, b source.Diagnostic) int {
	return severityOrder[a.Severity] - severityOrder[b.Severity]
}

// firstDiagnostics keeps the worst of a list. A last one counts the rest, and has the severity of the worst of them.
func firstDiagnostics(all []source.Diagnostic, most int) []source.Diagnostic {
	sorted := slices.SortedStableFunc(slices.Values(all), worstFirst)
	if len(sorted) <= most {
		return report.List(sorted)
	}
	rest := sorted[most]
	const leftOut = "more" // it stands where a diagnostic has its code
	rest.Code, rest.Help = leftOut, ""
	rest.Message = fmt.Sprintf("this and %s more are not listed; the command line lists them all", report.Number(len(sorted)-most-1))
	return append(sorted[:most], rest)
}
