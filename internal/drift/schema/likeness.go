package schema

import (
	"strings"
	"unicode"

	"github.com/bloodline-sql/bloodline/internal/drift/document"
)

// likeness is 1 if seen looks like a sample of v, and 0 if it has nothing in common with it.
func (v Values) likeness(seen Values) float64 {
	if v.Count == 0 || seen.Count == 0 {
		return 0.5
	}
	var known, sum float64
	for _, shape := range Names(v.Shapes) {
		known += v.Shapes[shape] / v.Count
		sum += seen.Shapes[shape] / seen.Count
	}
	// Values with no common shapes, such as hashes, can only be told by length.
	shapes := 1 - max(0, known-sum)
	a, b := v.Length/v.Count, seen.Length/seen.Count
	score := shapes * (0.4 + 0.6*min(a, b)/max(a, b))
	switch {
	case v.enumerated():
		return score * (0.4 + 0.6*v.Bits.shared(seen.Bits)/max(1, seen.Bits.shared(seen.Bits)))
	case seen.enumerated() && v.Count >= seen.Count:
		return score * 0.5
	}
	return score
}

// Likeness says how much the node seen under another name resembles n: in
// type, repeatability, share, children and values, and a little in name.
// From Alike up, one is taken for the other renamed. It is 0 unless the values are evidence
// of that, or the name is only spelt another way. sameRecords is as SameRecords says of the parent.
func Likeness(name string, n *Node, seenName string, seen *Tally, presence Rate, sameRecords bool) float64 {
	respelt := bareName(name) != "" && bareName(name) == bareName(seenName)
	if name == Inner || seenName == Inner || !respelt && !n.vouchesFor(seen, sameRecords) {
		return 0
	}
	names := nameLikeness(name, seenName)
	weak := n.Values.mayShareByChance(seen.Values) || n.Values.areOnlyAsRandom(seen.Values)
	if names < 0.25 && (weak || n.Values.startOtherwise(seen.Values) || n.holdsOtherValues(seen, sameRecords)) {
		return 0
	}
	return n.likeness(seen, presence) + 0.35*names
}

// Alike is the Likeness from which two nodes are one.
const Alike = 0.65

func (n *Node) likeness(seen *Tally, presence Rate) float64 {
	if seen.Repeats.Trials > 0 && n.Repeats.Held != (seen.Repeats.Share() > 0.5) && !n.Repeats.near(seen.Repeats) {
		return 0
	}
	score := 1.0
	if seen.Valued > 0 && n.Type() != unknownType {
		score = 0
		for t, trait := range n.Types {
			if trait.Held {
				score += seen.Types[t] / seen.Valued
			}
		}
	}
	if !n.Present.near(presence) {
		score *= 0.6
	}
	if len(n.Children) == 0 || !n.Types[document.Object].Held {
		return score * n.Values.likeness(seen.Values)
	}
	return score * n.childLikeness(seen)
}

// near reports whether a rate could be a sample of the trait, or differs little from it.
func (t Trait) near(r Rate) bool {
	return t.Share()-r.Share() < 0.25 && r.Share()-t.Share() < 0.25 || t.Contrast(r) < Significant
}

// childLikeness is the overlap of two sets of children, each weighed by its share.
func (n *Node) childLikeness(seen *Tally) float64 {
	if n.IsMap() {
		if seen.Children[AnyKey] != nil || seen.looksLikeMap() {
			return 0.9
		}
		return 0.4
	}
	var common, total float64
	for _, name := range Names(n.Children) {
		share := n.Children[name].Present.Share()
		total += share
		if child := seen.Children[name]; child != nil {
			common += share + seen.Presence(name).Share()
		}
	}
	for _, name := range Names(seen.Children) {
		total += seen.Presence(name).Share()
	}
	return common / max(total, 1e-9)
}

// nameLikeness is Dice's coefficient over pairs of letters, whatever their case and separators.
func nameLikeness(a, b string) float64 {
	first, second := letterPairs(a), letterPairs(b)
	common := 0
	for pair := range first {
		if second[pair] {
			common += 2
		}
	}
	return float64(common) / float64(max(1, len(first)+len(second)))
}

func letterPairs(name string) map[[2]rune]bool {
	pairs := map[[2]rune]bool{}
	previous := rune(0)
	for _, r := range strings.ToLower(name) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			pairs[[2]rune{previous, r}] = true
			previous = r
		}
	}
	return pairs
}
