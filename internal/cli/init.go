package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/project/autoconfig"
	"github.com/bloodline-sql/bloodline/internal/project/config"
)

func (a *app) initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a bloodline.yaml that fits a repository",
		Long: `Look at the repository in DIR (default: the current folder), and write a commented
bloodline.yaml with its likely dialect, its catalogs and query logs, and the
variables that need a value. A scan also works without one.`,
		Example: `  bloodline init
  bloodline init --accept && bloodline scan
  bloodline init warehouse/ --dry-run`,
		Args: cobra.MaximumNArgs(1),
	}
	format := formatFlag(cmd)
	force := cmd.Flags().Bool("force", false, "replace the file if there is one")
	accept := cmd.Flags().Bool("accept", false, "put the proposed values and databases in force, each with its reason in a comment")
	dryRun := cmd.Flags().Bool("dry-run", false, "print the file instead of writing it")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		dir := append(args, ".")[0]
		path := cmp.Or(a.configPath, filepath.Join(dir, config.FileName))
		if _, err := os.Lstat(path); err == nil && !*force && !*dryRun {
			return fmt.Errorf("%s already exists; add --dry-run to see a new one, or --force to replace it", path)
		}
		found, err := autoconfig.Look(dir)
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			return fmt.Errorf("cannot read the folder %s: %w", dir, cause.Err)
		}
		if err == nil && !*dryRun {
			err = os.WriteFile(path, []byte(found.YAML(*accept)), 0o666)
		}
		switch {
		case err != nil:
			return err
		case format.value == "json":
			return report.JSON(a.stdout, found)
		case *dryRun:
			fmt.Fprint(a.stdout, found.YAML(*accept))
		default:
			a.printFindings(path, dir, found, *accept)
		}
		return nil
	}
	return cmd
}

func (a *app) printFindings(path, dir string, found *autoconfig.Findings, accepted bool) {
	if found.Files == 0 {
		fmt.Fprintf(a.stdout, "Wrote %s, but found no SQL. A scan reads .sql, .hql, .q and .ddl files, shell scripts, Python and notebooks.\n", path)
		return
	}
	fmt.Fprintf(a.stdout, "Wrote %s for %s with SQL; the likely dialect is %s.\n", path, report.Count(found.Files, "file"), found.Dialect)
	if accepted {
		fmt.Fprintln(a.stdout, "Its proposals are in force. Check them before you act on any advice: a wrong run date is believed.")
	} else if len(found.Vars) > 0 {
		fmt.Fprintf(a.stdout, "It lists %s without a value, for you to fill in.\n", report.Count(len(found.Vars), "variable"))
	}
	next := "bloodline scan"
	if dir != "." {
		next += " " + report.ShellWord(dir)
	}
	fmt.Fprintf(a.stdout, "\nNext:\n  %s\n", next)
}
