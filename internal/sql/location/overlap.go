package location

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// Overlap says that the path at position Inner is, or lies within, that at Outer.
type Overlap struct {
	Outer, Inner int
	// Same is true if they are one folder. Such a pair is listed both ways round.
	Same bool
	// Uncertain is true if it depends on the values of variables, or on whether a reader enters subfolders.
	Uncertain bool
	// Loose is true if nothing but a variable, or a folder far above, brings them together.
	// /data/${table} overlaps /data/users loosely, and so does /data.
	Loose bool
}

// folder is a node of a tree of segments.
type folder struct {
	children map[string]*folder
	// variable lists the children whose names hold a variable.
	variable []string
	// paths are the positions of the paths that end here.
	paths []int
}

// forest holds the absolute paths under one root, and the floating ones under another.
type forest struct {
	paths              []Path
	absolute, floating *folder
	// named lists the folders of each name, for a floating path to start at.
	named map[string][]*folder
}

// Overlaps finds every pair of paths of which one may hold the other. Each path is walked down a tree of
// them all, so the cost is that of the paths and the pairs. A path with no fixed segment overlaps nothing.
func Overlaps(paths []Path) []Overlap {
	f := &forest{paths: paths, absolute: &folder{}, floating: &folder{}, named: map[string][]*folder{}}
	for i := range paths {
		f.add(i)
	}
	var found []Overlap
	for i := range paths {
		found = append(found, f.enclosing(i)...)
	}
	return found
}

func (f *forest) add(position int) {
	p, at := f.paths[position], f.absolute
	if p.Floating {
		at = f.floating
	}
	for _, segment := range p.Segments {
		child := at.children[segment]
		if child == nil {
			child = &folder{}
			if at.children == nil {
				at.children = map[string]*folder{}
			}
			at.children[segment] = child
			if catalog.Unresolved(segment) {
				at.variable = append(at.variable, segment)
			}
			if at != f.floating {
				f.named[segment] = append(f.named[segment], child)
			}
		}
		at = child
	}
	if len(p.Segments) > 0 {
		at.paths = append(at.paths, position)
	}
}

// enclosing lists the paths that may hold one path.
func (f *forest) enclosing(inner int) []Overlap {
	w := &descent{forest: f, inner: inner, seen: map[int]bool{inner: true}}
	p := f.paths[inner]
	if len(p.Segments) == 0 {
		return nil
	}
	if !p.Floating {
		w.descend(f.absolute, p.Segments, Overlap{})
	}
	for start := range p.Segments {
		// Two floating paths that are spelt alike are taken to start at one root.
		w.descend(f.floating, p.Segments[start:], Overlap{Uncertain: start > 0 || !p.Floating})
	}
	if p.Floating {
		for _, start := range f.named[p.Segments[0]] {
			w.descend(start, p.Segments[1:], Overlap{Uncertain: true})
		}
	}
	slices.SortFunc(w.found, func(a, b Overlap) int { return a.Outer - b.Outer })
	return w.found
}

// descent walks one path down the trees.
type descent struct {
	*forest
	inner int
	seen  map[int]bool
	found []Overlap
}

// descend notes the paths that end at a folder, and goes on to each child that the next segment may name.
func (w *descent) descend(at *folder, rest []string, way Overlap) {
	for _, outer := range at.paths {
		w.note(outer, rest, way)
	}
	if len(rest) == 0 {
		return
	}
	segment := rest[0]
	if child := at.children[segment]; child != nil {
		way.Loose = IsWild(segment)
		w.descend(child, rest[1:], Overlap{Uncertain: way.Uncertain || way.Loose, Loose: way.Loose})
	}
	guess := func(name string) {
		// A variable cannot be what makes a floating path start somewhere.
		loose := IsWild(name) || IsWild(segment)
		if name != segment && catalog.MayEqual(name, segment) && (at != w.floating || !loose) {
			w.descend(at.children[name], rest[1:], Overlap{Uncertain: true, Loose: loose})
		}
	}
	if catalog.Unresolved(segment) {
		for name := range at.children {
			guess(name)
		}
		return
	}
	for _, name := range at.variable {
		guess(name)
	}
}

func (w *descent) note(outer int, rest []string, way Overlap) {
	if w.seen[outer] {
		return
	}
	w.seen[outer] = true
	deep := slices.ContainsFunc(rest, func(segment string) bool { return !isPartOfATable(segment) })
	a, b := w.paths[outer].Server, w.paths[w.inner].Server
	w.found = append(w.found, Overlap{
		Outer:     outer,
		Inner:     w.inner,
		Same:      len(rest) == 0,
		Uncertain: way.Uncertain || deep || a != "" && b != "" && a != b,
		Loose:     way.Loose || deep,
	})
}
