package dbt

import (
	"cmp"
	"embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/parser/internal/host/dbt/macro"
)

//go:embed standins/*.jinja
var standInFiles embed.FS

// standIns have the lineage of dbt's own macros, and of the common ones of packages that need not be installed. Each file is a package.
var standIns = sync.OnceValue(func() map[string]map[string]*macro.Macro {
	all := map[string]map[string]*macro.Macro{}
	files, _ := standInFiles.ReadDir("standins") // they are part of the program
	for _, file := range files {
		name := strings.TrimSuffix(file.Name(), ".jinja")
		content, _ := standInFiles.ReadFile("standins/" + file.Name())
		template, fault := macro.Parse(string(content))
		if fault != nil {
			panic(fault.Place(file.Name(), string(content)) + ": " + fault.Message)
		}
		all[name] = map[string]*macro.Macro{}
		for _, m := range template.Macros(name, "") {
			all[name][m.Name] = m
		}
	}
	return all
})

// asksWarehouse lists the macros of dbt_utils whose stand-ins are used even if it is installed, since they need no answer from the warehouse.
var asksWarehouse = []string{"star", "union_relations", "date_spine", "get_column_values", "get_relations_by_pattern", "get_relations_by_prefix"}

// recordsRuns lists the packages whose hooks only save what dbt knows of a run. Those read no table, and go too many ways to be followed.
var recordsRuns = []string{"elementary", "dbt_artifacts"}

// context is what the templates of one node see.
type context struct {
	*project
	*macro.Renderer
	// node is nil for the settings and hooks of the project.
	node *node
	// home is the package of the node or of the hooks.
	home *pkg
	// executing is dbt's execute. naming is true while tables are given their names, and guessing while an adapter is being tried.
	executing, naming, guessing bool
	// incremental is the answer of is_incremental(), and askedIncremental true once that has been called.
	incremental, askedIncremental bool
	// configured collects the arguments of config(), and queries the SQL that is run on the way.
	configured settings
	queries    []macro.Fragment
	// ephemerals are those that it has referred to, reads the other tables, and called the macros.
	ephemerals []reference
	reads      []relation
	called     map[*macro.Macro]bool
	// lacks are the names that it has used in vain.
	lacks []ast.Lack
	// inlined are the ephemeral models that have become its CTEs.
	inlined []*node
}

// reference is a ref() of an ephemeral model, with its place.
type reference struct {
	to         *node
	start, end int
}

// newContext has a budget of its own, so that one model cannot use up that of the rest.
func (p *project) newContext(n *node) *context {
	c := &context{project: p, node: n, home: p.root, called: map[*macro.Macro]bool{}}
	if n != nil {
		c.home = n.pkg
	}
	c.Renderer = &macro.Renderer{Holes: &p.holes, Global: c.global, OnMacro: func(m *macro.Macro) { c.called[m] = true }, OnUndefined: c.lackMacro}
	return c
}

// global finds a name as dbt does: the macros of the node's package and of the root hide dbt's own names.
func (c *context) global(name string) value {
	if m := cmp.Or(c.home.macros[name], c.root.macros[name]); m != nil {
		return c.Function(m)
	}
	if member := c.member(name); member != nil {
		return member
	}
	if c.packageNamed(name) != nil || standIns()[name] != nil {
		return macro.Module(func(inner string) value { return c.macroOf(name, inner) })
	}
	return macro.Or(c.macroOf(c.Package, name), c.macroOf("dbt", name))
}

// macroOf gives a package's macro, or its stand-in, or nil.
func (c *context) macroOf(owner, name string) value {
	m, installed := standIns()[owner][name], c.packageNamed(owner)
	prefersStandIn := owner == "dbt_utils" && slices.Contains(asksWarehouse, strings.TrimPrefix(name, "default__")) || m != nil && slices.Contains(recordsRuns, owner)
	if installed != nil && !prefersStandIn {
		m = installed.macros[name]
	}
	if m == nil && owner == "dbt_utils" { // it once had the cross-database macros
		m = standIns()["dbt"][name]
	}
	if m == nil {
		return nil
	}
	return c.Function(m)
}

