package dialect

import (
	"slices"
	"testing"
)

func TestOverlaysOrderEachArgumentOnce(t *testing.T) {
	for _, spec := range All {
		for name, meanings := range spec.Functions {
			for _, meaning := range meanings {
				if meaning.Is == nil {
					t.Errorf("%s: %s means no function", spec.Name, name)
				}
				places := make([]int, meaning.Arguments)
				for i := range places {
					places[i] = i
				}
				if meaning.Order != nil && !slices.Equal(slices.Sorted(slices.Values(meaning.Order)), places) {
					t.Errorf("%s: %v is no order of the %d arguments of %s", spec.Name, meaning.Order, meaning.Arguments, name)
				}
			}
		}
	}
}
