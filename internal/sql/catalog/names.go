package catalog

import (
	"cmp"
	"slices"
)

// Names gives each table the one name by which plans, facts and reports know it. That is db.table
// where only one catalog has such a table, or in the default catalog, and otherwise catalog.db.table.
// Data at a path has one name whatever format reads it.
//
// So a name depends on the whole repository, which is surveyed for Sightings first. The
// nil value knows no catalog. A Names is not changed once it is made, and is stored as JSON.
type Names struct {
	// Default is the catalog of names that give none, or "" if that is not known.
	Default string `json:"default,omitempty"`
	// Catalogs lists, for each db.table, the catalogs that have one, sorted. Among
	// them, "" is a table that is named without a catalog and is none of the others for sure.
	Catalogs map[string][]string `json:"catalogs,omitempty"`
	// Formats has the format in the name of each path.
	Formats map[string]string `json:"formats,omitempty"`

	// base has settled its names already, and holds over this.
	base *Names
}

// Sighting is a name as one file gives it, with the parts that its USE statements add.
type Sighting struct {
	Name
	// Creates is true if the file creates the table, or knows it to lie in another system.
	Creates bool
	// Apart is true for a name without a catalog that stands beside the same name with one, in one statement.
	Apart bool
}

// sessionCatalog is Spark's own name for the catalog that holds where none is set.
const sessionCatalog = "spark_catalog"

// WithDefault returns names in which a catalog is the default, unless one is already.
func (names *Names) WithDefault(catalog string) *Names {
	if catalog == "" || names.DefaultCatalog() != "" {
		return names
	}
	return &Names{Default: catalog, base: names}
}

// DefaultCatalog returns Default.
func (names *Names) DefaultCatalog() string {
	if names == nil {
		return ""
	}
	return names.Default
}

// catalogOf gives the catalog that a name lies in, or "" if that is not known.
func (names *Names) catalogOf(n Name) string {
	switch {
	case n.Database == "" || n.IsPath():
		return ""
	case names.DefaultCatalog() != "":
		return cmp.Or(n.Catalog, names.Default)
	case n.Catalog == sessionCatalog:
		return ""
	}
	return n.Catalog
}

// Matters reports whether a sighting by itself can bear on any name. One that creates a table
// without a catalog bears only on a table that is sighted with one.
func (names *Names) Matters(s Sighting) bool {
	catalog := names.catalogOf(s.Name)
	return s.IsPath() || s.Apart || catalog != ""
}

// With returns names that take in more sightings. A table that has a name already keeps it.
func (names *Names) With(sightings []Sighting) *Names {
	if !slices.ContainsFunc(sightings, names.Matters) {
		return names
	}
	more := &Names{Default: names.DefaultCatalog(), Catalogs: map[string][]string{}, Formats: map[string]string{}, base: names}
	createdWith, createdWithout := map[string]bool{}, map[string]bool{}
	for _, s := range sightings {
		short, catalog := s.Short(), names.catalogOf(s.Name)
		switch {
		case s.IsPath():
			if format := more.Formats[s.Table]; format == "" || precedes(s.Database, format) {
				more.Formats[s.Table] = s.Database
			}
		case Unresolved(catalog), isAnyOfEngine(s.Name):
		case catalog != "" || s.Apart:
			more.add(short, catalog)
			createdWith[short] = createdWith[short] || s.Creates
		case s.Creates:
			createdWithout[short] = true
		}
	}
	for short := range createdWithout {
		if createdWith[short] {
			more.add(short, "")
		}
	}
	return more
}

// precedes picks among the formats of one path, whatever the order of the files. The vaguest come last.
func precedes(format, other string) bool {
	vague := []string{"text", "binaryfile", "files"}
	return cmp.Or(slices.Index(vague, format)-slices.Index(vague, other), cmp.Compare(format, other)) < 0
}

