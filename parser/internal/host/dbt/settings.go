package dbt

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// YAML is held as the values that a template sees, so that config() and the files are read in one way.
type value = pyeval.Value

func say(s string) *value { return pyeval.NewString(text.Whole(s)) }

func dict(entries map[string]*value) *value {
	d := &value{Kind: pyeval.Dict}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		d.Keys, d.Items = append(d.Keys, key), append(d.Items, entries[key])
	}
	return d
}

func readYAML(content string) (*value, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(content), &document); err != nil || len(document.Content) == 0 {
		return dict(nil), err
	}
	return valueOf(document.Content[0], map[*yaml.Node]*value{}), nil
}

// valueOf converts each node once, so that aliases cost nothing and may form a cycle.
func valueOf(n *yaml.Node, seen map[*yaml.Node]*value) *value {
	if n.Kind == yaml.AliasNode {
		return cmp.Or(seen[n.Alias], &value{Kind: pyeval.None})
	}
	v := say(n.Value)
	number, notNumber := strconv.Atoi(n.Value)
	switch {
	case n.Kind == yaml.SequenceNode:
		v = &value{Kind: pyeval.List}
		for _, item := range n.Content {
			v.Items = append(v.Items, valueOf(item, seen))
		}
	case n.Kind == yaml.MappingNode:
		v = dict(nil)
		for i := 0; i+1 < len(n.Content); i += 2 {
			if key, item := n.Content[i].Value, valueOf(n.Content[i+1], seen); key == "<<" && item.Is(pyeval.Dict) {
				v = item.With(v)
			} else {
				v.Keys, v.Items = append(v.Keys, key), append(v.Items, item)
			}
		}
	case n.Tag == "!!null":
		v = &value{Kind: pyeval.None}
	case n.Tag == "!!bool":
		v = pyeval.NewBool(strings.EqualFold(n.Value, "true"))
	case n.Tag == "!!int" && notNumber == nil:
		v = pyeval.NewInt(number)
	}
	if n.Anchor != "" {
		seen[n] = v
	}
	return v
}

// items gives those of a list. Any other value is a list of itself.
func items(v *value) []*value {
	switch {
	case v == nil, v.Is(pyeval.None):
		return nil
	case v.Is(pyeval.List):
		return v.Items
	}
	return []*value{v}
}

func texts(v *value, fallback ...string) (list []string) {
	if v == nil {
		return fallback
	}
	for _, item := range items(v) {
		list = append(list, scalar(item))
	}
	return list
}

func scalar(v *value) string {
	if v.Is(pyeval.Int) {
		return strconv.Itoa(v.Int)
	}
	return v.Str()
}

// settings are the layers of a node's configuration, of which later ones win.
type settings []*value

// all gives what each layer has for a key, in any of its spellings.
func (s settings) all(key string) (found []*value) {
	dashed := strings.ReplaceAll(key, "_", "-")
	for _, layer := range s {
		if v := cmp.Or(layer.Get("+"+key), layer.Get("+"+dashed), layer.Get(key), layer.Get(dashed)); v != nil {
			found = append(found, v)
		}
	}
	return found
}

func (s settings) get(key string) *value {
	if found := s.all(key); found != nil {
		return found[len(found)-1]
	}
	return nil
}
