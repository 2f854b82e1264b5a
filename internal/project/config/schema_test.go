package config

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"
)

var update = flag.Bool("update", false, "rewrite the JSON Schema")

const schemaPath = "../../../docs/bloodline.schema.json"

// schema is the part of JSON Schema that the configuration needs.
type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        []string           `json:"type,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Minimum     *int               `json:"minimum,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Others      json.RawMessage    `json:"additionalProperties,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	AnyOf       []*schema          `json:"anyOf,omitempty"`
}

var scalar = []string{"string", "number", "boolean"}

// schemaOf follows the same types and tags as the decoder does.
func schemaOf(t *testing.T, of reflect.Type, tag reflect.StructTag) *schema {
	switch of.Kind() {
	case reflect.Struct:
		s := &schema{Type: []string{"object", "null"}, Properties: map[string]*schema{}, Others: []byte("false")}
		if reflect.PointerTo(of).Implements(reflect.TypeFor[shorthand]()) {
			s.Type = append(s.Type, scalar...)
		}
		for field := range of.Fields() {
			if key := field.Tag.Get("yaml"); key != "-" {
				s.Properties[key] = schemaOf(t, field.Type, field.Tag)
				s.Properties[key].Description = field.Tag.Get("doc")
				if field.Tag.Get("doc") == "" {
					t.Errorf("%s.%s has no doc tag", of.Name(), field.Name)
				}
				if field.Tag.Get("required") != "" {
					s.Required = append(s.Required, key)
				}
			}
		}
		return s
	case reflect.Map:
		values, _ := json.Marshal(schemaOf(t, of.Elem(), tag))
		return &schema{Type: []string{"object", "null"}, Others: values}
	case reflect.Slice:
		list := &schema{Type: []string{"array", "null"}, Items: schemaOf(t, of.Elem(), tag)}
		if !takesScalars(of.Elem()) {
			return list
		}
		return &schema{AnyOf: []*schema{list, list.Items}}
	case reflect.Pointer:
		return schemaOf(t, of.Elem(), tag)
	case reflect.Int:
		return &schema{Type: []string{"integer"}, Minimum: map[string]*int{"positive": new(1), "natural": new(0)}[tag.Get("check")]}
	case reflect.Bool:
		return &schema{Type: []string{"boolean"}}
	}
	if words := choices(tag); words != nil {
		return &schema{Enum: words}
	}
	return &schema{Type: scalar}
}

func TestTheSchemaIsUpToDate(t *testing.T) {
	s := schemaOf(t, reflect.TypeFor[Config](), "")
	s.Dialect, s.Description = "http://json-schema.org/draft-07/schema#", "The configuration of a Bloodline project."
	got, err := json.MarshalIndent(s, "", "  ")
	got = append(got, '\n')
	if err == nil && *update {
		err = os.WriteFile(schemaPath, got, 0o666)
	}
	if want, _ := os.ReadFile(schemaPath); err != nil || !bytes.Equal(got, want) {
		t.Errorf("run go test ./internal/config -update (%v)", err)
	}
}

func TestTheSchemaAgreesWithTheDecoder(t *testing.T) {
	compiled, err := jsonschema.NewCompiler().Compile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	shop, err := os.ReadFile("../../../fixtures/shop/bloodline.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for text, valid := range map[string]bool{
		string(shop):                        true,
		"exclude: old/**":                   true,
		"vars: {n: 1, d: {run_date: yyyy}}": true,
		"tags:":                             true,
		"dialect: oracle":                   false,
		"dailect: hive":                     false,
		"ttl: {retention: {a.b: 0}}":        false,
		"masks: [{tag: pii}]":               false,
		"gate: {rules: {cycle: loud}}":      false,
		"overrides: {files: a}":             false,
	} {
		var document map[string]any
		if err := yaml.Unmarshal([]byte(text), &document); err != nil {
			t.Fatal(err)
		}
		_, ours := Parse("bloodline.yaml", text)
		if theirs := compiled.Validate(document); (ours == nil) != valid || (theirs == nil) != valid {
			t.Errorf("%.40s: the decoder says %v, and the schema %v", text, ours, theirs)
		}
	}
}
