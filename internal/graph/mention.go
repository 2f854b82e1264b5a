package graph

import "github.com/bloodline-sql/bloodline/internal/analysis/facts"

// Mentioning lists the files that have any of some roles for a name, whether or not it is a table.
func (g *Graph) Mentioning(name string, roles facts.Role) []string {
	return g.tables.Get(name).Files(roles)
}
