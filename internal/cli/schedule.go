package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/governance/schedule"
	"github.com/bloodline-sql/bloodline/internal/graph"
)

func (a *app) scheduleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "schedule [TABLE]",
		Short: "Give the order in which tables must be built, and the readers that do not wait",
		Long: `List the tables in waves: each needs only those of earlier waves. With a table, list
only what must be rebuilt after it has changed.

Then compare that with Airflow's order: its tasks, sensors, triggers and datasets.
A reader that does not wait for its table's writer may read yesterday's rows, or half of today's.`,
		Example: `  bloodline schedule
  bloodline schedule ods.orders --format json`,
		Args: cobra.MaximumNArgs(1),
	}
	strict := cmd.Flags().Bool("strict", false, "exit with 1 if a reader does not wait")
	format := formatFlag(cmd, "csv", "markdown")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		project, g, err := a.projectGraph()
		if err != nil {
			return err
		}
		var changed []string
		if len(args) > 0 {
			changed, err = tablesCalled(inner(g), args[0])
			if err != nil {
				return err
			}
		}
		found, err := schedule.Find(inner(g), changed)
		if err != nil {
			return err
		}
		a.noteStale(project)
		switch format.value {
		case "json":
			err = report.JSON(a.stdout, found)
		case "csv":
			err = scheduleCSV(found).Write(a.stdout, format.value)
		default:
			err = a.printSchedule(found, format.value)
			a.noteGaps(found.Gaps)
		}
		if err != nil {
			return err
		}
		return answer(!*strict || len(found.Missing) == 0)
	}
	return cmd
}

// tablesCalled lists the tables that a name or glob of the command line means. It is an error if there are none.
func tablesCalled(g *graph.Graph, pattern string) ([]string, error) {
	if tables := g.Matching(pattern); len(tables) > 0 {
		return tables, nil
	}
	if _, err := g.Find(pattern); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("%q is a column; name its table", pattern)
}

func scheduleCSV(found *schedule.Report) *report.Table {
	table := &report.Table{Header: strings.Fields("kind table wave reader reader_task writer writer_task certain")}
	for i, wave := range found.Order {
		for _, name := range wave {
			table.Add("order", name, strconv.Itoa(i+1), "", "", "", "", "")
		}
	}
	for _, m := range found.Missing {
		table.Add("missing", m.Table, "", lineOf(m.Reader), m.Reader.Task, lineOf(m.Writer), m.Writer.Task, strconv.FormatBool(!bool(m.Guessed)))
	}
	return table
}

func lineOf(at schedule.Place) string { return fmt.Sprintf("%s:%d", at.File, at.Line) }

func (a *app) printSchedule(found *schedule.Report, format string) error {
	const width = 100
	order, tables := &report.Table{Header: []string{"wave", "tables"}}, 0
	for i, wave := range found.Order {
		tables += len(wave)
		label := strconv.Itoa(i + 1)
		for _, line := range report.Wrap(wave, width) {
			order.Add(label, line)
			label = ""
		}
	}
	cycles := &report.Table{Header: []string{"built from each other"}}
	for _, cycle := range found.Cycles {
		cycles.Add(someOf(cycle, 5))
	}
	missing := &report.Table{Header: []string{"table", "is read by", "without waiting for", ""}}
	for _, m := range found.Missing {
		doubt := ""
		if m.Guessed {
			doubt = "perhaps: not all of its order is known"
		}
		missing.Add(m.Table, m.Reader.Task+" at "+lineOf(m.Reader), m.Writer.Task+" at "+lineOf(m.Writer), doubt)
	}
	if err := a.printSections(format, order, cycles, missing); err != nil {
		return err
	}
	fmt.Fprintf(a.stdout, "%s in %s. ", report.Count(tables, "table"), report.Count(len(found.Order), "wave"))
	switch {
	case found.Tasks == 0:
		fmt.Fprintln(a.stdout, "No Airflow task was found to compare that with.")
	case len(found.Missing) == 0:
		fmt.Fprintf(a.stdout, "Of %s, none is seen to read a table without waiting for it.\n", report.Count(found.Tasks, "Airflow task"))
	default:
		fmt.Fprintf(a.stdout, "Among %s, %s without waiting.\n", report.Count(found.Tasks, "Airflow task"), report.Count(len(found.Missing), "read"))
	}
	return nil
}

// printSections prints the tables that have rows, each with a blank line after it.
func (a *app) printSections(format string, tables ...*report.Table) error {
	for _, table := range tables {
		if len(table.Rows) == 0 {
			continue
		}
		if err := table.WithoutEmptyColumns().Write(a.stdout, format); err != nil {
			return err
		}
		fmt.Fprintln(a.stdout)
	}
	return nil
}
