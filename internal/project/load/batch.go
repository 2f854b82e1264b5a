package load

import (
	"encoding/json"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/link"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/parser"
	"github.com/bloodline-sql/bloodline/plan"
)

// Batch is some files that are bound together in memory, as those of a command line are.
type Batch struct {
	Files []File
	// Tables are those that the files can see.
	Tables catalog.Source
	// SchemaDiagnostics are the errors in the files that only declare.
	SchemaDiagnostics []source.Diagnostic
	// ViewDepth is as in plan.Options, for Build.
	ViewDepth int

	config *config.Config
	// links say which file runs which, and contexts what that adds to the reading of each.
	links    Links
	contexts map[string]Context
	// repository has the files that they include.
	repository *Repository
	// start is what the schemas leave behind.
	start catalog.Connection
}

// File is one file of a batch. Its name is relative to the project root.
type File struct {
	Name    string
	Content []byte
	// script is nil until the file is first parsed.
	script *parser.Script
}

// NewBatch gathers files that see some tables, and are run by the stored links of a graph.
// What one of the files itself runs is taken from its text instead. The files that they include are under root.
func NewBatch(c *config.Config, files []File, tables catalog.Source, stored Links, root fs.FS) *Batch {
	b := &Batch{Files: files, Tables: tables, config: c, links: Links{}}
	b.repository = NearbyRepository(root, func(name string) ([]byte, error) {
		if i := slices.IndexFunc(files, func(f File) bool { return f.Name == name }); i >= 0 {
			return files[i].Content, nil
		}
		return ReadLimited(root, name)
	})
	maps.Copy(b.links, stored)
	for _, file := range files {
		delete(b.links, file.Name)
	}
	b.contexts = b.links.Contexts()
	return b
}

// Declare gives the tables that some files declare.
func Declare(c *config.Config, files []File) catalog.Source {
	return (&Batch{config: c}).declare(files, nil)
}

// StoredLinks reads the links that a scan has stored in a graph.
func StoredLinks(g *graph.Graph) (Links, error) {
	links := Links{}
	text := g.Meta(graph.MetaLinks)
	if text == "" {
		return links, nil
	}
	err := json.Unmarshal([]byte(text), &links)
	return links, err
}

// Link lets the files see the tables that the others declare, and the values that they pass.
func (b *Batch) Link() {
	b.linkRuns()
	if len(b.Files) > 1 { // a lone file sees its own tables as it goes
		b.Tables = b.declare(b.Files, b.Tables)
	}
}

// EachPlan gives visit the plan of each unlinked file, on all cores. It may be given a file again, and must not keep a plan.
// Files that declare no table, name no catalog and run no other cannot affect each other, so until
// one turns up that does, each tree is dropped as soon as it has been used.
func (b *Batch) EachPlan(visit func(i int, p *plan.Plan)) {
	var dependent atomic.Bool
	dependent.Store(len(b.Files) == 1)
	parallel.Each(len(b.Files), func(i int) {
		if dependent.Load() {
			return
		}
		if p := b.Build(i); len(Plans(p).Declared())+len(Plans(p).Sightings)+len(b.Files[i].script.Runs()) > 0 {
			dependent.Store(true)
		} else {
			visit(i, p)
			Recycle(b.Files[i].script, Plans(p))
			b.Files[i].script = nil
		}
	})
	if dependent.Load() {
		b.Link()
		parallel.Each(len(b.Files), func(i int) { visit(i, b.Build(i)) })
	}
}

// AddSchemas takes files that only declare as an engine takes its init script: their
// temporary views hold in the other files, and so does the database that they
// end in, if they agree on one.
func (b *Batch) AddSchemas(schemas []File) {
	if len(schemas) == 0 {
		return
	}
	b.Tables = b.declare(schemas, b.Tables)
	databases := map[string]bool{}
	b.start.Temporaries = catalog.Map{}
	for i := range schemas {
		declared := Plans(plan.Declare(b.Parse(&schemas[i]), PlanOptions(b.config, b.config.For(schemas[i].Name), b.Tables)))
		maps.Copy(b.start.Temporaries, declared.Connection.Temporaries)
		databases[declared.Connection.Database] = true
		if len(databases) == 1 {
			b.start.Database = declared.Connection.Database
		} else {
			b.start.Database = ""
		}
		for _, d := range declared.Diagnostics {
			if d.Fails() || d.Code == source.CodeUnreadable {
				b.SchemaDiagnostics = append(b.SchemaDiagnostics, d)
			}
		}
	}
}

func (b *Batch) declare(files []File, base catalog.Source) catalog.Source {
	return link.InMemory(len(files), base, func(i int, against catalog.Source) *rel.Script {
		return Plans(plan.Declare(b.Parse(&files[i]), b.options(files[i].Name, against)))
	})
}

// Parse reads a file, which need not be one of Files, once.
func (b *Batch) Parse(file *File) *parser.Script {
	if file.script == nil {
		file.script = b.parseIn(b.contexts[file.Name], file)
	}
	return file.script
}

func (b *Batch) parseIn(c Context, file *File) *parser.Script {
	c.Repository = b.repository
	return c.Parse(file.Name, file.Content, b.config.For(file.Name))
}

// Options gives the options for binding a file.
func (b *Batch) Options(name string) plan.Options { return b.options(name, b.Tables) }

func (b *Batch) options(name string, tables catalog.Source) plan.Options {
	settings := b.config.For(name)
	if database := b.start.Database; database != "" && settings.Database == "default" {
		declared := tables
		lookup := catalog.Func(func(name string) *catalog.Table {
			table := declared.Lookup(name)
			if bare, ok := strings.CutPrefix(name, database+"."); ok && table == nil {
				return declared.Lookup("default." + bare) // the USE may only have been the last of a dump's
			}
			return table
		})
		settings.Database, tables = database, catalog.Named{Source: lookup, Known: catalog.NamesOf(declared)}
	}
	if len(b.start.Temporaries) > 0 {
		tables = catalog.Connected{Source: tables, Temporaries: b.start.Temporaries}
	}
	return PlanOptions(b.config, settings, tables)
}

// Build binds one of the files. Different files may be bound at once.
func (b *Batch) Build(i int) *plan.Plan {
	opts := b.Options(b.Files[i].Name)
	opts.ViewDepth = b.ViewDepth
	return plan.Build(b.Parse(&b.Files[i]), opts)
}

// Plans binds all the files.
func (b *Batch) Plans() []*plan.Plan {
	plans := make([]*plan.Plan, len(b.Files))
	parallel.Each(len(plans), func(i int) { plans[i] = b.Build(i) })
	return plans
}

// linkRuns gives each file the values of the scripts on the command line that run it.
func (b *Batch) linkRuns() {
	parallel.Each(len(b.Files), func(i int) { b.Parse(&b.Files[i]) })
	runs, names := map[string][]parser.Run{}, make([]string, len(b.Files))
	for i, file := range b.Files {
		names[i] = file.Name
		if len(file.script.Runs()) > 0 {
			runs[file.Name] = file.script.Runs()
		}
	}
	if len(runs) == 0 {
		return
	}
	links, _ := Settle(runs, slices.Compact(slices.Sorted(slices.Values(names))), func(name string, c Context) *parser.Script {
		return b.parseIn(c, &b.Files[slices.Index(names, name)])
	})
	maps.Copy(b.links, links)
	b.contexts = b.links.Contexts()
	for i := range b.Files {
		if _, linked := b.contexts[names[i]]; linked {
			b.Files[i].script = nil
			b.Parse(&b.Files[i])
		}
	}
}
