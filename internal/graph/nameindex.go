package graph

import (
	"slices"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// anchor is a piece of fixed text that every table which an unresolved name matches must hold.
// Indexes narrow a search by anchor, and only then try the whole name.
type anchor struct {
	side side
	text string
}

type side uint8

const (
	atStart side = iota
	atEnd
	inside
)

// anchorOf picks the longer fixed end of a name, or its longest fixed piece if both ends are variables.
func anchorOf(name string) anchor {
	pieces := strings.Split(catalog.Glob(name), "*")
	first, last := pieces[0], pieces[len(pieces)-1]
	switch {
	case first == "" && last == "":
		longest := slices.MaxFunc(pieces, func(a, b string) int { return len(a) - len(b) })
		return anchor{side: inside, text: longest}
	case len(last) > len(first):
		return anchor{side: atEnd, text: last}
	}
	return anchor{side: atStart, text: first}
}

// nameIndex finds the unresolved names that match a db.table, in any catalog.
type nameIndex struct {
	byAnchor map[anchor][]string
	// shapes lists each side and length that some anchor has.
	shapes []anchorShape
}

type anchorShape struct {
	side   side
	length int
}

func newNameIndex(names []string) *nameIndex {
	x := &nameIndex{byAnchor: map[anchor][]string{}}
	for _, name := range names {
		if catalog.CouldBeAnything(name) {
			continue
		}
		a := anchorOf(catalog.ParseName(name).Short())
		x.byAnchor[a] = append(x.byAnchor[a], name)
		shape := anchorShape{side: a.side, length: len(a.text)}
		if !slices.Contains(x.shapes, shape) {
			x.shapes = append(x.shapes, shape)
		}
	}
	return x
}

func (x *nameIndex) matching(table string) (names []string) {
	for _, shape := range x.shapes {
		first, last := 0, len(table)-shape.length
		if last < 0 {
			continue
		}
		switch shape.side {
		case atStart:
			last = first
		case atEnd:
			first = last
		}
		for at := first; at <= last; at++ {
			for _, candidate := range x.byAnchor[anchor{side: shape.side, text: table[at : at+shape.length]}] {
				if catalog.MayEqual(catalog.ParseName(candidate).Short(), table) {
					names = append(names, candidate)
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// tableIndex finds the tables that match an unresolved name.
type tableIndex struct {
	sorted []string
	// inCatalogs are those that start with a catalog, which no anchor allows for.
	inCatalogs []string
	// reversed has each name spelt backwards, sorted, so that a common end is a common start.
	reversed func() []string
}

func newTableIndex(sorted []string) *tableIndex {
	inCatalogs := slices.DeleteFunc(slices.Clone(sorted), func(name string) bool { return catalog.ParseName(name).Catalog == "" })
	return &tableIndex{sorted: sorted, inCatalogs: inCatalogs, reversed: sync.OnceValue(func() []string {
		names := make([]string, len(sorted))
		for i, name := range sorted {
			names[i] = backwards(name)
		}
		slices.Sort(names)
		return names
	})}
}

func (x *tableIndex) matching(name string) (tables []string) {
	a := anchorOf(name)
	switch a.side {
	case atStart:
		tables = slices.Clone(startingWith(x.sorted, a.text))
	case atEnd:
		for _, reversed := range startingWith(x.reversed(), backwards(a.text)) {
			tables = append(tables, backwards(reversed))
		}
		slices.Sort(tables)
	case inside:
		for _, table := range x.sorted {
			if strings.Contains(table, a.text) {
				tables = append(tables, table)
			}
		}
	}
	return slices.DeleteFunc(append(tables, x.inCatalogs...), func(table string) bool {
		return !catalog.MayEqual(name, catalog.ParseName(table).Short())
	})
}

func startingWith(sorted []string, prefix string) []string {
	first, _ := slices.BinarySearch(sorted, prefix)
	end := first
	for end < len(sorted) && strings.HasPrefix(sorted[end], prefix) {
		end++
	}
	return sorted[first:end]
}

func backwards(text string) string {
	reversed := []byte(text)
	slices.Reverse(reversed)
	return string(reversed)
}
