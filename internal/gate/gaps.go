package gate

import (
	"fmt"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// gaps lists the statements of the changed files that were not analysed, each known by its words.
func (c *comparison) gaps(s *side, failed bool) (list []fault) {
	for _, file := range c.files {
		for _, gap := range s.graph.Facts(file).Gaps {
			if gap.Failed() != failed {
				continue
			}
			f := fault{key: gap.Code + " " + s.outline(file).gapWords[gap.Start], victim: placeOf(file, gap.Place), message: gap.Message}
			if i := slices.IndexFunc(s.diagnostics[file], func(d source.Diagnostic) bool {
				return d.Code == gap.Code && gap.Start <= d.Span.Start && d.Span.Start <= gap.End
			}); i >= 0 {
				f.victim.Line = s.diagnostics[file][i].Line
			}
			list = append(list, f)
		}
	}
	return list
}

func (c *comparison) unanalyzable() []fault {
	list := fresh(c.gaps(c.base, true), c.gaps(c.head, true))
	for i := range list {
		f := &list[i]
		f.at, f.message = c.blame(f.victim), fmt.Sprintf("the statement at %s cannot be analysed: %s", f.victim, f.message)
	}
	return list
}

// failsTheGate gives a test for the places in new statements that cannot be analysed, if those are errors.
func (c *comparison) failsTheGate() func(Place) bool {
	var failed []fault
	if level := c.head.config.Gate.Rules[ruleUnanalyzable]; level == "" || level == "error" {
		waivers := c.waivers()
		failed = slices.DeleteFunc(c.unanalyzable(), func(f fault) bool { return waivers.reason(ruleUnanalyzable, f) != "" })
	}
	starts := map[Place]bool{}
	for _, f := range failed {
		starts[Place{File: f.victim.File, within: f.victim.within}] = true
	}
	return func(at Place) bool { return starts[Place{File: at.File, within: at.within}] }
}

// notes tells of new dynamic SQL, and of new statements whose tables are not known.
func (c *comparison) notes() (notes []string) {
	unresolved := func(s *side) (list []fault) {
		for _, file := range c.files {
			for _, touch := range graph.UnresolvedUses(s.graph.Facts(file)) {
				if catalog.ParseName(touch.Name).IsPath() && !touch.AnyTable() { // a folder for each day is usual
					continue
				}
				list = append(list, fault{key: touch.Name, victim: placeOf(file, touch.At), message: "it is not known which table " + touch.Name + " is"})
			}
		}
		return append(list, c.gaps(s, false)...)
	}
	for _, f := range fresh(unresolved(c.base), unresolved(c.head)) {
		notes = append(notes, fmt.Sprintf("%s: the gate cannot see all that this does: %s", f.victim, f.message))
	}
	return append(notes, c.remarks...)
}
