package hdm

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/iql"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlpart"
	"github.com/bloodline-sql/bloodline/parser"
)

// SQLExtent is `sql "SELECT ..."`, in standard SQL: double quotes hold a name.
type SQLExtent struct {
	// Span lies inside the quotes. Text is unescaped, so it may be shorter.
	Span  source.Span
	Text  string
	Query *ast.Query
	// statement is the part of Text that an engine runs.
	statement source.Span
}

func newSQLExtent(literal iql.Token) *SQLExtent {
	return &SQLExtent{Span: source.Span{Start: literal.Start + 1, End: literal.End - 1}, Text: literal.Text}
}

// readSQL parses every SQL extent where it stands in the file.
func (l *loader) readSQL(vars map[string]parser.Variable) {
	var extents []*SQLExtent
	for _, c := range l.Constructs {
		if c.SQL != nil {
			c.SQL.Text = padded(c.SQL.Text, l.File.Text[c.SQL.Span.Start-1:c.SQL.Span.End])
			extents = append(extents, c.SQL)
		}
	}
	for _, d := range parseExtents(l.File, extents, vars) {
		if d.Severity == source.Error {
			l.diagnostics = append(l.diagnostics, d)
		} else {
			l.Warnings = append(l.Warnings, d)
		}
	}
}

func parseExtents(file *source.File, extents []*SQLExtent, vars map[string]parser.Variable) []source.Diagnostic {
	if len(extents) == 0 {
		return nil
	}
	parts := make([]sqlpart.Part, len(extents))
	for i, extent := range extents {
		// The place of the closing quote is room to end a comment.
		parts[i] = sqlpart.Part{Span: source.Span{Start: extent.Span.Start, End: extent.Span.End + 1}, Text: forParser(extent.Text)}
	}
	statements, diagnostics := sqlpart.Parse(file, parts, vars)
	for i, statement := range statements {
		if query, ok := statement.(*ast.QueryStatement); ok {
			extents[i].Query, extents[i].statement = query.Query, query.Span
		} else if statement != nil || !source.HasError(diagnostics) {
			diagnostics = append(diagnostics, iql.Errorf(file, parts[i].Span, source.CodeSyntax, "expected a SELECT").Diagnostic)
		}
	}
	return diagnostics
}

var variable = regexp.MustCompile(`\$\{(?:hivevar:|hiveconf:)?([^}]*)\}`)

// withValues returns the extent as it reads once its variables have their values.
func (e *SQLExtent) withValues(vars map[string]string) (*SQLExtent, error) {
	var err error
	text := variable.ReplaceAllStringFunc(e.Text, func(written string) string {
		name := variable.FindStringSubmatch(written)[1]
		value, known := vars[name]
		if !known && err == nil {
			err = fmt.Errorf("%s has no value; give --var %s=VALUE", written, name)
		}
		return value
	})
	if err != nil || text == e.Text {
		return e, err
	}
	filled := &SQLExtent{Span: source.Span{End: int32(len(text))}, Text: text}
	for _, d := range parseExtents(source.NewFile("", text+" "), []*SQLExtent{filled}, nil) {
		if d.Severity == source.Error {
			return nil, fmt.Errorf("with the values of its variables, the SELECT is not valid: %s", d.Message)
		}
	}
	return filled, nil
}

// padded widens the spaces of text by the bytes that escapes took up, so that its words
// stand where the file has them. written is the literal from its opening quote on.
func padded(text, written string) string {
	var out []byte
	var closer string
	at := 1
	for i := range len(text) {
		for closer == "" && text[i] <= ' ' && len(out) < at-1 {
			out = append(out, ' ')
		}
		out, closer = append(out, text[i]), closerAfter(closer, text[i:])
		at += iql.WrittenLength(written[at:], written[0])
	}
	return string(out)
}

var quotedName = regexp.MustCompile(`^"(?:[^"]|"")*"`)

// forParser spells standard SQL as the Spark parser reads it, without moving anything:
// names go in backticks, and a backslash does not escape a quote.
func forParser(text string) string {
	out := []byte(text)
	var closer string
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '"' && closer == "":
			if name := quotedName.FindString(text[i:]); name != "" {
				i += copy(out[i:], sqlpart.Backticked(name)) - 1
				continue
			}
			out[i] = '`'
		case closer == "'" && strings.HasPrefix(text[i:], `\'`):
			out[i] = '/'
		}
		closer = closerAfter(closer, text[i:])
	}
	return string(out)
}

// closerAfter follows SQL's quotes and comments past the first byte of rest.
// A closer is what ends the one that is open, or "".
func closerAfter(closer, rest string) string {
	switch {
	case closer != "" && strings.HasPrefix(rest, closer):
		return ""
	case closer != "":
		return closer
	case strings.ContainsAny(rest[:1], "'\"`"):
		return rest[:1]
	case strings.HasPrefix(rest, "--"):
		return "\n"
	case strings.HasPrefix(rest, "/*"):
		return "*/"
	}
	return ""
}
