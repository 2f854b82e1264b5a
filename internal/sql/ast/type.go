package ast

import "strings"

// Type is a column's type. A nil *Type is a type that is not known.
type Type struct {
	// Name is in lower case, without parameters: "int", "decimal", "array", "map", "struct".
	Name string
	// Params is the text between the parentheses, without spaces: "10,2".
	Params string
	// Collation is in lower case, and is "" if the DDL names none.
	Collation string
	// Key is a map's key type. Element is an array's element type or a map's value type.
	Key, Element *Type
	// Fields are a struct's fields or a uniontype's members.
	Fields []TypeField
}

// TypeField is one field of a struct. Its Name is in lower case.
type TypeField struct {
	Name string
	// Key is the name in its written case, where the field stands for a JSON key.
	Key     string
	Type    *Type
	Comment string
}

// Is reports whether the type is known and has the given name.
func (t *Type) Is(name string) bool { return t != nil && t.Name == name }

// Complex reports whether the type is known to be an array, map or struct.
func (t *Type) Complex() bool { return t.Is("array") || t.Is("map") || t.Is("struct") }

// Field finds a struct's field by name.
func (t *Type) Field(name string) (*Type, bool) {
	if t != nil {
		for _, f := range t.Fields {
			if f.Name == name {
				return f.Type, true
			}
		}
	}
	return nil, false
}

// String writes the type as Hive does, or "" if it is not known.
func (t *Type) String() string {
	switch {
	case t == nil:
		return ""
	case t.Name == "array":
		return "array<" + t.Element.String() + ">"
	case t.Name == "map":
		return "map<" + t.Key.String() + "," + t.Element.String() + ">"
	case len(t.Fields) > 0:
		parts := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			parts[i] = strings.TrimPrefix(f.Name+":"+f.Type.String(), ":")
		}
		return t.Name + "<" + strings.Join(parts, ",") + ">"
	case t.Params != "":
		return t.Name + "(" + t.Params + ")"
	}
	return t.Name
}

// TakesCollation reports whether it is a type of text. The receiver may be nil.
func (t *Type) TakesCollation() bool {
	return t != nil && (t.Is("string") || t.Is("enum") || strings.Contains(t.Name, "char") || strings.HasSuffix(t.Name, "text"))
}
