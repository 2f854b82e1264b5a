package schema

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/drift/document"
	"github.com/bloodline-sql/bloodline/internal/drift/nodepath"
)

const (
	// MaxNodes bounds a profile's memory.
	MaxNodes = 100_000
	// crowd is the number of keys at which an object is taken for a map, or else loses its rarest keys.
	crowd = 1024
	// sampledLists is how many lists of a node are searched for an identifier.
	sampledLists = 50
)

// Profile counts what a stream of documents holds, in bounded memory.
type Profile struct {
	Root      *Tally
	Documents int
	// Overflowed means that some nodes were not counted, for lack of room.
	Overflowed bool

	maps    map[string]bool
	xml     bool
	nodes   int
	touched []*Tally
	visits  int
}

// working is the part of a Tally that only a Profile uses.
type working struct {
	parent *Tally
	guide  *Node
	// path has no list steps. It is kept only if there are overrides to look up.
	path  string
	inner bool
	// this holds plain counts for the current document.
	this   Counts
	active bool
	// visit numbers the parent in which the node was last met, and times counts it there.
	visit, times int
	// tidyAt is the number of children at which tidy runs next.
	tidyAt int
	// runs is kept only while a baseline is learned.
	runs *traitRuns
}

// NewProfile starts a profile. The guide, if any, says which objects are maps.
// So do the overrides, by path without list steps; other objects are judged by their keys.
func NewProfile(guide *Graph, overrides map[string]bool) *Profile {
	p := &Profile{Root: &Tally{}, maps: overrides}
	if guide != nil {
		p.Root.guide = guide.Root
	}
	p.Root.path = nodepath.Root
	p.prepare(p.Root)
	return p
}

// Add counts one document.
func (p *Profile) Add(doc *document.Document) {
	p.Documents++
	p.xml = doc.Format == document.XML
	p.touch(p.Root)
	p.Root.this.Present = 1
	p.member(p.Root, doc.Root)
	for _, t := range p.touched {
		t.vote()
		if p.Root.guide == nil {
			t.countRuns()
		}
	}
	// Children come after their parents, and must be done before a parent merges them.
	for i := len(p.touched) - 1; i >= 0; i-- {
		t := p.touched[i]
		t.this, t.active = Counts{}, false
		if len(t.Children) >= max(crowd, t.tidyAt) {
			p.tidy(t)
		}
	}
	p.touched = p.touched[:0]
}

func (p *Profile) touch(t *Tally) {
	if !t.active {
		t.active = true
		p.touched = append(p.touched, t)
	}
}

// vote turns the current document's counts into its one vote.
func (t *Tally) vote() {
	this := &t.this
	switch {
	case t.parent == nil:
		t.Present++
	case t.inner:
		t.Present += this.Present / t.parent.this.Valued
	default:
		t.Present += this.Present / t.parent.this.Holders
	}
	t.Holders += min(1, this.Holders)
	if this.Valued > 0 {
		t.Valued++
		for kind, count := range this.Types {
			t.Types[kind] += count / this.Valued
		}
	}
	if this.Repeats.Trials > 0 {
		t.Repeats.add(Rate{this.Repeats.Hits / this.Repeats.Trials, 1}, 1)
	}
	if this.Sequence.Trials > 0 {
		t.Sequence.Add(this.Sequence, 1/this.Sequence.Trials)
	}
}

// member counts the value of a JSON key, which is repeated if it is an array.
func (p *Profile) member(t *Tally, v *document.Value) {
	if v.Type != document.Null {
		t.this.Repeats.Trials++
	}
	if v.Type != document.Array {
		p.value(t, v)
		return
	}
	t.this.Repeats.Hits++
	t.sampleList(v.Children)
	for _, item := range v.Children {
		p.value(t, item)
	}
}

func (t *Tally) sampleList(items []*document.Value) {
	if len(items) > 1 && t.Lists < sampledLists && len(items[0].Children) > 0 {
		t.Lists++
		t.voteIdentifier(document.Identifier(items), 1)
	}
}

