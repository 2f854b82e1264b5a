package gate

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/gate/signature"
	"github.com/bloodline-sql/bloodline/internal/governance/tagging"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
)

// way is one source's way into a tagged column by one statement. A leak is old only if its way is.
type way struct {
	source graph.Node
	// hit is the end of the way. Its From leads back to the source.
	hit    *tagging.Hit
	extent signature.Extent
	// widened is true if the base had the way, but with an extent that does not cover this one.
	widened bool
	// inOtherRows is true if it is widened only by the conditions under which the value passes.
	inOtherRows bool
}

// statement tells apart the writes that ways end with.
func (w way) statement(s *side) Place {
	if write := writeAt(s.graph.Facts(w.hit.File), w.hit.Start); write.End > 0 {
		return placeOf(w.hit.File, write.Place)
	}
	return placeOf(w.hit.File, w.hit.Place)
}

// newWays lists the ways into a barred column that the base lacked: from another source, by another statement, or with more of the value.
// It gives false if that takes too many steps.
func (c *comparison) newWays(hit *tagging.Hit, isOld bool, mostSteps int) (ways []way, listed bool) {
	head := c.head.waysInto(hit, isOld, mostSteps)
	if head == nil || !isOld {
		return firstOfEach(c.head, head), head != nil
	}
	base := c.base.waysInto(c.baseHit(hit), true, mostSteps)
	if base == nil {
		return nil, false
	}
	oldExtents := map[graph.Node]*signature.Extents{}
	for i := range base {
		source := c.renamedNode(base[i].source)
		base[i].source = source
		oldExtents[source] = oldExtents[source].With(base[i].extent)
	}
	asFaults := func(s *side, ways []way) (list []fault) {
		for _, w := range firstOfEach(s, ways) {
			list = append(list, fault{key: w.source.String(), victim: w.statement(s)})
		}
		return list
	}
	type identity struct {
		source    string
		statement Place
	}
	added := map[identity]bool{}
	for _, f := range fresh(asFaults(c.base, base), asFaults(c.head, head)) {
		added[identity{source: f.key, statement: f.victim}] = true
	}
	for _, w := range head {
		isAdded := added[identity{source: w.source.String(), statement: w.statement(c.head)}]
		if old := oldExtents[w.source]; isAdded || !old.Cover(w.extent) {
			w.widened = !isAdded
			w.inOtherRows = w.widened && old.CoverSomeRows(w.extent)
			ways = append(ways, w)
		}
	}
	slices.SortStableFunc(ways, func(a, b way) int { return int(signature.Flag(a.inOtherRows)) - int(signature.Flag(b.inOtherRows)) })
	return firstOfEach(c.head, ways), true
}

// allNewWays is newWays for an old leak, without a limit.
func (c *comparison) allNewWays(hit *tagging.Hit) []way {
	ways, _ := c.newWays(hit, true, math.MaxInt)
	return ways
}

// firstOfEach keeps one way for each source and statement.
func firstOfEach(s *side, ways []way) []way {
	type identity struct {
		source    graph.Node
		statement Place
	}
	seen := map[identity]bool{}
	return slices.DeleteFunc(slices.Clone(ways), func(w way) bool {
		id := identity{source: w.source, statement: w.statement(s)}
		repeated := seen[id]
		seen[id] = true
		return repeated
	})
}

// waysInto lists the ways by which a hit's tag gets into its column, at any key, or gives nil if that takes too many steps.
// Extents need the plans of every job on the way, and are left empty unless they are wanted.
func (s *side) waysInto(end *tagging.Hit, withExtents bool, mostSteps int) (ways []way) {
	ends, found := s.endsLike(end), s.oldWays
	if _, known := found[end]; !known || !withExtents {
		found = s.findWays(ends, withExtents, mostSteps)
	}
	if found == nil {
		return nil
	}
	for _, hit := range ends {
		ways = append(ways, found[hit]...)
	}
	if len(ways) == 0 { // every declaration on the way lies in a cycle
		return []way{shortestWay(end)}
	}
	return ways
}

// endsLike lists the hits of a hit's tag on its column, at any key.
func (s *side) endsLike(end *tagging.Hit) []*tagging.Hit {
	return slices.DeleteFunc(slices.Clone(s.tags.OnColumn(end.Node)), func(h *tagging.Hit) bool { return h.Tag != end.Tag })
}

