// Package suggest finds the names that a misspelt one may have meant.
package suggest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Near returns up to limit candidates that are close to name, nearest first. A
// candidate that ends in ".name" counts as close, since qualifiers are often left out.
func Near(name string, candidates []string, limit int) []string {
	type scored struct {
		name     string
		distance int
	}
	reach := min(max(1, (len(name)+2)/3), 4)
	var found []scored
	for _, candidate := range candidates {
		switch {
		case strings.HasSuffix(candidate, "."+name):
			found = append(found, scored{candidate, 0})
		case len(candidate) >= len(name)-reach && len(candidate) <= len(name)+reach:
			if d := levenshtein.ComputeDistance(name, candidate); d <= reach {
				found = append(found, scored{candidate, d})
			}
		}
	}
	slices.SortFunc(found, func(a, b scored) int { return cmp.Or(a.distance-b.distance, cmp.Compare(a.name, b.name)) })
	found = slices.Compact(found)
	var names []string
	for _, f := range found[:min(limit, len(found))] {
		if f.distance <= found[0].distance+1 {
			names = append(names, f.name)
		}
	}
	return names
}

// Hint returns "did you mean a or b?", or "" if nothing is close.
func Hint(name string, candidates []string) string {
	near := Near(name, candidates, 3)
	if len(near) == 0 {
		return ""
	}
	return "did you mean " + strings.Join(near, " or ") + "?"
}

// Nearest returns the closest candidate however far it is, or "" if there are none.
func Nearest(name string, candidates []string) string {
	if len(candidates) == 0 {
		return ""
	}
	return slices.MinFunc(candidates, func(a, b string) int {
		return levenshtein.ComputeDistance(name, a) - levenshtein.ComputeDistance(name, b)
	})
}
