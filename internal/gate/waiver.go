package gate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
)

// waiver is a comment that allows one rule for one statement.
type waiver struct {
	rule, reason string
	// line is the comment's. It covers the lines from first to last.
	line, first, last int
}

var waiverComment = regexp.MustCompile(`(?:--|#|//|/\*)[ \t]*bloodline:allow\b[ \t]*([\w-]*):?([^\r\n]*)`)

// waiverSet reads the waivers of the head's files as they are asked for.
type waiverSet struct {
	head   *side
	byFile map[string][]waiver
}

func (c *comparison) waivers() *waiverSet { return &waiverSet{c.head, map[string][]waiver{}} }

func (s *waiverSet) in(file string) []waiver {
	list, seen := s.byFile[file]
	if seen {
		return list
	}
	script := s.head.scripts.Get(file)
	text := script.File.Text
	if !strings.Contains(text, "bloodline:allow") { // the pattern is slow on a large file
		text = ""
	}
	for _, match := range waiverComment.FindAllStringSubmatchIndex(text, -1) {
		offset := int32(match[0])
		reason, _, _ := strings.Cut(text[match[4]:match[5]], "*/")
		w := waiver{rule: text[match[2]:match[3]], reason: strings.TrimSpace(reason), line: script.File.Line(offset)}
		// It belongs to the statement that it is in, that ends on its line, or that comes next.
		var owner *source.Span
		for _, statement := range script.Statements {
			if _, last := lines(script.File, statement.Span); (statement.End > offset || last == w.line) && (owner == nil || statement.Start < owner.Start) {
				owner = &statement.Span
			}
		}
		if owner != nil && owner.Start < offset && offset < owner.End && inString(text[owner.Start:offset]) {
			continue
		}
		w.first, w.last = w.line, w.line
		if owner != nil {
			w.first, w.last = lines(script.File, *owner)
		}
		list = append(list, w)
	}
	s.byFile[file] = list
	return list
}

var closedPiece = regexp.MustCompile(`(?s)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|--[^\n]*|/\*.*?\*/|['"]`)

// inString reports whether the start of a statement ends inside a string.
func inString(start string) bool {
	return slices.ContainsFunc(closedPiece.FindAllString(start, -1), func(piece string) bool { return len(piece) == 1 })
}

// reason gives the reason of a waiver of a rule at any of some places, or "".
func (s *waiverSet) reason(rule string, places ...Place) string {
	for _, at := range places {
		for _, w := range s.in(at.File) {
			if w.rule == rule && w.reason != "" && min(w.first, w.line) <= at.Line && at.Line <= w.last {
				return w.reason
			}
		}
	}
	return ""
}

func (c *comparison) badWaivers() (list []fault) {
	waivers := c.waivers()
	for _, file := range c.files {
		for _, w := range waivers.in(file) {
			problem := "gives no reason"
			if !slices.ContainsFunc(Rules, func(r Rule) bool { return r.Name == w.rule && r.waivable() }) {
				problem = "names no rule that can be waived"
			} else if w.reason != "" {
				continue
			}
			if c.edit(file).nearest(w.line, w.line, w.line) > 0 {
				list = append(list, fault{key: w.rule, at: Place{file, w.line}, message: "the waiver '" + strings.TrimSpace("bloodline:allow "+w.rule) + "' " + problem + ", so it waives nothing"})
			}
		}
	}
	return list
}
