package gate

import (
	"path"
	"regexp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/dbtproject"
)

// This file is about the arms of a template. Each is read, though some may never be taken, alone or together.

// armMark matches the start and the end of a block, in Go's templates and in Jinja's. The start is its first group.
var armMark = regexp.MustCompile(`\{[{%]-?\s*(?:(if|range|for|with)\b|end(?:if|for|with)?\s*-?[%}])`)

// isUnderCondition reports whether a place lies in an arm of a template.
func (c *comparison) isUnderCondition(at Place) bool {
	text := c.head.text(at.File)
	if at.within == 0 || int(at.within) > len(text) || c.isDbtModel(at.File) {
		return false
	}
	depth := 0
	for _, mark := range armMark.FindAllStringSubmatch(text[:at.within], -1) {
		if mark[1] != "" {
			depth++
		} else {
			depth--
		}
	}
	return depth > 0
}

// hasSoundWay reports whether a statement that failed is a template's, and is analysed when other arms are taken.
func (c *comparison) hasSoundWay(gap Place) bool {
	statement := c.head.outline(gap.File).statementAt(gap)
	isSame := func(w facts.Write) bool { return statement.Start <= w.Start && w.Start < statement.End }
	hasArms := armMark.MatchString(c.head.texts.Get(gap.File).Slice(statement.Span))
	return hasArms && !c.isDbtModel(gap.File) && slices.ContainsFunc(c.head.graph.Facts(gap.File).Writes, isSame)
}

// isDbtModel is true for a file whose arms dbt does take in turn, as it builds a model first whole and then in increments.
func (c *comparison) isDbtModel(file string) bool {
	return slices.ContainsFunc(c.callers()[file], func(caller string) bool { return path.Base(caller) == dbtproject.FileName })
}
