package masking_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/masking"
	"github.com/bloodline-sql/bloodline/parser"
	"github.com/bloodline-sql/bloodline/plan"
)

var rangerExports = flag.Int("ranger-exports", 150, "how many random exports to import")

// This is a model of how Ranger's policy engine answers one request at a time. It shares nothing with the import,
// which never sees a request, and works on sets of names.

type modelResource struct {
	Values   []string `json:"values"`
	Excludes bool     `json:"isExcludes"`
}

type modelItem struct {
	Users      []string            `json:"users"`
	Groups     []string            `json:"groups"`
	Accesses   []map[string]any    `json:"accesses"`
	Conditions []map[string]string `json:"conditions,omitempty"`
	Mask       map[string]string   `json:"dataMaskInfo,omitempty"`
	Filter     map[string]string   `json:"rowFilterInfo,omitempty"`
}

type modelPolicy struct {
	Name            string                   `json:"name"`
	Service         string                   `json:"service"`
	Enabled         bool                     `json:"isEnabled"`
	Type            int                      `json:"policyType"`
	Priority        int                      `json:"policyPriority"`
	Resources       map[string]modelResource `json:"resources"`
	Allow           []modelItem              `json:"policyItems"`
	Deny            []modelItem              `json:"denyPolicyItems"`
	AllowExceptions []modelItem              `json:"allowExceptions"`
	DenyExceptions  []modelItem              `json:"denyExceptions"`
	DenyAllElse     bool                     `json:"isDenyAllElse"`
	Masks           []modelItem              `json:"dataMaskPolicyItems"`
	Filters         []modelItem              `json:"rowFilterPolicyItems"`
}

type modelZone struct {
	Resources []map[string][]string `json:"resources"`
	Policies  []modelPolicy         `json:"policies"`
}

type modelExport struct {
	Policies []modelPolicy        `json:"policies"`
	Zones    map[string]modelZone `json:"securityZones"`
	Tags     struct {
		Policies []modelPolicy `json:"policies"`
	} `json:"tagPolicies"`
}

// modelRequest has no column if it is about a whole table. The role is one user, or a user in one group.
type modelRequest struct {
	service, role, access   string
	database, table, column string
	// holds says whether the conditions of items are met, and owner whether the user owns the table.
	holds, owner bool
}

func (r modelResource) matches(name string) bool {
	return r.Excludes != slices.ContainsFunc(r.Values, func(pattern string) bool { ok, _ := path.Match(pattern, name); return ok })
}

func (p modelPolicy) isFor(r modelRequest) bool {
	if tag, ok := p.Resources["tag"]; ok {
		return p.Enabled && r.column == "b" && r.table == "t1" && tag.matches("pii")
	}
	column, hasColumn := p.Resources["column"]
	switch {
	case !p.Enabled, p.Service != r.service, !p.Resources["database"].matches(r.database), !p.Resources["table"].matches(r.table):
		return false
	case r.column != "":
		return hasColumn && column.matches(r.column)
	}
	return !hasColumn || slices.Contains(column.Values, "*") && !column.Excludes
}

func (i modelItem) isFor(r modelRequest) bool {
	named := slices.Contains(i.Users, r.role) || slices.Contains(i.Groups, r.role) || slices.Contains(i.Groups, "public") ||
		slices.Contains(i.Users, "{USER}") || r.owner && slices.Contains(i.Users, "{OWNER}")
	return named && (r.holds || i.Conditions == nil) && slices.ContainsFunc(i.Accesses, func(a map[string]any) bool {
		kind := strings.TrimPrefix(a["type"].(string), "hive:")
		return a["isAllowed"] == true && (kind == r.access || kind == "all")
	})
}

func firstFor(items []modelItem, r modelRequest) *modelItem {
	if at := slices.IndexFunc(items, func(i modelItem) bool { return i.isFor(r) }); at >= 0 {
		return &items[at]
	}
	return nil
}

