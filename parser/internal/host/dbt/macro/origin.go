package macro

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// A macro gives a plain string. Beside the latest such, the Renderer keeps the statement that wrote each
// run of it. That follows the string through the macros that only pass it on, and is lost at a filter.

// written is the text of a macro or a block.
type written struct {
	strings.Builder
	runs []run
}

// run starts at an offset of a text, and lasts to the next.
type run struct {
	offset int
	file   *source.File
	by     *statement
}

// add appends what a statement of a file writes. file is nil if it is not one of the project's macros.
func (w *written) add(text string, by *statement, file *source.File, latest *written) {
	offset := w.Len()
	w.WriteString(text)
	if file != nil && strings.TrimSpace(text) != "" {
		w.runs = append(w.runs, run{offset: offset, file: file, by: by})
	}
	if by.keyword != "" && latest != nil && latest.String() == text {
		for _, inner := range latest.runs {
			inner.offset += offset
			w.runs = append(w.runs, inner)
		}
	}
}

// fragments cuts a text, which one tag of a template has written, where its origin changes.
func (w *written) fragments(tag *statement) (cut Output) {
	text := w.String()
	if head := text[:w.runs[0].offset]; head != "" {
		cut = append(cut, Fragment{Text: head, Start: tag.start, End: tag.end})
	}
	for i, r := range w.runs {
		end := len(text)
		if i+1 < len(w.runs) {
			end = w.runs[i+1].offset
		}
		line, _ := r.file.Position(int32(r.by.start))
		next := Fragment{Text: text[r.offset:end], Start: tag.start, End: tag.end, Origin: ast.Origin{File: r.file.Name, Line: line}}
		if r.by.keyword == "" {
			cut = append(cut, next.ByLine()...)
		} else if next.Text != "" {
			cut = append(cut, next)
		}
	}
	return cut
}

// ByLine cuts text that stands as it is in its Origin, so that each line has its own.
func (f Fragment) ByLine() (lines Output) {
	for line := range strings.Lines(f.Text) {
		f.Text = line
		lines = append(lines, f)
		f.Origin.Line++
	}
	return lines
}
