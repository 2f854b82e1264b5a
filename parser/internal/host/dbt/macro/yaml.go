package macro

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// ReadYAML gives a document as the values that a template sees, so that config() and the files are read in one way.
func ReadYAML(content string) (Value, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(content), &document); err != nil || len(document.Content) == 0 {
		return None{}, err
	}
	return fromYAML(document.Content[0], map[*yaml.Node]Value{}), nil
}

// yamlFlags are those of YAML 1.1, which dbt reads.
var yamlFlags = map[string]Bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

// fromYAML converts each node once, so that aliases cost nothing. One inside its own anchor is none.
func fromYAML(n *yaml.Node, anchors map[*yaml.Node]Value) Value {
	var v Value = String(n.Value)
	flag, isFlag := yamlFlags[strings.ToLower(n.Value)]
	switch {
	case n.Kind == yaml.AliasNode:
		return Or(anchors[n.Alias], None{})
	case n.Kind == yaml.SequenceNode:
		list := &List{}
		for _, item := range n.Content {
			list.Items = append(list.Items, fromYAML(item, anchors))
		}
		v = list
	case n.Kind == yaml.MappingNode:
		v = fromMapping(n, anchors)
	case n.Tag == "!!null":
		v = None{}
	case isFlag && n.Style == 0:
		v = flag
	case n.Tag == "!!int" || n.Tag == "!!float":
		v = Or(parseNumber(n.Value), v)
	}
	if n.Anchor != "" {
		anchors[n] = v
	}
	return v
}

func fromMapping(n *yaml.Node, anchors map[*yaml.Node]Value) *Dict {
	d := &Dict{}
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, value := n.Content[i], fromYAML(n.Content[i+1], anchors)
		switch key.Tag {
		case "!!merge":
			for _, merged := range Items(value) {
				if other, ok := merged.(*Dict); ok {
					d = (&Dict{}).Update(other).Update(d)
				}
			}
		default:
			d.Set(String(key.Value), value)
		}
	}
	return d
}

// Items gives those of a list. Any other value is a list of itself, unless it is missing.
func Items(v Value) []Value {
	if list, ok := v.(*List); ok {
		return list.Items
	}
	if IsMissing(v) {
		return nil
	}
	return []Value{v}
}

// Get follows a path of keys through dictionaries, or gives nil.
func Get(v Value, path ...string) Value {
	for _, key := range path {
		d, _ := v.(*Dict)
		v = d.Get(key)
	}
	return v
}
