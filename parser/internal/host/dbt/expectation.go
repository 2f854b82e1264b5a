package dbt

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host/dbt/macro"
)

// expectations gives a statement for each table of which a test or a setting names columns.
func (p *project) expectations() (statements []ast.Statement) {
	nodes := slices.Concat(p.nodes, p.sources)
	expected := map[*node][]ast.ExpectedColumn{}
	expect := func(n *node, column, user string) {
		if identifier().MatchString(column) {
			expected[n] = append(expected[n], ast.ExpectedColumn{Name: strings.ToLower(column), User: user})
		}
	}
	byName := map[string]*node{}
	for _, n := range p.nodes {
		byName[n.name] = n
	}
	for _, n := range nodes {
		if n.disabled {
			continue
		}
		for _, column := range listAt(n.properties, "columns") {
			tests := slices.Concat(listAt(column, "tests"), listAt(column, "data_tests"))
			for i, entry := range slices.DeleteFunc(tests, func(entry value) bool { return !isEnabledTest(entry) }) {
				if i == 0 {
					expect(n, textAt(column, "name"), "a test")
				}
				if parent, field := relationshipOf(entry); byName[parent] != nil {
					expect(byName[parent], field, "a relationships test of "+n.name)
				}
			}
		}
		for _, setting := range n.columnSettings() {
			named := n.settings.get(setting)
			for _, column := range texts(macro.Or(macro.Get(named, "field"), named)) {
				if column != "all" { // as check_cols may be
					expect(n, column, "its "+setting)
				}
			}
		}
	}
	for _, n := range nodes {
		if expected[n] == nil || n.disabled || n.isEphemeral() || n.isQuery() || n.version != "" { // a version may leave out some of its model's columns
			continue
		}
		parsed := catalog.ParseName(n.key())
		table := ast.TableName{Catalog: parsed.Catalog, Database: parsed.Database, Name: parsed.Table}
		statements = append(statements, &ast.Inert{Expects: &ast.Expectation{Table: table, Columns: expected[n]}})
	}
	return statements
}

// columnSettings lists the settings that name columns, as the node is built.
func (n *node) columnSettings() []string {
	switch {
	case n.kind == snapshot:
		return []string{"unique_key", "check_cols", "updated_at"}
	case n.materialized == "incremental":
		return []string{"unique_key", "partition_by", "cluster_by"}
	case n.materialized == "table":
		return []string{"partition_by", "cluster_by"}
	}
	return nil
}

var modelReference = dialect.NewPattern(`^\s*ref\(\s*['"](\w+)['"]\s*\)\s*$`)

// relationshipOf gives the model and the column that a relationships test points to, or "" for any other test.
func relationshipOf(entry value) (parent, field string) {
	arguments := macro.Or(macro.Get(entry, "relationships", "arguments"), macro.Get(entry, "relationships"))
	if found := modelReference().FindStringSubmatch(textAt(arguments, "to")); found != nil {
		return found[1], textAt(arguments, "field")
	}
	return "", ""
}

// isEnabledTest reads a test's name, or an entry with its arguments under that name.
func isEnabledTest(entry value) bool {
	named, ok := entry.(*macro.Dict)
	if !ok {
		return true
	}
	for _, arguments := range named.All {
		enabled := macro.Or(macro.Get(arguments, "config", "enabled"), macro.Get(arguments, "enabled"))
		if enabled != nil && enabled != macro.Bool(true) {
			return false
		}
	}
	return true
}