// member gives one of the names that dbt gives every template, or nil.
func (c *context) member(name string) value {
	switch name {
	case "ref":
		return macro.Function(c.ref)
	case "source":
		return macro.Function(c.source)
	case "var":
		hasVar := macro.Function(func(a macro.Args) value { return macro.Bool(c.declared(a.Text(0)) != nil) })
		return &macro.Callable{Function: c.variable, Members: map[string]value{"has_var": hasVar}}
	case "env_var":
		return macro.Function(c.environment)
	case "doc":
		return macro.Function(c.doc)
	case "target":
		return macro.Module(c.targetAttribute)
	case "execute":
		return macro.Bool(c.executing)
	case "is_incremental":
		return macro.Function(func(macro.Args) value {
			c.askedIncremental = true
			return macro.Bool(c.incremental)
		})
	case "builtins":
		return macro.Module(c.member)
	case "context":
		return macro.Module(c.contextEntry)
	case "project_name":
		return say(c.root.name)
	case "invocation_id", "thread_id":
		return say("id")
	case "dbt_version":
		return say("1.10.0")
	case "flags":
		return macro.NewDict(map[string]value{"WHICH": say("run"), "FULL_REFRESH": macro.Bool(false), "EMPTY": macro.Bool(false)})
	case "exceptions":
		return macro.Module(c.exception)
	case "graph":
		return c.graphOfNodes()
	case "results", "schemas", "database_schemas", "selected_resources", "invocation_args_dict", "dbt_metadata_envs", "sql", "compiled_code":
		return c.Unknown(name)
	}
	return macro.Or(c.nodeMember(name), c.warehouseMember(name))
}

func (c *context) nodeMember(name string) value {
	switch n := c.node; {
	case n == nil:
	case name == "this":
		return n.relation
	case name == "model":
		return n
	case name == "schema" || name == "database":
		return n.relation.Attribute(name)
	case name == "config":
		return c.config()
	}
	return nil
}

func (c *context) contextEntry(name string) value {
	if name == "get" {
		return macro.Function(func(a macro.Args) value { return macro.Or(c.global(a.Text(0)), a.At(1), macro.None{}) })
	}
	return c.global(name)
}

func (c *context) exception(name string) value {
	return macro.Function(func(macro.Args) value {
		c.Raised = c.Raised || !strings.HasPrefix(name, "warn")
		return say("")
	})
}

func (c *context) config() value {
	set := func(a macro.Args) value {
		c.Spend(len(c.configured))
		c.configured = c.configured.withAll(a.At(0)).withAll(a.Named)
		return say("")
	}
	get := macro.Function(func(a macro.Args) value {
		if found := macro.Get(c.node.Attribute("config"), a.Text(0, "name")); !macro.IsMissing(found) {
			return macro.Copy(found)
		}
		return macro.Or(macro.Copy(c.node.settings.meta().Get(a.Text(0, "name"))), a.At(1, "default"), macro.None{})
	})
	setOne := macro.Function(func(a macro.Args) value {
		return set(macro.Args{Named: macro.NewDict(map[string]value{a.Text(0): macro.Or(a.At(1), macro.None{})})})
	})
	members := map[string]value{"get": get, "require": get, "meta_get": get, "meta_require": get, "set": setOne, "model": c.node}
	return &macro.Callable{Function: set, Members: members}
}

// declared gives a variable's value, or nil. What the root says wins over a package's own.
func (c *context) declared(name string) value {
	if given := c.given(name); given != nil {
		return typed(given)
	}
	for _, k := range []*pkg{c.root, c.home} {
		if found := macro.Or(macro.Get(k.vars, c.home.name, name), macro.Get(k.vars, name)); found != nil {
			return found
		}
	}
	if c.node == nil {
		return nil
	}
	return c.formerVariable(name)
}

// typed reads the user's text as `dbt --vars` would, if it spells a flag, a number or a list.
func typed(given value) value {
	written := given.String()
	read, err := macro.ReadYAML(written)
	if err == nil && (strings.EqualFold(read.String(), written) || strings.HasPrefix(written, "[")) {
		return read
	}
	return given
}

// formerVariable finds one where the first version of dbt_project.yml had them, among the settings of folders.
func (c *context) formerVariable(name string) (found value) {
	at := macro.Get(c.root.config, c.node.section)
	for _, step := range c.node.fqn() {
		found, at = macro.Or(macro.Get(at, "vars", name), found), macro.Get(at, step)
	}
	return macro.Or(macro.Get(at, "vars", name), found)
}

func (c *context) variable(a macro.Args) value {
	name := a.Text(0, "var_name", "name")
	switch found := c.declared(name).(type) {
	case nil:
		if fallback := a.At(1, "default"); fallback != nil && !macro.HasHole(name) {
			return fallback
		}
		return c.Unknown(name)
	case macro.String:
		return c.Expand(string(found))
	default:
		return macro.Copy(found)
	}
}

func (c *context) environment(a macro.Args) value {
	name := a.Text(0, "var")
	return macro.Or(c.given(name), a.At(1, "default"), c.Unknown(name))
}

func (c *context) doc(a macro.Args) value {
	block := c.docs[a.Text(len(a.List)-1)]
	if block == nil {
		return say("")
	}
	return say(c.Render(block).String())
}

