package vars

import "github.com/bloodline-sql/bloodline/internal/sql/ast"

// Estimate gives the mark of an unknown value the date that it would be, if the one that it is counted from were the run date.
// The value stays unknown.
func (e *Env) Estimate(mark string, date ast.RunDate) string {
	part, ok := e.Part(mark)
	isMoved := date != ast.RunDate{Pattern: date.Pattern, When: date.When}
	if !ok || !isMoved {
		return mark
	}
	part.Estimate = &date
	estimated := e.Mark(part)
	if e.arguments[mark] {
		e.arguments[estimated] = true
	}
	return estimated
}

// EstimateOf gives the estimate of a value that is one unknown mark. One that has none is taken for the run date itself.
func (e *Env) EstimateOf(s string) (date ast.RunDate, isUnknown bool) {
	part, ok := e.Part(s)
	if part.Estimate != nil {
		date = *part.Estimate
	}
	return date, ok && part.RunDate == nil
}

// HasEstimate reports whether a value is one unknown mark with an estimate.
func (e *Env) HasEstimate(s string) bool {
	part, _ := e.Part(s)
	return part.Estimate != nil
}
