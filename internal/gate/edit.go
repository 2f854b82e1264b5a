package gate

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
)

// edit is how the lines of one file have changed. A change of spacing alone does not count.
type edit struct {
	hunks []hunk
	// lastLine is the last of the head that is not empty.
	lastLine int
}

// hunk puts added lines in place of removed ones. Each side's first line is counted from 1.
type hunk struct{ base, removed, head, added int }

// edit compares a file of the head with what it was.
func (c *comparison) edit(name string) *edit { return c.edits.Get(name) }

func (c *comparison) diff(name string) (*edit, int) {
	return diffLines(c.base.text(c.baseName(name)), c.head.text(name)), 0
}

// squeezedLines gives the lines of a text without their spaces, up to the last that has anything else.
func squeezedLines(text string) []string {
	var kept strings.Builder
	kept.Grow(len(text))
	for i, r := range text {
		switch {
		case r == ' ':
		case r > ' ' && r < utf8.RuneSelf, r == '\n':
			kept.WriteByte(byte(r))
		case r == '\r' && !strings.HasPrefix(text[i:], "\r\n"):
			kept.WriteByte('\n')
		case !unicode.IsSpace(r):
			kept.WriteRune(r)
		}
	}
	return strings.Split(strings.TrimRight(kept.String(), "\n"), "\n")
}

func diffLines(before, after string) *edit {
	was, now := squeezedLines(before), squeezedLines(after)
	e := &edit{lastLine: len(now)}
	for _, d := range lcs.DiffLines(was, now) {
		e.hunks = append(e.hunks, hunk{base: d.Start + 1, removed: d.End - d.Start, head: d.ReplStart + 1, added: d.ReplEnd - d.ReplStart})
	}
	return e
}

// headLine gives where a line of the base is now, or where it was taken out.
func (e *edit) headLine(base int) int {
	shift := 0
	for _, h := range e.hunks {
		if base < h.base {
			break
		} else if base < h.base+h.removed {
			return h.head + min(base-h.base, max(h.added-1, 0))
		}
		shift += h.added - h.removed
	}
	return base + shift
}

// nearest gives the changed line between first and last that is closest to line, or 0.
func (e *edit) nearest(line, first, last int) (best int) {
	distance := func(at int) int { return max(at-line, (line-at)*2) } // what bounds a read comes after it
	for _, h := range e.hunks {
		at := min(max(line, h.head), h.head+max(h.added-1, 0))
		if h.added == 0 && at == last+1 {
			at = last
		}
		if at >= first && at <= last && (best == 0 || distance(at) < distance(best)) {
			best = at
		}
	}
	return best
}

// onChange moves a place to the nearest changed line of its statement. It returns false if there is none.
func (c *comparison) onChange(at Place) (Place, bool) {
	e := c.edit(at.File)
	if len(e.hunks) == 0 {
		return at, false
	}
	statement := c.head.outline(at.File).statementAt(at)
	line := e.nearest(at.Line, statement.first, statement.last)
	if line == 0 {
		return at, false
	}
	at.Line = line
	return at, true
}

// whereWas gives the place in the head of a line of the base. For a file that is gone, that is the line itself.
func (c *comparison) whereWas(at Place) Place {
	at = at.WholeLine()
	if !c.head.has(at.File) {
		at.File = cmp.Or(c.renamedTo[at.File], at.File)
	}
	if c.head.has(at.File) {
		e := c.edit(at.File)
		at.Line = min(e.headLine(at.Line), e.lastLine)
	}
	return at
}

func placeOf(file string, at facts.Place) Place {
	return Place{File: file, Line: int(at.Line), within: at.Start + 1}
}
