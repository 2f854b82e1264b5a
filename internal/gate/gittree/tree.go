package gittree

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"sync"
	"syscall"

	"github.com/bloodline-sql/bloodline/internal/base/textfile"
)

// Tree is the files of a commit or of the work tree, named from the project's folder. Names may lead out of
// that folder, by "..", a link or an absolute path, and stay in the same tree as long as they stay in the repository.
// What git ignores, and what lies outside the repository, comes from the disk.
//
// It is a discover.Snapshot, and is safe for concurrent use.
type Tree struct {
	// Past is what IsPast reports.
	Past bool

	repository *Repository
	// commit is "" for the work tree, the index, and the empty tree before the first commit.
	commit              string
	isWorkTree, isIndex bool
	// project lists the project's folder, and whole the repository, which few projects need.
	project listing
	whole   func() (listing, error)
	blobs   blobs

	mu sync.Mutex
	// submodules holds those that were entered. One that is not checked out is nil.
	submodules map[string]*Tree
	// unreadable holds, by name, why a file that git has could not be read.
	unreadable map[string]error
	failure    error
}

// Commit lists a commit, or the empty tree for "".
func (r *Repository) Commit(commit string) (*Tree, error) { return r.open(&Tree{commit: commit}) }

// WorkTree lists the work tree.
func (r *Repository) WorkTree() (*Tree, error) { return r.open(&Tree{isWorkTree: true}) }

// Index lists what is staged.
func (r *Repository) Index() (*Tree, error) { return r.open(&Tree{isIndex: true}) }

func (r *Repository) open(t *Tree) (_ *Tree, err error) {
	t.repository, t.blobs.git = r, r.git
	t.submodules, t.unreadable = map[string]*Tree{}, map[string]error{}
	t.whole = sync.OnceValues(func() (listing, error) { return t.list(".") })
	t.project, err = t.list(path.Clean(r.Prefix))
	return t, err
}

// Close ends the git processes, and reports any failure of theirs.
func (t *Tree) Close() error {
	err := errors.Join(t.failure, t.blobs.close())
	for _, submodule := range t.submodules {
		if submodule != nil {
			err = errors.Join(err, submodule.Close())
		}
	}
	return err
}

// Unreadable says, by name, why some files that were asked for could not be had.
func (t *Tree) Unreadable() map[string]error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.unreadable)
}

// AbsentSubmodules gives the commit of each submodule that was entered and is not checked out, by its path from the top.
func (t *Tree) AbsentSubmodules() map[string]string {
	commits := map[string]string{}
	for name, submodule := range t.submodules {
		if submodule == nil {
			commits[name] = t.entry(name).id
		}
	}
	return commits
}

// Prefetch reads from git, all at once, the files that are wanted and that the work tree seems not to have as they are.
func (t *Tree) Prefetch(wanted func(name string) bool) {
	if t.commit == "" {
		return
	}
	var ids []string
	for name := range t.repository.LikelyChanges(t.commit, "") {
		if e := t.project[t.repository.Prefix+name]; e != nil && e.mode.IsRegular() && e.filter == "" && e.id != "" && wanted(name) {
			ids = append(ids, e.id)
		}
	}
	t.blobs.prefetch(ids)
}

// BlobID gives git's name for the content of one of the project's files, or "" if it has none.
func (t *Tree) BlobID(name string) string {
	if e := t.project[t.repository.Prefix+name]; e != nil {
		return e.id
	}
	return ""
}

// IsPast implements discover.Snapshot.
func (t *Tree) IsPast() bool { return t.Past }

// Ignores implements discover.Snapshot.
func (t *Tree) Ignores(name string) bool {
	if e := t.project[t.repository.Prefix+name]; e != nil {
		return e.ignored
	}
	found, err := t.find(name) // in a submodule
	return err == nil && found.entry == nil
}

// Stat implements fs.StatFS.
func (t *Tree) Stat(name string) (fs.FileInfo, error) {
	found, err := t.find(name)
	switch {
	case err != nil:
		return nil, err
	case found.entry == nil:
		return os.Stat(found.disk)
	case found.entry.onDisk != nil:
		return found.entry.onDisk, nil
	}
	return found.entry, nil
}

// ReadDir implements fs.ReadDirFS.
func (t *Tree) ReadDir(name string) ([]fs.DirEntry, error) {
	found, err := t.find(name)
	switch {
	case err != nil:
		return nil, err
	case found.entry == nil:
		return os.ReadDir(found.disk)
	}
	return slices.Clone(found.entry.children), nil
}

// ReadFile implements fs.ReadFileFS.
func (t *Tree) ReadFile(name string) ([]byte, error) {
	found, err := t.find(name)
	switch {
	case err != nil:
		return nil, err
	case found.entry == nil:
		return textfile.ReadFile(found.disk)
	case found.entry.IsDir():
		return nil, &fs.PathError{Op: "read", Path: name, Err: syscall.EISDIR}
	}
	content, err := found.tree.content(found.entry)
	if isLFSPointer(content) {
		content, err = nil, ErrLFSPointer
	}
	if errors.Is(err, ErrLFSPointer) || err != nil && found.entry.id != "" && !errors.Is(err, textfile.ErrTooLarge) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.unreadable[name] = err
	}
	return content, err
}

func (t *Tree) content(e *entry) ([]byte, error) {
	disk := t.diskPath(e.path)
	switch {
	case e.id == "":
		return textfile.ReadFile(disk)
	case e.filter != "":
		return t.readFiltered(e)
	case t.blobs.has(e.id):
		return t.blobs.read(e.id)
	}
	// Most files are the same in the work tree, where they are several times quicker to read.
	if info, err := os.Lstat(disk); err == nil && info.Mode().IsRegular() {
		if content, err := textfile.ReadFile(disk); err == nil && textfile.Hash(content) == e.id {
			t.blobs.offer(e.id, content)
			return content, nil
		}
	}
	return t.blobs.read(e.id)
}

// Open implements fs.FS. A folder is listed by ReadDir.
func (t *Tree) Open(name string) (fs.File, error) {
	found, err := t.find(name)
	switch {
	case err != nil:
		return nil, err
	case found.entry == nil:
		return os.Open(found.disk)
	case found.entry.onDisk != nil:
		return os.Open(found.tree.diskPath(found.entry.path))
	}
	var content []byte
	if !found.entry.IsDir() {
		content, err = t.ReadFile(name)
	}
	return openFile{ReadCloser: io.NopCloser(bytes.NewReader(content)), info: found.entry}, err
}

type openFile struct {
	io.ReadCloser
	info fs.FileInfo
}

func (f openFile) Stat() (fs.FileInfo, error) { return f.info, nil }
