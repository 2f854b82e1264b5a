package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/ttl"
)

func (a *app) ttlCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ttl [TABLE_GLOB]",
		Short: "Advise how long each column must be kept",
		Long: `For each column of a time-partitioned table, find the oldest partition that any
statement reads it from, and cite that statement. When in doubt, the advice is to keep.`,
		Example: `  bloodline ttl 'ods.*'
  bloodline ttl --sizes sizes.csv --format markdown
  bloodline ttl --rebuild
  bloodline ttl --emit iceberg --run-date 2026-03-01`,
		Args: cobra.MaximumNArgs(1),
	}
	var opts ttl.Options
	cmd.Flags().StringVar(&opts.SizesPath, "sizes", "", "rank by storage saved, from a CSV `FILE` with the columns name and bytes_per_day")
	cmd.Flags().BoolVar(&opts.Rebuild, "rebuild", false, "add up the windows along the paths, so that downstream tables can be recomputed")
	format, emit := formatFlag(cmd, "csv", "markdown"), addEmitFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		project, g, err := a.projectGraph()
		if err != nil {
			return err
		}
		opts.Dir, opts.ConfigPath, opts.Tables = project.Root, project.ConfigPath, strings.Join(args, "")
		if opts.Tables != "" {
			if _, err := tablesCalled(inner(g), opts.Tables); err != nil {
				return err
			}
		}
		if emit.engine.value != "" {
			return a.emitAdvice(emit, project, inner(g), opts)
		}
		advice, err := ttl.Advise(g, opts)
		if err != nil {
			return err
		}
		a.noteStale(project)
		if err := a.printAdvice(advice, format.value, opts.SizesPath != ""); err != nil {
			return err
		}
		return a.conclude(advice.Diagnostics, format)
	}
	return cmd
}

func (a *app) printAdvice(advice *ttl.Report, format string, sized bool) error {
	switch format {
	case "json":
		o := report.NewObject(a.stdout)
		report.Field(o, "complete", advice.Complete)
		report.Items(o, "gaps", slices.Values(advice.Gaps))
		report.Items(o, "columns", slices.Values(advice.Columns))
		report.Items(o, "tables", slices.Values(advice.Tables))
		report.Items(o, "diagnostics", slices.Values(advice.Diagnostics))
		return o.Close()
	case "csv":
		printIncomplete(a.stderr, advice.Gaps, "text", adviceCaveat)
		return a.adviceCSV(advice)
	}
	printIncomplete(a.stdout, advice.Gaps, format, adviceCaveat)
	return printAdviceTables(a.stdout, advice, format, sized)
}

func (a *app) adviceCSV(advice *ttl.Report) error {
	out := report.NewCSV(a.stdout)
	out.Row(strings.Fields("name status lookback_days ttl_days pinned keep_latest file line reason feeds_only_unread saved_bytes complete")...)
	for _, c := range advice.Columns {
		file, line := "", ""
		if c.Because != nil {
			file, line = c.Because.File, strconv.Itoa(c.Because.Line)
		}
		out.Row(c.Name, string(c.Status), optional(c.LookbackDays), optional(c.TTLDays), strings.Join(c.Pinned, " "), strconv.FormatBool(c.KeepLatest),
			file, line, c.Reason, strconv.FormatBool(c.FeedsOnlyUnread), strconv.FormatInt(c.SavedBytes, 10), strconv.FormatBool(advice.Complete))
	}
	return out.Close()
}

func optional(n *int) string {
	if n == nil {
		return ""
	}
	return strconv.Itoa(*n)
}
