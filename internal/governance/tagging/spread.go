package tagging

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/codec"
	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
)

// spreader walks breadth first from all the declarations at once: along the
// certain edges until they give out, and only then along the uncertain ones.
type spreader struct {
	graph *graph.Graph
	rules *Rules
	keys  graph.Keys
	// found has the first hit on each name. seams has the other ways by which a name was reached, if the first may not lead everywhere.
	found map[hitKey]*Hit
	seams map[seamKey]bool
	// within holds the only tables to enter, or is nil.
	within map[string]bool
	// next is the coming level. uncertain holds, by depth, the hits that wait until the certain ones are all found.
	next      []*Hit
	uncertain [][]*Hit
	depth     int
	// anyTableReads has one step into each name that is read and could be any table.
	anyTableReads []graph.Step
	// anyTableGaps are the statements that were not analysed, may read any table, and have targets.
	anyTableGaps []graph.Touch
	keeper       codec.Keeper
}

type hitKey struct {
	tag  string
	node graph.Node
	only string
}

type seamKey struct {
	hitKey
	seam graph.Seam
}

func newSpreader(g *graph.Graph, rules *Rules) *spreader {
	s := &spreader{graph: g, rules: rules, keys: graph.Keys{}, found: map[hitKey]*Hit{}, seams: map[seamKey]bool{}}
	for _, touch := range g.OnAnyTable() {
		sameName := func(step graph.Step) bool { return step.To.Table == touch.Name }
		switch {
		case touch.Unanalysed != nil && len(touch.Unanalysed.Targets) > 0:
			s.anyTableGaps = append(s.anyTableGaps, touch)
		case touch.Write != nil && touch.Reads && !slices.ContainsFunc(s.anyTableReads, sameName):
			s.anyTableReads = append(s.anyTableReads, graph.Step{To: graph.Node{Table: touch.Name}, File: touch.File, Place: touch.Write.Place})
		}
	}
	return s
}

// offer takes a hit for the coming level, or defers it if it is uncertain.
func (s *spreader) offer(h *Hit) {
	if s.within != nil && !s.within[h.Node.Table] {
		return
	}
	if h.Gap == "" {
		s.take(h)
	} else if s.isNew(h) {
		for len(s.uncertain) <= s.depth {
			s.uncertain = append(s.uncertain, nil)
		}
		s.uncertain[s.depth] = append(s.uncertain[s.depth], h)
	}
}

// isNew reports whether a hit may lead anywhere that those before it do not.
func (s *spreader) isNew(h *Hit) bool {
	key := hitKey{tag: h.Tag, node: h.Node, only: h.only}
	first := s.found[key]
	return first == nil || first.seam != nil && *first.seam != h.cameBy() && !s.seams[seamKey{hitKey: key, seam: h.cameBy()}]
}

func (s *spreader) take(h *Hit) {
	if !s.isNew(h) {
		return
	}
	s.keeper.Keep(&h.Node.Table, &h.Node.Column, (*string)(&h.Node.Path), &h.File)
	h.Node = s.keys.Admit(h.Node)
	if !s.isNew(h) {
		return
	}
	if key := (hitKey{tag: h.Tag, node: h.Node, only: h.only}); s.found[key] == nil {
		s.found[key] = h
	} else {
		s.seams[seamKey{hitKey: key, seam: h.cameBy()}] = true
	}
	s.next = append(s.next, h)
}

func (s *spreader) run() []*Hit {
	for len(s.next) > 0 {
		s.depth++
		s.advance()
	}
	for depth := 0; depth < len(s.uncertain); depth++ {
		for _, h := range s.uncertain[depth] {
			s.take(h)
		}
		s.depth = depth + 1
		s.advance()
	}
	return s.results()
}

