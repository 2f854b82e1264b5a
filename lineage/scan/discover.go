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
	"github.com/bloodline-sql/bloodline/internal/project/load"
)

// discover lists the files to scan, sorted by name.
func (r *repository) discover(stored map[string]graph.FileInfo) ([]*file, error) {
	var others []string
	other := func(name string) { others = append(others, name) }
	found, err := discover.Files(discover.Options{FS: r.fsys, Root: r.disk, Exclude: r.config.Exclude, Other: other})
	if err != nil {
		return nil, fmt.Errorf("cannot scan %s: %w", r.root, err)
	}
	files := make([]*file, len(found))
	for i, f := range found {
		files[i] = &file{name: f.Name, err: f.Err}
	}
	for i, pattern := range slices.Concat(r.config.Schemas, r.config.QueryLogs) {
		key := "schemas"
		if i >= len(r.config.Schemas) {
			key = "query_logs"
		}
		names, err := r.listedFiles(key, pattern)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			files = append(files, &file{name: name})
		}
	}
	slices.SortStableFunc(files, func(a, b *file) int { return cmp.Compare(a.name, b.name) })
	files = slices.CompactFunc(files, func(a, b *file) bool { return a.name == b.name })
	parallel.Each(len(files), func(i int) { r.inspect(files[i]) })
	return r.addOthers(files, others, stored), nil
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
		names = slices.DeleteFunc(names, func(name string) bool { return !load.Handles(name) && !load.HandlesExport(name) })
	}
	snapshot, isSnapshot := r.fsys.(discover.Snapshot)
	mayLack := isSnapshot && snapshot.IsPast()
	if err != nil || len(names) == 0 && statErr != nil && !mayLack {
		return nil, fmt.Errorf("%s: %s: no file matches %q", config.FileName, key, pattern)
	}
	return names, nil
}
