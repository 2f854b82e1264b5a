package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/drift/document"
	"github.com/bloodline-sql/bloodline/internal/drift/nodepath"
)

// Version is the newest baseline format that this program reads, and the one that it writes.
// Version 2 adds runs, and the sample of values.
const Version = 2

const fileKind = "bloodline drift baseline"

type fileHeader struct {
	Kind      string          `json:"kind"`
	Version   int             `json:"version"`
	Format    document.Format `json:"format"`
	Record    string          `json:"record,omitempty"`
	Documents int             `json:"documents"`
}

// fileNode is one line of the file: the verdicts first, then the evidence.
type fileNode struct {
	Path       string   `json:"path"`
	Type       string   `json:"type"`
	Presence   string   `json:"presence"`
	Share      float64  `json:"share"`
	Repeatable bool     `json:"repeatable"`
	Children   string   `json:"children,omitempty"`
	After      []string `json:"after,omitempty"`
	Identifier string   `json:"identifier,omitempty"`
	Seen       fileSeen `json:"seen"`
}

type fileSeen struct {
	Parents  float64             `json:"parents"`
	Types    map[string]fileRate `json:"types,omitempty"`
	Repeats  fileRate            `json:"repeats,omitzero"`
	Disorder fileRate            `json:"disorder,omitzero"`
	Values   Values              `json:"values,omitzero"`
	Runs     map[string]Runs     `json:"runs,omitempty"`
}

// fileRate is a Rate as a file has it: a list of the hits and the trials.
type fileRate [2]float64

func toFile(r Rate) fileRate { return fileRate{round(r.Hits), round(r.Trials)} }

func (r fileRate) rate() Rate { return Rate{r[0], r[1]} }

func (r fileRate) valid() bool { return 0 <= r[0] && r[0] <= r[1] }

func round(x float64) float64 { return math.Round(x*1e4) / 1e4 }

// The values of the fields Presence and Siblings in a file.
const (
	mandatory, optional, rare = "mandatory", "optional", "rare"
	ordered, unordered, keyed = "ordered", "unordered", "map"
)

// Presence is "mandatory", "optional", or "rare" for a node that may be an entry error.
func (n *Node) Presence() string {
	switch {
	case n.Mandatory:
		return mandatory
	case n.Present.Held:
		return optional
	}
	return rare
}

// Siblings is "ordered", "unordered" or "map", or "" for a node without children.
func (n *Node) Siblings() string {
	switch {
	case n.IsMap():
		return keyed
	case n.Order != nil:
		return ordered
	case len(n.Children) > 0:
		return unordered
	}
	return ""
}

// Encode returns the graph's file: JSON, sorted by path, with one node on each line.
func (g *Graph) Encode() ([]byte, error) {
	header, err := json.Marshal(fileHeader{Kind: fileKind, Version: Version, Format: g.Format, Record: g.Record, Documents: g.Documents})
	out := bytes.NewBuffer(bytes.TrimSuffix(header, []byte("}")))
	out.WriteString(`,"nodes":[`)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	after := map[*Node][]string{}
	g.Walk(func(path string, n *Node) {
		if n.Order != nil {
			for name, earlier := range n.Order.keeping(n.Children).after {
				after[n.Children[name]] = slices.Sorted(slices.Values(earlier))
			}
		}
		if n != g.Root {
			out.WriteByte(',')
		}
		out.WriteByte('\n')
		err = errors.Join(err, encoder.Encode(n.toFile(path, after[n])))
		out.Truncate(out.Len() - 1)
	})
	out.WriteString("\n]}\n")
	return out.Bytes(), err
}

func (n *Node) toFile(path string, after []string) fileNode {
	seen := fileSeen{Parents: round(n.Present.Trials), Types: map[string]fileRate{},
		Repeats: toFile(n.Repeats.Rate), Disorder: toFile(n.Disorder.Rate), Values: n.Values, Runs: map[string]Runs{}}
	for name, trait := range n.traits() {
		if trait.Runs != (Runs{}) {
			seen.Runs[name] = trait.Runs
		}
	}
	for t, trait := range n.Types {
		if rate := toFile(trait.Rate); rate[0] > 0 {
			seen.Types[document.Type(t).String()] = rate
		}
	}
	return fileNode{Path: path, Type: n.Type(), Presence: n.Presence(), Share: round(n.Present.Share()),
		Repeatable: n.Repeats.Held, Children: n.Siblings(), After: after, Identifier: n.Identifier, Seen: seen}
}

