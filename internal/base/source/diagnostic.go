package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Severity says how much a diagnostic matters.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// The codes that more than one stage reports. The first four fail a statement.
const (
	CodeSyntax           = "syntax"
	CodeUnsupported      = "unsupported"
	CodeInternal         = "internal"
	CodeLimit            = "limit"
	CodeUnknownTable     = "unknown-table"
	CodeUnknownColumn    = "unknown-column"
	CodeAmbiguousColumn  = "ambiguous-column"
	CodeColumnCount      = "column-count"
	CodeUnboundVariable  = "unbound-variable"
	CodeDynamicSQL       = "dynamic-sql"
	CodeUnreadable       = "unreadable"
	CodeUnknownReference = "unknown-reference"
	CodeUnknownMacro     = "unknown-macro"
	CodeNotRead          = "not-read"
)

// HelpInternal is the help for CodeInternal.
const HelpInternal = "this is a fault in Bloodline; please report it with the statement"

// Diagnostic is one remark about a place in a file.
type Diagnostic struct {
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Column   int      `json:"column"`
	Severity Severity `json:"severity"`
	Code     string   `json:"code"`
	Message  string   `json:"message"`
	// Help says what to do about it.
	Help string `json:"help,omitempty"`
	// Span is the place, in bytes.
	Span Span `json:"-"`
	// Excerpt is the source line, shortened if it is long, and Caret is the
	// byte offset of the place within it.
	Excerpt string `json:"-"`
	Caret   int    `json:"-"`
}

// Fails reports whether the diagnostic means that its statement was not analysed.
func (d Diagnostic) Fails() bool {
	switch d.Code {
	case CodeSyntax, CodeUnsupported, CodeInternal, CodeLimit:
		return true
	}
	return false
}

// String formats the diagnostic on one line, as compilers do.
func (d Diagnostic) String() string {
	return fmt.Sprintf("%s: %s: %s [%s]", d.Place(), d.Severity, d.Message, d.Code)
}

// Place gives file:line:column.
func (d Diagnostic) Place() string { return fmt.Sprintf("%s:%d:%d", d.File, d.Line, d.Column) }

// excerptReach is how many bytes of a long line are kept on each side of the caret.
const excerptReach = 100

// Locate fills in the file, line, column and excerpt from the diagnostic's Span.
func (f *File) Locate(d Diagnostic) Diagnostic {
	offset := f.clamp(d.Span.Start)
	d.File = f.Name
	d.Line, d.Column = f.Position(offset)
	start := int(f.lineStarts[d.Line-1])
	text := f.Shown()[start : start+len(f.LineText(d.Line))]
	caret := min(int(offset)-start, len(text))
	from, to := max(0, caret-excerptReach), min(len(text), caret+excerptReach)
	for from > 0 && !utf8.RuneStart(text[from]) {
		from--
	}
	for to < len(text) && !utf8.RuneStart(text[to]) {
		to++
	}
	d.Excerpt, d.Caret = text[from:to], caret-from
	if f.Origin != nil {
		d.Help = strings.Trim(f.Origin(d)+"; "+d.Help, "; ")
	}
	d.Message, d.Help = f.Hide(d.Message), f.Hide(d.Help)
	return d
}

// Sort orders diagnostics by place, drops repeats and never returns nil.
func Sort(list []Diagnostic) []Diagnostic {
	if list == nil {
		return []Diagnostic{}
	}
	slices.SortStableFunc(list, compare)
	return slices.CompactFunc(list, func(a, b Diagnostic) bool { return compare(a, b) == 0 })
}

func compare(a, b Diagnostic) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column),
		cmp.Compare(a.Code, b.Code), cmp.Compare(a.Message, b.Message))
}

// HasError reports whether any diagnostic is an error.
func HasError(list []Diagnostic) bool {
	return slices.ContainsFunc(list, func(d Diagnostic) bool { return d.Severity == Error })
}

// HelpOtherDialect starts the help of a syntax error in a file that another dialect reads whole.
const HelpOtherDialect = "this file reads as "

// TooManyWays is the message for dynamic SQL of which only some forms are analysed.
const TooManyWays = "conditions put this SQL together in too many ways; only some of them are analysed"
