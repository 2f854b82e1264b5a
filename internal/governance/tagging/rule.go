package tagging

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
)

// Rule says how one tag spreads.
type Rule struct {
	Tag string
	// weakest is the last kind of edge that it follows.
	weakest     facts.Kind
	stops       map[string]bool
	stopColumns []glob.Column
	stopTables  []string
	becomes     map[string]*Rule
}

// Rules holds the rule of every configured tag.
type Rules struct{ byTag map[string]*Rule }

// counts stop a tag by default: how many values there are tells none of them.
var counts = function.NamesWith(function.Counts)

var weakestKind = map[string]facts.Kind{"identity": facts.Identity, "": facts.Aggregation, "origin": facts.Aggregation, "affect": facts.Sort}

// NewRules reads the rules from a configuration.
func NewRules(c *config.Config) (*Rules, error) {
	rules := &Rules{map[string]*Rule{}}
	names := slices.Sorted(maps.Keys(c.Tags))
	for _, name := range names {
		tag := c.Tags[name]
		rule := newRule(name, tag)
		for _, pattern := range tag.Stop.Columns {
			column, err := glob.ParseColumn(pattern)
			if err != nil {
				return nil, configError(c, err, name, pattern)
			}
			rule.stopColumns = append(rule.stopColumns, column)
		}
		rules.byTag[name] = rule
	}
	for _, name := range names {
		for _, called := range slices.Sorted(maps.Keys(c.Tags[name].Becomes)) {
			next := c.Tags[name].Becomes[called]
			if rules.byTag[next] == nil { // a tag with no rule of its own goes on by the edges of the one that it came from
				rules.byTag[next] = newRule(next, config.Tag{Follow: c.Tags[name].Follow})
			}
			rules.byTag[name].becomes[strings.ToLower(called)] = rules.byTag[next]
		}
	}
	return rules, nil
}

func configError(c *config.Config, err error, texts ...string) error {
	d := c.Locate(source.Diagnostic{Message: err.Error()}, append([]string{"tags"}, texts...)...)
	return errors.New(d.Place() + ": " + d.Message)
}

func newRule(name string, tag config.Tag) *Rule {
	rule := &Rule{Tag: name, weakest: weakestKind[tag.Follow], stops: map[string]bool{}, stopTables: tag.Stop.Columns, becomes: map[string]*Rule{}}
	for _, called := range slices.Concat(counts, tag.Stop.Functions) {
		rule.stops[strings.ToLower(called)] = true
	}
	for _, called := range tag.Stop.Except {
		delete(rule.stops, strings.ToLower(called))
	}
	return rule
}

// Of returns the rule of a tag. One that the configuration does not name has the default rule.
func (r *Rules) Of(tag string) *Rule {
	if rule := r.byTag[tag]; rule != nil {
		return rule
	}
	return newRule(tag, config.Tag{})
}

// Derived lists the tags that others become.
func (r *Rules) Derived() (tags []string) {
	for _, rule := range r.byTag {
		for _, next := range rule.becomes {
			tags = append(tags, next.Tag)
		}
	}
	return tags
}

func (r *Rule) mode() graph.Mode {
	if r.weakest.Origin() {
		return graph.Origin
	}
	return graph.Affect
}

// Through gives the rule of the tag that comes out of one edge, or nil if none
// does. via is a facts.Source's: each function acts on what the one before left.
func (r *Rule) Through(kind facts.Kind, via string) *Rule {
	current := r
	for _, called := range facts.Functions(via) {
		bare := called[strings.LastIndex(called, ".")+1:]
		if next := current.becomes[called]; next != nil {
			current = next
		} else if next := current.becomes[bare]; next != nil {
			current = next
		} else if current.stops[called] || current.stops[bare] {
			return nil
		}
	}
	if kind <= r.weakest || current != r && kind.Origin() {
		return current
	}
	return nil
}

// stopsAt reports whether a node is one that the tag is not to reach.
func (r *Rule) stopsAt(n graph.Node, names *catalog.Names) bool {
	if len(r.stopTables) == 0 {
		return false
	}
	n.Table = names.Full(n.Table)
	if n.Column == "" {
		return slices.ContainsFunc(r.stopTables, func(pattern string) bool { return glob.MatchTable(pattern, n.Table) })
	}
	return slices.ContainsFunc(r.stopColumns, func(c glob.Column) bool {
		return c.Matches(n.Table, n.Column) && within(n.Path, c.Path)
	})
}

// within reports whether a key surely lies at or below another.
func within(inner, outer keypath.Path) bool {
	for outer != "" {
		var a, b keypath.Path
		a, inner = inner.Cut()
		b, outer = outer.Cut()
		if a == "" || a != b && b != keypath.Any {
			return false
		}
	}
	return true
}
