package dbt

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/host/dbt/macro"
)

// hooks renders those of every layer of a node's settings. The ones in config() are taken as they now are, when this has its name.
func (c *context) hooks(keys ...string) (statements []macro.Output) {
	n := c.node
	for _, key := range keys {
		list := slices.Concat(folderSettings(n.pkg.config, n), n.declared, c.configured).all(key)
		if n.pkg != c.root {
			list = append(list, folderSettings(c.root.config, n).all(key)...)
		}
		if key == "sql_header" { // unlike hooks, the last replaces the others
			list = list[max(0, len(list)-1):]
		}
		c.incremental = false
		statements = append(statements, c.renderHooks(list)...)
		if c.askedIncremental && n.materialized == "incremental" {
			c.incremental = true
			statements = appendNew(statements, c.renderHooks(list))
		}
	}
	return statements
}

func (c *context) renderHooks(list []value) (statements []macro.Output) {
	seen := map[string]bool{}
	add := func(sql string) {
		if !seen[sql] && strings.TrimSpace(sql) != "" {
			seen[sql], statements = true, append(statements, generatedSQL(sql))
		}
	}
	for _, hook := range list {
		written := macro.Text(macro.Or(macro.Get(hook, "sql"), hook))
		if entry, err := macro.ReadYAML(written); strings.HasPrefix(written, `{"`) && err == nil { // as before_begin() writes it
			written = textAt(entry, "sql")
		}
		template, fault := macro.Parse(written)
		if fault != nil {
			add(c.Unknown("hook").Hole)
			continue
		}
		ways, err := c.Ways(template)
		for _, way := range ways {
			add(way.String())
		}
		if err != nil {
			add(c.Unknown("hook").Hole)
		}
	}
	return statements
}

// addRunHooks adds those that a package, or the root, has for the start and the end of a run.
func (p *project) addRunHooks(k *pkg) {
	if p.dialect == "" {
		return
	}
	c, compiled := p.newContext(nil), &ast.Compiled{}
	c.home, c.executing = k, true
	hooks := c.renderHooks(slices.Concat(listAt(k.config, "on-run-start"), listAt(k.config, "on-run-end")))
	c.addTo(compiled, append(hooks, c.takeQueries()...))
	addCompiled(p.found, nil, ast.Invocation{Dialect: p.dialect, Compiled: compiled})
}