// applying lists the policies of a type for a request, those of the highest priority first.
func (e *modelExport) applying(kind int, r modelRequest) []modelPolicy {
	policies := e.Policies
	for _, zone := range e.Zones {
		inside := zone.Resources[0]
		if slices.Contains(inside["database"], r.database) && (inside["table"] == nil || modelResource{Values: inside["table"]}.matches(r.table)) {
			policies = zone.Policies
		}
	}
	policies = slices.DeleteFunc(slices.Concat(e.Tags.Policies, policies), func(p modelPolicy) bool { return p.Type != kind || !p.isFor(r) })
	slices.SortStableFunc(policies, func(a, b modelPolicy) int { return b.Priority - a.Priority })
	return policies
}

func (e *modelExport) allows(r modelRequest) bool {
	allowed, priority := false, 0
	for _, p := range e.applying(0, r) {
		switch {
		case allowed && p.Priority < priority:
		case firstFor(p.Deny, r) != nil && firstFor(p.DenyExceptions, r) == nil:
			return false
		case firstFor(p.Allow, r) != nil && firstFor(p.AllowExceptions, r) == nil:
			allowed, priority = true, p.Priority
		case p.DenyAllElse:
			return false
		}
	}
	return allowed
}

func (e *modelExport) masks(r modelRequest) bool {
	for _, p := range e.applying(1, r) {
		if item := firstFor(p.Masks, r); item != nil {
			return item.Mask["dataMaskType"] != "MASK_NONE"
		}
	}
	return false
}

func (e *modelExport) filter(r modelRequest) string {
	r.column = ""
	for _, p := range e.applying(2, r) {
		if item := firstFor(p.Filters, r); item != nil {
			return item.Filter["filterExpr"]
		}
	}
	return ""
}

// permits answers for a statement that reads a column, of the rows where a has a value, or that changes a table.
func (e *modelExport) permits(r modelRequest, value string) bool {
	reading := r
	reading.access = "select"
	filter := e.filter(reading)
	if r.access == "select" {
		reading.column = "a"
		return e.allows(r) && e.allows(reading) && (filter == "" || strings.Contains(filter, "'"+value+"'"))
	}
	// Masks on tags stop updates too, which the import reports that it cannot carry over.
	untagged := modelExport{Policies: e.Policies, Zones: e.Zones}
	restricted := filter != ""
	for _, reading.column = range []string{"a", "b"} {
		restricted = restricted || untagged.masks(reading)
	}
	revoked := restricted && (r.access == "update" || r.access == "alter")
	return e.allows(r) && !revoked
}

// exportMaker writes random exports. A plain one uses only what can be carried over exactly.
type exportMaker struct {
	*rand.Rand
	plain bool
}

func (m exportMaker) pick(common []string, rare ...string) string {
	if !m.plain && len(rare) > 0 && m.IntN(5) == 0 {
		return rare[m.IntN(len(rare))]
	}
	return common[m.IntN(len(common))]
}

func (m exportMaker) sometimes(odds int) bool { return m.IntN(odds) == 0 }

func (m exportMaker) resource(names ...string) modelResource {
	return modelResource{Values: []string{m.pick(names)}, Excludes: !m.plain && m.sometimes(12)}
}

func (m exportMaker) items(most int, accesses ...string) (items []modelItem) {
	for range m.IntN(most + 1) {
		item := modelItem{Users: []string{m.pick([]string{"ann", "bo", "nobody"}, "{OWNER}", "{USER}")}}
		if m.sometimes(2) {
			item.Groups = []string{m.pick([]string{"ops", "public"})}
		}
		for range 1 + m.IntN(2) {
			item.Accesses = append(item.Accesses, map[string]any{"type": m.pick(accesses), "isAllowed": !m.sometimes(15)})
		}
		if !m.plain && m.sometimes(10) {
			item.Conditions = []map[string]string{{"type": "ip-range"}}
		}
		items = append(items, item)
	}
	return items
}

