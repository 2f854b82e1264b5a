// Package nodepath writes and reads the paths of nodes in documents. They are
// the graph's key paths, except that ".*" (any key of a map) differs from "[*]".
package nodepath

import (
	"fmt"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
)

// Root is the path of a whole document.
const Root = "$"

// Kind says what a step selects.
type Kind uint8

// The kinds of step.
const (
	Key    Kind = iota // .name or ['name']
	AnyKey             // .*
	Item               // [3] or [*]
)

// Step is one part of a path. The Name of an Item is what its brackets hold.
type Step struct {
	Kind Kind
	Name string
}

// Wild reports whether the step may stand for any key, as "[*]" does in the graph.
func (s Step) Wild() bool { return s.Kind == AnyKey || s.Kind == Item && s.Name == "*" }

// Child returns the path of a key below parent.
func Child(parent, name string) string { return parent + string(keypath.Key(name)) }

// Index returns the path of one item of the list at parent.
func Index(parent string, i int) string { return parent + string(keypath.Index(i)) }

// Parse splits a path into steps. "$" and "" have none.
func Parse(path string) ([]Step, error) {
	text, valid := strings.CutPrefix(path, Root)
	var steps []Step
	for rest := keypath.Path(text); valid && rest != ""; {
		var step keypath.Path
		step, rest = rest.Cut()
		name, isKey := step.Name()
		switch {
		case step == ".*":
			steps = append(steps, Step{Kind: AnyKey})
		case isKey:
			steps = append(steps, Step{Key, name})
			valid = step[0] == '.' && name != "" || strings.HasSuffix(string(step), "']")
		default:
			index := strings.Trim(string(step), "[]")
			steps = append(steps, Step{Item, index})
			valid = string(step) == "["+index+"]" && (index == "*" || strings.Trim(index, "0123456789") == "")
		}
	}
	if !valid && path != "" {
		return nil, fmt.Errorf("path %q is not of the form $.key[*]['other key']", path)
	}
	return steps, nil
}

// Format is the inverse of Parse.
func Format(steps []Step) string {
	path := Root
	for _, step := range steps {
		switch step.Kind {
		case Key:
			path = Child(path, step.Name)
		case AnyKey:
			path += ".*"
		case Item:
			path += "[" + step.Name + "]"
		}
	}
	return path
}

// WithoutLists drops a path's list steps. What is left identifies a node
// whether or not the nodes above it repeat.
func WithoutLists(path string) (string, error) {
	steps, err := Parse(path)
	keys := steps[:0]
	for _, step := range steps {
		if step.Kind != Item {
			keys = append(keys, step)
		}
	}
	return Format(keys), err
}
