package gate

import (
	"cmp"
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
	lines := strings.Split(s.text(at.File), "\n")
	if at.Line < 1 || at.Line > len(lines) {
		return "", ""
	}
	depth := indentOf(lines[at.Line-1]) + 1
	for i, line := range slices.Backward(lines[:at.Line]) {
		if strings.TrimSpace(line) == "" || indentOf(line) >= depth && !strings.Contains(line, "macro ") {
			continue
		}
		depth = indentOf(line)
		if found := definitionLine.FindStringSubmatch(line); found != nil && startsBlock.MatchString(line) {
			if i > 0 && strings.HasPrefix(strings.TrimSpace(lines[i-1]), "@") {
				line = lines[i-1] + line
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
		if !c.base.has(c.baseName(file)) || !mayDefineUDF(file, c.head.text(file)) {
			continue
		}
		for _, h := range c.edit(file).hunks {
			at := Place{File: file, Line: min(h.head, c.edit(file).lastLine)}
			if name := c.udfAt(at); name != "" {
				list = append(list, editedUDF{name: name, at: at})
			}
		}
	}
	return list
}

func mayDefineUDF(file, text string) bool {
	isProgram := slices.Contains(programExtensions, path.Ext(file))
	return isProgram || strings.Contains(text, "LANGUAGE") || strings.Contains(text, "language")
}

// udfAt names the UDF that a line belongs to, or gives "".
func (c *comparison) udfAt(at Place) string {
	if !slices.Contains(programExtensions, path.Ext(at.File)) {
		text := c.head.texts.Get(at.File).Slice(c.head.outline(at.File).statementAt(at).Span)
		if found := createsFunction.FindStringSubmatch(text); found != nil && foreignBody.MatchString(text) {
			return strings.ToLower(found[1])
		}
		return ""
	}
	name, header := c.head.definitionAround(at)
	if name == "" || strings.Contains(strings.ToLower(header), "udf") {
		return name
	}
	wrapped := regexp.MustCompile(`(?i)(?:udf|register)\([^\n]*\b` + name + `\b`)
	if slices.ContainsFunc(append(slices.Clip(c.callers()[at.File]), at.File), func(file string) bool { return wrapped.MatchString(c.head.text(file)) }) {
		return name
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
	isAtHand := slices.Contains(programExtensions, path.Ext(udf.at.File)) && (hit.File == udf.at.File || slices.Contains(c.head.included(hit.File), udf.at.File))
	return slices.ContainsFunc(facts.Functions(c.head.hopsInto(hit)[0].Via), func(called string) bool {
		return bareName(called) == udf.name || isAtHand && cmp.Or(function.Named(called), function.Unknown) == function.Unknown
	})
}
