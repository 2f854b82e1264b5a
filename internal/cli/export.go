package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/export"
)

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write the whole graph as OpenLineage, JSON, CSV, DOT or SQLite",
		Long: `Stream the graph to stdout. OpenLineage output is one job event a line, with the
column lineage facet, for catalogs such as Marquez, DataHub and OpenMetadata.`,
		Example: `  bloodline export --format openlineage --namespace hive://metastore:9083
  bloodline export --format csv > edges.csv
  bloodline export --format sqlite --out lineage.db
  bloodline export --format dot | dot -Tsvg > warehouse.svg`,
		Args: cobra.NoArgs,
	}
	var e export.Exporter
	format := choiceFlag(cmd, "format", "json", "output format", "openlineage", "json", "csv", "dot", "sqlite")
	out := cmd.Flags().String("out", "", "the `FILE` to write, for --format sqlite")
	level := choiceFlag(cmd, "level", "", "what the edges join (default: table for DOT, and otherwise column)", "table", "column")
	cmd.Flags().StringVar(&e.Namespace, "namespace", "bloodline", "the OpenLineage namespace of the tables, as a `NAME` or URI")
	cmd.Flags().StringVar(&e.JobNamespace, "job-namespace", "bloodline", "the OpenLineage namespace of the jobs, as a `NAME`")
	cmd.RunE = func(*cobra.Command, []string) error {
		if e.Namespace == "" || e.JobNamespace == "" {
			return errors.New("a namespace cannot be empty")
		}
		if format.value == "openlineage" && level.value == "table" {
			return errors.New("OpenLineage events have both tables and columns; leave out --level")
		}
		if (format.value == "sqlite") != (*out != "") {
			return errors.New("--format sqlite needs --out FILE, and the other formats go to stdout")
		}
		project, g, err := a.projectGraph()
		if err != nil {
			return err
		}
		a.noteStale(project)
		e.Graph, e.Level = inner(g), cmp.Or(export.Level(level.value), export.Columns)
		switch format.value {
		case "json":
			return e.JSON(a.stdout)
		case "sqlite":
			return exportSQLite(&e, project, g, *out)
		case "openlineage":
			err = e.OpenLineage(a.stdout)
		case "csv":
			err = e.CSV(a.stdout)
		case "dot":
			e.Level = cmp.Or(export.Level(level.value), export.Tables)
			err = e.DOT(a.stdout)
		}
		a.noteGaps(e.Gaps)
		return err
	}
	return cmd
}
