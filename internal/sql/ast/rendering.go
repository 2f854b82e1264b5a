package ast

import "encoding/binary"

// Rendering is a statement that a template has written. It is packed, since a scan stores and compares thousands of them as JSON.
type Rendering struct {
	// Text is its literal parts, end to end.
	Text  []byte
	Holes []TemplatePart `json:",omitempty"`
	// Places has three varints for each part: its length, which is 0 for a hole, and the start and end of what wrote it.
	Places []byte
}

// Add appends a part, with the place in the template of the text or the tag that wrote it.
func (r *Rendering) Add(part TemplatePart, at Span) {
	length := len(part.Text)
	switch {
	case part.Variable != "":
		r.Holes, length = append(r.Holes, part), 0
	case length == 0:
		return
	default:
		r.Text = append(r.Text, part.Text...)
	}
	for _, n := range [...]int64{int64(length), int64(at.Start), int64(at.End)} {
		r.Places = binary.AppendVarint(r.Places, n)
	}
}

// Parts yields what has been added.
func (r *Rendering) Parts(yield func(TemplatePart, Span) bool) {
	text, holes, places := string(r.Text), r.Holes, r.Places
	next := func() int32 {
		n, size := binary.Varint(places)
		places = places[max(size, 0):]
		return int32(n)
	}
	for len(places) > 0 {
		var part TemplatePart
		length := int(next())
		switch {
		case length == 0 && len(holes) > 0:
			part, holes = holes[0], holes[1:]
		case 0 < length && length <= len(text):
			part.Text, text = text[:length], text[length:]
		default: // the stored graph is damaged
			return
		}
		if !yield(part, Span{Start: next(), End: next()}) {
			return
		}
	}
}
