package usage

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// Harm is what a change of types does to a use.
type Harm uint8

// The harms.
const (
	Harmless Harm = iota
	// Likely means that engines convert the value, to another result or with an error on some rows.
	Likely
	// Certain means that engines reject the statement.
	Certain
)

// Compare judges one use as it is after a change, against the same use before.
func Compare(was, now Use) Harm {
	if now.Demand == Stored || now.Demand == Matched {
		return comparePair(was, now)
	}
	before, after := familyOf(was.Type), familyOf(now.Type)
	switch {
	case isDocument(was.Type) && after != "" && now.Demand == Strict:
		return Likely
	case before == "" || after == "" && !was.Type.Complex():
		return Harmless
	case before == after && (familyOf(elementOf(was.Type)) == familyOf(elementOf(now.Type)) || elementOf(now.Type) == nil):
		return Harmless
	case after != "" && now.Demand == Strict && (was.Type.Complex() != now.Type.Complex() || now.Type.Is("struct") && before != after):
		return Certain
	}
	return Likely
}

// isDocument reports whether a type holds values of any shape, and so belongs to no family.
func isDocument(t *ast.Type) bool {
	return slices.ContainsFunc([]string{"json", "jsonb", "variant", "super", "object"}, t.Is)
}

func elementOf(t *ast.Type) *ast.Type {
	if t == nil {
		return nil
	}
	return t.Element
}

func comparePair(was, now Use) Harm {
	switch {
	case clash(now.Type, now.Other) && !clash(was.Type, was.Other):
		return Certain
	case now.Demand == Matched:
		if familyOf(was.Type) != "" && familyOf(was.Type) != familyOf(now.Type) && familyOf(now.Type) != "" && familyOf(now.Type) != familyOf(now.Other) {
			return Likely
		}
	case familyOf(now.Type) == "": // all that is known is that the value used to fit
		if loses(was.Other, now.Other) {
			return Likely
		}
	case loses(now.Type, now.Other) && !loses(was.Type, was.Other) && (familyOf(was.Type) != "" || loses(was.Other, now.Other)):
		return Likely
	}
	return Harmless
}

// clash reports whether no engine converts between two types: their shapes differ, or their numbers of fields.
func clash(a, b *ast.Type) bool {
	switch {
	case familyOf(a) == "" || familyOf(b) == "" || !a.Complex() && !b.Complex():
		return false
	case a.Name != b.Name:
		return true
	case len(a.Fields) > 0 && len(b.Fields) > 0:
		return !slices.EqualFunc(a.Fields, b.Fields, func(x, y ast.TypeField) bool { return !clash(x.Type, y.Type) })
	}
	return clash(a.Element, b.Element)
}

// loses reports whether some values of one type do not survive being stored as another.
func loses(from, to *ast.Type) bool {
	before, after := familyOf(from), familyOf(to)
	switch {
	case before == "" || after == "":
		return false
	case before != after:
		return after != "text" || from.Complex()
	case from.Is("struct") && len(from.Fields) == len(to.Fields):
		return !slices.EqualFunc(from.Fields, to.Fields, func(x, y ast.TypeField) bool { return !loses(x.Type, y.Type) })
	case from.Complex():
		return loses(from.Element, to.Element) || len(from.Fields) != len(to.Fields)
	}
	if from.Name == to.Name || before == "text" {
		return shorter(to.Params, from.Params)
	}
	return simpleTypes[to.Name].width < simpleTypes[from.Name].width
}

// shorter reports whether any of a type's parameters, such as the 10 and 2 of decimal(10,2), is less than another's. None is no limit.
func shorter(params, than string) bool {
	if params == "" || than == "" {
		return params != ""
	}
	others := strings.Split(than, ",")
	for i, param := range strings.Split(params, ",") {
		a, _ := strconv.Atoi(param) // a word such as max counts as 0 on both sides
		b, _ := strconv.Atoi(others[min(i, len(others)-1)])
		if a < b {
			return true
		}
	}
	return false
}

