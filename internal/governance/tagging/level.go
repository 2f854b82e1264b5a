package tagging

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
)

// This file finds the hits that lie one hop beyond a level. It goes through the level's tables, and then
// through the files that read them, so that each is unpacked once however large the graph.

// hop is a hit beyond a level, with the position there of the one that it comes from.
type hop struct {
	from int
	*Hit
}

// span is the run of a level's hits that lie on one table.
type span struct{ first, end int }

// advance offers every hit that lies one hop beyond the present level.
func (s *spreader) advance() {
	level := s.next
	s.next = nil
	slices.SortFunc(level, func(a, b *Hit) int {
		if c := a.Node.Compare(b.Node); c != 0 {
			return c
		}
		return cmp.Compare(a.Tag, b.Tag)
	})
	spans := spansOf(level)
	aliases, gaps, readers := make([][]hop, len(spans)), make([][]hop, len(spans)), make([][]string, len(spans))
	parallel.Each(len(spans), func(i int) {
		aliases[i], gaps[i] = s.besideStatements(level, spans[i])
		readers[i] = s.readersOf(level[spans[i].first].Node.Table)
	})
	spansRead := map[string][]span{}
	for i, files := range readers {
		for _, file := range files {
			spansRead[file] = append(spansRead[file], spans[i])
		}
	}
	files := slices.Sorted(maps.Keys(spansRead))
	written := make([][]hop, len(files))
	parallel.Each(len(files), func(i int) { written[i] = s.throughFile(files[i], level, spansRead[files[i]]) })

	// Of several equal ways, the one from the first name is kept.
	bySource := make([][]*Hit, len(level))
	for _, hops := range slices.Concat(aliases, written, gaps) {
		for _, h := range hops {
			bySource[h.from] = append(bySource[h.from], h.Hit)
		}
	}
	for _, hits := range bySource {
		for _, h := range hits {
			s.offer(h)
		}
	}
}

func spansOf(level []*Hit) (spans []span) {
	for i, h := range level {
		if i == 0 || level[i-1].Node.Table != h.Node.Table {
			spans = append(spans, span{first: i})
		}
		spans[len(spans)-1].end = i + 1
	}
	return spans
}

// readersOf gives copies of the names, which do not hold the table's record.
func (s *spreader) readersOf(name string) (files []string) {
	if table := s.graph.Table(name); table != nil {
		for _, file := range table.Files(facts.Reads) {
			files = append(files, strings.Clone(file))
		}
	}
	return files
}

// hopper gathers hops, and leaves out those that lead nowhere new.
type hopper struct {
	*spreader
	level []*Hit
	hops  []hop
	// certain holds the names that a certain hop has reached. It is nil until there are enough hops for that to pay.
	certain map[seamKey]bool
}

func (h *hopper) add(from int, rule *Rule, step *graph.Step, gap string) {
	source := h.level[from]
	if rule == nil || !source.cameBy().Meets(step.Tail) || rule.stopsAt(step.To, h.graph.Names()) || h.within != nil && !h.within[step.To.Table] {
		return
	}
	next := &Hit{
		Tag: rule.Tag, Node: step.To, From: source, Hops: source.Hops + 1, File: step.File, Place: step.Place,
		Kind: step.Kind, Gap: cmp.Or(source.Gap, gap), rule: rule,
	}
	if step.Copy && step.Named == "" && step.To.Column == catalog.Rest {
		next.only = source.only
	}
	if step.Head != (graph.Seam{}) {
		next.seam = new(step.Head)
	}
	const many = 64
	if len(h.hops) >= many && h.isRepeat(next) {
		return
	}
	h.hops = append(h.hops, hop{from: from, Hit: next})
}

// isRepeat keeps the hops few where each of many hits reaches every column, as a filter's does.
func (h *hopper) isRepeat(next *Hit) bool {
	key := seamKey{hitKey: next.key(), seam: next.cameBy()}
	if h.certain[key] || !h.isNew(next) {
		return true
	}
	if h.certain == nil {
		h.certain = map[seamKey]bool{}
	}
	h.certain[key] = next.Gap == ""
	return false
}

