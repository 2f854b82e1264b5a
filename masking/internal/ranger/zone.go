package ranger

import (
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
)

// extent is the tables of a security zone, as globs: those that are surely in it, and those that may be.
type extent struct{ sure, possible []string }

// zonesOf gives the extent of each zone of a service.
func (m *importer) zonesOf(service string, e *export, all []*rangerPolicy) map[string]extent {
	zones := map[string]extent{}
	for _, name := range slices.Sorted(maps.Keys(e.Zones)) {
		if resources := e.Zones[name].Resources; len(resources) > 0 {
			zones[name] = m.declaredExtent(name, resources)
		}
	}
	for _, p := range all {
		if p.Zone == "" || p.Service != service || !p.names("database") || len(e.Zones[p.Zone].Resources) > 0 {
			continue
		}
		m.note("the zone "+p.Zone, "its resources are not in the export, so it is taken to hold the databases that its policies name, "+
			"and to grant nothing by a wildcard for databases; import a plugin's download, which lists them")
		databases := []string{"*"}
		if named := p.Resources["database"]; !named.Excludes {
			databases = m.patterns(p, named.Values, true)
		}
		zone := zones[p.Zone]
		for _, database := range databases {
			zone.possible = append(zone.possible, database+".*")
			if glob.Literal(database) {
				zone.sure = append(zone.sure, database+".*")
			}
		}
		zones[p.Zone] = zone
	}
	return zones
}

func (m *importer) declaredExtent(name string, resources []map[string][]string) (zone extent) {
	about := &rangerPolicy{Name: "the zone " + name}
	for _, r := range resources {
		tables := r["table"]
		if len(r["udf"]) > 0 {
			continue
		}
		if len(tables) == 0 {
			tables = []string{"*"}
		}
		zone.possible = append(zone.possible, cross(m.patterns(about, r["database"], true), m.patterns(about, tables, true))...)
		if columns := r["column"]; len(columns) > 0 && !slices.Contains(columns, "*") {
			m.note(about.Name, "it holds only some columns of a table, which cannot be expressed, so that table is denied")
			continue
		}
		zone.sure = append(zone.sure, cross(m.patterns(about, r["database"], false), m.patterns(about, tables, false))...)
	}
	return zone
}

// service gives the grants of one service. A zone's policies hold within it alone, and no others hold there.
func (m *importer) service(service string, policies []*rangerPolicy, zones map[string]extent) grants {
	byZone := map[string][]*rangerPolicy{}
	for _, p := range policies {
		if p.Service == service && !p.isOnTags() {
			byZone[p.Zone] = append(byZone[p.Zone], p)
		}
	}
	all := grants{}
	for _, name := range slices.Sorted(maps.Keys(byZone)) {
		own := m.evaluate(byZone[name])
		if name != "" {
			own = m.withinZone(own, name, zones[name])
		}
		for _, other := range slices.Sorted(maps.Keys(zones)) {
			if other != name {
				m.leaveZone(own, byZone[name], other, zones[other])
			}
		}
		for role, list := range own {
			for _, g := range list {
				all.add(role, g)
			}
		}
	}
	return all
}

func (m *importer) withinZone(own grants, name string, zone extent) grants {
	inside := grants{}
	for _, role := range m.roles {
		for _, g := range own[role] {
			for _, table := range zone.sure {
				narrowed, exact := meet(g, config.Grant{Table: table})
				if narrowed != nil {
					inside.add(role, *narrowed)
				}
				if !exact {
					m.note("the zone "+name, "the grant on "+g.Table+" cannot be narrowed to its tables "+table+", and is left out")
				}
			}
		}
	}
	return inside
}

// leaveZone takes another zone's tables out of the grants that some policies gave. Their masks cannot be taken out.
func (m *importer) leaveZone(own grants, policies []*rangerPolicy, name string, zone extent) {
	for _, role := range m.roles {
		for _, action := range append([]string{noAction}, actions...) {
			own.revoke(role, action, zone.possible)
		}
	}
	for _, p := range policies {
		if p.Type != maskPolicy {
			continue
		}
		tables, _ := m.tables(p, true)
		for _, table := range tables {
			if slices.ContainsFunc(zone.possible, func(inside string) bool { return glob.MayOverlap(inside, table) }) {
				m.note(p.Name, "its masks hold in the zone "+name+" too")
			}
		}
	}
}