func (names *Names) add(short, catalog string) {
	list := names.Catalogs[short]
	if at, found := slices.BinarySearch(list, catalog); !found {
		names.Catalogs[short] = slices.Insert(list, at, catalog)
	}
}

// CatalogsOf lists the catalogs that have a table of a short name, as in Catalogs.
func (names *Names) CatalogsOf(short string) []string {
	if names == nil {
		return nil
	}
	if settled := names.base.CatalogsOf(short); settled != nil {
		return settled
	}
	return names.Catalogs[short]
}

func (names *Names) formatOf(path string) string {
	if names == nil {
		return ""
	}
	return cmp.Or(names.base.formatOf(path), names.Formats[path])
}

// Of gives the one name of a table.
func (names *Names) Of(n Name) string {
	if names == nil {
		return n.Short()
	}
	if n.IsPath() {
		n.Database = cmp.Or(names.formatOf(n.Table), n.Database)
		return n.Short()
	}
	short := n.Short()
	n.Catalog = names.catalogOf(n)
	catalogs := names.CatalogsOf(short)
	switch {
	case isAnyOfEngine(n):
	case n.Catalog == "", len(catalogs) == 0:
		return short
	case len(catalogs) == 1 && (catalogs[0] == n.Catalog || Unresolved(n.Catalog)):
		return short
	case len(catalogs) > 1 && n.Catalog == names.Default:
		return short
	}
	return n.String()
}

// isAnyOfEngine reports whether a name, such as mysql.${db}.${table}, may be any table of another
// system. It keeps its catalog, without which it would be taken for any table of the warehouse.
func isAnyOfEngine(n Name) bool { return IsEngine(n.Catalog) && CouldBeAnything(n.Short()) }

// Identify is the inverse of Of: it gives all the parts of a table's one name that are known.
func (names *Names) Identify(name string) Name {
	n := ParseName(name)
	if names == nil || n.Catalog != "" {
		return n
	}
	if catalogs := names.CatalogsOf(name); len(catalogs) == 1 {
		n.Catalog = catalogs[0]
	} else {
		n.Catalog = names.catalogOf(n)
	}
	return n
}

// Full gives a table's name with its catalog, if that is known.
func (names *Names) Full(name string) string {
	if names == nil {
		return name
	}
	return names.Identify(name).String()
}

// Namesakes lists the one names of the tables that have the same db.table as a name, in any catalog.
func (names *Names) Namesakes(n Name) []string {
	list := []string{n.Short()}
	for _, catalog := range names.CatalogsOf(n.Short()) {
		n.Catalog = catalog
		list = append(list, names.Of(n))
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// Versions lists, for each db.table, the names that may be its branches, tags or changelog.
func (names *Names) Versions() map[string][]string {
	versions := map[string][]string{}
	if names == nil {
		return versions
	}
	for short, catalogs := range names.Catalogs {
		name := ParseName(short)
		for _, name.Catalog = range catalogs {
			if parent, versioned := name.Versioned(); versioned {
				versions[parent.Short()] = append(versions[parent.Short()], names.Of(name))
			}
		}
	}
	return versions
}

// SharedOtherwise lists each db.table that is in several catalogs by one of two Names, and not in the same by the other.
func (names *Names) SharedOtherwise(other *Names) (shorts []string) {
	for _, side := range []*Names{names, other} {
		if side == nil {
			continue
		}
		for short, catalogs := range side.Catalogs {
			if len(catalogs) > 1 && !slices.Equal(names.CatalogsOf(short), other.CatalogsOf(short)) {
				shorts = append(shorts, short)
			}
		}
	}
	return shorts
}

// Named is a Source whose tables go by some Names.
type Named struct {
	Source
	Known *Names
}

// Names returns Known.
func (n Named) Names() *Names { return n.Known }

// NamesOf gives the names by which a source has its tables, or nil if it does not say.
func NamesOf(source Source) *Names {
	if named, ok := source.(interface{ Names() *Names }); ok {
		return named.Names()
	}
	return nil
}
