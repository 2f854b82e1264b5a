package tagging

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/textfile"
)

// jsonRows gives a row for each object of a catalog's export that has a field, or has it among its parameters.
// An object inside a table's is one of its columns, and takes the names of the table and the database from there.
func jsonRows(name string, content []byte, classifier string) iter.Seq2[tagRow, error] {
	return func(yield func(tagRow, error) bool) {
		text, err := textfile.Decode(content)
		w := &jsonWalk{classifier: fieldKey(classifier)}
		for decoder := json.NewDecoder(strings.NewReader(text)); err == nil; {
			var document json.RawMessage
			w.line = 1 + strings.Count(text[:decoder.InputOffset()], "\n")
			err = decoder.Decode(&document)
			w.value(document, nil)
		}
		switch {
		case !errors.Is(err, io.EOF):
			yield(tagRow{}, fmt.Errorf("%s is not valid JSON: %w", name, err))
		case w.rows == nil:
			yield(tagRow{}, fmt.Errorf("%s: no table or column has the field %q", name, classifier))
		}
		for _, row := range w.rows {
			if !yield(row, nil) {
				return
			}
		}
	}
}

type jsonWalk struct {
	classifier string
	line       int
	rows       []tagRow
}

// fields are an object's scalars, by fieldKey.
type fields map[string]string

func fieldKey(name string) string {
	return strings.NewReplacer("_", "", " ", "", "-", "").Replace(strings.ToLower(name))
}

func (f fields) get(names ...string) string {
	for _, name := range names {
		if text := f[fieldKey(name)]; text != "" {
			return text
		}
	}
	return ""
}

// value visits the objects in a value. table has the fields of the table that it lies in, or is nil.
func (w *jsonWalk) value(raw json.RawMessage, table fields) {
	var list []json.RawMessage
	var object map[string]json.RawMessage
	if json.Unmarshal(raw, &list) == nil {
		for _, item := range list {
			w.value(item, table)
		}
		return
	}
	if json.Unmarshal(raw, &object) != nil {
		return
	}
	own := scalarsOf(object)
	switch name := own.get("name"); {
	case table != nil && own.get(columnFields...)+name != "":
		own["column"], own["table"], own["database"] = own.get(append(slices.Clone(columnFields), "name")...), table["table"], table["database"]
	case own.get(tableFields...)+name != "" && own.get(columnFields...) == "" && hasColumns(object):
		own["table"], own["database"] = own.get(append(slices.Clone(tableFields), "name")...), own.get(databaseFields...)
		table = own
	}
	if _, classified := own[w.classifier]; classified && own.get(slices.Concat(nameFields, tableFields)...) != "" {
		w.rows = append(w.rows, tagRow{line: w.line, field: own.get})
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if !isProperties(key) {
			w.value(object[key], table)
		}
	}
}

func hasColumns(object map[string]json.RawMessage) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(object)), func(key string) bool {
		return slices.Contains([]string{"columns", "fields", "storagedescriptor"}, fieldKey(key))
	})
}

func isProperties(key string) bool {
	return slices.Contains([]string{"parameters", "properties", "meta"}, fieldKey(key))
}

// scalarsOf takes a list of texts for one text with commas, and an object's properties for its own.
func scalarsOf(object map[string]json.RawMessage) fields {
	own := fields{}
	for key, raw := range object {
		var text string
		var texts []string
		var properties map[string]json.RawMessage
		switch {
		case json.Unmarshal(raw, &text) == nil:
			own[fieldKey(key)] = strings.TrimSpace(text)
		case json.Unmarshal(raw, &texts) == nil:
			own[fieldKey(key)] = strings.Join(texts, ",")
		case isProperties(key) && json.Unmarshal(raw, &properties) == nil:
			for name, value := range scalarsOf(properties) {
				if _, taken := object[name]; !taken && name != "name" {
					own[name] = value
				}
			}
		case !bytes.ContainsAny(raw, "{["):
			own[fieldKey(key)] = string(raw)
		}
	}
	return own
}
