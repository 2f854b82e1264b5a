package unused

import (
	"os"
	"path/filepath"

	"github.com/bloodline-sql/bloodline/internal/base/textfile"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// eachPlan binds some of a project's files again, one at a time. It passes over one that has gone since the scan.
func eachPlan(g *graph.Graph, project *config.Project, names []string, visit func(*rel.Script)) error {
	if len(names) == 0 {
		return nil
	}
	links, err := load.StoredLinks(g)
	if err != nil {
		return err
	}
	batch := load.NewBatch(project.Config, nil, g, links, os.DirFS(project.Root))
	for _, name := range names {
		content, err := textfile.ReadFile(filepath.Join(project.Root, name))
		if err == nil {
			batch.Files = []load.File{{Name: name, Content: content}}
			visit(load.Plans(batch.Build(0)))
		}
	}
	return nil
}
