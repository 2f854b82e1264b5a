package dbt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host/dbt/macro"
)

// settle does what `dbt parse` does: it works out the settings and the table of every node.
func (p *project) settle() {
	p.byName, p.graph, p.configurers = map[string][]*node{}, nil, p.findConfigurers()
	for _, n := range slices.Concat(p.sources, p.nodes) {
		c := p.newContext(n)
		c.naming, n.members = true, nil
		if err := c.Guard(c.settle); err != nil && n.fault == nil {
			n.fault = &macro.SyntaxError{Message: err.Error()}
		}
		n.members = map[string]value{}
	}
	for _, n := range p.nodes {
		if !n.isQuery() {
			p.byName[n.name] = append(p.byName[n.name], n)
		}
	}
	p.namesDatabases = p.namesDatabases || p.sourceHasModelsName()
}

// sourceHasModelsName reports whether only its database tells some source from a model.
func (p *project) sourceHasModelsName() bool {
	short := func(n *node) string { return strings.ToLower(n.schema + "." + n.identifier) }
	databases := map[string]string{}
	for _, n := range p.nodes {
		databases[short(n)] = n.database
	}
	return slices.ContainsFunc(p.sources, func(n *node) bool {
		database, found := databases[short(n)]
		return found && database != n.database
	})
}

var callsConfig = dialect.NewPattern(`\bconfig(?:\.set)?\s*\(`)

// findConfigurers lists config itself, and the macros that may lead to a call of it.
func (p *project) findConfigurers() []string {
	names := []string{"config"}
	for i := 0; i < len(names); i++ {
		for _, k := range p.packages {
			for name, m := range k.macros {
				if _, dispatched, found := strings.Cut(name, "__"); found && dispatched != "" {
					name = dispatched
				}
				if strings.Contains(m.Text(), names[i]) && (i > 0 || callsConfig().MatchString(m.Text())) && !slices.Contains(names, name) {
					names = append(names, name)
				}
			}
		}
	}
	return names
}

// lastConfig gives the offset after which a template can say nothing more of its settings, or -1.
func (p *project) lastConfig(template string) int {
	last := -1
	for _, name := range p.configurers {
		last = max(last, strings.LastIndex(template, name))
	}
	return last
}

var pythonConfig = dialect.NewPattern(`dbt\.(config\((?:[^()]|\([^()]*\))*\))`)

func (c *context) settle() {
	n := c.node
	n.relation = relation{of: c.project, made: n, database: c.database, schema: c.schema, identifier: n.name}
	// What the root says of a package's node wins over all that the package says.
	var overrides settings
	if n.pkg != c.root {
		overrides = folderSettings(c.root.config, n)
	}
	own := slices.Concat(folderSettings(n.pkg.config, n), n.declared)
	n.settings = slices.Concat(own, overrides)
	if n.template != nil {
		c.naming = false
		c.Render(n.template.UpTo(c.lastConfig(n.text)))
		c.naming = true
	} else if match := pythonConfig().FindStringSubmatch(n.text); match != nil && n.isPython() {
		c.Expand("{{ " + match[1] + " }}")
	}
	n.settings = slices.Concat(own, c.configured, overrides)
	enabled, known := macro.Truth(macro.Native(c.expanded(macro.Or(n.settings.get("enabled"), macro.Bool(true)))))
	n.disabled = n.disabled || known && !enabled || strings.EqualFold(c.setting(n.settings.get("enabled")), "false")
	n.eventTime = c.known(n.settings.get("event_time"))
	if n.kind == sourceTable {
		c.nameSource()
		return
	}
	n.materialized = c.setting(n.settings.get("materialized"))
	if n.isPython() || n.kind == seed {
		n.materialized = "table"
	}
	n.microbatch = n.materialized == "incremental" && c.setting(n.settings.get("incremental_strategy")) == "microbatch"
	if dialect.Of(c.dialect).Family == dialect.Default.Family {
		n.partitions = texts(n.settings.get("partition_by"))
	}
	c.nameNode()
}

