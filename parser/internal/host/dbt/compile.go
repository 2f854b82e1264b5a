package dbt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/template/jinja"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// Settings are the user's: the dialect, or "", and the variables.
type Settings struct {
	Dialect ast.Dialect
	Given   map[string]ast.TemplatePart
}

// ReadProject renders the project of a dbt_project.yml. It returns the statements that need no parsing.
func ReadProject(found *host.Found, file text.Text, user Settings) []ast.Statement {
	p := loadProject(found, file.S, user)
	p.dialect = cmp.Or(dialectOf(p.adapter), user.Dialect)
	for _, n := range p.nodes {
		p.settle(n)
	}
	byFile := map[string]*ast.Compiled{}
	var files []string
	for _, n := range p.nodes {
		if byFile[n.file] == nil {
			byFile[n.file], files = &ast.Compiled{FromSource: true}, append(files, n.file)
		}
		p.compile(n, byFile[n.file])
	}
	for _, name := range files {
		run := ast.Invocation{Path: name, Exact: true, Dialect: p.dialect, Compiled: byFile[name]}
		if !host.HasSQLExtension(name) || !found.Hand(run) {
			p.addOwn(run.Compiled.Statements...)
		}
	}
	p.addProjectHooks()
	return append(p.comments(), p.consumers()...)
}

// addOwn adds statements that have no file of SQL, at the start of dbt_project.yml.
func (p *project) addOwn(statements ...[]ast.TemplatePart) {
	for _, parts := range statements {
		p.found.Pieces = append(p.found.Pieces, rendered(text.At(p.found.Env.Join(parts), source.Span{}), &host.Connection{Dialect: p.dialect}))
	}
}

// newContext has a budget of its own, so that one model cannot use up that of the rest.
func (p *project) newContext(n *node) *context {
	return &context{project: p, node: n, env: vars.NewEnv(p.user.Given, 0)}
}

// render gives the texts that a template may come to. fault is "" unless those may not be all.
func (c *context) render(template string) (rendered []string, fault string) {
	complete := true
	if exceeded := vars.Catch(source.Span{}, func() { rendered, complete = jinja.RenderIn(c, c.env, template) }); exceeded != nil {
		return nil, exceeded.Message
	}
	if !complete {
		fault = "conditions put this SQL together in too many ways; only some of them are analysed"
	}
	return rendered, fault
}

// setting gives the text of a setting, which may hold Jinja. What is not known is written as a variable.
func (p *project) setting(v *value) string {
	if !strings.Contains(v.Str(), "{") {
		return scalar(v)
	}
	return p.newContext(nil).first(v.Str())
}

func (c *context) first(template string) string {
	rendered, _ := c.render(template)
	return strings.TrimSpace(c.env.Show(append(rendered, "")[0]))
}

// settle works out a node's table, from its settings and its own config().
func (p *project) settle(n *node) {
	c := p.newContext(n)
	if n.kind != seed && !n.isPython() && strings.Contains(n.template, "config") {
		c.render(n.template)
		n.settings = append(n.settings, c.configured[:min(len(c.configured), 2*strings.Count(n.template, "config("))]...)
	}
	enabled := n.settings.get("enabled")
	n.disabled = enabled.Is(pyeval.Bool) && enabled.Int == 0 || strings.EqualFold(p.setting(enabled), "false")
	n.materialized = p.setting(n.settings.get("materialized"))
	if n.isPython() || n.kind == seed {
		n.materialized = "table"
	}
	n.partitions = texts(n.settings.get("partition_by"))
	n.alias = cmp.Or(p.setting(n.settings.get("alias")), strings.TrimSuffix(n.name+"_v"+n.version, "_v"))
	n.schema = p.schemaOf(n)
}

func (p *project) schemaOf(n *node) string {
	custom, own := p.setting(n.settings.get("schema")), p.target.Get("schema").Str()
	record := p.recorded[n.name]
	switch stated := p.setting(n.settings.get("target_schema")); {
	case stated != "":
		return stated
	case record != nil && record.Member("config").Get("schema").Scalar() == custom: // the real profile has named it
		return record.String("schema")
	case p.macros[p.name]["generate_schema_name"] != nil:
		argument := "none"
		if custom != "" {
			argument = "'" + custom + "'"
		}
		return strings.TrimPrefix(strings.TrimSuffix(p.newContext(n).first("{{ generate_schema_name("+argument+", model) }}"), noSchema), noSchema+"_")
	}
	return strings.Trim(cmp.Or(own, p.recordedSchema)+"_"+custom, "_")
}

// compile adds a node's statements to those of its file.
func (p *project) compile(n *node, into *ast.Compiled) {
	if n.disabled || n.isEphemeral() {
		return
	}
	if p.dialect == "" && p.adapter != "" {
		into.Fault = "dbt's adapter " + p.adapter + " has no dialect here; set dialect in bloodline.yaml to read the project as the nearest one"
		return
	}
	c := p.newContext(n)
	var statements []string
	switch {
	case n.kind == seed:
		statements = p.seedTable(n)
	case n.isPython():
		statements = c.pythonModel()
	default:
		statements, into.Fault = c.sqlModel()
	}
	statements = slices.Concat(c.hooks("pre_hook"), c.queries, statements, c.hooks("post_hook"))
	for _, sql := range statements {
		into.Statements = append(into.Statements, c.env.Split(sql))
	}
}

