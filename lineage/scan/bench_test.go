package scan_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/testkit/scantest"
	"github.com/bloodline-sql/bloodline/lineage"
	"github.com/bloodline-sql/bloodline/lineage/scan"
)

// BenchmarkStore measures the graph of 1,000 small jobs: writing it, keeping it up to date and reading it.
func BenchmarkStore(b *testing.B) {
	files := map[string]string{"t0.sql": "CREATE TABLE t0 (id BIGINT, a STRING, b STRING)"}
	for i := 1; i <= 1000; i++ {
		files[fmt.Sprintf("t%d.sql", i)] = fmt.Sprintf(`CREATE TABLE t%d (id BIGINT, a STRING, b STRING);
			INSERT INTO t%[1]d SELECT x.id, concat(x.a, y.b), x.b FROM t%d x JOIN t%d y ON x.id = y.id`, i, i/2, i/3)
	}
	p := scantest.New(b, files)
	run := func(b *testing.B, graphPath string) {
		if _, err := scan.Run(b.Context(), scan.Options{Dir: p.Dir, GraphPath: graphPath}); err != nil {
			b.Fatal(err)
		}
	}
	b.Run("cold", func(b *testing.B) {
		for b.Loop() {
			run(b, filepath.Join(b.TempDir(), "graph.db"))
		}
	})
	b.Run("unchanged", func(b *testing.B) {
		for b.Loop() {
			run(b, "")
		}
	})
	b.Run("open and trace", func(b *testing.B) {
		for b.Loop() {
			g, err := lineage.Open(filepath.Join(p.Dir, ".bloodline", "graph.db"))
			if err != nil {
				b.Fatal(err)
			}
			if _, err := g.Trace("default.t1000.a", lineage.TraceOptions{}); err != nil || g.Close() != nil {
				b.Fatal(err)
			}
		}
	})
}
