package slab

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestListsAreZeroAndNeverOverlap(t *testing.T) {
	var s Of[int]
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		var lists [][]int
		for i := range random.IntN(300) {
			list := s.Take(random.IntN(1 + 1<<random.IntN(10)))
			if slices.ContainsFunc(list, func(n int) bool { return n != 0 }) || cap(list) != len(list) {
				t.Fatalf("took %v, with room for %d", list, cap(list))
			}
			for j := range list {
				list[j] = i + 1
			}
			lists = append(lists, list)
		}
		for i, list := range lists {
			if slices.ContainsFunc(list, func(n int) bool { return n != i+1 }) {
				t.Fatalf("list %d became %v", i+1, list)
			}
		}
		s.Reset()
	}
}