// advance offers every hit that lies one hop beyond the present level.
func (s *spreader) advance() {
	level := s.next
	s.next = nil
	slices.SortFunc(level, func(a, b *Hit) int { return cmp.Or(a.Node.Compare(b.Node), cmp.Compare(a.Tag, b.Tag)) })
	// This cannot fail: the context is never cancelled, and the second function returns nil.
	_ = parallel.Ordered(context.Background(), len(level), func(i int) []*Hit { return s.beyond(level[i]) }, func(_ int, hits []*Hit) error {
		for _, h := range hits {
			s.offer(h)
		}
		return nil
	})
}

// beyond lists the hits one hop from h.
func (s *spreader) beyond(h *Hit) (hits []*Hit) {
	add := func(rule *Rule, step graph.Step, gap string) {
		if rule == nil || !h.cameBy().Meets(step.Tail) || rule.stopsAt(step.To, s.graph.Names()) {
			return
		}
		next := &Hit{Tag: rule.Tag, Node: step.To, From: h, Hops: h.Hops + 1, File: step.File, Place: step.Place, Kind: step.Kind, Gap: cmp.Or(h.Gap, gap), rule: rule}
		if step.Copy && step.Named == "" && step.To.Column == catalog.Rest {
			next.only = h.only
		}
		if step.Head != (graph.Seam{}) {
			next.seam = new(step.Head)
		}
		hits = append(hits, next)
	}
	for _, step := range s.graph.Downstream(h.Node, h.rule.mode()) {
		if h.only != "" && step.Named != "" && !glob.Match(h.only, step.Named) {
			continue
		}
		gap := ""
		if step.Uncertain && step.Alias {
			gap = describe("another name for the same data", step)
		} else if step.Uncertain {
			gap = describe("a guessed edge", step)
		}
		add(h.rule.Through(step.Kind, step.Via), step, gap)
	}
	s.unknownSteps(h, func(step graph.Step, why string) { add(h.rule, step, describe(why, step)) })
	return hits
}

func describe(what string, step graph.Step) string {
	return fmt.Sprintf("%s at %s:%d", what, step.File, step.Line)
}

// unknownSteps visits the steps that may lead on from a hit by way of what was not understood.
func (s *spreader) unknownSteps(h *Hit, visit func(step graph.Step, why string)) {
	n := h.Node
	for _, touch := range append(s.graph.UnanalysedOn(n.Table), s.anyTableGaps...) {
		for _, target := range touch.Unanalysed.Targets {
			for _, to := range s.everyColumn(target, n) {
				visit(graph.Step{To: to, Kind: facts.Transformation, File: touch.File, Place: touch.At}, "a statement that was not analysed")
			}
		}
	}
	for _, step := range s.anyTableReads {
		if step.To.Table != n.Table && (n.Column == "" || s.graph.Table(step.To.Table).MayHave(n.Column)) {
			step.To.Column, step.To.Path = n.Column, n.Path
			visit(step, "a table named by a variable")
		}
	}
	if n.Column == "" {
		return
	}
	for _, w := range s.graph.Readers(n.Table) {
		for i := range w.Columns {
			if c := &w.Columns[i]; w.Target != "" && (c.Incomplete || w.RowsIncomplete && h.rule.mode() == graph.Affect) {
				step := graph.Step{To: graph.Node{Table: w.Target, Column: c.Name}, Kind: facts.Transformation, File: w.File, Place: c.Place}
				visit(step, "a name that could not be resolved")
			}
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

// results sorts the hits, and leaves out a key whose whole column has the tag just as surely.
func (s *spreader) results() []*Hit {
	hits := make([]*Hit, 0, len(s.found))
	for key, h := range s.found {
		key.node.Path = ""
		whole := s.found[key]
		if whole == nil || whole == h || h.From == nil || whole.Gap != "" && h.Gap == "" {
			hits = append(hits, h)
		}
	}
	slices.SortFunc(hits, func(a, b *Hit) int {
		if a.Tag != b.Tag {
			return cmp.Compare(a.Tag, b.Tag)
		}
		return cmp.Or(a.Node.Compare(b.Node), cmp.Compare(a.only, b.only))
	})
	return hits
}
