package branch

// MaxRounds caps the times that a Chooser goes through a template.
const MaxRounds = 32

// Chooser settles unknown conditions so that, over a few rounds, every branch is taken.
type Chooser struct {
	// taken counts the rounds in which each choice has been met, and round holds this round's answers.
	taken, round map[string]int
	ways         map[string]int
}

// Choose picks one of some ways. Within a round, the same key gets the same answer.
func (c *Chooser) Choose(key string, ways int) int {
	if c.round == nil { // outside Rounds
		return 0
	}
	if way, ok := c.round[key]; ok {
		return min(way, ways-1)
	}
	way := c.taken[key] % ways
	c.round[key], c.ways[key] = way, ways
	c.taken[key]++
	return way
}

// Rounds runs work until each choice has gone every way, and reports whether it got that far.
func (c *Chooser) Rounds(work func()) (complete bool) {
	c.taken, c.ways = map[string]int{}, map[string]int{}
	for range MaxRounds {
		c.round = map[string]int{}
		work()
		complete = true
		for key, ways := range c.ways {
			complete = complete && c.taken[key] >= ways
		}
		if complete {
			break
		}
	}
	return complete
}
