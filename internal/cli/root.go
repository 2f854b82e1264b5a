// Package cli is the command line. Each command is one thin file: it reads
// flags, calls a library and prints the answer.
package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/lineage"
)

// The exit codes.
const (
	exitDone      = 0
	exitNo        = 1
	exitCannotRun = 2
)

// errNo ends a command that has printed its answer, when that answer is no.
var errNo = errors.New("the answer is no")

// app is what every command shares.
type app struct {
	stdin io.Reader
	// stdout is buffered: a command that keeps running must flush it.
	stdout *bufio.Writer
	stderr io.Writer

	dirs       []string
	configPath string
	dbPath     string

	// opened is the project's graph, once a command has asked for it.
	opened   *lineage.Graph
	progress *readProgress
}

// Main runs the process's command line and returns its exit code.
func Main() int {
	tuneCollector()
	progress := &readProgress{out: os.Stderr}
	defer progress.end()
	a := &app{
		stdin:    os.Stdin,
		stdout:   bufio.NewWriterSize(afterProgress{progress: progress, out: os.Stdout}, 1<<16),
		stderr:   afterProgress{progress: progress, out: os.Stderr},
		progress: progress,
	}
	root := a.rootCommand()
	err := root.Execute()
	if failure := a.closeGraph(); failure != nil {
		// What was worked out from a damaged graph must not pass for an answer.
		a.stdout.Reset(io.Discard)
		err = failure
	}
	if flushErr := a.stdout.Flush(); flushErr != nil {
		err = fmt.Errorf("writing the output: %w", flushErr)
	}
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, errNo):
		return exitNo
	}
	fmt.Fprintln(a.stderr, "bloodline:", err)
	return exitCannotRun
}

// Commands gives the tree of commands, to be described and not run.
func Commands() *cobra.Command { return (&app{stdout: bufio.NewWriter(io.Discard)}).rootCommand() }

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "bloodline",
		Short: "Column lineage and governance for a repository of ETL",
		Long: `Bloodline reads a repository of SQL into one graph of column lineage, and
answers governance questions from it.

Exit codes: 0 done; 1 done, and the answer is no; 2 could not run.`,
		Example: `  bloodline scan
  bloodline trace ads.customer_profile.city`,
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return a.changeDirectory() },
	}
	root.SetOut(a.stdout)
	flags := root.PersistentFlags()
	flags.StringArrayVarP(&a.dirs, "directory", "C", nil, "run as if started in `DIR`")
	flags.StringVar(&a.configPath, "config", "", "read the configuration from `FILE` (default: bloodline.yaml in the project root)")
	flags.StringVar(&a.dbPath, "db", "", "keep the graph in `FILE` (default: .bloodline/graph.db in the project root)")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nRun '%s --help' for usage", err, cmd.CommandPath())
	})
	root.AddCommand(
		a.initCommand(),
		a.scanCommand(),
		a.traceCommand(),
		a.lineageCommand(),
		a.planCommand(),
		a.tagsCommand(),
		a.permissionsCommand(),
		a.maskCommand(),
		a.ttlCommand(),
		a.unusedCommand(),
		a.scheduleCommand(),
		a.gateCommand(),
		a.serveCommand(),
		a.reportCommand(),
		a.exportCommand(),
		a.driftCommand(),
		a.iqlCommand(),
		a.bxCommand(),
		a.accountCommand(),
		a.whyCommand(),
	)
	addCompletion(root)
	return root
}

// addCompletion adds cobra's own commands now, to give them examples.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Example = "  source <(bloodline completion bash)"
	for _, shell := range completion.Commands() {
		shell.Example = fmt.Sprintf("  bloodline completion %s > bloodline.%[1]s", shell.Name())
	}
}

func (a *app) changeDirectory() error {
	for _, dir := range a.dirs {
		if dir == "" {
			continue
		}
		if err := os.Chdir(dir); err != nil {
			return fmt.Errorf("-C: %w", err)
		}
	}
	return nil
}

// group makes a command that only holds subcommands, and rejects an unknown one.
func group(use, short, example string, subcommands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: use, Short: short, Example: example,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(subcommands...)
	return cmd
}

// answer turns a verdict into the error that sets the exit code.
func answer(yes bool) error {
	if yes {
		return nil
	}
	return errNo
}
