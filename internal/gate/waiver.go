package gate

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
)

// waiver is a comment that allows one rule for one statement and, if that is a leak, for one source.
type waiver struct {
	rule, reason string
	// line is the comment's own.
	line      int
	statement statement
	// source is the tagged name that it has been used for, or "".
	source string
}

const waiverMark = "bloodline:allow"

var waiverComment = regexp.MustCompile(`(?:--|#|//|/\*)[ \t]*bloodline:allow\b[ \t]*([\w-]*):?([^\r\n]*)`)

// waiverSet reads the waivers of the head's files as they are asked for.
type waiverSet struct {
	*comparison
	byFile map[string][]*waiver
}

func (c *comparison) waivers() *waiverSet {
	return &waiverSet{comparison: c, byFile: map[string][]*waiver{}}
}

func (s *waiverSet) in(file string) []*waiver {
	if _, seen := s.byFile[file]; !seen {
		s.byFile[file] = s.head.waiversIn(file)
	}
	return s.byFile[file]
}

func (s *side) waiversIn(name string) (list []*waiver) {
	file := s.texts.Get(name)
	if _, scanned := s.checksums[name]; !scanned || !strings.Contains(file.Text, waiverMark) { // the pattern is slow on a large file
		return nil
	}
	for _, match := range waiverComment.FindAllStringSubmatchIndex(file.Text, -1) {
		offset := int32(match[0])
		reason, _, _ := strings.Cut(file.Text[match[4]:match[5]], "*/")
		w := &waiver{rule: file.Text[match[2]:match[3]], reason: strings.TrimSpace(reason), line: file.Line(offset)}
		w.statement = s.outline(name).ownerOf(file, offset, match[1] == match[4]+len(reason))
		if w.statement.Start < offset && offset < w.statement.End && inString(file.Text[w.statement.Start:offset]) {
			continue
		}
		list = append(list, w)
	}
	return list
}

// ownerOf finds the statement that a comment is in, or else the last that ends before it on its line, or else the next but a SET or a USE.
// A comment that does not end its line belongs to a statement that follows it there.
func (o *outline) ownerOf(file *source.File, offset int32, endsLine bool) statement {
	var before, after *statement
	line := file.Line(offset)
	for i := range o.statements {
		s := &o.statements[i]
		switch {
		case o.hasBody(*s):
		case s.Start <= offset && offset < s.End:
			return *s
		case s.End <= offset && s.last == line && (before == nil || s.End > before.End):
			before = s
		case s.Start > offset && (after == nil || s.Start < after.Start) && !setsUpSession.MatchString(file.Slice(s.Span)):
			after = s
		}
	}
	if after != nil && after.first == line && !endsLine {
		return *after
	}
	return *cmp.Or(before, after, &statement{first: line, last: line})
}

// hasBody reports whether other statements lie within one, as in a procedure. Each of them needs its own waiver.
func (o *outline) hasBody(outer statement) bool {
	return outer.defines != "" && slices.ContainsFunc(o.statements, func(inner statement) bool { return outer.Start < inner.Start && inner.End <= outer.End })
}

var setsUpSession = regexp.MustCompile(`(?i)^(?:set|use|add\s+jar)\s[^(]*$`)

var closedPiece = regexp.MustCompile(`(?s)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|--[^\n]*|/\*.*?\*/|['"]`)

// inString reports whether the start of a statement ends inside a string.
func inString(start string) bool {
	return slices.ContainsFunc(closedPiece.FindAllString(start, -1), func(piece string) bool { return len(piece) == 1 })
}

// reason gives the reason of a waiver that covers a fault, at its cause or at its victim, or "".
func (s *waiverSet) reason(rule string, f fault) string {
	for _, at := range []Place{f.at, f.victim} {
		var candidates []*waiver
		for _, w := range s.in(at.File) {
			if w.rule == rule && w.reason != "" && s.covers(w, at) {
				candidates = append(candidates, w)
			}
		}
		if rule == ruleLeak {
			candidates = s.forSource(at.File, candidates, f)
			if len(candidates) > 0 {
				candidates[0].source = f.sourceIn(at.File, candidates[0].statement)
			}
		}
		if len(candidates) > 0 {
			return candidates[0].reason
		}
	}
	return ""
}

func (s *waiverSet) covers(w *waiver, at Place) bool {
	if at.Line < min(w.statement.first, w.line) || at.Line > w.statement.last {
		return false
	}
	outline := s.head.outline(at.File)
	meant := outline.statementAt(at)
	if outline.hasBody(meant) {
		return at.within == 0 || w.statement.holds(at)
	}
	return meant.Span == w.statement.Span || meant.Span == source.Span{}
}

// forSource keeps the waivers that may cover a leak's source, the most fitting first.
func (s *waiverSet) forSource(file string, waivers []*waiver, f fault) (fitting []*waiver) {
	for _, w := range waivers {
		source, named, spent := f.sourceIn(file, w.statement), s.taggedNamesIn(w.reason), s.spentOn(file, w)
		isNew := func(origin string) bool { return !slices.Contains(spent, origin) }
		isNamed := func(name string) bool { return name == source || slices.Contains(f.origins, name) }
		switch {
		case len(spent) > 0 && (f.widened || slices.ContainsFunc(f.origins, isNew)):
		case len(named) > 0 && !slices.ContainsFunc(named, isNamed):
		case w.source == source || w.source == "" && len(named) > 0:
			fitting = slices.Insert(fitting, 0, w)
		case w.source == "":
			fitting = append(fitting, w)
		}
	}
	return fitting
}

var dottedName = regexp.MustCompile(`\w+(\.\w+)+(:\$\S*\w)?`)

// taggedNamesIn lists the tagged columns and keys that a waiver's reason names, other than those that are barred.
func (s *waiverSet) taggedNamesIn(reason string) (names []string) {
	for _, name := range dottedName.FindAllString(reason, -1) {
		n, err := s.head.graph.Find(name)
		if err == nil && len(s.head.tags.OnColumn(n)) > 0 && !s.mayBeBarred(n) {
			names = append(names, n.String())
		}
	}
	return names
}

// spentOn lists the origins that a waiver's statement passed on at the base, if the waiver was there already.
// It was granted for those, and for as much of them as got through then.
func (s *waiverSet) spentOn(file string, w *waiver) (origins []string) {
	was := s.baseName(file)
	count := func(list []*waiver) (n int) {
		for _, other := range list {
			if other.rule == w.rule && other.reason == w.reason {
				n++
			}
		}
		return n
	}
	old := s.base.waiversIn(was)
	if count(old) == 0 {
		return nil
	}
	target := writeAt(s.head.graph.Facts(file), w.statement.End-1).Target
	for _, other := range old {
		oldTarget := writeAt(s.base.graph.Facts(was), other.statement.End-1).Target
		// A copy of a waiver on a further statement is a new waiver.
		if other.rule != w.rule || other.reason != w.reason || oldTarget != target && count(s.in(file)) > count(old) {
			continue
		}
		for _, hit := range s.base.tags.On(oldTarget) {
			for _, way := range s.base.waysInto(hit, false, math.MaxInt) {
				if way.hit.File == was && other.statement.holds(placeOf(was, way.hit.Place)) {
					origins = append(origins, s.renamedNode(way.source).String())
				}
			}
		}
	}
	return origins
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
				list = append(list, fault{key: w.rule, at: Place{File: file, Line: w.line}, message: "the waiver '" + strings.TrimSpace("bloodline:allow "+w.rule) + "' " + problem + ", so it waives nothing"})
			}
		}
	}
	return list
}
