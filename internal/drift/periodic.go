package drift

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/drift/document"
	"github.com/bloodline-sql/bloodline/internal/drift/nodepath"
	"github.com/bloodline-sql/bloodline/internal/drift/schema"
)

// certainty is how strongly a batch supports a change.
type certainty int

const (
	no certainty = iota
	maybe
	yes
)

// batch judges a whole profile against a graph, and writes what it decides into the graph.
type batch struct {
	schema.Thresholds
	minDocuments float64
	format       document.Format
	changes      []Change
}

func judgeBatch(graph *schema.Graph, profile *schema.Profile, settings Settings) []Change {
	b := &batch{Thresholds: settings.Thresholds, minDocuments: float64(settings.MinDocuments), format: graph.Format}
	b.node(nodepath.Root, graph.Root, profile.Root)
	return b.changes
}

// report lists a change, as undecided unless it is certain, and says whether it was.
func (b *batch) report(c certainty, change Change) bool {
	switch c {
	case yes:
		b.changes = append(b.changes, change)
	case maybe:
		b.changes = append(b.changes, change.undecided())
	}
	return c == yes
}

// grade turns a surprise into a certainty. Too few documents decide nothing.
func (b *batch) grade(surprise float64, seen schema.Rate) certainty {
	switch {
	case surprise >= schema.Significant:
		return b.enough(seen)
	case surprise >= schema.Suggestive:
		return maybe
	}
	return no
}

func (b *batch) enough(seen schema.Rate) certainty {
	if seen.Trials < b.minDocuments {
		return maybe
	}
	return yes
}

// judgeNewTrait judges a trait that the baseline had no more often than errors explain.
func (b *batch) judgeNewTrait(base, seen schema.Rate) certainty {
	if seen.Share() < b.Gone || seen.Share() < 3*base.Share() {
		return no
	}
	surprise := b.AboveErrors(seen)
	if base.Hits > 0 {
		surprise = min(surprise, base.Contrast(seen))
	}
	return b.grade(surprise, seen)
}

// judgeCompetingTrait judges a trait that replaces another, such as a second type.
// It uses the same bands of shares as for a mandatory node that goes missing.
func (b *batch) judgeCompetingTrait(base, seen schema.Rate) certainty {
	switch {
	case 1-seen.Share() >= b.Mandatory:
		return no
	case 1-seen.Share() > b.OptionalMax:
		return min(maybe, b.judgeNewTrait(base, seen))
	}
	return b.judgeNewTrait(base, seen)
}

// judgeVanishingTrait judges a trait against its own learned share. Under floor, it is gone.
func (b *batch) judgeVanishingTrait(base, seen schema.Rate, floor float64) certainty {
	if seen.Trials == 0 || seen.Share() >= base.Share()/4 {
		return no
	}
	c := b.grade(base.Contrast(seen), seen)
	if base.Share() >= b.Mandatory {
		c = b.enough(seen) // however few documents the baseline had
	}
	if seen.Share() >= floor {
		return min(maybe, c)
	}
	return c
}

// tolerated is the share up to which a wrong form of a node passes for errors.
func (b *batch) tolerated() float64 { return max(b.Gone, 1-b.Mandatory) }

func (b *batch) node(path string, n *schema.Node, seen *schema.Tally) {
	if n.IsMap() {
		seen.Collapse()
	}
	hadObjects := n.Types[document.Object].Held
	b.types(path, n, seen)
	hasObjects := n.Types[document.Object].Held
	switch {
	case hadObjects != hasObjects:
		// The children came or went with the type: that is one change.
		learned := seen.Learn(n.Present.Rate, b.Thresholds)
		n.Children, n.Order, n.Disorder = learned.Children, learned.Order, learned.Disorder
	case hasObjects || b.format == document.XML:
		b.children(path, n, seen)
		b.order(path, n, seen.Sequence)
	}
	if inner := n.Children[schema.Inner]; inner != nil && seen.Children[schema.Inner] != nil {
		b.node(n.ChildPath(path, schema.Inner), inner, seen.Children[schema.Inner])
	}
	b.repeats(path, n, seen.Repeats) // last, since it changes the children's paths
}

