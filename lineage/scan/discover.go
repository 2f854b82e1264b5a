package scan

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/project/discover"
)

// discover lists the files to scan, sorted by name.
func (r *repository) discover(stored map[string]graph.FileInfo) ([]*file, error) {
	files, others, err := r.discoverIn(config.Root{Path: ".", Files: r.fsys, Config: r.config}, r.disk)
	if err != nil {
		return nil, err
	}
	for _, root := range r.config.OpenedRoots() {
		_, disk := discover.RootFiles(r.fsys, r.root, root.Path)
		more, moreOthers, err := r.discoverIn(root, disk)
		if err != nil {
			return nil, err
		}
		files, others = append(files, more...), append(others, moreOthers...)
	}
	slices.SortStableFunc(files, func(a, b *file) int { return cmp.Compare(a.name, b.name) })
	files = slices.CompactFunc(files, func(a, b *file) bool { return a.name == b.name })
	parallel.Each(len(files), func(i int) { r.inspect(files[i]) })
	return r.addOthers(files, others, stored), nil
}

// discoverIn lists the files of one repository that are known by their names, and the others. disk is its folder, or "".
func (r *repository) discoverIn(root config.Root, disk string) (files []*file, others []string, err error) {
	named := func(name string) string {
		if root.Path == "." || filepath.IsAbs(name) {
			return name
		}
		return path.Join(root.Path, name)
	}
	exclude := slices.Clone(root.Config.Exclude)
	for _, other := range r.config.OpenedRoots() { // one inside it has its own configuration
		if inner, err := filepath.Rel(root.Path, other.Path); err == nil && inner != "." && filepath.IsLocal(inner) {
			exclude = append(exclude, filepath.ToSlash(inner))
		}
	}
	other := func(name string) { others = append(others, named(name)) }
	part := func(name string) { r.parts = append(r.parts, named(name)) }
	models := func(folder string) { r.modelFolders = append(r.modelFolders, named(folder)+"/") }
	found, err := discover.Files(discover.Options{FS: root.Files, Root: disk, Exclude: exclude, Other: other, Part: part, Models: models})
	if err != nil {
		return nil, nil, fmt.Errorf("cannot scan %s: %w", filepath.Join(r.root, root.Path), err)
	}
	for _, f := range found {
		files = append(files, &file{name: named(f.Name), err: f.Err})
	}
	if len(root.Config.Consumers) > 0 {
		files = append(files, &file{name: named(config.FileName), consumers: root.Config})
	}
	for i, pattern := range slices.Concat(root.Config.Schemas, root.Config.QueryLogs) {
		key := "schemas"
		if i >= len(root.Config.Schemas) {
			key = "query_logs"
		}
		names, err := r.listedFiles(key, named(pattern))
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", named(config.FileName), err)
		}
		for _, name := range names {
			files = append(files, &file{name: name})
		}
	}
	return files, others, nil
}

// isModel reports whether a file is SQL that a dbt project renders.
func (r *repository) isModel(name string) bool {
	return path.Ext(name) == ".sql" && slices.ContainsFunc(r.modelFolders, func(folder string) bool { return strings.HasPrefix(name, folder) })
}

// listedFiles lists the files that an entry under a key of the configuration names: a file, a folder or a glob.
func (r *repository) listedFiles(key, pattern string) (names []string, err error) {
	pattern = path.Clean(filepath.ToSlash(pattern))
	info, statErr := r.stat(pattern)
	if statErr == nil && !info.IsDir() {
		return []string{pattern}, nil
	}
	glob := pattern
	if statErr == nil {
		glob = path.Join(pattern, "**")
	}
	if outside := r.outside(glob); outside == "" {
		names, err = doublestar.Glob(r.fsys, glob, doublestar.WithFilesOnly())
	} else {
		names, err = doublestar.FilepathGlob(outside, doublestar.WithFilesOnly())
		for i, name := range names {
			if relative, err := filepath.Rel(r.root, name); err == nil && !filepath.IsAbs(pattern) {
				names[i] = filepath.ToSlash(relative)
			}
		}
	}
	if strings.HasSuffix(glob, "*") {
		names = slices.DeleteFunc(names, isRemark)
	}
	snapshot, isSnapshot := r.fsys.(discover.Snapshot)
	mayLack := isSnapshot && snapshot.IsPast()
	if err != nil || len(names) == 0 && statErr != nil && !mayLack {
		return nil, fmt.Errorf("%s: no file matches %q", key, pattern)
	}
	return names, nil
}

// isRemark is true for a file that lies among catalogs or logs, and is plainly neither.
func isRemark(name string) bool {
	base := strings.ToLower(path.Base(name))
	return strings.HasPrefix(base, ".") || strings.HasPrefix(base, "_") || strings.HasPrefix(base, "readme") || path.Ext(base) == ".md"
}
