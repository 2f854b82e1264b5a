package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/gate"
	"github.com/bloodline-sql/bloodline/internal/gate/render"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/lineage/scan"
	"github.com/bloodline-sql/bloodline/parser"
)

var gateFormats = map[string]func(io.Writer, *gate.Report) error{
	"text": render.Text, "json": report.JSON[*gate.Report], "markdown": render.Markdown, "sarif": render.SARIF, "gitlab": render.GitLab,
}

func (a *app) gateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gate --base REF",
		Short: "Check what a change breaks or leaks",
		Long: `Compare the graph at the merge base with the graph at the head, and report only
what is new. The work tree, the index and the stored graph are left as they are.
It exits 1 if there is an error.

A comment waives one statement:  -- bloodline:allow RULE reason`,
		Example: `  bloodline gate --base main
  bloodline gate --base origin/main --save markdown=comment.md --save sarif=gate.sarif`,
		Args: cobra.NoArgs,
	}
	var opts gate.Options
	cmd.Flags().StringVar(&opts.Base, "base", "", "the git `REF` that the change is to be merged into")
	cmd.Flags().StringVar(&opts.Head, "head", "", "the git `REF` of the change (default: the work tree)")
	cmd.Flags().BoolVar(&opts.Staged, "staged", false, "judge what is staged, as a pre-commit hook should")
	saves := cmd.Flags().StringArray("save", nil, "also write the report to a file, as `FORMAT=FILE` (repeatable)")
	flags, format := addReadFlags(cmd), formatFlag(cmd, "markdown", "sarif", "gitlab")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if opts.Base == "" {
			return errors.New("name the branch that the change is to be merged into, as in: bloodline gate --base main")
		}
		if opts.Staged && opts.Head != "" {
			return errors.New("--head and --staged each say what to judge; give only one")
		}
		for _, save := range *saves {
			if name, path, _ := strings.Cut(save, "="); gateFormats[name] == nil || path == "" {
				return fmt.Errorf("--save %s: write FORMAT=FILE, where FORMAT is text, json, markdown, sarif or gitlab", save)
			}
		}
		root, rootErr := config.FindRoot(".")
		vars, err := flags.variables()
		err = errors.Join(err, rootErr)
		if err != nil {
			return err
		}
		ctx, stop := interruptible(cmd)
		defer stop()
		progress := a.scanProgress()
		opts.Scan = scan.Options{
			Dir: root, ConfigPath: a.configPath, GraphPath: cmp.Or(a.dbPath, config.DefaultGraphPath(root)),
			Dialect: parser.Dialect(flags.dialect.value), Vars: vars, Progress: progress.show,
		}
		verdict, err := gate.Run(ctx, opts)
		progress.clear()
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		if err != nil {
			return err
		}
		return cmp.Or(gateFormats[format.value](a.stdout, verdict), a.saveReports(*saves, verdict), answer(verdict.Passed))
	}
	return cmd
}

func (a *app) saveReports(saves []string, verdict *gate.Report) error {
	for _, save := range saves {
		name, path, _ := strings.Cut(save, "=")
		if err := a.checkOutput(path); err != nil {
			return fmt.Errorf("--save: %w", err)
		}
		var text bytes.Buffer
		if err := cmp.Or(gateFormats[name](&text, verdict), os.WriteFile(path, text.Bytes(), 0o666)); err != nil {
			return fmt.Errorf("--save: %w", err)
		}
	}
	return nil
}
