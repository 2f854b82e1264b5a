package gate

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/governance/tagging"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
)

// This file judges the edits to a user's functions that are not written in SQL, whose code is not followed.

// editedUDF is the first changed line of such a function.
type editedUDF struct {
	name string
	at   Place
}

var (
	definitionLine = regexp.MustCompile(`^\s*(?:\{%-?\s*macro\s+|(?:\w+\s+)*?(?:def|val|var)\s+)?(\w+)\s*(?:[(\[:]|=[^=])`)
	startsBlock    = regexp.MustCompile(`^\s*(?:\{%-?\s*macro|(?:\w+\s+)*?def)\s|(?i)\budf\b|_udf\(`)
	foreignBody    = regexp.MustCompile(`(?i)\blanguage\s+'?(?:js|javascript|java|scala|python|plpython\w*|plv8)\b`)
)

// definitionAround gives the name of the function or macro that a line lies in, and its first line with any decorator. It gives "" for none.
func (s *side) definitionAround(at Place) (name, header string) {
	const longest = 300 // lines of a function
	file := s.texts.Get(at.File)
	depth := indentOf(file.LineText(at.Line)) + 1
	for number := at.Line; number > max(0, at.Line-longest); number-- {
		line := file.LineText(number)
		if strings.TrimSpace(line) == "" || indentOf(line) >= depth && !strings.Contains(line, "macro ") {
			continue
		}
		depth = indentOf(line)
		if found := definitionLine.FindStringSubmatch(line); found != nil && startsBlock.MatchString(line) {
			if above := file.LineText(number - 1); strings.HasPrefix(strings.TrimSpace(above), "@") {
				line = above + line
			}
			return strings.ToLower(found[1]), line
		}
	}
	return "", ""
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// findEditedUDFs goes through the changed lines of files that were there before.
func (c *comparison) findEditedUDFs() (list []editedUDF) {
	for _, file := range c.files {
		if !c.base.has(c.baseName(file)) || !c.head.has(file) {
			continue
		}
		udfAt := c.udfFinder(file)
		if udfAt == nil {
			continue
		}
		for _, h := range c.edit(file).hunks {
			at := Place{File: file, Line: min(h.head, c.edit(file).lastLine)}
			if name := udfAt(at); name != "" {
				list = append(list, editedUDF{name: name, at: at})
			}
		}
	}
	return list
}

// udfFinder gives a function that names the UDF to which a line of a file belongs, or gives "". It is nil if the file can have none.
func (c *comparison) udfFinder(file string) func(Place) string {
	if !slices.Contains(programExtensions, path.Ext(file)) {
		if text := c.head.text(file); !strings.Contains(text, "LANGUAGE") && !strings.Contains(text, "language") {
			return nil
		}
		return c.head.foreignFunctionAt
	}
	var wrappers strings.Builder
	for _, user := range append(slices.Clip(c.callers()[file]), file) {
		for line := range strings.Lines(strings.ToLower(c.head.text(user))) {
			if strings.Contains(line, "udf") {
				wrappers.WriteString(line)
			}
		}
	}
	if wrappers.Len() == 0 {
		return nil
	}
	wrapped := wordsOf(wrappers.String())
	return func(at Place) string {
		if name, header := c.head.definitionAround(at); wrapped[name] || strings.Contains(strings.ToLower(header), "udf") {
			return name
		}
		return ""
	}
}

// foreignFunctionAt names the function that the statement at a place creates in another language, or gives "".
func (s *side) foreignFunctionAt(at Place) string {
	text := s.texts.Get(at.File).Slice(s.outline(at.File).statementAt(at).Span)
	if found := createsFunction.FindStringSubmatch(text); found != nil && foreignBody.MatchString(text) {
		return strings.ToLower(found[1])
	}
	return ""
}

var createsFunction = regexp.MustCompile("(?is)^create\\b.*?\\bfunction\\s+(?:if\\s+not\\s+exists\\s+)?(?:\\S*\\.)?[`\"]?(\\w+)")

// leaksThroughUDFs warns of the old leaks that pass through an edited one, which may now leave more of the value.
func (c *comparison) leaksThroughUDFs() (list []fault) {
	if len(c.editedUDFs) == 0 {
		return nil
	}
	seen := map[Place]bool{}
	for _, hit := range c.head.tags.Hits {
		if c.barring(hit) == "" || !c.wasTagged(hit) {
			continue
		}
		for _, edited := range c.editedUDFs {
			if seen[edited.at] || !slices.ContainsFunc(hit.Path()[1:], func(hop *tagging.Hit) bool { return c.mayCall(hop, edited) }) {
				continue
			}
			seen[edited.at] = true
			f := c.leak(shortestWay(hit), leakKey(hit)+" through "+edited.name, c.barring(hit))
			f.at = edited.at
			f.warnOnly(fmt.Sprintf("it got there before, but the code of %s has changed, and may leave more of the value", edited.name))
			list = append(list, f)
		}
	}
	return list
}

// mayCall reports whether the last step to a hit calls a UDF by its name or, as a program may give it any, calls some UDF where that one is at hand.
func (c *comparison) mayCall(hit *tagging.Hit, udf editedUDF) bool {
	isAtHand := slices.Contains(programExtensions, path.Ext(udf.at.File)) && (hit.File == udf.at.File || slices.Contains(c.head.included.Get(hit.File), udf.at.File))
	return slices.ContainsFunc(facts.Functions(c.head.hopsInto(hit)[0].Via), func(called string) bool {
		return bareName(called) == udf.name || isAtHand && function.Named(called) == function.Unknown
	})
}
