// Package diff finds the changes to data between two versions of a document.
// It holds the old version in memory and compares while it parses the new one.
package diff

import (
	"encoding/json"
	"fmt"
	"hash/maphash"

	"github.com/bloodline-sql/bloodline/internal/drift/document"
	"github.com/bloodline-sql/bloodline/internal/drift/nodepath"
	"github.com/bloodline-sql/bloodline/internal/drift/schema"
)

// Kind is a kind of change to data.
type Kind string

// The kinds of change.
const (
	Updated  Kind = "updated"
	Inserted Kind = "inserted"
	Deleted  Kind = "deleted"
	// Moved is an item that changed places within its list.
	Moved Kind = "moved"
	// Reordered is an XML element whose differently named children changed places.
	Reordered Kind = "reordered"
)

// Change is one difference. The last index in the Path of a deleted or moved
// item is its old one; every other index is a position in the new version.
type Change struct {
	Kind Kind   `json:"kind"`
	Path string `json:"path"`
	// To is where a moved item went.
	To string `json:"to,omitempty"`
	// ID identifies the innermost list item that the change is in, as in "sku=A-1".
	ID string `json:"id,omitempty"`
	// Old and New are the values as JSON; for a reorder, the lists of names.
	Old json.RawMessage `json:"old,omitempty"`
	New json.RawMessage `json:"new,omitempty"`
}

// Options refine a comparison.
type Options struct {
	// Baseline, if set, says which siblings are unordered, which nodes repeat and what identifies them.
	Baseline *schema.Graph
	// Identifiers are fields to match list items by, before any other.
	Identifiers []string
}

// streamFrom is the size, in values, from which an old XML element is compared
// while its counterpart is parsed. A smaller one waits to see if it has become a list.
const streamFrom = 1000

type differ struct {
	Options
	stream  *document.Stream
	xml     bool
	seed    maphash.Seed
	hashes  map[*document.Value]uint64
	changes []Change
}

// place is where two values are being compared.
type place struct {
	path string
	id   string
	// node is the baseline's node, or nil.
	node *schema.Node
}

// Compare returns the changes from before to after, in the order of the documents.
func Compare(before, after *document.Stream, options Options) ([]Change, error) {
	if err := before.Fill(before.Root); err != nil {
		return nil, err
	}
	if err := before.End(); err != nil {
		return nil, err
	}
	if before.Format != after.Format {
		return nil, fmt.Errorf("the old document is %s and the new one is %s", before.Format, after.Format)
	}
	d := &differ{Options: options, stream: after, xml: after.Format == document.XML,
		seed: maphash.MakeSeed(), hashes: map[*document.Value]uint64{}, changes: []Change{}}
	at := place{path: nodepath.Root}
	if baseline := options.Baseline; baseline != nil {
		if baseline.Format != after.Format {
			return nil, fmt.Errorf("the documents are %s and the baseline is of %s documents", after.Format, baseline.Format)
		}
		at.node = baseline.Root
	}
	if err := d.compare(at, before.Root, after.Root); err != nil {
		return nil, err
	}
	return d.changes, after.End()
}

func (d *differ) report(kind Kind, at place, before, after *document.Value) {
	d.changes = append(d.changes, Change{Kind: kind, Path: at.path, ID: at.id, Old: d.render(before), New: d.render(after)})
}

// each visits the children of a new value, parsing them if they have not been read.
func (d *differ) each(v *document.Value, visit func(*document.Value) error) error {
	for _, child := range v.Children {
		if err := visit(child); err != nil {
			return err
		}
	}
	for v.Open {
		child, err := d.stream.Child(v)
		if child == nil || err != nil {
			return err
		}
		if err := visit(child); err != nil {
			return err
		}
	}
	return nil
}

