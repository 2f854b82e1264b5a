package gate

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/governance/tagging"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// spreadTags finds the tags on each side, and on each change. Unless the
// declarations or the gaps differ, only what the changes reach can have gained one.
func (c *comparison) spreadTags() error {
	if len(c.head.config.Gate.Forbid) > 0 {
		c.widenReach()
	}
	c.renamedNames = c.renames()
	c.head.orphans = c.orphanedTags()
	if len(c.head.config.Gate.Forbid) > 0 {
		c.redeclared, c.editedUDFs = c.redeclaredTags(), c.findEditedUDFs()
		hasWaiver := func(file string) bool { return strings.Contains(c.head.text(file), waiverMark) } // it matters what its statement leaked before
		c.taggedEverywhere = len(c.head.orphans) > 0 || len(c.redeclared) > 0 || len(c.editedUDFs) > 0 || c.gapsMayMoveTags() || slices.ContainsFunc(c.files, hasWaiver)
	}
	c.taggedEverywhere = c.taggedEverywhere || c.reached == nil
	var nodes []graph.Node
	if !c.taggedEverywhere {
		nodes = c.nodesOfInterest()
	}
	sides := []*side{c.head}
	c.base.tags = &tagging.Result{}
	if len(c.head.config.Gate.Forbid) > 0 || slices.ContainsFunc(c.changes, func(change Change) bool { return change.Change == Removed }) {
		sides = append(sides, c.base)
	}
	var errs [2]error
	var both sync.WaitGroup
	for i, s := range sides {
		both.Go(func() {
			if c.taggedEverywhere {
				s.tags, errs[i] = tagging.Propagate(s.graph, s.config, s.files, s.orphans...)
			} else {
				s.tags, errs[i] = tagging.PropagateTo(s.graph, s.config, s.files, nodes)
			}
		})
	}
	both.Wait()
	if errs[0] != nil {
		return errs[0]
	} else if errs[1] != nil { // the change mends the declarations: all that it leaks counts as new
		c.base.tags = &tagging.Result{}
	}
	for i := range c.changes {
		c.sideOf(&c.changes[i]).tag(&c.changes[i])
	}
	return nil
}

// nodesOfInterest lists the changes, and what they reach that may be barred.
func (c *comparison) nodesOfInterest() (nodes []graph.Node) {
	changed := map[string]bool{}
	for _, change := range c.changes {
		changed[change.Table] = true
		nodes = append(nodes, change.node, graph.Node{Table: change.Table})
	}
	for n := range c.reached {
		if changed[n.Table] || c.mayBeBarred(n) {
			nodes = append(nodes, n, graph.Node{Table: n.Table})
			if n.Table != sameTable(n.Table, c.head, c.base) {
				nodes = append(nodes, graph.Node{Table: sameTable(n.Table, c.head, c.base), Column: n.Column})
			}
		}
	}
	return nodes
}

// tag gives a change the tags on its column or, if it is one of rows, on any part of its table.
func (s *side) tag(change *Change) {
	hits := s.tags.OnColumn(change.node)
	if change.Change == Rows {
		hits = s.tags.On(change.Table)
	}
	change.Tags = []string{}
	for _, hit := range hits {
		if !slices.Contains(change.Tags, hit.Tag) {
			change.Tags = append(change.Tags, hit.Tag)
		}
	}
	slices.Sort(change.Tags)
	for _, tag := range change.Tags {
		if !slices.ContainsFunc(hits, func(hit *tagging.Hit) bool { return hit.Tag == tag && hit.Gap == "" }) {
			change.PossibleTags = append(change.PossibleTags, tag)
		}
	}
}

// gapsMayMoveTags reports whether a tag may have spread in a way that the list of changes does not show.
func (c *comparison) gapsMayMoveTags() bool {
	now := declarations(c.head, c.head.config)
	// A tag on a table can come by a write that no change lists: that of a new table, or of no column.
	onTables := slices.ContainsFunc(now, func(d declaration) bool { return d.onTable })
	return onTables && len(c.pairs) > 0 || slices.ContainsFunc(c.files, func(file string) bool {
		f := c.head.graph.Facts(file)
		return len(f.Gaps)+len(f.Missing) > 0 || slices.ContainsFunc(f.Writes, func(w facts.Write) bool {
			return w.RowsIncomplete || slices.ContainsFunc(w.Columns, func(column facts.Column) bool {
				return column.Incomplete || column.Guessed && w.Kind == rel.WriteInsert
			})
		})
	})
}

