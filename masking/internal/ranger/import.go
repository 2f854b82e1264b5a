package ranger

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
)

// Note is something of a policy that could not be carried over as it is.
type Note struct{ Policy, Message string }

// Imported is an export in the terms of the configuration. What cannot be carried over has a note.
type Imported struct {
	Masks []config.Mask
	Roles map[string][]config.Grant
	Notes []Note
}

type importer struct {
	Imported
	// names gives the role of each user, group and role; it has a prefix only if two of those share a name.
	names   map[principal]string
	current *rangerPolicy
}

type principal struct{ kind, name string }

// Import reads an export. Each user, group and role in it becomes one role.
func Import(name string, content []byte) (*Imported, error) {
	e, err := decode(name, content)
	if err != nil {
		return nil, err
	}
	m := &importer{Imported: Imported{Roles: map[string][]config.Grant{}}, names: map[principal]string{}}
	policies := m.usable(e)
	m.nameRoles(policies)
	// Denials are applied after all the grants.
	for _, step := range []func(*rangerPolicy){m.allow, m.deny, m.filterRows, m.mask} {
		for _, m.current = range policies {
			step(m.current)
		}
	}
	return &m.Imported, nil
}

func (m *importer) note(message string) {
	if note := (Note{m.current.Name, message}); !slices.Contains(m.Notes, note) {
		m.Notes = append(m.Notes, note)
	}
}

// usable lists the enabled policies that are on tables, one for each set of resources.
func (m *importer) usable(e *export) (policies []*rangerPolicy) {
	all := e.Policies
	if e.TagPolicies != nil {
		all = append(all, e.TagPolicies.Policies...)
	}
	for i := range all {
		m.current = &all[i]
		for _, resources := range append([]map[string]resource{all[i].Resources}, all[i].AdditionalResources...) {
			p := all[i]
			p.Resources = resources
			others := slices.DeleteFunc(slices.Sorted(maps.Keys(resources)), func(kind string) bool { return kind == "database" || kind == "table" || kind == "column" })
			switch {
			case p.Enabled != nil && !*p.Enabled:
				m.note("it is disabled, and is left out")
			case len(others) > 0:
				m.note(fmt.Sprintf("it is on the resource %q and not on tables, and is left out", others[0]))
			case len(resources["database"].Values) == 0 || len(resources["table"].Values) == 0:
				m.note("it names no table, and is left out")
			case p.Type < accessPolicy || p.Type > rowFilterPolicy:
				m.note(fmt.Sprintf("its type %d is not known, and it is left out", p.Type))
			default:
				policies = append(policies, &p)
				if p.Priority > 0 {
					m.note("its priority cannot be expressed: a denial, and the stricter mask, always win")
				}
			}
		}
	}
	return policies
}

func (i item) principals() (list []principal) {
	for kind, names := range map[string][]string{"user": i.Users, "group": i.Groups, "role": i.Roles} {
		for _, name := range names {
			list = append(list, principal{kind, name})
		}
	}
	slices.SortFunc(list, func(a, b principal) int { return strings.Compare(a.kind+a.name, b.kind+b.name) })
	return list
}

// isMacro is true of {USER} and {OWNER}, which Ranger fills in for each request.
func isMacro(name string) bool { return strings.Contains(name, "{") }

func (m *importer) nameRoles(policies []*rangerPolicy) {
	kinds := map[string]map[string]bool{}
	for _, m.current = range policies {
		for _, item := range m.current.items() {
			for _, who := range item.principals() {
				if isMacro(who.name) {
					m.note(who.name + " depends on who asks; it is granted nothing, and what is hidden from it is hidden from all")
				} else if who.name != "" {
					if kinds[who.name] == nil {
						kinds[who.name] = map[string]bool{}
					}
					kinds[who.name][who.kind] = true
				}
			}
		}
	}
	for name, used := range kinds {
		for kind := range used {
			role := name
			if len(used) > 1 {
				role = kind + ":" + name
			}
			m.names[principal{kind, name}], m.Roles[role] = role, nil
		}
	}
}

func (m *importer) allRoles() []string { return slices.Sorted(maps.Keys(m.Roles)) }

