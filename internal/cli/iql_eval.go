package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/iqlbridge"
)

func (a *app) iqlEvalCommand() *cobra.Command {
	var opts iqlbridge.EvalOptions
	cmd := &cobra.Command{
		Use:   "eval FILE QUERY",
		Short: "Evaluate a query in the last schema of a file",
		Example: `  bloodline iql eval crew.iql 'count <<member>>'
  bloodline iql eval crew.iql '[p | {p, h} <- <<flown, member, hours>>; h > 20]' --data exports`,
		Args: cobra.ExactArgs(2),
	}
	format := formatFlag(cmd)
	a.iqlDataFlags(cmd, &opts)
	iqlSchemaFlag(cmd, &opts.Schema)
	cmd.RunE = a.bridgeRun(format, func(cmd *cobra.Command, args []string) error {
		pathways, err := loadBridgeFile(a, args[0], iqlbridge.LoadPathways)
		if err != nil {
			return err
		}
		items, err := pathways.Evaluate(cmd.Context(), args[1], opts)
		switch {
		case err != nil:
			return err
		case format.value == "json":
			return report.JSON(a.stdout, struct {
				Items []iqlbridge.Item `json:"items"`
			}{items})
		case len(items) == 0:
			fmt.Fprintln(a.stderr, "No items.")
		}
		a.printItems("", items)
		return nil
	})
	return cmd
}
