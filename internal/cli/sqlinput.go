package cli

import (
	"maps"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/link"
	"github.com/bloodline-sql/bloodline/parser"
	"github.com/bloodline-sql/bloodline/plan"
)

// sqlInput is the files of a command line, with the tables that they can see.
type sqlInput struct {
	// project's Config has the flags applied.
	project *config.Project
	files   []sqlFile
	tables  catalog.Source
	// links say which file runs which, and contexts what that adds to the reading of each.
	links    load.Links
	contexts map[string]load.Context
	// start is what the --schema files leave behind.
	start catalog.Connection
	// schemaDiagnostics are the errors in the files that only declare.
	schemaDiagnostics []source.Diagnostic
}

// sqlFile is one file of SQL. Its name is relative to the project root.
type sqlFile struct {
	name    string
	content []byte
	// script is nil until the file is first parsed.
	script *parser.Script
}

// stdinName is the file name of SQL that was piped in.
const stdinName = "-"

// readSQL reads the named files. Their tables come from, strongest first: the
// files themselves and --schema, the project's graph, and the configured schemas.
func (a *app) readSQL(flags *sqlFlags, paths []string) (*sqlInput, error) {
	in, err := a.readUnlinked(flags, paths)
	if err == nil {
		in.linkFiles()
	}
	return in, err
}

// readUnlinked is readSQL, short of letting the files see each other.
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
	in := &sqlInput{project: project}
	in.files, err = a.readFiles(project, paths)
	if err != nil {
		return nil, err
	}
	schemas, err := a.readSchemas(project, flags.schemas)
	if err != nil {
		return nil, err
	}
	in.tables, err = a.projectTables(in)
	if err != nil {
		return nil, err
	}
	if err := a.readStoredRuns(in); err != nil {
		return nil, err
	}
	if len(schemas) > 0 {
		in.tables = in.link(schemas, in.tables)
		in.runSchemas(schemas)
	}
	return in, nil
}

func (in *sqlInput) linkFiles() {
	in.linkRuns()
	if len(in.files) > 1 { // a lone file sees its own tables as it goes
		in.tables = in.link(in.files, in.tables)
	}
}

// eachPlan gives visit the plan of each unlinked file, on all cores. It may be given a file again, and must not keep a plan.
// Files that declare no table and run no other cannot affect each other, so until
// one turns up that does, each tree is dropped as soon as it has been used.
func (in *sqlInput) eachPlan(visit func(i int, p *plan.Plan)) {
	var entangled atomic.Bool
	entangled.Store(len(in.files) == 1)
	parallel.Each(len(in.files), func(i int) {
		if entangled.Load() {
			return
		}
		if p := in.build(i); len(load.Plans(p).Declarations)+len(in.files[i].script.Runs()) > 0 {
			entangled.Store(true)
		} else {
			visit(i, p)
			load.Recycle(in.files[i].script, load.Plans(p))
			in.files[i].script = nil
		}
	})
	if entangled.Load() {
		in.linkFiles()
		parallel.Each(len(in.files), func(i int) { visit(i, in.build(i)) })
	}
}

// runSchemas takes the --schema files as an engine takes its init script: their
// temporary views hold in the other files, and so does the database that they
// end in, if they agree on one.
func (in *sqlInput) runSchemas(schemas []sqlFile) {
	databases := map[string]bool{}
	in.start.Temporaries = catalog.Map{}
	for i := range schemas {
		declared := load.Plans(plan.Declare(in.parse(&schemas[i]), load.PlanOptions(in.project.Config, in.project.Config.For(schemas[i].name), in.tables)))
		maps.Copy(in.start.Temporaries, declared.Connection.Temporaries)
		databases[declared.Connection.Database] = true
		if len(databases) == 1 {
			in.start.Database = declared.Connection.Database
		} else {
			in.start.Database = ""
		}
		for _, d := range declared.Diagnostics {
			if d.Fails() || d.Code == source.CodeUnreadable {
				in.schemaDiagnostics = append(in.schemaDiagnostics, d)
			}
		}
	}
}

// projectTables gives the tables of the project's graph, and behind them those of its configured schemas.
func (a *app) projectTables(in *sqlInput) (catalog.Source, error) {
	var paths []string
	for _, pattern := range in.project.Config.Schemas {
		matches, err := in.project.Glob(pattern)
		if err != nil {
			return nil, err
		}
		paths = append(paths, matches...)
	}
	schemas, err := a.readSchemas(in.project, paths)
	if err != nil {
		return nil, err
	}
	configured := sync.OnceValue(func() catalog.Source { return (&sqlInput{project: in.project}).link(schemas, nil) })
	scanned, err := a.optionalGraph(in.project)
	if err != nil {
		return nil, err
	}
	return catalog.Func(func(name string) *catalog.Table {
		if scanned != nil {
			if table := inner(scanned).Lookup(name); table != nil {
				return table
			}
		}
		return configured().Lookup(name)
	}), nil
}

func (in *sqlInput) link(files []sqlFile, base catalog.Source) catalog.Source {
	return link.InMemory(len(files), base, func(i int, against catalog.Source) []catalog.Declaration {
		return load.Plans(plan.Declare(in.parse(&files[i]), in.options(files[i].name, against))).Declarations
	})
}

func (in *sqlInput) parse(file *sqlFile) *parser.Script {
	if file.script == nil {
		file.script = in.contexts[file.name].Parse(file.name, file.content, in.project.Config.For(file.name))
	}
	return file.script
}

func (in *sqlInput) options(name string, tables catalog.Source) plan.Options {
	settings := in.project.Config.For(name)
	if database := in.start.Database; database != "" && settings.Database == "default" {
		declared := tables
		settings.Database, tables = database, catalog.Func(func(name string) *catalog.Table {
			table := declared.Lookup(name)
			if bare, ok := strings.CutPrefix(name, database+"."); ok && table == nil {
				return declared.Lookup("default." + bare) // the USE may only have been the last of a dump's
			}
			return table
		})
	}
	if len(in.start.Temporaries) > 0 {
		tables = catalog.Connected{Source: tables, Temporaries: in.start.Temporaries}
	}
	return load.PlanOptions(in.project.Config, settings, tables)
}

// build binds one of the files. Different files may be bound at once.
func (in *sqlInput) build(i int) *plan.Plan {
	return plan.Build(in.parse(&in.files[i]), in.options(in.files[i].name, in.tables))
}

// plans binds all the files.
func (in *sqlInput) plans() []*plan.Plan {
	plans := make([]*plan.Plan, len(in.files))
	parallel.Each(len(plans), func(i int) { plans[i] = in.build(i) })
	return plans
}
