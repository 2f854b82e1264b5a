// Package jsontext reads the strings of a JSON document with their places in the file, which encoding/json does not keep.
package jsontext

import (
	"encoding/json"
	"errors"
	"iter"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// Value is a part of a valid document. The zero value is a part that is not there.
type Value struct {
	file       *text.Text
	start, end int
}

// Parse checks the document in file.S[start:end]. If that fails, it says why and where. what names the document.
func Parse(what string, file *text.Text, start, end int) (Value, *source.Diagnostic) {
	if json.Valid([]byte(file.S[start:end])) {
		return Value{file, skipBlanks(file.S, start), end}, nil
	}
	err := json.Unmarshal([]byte(file.S[start:end]), new(json.RawMessage)) // for its message
	fault := &source.Diagnostic{Severity: source.Error, Code: source.CodeUnreadable, Message: what + " is not valid JSON: " + err.Error()}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		start += max(0, int(syntax.Offset)-1)
	}
	if strings.Contains(err.Error(), "max depth") {
		fault.Code, fault.Message = source.CodeLimit, what+" is nested too deeply"
	}
	fault.Span = file.Span(int32(start), int32(start))
	return Value{}, fault
}

// Exists reports whether the value is there.
func (v Value) Exists() bool { return v.file != nil }

func (v Value) opensWith(c byte) bool { return v.Exists() && v.file.S[v.start] == c }

// IsObject reports whether the value is an object.
func (v Value) IsObject() bool { return v.opensWith('{') }

// IsArray reports whether the value is an array.
func (v Value) IsArray() bool { return v.opensWith('[') }

// Start is the place where the value starts.
func (v Value) Start() source.Span {
	if !v.Exists() {
		return source.Span{}
	}
	return v.file.Span(int32(v.start), int32(v.start))
}

// Scalar returns a string, or a number or a truth value as it is written. Any other value is "".
func (v Value) Scalar() string {
	if v.opensWith('"') && !strings.Contains(v.file.S[v.start:v.end], `\`) {
		return strings.TrimSuffix(strings.TrimRight(v.file.S[v.start+1:v.end], " \t\r\n"), `"`)
	}
	if !v.Exists() || v.IsObject() || v.IsArray() || v.opensWith('n') || v.opensWith('"') {
		return v.Text().S
	}
	return v.file.S[v.start:v.end]
}

// Get returns a member of an object.
func (v Value) Get(key string) Value {
	for name, member := range v.Members() {
		if name == key {
			return member
		}
	}
	return Value{}
}

// Members yields the members of an object.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if !v.opensWith('{') {
			return
		}
		for key := v.next(v.start + 1); key.Exists(); {
			member := v.next(key.end)
			if !yield(key.Scalar(), member) {
				return
			}
			key = v.next(member.end)
		}
	}
}

// Items returns the items of an array.
func (v Value) Items() (items []Value) {
	if v.opensWith('[') {
		for item := v.next(v.start + 1); item.Exists(); item = v.next(item.end) {
			items = append(items, item)
		}
	}
	return items
}

// next finds the value that follows an offset inside v.
func (v Value) next(at int) Value {
	s := v.file.S
	at = skipBlanks(s, at)
	if s[at] == ']' || s[at] == '}' {
		return Value{}
	}
	end, depth := at, 0
	for ; end == at || depth > 0 || strings.IndexByte(",:]} \t\r\n", s[end]) < 0; end++ {
		switch s[end] {
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case '"':
			for end++; s[end] != '"'; end++ {
				if s[end] == '\\' {
					end++
				}
			}
		}
	}
	return Value{v.file, at, end}
}

func skipBlanks(s string, at int) int { return len(s) - len(strings.TrimLeft(s[at:], " \t\r\n,:")) }

// Text returns a string, or an empty text for any other value.
func (v Value) Text() text.Text {
	if !v.opensWith('"') {
		return text.Text{}
	}
	var b text.Builder
	s := v.file.S
	for at := v.start + 1; ; {
		plain := at + strings.IndexAny(s[at:], `"\`)
		b.Copy(v.file, at, plain)
		if s[plain] == '"' {
			return b.Text()
		}
		at = plain + len(`\n`)
		value := s[plain+1 : at]
		if i := strings.Index("bfnrt", value); i >= 0 {
			value = "\b\f\n\r\t"[i : i+1]
		} else if value == "u" {
			// A run of these is read at once, since two may make one character.
			for at = plain; strings.HasPrefix(s[at:], `\u`); {
				at += len(`\u0000`)
			}
			_ = json.Unmarshal([]byte(`"`+s[plain:at]+`"`), &value) // the document is known to be valid
		}
		b.Put(value, v.file.Span(int32(plain), int32(at)))
	}
}