// findWays lists the ways into each of some hits, or gives nil if that takes too many steps. Tagging keeps only
// one shortest path, so this gathers all the hops upstream, and then carries each source down them.
func (s *side) findWays(ends []*tagging.Hit, withExtents bool, mostSteps int) map[*tagging.Hit][]way {
	onward, before := map[*tagging.Hit][]hop{}, s.steps
	var arriving []way
	upstream := graph.NewSearch(ends...)
	for hit := range upstream.Nodes {
		hops := s.hopsInto(hit)
		s.steps += len(hops)
		// A declared column that is itself filled from a tagged one is no source of its own.
		if len(hops) == 0 || hit.From == nil && !slices.ContainsFunc(hops, func(h hop) bool { return !h.Alias }) {
			arriving = append(arriving, way{source: hit.Node, hit: hit})
		}
		for _, hop := range hops {
			onward[hop.from] = append(onward[hop.from], hop)
			upstream.Add(hop.from)
		}
	}
	ways := make(map[*tagging.Hit][]way, len(ends))
	for _, end := range ends {
		ways[end] = nil
	}
	for at, w := range s.carry(arriving, onward, withExtents) {
		if s.steps-before > mostSteps {
			return nil
		}
		if _, isEnd := ways[at]; isEnd {
			ways[at] = append(ways[at], w)
		}
	}
	return ways
}

func shortestWay(end *tagging.Hit) way { return way{source: end.Path()[0].Node, hit: end} }

// carry takes sources along the hops, breadth first, and yields each way with the hit that it has come to.
func (s *side) carry(sources []way, onward map[*tagging.Hit][]hop, withExtents bool) iter.Seq2[*tagging.Hit, way] {
	type carried struct {
		at   *tagging.Hit
		seam graph.Seam
		way
	}
	type spot struct {
		at     *tagging.Hit
		seam   graph.Seam
		source graph.Node
	}
	return func(yield func(*tagging.Hit, way) bool) {
		var queue []carried
		widest := map[spot][]signature.Extent{}
		// arrive reports whether to go on. Only a way that shows more than those before it is carried further.
		arrive := func(a carried) bool {
			s.steps++
			here := spot{at: a.at, seam: a.seam, source: a.source}
			if extents, isNew := signature.Widest(widest[here], a.extent); isNew {
				widest[here], queue = extents, append(queue, a)
			}
			return yield(a.at, a.way)
		}
		for _, w := range sources {
			if !arrive(carried{at: w.hit, way: w}) {
				return
			}
		}
		for ; len(queue) > 0; queue = queue[1:] {
			a := queue[0]
			for _, hop := range onward[a.at] {
				if !a.seam.Meets(hop.Tail) {
					continue
				}
				hit := hop.after(a.hit)
				for _, extent := range s.extentsOf(hop, withExtents) {
					if !arrive(carried{at: hop.to, seam: hop.Head, way: way{source: a.source, hit: hit, extent: slices.Concat(a.extent, extent)}}) {
						return
					}
				}
			}
		}
	}
}

// hop is a step that carries a tag from one hit to another.
type hop struct {
	graph.Step
	from, to *tagging.Hit
	gap      string
	// unanalysed is true if its statement was not analysed.
	unanalysed bool
}

// after gives the hit that a hop makes, as the next on a way.
func (h hop) after(from *tagging.Hit) *tagging.Hit {
	return &tagging.Hit{Tag: h.to.Tag, Node: h.to.Node, From: from, File: h.File, Place: h.Place, Kind: h.Kind, Gap: cmp.Or(from.Gap, h.gap)}
}

