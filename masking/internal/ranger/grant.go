package ranger

import (
	"reflect"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
)

// grants holds each role's. Each grant has one action, or none if it only carries a row filter.
type grants map[string][]config.Grant

const noAction = ""

func actionOf(g config.Grant) string {
	if len(g.Actions) == 0 {
		return noAction
	}
	return g.Actions[0]
}

func (gs grants) add(role string, g config.Grant) {
	if glob.Literal(g.Table) {
		if glob.Any(g.Except, g.Table) {
			return
		}
		g.Except = nil
	}
	if !slices.ContainsFunc(gs[role], func(have config.Grant) bool { return have.Table == g.Table && reflect.DeepEqual(have, g) }) {
		gs[role] = append(gs[role], g)
	}
}

// revoke takes some tables out of a role's grants, and returns the grants that it has narrowed, as they were.
func (gs grants) revoke(role, action string, tables []string) (narrowed []config.Grant) {
	var kept []config.Grant
	for _, g := range gs[role] {
		was, gone := g, false
		for _, table := range tables {
			if actionOf(g) != action || !glob.MayOverlap(g.Table, table) || slices.Contains(g.Except, table) {
				continue
			}
			common, _ := commonTables(g.Table, table)
			gone = gone || common == g.Table
			g.Except = append(slices.Clip(g.Except), table)
		}
		if len(g.Except) > len(was.Except) {
			narrowed = append(narrowed, was)
		}
		if !gone {
			kept = append(kept, g)
		}
	}
	gs[role] = kept
	return narrowed
}

// within keeps of each role's grants what others allow it too.
func (gs grants) within(others grants) grants {
	both := grants{}
	for role, list := range gs {
		for _, g := range list {
			for _, other := range others[role] {
				if common, _ := meet(g, other); common != nil && actionOf(g) == actionOf(other) {
					both.add(role, *common)
				}
			}
		}
	}
	return both
}

// meet narrows a grant to the tables, columns and rows of another. It gives nil if nothing is left.
// exact is false if the two may share tables for which there is no one glob, and which are left out.
func meet(g, other config.Grant) (narrowed *config.Grant, exact bool) {
	g.Table, exact = commonTables(g.Table, other.Table)
	if g.Table == "" {
		return nil, exact
	}
	g.Except = slices.Concat(g.Except, slices.DeleteFunc(slices.Clone(other.Except), func(table string) bool { return slices.Contains(g.Except, table) }))
	if len(other.Rows) > 0 {
		g.Rows = intersect(g.Rows, other.Rows)
	}
	if g.Columns == nil || other.Columns == nil {
		g.Columns = slices.Concat(g.Columns, other.Columns)
		return &g, exact
	}
	var columns []string
	for _, a := range g.Columns {
		for _, b := range other.Columns {
			if common, _ := commonNames(a, b); common != "" && !slices.Contains(columns, common) {
				columns = append(columns, common)
			}
		}
	}
	if columns == nil {
		return nil, exact
	}
	g.Columns = columns
	return &g, exact
}

// commonTables is commonNames for two globs of the form db.table.
func commonTables(a, b string) (common string, exact bool) {
	databaseA, tableA, _ := strings.Cut(a, ".")
	databaseB, tableB, _ := strings.Cut(b, ".")
	database, exactDatabase := commonNames(databaseA, databaseB)
	table, exactTable := commonNames(tableA, tableB)
	if database == "" || table == "" {
		return "", database == "" && exactDatabase || table == "" && exactTable
	}
	return database + "." + table, true
}

// commonNames gives a glob for the names that match both of two. It gives ""
// if there are none or, with exact false, if neither glob takes in the other.
func commonNames(a, b string) (common string, exact bool) {
	switch {
	case takesIn(a, b):
		return b, true
	case takesIn(b, a):
		return a, true
	}
	return "", !glob.MayOverlap(a, b)
}

func takesIn(wide, narrow string) bool {
	prefix, isPrefix := strings.CutSuffix(wide, "*")
	return wide == narrow || glob.Literal(narrow) && glob.Match(wide, narrow) || isPrefix && glob.Literal(prefix) && strings.HasPrefix(narrow, prefix)
}