func (m exportMaker) policy(service string) modelPolicy {
	p := modelPolicy{Name: fmt.Sprint("p", m.Int()), Service: service, Enabled: !m.sometimes(15), Resources: map[string]modelResource{}}
	if m.sometimes(5) {
		p.Type = 1 + m.IntN(2)
		p.Resources["database"] = modelResource{Values: []string{m.pick([]string{"d1", "d2"})}}
		p.Resources["table"] = modelResource{Values: []string{m.pick([]string{"t1", "t2"})}}
	}
	switch p.Type {
	case 1:
		p.Resources["column"], p.Masks = modelResource{Values: []string{"b"}}, m.items(3, "select")
		for i := range p.Masks {
			p.Masks[i].Mask = map[string]string{"dataMaskType": m.pick([]string{"MASK", "MASK_NULL", "MASK_NONE"})}
		}
	case 2:
		p.Filters = m.items(3, "select")
		for i := range p.Filters {
			p.Filters[i].Filter = map[string]string{"filterExpr": m.pick([]string{"", "a = 'x'", "a IN ('x', 'y')"}, "a > 'y'")}
		}
	default:
		types := []string{"select", "select", "all", "all", "update", "create", "alter", "drop"}
		p.Resources["database"], p.Resources["table"] = m.resource("*", "*", "d1", "d2", "d*"), m.resource("*", "*", "t1", "t2", "u", "t?")
		if column := m.pick([]string{"*"}, "a", "b", "[none]"); column != "[none]" {
			p.Resources["column"] = m.resource(column)
		}
		p.Allow, p.AllowExceptions = m.items(4, types...), m.items(m.IntN(2), types...)
		p.Deny, p.DenyExceptions = m.items(m.IntN(2), types...), m.items(1, types...)
		p.DenyAllElse, p.Priority = m.sometimes(10), m.IntN(8)/7
	}
	return p
}

// policies has at most one policy that masks or filters, in a plain export: of two, Ranger takes the first and the import both.
func (m exportMaker) policies(most int, services ...string) (list []modelPolicy) {
	for range 1 + m.IntN(most) {
		p := m.policy(m.pick(services))
		if !m.plain || p.Type == 0 || !slices.ContainsFunc(list, func(other modelPolicy) bool { return other.Type > 0 }) {
			list = append(list, p)
		}
	}
	return list
}

func (m exportMaker) export() (e modelExport, services []string) {
	services = []string{"live"}
	if !m.plain && m.sometimes(6) {
		services = append(services, "test")
	}
	e.Policies = m.policies(6, services...)
	if m.sometimes(3) && len(services) == 1 {
		inside := map[string][]string{"database": {"d2"}}
		if m.sometimes(2) {
			inside["table"] = []string{"t1"}
		}
		e.Zones = map[string]modelZone{"z": {Resources: []map[string][]string{inside}, Policies: m.policies(3, services...)}}
	}
	if !m.plain && m.sometimes(4) {
		p := modelPolicy{Name: "tagged", Enabled: true, Resources: map[string]modelResource{"tag": {Values: []string{"pii"}}}, Deny: m.items(2, "hive:select")}
		if m.sometimes(2) {
			p.Type, p.Deny, p.Masks = 1, nil, p.Deny
			for i := range p.Masks {
				p.Masks[i].Mask = map[string]string{"dataMaskType": "hive:MASK"}
			}
		}
		e.Tags.Policies = append(e.Tags.Policies, p)
	}
	// A service without policies is not in the export at all.
	return e, slices.DeleteFunc(services, func(service string) bool {
		return !slices.ContainsFunc(e.Policies, func(p modelPolicy) bool { return p.Service == service })
	})
}

var modelStatements = map[string]string{
	"update": "INSERT INTO %s VALUES ('x', 'x')", "create": "CREATE TABLE %s (a STRING, b STRING)",
	"alter": "ALTER TABLE %s ADD COLUMNS (c STRING)", "drop": "DROP TABLE %s",
}

// importCheck puts the same questions to the model and to the imported policy.
type importCheck struct {
	export   modelExport
	services []string
	policy   *masking.Policy
	tables   *plan.Catalog
	// exact is true if the import must also allow all that Ranger does.
	exact bool
}

