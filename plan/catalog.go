package plan

import (
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/link"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/parser"
)

// Catalog holds tables and views. It is safe for concurrent use.
type Catalog catalog.Handle

// NewCatalog collects the tables and views that the scripts declare, whatever
// their order. They hide any of the same name in opts.Catalog.
func NewCatalog(scripts []*parser.Script, opts Options) *Catalog {
	linked := Catalog(catalog.Wrap(link.InMemory(len(scripts), opts.Catalog.source(), func(i int, against catalog.Source) *rel.Script {
		tables, own := Catalog(catalog.Wrap(against)), opts
		own.Catalog = &tables
		return Declare(scripts[i], own).script()
	})))
	return &linked
}

// Columns lists the known columns of a table or view, named as db.table or catalog.db.table. It
// returns false if there is no such table.
func (c *Catalog) Columns(table string) ([]string, bool) {
	found := catalog.Layered{Base: c.source()}.Lookup(catalog.NamesOf(c.source()).Of(catalog.ParseName(table)))
	if found == nil {
		return nil, false
	}
	return found.ColumnNames(), true
}
