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
	// needs is set by looked, for a class.
	looked sync.Once
	needs  Outline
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

// BodyNeeds sums up what is worked out when the body of one of Python's classes is run, which leaves out the bodies of
// its methods. It is Marked too if the body does more than define constants and plain methods. isMarked is as in Outline.
func (n *Node) BodyNeeds(isMarked func(code string) bool) Outline {
	n.outline.looked.Do(func() {
		needs := &n.outline.needs
		for _, member := range n.Body().Kids {
			switch {
			case member.Is(Template) && len(member.Kids) <= 1: // a docstring
			case member.Is(Assign) && member.Kids[0].Is(Name):
				own := outlineOf(member, isMarked)
				needs.Names, needs.Marked = append(needs.Names, own.Names...), needs.Marked || own.Marked
			case !member.Is(Function) || slices.ContainsFunc(member.Decorators(), mayAct):
				needs.Marked = true
			}
		}
		slices.Sort(needs.Names)
		needs.Names = slices.Compact(needs.Names)
	})
	return n.outline.needs
}

// mayAct is false for the decorators that only say how a method is called.
func mayAct(decorator *Node) bool {
	return !slices.Contains([]string{"staticmethod", "classmethod", "property", "cached_property", "abstractmethod"}, decorator.Text)
}
