//go:build engines

package export_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/export"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/testkit/scantest"
)

// Graphviz must accept awkward names without a warning, and draw them as they are.
func TestEngineGraphvizDrawsAwkwardNames(t *testing.T) {
	names := []string{`say "hi"`, `ends in \`, `a\nb\l`, "<script>alert(1)</script>", "a&amp;b", "x]]>y", "{a|b}", "a -> b; c", "n:se", "graph", "订单 金额", "it's", "#1"}
	var sql strings.Builder
	for _, name := range names {
		fmt.Fprintf(&sql, "CREATE TABLE db.`%[1]s` AS SELECT v AS `%[1]s` FROM db.source WHERE k > 1;\n", name)
	}
	project := scantest.New(t, map[string]string{"job.sql": sql.String()})
	for level, edges := range map[export.Level]int{export.Tables: len(names), export.Columns: 2 * len(names)} {
		var text, warnings bytes.Buffer
		out := bufio.NewWriter(&text)
		e := export.Exporter{Graph: graph.Open(graph.Handle(*project.Graph)), Level: level}
		if err := e.DOT(out); err != nil || out.Flush() != nil {
			t.Fatal(err)
		}
		dot := exec.Command("dot", "-Tjson")
		dot.Stdin, dot.Stderr = bytes.NewReader(text.Bytes()), &warnings
		layout, err := dot.Output()
		if err != nil || warnings.Len() > 0 {
			t.Fatalf("%s: dot: %v\n%s\n%s", level, err, &warnings, &text)
		}
		var drawing struct {
			Objects []struct {
				Label []struct{ Text string } `json:"_ldraw_"`
			}
			Edges []struct{}
		}
		if err := json.Unmarshal(layout, &drawing); err != nil {
			t.Fatal(err)
		}
		drawn := map[string]bool{}
		for _, node := range drawing.Objects {
			for _, part := range node.Label {
				drawn[part.Text] = true
			}
		}
		for _, name := range names {
			if !drawn["db."+name] || level == export.Columns && !drawn[name] {
				t.Errorf("%s: %q is not among %v", level, name, drawn)
			}
		}
		if len(drawing.Objects) != len(names)+1 || len(drawing.Edges) != edges {
			t.Errorf("%s: %d nodes and %d edges, want %d and %d", level, len(drawing.Objects), len(drawing.Edges), len(names)+1, edges)
		}
	}
}
