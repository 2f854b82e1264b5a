// Package load is the one way from a file to a plan: it picks the reader by the
// file's name, and turns the configuration into that reader's options.
package load

import (
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/iqlbridge"
	"github.com/bloodline-sql/bloodline/parser"
	"github.com/bloodline-sql/bloodline/plan"
)

// Handles reports whether a scan should read a file of this name.
func Handles(name string) bool { return parser.Handles(name) || iqlbridge.Handles(name) }

// HandlesExport reports whether a file of this name may be a catalog or a query log.
func HandlesExport(name string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".json", ".jsonl", ".ndjson"}, strings.ToLower(path.Ext(name)))
}

// Parse reads a file of any kind, by itself.
func Parse(name string, content []byte, settings config.Settings) *parser.Script {
	return Context{}.Parse(name, content, settings)
}

// PlanOptions gives the options for binding a file against tables, which may be nil.
func PlanOptions(c *config.Config, settings config.Settings, tables catalog.Source) plan.Options {
	opts := plan.Options{Database: settings.Database, DefaultCatalog: c.DefaultCatalog}
	if tables != nil {
		handle := plan.Catalog(catalog.Wrap(tables))
		opts.Catalog = &handle
	}
	if len(c.Functions) > 0 {
		opts.Functions = make(map[string]plan.Function, len(c.Functions))
		for name, f := range c.Functions {
			opts.Functions[name] = plan.Function(f)
		}
	}
	return opts
}

// Tree opens a parsed script.
func Tree(script *parser.Script) *ast.Script { return ast.Open(ast.Handle(*script)) }

// Plans opens a bound script.
func Plans(p *plan.Plan) *rel.Script { return rel.Open(rel.Handle(*p)) }

// Recycle hands on the memory of a script and its plans, which saves a pass over many files
// half of what it would allocate. Only strings that came from them may be used afterwards.
func Recycle(script *parser.Script, plans *rel.Script) {
	plans.Recycle()
	if Tree(script).Recycle != nil {
		Tree(script).Recycle()
	}
}
