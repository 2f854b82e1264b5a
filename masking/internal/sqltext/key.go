package sqltext

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
)

// below gives the parts that may lie under one step, with their paths relative to that step.
func below(parts []Part, step keypath.Path) (inner []Part) {
	for _, p := range parts {
		if rest, _, overlaps := keypath.Overlap(p.Path, step); overlaps {
			inner = append(inner, Part{rest, p.Mask})
		}
	}
	return inner
}

func keysBelow(keys []keypath.Path, step keypath.Path) (inner []keypath.Path) {
	for _, key := range keys {
		if rest, _, overlaps := keypath.Overlap(key, step); overlaps && rest != "" {
			inner = append(inner, rest)
		}
	}
	return inner
}

// Loss is what a mask on a key hides beside that key.
type Loss uint8

// The losses.
const (
	Nothing Loss = iota
	// UnreadKeys is the keys of a document or a map that the statement does not read by name.
	UnreadKeys
	// Elements is all of a collection or a document.
	Elements
)

// Loses says what else is hidden with the key at a path of a type.
func (d Dialect) Loses(of *ast.Type, path keypath.Path) Loss {
	for path != "" {
		step, rest := path.Cut()
		name, _ := step.Name()
		switch {
		case of.Complex() && d.Masks.Collections == dialect.HideCollections:
			return Elements
		case d.setsInDocuments(of) && NamedPrefix(path) == path:
			return Nothing
		case !of.Complex() && (d.Masks.Documents == dialect.HideDocuments || d.Masks.Documents == dialect.SetInDocuments):
			return Elements
		case of.Is("struct"):
			of, _ = of.Field(name)
		case of.Complex() && d.Masks.Collections == dialect.TransformCollections:
			of = of.Element
		case of.Is("map") && policy.Textual(of.Key):
			return UnreadKeys
		case of.Complex(), of.Is("variant"):
			return Elements
		case d.Masks.Documents == dialect.EditDocuments && policy.Textual(of) && NamedPrefix(path) == path:
			return Nothing
		default:
			return UnreadKeys
		}
		path = rest
	}
	return Nothing
}

// complex masks keys of a struct, an array or a map. In a dialect without lambdas an
// array is hidden whole, and a map keeps only the keys that the statement reads.
func (d Dialect) complex(v string, of *ast.Type, parts []Part, keys []keypath.Path, depth int) string {
	key, element := "masked_key"+strconv.Itoa(depth), "masked_element"+strconv.Itoa(depth)
	// An element keeps its type, since its neighbours may not be masked.
	hideElement := func(step keypath.Path) string {
		inner := below(parts, step)
		if of.Is("map") && !of.Element.Complex() && !policy.Textual(of.Element) {
			return nullOf(element)
		}
		return d.hide(element, of.Element, inner, keysBelow(keys, step), depth+1)
	}
	switch {
	case d.Masks.Collections == dialect.HideCollections:
		return nullOf(v)
	case of.Is("struct") && len(of.Fields) > 0 && d.Masks.Collections == dialect.RebuildStructs:
		fields := make([]string, len(of.Fields))
		for i, f := range of.Fields {
			step := keypath.Key(f.Name)
			fields[i] = d.hide(v+"."+d.Name(f.Name), f.Type, below(parts, step), keysBelow(keys, step), depth) + " AS " + d.Name(f.Name)
		}
		return unlessNull(v, "STRUCT("+strings.Join(fields, ", ")+")")
	case d.Masks.Collections == dialect.RebuildStructs:
		return nullOf(v)
	case of.Is("struct") && len(of.Fields) > 0:
		fields := make([]string, len(of.Fields))
		for i, f := range of.Fields {
			step := keypath.Key(f.Name)
			fields[i] = d.Literal(f.Name) + ", " + d.hide(v+"."+d.Name(f.Name), f.Type, below(parts, step), keysBelow(keys, step), depth)
		}
		return unlessNull(v, "named_struct("+strings.Join(fields, ", ")+")")
	case d.Masks.Collections == dialect.RebuildMaps && of.Is("map") && policy.Textual(of.Key):
		return d.rebuildMap(v, of, parts, keys)
	case d.Masks.Collections == dialect.RebuildMaps || of.Is("struct"):
		return nullOf(v)
	case of.Is("array"):
		return "transform(" + v + ", " + element + " -> " + hideElement(keypath.Any) + ")"
	}
	head, body := "transform_values("+v+", ("+key+", "+element+") -> ", "CASE"
	for _, step := range firstSteps(pathsOf(parts)) {
		name, named := step.Name()
		if !named || !policy.Textual(of.Key) {
			return head + hideElement(keypath.Any) + ")"
		}
		body += " WHEN " + key + " = " + d.Literal(name) + " THEN " + hideElement(step)
	}
	return head + body + " ELSE " + element + " END)"
}

