package document

import (
	"errors"
	"io"
)

// Stream reads a whole file as one document, piece by piece, so that the caller
// can drop each piece before the next. A JSON Lines file is an array of its lines.
type Stream struct {
	Format Format
	// Root is Open unless it was read at once, as are a JSON scalar, an HTML page and tagged records.
	Root *Value

	in   *input
	json *jsonParser
	xml  *xmlParser
	// wrapper means that Root is not in the file, but stands around what is.
	wrapper bool
}

// NewStream opens a document. maxSize limits what is read of it, as in Options.
func NewStream(name string, raw io.Reader, maxSize int64) (*Stream, error) {
	in, format := newInput(name, raw, maxSize)
	var err error
	in.startDocument()
	s := &Stream{Format: format, in: in, json: &jsonParser{in: in, names: map[string]string{}}}
	_, filled := in.peek()
	switch {
	case holdsLines(name):
		s.Root, s.wrapper = &Value{Type: Array, Open: true}, true
	case !filled:
		err = syntaxError(in.Place, "the file holds no document")
	case isHTML(name, in.window):
		s.Format = XML
		s.Root, err = readHTML(in)
	case isTagged(name, in.window):
		s.Format = XML
		s.Root, err = readTagged(in)
	case format == XML:
		s.xml = newXMLParser(in)
		s.Root, s.wrapper = &Value{Open: true}, true
	default:
		s.json.start = in.Place
		s.Root, err = s.json.value("")
	}
	return s, in.explain(err)
}

// Child returns the next child of an open value, or nil after the last. The
// type and text of an XML element are known only then.
func (s *Stream) Child(parent *Value) (*Value, error) {
	child, err := s.child(parent)
	parent.Open = child != nil
	return child, s.in.explain(err)
}

func (s *Stream) child(parent *Value) (*Value, error) {
	outermost := s.wrapper && parent == s.Root
	switch {
	case s.Format == XML && outermost:
		tag, err := s.xml.root(true)
		switch {
		case err == nil:
			return s.xml.element(tag)
		case !errors.Is(err, io.EOF):
			return nil, err
		case s.xml.start.Line == 0:
			return nil, syntaxError(s.in.Place, "the file holds no document")
		}
		return nil, nil
	case s.Format == XML:
		return s.xml.child(parent)
	case !outermost:
		return s.json.child(parent)
	}
	if _, more := s.in.skipSpace(); !more {
		return nil, nil
	}
	s.json.start = s.in.Place
	return s.json.value("")
}

// Fill reads the rest of an open value into it.
func (s *Stream) Fill(v *Value) error { return s.in.explain(fill(s, v)) }

// End checks, once Root has been read, that nothing follows it.
func (s *Stream) End() error {
	if _, more := s.in.skipSpace(); more {
		return syntaxError(s.in.Place, "more follows the document; name a file of JSON Lines *.jsonl")
	}
	if s.in.failure != nil {
		return s.in.explain(s.in.failure)
	}
	return nil
}
