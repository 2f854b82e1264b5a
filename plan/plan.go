// Package plan binds parsed SQL to logical plans, in which every name is resolved.
package plan

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/parser"
	"github.com/bloodline-sql/bloodline/plan/internal/binder"
	"github.com/bloodline-sql/bloodline/plan/internal/explain"
)

// Options say what a script is bound against. The zero value knows no tables.
type Options struct {
	Catalog *Catalog
	// Database is the current database at the start; "" is "default".
	Database string
	// DefaultCatalog is the catalog of names that give none, or "" if that is not known.
	DefaultCatalog string
	// Functions describes the user's own functions, by name.
	Functions map[string]Function
	// Migration says that the script is one step of an ordered series, and so may
	// redefine a table of the catalog without a warning.
	Migration bool
	// ViewDepth, if it is not 0, is how many views a view's definition is followed through. The next one is then taken for a table.
	ViewDepth int
}

// Function says how a function treats its arguments, which are counted from 1.
type Function struct {
	// Conditions are only tested, as IF's first argument is. Ignore give no lineage at all.
	Conditions, Ignore []int
	// Aggregate says that it works across the rows of a group.
	Aggregate bool
}

// Plan holds the logical plans of one script's statements. It is safe for concurrent use.
type Plan rel.Handle

// Build binds every statement of a script. It never fails: a statement that
// cannot be bound gets a diagnostic, and a table without DDL gets a warning and
// takes its columns from how it is used.
func Build(script *parser.Script, opts Options) *Plan { return bind(script, opts, false) }

// Declare is Build for a script that is wanted only for its tables and views:
// it skips the statements that declare nothing.
func Declare(script *parser.Script, opts Options) *Plan { return bind(script, opts, true) }

func bind(script *parser.Script, opts Options, declareOnly bool) *Plan {
	var rules function.Rules
	if len(opts.Functions) > 0 {
		rules = make(function.Rules, len(opts.Functions))
		for name, f := range opts.Functions {
			rules[strings.ToLower(name)] = new(function.Rule(f))
		}
	}
	p := Plan(rel.Wrap(binder.Bind(ast.Open(ast.Handle(*script)), binder.Options{
		Catalog: opts.Catalog.source(), Database: strings.ToLower(opts.Database), Functions: rules,
		DefaultCatalog: strings.ToLower(opts.DefaultCatalog), DeclareOnly: declareOnly, Migration: opts.Migration, ViewDepth: opts.ViewDepth,
	})))
	return &p
}

func (p *Plan) script() *rel.Script { return rel.Open(rel.Handle(*p)) }

// Diagnostics returns the parser's remarks and the binder's, in order of place.
func (p *Plan) Diagnostics() []parser.Diagnostic {
	return append([]parser.Diagnostic{}, p.script().Diagnostics...)
}

// Explain draws each plan as a tree. The text is for people, and may change.
func Explain(p *Plan) string {
	var out strings.Builder
	for i, tree := range explain.Script(p.script()) {
		if i > 0 {
			out.WriteByte('\n')
		}
		tree.Draw(&out)
	}
	return out.String()
}

func (c *Catalog) source() catalog.Source {
	if c == nil {
		return nil
	}
	return catalog.Open(catalog.Handle(*c))
}
