package gate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

func (c *comparison) brokenReferences() []fault {
	return slices.Concat(
		c.doubtingPartReads(sure(c.drops())),
		c.lostColumns(),
		fresh(c.wrongCounts(c.base), c.wrongCounts(c.head)),
		fresh(c.ambiguities(c.base), c.ambiguities(c.head)),
		fresh(c.rejections(c.base), c.rejections(c.head)),
		c.lostReferences(),
		c.lostPartitions(),
		c.missingValues(),
		sure(c.calls()),
		c.reboundNames(),
		c.capturedByAliases(),
		sure(c.reinterpretations()),
		sure(c.lostWriters()),
		sure(c.lostFiles()),
		sure(c.shapes()),
	)
}

// lostColumns finds the uses of columns that do not exist, or no longer do.
func (c *comparison) lostColumns() []fault {
	missing := fresh(c.missingColumns(c.base), c.missingColumns(c.head))
	return c.doubtingPartReads(slices.Concat(missing, c.strayedColumns(), c.outdatedDefinitions()))
}

func (c *comparison) doubtingPartReads(list []fault) []fault {
	for i := range list {
		c.doubtIfReadInPart(&list[i], list[i].at)
	}
	return list
}

func (c *comparison) missingColumns(s *side) (list []fault) {
	for _, file := range c.files {
		f, seen := s.graph.Facts(file), map[string]bool{}
		for _, m := range f.Missing {
			w := writeAt(f, m.Start)
			key := "column " + m.Column + " for " + w.Target
			once := fmt.Sprint(key, w.Start, m.Tables)
			if seen[once] {
				continue
			}
			seen[once] = true
			found := fault{key: key, victim: placeOf(file, m.Place)}
			if s == c.head {
				c.explainMissing(&found, m, w)
			}
			list = append(list, found)
		}
	}
	return list
}

func (c *comparison) explainMissing(f *fault, m facts.Missing, w *facts.Write) {
	column, _, isField := strings.Cut(m.Column, ".")
	name, tables := m.Column, slices.Concat(m.Tables, tablesOf(w))
	if len(m.Tables) == 1 {
		name = m.Tables[0] + "." + name
	}
	at, removed := c.editUpstream(tables, func(change *Change) bool {
		return change.node.Column == column && (change.Change == Removed || isField && change.Change == Redefined)
	})
	f.at, f.message = at, fmt.Sprintf("%s is gone, but %s still uses it at %s", name, subject(w.Target), f.victim)
	if !removed {
		f.at, f.message = c.blame(f.victim, tables...), fmt.Sprintf("%s uses %s at %s, which does not exist", subject(w.Target), name, f.victim)
		if reason := c.excuseMissing(m, f.victim); reason != "" {
			f.warnOnly(reason)
			return
		}
	}
	if table := c.misfits.Get(strings.Join(m.Tables, " ")); table != "" && (!removed || c.hasOtherDefinition(table)) {
		f.warnOnly("the definition of " + table + " already lacked several columns that are used, so it may not be the real one")
	}
}

// strayedColumns finds the readers of a removed column that raise no error, because a table without DDL might have it.
func (c *comparison) strayedColumns() (list []fault) {
	for _, change := range c.changes {
		t := c.head.graph.Table(change.Table)
		if change.Change != Removed || t == nil || c.isDropped(change.Table) {
			continue
		}
		if t.Open() && c.losesOnlyWriter(change.node) {
			continue
		}
		for _, w := range c.head.graph.Readers(change.Table) {
			stray := findSource(w.Write, func(s *facts.Source) bool {
				other := c.head.graph.Table(s.Table)
				return s.Column == change.node.Column && other != nil && other.Open() && !other.Declares(s.Column) && (s.Table != t.Name || !hasUnnamedColumns(t))
			})
			if stray != nil && c.readBefore(w, change.node, stray.Table) {
				victim := placeOf(w.File, stray.Place)
				f := fault{key: "column " + change.node.Column + " for " + w.Target, at: change.Place, victim: victim,
					message: fmt.Sprintf("%s is gone, but %s still uses it at %s", change.Name, subject(w.Target), victim)}
				if c.losesOnlyAlias(change.node) {
					f.warnOnly("the table has no DDL, and its INSERT goes by position, so this may be only an alias")
				} else if t.Declared != nil && t.Declared.Kind == catalog.Declared && t.Declared.Open {
					f.warnOnly("the table is now defined with columns that are not known, and may have it")
				}
				list = append(list, f)
			}
		}
	}
	return list
}

// losesOnlyWriter reports whether a column was known only from statements that are gone as a whole, which takes no column away.
func (c *comparison) losesOnlyWriter(gone graph.Node) bool {
	if was := c.base.graph.Table(gone.Table); was != nil && was.Declares(gone.Column) && c.head.graph.Lookup(gone.Table) != nil {
		return false
	}
	return len(c.head.graph.Writers(gone.Table)) == 0 || !slices.ContainsFunc(c.pairs, func(p pair) bool {
		return p.target == gone.Table && (p.base == nil || p.head != nil)
	})
}

// losesOnlyAlias reports whether a column was known only by an alias in a positional INSERT, which now leaves that value without one.
// A new alias, or one value fewer, is taken to follow a change to the table.
func (c *comparison) losesOnlyAlias(gone graph.Node) bool {
	return slices.ContainsFunc(c.pairs, func(p pair) bool {
		if p.target != gone.Table || p.base == nil || p.head == nil || len(p.head.Order) < len(p.base.Order) || !slices.Contains(p.base.Order, gone.Column) {
			return false
		}
		// Values that were added before it may have moved it on.
		was := slices.Index(p.base.Order, gone.Column)
		places := p.head.Order[was : was+1+len(p.head.Order)-len(p.base.Order)]
		return slices.ContainsFunc(places, func(name string) bool {
			return p.head.lacksAlias(name) && (len(places) == 1 || count(p.head.Order, name) > count(p.base.Order, name))
		})
	})
}

