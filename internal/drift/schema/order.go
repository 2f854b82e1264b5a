package schema

import (
	"cmp"
	"math/big"
	"slices"
)

// maxPairs bounds the pairs of neighbours counted under one node. Siblings in
// a fixed order never come near it.
const maxPairs = 4096

// Sequence counts which sibling came directly before which.
type Sequence struct {
	// Trials is the number of documents that had two or more different siblings.
	Trials float64 `json:"trials,omitempty"`
	// Pairs[a][b] is the votes for b directly after a.
	Pairs map[string]map[string]float64 `json:"pairs,omitempty"`
	// Size is the number of entries in Pairs, and Overflow the votes that found no room there.
	Size     int     `json:"size,omitempty"`
	Overflow float64 `json:"overflow,omitempty"`
}

func (s *Sequence) count(first, second string, votes float64) {
	if _, known := s.Pairs[first][second]; !known {
		if s.Size >= maxPairs {
			s.Overflow += votes
			return
		}
		s.Size++
	}
	if s.Pairs == nil {
		s.Pairs = map[string]map[string]float64{}
	}
	if s.Pairs[first] == nil {
		s.Pairs[first] = map[string]float64{}
	}
	s.Pairs[first][second] += votes
}

// Add adds the counts of other, scaled by weight.
func (s *Sequence) Add(other Sequence, weight float64) {
	s.Trials += other.Trials * weight
	s.Overflow += other.Overflow * weight
	for _, p := range other.pairs() {
		s.count(p.first, p.second, min(p.votes*weight, other.Trials*weight))
	}
}

type pair struct {
	first, second string
	votes         float64
}

// pairs returns the counts, most common first.
func (s Sequence) pairs() []pair {
	var pairs []pair
	for first, followers := range s.Pairs {
		for second, votes := range followers {
			pairs = append(pairs, pair{first: first, second: second, votes: votes})
		}
	}
	slices.SortFunc(pairs, func(a, b pair) int {
		return cmp.Or(cmp.Compare(b.votes, a.votes), cmp.Compare(a.first, b.first), cmp.Compare(a.second, b.second))
	})
	return pairs
}

// Order is a partial order of siblings: two that were never seen together may
// come either way round. It is not changed once built.
type Order struct {
	// after[b] lists the siblings that b is known to follow, short of those implied.
	after map[string][]string
	index map[string]int
	// later[i] is the set of all siblings that come after sibling i.
	later []*big.Int
}

func newOrder() *Order { return &Order{after: map[string][]string{}, index: map[string]int{}} }

// Fit returns the order that the counts support best: it takes pairs from the
// most common down, and skips any that contradicts those before it.
func (s Sequence) Fit() *Order {
	order := newOrder()
	for _, p := range s.pairs() {
		order.add(p.first, p.second)
	}
	return order
}

func (o *Order) add(first, second string) {
	if first == second || o.Precedes(second, first) || o.Precedes(first, second) {
		return
	}
	a, b := o.number(first), o.number(second)
	o.after[second] = append(o.after[second], first)
	for i, later := range o.later {
		if i == a || later.Bit(a) == 1 {
			later.SetBit(later.Or(later, o.later[b]), b, 1)
		}
	}
}

func (o *Order) number(name string) int {
	if _, known := o.index[name]; !known {
		o.index[name] = len(o.later)
		o.later = append(o.later, new(big.Int))
	}
	return o.index[name]
}

// Precedes reports whether first must come before second.
func (o *Order) Precedes(first, second string) bool {
	a, knowsFirst := o.index[first]
	b, knowsSecond := o.index[second]
	return knowsFirst && knowsSecond && o.later[a].Bit(b) == 1
}

// Violations estimates how many of the documents counted break the order. A
// document that breaks it twice counts twice, up to the number of documents.
func (o *Order) Violations(s Sequence) Rate {
	hits := s.Overflow
	for _, p := range s.pairs() {
		if o.Precedes(p.second, p.first) {
			hits += p.votes
		}
	}
	return Rate{min(hits, s.Trials), s.Trials}
}

// Names lists the siblings in an order that agrees with o.
func (o *Order) Names() []string {
	followers := map[string]int{}
	for name, i := range o.index {
		for bit := range o.later[i].BitLen() {
			followers[name] += int(o.later[i].Bit(bit))
		}
	}
	names := Names(o.index)
	slices.SortStableFunc(names, func(a, b string) int { return followers[b] - followers[a] })
	return names
}

// keeping returns the order restricted to the siblings that are in the graph.
func (o *Order) keeping(children map[string]*Node) *Order {
	kept := newOrder()
	names := slices.DeleteFunc(o.Names(), func(name string) bool { return children[name] == nil })
	for i, second := range names {
		// Nearest first, so that the pairs they imply are not stored.
		for _, first := range slices.Backward(names[:i]) {
			if o.Precedes(first, second) {
				kept.add(first, second)
			}
		}
	}
	return kept
}

func (o *Order) renamed(from, to string) *Order {
	swap := func(name string) string {
		if name == from {
			return to
		}
		return name
	}
	renamed := newOrder()
	for _, second := range Names(o.after) {
		for _, first := range o.after[second] {
			renamed.add(swap(first), swap(second))
		}
	}
	return renamed
}

// Extended returns the order with whatever the counts add to it without contradicting it.
func (o *Order) Extended(s Sequence) *Order {
	extended := o.renamed("", "")
	for _, p := range s.pairs() {
		extended.add(p.first, p.second)
	}
	return extended
}
