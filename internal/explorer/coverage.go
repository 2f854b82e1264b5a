package explorer

import (
	"cmp"
	"context"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
)

// Coverage is a page of what the scan did not understand, the errors first.
type Coverage struct {
	Causes []Cause `json:"causes"`
	Page[Finding]
}

// Cause counts the diagnostics of one code. Its severity is the worst of theirs.
type Cause struct {
	Code     string          `json:"code"`
	Severity source.Severity `json:"severity"`
	Count    int             `json:"count"`
	// Errors is how many of them are errors.
	Errors int `json:"errors"`
	// Meaning says what it costs the graph, and Fix what to do, whichever the finding. Meaning may be "".
	Meaning string `json:"meaning"`
	Fix     string `json:"fix"`
	// Advice has the commonest of what its findings themselves advise.
	Advice []Advice `json:"advice"`
}

// Advice is the help that some diagnostics share.
type Advice struct {
	Help  string `json:"help"`
	Count int    `json:"count"`
}

// Finding is a diagnostic with a place that can be opened.
type Finding struct {
	Severity source.Severity `json:"severity"`
	Code     string          `json:"code"`
	Message  string          `json:"message"`
	Help     string          `json:"help,omitempty"`
	Place    Place           `json:"place"`
}

func findingOf(d source.Diagnostic) Finding {
	return Finding{
		Severity: d.Severity,
		Code:     d.Code,
		Message:  d.Message,
		Help:     d.Help,
		Place: Place{
			File:    d.File,
			Line:    d.Line,
			Start:   int(d.Span.Start),
			End:     int(d.Span.End),
			Scanned: true,
		},
	}
}

type coverage struct {
	causes      []Cause
	diagnostics []source.Diagnostic
}

func (s *Snapshot) sumUpCoverage() (*coverage, error) {
	c := &coverage{causes: []Cause{}, diagnostics: s.graph.Diagnostics()}
	slices.SortStableFunc(c.diagnostics, worstFirst)
	positions, helps := map[string]int{}, map[string]map[string]int{}
	for _, d := range c.diagnostics {
		if _, known := positions[d.Code]; !known {
			positions[d.Code], helps[d.Code] = len(c.causes), map[string]int{}
			remedy := remedyFor(d.Code)
			c.causes = append(c.causes, Cause{Code: d.Code, Severity: d.Severity, Meaning: remedy.meaning, Fix: remedy.fix})
		}
		cause := &c.causes[positions[d.Code]]
		cause.Count++
		if d.Severity == source.Error {
			cause.Errors++
		}
		if d.Help != "" {
			helps[d.Code][d.Help]++
		}
	}
	for i := range c.causes {
		c.causes[i].Advice = commonest(helps[c.causes[i].Code])
	}
	slices.SortStableFunc(c.causes, func(a, b Cause) int {
		return cmp.Or(severityOrder[a.Severity]-severityOrder[b.Severity], b.Count-a.Count)
	})
	return c, s.Err()
}

func commonest(helps map[string]int) []Advice {
	const most = 5
	var list []Advice
	for help, count := range helps {
		list = append(list, Advice{Help: help, Count: count})
	}
	slices.SortFunc(list, func(a, b Advice) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Help, b.Help)) })
	return firstOf(list, most)
}

// Coverage lists the diagnostics of a code, or all if that is "".
func (s *Snapshot) Coverage(ctx context.Context, code string, p Paging) (Coverage, error) {
	c, err := s.coverage.get(ctx)
	if err != nil {
		return Coverage{}, err
	}
	keep := func(d source.Diagnostic) bool { return code == "" || d.Code == code }
	text := func(d source.Diagnostic) string { return d.File + " " + d.Message + " " + d.Help }
	show := func(d source.Diagnostic) Finding {
		finding := findingOf(d)
		finding.Place = s.versioned(finding.Place)
		return finding
	}
	return Coverage{Causes: c.causes, Page: paged(c.diagnostics, p, keep, text, show)}, nil
}