type simpleType struct {
	family string
	// width orders the types of a family: each holds the values of those below it.
	width int
}

var simpleTypes = map[string]simpleType{
	"string": {"text", 0}, "varchar": {"text", 0}, "char": {"text", 0}, "text": {"text", 0}, "mediumtext": {"text", 0}, "longtext": {"text", 0},
	"tinyint": {"number", 1}, "byte": {"number", 1}, "smallint": {"number", 2}, "short": {"number", 2}, "mediumint": {"number", 3},
	"int": {"number", 4}, "integer": {"number", 4}, "bigint": {"number", 5}, "long": {"number", 5},
	"float": {"number", 6}, "real": {"number", 6}, "double": {"number", 7}, "decimal": {"number", 7}, "numeric": {"number", 7},
	"date": {"time", 1}, "datetime": {"time", 2}, "timestamp": {"time", 2}, "timestamp_ntz": {"time", 2}, "timestamptz": {"time", 2},
	"boolean": {"boolean", 0}, "bool": {"boolean", 0}, "binary": {"binary", 0},
}

// familyOf groups the types that expressions treat alike. It gives "" for one that is not known, or that may hold anything.
func familyOf(t *ast.Type) string {
	switch {
	case t == nil:
		return ""
	case t.Complex():
		return t.Name
	}
	return simpleTypes[t.Name].family
}

// Differs reports whether a reader of a column could tell that its type has changed.
func Differs(was, now *ast.Type) bool {
	return (familyOf(was) != "" || isDocument(was)) && familyOf(now) != "" && (familyOf(was) != familyOf(now) || loses(was, now))
}

// DiffersInJSON is like Differs for the bare names of types, of values that are written as JSON. A name is "" if it is not known.
func DiffersInJSON(was, now string) bool {
	before, after := jsonFamily(was), jsonFamily(now)
	if after == "" {
		return before == "array" || before == "struct"
	}
	return before != "" && before != after
}

func jsonFamily(name string) string {
	switch family := familyOf(&ast.Type{Name: name}); family {
	case "map":
		return "struct"
	case "time":
		return "text"
	default:
		return family
	}
}

// Differing gives a file's uses without those at its start and its end that are as they were.
func Differing(was, now []Use) []Use {
	for len(was) > 0 && len(now) > 0 && sameTypes(was[0], now[0]) {
		was, now = was[1:], now[1:]
	}
	for len(was) > 0 && len(now) > 0 && sameTypes(was[len(was)-1], now[len(now)-1]) {
		was, now = was[:len(was)-1], now[:len(now)-1]
	}
	return now
}

// sameTypes is a quick test that two uses are of one value, with the same simple types.
func sameTypes(was, now Use) bool {
	same := func(a, b *ast.Type) bool {
		return a == b || a != nil && b != nil && a.Name == b.Name && a.Params == b.Params && !a.Complex()
	}
	return was.Value == now.Value && same(was.Type, now.Type) && same(was.Other, now.Other)
}

// plainTypes holds the simple types without parameters, which nearly all uses share.
var plainTypes = func() map[string]*ast.Type {
	types := map[string]*ast.Type{}
	for name := range simpleTypes {
		types[name] = &ast.Type{Name: name}
	}
	return types
}()

// kept copies a type out of the memory of its script, which may be reused.
func kept(t *ast.Type) *ast.Type {
	if t == nil {
		return nil
	}
	if plain := plainTypes[t.Name]; plain != nil && t.Params == "" {
		return plain
	}
	copied := &ast.Type{Name: t.Name, Params: t.Params, Key: kept(t.Key), Element: kept(t.Element)}
	for _, field := range t.Fields {
		copied.Fields = append(copied.Fields, ast.TypeField{Name: field.Name, Type: kept(field.Type)})
	}
	return copied
}
