package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/iqlbridge"
)

func (a *app) bxDeriveCommand() *cobra.Command {
	var view string
	cmd := &cobra.Command{
		Use:     "derive FILE",
		Short:   "Print the query that a view's program implies",
		Example: `  bloodline bx derive rides.bx --view all_cars`,
		Args:    cobra.ExactArgs(1),
	}
	format := formatFlag(cmd)
	cmd.Flags().StringVar(&view, "view", "", "derive the query of `VIEW` (default: the last)")
	cmd.RunE = a.bridgeRun(format, func(_ *cobra.Command, args []string) error {
		program, err := loadBridgeFile(a, args[0], iqlbridge.LoadProgram)
		if err != nil {
			return err
		}
		query, err := program.Derive(view)
		if err != nil {
			return err
		}
		if views := program.Views(); view == "" {
			view = views[len(views)-1].Name
			if len(views) > 1 {
				fmt.Fprintf(a.stderr, "note: this is %s, the last of %d views; --view chooses another\n", report.Plain(view), len(views))
			}
		}
		if format.value == "json" {
			return report.JSON(a.stdout, map[string]string{"view": view, "sql": query})
		}
		_, err = fmt.Fprintln(a.stdout, query)
		return err
	})
	return cmd
}
