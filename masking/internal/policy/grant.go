package policy

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
)

// Action is what is done to a table.
type Action string

// The actions.
const (
	Read  Action = "read"
	Write Action = "write"
	// Update is any change to a table's rows.
	Update Action = "update"
	Create Action = "create"
	Alter  Action = "alter"
	Drop   Action = "drop"
	// filterOnly matches the grants with an empty list of actions, which allow nothing and only filter rows.
	filterOnly Action = ""
)

// KindsOfWrite are the actions that a grant of Write allows.
var KindsOfWrite = []Action{Update, Create, Alter, Drop}

// Scope is the rows in which each of some columns has one of its listed values. An empty Scope is every row.
type Scope map[string][]string

// Columns lists the scope's columns, sorted.
func (s Scope) Columns() []string { return slices.Sorted(maps.Keys(s)) }

func (s Scope) String() string {
	var parts []string
	for _, column := range s.Columns() {
		parts = append(parts, column+" IN ("+strings.Join(s[column], ", ")+")")
	}
	return strings.Join(parts, " AND ")
}

// Grant is what one of a role's grants allows of a table.
type Grant struct {
	// Columns are globs; nil is every column.
	Columns []string
	Rows    Scope
	// NamesDatabase is false if a wildcard stands for the table's database.
	NamesDatabase bool
}

// Covers reports whether the grant takes in a column. catalog.Rest asks for all of them.
func (g Grant) Covers(column string) bool {
	return g.Columns == nil || slices.Contains(g.Columns, "*") || column != catalog.Rest && glob.Any(g.Columns, column)
}

// Granted lists the role's grants for an action on a table.
func (r *Role) Granted(table string, action Action) (grants []Grant) {
	name := r.names.Identify(table)
	matches := func(pattern string) bool { return glob.MatchTable(pattern, name.String()) }
	// A name without a catalog that may be any of several is not covered by a grant on one of them.
	vague := name.Catalog == "" && len(r.names.CatalogsOf(table)) > 1 || catalog.Unresolved(name.Catalog)
	for _, g := range r.Grants {
		granted := catalog.ParseName(g.Table)
		if vague && granted.Catalog != "" && granted.Catalog != "*" {
			continue
		}
		if allows(g, action) && matches(g.Table) && !slices.ContainsFunc(g.Except, matches) {
			database := cmp.Or(granted.Database, granted.Table)
			grants = append(grants, Grant{Columns: g.Columns, Rows: folded(g.Rows), NamesDatabase: glob.Literal(database)})
		}
	}
	return grants
}

func allows(g config.Grant, action Action) bool {
	switch {
	case g.Actions == nil:
		return action == Read
	case action == filterOnly:
		return len(g.Actions) == 0
	}
	return slices.Contains(g.Actions, string(action)) || action != Read && slices.Contains(g.Actions, string(Write))
}

func folded(rows map[string][]string) (scope Scope) {
	for _, column := range Scope(rows).Columns() {
		if scope == nil {
			scope = Scope{}
		}
		scope[strings.ToLower(column)] = rows[column]
	}
	return scope
}

// RowFilter keeps the rows that lie, for each of its entries, in one of that entry's scopes.
type RowFilter [][]Scope

// rowFilter keeps the rows of which the role may read every column that it may read at all.
func (r *Role) rowFilter(table string) (filter RowFilter) {
	grants := r.Granted(table, Read)
	if grants == nil {
		grants = r.Granted(table, filterOnly)
	}
	if !slices.ContainsFunc(grants, func(g Grant) bool { return g.Rows != nil }) {
		return nil
	}
	var columns []string
	for _, g := range grants {
		if g.Columns == nil {
			columns = append(columns, catalog.Rest)
		}
		columns = append(columns, g.Columns...)
	}
	require := func(covers func(Grant) bool) {
		var scopes []Scope
		for _, g := range grants {
			if covers(g) && g.Rows == nil {
				return
			} else if covers(g) {
				scopes = append(scopes, g.Rows)
			}
		}
		same := func(a, b Scope) bool { return maps.EqualFunc(a, b, slices.Equal) }
		if !slices.ContainsFunc(filter, func(other []Scope) bool { return slices.EqualFunc(other, scopes, same) }) {
			filter = append(filter, scopes)
		}
	}
	for _, column := range columns {
		require(func(g Grant) bool { return g.Covers(column) })
	}
	if columns == nil {
		require(func(Grant) bool { return true })
	}
	return filter
}
