package cli

import (
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/lineage"
	"github.com/bloodline-sql/bloodline/tags"
)

func (a *app) tagsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tags",
		Short: "Show where tagged data has spread",
		Long: `Spread the declared tags downstream, and show every table, column and key that
they reach, with the path that explains it. Tags are declared in bloodline.yaml,
in the CSV files that its tag_files lists, or as @tag(name) in a DDL comment.`,
		Example: `  bloodline tags --tag 'pii.*'
  bloodline tags --format csv > tags.csv
  bloodline tags suggest`,
		Args: cobra.NoArgs,
	}
	pattern := cmd.PersistentFlags().String("tag", "", "only the tags that match `GLOB`")
	paths := cmd.Flags().Bool("paths", false, "in text, show the whole path to each name, not only its last hop")
	hops := cmd.Flags().Uint("hops", 0, "keep only the last `N` hops of each path, which keeps the output of long chains small")
	format := formatFlag(cmd, "csv", "markdown")
	cmd.RunE = func(*cobra.Command, []string) error {
		project, g, err := a.projectGraph()
		if err != nil {
			return err
		}
		opts := tags.Options{Dir: project.Root, ConfigPath: project.ConfigPath, Tag: *pattern, Hops: int(*hops)}
		if format.value == "text" && !*paths {
			opts.Hops = 1
		}
		found, err := a.printTags(g, opts, format.value, *paths)
		if err != nil {
			return err
		}
		if format.value == "json" {
			return nil
		}
		err = a.conclude(found.Diagnostics, format)
		a.noteGaps(found.Gaps)
		return err
	}
	cmd.AddCommand(a.tagsSuggestCommand(pattern))
	return cmd
}

// printTags writes JSON and CSV as the names come, so that they are never all held.
func (a *app) printTags(g *lineage.Graph, opts tags.Options, format string, wholePaths bool) (*tags.Report, error) {
	switch format {
	case "json":
		return a.tagsJSON(g, opts)
	case "csv":
		return a.tagsCSV(g, opts)
	}
	found, err := tags.Propagate(g, opts)
	switch {
	case err != nil:
		return nil, err
	case format == "markdown":
		table := &report.Table{Header: tagsHeader}
		for _, t := range found.Tags {
			table.Add(tagsRow(t)...)
		}
		return found, table.Write(a.stdout, format)
	case len(found.Tags) == 0 && opts.Tag != "":
		fmt.Fprintf(a.stdout, "No tag that matches %q is on anything. Without --tag, all are listed.\n", opts.Tag)
	default:
		printTagsByTable(a.stdout, found.Tags, wholePaths)
	}
	return found, nil
}

func (a *app) tagsJSON(g *lineage.Graph, opts tags.Options) (*tags.Report, error) {
	o := report.NewObject(a.stdout).Indented()
	list := report.NewItems[tags.Tagged](o, "tags")
	opts.Each = list.Add
	found, err := tags.Propagate(g, opts)
	if err != nil {
		return nil, err
	}
	list.End()
	report.Items(o, "gaps", slices.Values(found.Gaps))
	report.Items(o, "diagnostics", slices.Values(found.Diagnostics))
	return found, o.Close()
}

func (a *app) tagsCSV(g *lineage.Graph, opts tags.Options) (*tags.Report, error) {
	out := report.NewCSV(a.stdout)
	header := sync.OnceFunc(func() { out.Row(tagsHeader...) }) // not before the configuration is known to be sound
	opts.Each = func(t tags.Tagged) {
		header()
		out.Row(tagsRow(t)...)
	}
	found, err := tags.Propagate(g, opts)
	if err != nil {
		return nil, err
	}
	header()
	return found, out.Close()
}

var tagsHeader = strings.Fields("tag name declared certain file line via")

func tagsRow(t tags.Tagged) []string {
	last := t.Places[len(t.Places)-1]
	return []string{t.Tag, t.Name, strconv.FormatBool(t.Declared), strconv.FormatBool(!bool(t.Guessed)), last.File, strconv.Itoa(last.Line), strings.Join(t.Via, " > ")}
}

// runs splits a sorted list into the runs that share a key.
func runs[T any](list []T, key func(T) string) iter.Seq2[string, []T] {
	return func(yield func(string, []T) bool) {
		for start, end := 0, 0; start < len(list); start = end {
			for end < len(list) && key(list[end]) == key(list[start]) {
				end++
			}
			if !yield(key(list[start]), list[start:end]) {
				return
			}
		}
	}
}

