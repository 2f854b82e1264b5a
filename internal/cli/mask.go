package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/masking"
)

func (a *app) maskCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mask FILE",
		Short: "Rewrite SQL so that a role cannot see protected values",
		Long: `Print the SQL with the masks of bloodline.yaml in it, and the role's row filters.
Without --role, every mask applies and no row filter does. A FILE of - is stdin.

With --timing pre, each read of a protected table is masked, so filters and joins
see masked values. With post, the SQL computes on raw values and its outputs are
masked; a filter can then give a value away, which is a warning.

SQL that cannot be rewritten safely is refused: no SQL is printed, and the exit
code is 1. Grants are not checked; 'bloodline permissions' does that.`,
		Example: `  bloodline mask reports/top_buyers.sql --role analyst --explain
  echo 'SELECT tel FROM dwd.users' | bloodline mask - --timing post --strict`,
		Args: cobra.ExactArgs(1),
	}
	flags, format := addSQLFlags(cmd), formatFlag(cmd)
	role := addRoleFlag(cmd, "rewrite for `ROLE`")
	timing := choiceFlag(cmd, "timing", "pre", "where the masks go", "pre", "post")
	strict := cmd.Flags().Bool("strict", false, "refuse where there would be a warning that raw values could get out")
	explain := cmd.Flags().Bool("explain", false, "say on stderr what was masked and why")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		call, err := a.policyCall(cmd, flags, paths, *role)
		if err != nil {
			return err
		}
		call.request.Timing, call.request.Strict = masking.Timing(timing.value), *strict
		return a.printRewrite(call.policy, call.policy.Mask(call.sql, call.request), format, *explain)
	}
	cmd.AddCommand(a.maskViewsCommand(), a.importRangerCommand(), a.exportRangerCommand())
	return cmd
}

func (a *app) printRewrite(policy *masking.Policy, rewrite *masking.Rewrite, format *choice, explain bool) error {
	for _, warning := range policy.Warnings() {
		// With --strict it is among them already, as an error.
		if !slices.ContainsFunc(rewrite.Diagnostics, func(d source.Diagnostic) bool { return d.Message == warning.Message }) {
			rewrite.Diagnostics = append(rewrite.Diagnostics, warning)
		}
	}
	if format.value == "json" {
		if err := report.JSON(a.stdout, rewrite); err != nil {
			return err
		}
		return answer(!rewrite.Refused)
	}
	fmt.Fprint(a.stdout, rewrite.SQL)
	err := a.conclude(rewrite.Diagnostics, format)
	if rewrite.Refused {
		fmt.Fprintln(a.stderr, "Refused: no SQL was printed.")
	} else if explain {
		printChanges(a.stderr, rewrite)
	}
	return err
}

func printChanges(out io.Writer, rewrite *masking.Rewrite) {
	if rewrite.SQL != "" && !strings.HasSuffix(rewrite.SQL, "\n") {
		fmt.Fprintln(out)
	}
	if len(rewrite.Changes) == 0 {
		fmt.Fprintln(out, "Nothing protected is touched.")
		return
	}
	table := report.Table{Header: strings.Fields("line what how why")}
	for _, c := range rewrite.Changes {
		what, how := c.Name, c.Method
		if c.Output != "" {
			what = c.Output + " ← " + c.Name
		}
		if how == "" {
			how = strings.ReplaceAll(c.Kind, "_", " ")
		}
		table.Add(fmt.Sprint(c.Line), what, how, c.Reason)
	}
	_ = table.Write(out, "text") // there is nowhere left to report a failure of stderr
}
