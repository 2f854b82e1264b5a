package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/unused"
)

func (a *app) unusedCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "unused",
		Short: "List what is written and never read, or computed twice",
		Long: `List the tables and columns that jobs write and nothing reads, those that only feed
such ones, and the jobs that compute the same thing under different names.

Only known readers count. Declare dashboards under consumers, add query logs, or list
the tables that others read under ttl.exported.`,
		Example: `  bloodline unused
  bloodline unused --sizes sizes.csv --format csv`,
		Args: cobra.NoArgs,
	}
	sizesPath := cmd.Flags().String("sizes", "", "rank by storage, from a CSV `FILE` with the columns name and bytes_per_day")
	format := formatFlag(cmd, "csv", "markdown")
	cmd.RunE = func(*cobra.Command, []string) error {
		project, g, err := a.projectGraph()
		if err != nil {
			return err
		}
		found, err := unused.Find(inner(g), project, *sizesPath)
		if err != nil {
			return err
		}
		a.noteStale(project)
		switch format.value {
		case "json":
			err = report.JSON(a.stdout, found)
		case "csv":
			printIncomplete(a.stderr, found.Gaps, "text", unusedCaveat)
			err = a.unusedCSV(found)
		default:
			printIncomplete(a.stdout, found.Gaps, format.value, unusedCaveat)
			err = a.printUnused(found, format.value)
		}
		if err != nil {
			return err
		}
		return a.conclude(found.Diagnostics, format)
	}
	return cmd
}

const unusedCaveat = "any of these may be in use"

func (a *app) unusedCSV(found *unused.Report) error {
	out, complete := report.NewCSV(a.stdout), strconv.FormatBool(found.Complete)
	out.Row(strings.Fields("kind name file line owner with bytes complete")...)
	for _, t := range found.Tables {
		out.Row("table", t.Name, t.File, strconv.Itoa(t.Line), t.Owner, strings.Join(t.Feeds, " "), strconv.FormatInt(t.Bytes, 10), complete)
	}
	for _, c := range found.Columns {
		out.Row("column", c.Name, "", "", "", "", strconv.FormatInt(c.Bytes, 10), complete)
	}
	for _, d := range found.Duplicates {
		for i, name := range d.Names {
			others := slices.Delete(slices.Clone(d.Names), i, i+1)
			out.Row("duplicate", name, d.Places[i].File, strconv.Itoa(d.Places[i].Line), "", strings.Join(others, " "), "0", complete)
		}
	}
	return out.Close()
}

func (a *app) printUnused(found *unused.Report, format string) error {
	tables := &report.Table{Header: []string{"unused table", "takes", "written at", "owner", "feeds only"}}
	total := int64(0)
	for _, t := range found.Tables {
		total += t.Bytes
		tables.Add(t.Name, saving(t.Bytes), fmt.Sprintf("%s:%d", t.File, t.Line), t.Owner, someOf(t.Feeds, 2))
	}
	columns := &report.Table{Header: []string{"table", "takes", "unused columns"}}
	for _, group := range columnsByTable(found.Columns) {
		names, bytes := make([]string, len(group)), int64(0)
		for i, c := range group {
			names[i] = strings.TrimPrefix(c.Name, c.Table+".")
			bytes += c.Bytes
		}
		total += bytes
		columns.Add(group[0].Table, saving(bytes), someOf(names, 8))
	}
	duplicates := &report.Table{Header: []string{"same result", "written at"}}
	for _, d := range found.Duplicates {
		for i, name := range d.Names {
			if i > 0 {
				name = "= " + name
			}
			duplicates.Add(name, fmt.Sprintf("%s:%d", d.Places[i].File, d.Places[i].Line))
		}
	}
	if err := a.printSections(format, tables, columns, duplicates); err != nil {
		return err
	}
	fmt.Fprintf(a.stdout, "%s and %s come to no known reader", report.Count(len(found.Tables), "table"), report.Count(len(found.Columns), "column"))
	if total > 0 {
		fmt.Fprintf(a.stdout, ", and take about %s", report.Bytes(total))
	}
	fmt.Fprintf(a.stdout, "; %s computed more than once.\n", report.Count(len(found.Duplicates), "result"))
	if len(found.Tables) > 0 {
		fmt.Fprintln(a.stdout, "Readers outside the repository count only if they are under consumers, query_logs or ttl.exported.")
	}
	return nil
}

// columnsByTable groups columns, with the tables in the order of their first.
func columnsByTable(columns []unused.Column) (groups [][]unused.Column) {
	positions := map[string]int{}
	for _, c := range columns {
		if _, seen := positions[c.Table]; !seen {
			positions[c.Table] = len(groups)
			groups = append(groups, nil)
		}
		groups[positions[c.Table]] = append(groups[positions[c.Table]], c)
	}
	return groups
}

// someOf lists the first few names, and counts the rest.
func someOf(names []string, most int) string {
	if len(names) <= most+1 {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:most], ", ") + " and " + report.Number(len(names)-most) + " more"
}
