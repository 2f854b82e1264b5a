package dbt

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

// The kinds of node, as a manifest names them.
const (
	model    = "model"
	snapshot = "snapshot"
	seed     = "seed"
	// query is an analysis or a test, which makes no table.
	query = "analysis"
)

// node is a model, a snapshot, a seed or a query.
type node struct {
	kind, name string
	// file leads from the project's folder. template is its text, or that of its block.
	file, template string
	// properties is its entry in a YAML file, or nil. version is "" if it has none.
	properties *value
	version    string
	settings   settings

	schema, alias, materialized string
	partitions                  []string
	// disabled is true if dbt leaves it out, and inlining while it is rendered as part of another.
	disabled, inlining bool
}

func (n *node) isEphemeral() bool { return n.materialized == "ephemeral" }

func (n *node) isPython() bool { return strings.HasSuffix(n.file, ".py") }

// relation is its name in SQL. A schema may be written catalog.database.
func (n *node) relation(quoting dialect.Quoting) string {
	var parts []string
	for _, part := range append(strings.Split(n.schema, "."), n.alias) {
		if part != "" {
			parts = append(parts, quoted(quoting, part))
		}
	}
	return strings.Join(parts[max(0, len(parts)-3):], ".")
}

func (n *node) tableName() ast.TableName {
	name := catalog.ParseName(strings.ToLower(strings.TrimPrefix(n.schema+"."+n.alias, ".")))
	return ast.TableName{Catalog: name.Catalog, Database: name.Database, Name: name.Table}
}

var plainName = dialect.NewPattern(`^(?:[A-Za-z_]\w*_\w*|.*\$\{.*)$`)

// quoted leaves alone a name that can be no keyword, since quotes may make its letter case count.
func quoted(quoting dialect.Quoting, name string) string {
	if plainName().MatchString(name) {
		return name
	}
	return quoting.Name(strings.ToLower(strings.Trim(name, "`\"")))
}

// around gives the words with which dbt would make a table or a view of its query.
func (n *node) around(quoting dialect.Quoting) (head, tail string) {
	name := n.relation(quoting)
	if n.kind == snapshot {
		const added = "'' AS dbt_scd_id, current_timestamp AS dbt_updated_at, current_timestamp AS dbt_valid_from, current_timestamp AS dbt_valid_to"
		return "CREATE TABLE " + name + " AS SELECT dbt_source.*, " + added + " FROM (", "\n) dbt_source"
	}
	if n.isView() {
		return "CREATE VIEW " + name + " AS ", ""
	}
	var partitions []string
	for _, column := range n.partitions {
		if column != "" && !strings.Contains(column, "(") && quoting.Name("a") == dialect.Default.Quoting.Name("a") {
			partitions = append(partitions, quoting.Name(column))
		}
	}
	if partitions != nil {
		name += " PARTITIONED BY (" + strings.Join(partitions, ", ") + ")"
	}
	return "CREATE TABLE " + name + " AS ", ""
}

func (n *node) isView() bool {
	return n.kind == model && (n.materialized == "view" || n.materialized == "")
}