// inEveryCase reports whether something holds of a request whatever the import cannot know.
func (c importCheck) inEveryCase(r modelRequest, holds func(modelRequest) bool) bool {
	for _, r.service = range c.services {
		for i := range 4 {
			r.holds, r.owner = i&1 != 0, i&2 != 0
			if !holds(r) {
				return false
			}
		}
	}
	return true
}

func (c importCheck) compare(r modelRequest, value string) (allowed bool, fault string) {
	name := r.database + "." + r.table
	sql := fmt.Sprintf("SELECT %s FROM %s WHERE a = '%s'", r.column, name, value)
	if r.access != "select" {
		sql = fmt.Sprintf(modelStatements[r.access], name)
	}
	request := masking.Request{Role: r.role, Catalog: c.tables}
	allowed = c.policy.Permissions(sql, request).Allowed
	want := c.inEveryCase(r, func(r modelRequest) bool { return c.export.permits(r, value) })
	if allowed && !want || c.exact && allowed != want {
		return allowed, fmt.Sprintf("for %s, %s is allowed: %v, but in Ranger: %v", r.role, sql, allowed, want)
	}
	if allowed && r.column == "b" && !c.inEveryCase(r, func(r modelRequest) bool { return !c.export.masks(r) }) &&
		!slices.ContainsFunc(c.policy.Mask(sql, request).Changes, func(change masking.Change) bool { return change.Kind == "mask" }) {
		return allowed, fmt.Sprintf("for %s, Ranger masks %s and the import does not", r.role, sql)
	}
	return allowed, ""
}

func (c importCheck) requests() (list []modelRequest) {
	for _, role := range c.policy.Roles() {
		for _, name := range modelTables {
			database, table, _ := strings.Cut(name, ".")
			add := func(access, column string) {
				list = append(list, modelRequest{role: role, access: access, database: database, table: table, column: column})
			}
			add("select", "a")
			add("select", "b")
			for access := range modelStatements {
				add(access, "")
			}
		}
	}
	return list
}

var modelTables = []string{"d1.t1", "d1.t2", "d1.u", "d2.t1", "d2.t2", "e.t1"}

func TestTheImportAgreesWithAModelOfRanger(t *testing.T) {
	var ddl string
	for _, name := range modelTables {
		ddl += fmt.Sprintf(modelStatements["create"], name) + ";\n"
	}
	tables := plan.NewCatalog([]*parser.Script{parser.Parse("ddl.sql", []byte(ddl), parser.Options{})}, plan.Options{})
	p := newProject(t, map[string]string{"ddl.sql": ddl, "bloodline.yaml": ""})
	asked, allowed, exact := 0, 0, 0
	for seed := range *rangerExports {
		maker := exportMaker{Rand: rand.New(rand.NewPCG(uint64(seed), 17)), plain: seed%2 == 0}
		c := importCheck{tables: tables}
		c.export, c.services = maker.export()
		text, err := json.Marshal(c.export)
		must(t, err)
		imported, err := masking.ImportRanger("export.json", text)
		must(t, err)
		// Whatever is not carried over exactly must have a note. These three say nothing of that.
		c.exact = maker.plain && !slices.ContainsFunc(imported.Notes, func(n masking.Note) bool {
			return !strings.Contains(n.Message, "members of") && !strings.Contains(n.Message, "disabled") && !strings.Contains(n.Message, "no access of its own")
		})
		if c.exact {
			exact++
		}
		p.write(t, "bloodline.yaml", strings.TrimPrefix(imported.Text, "{}\n")+`tags: {pii: {columns: ["*.t1.b"]}}`)
		c.policy = p.load(t)
		for _, r := range c.requests() {
			yes, fault := c.compare(r, maker.pick([]string{"x", "y", "a"}))
			if fault != "" {
				t.Fatalf("seed %d: %s\n%s\n%s%v", seed, fault, text, imported.Text, imported.Notes)
			}
			asked++
			if yes {
				allowed++
			}
		}
	}
	t.Logf("%d exports, %d of them carried over exactly; %d of %d requests allowed", *rangerExports, exact, allowed, asked)
	if allowed < asked/10 || exact < *rangerExports/4 {
		t.Error("that is too few to show anything")
	}
}
