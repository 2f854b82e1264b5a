package drift

import (
	"github.com/bloodline-sql/bloodline/internal/drift/bayes"
	"github.com/bloodline-sql/bloodline/internal/drift/schema"
)

const (
	// maxNewcomers bounds the unknown keys followed under one node.
	maxNewcomers = 1024
	// settling is the number of documents from which an inserted node's schema is
	// learned. The few that prove it exists cannot show which of its keys are optional.
	settling = 200
)

// newcomer is a key that the expected graph lacks, or has not finished learning.
type newcomer struct {
	// Test asks whether the key is real. It is nil once that is decided.
	Test bayes.Test `json:"test,omitempty"`
	// Tally counts the key over the Trials documents since it first showed.
	Tally  *schema.Tally `json:"tally"`
	Trials float64       `json:"trials"`
}

func (c *newcomer) presence() schema.Rate {
	return schema.Rate{Hits: c.Tally.Present, Trials: c.Trials}
}

func (w *watch) admit(name string, c *newcomer) {
	if w.Newcomers == nil {
		w.Newcomers = map[string]*newcomer{}
	}
	w.Newcomers[name] = c
}

// settleChildren goes on learning the children that came with a change of type.
func (w *watch) settleChildren(n *schema.Node, seen *schema.Tally) {
	for name := range n.Children {
		if judgesPresence(name) {
			w.admit(name, &newcomer{Tally: seen.Children[name], Trials: seen.Holders})
		}
	}
}

func (m *monitor) children(path string, n *schema.Node, w *watch, seen *schema.Tally) {
	if n.IsMap() {
		return
	}
	arrived := m.newcomers(n, w, seen)
	gone := map[string]bayes.Finding{}
	for _, name := range schema.Names(n.Children) {
		child := n.Children[name]
		if !child.Present.Held || !judgesPresence(name) {
			continue
		}
		childPath, watched := n.ChildPath(path, name), w.child(name)
		settled := w.Newcomers[name] == nil
		if watched.Presence == nil {
			watched.Presence = m.presenceTest(child, m.prior(w), settled)
		}
		finding, decided := m.step(watched.Presence, seen.Presence(name), child.Present.Runs)
		if decided && finding.Verdict == Deleted {
			gone[name] = finding
			continue
		}
		// While the key stays away, "optional" may be only the first sign of "deleted".
		if decided && seen.Children[name] != nil {
			m.announce(findingChange(finding, childPath, child.Present.Rate))
			child.Mandatory, child.Present.Rate = finding.Verdict == NowMandatory, evidence(finding)
			watched.Presence = nil
		}
		if settled && seen.Children[name] != nil {
			m.node(childPath, child, watched, seen.Children[name])
		}
	}
	if len(gone)+len(arrived) > 0 {
		m.exchange(path, n, w, gone, arrived)
	}
}

func (m *monitor) presenceTest(n *schema.Node, prior float64, settled bool) bayes.Test {
	share := n.Present.Share()
	switch {
	case !settled:
		return m.disappearance(schema.Rate{Hits: min(share, 0.5), Trials: 1}, Deleted, prior)
	case n.Mandatory:
		return bayes.New(m.expect(max(share, m.Mandatory)), prior,
			bayes.Hypothesis{Verdict: Deleted, Rate: m.ErrorRate, Weight: 2},
			bayes.Hypothesis{Verdict: NowOptional, Rate: m.expect(m.OptionalMin), Weight: 0.3},
			bayes.Hypothesis{Verdict: NowOptional, Rate: m.expect((m.OptionalMin + m.OptionalMax) / 2), Weight: 1},
			bayes.Hypothesis{Verdict: NowOptional, Rate: m.expect(m.OptionalMax), Weight: 0.7})
	}
	// An optional node that only grows more common has not changed.
	base := schema.Rate{Hits: min(share, m.Mandatory), Trials: 1}
	return m.disappearance(base, Deleted, prior,
		bayes.Hypothesis{Verdict: NowMandatory, Rate: 1 - min(m.ErrorRate, (1-base.Hits)/5), Weight: 1},
		bayes.Hypothesis{Rate: m.expect(max(base.Hits, m.Mandatory-0.1)), Weight: 0.2})
}

