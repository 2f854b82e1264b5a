package taint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
	"github.com/bloodline-sql/bloodline/masking/internal/sqltext"
)

// keyCall follows the functions that read or build keys. It returns false for any other call.
func (f *follower) keyCall(c *rel.Call) (Marks, bool) {
	if c.Aggregate || len(c.Args) == 0 {
		return nil, false
	}
	switch c.Def.Key {
	case function.BuildStruct:
		return f.build(c), true
	case function.ReadText:
		return f.readText(c)
	case function.Unquote:
		if inner := rel.CallOf(c.Args[0], function.JSONExtract); inner != nil && len(c.Args) == 1 {
			return f.readText(inner)
		}
	case function.ReadJSON:
		marks, ok := f.readText(c)
		return marks.changed(quoted), ok
	case function.ReadVariant:
		return f.readVariant(c)
	case function.Parse:
		if len(c.Args) == 1 {
			return f.parse(c), true
		}
	case function.ParseBySchema:
		if c.Schema.Is("struct") && len(c.Args) == 2 {
			return f.parseJSON(c), true
		}
	}
	return nil, false
}

// quoted allows for the quotes of a JSON string, which would count towards the characters that are shown.
func quoted(m Mark) Mark {
	if m.At == "" {
		return reshaped(m)
	}
	return m
}

// parse follows parse_json, which leaves the keys of a stored document where they are.
func (f *follower) parse(c *rel.Call) (marks Marks) {
	for _, m := range f.expr(c.Args[0]) {
		if !isStoredKey(m) {
			marks = marks.with(f.computed(Marks{opaque(m)}))
			continue
		}
		if c.Def.Has(function.RaisesInput) {
			f.computed(Marks{opaque(m)})
		}
		marks = marks.adding(m)
	}
	return marks
}

// readVariant follows variant_get(value, path, type). Only a cast to text leaves a value as it is stored.
func (f *follower) readVariant(c *rel.Call) (Marks, bool) {
	if len(c.Args) != 2 && len(c.Args) != 3 {
		return nil, false
	}
	to, isLiteral := c.Args[len(c.Args)-1].(*rel.Literal)
	asText := len(c.Args) == 3 && isLiteral && strings.EqualFold(to.Value, "string")
	marks, ok := f.readPath(c.Args[0], c.Args[1], asText)
	if !ok {
		return nil, false
	}
	if len(c.Args) == 2 {
		return marks.changed(func(m Mark) Mark {
			if m.At == "" {
				return opaque(m)
			}
			return m
		}), true
	}
	if asText {
		return marks, true
	}
	return f.computed(marks).changed(opaque).with(f.obscure(c.Args[2])), true
}

func (f *follower) build(c *rel.Call) (marks Marks) {
	for i := 0; i < len(c.Args); i += 2 {
		name, ok := c.Args[i].(*rel.Literal)
		if !ok || name.Kind != ast.String || i+1 == len(c.Args) {
			return marks.changed(opaque).with(f.obscure(c.Args[i:]...))
		}
		marks = marks.with(f.expr(c.Args[i+1]).changed(func(m Mark) Mark {
			m.At = keypath.Key(strings.ToLower(name.Value)) + m.At
			return m
		}))
	}
	return marks
}

func (f *follower) readText(c *rel.Call) (Marks, bool) {
	if len(c.Args) != 2 || c.Aggregate {
		return nil, false
	}
	return f.readPath(c.Args[0], c.Args[1], true)
}

// readPath follows the read of a document at a JSON path. It returns false unless the path is a constant.
func (f *follower) readPath(document, at rel.Expr, asText bool) (marks Marks, ok bool) {
	written, ok := at.(*rel.Literal)
	if !ok || written.Kind != ast.String {
		return nil, false
	}
	path, exact := keypath.Parse(written.Value)
	if strings.ContainsAny(written.Value, `\*`) || strings.TrimSpace(written.Value) != written.Value {
		// Engines differ on escapes and wildcards, so only the names before them are certain.
		exact = false
		before := written.Value[:max(0, strings.IndexAny(written.Value, `\*`))]
		path, _ = keypath.Parse(before[:max(0, strings.LastIndexAny(before, ".["))])
	}
	for _, m := range f.expr(document) {
		noteKey(m, path, exact && asText)
		rest, beyond, overlaps := keypath.Overlap(sqltext.NamedPrefix(m.At), sqltext.NamedPrefix(path))
		switch {
		case !overlaps && isStoredKey(m):
		case !isStoredKey(m) || !exact || beyond != "" || path+rest != m.At:
			m.Source.Enclosed = m.Source.Enclosed || isStoredKey(m) && rest != ""
			marks = marks.with(f.computed(Marks{opaque(m)}))
		default:
			m.At = rest
			marks = marks.adding(m)
		}
	}
	return marks, true
}

// isStoredKey reports whether a mark is for a key of the value as it was stored, and not of one that the statement built.
func isStoredKey(m Mark) bool {
	return m.Form == Copy && !m.Parsed && m.At != "" && strings.HasSuffix(string(m.Source.Rule.Path), string(m.At))
}

// noteKey remembers a key that is read from a marked document, as a path from its column.
func noteKey(m Mark, path keypath.Path, exact bool) {
	if !isStoredKey(m) {
		return
	}
	if !exact {
		path += keypath.Any
	}
	s := m.Source
	if key := s.Rule.Path[:len(s.Rule.Path)-len(m.At)] + path; !slices.Contains(s.Keys, key) {
		s.Keys = append(s.Keys, key)
	}
}

// parseJSON moves the mark of each key to the field that from_json's schema gives it, and drops those that it leaves out.
func (f *follower) parseJSON(c *rel.Call) (marks Marks) {
	for _, m := range f.expr(c.Args[0]) {
		if !isStoredKey(m) {
			marks = marks.with(f.computed(Marks{opaque(m)}))
			continue
		}
		noteLeaves(m, c.Schema, "")
		marks = marks.with(f.fieldsHolding(m, c.Schema, m.At, ""))
	}
	return marks
}

// fieldsHolding marks the fields, within a type that lies at a path, that may hold what is at key from there.
func (f *follower) fieldsHolding(m Mark, of *ast.Type, key, at keypath.Path) (marks Marks) {
	step, rest := key.Cut()
	name, named := step.Name()
	switch {
	case key == "" && policy.Textual(of):
		return Marks{{Source: m.Source, At: at, Mixed: m.Mixed, Parsed: true}}
	case !named || !of.Is("struct"):
		return f.obscureField(m, at, key != "")
	}
	for _, field := range of.Fields {
		inner := at + keypath.Key(field.Name)
		if field.Name == "_corrupt_record" { // Spark puts there the whole of a record that it cannot parse
			marks = marks.with(f.obscureField(m, inner, true))
		} else if strings.EqualFold(field.Name, name) {
			marks = marks.with(f.fieldsHolding(m, field.Type, rest, inner))
		}
	}
	return marks
}

// obscureField marks a field whose parsing could fail on a protected value. encloses is true if it holds more than that value.
func (f *follower) obscureField(m Mark, at keypath.Path, encloses bool) Marks {
	m.Source.Enclosed = m.Source.Enclosed || encloses && f.masked == 0
	return f.computed(Marks{{Source: m.Source, At: at, Form: Opaque, Parsed: true}})
}

func noteLeaves(m Mark, of *ast.Type, at keypath.Path) {
	if !of.Is("struct") {
		noteKey(m, at, policy.Textual(of))
		return
	}
	for _, field := range of.Fields {
		noteLeaves(m, field.Type, at+keypath.Key(cmp.Or(field.Key, field.Name)))
	}
}
