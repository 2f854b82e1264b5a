package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/lineage"
	"github.com/bloodline-sql/bloodline/lineage/scan"
)

// project opens the project that holds the current folder.
func (a *app) project() (*config.Project, error) {
	root, err := config.FindRoot(".")
	if err != nil {
		return nil, err
	}
	return config.Open(root, a.configPath, a.dbPath)
}

// projectGraph opens the project and its graph, which Main closes.
func (a *app) projectGraph() (*config.Project, *lineage.Graph, error) {
	project, err := a.project()
	if err != nil {
		return nil, nil, err
	}
	g, err := a.optionalGraph(project)
	if err == nil && g == nil {
		err = lineage.ErrNoGraph
	}
	return project, g, err
}

// optionalGraph opens the project's graph, or returns nil if there has been no scan.
func (a *app) optionalGraph(project *config.Project) (g *lineage.Graph, err error) {
	if a.opened == nil {
		allowMemoryForGraph(project.GraphPath)
		a.opened, err = lineage.Open(project.GraphPath)
		if errors.Is(err, lineage.ErrNoGraph) {
			return nil, nil
		}
		if err == nil && stderrIsTerminal() {
			go a.progress.follow(time.Tick(time.Second), inner(a.opened).RecordsRead)
		}
	}
	return a.opened, err
}

// closeGraph reports any failure that reading the graph has met.
func (a *app) closeGraph() error {
	if a.opened == nil {
		return nil
	}
	return errors.Join(inner(a.opened).Err(), a.opened.Close())
}

func inner(g *lineage.Graph) *graph.Graph { return graph.Open(graph.Handle(*g)) }

// noteStale warns if the graph is older than its sources, before advice that people act on.
func (a *app) noteStale(project *config.Project) {
	reason, err := scan.Stale(scan.Options{Dir: project.Root, ConfigPath: project.ConfigPath, GraphPath: project.GraphPath})
	if err == nil && reason != "" {
		a.warnStale(reason)
	}
}

func (a *app) warnStale(reason string) {
	fmt.Fprintf(a.stderr, "warning: the graph is out of date (%s); run 'bloodline scan'\n", report.Plain(reason))
}