func (c *context) nameSource() {
	n := c.node
	stated := c.known(macro.Or(macro.Get(n.source, "database"), macro.Get(n.source, "project"), macro.Get(n.source, "catalog")))
	n.database = cmp.Or(stated, c.database)
	n.schema = cmp.Or(c.setting(macro.Or(macro.Get(n.source, "schema"), macro.Get(n.source, "dataset"))), textAt(n.source, "name"))
	n.identifier = cmp.Or(c.setting(macro.Get(n.properties, "identifier")), n.name)
	if record := c.manifest.nodes[n.id()]; record != nil && (macro.HasHole(n.schema+n.identifier) || macro.HasTags(textAt(n.source, "schema")) && c.targetName == "") {
		n.schema, n.identifier = record.String("schema"), cmp.Or(record.String("identifier"), n.name)
	}
}

// nameNode goes from the database to the alias, as dbt does, since the macro for each part may read those before it.
func (c *context) nameNode() {
	n := c.node
	var fixed settings
	if n.kind == snapshot {
		fixed = n.settings
	}
	database := c.setting(n.settings.get("database", "project", "catalog"))
	database = c.generated("generate_database_name", database, cmp.Or(database, c.database))
	n.database = cmp.Or(c.known(fixed.get("target_database", "target_project", "target_catalog")), database)
	c.namesDatabases = c.namesDatabases || n.database != c.database && !macro.HasHole(n.database)

	custom := c.setting(n.settings.get("schema", "dataset"))
	schema := c.generated("generate_schema_name", custom, strings.TrimSuffix(cmp.Or(c.schema, noSchema)+"_"+custom, "_"))
	if c.schema == "" && (schema == noSchema || strings.HasPrefix(schema, noSchema+"_")) {
		schema = strings.TrimPrefix(schema[len(noSchema):], "_")
	}
	// The real profile has named it, if the one at hand cannot.
	record := c.manifest.nodes[n.id()]
	if record != nil && record.Member("config").Get("schema").Scalar() == custom && (c.targetName == "" || macro.HasHole(schema) || c.schema == c.manifest.schema) {
		schema = record.String("schema")
	}
	n.schema = cmp.Or(c.setting(fixed.get("target_schema", "target_dataset")), schema)

	alias, plain := c.setting(n.settings.get("alias")), n.name
	if n.version != "" {
		plain += "_v" + strings.ReplaceAll(n.version, ".", "_")
	}
	n.identifier = c.generated("generate_alias_name", alias, cmp.Or(alias, plain))
}

// generated calls the project's own macro for a part of a node's name, if it has one.
func (c *context) generated(name, custom, fallback string) string {
	m := cmp.Or(c.node.pkg.macros[name], c.root.macros[name])
	for _, owner := range append(c.searchOrder("dbt"), c.root.name) {
		if k := c.packageNamed(owner); k != nil {
			m = cmp.Or(m, k.macros[c.adapter+"__"+name], k.macros[parentAdapters[c.adapter]+"__"+name], k.macros["default__"+name])
		}
	}
	if m == nil {
		return fallback
	}
	within := c
	if m.Package != c.node.pkg.name { // it sees the root's variables and macros, not those of the node's package
		within = c.newContext(nil)
		within.naming = true
	}
	return strings.TrimSpace(macro.Text(within.Function(m)(macro.Args{List: []value{sayOrNone(custom), c.node}})))
}

// expanded renders a setting that holds Jinja.
func (c *context) expanded(v value) (result value) {
	written, isText := v.(macro.String)
	if !isText {
		return v
	}
	if err := c.Guard(func() { result = c.Expand(strings.TrimSpace(string(written))) }); err != nil {
		return c.Unknown(string(written))
	}
	return result
}

// setting gives the text of a setting, with a hole for what is not known.
func (c *context) setting(v value) string { return strings.TrimSpace(macro.Text(c.expanded(v))) }

// known is setting, but gives "" unless all of it is known.
func (c *context) known(v value) string {
	if text := c.setting(v); !macro.HasHole(text) {
		return text
	}
	return ""
}