func (d Dialect) rebuildMap(v string, of *ast.Type, parts []Part, keys []keypath.Path) string {
	var entries []string
	for _, step := range firstSteps(keys) {
		name, named := step.Name()
		if !named {
			continue
		}
		value, inner := v+"["+d.Literal(name)+"]", below(parts, step)
		if len(inner) > 0 && !of.Element.Complex() && !policy.Textual(of.Element) {
			value = nullOf(value) // it keeps the type of its neighbours
		} else {
			value = d.hide(value, of.Element, inner, keysBelow(keys, step), 0)
		}
		entries = append(entries, d.Literal(name), value)
	}
	if entries == nil {
		return nullOf(v)
	}
	return unlessNull(v, "map("+strings.Join(entries, ", ")+")")
}

func pathsOf(parts []Part) []keypath.Path {
	paths := make([]keypath.Path, len(parts))
	for i, p := range parts {
		paths[i] = p.Path
	}
	return paths
}

func firstSteps(paths []keypath.Path) (steps []keypath.Path) {
	for _, path := range paths {
		if step, _ := path.Cut(); step != "" {
			steps = append(steps, step)
		}
	}
	slices.Sort(steps)
	return slices.Compact(steps)
}

// NamedPrefix cuts a path before its first subscript. Engines differ on whether a
// JSON path steps into an array that it does not name, or out of one that it does.
func NamedPrefix(path keypath.Path) (prefix keypath.Path) {
	for path != "" {
		step, rest := path.Cut()
		if _, named := step.Name(); !named {
			break
		}
		prefix, path = prefix+step, rest
	}
	return prefix
}

// withinJSON widens each part to where its path is certain, and hides what is there whole.
func withinJSON(parts []Part) []Part {
	widened := slices.Clone(parts)
	for i, p := range widened {
		if prefix := NamedPrefix(p.Path); prefix != p.Path {
			widened[i] = Part{prefix, policy.Mask{Method: policy.Nullify}}
		}
	}
	return widened
}

var textType = &ast.Type{Name: "string"}

// replaceInJSON masks keys of a document in place. Text that is not a JSON object becomes NULL.
// So does a document that repeats a key on the way to a protected one, since only the first would be replaced,
// and one that may spell such a key with escapes, which MariaDB's paths do not match.
func (d Dialect) replaceInJSON(v string, parts []Part) string {
	parts = withinJSON(parts)
	paths := slices.Compact(slices.Sorted(slices.Values(pathsOf(parts))))
	if paths[0] == "" {
		return nullOf(v)
	}
	edits, repeats := v, []string{" WHEN " + v + " REGEXP " + d.Literal(escapedKey(paths)) + " THEN NULL"}
	for _, path := range paths {
		written := "$"
		for rest := path; rest != ""; {
			var step keypath.Path
			step, rest = rest.Cut()
			name, _ := step.Name()
			written += `."` + jsonEscapes.Replace(name) + `"`
			test := " WHEN json_contains_path(json_remove(" + v + ", " + d.Literal(written) + "), 'one', " + d.Literal(written) + ") THEN NULL"
			if !slices.Contains(repeats, test) {
				repeats = append(repeats, test)
			}
		}
		literal := d.Literal(written)
		value := "json_extract(" + v + ", " + literal + ")"
		masked := d.hide("json_unquote("+value+")", textType, below(parts, path), nil, 0)
		edits += ", " + literal + ", CASE WHEN json_type(" + value + ") NOT IN ('NULL', 'OBJECT', 'ARRAY') THEN " + masked + " END"
	}
	return "CASE WHEN NOT json_valid(" + v + ") THEN NULL" + strings.Join(repeats, "") + " WHEN json_type(" + v + ") = 'OBJECT' THEN json_replace(" + edits + ") END"
}

func (d Dialect) setsInDocuments(of *ast.Type) bool {
	return d.Masks.Documents == dialect.SetInDocuments && (of.Is("json") || of.Is("jsonb"))
}

