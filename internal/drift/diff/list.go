package diff

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/drift/document"
	"github.com/bloodline-sql/bloodline/internal/drift/nodepath"
	"github.com/bloodline-sql/bloodline/internal/drift/schema"
)

const unmatched = -1

// list matches the items of a new list, as they are parsed, with those of the old one.
// It keeps a new item only if the old list has nothing with its identifier or its content.
type list struct {
	*differ
	at     place
	before []*document.Value
	// siblings means XML elements of one name: one on its own takes no index.
	siblings bool
	// offset is the number of new items that were dealt with before the list began.
	offset int
	// field is the identifier, if there is one, and byID finds the unmatched old items by it.
	field  string
	byID   map[string]int
	byHash map[uint64]*document.Value
	after  []*document.Value
	// match[i] is the old position of new item i; done[i] means that it has been compared.
	match []int
	done  []bool
}

func (d *differ) newList(at place, before []*document.Value) *list {
	l := &list{differ: d, at: at, before: before}
	preferred := d.Identifiers
	if at.node != nil {
		preferred = append(slices.Clip(preferred), at.node.Identifier)
	}
	l.field = document.Identifier(before, preferred...)
	if l.field != "" {
		l.byID = make(map[string]int, len(before))
		for i, item := range before {
			l.byID[item.Field(l.field).Text] = i
		}
	} else if len(before) > 1 {
		l.byHash = make(map[uint64]*document.Value, len(before))
		for _, item := range before {
			l.byHash[d.hash(item)] = item
		}
	}
	return l
}

func (d *differ) newSiblings(at place, before []*document.Value) *list {
	l := d.newList(at, before)
	l.siblings = true
	return l
}

// single reports whether the list is, so far, just an element that does not repeat.
func (l *list) single() bool {
	repeats := l.xml && l.at.node != nil && l.at.node.Repeats.Held
	return l.siblings && !repeats && len(l.before) <= 1 && l.offset+len(l.after) <= 1
}

func (l *list) item(index int, v *document.Value) place {
	at := l.at
	if l.single() {
		return at
	}
	at.path = nodepath.Index(at.path, l.offset+index)
	if v.Type == document.Array {
		at.node = at.node.Child(schema.Inner)
	}
	if id := v.Field(l.field); id != nil && l.field != "" {
		at.id = l.field + "=" + id.Text
	}
	return at
}

func (l *list) add(item *document.Value) error {
	if err := l.stream.Fill(item); err != nil {
		return err
	}
	old := unmatched
	if id := item.Field(l.field); id != nil && l.field != "" {
		if i, found := l.byID[id.Text]; found {
			old = i
			delete(l.byID, id.Text)
		}
	} else if l.byHash != nil {
		if same := l.byHash[l.hash(item)]; same != nil {
			l.forget(item)
			item = same
		}
	}
	// With one old item it is not yet known whether the path takes an index.
	now := old != unmatched && len(l.before) > 1
	l.after, l.match, l.done = append(l.after, item), append(l.match, old), append(l.done, now)
	if !now {
		return nil
	}
	last := len(l.after) - 1
	l.after[last] = l.before[old]
	err := l.compare(l.item(last, item), l.before[old], item)
	l.forget(item)
	return err
}

func (l *list) finish() error {
	switch {
	case l.single() && len(l.before) == 1 && len(l.after) == 1:
		l.match[0] = 0
	case l.field == "":
		l.matchByContent()
	}
	kept := make([]bool, len(l.before))
	for _, old := range l.match {
		if old != unmatched {
			kept[old] = true
		}
	}
	for i, item := range l.before {
		if !kept[i] {
			l.report(Deleted, l.item(i, item), item, nil)
		}
	}
	stays := increasing(l.match)
	for i, item := range l.after {
		old := l.match[i]
		if old == unmatched {
			l.report(Inserted, l.item(i, item), nil, item)
			continue
		}
		if !stays[i] {
			from := l.item(old, item)
			l.changes = append(l.changes, Change{Kind: Moved, Path: from.path, To: l.item(i, item).path, ID: from.id})
		}
		if !l.done[i] && item != l.before[old] {
			if err := l.compare(l.item(i, item), l.before[old], item); err != nil {
				return err
			}
		}
	}
	return nil
}

// matchByContent pairs items without identifiers: equal ones in order, then
// equal ones anywhere, then ones that share most fields, then ones in the same gap.
func (l *list) matchByContent() {
	a, b := make([]uint64, len(l.before)), make([]uint64, len(l.after))
	for i, item := range l.before {
		a[i] = l.hash(item)
	}
	for i, item := range l.after {
		b[i] = l.hash(item)
	}
	align(a, b, 0, l.match, 0)
	taken := make([]bool, len(a))
	for _, old := range l.match {
		if old != unmatched {
			taken[old] = true
		}
	}
	free := map[uint64][]int{}
	for i, hash := range a {
		if !taken[i] {
			free[hash] = append(free[hash], i)
		}
	}
	for i, hash := range b {
		if queue := free[hash]; l.match[i] == unmatched && len(queue) > 0 {
			l.match[i], taken[queue[0]], free[hash] = queue[0], true, queue[1:]
		}
	}
	l.matchByFields(taken)
	l.matchByPosition(taken)
}

// matchByFields pairs items of which at least half the fields are equal, and
// finds them through the fields that only one free old item has.
func (l *list) matchByFields(taken []bool) {
	owner := map[uint64]int{}
	for i, item := range l.before {
		if taken[i] {
			continue
		}
		for _, field := range item.Children {
			hash := l.hash(field)
			if _, shared := owner[hash]; shared {
				owner[hash] = unmatched
			} else {
				owner[hash] = i
			}
		}
	}
	for i, item := range l.after {
		if l.match[i] != unmatched {
			continue
		}
		votes, best := map[int]int{}, unmatched
		for _, field := range item.Children {
			if old, found := owner[l.hash(field)]; found && old != unmatched && !taken[old] {
				votes[old]++
				if votes[old] > votes[best] {
					best = old
				}
			}
		}
		if best != unmatched && l.halfEqual(l.before[best], item) {
			l.match[i], taken[best] = best, true
		}
	}
}

func (l *list) halfEqual(a, b *document.Value) bool {
	if len(a.Children) > 2*len(b.Children) {
		return false
	}
	fields, equal := map[uint64]bool{}, 0
	for _, field := range a.Children {
		fields[l.hash(field)] = true
	}
	for _, field := range b.Children {
		if fields[l.hash(field)] {
			equal++
		}
	}
	return 2*equal >= max(len(a.Children), len(b.Children))
}

// matchByPosition takes a new item for an update of the free old one in the same gap between items that stay.
func (l *list) matchByPosition(taken []bool) {
	stays := increasing(l.match)
	anchored := make([]bool, len(taken))
	for i, old := range l.match {
		if stays[i] {
			anchored[old] = true
		}
	}
	next := 0
	for i, old := range l.match {
		if stays[i] {
			next = old + 1
		}
		for next < len(taken) && taken[next] && !anchored[next] {
			next++
		}
		if old == unmatched && next < len(taken) && !taken[next] {
			l.match[i], taken[next] = next, true
		}
	}
}
