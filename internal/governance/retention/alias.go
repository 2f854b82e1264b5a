package retention

import (
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// addAliasGaps marks the tables whose data may be read under another name.
func (s *survey) addAliasGaps(database string) {
	byBareName, byFolder, within := map[string][]*table{}, map[string][]*table{}, map[string][]*table{}
	for _, t := range s.tables {
		if len(t.partitions) == 0 {
			continue
		}
		_, bare, _ := strings.Cut(t.name, ".")
		byBareName[bare] = append(byBareName[bare], t)
		for i, folder := range enclosing(t.location) {
			within[folder] = append(within[folder], t)
			if i == 0 {
				byFolder[folder] = append(byFolder[folder], t)
			}
		}
	}
	for _, alias := range s.tables {
		if alias.firstRead == nil {
			continue
		}
		var suspects []*table
		location := alias.location
		switch prefix, bare, _ := strings.Cut(alias.name, "."); {
		case !alias.undefined:
		case strings.Contains(bare, "/"): // parquet.`/warehouse/ods.db/orders`
			location = bare
			for folder := range strings.SplitSeq(bare, "/") {
				suspects = append(suspects, slices.DeleteFunc(slices.Clone(byBareName[folder]), func(t *table) bool { return t.location != "" })...)
			}
		case prefix == database || prefix == "default": // the job may be started in another database
			suspects = byBareName[bare]
		case isVersionName(bare):
			suspects = byBareName[prefix]
		}
		for i, folder := range enclosing(location) {
			suspects = slices.Concat(suspects, byFolder[folder])
			if i == 0 {
				suspects = append(suspects, within[folder]...)
			}
		}
		for _, t := range suspects {
			if t != alias {
				t.addGap(uncertain(alias.firstRead.File, int32(alias.firstRead.Line), "its data may be what is read as "+alias.name))
			}
		}
	}
}

// isVersionName reports whether a name is one that Iceberg puts after a table's, as in orders.branch_audit.
func isVersionName(name string) bool {
	return slices.ContainsFunc([]string{"branch_", "tag_", "snapshot_id_", "at_timestamp_", "changes"}, func(prefix string) bool {
		return strings.HasPrefix(name, prefix)
	})
}

// enclosing lists a location and the folders above it, spelt so that two ways of writing one place agree.
func enclosing(location string) (folders []string) {
	location = strings.ToLower(location)
	if scheme, rest, ok := strings.Cut(location, "://"); ok {
		location = rest
		if scheme == "hdfs" { // the name node may be left out
			_, location, _ = strings.Cut(rest, "/")
		}
	}
	for folder := path.Clean("/" + strings.TrimPrefix(location, "dbfs:")); folder != "/"; folder = path.Dir(folder) {
		// A last part that is a variable or a wildcard does not tell one table from another.
		if last := path.Base(folder); len(folders) > 0 || !catalog.CouldBeAnything(last) && !strings.Contains(last, "*") {
			folders = append(folders, folder)
		}
	}
	return folders
}
