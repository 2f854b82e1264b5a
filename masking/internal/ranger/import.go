package ranger

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/project/config"
)

// Note is something of a policy that could not be carried over as it is.
type Note struct{ Policy, Message string }

// Imported is an export in the terms of the configuration. What cannot be
// carried over has a note, and errs towards denial.
type Imported struct {
	Masks      []config.Mask
	Roles      grants
	DeniedTags map[string][]string
	Notes      []Note
}

type importer struct {
	Imported
	// names gives the role of each user, group and role; it has a prefix only if two of those share a name.
	names map[principal]string
	// roles lists them all, sorted.
	roles []string
	noted map[Note]bool
}

// Import reads an export. Each user, group and role in it becomes one role. service
// picks one of several Hive services; with "", a role gets what all of them allow it.
func Import(name string, content []byte, service string) (*Imported, error) {
	e, err := decode(name, content)
	if err != nil {
		return nil, err
	}
	m := &importer{Imported: Imported{DeniedTags: map[string][]string{}}, names: map[principal]string{}, noted: map[Note]bool{}}
	all := e.all()
	services := servicesOf(all)
	if service != "" {
		if !slices.Contains(services, service) {
			return nil, fmt.Errorf("%s has no policies on tables for the service %q; it has them for: %s", name, service, strings.Join(services, ", "))
		}
		services = []string{service}
		all = slices.DeleteFunc(all, func(p *rangerPolicy) bool { return p.Service != service && !p.isOnTags() })
	}
	if len(services) > 1 {
		m.note("the export", "it holds the services "+strings.Join(services, ", ")+
			"; a role gets only what all of them allow it, with the masks of each; choose one with --service")
	}
	usable := m.usable(all)
	m.nameRoles(usable)
	m.Roles = grants{}
	for i, service := range services {
		allowed := m.service(service, usable, m.zonesOf(service, e, all))
		if i > 0 {
			allowed = allowed.within(m.Roles)
		}
		m.Roles = allowed
	}
	for _, p := range usable {
		if p.isOnTags() {
			m.tagPolicy(p)
		}
		if p.Type == maskPolicy {
			m.mask(p)
		}
	}
	for _, role := range m.roles {
		m.Roles[role] = slices.Clip(m.Roles[role]) // a role without grants is listed too
	}
	return &m.Imported, nil
}

func (m *importer) note(about, message string) {
	if note := (Note{Policy: about, Message: message}); !m.noted[note] {
		m.noted[note] = true
		m.Notes = append(m.Notes, note)
	}
}

// all lists every policy of an export, once for each of its sets of resources.
func (e *export) all() (policies []*rangerPolicy) {
	add := func(list []rangerPolicy, zone string) {
		for _, p := range list {
			p.Zone, p.Service = cmp.Or(p.Zone, zone), cmp.Or(p.Service, e.Service)
			for _, resources := range append([]map[string]resource{p.Resources}, p.AdditionalResources...) {
				p.Resources = resources
				policies = append(policies, new(p))
			}
		}
	}
	add(e.Policies, "")
	for _, name := range slices.Sorted(maps.Keys(e.Zones)) {
		add(e.Zones[name].Policies, name)
	}
	if e.TagPolicies != nil {
		add(e.TagPolicies.Policies, "")
	}
	return policies
}

func (p *rangerPolicy) names(kind string) bool { return len(p.Resources[kind].Values) > 0 }

func (p *rangerPolicy) isOnTags() bool { return p.names("tag") }

// servicesOf lists the services that have policies on databases.
func servicesOf(policies []*rangerPolicy) []string {
	services := map[string]bool{}
	for _, p := range policies {
		if p.names("database") {
			services[p.Service] = true
		}
	}
	return slices.Sorted(maps.Keys(services))
}

// usable keeps the enabled policies that are on tables or tags.
func (m *importer) usable(all []*rangerPolicy) (policies []*rangerPolicy) {
	for _, p := range all {
		others := slices.DeleteFunc(slices.Sorted(maps.Keys(p.Resources)), func(kind string) bool {
			return kind == "database" || kind == "table" || kind == "column" || kind == "tag"
		})
		switch {
		case p.Enabled != nil && !*p.Enabled:
			m.note(p.Name, "it is disabled, and is left out")
		case len(others) > 0:
			m.note(p.Name, fmt.Sprintf("it is on the resource %q and not on tables, and is left out", others[0]))
		case !p.isOnTags() && (!p.names("database") || !p.names("table")):
			m.note(p.Name, "it names no table, and is left out")
		case p.Type < accessPolicy || p.Type > rowFilterPolicy:
			m.note(p.Name, fmt.Sprintf("its type %d is not known, and it is left out", p.Type))
		default:
			policies = append(policies, p)
			if p.Priority > 0 && (p.Type != accessPolicy || p.isOnTags()) {
				m.note(p.Name, "its priority cannot be expressed, so it lifts no other mask, filter or denial")
			}
		}
	}
	return policies
}

// tagPolicy carries over what a policy on tags takes away. Which columns have a tag is not in the export.
func (m *importer) tagPolicy(p *rangerPolicy) {
	tags := m.tags(p)
	if p.Type == maskPolicy {
		m.note(p.Name, "it masks the tag "+strings.Join(tags, ", ")+", which hides nothing until its columns are declared under tags; "+
			"unlike in Ranger, rows may still be added to their tables")
		return
	}
	if len(p.Allow) > 0 {
		m.note(p.Name, "nothing can be granted by a tag, so what it allows is left out")
	}
	for _, role := range m.roles {
		restricted := slices.ContainsFunc(actions, func(action string) bool { return m.verdict(p, role, action) == denied })
		if restricted || len(m.filtersFor(p, role)) > 0 {
			m.DeniedTags[role] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.DeniedTags[role], tags))))
			m.note(p.Name, "it becomes denied_tags, for every action; those roles are denied everything until the columns of "+
				strings.Join(tags, ", ")+" are declared under tags")
		}
	}
}

func (m *importer) tags(p *rangerPolicy) []string {
	if p.Resources["tag"].Excludes {
		m.note(p.Name, exclusionsHold)
		return []string{"*"}
	}
	return m.patterns(p, p.Resources["tag"].Values, true)
}
