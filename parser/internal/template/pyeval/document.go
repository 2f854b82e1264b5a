package pyeval

import (
	"encoding/csv"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/bloodline-sql/bloodline/parser/internal/host/jsontext"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// This file reads the documents that programs keep their settings in.

// FromJSON reads a document, or returns nil if it is not one.
func FromJSON(document text.Text) *Value {
	root, fault := jsontext.Parse("the text", &document, 0, len(document.S))
	if fault != nil {
		return nil
	}
	return jsonValue(root)
}

func jsonValue(v jsontext.Value) *Value {
	switch scalar := v.Scalar(); {
	case v.IsArray():
		list := NewList()
		for _, item := range v.Items() {
			list.Items = append(list.Items, jsonValue(item))
		}
		return list
	case v.IsObject():
		dict := &Value{Kind: Dict}
		for key, member := range v.Members() {
			dict.Keys, dict.Items = append(dict.Keys, key), append(dict.Items, jsonValue(member))
		}
		return dict
	case v.Text().S != "" || scalar == "":
		return NewString(v.Text())
	case scalar == "null":
		return &Value{Kind: None}
	case scalar == "true" || scalar == "false":
		return NewBool(scalar == "true")
	}
	if n, err := strconv.Atoi(v.Scalar()); err == nil {
		return NewInt(n)
	}
	return NewString(text.At(v.Scalar(), v.Start())).WithTraits(Numeric)
}

// FromYAML is FromJSON for YAML.
func (e *Evaluator) FromYAML(document text.Text) *Value {
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(document.S), &root); err != nil || len(root.Content) == 0 {
		return nil
	}
	return e.yamlValue(root.Content[0], &document)
}

// yamlFlags are those of YAML 1.1, which PyYAML reads.
var yamlFlags = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

// yamlValue counts a step for each node, which bounds the aliases that repeat or hold each other.
func (e *Evaluator) yamlValue(n *yaml.Node, document *text.Text) *Value {
	e.Enter()
	defer e.Leave()
	switch n.Kind {
	case yaml.AliasNode:
		return e.yamlValue(n.Alias, document)
	case yaml.SequenceNode:
		list := NewList()
		for _, item := range n.Content {
			list.Items = append(list.Items, e.yamlValue(item, document))
		}
		return list
	case yaml.MappingNode:
		return e.yamlMapping(n, document)
	}
	flag, isFlag := yamlFlags[strings.ToLower(n.Value)]
	number, err := strconv.Atoi(n.Value)
	switch {
	case n.Tag == "!!null":
		return &Value{Kind: None}
	case isFlag && n.Style == 0:
		return NewBool(flag)
	case n.Tag == "!!int" && err == nil:
		return NewInt(number)
	case !strings.HasPrefix(n.Tag, "!!"): // the program's own, such as !env
		return &Value{Name: n.Value}
	}
	return NewString(text.At(n.Value, document.Whole()))
}

func (e *Evaluator) yamlMapping(n *yaml.Node, document *text.Text) *Value {
	var merged, own []*Value
	for pair := range slices.Chunk(n.Content, 2) {
		value := e.yamlValue(pair[1], document)
		switch {
		case pair[0].Tag != "!!merge":
			own = append(own, NewList(NewString(text.At(pair[0].Value, document.Whole())), value))
		case value.Is(List):
			merged = append(merged, reversed(value).Items...)
		default:
			merged = append(merged, value)
		}
	}
	dict := &Value{Kind: Dict}
	for _, more := range append(merged, e.dictOf(own, document.Whole())) {
		dict = e.Updated(dict, more)
	}
	return dict
}

// FromCSV gives the rows of a table with a heading as dictionaries, or nil if it is not one.
func FromCSV(document text.Text) *Value {
	records, err := csv.NewReader(strings.NewReader(document.S)).ReadAll()
	if err != nil || len(records) == 0 {
		return nil
	}
	rows := NewList()
	for _, record := range records[1:] {
		row := &Value{Kind: Dict, Keys: records[0]}
		for _, cell := range record {
			row.Items = append(row.Items, NewString(text.At(cell, document.Whole())))
		}
		rows.Items = append(rows.Items, row)
	}
	return rows
}

// DefaultSection lends its entries to the other sections of an INI file.
const DefaultSection = "DEFAULT"

// FromINI gives a dictionary of sections, or nil if the document is not one of those.
func FromINI(document text.Text) *Value {
	sections := &Value{Kind: Dict}
	var section *Value
	keyIndent := 0
	for line := range strings.Lines(document.S) {
		written := strings.TrimSpace(line)
		indent, sign := len(line)-len(strings.TrimLeft(line, " \t")), strings.IndexAny(written, "=:")
		switch {
		case written == "" || written[0] == '#' || written[0] == ';':
		case section != nil && len(section.Items) > 0 && indent > keyIndent:
			last := len(section.Items) - 1
			section.Items[last] = NewString(text.At(section.Items[last].Str()+"\n"+written, document.Whole()))
		case written[0] == '[' && strings.HasSuffix(written, "]"):
			section = &Value{Kind: Dict}
			sections.Keys, sections.Items = append(sections.Keys, written[1:len(written)-1]), append(sections.Items, section)
		case section == nil || sign < 0:
			return nil
		default:
			keyIndent = indent
			section.Keys = append(section.Keys, strings.ToLower(strings.TrimSpace(written[:sign])))
			section.Items = append(section.Items, NewString(text.At(strings.TrimSpace(written[sign+1:]), document.Whole())))
		}
	}
	defaults := sections.Get(DefaultSection)
	for i, own := range sections.Items {
		for j, item := range own.Items {
			if strings.Contains(item.Str(), "%(") || strings.Contains(item.Str(), "${") { // it takes in other entries
				own.Items[j] = &Value{Name: own.Keys[j]}
			}
		}
		if defaults != nil {
			sections.Items[i] = defaults.With(own)
		}
	}
	return sections
}
