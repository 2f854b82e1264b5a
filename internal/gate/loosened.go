package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
)

// clause is one thing that a configuration says, and the words by which to find its line.
type clause struct {
	text  string
	words []string
}

// safeguards lists what a configuration demands: taking one out loosens it.
func safeguards(c *config.Config) (list []clause) {
	add := func(text string, words ...string) { list = append(list, clause{text, words}) }
	for _, name := range slices.Sorted(maps.Keys(c.Tags)) {
		follow := cmp.Or(c.Tags[name].Follow, "origin")
		for _, level := range map[string][]string{"origin": {"origin"}, "affect": {"origin", "affect"}}[follow] {
			add("the tag "+name+" follows "+level, "tags", name, "follow")
		}
		for _, function := range c.Tags[name].Stop.Except {
			add("the tag "+name+" passes "+function, "tags", name, function)
		}
	}
	for _, forbid := range c.Gate.Forbid {
		for _, place := range forbid.In {
			add(forbid.Tag+" is forbidden in "+place, "forbid", forbid.Tag, place)
		}
	}
	for _, table := range c.Gate.Accounted {
		add(table+" must account for its rows", "accounted", table)
	}
	for _, table := range slices.Sorted(maps.Keys(c.TTL.Retention)) {
		add(table+" has a retention", "retention", table)
	}
	for _, table := range c.TTL.Exported {
		add(table+" is exported", "exported", table)
	}
	for _, root := range c.Roots {
		add("the readers in "+root+" count", "roots", root)
	}
	for _, consumer := range c.Consumers {
		for _, read := range consumer.Reads {
			add(consumer.Name+" reads "+read, "consumers", consumer.Name, read)
		}
	}
	for _, mask := range c.Masks {
		add(fmt.Sprintf("%s is masked by %s", mask.Tag+mask.Column, cmp.Or(mask.Expression, mask.Method)), "masks", mask.Tag+mask.Column)
	}
	return list
}

// allowances lists what a configuration lets pass: adding one loosens it, unless it comes with a new tag or mask.
func allowances(c, before *config.Config) (list []clause) {
	add := func(text string, words ...string) { list = append(list, clause{text, words}) }
	for _, name := range slices.Sorted(maps.Keys(before.Tags)) {
		tag := c.Tags[name]
		for _, stop := range slices.Concat(tag.Stop.Functions, tag.Stop.Columns, slices.Sorted(maps.Keys(tag.Becomes))) {
			add("the tag "+name+" ends at "+stop, "tags", name, stop)
		}
	}
	for _, pattern := range c.Exclude {
		add(pattern+" is not scanned", "exclude", pattern)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Functions)) {
		for _, argument := range slices.Concat(c.Functions[name].Conditions, c.Functions[name].Ignore) {
			add(fmt.Sprintf("argument %d of %s passes on no value", argument, name), "functions", name)
		}
	}
	for _, mask := range c.Masks {
		for _, role := range mask.Except {
			if slices.ContainsFunc(before.Masks, func(old config.Mask) bool { return old.Tag == mask.Tag && old.Column == mask.Column }) {
				add(role+" sees "+mask.Tag+mask.Column+" unmasked", "masks", mask.Tag+mask.Column, role)
			}
		}
	}
	for _, role := range slices.Sorted(maps.Keys(c.Roles)) {
		for _, grant := range c.Roles[role].Grants {
			add(role+" has the grant "+describeGrant(grant), "roles", role, grant.Table)
		}
	}
	return list
}

func describeGrant(g config.Grant) string {
	text := g.Table
	if len(g.Actions) > 0 {
		text += fmt.Sprint(" to ", g.Actions)
	}
	if len(g.Columns) > 0 {
		text += fmt.Sprint(" on ", slices.Sorted(slices.Values(g.Columns)))
	}
	for _, column := range slices.Sorted(maps.Keys(g.Rows)) {
		text += fmt.Sprint(" where ", column, " in ", slices.Sorted(slices.Values(g.Rows[column])))
	}
	return text
}

// loosenings compares the repository's own configurations, even when a trusted one is in use.
func (c *comparison) loosenings() (list []fault) {
	base, head := cmp.Or(c.base.own, &config.Config{}), cmp.Or(c.head.own, &config.Config{})
	locate := func(in *config.Config, words ...string) Place {
		return Place{File: config.FileName, Line: max(1, in.Locate(source.Diagnostic{}, words...).Line)}
	}
	add := func(at Place, message string) { list = append(list, fault{key: message, at: at, message: message}) }
	list = c.removedTags(base, head)
	if c.base.own == nil {
		return list
	}
	for _, gone := range missingFrom(safeguards(base), safeguards(head)) {
		if _, stays := head.Tags[gone.words[1]]; stays || gone.words[0] != "tags" {
			add(c.whereWas(locate(base, gone.words...)), "the configuration no longer says that "+gone.text)
		}
	}
	for _, added := range missingFrom(allowances(head, base), allowances(base, base)) {
		add(locate(head, added.words...), "the configuration now says that "+added.text)
	}
	for _, rule := range Rules {
		if was, now := rule.level(base), rule.level(head); strictness[now] < strictness[was] {
			at := c.whereWas(locate(base, "rules", rule.Name))
			if head.Gate.Rules[rule.Name] != "" {
				at = locate(head, "rules", rule.Name)
			}
			add(at, fmt.Sprintf("the configuration turns the rule %s down from %s to %s", rule.Name, was, now))
		}
	}
	return list
}

func missingFrom(list, other []clause) []clause {
	return slices.DeleteFunc(list, func(a clause) bool {
		return slices.ContainsFunc(other, func(b clause) bool { return a.text == b.text })
	})
}

// removedTags finds declarations that are gone, from the configuration, a tag file or a comment, while what they tagged is still there.
func (c *comparison) removedTags(base, head *config.Config) (list []fault) {
	now := map[declaration]bool{}
	for _, d := range declarations(c.head, head) {
		now[d] = true
	}
	for _, d := range c.head.orphans {
		message := fmt.Sprintf("the tag %s is not declared on %s, which comes from %s", d.Tag, d, d.Gap)
		list = append(list, fault{key: message, at: Place{File: d.At.File, Line: d.At.Line}, message: message})
	}
	for _, d := range declared(c.base, base) {
		if now[declaration{tag: d.Tag, pattern: d.String(), onTable: d.Pattern.Name == ""}] {
			continue
		}
		stays := slices.ContainsFunc(c.head.graph.Matching(d.Pattern.Table), func(name string) bool {
			t := c.head.graph.Table(name)
			return d.Pattern.Name == "" || t.Open() || slices.ContainsFunc(t.Columns, func(column string) bool { return glob.Match(d.Pattern.Name, column) })
		})
		if message := fmt.Sprintf("the tag %s is no longer declared on %s", d.Tag, d); stays {
			list = append(list, fault{key: message, at: c.whereWas(Place{File: d.At.File, Line: d.At.Line}), message: message})
		}
	}
	return list
}
