package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/iqlbridge"
)

func (a *app) iqlTraceCommand() *cobra.Command {
	var opts iqlbridge.TraceOptions
	cmd := &cobra.Command{
		Use:   "trace FILE CONSTRUCT ITEM...",
		Short: "Find the source data behind items of a construct",
		Long: `Follow items back along the pathways. The origin-pool is what they were extracted
from, and the affect-pool is everything that influenced them.

An ITEM is an IQL literal, or a bag or query that gives several. Write a negative number as (-1).`,
		Example: `  bloodline iql trace crew.iql '<<member>>' "'ann'"
  bloodline iql trace crew.iql '<<flown, member, hours>>' "{'ann', 40}" --mode affect --data exports`,
		Args: cobra.MinimumNArgs(3),
	}
	format := formatFlag(cmd)
	mode := choiceFlag(cmd, "mode", "origin", "which pool to find", "origin", "affect")
	a.iqlDataFlags(cmd, &opts.EvalOptions)
	iqlSchemaFlag(cmd, &opts.Schema)
	cmd.RunE = a.bridgeRun(format, func(cmd *cobra.Command, args []string) error {
		pathways, err := loadBridgeFile(a, args[0], iqlbridge.LoadPathways)
		if err != nil {
			return err
		}
		opts.Affect = mode.value == "affect"
		trace, err := pathways.Trace(cmd.Context(), args[1], args[2:], opts)
		if err != nil {
			return err
		}
		for _, item := range trace.Absent {
			fmt.Fprintln(a.stderr, report.Plain(fmt.Sprintf("note: %s does not hold %s", args[1], item)))
		}
		if format.value == "json" {
			return report.JSON(a.stdout, trace)
		}
		if len(trace.Pools) == 0 {
			fmt.Fprintf(a.stdout, "The %s-pool is empty.\n", mode.value)
		}
		for _, pool := range trace.Pools {
			fmt.Fprintf(a.stdout, "%s  %s\n", report.Plain(pool.Construct), report.Count(len(pool.Items), "item"))
			a.printItems("  ", pool.Items)
		}
		return nil
	})
	return cmd
}
