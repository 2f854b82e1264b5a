package rowflow

import (
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlgen"
)

func fieldNames(fields []Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

func fieldValues(fields []Field) []sqlgen.Value {
	values := make([]sqlgen.Value, len(fields))
	for i, field := range fields {
		values[i] = field.Value
	}
	return values
}

func withValues(fields []Field, values []sqlgen.Value) []Field {
	result := make([]Field, len(fields))
	for i, v := range values {
		result[i] = Field{Name: fields[i].Name, Value: v, Raw: v}
	}
	return result
}

// positions says where each name first is.
func positions(names []string) map[string]int {
	first := make(map[string]int, len(names))
	for i := len(names) - 1; i >= 0; i-- {
		first[names[i]] = i
	}
	return first
}
