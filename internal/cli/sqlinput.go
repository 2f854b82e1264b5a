package cli

import (
	"os"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// sqlInput is the files of a command line, with the tables that they can see.
type sqlInput struct {
	*load.Batch
	// project's Config has the flags applied.
	project *config.Project
}

// stdinName is the file name of SQL that was piped in.
const stdinName = "-"

// readSQL reads the named files. Their tables come from, strongest first: the
// files themselves and --schema, the project's graph, and the configured schemas.
func (a *app) readSQL(flags *sqlFlags, paths []string) (*sqlInput, error) {
	in, err := a.readUnlinked(flags, paths)
	if err == nil {
		in.Link()
	}
	return in, err
}

// readUnlinked is readSQL without the last step, in which the files come to see each other's tables.
func (a *app) readUnlinked(flags *sqlFlags, paths []string) (*sqlInput, error) {
	project, err := a.project()
	if err != nil {
		return nil, err
	}
	vars, err := flags.variables()
	if err != nil {
		return nil, err
	}
	project.Config = project.Config.With(flags.dialect.value, vars)
	files, err := a.readFiles(project, paths)
	if err != nil {
		return nil, err
	}
	schemas, err := a.readSchemas(project, flags.schemas)
	if err != nil {
		return nil, err
	}
	tables, err := a.projectTables(project)
	if err != nil {
		return nil, err
	}
	var links load.Links
	if a.opened != nil {
		links, err = load.StoredLinks(inner(a.opened))
		if err != nil {
			return nil, err
		}
	}
	batch := load.NewBatch(project.Config, files, tables, links, os.DirFS(project.Root))
	batch.AddSchemas(schemas)
	return &sqlInput{Batch: batch, project: project}, nil
}

// projectTables gives the tables of the project's graph, and behind them those of its configured schemas.
func (a *app) projectTables(project *config.Project) (catalog.Source, error) {
	var paths []string
	for _, pattern := range project.Config.Schemas {
		matches, err := project.Glob(pattern)
		if err != nil {
			return nil, err
		}
		paths = append(paths, matches...)
	}
	schemas, err := a.readSchemas(project, paths)
	if err != nil {
		return nil, err
	}
	configured := sync.OnceValue(func() catalog.Source { return load.Declare(project.Config, schemas) })
	scanned, err := a.optionalGraph(project)
	if err != nil {
		return nil, err
	}
	lookup := catalog.Func(func(name string) *catalog.Table {
		if scanned != nil {
			if table := inner(scanned).Lookup(name); table != nil {
				return table
			}
		}
		return configured().Lookup(name)
	})
	if scanned != nil {
		return catalog.Named{Source: lookup, Known: inner(scanned).Names()}, nil
	}
	return catalog.Named{Source: lookup, Known: catalog.NamesOf(configured())}, nil
}