func (d *differ) compare(at place, before, after *document.Value) error {
	switch {
	case d.xml:
		err := d.members(at, before, after)
		if before.Text != after.Text {
			d.report(Updated, at, textOf(before), textOf(after))
		}
		return err
	case before.Type == document.Object && after.Type == document.Object:
		return d.members(at, before, after)
	case before.Type == document.Array && after.Type == document.Array:
		items := d.newList(at, before.Children)
		if err := d.each(after, items.add); err != nil {
			return err
		}
		return items.finish()
	}
	if err := d.stream.Fill(after); err != nil {
		return err
	}
	if !sameScalar(before, after) {
		d.report(Updated, at, before, after)
	}
	return nil
}

func textOf(element *document.Value) *document.Value {
	return &document.Value{Type: document.String, Text: element.Text}
}

// group is the children of one name, in both versions.
type group struct {
	before []*document.Value
	// list matches the new children, unless the only old one was compared as it came.
	list *list
	met  int
}

// members compares the children of two objects or elements, name by name.
func (d *differ) members(at place, before, after *document.Value) error {
	groups := map[string]*group{}
	var oldNames, newNames []string
	for _, child := range before.Children {
		if groups[child.Name] == nil {
			groups[child.Name] = &group{}
			oldNames = append(oldNames, child.Name)
		}
		groups[child.Name].before = append(groups[child.Name].before, child)
	}
	below := func(name string) place {
		return place{path: nodepath.Child(at.path, name), id: at.id, node: d.nodeBelow(at, name)}
	}
	err := d.each(after, func(child *document.Value) error {
		if groups[child.Name] == nil {
			groups[child.Name] = &group{}
		}
		g := groups[child.Name]
		g.met++
		if g.met == 1 {
			newNames = append(newNames, child.Name)
		}
		return d.member(below(child.Name), g, child)
	})
	for _, name := range newNames {
		if list := groups[name].list; list != nil && err == nil {
			err = list.finish()
		}
	}
	for _, name := range oldNames {
		if g := groups[name]; g.met == 0 && err == nil {
			err = d.newSiblings(below(name), g.before).finish()
		}
	}
	if d.xml && (at.node == nil || !at.node.Disorder.Held) {
		d.reorder(at, common(oldNames, groups), common(newNames, groups))
	}
	return err
}

// nodeBelow follows the baseline, which may describe only the records inside the document.
func (d *differ) nodeBelow(at place, name string) *schema.Node {
	if d.Baseline == nil || d.Baseline.Record != name || at.node.Child(name) != nil {
		return at.node.Child(name)
	}
	if d.xml {
		return d.Baseline.Root.Child(name)
	}
	return d.Baseline.Root
}

func (d *differ) member(at place, g *group, child *document.Value) error {
	if len(g.before) == 1 && g.met == 1 && (!d.xml || child.Open && atLeast(g.before[0], streamFrom) == 0) {
		return d.compare(at, g.before[0], child)
	}
	if g.list == nil && g.met == 1 {
		g.list = d.newSiblings(at, g.before)
	} else if g.list == nil {
		g.list = d.newSiblings(at, nil)
		g.list.offset = 1
	}
	return g.list.add(child)
}

// atLeast counts down from n over the values in v, and stops at 0.
func atLeast(v *document.Value, n int) int {
	n--
	for i := 0; i < len(v.Children) && n > 0; i++ {
		n = atLeast(v.Children[i], n)
	}
	return n
}

// common keeps the names of the elements that both versions have.
func common(names []string, groups map[string]*group) []string {
	var kept []string
	for _, name := range names {
		if g := groups[name]; g.met > 0 && len(g.before) > 0 && !document.IsAttribute(name) {
			kept = append(kept, name)
		}
	}
	return kept
}

func (d *differ) reorder(at place, before, after []string) {
	for i := range before {
		if before[i] != after[i] {
			d.changes = append(d.changes, Change{Kind: Reordered, Path: at.path, ID: at.id, Old: renderNames(before), New: renderNames(after)})
			return
		}
	}
}
