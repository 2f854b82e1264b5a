package link

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

// Sightings lists the names in a script that may bear on what tables are called; see catalog.Names.
// database is the configured one, or "".
func Sightings(script *ast.Script, database string, names *catalog.Names) []catalog.Sighting {
	var list []catalog.Sighting
	seen := map[catalog.Sighting]bool{}
	for _, unit := range script.Units {
		start := StartOf(unit, database)
		namespace := start
		for _, statement := range unit.Statements {
			for _, s := range sightingsIn(statement, namespace, names) {
				if !seen[s] {
					seen[s] = true
					list = append(list, s)
				}
			}
			namespace = namespace.After(statement, start)
		}
	}
	return list
}

// StartOf gives the namespace that a unit starts in. database is the configured one, or "".
func StartOf(unit *ast.Unit, database string) catalog.Namespace {
	if database == catalog.DefaultDatabase { // each dialect has its own
		database = ""
	}
	byDialect := catalog.Namespace{Database: dialect.Of(unit.Dialect).Names.DefaultDatabase}
	return catalog.ParseNamespace(unit.Database).Within(catalog.ParseNamespace(database)).Within(byDialect)
}

func sightingsIn(statement ast.Statement, namespace catalog.Namespace, names *catalog.Names) []catalog.Sighting {
	var list []catalog.Sighting
	created := createdBy(statement)
	for _, written := range statement.Mentions() {
		s := catalog.Sighting{Name: namespace.Complete(catalog.Written(written)), Creates: written == created || written.Foreign}
		if s.Creates || names.Matters(s) {
			list = append(list, s)
		}
	}
	for _, path := range pathsOf(statement) {
		list = append(list, catalog.Sighting{Name: path})
	}
	if !slices.ContainsFunc(list, names.Matters) {
		return list
	}
	// Nobody copies a table onto itself under two names, so "INSERT INTO t SELECT * FROM prod.t" shows two tables.
	inCatalog := map[string]bool{}
	for _, s := range list {
		inCatalog[s.Short()] = inCatalog[s.Short()] || s.Catalog != "" && !catalog.Unresolved(s.Catalog) && names.Matters(s)
	}
	for _, written := range statement.Mentions() {
		name := namespace.Complete(catalog.Written(written))
		if name.Catalog == "" && inCatalog[name.Short()] && !mayBeCTE(statement, written) {
			list = append(list, catalog.Sighting{Name: name, Apart: true})
		}
	}
	return list
}

// createdBy gives the lasting table or view that a statement creates, or no name.
func createdBy(statement ast.Statement) ast.TableName {
	switch st := statement.(type) {
	case *ast.CreateTable:
		if !st.Temporary && !st.Restated {
			return st.Name
		}
	case *ast.CreateView:
		if !st.Temporary {
			return st.Name
		}
	}
	return ast.TableName{}
}

// mayBeCTE reports whether a bare name may be a CTE or a temporary view: any that the statement does not write.
func mayBeCTE(statement ast.Statement, name ast.TableName) bool {
	if name.Database != "" || name == createdBy(statement) {
		return false
	}
	insert, ok := statement.(*ast.Insert)
	return !ok || !slices.ContainsFunc(insert.Arms, func(arm *ast.InsertArm) bool { return arm.Table != nil && *arm.Table == name })
}

// pathsOf names the data that a statement reads or writes by a path that is no table's name.
func pathsOf(statement ast.Statement) []catalog.Name {
	var paths []catalog.Name
	add := func(layout ast.Layout, path string) {
		if path != "" {
			paths = append(paths, catalog.PathName(layout.Format, path))
		}
	}
	switch st := statement.(type) {
	case *ast.Insert:
		for _, arm := range st.Arms {
			add(arm.Layout, arm.Directory)
		}
	case *ast.Load:
		add(st.Layout, st.Path)
	case *ast.CopyTable:
		add(ast.Layout{}, st.Directory)
	case *ast.CreateView:
		add(st.Layout, st.Location)
	case *ast.CreateTable:
		if st.Temporary {
			add(st.Layout, st.Location)
		}
	}
	return paths
}
