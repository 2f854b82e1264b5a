package report

import (
	"encoding/json"
	"io"
)

// JSON writes a value as indented JSON. Callers keep their lists non-nil.
func JSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// List returns a list that JSON writes as [] and never as null.
func List[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
