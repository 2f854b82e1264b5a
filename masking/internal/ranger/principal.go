package ranger

import (
	"maps"
	"slices"
	"strings"
)

type principal struct{ kind, name string }

func (i item) principals() (list []principal) {
	add := func(kind string, names []string) {
		for _, name := range names {
			list = append(list, principal{kind: kind, name: name})
		}
	}
	add("group", i.Groups)
	add("role", i.Roles)
	add("user", i.Users)
	return list
}

func (who principal) isEveryone() bool {
	return who.kind == "group" && who.name == everyone || who.kind == "user" && who.name == anyUser
}

// isMacro is true of {OWNER} and its kin, which Ranger fills in for each request.
func isMacro(name string) bool { return strings.Contains(name, "{") }

func (m *importer) nameRoles(policies []*rangerPolicy) {
	kinds := map[string]map[string]bool{}
	for _, p := range policies {
		for _, item := range p.items() {
			for _, who := range item.principals() {
				switch {
				case who.name == "", who.name == anyUser:
				case isMacro(who.name):
					m.note(p.Name, who.name+" depends on who asks; it is granted nothing, and what is hidden from it is hidden from all")
				case kinds[who.name] == nil:
					kinds[who.name] = map[string]bool{who.kind: true}
				default:
					kinds[who.name][who.kind] = true
				}
			}
		}
	}
	hasUsers := false
	for name, used := range kinds {
		hasUsers = hasUsers || used["user"]
		for kind := range used {
			role := name
			if len(used) > 1 {
				role = kind + ":" + name
			}
			m.names[principal{kind: kind, name: name}] = role
		}
	}
	m.roles = slices.Compact(slices.Sorted(maps.Values(m.names)))
	if hasUsers {
		m.noteMemberships(policies)
	}
}

// noteMemberships reports the denials that may hold for users whom they do not name.
func (m *importer) noteMemberships(policies []*rangerPolicy) {
	for _, p := range policies {
		for _, item := range slices.Concat(p.Deny, p.AllowExceptions) {
			for _, who := range item.principals() {
				if who.kind != "user" && !who.isEveryone() {
					m.note(p.Name, "the members of the "+who.kind+" "+who.name+" are not in the export, so it is not denied to their own roles")
				}
			}
		}
	}
}

// certainty says whether something holds for a role's requests.
type certainty uint8

const (
	never certainty = iota
	perhaps
	surely
)

// isFor says whether an item names a role, and holds at all times.
func (m *importer) isFor(p *rangerPolicy, i item, role string) certainty {
	match := never
	for _, who := range i.principals() {
		if who.isEveryone() || m.names[who] == role {
			match = surely
		} else if isMacro(who.name) {
			match = max(match, perhaps)
		}
	}
	if match != never && (len(i.Conditions) > 0 || p.isConditional()) {
		m.note(p.Name, conditionsHold)
		return perhaps
	}
	return match
}

const conditionsHold = "its conditions cannot be expressed, so what they restrict always is, and what they allow or exempt never is"

func (p *rangerPolicy) isConditional() bool { return len(p.Conditions)+len(p.Schedules) > 0 }
