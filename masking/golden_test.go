package masking_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/bloodline-sql/bloodline/masking"
	"github.com/bloodline-sql/bloodline/parser"
)

// TestGolden runs the cases in testdata/golden against the project in testdata/warehouse.
func TestGolden(t *testing.T) {
	policy := copyProject(t, "testdata/warehouse").load(t)
	datadriven.Walk(t, "testdata/golden", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			var timing, dialect string
			r := masking.Request{Strict: d.HasArg("strict"), Vars: map[string]string{"known": "users"}}
			d.MaybeScanArgs(t, "role", &r.Role)
			d.MaybeScanArgs(t, "file", &r.File)
			d.MaybeScanArgs(t, "timing", &timing)
			d.MaybeScanArgs(t, "dialect", &dialect)
			r.Timing, r.Dialect = masking.Timing(timing), parser.Dialect(dialect)
			switch d.Cmd {
			case "permissions":
				return describeAccess(policy.Permissions(d.Input, r))
			case "mask":
				return describeRewrite(policy.Mask(d.Input, r), d.Input, d.HasArg("explain"))
			}
			return "unknown command " + d.Cmd
		})
	})
}

func describeRewrite(w *masking.Rewrite, input string, explain bool) string {
	var out strings.Builder
	switch {
	case w.Refused:
		out.WriteString("refused" + w.SQL + "\n")
	case w.SQL == input:
		out.WriteString("unchanged\n")
	case !explain:
		out.WriteString(w.SQL + "\n")
	default:
		for _, c := range w.Changes {
			fmt.Fprintln(&out, strings.Join(strings.Fields(fmt.Sprintf("%s %s %s %s (%s)", c.Kind, c.Output, c.Name, c.Method, c.Reason)), " "))
		}
	}
	for _, d := range w.Diagnostics {
		if d.Code != "unknown-table" && (d.Code != "unbound-variable" || d.Severity == "error") {
			fmt.Fprintf(&out, "%d:%d: %s: %s [%s]\n", d.Line, d.Column, d.Severity, d.Message, d.Code)
		}
	}
	return out.String()
}

func describeAccess(a *masking.Access) string {
	var out strings.Builder
	for _, table := range a.Tables {
		out.WriteString(table.Action + " " + table.Table)
		for _, c := range table.Columns {
			fmt.Fprintf(&out, " %s%v", c.Name, c.Uses)
		}
		for _, column := range slices.Sorted(maps.Keys(table.Rows)) {
			fmt.Fprintf(&out, " ROWS %s=%v", column, table.Rows[column])
		}
		out.WriteString("\n")
	}
	switch {
	case a.Verdict == nil && !a.Complete:
		out.WriteString("incomplete\n")
	case a.Verdict == nil:
	case a.Allowed:
		out.WriteString("allowed\n")
	default:
		out.WriteString("denied: " + strings.Join(a.Reasons, "; ") + "\n")
	}
	for _, d := range a.Diagnostics {
		if d.Code == "collation" {
			out.WriteString("warning: " + d.Message + "\n")
		}
	}
	return out.String()
}
