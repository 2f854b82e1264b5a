// Package masking finds the privileges that SQL needs, and rewrites SQL so that
// a role cannot see protected values. Both fail closed: what cannot be fully
// analysed is denied or refused.
//
// Load a Policy once, and call it from any number of goroutines.
package masking

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/governance/tagging"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/lineage"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
	"github.com/bloodline-sql/bloodline/masking/internal/screen"
	"github.com/bloodline-sql/bloodline/parser"
	"github.com/bloodline-sql/bloodline/plan"
)

// Options say where a project is.
type Options struct {
	// Dir is the project root; "" is the current folder.
	Dir string
	// ConfigPath replaces its bloodline.yaml, and GraphPath its .bloodline/graph.db.
	ConfigPath, GraphPath string
}

// Policy is a project's masks and roles, as they stood when it was loaded. It is safe for concurrent use.
type Policy struct {
	config *config.Config
	// graph is nil if there is none.
	graph *graph.Graph
	set   *policy.Set
	// stale says why the graph is older than its sources, or is "".
	stale    string
	warnings []parser.Diagnostic
	// gaps are the statements that may carry a tag to a table which cannot be named.
	gaps []anyTableWrite
	// copies is worked out when the first rewrite needs it.
	copies func() (*policy.Copies, error)
}

// Load reads a project's masks and roles, and spreads its tags through g, which
// must stay open while the Policy is used. g may be nil, and a mask that names a
// tag then makes every rewrite for its roles a refusal. So does a graph that is
// older than the project's files at this moment: load again after each scan.
func Load(g *lineage.Graph, opts Options) (*Policy, error) {
	files := os.DirFS(cmp.Or(opts.Dir, "."))
	c, err := config.Load(opts.Dir, opts.ConfigPath)
	if err != nil {
		return nil, err
	}
	p := &Policy{config: c}
	var tags *tagging.Result
	if g != nil {
		p.graph = graph.Open(graph.Handle(*g))
		p.stale, err = p.staleness(opts)
		if err != nil {
			return nil, err
		}
		if namesTags(c) {
			tags, err = tagging.OnDemand(p.graph, c, files)
			if err != nil {
				return nil, err
			}
		}
	}
	p.set, err = policy.New(c, p.graph, tags)
	if err != nil {
		return nil, err
	}
	p.copies = sync.OnceValues(func() (*policy.Copies, error) { return p.set.FindCopies(p.graph) })
	p.warnings, p.gaps = p.unmatchedMasks(), p.findGaps()
	return p, p.graphErr()
}

func namesTags(c *config.Config) bool {
	for _, role := range c.Roles {
		if len(role.DeniedTags) > 0 {
			return true
		}
	}
	return slices.ContainsFunc(c.Masks, func(m config.Mask) bool { return m.Tag != "" })
}

// Roles lists, sorted, the roles that the configuration declares or that a mask excepts.
func (p *Policy) Roles() []string { return p.set.Roles() }

// Warnings are about masks and tags that match nothing, and so may be misspelt.
func (p *Policy) Warnings() []parser.Diagnostic { return append([]parser.Diagnostic{}, p.warnings...) }

func (p *Policy) graphErr() error {
	if p.graph == nil {
		return nil
	}
	return p.graph.Err()
}

// Request says whose SQL it is and how to read it. What is left empty comes from the configuration.
type Request struct {
	// Role is "" for none: Permissions then checks nothing, and Mask applies every mask and no row filter.
	Role string
	// Timing and Strict are for Mask. Strict turns its warnings about raw values, and about masks that match nothing, into a refusal.
	Timing Timing
	Strict bool
	// File names the SQL in diagnostics, and picks the configuration's overrides; "" is "-".
	File    string
	Dialect parser.Dialect
	// Database is the current database of the connection that will run the SQL.
	Database string
	Vars     map[string]string
	// Catalog, if it is not nil, gives the tables in place of the graph.
	Catalog *plan.Catalog
}

// The codes of diagnostics about the request as a whole.
const (
	codeUnknownRole   = "unknown-role"
	codeStaleGraph    = "stale-graph"
	codeNoGraph       = "no-graph"
	codeGap           = "gap"
	codeUnmatchedMask = "unmatched-mask"
	codeUnmatchedTag  = "unmatched-tag"
	codeCollation     = "collation"
	codeRequest       = "bad-request"
)

func (r Request) file() string { return cmp.Or(r.File, "-") }

// remark makes a diagnostic that is about no one place.
func (r Request) remark(severity parser.Severity, code, message, help string) parser.Diagnostic {
	return parser.Diagnostic{File: r.file(), Line: 1, Column: 1, Severity: severity, Code: code, Message: message, Help: help}
}

// admit finds the request's role, or says what is wrong with the request.
func (p *Policy) admit(r Request) (*policy.Role, []parser.Diagnostic) {
	if r.Dialect != "" && dialect.Find(ast.Dialect(r.Dialect)) == nil {
		return nil, []parser.Diagnostic{r.remark(source.Error, codeRequest, fmt.Sprintf("there is no dialect %q; choose %s", r.Dialect, dialect.Choices()), "")}
	}
	role, err := p.set.Role(r.Role)
	if err != nil {
		return nil, []parser.Diagnostic{r.remark(source.Error, codeUnknownRole, err.Error(), "")}
	}
	return role, nil
}

func (p *Policy) tables(r Request) catalog.Source {
	switch {
	case r.Catalog != nil:
		return policy.WithInheritedCollations(catalog.Open(catalog.Handle(*r.Catalog)))
	case p.graph != nil:
		return policy.WithInheritedCollations(p.graph)
	}
	return catalog.Map{}
}

// binder gives a function that parses and binds text as the request says, against some tables.
// recycle hands on the memory of all that it has bound, of which only strings may be used afterwards.
func (p *Policy) binder(r Request, tables catalog.Source) (bind screen.Binder, recycle func()) {
	settings := p.config.With(string(r.Dialect), r.Vars).For(r.file())
	settings.Database = cmp.Or(r.Database, settings.Database)
	reading, binding := settings.ParserOptions(), load.PlanOptions(p.config, settings, tables)
	bound := map[*parser.Script]*rel.Script{}
	recycle = func() {
		for parsed, script := range bound {
			load.Recycle(parsed, script)
		}
	}
	bind = func(sql, database string) *rel.Script {
		options := binding
		options.Database = cmp.Or(database, options.Database)
		parsed := parser.Parse(r.file(), []byte(sql), reading)
		script := load.Plans(plan.Build(parsed, options))
		bound[parsed] = script
		for _, st := range script.Statements {
			if st.Returning != nil && st.Gap == nil { // the role sees it as it does a query's result
				st.Writes = append(st.Writes, st.Returning)
			}
		}
		return script
	}
	return bind, recycle
}

// guarded runs work, and gives a diagnostic if it panics or the graph could not be read.
func (p *Policy) guarded(r Request, work func()) (faults []parser.Diagnostic) {
	defer func() {
		if cause := recover(); cause != nil {
			faults = append(faults, r.remark(source.Error, source.CodeInternal, fmt.Sprintf("internal error: %v", cause), source.HelpInternal))
		}
	}()
	work()
	if err := p.graphErr(); err != nil {
		faults = append(faults, r.remark(source.Error, codeNoGraph, "the graph cannot be read: "+err.Error(), ""))
	}
	return faults
}
