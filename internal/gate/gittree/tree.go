package gittree

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/bloodline-sql/bloodline/internal/base/textfile"
)

// Tree is the files of a commit below the repository's folder. It is an fs.FS, and is safe for concurrent use.
type Tree struct {
	// Borrow, if it is not nil, says which files that the commit lacks are to be taken from the work tree.
	Borrow func(name string) bool

	entries map[string]*entry
	// modules are the submodules. Their files are not in the commit, so the work tree's stand in.
	modules []string
	disk    fs.FS
	blobs   blobs
}

// entry is a file, link or folder. It is its own fs.FileInfo and fs.DirEntry.
type entry struct {
	path, id string
	mode     fs.FileMode
	size     int64
	children []fs.DirEntry
}

func (e *entry) Name() string               { return path.Base(e.path) }
func (e *entry) Size() int64                { return e.size }
func (e *entry) Mode() fs.FileMode          { return e.mode }
func (e *entry) Type() fs.FileMode          { return e.mode.Type() }
func (e *entry) ModTime() time.Time         { return time.Time{} }
func (e *entry) IsDir() bool                { return e.mode.IsDir() }
func (e *entry) Sys() any                   { return e }
func (e *entry) Info() (fs.FileInfo, error) { return e, nil }

// BlobID lets a scan pass over a file that it has seen.
func (e *entry) BlobID() string { return e.id }

// Tree lists a commit.
func (r *Repository) Tree(commit string) (*Tree, error) {
	listing, err := r.output("ls-tree", "-r", "-z", "--long", commit)
	if err != nil {
		return nil, fmt.Errorf("listing the commit %s: %w", commit, err)
	}
	t := &Tree{entries: map[string]*entry{".": {path: ".", mode: fs.ModeDir}}, disk: os.DirFS(r.dir), blobs: blobs{repository: r}}
	for record := range strings.SplitSeq(listing, "\x00") {
		about, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(about)
		if len(fields) != 4 || !fs.ValidPath(name) {
			continue
		}
		e := &entry{path: name, id: fields[2]}
		e.size, _ = strconv.ParseInt(fields[3], 10, 64)
		switch fields[0] { // a submodule has no size
		case "120000":
			e.mode = fs.ModeSymlink
		case "160000":
			e.mode, t.modules = fs.ModeDir, append(t.modules, name)
		}
		t.add(e)
	}
	for _, e := range t.entries {
		slices.SortFunc(e.children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	}
	return t, nil
}

func (t *Tree) add(e *entry) {
	folder := path.Dir(e.path)
	if t.entries[folder] == nil {
		t.add(&entry{path: folder, mode: fs.ModeDir})
	}
	t.entries[e.path], t.entries[folder].children = e, append(t.entries[folder].children, e)
}

// Close ends the git process, and reports any file that it failed to read.
func (t *Tree) Close() error { return t.blobs.close() }

// find follows links. It returns no entry, and no error, for a name that is to be read from the work tree.
func (t *Tree) find(name string) (*entry, error) {
	const mostLinks = 40
	if slices.ContainsFunc(t.modules, func(module string) bool { return strings.HasPrefix(name+"/", module+"/") }) {
		return nil, nil
	}
	target := name
	for range mostLinks {
		switch e := t.entries[target]; {
		case e == nil && (!fs.ValidPath(target) && target != name || t.Borrow != nil && t.Borrow(name)):
			return nil, nil
		case e == nil:
			return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
		case e.mode&fs.ModeSymlink == 0:
			return e, nil
		default:
			link, err := t.blobs.read(e.id)
			if err != nil || path.IsAbs(string(link)) {
				return nil, err
			}
			target = path.Join(path.Dir(target), string(link))
		}
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: syscall.ELOOP}
}

// Stat implements fs.StatFS.
func (t *Tree) Stat(name string) (fs.FileInfo, error) {
	e, err := t.find(name)
	if err != nil {
		return nil, err
	} else if e == nil {
		return fs.Stat(t.disk, name)
	}
	return e, nil
}

// ReadDir implements fs.ReadDirFS.
func (t *Tree) ReadDir(name string) ([]fs.DirEntry, error) {
	e, err := t.find(name)
	if err != nil {
		return nil, err
	} else if e != nil {
		return slices.Clone(e.children), nil
	}
	list, _ := fs.ReadDir(t.disk, name) // a submodule need not be checked out
	return list, nil
}

// ReadFile implements fs.ReadFileFS.
func (t *Tree) ReadFile(name string) ([]byte, error) {
	e, err := t.find(name)
	switch {
	case err != nil:
		return nil, err
	case e == nil:
		return fs.ReadFile(t.disk, name)
	case e.IsDir():
		return nil, &fs.PathError{Op: "read", Path: name, Err: syscall.EISDIR}
	}
	// Most files are the same in the work tree, where they are several times quicker to read.
	if info, err := fs.Stat(t.disk, name); err == nil && info.Mode().IsRegular() && info.Size() == e.size {
		if content, err := fs.ReadFile(t.disk, name); err == nil && textfile.Hash(content) == e.id {
			return content, nil
		}
	}
	return t.blobs.read(e.id)
}

// Open implements fs.FS. A folder is listed by ReadDir.
func (t *Tree) Open(name string) (fs.File, error) {
	info, err := t.Stat(name)
	if err != nil {
		return nil, err
	}
	var content []byte
	if !info.IsDir() {
		content, err = t.ReadFile(name)
	}
	return openFile{io.NopCloser(bytes.NewReader(content)), info}, err
}

type openFile struct {
	io.ReadCloser
	info fs.FileInfo
}

func (f openFile) Stat() (fs.FileInfo, error) { return f.info, nil }
