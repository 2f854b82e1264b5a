package graph

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
)

// Link says that the rows of one table are, or may be, also those of another, although no statement copies them.
// Either one name may stand for the other (unresolved.go), or they share files (storage.go).
type Link struct {
	From, To string
	// File and Place are where the name or the folder that ties them is written.
	File string
	facts.Place
	Uncertain bool
	// SameFolder is true if From is a table, and To is a table or a path over exactly the same files.
	SameFolder bool

	kind     linkKind
	matching location.Matching
	from, to end

	once sync.Once
	// sources has, for each column of To, the known columns of From that it may hold.
	sources map[string][]Counterpart
}

type linkKind uint8

const (
	byName linkKind = iota + 1
	byStorage
)

// end is one of a link's tables.
type end struct {
	*Table
	// order lists the columns by their position in a row, if that is known. It may hold catalog.Rest.
	order []string
	// guesses list by position what each write without DDL took the columns to be called.
	guesses [][]string
	// vague is true if the table's name may stand for several.
	vague bool
}

// Counterpart is a column at one end of a link that may hold the values of one at the other.
type Counterpart struct {
	Column string
	// Guessed is true if another may hold them instead, and Reshaped if it may hold only a part of them, or more.
	Guessed, Reshaped bool
}

// SharesFiles reports whether it is storage that ties the two tables.
func (l *Link) SharesFiles() bool { return l.kind == byStorage }

// LinksFrom lists the other names under which a table's rows may be read. The table need not be in the graph.
func (g *Graph) LinksFrom(table string) []*Link { return g.linksFrom.Get(table) }

// FixedLinksFrom is LinksFrom without the names that only fit a table by a variable, of which each table may have thousands.
func (g *Graph) FixedLinksFrom(table string) []*Link {
	links, _ := g.linksAt(table, g.vague.fixedNamesFor, func(l *Link) bool { return l.From == table && (l.SharesFiles() || !catalog.Unresolved(l.To)) })
	return links
}

// LinksTo lists the other names under which a table's rows may be written. The table need not be in the graph.
func (g *Graph) LinksTo(table string) []*Link { return g.linksTo.Get(table) }

func (g *Graph) loadLinksFrom(table string) ([]*Link, int) {
	if catalog.Unresolved(table) && !g.mayGetRows(table) { // it has no rows of its own to pass on
		return nil, 0
	}
	return g.linksAt(table, g.NamesFor, func(l *Link) bool { return l.From == table })
}

func (g *Graph) loadLinksTo(table string) ([]*Link, int) {
	return g.linksAt(table, g.filledNames.Get, func(l *Link) bool { return l.To == table })
}

// linksAt lists the wanted ones of a table's links by storage and with some vague names, and gives their weight in a cache.
func (g *Graph) linksAt(table string, namesFor func(string) []string, isWanted func(*Link) bool) (found []*Link, weight int) {
	for _, l := range append(g.nameLinks(table, namesFor), g.storageLinks(table)...) {
		if isWanted(l) {
			found, weight = append(found, l), weight+len(l.from.Columns)
		}
	}
	return found, weight
}

// newEnd describes a table by its DDL and its writes.
func (g *Graph) newEnd(name string) end {
	e := end{Table: g.tables.Get(name)}
	if e.Declared != nil && len(e.Declared.Columns) > 0 {
		for _, c := range e.Declared.Columns {
			if !c.Partition {
				e.order = append(e.order, c.Name)
			}
		}
		if e.Declared.Open {
			e.order = append([]string{catalog.Rest}, e.order...) // where the known columns lie among the others is not kept
		}
	}
	if e.Open() {
		for _, w := range g.Writers(name) {
			if w.Order != nil {
				e.guesses = append(e.guesses, w.Order)
			}
		}
	}
	return e
}

// closed reports whether order has all the columns in the files.
func (e end) closed() bool { return e.order != nil && !slices.Contains(e.order, catalog.Rest) }

func (e end) isPartition(column string) bool {
	return e.Declares(column) && e.Declared.Columns[e.Position(column)].Partition
}

// mayHave reports whether a column of this name is worth a step. A vague name or a path has only those that statements use.
func (e end) mayHave(column string) bool {
	switch {
	case e.closed():
		return slices.Contains(e.order, column) || e.isPartition(column)
	case e.vague || catalog.IsPath(e.Name):
		return column == catalog.Rest || e.MayHave(column) || len(e.Files(facts.InGap)) > 0
	}
	return true
}

const anywhere = -1

// positionsIn finds a column in a row. A position is anywhere if unknown columns come before it, or it may be one of them.
func positionsIn(order []string, column string) (positions []int) {
	unknown := false
	for i, name := range order {
		unknown = unknown || name == catalog.Rest
		switch {
		case name == column && unknown:
			return append(positions, anywhere)
		case name == column:
			positions = append(positions, i)
		}
	}
	if unknown && positions == nil {
		return []int{anywhere}
	}
	return positions
}

// Counterparts lists the columns of To that may hold the values of a column of From.
func (l *Link) Counterparts(column string) []Counterpart {
	if l.from.isPartition(column) { // its values are in the names of folders
		return l.named(column)
	}
	var positions []int
	for _, order := range l.from.guesses {
		positions = append(positions, positionsIn(order, column)...)
	}
	switch {
	case l.matching == location.AnyToAny:
		return l.everyColumn(column, true)
	case l.matching != location.ByName && l.from.order == nil:
		positions = append(positions, positionOf(column)...)
	case l.matching != location.ByName:
		positions = append(positions, positionsIn(l.from.order, column)...)
	}
	var list []Counterpart
	if l.matching != location.ByPosition || positions == nil || !l.to.closed() {
		list = l.named(column)
	}
	for _, position := range positions {
		list = append(list, l.placed(column, position)...)
	}
	return settle(list, l.to.closed())
}

