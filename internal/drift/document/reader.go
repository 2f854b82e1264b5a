package document

import (
	"errors"
	"io"

	"github.com/bloodline-sql/bloodline/internal/base/source"
)

// Options say how a file is cut into documents.
type Options struct {
	// Record names the XML elements that are the documents, or the top-level
	// JSON key whose list holds them.
	Record string
	// GuessRecord sets Record if an XML root starts with a long run of like children.
	GuessRecord bool
	// MaxSize is the limit for one document, in bytes; 0 means DefaultMaxSize.
	MaxSize int64
}

// Document is one whole document.
type Document struct {
	Root   *Value
	Format Format
	Place  Place
	// Record is the name by which an XML document was cut from its file, if it was.
	Record string
}

// parser yields the children of the innermost open value, then nil. A child
// that is Open must be read to its end before its next sibling.
type parser interface {
	child(parent *Value) (*Value, error)
}

// fill reads the rest of a value. The parsers bound its depth.
func fill(p parser, v *Value) error {
	for v.Open {
		child, err := p.child(v)
		if err != nil {
			return err
		}
		if child == nil {
			v.Open = false
			break
		}
		if err := fill(p, child); err != nil {
			return err
		}
		v.Children = append(v.Children, child)
	}
	return nil
}

type splitter interface {
	next() (*Document, error)
	recover()
}

// Reader yields the documents of one file, holding one in memory at a time.
type Reader struct {
	in       *input
	splitter splitter
	faulted  bool
}

// NewReader reads a file that may be compressed with gzip. The name locates errors.
func NewReader(name string, raw io.Reader, options Options) *Reader {
	in, format := newInput(name, raw, options.MaxSize)
	switch {
	case isHTML(name, in.window):
		return &Reader{in: in, splitter: &htmlSplitter{in: in, record: options.Record}}
	case isTagged(name, in.window):
		return &Reader{in: in, splitter: newTaggedSplitter(in)}
	case format == XML:
		return &Reader{in: in, splitter: newXMLSplitter(in, options)}
	}
	parser := jsonParser{in: in, lines: holdsLines(name), names: map[string]string{}}
	return &Reader{in: in, splitter: &jsonSplitter{jsonParser: parser, record: options.Record, splitArrays: !parser.lines}}
}

// Start returns the place where the file begins.
func (r *Reader) Start() Place { return Place{File: r.in.File, Line: 1, Column: 1} }

// Next returns the next document, a *Malformed after which it can be called again, or io.EOF.
func (r *Reader) Next() (*Document, error) {
	if r.faulted {
		r.splitter.recover()
	}
	doc, err := r.splitter.next()
	r.faulted = err != nil && !errors.Is(err, io.EOF)
	return doc, r.in.explain(err)
}

// explain replaces a parse error with the I/O failure that caused it, and does so only once.
func (in *input) explain(err error) error {
	if err == nil || in.failure == nil {
		return err
	}
	message := "the rest of the file cannot be read: " + in.failure.Error()
	in.failure = nil
	return &Malformed{Place: in.Place, Code: source.CodeUnreadable, Message: message}
}
