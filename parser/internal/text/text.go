// Package text holds text that was derived from a file, such as a shell string
// with its escapes removed or SQL with its variables filled in, and leads each
// of its bytes back to the file as written.
package text

import (
	"slices"
	"sort"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// Text is a string that knows where it came from. The zero value is empty.
type Text struct {
	S string
	// pieces cover S in order. Without any, S is the file itself.
	pieces []piece
	// buffer is the one that S was built in, if S is long.
	buffer *buffer
}

// piece starts at an offset of S and runs to the next piece. A copied piece
// maps byte for byte; in any other, every byte stands for the whole of from.
type piece struct {
	at     int32
	from   source.Span
	copied bool
}

// Whole is the text of a whole file.
func Whole(s string) Text { return Text{S: s} }

// Span gives the place in the file of S[start:end].
func (t *Text) Span(start, end int32) source.Span {
	if t.pieces == nil {
		return source.Span{Start: start, End: end}
	}
	return t.mapped(start, end)
}

func (t *Text) mapped(start, end int32) source.Span {
	i := t.pieceAt(start)
	first := t.pieces[i]
	span := first.from
	if first.copied {
		span.Start += start - first.at
	}
	if end <= start {
		return source.Span{Start: span.Start, End: span.Start}
	}
	last := first
	if i+1 < len(t.pieces) && t.pieces[i+1].at < end {
		last = t.pieces[t.pieceAt(end-1)]
	}
	span.End = last.from.End
	if last.copied {
		span.End = last.from.Start + end - last.at
	}
	if span.End < span.Start {
		// The text was put together out of order, so only its start has one place.
		span.End = first.from.End
	}
	return span
}

func (t *Text) pieceAt(offset int32) int {
	if len(t.pieces) < 2 || offset < t.pieces[1].at {
		return 0
	}
	return sort.Search(len(t.pieces), func(i int) bool { return t.pieces[i].at > offset }) - 1
}

// Slice returns S[start:end] with its places.
func (t *Text) Slice(start, end int) Text {
	if start < end && end-start < longText && len(t.pieces) <= 1 { // as for most literals of a program
		return t.shortSlice(start, end)
	}
	var b Builder
	b.Copy(t, start, end)
	return b.Text()
}

// shortSlice is Slice for a text of one piece. It copies no bytes.
func (t *Text) shortSlice(start, end int) Text {
	if t.pieces != nil && !t.pieces[0].copied {
		return Text{S: t.S[start:end], pieces: t.pieces[:1:1]}
	}
	return Text{S: t.S[start:end], pieces: []piece{{from: t.Span(int32(start), int32(end)), copied: true}}}
}

// Whole is the place in the file of all of S.
func (t *Text) Whole() source.Span { return t.Span(0, int32(len(t.S))) }

// Copied yields the places in the file that S holds letter for letter.
func (t *Text) Copied(yield func(source.Span) bool) {
	if t.pieces == nil {
		yield(t.Whole())
	}
	for _, p := range t.pieces {
		if p.copied && !yield(p.from) {
			return
		}
	}
}

// At makes a text that stands in place of what the file has at span.
func At(s string, span source.Span) Text {
	return Text{S: s, pieces: []piece{{from: span}}}
}

// Join puts texts end to end.
func Join(texts ...Text) Text {
	var b Builder
	for _, t := range texts {
		b.Append(t)
	}
	return b.Text()
}

// Replace is strings.Replace for a text. old is not empty.
func (t *Text) Replace(old string, replacement Text, count int) Text {
	var b Builder
	done := 0
	for ; count != 0; count-- {
		n := strings.Index(t.S[done:], old)
		if n < 0 {
			break
		}
		b.Copy(t, done, done+n)
		done += n + len(old)
		b.Insert(replacement, t.Span(int32(done-len(old)), int32(done)))
	}
	b.Copy(t, done, len(t.S))
	return b.Text()
}

// WithUnixLines turns CRLF and CR into LF.
func (t *Text) WithUnixLines() Text {
	if !strings.Contains(t.S, "\r") {
		return *t
	}
	stripped := t.Replace("\r\n", Text{S: "\n"}, -1)
	return stripped.Replace("\r", Text{S: "\n"}, -1)
}

// Builder puts a Text together.
//
// A script that appends to a variable in a loop would copy all of it each time.
// So a Builder that starts with a long text goes on in that text's own buffer,
// as long as nothing else has been added there.
type Builder struct {
	buffer *buffer
	// length and count are how much of the buffer's text and pieces is this Builder's.
	length, count int
	// sealed is the number of pieces that a Text shares, and so must not change.
	sealed int
	copied int
}

type buffer struct {
	s      strings.Builder
	pieces []piece
}

// longText is the length from which a Text keeps its buffer.
const longText = 1024

// Len is the number of bytes so far.
func (b *Builder) Len() int { return b.length }

// Cost is the number of bytes that have been copied.
func (b *Builder) Cost() int { return b.copied }

// Grow makes room for some more bytes.
func (b *Builder) Grow(n int) { b.own().s.Grow(n) }

// Append adds the whole of t.
func (b *Builder) Append(t Text) {
	if b.length == 0 && t.buffer != nil && t.buffer.s.Len() == len(t.S) {
		b.buffer, b.length, b.count, b.sealed = t.buffer, len(t.S), len(t.pieces), len(t.pieces)
		return
	}
	b.Copy(&t, 0, len(t.S))
}

// Copy adds t.S[start:end], which keeps its places.
func (b *Builder) Copy(t *Text, start, end int) {
	if start >= end {
		return
	}
	from, to := int32(start), int32(end)
	if t.pieces == nil {
		b.add(t.S[from:to], source.Span{Start: from, End: to}, true)
		return
	}
	for i := t.pieceAt(from); from < to; i++ {
		p, stop := t.pieces[i], to
		if i+1 < len(t.pieces) {
			stop = min(to, t.pieces[i+1].at)
		}
		if p.copied {
			p.from = source.Span{Start: p.from.Start + from - p.at, End: p.from.Start + stop - p.at}
		}
		b.add(t.S[from:stop], p.from, p.copied)
		from = stop
	}
}

// Put adds s in place of what the file has at span.
func (b *Builder) Put(s string, span source.Span) { b.add(s, span, false) }

// Insert adds the value of a variable that is mentioned at span. A name or a
// date is placed there; SQL of several words keeps the places where it was written.
func (b *Builder) Insert(value Text, span source.Span) {
	if strings.ContainsAny(strings.TrimSpace(value.S), " \t\n") {
		b.Append(value)
	} else {
		b.Put(value.S, span)
	}
}

func (b *Builder) add(s string, from source.Span, copied bool) {
	if s == "" {
		return
	}
	into := b.own()
	if n := b.count; copied && n > b.sealed && into.pieces[n-1].copied && into.pieces[n-1].from.End == from.Start {
		into.pieces[n-1].from.End = from.End
	} else {
		into.pieces = append(into.pieces, piece{at: int32(b.length), from: from, copied: copied})
	}
	into.s.WriteString(s)
	b.length, b.count, b.copied = into.s.Len(), len(into.pieces), b.copied+len(s)
}

// own gives a buffer that ends where this Builder does.
func (b *Builder) own() *buffer {
	shared := b.buffer
	if shared != nil && shared.s.Len() == b.length {
		return shared
	}
	b.buffer = &buffer{}
	if shared != nil {
		b.buffer.s.WriteString(shared.s.String()[:b.length])
		b.buffer.pieces = slices.Clone(shared.pieces[:b.count])
		b.copied += b.length
	}
	return b.buffer
}

// Text returns what has been built.
func (b *Builder) Text() Text {
	if b.buffer == nil {
		return Text{}
	}
	b.sealed = b.count
	t := Text{S: b.buffer.s.String()[:b.length], pieces: b.buffer.pieces[:b.count]}
	if b.length >= longText {
		t.buffer = b.buffer
	}
	return t
}

// Extends reports whether t was made by appending to an earlier text.
func (t *Text) Extends(earlier *Text) bool {
	return t.buffer != nil && t.buffer == earlier.buffer && len(t.S) >= len(earlier.S)
}

// Holes describes the variables without a fixed value. Each stays in a Text as
// "${key}". A hole's Text is the value that a usage example gave it.
type Holes map[string]ast.TemplatePart

// Split cuts s into literal text and holes. It returns nil if s has no hole.
func (h Holes) Split(s string) []ast.TemplatePart {
	var parts []ast.TemplatePart
	done := 0
	for at := 0; ; {
		open := strings.Index(s[at:], "${")
		if open < 0 {
			break
		}
		open += at
		at = open + 2
		end := HoleEnd(s, open)
		if end < 0 {
			continue
		}
		hole, ok := h[s[open+2:end-1]]
		if !ok {
			continue
		}
		if open > done {
			parts = append(parts, ast.TemplatePart{Text: s[done:open]})
		}
		parts = append(parts, hole)
		done, at = end, end
	}
	if parts != nil && done < len(s) {
		parts = append(parts, ast.TemplatePart{Text: s[done:]})
	}
	return parts
}

// MaxKey is the greatest length of a hole's key.
const MaxKey = 1000

// HoleEnd returns the offset just past the "${key}" at s[at:], or -1 if there is none.
func HoleEnd(s string, at int) int {
	if !strings.HasPrefix(s[at:], "${") {
		return -1
	}
	for i := at + 2; i < min(len(s), at+MaxKey+3); i++ {
		switch s[i] {
		case '}':
			return i + 1
		case '\n', '{':
			return -1
		}
	}
	return -1
}