func (h *hopper) follow(from int, steps []graph.Step) {
	source := h.level[from]
	for i := range steps {
		step := &steps[i]
		if source.only != "" && step.Named != "" && !glob.Match(source.only, step.Named) {
			continue
		}
		gap := ""
		if step.Uncertain && step.Alias {
			gap = describe("another name for the same data", step)
		} else if step.Uncertain {
			gap = describe("a guessed edge", step)
		}
		h.add(from, source.rule.Through(step.Kind, step.Via), step, gap)
	}
}

// guess adds a hop by way of what was not understood.
func (h *hopper) guess(from int, step graph.Step, why string) {
	h.add(from, h.level[from].rule, &step, describe(why, &step))
}

func describe(what string, step *graph.Step) string {
	return fmt.Sprintf("%s at %s:%d", what, step.File, step.Line)
}

// besideStatements lists the hops from one table that no analysed statement makes: to its other names, and through gaps.
func (s *spreader) besideStatements(level []*Hit, on span) (aliases, gaps []hop) {
	named, guessed := hopper{spreader: s, level: level}, hopper{spreader: s, level: level}
	touches := append(s.graph.UnanalysedOn(level[on.first].Node.Table), s.anyTableGaps...)
	for from := on.first; from < on.end; from++ {
		n := level[from].Node
		named.follow(from, s.graph.ToAliases(n))
		for _, touch := range touches {
			for _, target := range touch.Unanalysed.Targets {
				for _, to := range s.everyColumn(target, n) {
					guessed.guess(from, graph.Step{To: to, Kind: facts.Transformation, File: touch.File, Place: touch.At}, "a statement that was not analysed")
				}
			}
		}
		for _, step := range s.anyTableReads {
			if step.To.Table != n.Table && (n.Column == "" || s.graph.Table(step.To.Table).MayHave(n.Column)) {
				step.To.Column, step.To.Path = n.Column, n.Path
				guessed.guess(from, step, "a table named by a variable")
			}
		}
	}
	return named.hops, guessed.hops
}

// throughFile lists the hops that the writes of one file make from some tables.
func (s *spreader) throughFile(file string, level []*Hit, spans []span) []hop {
	h := hopper{spreader: s, level: level}
	for _, on := range spans {
		writes := s.graph.ReadersIn(file, level[on.first].Node.Table)
		for from := on.first; from < on.end; from++ {
			for _, w := range writes {
				h.follow(from, s.graph.Through(w, level[from].Node, level[from].rule.mode()))
				h.unresolved(from, w)
			}
		}
	}
	return h.hops
}

// unresolved adds the columns of a write that a name which could not be resolved reaches.
func (h *hopper) unresolved(from int, w graph.Write) {
	source := h.level[from]
	if source.Node.Column == "" || w.Target == "" {
		return
	}
	for i := range w.Columns {
		if c := &w.Columns[i]; c.Incomplete || w.RowsIncomplete && source.rule.mode() == graph.Affect {
			step := graph.Step{To: graph.Node{Table: w.Target, Column: c.Name}, Kind: facts.Transformation, File: w.File, Place: c.Place}
			h.guess(from, step, "a name that could not be resolved")
		}
	}
}

// everyColumn lists the places in a failed statement's target that a tag on n may reach.
func (s *spreader) everyColumn(target string, n graph.Node) (nodes []graph.Node) {
	table := s.graph.Table(target)
	switch {
	case target == n.Table: // it names the table because it writes it
		return nil
	case n.Column == "":
		return []graph.Node{{Table: target}}
	case table == nil || table.Open():
		nodes = append(nodes, graph.Node{Table: target, Column: catalog.Rest})
	}
	if table != nil {
		for _, column := range table.Columns {
			nodes = append(nodes, graph.Node{Table: target, Column: column})
		}
	}
	return nodes
}
