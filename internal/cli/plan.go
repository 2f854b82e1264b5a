package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/plan"
)

func (a *app) planCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan FILE",
		Short: "Print the logical plan of each statement",
		Long: `Print each statement's logical plan as a tree. Columns carry a number, so that
two of one name can be told apart. A FILE of - is stdin.`,
		Example: `  bloodline plan jobs/orders.sql --schema ddl/`,
		Args:    cobra.ExactArgs(1),
	}
	flags, format := addSQLFlags(cmd), formatFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		in, err := a.readSQL(flags, paths)
		if err != nil {
			return err
		}
		bound := in.Build(0)
		diagnostics := source.Sort(append(in.SchemaDiagnostics, bound.Diagnostics()...))
		if format.value == "json" {
			err = report.JSON(a.stdout, struct {
				Plan        string              `json:"plan"`
				Diagnostics []source.Diagnostic `json:"diagnostics"`
			}{plan.Explain(bound), diagnostics})
		} else {
			_, err = fmt.Fprint(a.stdout, plan.Explain(bound))
		}
		if err != nil {
			return err
		}
		return a.conclude(diagnostics, format)
	}
	return cmd
}
