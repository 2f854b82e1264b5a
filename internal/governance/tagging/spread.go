package tagging

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/codec"
	"github.com/bloodline-sql/bloodline/internal/graph"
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

func (h *Hit) key() hitKey { return hitKey{tag: h.Tag, node: h.Node, only: h.only} }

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
	key := h.key()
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
	if key := h.key(); s.found[key] == nil {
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

// results sorts the hits, and leaves out a key whose whole column has the tag just as surely.
func (s *spreader) results() []*Hit {
	hits := make([]*Hit, 0, len(s.found))
	for key, h := range s.found {
		whole := h
		if key.node.Path != "" {
			key.node.Path = ""
			whole = s.found[key]
		}
		if whole == nil || whole == h || h.From == nil || whole.Gap != "" && h.Gap == "" {
			hits = append(hits, h)
		}
	}
	slices.SortFunc(hits, func(a, b *Hit) int {
		if a.Tag != b.Tag {
			return cmp.Compare(a.Tag, b.Tag)
		}
		if c := a.Node.Compare(b.Node); c != 0 {
			return c
		}
		return cmp.Compare(a.only, b.only)
	})
	return hits
}
