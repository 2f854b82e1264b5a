package dbt

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/template/jinja"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
)

//go:embed standins.jinja
var standInSource string

// standIns have the lineage of dbt's cross-database macros, and of the common ones of dbt_utils.
var standIns = sync.OnceValue(func() map[string]*jinja.Macro { return jinja.Macros(standInSource) })

// context is what a template of one node sees. It implements jinja.Host.
type context struct {
	*project
	env  *vars.Env
	node *node
	// incremental is the answer of is_incremental().
	incremental bool
	// configured collects the arguments of config(), inlined the ephemeral models that it reads, and queries what it runs on the way.
	configured settings
	inlined    []*node
	queries    []string
	// pkg is the package whose macro is being rendered, or "".
	pkg string
}

// Name implements jinja.Host.
func (c *context) Name(name string) *value {
	owner, attribute, _ := strings.Cut(name, ".")
	switch {
	case name == "execute":
		return pyeval.NewBool(true)
	case name == "run_started_at":
		return &value{Kind: pyeval.Date, Name: name, Date: ast.RunDate{Pattern: datefmt.ISO}}
	case name == "project_name":
		return say(c.name)
	case name == "invocation_id":
		return say("id")
	case name == "target.type" && c.adapter != "":
		return say(c.adapter)
	case name == "target.schema":
		return cmp.Or(c.target.Get("schema"), say(noSchema))
	case owner == "target" && attribute != "":
		return c.target.Get(attribute)
	case name == "this" && c.node != nil:
		return say(c.node.relation(c.quoting()))
	case (owner == "this" || owner == "model") && c.node != nil:
		return c.node.attributes().Get(attribute)
	}
	return nil
}

// noSchema stands for the target's schema if no profile is at hand. Names then have the configured database.
const noSchema = "default"

func (n *node) attributes() *value {
	return dict(map[string]*value{
		"name": say(n.name), "identifier": say(n.alias), "table": say(n.alias), "alias": say(n.alias),
		"schema": say(cmp.Or(n.schema, noSchema)), "resource_type": say(n.kind), "path": say(n.file),
	})
}

// Call implements jinja.Host.
func (c *context) Call(in jinja.Context, call *pyeval.Call) *value {
	first := call.Arg(0)
	switch call.Path {
	case "ref":
		return c.ref(call)
	case "source":
		return c.source(first.Str(), call.Arg(1).Str())
	case "config":
		c.configured = append(c.configured, call.Named, first)
		return say("")
	case "is_incremental":
		return pyeval.NewBool(c.incremental)
	case "var":
		return c.variable(in, first.Str(), call.Arg(1, "default"))
	case "env_var":
		return in.Variable(first.Str(), call.Arg(1, "default"))
	case "adapter.dispatch":
		return c.dispatch(in, first.Str(), cmp.Or(call.Arg(1, "macro_namespace").Str(), c.pkg))
	case "adapter.quote":
		return say(quoted(c.quoting(), first.Str()))
	case "run_query":
		if sql := first.Str(); !slices.Contains(c.queries, sql) {
			c.queries = append(c.queries, sql)
		}
		return &value{Name: "run_query"}
	}
	if strings.HasPrefix(call.Path, "exceptions.") {
		return say("")
	}
	pkg, name, qualified := strings.Cut(call.Path, ".")
	if !qualified {
		pkg, name = c.pkg, call.Path
	}
	for _, owner := range []string{pkg, c.name} {
		if macro := c.macros[owner][name]; macro != nil && (!qualified || owner == pkg) {
			return c.invoke(in, owner, macro, call)
		}
	}
	if name == "surrogate_key" && first.Is(pyeval.String) { // it once took its columns one by one
		call.Args = []*value{{Kind: pyeval.List, Items: call.Args}}
	}
	if macro := standIns()[name]; macro != nil && (!qualified || pkg == "dbt" || pkg == "dbt_utils") {
		return in.Invoke(macro, call)
	}
	return nil
}

func (c *context) invoke(in jinja.Context, pkg string, macro *jinja.Macro, call *pyeval.Call) *value {
	// These ask the warehouse for columns, which the binder knows.
	if standIn := standIns()[call.Method]; pkg == "dbt_utils" && (call.Method == "star" || call.Method == "union_relations") {
		return in.Invoke(standIn, call)
	}
	outer := c.pkg
	c.pkg = pkg
	defer func() { c.pkg = outer }()
	return in.Invoke(macro, call)
}

func (c *context) dispatch(in jinja.Context, name, namespace string) *value {
	return &value{Kind: pyeval.Function, Call: func(call *pyeval.Call) *value {
		for _, pkg := range []string{c.name, namespace} {
			for _, adapter := range []string{c.adapter, string(dialect.Of(c.dialect).Family), "default"} {
				if macro := c.macros[pkg][adapter+"__"+name]; macro != nil {
					return c.invoke(in, pkg, macro, call)
				}
			}
		}
		if macro := standIns()[name]; macro != nil {
			return in.Invoke(macro, call)
		}
		return nil
	}}
}

func (c *context) variable(in jinja.Context, name string, fallback *value) *value {
	all := c.config.Get("vars")
	v := cmp.Or(all.Get(cmp.Or(c.pkg, c.name)).Get(name), all.Get(name), fallback)
	if strings.Contains(v.Str(), "{{") {
		v = in.Expand(v.Str())
	}
	return in.Variable(name, v)
}

func (c *context) ref(call *pyeval.Call) *value {
	name := call.Arg(len(call.Args) - 1).Str()
	n := c.byName[name]
	if version := scalar(call.Arg(-1, "v", "version")); version != "" {
		n = c.byName[name+"@"+version]
	}
	switch {
	case name == "":
		return &value{Name: "ref"}
	case n == nil && c.recorded[name] != nil: // a package's
		n = recordedNode(model, c.recorded[name])
	case n == nil:
		n = &node{schema: c.target.Get("schema").Str(), alias: name}
	case n.isEphemeral():
		if !slices.Contains(c.inlined, n) {
			c.inlined = append(c.inlined, n)
		}
		return say(inlinedName(n))
	}
	return say(n.relation(c.quoting()))
}

func inlinedName(n *node) string { return "__dbt__cte__" + n.name }

func (c *context) source(name, table string) *value {
	n := c.sources[name+"."+table]
	switch record := c.recorded[name+"."+table]; {
	case name == "" || table == "":
		return &value{Name: "source"}
	case record != nil && (n == nil || strings.Contains(n.schema+n.alias, "${")):
		n = &node{schema: record.String("schema"), alias: cmp.Or(record.String("identifier"), table)}
	case n == nil:
		n = &node{schema: name, alias: table}
	}
	return say(n.relation(c.quoting()))
}
