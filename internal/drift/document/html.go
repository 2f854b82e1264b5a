package document

import (
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
)

// isHTML goes by a file's name or, if that does not say XML, by how it starts.
func isHTML(name string, head []byte) bool {
	switch extension(name) {
	case ".html", ".htm":
		return true
	case ".xml", ".xhtml":
		return false
	}
	start := strings.ToLower(string(head[:min(len(head), 256)]))
	return (strings.HasPrefix(start, "<!doctype html") || strings.HasPrefix(start, "<html")) && !strings.Contains(start, "xhtml")
}

// readHTML reads a page as a browser does, into the elements that the same page would have in XML.
func readHTML(in *input) (*Value, error) {
	start := in.Place
	in.startDocument()
	var page []byte
	for c, more := in.peek(); more; c, more = in.peek() {
		if c == '<' {
			in.budget -= valueCharge
		}
		if in.budget < 0 {
			return nil, in.tooLarge()
		}
		page = append(page, c)
		in.skip()
	}
	if in.failure != nil {
		return nil, in.failure
	}
	var text io.Reader = bytes.NewReader(page)
	if !utf8.Valid(page) {
		encoding, _, _ := charset.DetermineEncoding(page, "")
		text = encoding.NewDecoder().Reader(text)
	}
	tree, err := html.Parse(text)
	if err != nil {
		return nil, syntaxError(start, err.Error())
	}
	in.startDocument()
	return htmlElement(in, tree, 0)
}

func htmlElement(in *input, node *html.Node, depth int) (*Value, error) {
	if err := in.admit(depth); err != nil {
		return nil, err
	}
	element := &Value{Name: node.Data}
	for _, attribute := range node.Attr {
		element.Children = append(element.Children, &Value{Name: "@" + attribute.Key, Text: attribute.Val, Type: textType(attribute.Val)})
	}
	var words []string
	for child := range node.ChildNodes() {
		switch child.Type {
		case html.TextNode:
			words = append(words, strings.Fields(child.Data)...)
		case html.ElementNode:
			inner, err := htmlElement(in, child, depth+1)
			if err != nil {
				return nil, err
			}
			element.Children = append(element.Children, inner)
		}
	}
	element.Text = strings.Join(words, " ")
	if len(element.Children) == len(node.Attr) {
		element.Type = textType(element.Text)
	}
	return element, nil
}

// htmlSplitter gives a page as one document, or else its elements of one name.
type htmlSplitter struct {
	in     *input
	record string
	read   bool
	queue  []*Document
}

func (s *htmlSplitter) next() (*Document, error) {
	if !s.read {
		s.read = true
		start := s.in.Place
		page, err := readHTML(s.in)
		if err != nil {
			return nil, err
		}
		s.collect(page, start)
	}
	if len(s.queue) == 0 {
		return nil, io.EOF
	}
	first := s.queue[0]
	s.queue = s.queue[1:]
	return first, nil
}

func (s *htmlSplitter) collect(parent *Value, at Place) {
	for _, element := range parent.Children {
		if s.record == "" || strings.EqualFold(element.Name, s.record) {
			s.queue = append(s.queue, &Document{Root: &Value{Children: []*Value{element}}, Format: XML, Place: at, Record: s.record})
		} else {
			s.collect(element, at)
		}
	}
}

func (*htmlSplitter) recover() {}
