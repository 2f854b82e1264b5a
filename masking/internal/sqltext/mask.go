package sqltext

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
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

// MethodAt gives the method that holds at one of the value's parts, which is the strictest of the masks there.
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

const (
	// slot holds the operand's place while a mask is written.
	slot = "\x00operand\x00"
	// missing takes the place of a template that the dialect does not have.
	missing = "\x00missing\x00"
)

// Mask writes the expression that hides a value's protected parts. It is NULL where the value is.
// It fails if the dialect has no template for one of the masks.
func (d Dialect) Mask(v Value) (Text, error) {
	hidden := d.hide(slot, v.Type, v.Parts, v.Keys, 0)
	if strings.Contains(hidden, missing) {
		return Text{}, fmt.Errorf("the mask of %s cannot be written in %s", v.Operand.SQL, d.Title)
	}
	around := strings.Split(hidden, slot)
	parts := make([]Text, 0, 2*len(around))
	for _, sql := range around {
		parts = append(parts, Plain(sql), v.Operand)
	}
	return Join("", parts[:len(parts)-1]...).guarded(false), nil
}

func fill(template dialect.Template, v string) string {
	if template == "" {
		return missing
	}
	return strings.ReplaceAll(string(template), "$1", v)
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
	case d.setsInDocuments(of):
		return d.setInJSON(v, of, parts)
	case policy.Textual(of) && d.Masks.Documents == dialect.EditDocuments:
		return d.replaceInJSON(v, parts)
	case (policy.Textual(of) || of == nil) && d.Masks.Documents == dialect.RebuildDocuments:
		return d.rebuildJSON(v, parts, keys)
	}
	return nullOf(v)
}

// nullOf is a NULL of v's type. It also keeps a query that aggregates v an aggregate query.
func nullOf(v string) string { return "CASE WHEN 1 = 0 THEN " + v + " END" }

func unlessNull(v, masked string) string {
	return "CASE WHEN " + v + " IS NOT NULL THEN " + masked + " END"
}

// scalar masks a simple value.
func (d Dialect) scalar(v string, of *ast.Type, mask policy.Mask) string {
	text := d.asText(v, of)
	switch mask.Method {
	case policy.Redact:
		return fill(d.Masks.Redact, text)
	case policy.ShowFirst4:
		return fill(d.Masks.ShowFirst4, text)
	case policy.ShowLast4:
		return fill(d.Masks.ShowLast4, text)
	case policy.Hash:
		if of != nil && (strings.HasSuffix(of.Name, "binary") || strings.HasSuffix(of.Name, "blob") || of.Name == "bytea") {
			return fill(cmp.Or(d.Masks.HashBytes, d.Masks.Hash), v)
		}
		return fill(d.Masks.Hash, text)
	case policy.Year:
		return d.year(v, of)
	case policy.Custom:
		return unlessNull(v, mask.Fill(v, of))
	}
	return nullOf(v)
}

func (d Dialect) asText(v string, of *ast.Type) string {
	switch {
	case of.Is("char"):
		return fill(d.Masks.CharAsText, v)
	case policy.Textual(of) && (!of.Is("json") || !d.Grammar.Standard):
		return v
	}
	return fill(d.Masks.AsText, v)
}

// year gives the first day of a date's year. Text that does not start with a date becomes NULL.
func (d Dialect) year(v string, of *ast.Type) string {
	switch {
	case of == nil || policy.Textual(of):
		return fill(d.Masks.YearOfText, d.asText(v, of))
	case of.Is("year"):
		return unlessNull(v, v)
	case of.Is("date"):
		return fill(d.Masks.YearOfDate, v)
	case of.Is("timestamp_ntz"):
		return fill(d.Masks.YearOfLocalTimestamp, v)
	case strings.HasPrefix(of.Name, "timestamp") || of.Name == "datetime":
		return fill(d.Masks.YearOfTimestamp, v)
	}
	return nullOf(v)
}
