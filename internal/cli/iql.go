package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/iqlbridge"
)

func (a *app) iqlCommand() *cobra.Command {
	return group("iql", "Evaluate, trace, reverse and check IQL pathways",
		`  bloodline iql eval crew.iql '<<member>>'
  bloodline iql trace crew.iql '<<member>>' "'ann'" --mode affect`,
		a.iqlEvalCommand(), a.iqlTraceCommand(), a.iqlReverseCommand(), a.iqlCheckCommand())
}

// iqlDataFlags adds the flags that fill opts, which is complete by the time the command runs.
func (a *app) iqlDataFlags(cmd *cobra.Command, opts *iqlbridge.EvalOptions) {
	var flags readFlags
	cmd.Flags().StringArrayVar(&flags.vars, "var", nil, "give a variable of a sql extent a value, as `NAME=VALUE` (repeatable)")
	cmd.PreRunE = func(_ *cobra.Command, args []string) error {
		project, err := a.project()
		if err != nil {
			return err
		}
		opts.Vars, err = flags.variables()
		if err != nil {
			return err
		}
		for name, v := range project.Config.For(project.Relative(args[0])).Vars {
			if _, given := opts.Vars[name]; !given && v.RunDate == "" {
				opts.Vars[name] = v.Value
			}
		}
		return nil
	}
	cmd.Flags().StringVar(&opts.Data, "data", "", "read sql extents from `DATA`: a folder of CSV files, a SQLite file or a postgres:// URL")
	cmd.Flags().BoolVar(&opts.Set, "set", false, "use set semantics: no bag holds an item twice")
}

func iqlSchemaFlag(cmd *cobra.Command, schema *string) {
	cmd.Flags().StringVar(schema, "in", "", "work in the schema `NAME` (default: the last)")
}

// loadBridgeFile reads a pathway or a BX program. The path - is stdin.
func loadBridgeFile[T any](a *app, path string, load func(string, []byte) (*T, error)) (*T, error) {
	read, name := os.ReadFile, path
	if path == "-" {
		read, name = func(string) ([]byte, error) { return io.ReadAll(a.stdin) }, "stdin"
	}
	content, err := read(path)
	if err != nil {
		return nil, err
	}
	return load(name, content)
}

// bridgeRun makes a command of run. Faults in the user's file or query give exit code 1.
func (a *app) bridgeRun(format *choice, run func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		var fault *iqlbridge.Error
		err := run(cmd, args)
		switch {
		case !errors.As(err, &fault):
			return err
		case format.value != "json":
			report.Diagnostics(a.stderr, fault.Diagnostics)
			return errNo
		}
		if err := report.JSON(a.stdout, struct {
			Passed      bool                `json:"passed"`
			Diagnostics []source.Diagnostic `json:"diagnostics"`
		}{false, fault.Diagnostics}); err != nil {
			return err
		}
		return errNo
	}
}

func (a *app) printItems(indent string, items []iqlbridge.Item) {
	for _, item := range items {
		fmt.Fprintln(a.stdout, indent+report.Plain(item.String()))
	}
}
