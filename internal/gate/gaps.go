package gate

import (
	"fmt"
	"slices"
	"strings"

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
				if help := s.diagnostics[file][i].Help; failed && help != "" {
					f.message += "; " + help
				}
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
		c.doubtIfReadInPart(f, f.victim)
		f.warnsOnly = f.warnsOnly || c.isForOtherEngine(f.victim.File)
		if !f.warnsOnly && c.hasSoundWay(f.victim) {
			f.warnOnly("it can be with other arms of its template, and these may never be taken together")
		}
		if isLimit := strings.HasPrefix(f.key, source.CodeLimit+" "); isLimit && !f.warnsOnly && c.base.readsInPart(c.baseName(f.victim.File)) {
			f.warnOnly("the file was too large to analyse whole before, too")
		}
	}
	return list
}

// isForOtherEngine reports whether a new file is sound in another dialect than the configured one, and what was not analysed of it
// names no table that was there. It can then neither break nor leak one.
func (c *comparison) isForOtherEngine(file string) bool {
	if _, isOld := c.base.checksums[c.baseName(file)]; isOld {
		return false
	}
	isFault := func(d source.Diagnostic) bool {
		return d.Fails() && !strings.HasPrefix(d.Help, source.HelpOtherDialect)
	}
	touchesOld := func(gap facts.Gap) bool {
		return gap.AnyTable || slices.ContainsFunc(slices.Concat(gap.Tables, gap.Targets), func(table string) bool { return c.base.graph.Table(table) != nil })
	}
	return slices.ContainsFunc(c.head.diagnostics[file], source.Diagnostic.Fails) && !slices.ContainsFunc(c.head.diagnostics[file], isFault) &&
		!slices.ContainsFunc(c.head.graph.Facts(file).Gaps, touchesOld)
}

// doubtIfReadInPart is for a fault that comes from an unedited statement of a program which is too large to go through whole.
// Any edit may move the point where its analysis stops, so that statements seem to come and go.
func (c *comparison) doubtIfReadInPart(f *fault, cause Place) {
	if !c.head.readsInPart(cause.File) || !c.base.readsInPart(c.baseName(cause.File)) {
		return
	}
	if _, edited := c.onChange(cause); !edited && !c.losesWordOf(cause.File, f.key) {
		f.warnOnly("this may be only because " + cause.File + " is not analysed whole")
	}
}

// losesWordOf reports whether a change takes out of a file a word that a text has, as it does to rename what the text is about.
func (c *comparison) losesWordOf(file, text string) bool {
	now := c.head.words.Get(file)
	for word := range c.base.words.Get(c.baseName(file)) {
		if !now[word] && strings.Contains(text, word) {
			return true
		}
	}
	return false
}

func (s *side) readsInPart(file string) bool {
	return slices.ContainsFunc(s.graph.Facts(file).Gaps, func(gap facts.Gap) bool {
		return gap.Code == source.CodeLimit || gap.Message == source.TooManyWays
	})
}

// failsTheGate gives a test for the places in statements that fail it already: new ones that cannot be analysed, and those that lack a column.
func (c *comparison) failsTheGate() func(Place) bool {
	waivers, files, failed := c.waivers(), map[string]bool{}, map[Place]bool{}
	add := func(rule string, faults []fault) {
		if level := c.head.config.Gate.Rules[rule]; level != "" && level != "error" {
			return
		}
		for _, f := range faults {
			if !f.warnsOnly && waivers.reason(rule, f) == "" {
				files[f.victim.File], failed[c.head.statementStart(f.victim)] = true, true
			}
		}
	}
	add(ruleUnanalyzable, c.unanalyzable())
	add(ruleBroken, c.lostColumns())
	return func(at Place) bool { return files[at.File] && failed[c.head.statementStart(at)] }
}

// hasLostColumn reports whether an unedited statement names a column that is gone. That name stands for no other column, so no tag passes by it.
func (c *comparison) hasLostColumn(at Place) bool {
	_, edited := c.onChange(at)
	statement := c.head.outline(at.File).statementAt(at)
	return !edited && slices.ContainsFunc(c.head.graph.Facts(at.File).Missing, func(m facts.Missing) bool { return statement.holds(placeOf(at.File, m.Place)) })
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
