package ast

import (
	"encoding/binary"
	"slices"
)

// Rendering is a statement that a template has written. It is packed, since a scan stores and compares thousands of them as JSON.
type Rendering struct {
	// Text is its literal parts, end to end.
	Text  []byte
	Holes []TemplatePart `json:",omitempty"`
	// Places has three varints for each part: its length, which is 0 for a hole, and the start and end of what wrote it.
	Places []byte
	// Files are the others that parts of Text were written in, and Origins has three varints
	// for each run of it: its offset, the position of its file from 1 or else 0, and its line.
	Files   []string `json:",omitempty"`
	Origins []byte   `json:",omitempty"`
}

// Origin is a line of another file than the template, such as that of a macro. The zero value stands for the template.
type Origin struct {
	File string
	Line int
}

// SetOrigin says where the parts that are added next were written.
func (r *Rendering) SetOrigin(origin Origin) {
	if origin.File != "" && !slices.Contains(r.Files, origin.File) {
		r.Files = append(r.Files, origin.File)
	}
	for _, n := range [...]int{len(r.Text), slices.Index(r.Files, origin.File) + 1, origin.Line} {
		r.Origins = binary.AppendVarint(r.Origins, int64(n))
	}
}

// OriginAt says where a byte of Text was written.
func (r *Rendering) OriginAt(offset int) (origin Origin) {
	for origins := r.Origins; len(origins) > 0; {
		start, file, line := takeVarint(&origins), takeVarint(&origins), takeVarint(&origins)
		if int(start) > offset {
			break
		}
		origin = Origin{}
		if 0 < file && int(file) <= len(r.Files) {
			origin = Origin{File: r.Files[file-1], Line: int(line)}
		}
	}
	return origin
}

// takeVarint reads the first of some varints. If they are damaged, it takes them all.
func takeVarint(varints *[]byte) int32 {
	n, size := binary.Varint(*varints)
	if size <= 0 {
		size = len(*varints)
	}
	*varints = (*varints)[size:]
	return int32(n)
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
	next := func() int32 { return takeVarint(&places) }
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
