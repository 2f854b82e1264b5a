package binder

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// schemaOf reads from_json's schema argument, written as a type or as a list of
// columns. It returns nil if the argument is anything else.
func schemaOf(arg rel.Expr) *ast.Type {
	literal, ok := arg.(*rel.Literal)
	if !ok || literal.Kind != ast.String {
		return nil
	}
	return parseSchema(literal.Value)
}

func parseSchema(text string) *ast.Type {
	for _, schema := range []string{text, "struct<" + text + ">"} {
		r := &schemaReader{rest: schema}
		if t := r.readType(0); t.Complex() && !r.failed && strings.TrimSpace(r.rest) == "" {
			return t
		}
	}
	return nil
}

var fieldComment = regexp.MustCompile(`^(?i)\s*comment\s*(?:'(?:[^'\\]|\\.|'')*'|"(?:[^"\\]|\\.)*")`)

// schemaReader differs from the SQL parser in keeping the letter case of field
// names, which here are JSON keys.
type schemaReader struct {
	rest   string
	failed bool
}

func (r *schemaReader) accept(token string) bool {
	rest, ok := strings.CutPrefix(strings.TrimSpace(r.rest), token)
	if ok {
		r.rest = rest
	}
	return ok
}

func (r *schemaReader) word() string {
	if r.accept("`") {
		name, rest, closed := strings.Cut(r.rest, "`")
		r.rest, r.failed = rest, r.failed || !closed
		return name
	}
	start := strings.TrimSpace(r.rest)
	r.rest = strings.TrimLeftFunc(start, func(c rune) bool { return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) })
	r.failed = r.failed || len(r.rest) == len(start)
	return start[:len(start)-len(r.rest)]
}

func (r *schemaReader) readType(depth int) *ast.Type {
	const maxDepth = 100
	t := &ast.Type{Name: fold(r.word())}
	r.failed = r.failed || depth > maxDepth
	if r.failed {
		return nil
	}
	if r.accept("(") {
		t.Params, r.rest, _ = strings.Cut(r.rest, ")")
	}
	if !t.Complex() {
		return t
	}
	r.failed = !r.accept("<")
	for more := true; more && !r.failed; more = r.accept(",") {
		if t.Name != "struct" {
			t.Key, t.Element = t.Element, r.readType(depth+1)
			continue
		}
		key := r.word()
		r.accept(":")
		t.Fields = append(t.Fields, ast.TypeField{Name: fold(key), Key: key, Type: r.readType(depth + 1)})
		_ = r.accept("NOT NULL") || r.accept("not null")
		r.rest = fieldComment.ReplaceAllString(r.rest, "")
	}
	r.failed = r.failed || !r.accept(">")
	return t
}
