// Package schema holds the schema graph: what it says, how it is learned from
// documents, and its file.
package schema

import (
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/drift/document"
	"github.com/bloodline-sql/bloodline/internal/drift/nodepath"
)

// Two names are reserved for children that have no key. They start with a Unicode noncharacter.
const (
	// AnyKey is the only child of a map: it stands for all the map's values.
	AnyKey = "\uffff*"
	// Inner is the child of a list that stands for those items that are lists themselves.
	Inner = "\uffff["
)

// Graph is the schema of a set of documents.
type Graph struct {
	Format document.Format
	// Record is the name by which the documents are cut from their files, if any.
	Record    string
	Documents int
	Root      *Node
}

// Trait is a yes-or-no property of a node, with the evidence for it.
type Trait struct {
	// Held is false if the trait shows no more often than entry errors would explain.
	Held bool
	Rate
	Runs Runs
}

// Node is one place in the documents. A JSON array is not a node of its own: it
// makes its key repeatable, and its items give the node its type and children.
type Node struct {
	Mandatory bool
	// Present is measured among the documents that have the parent.
	Present Trait
	Repeats Trait
	Types   [document.NumTypes]Trait
	// Disorder is held if the children, XML elements, come in no fixed order.
	Disorder Trait
	// Order says which children precede which; it is nil unless they are ordered.
	Order *Order
	// Identifier is the child that tells this node's repetitions apart, if any.
	Identifier string
	Values     Values
	Children   map[string]*Node
}

// IsMap reports whether the node is an object whose keys are data.
func (n *Node) IsMap() bool { return n.Children[AnyKey] != nil }

// Child returns the node for a key, or nil. It is safe on a nil node.
func (n *Node) Child(name string) *Node {
	if n == nil {
		return nil
	}
	if n.IsMap() && name != Inner {
		return n.Children[AnyKey]
	}
	return n.Children[name]
}

// Type names the node's types, as in "string|null". It is "unknown" for a list that was always empty.
func (n *Node) Type() string {
	var names []string
	for t, trait := range n.Types {
		if trait.Held && (document.Type(t) != document.Integer || !n.Types[document.Number].Held) {
			names = append(names, document.Type(t).String())
		}
	}
	if names == nil {
		return unknownType
	}
	return strings.Join(names, "|")
}

const unknownType = "unknown"

// ChildPath returns the path of a child, given the node's own.
func (n *Node) ChildPath(path, name string) string {
	if n.Repeats.Held || name == Inner {
		path += "[*]"
	}
	switch name {
	case Inner:
		return path
	case AnyKey:
		return path + ".*"
	}
	return nodepath.Child(path, name)
}

// Walk visits every node, parents first and siblings by name.
func (g *Graph) Walk(visit func(path string, node *Node)) { g.Root.walk(nodepath.Root, visit) }

func (n *Node) walk(path string, visit func(string, *Node)) {
	visit(path, n)
	for _, name := range Names(n.Children) {
		n.Children[name].walk(n.ChildPath(path, name), visit)
	}
}

// Clone returns a graph that can be changed without changing g.
func (g *Graph) Clone() *Graph {
	clone := *g
	clone.Root = g.Root.clone()
	return &clone
}

func (n *Node) clone() *Node {
	clone := *n // Order and Values are replaced whole, never edited
	clone.Children = make(map[string]*Node, len(n.Children))
	for name, child := range n.Children {
		clone.Children[name] = child.clone()
	}
	return &clone
}

// Rename gives a child another name, and keeps its place in the order.
func (n *Node) Rename(from, to string) {
	n.Children[to] = n.Children[from]
	delete(n.Children, from)
	if n.Identifier == from {
		n.Identifier = to
	}
	if n.Order != nil {
		n.Order = n.Order.renamed(from, to)
	}
}

// Has reports whether some node lies at the end of a path.
func (n *Node) Has(keys []nodepath.Step) bool { return has(n.Children, keys) }

// Has reports whether some document had a path.
func (t *Tally) Has(keys []nodepath.Step) bool { return has(t.Children, keys) }

func has[T interface{ Has([]nodepath.Step) bool }](children map[string]T, keys []nodepath.Step) bool {
	if len(keys) == 0 {
		return true
	}
	if keys[0].Kind == nodepath.Item && has(children, keys[1:]) {
		return true
	}
	for name, child := range children {
		matches := name == AnyKey || keys[0].Wild() || name == keys[0].Name
		if name == Inner && child.Has(keys) || name != Inner && matches && child.Has(keys[1:]) {
			return true
		}
	}
	return false
}

// Names returns the keys of a map in order.
func Names[V any](children map[string]V) []string { return slices.Sorted(maps.Keys(children)) }
