package drift

import (
	"errors"
	"fmt"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/drift/bayes"
	"github.com/bloodline-sql/bloodline/internal/drift/document"
	"github.com/bloodline-sql/bloodline/internal/drift/nodepath"
	"github.com/bloodline-sql/bloodline/internal/drift/schema"
)

// Mode says when documents are judged.
type Mode string

// The modes.
const (
	Periodic  Mode = "periodic"
	Immediate Mode = "immediate"
)

// Settings say how much evidence a change needs.
type Settings struct {
	Mode Mode
	schema.Thresholds
	// MinDocuments is the smallest batch that the periodic mode decides on.
	MinDocuments int
	// Prior is the chance that a given trait of a node changed before the first
	// document, and ChangeRate the chance that it changes at any later one.
	Prior, ChangeRate float64
	Costs             bayes.Costs
}

// DefaultSettings returns the settings that the documented figures were measured with.
func DefaultSettings() Settings {
	return Settings{Mode: Periodic, Thresholds: schema.DefaultThresholds(), MinDocuments: 20,
		Prior: 1e-3, ChangeRate: 1e-6, Costs: bayes.Costs{FalseAlarm: 2000, Miss: 2000, Read: 1}}
}

func (s Settings) validate() error {
	isChance := func(p float64) bool { return p > 0 && p < 1 }
	isCost := func(c float64) bool { return c > 0 && c <= 1e12 }
	switch {
	case s.Mode != Periodic && s.Mode != Immediate:
		return fmt.Errorf("unknown mode %q: use periodic or immediate", s.Mode)
	case !isChance(s.Prior) || !isChance(s.ChangeRate):
		return errors.New("the prior and the change rate must be above 0 and under 1")
	case !isCost(s.Costs.FalseAlarm) || !isCost(s.Costs.Miss) || !isCost(s.Costs.Read):
		return errors.New("each cost must be above 0 and at most 1e12")
	case s.MinDocuments < 1:
		return errors.New("the smallest batch must be at least 1 document")
	}
	return s.Validate()
}

// Checker compares documents with a baseline, which it never changes.
type Checker struct {
	settings Settings
	baseline *schema.Graph
	profile  *schema.Profile
	monitor  *monitor
	readers  []reader
}

// NewChecker starts a check.
func NewChecker(baseline *schema.Graph, settings Settings) (*Checker, error) {
	if err := settings.validate(); err != nil {
		return nil, err
	}
	c := &Checker{settings: settings, baseline: baseline, profile: schema.NewProfile(baseline, nil)}
	if settings.Mode == Immediate {
		c.monitor = &monitor{Settings: settings, expected: baseline.Clone(), root: &watch{}}
	}
	return c, nil
}

// Tie says that the documents are the values of a column, so that each change names its readers.
func (c *Checker) Tie(lineage Lineage, column string) (err error) {
	c.readers, err = loadReaders(lineage, column)
	return err
}

// OnDecision has the immediate mode call notify as soon as it decides on a change.
func (c *Checker) OnDecision(notify func(Change)) {
	if c.monitor != nil {
		c.monitor.notify = func(change Change) {
			change.Impact = impactOf(change, c.readers)
			notify(change)
		}
	}
}

// Resume continues from an earlier run's State. It must come before any document.
func (c *Checker) Resume(state []byte) error {
	if c.monitor == nil {
		return errNoState
	}
	return c.monitor.resume(state, c.baseline)
}

var errNoState = errors.New("only the immediate mode has a state")

// State returns what a later run needs to continue. If accepted, that run's
// baseline must be the Outcome's Updated graph.
func (c *Checker) State(accepted bool) ([]byte, error) {
	if c.monitor == nil {
		return nil, errNoState
	}
	if !accepted {
		return c.monitor.encode(c.baseline)
	}
	m := *c.monitor
	m.decided = nil
	return m.encode(m.expected)
}

// Add takes the next document.
func (c *Checker) Add(doc *document.Document) {
	c.profile.Add(doc)
	if c.monitor != nil {
		c.monitor.observe(doc)
	}
}

// Outcome is the result of a check.
type Outcome struct {
	Changes []Change `json:"changes"`
	// MissingKeys are those that SQL reads, and neither the baseline nor any document has.
	MissingKeys []MissingKey `json:"missing_keys"`
	// Incomplete means that the documents had more distinct nodes than can be counted.
	Incomplete bool `json:"incomplete,omitempty"`
	// Updated is the baseline with the decided changes accepted.
	Updated *schema.Graph `json:"-"`
}

// Decided returns the number of changes that are not undecided.
func (o Outcome) Decided() int {
	return len(slices.DeleteFunc(slices.Clone(o.Changes), func(c Change) bool { return c.Kind == Undecided }))
}

// Finish judges the documents taken so far.
func (c *Checker) Finish() Outcome {
	outcome := Outcome{Changes: []Change{}, Incomplete: c.profile.Overflowed}
	outcome.MissingKeys = missingKeys(c.readers, func(keys []nodepath.Step) bool {
		return c.baseline.Root.Has(keys) || c.profile.Root.Has(keys) || c.monitor != nil && c.monitor.expected.Root.Has(keys)
	})
	if m := c.monitor; m != nil {
		outcome.Updated = m.expected
		outcome.Changes = append(append(outcome.Changes, m.decided...), m.undecided(nodepath.Root, m.expected.Root, m.root)...)
	} else {
		outcome.Updated = c.baseline.Clone()
		outcome.Changes = append(outcome.Changes, judgeBatch(outcome.Updated, c.profile, c.settings)...)
	}
	for i, change := range outcome.Changes {
		outcome.Changes[i].Impact = impactOf(change, c.readers)
	}
	sortChanges(outcome.Changes)
	return outcome
}
