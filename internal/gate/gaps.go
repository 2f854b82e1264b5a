package gate

import (
	"fmt"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/governance/tagging"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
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
	return append(slices.Compact(notes), c.remarks...)
}

// widenReach adds to reached what a tag may get to although no change leads there: by a star over unknown
// columns, by a gap that a changed file has or that reads what is reached, or by a new name for some data.
func (c *comparison) widenReach() {
	if c.reached == nil {
		return
	}
	g, search := c.head.graph, graph.NewSearch[string]()
	for n := range c.reached {
		search.Add(n.Table)
	}
	filled := map[string]bool{}
	fill := func(targets ...string) {
		var starts []graph.Node
		for _, table := range targets {
			if !filled[table] {
				filled[table] = true
				starts = append(starts, graph.Node{Table: table, Column: catalog.Rest})
				starts = append(starts, c.head.startsOf(&Change{Change: Rows, Table: table, node: graph.Node{Table: table}})...)
			}
		}
		for n := range g.Reach(starts, downstream).Depths {
			c.reached[graph.Node{Table: n.Table, Column: n.Column}], c.reached[graph.Node{Table: n.Table}] = true, true
			search.Add(n.Table)
		}
	}
	for _, p := range c.pairs {
		if p.head != nil && p.head.find(catalog.Rest) >= 0 {
			fill(p.target)
		}
	}
	for _, file := range c.files {
		for _, gap := range g.Facts(file).Gaps {
			fill(gap.Targets...)
		}
		tables, ofDatabase := c.newAliases(file)
		if ofDatabase {
			c.reached = nil
			return
		}
		fill(tables...)
	}
	for table := range search.Nodes {
		for _, touch := range g.UnanalysedOn(table) {
			fill(touch.Unanalysed.Targets...)
		}
		for _, w := range g.Readers(table) {
			if w.Target != "" && slices.ContainsFunc(w.Columns, func(column facts.Column) bool { return column.Incomplete }) {
				fill(w.Target)
			}
		}
	}
}

// newAliases lists the tables to which a file newly gives a folder or a name, and reports whether it gives a folder to a database.
func (c *comparison) newAliases(file string) (tables []string, ofDatabase bool) {
	was, now := c.base.graph.Facts(c.baseName(file)), c.head.graph.Facts(file)
	type use struct {
		table, database, folder string
		layout                  ast.Layout
	}
	useOf := func(s facts.Storage) use {
		return use{table: s.Table, database: s.Database, folder: s.Location, layout: s.Layout}
	}
	old := map[use]bool{}
	for _, storage := range was.Storage {
		old[useOf(storage)] = true
	}
	for _, storage := range now.Storage {
		if !old[useOf(storage)] {
			tables, ofDatabase = append(tables, storage.Table), ofDatabase || storage.Table == ""
		}
	}
	for _, rename := range now.Renames {
		tables = append(tables, rename.Table)
	}
	return tables, ofDatabase
}

// hopsAcrossGaps lists the hops into a hit by the statements that were not analysed and may write its table.
func (s *side) hopsAcrossGaps(hit *tagging.Hit) (hops []hop) {
	for _, touch := range s.graph.UnanalysedNaming(hit.Node.Table) {
		if !touch.Writes {
			continue
		}
		step := graph.Step{File: touch.File, Place: touch.At, Kind: facts.Transformation}
		gap := fmt.Sprintf("a statement that was not analysed at %s:%d", touch.File, touch.Line)
		for _, table := range touch.Unanalysed.Tables {
			for _, from := range s.tags.On(table) {
				if table != hit.Node.Table && from.Tag == hit.Tag && (from.Node.Column == "") == (hit.Node.Column == "") {
					hops = append(hops, hop{Step: step, from: from, to: hit, gap: gap, unanalysed: true})
				}
			}
		}
	}
	return hops
}
