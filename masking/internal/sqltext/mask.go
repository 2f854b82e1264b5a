package sqltext

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
)

// Part is a mask for a value, or for a key within it.
type Part struct {
	Path keypath.Path
	Mask policy.Mask
}

// Value is something to mask.
type Value struct {
	// Operand must be safe to repeat, and to follow with a dot.
	Operand Text
	// Type is nil if it is not known.
	Type  *ast.Type
	Parts []Part
	// Keys are those that the statement reads from it.
	Keys []keypath.Path
}

// MethodAt gives the method that holds at one of the value's parts, once all the masks there have met.
func (v Value) MethodAt(path keypath.Path) policy.Method {
	var mask policy.Mask
	for _, part := range v.Parts {
		if part.Path == path {
			mask = mask.Stricter(part.Mask)
		} else if part.Path == "" || path == "" {
			return policy.Nullify
		}
	}
	if path == "" && v.Type.Complex() {
		return policy.Nullify
	}
	return mask.Method
}

// slot holds the operand's place while a mask is written.
const slot = "\x00operand\x00"

// Mask writes the expression that hides a value's protected parts. It is NULL where the value is.
func (d Dialect) Mask(v Value) Text {
	around := strings.Split(d.hide(slot, v.Type, v.Parts, v.Keys, 0), slot)
	parts := make([]Text, 0, 2*len(around))
	for _, sql := range around {
		parts = append(parts, Plain(sql), v.Operand)
	}
	return Join("", parts[:len(parts)-1]...).guarded(false)
}

// hide masks v. depth counts the lambdas around it.
func (d Dialect) hide(v string, of *ast.Type, parts []Part, keys []keypath.Path, depth int) string {
	whole := slices.ContainsFunc(parts, func(p Part) bool { return p.Path == "" })
	inside := slices.ContainsFunc(parts, func(p Part) bool { return p.Path != "" })
	switch {
	case len(parts) == 0:
		return v
	case whole && (inside || of.Complex()):
		return nullOf(v)
	case whole:
		var mask policy.Mask
		for _, p := range parts {
			mask = mask.Stricter(p.Mask)
		}
		return d.scalar(v, of, mask)
	case of.Complex():
		return d.complex(v, of, parts, keys, depth)
	case policy.Textual(of) && d.is(ast.MySQL):
		return d.replaceInJSON(v, parts)
	case policy.Textual(of) || of == nil && !d.is(ast.MySQL):
		return d.rebuildJSON(v, parts, keys)
	}
	return nullOf(v)
}

// nullOf is a NULL of v's type. It also keeps a query that aggregates v an aggregate query.
func nullOf(v string) string { return "CASE WHEN 1 = 0 THEN " + v + " END" }

func unlessNull(v, masked string) string {
	return "CASE WHEN " + v + " IS NOT NULL THEN " + masked + " END"
}

// scalar masks a simple value. It uses none of the engines' mask functions, which leave letters of some scripts readable.
func (d Dialect) scalar(v string, of *ast.Type, mask policy.Mask) string {
	text, length := d.asText(v, of), "length("
	if d.is(ast.MySQL) {
		length = "char_length("
	}
	length += text + ")"
	crosses := "repeat('x', " + length + ")"
	partly := func(first, second string) string {
		return "CASE WHEN " + length + " > 4 THEN concat(" + first + ", " + second + ") ELSE " + crosses + " END"
	}
	switch hidden := "repeat('x', " + length + " - 4)"; mask.Method {
	case policy.Redact:
		return crosses
	case policy.ShowFirst4:
		return partly("substr("+text+", 1, 4)", hidden)
	case policy.ShowLast4:
		return partly(hidden, "substr("+text+", -4)")
	case policy.Hash:
		if of != nil && (strings.HasSuffix(of.Name, "binary") || strings.HasSuffix(of.Name, "blob")) {
			text = v
		}
		return "sha2(" + text + ", 256)"
	case policy.Year:
		return d.year(v, of)
	case policy.Custom:
		return unlessNull(v, mask.Fill(v))
	}
	return nullOf(v)
}

func (d Dialect) asText(v string, of *ast.Type) string {
	switch {
	case of.Is("char") && !d.is(ast.MySQL): // its padding would count towards the four characters
		return "rtrim(" + v + ")"
	case policy.Textual(of):
		return v
	case d.is(ast.MySQL):
		return "CAST(" + v + " AS CHAR)"
	}
	return "CAST(" + v + " AS STRING)"
}

// year gives the first day of a date's year. Text that does not start with a date becomes NULL.
func (d Dialect) year(v string, of *ast.Type) string {
	timed := of != nil && (strings.HasPrefix(of.Name, "timestamp") || of.Name == "datetime")
	switch {
	case of.Is("year"):
		return unlessNull(v, v)
	case of.Is("date") && d.is(ast.MySQL):
		return "makedate(year(" + v + "), 1)"
	case timed && d.is(ast.MySQL):
		return "CAST(makedate(year(" + v + "), 1) AS DATETIME)"
	case of.Is("date"):
		return "CAST(trunc(" + v + ", 'YEAR') AS DATE)"
	case of.Is("timestamp_ntz"):
		return "CAST(trunc(" + v + ", 'YEAR') AS TIMESTAMP_NTZ)"
	case timed:
		return "CAST(trunc(" + v + ", 'YEAR') AS TIMESTAMP)"
	case of == nil || policy.Textual(of):
		text := d.asText(v, of)
		return "CASE WHEN " + text + " RLIKE '^[0-9]{4}-[01][0-9]-[0-3][0-9]' THEN concat(substr(" + text + ", 1, 4), '-01-01') END"
	}
	return nullOf(v)
}
