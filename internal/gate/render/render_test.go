package render

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/gate"
	"github.com/bloodline-sql/bloodline/internal/graph/tablegraph"
)

const awkward = "<img src=x>|[a](b)\n# @all ```\x1b[2J\"{0}"

func sample(name string, count int) *gate.Report {
	r := &gate.Report{Prefix: "my etl/", Notes: []string{name}}
	for i := range count {
		at, table := gate.Place{File: name + ".sql", Line: i + 1}, fmt.Sprint(name, i)
		r.Findings = append(r.Findings, gate.Finding{
			Rule: "tag-leak", Severity: source.Error, Place: at, Message: name, Fingerprint: fmt.Sprint(i), Victim: &at, Path: []gate.Hop{{Name: name, Place: at}},
		})
		r.Changes = append(r.Changes, gate.Change{
			Name: name, Change: gate.Added, Table: table, Downstream: []string{name}, Tags: []string{name}, Flows: []tablegraph.Edge{{From: table, To: fmt.Sprint(name, i+1)}},
		})
	}
	r.Waived = []gate.Finding{{Rule: "cycle", Severity: source.Warning, Place: gate.Place{File: "a.sql", Line: 1}, Message: name, Waiver: name, Fingerprint: "w"}}
	return r
}

func rendered(t *testing.T, format func(io.Writer, *gate.Report) error, r *gate.Report) string {
	t.Helper()
	var out strings.Builder
	if err := format(&out, r); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestNamesStayTextInAComment(t *testing.T) {
	prose, picture, _ := strings.Cut(rendered(t, Markdown, sample(awkward, 2)), "```mermaid\n")
	prose = strings.TrimPrefix(prose, marker)
	for _, escaped := range []string{`\<`, `\[`, "\\`"} {
		prose = strings.ReplaceAll(prose, escaped, "")
	}
	for _, markup := range []string{"<img", "[a](", "\n# ", " @all", "```", "\x1b"} {
		if strings.Contains(prose, markup) {
			t.Errorf("%q is live in\n%s", markup, prose)
		}
	}
	if strings.Count(picture, "```") != 1 || strings.Contains(picture, "<img") {
		t.Errorf("a name breaks out of the picture:\n%s", picture)
	}
}

func TestNamesCannotDriveATerminal(t *testing.T) {
	if text := rendered(t, Text, sample(awkward, 2)); strings.Contains(text, "\x1b") || strings.Contains(text, "\n# ") {
		t.Errorf("%q", text)
	}
}

func TestACommentFitsItsLimit(t *testing.T) {
	for _, name := range []string{"short", strings.Repeat("<|>", 10_000)} {
		text := rendered(t, Markdown, sample(name, 500))
		if len(text) > commentLimit || !strings.Contains(text, "500 errors") || !strings.Contains(text, " more, which the JSON report lists") {
			t.Errorf("%d bytes, starting\n%.300s", len(text), text)
		}
	}
}

func TestSARIFMeetsItsSchema(t *testing.T) {
	log, err := sarif.FromString(rendered(t, SARIF, sample(awkward, 2)))
	if err != nil {
		t.Fatal(err)
	}
	// The library takes an absent optional field for an empty one, which the schema forbids.
	run, results := log.Runs[0], log.Runs[0].Results
	run.Language, run.Tool.Driver.Language, run.NewlineSequences = "en", "en", []string{"\n"}
	for _, result := range results[:2] {
		result.CodeFlows[0].ThreadFlows[0].Locations[0].Importance = "important"
	}
	if err := log.Validate(); err != nil {
		t.Fatal(err)
	}
	if len(results) != 3 || len(results[0].CodeFlows) != 1 || len(results[2].Suppressions) != 1 || results[2].Level != "note" {
		t.Fatalf("%+v", results)
	}
	if uri := *results[2].Locations[0].PhysicalLocation.ArtifactLocation.URI; uri != "my%20etl/a.sql" {
		t.Errorf("the URI is %s", uri)
	}
}

func TestCodeQualityHasEveryFinding(t *testing.T) {
	var issues []struct {
		Check    string `json:"check_name"`
		Severity string
		Location struct {
			Path  string
			Lines struct{ Begin int }
		}
	}
	if err := json.Unmarshal([]byte(rendered(t, GitLab, sample("x", 1))), &issues); err != nil {
		t.Fatal(err)
	}
	if got, want := fmt.Sprint(issues), "[{tag-leak critical {my etl/x.sql {1}}} {cycle info {my etl/a.sql {1}}}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