func (c *context) graphOfNodes() value {
	if !c.executing {
		return c.Unknown("graph")
	}
	if c.graph == nil {
		byID := func(nodes []*node) value {
			all := &macro.Dict{}
			for _, n := range nodes {
				if !n.disabled {
					all.Set(say(n.id()), n)
				}
			}
			return all
		}
		c.graph = macro.NewDict(map[string]value{
			"nodes": byID(c.nodes), "sources": byID(c.sources), "exposures": c.Unknown("graph.exposures"), "metrics": c.Unknown("graph.metrics"),
		})
	}
	return c.graph
}

func (c *context) ref(a macro.Args) value {
	name, owner := a.Text(len(a.List)-1, "name", "model_name"), ""
	if len(a.List) > 1 {
		owner = a.Text(0)
	}
	n := c.find(owner, name, a.Text(-1, "v", "version"))
	record := c.manifest.byName[name]
	switch {
	case n != nil && n.disabled:
		c.lackNode(fmt.Sprintf("ref() names %q, which is disabled", name))
	case n == nil && !c.isRecordedElsewhere(record) && (owner == "" || c.packageNamed(owner) != nil):
		c.lackNode(fmt.Sprintf("ref() names %q, which the project does not have", name))
	}
	switch {
	case n == nil && record != nil: // a package's, which is not installed
		return c.noteRead(c.recordedRelation(record))
	case n == nil:
		return c.noteRead(relation{of: c.project, schema: c.schema, identifier: name})
	case n.isEphemeral():
		if !slices.ContainsFunc(c.ephemerals, func(r reference) bool { return r.to == n }) {
			c.ephemerals = append(c.ephemerals, reference{to: n, start: c.Start, end: c.End})
		}
		return c.inBatches(n.cte())
	}
	c.noteRead(n.relation)
	return c.inBatches(n.relation)
}

func (n *node) cte() relation {
	return relation{of: n.of, made: n, identifier: "__dbt__cte__" + cmp.Or(n.identifier, n.name), inlined: true}
}

func (c *context) noteRead(r relation) value {
	c.reads = append(c.reads, r)
	return r
}

// inBatches gives a node's table as a microbatch model reads it.
func (c *context) inBatches(r relation) relation {
	if c.node != nil && c.node.microbatch && !c.node.isPython() {
		r.batchFilter = c.batchFilter(r.made.eventTime)
	}
	return r
}

// hoursInBatch gives the most that a batch of each size has.
var hoursInBatch = map[string]int{"hour": 1, "day": 24, "month": 31 * 24, "year": 366 * 24}

// batchFilter gives the condition that a scheduled run puts on a table's event_time, or "" if it has none.
// dbt reads the present batch and `lookback` before it, and one more if the run starts just as a batch does.
func (c *context) batchFilter(column string) string {
	if column == "" {
		return ""
	}
	settings := c.node.settings
	hours := hoursInBatch[c.known(settings.get("batch_size"))]
	lookback, err := strconv.ParseUint(c.known(macro.Or(settings.get("lookback"), macro.Int(1))), 10, 16)
	if hours == 0 || err != nil {
		return column + " IS NOT NULL"
	}
	days := ((int(lookback)+1)*hours + 23) / 24
	return column + " >= '" + c.Date("batch_start", ast.RunDate{Pattern: datefmt.Dashed, OffsetDays: -days}).String() + "'"
}

// find gives the node that a ref() means, or nil.
func (c *context) find(owner, name, version string) *node {
	return c.preferred(only(c.byName[name], func(n *node) bool {
		return (owner == "" || owner == n.pkg.name) && n.version == cmp.Or(version, n.latest)
	}))
}

// preferred picks among nodes of one name: one that is enabled, then the root's, then that of the package at hand. It may return nil.
func (c *context) preferred(nodes []*node) *node {
	if len(nodes) == 0 {
		return nil
	}
	ascending := []*pkg{c.home, c.root}
	if c.flag("require_ref_searches_node_package_before_root") {
		slices.Reverse(ascending)
	}
	rank := func(n *node) int {
		if n.disabled {
			return 0
		}
		return 2 + slices.Index(ascending, n.pkg)
	}
	return slices.MaxFunc(nodes, func(a, b *node) int { return rank(a) - rank(b) })
}

func (c *context) source(a macro.Args) value {
	name, table := a.Text(0, "source_name"), a.Text(1, "table_name")
	n := c.preferred(c.bySource[name+"."+table])
	if n != nil && n.of != nil {
		c.noteRead(n.relation)
		return c.inBatches(n.relation)
	}
	record := c.manifest.byName[name+"."+table]
	if n == nil && !c.isRecordedElsewhere(record) {
		c.lackNode(fmt.Sprintf("source() names %q in %q, which the project does not declare", table, name))
	}
	if record != nil {
		return c.noteRead(c.recordedRelation(record))
	}
	return c.noteRead(relation{of: c.project, schema: name, identifier: table})
}