// declaration is a tag on a pattern, wherever that is written.
type declaration struct {
	tag, pattern string
	onTable      bool
}

func declared(s *side, c *config.Config) []tagging.Declaration {
	found, _ := tagging.Declared(c, s.files) // spreading the tags reports a failure
	return append(found, tagging.Commented(s.graph)...)
}

func declarations(s *side, c *config.Config) (list []declaration) {
	for _, d := range declared(s, c) {
		list = append(list, declaration{tag: d.Tag, pattern: d.String(), onTable: d.Pattern.Name == ""})
	}
	return list
}

// redeclaredTags finds the tags whose declarations or settings differ between the sides, and all that those turn into.
func (c *comparison) redeclaredTags() map[string]bool {
	byTag := func(s *side) map[string][]declaration {
		lists := map[string][]declaration{}
		for tag := range s.config.Tags {
			lists[tag] = nil
		}
		for _, d := range declarations(s, s.config) {
			lists[d.tag] = append(lists[d.tag], d)
		}
		return lists
	}
	was, now := byTag(c.base), byTag(c.head)
	search := graph.NewSearch[string]()
	for _, lists := range []map[string][]declaration{was, now} {
		for tag := range lists {
			oldSettings, wasSet := c.base.config.Tags[tag]
			settings, isSet := c.head.config.Tags[tag]
			if wasSet != isSet || !reflect.DeepEqual(oldSettings, settings) || !slices.Equal(was[tag], now[tag]) {
				search.Add(tag)
			}
		}
	}
	redeclared := map[string]bool{}
	for tag := range search.Nodes {
		redeclared[tag] = true
		for _, s := range []*side{c.base, c.head} {
			for _, next := range s.config.Tags[tag].Becomes {
				search.Add(next)
			}
		}
	}
	return redeclared
}

func (c *comparison) mayBeBarred(n graph.Node) bool {
	return slices.ContainsFunc(c.head.config.Gate.Forbid, func(f config.Forbid) bool { return c.barredBy(f, n) != "" })
}

// barredBy gives the pattern under a rule's `in` that matches a node's table or column, or "".
func (c *comparison) barredBy(f config.Forbid, n graph.Node) string {
	n.Table = c.head.graph.Names().Full(n.Table)
	for _, pattern := range f.In {
		if graph.MayMatch(pattern, n) {
			return pattern
		}
	}
	return ""
}

// wasTagged reports whether the base had a hit's tag on its column.
func (c *comparison) wasTagged(hit *tagging.Hit) bool { return c.baseHit(hit) != nil }

func (c *comparison) baseHit(hit *tagging.Hit) *tagging.Hit {
	n := hit.Node
	n.Table = sameTable(n.Table, c.head, c.base)
	for _, old := range c.base.tags.OnColumn(n) {
		if old.Tag == hit.Tag {
			return old
		}
	}
	return nil
}

// suspects lists one hit for each tag and barred column, but for the old leaks that the change does not reach.
func (c *comparison) suspects() (hits []*tagging.Hit) {
	last := ""
	for _, hit := range c.head.tags.Hits {
		if c.barring(hit) == "" || leakKey(hit) == last { // the keys of one column are judged together
			continue
		}
		last = leakKey(hit)
		if !c.wasTagged(hit) || c.reached == nil || c.reached[graph.Node{Table: hit.Node.Table, Column: hit.Node.Column}] || c.redeclared[hit.Tag] {
			hits = append(hits, hit)
		}
	}
	return hits
}

func leakKey(hit *tagging.Hit) string {
	return hit.Tag + " in " + hit.Node.Table + "." + hit.Node.Column
}

// findOldWays follows all the old leaks among some hits in one pass, since they share most of their ways.
func (c *comparison) findOldWays(hits []*tagging.Hit, mostSteps int) {
	var base, head []*tagging.Hit
	for _, hit := range hits {
		if old := c.baseHit(hit); old != nil {
			base, head = append(base, c.base.endsLike(old)...), append(head, c.head.endsLike(hit)...)
		}
	}
	c.head.oldWays = c.head.findWays(head, true, mostSteps)
	if c.head.oldWays != nil {
		c.base.oldWays = c.base.findWays(base, true, mostSteps)
	}
}