func (b *batch) types(path string, n *schema.Node, seen *schema.Tally) {
	strongest, change := no, Change{}
	for i, trait := range n.Types {
		t := document.Type(i)
		if !watchesType(n, t, b.format) {
			continue
		}
		c := b.judgeCompetingTrait(trait.Rate, seen.Type(t))
		if trait.Held {
			c = b.judgeVanishingTrait(trait.Rate, seen.Type(t), b.tolerated())
		}
		if c > strongest || c == strongest && !trait.Held {
			strongest, change = c, newChange(Retyped, path, trait.Rate, seen.Type(t))
		}
	}
	retyped := *n
	retyped.LearnTypes(&seen.Counts, b.Thresholds)
	change.Was, change.Now = n.Type(), retyped.Type()
	if change.Was != change.Now && b.report(strongest, change) {
		learned := seen.Learn(n.Present.Rate, b.Thresholds)
		n.Types, n.Values = learned.Types, learned.Values
		if inner := learned.Children[schema.Inner]; inner != nil && n.Children[schema.Inner] == nil {
			n.Children[schema.Inner] = inner
		}
	}
}

func (b *batch) repeats(path string, n *schema.Node, seen schema.Rate) {
	base := n.Repeats
	if base.Trials == 0 && !base.Held {
		n.Repeats = b.Trait(seen) // it was always null: this is the first evidence
		return
	}
	kind, c := NowRepeatable, b.judgeCompetingTrait(base.Rate, seen)
	switch {
	case base.Held:
		floor := b.tolerated()
		if b.AboveErrors(seen) >= schema.Significant {
			floor = b.Gone
		}
		kind, c = NowSingle, b.judgeVanishingTrait(base.Rate, seen, floor)
	case b.format == document.XML: // a list of one looks single, so few documents need show it
		c = b.judgeNewTrait(base.Rate, seen)
	}
	if b.report(c, newChange(kind, path, base.Rate, seen)) {
		n.Repeats = schema.Trait{Held: !base.Held, Rate: seen}
	}
}

func (b *batch) order(path string, n *schema.Node, seen schema.Sequence) {
	if seen.Trials == 0 {
		return
	}
	learned := schema.Node{}
	learned.LearnOrder(seen, b.Thresholds)
	var c certainty
	var change Change
	switch {
	case n.Order != nil:
		broken := n.Order.Violations(seen)
		c, change = b.judgeCompetingTrait(n.Disorder.Rate, broken), newChange(OrderLoosened, path, n.Disorder.Rate, broken)
		if learned.Order != nil && broken.Share() > 2*learned.Disorder.Share() {
			// The documents of the batch share one order, so a pair of siblings counts even if it is rare.
			c, change.Kind = b.judgeNewTrait(n.Disorder.Rate, broken), Reordered
			change.Was, change.Now = listOrder(n.Order), listOrder(learned.Order)
		}
	case n.Disorder.Held && learned.Order != nil:
		c = b.judgeVanishingTrait(n.Disorder.Rate, learned.Disorder.Rate, 1)
		change = newChange(OrderFixed, path, n.Disorder.Rate, learned.Disorder.Rate)
		change.Now = listOrder(learned.Order)
	}
	if b.report(c, change) {
		n.Order, n.Disorder = learned.Order, learned.Disorder
	} else if n.Order != nil && c == no {
		n.Order = n.Order.Extended(seen) // places the inserted children
	}
}