// Decode reads a graph's file.
func Decode(data []byte) (*Graph, error) {
	var file struct {
		fileHeader
		Nodes []fileNode `json:"nodes"`
	}
	if err := DecodeVersioned(data, fileKind, Version, &file); err != nil {
		return nil, err
	}
	if file.Format != document.JSON && file.Format != document.XML {
		return nil, fmt.Errorf("format %q is neither json nor xml", file.Format)
	}
	g := &Graph{Format: file.Format, Record: file.Record, Documents: file.Documents}
	for _, line := range file.Nodes {
		if err := g.insert(line); err != nil {
			return nil, fmt.Errorf("node %s: %w", line.Path, err)
		}
	}
	if g.Root == nil {
		return nil, errors.New("it has no nodes")
	}
	return g, nil
}

// DecodeVersioned reads a JSON file that starts with its kind and version. It
// checks those first, since a newer file may differ in any other way.
func DecodeVersioned[T any](data []byte, kind string, newest int, into *T) error {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	var header struct {
		Kind    string `json:"kind"`
		Version int    `json:"version"`
	}
	err := json.Unmarshal(data, &header)
	var syntax *json.SyntaxError
	switch {
	case errors.As(err, &syntax):
		return fmt.Errorf("not a %s: line %d: %w", kind, 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	case err != nil || header.Kind != kind || header.Version < 1:
		return fmt.Errorf("not a %s", kind)
	case header.Version > newest:
		return fmt.Errorf("it has format version %d, and this bloodline reads up to %d: upgrade bloodline", header.Version, newest)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

func (g *Graph) insert(line fileNode) error {
	node, err := line.node()
	if err != nil {
		return err
	}
	names, err := nodeNames(line.Path)
	if err != nil {
		return err
	}
	if len(names) == 0 && g.Root == nil {
		g.Root = node
		return nil
	}
	parent := g.Root
	for i := 0; i < len(names)-1 && parent != nil; i++ {
		parent = parent.Children[names[i]]
	}
	if parent == nil {
		return errors.New("its parent is not listed before it")
	}
	if len(names) == 0 || parent.Children[names[len(names)-1]] != nil {
		return errors.New("it is listed twice")
	}
	name := names[len(names)-1]
	parent.Children[name] = node
	if parent.Order != nil {
		for _, earlier := range line.After {
			parent.Order.add(earlier, name)
		}
	}
	return nil
}

// nodeNames turns a path into the names of the nodes on it. The last list step
// before a key only says that the parent repeats; any other is an Inner node.
func nodeNames(path string) ([]string, error) {
	steps, err := nodepath.Parse(path)
	if len(steps) > 2*document.MaxDepth {
		return nil, errors.New("it is nested too deeply")
	}
	var names []string
	for i, step := range steps {
		switch {
		case step.Kind == nodepath.Key:
			names = append(names, step.Name)
		case step.Kind == nodepath.AnyKey:
			names = append(names, AnyKey)
		case i+1 == len(steps) || steps[i+1].Kind == nodepath.Item:
			names = append(names, Inner)
		}
	}
	return names, err
}

func (line fileNode) node() (*Node, error) {
	seen := line.Seen
	if !slices.Contains([]string{mandatory, optional, rare}, line.Presence) {
		return nil, fmt.Errorf("presence %q is not mandatory, optional or rare", line.Presence)
	}
	if !slices.Contains([]string{"", ordered, unordered, keyed}, line.Children) {
		return nil, fmt.Errorf("children %q is not ordered, unordered or map", line.Children)
	}
	valid := fileRate{line.Share, 1}.valid() && seen.Parents >= 0 && seen.Repeats.valid() && seen.Disorder.valid()
	n := &Node{
		Mandatory:  line.Presence == mandatory,
		Present:    Trait{Held: line.Presence != rare, Rate: Rate{line.Share * seen.Parents, seen.Parents}},
		Repeats:    Trait{Held: line.Repeatable, Rate: seen.Repeats.rate()},
		Disorder:   Trait{Held: line.Children == unordered && seen.Disorder[0] > 0, Rate: seen.Disorder.rate()},
		Identifier: line.Identifier,
		Values:     seen.Values,
		Children:   map[string]*Node{},
	}
	if line.Children == ordered {
		n.Order = newOrder()
	}
	for name, trait := range n.traits() {
		trait.Runs = seen.Runs[name]
	}
	valued := 0.0
	for _, rate := range seen.Types {
		valid = valid && rate.valid()
		valued = max(valued, rate[1])
	}
	if !valid {
		return nil, errors.New("a share or count is out of range")
	}
	for t := range n.Types {
		n.Types[t].Rate = Rate{seen.Types[document.Type(t).String()][0], valued}
	}
	for name := range strings.SplitSeq(line.Type, "|") {
		t, known := document.ParseType(name)
		if !known && name != unknownType {
			return nil, fmt.Errorf("there is no type %q", name)
		}
		n.Types[t].Held = n.Types[t].Held || known
	}
	return n, nil
}