// rolesOf lists the roles that an item is for. One that restricts is taken to be for all whom it may be for.
func (m *importer) rolesOf(i item, restricts bool) (roles []string) {
	for _, who := range i.principals() {
		if who == (principal{"group", everyone}) || restricts && isMacro(who.name) {
			return m.allRoles()
		} else if role, ok := m.names[who]; ok {
			roles = append(roles, role)
		}
	}
	return roles
}

func (m *importer) isConditional(i item) bool {
	return len(i.Conditions)+len(m.current.Conditions)+len(m.current.Schedules) > 0
}

var globEscapes = strings.NewReplacer(`\`, `\\`, "[", `\[`, "{", `\{`)

// patterns gives a resource's values as globs. A macro could be anything, so if restricts is false it is left out.
func (m *importer) patterns(values []string, restricts bool) (globs []string) {
	for _, value := range values {
		if isMacro(value) {
			m.note(value + " depends on who asks; nothing is granted on it, and what is hidden there is hidden everywhere")
			value = "*"
			if !restricts {
				continue
			}
		}
		globs = append(globs, globEscapes.Replace(strings.ToLower(strings.TrimSpace(value))))
	}
	return globs
}

// tables gives globs for the tables of the current policy, and for those that it leaves out.
func (m *importer) tables(restricts bool) (included, excluded []string) {
	cross := func(databases, tables []string) (names []string) {
		for _, database := range databases {
			for _, table := range tables {
				names = append(names, database+"."+table)
			}
		}
		return names
	}
	split := func(r resource) (in, out []string) {
		if r.Excludes {
			return []string{"*"}, m.patterns(r.Values, true)
		}
		return m.patterns(r.Values, restricts), nil
	}
	databases, otherDatabases := split(m.current.Resources["database"])
	tables, otherTables := split(m.current.Resources["table"])
	included, excluded = cross(databases, tables), append(cross(otherDatabases, []string{"*"}), cross(databases, otherTables)...)
	if restricts && excluded != nil {
		m.note("its exclusions cannot be expressed, so it holds for the excluded names too")
	}
	return included, excluded
}

// mask turns each item into a mask. Ranger applies only the first item that matches a role, so the other roles are excepted.
func (m *importer) mask(p *rangerPolicy) {
	if p.Type != maskPolicy {
		return
	}
	tables, _ := m.tables(true)
	columns := m.patterns(p.Resources["column"].Values, true)
	if p.Resources["column"].Excludes || columns == nil {
		m.note("it does not list the columns to mask, so all of them are")
		columns = []string{"*"}
	}
	settled := map[string]bool{}
	for _, item := range p.Masks {
		mask, hides := m.method(item.Mask)
		roles := slices.DeleteFunc(m.rolesOf(item, hides), func(role string) bool { return settled[role] })
		if m.isConditional(item) {
			m.note("its conditions cannot be expressed, so its masks always hold and its exemptions never do")
		} else {
			for _, role := range roles {
				settled[role] = true
			}
		}
		if !hides || len(roles) == 0 {
			continue
		}
		mask.Except = slices.DeleteFunc(m.allRoles(), func(role string) bool { return slices.Contains(roles, role) })
		for _, table := range tables {
			for _, column := range columns {
				mask.Column = table + "." + column
				m.Masks = append(m.Masks, mask)
			}
		}
	}
}

// method gives an item's mask, or false if the item leaves the value unmasked.
func (m *importer) method(info *maskInfo) (mask config.Mask, hides bool) {
	if info == nil {
		info = &maskInfo{}
	}
	kind := strings.ToUpper(strings.TrimPrefix(info.Type, "hive:"))
	if kind == maskNone {
		return mask, false
	}
	fault := fmt.Errorf("the mask type %q is not known", info.Type)
	for method, name := range maskTypes {
		if name == kind {
			mask.Method, fault = string(method), nil
		}
	}
	if mask.Method == string(policy.Custom) {
		mask.Expression = strings.TrimSpace(info.Expression)
		_, fault = policy.CheckExpression(mask.Expression)
	}
	if fault != nil {
		m.note(fault.Error() + "; the column is nullified")
		return config.Mask{Method: string(policy.Nullify)}, true
	}
	return mask, true
}
