// Package bayes watches a stream of yes-or-no observations for a change in
// their rate, and stops when reading on is no longer worth its cost.
package bayes

import (
	"math"
	"slices"
)

// Verdict is what to announce if a hypothesis is true.
type Verdict string

// Unchanged is the verdict that is never announced.
const Unchanged Verdict = ""

// Costs are in any one unit.
type Costs struct {
	// FalseAlarm is the cost of announcing a change that did not happen, or the wrong one.
	FalseAlarm float64
	// Miss is the cost of taking a change for none.
	Miss float64
	// Read is the cost of waiting for one more observation.
	Read float64
}

// Hypothesis is one rate that the stream may have.
type Hypothesis struct {
	Verdict Verdict `json:"verdict,omitempty"`
	Rate    float64 `json:"rate"`
	// Weight is its part of the prior, relative to the other alternatives.
	Weight    float64 `json:"weight"`
	Posterior float64 `json:"posterior"`
	// Score is its log likelihood ratio to the first hypothesis since its likeliest
	// onset (a CUSUM). Hits and Trials count the observations since then.
	Score  float64 `json:"score,omitempty"`
	Hits   float64 `json:"hits,omitempty"`
	Trials int     `json:"trials,omitempty"`
	// Streak, in the first hypothesis, counts the latest observations that were all hits or, if it is negative, all misses.
	Streak int `json:"streak,omitempty"`
}

// Test is a posterior over hypotheses. The first is that the rate is as it was.
type Test []Hypothesis

// New starts a test. The prior is the chance that the rate has already changed to an alternative.
func New(rate, prior float64, alternatives ...Hypothesis) Test {
	total := 0.0
	for _, h := range alternatives {
		total += h.Weight
	}
	test := Test{{Rate: rate, Weight: 1, Posterior: 1 - prior}}
	for _, h := range alternatives {
		h.Weight /= total
		h.Posterior = prior * h.Weight
		test = append(test, h)
	}
	return test
}

// Sound reports whether a test read from a file can be used.
func (t Test) Sound() bool {
	total := 0.0
	for _, h := range t {
		if h.Rate <= 0 || h.Rate >= 1 || h.Posterior < 0 || h.Weight <= 0 {
			return false
		}
		total += h.Posterior
	}
	return math.Abs(total-1) < 1e-6
}

// Observe updates the posterior with x, from 0 for a miss to 1 for a hit. The
// hazard is the chance that the rate changed just before it.
func (t Test) Observe(x, hazard float64) {
	if x > 0 {
		t[0].Streak = max(t[0].Streak, 0) + 1
	} else {
		t[0].Streak = min(t[0].Streak, 0) - 1
	}
	total, unchanged := 0.0, likelihood(t[0].Rate, x)
	for i := range t {
		h := &t[i]
		chance := likelihood(h.Rate, x)
		h.Posterior = ((1-hazard)*h.Posterior + hazard*h.Weight) * chance
		total += h.Posterior
		if h.Score == 0 && chance <= unchanged {
			continue
		}
		h.Score += math.Log(chance / unchanged)
		h.Hits += x
		h.Trials++
		if h.Score <= 0 {
			h.Score, h.Hits, h.Trials = 0, 0, 0
		}
	}
	for i := range t {
		t[i].Posterior /= total
	}
}

// Streak counts the latest observations that were all hits, or else those that were all misses.
func (t Test) Streak(ofHits bool) int {
	if ofHits {
		return max(t[0].Streak, 0)
	}
	return max(-t[0].Streak, 0)
}

func likelihood(rate, x float64) float64 {
	switch x {
	case 0:
		return 1 - rate
	case 1:
		return rate
	}
	return math.Pow(rate, x) * math.Pow(1-rate, 1-x)
}

// Calm reports whether the latest observations favour no change at all.
func (t Test) Calm() bool {
	return !slices.ContainsFunc(t, func(h Hypothesis) bool { return h.Verdict != Unchanged && h.Score > 0 })
}

// Finding is a verdict with its evidence.
type Finding struct {
	Verdict   Verdict
	Posterior float64
	// Hits and Trials count the observations since the change most likely began.
	Hits   float64
	Trials int
}

// For returns the evidence for a verdict.
func (t Test) For(verdict Verdict) Finding {
	finding, best := Finding{Verdict: verdict}, -1.0
	for _, h := range t {
		if h.Verdict != verdict {
			continue
		}
		finding.Posterior += h.Posterior
		if h.Posterior > best {
			best, finding.Hits, finding.Trials = h.Posterior, h.Hits, h.Trials
		}
	}
	return finding
}

// Leading returns the likeliest change, and the chance that there was any.
func (t Test) Leading() (leading Finding, changed float64) {
	for _, h := range t {
		if h.Verdict == Unchanged {
			continue
		}
		changed += h.Posterior
		if finding := t.For(h.Verdict); finding.Posterior > leading.Posterior {
			leading = finding
		}
	}
	return leading, changed
}

// horizons are the numbers of further observations that Decide weighs.
var horizons = []int{1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 256}

// Decide returns a change if announcing it now has a lower expected cost than
// announcing nothing, and than reading any number of further observations first.
func (t Test) Decide(costs Costs) (Finding, bool) {
	unchanged := t.For(Unchanged).Posterior
	if costs.FalseAlarm*unchanged >= costs.Miss*(1-unchanged) {
		return Finding{}, false
	}
	leading, changed := t.Leading()
	now := costs.FalseAlarm * (1 - leading.Posterior)
	if now >= costs.Miss*changed {
		return Finding{}, false
	}
	for _, more := range horizons {
		waiting := float64(more) * costs.Read
		if waiting >= now {
			break
		}
		if waiting+t.riskAfter(more, costs) < now {
			return Finding{}, false
		}
	}
	return leading, true
}

// riskAfter is the expected cost of the best decision after n more observations.
func (t Test) riskAfter(n int, costs Costs) float64 {
	future := slices.Clone(t)
	risk, logWays := 0.0, 0.0
	for hits := 0; hits <= n; hits++ {
		// The posteriors are not normalised, so their sum is the chance of seeing this many hits.
		chance := 0.0
		for i, h := range t {
			future[i].Posterior = h.Posterior * math.Exp(logWays+float64(hits)*math.Log(h.Rate)+float64(n-hits)*math.Log1p(-h.Rate))
			chance += future[i].Posterior
		}
		leading, changed := future.Leading()
		risk += min(costs.FalseAlarm*(chance-leading.Posterior), costs.Miss*changed)
		logWays += math.Log(float64(n-hits) / float64(hits+1))
	}
	return risk
}
