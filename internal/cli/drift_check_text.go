package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/drift"
)

func (a *app) printCheck(outcome drift.Outcome, intake drift.Intake, f driftCheckFlags) error {
	if f.settings.Mode == drift.Periodic && intake.Documents < f.settings.MinDocuments {
		a.driftNote("too small a batch to decide anything: %s, and --min-documents is %d", report.Count(intake.Documents, "document"), f.settings.MinDocuments)
	}
	if outcome.Incomplete {
		a.driftNote("the documents have too many different keys to count them all, so a change may have been missed")
	}
	switch f.format.value {
	case "json":
		return report.JSON(a.stdout, struct {
			Mode drift.Mode `json:"mode"`
			drift.Intake
			drift.Outcome
		}{f.settings.Mode, intake, outcome})
	case "text":
		writeDriftText(a.stdout, outcome, intake)
		return nil
	}
	report.Diagnostics(a.stderr, intake.Diagnostics)
	table := report.Table{Header: []string{"kind", "path", "detail", "downstream"}}
	for _, change := range outcome.Changes {
		table.Add(string(change.Kind), change.Path, describeChange(change), strings.Join(change.Downstream, " "))
	}
	for _, key := range outcome.MissingKeys {
		table.Add("missing", key.Path, missingDetail, strings.Join(key.Downstream, " "))
	}
	return table.Write(a.stdout, f.format.value)
}

const missingDetail = "SQL reads it, but no document has it"

func writeDriftText(w io.Writer, outcome drift.Outcome, intake drift.Intake) {
	line := func(format string, args ...any) { fmt.Fprintln(w, report.Plain(fmt.Sprintf(format, args...))) }
	feeds := func(read drift.KeyRead) {
		for _, column := range read.Downstream {
			line("    feeds %s", taggedColumn(column.Name, column.Tags))
		}
	}
	entry := func(kind drift.Kind, path, detail string, impact drift.Impact) {
		line("%s %s: %s", kind, path, detail)
		for _, read := range impact.Readers {
			fix := ""
			if read.NewKey != "" {
				fix = "; read " + read.NewKey + " instead"
			}
			line("  %s:%d: %s reads %s%s", read.File, read.Line, taggedColumn(cmp.Or(read.Column, "a query"), read.Tags), read.Key, fix)
			feeds(read)
		}
		for _, read := range impact.Carriers {
			reader := taggedColumn(cmp.Or(read.Column, "a statement"), read.Tags)
			if read.Doubt == "" {
				line("  %s:%d: %s carries it inside %s", read.File, read.Line, reader, read.Key)
				continue
			}
			line("  %s:%d: %s may read it inside %s, since %s", read.File, read.Line, reader, read.Key, read.Doubt)
			feeds(read)
		}
	}
	for _, change := range outcome.Changes {
		entry(change.Kind, change.Path, describeChange(change), change.Impact)
	}
	for _, key := range outcome.MissingKeys {
		entry("missing", key.Path, missingDetail, key.Impact)
	}
	summary := "No change"
	if outcome.Decided() > 0 {
		summary = report.Count(outcome.Decided(), "change")
	}
	if undecided := len(outcome.Changes) - outcome.Decided(); undecided > 0 {
		summary += fmt.Sprintf(" decided and %d undecided", undecided)
	}
	if len(outcome.Changes)+len(outcome.MissingKeys) > 0 {
		line("")
	}
	line("%s in %s.", summary, describeIntake(intake))
}

func taggedColumn(name string, tags []string) string {
	if len(tags) == 0 {
		return name
	}
	return name + " [" + strings.Join(tags, ", ") + "]"
}

func describeChange(c drift.Change) string {
	shares := fmt.Sprintf("in %s of %s, was %s", percent(c.Share), report.Count(c.Documents, "document"), percent(c.BaselineShare))
	text := shares
	switch kind := cmp.Or(c.Suspected, c.Kind); {
	case kind == drift.Renamed:
		text = "now " + c.To
	case c.Was != "":
		text = fmt.Sprintf("was (%s), now (%s)", c.Was, c.Now)
	case kind == drift.NowRepeatable, kind == drift.NowSingle:
		text = "repeated " + shares
	case kind == drift.OrderLoosened, kind == drift.OrderFixed, kind == drift.Reordered:
		text = "out of order " + shares
	}
	if c.Suspected != "" {
		text = fmt.Sprintf("perhaps %s: %s", c.Suspected, text)
	}
	switch {
	case c.Place != nil:
		text += fmt.Sprintf("; decided after %s at %s:%d, posterior %.4f", report.Count(c.Documents, "document"), c.Place.File, c.Place.Line, c.Posterior)
	case c.Posterior > 0:
		text += fmt.Sprintf("; posterior %.4f", c.Posterior)
	}
	if c.Earlier {
		text += " (in an earlier run)"
	}
	return text
}
