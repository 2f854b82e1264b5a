package graph

import (
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// endIndex finds, among names with and without variables, those that a name with variables may be.
// Two such names agree at each end of each part, as far as both are fixed there.
type endIndex struct {
	names []string
	// sorted has the names by each of fixedEnds, once that is needed.
	sorted [len(fixedEnds)]func() []endOfName
}

type endOfName struct{ end, name string }

// fixedEnds each give the fixed text at one end, spelt from that end inwards.
var fixedEnds = [...]func(catalog.Name) string{
	func(n catalog.Name) string { return head(n.Short()) },
	func(n catalog.Name) string { return tail(n.Short()) },
	func(n catalog.Name) string {
		if n.Database == "" { // a variable at the start may hold the database
			return ""
		}
		return head(n.Table)
	},
	func(n catalog.Name) string { return tail(n.Database) },
}

func head(text string) string { return catalog.FixedParts(text)[0] }

func tail(text string) string {
	parts := catalog.FixedParts(text)
	reversed := []byte(parts[len(parts)-1])
	slices.Reverse(reversed)
	return string(reversed)
}

func newEndIndex(names []string) *endIndex {
	x := &endIndex{names: names}
	for i, endOf := range fixedEnds {
		x.sorted[i] = sync.OnceValue(func() []endOfName {
			list := make([]endOfName, len(names))
			for j, name := range names {
				list[j] = endOfName{end: endOf(catalog.ParseName(name)), name: name}
			}
			slices.SortFunc(list, func(a, b endOfName) int { return strings.Compare(a.end, b.end) })
			return list
		})
	}
	return x
}

// candidates lists, in no order, the names that agree with one at the end that leaves the fewest.
func (x *endIndex) candidates(name catalog.Name) (names []string) {
	const few = 16
	var best [][]endOfName
	fewest := len(x.names)
	for i, endOf := range fixedEnds {
		if end := endOf(name); end != "" && fewest > few {
			if runs, count := agreeing(x.sorted[i](), end); count < fewest {
				best, fewest = runs, count
			}
		}
	}
	if best == nil {
		return slices.Clone(x.names)
	}
	for _, run := range best {
		for _, found := range run {
			names = append(names, found.name)
		}
	}
	return names
}

// agreeing finds the runs of ends that start with a text, or that it starts with.
func agreeing(sorted []endOfName, text string) (runs [][]endOfName, count int) {
	for length := range len(text) + 1 {
		start := text[:length]
		sorted = sorted[sort.Search(len(sorted), func(i int) bool { return sorted[i].end >= start }):]
		size := sort.Search(len(sorted), func(i int) bool {
			if start == text {
				return !strings.HasPrefix(sorted[i].end, text)
			}
			return sorted[i].end != start
		})
		runs, count, sorted = append(runs, sorted[:size]), count+size, sorted[size:]
	}
	return runs, count
}