func (c *comparison) tagLeaks() (list []fault) {
	c.findRewritten()
	hits, failsTheGate := c.suspects(), sync.OnceValue(c.failsTheGate)
	forNew, forOld := c.searchBudgets()
	c.findOldWays(hits, forOld.stepsLeft)
	for _, hit := range hits {
		key, pattern, isOld := leakKey(hit), c.barring(hit), c.wasTagged(hit)
		budget := &forNew
		if isOld {
			budget = &forOld
		}
		leaks := c.leaksWithin(budget, hit, key, pattern)
		for i, f := range leaks {
			if isOld || i > 0 {
				f.key += " from " + f.origins[0]
			}
			failsAlready := hit.Gap != "" && slices.ContainsFunc(f.path, func(hop Hop) bool { return failsTheGate()(hop.Place) })
			if failsAlready && slices.ContainsFunc(f.path, func(hop Hop) bool { return failsTheGate()(hop.Place) && c.hasLostColumn(hop.Place) }) {
				continue
			}
			if hit.Gap != "" && slices.ContainsFunc(f.path, c.isReinterpreted) { // a name that is gone stands for no other column
				continue
			}
			f.warnsOnly = f.warnsOnly || failsAlready
			if doubt := c.oldDoubt(hit, &f); doubt != "" {
				f.warnOnly(doubt)
			}
			list = append(list, f)
		}
	}
	if forNew.cutShort > 0 {
		c.remarks = append(c.remarks, "the leaks are so many that only the shortest way is shown for "+report.Count(forNew.cutShort, "column"))
	}
	if forOld.cutShort > 0 {
		c.remarks = append(c.remarks, "the change reaches so many old leaks that those of "+report.Count(forOld.cutShort, "column")+
			" were not compared with the base, and count as new; a smaller change can be judged in full")
	}
	return append(joinGuesses(list), c.leaksThroughUDFs()...)
}

// searchBudget bounds the listing of every way, which costs the barred columns times their sources times the hops between them.
type searchBudget struct {
	stepsLeft int
	// cutShort counts the columns that were reported without that list.
	cutShort int
}

// searchBudgets allows more for old leaks: past its budget a new leak only loses detail, but an old one fails a change that may be harmless.
func (c *comparison) searchBudgets() (forNew, forOld searchBudget) {
	const leastSteps, timesForOld = 100_000, 5
	steps := max(leastSteps, c.head.graph.Counts().Edges)
	return searchBudget{stepsLeft: steps}, searchBudget{stepsLeft: timesForOld * steps}
}

// leaksWithin lists the new leaks into a barred column. Past the budget it gives the shortest way, new or not.
// If that one is waived it looks at all of them even so, since the waiver must not hide another.
func (c *comparison) leaksWithin(budget *searchBudget, hit *tagging.Hit, key, pattern string) []fault {
	written := c.head.asWritten(hit)
	if written == nil {
		return nil
	}
	if budget.stepsLeft >= 0 {
		before := c.base.steps + c.head.steps
		list, listed := c.allLeaks(hit, key, pattern, budget.stepsLeft)
		budget.stepsLeft -= c.base.steps + c.head.steps - before
		if listed {
			return list
		}
	}
	f := c.leak(shortestWay(written), key, pattern)
	if c.wasTagged(hit) {
		f.message += "; it got there before, but there are too many old leaks to check that no more does now"
	}
	if c.waivers().reason(ruleLeak, f) == "" { // a fresh set, in which no other leak has taken a waiver
		budget.cutShort++
		return []fault{f}
	}
	list, _ := c.allLeaks(hit, key, pattern, math.MaxInt)
	return list
}

func (c *comparison) allLeaks(hit *tagging.Hit, key, pattern string, mostSteps int) (list []fault, listed bool) {
	ways, listed := c.newWays(hit, c.wasTagged(hit), mostSteps)
	return c.leaksOf(slices.DeleteFunc(ways, func(w way) bool { return c.head.isOnlyRead(w.hit) }), key, pattern), listed
}

