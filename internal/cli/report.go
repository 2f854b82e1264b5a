package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/explorer"
	"github.com/bloodline-sql/bloodline/internal/explorer/web"
)

func (a *app) reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report --out FILE.html",
		Short: "Write a report that can be shared as one HTML file",
		Long: `Write the summary, the graph, the tables, the tags, the TTL advice, what is unused and
the coverage to one file that needs no server and no network. It names files and lines,
and holds no SQL. On a large warehouse its lists are cut short, and it says so.`,
		Example: `  bloodline report --out lineage.html
  bloodline report --out risk.html --tables 'ads.risk_*' --sizes sizes.csv`,
		Args: cobra.NoArgs,
	}
	out := cmd.Flags().StringP("out", "o", "", "write to `FILE`; - is stdout")
	tables := cmd.Flags().String("tables", "", "draw the tables that match `GLOB`, and all that is upstream and downstream of them")
	limit := cmd.Flags().Int("max-tables", 300, "draw at most `N` tables")
	sizes := addSizesFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *out == "" {
			return errors.New("name the file to write, as --out FILE.html")
		} else if *limit < 1 {
			return errors.New("--max-tables must be 1 or more")
		}
		opts, err := a.exploreOptions(*sizes)
		if err != nil {
			return err
		}
		snapshot, err := explorer.Open(opts)
		if err != nil {
			return err
		}
		defer snapshot.Close()
		digest, err := snapshot.Digest(cmd.Context(), *tables, *limit)
		if err != nil {
			return err
		}
		if stale := digest.Status.Stale; stale != "" {
			a.warnStale(stale)
		}
		return a.writeReport(*out, digest)
	}
	return cmd
}

func (a *app) writeReport(path string, digest *explorer.Digest) error {
	if path == "-" {
		return web.WriteReport(a.stdout, digest)
	}
	if err := a.checkOutput(path); err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	var page bytes.Buffer
	if err := web.WriteReport(&page, digest); err != nil {
		return err
	}
	if err := os.WriteFile(path, page.Bytes(), 0o666); err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	fmt.Fprintf(a.stderr, "Wrote %s (%s). Its graph has %s of %s.\n", report.Plain(path), report.Bytes(int64(page.Len())),
		report.Number(len(digest.Graph.Tables)), report.Count(digest.Status.Tables, "table"))
	return nil
}
