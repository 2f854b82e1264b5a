package dbt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/host/dbt/macro"
)

// warehouseMember gives one of the names through which a template reaches the warehouse, or nil.
func (c *context) warehouseMember(name string) value {
	switch name {
	case "adapter":
		return macro.Module(func(method string) value {
			return macro.Function(func(a macro.Args) value { return c.callAdapter(method, a) })
		})
	case "api":
		return macro.Module(c.api)
	case "run_query":
		return macro.Function(func(a macro.Args) value { return c.run(a.Text(0, "sql")) })
	case "statement", "set_sql_header":
		return macro.Function(func(a macro.Args) value {
			if body, ok := a.Named.Get("caller").(macro.Function); ok {
				c.run(body(macro.Args{}).String())
			}
			return say("")
		})
	case "load_result":
		return macro.Function(func(macro.Args) value { return c.Unknown("run_query") })
	case "load_relation", "load_cached_relation":
		return macro.Function(func(a macro.Args) value { return c.existing(c.relationIn(a.At(0, "relation"))) })
	}
	return nil
}

// run notes SQL that a template runs, and gives its result, which is not known.
func (c *context) run(sql string) value {
	c.Spend(len(c.queries))
	isSame := func(q macro.Fragment) bool { return q.Text == sql }
	if c.executing && strings.TrimSpace(sql) != "" && !slices.ContainsFunc(c.queries, isSame) {
		c.queries = append(c.queries, macro.Fragment{Text: sql, Start: c.Start, End: c.End})
	}
	return c.Unknown("run_query")
}

func (c *context) callAdapter(method string, a macro.Args) value {
	switch method {
	case "dispatch":
		return c.dispatch(a.Text(0, "macro_name"), texts(a.At(1, "macro_namespace", "packages")))
	case "quote":
		return say(c.quoteColumn(a.Text(0, "identifier")))
	case "type":
		return c.targetAttribute("type")
	case "get_relation":
		return c.existing(relation{of: c.project}.with(a))
	case "get_columns_in_relation":
		return macro.Copy(c.columnsOf(c.relationIn(a.At(0, "relation"))))
	case "knows_columns": // ours, for the stand-ins
		return macro.Bool(!slices.ContainsFunc(c.columnsOf(c.relationIn(a.At(0))).Items, isUnknownColumn))
	case "check_schema_exists":
		return macro.Bool(true)
	case "create_schema", "drop_schema", "drop_relation", "commit":
		return say("")
	}
	return nil
}

func (c *context) quoteColumn(name string) string {
	if macro.HasHole(name) {
		return name
	}
	return c.quoting().Name(name)
}

// parentAdapters have macros that another adapter falls back on.
var parentAdapters = map[string]string{"redshift": "postgres", "databricks": "spark", "alloydb": "postgres", "greenplum": "postgres"}

// dispatch finds the adapter's version of a macro. The root's search_order, or else the root itself, comes before the macro's package.
func (c *context) dispatch(name string, namespaces []string) value {
	adapters := []string{c.adapter, parentAdapters[c.adapter], "default"}
	if len(namespaces) == 0 { // each name is then looked up as any other is
		for _, adapter := range adapters {
			if m := cmp.Or(c.home.macros[adapter+"__"+name], c.root.macros[adapter+"__"+name]); m != nil {
				return c.Function(m)
			}
		}
	}
	for _, owner := range slices.Concat(c.searchOrder(namespaces...), []string{c.root.name}, namespaces, []string{c.home.name, c.Package, "dbt"}) {
		for _, adapter := range adapters {
			if found := c.macroOf(owner, adapter+"__"+name); found != nil {
				return found
			}
		}
	}
	for _, owner := range append(namespaces, "dbt") {
		if m := standIns()[owner][name]; m != nil {
			return c.Function(m)
		}
	}
	return c.Unknown(name)
}

// searchOrder gives the packages that the root lists for some namespaces.
func (p *project) searchOrder(namespaces ...string) (order []string) {
	for _, entry := range listAt(p.root.config, "dispatch") {
		if slices.Contains(namespaces, textAt(entry, "macro_namespace")) {
			order = append(order, texts(macro.Get(entry, "search_order"))...)
		}
	}
	return order
}

// relationIn reads an argument, which may be the text of a name.
func (c *context) relationIn(argument value) relation {
	if r, ok := argument.(relation); ok {
		return r
	}
	name := strings.NewReplacer("`", "", `"`, "").Replace(strings.TrimSpace(macro.Text(argument)))
	dot := strings.LastIndexByte(name, '.')
	return relation{of: c.project, schema: name[:max(0, dot)], identifier: name[dot+1:]}
}

