package graph

import (
	"slices"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
)

// A vague name is one that may stand for other tables of the graph:
//
//   - ods.${t}, for each table that it fits;
//   - sales.o, for dev.sales.o and prod.sales.o, if no catalog is the default;
//   - lake.t.branch_x, for lake.t, if that has no DDL to settle it;
//   - default.users, for ods.users, if nothing declares or writes it, since its job may be started in ods.
//
// It is a node of its own. Data may go from a table into such a name if that is read, and from such a name into a table
// if it is written. One that could be anything gets no steps, since steps to every table would say nothing; it is a gap.

// Unresolved lists the names that hold a variable, facts.AnyTable among them if any gap may touch any table.
func (g *Graph) Unresolved() []string { return g.unresolved() }

// NamesFor lists, sorted, the vague names that may stand for a table, which need not be in the graph.
// It leaves out those that may stand for any table; see OnAnyTable.
func (g *Graph) NamesFor(table string) []string { return g.namesFor.Get(table) }

// TablesFor lists, sorted, the tables that a name may stand for, itself among them. The name need not be in the graph.
func (g *Graph) TablesFor(name string) []string { return g.tablesFor.Get(name) }

// vagueIndex answers both questions. Its parts are made on first use.
type vagueIndex struct {
	g *Graph
	// all has the unresolved names, and filled those of them that may get rows. Many more may be only read.
	all, filled variableNames
	tables      func() *endIndex
	// versions lists, by db.table, the names that may be its branches. byTable lists the tables by their last part.
	versions, byTable func() map[string][]string
}

// variableNames indexes some unresolved names, to be matched with fixed names and with each other.
type variableNames struct {
	byFixed func() *nameIndex
	byEnds  func() *endIndex
}

func newVariableNames(list func() []string) variableNames {
	names := sync.OnceValue(list)
	return variableNames{
		byFixed: sync.OnceValue(func() *nameIndex { return newNameIndex(names()) }),
		byEnds:  sync.OnceValue(func() *endIndex { return newEndIndex(names()) }),
	}
}

// mayGetRows reports whether a name is written, is in a gap, or shares files with another.
func (g *Graph) mayGetRows(name string) bool {
	return len(g.tables.Get(name).Files(facts.Writes|facts.InGap)) > 0 || len(g.storage()[name]) > 0
}

func newVagueIndex(g *Graph) *vagueIndex {
	return &vagueIndex{
		g:   g,
		all: newVariableNames(g.Unresolved),
		filled: newVariableNames(func() []string {
			return slices.DeleteFunc(slices.Clone(g.Unresolved()), func(name string) bool { return !g.mayGetRows(name) })
		}),
		tables:   sync.OnceValue(func() *endIndex { return newEndIndex(g.TableNames()) }),
		versions: sync.OnceValue(func() map[string][]string { return g.Names().Versions() }),
		byTable: sync.OnceValue(func() map[string][]string {
			tables := map[string][]string{}
			for _, name := range g.TableNames() {
				last := catalog.ParseName(name).Table
				tables[last] = append(tables[last], name)
			}
			return tables
		}),
	}
}

func (x *vagueIndex) namesFor(table string) (names []string, weight int) {
	names = x.namesAmong(x.all, table)
	return names, len(names)
}

// filledNamesFor is NamesFor without the unresolved names that are only read.
func (x *vagueIndex) filledNamesFor(table string) (names []string, weight int) {
	names = x.namesAmong(x.filled, table)
	return names, len(names)
}

func (x *vagueIndex) namesAmong(unresolved variableNames, table string) (names []string) {
	name := x.g.Names().Identify(table)
	if name.IsPath() {
		return nil
	}
	if catalog.Unresolved(table) {
		names = unresolved.byEnds().candidates(name)
	} else {
		names = unresolved.byFixed().matching(name.Short())
	}
	names = slices.DeleteFunc(names, func(other string) bool { return !x.fits(other, name) })
	names = append(names, x.fixedNamesFor(table)...)
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(other string) bool { return other == table })
}

