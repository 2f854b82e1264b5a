package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/iqlbridge"
)

func (a *app) iqlReverseCommand() *cobra.Command {
	var schema string
	cmd := &cobra.Command{
		Use:     "reverse FILE",
		Short:   "Print the pathway that leads back from the last schema to the first",
		Example: `  bloodline iql reverse crew.iql`,
		Args:    cobra.ExactArgs(1),
	}
	format := formatFlag(cmd)
	iqlSchemaFlag(cmd, &schema)
	cmd.RunE = a.bridgeRun(format, func(_ *cobra.Command, args []string) error {
		pathways, err := loadBridgeFile(a, args[0], iqlbridge.LoadPathways)
		if err != nil {
			return err
		}
		inverse, err := pathways.Reverse(schema)
		if err != nil {
			return err
		}
		if format.value == "json" {
			return report.JSON(a.stdout, map[string]string{"pathway": inverse})
		}
		_, err = fmt.Fprint(a.stdout, inverse)
		return err
	})
	return cmd
}
