package ranger

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
)

const read, update, alter = string(policy.Read), string(policy.Update), string(policy.Alter)

// actions are those that Ranger has an access type for. But for read, which is select, they share their names.
var actions = []string{read, update, string(policy.Create), alter, string(policy.Drop)}

// types lists an item's access types. A policy on tags names the service before each.
func (i item) types() (types []string) {
	for _, a := range i.Accesses {
		if a.Allowed == nil || *a.Allowed {
			types = append(types, strings.TrimPrefix(strings.ToLower(a.Type), "hive:"))
		}
	}
	return types
}

func (i item) covers(action string) bool {
	if action == read {
		action = "select"
	}
	types := i.types()
	return slices.Contains(types, action) || slices.Contains(types, "all")
}

// matches says whether any of some items is for a role and an action.
func (m *importer) matches(p *rangerPolicy, items []item, role, action string) certainty {
	match := never
	for _, i := range items {
		if i.covers(action) {
			match = max(match, m.isFor(p, i, role))
		}
	}
	return match
}

// verdict is what one policy says of a request for its resources.
type verdict uint8

const (
	undecided verdict = iota
	allowed
	denied
)

// verdict follows Ranger's order: the denials but for their exceptions, then the allowances but for
// theirs, and then deny-all-else. A request that may be denied is, and only a sure allowance counts.
func (m *importer) verdict(p *rangerPolicy, role, action string) verdict {
	switch {
	case p.Type != accessPolicy:
		return undecided
	case m.matches(p, p.Deny, role, action) != never && m.matches(p, p.DenyExceptions, role, action) != surely:
		return denied
	case m.matches(p, p.Allow, role, action) == surely && m.matches(p, p.AllowExceptions, role, action) == never:
		return allowed
	case p.DenyAllElse:
		if p.isConditional() {
			m.note(p.Name, conditionsHold)
		}
		return denied
	}
	return undecided
}

// evaluate gives the grants of the policies of one zone. Within a priority a
// denial wins, and a higher priority wins over all below it.
func (m *importer) evaluate(policies []*rangerPolicy) grants {
	byPriority := map[int][]*rangerPolicy{}
	for _, p := range policies {
		byPriority[p.Priority] = append(byPriority[p.Priority], p)
	}
	result := grants{}
	for _, priority := range slices.Sorted(maps.Keys(byPriority)) {
		for _, p := range byPriority[priority] {
			m.allow(result, p)
		}
		for _, p := range byPriority[priority] {
			m.deny(result, p)
		}
	}
	for _, p := range policies {
		m.restrictRows(result, p)
	}
	return result
}

func (m *importer) allow(result grants, p *rangerPolicy) {
	if p.Type != accessPolicy || len(p.Allow) == 0 {
		return
	}
	m.noteOtherTypes(p)
	tables, except := m.tables(p, false)
	for _, role := range m.roles {
		for _, action := range actions {
			if m.verdict(p, role, action) != allowed {
				continue
			}
			columns, ok := m.grantedColumns(p, action)
			for i := 0; ok && i < len(tables); i++ {
				result.add(role, config.Grant{Table: tables[i], Actions: []string{action}, Columns: columns, Except: except})
			}
		}
	}
}

func (m *importer) noteOtherTypes(p *rangerPolicy) {
	for _, i := range p.Allow {
		others := slices.DeleteFunc(i.types(), func(t string) bool { return t == "select" || t == "all" || t != read && slices.Contains(actions, t) })
		if len(others) > 0 && !i.covers(update) {
			m.note(p.Name, "there is no action for "+strings.Join(others, ", ")+", so that is left out")
		}
	}
}

// grantedColumns gives the columns of a policy's grant, which are nil for all. Ranger asks
// about each column that is read, and about the table as a whole for any other action.
func (m *importer) grantedColumns(p *rangerPolicy, action string) (columns []string, ok bool) {
	column := p.Resources["column"]
	switch {
	case len(column.Values) == 0 && action == read:
		m.note(p.Name, "it has no column resource, so in Ranger it lets no column be read; add the column * to it if it should")
		return nil, false
	case len(column.Values) == 0:
		return nil, true
	case column.Excludes:
		m.note(p.Name, "a grant cannot leave columns out, so it is left out; list the columns that it allows")
		return nil, false
	case slices.Contains(column.Values, "*"):
		return nil, true
	case action != read:
		m.note(p.Name, "it is for some columns only, so it allows reading and no "+action)
		return nil, false
	}
	columns = m.patterns(p, column.Values, false)
	return columns, columns != nil
}

func (m *importer) deny(result grants, p *rangerPolicy) {
	if p.Type != accessPolicy || len(p.Deny) == 0 && !p.DenyAllElse {
		return
	}
	tables, _ := m.tables(p, true)
	if column := p.Resources["column"]; column.Excludes || !slices.Contains(column.Values, "*") {
		m.note(p.Name, "a denial that is not for every column cannot be expressed, so the whole table is denied")
	}
	for _, role := range m.roles {
		for _, action := range actions {
			if m.verdict(p, role, action) == denied {
				result.revoke(role, action, tables)
			}
		}
	}
}

// restrictRows narrows reads by a policy's row filters. Ranger also lets no
// one update or alter a table of which they see filtered rows or masked columns.
func (m *importer) restrictRows(result grants, p *rangerPolicy) {
	if p.Type == accessPolicy {
		return
	}
	tables, _ := m.tables(p, true)
	for _, role := range m.roles {
		filters := m.filtersFor(p, role)
		for _, filter := range filters {
			m.confine(result, p, role, tables, filter)
		}
		if len(filters) > 0 || len(m.masksFor(p, role)) > 0 {
			result.revoke(role, update, tables)
			result.revoke(role, alter, tables)
		}
	}
}

// firstItems lists the positions of the items that may be the first to match a role's reads.
func (m *importer) firstItems(p *rangerPolicy, items []item, role string) (positions []int) {
	for at, i := range items {
		match := m.isFor(p, i, role)
		if match == never || len(i.Accesses) > 0 && !i.covers(read) {
			continue
		}
		positions = append(positions, at)
		if match == surely {
			break
		}
	}
	return positions
}

func (m *importer) filtersFor(p *rangerPolicy, role string) (filters []string) {
	if p.Type != rowFilterPolicy {
		return nil
	}
	for _, at := range m.firstItems(p, p.RowFilters, role) {
		if info := p.RowFilters[at].RowFilter; info != nil && strings.TrimSpace(info.Expression) != "" {
			filters = append(filters, info.Expression)
		}
	}
	return filters
}

func (m *importer) confine(result grants, p *rangerPolicy, role string, tables []string, filter string) {
	scopes, ok := scopesOf(filter)
	if !ok {
		m.note(p.Name, fmt.Sprintf("the filter %q is more than lists of values for columns, so the roles that it is for cannot read the table at all", filter))
	}
	for _, table := range tables {
		before := slices.Concat(result.revoke(role, read, []string{table}), result.revoke(role, noAction, []string{table}))
		if before == nil && ok {
			m.note(p.Name, fmt.Sprintf("%s has a row filter on %s but no access of its own; it gets the filter with no actions", role, table))
			before = []config.Grant{{Table: table, Actions: []string{}}}
		}
		for _, g := range before {
			for _, scope := range scopes {
				narrowed, exact := meet(g, config.Grant{Table: table, Rows: scope})
				if narrowed != nil {
					result.add(role, *narrowed)
				}
				if !exact {
					m.note(p.Name, fmt.Sprintf("the grant on %s cannot be narrowed to the filter on %s, so those tables cannot be read through it", g.Table, table))
				}
			}
		}
	}
}