func (c *context) isThis(r relation) bool {
	return c.node != nil && c.node.kind != sourceTable && r.key() == c.node.key()
}

// existing takes every table to exist but the model's own, which does not on the first run.
func (c *context) existing(r relation) value {
	if c.isThis(r) {
		c.askedIncremental = true
		if !c.incremental {
			return macro.None{}
		}
	}
	return r
}

func (c *context) api(class string) value {
	return macro.Module(func(method string) value {
		return macro.Function(func(a macro.Args) value {
			switch class + "." + method {
			case "Relation.create":
				return relation{of: c.project}.with(a)
			case "Relation.add_ephemeral_prefix":
				return say("__dbt__cte__" + a.Text(0))
			case "Column.translate_type":
				if kind := strings.ToLower(a.Text(0)); kind != "string" {
					return say(kind)
				}
				return say(c.textType())
			case "Column.numeric_type":
				return say(a.Text(0) + "(" + a.Text(1) + ", " + a.Text(2) + ")")
			case "Column.string_type":
				return say(c.textType())
			case "Column.create":
				return column{in: c.project, name: a.Text(0, "name"), dataType: a.Text(1, "label_or_dtype")}
			}
			return nil
		})
	})
}

func (p *project) textType() string {
	if p.adapter == "mysql" || p.adapter == "mariadb" {
		return "char"
	}
	if p.quoting().NameQuote == "`" {
		return "string"
	}
	return "varchar"
}

// columnsOf answers from the catalog. A table that may have more columns gets those that YAML lists, and one that is not known.
func (c *context) columnsOf(r relation) *macro.List {
	if !c.executing {
		return macro.NewList()
	}
	key := r.key()
	unknown := column{in: c.project, name: c.Unknown(ast.EachColumn + key).Hole}
	// A model's own columns come of this very rendering.
	if c.guessing || r.inlined || c.isThis(r) {
		return macro.NewList(unknown)
	}
	if c.columns[key] != nil {
		return c.columns[key]
	}
	known, open := c.found.Columns(key)
	list, seen := macro.NewList(), map[string]bool{}
	add := func(name, spelling, dataType string) {
		if c.quoting().Capitals {
			name = strings.ToUpper(name)
		}
		if !seen[strings.ToLower(name)] && name != "" {
			seen[strings.ToLower(name)] = true
			list.Items = append(list.Items, column{in: c.project, name: cmp.Or(spelling, name), dataType: dataType})
		}
	}
	for _, next := range known {
		add(next.Name, next.Spelling, next.Type)
	}
	if open {
		if r.made != nil && r.made.kind == sourceTable {
			for _, entry := range listAt(r.made.properties, "columns") {
				add(textAt(entry, "name"), "", textAt(entry, "data_type"))
			}
		}
		list.Items = append(list.Items, unknown)
	}
	if c.columns == nil {
		c.columns = map[string]*macro.List{}
	}
	c.columns[key] = list
	return list
}

// column is an item of get_columns_in_relation. dataType is "" if it is not known.
type column struct {
	in             *project
	name, dataType string
}

func isUnknownColumn(v value) bool { return macro.HasHole(v.String()) }

func (c column) String() string { return c.name }

// typeWords tell the answers of a column's methods from its type.
var typeWords = map[string][]string{
	"is_string":  {"char", "text", "string"},
	"is_integer": {"int"},
	"is_float":   {"float", "double", "real"},
	"is_numeric": {"numeric", "decimal", "number"},
	"is_number":  {"int", "float", "double", "real", "numeric", "decimal", "number"},
}

// Attribute implements macro.Object.
func (c column) Attribute(name string) value {
	switch name {
	case "name", "column":
		return say(c.name)
	case "quoted":
		if macro.HasHole(c.name) {
			return say(c.name)
		}
		return say(c.in.quoting().Name(c.name))
	case "dtype", "data_type":
		if c.dataType == "" {
			return c.in.holes.Unknown(typeHole)
		}
		return say(c.dataType)
	}
	if words := typeWords[name]; words != nil && c.dataType != "" {
		return macro.Function(func(macro.Args) value {
			return macro.Bool(slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(c.dataType), word) }))
		})
	}
	return c.in.holes.Unknown("column." + name)
}

// typeHole names a type that is not known. A condition on it goes both ways, and in SQL any type will do.
const typeHole = "column.data_type"
