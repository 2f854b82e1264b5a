package autoconfig

import (
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// passedDates finds the variables to which callers give nothing but days that lie a fixed distance from the run date, in
// one pattern. A file whose own caller is missing most likely gets the same. Of several distances, the oldest is the safe one.
func passedDates(samples []sample) map[string]ast.RunDate {
	dates, mixed := map[string]ast.RunDate{}, map[string]bool{}
	for _, s := range samples {
		for _, run := range s.runs {
			for key, parts := range ast.OpenInvocation(ast.InvocationHandle(run)).Values {
				name := key[strings.IndexByte(key, ':')+1:]
				if isUnknown(parts) {
					continue
				}
				date, ok := plainDate(parts)
				earlier, seen := dates[name]
				mixed[name] = mixed[name] || !ok || seen && earlier.Pattern != date.Pattern
				if ok && (!seen || date.OffsetDays < earlier.OffsetDays) {
					dates[name] = date
				}
			}
		}
	}
	maps.DeleteFunc(dates, func(name string, _ ast.RunDate) bool { return mixed[name] })
	return dates
}

// isUnknown reports whether a caller only hands on a variable that has no value.
func isUnknown(parts []ast.TemplatePart) bool {
	return len(parts) == 1 && parts[0].RunDate == nil && (parts[0].Variable != "" || strings.HasPrefix(parts[0].Text, "${"))
}

// plainDate takes a value that the configuration can express: a pattern, and a number of days.
func plainDate(parts []ast.TemplatePart) (ast.RunDate, bool) {
	if len(parts) != 1 || parts[0].RunDate == nil {
		return ast.RunDate{}, false
	}
	date := *parts[0].RunDate
	plain := ast.RunDate{Pattern: date.Pattern, OffsetDays: date.OffsetDays}
	return plain, date == plain && slices.Contains(examplePatterns, date.Pattern)
}
