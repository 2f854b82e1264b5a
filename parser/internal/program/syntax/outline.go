package syntax

import (
	"slices"
	"sync"
)

// outline sums up a function or a class. A module is gone through for each file that imports it, so this is worked out only once.
type outline struct {
	once  sync.Once
	value Outline
	// members is set by listed, for a class.
	listed  sync.Once
	members Members
}

// Outline is what some code shows without being gone through.
type Outline struct {
	// Names are those of all its nodes, each once.
	Names []string
	// Marked is true if it has a notebook's own command, or its text has passed the test.
	Marked bool
}

// Outline sums up a node. The answer for a definition is kept, so isMarked must be the same in every call.
func (n *Node) Outline(isMarked func(code string) bool) Outline {
	if n.outline == nil {
		return outlineOf(n, isMarked)
	}
	n.outline.once.Do(func() { n.outline.value = outlineOf(n, isMarked) })
	return n.outline.value
}

func outlineOf(n *Node, isMarked func(code string) bool) (o Outline) {
	o.Marked = isMarked(n.Text) || n.Contains(func(part *Node) bool {
		if part.Name != "" {
			o.Names = append(o.Names, part.Name)
		}
		return part.Is(Magic)
	})
	slices.Sort(o.Names)
	o.Names = slices.Clone(slices.Compact(o.Names))
	return o
}
