package explorer

import (
	"fmt"
	"slices"

	"github.com/bloodline-sql/bloodline/masking"
)

// Exposure is a protected column whose raw values some SQL sees.
type Exposure struct {
	// Name is "" if it is not known which.
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// exposures lists what the rewrite leaves raw. With no role and the masks on reads, every protected column
// that the SQL uses is masked, so whatever only that rewrite changes is seen raw in this one.
func exposures(policy *masking.Policy, sql string, request masking.Request, rewrite *masking.Rewrite) []Exposure {
	found := []Exposure{}
	if rewrite.Refused || request.Role == "" && request.Timing != masking.Post {
		return found
	}
	request.Timing = masking.Pre
	onReads := policy.Mask(sql, request)
	role := request.Role
	request.Role = ""
	strictest := policy.Mask(sql, request)
	if strictest.Refused && !onReads.Refused {
		return append(found, Exposure{Reason: role + " is excepted from the masks, under which it would be refused"})
	}
	if strictest.Refused {
		return append(found, Exposure{Reason: "with every mask on its reads it would be refused: " + strictest.Reason})
	}
	for _, change := range strictest.Changes {
		listed := slices.ContainsFunc(found, func(e Exposure) bool { return e.Name == change.Name })
		if change.Kind != "mask" || listed || masks(rewrite, change.Name) {
			continue
		}
		reason := fmt.Sprintf("%s is excepted from its mask (%s)", role, change.Reason)
		if masks(onReads, change.Name) || onReads.Refused {
			reason = fmt.Sprintf("the masks go on outputs, and it is used before them (%s)", change.Reason)
		}
		found = append(found, Exposure{Name: change.Name, Reason: reason})
	}
	return found
}

func masks(rewrite *masking.Rewrite, name string) bool {
	return slices.ContainsFunc(rewrite.Changes, func(c masking.Change) bool { return c.Kind == "mask" && c.Name == name })
}
