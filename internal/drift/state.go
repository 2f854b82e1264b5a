package drift

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/bloodline-sql/bloodline/internal/drift/bayes"
	"github.com/bloodline-sql/bloodline/internal/drift/schema"
)

const (
	stateKind    = "bloodline drift state"
	stateVersion = 2
)

// stateFile is what the immediate mode carries from run to run.
type stateFile struct {
	Kind    string `json:"kind"`
	Version int    `json:"version"`
	// Baseline identifies the baseline that the state continues from.
	Baseline  string          `json:"baseline"`
	ErrorRate float64         `json:"error_rate"`
	Documents int             `json:"documents"`
	Decided   []Change        `json:"decided"`
	Expected  json.RawMessage `json:"expected"`
	Watch     *watch          `json:"watch"`
}

// digest identifies a graph by what it says, whatever the layout of its file.
func digest(graph *schema.Graph) string {
	hash := sha256.New()
	graph.Walk(func(path string, n *schema.Node) {
		fmt.Fprintf(hash, "%s %s %s %t %s\n", path, n.Type(), n.Presence(), n.Repeats.Held, n.Siblings())
	})
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

func (m *monitor) encode(baseline *schema.Graph) ([]byte, error) {
	expected, err := m.expected.Encode()
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(stateFile{
		Kind:      stateKind,
		Version:   stateVersion,
		Baseline:  digest(baseline),
		ErrorRate: m.ErrorRate,
		Documents: m.documents,
		Decided:   append([]Change{}, m.decided...),
		Expected:  expected,
		Watch:     m.root,
	})
	return append(data, '\n'), err
}

func (m *monitor) resume(data []byte, baseline *schema.Graph) error {
	var file stateFile
	if err := schema.DecodeVersioned(data, stateKind, stateVersion, &file); err != nil {
		return err
	}
	expected, err := schema.Decode(file.Expected)
	if err != nil {
		return err
	}
	if !file.Watch.sound() {
		return errors.New("it is damaged; delete it to start afresh")
	}
	switch digest(baseline) {
	case file.Baseline:
		m.decided = file.Decided
	case digest(expected): // the baseline has accepted the changes since
	default:
		return errors.New("it was made with another baseline; delete it to start afresh")
	}
	for i := range m.decided {
		m.decided[i].Earlier = true
	}
	m.expected, m.documents = expected, file.Documents
	if file.ErrorRate == m.ErrorRate { // evidence weighed at another rate cannot be added to
		m.root = file.Watch
	}
	return nil
}

func (w *watch) sound() bool {
	if w == nil || w.Typed != nil && !w.Typed.Sound() || w.Broken && w.Order == nil {
		return false
	}
	tests := []bayes.Test{w.Presence, w.Repeats, w.Order}
	for _, test := range w.Types {
		tests = append(tests, test)
	}
	for _, c := range w.Newcomers {
		if c == nil || !c.Tally.Sound() {
			return false
		}
		tests = append(tests, c.Test)
	}
	for _, test := range tests {
		if test != nil && !test.Sound() {
			return false
		}
	}
	for _, child := range w.Children {
		if !child.sound() {
			return false
		}
	}
	return true
}
