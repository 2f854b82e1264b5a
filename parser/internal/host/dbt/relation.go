package dbt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host/dbt/macro"
)

// relation is the name of a table, as ref(), source() and this give it.
type relation struct {
	// database is a catalog. It and schema may be "", and schema may be written catalog.database.
	database, schema, identifier string
	// of is the project whose dialect quotes it, and made the node that it is. made may be nil.
	of   *project
	made *node
	// inlined is true if it names an ephemeral model's CTE.
	inlined bool
	// batchFilter is the condition under which a microbatch model reads it, or "".
	batchFilter string
}

// parts leaves out a database that is not known, and the target's own unless the project has others.
func (r relation) parts() []string {
	parts := strings.FieldsFunc(r.schema, func(c rune) bool { return c == '.' })
	isPlain := r.database == "" || macro.HasHole(r.database) || r.database == r.of.database && !r.of.namesDatabases
	if !isPlain && len(parts) < 2 && r.database != r.schema {
		parts = []string{r.database, cmp.Or(r.schema, noSchema)}
	}
	if r.identifier != "" {
		parts = append(parts, r.identifier)
	}
	for i, part := range parts {
		parts[i] = strings.Trim(part, "`\"")
	}
	return parts[max(0, len(parts)-3):]
}

func (r relation) String() string {
	parts := r.parts()
	for i, part := range parts {
		parts[i] = quoted(r.of.quoting(), part)
		if r.of.quotesNames() && !macro.HasHole(part) {
			parts[i] = r.of.quoting().Folded(strings.ToLower(part))
		}
	}
	name := strings.Join(parts, ".")
	if r.batchFilter != "" {
		return "(SELECT * FROM " + name + " WHERE " + r.batchFilter + ")"
	}
	return name
}

// quotesNames reports whether dbt quotes the names of tables, so that a model needs no space around them.
func (p *project) quotesNames() bool {
	byDefault := !p.quoting().Capitals && dialect.Of(p.dialect).Family != dialect.Default.Family
	return byDefault && p.root != nil && macro.Get(p.root.config, "quoting", "identifier") != macro.Bool(false)
}

// key is its name as the catalog has it.
func (r relation) key() string { return strings.ToLower(r.of.holes.Show(strings.Join(r.parts(), "."))) }

var (
	identifier = dialect.NewPattern(`^[A-Za-z_]\w*$`)
	reserved   = strings.Fields(`all and any array as asc between both by case cast check column constraint create cross current date default desc distinct
		else end except exists false fetch for from full function grant group having if in index inner insert intersect interval into is join key lateral
		left like limit not null of offset on or order outer over partition primary range references right row rows select set table then time timestamp
		to true union unique update user using values view when where window with`)
)

// quoted leaves a name bare where it can, since macros add to names, and quotes may make their letter case count.
func quoted(quoting dialect.Quoting, name string) string {
	lower := strings.ToLower(name)
	if macro.HasHole(name) || identifier().MatchString(name) && !slices.Contains(reserved, lower) {
		return name
	}
	return quoting.Folded(lower)
}

// Attribute implements macro.Object.
func (r relation) Attribute(name string) value {
	isView := r.made != nil && r.made.isView()
	switch name {
	case "database", "project":
		if r.database == "" {
			return r.of.holes.Unknown("target.database")
		}
		return say(r.database)
	case "schema", "dataset":
		return say(cmp.Or(r.schema, noSchema))
	case "identifier", "name", "table":
		return say(r.identifier)
	case "is_cte":
		return macro.Bool(r.inlined)
	case "is_view":
		return macro.Bool(isView)
	case "is_table":
		return macro.Bool(!isView)
	case "type":
		if isView {
			return say("view")
		}
		return say("table")
	case "metadata":
		return macro.NewDict(map[string]value{"type": say("Relation")})
	case "get", "render", "include", "quote", "incorporate", "replace_path", "without_identifier":
		return macro.Function(func(a macro.Args) value { return r.call(name, a) })
	}
	return nil
}

func (r relation) call(method string, a macro.Args) value {
	switch method {
	case "get":
		return macro.Or(r.Attribute(a.Text(0)), a.At(1), macro.None{})
	case "render":
		r.batchFilter = ""
		return say(r.String())
	case "without_identifier":
		r.identifier, r.batchFilter = "", ""
	case "include":
		for i, part := range r.fields() {
			if a.At(i, part.name) == macro.Bool(false) {
				*part.text = ""
			}
		}
	case "incorporate":
		path, _ := a.Named.Get("path").(*macro.Dict)
		return r.with(macro.Args{Named: path})
	case "replace_path":
		return r.with(a)
	}
	return r
}

type field struct {
	name string
	text *string
}

func (r *relation) fields() []field {
	return []field{{"database", &r.database}, {"schema", &r.schema}, {"identifier", &r.identifier}}
}

// with replaces the parts that the arguments of a call give.
func (r relation) with(a macro.Args) relation {
	for i, part := range r.fields() {
		if given := a.At(i, part.name); given != nil {
			*part.text = macro.Text(given)
		}
	}
	if r.schema == noSchema && r.of.schema == "" {
		r.schema = ""
	}
	r.made, r.batchFilter = nil, ""
	return r
}
