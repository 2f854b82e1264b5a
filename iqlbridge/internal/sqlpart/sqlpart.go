// Package sqlpart handles the SQL that stands inside .iql and .bx files: it has
// the one SQL parser read it in place, and builds the trees that both lower to.
package sqlpart

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser"
)

// Dialect is the dialect in which embedded SQL is parsed and bound.
var Dialect = dialect.OfPathways.Name

// Part is one statement. Text is what the parser sees at the start of Span, and is no longer than it.
type Part struct {
	Span source.Span
	Text string
}

// Parse returns a statement for each part, with spans into file. The parts are in
// the order of the file and do not touch. There is a nil for each that has an error.
func Parse(file *source.File, parts []Part, vars map[string]parser.Variable) ([]ast.Statement, []source.Diagnostic) {
	masked := bytes.Repeat([]byte{' '}, len(file.Text)+1)
	for _, part := range parts {
		copy(masked[part.Span.Start:], part.Text)
		// A line break ends any comment that would swallow the semicolon.
		if end := part.Span.Start + int32(len(part.Text)); end < part.Span.End {
			masked[end] = '\n'
		}
		masked[part.Span.End] = ';'
	}
	script := ast.Open(ast.Handle(*parser.Parse("embedded.sql", masked, parser.Options{Dialect: parser.Dialect(Dialect), Vars: vars})))
	var diagnostics []source.Diagnostic
	for _, d := range script.Diagnostics {
		diagnostics = append(diagnostics, file.Locate(d))
	}
	var parsed []ast.Statement
	for _, unit := range script.Units {
		parsed = append(parsed, unit.Statements...)
	}
	if bytes.ContainsAny(masked, hiddenQuote+hiddenBacktick+hiddenBackticks) {
		restoreQuotes(reflect.ValueOf(parsed))
	}
	statements := make([]ast.Statement, len(parts))
	for i, part := range parts {
		count := 0
		for count < len(parsed) && parsed[count].Range().Start <= part.Span.End {
			count++
		}
		if count != 1 {
			diagnostics = append(diagnostics, file.Locate(source.Diagnostic{
				Span: part.Span, Severity: source.Error, Code: source.CodeSyntax, Message: "expected exactly one SQL statement here",
			}))
		} else if !isFailed(parsed[0]) {
			statements[i] = parsed[0]
		}
		parsed = parsed[count:]
	}
	return statements, diagnostics
}

// Inspect calls visit for root and the nodes below it, and goes into those for which it returns true.
func Inspect(root ast.Node, visit func(ast.Node) bool) { inspect(reflect.ValueOf(root), visit) }

func inspect(v reflect.Value, visit func(ast.Node) bool) {
	switch v.Kind() {
	case reflect.Interface:
		inspect(v.Elem(), visit)
	case reflect.Pointer:
		if node, isNode := v.Interface().(ast.Node); !v.IsNil() && (!isNode || visit(node)) {
			inspect(v.Elem(), visit)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			inspect(v.Field(i), visit)
		}
	case reflect.Slice:
		for i := range v.Len() {
			inspect(v.Index(i), visit)
		}
	}
}

// Find lists the nodes of one type at or below root.
func Find[T ast.Node](root ast.Node) []T {
	var found []T
	Inspect(root, func(node ast.Node) bool {
		if match, ok := node.(T); ok {
			found = append(found, match)
		}
		return true
	})
	return found
}

// Tables lists the references to stored tables at or below root, leaving out those to CTEs.
func Tables(root ast.Node) []*ast.Table {
	var tables []*ast.Table
	ctes := map[string]int{}
	var visit func(ast.Node) bool
	visit = func(node ast.Node) bool {
		if table, ok := node.(*ast.Table); ok && (table.Name.Database != "" || ctes[table.Name.Name] == 0) {
			tables = append(tables, table)
		}
		query, ok := node.(*ast.Query)
		if !ok || query.With == nil {
			return true
		}
		for _, cte := range query.With.CTEs {
			if !query.With.Recursive {
				Inspect(cte.Query, visit)
			}
			ctes[cte.Name.Name]++
			if query.With.Recursive {
				Inspect(cte.Query, visit)
			}
		}
		Inspect(&ast.Query{Body: query.Body, Ordering: query.Ordering}, visit)
		for _, cte := range query.With.CTEs {
			ctes[cte.Name.Name]--
		}
		return false
	}
	Inspect(root, visit)
	return tables
}

// Edit replaces a span of a text.
type Edit struct {
	source.Span
	Text string
}

// Retarget is the edit that makes a reference read another table, under the name that the query knows.
func Retarget(table *ast.Table, sqlName string) Edit {
	if alias := Quote(table.Name.Name); table.Alias.Name.Name == "" && alias != sqlName {
		sqlName += " AS " + alias
	}
	return Edit{Span: table.Name.Span, Text: sqlName}
}

// DropDatabases is the edits that make table.column of db.table.column, since a
// retargeted table goes by its bare name.
func DropDatabases(root ast.Node) []Edit {
	read := map[[2]string]bool{}
	for _, table := range Tables(root) {
		read[[2]string{table.Name.Database, table.Name.Name}] = true
	}
	var edits []Edit
	for _, ref := range Find[*ast.ColumnRef](root) {
		if len(ref.Parts) == 3 && read[[2]string{ref.Parts[0].Name, ref.Parts[1].Name}] {
			edits = append(edits, Edit{Span: source.Span{Start: ref.Start, End: ref.Parts[1].Start}})
		}
	}
	return edits
}

// Quote writes an identifier for SQLite or PostgreSQL.
func Quote(name string) string { return dialect.Standard.Name(name) }

// Apply returns text, which starts at offset start, with the edits that lie
// inside it made. Of edits that overlap, the first and widest wins.
func Apply(text string, start int32, edits []Edit) string {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End)) })
	var out strings.Builder
	done := start
	for _, edit := range edits {
		if edit.Start >= done && int(edit.End-start) <= len(text) {
			out.WriteString(text[done-start:edit.Start-start] + edit.Text)
			done = edit.End
		}
	}
	return out.String() + text[done-start:]
}

func isFailed(statement ast.Statement) bool {
	_, failed := statement.(*ast.Failed)
	return failed
}