// hopsInto lists the hops into a hit from other columns, the one on its shortest path first.
func (s *side) hopsInto(hit *tagging.Hit) (hops []hop) {
	if known, seen := s.hops[hit]; seen {
		return known
	}
	mode := graph.Origin
	if hit.Rule().Through(facts.Sort, "") != nil {
		mode = graph.Affect
	}
	onPath := func(h hop) bool { return h.from == hit.From && h.File == hit.File && h.Place == hit.Place }
	for _, step := range s.graph.Upstream(hit.Node, mode) {
		for _, from := range s.tags.OnColumn(step.From) {
			_, _, overlaps := keypath.Overlap(from.Node.Path, step.From.Path)
			rule := from.Rule().Through(step.Kind, step.Via)
			sameColumn := from.Node.Table == hit.Node.Table && from.Node.Column == hit.Node.Column
			if !overlaps || sameColumn || rule == nil || rule.Tag != hit.Tag {
				continue
			}
			h := hop{Step: step, from: from, to: hit}
			if onPath(h) && hit.From.Gap == "" {
				h.gap = hit.Gap
			} else if step.Uncertain {
				h.gap = fmt.Sprintf("a guessed edge at %s:%d", step.File, step.Line)
			}
			hops = append(hops, h)
		}
	}
	hops = append(hops, s.hopsAcrossGaps(hit)...)
	if i := slices.IndexFunc(hops, onPath); i >= 0 {
		hops[0], hops[i] = hops[i], hops[0]
	} else if hit.From != nil { // it came through a gap, for which the graph has no step
		step := graph.Step{File: hit.File, Place: hit.Place, Kind: hit.Kind, Copy: true}
		hops = slices.Insert(hops, 0, hop{Step: step, from: hit.From, to: hit, gap: hit.Gap})
	}
	s.hops[hit] = hops
	return hops
}

// extentsOf says how much of a value one hop passes on.
func (s *side) extentsOf(h hop, wanted bool) []signature.Extent {
	if wanted && h.unanalysed { // what it lets through is known only to be the same while its words are
		return []signature.Extent{{s.outline(h.File).gapWords[h.Start]}}
	}
	// Plans cost much more than facts, and are needed only for a value that has changed and takes something away.
	isRewritten := s.rewritten[graph.Node{Table: h.To.Table, Column: h.To.Column}]
	if isRewritten && wanted && h.Copy && h.Read == "" {
		isRewritten = s.narrows(h)
	}
	if !wanted || h.Copy && h.Read == "" && !isRewritten {
		return []signature.Extent{nil}
	}
	if !isRewritten {
		return []signature.Extent{signature.ExtentOf(facts.Functions(h.Via))}
	}
	for _, statement := range s.scripts.Get(h.File).Statements {
		if h.Start < statement.Start || statement.End < h.End {
			continue
		}
		for _, w := range statement.Writes {
			if w.Target != nil && w.Target.Name == h.To.Table {
				if extents := signature.ExtentsOf(statement, w, h.To.Column, h.From.Table, h.From.Column); len(extents) > 0 {
					return extents
				}
			}
		}
	}
	// It passes through a temporary table, so the facts know only the functions on the way.
	return []signature.Extent{signature.ExtentOf(facts.Functions(h.Via))}
}

// narrows reports whether the value that a hop fills takes something away from any source.
func (s *side) narrows(h hop) bool {
	return slices.ContainsFunc(s.outline(h.File).writes, func(w *write) bool {
		return w.Target == h.To.Table && slices.ContainsFunc(w.column(h.To.Column).values, func(v signature.Value) bool { return v.Narrows })
	})
}

// findRewritten notes, for both sides, the columns whose values have changed and are less than their sources on either.
func (c *comparison) findRewritten() {
	rewritten := map[graph.Node]bool{}
	narrows := func(v signature.Value) bool { return v.Narrows }
	for _, p := range c.pairs {
		for _, w := range []*write{p.base, p.head} {
			if w == nil {
				continue
			}
			for i, column := range w.signed {
				if !slices.ContainsFunc(column.values, narrows) {
					continue
				}
				name := w.Columns[i].Name
				if p.base == nil || p.head == nil || p.base.column(name).hash != p.head.column(name).hash {
					rewritten[graph.Node{Table: w.Target, Column: name}] = true
				}
			}
		}
	}
	c.base.rewritten, c.head.rewritten = rewritten, rewritten
}

// renamedNode gives a table or column of the base the name that it seems to have in the head.
func (c *comparison) renamedNode(n graph.Node) graph.Node {
	if c.newNames == nil {
		c.newNames = map[graph.Node]graph.Node{}
		for _, r := range slices.Backward(c.renamedNames) { // the first for a name wins
			c.newNames[graph.Node{Table: r.from.Table, Column: r.from.Column}] = r.to
		}
	}
	if to, renamed := c.newNames[graph.Node{Table: n.Table, Column: n.Column}]; renamed {
		n.Table, n.Column = to.Table, to.Column
		return n
	}
	n.Table = sameTable(n.Table, c.base, c.head)
	return n
}
