package signature

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
)

// Shape is the keys that a value is known to hold, as a struct, a map or JSON text.
type Shape struct {
	// Keys has each key, parents first.
	Keys []Key
	open []openPart
	// Separator parts the items of a list that is joined into a text. It is "" for any other value.
	Separator string
}

// Key is a key, with the bare name of its value's type, or "" if that is not known.
type Key struct {
	Path keypath.Path
	Type string
}

// openPart may hold keys that are not known, but for those that were taken out of it. Its path is "" for the whole value.
type openPart struct {
	path    keypath.Path
	removed []keypath.Path
}

// unknownShape may hold anything.
var unknownShape = Shape{open: []openPart{{}}}

// Add puts another shape below a key.
func (s *Shape) Add(below keypath.Path, other Shape) {
	if below == "" {
		s.Separator = cmp.Or(s.Separator, other.Separator)
	}
	for _, key := range other.Keys {
		s.Keys = append(s.Keys, Key{Path: below + key.Path, Type: key.Type})
	}
	for _, part := range other.open {
		moved := openPart{path: below + part.path}
		for _, key := range part.removed {
			moved.removed = append(moved.removed, below+key)
		}
		s.open = append(s.open, moved)
	}
}

func (s *Shape) addKey(name, typeName string, value Shape) {
	s.Keys = append(s.Keys, Key{Path: keypath.Key(name), Type: typeName})
	s.Add(keypath.Key(name), value)
}

// without gives the shape once some keys are taken out.
func (s Shape) without(keys []keypath.Path) (left Shape) {
	left.Keys = slices.DeleteFunc(slices.Clone(s.Keys), func(key Key) bool { return anyHolds(keys, key.Path) })
	for _, part := range s.open {
		left.open = append(left.open, openPart{path: part.path, removed: slices.Concat(part.removed, keys)})
	}
	return left
}

// Lost lists the outermost keys that a later shape is not known to have.
func (s Shape) Lost(later Shape) (lost []keypath.Path) {
	if len(s.Keys) == 0 {
		return nil
	}
	kept := later.Types()
	for _, key := range s.Keys {
		if _, ok := kept[key.Path]; !ok && !anyHolds(lost, key.Path) {
			lost = append(lost, key.Path)
		}
	}
	return lost
}

// Types gives the type of each key. It is "" for one that has several.
func (s Shape) Types() map[keypath.Path]string {
	types := make(map[keypath.Path]string, len(s.Keys))
	for _, key := range s.Keys {
		if other, ok := types[key.Path]; ok && other != key.Type {
			key.Type = ""
		}
		types[key.Path] = key.Type
	}
	return types
}

// IsUnknown reports whether the value may hold any key at all.
func (s Shape) IsUnknown() bool {
	return slices.ContainsFunc(s.open, func(part openPart) bool { return part.path == "" && part.removed == nil })
}

// MayHave reports whether a key lies in a part of unknown shape.
func (s Shape) MayHave(key keypath.Path) bool {
	return slices.ContainsFunc(s.open, func(part openPart) bool { return holds(part.path, key) && !anyHolds(part.removed, key) })
}

// Lacks reports whether a key is sure not to be there.
func (s Shape) Lacks(key keypath.Path) bool {
	leadsToKey := func(k Key) bool { return holds(key, k.Path) }
	leadsToPart := func(part openPart) bool { return holds(key, part.path) && !anyHolds(part.removed, key) }
	return !s.MayHave(key) && !slices.ContainsFunc(s.Keys, leadsToKey) && !slices.ContainsFunc(s.open, leadsToPart)
}

// Removes reports whether a key is taken out by name.
func (s Shape) Removes(key keypath.Path) bool {
	return slices.ContainsFunc(s.open, func(part openPart) bool { return anyHolds(part.removed, key) })
}

func holds(part, key keypath.Path) bool {
	beyond, _, overlaps := keypath.Overlap(part, key)
	return overlaps && beyond == ""
}

func anyHolds(parts []keypath.Path, key keypath.Path) bool {
	return slices.ContainsFunc(parts, func(part keypath.Path) bool { return holds(part, key) })
}

// ShapeOfType gives the shape of a declared type.
func ShapeOfType(t *ast.Type) (shape Shape) {
	switch {
	case t.Is("struct"):
		for _, field := range t.Fields {
			shape.addKey(field.Name, nameOf(field.Type), ShapeOfType(field.Type))
		}
	case t.Is("array"):
		shape.Add(keypath.Any, ShapeOfType(t.Element))
	default:
		return unknownShape
	}
	return shape
}

func nameOf(t *ast.Type) string {
	if t == nil {
		return ""
	}
	return t.Name
}
