package dbt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/host/dbt/macro"
)

// addVersions makes ref('name', v=2) find that version's file, and ref('name') the latest. own finds a package's nodes by the name of their file.
func addVersions(entry value, versions []value, own func(name string) []*node) {
	name := textAt(entry, "name")
	highest := slices.MaxFunc(versions, func(a, b value) int {
		return macro.Compare(macro.Native(say(textAt(a, "v"))), macro.Native(say(textAt(b, "v"))))
	})
	latest := cmp.Or(textAt(entry, "latest_version"), textAt(highest, "v"))
	for _, version := range versions {
		v := textAt(version, "v")
		files := own(cmp.Or(strings.TrimSuffix(textAt(version, "defined_in"), path.Ext(textAt(version, "defined_in"))), name+"_v"+v))
		if len(files) == 0 && v == latest {
			files = own(name)
		}
		for _, n := range files {
			n.describe(entry)
			n.describe(version)
			properties := overlaid(entry, version)
			properties.Set(say("columns"), macro.NewList(versionColumns(entry, version)...))
			n.properties, n.name, n.version, n.latest = properties, name, v, latest
		}
	}
}

// versionValue is a version as templates see it: a number if it is written as one, and none for "".
func versionValue(version string) value {
	if version == "" {
		return macro.None{}
	}
	return typed(say(version))
}

// versionColumns gives those of the model's entry that a version includes and does not exclude, and then its own.
func versionColumns(entry, version value) []value {
	inherited := listAt(entry, "columns")
	var added []value
	for _, item := range listAt(version, "columns") {
		if macro.Get(item, "name") != nil {
			added = append(added, item)
			continue
		}
		included, excluded := texts(macro.Get(item, "include"), "all"), texts(macro.Get(item, "exclude"))
		includesAll := slices.Contains(included, "all") || slices.Contains(included, "*")
		inherited = only(inherited, func(column value) bool {
			name := textAt(column, "name")
			return (includesAll || slices.Contains(included, name)) && !slices.Contains(excluded, name)
		})
	}
	return slices.Concat(inherited, added)
}

// latestPointer gives the statement for the view that dbt may keep over a model's latest version.
func (c *context) latestPointer() []macro.Output {
	n := c.node
	if n.version == "" || n.version != n.latest {
		return nil
	}
	var enabled value = macro.Bool(c.flag("latest_version_pointer_enabled_by_default"))
	var alias value
	for _, written := range n.settings.all("latest_version_pointer") {
		if _, isEntry := written.(*macro.Dict); !isEntry {
			enabled = written
		}
		enabled, alias = macro.Or(macro.Get(written, "enabled"), enabled), macro.Or(macro.Get(written, "alias"), alias)
	}
	if !macro.IsTrue(macro.Native(c.expanded(enabled))) {
		return nil
	}
	pointer, custom := n.relation, c.setting(alias)
	if err := c.Guard(func() {
		pointer.identifier = c.generated("generate_latest_version_pointer_alias", custom, cmp.Or(custom, n.name))
	}); err != nil {
		pointer.identifier = c.Unknown("latest_version_pointer").Hole
	}
	if pointer.key() == n.key() { // dbt refuses that
		return nil
	}
	return []macro.Output{generatedSQL("CREATE VIEW " + pointer.String() + " AS SELECT * FROM " + n.relation.String())}
}
