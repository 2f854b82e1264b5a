package gittree

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
)

// location is where a name leads: to an entry of a tree, which may be a submodule's, or else to a path on the disk.
type location struct {
	tree  *Tree
	entry *entry
	disk  string
}

func (t *Tree) diskPath(name string) string { return filepath.Join(t.repository.git.Dir, name) }

// find follows a name from the project's folder.
func (t *Tree) find(name string) (location, error) {
	if e := t.project[t.repository.Prefix+name]; e != nil && e.mode.IsRegular() && !e.ignored {
		return location{tree: t, entry: e}, nil
	}
	const mostLinks = 40
	found, err := t.follow(t.repository.Prefix, name, mostLinks)
	if err != nil {
		return location{}, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return found, nil
}

// follow goes from a folder along a name, a part at a time, as the operating system would in a checkout.
func (t *Tree) follow(folder, name string, linksLeft int) (location, error) {
	if path.IsAbs(name) {
		inside, _ := filepath.Rel(t.repository.git.Dir, name) // a failure gives "", which is not local
		if !filepath.IsLocal(inside) {
			return location{disk: name}, nil
		}
		folder, name = ".", filepath.ToSlash(inside)
	}
	at := path.Clean(folder)
	for name != "" {
		var part string
		part, name, _ = strings.Cut(name, "/")
		at = path.Join(at, part)
		if at == ".." {
			return t.follow(".", t.diskPath(path.Join(at, name)), linksLeft)
		}
		e := t.entry(at)
		switch {
		case e == nil:
			return location{}, syscall.ENOENT
		case e.mode&fs.ModeSymlink != 0:
			target, err := t.linkTarget(e)
			if err != nil || linksLeft == 0 {
				return location{}, cmp.Or(err, error(syscall.ELOOP))
			}
			return t.follow(path.Dir(at), target+"/"+name, linksLeft-1)
		case e.ignored:
			return location{disk: t.diskPath(path.Join(at, name))}, nil
		case e.submodule:
			if submodule := t.submodule(e); submodule != nil {
				return submodule.follow(".", name, linksLeft)
			}
		}
	}
	return location{tree: t, entry: t.entry(at)}, nil
}

// entry looks up a path from the top of the repository.
func (t *Tree) entry(name string) *entry {
	if strings.HasPrefix(name+"/", t.repository.Prefix) {
		return t.project[name]
	}
	whole, err := t.whole()
	if err != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.failure = err
	}
	return whole[name]
}

func (t *Tree) linkTarget(e *entry) (string, error) {
	if e.id == "" {
		return os.Readlink(t.diskPath(e.path))
	}
	target, err := t.blobs.read(e.id)
	return string(target), err
}

// submodule opens a submodule at the commit that this tree has for it. It returns nil if it is not checked out.
func (t *Tree) submodule(e *entry) *Tree {
	t.mu.Lock()
	defer t.mu.Unlock()
	if submodule, known := t.submodules[e.path]; known {
		return submodule
	}
	t.submodules[e.path] = nil
	repository, err := open(t.repository.git.Sub(e.path))
	if err != nil || repository.Prefix != "" { // an empty folder is part of the outer repository
		return nil
	}
	submodule := &Tree{isWorkTree: t.isWorkTree}
	if !t.isWorkTree {
		submodule.commit = e.id
	}
	if _, err := repository.open(submodule); err != nil {
		t.failure = fmt.Errorf("the submodule %s lacks the commit %s; run 'git -C %[1]s fetch origin %[2]s'", e.path, e.id)
		return nil
	}
	t.submodules[e.path] = submodule
	return submodule
}
