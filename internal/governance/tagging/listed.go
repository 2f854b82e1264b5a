package tagging

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// mostBorrowed is how many borrowed columns of one table are listed by name.
const mostBorrowed = 20

// Listed gives the Hits for people to read. A star over a name that could be any table may copy
// every tagged column that there is. Where those are many, one hit on the column "*" stands for them.
func (r *Result) Listed() []*Hit {
	listed := make([]*Hit, 0, len(r.Hits))
	for rest := r.Hits; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Tag == rest[0].Tag && rest[n].Node.Table == rest[0].Node.Table {
			n++
		}
		listed = append(listed, r.foldBorrowed(rest[:n])...)
		rest = rest[n:]
	}
	return listed
}

// foldBorrowed takes the hits of one tag on one table.
func (r *Result) foldBorrowed(hits []*Hit) []*Hit {
	if len(hits) <= mostBorrowed || !slices.ContainsFunc(hits, r.isBorrowed) {
		return hits
	}
	own := slices.DeleteFunc(slices.Clone(hits), r.isBorrowed)
	switch {
	case len(hits)-len(own) <= mostBorrowed:
		return hits
	case slices.ContainsFunc(own, func(h *Hit) bool { return h.Node.Column == catalog.Rest }):
		return own
	}
	all := *hits[slices.IndexFunc(hits, r.isBorrowed)]
	all.Node.Column, all.Node.Path = catalog.Rest, ""
	at, _ := slices.BinarySearchFunc(own, &all, func(a, b *Hit) int { return a.Node.Compare(b.Node) })
	return slices.Insert(own, at, &all)
}

// isBorrowed reports whether nothing names a hit's column in its table, and only stars brought it there from a name that could be any table.
func (r *Result) isBorrowed(h *Hit) bool {
	for ; h.Gap != "" && h.From != nil && h.Node.Column != "" && h.Node.Column != catalog.Rest; h = h.From {
		if table := r.graph.Table(h.Node.Table); table == nil || table.Position(h.Node.Column) >= 0 {
			return false
		}
		if namesNothing(h.Node.Table) {
			return true
		}
	}
	return false
}
