// Package autoconfig looks at a repository that has no configuration, and proposes one.
package autoconfig

import (
	"errors"
	"io/fs"
	"os"
	"regexp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/base/textfile"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/project/discover"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser"
)

// Findings are what a repository shows of how it is to be read.
type Findings struct {
	// Files counts those that hold SQL.
	Files   int    `json:"files"`
	Dialect string `json:"dialect"`
	// Overrides are for the files that Dialect would misread.
	Overrides []Override `json:"overrides"`
	// Proposed are the databases and values of single files, which hold only once they are accepted.
	Proposed []Override `json:"proposed"`
	// Vars have no value but, at best, an example's. The most used comes first.
	Vars      []Variable `json:"vars"`
	Schemas   []string   `json:"schemas"`
	QueryLogs []string   `json:"query_logs"`

	// copies has the globs of the files that look like old copies of others.
	copies []string
}

// Override gives some files a dialect, a database or variables.
type Override struct {
	Files    []string          `json:"files"`
	Dialect  string            `json:"dialect,omitempty"`
	Database string            `json:"database,omitempty"`
	Vars     map[string]string `json:"vars,omitempty"`
	// RunDates gives the pattern of each variable that these files write another way than the rest.
	RunDates map[string]string `json:"run_dates,omitempty"`
	Reason   string            `json:"reason,omitempty"`
}

// sample is what one file shows of its dialect, its variables and the files that it runs.
type sample struct {
	name       string
	statements int
	runs       []parser.Run
	vars       []use
	// computed names the variables that it works out for itself.
	computed []string
	tables
	vote
}

// Look goes through the repository at root, but for the files that some globs exclude.
func Look(root string, exclude ...string) (*Findings, error) {
	fsys := os.DirFS(root)
	var exports, others []string
	files, err := discover.Files(discover.Options{FS: fsys, Root: root, Exclude: exclude, Part: func(name string) { others = append(others, name) }, Other: func(name string) {
		others = append(others, name)
		if load.HandlesExport(name) && exportName.MatchString(name) {
			exports = append(exports, name)
		}
	}})
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(f discover.File) bool { return errors.Is(f.Err, ast.ErrNotFollowed) })
	samples, names := make([]sample, len(files)), make([]string, len(files))
	for i, f := range files {
		names[i] = f.Name
	}
	repository := load.NewRepository(slices.Concat(names, others), func(name string) ([]byte, error) { return load.ReadLimited(fsys, name) })
	parallel.Each(len(files), func(i int) { samples[i] = look(fsys, names[i], load.Context{Repository: repository}) })
	runs := map[string][]parser.Run{}
	for _, s := range samples {
		if len(s.runs) > 0 {
			runs[s.name] = s.runs
		}
	}
	links, _ := load.Settle(runs, names, func(name string, c load.Context) *parser.Script {
		c.Repository = repository
		return c.Parse(name, read(fsys, name), config.Settings{})
	})
	contexts := links.Contexts()
	parallel.Each(len(files), func(i int) {
		if context, ok := contexts[names[i]]; ok {
			context.Repository = repository
			samples[i] = look(fsys, names[i], context)
		}
	})
	passed := passedDates(samples)
	samples = slices.DeleteFunc(samples, func(s sample) bool { return s.statements == 0 })
	found := &Findings{Files: len(samples), Vars: variables(samples, passed), Schemas: []string{}, QueryLogs: []string{}}
	found.Dialect, found.Overrides = dialects(samples, func(name string, in ast.Dialect) *ast.Script {
		context := contexts[name]
		context.Repository = repository
		return load.Tree(context.Parse(name, read(fsys, name), config.Settings{Dialect: string(in)}))
	})
	found.copies = copyGlobs(samples)
	byFile := valuesByFile(samples, found.Vars)
	found.Proposed = append(databases(samples), confineRunDates(samples, found.Vars)...)
	found.Proposed = slices.Concat(found.Proposed, confineDatabases(samples, found.Vars), byFile)
	for _, name := range exports {
		found.addExport(fsys, name)
	}
	return found, nil
}

func copyGlobs(samples []sample) (globs []string) {
	for _, s := range samples {
		if suffix := textfile.CopySuffix(s.name); suffix != "" {
			globs = append(globs, "**/*"+suffix)
		}
	}
	slices.Sort(globs)
	return slices.Compact(globs)
}

// read gives nothing for a file that cannot be read; a scan will say why.
func read(fsys fs.FS, name string) []byte {
	content, _ := load.ReadLimited(fsys, name)
	return content
}

func look(fsys fs.FS, name string, context load.Context) sample {
	content := read(fsys, name)
	script := context.Parse(name, content, config.Settings{})
	tree := load.Tree(script)
	s := sample{name: name, statements: script.Statements(), runs: script.Runs()}
	if s.statements > 0 && parser.Handles(name) {
		s.vote = voteOf(tree, func(dialect ast.Dialect) *ast.Script {
			return load.Tree(context.Parse(name, content, config.Settings{Dialect: string(dialect)}))
		})
	}
	s.vars, s.tables = usesIn(tree), tablesIn(tree)
	s.computed = computedIn(tree.File.Text)
	return s
}

// exportName picks the CSV and JSON files that are worth opening, among any amount of data.
var exportName = regexp.MustCompile(`(?i)column|schema|catalog|metastore|tables(?:[^a-z]|$)|quer|audit|history|sql`)

var transferJob = regexp.MustCompile(`"(?:reader|writer|source|sink)"\s*:\s*[{\[]`)

// addExport lists a file if it turns out to be a catalog or a query log.
func (f *Findings) addExport(fsys fs.FS, name string) {
	content := read(fsys, name)
	if parser.Concerns(name, content) && transferJob.Match(content) { // a scan finds that by itself
		return
	}
	tree := load.Tree(load.Parse(name, content, config.Settings{}))
	for _, unit := range tree.Units {
		for _, statement := range unit.Statements {
			if table, ok := statement.(*ast.CreateTable); ok && table.Exported {
				f.Schemas = append(f.Schemas, name)
				return
			}
			if _, failed := statement.(*ast.Failed); !failed && len(statement.Mentions()) > 0 {
				f.QueryLogs = append(f.QueryLogs, name)
				return
			}
		}
	}
}
