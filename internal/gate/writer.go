package gate

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// findLostWriters finds the readers of a table that stays, but that no job fills any more.
// One that asks for partitions by the run date is sure to find none; the others read stale rows.
func (c *comparison) findLostWriters() (list []fault) {
	seen := map[string]bool{}
	for _, p := range c.pairs {
		if p.head != nil || !fills(p.base.Write) || seen[p.target] || catalog.Unresolved(p.target) {
			continue
		}
		seen[p.target] = true
		if c.isDropped(p.target) || c.head.isFilledByFiles(p.target) {
			continue
		}
		at := c.whereWas(placeOf(p.base.file, p.base.Place))
		if c.head.isFilled(p.target) {
			list = append(list, c.lostRenewal(graph.Write{File: p.base.file, Write: p.base.Write}, at)...)
			continue
		}
		add := func(victim Place, target, harm string, unsure bool) {
			message := fmt.Sprintf("no job fills %s any more, but %s %s at %s", p.target, subject(target), harm, victim)
			list = append(list, fault{key: "writer of " + p.target + " for " + target, at: at, victim: victim, message: message, unsure: unsure})
		}
		maybeFilled, reported := c.head.mayBeFilled(p.target) || c.successorOf(p.target) != "", map[string]bool{}
		for _, r := range c.readersOf(c.head, p.target) {
			rolling := r.Window.Status == datefilter.Bounded && !r.Window.Latest && (len(r.Window.Pinned) == 0 || r.Window.Lookback > 0) && datefilter.Parse(r.Filter).Has(datefilter.Run)
			if rolling && !maybeFilled && !reported[r.File+r.Target] {
				reported[r.File+r.Target] = true
				add(placeOf(r.File, r.Place), r.Target, "still reads its newest partitions", false)
			}
		}
		for _, w := range c.head.graph.Readers(p.target) {
			if !reported[w.File+w.Target] && w.Target != p.target {
				reported[w.File+w.Target] = true
				add(placeOf(w.File, w.Place), w.Target, "still reads it", true)
			}
		}
		if exported, ok := c.exportOf(p.target); ok {
			add(exported, "ttl.exported", "says that it is read from outside", true)
		}
	}
	return slices.Concat(list, c.idleWriters(), c.lostAttachments(), c.retiredWriters(), c.stoppedWriters())
}

// idleWriters finds the readers of a table whose jobs stay, but that no script runs any more. Something outside the repository may.
func (c *comparison) idleWriters() (list []fault) {
	stillRun := map[string]bool{}
	for _, links := range c.head.links {
		for _, link := range links {
			for _, file := range link.Files {
				stillRun[file] = true
			}
		}
	}
	idle := map[string]string{} // by file, the script that used to run it
	for _, caller := range slices.Sorted(maps.Keys(c.base.links)) {
		for _, link := range c.base.links[caller] {
			if !link.Guessed && len(link.Files) == 1 && !stillRun[link.Files[0]] && c.head.has(link.Files[0]) && !isImport(link) {
				idle[link.Files[0]] = caller
			}
		}
	}
	for _, file := range slices.Sorted(maps.Keys(idle)) {
		at := c.whereWas(Place{File: idle[file], Line: c.base.lineOfRun(idle[file], file)})
		for _, w := range c.head.graph.Facts(file).Writes {
			isActive := func(other graph.Write) bool { return fills(other.Write) && idle[other.File] == "" }
			if w.Target == "" || w.Kind == rel.WriteView || !fills(&w) || slices.ContainsFunc(c.head.graph.Writers(w.Target), isActive) {
				continue
			}
			readers := c.head.graph.Readers(w.Target)
			if i := slices.IndexFunc(readers, func(r graph.Write) bool { return idle[r.File] == "" }); i >= 0 {
				victim := placeOf(readers[i].File, readers[i].Place)
				message := fmt.Sprintf("no script runs %s any more, which fills %s, but %s still reads that at %s", file, w.Target, subject(readers[i].Target), victim)
				list = append(list, fault{key: "runner of " + w.Target, at: at, victim: victim, message: message, unsure: true})
			}
		}
	}
	return list
}

// successorOf finds a new job that reads what a table's lost writer read, and whose target is a parameter that no script gives.
// The value in the configuration or in a usage comment may then be only one of several. It gives "" for none.
func (c *comparison) successorOf(table string) string {
	lost := c.base.graph.Writers(table)
	for _, w := range c.parameterisedWrites() {
		if slices.ContainsFunc(lost, func(was graph.Write) bool {
			return len(was.Tables) > 0 && isSubset(tablesOf(was.Write), tablesOf(w.Write))
		}) {
			return w.file
		}
	}
	return ""
}

var parameterTarget = regexp.MustCompile(`(?i)\b(?:into|overwrite)\s+(?:table\s+)?\S*\$\{[^.\s]*(?:\s|$)`)

// findParameterisedWrites lists the new writes whose table is named by a variable, in files that no script runs.
func (c *comparison) findParameterisedWrites() (list []*write) {
	for _, p := range c.pairs {
		if w := p.head; p.base == nil && fills(w.Write) && !c.runFiles()[w.file] && parameterTarget.MatchString(c.head.texts.Get(w.file).Slice(w.Span)) {
			list = append(list, w)
		}
	}
	return list
}

func isSubset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(name string) bool { return !slices.Contains(all, name) })
}

// fills reports whether a write adds rows.
func fills(w *facts.Write) bool {
	return w.Kind != rel.WriteDelete && w.Kind != rel.WriteUpdate && w.Kind != rel.WriteGenerated
}

func (s *side) isFilled(table string) bool {
	return slices.ContainsFunc(s.graph.Writers(table), func(w graph.Write) bool { return fills(w.Write) })
}

// isFilledByFiles reports whether a job writes into a table's folder.
func (s *side) isFilledByFiles(table string) bool {
	isWritten := func(link *graph.Link) bool {
		return !link.Uncertain && catalog.IsPath(link.From) && s.isFilled(link.From)
	}
	return slices.ContainsFunc(s.graph.LinksTo(table), isWritten)
}

// mayBeFilled reports whether a job adds partitions to a table, or a gap may write it. One that may write any table counts if its file has the table's name.
func (s *side) mayBeFilled(table string) bool {
	return slices.ContainsFunc(s.graph.UnanalysedOn(table), func(t graph.Touch) bool { return t.Writes || !t.Unanalysed.Failed() }) ||
		slices.ContainsFunc(s.graph.NamesFor(table), s.isFilled) ||
		slices.ContainsFunc(s.graph.Mentioning(table, facts.LooksUp), func(file string) bool { return s.outline(file).attaches[table] }) ||
		slices.ContainsFunc(s.graph.WritersOfAnyTable(), func(t graph.Touch) bool { return s.words.Get(t.File)[bareName(table)] })
}
