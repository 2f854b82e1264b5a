package ranger

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
)

const read, write = string(policy.Read), string(policy.Write)

// actions gives what an item allows or, if restricts, denies. Here write takes in DDL, so Ranger's
// update gives a little more than it did, and a denial of any DDL takes all of it away.
func (m *importer) actions(i item, restricts bool) (actions []string) {
	var types []string
	for _, a := range i.Accesses {
		if a.Allowed == nil || *a.Allowed {
			types = append(types, strings.ToLower(a.Type))
		}
	}
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(types, func(t string) bool { return t == "all" || slices.Contains(wanted, t) })
	}
	if has("select") {
		actions = append(actions, read)
	}
	switch {
	case has("update") || restricts && has("create", "alter", "drop"):
		actions = append(actions, write)
		if !restricts && (!has("create") || !has("alter") || !has("drop")) {
			m.note("update becomes write, which also allows CREATE, ALTER and DROP of these tables")
		}
	case !restricts:
		if others := slices.DeleteFunc(types, func(t string) bool { return t == "select" }); len(others) > 0 {
			m.note("there is no action for " + strings.Join(others, ", ") + " without update, so that is left out")
		}
	}
	return actions
}

func (m *importer) allow(p *rangerPolicy) {
	if p.Type != accessPolicy || len(p.Allow) == 0 {
		return
	}
	tables, except := m.tables(false)
	column := p.Resources["column"]
	columns := m.patterns(column.Values, false)
	switch {
	case column.Excludes:
		m.note("a grant cannot leave columns out, so it is left out; list the columns that it allows")
		return
	case len(column.Values) == 0 || slices.Contains(columns, "*"):
		columns = nil
	case columns == nil:
		return
	}
	var excepted []string
	for _, item := range p.AllowExceptions {
		excepted = append(excepted, m.rolesOf(item, true)...)
	}
	for _, item := range p.Allow {
		if m.isConditional(item) {
			m.note("its conditions cannot be expressed, so what it allows on them is left out")
			continue
		}
		for _, action := range m.actions(item, false) {
			for _, role := range m.rolesOf(item, false) {
				for _, table := range tables {
					if !slices.Contains(excepted, role) {
						m.grant(role, config.Grant{Table: table, Actions: []string{action}, Columns: columns, Except: except})
					}
				}
			}
		}
	}
}

// grant adds a grant, which has one action.
func (m *importer) grant(role string, g config.Grant) {
	if !slices.ContainsFunc(m.Roles[role], func(have config.Grant) bool { return reflect.DeepEqual(have, g) }) {
		m.Roles[role] = append(m.Roles[role], g)
	}
}

func (m *importer) deny(p *rangerPolicy) {
	if p.Type != accessPolicy || len(p.Deny) == 0 && !p.DenyAllElse {
		return
	}
	tables, _ := m.tables(true)
	if column := p.Resources["column"]; len(column.Values) > 0 && (column.Excludes || !slices.Contains(column.Values, "*")) {
		m.note("a denial of some columns cannot be expressed, so the whole table is denied")
	}
	for _, item := range p.Deny {
		if m.isConditional(item) {
			m.note("its conditions cannot be expressed, so its denials always hold")
		}
		for _, action := range m.actions(item, true) {
			for _, role := range m.rolesOf(item, true) {
				if !m.lists(p.DenyExceptions, role, action) {
					m.revoke(role, action, tables)
				}
			}
		}
	}
	for _, role := range m.allRoles() {
		for _, action := range []string{read, write} {
			if p.DenyAllElse && !m.lists(p.Allow, role, action) {
				m.revoke(role, action, tables)
			}
		}
	}
}

// lists reports whether one of the items is surely for a role and an action.
func (m *importer) lists(items []item, role, action string) bool {
	return slices.ContainsFunc(items, func(i item) bool {
		return !m.isConditional(i) && slices.Contains(m.rolesOf(i, false), role) && slices.Contains(m.actions(i, false), action)
	})
}

// revoke takes some tables out of a role's grants, and returns the grants that it has narrowed, as they were.
func (m *importer) revoke(role, action string, tables []string) (narrowed []config.Grant) {
	var kept []config.Grant
	for _, g := range m.Roles[role] {
		was, gone := g, false
		for _, table := range tables {
			if g.Actions[0] != action || !mayOverlap(g.Table, table) || slices.Contains(g.Except, table) {
				continue
			}
			gone = gone || g.Table == table || glob.Literal(g.Table)
			if !gone {
				g.Except = append(slices.Clip(g.Except), table)
			}
		}
		if gone || len(g.Except) > len(was.Except) {
			narrowed = append(narrowed, was)
		}
		if !gone {
			kept = append(kept, g)
		}
	}
	m.Roles[role] = kept
	return narrowed
}

func mayOverlap(a, b string) bool {
	prefix := func(pattern string) string { return pattern[:strings.IndexAny(pattern, "*?[{")] }
	switch {
	case glob.Literal(a):
		return glob.Match(b, a)
	case glob.Literal(b):
		return glob.Match(a, b)
	}
	return strings.HasPrefix(prefix(a), prefix(b)) || strings.HasPrefix(prefix(b), prefix(a))
}

// filterRows narrows each role's read grants by the first item that is for it.
func (m *importer) filterRows(p *rangerPolicy) {
	if p.Type != rowFilterPolicy {
		return
	}
	tables, _ := m.tables(true)
	settled := map[string]bool{}
	for _, item := range p.RowFilters {
		filters := item.RowFilter != nil && strings.TrimSpace(item.RowFilter.Expression) != ""
		conditional := m.isConditional(item)
		if conditional {
			m.note("its conditions cannot be expressed, so its filters always hold and its exemptions never do")
		}
		for _, role := range m.rolesOf(item, filters) {
			if !settled[role] && filters {
				m.confine(role, tables, item.RowFilter.Expression)
			}
			settled[role] = settled[role] || !conditional
		}
	}
}

func (m *importer) confine(role string, tables []string, filter string) {
	scopes, ok := scopesOf(filter)
	if !ok {
		m.note(fmt.Sprintf("the filter %q is more than lists of values for columns, so the roles that it is for cannot read the table at all", filter))
	}
	for _, table := range tables {
		grants := m.revoke(role, read, []string{table})
		if grants == nil && ok {
			m.note(fmt.Sprintf("%s has a row filter on %s but no access of its own; it gets the filter with no columns", role, table))
			grants = []config.Grant{{Table: table, Actions: []string{read}, Columns: []string{}}}
		}
		for _, g := range grants {
			if glob.Literal(table) && !glob.Any(g.Except, table) {
				g.Table, g.Except = table, nil
			} else if g.Table != table && !glob.Literal(g.Table) {
				m.note(fmt.Sprintf("the grant on %s cannot be narrowed to the filter on %s, so those tables cannot be read through it", g.Table, table))
				continue
			}
			for _, scope := range scopes {
				narrowed := g
				narrowed.Rows = intersect(g.Rows, scope)
				m.grant(role, narrowed)
			}
		}
	}
}
