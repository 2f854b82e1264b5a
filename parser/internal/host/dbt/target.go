package dbt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/grammar"
	"github.com/bloodline-sql/bloodline/parser/internal/host/dbt/macro"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// target is what is known of the profile's output. Each field may be "". Nothing else is read there, least of all a password.
type target struct {
	targetName, adapter, database, schema string
	dialect                               ast.Dialect
}

// noSchema stands for the target's schema if no profile is at hand. Names then have the configured database.
const noSchema = "default"

// otherProfiles are the places where projects keep a profile for --profiles-dir. It may be for CI alone, so only its adapter is believed.
var otherProfiles = []string{"profile", "profiles", ".dbt", "ci", "config", ".."}

func (p *project) loadTarget() {
	name, output := p.output(".")
	c := p.newContext(nil)
	p.target = target{
		targetName: name,
		adapter:    c.known(macro.Get(output, "type")),
		schema:     c.setting(macro.Or(macro.Get(output, "schema"), macro.Get(output, "dataset"))),
	}
	for _, key := range []string{"database", "catalog", "dbname", "project"} {
		p.database = cmp.Or(p.database, c.known(macro.Get(output, key)))
	}
	p.adapter = cmp.Or(p.adapter, p.manifest.adapter)
	if p.manifest.schema != "" && (p.schema == "" || macro.HasHole(p.schema)) {
		p.schema, p.database = p.manifest.schema, cmp.Or(p.database, p.manifest.database)
	}
	for _, folder := range otherProfiles {
		if p.adapter == "" && p.user.Dialect == "" {
			_, other := p.output(folder)
			if adapter := c.known(macro.Get(other, "type")); dialectOf(adapter) != "" {
				p.adapter = adapter
			}
		}
	}
	p.dialect = cmp.Or(dialectOf(p.adapter), p.user.Dialect)
	if p.adapter == "" && p.dialect != "" {
		p.adapter = adapterOf(p.dialect)
	}
}

// output finds the profile's target in a folder's profiles.yml. The variable target.name picks another.
func (p *project) output(folder string) (name string, output value) {
	c := p.newContext(nil)
	content, _ := p.found.Beside(folder + "/profiles.yml")
	profiles, err := macro.ReadYAML(content)
	if err != nil && folder == "." {
		p.fault("profiles.yml", err.Error())
	}
	profile := macro.Get(profiles, cmp.Or(c.known(macro.Get(p.root.config, "profile")), p.root.name))
	outputs, _ := macro.Get(profile, "outputs").(*macro.Dict)
	names := []string{macro.Text(p.given("target.name")), c.known(macro.Get(profile, "target")), "default", "prod"}
	for key := range outputs.All {
		names = append(names, key.String())
	}
	// The default is often a local engine for development, beside the warehouse's.
	canRead := func(name string) bool { return dialectOf(c.known(macro.Get(outputs, name, "type"))) != "" }
	if names[0] == "" && p.user.Dialect == "" && !canRead(names[1]) {
		readable := only(names, canRead)
		production := only(readable, func(name string) bool { return strings.HasPrefix(name, "prod") })
		names = slices.Concat(production, readable, names)
	}
	for _, name := range names {
		if found := outputs.Get(name); found != nil {
			return name, found
		}
	}
	return "", nil
}

// dialectOf gives the dialect of an adapter, or "" if it is not known.
func dialectOf(adapter string) ast.Dialect {
	return dialect.Detect(func(spec *dialect.Spec) bool { return slices.Contains(spec.Clients.DbtAdapters, adapter) }).NameOrNone()
}

func adapterOf(engine ast.Dialect) string {
	return cmp.Or(dialect.Of(engine).Clients.DbtAdapters...)
}

// targetAttribute gives a member of the variable target.
func (c *context) targetAttribute(name string) value {
	known := ""
	switch name {
	case "name", "target_name":
		known = c.targetName
		if c.naming { // one table has one name, and that in production matters
			known = cmp.Or(known, "prod")
		}
	case "type":
		known = c.adapter
	case "schema", "dataset":
		known = cmp.Or(c.schema, noSchema)
	case "database", "catalog", "dbname", "project":
		known = c.database
	case "profile_name":
		known = textAt(c.root.config, "profile")
	case "get":
		return macro.Function(func(a macro.Args) value { return c.targetAttribute(a.Text(0)) })
	}
	if given := c.given("target." + name); given != nil {
		return given
	}
	if known == "" {
		return c.Unknown("target." + name)
	}
	return say(known)
}

// likelyAdapters are tried in this order on a project that does not name its own.
var likelyAdapters = []string{"spark", "snowflake", "postgres", "bigquery", "redshift", "databricks", "trino"}

var quotedName = dialect.NewPattern(`(?im)(?:^\s*|[,.(]\s*|\b(?:select|as)\s+)"[a-z_][\w ]*"\s*(?:,?\s*$|as\b|::)`)

// guessAdapter takes the first with which the fewest of a sample of the models fail to parse.
func (p *project) guessAdapter() {
	const sampleSize = 60
	models := slices.DeleteFunc(slices.Clone(p.nodes), func(n *node) bool { return n.kind != model || n.template == nil || n.disabled })
	var sample []*node
	for group := range slices.Chunk(models, len(models)/sampleSize+1) {
		sample = append(sample, group[0])
	}
	best, fewest := "", len(sample)+1
	for _, adapter := range likelyAdapters {
		p.adapter, p.dialect = adapter, dialectOf(adapter)
		failures := 0
		for _, n := range sample {
			if failures < fewest && !p.parses(n) {
				failures++
			}
		}
		if failures < fewest {
			best, fewest = adapter, failures
		}
	}
	p.adapter, p.dialect = best, dialectOf(best)
}

func (p *project) parses(n *node) bool {
	c, spec := p.newContext(n), dialect.Of(p.dialect)
	c.executing, c.guessing = true, true
	sql, holes := "", text.Holes{}
	_ = c.Guard(func() { sql = c.Show(c.Render(n.template).String()) }) // a limit is reported when the model is compiled
	if spec.Family == dialect.Default.Family && quotedName().MatchString(sql) {
		return false // it would parse, with strings in place of columns
	}
	for _, match := range shownHole().FindAllStringSubmatch(sql, -1) {
		holes[match[1]] = ast.TemplatePart{Variable: match[1]}
	}
	out := grammar.Parse(grammar.Input{Text: text.Whole(sql), Holes: holes, Dialect: spec})
	return !slices.ContainsFunc(out.Statements, func(s ast.Statement) bool {
		_, failed := s.(*ast.Failed)
		return failed
	})
}

var shownHole = dialect.NewPattern(`\$\{([^{}\n]*)\}`)
