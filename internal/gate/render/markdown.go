package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/gate"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/graph/tablegraph"
)

// commentLimit is below the 65,536 characters that GitHub allows a comment.
const commentLimit = 60_000

// marker lets a bot find its earlier comment, to replace it.
const marker = "<!-- bloodline-gate -->"

// Markdown writes a comment for a merge request: the verdict, the findings, the impact and a small picture.
func Markdown(w io.Writer, r *gate.Report) error {
	text := comment(r, 20)
	for rows := 10; len(text) > commentLimit && rows >= 0; rows -= 5 {
		text = comment(r, rows)
	}
	_, err := io.WriteString(w, text)
	return err
}

func comment(r *gate.Report, rows int) string {
	var out strings.Builder
	icon := "❌"
	if r.Passed {
		icon = "✅"
	}
	fmt.Fprintf(&out, "%s\n### %s Bloodline gate %s: %s\n", marker, icon, verdict(r), tally(r))
	write := func(table *report.Table, more int) {
		for _, row := range table.Rows {
			for i, cell := range row {
				row[i] = clip(cell)
			}
		}
		out.WriteString("\n")
		_ = table.Write(&out, "markdown") // a builder cannot fail
		if more > 0 {
			fmt.Fprintf(&out, "\nAnd %s more, which the JSON report lists.\n", report.Number(more))
		}
	}
	if all := slices.Concat(r.Findings, r.Waived); len(all) > 0 {
		table := &report.Table{Header: []string{"rule", "where", "what"}}
		for _, f := range all[:min(len(all), rows)] {
			sign, what := map[source.Severity]string{source.Error: "❌", source.Warning: "⚠️"}[f.Severity], withOwners(f)
			if f.Waiver != "" {
				sign, what = "☑️", "Waived ("+f.Waiver+"): "+what
			}
			table.Add(sign+" "+f.Rule, r.Prefix+f.String(), what)
		}
		write(table, len(all)-len(table.Rows))
	}
	for _, note := range r.Notes[:min(len(r.Notes), rows/4)] {
		fmt.Fprintf(&out, "\nNote: %s\n", report.Markdown(clip(note)))
	}
	if len(r.Changes) == 0 {
		out.WriteString("\nNo column or table changes.\n")
		return out.String()
	}
	var reached []string
	for _, c := range r.Changes {
		reached = append(reached, c.Downstream...)
	}
	slices.Sort(reached)
	fmt.Fprintf(&out, "\n**Impact:** %s, with %s downstream.\n", report.Count(len(r.Changes), "change"), report.Count(len(slices.Compact(reached)), "column"))
	write(impact(r, rows/2))
	if d := picture(r); len(d.Arrows) > 0 && rows > 0 {
		out.WriteString("\n```mermaid\n")
		d.Mermaid(&out)
		out.WriteString("```\n")
	}
	return out.String()
}

func clip(text string) string {
	const longest = 400
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return text
}

// picture draws the changed tables and those nearest downstream of them, without the arrows that others imply.
func picture(r *gate.Report) (d report.Diagram) {
	const mostChanged, mostTables, mostArrows = 5, 50, 12
	var flows []tablegraph.Edge
	for _, c := range r.Changes {
		if len(c.Flows) > 0 && len(d.Marked) < mostChanged && !slices.Contains(d.Marked, c.Table) {
			d.Marked = append(d.Marked, c.Table)
		}
		flows = append(flows, c.Flows...)
	}
	// The reduction takes cubic time, so it gets only the tables that have a chance of being drawn.
	arrows := tablegraph.New(nearestFirst(d.Marked, flows, mostTables)).Reduced()
	for _, arrow := range nearestFirst(d.Marked, arrows, mostTables) {
		if len(d.Arrows) == mostArrows {
			d.Arrows = append(d.Arrows, report.Arrow{From: arrow.From, To: "more", Weak: true})
			break
		}
		d.Arrows = append(d.Arrows, report.Arrow{From: arrow.From, To: arrow.To})
	}
	return d
}

// nearestFirst lists the edges between the tables that are nearest downstream of some starts, in breadth-first order.
func nearestFirst(starts []string, edges []tablegraph.Edge, mostTables int) (near []tablegraph.Edge) {
	onward := map[string][]string{}
	for _, e := range edges {
		onward[e.From] = append(onward[e.From], e.To)
	}
	search := graph.NewSearch(starts...)
	for from := range search.Nodes {
		for _, to := range slices.Compact(slices.Sorted(slices.Values(onward[from]))) {
			if search.Has(to) || len(search.Depths) < mostTables {
				search.Add(to)
				near = append(near, tablegraph.Edge{From: from, To: to})
			}
		}
	}
	return near
}
