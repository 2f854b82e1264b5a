package graph

import (
	"slices"
	"strings"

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
