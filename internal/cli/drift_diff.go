package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/drift/diff"
	"github.com/bloodline-sql/bloodline/internal/drift/document"
)

type driftDiffFlags struct {
	baseline    string
	identifiers []string
	maxMiB      uint32
	format      *choice
}

func (a *app) driftDiffCommand() *cobra.Command {
	var flags driftDiffFlags
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Find changes to data between two versions of a document",
		Long:  "List the updates, insertions, deletions, moves and reorders from OLD to NEW. Either may be - for stdin.\nThe exit code is 1 if there are any.",
		Example: `  bloodline drift diff old.json new.json
  bloodline drift diff old.xml new.xml --id isbn --baseline catalog.baseline.json`,
		Args: cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error { return a.driftDiff(args, flags) },
	}
	flags.format = formatFlag(cmd, "csv", "markdown")
	cmd.Flags().StringVar(&flags.baseline, "baseline", "", "take identifiers, repeatable nodes and unordered siblings from `FILE`")
	cmd.Flags().StringArrayVar(&flags.identifiers, "id", nil, "match list items by this `FIELD` where it is unique (repeatable)")
	cmd.Flags().Uint32Var(&flags.maxMiB, "max-size", 1024, "refuse a document that takes more than this many `MiB`")
	return cmd
}

func (a *app) driftDiff(paths []string, flags driftDiffFlags) (err error) {
	if paths[0] == document.Stdin && paths[1] == document.Stdin {
		return errors.New("only one of OLD and NEW can be stdin")
	}
	options := diff.Options{Identifiers: flags.identifiers}
	if flags.baseline != "" {
		options.Baseline, err = readBaseline(flags.baseline)
		if err != nil {
			return err
		}
	}
	var versions [2]*document.Stream
	for i, path := range paths {
		raw := io.NopCloser(a.stdin)
		if path != document.Stdin {
			raw, err = os.Open(path)
			if err != nil {
				return err
			}
		}
		defer raw.Close()
		versions[i], err = document.NewStream(path, raw, int64(flags.maxMiB)<<20)
		if err != nil {
			return err
		}
	}
	changes, err := diff.Compare(versions[0], versions[1], options)
	if err != nil {
		return err
	}
	if err := a.printDiff(changes, flags.format.value); err != nil {
		return err
	}
	return answer(len(changes) == 0)
}

func (a *app) printDiff(changes []diff.Change, format string) error {
	if format == "json" {
		return report.JSON(a.stdout, struct {
			Changes []diff.Change `json:"changes"`
		}{changes})
	}
	if format == "text" && len(changes) == 0 {
		fmt.Fprintln(a.stdout, "No change.")
		return nil
	}
	show := func(value []byte) string {
		const width = 48
		if runes := []rune(string(value)); format == "text" && len(runes) > width {
			return string(runes[:width-1]) + "…"
		}
		return string(value)
	}
	table := report.Table{Header: []string{"kind", "path", "item", "old", "new"}}
	for _, change := range changes {
		table.Add(string(change.Kind), change.Path, change.ID, show(change.Old), show(change.New)+change.To)
	}
	return table.Write(a.stdout, format)
}
