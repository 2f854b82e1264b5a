package gate

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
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
	var nodes []graph.Node
	for _, change := range c.changes {
		nodes = append(nodes, change.node, graph.Node{Table: change.Table})
		for _, n := range change.reaches {
			if n.Table == change.Table || c.mayBeBarred(n) {
				nodes = append(nodes, n, graph.Node{Table: n.Table})
			}
		}
	}
	c.head.orphans = c.orphanedTags()
	everywhere := len(c.head.config.Gate.Forbid) > 0 && (len(c.head.orphans) > 0 || c.tagsMayDifferAnywhere())
	var errs [2]error
	var both sync.WaitGroup
	for i, s := range []*side{c.head, c.base} {
		both.Go(func() {
			if everywhere {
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
		change, s := &c.changes[i], c.head
		if change.Change == Removed {
			s = c.base
		}
		change.Tags = s.tags.Names(change.node)
		if change.Change == Rows {
			for _, hit := range s.tags.On(change.Table) {
				change.Tags = append(change.Tags, hit.Tag)
			}
			change.Tags = slices.Compact(slices.Sorted(slices.Values(change.Tags)))
			change.Tags = append([]string{}, change.Tags...)
		}
	}
	return nil
}

func (c *comparison) tagsMayDifferAnywhere() bool {
	now := declarations(c.head, c.head.config)
	if !reflect.DeepEqual(c.base.config.Tags, c.head.config.Tags) || !slices.Equal(declarations(c.base, c.base.config), now) {
		return true
	}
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

func (c *comparison) mayBeBarred(n graph.Node) bool {
	return slices.ContainsFunc(c.head.config.Gate.Forbid, func(f config.Forbid) bool { return barredBy(f, n) != "" })
}

// barredBy gives the pattern under a rule's `in` that matches a node's table or column, or "".
func barredBy(f config.Forbid, n graph.Node) string {
	for _, pattern := range f.In {
		if graph.MayMatch(pattern, n) {
			return pattern
		}
	}
	return ""
}

func hasTag(tags *tagging.Result, hit *tagging.Hit) bool {
	return slices.ContainsFunc(tags.OnColumn(hit.Node), func(old *tagging.Hit) bool { return old.Tag == hit.Tag })
}

func (c *comparison) tagLeaks() (list []fault) {
	for _, hit := range c.head.tags.Hits {
		key := hit.Tag + " in " + hit.Node.Table + "." + hit.Node.Column
		for _, forbid := range c.head.config.Gate.Forbid {
			pattern := barredBy(forbid, hit.Node)
			if pattern != "" && glob.Match(forbid.Tag, hit.Tag) && !hasTag(c.base.tags, hit) && (len(list) == 0 || list[len(list)-1].key != key) {
				list = append(list, c.leak(hit, key, pattern))
			}
		}
	}
	return list
}

func (c *comparison) leak(hit *tagging.Hit, key, pattern string) fault {
	f := fault{key: key, victim: placeOf(hit.File, hit.Place)}
	var names, tables []string
	var culprit, anyEdit Place
	for _, hop := range hit.Path() {
		at := placeOf(hop.File, hop.Place)
		f.path, names, tables = append(f.path, Hop{hop.Node.String(), at}), append(names, hop.Node.String()), append(tables, hop.Node.Table)
		// The culprit is the first edit that takes the tag where it had not been.
		if changed, ok := c.onChange(at); ok && !hasTag(c.base.tags, hop) {
			culprit = cmp.Or(culprit, changed)
		} else if ok {
			anyEdit = changed
		}
	}
	f.at = cmp.Or(culprit, anyEdit)
	if f.at.File == "" {
		f.at = c.blame(f.victim, tables...)
	}
	f.message = fmt.Sprintf("%s reaches %s, and is forbidden in %s: %s", hit.Tag, hit.Node, pattern, strings.Join(names, " → "))
	gap := hit.Gap
	if catalog.Unresolved(hit.Node.Table) {
		gap = "a variable with no value; bind it under vars in bloodline.yaml"
	}
	if gap != "" {
		f.message = strings.Replace(f.message, " reaches ", " may reach ", 1) + " (by way of " + gap + ")"
	}
	return f
}
