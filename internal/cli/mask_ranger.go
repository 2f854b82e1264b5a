package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/masking"
)

func (a *app) importRangerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import-ranger FILE",
		Short: "Turn Apache Ranger's policy export into masks and roles",
		Long: `Print the masks, row filters and grants of an export of Ranger's Hive policies
as YAML for bloodline.yaml. Each user, group and role becomes one role. What
cannot be represented errs towards denial, and is reported on stderr with what
was done in its place. A FILE of - is stdin.`,
		Example: `  bloodline mask import-ranger Ranger_Policies.json > policies.yaml`,
		Args:    cobra.ExactArgs(1),
	}
	format := formatFlag(cmd)
	strict := cmd.Flags().Bool("strict", false, "exit 1 if anything could not be represented")
	service := cmd.Flags().String("service", "", "import only the Hive service of this `NAME`")
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		// The project's own configuration is not read: this may be what it is made from.
		files, err := a.readFiles(&config.Project{}, paths)
		if err != nil {
			return err
		}
		imported, err := masking.ImportRangerService(files[0].Name, files[0].Content, *service)
		if err != nil {
			return err
		}
		if format.value == "json" {
			err = report.JSON(a.stdout, imported)
		} else {
			a.printConversion(imported)
		}
		if err != nil {
			return err
		}
		return answer(!*strict || len(imported.Notes) == 0)
	}
	return cmd
}

func (a *app) exportRangerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export-ranger",
		Short: "Write the masks, as far as their tags have spread, as Apache Ranger policies",
		Long: `Print a Ranger mask policy for each column that a mask reaches, as JSON that
Ranger imports. It needs a scan.`,
		Example: `  bloodline mask export-ranger --service prod_hive --exact > policies.json`,
		Args:    cobra.NoArgs,
	}
	var opts masking.RangerOptions
	cmd.Flags().StringVar(&opts.Service, "service", "hive", "the `NAME` of Ranger's Hive service")
	cmd.Flags().BoolVar(&opts.Groups, "groups", false, "name the roles as Ranger's groups, and not as its roles")
	cmd.Flags().BoolVar(&opts.Exact, "exact", false, "write each mask as an expression; Hive's own functions leave short values and some scripts readable")
	formatFlag(cmd) // its text is JSON
	cmd.RunE = func(*cobra.Command, []string) error {
		project, g, err := a.projectGraph()
		if err != nil {
			return err
		}
		policy, err := masking.Load(g, policyOptions(project))
		if err != nil {
			return err
		}
		exported, err := policy.ExportRanger(opts)
		if err != nil {
			return err
		}
		a.printConversion(exported)
		report.Diagnostics(a.stderr, policy.Warnings())
		return nil
	}
	return cmd
}

func (a *app) printConversion(c *masking.Conversion) {
	fmt.Fprint(a.stdout, c.Text)
	_ = a.stdout.Flush() // so that the notes follow it; Main reports a failure
	for _, note := range c.Notes {
		fmt.Fprintf(a.stderr, "note: %s: %s\n", report.Plain(note.Policy), report.Plain(note.Message))
	}
}
