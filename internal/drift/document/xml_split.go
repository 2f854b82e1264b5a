package document

import (
	"bytes"
	"encoding/xml"
)

// recordRun is how many children of one name a root must start with to be taken for a list of records.
const recordRun = 20

// xmlSplitter cuts an XML file into documents: its root elements, or else its records.
type xmlSplitter struct {
	*xmlParser
	// record names the elements that are documents, if the roots are not.
	record string
	// guess allows record to be set from the look of the first root.
	guess bool
	// queue holds the records read before that was clear.
	queue []*Document
	// name is that of the latest document's element.
	name string
	// several means that the file has shown itself to hold more than one document.
	several bool
}

func newXMLSplitter(in *input, options Options) *xmlSplitter {
	s := &xmlSplitter{xmlParser: newXMLParser(in), record: options.Record, guess: options.GuessRecord && options.Record == ""}
	s.name = s.record
	// A truncated document would otherwise swallow all that follow it.
	s.interrupts = func(tag xml.StartElement) bool {
		oneLine := s.at.Line == s.start.Line+1 && s.open[0].hasElements
		return tag.Name.Local == s.name && s.at.Column == s.start.Column && (s.several || oneLine)
	}
	return s
}

func (s *xmlSplitter) next() (*Document, error) {
	if len(s.queue) > 0 {
		first := s.queue[0]
		s.queue = s.queue[1:]
		return first, nil
	}
	tag, err := s.root(s.record == "")
	for err == nil && s.record != "" && tag.Name.Local != s.record {
		tag, err = s.root(false)
	}
	if err != nil {
		return nil, err
	}
	s.name = tag.Name.Local
	element, err := s.element(tag)
	if err == nil && s.guess {
		s.guess = false
		err = s.guessRecord(element)
		if len(s.queue) > 0 {
			return s.next()
		}
	}
	if err == nil {
		err = fill(s, element)
	}
	if err != nil {
		return nil, err
	}
	s.several = true
	return s.document(element, s.start), nil
}

// document puts an element under a nameless root, so that its own name is part of every path.
func (s *xmlSplitter) document(element *Value, at Place) *Document {
	return &Document{Root: &Value{Children: []*Value{element}}, Format: XML, Place: at, Record: s.record}
}

// guessRecord reads the first children of root, and switches to records if they look like some.
func (s *xmlSplitter) guessRecord(root *Value) error {
	var run []*Document
	for len(run) < recordRun {
		child, err := s.child(root)
		if child == nil || err != nil {
			root.Open = false
			return err
		}
		at := s.at
		if err := fill(s, child); err != nil {
			return err
		}
		root.Children = append(root.Children, child)
		switch {
		case IsAttribute(child.Name):
		case len(child.Children) == 0, len(run) > 0 && child.Name != s.name:
			s.name = root.Name
			return nil
		default:
			s.name = child.Name
			run = append(run, s.document(child, at))
		}
	}
	s.record, s.queue, s.open, s.several = s.name, run, nil, true
	for _, record := range run {
		record.Record = s.record
	}
	return nil
}

// nestedDepth counts the open elements that are named like a document, if one of them is inside another.
func (s *xmlSplitter) nestedDepth() (depth int) {
	for _, frame := range s.open {
		if frame.name.Local == s.name {
			depth++
		}
	}
	if depth < 2 {
		return 0
	}
	return depth
}

// closesItself reads to the end of a start tag.
func closesItself(in *xmlSource) bool {
	var last byte
	in.skipUntil(func(c byte) bool {
		if c == '>' || c == '<' {
			return true
		}
		last = c
		return false
	})
	return last == '/'
}

// recover moves to the next start tag that is named like a document, and is no part of the one that failed.
func (s *xmlSplitter) recover() {
	depth := s.nestedDepth()
	s.open = s.open[:0]
	if s.held != nil {
		return
	}
	in := s.source
	s.restart()
	// The fault may have been the very '<' that starts the next document.
	opened := in.Line == in.tag.Line && in.Column == in.tag.Column+1
	for ; opened || in.skipUntil(func(c byte) bool { return c == '<' }); opened = false {
		if !opened {
			in.tag = in.Place
			in.skip()
		}
		tag := []byte{'<'}
		in.skipUntil(func(c byte) bool {
			if isSpace(c) || c == '>' || c == '/' && len(tag) > 1 || c == '<' || len(tag) > 1024 {
				return true
			}
			tag = append(tag, c)
			return false
		})
		name, closing := bytes.CutPrefix(tag[1:], []byte("/"))
		local := string(name[bytes.IndexByte(name, ':')+1:])
		// The failed document may never be closed, so a tag that lines up with its start ends it too.
		linesUp := in.tag.Column == s.start.Column && (s.several || in.tag.Line == s.start.Line+1)
		switch {
		case local != "?xml" && (local == "" || local != s.name):
		case closing:
			depth--
		case depth <= 0 || linesUp || local == "?xml":
			in.replay = tag
			return
		case !closesItself(in):
			depth++
		}
	}
}
