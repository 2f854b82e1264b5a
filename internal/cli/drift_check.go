package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/drift"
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
	unsettled := outcome.Decided() < len(outcome.Changes) || len(outcome.MissingKeys) > 0 || intake.Malformed > 0 || outcome.Incomplete
	return answer((outcome.Decided() == 0 || f.update) && (!f.strict || !unsettled))
}
