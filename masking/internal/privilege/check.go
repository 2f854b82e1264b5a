package privilege

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
	"github.com/bloodline-sql/bloodline/masking/internal/screen"
)

// Lack is one thing that a role has no grant for.
type Lack struct {
	// Name is a table, a column, or a table with the rows that are granted.
	Name   string
	Reason string
}

// Check lists what a role lacks of a script's needs. A view is covered by a grant
// on it or, if the role has none, by grants on what is read through it.
func Check(script *rel.Script, bind screen.Binder, needs Needs, role *policy.Role) []Lack {
	lacks := lacking(needs, role)
	ungranted := func(name string) bool { return role.Granted(name, policy.Read) == nil }
	if !slices.ContainsFunc(needs.Tables, func(n *Need) bool { return n.View && ungranted(n.Table) }) {
		return lacks
	}
	behind := Of(script, bind, func(view *catalog.Table) bool { return ungranted(view.Name) })
	if len(behind.Unverified) == 0 && len(lacking(behind, role)) == 0 {
		return nil
	}
	return lacks
}

func lacking(needs Needs, role *policy.Role) (lacks []Lack) {
	for _, need := range needs.Tables {
		for _, lack := range need.lackedBy(role) {
			if !slices.Contains(lacks, lack) {
				lacks = append(lacks, lack)
			}
		}
	}
	return lacks
}

func (n *Need) lackedBy(role *policy.Role) []Lack {
	lacks := n.deniedTags(role)
	kinds := n.Kinds
	// Unless the role has some kinds of write and not others, there is no need to tell them apart.
	if n.Action == policy.Read || !slices.ContainsFunc(policy.KindsOfWrite, func(kind policy.Action) bool {
		return len(role.Granted(n.Table, kind)) != len(role.Granted(n.Table, policy.Write))
	}) {
		kinds = []policy.Action{n.Action}
	}
	for _, kind := range kinds {
		part := *n
		part.Action = kind
		grants := role.Granted(n.Table, kind)
		if n.System {
			grants = slices.DeleteFunc(grants, func(g policy.Grant) bool { return !g.NamesDatabase })
		}
		lacks = append(lacks, part.lacks(grants)...)
	}
	return lacks
}

func (n *Need) deniedTags(role *policy.Role) (lacks []Lack) {
	for _, column := range n.columns() {
		if tag := role.DeniedTag(n.Table, column); tag != "" {
			name := n.Table + "." + column
			lacks = append(lacks, Lack{Name: name, Reason: fmt.Sprintf("%s has the tag %s, which is denied", name, tag)})
		}
	}
	return lacks
}

func (n *Need) columns() []string {
	if n.Whole {
		return []string{catalog.Rest}
	}
	return slices.Sorted(maps.Keys(n.Columns))
}

func (n *Need) lacks(grants []policy.Grant) (lacks []Lack) {
	if len(grants) == 0 {
		return []Lack{{Name: n.Table, Reason: fmt.Sprintf("no grant to %s %s", n.Action, n.Table)}}
	}
	columns := n.columns()
	if len(columns) == 0 {
		return n.lackedRows(grants)
	}
	for _, column := range columns {
		covering := slices.DeleteFunc(slices.Clone(grants), func(g policy.Grant) bool { return !g.Covers(column) })
		switch name := n.Table + "." + column; {
		case len(covering) > 0:
			lacks = append(lacks, n.lackedRows(covering)...)
		case column == catalog.Rest:
			lacks = append(lacks, Lack{Name: name, Reason: fmt.Sprintf("no grant to %s every column of %s", n.Action, n.Table)})
		default:
			lacks = append(lacks, Lack{Name: name, Reason: fmt.Sprintf("no grant to %s %s", n.Action, name)})
		}
	}
	return lacks
}

func (n *Need) lackedRows(grants []policy.Grant) []Lack {
	if within(n.Rows, grants) {
		return nil
	}
	var granted []string
	for _, g := range grants {
		granted = append(granted, g.Rows.String())
	}
	rows := strings.Join(slices.Compact(granted), " OR ")
	return []Lack{{Name: n.Table + " rows outside " + rows, Reason: fmt.Sprintf("the grant to %s %s is only for rows where %s", n.Action, n.Table, rows)}}
}

// within reports whether the grants between them take in every row of a scope.
// It tries each value of one column in turn, against the grants that have that value.
func within(scope policy.Scope, grants []policy.Grant) bool {
	if slices.ContainsFunc(grants, func(g policy.Grant) bool { return len(g.Rows) == 0 }) {
		return true
	}
	if len(grants) == 0 {
		return false
	}
	column := grants[0].Rows.Columns()[0]
	wanted, confined := scope[column]
	if !confined {
		return within(scope, slices.DeleteFunc(slices.Clone(grants), func(g policy.Grant) bool { _, limits := g.Rows[column]; return limits }))
	}
	// Values that leave the same grants have the same answer.
	tried := map[string]bool{}
	for _, value := range wanted {
		left, key := settled(grants, column, value)
		if !tried[key] && !within(scope, left) {
			return false
		}
		tried[key] = true
	}
	return true
}

// settled gives the grants that allow a value in a column, without that column, and a key for that choice of them.
func settled(grants []policy.Grant, column, value string) (left []policy.Grant, key string) {
	for i, g := range grants {
		if allowed, limits := g.Rows[column]; !limits || slices.Contains(allowed, value) {
			g.Rows = maps.Clone(g.Rows)
			delete(g.Rows, column)
			left, key = append(left, g), key+fmt.Sprint(i, ",")
		}
	}
	return left, key
}

// LooseScopes names the columns by which a role's rows are granted, and which the script compares under a collation that is not known.
func LooseScopes(needs Needs, role *policy.Role) (names []string) {
	for _, need := range needs.Tables {
		grants := role.Granted(need.Table, need.Action)
		for _, column := range need.Collated {
			if slices.ContainsFunc(grants, func(g policy.Grant) bool { return g.Rows[column] != nil }) {
				names = append(names, need.Table+"."+column)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