// fixedNamesFor lists, sorted, those of a table's vague names that hold no variable.
func (x *vagueIndex) fixedNamesFor(table string) (names []string) {
	name := x.g.Names().Identify(table)
	if name.IsPath() {
		return nil
	}
	bare := catalog.Name{Database: catalog.DefaultDatabase, Table: name.Table}.Short()
	for _, other := range append([]string{name.Short(), bare}, x.versions()[name.Short()]...) {
		if other != table && len(x.g.tables.Get(other).Mentions) > 0 && x.standsFor(other, name) {
			names = append(names, other)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// fits reports whether a name with variables can be that of a table.
func (x *vagueIndex) fits(unresolved string, table catalog.Name) bool {
	name := x.g.Names().Identify(unresolved)
	return !name.IsPath() && !table.IsPath() && !catalog.CouldBeAnything(unresolved) && !catalog.CouldBeAnything(table.Short()) && mayBe(name, table)
}

// mayBe is Name.MayBe, but for a vague name at the far end of a transfer, which is none of the warehouse's tables.
func mayBe(name, table catalog.Name) bool {
	isApart := func(far, other catalog.Name) bool {
		return catalog.IsEngine(far.Catalog) && catalog.Unresolved(far.Short()) && other.Catalog == ""
	}
	return name.MayBe(table) && !isApart(name, table) && !isApart(table, name)
}

// standsFor reports whether a name without variables is a vague one for a table.
func (x *vagueIndex) standsFor(vague string, table catalog.Name) bool {
	name, t := x.g.Names().Identify(vague), x.g.tables.Get(vague)
	if name.Catalog == "" && name.Short() == table.Short() {
		return true
	}
	if t.Declared != nil {
		return false
	}
	if parent, versioned := name.Versioned(); versioned && parent.Short() == table.Short() {
		return true
	}
	isBare := name.Database == catalog.DefaultDatabase && len(t.Files(facts.Writes)) == 0
	return isBare && name.Table == table.Table && table.Database != catalog.DefaultDatabase
}

func (x *vagueIndex) tablesFor(vague string) (tables []string, weight int) {
	g := x.g
	name := g.Names().Identify(vague)
	if catalog.Unresolved(vague) && !name.IsPath() {
		tables = append(x.tables().candidates(name), x.all.byEnds().candidates(name)...)
		tables = slices.DeleteFunc(tables, func(table string) bool { return !mayBe(name, g.Names().Identify(table)) || catalog.IsPath(table) })
	} else {
		tables = append(x.candidatesFor(name), vague)
		tables = slices.DeleteFunc(tables, func(table string) bool {
			return table != vague && (g.Table(table) == nil || !x.standsFor(vague, g.Names().Identify(table)))
		})
	}
	slices.Sort(tables)
	tables = slices.Compact(tables)
	return tables, len(tables)
}

func (x *vagueIndex) candidatesFor(name catalog.Name) []string {
	candidates := x.g.Names().Namesakes(name)
	if parent, versioned := name.Versioned(); versioned {
		candidates = append(candidates, x.g.Names().Namesakes(parent)...)
	}
	if name.Database == catalog.DefaultDatabase && x.g.Lookup(name.Short()) == nil {
		candidates = append(candidates, x.byTable()[name.Table]...)
	}
	return candidates
}

// MayMatch reports whether a node's table or column is one that a glob of the configuration names,
// or may turn out to be one when the variables in its name have values. Give the table its catalog, by Names.Full.
func MayMatch(pattern string, n Node) bool {
	table := catalog.ParseName(n.Table)
	if glob.MatchTable(pattern, table.String()) || n.Column != "" && glob.MatchDotted(pattern, table.String(), n.Column) {
		return true
	}
	if !catalog.Unresolved(table.Short()) {
		return false
	}
	if catalog.IsEngine(table.Catalog) && catalog.CouldBeAnything(table.Short()) {
		return strings.HasPrefix(pattern, table.Catalog+".")
	}
	name := catalog.Glob(table.Short())
	if strings.Count(pattern, ".") == 2 {
		return glob.MayOverlap(pattern, name+"."+n.Column) || table.Catalog != "" && glob.MayOverlap(pattern, catalog.Glob(table.String()))
	}
	return glob.MayOverlap(pattern, name)
}

// nameLinks gives the links between a table and some vague names for it, and between a vague name and its tables.
func (g *Graph) nameLinks(table string, namesFor func(string) []string) (list []*Link) {
	if catalog.CouldBeAnything(table) {
		return nil
	}
	vague := namesFor(table)
	for _, name := range vague {
		list = append(list, g.linksOf(name, table)...)
	}
	for _, other := range g.TablesFor(table) {
		_, isVague := slices.BinarySearch(vague, other)
		if other != table && !isVague && !catalog.CouldBeAnything(other) {
			list = append(list, g.linksOf(table, other)...)
		}
	}
	return list
}

// linksOf gives the links between a vague name and a table that it may stand for, which may be vague too.
func (g *Graph) linksOf(vague, table string) (list []*Link) {
	name, other := g.newEnd(vague), g.newEnd(table)
	name.vague, other.vague = true, catalog.Unresolved(table)
	add := func(from, to end, use *Step) {
		l := &Link{From: from.Name, To: to.Name, File: use.File, Place: use.Place, Uncertain: true, kind: byName, from: from, to: to}
		l.matching = location.ByName
		if from.vague && slices.ContainsFunc(g.Writers(from.Name), func(w Write) bool { return w.Positional }) {
			l.matching = location.ByNameOrPosition
		}
		list = append(list, l)
	}
	uses, otherUses := g.firstUses.Get(vague), firstUses{}
	if other.vague {
		otherUses = g.firstUses.Get(table)
	}
	if uses.written != nil && (!other.vague || otherUses.read != nil) {
		add(name, other, uses.written)
	}
	if uses.read != nil && (!other.vague || otherUses.written != nil) {
		add(other, name, uses.read)
	}
	return list
}

// firstUses holds the places, as steps without ends, where a name is first read and first written. Either may be nil.
type firstUses struct{ read, written *Step }

func (g *Graph) loadFirstUses(name string) (uses firstUses, weight int) {
	// Files that it shares, and a statement that was not analysed, read and write it as well as any other.
	for _, l := range g.storageLinks(name) {
		if l.From == name {
			uses.read = &Step{File: l.File, Place: l.Place}
		} else {
			uses.written = &Step{File: l.File, Place: l.Place}
		}
	}
	for _, touch := range g.UnanalysedNaming(name) {
		if touch.Writes {
			uses.written = &Step{File: touch.File, Place: touch.At}
		}
	}
	if readers := g.Readers(name); len(readers) > 0 {
		uses.read = &Step{File: readers[0].File, Place: tableSource(readers[0].Write, name).Place}
	}
	if writers := g.Writers(name); len(writers) > 0 {
		uses.written = &Step{File: writers[0].File, Place: writers[0].Place}
	}
	return uses, 1
}
