package gate

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// excuseMissing says why the use of a column that no definition has may be no fault, or no new one. It gives "" if it is.
func (c *comparison) excuseMissing(m facts.Missing, victim Place) string {
	column, _, _ := strings.Cut(m.Column, ".")
	if file := c.unreadMigration(column); file != "" {
		return file + " may add it"
	}
	for _, table := range m.Tables {
		if catalog.Glob(bareName(table)) == "*" {
			return "a variable names the table, which may be another one by then"
		}
		if file := c.adderOf(graph.Node{Table: table, Column: column}, victim); file != "" {
			return file + " may add it"
		}
		if held := c.head.graph.Lookup(table); held != nil {
			if reason := c.head.acrossWarehouses(Place{File: held.File, Line: held.Line}, victim); reason != "" {
				return reason
			}
		}
	}
	if file := c.outgrewDefinition(m); file != "" {
		return file + " used it before, so the table may have more than its job's CREATE says"
	}
	if c.isUnderCondition(victim) {
		return "that is in an arm of a template, which may not be taken"
	}
	if c.wasHiddenByGap(m, victim) {
		return "the statement named it before too, when it could not be analysed"
	}
	return ""
}

// misfitOf finds a table of which the base already used many columns that its definition lacks. That definition is then
// out of date, or is of a namesake in another database. It gives "" for none.
func (c *comparison) misfitOf(tables []string) string {
	const many = 3
	for _, table := range tables {
		lacking := map[string]bool{}
		for _, file := range c.base.graph.Mentioning(table, facts.Reads) {
			for _, old := range c.base.graph.Facts(file).Missing {
				if slices.Equal(old.Tables, []string{table}) {
					lacking[old.Column] = true
				}
			}
			if len(lacking) >= many {
				return table
			}
		}
	}
	return ""
}

// hasOtherDefinition reports whether a table's definition now comes from another file, while the old one is still there.
func (c *comparison) hasOtherDefinition(table string) bool {
	was, now := c.base.graph.Lookup(table), c.head.graph.Lookup(table)
	return was != nil && now != nil && was.File != now.File && c.head.outline(was.File).declares[table].defined
}

// adderOf finds a job that adds a column, which another drops when it is done, or other dynamic SQL than the victim that names it and its table.
// It gives "" for none.
func (c *comparison) adderOf(column graph.Node, victim Place) string {
	s := c.head
	for _, file := range s.graph.Mentioning(column.Table, facts.Declares) {
		if altered, ok := s.outline(file).altered[column]; ok && !altered.isGone && !s.isMigration(file) && c.runFiles()[file] {
			return file
		}
	}
	for _, touch := range slices.Concat(s.graph.UnanalysedOn(column.Table), s.graph.OnAnyTable()) {
		if touch.Unanalysed == nil || touch.File == victim.File && touch.Unanalysed.Start < victim.within && victim.within <= touch.Unanalysed.End {
			continue
		}
		text := s.texts.Get(touch.File).Slice(touch.Unanalysed.Span)
		if strings.Contains(strings.ToLower(text), "add") && hasWord(text, column.Column) && hasWord(text, bareName(column.Table)) {
			return touch.File
		}
	}
	return ""
}

// outgrewDefinition finds an old user of a missing column, in a table that a job creates only if it does not exist.
// Such a CREATE has no effect after the first run, so a column that is added by hand is seldom added there. It gives "" for none.
func (c *comparison) outgrewDefinition(m facts.Missing) string {
	if len(m.Tables) != 1 || c.ownMaker(m.Tables[0]) == "" || c.base.outline(c.base.graph.Lookup(m.Tables[0]).File).declares[m.Tables[0]].replaces {
		return ""
	}
	for _, file := range c.base.graph.Mentioning(m.Tables[0], facts.Reads) {
		if slices.ContainsFunc(c.base.graph.Facts(file).Missing, func(old facts.Missing) bool { return old.Column == m.Column && slices.Equal(old.Tables, m.Tables) }) {
			return file
		}
	}
	return ""
}

// wasHiddenByGap reports whether a missing column is an old fault of a statement whose syntax the change mends.
func (c *comparison) wasHiddenByGap(m facts.Missing, victim Place) bool {
	column, _, _ := strings.Cut(m.Column, ".")
	file, now := c.baseName(victim.File), c.head.outline(victim.File).statementAt(victim)
	return slices.ContainsFunc(c.base.graph.Facts(file).Gaps, func(gap facts.Gap) bool {
		line := c.whereWas(placeOf(file, gap.Place)).Line
		isSameStatement := now.first <= line && line <= now.last && len(m.Tables) > 0 && isSubset(m.Tables, gap.Tables)
		return gap.Failed() && isSameStatement && hasWord(c.base.texts.Get(file).Slice(gap.Span), column)
	})
}