func (p *Profile) value(t *Tally, v *document.Value) {
	t.this.Valued++
	t.this.Types[v.Type]++
	t.Values.observe(v.Text)
	switch {
	case v.Type == document.Array:
		if inner := p.child(t, Inner); inner != nil {
			inner.this.Present++
			p.member(inner, v)
		}
	case v.Type == document.Object, p.xml && (v.Type != document.Null || len(v.Children) > 0):
		t.this.Holders++
		p.children(t, v)
	}
}

func (p *Profile) children(t *Tally, v *document.Value) {
	if t.Holders == 0 && len(t.Children) == 0 && len(v.Children) > maxChildren && !p.xml && !p.isRecord(t) {
		t.Collapse() // too many keys to count one by one, even once
	}
	p.visits++
	visit, isMap := p.visits, t.isMap()
	for _, member := range v.Children {
		name := member.Name
		if isMap {
			name = AnyKey
		} else if name == AnyKey || name == Inner {
			name = strings.Replace(name, "\uffff", "\ufffd", 1)
		}
		child := p.child(t, name)
		if child == nil {
			continue
		}
		if child.visit != visit {
			child.visit, child.times = visit, 0
			child.this.Present++
		}
		child.times++
		switch {
		case p.xml && !isMap:
			p.element(child, member, v)
		case child.times == 1 || isMap: // a key given twice counts once
			p.member(child, member)
		}
	}
	if p.xml && !isMap {
		t.this.Sequence.observe(v.Children)
	}
}

// element counts an XML element or attribute, which is repeated if its parent has two of the name.
func (p *Profile) element(t *Tally, v, parent *document.Value) {
	switch t.times {
	case 1:
		t.this.Repeats.Trials++
	case 2:
		t.this.Repeats.Hits++
		if t.Lists < sampledLists && len(v.Children) > 0 {
			var items []*document.Value
			for _, sibling := range parent.Children {
				if sibling.Name == v.Name {
					items = append(items, sibling)
				}
			}
			t.sampleList(items)
		}
	}
	p.value(t, v)
}

func (s *Sequence) observe(siblings []*document.Value) {
	counted := false
	for i := 1; i < len(siblings); i++ {
		if first, second := siblings[i-1].Name, siblings[i].Name; first != second && !document.IsAttribute(first) {
			s.count(first, second, 1)
			counted = true
		}
	}
	if counted {
		s.Trials++
	}
}

// child finds or makes a child and marks it as met. It returns nil if there is no room.
func (p *Profile) child(t *Tally, name string) *Tally {
	child := t.Children[name]
	if child == nil {
		if p.nodes >= MaxNodes || len(t.Children) >= maxChildren {
			p.Overflowed = true
			return nil
		}
		p.nodes++
		child = t.child(name)
	}
	if child.parent == nil { // new, or made by a merge
		child.parent, child.inner, child.guide = t, name == Inner, t.guide.Child(name)
		if len(p.maps) > 0 {
			child.path = keyedPath(t.path, name)
		}
		p.prepare(child)
	}
	p.touch(child)
	return child
}

func keyedPath(parent, name string) string {
	if name == Inner {
		return parent
	}
	return (&Node{}).ChildPath(parent, name)
}

func (p *Profile) prepare(t *Tally) {
	if t.guide != nil && t.guide.IsMap() || p.maps[t.path] {
		t.Collapse()
	}
}

// isRecord reports whether the node is known not to be a map.
func (p *Profile) isRecord(t *Tally) bool {
	isMap, overridden := p.maps[t.path]
	return overridden && !isMap || t.guide != nil && len(t.guide.Children) > 0
}

// tidy makes a crowded object a map, or else forgets the keys that it had only once or twice.
func (p *Profile) tidy(t *Tally) {
	before := t.size()
	if !p.isRecord(t) && t.looksLikeMap() {
		t.Collapse()
	}
	for name, child := range t.Children {
		if child.Present <= 2 && child.Present < 0.01*t.Holders && t.guide.Child(name) == nil && name != AnyKey {
			delete(t.Children, name)
		}
	}
	t.tidyAt = len(t.Children) + crowd/2
	p.nodes += t.size() - before
}