// lacksAlias reports whether a column is named only by its position, or by the column that it is copied from.
func (w *write) lacksAlias(name string) bool {
	at := w.find(name)
	isNamesake := at >= 0 && slices.ContainsFunc(w.Columns[at].Sources, func(s facts.Source) bool { return s.Column == name })
	return strings.HasPrefix(name, "_c") || isNamesake || count(w.Order, name) > 1
}

// hasUnnamedColumns reports whether a job fills a table without DDL by a star.
func hasUnnamedColumns(t *graph.Table) bool {
	return slices.ContainsFunc(t.Mentions, func(m facts.Mention) bool { return slices.Contains(m.Written, catalog.Rest) })
}

// readBefore reports whether a write used to take a column from n, and not from the table that it now seems to come from.
func (c *comparison) readBefore(w graph.Write, n graph.Node, now string) bool {
	from := func(was graph.Write, table string) bool {
		return findSource(was.Write, func(s *facts.Source) bool { return s.Table == table && s.Column == n.Column }) != nil
	}
	before, _ := c.base.graph.FileHash(w.File)
	after, _ := c.head.graph.FileHash(w.File)
	return slices.ContainsFunc(c.base.graph.Readers(n.Table), func(was graph.Write) bool {
		return was.Target == w.Target && from(was, n.Table) && (now == n.Table || before == after && !from(was, now))
	})
}

func findSource(w *facts.Write, test func(*facts.Source) bool) *facts.Source {
	lists := [][]facts.Source{w.Rows}
	for i := range w.Columns {
		lists = append(lists, w.Columns[i].Sources)
	}
	for _, list := range lists {
		for i := range list {
			if test(&list[i]) {
				return &list[i]
			}
		}
	}
	return nil
}

func (c *comparison) wrongCounts(s *side) (list []fault) {
	for _, file := range c.files {
		for _, d := range s.diagnostics[file] {
			if d.Code != source.CodeColumnCount {
				continue
			}
			w, victim := writeAt(s.graph.Facts(file), d.Span.Start), Place{File: file, Line: d.Line, within: d.Span.Start + 1}
			found := fault{key: "count for " + w.Target, victim: victim, message: fmt.Sprintf("%s, at %s", d.Message, victim)}
			if s == c.head {
				found.at = c.blameShape(victim, w)
				if table := c.namesakeDefinedIn(found.at.File); table != "" && found.at.File != file {
					found.warnOnly("other files define " + table + " too, and its variable may have another value there")
				}
			}
			list = append(list, found)
		}
	}
	return list
}

// namesakeDefinedIn gives a table that a file defines, if its name holds a variable and has other definitions. It gives "" for none.
func (c *comparison) namesakeDefinedIn(file string) string {
	declares := c.head.outline(file).declares
	for _, table := range slices.Sorted(maps.Keys(declares)) {
		if declares[table].defined && catalog.Unresolved(table) && len(c.head.graph.Mentioning(table, facts.Declares)) > 1 {
			return table
		}
	}
	return ""
}

// ambiguities finds the names that several tables of a query declare, as happens when one of them gains a column.
func (c *comparison) ambiguities(s *side) (list []fault) {
	for _, file := range c.files {
		for _, d := range s.diagnostics[file] {
			if d.Code != source.CodeAmbiguousColumn {
				continue
			}
			clashes := s.outline(file).clashes
			i := slices.IndexFunc(clashes, func(clash rel.Clash) bool { return clash.Span == d.Span })
			if i < 0 { // a table without DDL may not have the column at all
				continue
			}
			clash := clashes[i]
			w, victim := writeAt(s.graph.Facts(file), d.Span.Start), Place{File: file, Line: d.Line, within: d.Span.Start + 1}
			found := fault{key: fmt.Sprintf("ambiguous column %q for %s", clash.Column, w.Target), victim: victim}
			if s == c.head {
				found.at = c.blameShape(victim, w)
				found.message = fmt.Sprintf("column %q could come from %s, at %s", clash.Column, strings.Join(clash.Relations, " or "), victim)
			}
			list = append(list, found)
		}
	}
	return list
}

// blameShape is blame for a fault in the order or number of a write's columns.
func (c *comparison) blameShape(victim Place, w *facts.Write) Place {
	if at, ok := c.onChange(victim); ok {
		return at
	}
	tables := append([]string{w.Target}, tablesOf(w)...)
	if at, ok := c.editUpstream(tables, func(change *Change) bool { return change.Change == Added || change.Change == Removed }); ok {
		return at
	}
	for _, table := range tables {
		if at, ok := c.reordering(table, map[string]bool{}); ok {
			return at
		}
	}
	return c.blame(victim, tables...)
}

// reordering finds the edit that has put a table's columns in another order.
func (c *comparison) reordering(table string, seen map[string]bool) (Place, bool) {
	base, head := c.base.graph.Lookup(table), c.head.graph.Lookup(table)
	if base == nil || head == nil || seen[table] {
		return Place{}, false
	}
	seen[table] = true
	for i, column := range head.Columns {
		if i < len(base.Columns) && base.Columns[i].Name == column.Name {
			continue
		}
		if at, ok := c.declarationChange(graph.Node{Table: table, Column: column.Name}); ok {
			return at, true
		}
		for _, w := range c.head.graph.Writers(table) {
			for _, from := range tablesOf(w.Write) {
				if at, ok := c.reordering(from, seen); ok {
					return at, true
				}
			}
		}
		break
	}
	return Place{}, false
}
