package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/drift"
	"github.com/bloodline-sql/bloodline/internal/drift/nodepath"
	"github.com/bloodline-sql/bloodline/internal/drift/schema"
)

// thinBaseline is the number of documents under which an optional key easily passes for a mandatory one.
const thinBaseline = 100

type driftLearnFlags struct {
	documentFlags
	out           string
	maps, records []string
	limits        schema.Thresholds
	format        *choice
}

func (a *app) driftLearnCommand() *cobra.Command {
	flags := driftLearnFlags{limits: schema.DefaultThresholds()}
	cmd := &cobra.Command{
		Use:   "learn DOCS... --out FILE",
		Short: "Learn a schema graph from JSON, XML, HTML or tagged documents",
		Long:  "Learn a schema graph, the baseline for 'drift check'. DOCS are files, folders or - for stdin, and may be gzipped.",
		Example: `  bloodline drift learn events/monday --out events.baseline.json
  bloodline drift learn orders.xml.gz --record order --out orders.baseline.json`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.driftLearn(cmd, args, flags) },
	}
	flags.register(cmd)
	flags.format = formatFlag(cmd)
	thresholdFlags(cmd, &flags.limits)
	cmd.Flags().StringVarP(&flags.out, "out", "o", "", "write the baseline to `FILE`")
	cmd.Flags().StringArrayVar(&flags.maps, "map", nil, "the keys of the object at `PATH` are data (repeatable)")
	cmd.Flags().StringArrayVar(&flags.records, "no-map", nil, "the keys of the object at `PATH` are not data (repeatable)")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	return cmd
}

func (f driftLearnFlags) overrides() (map[string]bool, error) {
	isMap := map[string]bool{}
	for i, path := range append(f.records, f.maps...) {
		keyed, err := nodepath.WithoutLists(path)
		if err != nil {
			return nil, err
		}
		isMap[keyed] = i >= len(f.records)
	}
	return isMap, nil
}

func (a *app) driftLearn(cmd *cobra.Command, paths []string, flags driftLearnFlags) error {
	if err := flags.limits.Validate(); err != nil {
		return err
	}
	if err := a.checkOutput(flags.out); err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	overrides, err := flags.overrides()
	if err != nil {
		return err
	}
	source, err := a.documentSource(paths, flags.documentFlags)
	if err != nil {
		return err
	}
	source.Files, err = withoutOutput(source.Files, flags.out)
	if err != nil {
		return err
	}
	source.GuessRecord = len(source.Files) == 1 && !cmd.Flags().Changed("record")
	profile := schema.NewProfile(nil, overrides)
	intake, err := source.Read(cmd.Context(), profile.Add)
	if err != nil {
		return err
	}
	if err := a.reportIntake(intake, flags.format.value); err != nil {
		return err
	}
	graph := profile.Learn(flags.limits)
	graph.Record = intake.Record
	if err := writeBaseline(flags.out, graph); err != nil {
		return err
	}
	if intake.Record != flags.record {
		a.driftNote("each <%s> was taken for a document; pass --record '' to read the file as one", intake.Record)
	}
	if intake.Documents < thinBaseline {
		a.driftNote("from %s, an optional key can pass for a mandatory one; learn from more if you can", report.Count(intake.Documents, "document"))
	}
	if profile.Overflowed {
		a.driftNote("the documents have too many different keys to count them all; mark objects whose keys are data with --map")
	}
	return a.printLearned(graph, intake, flags)
}

// withoutOutput drops an earlier baseline that lies among the documents, and
// refuses to overwrite anything else there.
func withoutOutput(files []string, out string) ([]string, error) {
	others := withoutFiles(files, out)
	if len(others) < len(files) {
		if _, err := readBaseline(out); err != nil {
			return nil, fmt.Errorf("--out %s is one of the documents", out)
		}
	}
	return others, nil
}

func withoutFiles(files []string, unwanted ...string) []string {
	for _, path := range unwanted {
		target, err := os.Stat(path)
		if err != nil {
			continue
		}
		var kept []string
		for _, file := range files {
			if info, err := os.Stat(file); err != nil || !os.SameFile(info, target) {
				kept = append(kept, file)
			}
		}
		files = kept
	}
	return files
}

func (a *app) printLearned(graph *schema.Graph, intake drift.Intake, flags driftLearnFlags) error {
	table := report.Table{Header: []string{"path", "type", "presence", "share", "repeats", "children"}, Numeric: []int{3}}
	graph.Walk(func(path string, n *schema.Node) {
		repeats := "single"
		if n.Repeats.Held {
			repeats = "repeatable"
		}
		table.Add(path, n.Type(), n.Presence(), percent(n.Present.Share()), repeats, n.Siblings())
	})
	if flags.format.value == "json" {
		return report.JSON(a.stdout, struct {
			drift.Intake
			Nodes int    `json:"nodes"`
			Out   string `json:"out"`
		}{intake, len(table.Rows), flags.out})
	}
	if err := table.Write(a.stdout, "text"); err != nil {
		return err
	}
	fmt.Fprintf(a.stdout, "\nLearned %s from %s into %s.\n", report.Count(len(table.Rows), "node"), describeIntake(intake), report.Plain(flags.out))
	return nil
}
