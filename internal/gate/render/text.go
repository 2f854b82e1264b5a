// Package render prints the gate's report for people and for code hosts. Names from the SQL stay text in every format.
package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/gate"
)

// tally sums up the findings, as in "2 errors, 1 warning".
func tally(r *gate.Report) string {
	errors := 0
	for _, f := range r.Findings {
		if f.Severity == source.Error {
			errors++
		}
	}
	var parts []string
	for i, count := range []int{errors, len(r.Findings) - errors, len(r.Waived)} {
		if count > 0 {
			parts = append(parts, report.Count(count, []string{"error", "warning", "waived finding"}[i]))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no findings")
}

func verdict(r *gate.Report) string {
	if r.Passed {
		return "passed"
	}
	return "failed"
}

// withOwners gives a finding's message, with the teams that it harms.
func withOwners(f gate.Finding) string {
	if len(f.Owners) == 0 {
		return f.Message
	}
	return f.Message + " (owned by " + strings.Join(f.Owners, ", ") + ")"
}

// impact tabulates the changes that reach furthest, and says how many it left out.
func impact(r *gate.Report, most int) (table *report.Table, more int) {
	const names = 3
	changes := make([]*gate.Change, len(r.Changes))
	for i := range changes {
		changes[i] = &r.Changes[i]
	}
	slices.SortStableFunc(changes, func(a, b *gate.Change) int { return len(b.Downstream) - len(a.Downstream) })
	table = &report.Table{Header: []string{"change", "name", "tags", "downstream", "owners"}}
	for _, c := range changes[:min(len(changes), most)] {
		downstream := cmp.Or(strings.Join(c.Downstream[:min(len(c.Downstream), names)], ", "), "nothing")
		if len(c.Downstream) > names {
			downstream += " and " + report.Number(len(c.Downstream)-names) + " more"
		}
		if c.Truncated {
			downstream += ", at least"
		}
		table.Add(c.Change, c.Name, tagsOf(c), downstream, strings.Join(c.Owners, ", "))
	}
	if !slices.ContainsFunc(changes, func(c *gate.Change) bool { return len(c.Owners) > 0 }) {
		table.DropColumn(len(table.Header) - 1)
	}
	return table, len(changes) - len(table.Rows)
}

func tagsOf(c *gate.Change) string {
	tags := slices.Clone(c.Tags)
	for i, tag := range tags {
		if slices.Contains(c.PossibleTags, tag) {
			tags[i] = "possibly " + tag
		}
	}
	return strings.Join(tags, ", ")
}

// Text writes the report for a terminal.
func Text(w io.Writer, r *gate.Report) error {
	const mostChanges = 20
	line := func(text string) { fmt.Fprintln(w, report.Plain(text)) }
	for _, f := range r.Findings {
		line(fmt.Sprintf("%s: %s: %s [%s]", f.Place, f.Severity, withOwners(f), f.Rule))
	}
	for _, f := range r.Waived {
		line(fmt.Sprintf("%s: waived (%s): %s [%s]", f.Place, f.Waiver, f.Message, f.Rule))
	}
	for _, note := range r.Notes {
		line("note: " + note)
	}
	if len(r.Findings)+len(r.Waived)+len(r.Notes) > 0 {
		line("")
	}
	if table, more := impact(r, mostChanges); len(table.Rows) > 0 {
		if err := table.Write(w, "text"); err != nil {
			return err
		}
		if more > 0 {
			line("and " + report.Number(more) + " more; --format json lists them all")
		}
		line("")
	}
	_, err := fmt.Fprintf(w, "The gate %s: %s, %s.\n", verdict(r), tally(r), report.Count(len(r.Changes), "change"))
	return err
}
