package config

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/base/suggest"
	"github.com/bloodline-sql/bloodline/internal/base/textfile"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

// maxNodes bounds the work that YAML aliases can multiply.
const maxNodes = 5_000_000

// Parse reads a configuration. The error lists every fault with its line.
func Parse(name, text string) (*Config, error) {
	config := &Config{file: source.NewFile(name, text)}
	var document, second yaml.Node
	reader := yaml.NewDecoder(strings.NewReader(text))
	if err := reader.Decode(&document); errors.Is(err, io.EOF) {
		return config, nil
	} else if err != nil {
		return nil, syntaxError(name, text, err)
	}
	d := &decoder{file: name}
	d.decode(document.Content[0], reflect.ValueOf(config).Elem(), place{})
	if err := reader.Decode(&second); !errors.Is(err, io.EOF) && (err != nil || second.Content[0].Tag != "!!null") {
		d.fail(&second, "there is a second YAML document; join the two into one")
	}
	return config, errors.Join(d.errs...)
}

// syntaxError adds to the library's message, which seldom names it, the likely cause on the line at fault.
func syntaxError(name, text string, err error) error {
	message, number := strings.TrimPrefix(err.Error(), "yaml: "), 1
	if _, scanErr := fmt.Sscanf(message, "line %d:", &number); scanErr == nil {
		_, message, _ = strings.Cut(message, ": ")
		name = fmt.Sprintf("%s:%d", name, number)
	}
	lines := strings.Split(text, "\n")
	switch line := lines[max(0, min(number, len(lines))-1)]; {
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		message += "; indent with spaces, not tabs"
	case strings.HasPrefix(line, "```"):
		message += "; remove the Markdown fence"
	case strings.Contains(line, " *") || strings.Contains(line, "[*"):
		message += "; put a glob that starts with * in quotes"
	case strings.ContainsAny(text, "\u00a0\u3000"):
		message += "; the file has no-break or full-width spaces, which YAML does not take for spaces"
	}
	return fmt.Errorf("%s: %s", name, message)
}

// decoder fills a Config from YAML nodes. The library's own decoding names
// neither the nearest key nor the setting, and turns `01` into 1.
type decoder struct {
	file  string
	errs  []error
	nodes int
}

// place is the setting being read, with the struct tag that constrains it.
type place struct {
	path string
	tag  reflect.StructTag
}

func (p place) child(key string, tag reflect.StructTag) place {
	return place{strings.TrimPrefix(p.path+"."+key, "."), tag}
}

func (p place) String() string {
	if p.path == "" {
		return "the configuration"
	}
	return p.path
}

// shorthand is a struct that may also be written as one scalar.
type shorthand interface{ setScalar(text string) }

func (d *decoder) fail(node *yaml.Node, message string) {
	d.errs = append(d.errs, fmt.Errorf("%s:%d:%d: %s", d.file, node.Line, node.Column, message))
}