// newcomers follows the keys that are not expected, and returns those now known to be real.
func (m *monitor) newcomers(n *schema.Node, w *watch, seen *schema.Tally) map[string]bayes.Finding {
	for _, name := range schema.Names(seen.Children) {
		child := n.Children[name]
		if !judgesPresence(name) || child != nil && child.Present.Held || w.Newcomers[name] != nil || len(w.Newcomers) >= maxNewcomers {
			continue
		}
		var base schema.Rate
		if child != nil {
			base = child.Present.Rate
		}
		w.admit(name, &newcomer{Test: m.appearance(base, Inserted, m.prior(w), true), Tally: &schema.Tally{}})
	}
	var arrived map[string]bayes.Finding
	for name, c := range w.Newcomers {
		c.Trials++
		if tally := seen.Children[name]; tally != nil {
			c.Tally.Merge(tally, 1)
		}
		if c.Test == nil {
			m.settle(n, w, name)
		} else if finding, ok := m.step(c.Test, seen.Presence(name), presenceRuns(n, name)); ok {
			if arrived == nil {
				arrived = map[string]bayes.Finding{}
			}
			arrived[name] = finding
		} else if c.Test.Calm() {
			delete(w.Newcomers, name)
		}
	}
	return arrived
}

// presenceRuns gives the runs of a child that may not be in the graph.
func presenceRuns(n *schema.Node, name string) schema.Runs {
	if child := n.Children[name]; child != nil {
		return child.Present.Runs
	}
	return schema.Runs{}
}

// settle learns an inserted node again from time to time, and in the end starts to watch it in full.
func (m *monitor) settle(n *schema.Node, w *watch, name string) {
	c := w.Newcomers[name]
	if int(c.Trials)%10 != 0 || !w.child(name).Presence.Calm() && c.Trials < 2*settling {
		return // its absence may be a deletion, which must not be learned as a share
	}
	m.learnNewcomer(n, name, c)
	if c.Trials >= settling {
		delete(w.Newcomers, name)
		w.Children[name] = &watch{Age: 1}
	}
}

func (m *monitor) learnNewcomer(n *schema.Node, name string, c *newcomer) {
	n.Children[name] = c.Tally.Learn(c.presence(), m.Thresholds)
	n.Children[name].Present.Held = true
}

// exchange announces deletions and insertions, and a matching pair of them as a rename. An
// insertion takes fewer documents to prove, so it is held back while a similar sibling seems to be vanishing.
func (m *monitor) exchange(path string, n *schema.Node, w *watch, gone, arrived map[string]bayes.Finding) {
	leaving, coming := map[string]schema.Values{}, map[string]schema.Values{}
	for from, child := range n.Children {
		if child.Present.Held && judgesPresence(from) && going(child, w.child(from)) {
			leaving[from] = child.Values
		}
	}
	for to, c := range w.Newcomers {
		if _, changed := c.Test.Leading(); changed > 0 && c.Tally.Present > 1 {
			coming[to] = c.Tally.Values
		}
	}
	likeness := func(from, to string) float64 {
		return schema.Likeness(from, n.Children[from], to, w.Newcomers[to].Tally, w.Newcomers[to].presence(), false)
	}
	for _, pair := range bestRenames(leaving, coming, likeness) {
		deletion, isGone := gone[pair.from]
		insertion, hasArrived := arrived[pair.to]
		delete(gone, pair.from)
		delete(arrived, pair.to)
		if !isGone || !hasArrived {
			continue
		}
		change := findingChange(deletion, n.ChildPath(path, pair.from), n.Children[pair.from].Present.Rate)
		change.Kind, change.To = Renamed, n.ChildPath(path, pair.to)
		change.Share, change.Posterior = round(evidence(insertion).Share()), round(deletion.Posterior*insertion.Posterior)
		m.announce(change)
		n.Rename(pair.from, pair.to)
		w.forget(pair.from)
		w.forget(pair.to)
	}
	for _, name := range schema.Names(gone) {
		m.announce(findingChange(gone[name], n.ChildPath(path, name), n.Children[name].Present.Rate))
		delete(n.Children, name)
		w.forget(name)
	}
	for _, name := range schema.Names(arrived) {
		m.announce(findingChange(arrived[name], n.ChildPath(path, name), schema.Rate{}))
		w.Newcomers[name].Test = nil
		m.learnNewcomer(n, name, w.Newcomers[name])
	}
}

// going reports whether a node has lately been absent far more than it used to be.
func going(n *schema.Node, w *watch) bool {
	recent := evidence(w.Presence.For(Deleted))
	return recent.Trials > 0 && recent.Share() <= n.Present.Share()/2
}

func (w *watch) forget(name string) {
	delete(w.Children, name)
	delete(w.Newcomers, name)
}
