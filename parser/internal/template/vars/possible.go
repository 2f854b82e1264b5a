package vars

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

// Argument returns the mark of an unknown value that a program gets from its command line or its environment.
func (e *Env) Argument(name string) string {
	mark := e.Unknown(name)
	e.arguments[mark] = true
	return mark
}

// MarksIn lists the marks in a text, each once.
func MarksIn(s string) (marks []string) {
	for {
		at := strings.Index(s, markPrefix)
		if at < 0 {
			return marks
		}
		end := max(MarkEnd(s, at), at+1)
		if !slices.Contains(marks, s[at:end]) {
			marks = append(marks, s[at:end])
		}
		s = s[end:]
	}
}

// Example returns the mark of a variable that may have a value, or any other. It names a table as a guess, and bounds nothing.
func (e *Env) Example(name, value string) string {
	return e.Mark(ast.TemplatePart{Variable: name, Text: value})
}

// Guess fills in the examples in a text.
func (e *Env) Guess(s string) string {
	for _, mark := range MarksIn(s) {
		if part, _ := e.Part(mark); part.Text != "" {
			s = strings.ReplaceAll(s, mark, part.Text)
		}
	}
	return s
}

// IsKnown reports whether each mark in a text is a run date.
func (e *Env) IsKnown(s string) bool {
	return !slices.ContainsFunc(MarksIn(s), func(mark string) bool {
		_, isDate := e.DateOf(mark)
		return !isDate
	})
}

// startsRange matches the names of the first day of a range.
var startsRange = dialect.NewPattern(`(?i)since|start|begin|from|first|oldest|min_?d|cutoff|watermark|last_?(?:run|load|succ)`)

// Either gives one value that stands for both an unknown value and its fallback,
// or reports false if they must be followed apart. name is the variable that gets it.
func (e *Env) Either(name, unknown, fallback string) (string, bool) {
	origin, _ := e.Part(unknown)
	part, isMark := e.Part(fallback)
	switch {
	case e.arguments[unknown] && e.HasCallers:
		return fallback, true // the callers' values are read by themselves
	case isMark && part.RunDate != nil:
		// "The argument, or else yesterday" is how a job is told the day that it runs for.
		d := part.RunDate
		isRunDate := d.From == "" && d.OffsetMonths == 0 && (d.OffsetDays == 0 || d.OffsetDays == -1)
		return fallback, e.arguments[unknown] && isRunDate && !startsRange.Matches(name+" "+origin.Variable)
	case isMark:
		return fallback, true
	case fallback == "":
		return unknown, true
	case HasMark(fallback) || strings.ContainsAny(fallback, " \t\n"):
		return fallback, false
	case name != "" && !IsName(origin.Variable):
		return e.Example(name, fallback), true
	}
	return e.Example(origin.Variable, fallback), true
}

// Conflict is a variable to which the user gives one value, and the file another.
type Conflict struct {
	Name, Given, Own string
	Span             source.Span
}

func isTemplate(s string) bool { return strings.Contains(s, "{") || strings.Contains(s, "$[") }

// Prefer gives the user's value of a variable, unless the file's own value is to be used. own is "" if it has none.
func (e *Env) Prefer(name, own string, span source.Span) (string, bool) {
	given, ok := e.Given(name)
	if !ok || own == "" || !e.IsKnown(own) || isTemplate(e.Describe(own)) || e.Describe(own) == e.Describe(given) {
		return given, ok
	}
	if key, _ := e.keyOf(name); slices.Contains(e.Forced, key) {
		return given, true
	}
	if !slices.ContainsFunc(e.Conflicts, func(c Conflict) bool { return c.Name == Bare(name) }) {
		e.Conflicts = append(e.Conflicts, Conflict{Name: Bare(name), Given: e.Describe(given), Own: e.Describe(own), Span: span})
	}
	return given, !e.OwnValuesWin
}

// MayBound reports whether a value is a number, or a short text with a run date in it.
func (e *Env) MayBound(s string) bool {
	const short = 200
	if len(s) > short {
		return false
	}
	return e.Number(s) != nil || slices.ContainsFunc(MarksIn(s), func(mark string) bool {
		_, isDate := e.DateOf(mark)
		return isDate
	})
}
