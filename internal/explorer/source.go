package explorer

import (
	"os"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/bloodline-sql/bloodline/internal/base/secret"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/base/textfile"
)

// Excerpt is the text around a place, in three parts.
type Excerpt struct {
	File string `json:"file"`
	// Line is that of Marked, and FirstLine that of Before.
	Line      int    `json:"line"`
	FirstLine int    `json:"first_line"`
	Before    string `json:"before"`
	Marked    string `json:"marked"`
	After     string `json:"after"`
	// Whole is true if the parts are all of the file.
	Whole bool `json:"whole"`
	// Anchor finds Marked again after the file has changed.
	Anchor string `json:"anchor"`
	// Lost is true if the file has changed since the place was given, and its text is not found. Nothing is marked then.
	Lost bool `json:"lost"`
}

// The bounds of an excerpt, on each side of its mark. The mark is at most excerptBytes too.
const (
	excerptLines = 150
	excerptBytes = 32 << 10
)

// Source gives the text around a place, and marks its span or else its line.
// If the place is of another version of the file, only an anchor from an earlier excerpt can find it.
func (s *Snapshot) Source(at Place, anchor string) (*Excerpt, error) {
	text, err := s.scannedText(at.File)
	if err != nil {
		return nil, err
	}
	file, found := source.NewFile(at.File, text), true
	switch {
	case at.Version != "" && at.Version != s.versions.Get(at.File):
		at.Start, at.End, found = findAnchor(text, anchor)
		if !found {
			at.Start = startOfLine(file, at.Line)
			at.End = at.Start
		}
	case at.Start == at.End:
		if at.Line < 1 || at.Line > file.Line(int32(len(text))) {
			return nil, Refuse(Invalid, "the file has no line %d", at.Line)
		}
		at.Start = startOfLine(file, at.Line)
		at.End = at.Start + len(file.LineText(at.Line))
	case at.Start > at.End || at.End > len(text):
		return nil, Refuse(Invalid, "start and end must be in order, within the file's %d bytes", len(text))
	}
	start, end := runeStart(text, at.Start), runeStart(text, min(at.End, at.Start+excerptBytes))
	line := file.Line(int32(start))
	from := runeStart(text, max(startOfLine(file, line-excerptLines), start-excerptBytes))
	to := runeStart(text, min(startOfLine(file, file.Line(int32(end))+excerptLines+1), end+excerptBytes))
	if found {
		anchor = anchorOf(text, start, end)
	}
	unix := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace
	return &Excerpt{
		File: at.File, Line: line, FirstLine: file.Line(int32(from)), Whole: from == 0 && to == len(text),
		Before: unix(text[from:start]), Marked: unix(text[start:end]), After: unix(text[end:to]),
		Anchor: anchor, Lost: !found,
	}, nil
}

// startOfLine gives the length of the text for a line beyond its last.
func startOfLine(file *source.File, line int) int {
	return sort.Search(len(file.Text), func(offset int) bool { return file.Line(int32(offset)) >= line })
}

func runeStart(text string, offset int) int {
	for offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}

// scannedText reads a file, without its passwords, only if it is, byte for byte, one that was scanned.
// Whatever has since taken its name, such as a link to another file, is not shown.
func (s *Snapshot) scannedText(name string) (string, error) {
	hash, scanned := s.graph.FileHash(name)
	if !scanned {
		return "", Refuse(NotFound, "%s is not among the files that were scanned", name)
	}
	path := s.path(name)
	changed := Refuse(Changed, "%s has changed since the scan, or cannot be read; run 'bloodline scan'", name)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > textfile.MaxSize {
		return "", changed
	}
	content, err := os.ReadFile(path)
	if err != nil || !strings.HasSuffix(hash, textfile.Hash(content)) {
		return "", changed
	}
	text, err := textfile.DecodeAs(content, s.project.Config.For(name).Encoding)
	if err != nil {
		return "", Refuse(Invalid, "%s", name+": "+err.Error())
	}
	return secret.Hide(text), nil
}
