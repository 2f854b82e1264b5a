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
)

// spreader walks breadth first from all the declarations at once: along the
// certain edges until they give out, and only then along the doubtful ones.
type spreader struct {
	graph *graph.Graph
	rules *Rules
	keys  graph.Keys
	found map[hitKey]*Hit
	// within holds the only tables to enter, or is nil.
	within map[string]bool
	// next is the coming level. doubtful holds, by depth, the hits that wait until the certain ones are all found.
	next     []*Hit
	doubtful [][]*Hit
	depth    int
	// anything lists the tables that are read and could be any table; vague has the gaps that do not name their tables.
	anything []*graph.Table
	vague    []vagueGaps
	keeper   codec.Keeper
}

type hitKey struct {
	tag  string
	node graph.Node
}

type vagueGaps struct {
	matches func(table string) bool
	gaps    []graph.Gap
}

func newSpreader(g *graph.Graph, rules *Rules) *spreader {
	s := &spreader{graph: g, rules: rules, keys: graph.Keys{}, found: map[hitKey]*Hit{}}
	for _, name := range g.Unresolved() {
		if catalog.CouldBeAnything(name) && len(g.Readers(name)) > 0 {
			s.anything = append(s.anything, g.Table(name))
		}
		if gaps := g.Gaps(name); len(gaps) > 0 {
			s.vague = append(s.vague, vagueGaps{catalog.Pattern(name), gaps})
		}
	}
	return s
}

// offer takes a hit for the coming level, or puts it by if it is doubtful.
func (s *spreader) offer(h *Hit) {
	if s.within != nil && !s.within[h.Node.Table] {
		return
	}
	if h.Doubt == "" {
		s.take(h)
	} else if s.found[hitKey{h.Tag, h.Node}] == nil {
		for len(s.doubtful) <= s.depth {
			s.doubtful = append(s.doubtful, nil)
		}
		s.doubtful[s.depth] = append(s.doubtful[s.depth], h)
	}
}

func (s *spreader) take(h *Hit) {
	if s.found[hitKey{h.Tag, h.Node}] != nil {
		return
	}
	s.keeper.Keep(&h.Node.Table, &h.Node.Column, (*string)(&h.Node.Path), &h.File)
	h.Node = s.keys.Admit(h.Node)
	if s.found[hitKey{h.Tag, h.Node}] == nil {
		s.found[hitKey{h.Tag, h.Node}], s.next = h, append(s.next, h)
	}
}

func (s *spreader) run() []*Hit {
	for len(s.next) > 0 {
		s.depth++
		s.advance()
	}
	for depth := 0; depth < len(s.doubtful); depth++ {
		for _, h := range s.doubtful[depth] {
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
	add := func(rule *Rule, step graph.Step, doubt string) {
		if rule != nil && !rule.stopsAt(step.To) {
			hits = append(hits, &Hit{Tag: rule.Tag, Node: step.To, From: h, File: step.File, Place: step.Place, Kind: step.Kind, Doubt: cmp.Or(h.Doubt, doubt), rule: rule})
		}
	}
	for _, step := range s.graph.Downstream(h.Node, h.rule.mode()) {
		doubt := ""
		if step.Uncertain {
			doubt = describe("a guessed edge", step)
		}
		add(h.rule.Through(step.Kind, step.Via), step, doubt)
	}
	s.unknownSteps(h, func(step graph.Step, why string) { add(h.rule, step, describe(why, step)) })
	return hits
}

func describe(what string, step graph.Step) string {
	return fmt.Sprintf("%s at %s:%d", what, step.File, step.Line)
}

// unknownSteps visits the steps that may lead on from a hit by way of what was not understood.
func (s *spreader) unknownSteps(h *Hit, visit func(step graph.Step, why string)) {
	n, gaps := h.Node, s.graph.Gaps(h.Node.Table)
	for _, v := range s.vague {
		if v.matches(n.Table) {
			gaps = append(gaps, v.gaps...)
		}
	}
	for _, gap := range gaps {
		for _, target := range gap.Targets {
			for _, to := range s.everyColumn(target, n) {
				visit(graph.Step{To: to, Kind: facts.Transformation, File: gap.File, Place: gap.Place}, "a statement that was not analysed")
			}
		}
	}
	for _, table := range s.anything {
		if table.Name != n.Table && (n.Column == "" || table.MayHave(n.Column)) {
			reader := s.graph.Readers(table.Name)[0]
			visit(graph.Step{To: graph.Node{Table: table.Name, Column: n.Column, Path: n.Path}, File: reader.File, Place: reader.Place}, "a table named by a variable")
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
		if whole == nil || whole == h || h.From == nil || whole.Doubt != "" && h.Doubt == "" {
			hits = append(hits, h)
		}
	}
	slices.SortFunc(hits, func(a, b *Hit) int {
		if a.Tag != b.Tag {
			return cmp.Compare(a.Tag, b.Tag)
		}
		return a.Node.Compare(b.Node)
	})
	return hits
}
