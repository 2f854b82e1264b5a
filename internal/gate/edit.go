package gate

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/parallel"
)

// findChangedFiles lists the files whose content or facts differ, and matches new ones to those that are gone.
func (c *comparison) findChangedFiles() {
	c.base.checksums, c.head.checksums = c.base.graph.Checksums(), c.head.graph.Checksums()
	gone := map[string]string{} // by the last part of its name, by its hash, and by the tables that it writes
	likeness := func(s *side, name string) []string {
		hash, _ := s.graph.FileHash(name)
		targets := ""
		for _, w := range s.graph.Facts(name).Writes {
			targets += " " + w.Target
		}
		return slices.DeleteFunc([]string{hash, path.Base(name), targets}, func(key string) bool { return strings.TrimSpace(key) == "" })
	}
	for _, name := range slices.Sorted(maps.Keys(c.base.checksums)) {
		if _, stays := c.head.checksums[name]; !stays {
			c.files = append(c.files, name)
			for _, key := range likeness(c.base, name) {
				gone[key] = name
			}
		}
	}
	c.renamed = map[string]string{}
	for name, sum := range c.head.checksums {
		before, known := c.base.checksums[name]
		if before != sum {
			c.files = append(c.files, name)
		}
		if !known && len(gone) > 0 {
			keys := likeness(c.head, name)
			if i := slices.IndexFunc(keys, func(key string) bool { return gone[key] != "" }); i >= 0 {
				c.renamed[name] = gone[keys[i]]
			}
		}
	}
	slices.Sort(c.files)
	c.renamedTo = map[string]string{}
	for _, name := range c.files {
		if was, ok := c.renamed[name]; ok {
			c.renamedTo[was] = name
		}
	}
}

// edit is how the lines of one file have changed. A change of spacing alone does not count.
type edit struct {
	hunks []hunk
	// lastLine is the last of the head that is not empty.
	lastLine int
}

// hunk puts added lines in place of removed ones. Each side's first line is counted from 1.
type hunk struct{ base, removed, head, added int }

// edit compares a file of the head with what it was.
func (c *comparison) edit(name string) *edit {
	if c.edits[name] == nil {
		c.edits[name] = c.diff(name)
	}
	return c.edits[name]
}

func (c *comparison) diff(name string) *edit {
	return diffLines(c.base.text(c.baseName(name)), c.head.text(name))
}

// diffFiles compares the files whose writes have changed, on all cores.
func (c *comparison) diffFiles() {
	var files []string
	for _, p := range c.pairs {
		if p.head != nil {
			files = append(files, p.head.file)
		}
	}
	slices.Sort(files)
	files = slices.Compact(files)
	edits := make([]*edit, len(files))
	parallel.Each(len(files), func(i int) { edits[i] = c.diff(files[i]) })
	for i, file := range files {
		c.edits[file] = edits[i]
	}
}

func diffLines(before, after string) *edit {
	squeeze := func(text string) string {
		text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
		return strings.TrimRight(strings.Map(func(r rune) rune {
			if unicode.IsSpace(r) && r != '\n' {
				return -1
			}
			return r
		}, text), "\n") + "\n"
	}
	before, after = squeeze(before), squeeze(after)
	e, line, offset, shift := &edit{lastLine: strings.Count(after, "\n")}, 1, 0, 0
	for _, change := range udiff.Lines(before, after) {
		line, offset = line+strings.Count(before[offset:change.Start], "\n"), change.Start
		h := hunk{base: line, removed: strings.Count(before[change.Start:change.End], "\n"), head: line + shift, added: strings.Count(change.New, "\n")}
		e.hunks, shift = append(e.hunks, h), shift+h.added-h.removed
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