// setInJSON masks keys of a document in place, with jsonb_set. The document becomes NULL
// if it has an array on the way to a protected key, since a lax path would step through that.
func (d Dialect) setInJSON(v string, of *ast.Type, parts []Part) string {
	parts = withinJSON(parts)
	paths := slices.Compact(slices.Sorted(slices.Values(pathsOf(parts))))
	if paths[0] == "" {
		return nullOf(v)
	}
	document := "CAST(" + v + " AS jsonb)"
	edited, tests := document, []string{"jsonb_typeof(" + document + ") = 'object'"}
	for _, path := range paths {
		var steps []string
		for rest := path; rest != ""; {
			if steps != nil {
				tests = append(tests, "jsonb_typeof(jsonb_extract_path("+document+", "+strings.Join(steps, ", ")+")) IS DISTINCT FROM 'array'")
			}
			var step keypath.Path
			step, rest = rest.Cut()
			name, _ := step.Name()
			steps = append(steps, d.Literal(name))
		}
		arguments := "(" + document + ", " + strings.Join(steps, ", ") + ")"
		masked := d.hide("jsonb_extract_path_text"+arguments, textType, below(parts, path), nil, 0)
		value := "CASE WHEN jsonb_typeof(jsonb_extract_path" + arguments + ") NOT IN ('object', 'array') THEN to_jsonb(" + masked + ") END"
		edited = "jsonb_set(" + edited + ", ARRAY[" + strings.Join(steps, ", ") + "], coalesce(" + value + ", 'null'), false)"
	}
	return "CASE WHEN " + strings.Join(tests, " AND ") + " THEN CAST(" + edited + " AS " + of.Name + ") END"
}

var plainPath = regexp.MustCompile(`^[\w.]*$`)

// escapedKey gives a pattern for a key with an escape that could stand for a character of some paths.
func escapedKey(paths []keypath.Path) string {
	const restOfKey = `([^"\\]|\\.)*"[[:space:]]*:`
	if slices.ContainsFunc(paths, func(path keypath.Path) bool { return !plainPath.MatchString(string(path)) }) {
		return `\\.` + restOfKey
	}
	return `\\u00[3-7]` + restOfKey
}

var jsonEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// rebuildJSON writes a new document with only the keys that the statement reads.
// It is for dialects that cannot change one key of JSON text, where a pattern could miss it.
func (d Dialect) rebuildJSON(v string, parts []Part, keys []keypath.Path) string {
	parts = withinJSON(parts)
	if object := d.object(v, "", parts, keys); object != "" && !slices.Contains(pathsOf(parts), "") {
		return unlessNull(v, object)
	}
	return nullOf(v)
}

// object writes the JSON object at a path of v, or returns "" if none of its members is read.
func (d Dialect) object(v string, at keypath.Path, parts []Part, keys []keypath.Path) string {
	var members []string
	for _, step := range firstSteps(keys) {
		name, named := step.Name()
		if !named {
			continue
		}
		member := d.member(v, at+step, below(parts, step), keysBelow(keys, step))
		if member == "" {
			continue
		}
		opening := ","
		if members == nil {
			opening = "{"
		}
		members = append(members, d.Literal(opening+`"`+jsonEscapes.Replace(name)+`":`), member)
	}
	if members == nil {
		return ""
	}
	return "concat(" + strings.Join(members, ", ") + ", '}')"
}

// unquotedJSON matches an object, an array, a number or a boolean.
const unquotedJSON = `^([\[{]|(-?(0|[1-9][0-9]*)([.][0-9]+)?([eE][-+]?[0-9]+)?|true|false)$)`

func (d Dialect) member(v string, at keypath.Path, parts []Part, keys []keypath.Path) string {
	value := "get_json_object(" + v + ", " + d.Literal(at.String()) + ")"
	quoted := func(text string) string {
		return `coalesce(concat('"', regexp_replace(` + text + `, '(["\\\\])', '\\\\$1'), '"'), 'null')`
	}
	switch {
	case slices.Contains(pathsOf(parts), "") && len(keys) > 0: // it is read as more than text, which its mask is not
		return "'null'"
	case slices.Contains(pathsOf(parts), ""):
		return quoted(d.hide(value, textType, parts, nil, 0))
	case len(parts) > 0:
		return d.object(v, at, parts, keys)
	case len(keys) > 0: // nothing below is protected, and the statement reads on into it, or reads it as a number
		return "CASE WHEN " + value + " RLIKE " + d.Literal(unquotedJSON) + " THEN " + value + " ELSE " + quoted(value) + " END"
	}
	return quoted(value)
}
