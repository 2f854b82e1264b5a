package loss

import "github.com/bloodline-sql/bloodline/internal/sql/rel"

// branch is one value of a choice, and when it is chosen.
type branch struct {
	when  *formula
	value term
}

// mostBranches bounds a choice, with those nested in it.
const mostBranches = 16

func countBranches(branches []branch) (n int) {
	for _, b := range branches {
		n += 1 + countBranches(b.value.branches)
	}
	return n
}

// bounded gives nil for a choice that is too large to follow.
func bounded(branches []branch) []branch {
	if countBranches(branches) > mostBranches {
		return nil
	}
	return branches
}

// byBranch applies a test to each branch of a choice, and allows for an outer join that has made the whole term NULL.
func (t term) byBranch(test func(term) condition) condition {
	yes, no := make([]*formula, len(t.branches)), make([]*formula, len(t.branches))
	for i, b := range t.branches {
		result := test(b.value)
		yes[i], no[i] = and(b.when, result.yes), and(b.when, result.no)
	}
	return condition{yes: and(not(t.null), or(yes...)), no: and(not(t.null), or(no...))}
}

// decided says how a term that has one value compares with a constant of the same sort.
func (t term) decided(value *rel.Literal) (outcome ordering, known bool) {
	if len(t.choices) != 1 {
		return 0, false
	}
	own, other := t.against(equal, t.choices[0]), t.against(equal, value)
	return below << (own.constant.compare(other.constant) + 1), own.variable == other.variable
}
