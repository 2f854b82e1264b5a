package policy

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/governance/tagging"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
)

// Protection is what is hidden of one table.
type Protection struct {
	Rules []Rule
	// Rows is nil if the role may read every row.
	Rows RowFilter
}

// Rule puts one mask on a column, or on a key within it.
type Rule struct {
	Entry *Entry
	// Hit is nil unless the rule comes from a tag.
	Hit  *tagging.Hit
	Path keypath.Path
	// Column is a name if the rule comes from a tag on a column, and otherwise a glob.
	Column string
	// ComputedFrom is the column whose rule this is, if it holds for a generated column.
	ComputedFrom string
	// SameAs is the column whose rule this is, if the two are names for the same data.
	SameAs string
}

// Named is Of for a table that is known only by its name.
func (r *Role) Named(table string) *Protection { return r.protections.Get(r.names.Full(table)) }

// On lists the rules for a column of the table. Those for catalog.Rest are the ones that may hold for a column that is not declared.
func (p *Protection) On(table *catalog.Table, column string) []Rule {
	if len(p.Rules) == 0 {
		return nil
	}
	return append(p.own(table, column), p.generated(table, column, map[string]bool{column: true})...)
}

func (p *Protection) own(table *catalog.Table, column string) (rules []Rule) {
	for _, rule := range p.Rules {
		if rule.covers(table, column) {
			if at := table.Column(column); rule.Path != "" && at >= 0 {
				rule.Path = foldFields(table.Columns[at].Type, rule.Path)
			}
			rules = append(rules, rule)
		}
	}
	return rules
}

// generated lists the rules that reach a generated column from those that it is computed from. Tags get there by themselves.
func (p *Protection) generated(table *catalog.Table, column string, seen map[string]bool) (rules []Rule) {
	at := table.Column(column)
	if at < 0 {
		return nil
	}
	for _, input := range table.Columns[at].Inputs {
		reaching := p.own(table, input.Column)
		if !seen[input.Column] {
			seen[input.Column] = true
			reaching = append(reaching, p.generated(table, input.Column, seen)...)
		}
		for _, rule := range reaching {
			if _, _, overlaps := keypath.Overlap(rule.Path, input.Path); overlaps && rule.Hit == nil {
				rules = append(rules, Rule{Entry: rule.Entry, Column: column, ComputedFrom: input.Column})
			}
		}
	}
	return rules
}

// Mask gives the rule's mask for a value of a type. What a partial mask shows may have moved in a computed value.
func (r Rule) Mask(of *ast.Type) Mask {
	switch {
	case r.ComputedFrom == "":
		return r.Entry.Mask
	case Textual(of):
		return r.Entry.Whole()
	}
	return Mask{Method: Nullify}
}

func (r Rule) covers(table *catalog.Table, column string) bool {
	switch {
	case column == catalog.Rest:
		return table.Column(r.Column) < 0
	case r.Hit == nil:
		return glob.Match(r.Column, column)
	case r.Column == catalog.Rest:
		return table.Column(column) < 0
	}
	return r.Column == column || r.Column == "" // a tag on a table is on all of it
}

// Masks reports whether any column of the table is masked.
func (p *Protection) Masks(table *catalog.Table) bool {
	return len(p.Rules) > 0 && (table.Open && p.On(table, catalog.Rest) != nil ||
		slices.ContainsFunc(table.Columns, func(c catalog.Column) bool { return p.On(table, c.Name) != nil }))
}

// Inherited reports whether the rule came to its table with the data, from another table.
func (r Rule) Inherited() bool { return r.Hit != nil && r.Hit.From != nil }

// Reason says why the rule holds.
func (r Rule) Reason() string {
	if r.SameAs != "" {
		return "the same data as " + r.SameAs + ", which is named at " + r.Entry.At.Place()
	}
	if r.ComputedFrom != "" {
		return "generated from " + r.ComputedFrom + ", which is named at " + r.Entry.At.Place()
	}
	if r.Hit == nil {
		return "named at " + r.Entry.At.Place()
	}
	reason := "tagged " + r.Hit.Tag
	if r.Inherited() {
		reason += ", from " + r.Hit.Path()[0].Node.String()
	}
	if r.Hit.Gap != "" {
		return "possibly " + reason + ", through " + r.Hit.Gap
	}
	return reason
}

// foldFields spells a path as plans do: struct fields in lower case, and a step for each array. It
// ends the path where the type has no such field, so that a misspelt key hides more and not less.
func foldFields(of *ast.Type, path keypath.Path) (folded keypath.Path) {
	for path != "" && of.Complex() {
		step, rest := path.Cut()
		name, named := step.Name()
		switch {
		case of.Is("array") && named:
			step, rest, of = keypath.Any, path, of.Element
		case of.Is("struct"):
			field, found := of.Field(strings.ToLower(name))
			if !found {
				return folded
			}
			step, of = keypath.Key(strings.ToLower(name)), field
		default:
			of = of.Element
		}
		folded, path = folded+step, rest
	}
	return folded + path
}
