package gate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// container is a database, or a whole catalog if database is "". A database's catalog is "" if it is not known.
type container struct{ catalog, database string }

// noteContainer records what a statement does to a database or a catalog.
func (o *outline) noteContainer(script *rel.Script, bound *rel.Statement, syntax *ast.Inert, at Place) {
	named := container{catalog: syntax.Catalog, database: syntax.Database}
	if named == (container{}) {
		return
	}
	renamed := container{catalog: syntax.RenamedTo}
	if named.database != "" {
		named.catalog = cmp.Or(named.catalog, bound.Namespace.Catalog, script.Names.DefaultCatalog())
		renamed = container{catalog: named.catalog, database: syntax.RenamedTo}
	}
	delete(o.droppedContainers, renamed)
	switch {
	case syntax.Verb == "drop" || syntax.RenamedTo != "":
		o.droppedContainers[named] = at
	case syntax.Verb == "create":
		delete(o.droppedContainers, named)
	}
}

// droppedContainers finds the users of the tables whose database or catalog the change drops or renames.
func (c *comparison) droppedContainers() (list []fault) {
	for _, file := range c.files {
		dropped := c.head.outline(file).droppedContainers
		byName := func(a, b container) int {
			return cmp.Or(cmp.Compare(a.catalog, b.catalog), cmp.Compare(a.database, b.database))
		}
		for _, gone := range slices.SortedFunc(maps.Keys(dropped), byName) {
			if _, old := c.base.outline(c.baseName(file)).droppedContainers[gone]; old {
				continue
			}
			goesToo := func(f fault) bool {
				definition := c.head.outline(f.victim.File).statementAt(f.victim).defines
				holds, doubt := gone.holds(definition, c.head.graph.Names())
				return definition != "" && holds && doubt == ""
			}
			for _, name := range c.head.graph.TableNames() {
				holds, doubt := gone.holds(name, c.head.graph.Names())
				if holds && c.base.graph.Table(name) != nil && !c.isDropped(name) {
					users := inDoubt(slices.DeleteFunc(c.usersOfDropped(name, dropped[gone], dropped[gone]), goesToo), doubt)
					list = append(list, c.doubtingCleanups(users, name, dropped[gone])...)
				}
			}
		}
	}
	return list
}

// holds reports whether a table may lie in a container, and gives the reason if that is not sure.
func (in container) holds(table string, names *catalog.Names) (may bool, doubt string) {
	name := names.Identify(table)
	switch {
	case name.IsPath():
		return false, ""
	case in.database == "" && name.Catalog == "": // the name of two parts may have been meant as catalog and table
		return name.Database == in.catalog, "it is not known which catalog holds it"
	case in.database == "":
		return name.Catalog == in.catalog, ""
	case name.Database != in.database:
		return false, ""
	case in.catalog == "" && table != name.Short():
		return true, "the statement does not say which catalog it means"
	case in.catalog != "" && name.Catalog == "":
		return true, "it is not known which catalog holds it"
	}
	return in.catalog == "" || in.catalog == name.Catalog, ""
}
