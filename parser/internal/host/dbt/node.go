package dbt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host/dbt/macro"
)

// The kinds of node, as a manifest names them.
const (
	model       = "model"
	snapshot    = "snapshot"
	seed        = "seed"
	analysis    = "analysis"
	test        = "test"
	sourceTable = "source"
)

// node is a model, a snapshot, a seed, an analysis, a test, or a table of a source.
type node struct {
	kind, name string
	pkg        *pkg
	// file leads from the root's folder, and path from the folder of its kind. section is its own in dbt_project.yml.
	file, path, section string
	// text is the file's. template is nil if it is no SQL, or has a fault.
	text     string
	template *macro.Template
	fault    *macro.SyntaxError
	// properties is its entry in a YAML file, and source that of the source around it. Either may be nil.
	properties, source value
	// version and latest, which is that of its model, are "" if it has no versions.
	version, latest string
	// declared are the layers of its settings that YAML properties give.
	declared, settings settings

	relation
	materialized string
	partitions   []string
	// eventTime is the column by which it is read in batches, and microbatch is true if it is built so.
	eventTime            string
	microbatch, disabled bool
	// members holds the attributes that templates have read, since a macro may go through all nodes for each model.
	members map[string]value
}

func (n *node) isEphemeral() bool { return n.materialized == "ephemeral" }

func (n *node) isPython() bool { return strings.HasSuffix(n.file, ".py") }

func (n *node) isQuery() bool { return n.kind == analysis || n.kind == test }

func (n *node) isView() bool {
	return n.kind == model && (n.materialized == "view" || n.materialized == "")
}

// id is its key in a manifest.
func (n *node) id() string {
	parts := []string{n.kind, n.pkg.name, n.name}
	if n.kind == sourceTable {
		parts = slices.Insert(parts, 2, textAt(n.source, "name"))
	}
	if n.version != "" {
		parts = append(parts, "v"+n.version)
	}
	return strings.Join(parts, ".")
}

// fqn is the path under which dbt_project.yml configures it.
func (n *node) fqn() []string {
	steps := []string{n.pkg.name}
	if folder := path.Dir(n.path); folder != "." {
		steps = append(steps, strings.Split(folder, "/")...)
	}
	switch {
	case n.kind == sourceTable:
		return append(steps, textAt(n.source, "name"), n.name)
	case n.kind == snapshot && n.text != "":
		return append(steps, strings.TrimSuffix(path.Base(n.path), ".sql"), n.name)
	case n.version != "":
		return append(steps, n.name, "v"+n.version)
	}
	return append(steps, n.name)
}

// String is for templates, which see a node as the variable model and in graph.
func (n *node) String() string { return n.id() }

// Attribute implements macro.Object.
func (n *node) Attribute(name string) value {
	if n.members == nil { // it is not yet settled
		return n.member(name)
	}
	if n.members[name] == nil {
		n.members[name] = n.member(name)
	}
	return n.members[name]
}

func (n *node) member(name string) value {
	switch name {
	case "name":
		return say(n.name)
	case "unique_id":
		return say(n.id())
	case "resource_type":
		return say(n.kind)
	case "package_name":
		return say(n.pkg.name)
	case "source_name":
		return macro.Get(n.source, "name")
	case "path":
		return say(n.path)
	case "original_file_path":
		return say(strings.TrimPrefix(n.file, n.pkg.folder+"/"))
	case "fqn":
		return macro.Strings(n.fqn()...)
	case "version":
		return versionValue(n.version)
	case "latest_version":
		return versionValue(n.latest)
	case "is_latest_version":
		return macro.Bool(n.version != "" && n.version == n.latest)
	case "batch":
		if n.microbatch {
			return n.of.holes.Unknown("model.batch")
		}
		return macro.None{}
	case "alias", "identifier":
		return say(n.identifier)
	case "database", "schema":
		return n.relation.Attribute(name)
	case "relation_name":
		return say(n.relation.String())
	case "raw_code", "raw_sql":
		return say(n.text)
	case "description":
		return say(textAt(n.properties, name))
	case "tags":
		return macro.NewList(n.settings.all(name)...)
	case "meta":
		return macro.Copy(n.settings.meta())
	case "config", "unrendered_config":
		return n.config()
	case "columns":
		columns := &macro.Dict{}
		for _, column := range listAt(n.properties, name) {
			written, _ := macro.Copy(column).(*macro.Dict)
			defaults := map[string]value{"meta": &macro.Dict{}, "tags": macro.NewList(), "description": say(""), "data_type": macro.None{}}
			columns.Set(say(textAt(column, "name")), macro.NewDict(defaults).Update(written))
		}
		return columns
	case "get":
		return macro.Function(func(a macro.Args) value { return macro.Or(n.Attribute(a.Text(0)), a.At(1), macro.None{}) })
	}
	return nil
}

// config merges the layers of its settings.
func (n *node) config() *macro.Dict {
	merged := macro.NewDict(map[string]value{
		"enabled": macro.Bool(true), "materialized": say("view"), "schema": macro.None{}, "database": macro.None{}, "alias": macro.None{},
	})
	for _, layer := range n.settings {
		merged.Update(layer)
	}
	for _, key := range appendedSettings {
		merged.Set(say(key), macro.NewList(n.settings.all(key)...))
	}
	for _, key := range mergedSettings {
		merged.Set(say(key), n.settings.merged(key))
	}
	copied, _ := macro.Copy(merged).(*macro.Dict)
	return copied
}

// around gives the words with which dbt would make a table or a view of its query.
func (n *node) around(quoting dialect.Quoting) (head, tail string) {
	name := n.relation.String()
	if n.kind == snapshot {
		return "CREATE TABLE " + name + " AS SELECT dbt_source.*, " + n.snapshotColumns(quoting) + " FROM (\n", "\n) dbt_source"
	}
	if n.isView() {
		return "CREATE VIEW " + name + " AS\n", ""
	}
	var partitions []string
	for _, column := range n.partitions {
		if identifier().MatchString(column) {
			partitions = append(partitions, quoted(quoting, column))
		}
	}
	if partitions != nil {
		name += " PARTITIONED BY (" + strings.Join(partitions, ", ") + ")"
	}
	return "CREATE TABLE " + name + " AS\n", ""
}

// snapshotColumns lists those that dbt adds. A row's id is a hash of its key and the time of its change.
func (n *node) snapshotColumns(quoting dialect.Quoting) string {
	changed := cmp.Or(macro.Text(n.settings.get("updated_at")), "current_timestamp")
	hashed := append(texts(n.settings.get("unique_key")), changed)
	added := [][2]string{
		{"dbt_scd_id", "md5(concat(" + strings.Join(hashed, ", ") + "))"},
		{"dbt_updated_at", changed},
		{"dbt_valid_from", changed},
		{"dbt_valid_to", "nullif(" + changed + ", " + changed + ")"},
	}
	if macro.Text(n.settings.get("hard_deletes")) == "new_record" {
		added = append(added, [2]string{"dbt_is_deleted", "'False'"})
	}
	items := make([]string, len(added))
	for i, column := range added {
		items[i] = column[1] + " AS " + quoted(quoting, cmp.Or(textAt(n.settings.merged("snapshot_meta_column_names"), column[0]), column[0]))
	}
	return strings.Join(items, ", ")
}
