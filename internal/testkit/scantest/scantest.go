// Package scantest makes small scanned projects for tests.
package scantest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/bloodline-sql/bloodline/lineage"
	"github.com/bloodline-sql/bloodline/lineage/scan"
)

// Write saves files, by their names from dir.
func Write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// Project is a scanned folder. Its graph is closed when the test ends.
type Project struct {
	Dir     string
	Graph   *lineage.Graph
	Summary *scan.Summary
}

// New saves files in a new folder and scans it.
func New(t testing.TB, files map[string]string) Project {
	t.Helper()
	dir := t.TempDir()
	Write(t, dir, files)
	return Scan(t, dir, filepath.Join(dir, ".bloodline", "graph.db"))
}

// Scan scans a folder into a graph, and opens that.
func Scan(t testing.TB, dir, graphPath string) Project {
	t.Helper()
	summary, err := scan.Run(t.Context(), scan.Options{Dir: dir, GraphPath: graphPath})
	if err != nil {
		t.Fatal(err)
	}
	g, err := lineage.Open(graphPath)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = g.Close() })
	return Project{dir, g, summary}
}
