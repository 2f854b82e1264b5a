package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/iqlbridge"
)

func (a *app) iqlCheckCommand() *cobra.Command {
	var opts iqlbridge.EvalOptions
	cmd := &cobra.Command{
		Use:     "check FILE",
		Short:   "Verify constraints and del queries on data",
		Long:    "Verify that every step is valid, that every constraint holds, and that each del query\nrecovers what its step deletes. The exit code is 1 if not.",
		Example: `  bloodline iql check crew.iql --data exports`,
		Args:    cobra.ExactArgs(1),
	}
	format := formatFlag(cmd)
	a.iqlDataFlags(cmd, &opts)
	cmd.RunE = a.bridgeRun(format, func(cmd *cobra.Command, args []string) error {
		pathways, err := loadBridgeFile(a, args[0], iqlbridge.LoadPathways)
		if err != nil {
			return err
		}
		check, err := pathways.Check(cmd.Context(), opts)
		if err != nil {
			return err
		}
		if format.value == "json" {
			if err := report.JSON(a.stdout, check); err != nil {
				return err
			}
			return answer(check.Passed)
		}
		report.Diagnostics(a.stdout, check.Diagnostics)
		verdict := "Failed"
		if check.Passed {
			verdict = "Passed"
		}
		fmt.Fprintf(a.stdout, "%s: checked %s and %s.\n", verdict, report.Count(check.Constraints, "constraint"), report.Count(check.Deletions, "del step"))
		return answer(check.Passed)
	})
	return cmd
}
