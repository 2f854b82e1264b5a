package scan

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/parser"
)

// largestOther caps a file that is not known by its name. A larger one is taken for data.
const largestOther = 8 << 20

// addOthers adds the files that are not known by their names, and whose content may touch a table.
// It reads only those that are new or have changed. It also makes every file one that others can include.
func (r *repository) addOthers(files []*file, others []string, stored map[string]graph.FileInfo) []*file {
	names := make([]string, len(files))
	for i, f := range files {
		names[i] = f.name
	}
	others = slices.DeleteFunc(others, func(name string) bool {
		_, listed := slices.BinarySearch(names, name)
		return listed
	})
	r.included = load.NewRepository(slices.Concat(names, others, r.parts), func(name string) ([]byte, error) { return load.ReadLimited(r.holder(name)) })
	r.included.Columns = r.ties.Columns
	tagFiles := r.config.TagFileNames()
	others = slices.DeleteFunc(others, func(name string) bool {
		return !parser.MayConcern(name) || config.Matches(tagFiles, name) || path.Base(name) == config.FileName || filepath.Join(r.root, name) == r.configPath
	})
	candidates, matter := make([]*file, len(others)), make([]bool, len(others))
	parallel.Each(len(others), func(i int) {
		candidates[i] = &file{name: others[i]}
		matter[i] = r.matters(candidates[i], stored)
	})
	r.ties.PassedOver, r.discovered = map[string]string{}, map[string]bool{}
	for i, f := range candidates {
		if matter[i] {
			files, r.discovered[f.name] = append(files, f), true
		} else if version := f.version(); version != "" {
			r.ties.PassedOver[f.name] = version
		}
	}
	slices.SortFunc(files, func(a, b *file) int { return cmp.Compare(a.name, b.name) })
	return files
}

// version changes whenever an inspected file does. It is "" if that cannot be told.
func (f *file) version() string {
	if f.stamp != 0 {
		return strconv.FormatInt(f.stamp, 36)
	}
	return f.hash
}

func (r *repository) matters(f *file, stored map[string]graph.FileInfo) bool {
	r.inspect(f)
	old, known := stored[f.name]
	switch version := f.version(); {
	case f.err != nil, version != "" && version == r.ties.PassedOver[f.name]:
		return false
	case known && version != "" && (f.stamp != 0 && f.stamp == old.Stamp || f.hash == old.Hash):
		return true
	}
	if info, err := r.stat(f.name); err != nil || info.Size() > largestOther {
		return false
	}
	content, err := r.read(f.name)
	return err == nil && parser.Concerns(f.name, content)
}
