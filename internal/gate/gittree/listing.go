package gittree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bloodline-sql/bloodline/internal/base/parallel"
)

// entry is a file, link or folder. It is its own fs.FileInfo and fs.DirEntry.
type entry struct {
	// path starts at the top of the repository.
	path string
	mode fs.FileMode
	// id is git's for the content, or for a submodule's commit. It is "" for what is read from the disk.
	id string
	// onDisk is set for a file of the work tree.
	onDisk fs.FileInfo
	// ignored is true for what git leaves out. It is on the disk only, and the same for every tree.
	ignored   bool
	submodule bool
	// filter names the driver, such as lfs, through which git stores it.
	filter   string
	children []fs.DirEntry
}

func (e *entry) Name() string               { return path.Base(e.path) }
func (e *entry) Mode() fs.FileMode          { return e.mode }
func (e *entry) Type() fs.FileMode          { return e.mode.Type() }
func (e *entry) ModTime() time.Time         { return time.Time{} }
func (e *entry) IsDir() bool                { return e.mode.IsDir() }
func (e *entry) Info() (fs.FileInfo, error) { return e, nil }

// Size is not known. Asking git would make a partial clone fetch every file.
func (e *entry) Size() int64 { return 0 }

// Sys offers BlobID, unless the content is not what git stores.
func (e *entry) Sys() any {
	if e.id == "" || e.filter != "" {
		return nil
	}
	return e
}

// BlobID lets a scan pass over a file that it has seen.
func (e *entry) BlobID() string { return e.id }

// listing holds the entries of a tree by path.
type listing map[string]*entry

// add keeps the first entry for a path, and makes the folders above it.
func (l listing) add(e *entry) {
	if l[e.path] != nil || !fs.ValidPath(e.path) {
		return
	}
	folder := path.Dir(e.path)
	if l[folder] == nil {
		l.add(&entry{path: folder, mode: fs.ModeDir})
	}
	l[e.path] = e
	l[folder].children = append(l[folder].children, e)
}

// stored makes the entry for a mode and an id as git lists them.
func stored(name, mode, id string) *entry {
	e := &entry{path: name, id: id}
	switch mode {
	case "120000":
		e.mode = fs.ModeSymlink
	case "160000":
		e.mode, e.submodule = fs.ModeDir, true
	}
	return e
}

// list lists a folder of the tree, or all of it for ".".
func (t *Tree) list(folder string) (listing, error) {
	l := listing{".": {path: ".", mode: fs.ModeDir}}
	l.add(&entry{path: folder, mode: fs.ModeDir})
	var err error
	switch {
	case t.isWorkTree:
		err = t.listWorkTree(l, folder)
	case t.isIndex:
		err = t.listIndex(l, folder)
	case t.commit != "":
		err = t.listCommit(l, folder)
	}
	if err != nil {
		return nil, err
	}
	ignored, err := t.repository.ignoredBelow(folder)
	if err != nil {
		return nil, err
	}
	for _, name := range ignored {
		if info, err := os.Lstat(t.diskPath(name)); err == nil {
			l.add(&entry{path: name, mode: info.Mode().Type(), ignored: true})
		}
	}
	for _, e := range l {
		slices.SortFunc(e.children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	}
	return l, t.markFiltered(l)
}

func (t *Tree) listCommit(l listing, folder string) error {
	records, err := t.repository.git.Records("ls-tree", "-r", "-z", t.commit, "--", folder)
	if err != nil {
		return fmt.Errorf("listing the commit %s: %w", t.commit, err)
	}
	for _, record := range records {
		about, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(about) // mode, type, id
		l.add(stored(name, fields[0], fields[2]))
	}
	return nil
}

func (t *Tree) listIndex(l listing, folder string) error {
	records, err := t.repository.git.Staged("ls-files", "-z", "--stage", "--", folder)
	if err != nil {
		return fmt.Errorf("listing the index: %w", err)
	}
	for _, record := range records {
		about, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(about) // mode, id, stage
		if fields[2] != "0" {
			return fmt.Errorf("%s has a conflict; resolve it, and stage the file", name)
		}
		l.add(stored(name, fields[0], fields[1]))
	}
	return nil
}

// listWorkTree lists what `git add --all` would stage. A file outside a sparse checkout is as the index has it.
func (t *Tree) listWorkTree(l listing, folder string) error {
	records, err := t.repository.git.Records("ls-files", "-z", "-t", "--stage", "--cached", "--others", "--exclude-standard", "--", folder)
	if err != nil {
		return fmt.Errorf("listing the work tree: %w", err)
	}
	entries := make([]*entry, len(records))
	parallel.Each(len(records), func(i int) { entries[i] = t.workTreeEntry(records[i]) })
	for _, e := range entries {
		if e != nil {
			l.add(e)
		}
	}
	return nil
}

// workTreeEntry reads "? NAME" or "TAG MODE ID STAGE<tab>NAME". It returns nil for a file that has been deleted.
func (t *Tree) workTreeEntry(record string) *entry {
	tag, name, _ := strings.Cut(record, " ")
	indexed := &entry{}
	if tag != "?" {
		var about string
		about, name, _ = strings.Cut(name, "\t")
		fields := strings.Fields(about)
		indexed = stored(name, fields[0], fields[1])
	}
	name, isCheckout := strings.CutSuffix(name, "/")
	info, err := os.Lstat(t.diskPath(name))
	switch {
	case err != nil && tag == "S", err == nil && indexed.submodule:
		return indexed
	case errors.Is(err, fs.ErrPermission): // it may be there, and reading it will say why it cannot be had
		return &entry{path: name}
	case err != nil, info.IsDir() && !isCheckout:
		return nil
	}
	return &entry{path: name, mode: info.Mode().Type(), onDisk: info, ignored: isCheckout}
}

// ignoredBelow lists what git ignores in a folder, by paths from the top. An ignored folder stands for all that it holds.
func (r *Repository) ignoredBelow(folder string) ([]string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if names, known := r.ignored[folder]; known {
		return names, nil
	}
	if _, err := os.Stat(r.git.Sub(folder).Dir); errors.Is(err, fs.ErrNotExist) { // the project has moved from there
		return nil, nil
	}
	ignored, err := r.git.Sub(folder).Ignored()
	if err != nil {
		return nil, err
	}
	var names []string
	for name := range ignored {
		names = append(names, path.Join(folder, name))
	}
	slices.Sort(names)
	r.ignored[folder] = names
	return names, nil
}
