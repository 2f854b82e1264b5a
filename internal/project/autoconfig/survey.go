// Package autoconfig looks at a repository that has no configuration, and proposes one.
package autoconfig

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/project/discover"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/parser"
)

// Findings are what a repository shows of how it is to be read.
type Findings struct {
	// Files counts those that hold SQL.
	Files   int    `json:"files"`
	Dialect string `json:"dialect"`
	// Overrides are for the files that Dialect would misread.
	Overrides []Override `json:"overrides"`
	// Vars have no value but, at best, an example's. The most used comes first.
	Vars      []Variable `json:"vars"`
	Schemas   []string   `json:"schemas"`
	QueryLogs []string   `json:"query_logs"`
}

// Override gives some files a dialect.
type Override struct {
	Files   []string `json:"files"`
	Dialect string   `json:"dialect"`
}

// Variable is one that lacks a value.
type Variable struct {
	Name string `json:"name"`
	// Files counts those that use it, and File and Line are its first use.
	Files   int    `json:"files"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Example string `json:"example,omitempty"`
	// RunDate is a pattern, if the name suggests that it is the run date.
	RunDate string `json:"run_date,omitempty"`
}

// sample is what one file shows of its dialect, its variables and the files that it runs.
type sample struct {
	name       string
	statements int
	runs       []parser.Run
	vars       []Variable
	vote
}

// Look goes through the repository at root.
func Look(root string) (*Findings, error) {
	fsys := os.DirFS(root)
	var exports, others []string
	files, err := discover.Files(discover.Options{FS: fsys, Root: root, Other: func(name string) {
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
	samples = slices.DeleteFunc(samples, func(s sample) bool { return s.statements == 0 })
	found := &Findings{Files: len(samples), Vars: variables(samples), Schemas: []string{}, QueryLogs: []string{}}
	found.Dialect, found.Overrides = dialects(samples)
	for _, name := range exports {
		found.addExport(fsys, name)
	}
	return found, nil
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
	for _, use := range tree.Unbound {
		s.vars = append(s.vars, Variable{Name: strings.Clone(use.Name), File: name, Line: tree.File.Line(use.Start), Example: strings.Clone(use.Example)})
	}
	return s
}

var (
	// settable leaves out the likes of $1 and of an expression, which mean something else in each file.
	settable = regexp.MustCompile(`^[A-Za-z_][\w.]*$`)
	dateName = regexp.MustCompile(`(?i)^(?:(?:do|biz|etl|run|data|log|stat|batch|exec|execution|load|process|cur|current|tx|p|v)_?)?(?:date|dt|ds|day)$`)
	// exportName picks the CSV and JSON files that are worth opening, among any amount of data.
	exportName = regexp.MustCompile(`(?i)column|schema|catalog|metastore|tables|quer|audit|history|sql`)
)

func variables(samples []sample) []Variable {
	byName := map[string]Variable{}
	for _, s := range samples {
		for _, use := range s.vars {
			v, seen := byName[use.Name]
			if !seen {
				v = use
			}
			v.Files, v.Example = v.Files+1, cmp.Or(v.Example, use.Example)
			if settable.MatchString(v.Name) {
				byName[v.Name] = v
			}
		}
	}
	list := slices.AppendSeq([]Variable{}, maps.Values(byName))
	slices.SortFunc(list, func(a, b Variable) int { return cmp.Or(b.Files-a.Files, cmp.Compare(a.Name, b.Name)) })
	for i, v := range list {
		list[i].RunDate = runDate(v, byName)
	}
	return list
}

func runDate(v Variable, all map[string]Variable) string {
	if _, split := all["year"]; split {
		if pattern := datefmt.OfUnit(v.Name); pattern != "" && v.Name != "hour" {
			return pattern
		}
	}
	switch {
	case !dateName.MatchString(v.Name):
		return ""
	case len(v.Example) == len(datefmt.Plain):
		return datefmt.Plain
	}
	return datefmt.Dashed
}

// addExport lists a file if it turns out to be a catalog or a query log.
func (f *Findings) addExport(fsys fs.FS, name string) {
	tree := load.Tree(load.Parse(name, read(fsys, name), config.Settings{}))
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