// sqlModel gives the statement that makes a model, and one more for each other way in which its template may go.
func (c *context) sqlModel() (statements []string, fault string) {
	n := c.node
	queries, fault := c.queriesOf(n)
	c.incremental = n.materialized == "incremental"
	if c.incremental {
		more, _ := c.queriesOf(n)
		queries = append(queries, slices.DeleteFunc(more, func(q string) bool { return slices.Contains(queries, q) })...)
	}
	isUnknown := func(q string) bool { return !c.env.IsKnown(q) }
	if compiled := c.recordedQuery(n); compiled != "" && (fault != "" || slices.ContainsFunc(queries, isUnknown)) {
		queries, fault = []string{compiled}, ""
	}
	head, tail := n.around(c.quoting())
	for i, q := range queries {
		q = strings.TrimRight(q, "; \t\r\n")
		switch {
		case n.kind == query:
			statements = append(statements, q)
		case i == 0 || n.isView() || n.kind == snapshot:
			statements = append(statements, head+"\n"+q+tail)
		default:
			statements = append(statements, "INSERT INTO "+n.relation(c.quoting())+" SELECT * FROM (\n"+q+"\n) dbt_increment")
		}
	}
	return statements, fault
}

// recordedQuery is what the manifest has for a model, unless that has changed since, or has the day of compiling in it.
func (p *project) recordedQuery(n *node) string {
	record := p.recorded[n.name]
	if record == nil || tellsTime().MatchString(n.template) || digest(cmp.Or(record.String("rawcode", "rawsql"), n.template)) != digest(n.template) {
		return ""
	}
	return record.String("compiledcode", "compiledsql")
}

const largestInlined = 1 << 20

var leadingWith = dialect.NewPattern(`^(?is)(?:\s|--[^\n]*\n|/\*.*?\*/)*with\s+(?:recursive\s+)?`)

// queriesOf renders a model, with the ephemeral ones that it reads as CTEs.
func (c *context) queriesOf(n *node) (queries []string, fault string) {
	outer := c.inlined
	c.inlined, n.inlining = nil, true
	queries, fault = c.render(n.template)
	inlined := c.inlined
	var ctes []string
	for _, other := range inlined {
		if other.inlining {
			fault = "ephemeral models read each other in a cycle"
			continue
		}
		inner, innerFault := c.queriesOf(other)
		if len(strings.Join(inner, "")) > largestInlined {
			inner, innerFault = []string{"SELECT " + c.env.Unknown(other.name)}, "its ephemeral models come to more than 1 MB"
		}
		ctes, fault = append(ctes, inlinedName(other)+" AS (SELECT * FROM ("+strings.Join(inner, "\n) dbt_a UNION ALL SELECT * FROM (")+"\n) dbt_b)"), cmp.Or(fault, innerFault)
	}
	c.inlined, n.inlining = outer, false
	for i := 0; ctes != nil && i < len(queries); i++ {
		if at := len(leadingWith().FindString(queries[i])); at > 0 {
			queries[i] = queries[i][:at] + strings.Join(ctes, ", ") + ",\n" + queries[i][at:]
		} else {
			queries[i] = "WITH " + strings.Join(ctes, ", ") + "\n" + queries[i]
		}
	}
	return queries, fault
}

var pythonRead = dialect.NewPattern(`dbt\.((?:ref|source)\([^()]*\))`)

// pythonModel takes its columns to be unknown, and to come from the tables that it names.
func (c *context) pythonModel() []string {
	var tables []string
	for _, match := range pythonRead().FindAllStringSubmatch(c.node.template, -1) {
		if table := c.first("{{ " + match[1] + " }}"); !slices.Contains(tables, table) {
			tables = append(tables, table)
		}
	}
	from := ""
	if tables != nil {
		from = " FROM " + strings.Join(tables, ", ")
	}
	return []string{"INSERT INTO " + c.node.relation(c.quoting()) + " SELECT " + c.env.Unknown("python_model") + from}
}

// hooks renders those of every layer of a node's settings.
func (c *context) hooks(key string) (statements []string) {
	for _, list := range c.node.settings.all(key) {
		statements = append(statements, c.renderHooks(list)...)
	}
	return statements
}

func (c *context) renderHooks(list *value) (statements []string) {
	for _, hook := range items(list) {
		rendered, fault := c.render(cmp.Or(hook.Get("sql"), hook).Str())
		if fault != "" || hook.Is(pyeval.Unknown) {
			rendered = append(rendered, c.env.Unknown("hook"))
		}
		statements = append(statements, rendered...)
	}
	return statements
}

func (p *project) addProjectHooks() {
	c := p.newContext(nil)
	hooks := append(c.renderHooks(p.config.Get("on-run-start")), c.renderHooks(p.config.Get("on-run-end"))...)
	for _, sql := range append(hooks, c.queries...) {
		p.addOwn(c.env.Split(sql))
	}
}
