// Package sqltext writes the SQL of masks and row filters, and edits it into a statement's own text.
package sqltext

import (
	"slices"
	"sort"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
)

// Text is SQL that knows which of its parts are ours, so that a rewrite can be checked.
type Text struct {
	SQL    string
	Guards []Guard
}

// Guard is the place of a mask, or of a row filter's condition.
type Guard struct {
	source.Span
	Filter bool
}

// Plain is text with no guard in it.
func Plain(sql string) Text { return Text{SQL: sql} }

func (t Text) guarded(filter bool) Text {
	t.Guards = append(slices.Clip(t.Guards), Guard{source.Span{End: int32(len(t.SQL))}, filter})
	return t
}

// Between puts text before and after t.
func (t Text) Between(before, after string) Text { return Join("", Plain(before), t, Plain(after)) }

// Join puts texts together with a separator.
func Join(separator string, parts ...Text) Text {
	var sql strings.Builder
	var guards []Guard
	size := len(separator) * len(parts)
	for _, part := range parts {
		size += len(part.SQL)
	}
	sql.Grow(size)
	for i, part := range parts {
		if i > 0 {
			sql.WriteString(separator)
		}
		for _, g := range part.Guards {
			g.Start, g.End = g.Start+int32(sql.Len()), g.End+int32(sql.Len())
			guards = append(guards, g)
		}
		sql.WriteString(part.SQL)
	}
	return Text{sql.String(), guards}
}

// Editor holds replacements for parts of a file. They are made from the inside
// out: one that is built from Render of its span takes in those within it.
type Editor struct {
	File *source.File
	// edits are in order, and do not overlap.
	edits []edit
}

type edit struct {
	source.Span
	text Text
}

// within gives the range of the edits that overlap a span.
func (e *Editor) within(at source.Span) (from, to int) {
	from = sort.Search(len(e.edits), func(i int) bool { return e.edits[i].End > at.Start })
	to = from
	for to < len(e.edits) && e.edits[to].Start < at.End {
		to++
	}
	return from, to
}

// Replace puts text in the place of a span. It returns false if the span is empty or cuts through an earlier edit.
func (e *Editor) Replace(at source.Span, text Text) bool {
	from, to := e.within(at)
	if at.End <= at.Start || from < to && (e.edits[from].Start < at.Start || e.edits[to-1].End > at.End) {
		return false
	}
	e.edits = slices.Replace(e.edits, from, to, edit{at, text})
	return true
}

// Absorb takes over another editor's edits of the same file. It returns false if one clashes with an edit of e.
func (e *Editor) Absorb(other *Editor) bool {
	for _, next := range other.edits {
		from, to := e.within(next.Span)
		if from < to && (e.edits[from].Span != next.Span || e.edits[from].text.SQL != next.text.SQL) {
			return false
		}
		e.edits = slices.Replace(e.edits, from, to, next)
	}
	return true
}

// Edited reports whether anything within a span has been replaced.
func (e *Editor) Edited(at source.Span) bool {
	from, to := e.within(at)
	return from < to
}

// Render gives a span's text with the edits made.
func (e *Editor) Render(at source.Span) Text {
	from, to := e.within(at)
	parts := make([]Text, 0, 2*(to-from)+1)
	for _, next := range e.edits[from:to] {
		parts = append(parts, Plain(e.File.Slice(source.Span{Start: at.Start, End: next.Start})), next.text)
		at.Start = next.End
	}
	return Join("", append(parts, Plain(e.File.Slice(at)))...)
}
