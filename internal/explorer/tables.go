package explorer

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// Kind says what a name in the graph stands for; see docs/names.md.
type Kind string

// The kinds.
const (
	KindTable    Kind = "table"
	KindConsumer Kind = "consumer"
	KindPath     Kind = "path"
	// KindExternal is the far end of a transfer, and KindVague a name that holds a variable.
	KindExternal Kind = "external"
	KindVague    Kind = "vague"
)

var kinds = []Kind{KindTable, KindConsumer, KindPath, KindExternal, KindVague}

func (s *Snapshot) kindOf(table string) Kind {
	name := catalog.ParseName(s.graph.Names().Full(table))
	switch {
	case catalog.IsConsumer(table):
		return KindConsumer
	case name.IsPath():
		return KindPath
	case catalog.IsEngine(name.Catalog):
		return KindExternal
	case catalog.Unresolved(table):
		return KindVague
	}
	return KindTable
}

// databaseOf gives all of a name but the table's own part: db, catalog.db, or the format of a path. It may be "".
func databaseOf(table string) string {
	return strings.TrimSuffix(strings.TrimSuffix(table, catalog.ParseName(table).Table), ".")
}

// Database lists the first of a database's tables.
type Database struct {
	Name string `json:"name"`
	// Kind is that of its first table.
	Kind   Kind         `json:"kind"`
	Tables Page[string] `json:"tables"`
}

// Databases lists the databases by name.
func (s *Snapshot) Databases(p Paging) Page[*Database] {
	return paged(s.databases(), p, func(*Database) bool { return true }, func(d *Database) string { return d.Name }, func(d *Database) *Database { return d })
}

func (s *Snapshot) listDatabases() []*Database {
	const most = 12
	var list []*Database
	byName := map[string]*Database{}
	for _, table := range s.graph.TableNames() {
		name := databaseOf(table)
		if byName[name] == nil {
			byName[name] = &Database{Name: name, Kind: s.kindOf(table)}
			list = append(list, byName[name])
		}
		database := byName[name]
		if database.Kind == KindVague {
			database.Kind = s.kindOf(table)
		}
		database.Tables.Total++
		if database.Tables.Total <= most {
			database.Tables.Items = append(database.Tables.Items, table)
		}
	}
	// Names with variables sort first, and are of the least interest.
	slices.SortStableFunc(list, func(a, b *Database) int { return slices.Index(kinds, a.Kind) - slices.Index(kinds, b.Kind) })
	return list
}

// Listed is a table in a list.
type Listed struct {
	Name     string `json:"name"`
	Kind     Kind   `json:"kind"`
	Database string `json:"database"`
	View     bool   `json:"view"`
	// Open is true if it may have more columns than Columns counts.
	Open    bool     `json:"open"`
	Columns int      `json:"columns"`
	Comment string   `json:"comment,omitempty"`
	Owners  []string `json:"owners"`
}

// Tables is a page of the tables, by name.
type Tables struct {
	// Counts has the number of each kind, among the tables of the database and the owner that were asked for.
	Counts map[Kind]int `json:"counts"`
	Page[Listed]
}

// TableFilter picks tables. An empty field admits any.
type TableFilter struct {
	Database, Owner string
	Kind            Kind
}

// Owner is a team, with the number of its tables.
type Owner struct {
	Name   string `json:"name"`
	Tables int    `json:"tables"`
}

func (s *Snapshot) listTables() ([]Listed, error) {
	var list []Listed
	for _, name := range s.graph.TableNames() {
		listed := Listed{Name: name, Kind: s.kindOf(name), Database: databaseOf(name), Open: true, Owners: report.List(s.owners().Of(name))}
		if t := s.graph.Table(name); t != nil {
			listed.View, listed.Open, listed.Columns = t.IsView(), t.Open(), len(t.Columns)
			if t.Declared != nil {
				listed.Comment = strings.Clone(t.Declared.Comment)
			}
		}
		list = append(list, listed)
	}
	slices.SortStableFunc(list, func(a, b Listed) int { return slices.Index(kinds, a.Kind) - slices.Index(kinds, b.Kind) })
	return list, s.Err()
}

// Tables lists the tables that a filter admits, by kind and then by name.
func (s *Snapshot) Tables(ctx context.Context, f TableFilter, p Paging) (Tables, error) {
	if f.Kind != "" && !slices.Contains(kinds, f.Kind) {
		return Tables{}, Refuse(Invalid, "there is no kind %q; choose table, consumer, path, external or vague", string(f.Kind))
	}
	list, err := s.tables.get(ctx)
	if err != nil {
		return Tables{}, err
	}
	counts := map[Kind]int{}
	keep := func(t Listed) bool {
		if f.Database != "" && t.Database != f.Database || f.Owner != "" && !slices.Contains(t.Owners, f.Owner) {
			return false
		}
		counts[t.Kind]++
		return f.Kind == "" || t.Kind == f.Kind
	}
	page := paged(list, p, keep, func(t Listed) string { return t.Name + " " + t.Comment }, func(t Listed) Listed { return t })
	return Tables{Counts: counts, Page: page}, nil
}

// Owners lists the owners, those with the most tables first.
func (s *Snapshot) Owners(ctx context.Context, p Paging) (Page[Owner], error) {
	list, err := s.tables.get(ctx)
	if err != nil {
		return Page[Owner]{}, err
	}
	counts := map[string]int{}
	for _, t := range list {
		for _, owner := range t.Owners {
			counts[owner]++
		}
	}
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	show := func(name string) Owner { return Owner{Name: name, Tables: counts[name]} }
	return paged(names, p, func(string) bool { return true }, func(name string) string { return name }, show), nil
}
