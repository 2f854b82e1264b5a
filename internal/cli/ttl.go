package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/lineage"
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
		a.noteStale(project)
		advice, err := a.printAdvice(g, opts, format.value)
		if err != nil {
			return err
		}
		return a.conclude(advice.Diagnostics, format)
	}
	return cmd
}

func (a *app) printAdvice(g *lineage.Graph, opts ttl.Options, format string) (*ttl.Report, error) {
	switch format {
	case "json":
		return a.adviceJSON(g, opts)
	case "csv":
		return a.adviceCSV(g, opts)
	}
	advice, err := ttl.Advise(g, opts)
	if err != nil {
		return nil, err
	}
	printIncomplete(a.stdout, advice.Gaps, format, adviceCaveat)
	return advice, printAdviceTables(a.stdout, advice, format, opts.SizesPath != "")
}

// eachColumn gives visit the columns as they are judged or, if they are to be ranked by size, once all have been.
func eachColumn(g *lineage.Graph, opts ttl.Options, visit func(ttl.Column)) (*ttl.Report, error) {
	visitAll := func(_ ttl.Table, columns []ttl.Column) {
		for _, c := range columns {
			visit(c)
		}
	}
	if opts.SizesPath == "" {
		opts.EachTable = visitAll
	}
	advice, err := ttl.Advise(g, opts)
	if err == nil {
		visitAll(ttl.Table{}, advice.Columns)
	}
	return advice, err
}

func (a *app) adviceJSON(g *lineage.Graph, opts ttl.Options) (*ttl.Report, error) {
	o := report.NewObject(a.stdout)
	opts.Begin = func(advice *ttl.Report) {
		report.Field(o, "complete", advice.Complete)
		report.Items(o, "gaps", slices.Values(advice.Gaps))
	}
	columns := report.NewItems[ttl.Column](o, "columns")
	advice, err := eachColumn(g, opts, columns.Add)
	if err != nil {
		return nil, err
	}
	columns.End()
	report.Items(o, "tables", slices.Values(advice.Tables))
	report.Items(o, "diagnostics", slices.Values(advice.Diagnostics))
	return advice, o.Close()
}

func (a *app) adviceCSV(g *lineage.Graph, opts ttl.Options) (*ttl.Report, error) {
	out, complete := report.NewCSV(a.stdout), ""
	opts.Begin = func(advice *ttl.Report) {
		printIncomplete(a.stderr, advice.Gaps, "text", adviceCaveat)
		out.Row(strings.Fields("name status lookback_days ttl_days pinned keep_latest file line reason feeds_only_unread saved_bytes complete")...)
		complete = strconv.FormatBool(advice.Complete)
	}
	advice, err := eachColumn(g, opts, func(c ttl.Column) {
		file, line := "", ""
		if c.Because != nil {
			file, line = c.Because.File, strconv.Itoa(c.Because.Line)
		}
		out.Row(c.Name, string(c.Status), optional(c.LookbackDays), optional(c.TTLDays), strings.Join(c.Pinned, " "), strconv.FormatBool(c.KeepLatest),
			file, line, c.Reason, strconv.FormatBool(c.FeedsOnlyUnread), strconv.FormatInt(c.SavedBytes, 10), complete)
	})
	if err != nil {
		return nil, err
	}
	return advice, out.Close()
}

func optional(n *int) string {
	if n == nil {
		return ""
	}
	return strconv.Itoa(*n)
}