// asWritten gives a hit by a way that ends in a write of its column, or nil if it is only ever read.
func (s *side) asWritten(hit *tagging.Hit) *tagging.Hit {
	if !s.isOnlyRead(hit) {
		return hit
	}
	for _, end := range s.endsLike(hit) {
		for _, hop := range s.hopsInto(end) {
			if other := hop.after(hop.from); !s.isOnlyRead(other) {
				return other
			}
		}
	}
	return nil
}

// isOnlyRead reports whether a tag is on a name with a variable just because a statement reads some tagged table by it. That puts data nowhere.
func (s *side) isOnlyRead(hit *tagging.Hit) bool {
	if !catalog.Unresolved(hit.Node.Table) {
		return false
	}
	w := writeAt(s.graph.Facts(hit.File), hit.Start)
	return w.Target != hit.Node.Table && slices.ContainsFunc(w.Tables, func(t facts.TableSource) bool { return t.Name == hit.Node.Table })
}

// leaksOf makes one fault for each column that a changed statement passes on, however many origins have met in that column.
func (c *comparison) leaksOf(ways []way, key, pattern string) (list []fault) {
	type identity struct {
		cause, end Place
		source     string
	}
	positions := map[identity]int{}
	for _, way := range ways {
		f := c.leak(way, key, pattern)
		cause := c.head.outline(f.at.File).statementAt(f.at)
		id := identity{cause: Place{File: f.at.File, Line: cause.first, within: cause.Start + 1}, end: way.statement(c.head), source: f.sourceIn(f.at.File, cause)}
		if i, seen := positions[id]; seen {
			origins, widened := slices.Concat(list[i].origins, f.origins), list[i].widened || f.widened
			if list[i].warnsOnly && !f.warnsOnly {
				list[i] = f
			}
			list[i].origins, list[i].widened = origins, widened
		} else {
			positions[id], list = len(list), append(list, f)
		}
	}
	return list
}

// sourceIn gives the tagged name that a statement on a leak's path reads. For any other statement it gives the origin.
func (f fault) sourceIn(file string, s statement) string {
	for i, hop := range f.path[1:] {
		if hop.File == file && s.holds(hop.Place) {
			return f.path[i].Name
		}
	}
	return f.path[0].Name
}

// barring gives the pattern under gate.forbid that bars a hit, or "".
func (c *comparison) barring(hit *tagging.Hit) string {
	for _, forbid := range c.head.config.Gate.Forbid {
		if pattern := c.barredBy(forbid, hit.Node); pattern != "" && glob.Match(forbid.Tag, hit.Tag) {
			return pattern
		}
	}
	return ""
}

func (c *comparison) leak(way way, key, pattern string) fault {
	hit := way.hit
	f := fault{key: key, hit: hit, origins: []string{way.source.String()}, widened: way.widened, victim: placeOf(hit.File, hit.Place)}
	if guessed, is := c.head.guessOf(hit); is {
		f.guess = guessed
	}
	var names, tables []string
	var culprit, declaration, anyEdit Place
	for _, hop := range hit.Path() {
		at := placeOf(hop.File, hop.Place)
		f.path, names, tables = append(f.path, Hop{hop.Node.String(), at}), append(names, hop.Node.String()), append(tables, hop.Node.Table)
		// The culprit is the first edit that takes the tag where it had not been.
		if changed, ok := c.onChange(at); ok && !c.wasTagged(hop) && hop.From == nil {
			declaration = changed
		} else if ok && !c.wasTagged(hop) {
			culprit = cmp.Or(culprit, changed)
		} else if ok {
			anyEdit = changed
		}
	}
	f.at = cmp.Or(culprit, declaration, anyEdit)
	if f.at.File == "" {
		f.at = c.blame(f.victim, tables...)
	}
	f.message = fmt.Sprintf("%s reaches %s, and is forbidden in %s: %s", hit.Tag, hit.Node, pattern, strings.Join(names, " → "))
	if way.inOtherRows {
		f.warnOnly("it got there before, but under another condition")
	} else if way.widened {
		f.message += "; it got there before, but as another part or form of the value"
	}
	gap := hit.Gap
	if catalog.Unresolved(hit.Node.Table) {
		gap = "a variable with no value; bind it under vars in bloodline.yaml"
	}
	if gap != "" {
		f.message = strings.Replace(f.message, " reaches ", " may reach ", 1) + " (by way of " + gap + ")"
	}
	return f
}
