package drift

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/drift/schema"
)

// rename pairs a vanished child with a new one.
type rename struct {
	from, to string
	likeness float64
}

// mostPairs is how many pairs of a vanished and a new child are all compared.
const mostPairs = 2500

// candidates lists the pairs that are worth comparing. Where there are too many, a child is paired only with
// those that share one of its signatures, and of those with the few that have its place in the order of names.
func candidates(gone, come map[string]schema.Values) (pairs []rename) {
	if len(gone)*len(come) <= mostPairs {
		for from := range gone {
			for to := range come {
				pairs = append(pairs, rename{from: from, to: to})
			}
		}
		return pairs
	}
	const reach = 2
	newcomers := bySignature(come)
	for signature, names := range bySignature(gone) {
		others := newcomers[signature]
		for i, from := range names {
			place := i * len(others) / len(names)
			for _, to := range others[max(0, place-reach):min(len(others), place+reach+1)] {
				pairs = append(pairs, rename{from: from, to: to})
			}
		}
	}
	return pairs
}

type signature struct {
	kind int
	text string
}

func bySignature(children map[string]schema.Values) map[signature][]string {
	groups := map[signature][]string{}
	for _, name := range schema.Names(children) {
		for kind, text := range schema.Signatures(name, children[name]) {
			key := signature{kind: kind, text: text}
			groups[key] = append(groups[key], name)
		}
	}
	return groups
}

// bestRenames picks the most alike pairs of a vanished child and a new one, using each name once.
func bestRenames(gone, come map[string]schema.Values, likeness func(from, to string) float64) []rename {
	pairs := candidates(gone, come)
	for i, pair := range pairs {
		pairs[i].likeness = likeness(pair.from, pair.to)
	}
	slices.SortFunc(pairs, func(a, b rename) int {
		return cmp.Or(cmp.Compare(b.likeness, a.likeness), cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to))
	})
	used := map[string]bool{}
	var chosen []rename
	for _, pair := range pairs {
		if pair.likeness >= schema.Alike && !used[pair.from] && !used[pair.to] {
			used[pair.from], used[pair.to] = true, true
			chosen = append(chosen, pair)
		}
	}
	return chosen
}
