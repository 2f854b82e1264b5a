package diff

import "sort"

const (
	// maxTable bounds the cells of an exact alignment, and maxRounds the depth of
	// splitting at anchors. Together they keep align near-linear.
	maxTable  = 1 << 16
	maxRounds = 8
)

// align sets match[j] = base+i for pairs a[i] == b[j] that keep their order.
func align(a, b []uint64, base int, match []int, round int) {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		match[0] = base
		a, b, match, base = a[1:], b[1:], match[1:], base+1
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
		match[len(b)] = base + len(a)
	}
	if len(a) == 0 || len(b) == 0 {
		return
	}
	anchors := uniquePairs(a, b)
	i, j := 0, 0
	for at, stays := range increasing(anchors) {
		if stays && round < maxRounds {
			align(a[i:anchors[at]], b[j:at], base+i, match[j:at], round+1)
			match[at] = base + anchors[at]
			i, j = anchors[at]+1, at+1
		}
	}
	switch {
	case j > 0:
		align(a[i:], b[j:], base+i, match[j:], round+1)
	case len(a)*len(b) <= maxTable:
		alignExactly(a, b, base, match)
	default:
		alignGreedily(a, b, base, match)
	}
}

// uniquePairs gives, for each value that a and b both have exactly once, its position in a.
func uniquePairs(a, b []uint64) []int {
	type occurrences struct{ inA, inB, position int }
	seen := make(map[uint64]occurrences, len(a))
	for i, value := range a {
		seen[value] = occurrences{inA: seen[value].inA + 1, inB: 0, position: i}
	}
	for _, value := range b {
		o := seen[value]
		o.inB++
		seen[value] = o
	}
	pairs := make([]int, len(b))
	for j, value := range b {
		pairs[j] = unmatched
		if seen[value].inA == 1 && seen[value].inB == 1 {
			pairs[j] = seen[value].position
		}
	}
	return pairs
}

// alignExactly follows a cheapest edit script, in which an update costs as much as an insertion.
func alignExactly(a, b []uint64, base int, match []int) {
	width := len(b) + 1
	cost := make([]int32, (len(a)+1)*width)
	for i := len(a); i >= 0; i-- {
		for j := len(b); j >= 0; j-- {
			switch at := i*width + j; {
			case i == len(a) || j == len(b):
				cost[at] = int32(len(a) - i + len(b) - j)
			case a[i] == b[j]:
				cost[at] = cost[at+width+1]
			default:
				cost[at] = 1 + min(cost[at+width+1], cost[at+width], cost[at+1])
			}
		}
	}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch at := i*width + j; {
		case a[i] == b[j]:
			match[j] = base + i
			i, j = i+1, j+1
		case cost[at] == 1+cost[at+width+1]:
			i, j = i+1, j+1
		case cost[at] == 1+cost[at+width]:
			i++
		default:
			j++
		}
	}
}

// alignGreedily serves long lists of few distinct values. At a mismatch it makes
// the smallest skip after which the lists agree for a while.
func alignGreedily(a, b []uint64, base int, match []int) {
	const reach, run = 8, 16
	agree := func(i, j int) bool {
		for k := range run {
			if i+k >= len(a) || j+k >= len(b) {
				return i+k == len(a) && j+k == len(b)
			}
			if a[i+k] != b[j+k] {
				return false
			}
		}
		return true
	}
	skip := func(i, j int) (int, int) {
		for n := 1; n <= reach; n++ {
			for _, step := range [][2]int{{n, n}, {n, 0}, {0, n}} {
				if agree(i+step[0], j+step[1]) {
					return i + step[0], j + step[1]
				}
			}
		}
		return i + 1, j + 1
	}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		if a[i] != b[j] {
			i, j = skip(i, j)
			continue
		}
		match[j] = base + i
		i, j = i+1, j+1
	}
}

// increasing marks a longest increasing run among the matched positions. The
// items outside it are the fewest that must have moved.
func increasing(positions []int) []bool {
	var tails []int
	previous := make([]int, len(positions))
	for i, position := range positions {
		if position == unmatched {
			continue
		}
		length := sort.Search(len(tails), func(k int) bool { return positions[tails[k]] > position })
		previous[i] = unmatched
		if length > 0 {
			previous[i] = tails[length-1]
		}
		if length == len(tails) {
			tails = append(tails, i)
		}
		tails[length] = i
	}
	marked := make([]bool, len(positions))
	if len(tails) > 0 {
		for i := tails[len(tails)-1]; i != unmatched; i = previous[i] {
			marked[i] = true
		}
	}
	return marked
}
