package branch

// These cap the times that a Chooser goes through a template: for every combination of its branches, and then for each branch.
const (
	maxTemplateCombinations = 16
	maxTemplateRounds       = 32
)

// Chooser settles the unknown conditions of a template, one way in each round.
type Chooser struct {
	search *search
	// combines is true while every combination is being tried.
	combines bool
	// round holds this round's answers.
	round map[string]int
}

// Choose picks one of some ways. Within a round, the same key gets the same answer.
func (c *Chooser) Choose(key string, ways int) int {
	way, seen := c.round[key]
	switch {
	case seen:
	case c.combines:
		way = c.search.combine(ways)
	default:
		way = c.search.cover(key, upTo(ways))
	}
	c.round[key] = way
	return min(way, ways-1)
}

// Rounds runs work for every combination of its choices. If those are too many, it calls
// restart and then runs it until each choice has gone every way. It reports whether it got that far.
func (c *Chooser) Rounds(work, restart func()) (complete bool) {
	if c.run(work, true, maxTemplateCombinations) {
		return true
	}
	restart()
	return c.run(work, false, maxTemplateRounds)
}

func (c *Chooser) run(work func(), combines bool, rounds int) (complete bool) {
	c.search, c.combines = &search{}, combines
	for range rounds {
		c.round = map[string]int{}
		work()
		if !c.search.advance() {
			return true
		}
	}
	return false
}

func upTo(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
