package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/drift"
	"github.com/bloodline-sql/bloodline/internal/drift/document"
)

type driftCheckFlags struct {
	documentFlags
	baseline, state, column string
	update, strict          bool
	settings                drift.Settings
	mode, format            *choice
}

func (a *app) driftCheckCommand() *cobra.Command {
	f := driftCheckFlags{settings: drift.DefaultSettings()}
	cmd := &cobra.Command{
		Use:   "check DOCS... --baseline FILE",
		Short: "Find changes to the schema of documents",
		Long: `Compare documents with a baseline, and tell changes to their schema from entry errors.
The periodic mode judges them as one batch; the immediate mode judges after each.
DOCS are files, folders or - for stdin. The exit code is 1 if a change was decided.`,
		Example: `  bloodline drift check events/tuesday --baseline events.baseline.json --column ods.events.body
  tail -f events.jsonl | bloodline drift check - --baseline events.baseline.json --mode immediate --state events.state`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.driftCheck(cmd, args, f) },
	}
	f.register(cmd)
	f.format = formatFlag(cmd, "csv", "markdown")
	f.mode = choiceFlag(cmd, "mode", string(drift.Periodic), "when to judge", string(drift.Periodic), string(drift.Immediate))
	s, flags := &f.settings, cmd.Flags()
	thresholdFlags(cmd, &s.Thresholds)
	flags.StringVar(&f.baseline, "baseline", "", "the `FILE` that 'drift learn' wrote")
	flags.StringVar(&f.column, "column", "", "the documents are the values of `db.table.column`: list what each change breaks")
	flags.BoolVar(&f.update, "update", false, "accept the decided changes into the baseline")
	flags.BoolVar(&f.strict, "strict", false, "also exit with 1 for an undecided change, a missing key or a malformed document")
	flags.IntVar(&s.MinDocuments, "min-documents", s.MinDocuments, "periodic: decide nothing on fewer than `N` documents")
	flags.StringVar(&f.state, "state", "", "immediate: carry the evidence from run to run in `FILE`")
	flags.Float64Var(&s.Prior, "prior", s.Prior, "immediate: the `CHANCE` that a node changed before the first document")
	flags.Float64Var(&s.ChangeRate, "change-rate", s.ChangeRate, "immediate: the `CHANCE` that it changes at any later one")
	flags.Float64Var(&s.Costs.FalseAlarm, "cost-false-alarm", s.Costs.FalseAlarm, "immediate: the `COST` of announcing a wrong change")
	flags.Float64Var(&s.Costs.Miss, "cost-miss", s.Costs.Miss, "immediate: the `COST` of taking a change for none")
	flags.Float64Var(&s.Costs.Read, "cost-read", s.Costs.Read, "immediate: the `COST` of reading one more document")
	cobra.CheckErr(cmd.MarkFlagRequired("baseline"))
	return cmd
}

func (a *app) driftCheck(cmd *cobra.Command, paths []string, f driftCheckFlags) error {
	f.settings.Mode = drift.Mode(f.mode.value)
	if f.state != "" && f.settings.Mode != drift.Immediate {
		return errors.New("--state needs --mode immediate")
	}
	baseline, err := readBaseline(f.baseline)
	if err != nil {
		return err
	}
	checker, err := drift.NewChecker(baseline, f.settings)
	if err != nil {
		return err
	}
	if err := a.prepareChecker(checker, f); err != nil {
		return err
	}
	if !cmd.Flags().Changed("record") {
		f.record = baseline.Record
	}
	source, err := a.documentSource(paths, f.documentFlags)
	if err != nil {
		return err
	}
	source.Format, source.Files = baseline.Format, withoutFiles(source.Files, f.baseline, f.state)
	intake, err := a.feedChecker(cmd, checker, source, f.settings.Mode)
	if err != nil {
		return err
	}
	if err := a.reportIntake(intake, f.format.value); err != nil {
		return err
	}
	outcome := checker.Finish()
	if err := a.printCheck(outcome, intake, f); err != nil {
		return err
	}
	if err := a.saveCheck(checker, outcome, f); err != nil {
		return err
	}
	doubtful := outcome.Decided() < len(outcome.Changes) || len(outcome.MissingKeys) > 0 || intake.Malformed > 0 || outcome.Incomplete
	return answer((outcome.Decided() == 0 || f.update) && (!f.strict || !doubtful))
}

func (a *app) prepareChecker(checker *drift.Checker, f driftCheckFlags) error {
	if f.column != "" {
		lineage, err := a.driftLineage()
		if err != nil {
			return err
		}
		if err := checker.Tie(lineage, f.column); err != nil {
			return err
		}
	}
	if f.state == "" {
		return nil
	}
	state, err := os.ReadFile(f.state)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(state) == 0 {
		return nil
	} else if err != nil {
		return err
	}
	if err := checker.Resume(state); err != nil {
		return fmt.Errorf("%s: %w", f.state, err)
	}
	return nil
}

// feedChecker reads the documents. A live stream has no end, so there the immediate
// mode announces each decision at once, and an interrupt ends the run in good order.
func (a *app) feedChecker(cmd *cobra.Command, checker *drift.Checker, source drift.Source, mode drift.Mode) (drift.Intake, error) {
	if mode != drift.Immediate || !slices.Contains(source.Files, document.Stdin) {
		return source.Read(cmd.Context(), checker.Add)
	}
	checker.OnDecision(func(change drift.Change) {
		a.driftNote("%s %s: %s", change.Kind, change.Path, strings.Join(append([]string{describeChange(change)}, change.Downstream...), "; "))
	})
	ctx, stop := interruptible(cmd)
	defer stop()
	stdin, feed := io.Pipe()
	go func() {
		_, err := io.Copy(feed, a.stdin)
		feed.CloseWithError(err)
	}()
	context.AfterFunc(ctx, func() { feed.CloseWithError(ctx.Err()) })
	source.Stdin = stdin
	intake, err := source.Read(ctx, checker.Add)
	if errors.Is(err, context.Canceled) {
		err = nil
	}
	return intake, err
}

// saveCheck writes the baseline before the state, which can tell if it missed the update.
func (a *app) saveCheck(checker *drift.Checker, outcome drift.Outcome, f driftCheckFlags) error {
	accepted := f.update && outcome.Decided() > 0
	if accepted {
		if err := writeBaseline(f.baseline, outcome.Updated); err != nil {
			return err
		}
		a.driftNote("accepted %s into %s", report.Count(outcome.Decided(), "change"), f.baseline)
	}
	if f.state == "" {
		return nil
	}
	state, err := checker.State(accepted)
	if err != nil {
		return err
	}
	return replaceWhole(f.state, state)
}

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
