package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/masking"
	"github.com/bloodline-sql/bloodline/parser"
)

func (a *app) permissionsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "permissions FILE",
		Short: "Show the least privilege that some SQL needs, and check it against a role",
		Long: `List the tables that the SQL reads and writes, how it uses each column, and the
rows that it is confined to. With --role, check that against the role's grants
in bloodline.yaml and exit 1 if anything is missing. SQL that cannot be fully
analysed is denied. A FILE of - is stdin.`,
		Example: `  bloodline permissions reports/top_buyers.sql
  bloodline permissions reports/top_buyers.sql --role analyst --format json`,
		Args: cobra.ExactArgs(1),
	}
	flags, format := addSQLFlags(cmd), formatFlag(cmd, "csv", "markdown")
	role := addRoleFlag(cmd, "check against the grants of `ROLE`")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		call, err := a.policyCall(cmd, flags, paths, *role)
		if err != nil {
			return err
		}
		access := call.policy.Permissions(call.sql, call.request)
		switch format.value {
		case "json":
			err = report.JSON(a.stdout, access)
		case "text":
			printAccess(a.stdout, access, *role)
		default:
			err = accessTable(access).Write(a.stdout, format.value)
		}
		if err != nil {
			return err
		}
		if err := a.conclude(access.Diagnostics, format); err != nil || access.Verdict == nil {
			return err
		}
		if format.value == "csv" || format.value == "markdown" {
			printVerdict(a.stderr, access.Verdict, *role)
		}
		return answer(access.Allowed)
	}
	return cmd
}

func addRoleFlag(cmd *cobra.Command, usage string) *string {
	return cmd.Flags().String("role", "", usage)
}

// policyCall is a project's policy with one request to put to it.
type policyCall struct {
	policy  *masking.Policy
	request masking.Request
	sql     string
}

// policyCall reads the SQL in paths, of which there is one or none, and loads the policy.
func (a *app) policyCall(cmd *cobra.Command, flags *sqlFlags, paths []string, role string) (*policyCall, error) {
	// An unset shell variable must not turn a check into none.
	if cmd.Flags().Changed("role") && role == "" {
		return nil, fmt.Errorf("--role is empty; name one of the roles in %s", config.FileName)
	}
	in, err := a.readSQL(flags, paths)
	if err != nil {
		return nil, err
	}
	if source.HasError(in.SchemaDiagnostics) {
		report.Diagnostics(a.stderr, in.SchemaDiagnostics)
	}
	call := &policyCall{request: masking.Request{Role: role, File: stdinName, Dialect: parser.Dialect(flags.dialect.value)}}
	if len(in.Files) > 0 {
		call.request.File, call.sql = in.Files[0].Name, string(in.Files[0].Content)
	}
	binding := in.Options(call.request.File)
	call.request.Catalog, call.request.Database = binding.Catalog, binding.Database
	call.request.Vars, err = flags.variables()
	if err != nil {
		return nil, err
	}
	g, err := a.optionalGraph(in.project)
	if err == nil {
		call.policy, err = masking.Load(g, policyOptions(in.project))
	}
	return call, err
}

func policyOptions(project *config.Project) masking.Options {
	return masking.Options{Dir: project.Root, ConfigPath: project.ConfigPath, GraphPath: project.GraphPath}
}

func usesOf(column masking.ColumnAccess) string {
	uses := make([]string, len(column.Uses))
	for i, use := range column.Uses {
		uses[i] = string(use)
	}
	return strings.Join(uses, ", ")
}

func printAccess(out io.Writer, access *masking.Access, role string) {
	if len(access.Tables) == 0 && access.Complete {
		fmt.Fprintln(out, "No table is read or written.")
	}
	for _, t := range access.Tables {
		fmt.Fprintf(out, "%s %s\n", t.Action, report.Plain(t.Table))
		table := report.Table{Indent: "  "}
		for _, column := range t.Columns {
			if t.Action == "read" {
				table.Add(column.Name, usesOf(column))
			} else {
				table.Add(column.Name, "written")
			}
		}
		for _, column := range slices.Sorted(maps.Keys(t.Rows)) {
			table.Add("(rows)", column+" IN ("+strings.Join(t.Rows[column], ", ")+")")
		}
		_ = table.Write(out, "text") // Main reports a failure
	}
	if access.Verdict != nil {
		if len(access.Tables) > 0 {
			fmt.Fprintln(out)
		}
		printVerdict(out, access.Verdict, role)
	}
}

func printVerdict(out io.Writer, verdict *masking.Verdict, role string) {
	if verdict.Allowed {
		fmt.Fprintf(out, "Allowed for %s.\n", report.Plain(role))
		return
	}
	fmt.Fprintf(out, "Denied for %s:\n", report.Plain(role))
	for _, reason := range verdict.Reasons {
		fmt.Fprintf(out, "  %s\n", report.Plain(reason))
	}
}

func accessTable(access *masking.Access) *report.Table {
	table := &report.Table{Header: strings.Fields("table action column uses rows")}
	for _, t := range access.Tables {
		if len(t.Columns) == 0 {
			table.Add(t.Table, t.Action, "", "", "")
		}
		for _, column := range t.Columns {
			table.Add(t.Table, t.Action, column.Name, usesOf(column), strings.Join(t.Rows[column.Name], ", "))
		}
	}
	return table
}
