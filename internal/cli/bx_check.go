package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/iqlbridge"
)

func (a *app) bxCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "check FILE",
		Short:   "Check that programs are well behaved, and list the columns that can be written",
		Long:    "Check that programs are well behaved, and list the view columns that can be written.\nThe exit code is 1 if a program is ill behaved.",
		Example: `  bloodline bx check rides.bx`,
		Args:    cobra.ExactArgs(1),
	}
	format := formatFlag(cmd, "csv", "markdown")
	cmd.RunE = a.bridgeRun(format, func(_ *cobra.Command, args []string) error {
		program, err := loadBridgeFile(a, args[0], iqlbridge.LoadProgram)
		if err != nil {
			return err
		}
		if format.value == "json" {
			return report.JSON(a.stdout, struct {
				Passed      bool                `json:"passed"`
				Views       []iqlbridge.View    `json:"views"`
				Diagnostics []source.Diagnostic `json:"diagnostics"`
			}{true, program.Views(), report.List(program.Warnings())})
		}
		report.Diagnostics(a.stderr, program.Warnings())
		if len(program.Views()) == 0 {
			fmt.Fprintf(a.stderr, "note: %s defines no view\n", report.Plain(args[0]))
		}
		table := report.Table{Header: []string{"view", "column", "writable", "writes"}}
		for _, view := range program.Views() {
			for _, column := range view.Columns {
				table.Add(view.Name, column.Name, writableWord(column), strings.Join(column.Writes, ", "))
			}
		}
		return table.Write(a.stdout, format.value)
	})
	return cmd
}

func writableWord(column iqlbridge.ViewColumn) string {
	switch {
	case column.Partly:
		return "partly"
	case column.Writable:
		return "yes"
	}
	return "no"
}