// presence judges one child, which is nil if the baseline lacks it.
func (b *batch) presence(child *schema.Node, seen schema.Rate) (Kind, certainty) {
	share := seen.Share()
	switch {
	case seen.Trials == 0:
		return "", no
	case child == nil:
		return Inserted, b.judgeNewTrait(schema.Rate{}, seen)
	case !child.Present.Held && seen.Hits == 0:
		// It may have been an error that has stopped, or a rare key that is gone.
		if child.Present.Contrast(seen) >= schema.Significant {
			return Deleted, maybe
		}
		return "", no
	case !child.Present.Held:
		return Inserted, b.judgeNewTrait(child.Present.Rate, seen)
	case !child.Mandatory && share >= b.Mandatory:
		return NowMandatory, b.grade(child.Present.Contrast(seen), seen)
	case !child.Mandatory:
		return Deleted, b.judgeVanishingTrait(child.Present.Rate, seen, b.Gone)
	case share >= b.Mandatory:
		return "", no
	case share < b.Gone:
		return Deleted, b.enough(seen)
	case share < b.OptionalMin:
		return Deleted, maybe
	case share <= b.OptionalMax:
		return NowOptional, b.enough(seen)
	}
	return NowOptional, maybe
}

// verdict is what a batch says of one child's presence.
type verdict struct {
	kind Kind
	certainty
}

func (b *batch) children(path string, n *schema.Node, seen *schema.Tally) {
	names := slices.Concat(schema.Names(n.Children), schema.Names(seen.Children))
	slices.Sort(names)
	names = slices.Compact(names)
	verdicts := map[string]verdict{}
	for _, name := range names {
		if judgesPresence(name) {
			kind, c := b.presence(n.Children[name], seen.Presence(name))
			verdicts[name] = verdict{kind, c}
		}
	}
	renamed := b.renames(path, n, seen, verdicts)
	for _, name := range names {
		if renamed[name] || name == schema.Inner {
			continue
		}
		child, childPath, rate, v := n.Children[name], n.ChildPath(path, name), seen.Presence(name), verdicts[name]
		var base schema.Rate
		if child != nil {
			base = child.Present.Rate
		}
		if b.report(v.certainty, newChange(v.kind, childPath, base, rate)) {
			switch v.kind {
			case Inserted:
				n.Children[name] = seen.Children[name].Learn(rate, b.Thresholds)
				n.Children[name].Present.Held = true
				continue
			case Deleted:
				delete(n.Children, name)
				continue
			}
			child.Mandatory, child.Present.Rate = v.kind == NowMandatory, rate
		}
		if child != nil && child.Present.Held && seen.Children[name] != nil {
			b.node(childPath, child, seen.Children[name])
		}
	}
}

// renames reports the vanished children that are alike to new ones, and returns the names of both.
func (b *batch) renames(path string, n *schema.Node, seen *schema.Tally, verdicts map[string]verdict) map[string]bool {
	gone, come := map[string]schema.Values{}, map[string]schema.Values{}
	for name, v := range verdicts {
		switch {
		case v.certainty == no:
		case v.kind == Deleted && n.Children[name].Present.Held:
			gone[name] = n.Children[name].Values
		case v.kind == Inserted:
			come[name] = seen.Children[name].Values
		}
	}
	sameRecords := n.SameRecords(seen)
	likeness := func(from, to string) float64 {
		return schema.Likeness(from, n.Children[from], to, seen.Children[to], seen.Presence(to), sameRecords)
	}
	renamed := map[string]bool{}
	for _, pair := range bestRenames(gone, come, likeness) {
		child, from := n.Children[pair.from], n.ChildPath(path, pair.from)
		change := newChange(Renamed, from, child.Present.Rate, seen.Presence(pair.to))
		change.To = n.ChildPath(path, pair.to)
		c := min(verdicts[pair.from].certainty, verdicts[pair.to].certainty)
		if c == maybe && verdicts[pair.from].certainty == yes {
			continue // the deletion stands, whatever becomes of the new key
		}
		if b.AboveErrors(seen.Presence(pair.from)) < schema.Suggestive {
			c = verdicts[pair.to].certainty // the new key settles it; what is left of the old one is errors
		}
		renamed[pair.from], renamed[pair.to] = true, true
		if b.report(c, change) {
			n.Rename(pair.from, pair.to)
			b.node(from, child, seen.Children[pair.to])
		}
	}
	return renamed
}
