package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"iter"
)

// Object writes a JSON object a field at a time, with each item of a list on
// one line, so that millions of items never have to be held as text.
type Object struct {
	out     *bufio.Writer
	line    bytes.Buffer
	encoder *json.Encoder
	fields  int
	err     error
}

// NewObject starts an object.
func NewObject(out *bufio.Writer) *Object {
	o := &Object{out: out}
	o.encoder = json.NewEncoder(&o.line)
	o.encoder.SetEscapeHTML(false)
	return o
}

// Indented spreads the items of its lists over lines, as JSON does. It must then have only lists.
func (o *Object) Indented() *Object {
	o.encoder.SetIndent("    ", "  ")
	return o
}

func (o *Object) name(name string) {
	before := ",\n  \""
	o.fields++
	if o.fields == 1 {
		before = "{\n  \""
	}
	o.write(before + name + `": `)
}

func (o *Object) write(text string) { _, _ = o.out.WriteString(text) } // the writer keeps its first error

func encode[T any](o *Object, value *T) {
	o.line.Reset()
	if err := o.encoder.Encode(value); err != nil {
		o.err = err
	}
	_, _ = o.out.Write(bytes.TrimSuffix(o.line.Bytes(), []byte("\n")))
}

// Field adds a field with a small value.
func Field[T any](o *Object, name string, value T) {
	o.name(name)
	encode(o, &value)
}

// Items adds a field that is a list.
func Items[T any](o *Object, name string, items iter.Seq[T]) {
	list := NewItems[T](o, name)
	for item := range items {
		list.Add(item)
	}
	list.End()
}

// ItemList is a field that is a list, and is being written. It writes nothing before its first item, or its end.
type ItemList[T any] struct {
	object  *Object
	name    string
	started bool
	current T
}

// NewItems starts such a field.
func NewItems[T any](o *Object, name string) *ItemList[T] { return &ItemList[T]{object: o, name: name} }

// Add writes one item.
func (l *ItemList[T]) Add(item T) {
	if l.started {
		l.object.write(",\n    ")
	} else {
		l.object.name(l.name)
		l.object.write("[\n    ")
	}
	l.started, l.current = true, item
	encode(l.object, &l.current)
}

// End ends the field.
func (l *ItemList[T]) End() {
	if l.started {
		l.object.write("\n  ]")
	} else {
		l.object.name(l.name)
		l.object.write("[]")
	}
}

// Close ends the object.
func (o *Object) Close() error {
	o.write("\n}\n")
	return o.err
}
