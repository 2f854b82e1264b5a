package schema

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/bloodline-sql/bloodline/internal/drift/document"
)

// Any two keys of whole numbers, or of words, look alike. A rename needs more than that.

// vouchesFor reports whether there is evidence that seen is n under another name. With sameRecords, the
// documents are the baseline's own once more, so a renamed key would have the values that it had.
func (n *Node) vouchesFor(seen *Tally, sameRecords bool) bool {
	switch {
	case len(n.Children) > 0 && n.Types[document.Object].Held:
		return true // its likeness is that of its keys
	case n.Values.enumerated():
		distinct, shared := n.Values.Bits.shared(n.Values.Bits), n.Values.Bits.shared(seen.Values.Bits)
		if !n.Types[document.String].Held && (distinct <= 2 || shared < 2) { // any flag has true, and any amount 0
			return false
		}
		return shared >= max(1, 0.75*seen.Values.Bits.shared(seen.Values.Bits))
	case n.Values.recurIn(seen.Values):
		return true
	}
	shape := n.Values.commonestShape()
	sameShape := isDistinctive(shape) && seen.Values.Shapes[shape] > 0 || n.Values.areRandom() && seen.Values.areRandom()
	return (!sameRecords || n.Values.Sample == Sample{}) && sameShape
}

// startOtherwise tells codes of one shape apart, such as ORD-17 and INV-17, and birthdays from the dates of orders.
func (v Values) startOtherwise(seen Values) bool {
	return v.startAlike() && seen.startAlike() && v.Initials != seen.Initials
}

// areOnlyAsRandom reports whether the values are random, and seen has neither any of them nor their prefix.
func (v Values) areOnlyAsRandom(seen Values) bool {
	samePrefix := v.startAlike() && v.Initials == seen.Initials
	return v.areRandom() && !v.enumerated() && !v.recurIn(seen) && !samePrefix
}

// areRandom is true of hashes, UUIDs and tokens. Their letters and digits alternate often, or in no fixed order.
func (v Values) areRandom() bool {
	shape := v.commonestShape()
	isToken := strings.Trim(shape, "a9-_+/={}") == ""
	alternates := strings.Contains(shape, "a9a9a") || strings.Contains(shape, "9a9a9")
	return isToken && (alternates || v.Shapes[shape] < v.Count/2 && v.mixesInSomeShape())
}

func (v Values) mixesInSomeShape() bool {
	return slices.ContainsFunc(Names(v.Shapes), func(shape string) bool { return strings.Contains(shape, "a9a") || strings.Contains(shape, "9a9") })
}

// holdsOtherValues reports whether an object's keys, which seen has too, speak against a rename and none for it.
// A size and a weight both have a value and a unit, but not the same units.
func (n *Node) holdsOtherValues(seen *Tally, sameRecords bool) (differs bool) {
	for name, child := range n.Children {
		switch now := seen.Children[name]; {
		case now == nil:
		case child.vouchesFor(now, sameRecords):
			return false
		case child.Values.enumerated():
			differs = differs || now.Values.Count > 0 && child.Values.Bits.shared(now.Values.Bits) == 0
		case sameRecords && child.Values.Sample != Sample{}:
			differs = true
		}
	}
	return differs
}

// mayShareByChance reports whether the values are whole numbers that an unrelated key could well have had too. Any two
// ratings share their digits. Ages and scores, or two kinds of year, share a range, but not to the last value.
func (v Values) mayShareByChance(seen Values) bool {
	switch {
	case v.commonestShape() != "9":
		return false
	case v.Length < 1.5*v.Count:
		return true
	case v.enumerated():
		return v.Bits.shared(seen.Bits) < nearlyAll*seen.Bits.shared(seen.Bits)
	}
	distinct := commonBits(v.Sample[:], v.Sample[:])
	fillsRange := distinct < min(v.Count, markedValues)/2
	return fillsRange && commonBits(v.Sample[:], seen.Sample[:]) < nearlyAll*commonBits(seen.Sample[:], seen.Sample[:])
}

const nearlyAll = 0.9

// recurIn reports whether most of the values that were seen are among v's, and more than chance would put there.
func (v Values) recurIn(seen Values) bool {
	filled := commonBits(v.Sample[:], v.Sample[:]) / (8 * float64(len(v.Sample)))
	found := Rate{Hits: commonBits(v.Sample[:], seen.Sample[:]), Trials: commonBits(seen.Sample[:], seen.Sample[:])}
	return filled > 0 && found.Share() >= 0.6 && found.Surprise(filled) >= Significant
}

// SameRecords reports whether most of a node's children with many values still have the ones that they had.
func (n *Node) SameRecords(seen *Tally) bool {
	balance := 0
	for name, child := range n.Children {
		switch now := seen.Children[name]; {
		case now == nil || child.Values.Sample == Sample{}:
		case child.Values.recurIn(now.Values):
			balance++
		default:
			balance--
		}
	}
	return balance > 0
}

func (v Values) commonestShape() string {
	if len(v.Shapes) == 0 {
		return ""
	}
	return slices.MaxFunc(Names(v.Shapes), func(a, b string) int { return cmp.Compare(v.Shapes[a], v.Shapes[b]) })
}

// numberShape is that of 12, -1.5, $1,500.00, 2.5e-08 and 12%.
var numberShape = regexp.MustCompile(`^[-+]?\$?9(,9)*(\.9(a[-+]?9)?|a[-+]9)? ?%?$`)

// isDistinctive is true of the shape of an address, a date or a code, and false of that of a number or of words.
func isDistinctive(shape string) bool {
	return !numberShape.MatchString(shape) && strings.Trim(shape, "a -'.,") != ""
}

// bareName is what user_id, userId and @UserID have in common.
func bareName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// Signatures gives three texts, of which a key is likely to keep one when it is renamed: from its name, its values and their shape.
func Signatures(name string, values Values) [3]string {
	marks := values.Sample[:]
	if values.enumerated() {
		marks = values.Bits[:]
	}
	return [3]string{bareName(name), string(marks), values.commonestShape()}
}