// settle drops repeats. Of several columns of a table that is fully known, at most one is right.
func settle(list []Counterpart, closed bool) []Counterpart {
	slices.SortStableFunc(list, func(a, b Counterpart) int {
		return cmp.Or(cmp.Compare(a.Column, b.Column), facts.CompareFlags(a.Guessed, b.Guessed))
	})
	list = slices.CompactFunc(list, func(a, b Counterpart) bool { return a.Column == b.Column })
	for i := range list {
		list[i].Guessed = list[i].Guessed || closed && len(list) > 1
	}
	return list
}

// named gives the column of the same name. The unknown columns of From may be any that it does not know.
func (l *Link) named(column string) (list []Counterpart) {
	if l.to.mayHave(column) {
		list = append(list, Counterpart{Column: column})
	}
	if column != catalog.Rest || !l.to.closed() {
		return list
	}
	for _, name := range l.to.order {
		if !l.from.Declares(name) {
			list = append(list, Counterpart{Column: name, Guessed: true})
		}
	}
	return list
}

// placed gives the columns that may be at a position.
func (l *Link) placed(column string, position int) (list []Counterpart) {
	switch {
	case l.to.closed() && position == anywhere:
		return l.everyColumn(column, false)
	case l.to.closed() && position < len(l.to.order):
		guessed := l.matching == location.ByNameOrPosition && l.to.order[position] != column
		return []Counterpart{{Column: l.to.order[position], Guessed: guessed}}
	case l.to.closed():
		return nil
	}
	if numbered := "_c" + strconv.Itoa(position); position != anywhere && catalog.IsPath(l.to.Name) && l.to.MayHave(numbered) {
		list = append(list, Counterpart{Column: numbered})
	}
	// A name that only the other end reads may be its word for this column.
	for _, name := range l.to.Columns {
		at := positionOf(name)
		switch {
		case at != nil && at[0] == position:
			list = append(list, Counterpart{Column: name})
		case at != nil && position != anywhere, l.to.isPartition(name), l.from.knows(name):
		case l.to.isUnfilled(name):
			list = append(list, Counterpart{Column: name, Guessed: true})
		}
	}
	return list
}

// knows reports whether a name is given to some position of a row.
func (e end) knows(column string) bool {
	has := func(order []string) bool { return slices.Contains(order, column) }
	return has(e.order) || e.isPartition(column) || slices.ContainsFunc(e.guesses, has)
}

func (l *Link) everyColumn(column string, reshaped bool) (list []Counterpart) {
	names := l.to.order
	if !l.to.closed() {
		names = slices.DeleteFunc(append([]string{catalog.Rest}, l.to.Columns...), l.to.isPartition)
	}
	for _, name := range names {
		list = append(list, Counterpart{Column: name, Guessed: true, Reshaped: reshaped || name == catalog.Rest && column != name})
	}
	return list
}

// positionOf reads the position in a name that an engine gives to a column without one: _c0 or _col0.
func positionOf(column string) []int {
	digits, numbered := strings.CutPrefix(column, "_c")
	position, err := strconv.Atoi(strings.TrimPrefix(digits, "ol"))
	if !numbered || err != nil {
		return nil
	}
	return []int{position}
}

// Sources is the inverse of Counterparts: it lists the columns of From whose values a column of To may hold.
func (l *Link) Sources(column string) []Counterpart {
	l.once.Do(func() {
		l.sources = map[string][]Counterpart{}
		known := slices.Concat(l.from.Columns, l.from.order)
		if !l.from.closed() {
			known = append(known, catalog.Rest)
		}
		slices.Sort(known)
		for _, name := range slices.Compact(known) {
			if name == catalog.Rest || !l.from.closed() || l.from.knows(name) {
				l.invert(name, l.sources)
			}
		}
	})
	list := l.sources[column]
	if l.from.closed() || column == catalog.Rest || l.from.Position(column) >= 0 {
		return list
	}
	// A column that nothing names in From may still come through a star.
	unnamed := map[string][]Counterpart{}
	if l.from.mayHave(column) {
		l.invert(column, unnamed)
	}
	return slices.Concat(list, unnamed[column])
}

func (l *Link) invert(column string, sources map[string][]Counterpart) {
	for _, c := range l.Counterparts(column) {
		target := c.Column
		c.Column = column
		sources[target] = append(sources[target], c)
	}
}

// linkSteps gives the steps between a node and the same data under another name.
func (g *Graph) linkSteps(n Node, down bool) (steps []Step) {
	links, across := g.LinksTo, (*Link).Sources
	if down {
		links, across = g.LinksFrom, (*Link).Counterparts
	}
	for _, l := range links(n.Table) {
		counterparts := []Counterpart{{}}
		if n.Column != "" {
			counterparts = across(l, n.Column)
		}
		for _, c := range counterparts {
			if step := l.step(n, c, down); step.From != step.To {
				steps = append(steps, step)
			}
		}
	}
	return steps
}

func (l *Link) step(n Node, c Counterpart, down bool) Step {
	step := Step{Kind: facts.Identity, File: l.File, Place: l.Place, Copy: !c.Reshaped, Uncertain: l.Uncertain || c.Guessed, Alias: true}
	other := Node{Column: c.Column}
	if step.Copy {
		other.Path = n.Path
	}
	if down {
		other.Table = l.To
		step.From, step.To = n, other
	} else {
		other.Table = l.From
		step.From, step.To = other, n
	}
	if l.kind == byStorage || l.from.vague {
		step.Tail = Seam{link: l.kind}
	}
	if l.kind == byStorage || l.to.vague {
		step.Head = Seam{link: l.kind}
	}
	return step
}