// spend counts one node, and reports whether decoding may go on.
func (d *decoder) spend(node *yaml.Node) bool {
	d.nodes++
	if d.nodes == maxNodes {
		d.fail(node, "the aliases expand to too much")
	}
	return d.nodes < maxNodes
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func (d *decoder) decode(node *yaml.Node, into reflect.Value, at place) {
	node = resolve(node)
	if !d.spend(node) || node.Tag == "!!null" {
		return
	}
	switch into.Kind() {
	case reflect.Struct:
		d.decodeStruct(node, into, at)
	case reflect.Map:
		into.Set(reflect.MakeMap(into.Type()))
		for _, entry := range d.entries(node, at, 0) {
			value := reflect.New(into.Type().Elem()).Elem()
			d.decode(entry.value, value, at.child(entry.key.Value, at.tag))
			into.SetMapIndex(reflect.ValueOf(entry.key.Value), value)
		}
	case reflect.Slice:
		d.decodeList(node, into, at)
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		d.decode(node, into.Elem(), at)
	default:
		d.decodeScalar(node, into, at)
	}
}

func (d *decoder) decodeList(node *yaml.Node, into reflect.Value, at place) {
	items := node.Content
	if node.Kind == yaml.ScalarNode && takesScalars(into.Type().Elem()) {
		items = []*yaml.Node{node} // one value may stand for a list of one
	} else if node.Kind != yaml.SequenceNode {
		d.fail(node, fmt.Sprintf("%s must be a list", at))
		return
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		if resolve(item).Tag == "!!null" {
			d.fail(item, fmt.Sprintf("%s has an empty entry", at))
		}
		d.decode(item, into.Index(i), at)
	}
}

func takesScalars(of reflect.Type) bool {
	return of.Kind() != reflect.Struct || reflect.PointerTo(of).Implements(reflect.TypeFor[shorthand]())
}

func (d *decoder) decodeStruct(node *yaml.Node, into reflect.Value, at place) {
	if short, ok := into.Addr().Interface().(shorthand); ok && node.Kind == yaml.ScalarNode {
		short.setScalar(node.Value)
		return
	}
	keys := make([]string, into.NumField())
	for i := range keys {
		keys[i] = into.Type().Field(i).Tag.Get("yaml")
	}
	before := len(d.errs)
	for _, entry := range d.entries(node, at, 0) {
		key := entry.key.Value
		i := slices.Index(keys, key)
		if i < 0 || key == "-" {
			d.fail(entry.key, fmt.Sprintf("unknown key %q in %s; the nearest valid key is %q", key, at, suggest.Nearest(strings.ToLower(key), keys)))
			continue
		}
		d.decode(entry.value, into.Field(i), at.child(key, into.Type().Field(i).Tag))
	}
	for i, key := range keys {
		if len(d.errs) == before && into.Type().Field(i).Tag.Get("required") != "" && into.Field(i).IsZero() {
			d.fail(node, fmt.Sprintf("an entry of %s needs the key %q", at, key))
		}
	}
	if whole, ok := into.Addr().Interface().(interface{ validate() error }); ok && len(d.errs) == before {
		if err := whole.validate(); err != nil {
			d.fail(node, fmt.Sprintf("%s: %v", at, err))
		}
	}
}

type entry struct{ key, value *yaml.Node }

// entries lists a mapping's pairs, those of `<<` merges first so that its own win.
func (d *decoder) entries(node *yaml.Node, at place, depth int) []entry {
	const maxMergeDepth = 32
	if node.Kind != yaml.MappingNode || depth > maxMergeDepth {
		d.fail(node, fmt.Sprintf("%s must be a mapping of keys to values", at))
		return nil
	}
	var merged, own []entry
	seen := map[string]int{}
	for i := 0; i < len(node.Content) && d.spend(node); i += 2 {
		key, value := resolve(node.Content[i]), node.Content[i+1]
		if key.Tag == "!!merge" {
			sources := []*yaml.Node{value}
			if value.Kind == yaml.SequenceNode {
				sources = value.Content
			}
			for _, from := range slices.Backward(sources) {
				merged = append(merged, d.entries(resolve(from), at, depth+1)...)
			}
			continue
		}
		if line, repeated := seen[key.Value]; repeated {
			d.fail(key, fmt.Sprintf("the key %q is already set on line %d", key.Value, line))
		}
		seen[key.Value] = key.Line
		own = append(own, entry{key, value})
	}
	return append(merged, own...)
}

func (d *decoder) decodeScalar(node *yaml.Node, into reflect.Value, at place) {
	wanted := map[reflect.Kind]string{reflect.String: "a single value", reflect.Int: "a whole number", reflect.Bool: "true or false", reflect.Float64: "a number"}[into.Kind()]
	switch {
	case node.Kind != yaml.ScalarNode:
		d.fail(node, fmt.Sprintf("%s must be %s", at, wanted))
		return
	case into.Kind() == reflect.String:
		into.SetString(node.Value)
	case into.Kind() == reflect.Int && node.Tag != "!!int" || node.Decode(into.Addr().Interface()) != nil:
		d.fail(node, fmt.Sprintf("%s must be %s, not %q", at, wanted, node.Value))
		return
	}
	if fault := checkScalar(into, at.tag); fault != "" {
		d.fail(node, fmt.Sprintf("%s must be %s, not %q", at, fault, node.Value))
	}
}

// choices lists the values that a field may have, or returns nil if it may have any.
func choices(tag reflect.StructTag) []string {
	if tag.Get("check") == "dialect" {
		return dialect.List()
	}
	if words := tag.Get("enum"); words != "" {
		return strings.Split(words, ",")
	}
	return nil
}

// checkScalar returns what the value should have been, or "" if it is fine.
func checkScalar(value reflect.Value, tag reflect.StructTag) string {
	if words := choices(tag); words != nil {
		value.SetString(strings.ToLower(value.String()))
		if !slices.Contains(words, value.String()) {
			return "one of " + strings.Join(words, ", ")
		}
	}
	switch check := tag.Get("check"); {
	case check == "glob" && !doublestar.ValidatePattern(value.String()):
		return "a valid glob"
	case check == "encoding" && !textfile.IsEncoding(value.String()):
		return "the name of an encoding, such as gbk, big5, shift_jis or windows-1251"
	case check == "positive" && value.Int() < 1:
		return "at least 1"
	case check == "natural" && value.Int() < 0:
		return "at least 0"
	}
	return ""
}
