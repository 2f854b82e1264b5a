package gittree

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// FollowMove gives the same commit, with its names starting from the folder that a later tree's project has moved from.
// It gives nil if most of that project's files have not come from one other folder.
func (t *Tree) FollowMove(later *Tree) (*Tree, error) {
	before, err := t.whole()
	if err != nil {
		return nil, err
	}
	after, err := later.whole()
	if err != nil {
		return nil, err
	}
	files, votes := 0, map[string]int{}
	for _, e := range later.project {
		if !e.IsDir() && !e.ignored {
			files++
		}
	}
	for name, e := range before {
		if e.IsDir() || e.ignored || after[name] != nil {
			continue
		}
		for rest, more := name, true; more; _, rest, more = strings.Cut(rest, "/") {
			if moved := later.repository.Prefix + rest; after[moved] != nil && before[moved] == nil {
				votes[strings.TrimSuffix(name, rest)]++
			}
		}
	}
	for _, prefix := range slices.Sorted(maps.Keys(votes)) {
		if 2*votes[prefix] > files {
			return (&Repository{git: t.repository.git, Prefix: prefix, ignored: map[string][]string{}}).Commit(t.commit)
		}
	}
	return nil, nil
}

// LinkedFolders lists the project's links to the repository's other folders.
func (t *Tree) LinkedFolders() (links []string) {
	for full, e := range t.project {
		if e.mode&fs.ModeSymlink == 0 || e.ignored {
			continue
		}
		name := strings.TrimPrefix(full, t.repository.Prefix)
		to, err := t.find(name)
		if err != nil || to.entry == nil || !to.entry.IsDir() {
			continue
		}
		folder := strings.TrimPrefix(path.Clean(to.entry.path)+"/", "./")
		if !strings.HasPrefix(folder, t.repository.Prefix) && !strings.HasPrefix(t.repository.Prefix, folder) {
			links = append(links, name)
		}
	}
	slices.Sort(links)
	return links
}
