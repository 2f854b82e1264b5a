package loss

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// bareQuery is the name of a taker that only shows its rows.
const bareQuery = "a query"

// taker is some rows of a table that a write takes.
type taker struct {
	target string
	takes  *formula
	// position places it among the claims: a write's takers are spread over its claims.
	position int
}

// takers is those of one table, in order of position.
type takers struct {
	all []taker
	// bySubject groups them by the values that they test.
	bySubject map[string][]taker
}

func (ts *takers) add(t taker) {
	about := subject(t.takes)
	ts.all, ts.bySubject[about] = append(ts.all, t), append(ts.bySubject[about], t)
}

// subject names the variables of a formula.
func subject(f *formula) string {
	var names []string
	if f.size <= largestFormula {
		f.eachAtom(func(a *formula) { names = append(names, a.variable) })
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), "\x00")
}

const (
	// mostPairs bounds how many pairs of a claim and a taker are weighed for one table,
	// though each claim gets its fewestTakers.
	mostPairs    = 100_000
	fewestTakers = 8
)

// near lists the takers that one of so many claims is weighed against: all, unless
// there are too many pairs. Then it is the nearest, and the nearest that test the same
// values, as a complement does. Leaving one out never makes rows seem taken that are not.
func (ts *takers) near(position int, kept *formula, claims int) []taker {
	most := max(fewestTakers, mostPairs/claims)
	if len(ts.all) <= most {
		return slices.Clone(ts.all)
	}
	around := func(list []taker) []taker {
		i, _ := slices.BinarySearchFunc(list, position, func(t taker, position int) int { return cmp.Compare(t.position, position) })
		first := max(0, min(i-most/2, len(list)-most))
		return list[first:min(first+most, len(list))]
	}
	seen := map[taker]bool{}
	return slices.DeleteFunc(slices.Concat(around(ts.all), around(ts.bySubject[subject(kept)])), func(t taker) bool {
		repeated := seen[t]
		seen[t] = true
		return repeated
	})
}

// settle looks for writes that between them take all that a step loses. Writes that also take
// every row that it keeps do not count: they are a plain copy, and do not set the lost rows apart.
func (b *book) settle(c claim) (takenBy []string, base string) {
	for i, lost := range c.lost {
		if lost.partial || b.takers[lost.base] == nil {
			continue
		}
		kept := c.kept[i].reaches
		candidates := slices.DeleteFunc(b.takers[lost.base].near(c.position, kept, b.claimsOn[lost.base]), func(t taker) bool {
			return t.target == bareQuery && c.Write.Kind != rel.WriteQuery // it keeps nothing of what a table loses
		})
		if len(candidates) == 0 || escapes(lost.reaches, candidates) {
			continue
		}
		var apart, overlapping []taker
		for _, t := range candidates {
			switch {
			case !possible(and(lost.reaches, t.takes)):
			case !possible(and(kept, t.takes)):
				apart = append(apart, t)
			case possible(and(kept, not(t.takes))):
				overlapping = append(overlapping, t)
			}
		}
		if takes, targets := together(apart); len(targets) > 0 && !possible(and(lost.reaches, not(takes))) {
			return targets, lost.base
		}
		takes, targets := together(slices.Concat(apart, overlapping))
		if len(overlapping) > 0 && !possible(and(lost.reaches, not(takes))) && possible(and(kept, not(takes))) {
			return targets, lost.base
		}
	}
	return nil, ""
}

// escapes is a quick test for the common case: some lost row is taken by none of the takers.
func escapes(lost *formula, takers []taker) bool {
	takes, _ := together(takers)
	found, _ := satisfy(and(lost, not(takes)), 8*(lost.size+takes.size))
	return found
}

func together(takers []taker) (takes *formula, targets []string) {
	each := make([]*formula, len(takers))
	for i, t := range takers {
		each[i], targets = t.takes, append(targets, t.target)
	}
	slices.Sort(targets)
	return or(each...), slices.Compact(targets)
}
