package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/iqlbridge"
)

func (a *app) bxCompileCommand() *cobra.Command {
	var sites []string
	var at string
	cmd := &cobra.Command{
		Use:   "compile FILE --engine sqlite|postgres",
		Short: "Print the tables and triggers that keep views and sources in step",
		Long: `Print a script that creates missing source tables, creates and fills the views, and
installs triggers in both directions.

With a --site for every view, the script is for one PostgreSQL database of several, and has
the postgres_fdw connector to the others. Run the controllers' scripts before the integrator's.`,
		Example: `  bloodline bx compile rides.bx --engine sqlite | sqlite3 -bail rides.db
  bloodline bx compile rides.bx --engine postgres --at all_cars \
    --site metro_cars=postgres://metro/fleet --site coast_cars=postgres://coast/fleet \
    --site all_cars=postgres://hub/rides`,
		Args: cobra.ExactArgs(1),
	}
	format := formatFlag(cmd)
	engine := choiceFlag(cmd, "engine", "", "the database to compile for", "sqlite", "postgres")
	cobra.CheckErr(cmd.MarkFlagRequired("engine"))
	cmd.Flags().StringArrayVar(&sites, "site", nil, "say which database holds a view, as `VIEW=URL` (repeatable)")
	cmd.Flags().StringVar(&at, "at", "", "with --site, compile for the database of `VIEW` (default: the last)")
	cmd.RunE = a.bridgeRun(format, func(_ *cobra.Command, args []string) error {
		opts := iqlbridge.CompileOptions{Engine: engine.value, Sites: map[string]string{}, At: at}
		for _, site := range sites {
			view, url, ok := strings.Cut(site, "=")
			if !ok || strings.Contains(view, "://") {
				return errors.New("--site takes VIEW=postgres://user:password@host:port/database")
			}
			opts.Sites[view] = url
		}
		program, err := loadBridgeFile(a, args[0], iqlbridge.LoadProgram)
		if err != nil {
			return err
		}
		script, err := program.Compile(opts)
		if err != nil {
			return err
		}
		report.Diagnostics(a.stderr, program.Warnings())
		if format.value == "json" {
			return report.JSON(a.stdout, map[string]string{"engine": engine.value, "sql": script})
		}
		_, err = fmt.Fprint(a.stdout, script)
		return err
	})
	return cmd
}
