package catalog

import (
	"cmp"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// Namespace is where names that lack their first parts are looked for.
type Namespace struct {
	Catalog, Database string
	// Path has the databases that are searched after Database, with commas between them.
	Path string
}

// ParseNamespace reads db or catalog.db, which the databases of a Path may follow.
func ParseNamespace(text string) Namespace {
	first, path := text, ""
	if !Unresolved(text) {
		first, path, _ = strings.Cut(text, ",")
	}
	name := ParseName(first)
	return Namespace{Catalog: joinParts(name.Catalog, name.Database), Database: name.Table, Path: path}
}

// String is the inverse of ParseNamespace.
func (ns Namespace) String() string {
	first := joinParts(ns.Catalog, ns.Database)
	if ns.Path == "" || Unresolved(first+ns.Path) {
		return first
	}
	return first + "," + ns.Path
}

// Within fills in what a namespace lacks from another.
func (ns Namespace) Within(outer Namespace) Namespace {
	if ns.Database == "" {
		ns.Database, ns.Path = outer.Database, outer.Path
	}
	ns.Catalog = cmp.Or(ns.Catalog, outer.Catalog)
	return ns
}

// After gives the namespace that holds after a statement, in a unit that began in start.
func (ns Namespace) After(statement ast.Statement, start Namespace) Namespace {
	switch st := statement.(type) {
	case *ast.Use:
		if st.Database == "" {
			return start
		}
		return Namespace{Catalog: st.Catalog, Database: st.Database, Path: strings.Join(st.Path, ",")}.Within(ns)
	case *ast.Set:
		if st.Key == "spark.sql.defaultcatalog" {
			ns.Catalog = strings.ToLower(strings.Trim(st.Value, "'\"` "))
		}
	}
	return ns
}

// Written gives the parts of a name as a statement has them. Four parts that end in a
// branch, a tag or the changelog can only be a version of a table, and so give that table.
func Written(name ast.TableName) Name {
	n := Name{Catalog: name.Catalog, Database: name.Database, Table: name.Name}
	if _, _, fourParts := cutPart(n.Catalog); fourParts {
		n, _ = n.Versioned()
	}
	return n
}

// Complete fills in the parts that a name lacks. A variable at the start of a bare name may
// hold a database too, so none is added there.
func (ns Namespace) Complete(n Name) Name {
	switch {
	case n.IsPath():
		n.Table = foldPath(n.Table)
	case n.Database == "" && strings.HasPrefix(n.Table, "${"):
	case n.Database == "":
		n.Catalog, n.Database = ns.Catalog, ns.Database
	case n.Catalog == "":
		n.Catalog = ns.Catalog
	}
	return n
}
