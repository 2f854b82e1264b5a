package discover

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// RootFiles gives the files of another repository, by its path from the project in dir. A snapshot of the
// project has them too if git keeps both together. Otherwise they come from the disk, and disk is their folder.
func RootFiles(project fs.FS, dir, root string) (files fs.FS, disk string) {
	if snapshot, ok := project.(Snapshot); ok && !snapshot.Ignores(root) {
		return folderOf{Snapshot: snapshot, folder: root}, ""
	}
	disk = filepath.Join(dir, root)
	return os.DirFS(disk), disk
}

// RootsOf is RootFiles as config.OpenRoots takes it.
func RootsOf(project fs.FS, dir string) func(root string) fs.FS {
	return func(root string) fs.FS {
		files, _ := RootFiles(project, dir, root)
		return files
	}
}

// folderOf is fs.Sub for a snapshot, whose names may lead out of the project.
type folderOf struct {
	Snapshot
	folder string
}

func (f folderOf) Open(name string) (fs.File, error) {
	return f.Snapshot.Open(path.Join(f.folder, name))
}

func (f folderOf) Stat(name string) (fs.FileInfo, error) {
	return fs.Stat(f.Snapshot, path.Join(f.folder, name))
}

func (f folderOf) ReadDir(name string) ([]fs.DirEntry, error) {
	return fs.ReadDir(f.Snapshot, path.Join(f.folder, name))
}

func (f folderOf) Ignores(name string) bool { return f.Snapshot.Ignores(path.Join(f.folder, name)) }