func countTagged(list []tags.Tagged) string {
	tables, columns, possible := 0, 0, 0
	for range runs(list, func(t tags.Tagged) string { return t.Table }) {
		tables++
	}
	for _, t := range list {
		if t.Name != t.Table {
			columns++
		}
		if t.Guessed {
			possible++
		}
	}
	text := report.Count(tables, "table")
	if columns > 0 {
		text = report.Count(columns, "column") + " in " + text
	}
	if possible > 0 {
		text += ", " + report.Number(possible) + " only possibly"
	}
	return text
}

func printTagsByTable(out io.Writer, list []tags.Tagged, wholePaths bool) {
	if len(list) == 0 {
		fmt.Fprintln(out, "Nothing is tagged. Declare tags in bloodline.yaml; 'bloodline tags suggest' lists likely columns.")
	}
	separator := ""
	for tag, tagged := range runs(list, func(t tags.Tagged) string { return t.Tag }) {
		fmt.Fprintf(out, "%s%s: %s\n", separator, report.Plain(tag), countTagged(tagged))
		separator = "\n"
		for database, inDatabase := range runs(tagged, func(t tags.Tagged) string { return t.Table[:max(0, strings.Index(t.Table, "."))] }) {
			fmt.Fprintf(out, "  %s: %s\n", report.Plain(database), countTagged(inDatabase))
			rows := report.Table{Indent: "    "}
			for table, inTable := range runs(inDatabase, func(t tags.Tagged) string { return t.Table }) {
				label := strings.TrimPrefix(table, database+".")
				if len(inTable) > 1 {
					label += fmt.Sprintf(" (%d)", len(inTable))
				}
				first := len(rows.Rows)
				for _, t := range inTable {
					addTagged(&rows, label, t, wholePaths)
					label = ""
				}
				if owners := inTable[0].Owners; owners != nil {
					rows.Rows[first][len(rows.Rows[first])-1] += "  owned by " + strings.Join(owners, ", ")
				}
			}
			_ = rows.Write(out, "text") // Main reports a failure
		}
	}
}

func addTagged(rows *report.Table, table string, t tags.Tagged, wholePath bool) {
	column, doubt := strings.TrimPrefix(strings.TrimPrefix(t.Name, t.Table), "."), ""
	if t.Guessed {
		doubt = "  possibly tagged: " + t.Doubt
	}
	for i := len(t.Via) - 1; i >= 0; i-- {
		how := "declared"
		if i > 0 {
			how = "← " + t.Via[i-1]
		} else if t.Cut {
			how = "← …"
		}
		rows.Add(table, column, how, fmt.Sprintf("%s:%d%s", t.Places[i].File, t.Places[i].Line, doubt))
		if !wholePath {
			return
		}
		table, column, doubt = "", "", ""
	}
}

func (a *app) tagsSuggestCommand(pattern *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "suggest",
		Short:   "List untagged source columns that look personal",
		Long:    "List the untagged source columns, fields and keys whose names or comments, in English\nor Chinese, look personal. Once reviewed, the CSV can be listed under tag_files as it is.",
		Example: "  bloodline tags suggest --format csv > tags.csv",
		Args:    cobra.NoArgs,
	}
	format := formatFlag(cmd, "csv", "markdown")
	cmd.RunE = func(*cobra.Command, []string) error {
		project, g, err := a.projectGraph()
		if err != nil {
			return err
		}
		list, err := tags.Suggest(g, tags.Options{Dir: project.Root, ConfigPath: project.ConfigPath, Tag: *pattern})
		switch {
		case err != nil:
			return err
		case format.value == "json":
			return report.JSON(a.stdout, map[string][]tags.Suggestion{"suggestions": list})
		case format.value == "text" && len(list) == 0:
			_, err = fmt.Fprintln(a.stdout, "No untagged source column looks personal by its name or comment.")
			return err
		}
		table := report.Table{Header: []string{"name", "tag", "reason"}}
		for _, s := range list {
			table.Add(s.Name, s.Tag, s.Reason)
		}
		return table.Write(a.stdout, format.value)
	}
	return cmd
}
