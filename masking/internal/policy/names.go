package policy

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/governance/tagging"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
)

// Under gives the role for a script that calls tables by some names, which may know of catalogs that the graph does not.
func (r *Role) Under(names *catalog.Names) *Role {
	under := *r
	under.names = names
	return &under
}

// protectionOf says how a table, named with its catalog if that is known, is protected under all of its names.
func (r *Role) protectionOf(full string) *Protection {
	name := catalog.ParseName(full)
	p := &Protection{Rows: r.rowFilter(full)}
	for _, e := range r.entriesFor(name) {
		if e.Tag == "" && glob.MatchTable(e.Column.Table, full) {
			p.Rules = append(p.Rules, Rule{Entry: e, Path: e.Column.Path, Column: e.Column.Name})
		}
	}
	if r.graph == nil {
		return p
	}
	hits := r.hitsOn(name)
	for _, e := range r.general {
		for _, hit := range hits {
			if e.Tag != "" && glob.Match(e.Tag, hit.Tag) {
				p.Rules = append(p.Rules, Rule{Entry: e, Hit: hit, Path: hit.Node.Path, Column: hit.Node.Column})
			}
		}
	}
	p.Rules = append(p.Rules, r.rulesOfSynonyms(r.graph.Names().Of(name))...)
	return p
}

// entriesFor lists the entries that may name a table.
func (r *Role) entriesFor(name catalog.Name) []*Entry {
	return slices.Concat(r.byTable[name.Table], r.general)
}

func (r *Role) hitsOn(name catalog.Name) []*tagging.Hit {
	if r.tags == nil {
		return nil
	}
	table := r.graph.Names().Of(name)
	if r.graph.Table(table) == nil {
		return slices.Concat(r.tags.On(table), r.tags.OnUnscanned(name))
	}
	return r.tags.On(table)
}

// rulesOfSynonyms carries the masks on columns over to other names for the same data. Tags get there by themselves.
func (r *Role) rulesOfSynonyms(table string) (rules []Rule) {
	if !slices.ContainsFunc(r.Entries, func(e *Entry) bool { return e.Tag == "" }) {
		return nil
	}
	for _, synonym := range r.graph.Synonyms(table) {
		other := r.graph.Names().Identify(synonym.Of.Table)
		for _, e := range r.entriesFor(other) {
			if e.Tag != "" || !glob.MatchTable(e.Column.Table, other.String()) {
				continue
			}
			rule := Rule{Entry: e, Path: e.Column.Path, Column: synonym.Column, SameAs: synonym.Of.String()}
			_, _, overlaps := keypath.Overlap(synonym.Of.Path, e.Column.Path)
			switch {
			case synonym.Of.Column == catalog.Rest && synonym.Column == catalog.Rest && !synonym.Reshaped:
				rule.Column = e.Column.Name
			case synonym.Of.Column == catalog.Rest && r.mayHoldUnnamed(synonym.Of.Table, e):
			case !overlaps || !glob.Match(e.Column.Name, synonym.Of.Column):
				continue
			}
			if synonym.Reshaped {
				rule.Path, rule.ComputedFrom = "", rule.SameAs
			}
			if !slices.Contains(rules, rule) {
				rules = append(rules, rule)
			}
		}
	}
	return rules
}

// mayHoldUnnamed reports whether the column that an entry names may be among those of a table that nothing names.
func (r *Role) mayHoldUnnamed(table string, e *Entry) bool {
	t := r.graph.Table(table)
	return t == nil || !glob.Literal(e.Column.Name) || t.Position(e.Column.Name) < 0
}
