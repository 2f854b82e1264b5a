package ranger

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
	"github.com/bloodline-sql/bloodline/masking/internal/sqltext"
)

// Exporter writes one mask policy for each protected column, since Ranger's take no wildcards.
type Exporter struct {
	Set     *policy.Set
	Service string
	// Groups names the roles as Ranger's groups, and not as its roles.
	Groups bool
	// Exact writes each mask as an expression, and not as one of Hive's own functions.
	Exact bool
	Notes []Note

	policies []rangerPolicy
}

// Add exports the masks on a table. columns has the undeclared ones that are known by name too.
func (e *Exporter) Add(table *catalog.Table, columns []string) {
	everybody, _ := e.Set.Role("")
	protection := everybody.Of(table)
	if len(protection.Rules) == 0 {
		return
	}
	for _, column := range columns {
		rules := protection.On(table, column)
		if table.View != nil { // Hive masks the tables behind a view
			rules = slices.DeleteFunc(rules, policy.Rule.Inherited)
		}
		if len(rules) > 0 && column != catalog.Rest {
			e.column(table, column, rules)
		}
	}
	if table.Open && protection.On(table, catalog.Rest) != nil {
		e.Notes = append(e.Notes, Note{table.Name, "its columns are not all declared, so only those that are known by name get a policy"})
	}
}

func (e *Exporter) column(table *catalog.Table, column string, rules []policy.Rule) {
	parts := catalog.ParseName(table.Name)
	database, name := parts.Database, parts.Table
	p := rangerPolicy{
		Service: e.Service, Name: "bloodline: " + table.Name + "." + column, Description: rules[0].Reason(), Enabled: new(true), Type: maskPolicy,
		Resources: map[string]resource{"database": {Values: []string{database}}, "table": {Values: []string{name}}, "column": {Values: []string{column}}},
	}
	var of *ast.Type
	if at := table.Column(column); at >= 0 {
		of = table.Columns[at].Type
	}
	general := e.info(p.Name, of, rules)
	for _, role := range e.Set.Roles() {
		own := e.info(p.Name, of, slices.DeleteFunc(slices.Clone(rules), func(r policy.Rule) bool { return slices.Contains(r.Entry.Except, role) }))
		if own == general {
			continue
		}
		i := slices.IndexFunc(p.Masks, func(other item) bool { return *other.Mask == own })
		if i < 0 {
			i, p.Masks = len(p.Masks), append(p.Masks, newItem(own))
		}
		if e.Groups {
			p.Masks[i].Groups = append(p.Masks[i].Groups, role)
		} else {
			p.Masks[i].Roles = append(p.Masks[i].Roles, role)
		}
	}
	// The first item that matches a user wins, so the one for everybody comes last.
	rest := newItem(general)
	rest.Groups = []string{everyone}
	p.Masks = append(p.Masks, rest)
	e.policies = append(e.policies, p)
}

func newItem(info maskInfo) item {
	return item{Accesses: []access{{"select", new(true)}}, Users: []string{}, Groups: []string{}, Roles: []string{}, Mask: &info}
}

func (e *Exporter) info(name string, of *ast.Type, rules []policy.Rule) maskInfo {
	if len(rules) == 0 {
		return maskInfo{Type: maskNone}
	}
	value := sqltext.Value{Operand: sqltext.Plain(policy.Placeholder), Type: of}
	var mask policy.Mask
	for _, rule := range rules {
		value.Parts, mask = append(value.Parts, sqltext.Part{Path: rule.Path, Mask: rule.Mask(of)}), mask.Stricter(rule.Mask(of))
	}
	keyed := slices.ContainsFunc(value.Parts, func(p sqltext.Part) bool { return p.Path != "" })
	switch {
	case (keyed || of.Complex()) && !of.Is("struct"):
		e.note(name, "Ranger cannot mask inside this column, so all of it is nullified")
		return maskInfo{Type: maskTypes[policy.Nullify]}
	case of.Is("struct") || e.Exact && mask.Method != policy.Nullify:
		text, err := sqltext.Dialect{Spec: dialect.OfRanger}.Mask(value)
		if err != nil {
			e.note(name, err.Error()+", so all of it is nullified")
			return maskInfo{Type: maskTypes[policy.Nullify]}
		}
		return maskInfo{maskTypes[policy.Custom], text.SQL}
	case mask.Method == policy.Redact || mask.Method == policy.ShowFirst4 || mask.Method == policy.ShowLast4:
		e.note("Ranger's mask types", "they call Hive's functions, which leave short values and some scripts readable; an exact export does not")
	}
	return maskInfo{maskTypes[mask.Method], mask.Expression}
}

func (e *Exporter) note(about, message string) {
	if note := (Note{about, message}); !slices.Contains(e.Notes, note) {
		e.Notes = append(e.Notes, note)
	}
}

// JSON writes the policies in the form that Ranger imports.
func (e *Exporter) JSON() (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(export{Policies: append([]rangerPolicy{}, e.policies...)})
	return text.String(), err
}
