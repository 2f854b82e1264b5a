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
	// Meaning says what it costs the graph, and Fix what to do. Either may be "".
	Meaning string `json:"meaning"`
	Fix     string `json:"fix"`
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

// remedies has the Meaning and the Fix of each code.
var remedies = map[string][2]string{
	source.CodeSyntax:          {"The statement could not be read, so it has no lineage.", "Correct it, or set the file's dialect under overrides in bloodline.yaml."},
	source.CodeUnsupported:     {"The statement uses something that is not analysed, so it has no lineage.", "Rewrite it, or list the file under exclude if it never runs."},
	source.CodeInternal:        {"A fault in Bloodline stopped the analysis of the statement.", "Please report it, with the statement."},
	source.CodeLimit:           {"The statement is too large or too deep, or a variable refers to itself.", "Split the statement, or correct the variable."},
	source.CodeUnknownTable:    {"The table has no DDL, so its stars and unqualified columns are guessed.", "Add its CREATE TABLE, or a metastore export under schemas in bloodline.yaml."},
	source.CodeUnknownColumn:   {"No table in reach has the column, so its edges are missing.", "Correct the name, or bring the table's DDL up to date."},
	source.CodeAmbiguousColumn: {"Several tables could supply the column, so all are linked, as guesses.", "Qualify the column, or add DDL for those tables."},
	source.CodeColumnCount:     {"The query and its target differ in their number of columns.", "Bring the query and the DDL into line."},
	source.CodeUnboundVariable: {"The variable has no value, so the names and dates in which it stands are unknown.", "Give it a value, or a run_date pattern, under vars in bloodline.yaml."},
	source.CodeDynamicSQL:      {"The SQL is put together at run time, so it may touch any table.", "Write it out in full; or exclude its file, and list the engine's log under query_logs."},
	source.CodeUnreadable:      {"The file could not be read as text.", "Check its permissions and encoding, or list it under exclude."},
	"conflicting-definition":   {"Two definitions of one table disagree, and only one of them is used.", "Remove one, or list the folder under migrations if they apply in order."},
	"dbt-not-compiled":         {"The dbt model has no compiled SQL that is up to date.", "Run dbt compile, and scan again."},
	"missing-semicolon":        {"Two statements run together, and were read as two.", "Add the semicolon."},
}

var severityOrder = map[source.Severity]int{source.Error: 0, source.Warning: 1, source.Note: 2}

type coverage struct {
	causes      []Cause
	diagnostics []source.Diagnostic
}

func (s *Snapshot) sumUpCoverage() (*coverage, error) {
	c, positions := &coverage{causes: []Cause{}, diagnostics: s.graph.Diagnostics()}, map[string]int{}
	slices.SortStableFunc(c.diagnostics, func(a, b source.Diagnostic) int { return severityOrder[a.Severity] - severityOrder[b.Severity] })
	for _, d := range c.diagnostics {
		if _, known := positions[d.Code]; !known {
			positions[d.Code] = len(c.causes)
			c.causes = append(c.causes, Cause{Code: d.Code, Severity: d.Severity, Meaning: remedies[d.Code][0], Fix: cmp.Or(remedies[d.Code][1], d.Help)})
		}
		c.causes[positions[d.Code]].Count++
	}
	slices.SortStableFunc(c.causes, func(a, b Cause) int {
		return cmp.Or(severityOrder[a.Severity]-severityOrder[b.Severity], b.Count-a.Count)
	})
	return c, s.Err()
}

// Coverage lists the diagnostics of a code, or all if that is "".
func (s *Snapshot) Coverage(ctx context.Context, code string, p Paging) (Coverage, error) {
	c, err := s.coverage.get(ctx)
	if err != nil {
		return Coverage{}, err
	}
	keep := func(d source.Diagnostic) bool { return code == "" || d.Code == code }
	return Coverage{c.causes, paged(c.diagnostics, p, keep, func(d source.Diagnostic) string { return d.File + " " + d.Message }, findingOf)}, nil
}
