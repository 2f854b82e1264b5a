package policy

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// exactCollations are those of PostgreSQL, Redshift and Snowflake that compare bytes.
var exactCollations = []string{"c", "posix", "ucs_basic", "case_sensitive", "cs", "utf8"}

// IsBinary reports whether a collation tells apart all texts that differ in case or accents.
func IsBinary(collation string) bool {
	collation = strings.ToLower(collation)
	return strings.HasSuffix(collation, "_bin") || strings.HasSuffix(collation, "binary") || slices.Contains(exactCollations, collation)
}

// IgnoresCase reports whether a type is one under which different texts may be equal.
func IgnoresCase(t *ast.Type) bool {
	return t.Is("citext") || t != nil && t.Collation != "" && !IsBinary(t.Collation)
}

// WithInheritedCollations gives tables whose text columns have the collation that they may inherit from their table,
// database, catalog or account, if it ignores case. Files have no order, so each default counts. The result is for one goroutine.
func WithInheritedCollations(tables catalog.Source) catalog.Source {
	if connected, ok := tables.(catalog.Connected); ok {
		connected.Source = WithInheritedCollations(connected.Source)
		return connected
	}
	defaults := slices.Clone(tables.Lookup(catalog.CollationsName).Notes().Collations)
	defaults = slices.DeleteFunc(defaults, func(d ast.DefaultCollation) bool { return IsBinary(d.Collation) })
	names, found := catalog.NamesOf(tables), catalog.Map{}
	return catalog.Named{Known: names, Source: catalog.Func(func(name string) *catalog.Table {
		table, seen := found[name]
		if !seen {
			table = inheriting(tables.Lookup(name), names, defaults)
			found[name] = table
		}
		return table
	})}
}

func inheriting(table *catalog.Table, names *catalog.Names, defaults []ast.DefaultCollation) *catalog.Table {
	if table == nil || len(defaults) == 0 && table.Collation == "" {
		return table
	}
	collated := *table
	collated.Columns = slices.Clone(table.Columns)
	if table.Collation != "" && !IsBinary(table.Collation) { // for the columns that were added later
		collate(collated.Columns, ast.DefaultCollation{Collation: table.Collation})
	}
	name := names.Identify(table.Name)
	for _, d := range defaults {
		// A column that a query has made keeps the collation of its source, which may be any table's.
		if table.Kind == catalog.Derived && !d.Overrides || holdsFor(d, name) {
			collate(collated.Columns, d)
		}
	}
	return &collated
}

func holdsFor(d ast.DefaultCollation, table catalog.Name) bool {
	fits := func(part, own string) bool { return part == "" || own == "" || part == own || catalog.Unresolved(part) }
	return fits(d.Catalog, table.Catalog) && fits(d.Database, table.Database) && fits(d.Table, table.Table)
}

func collate(columns []catalog.Column, d ast.DefaultCollation) {
	for i, column := range columns {
		takes := column.Type.TakesCollation()
		if d.Domain != "" {
			takes = column.Type != nil && catalog.ParseName(column.Type.Name).Table == d.Domain
		}
		if takes && (column.Type.Collation == "" || d.Overrides) {
			of := *column.Type
			of.Collation = d.Collation
			columns[i].Type = &of
		}
	}
}
