package scan

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/bloodline-sql/bloodline/internal/base/textfile"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/project/discover"
	"github.com/bloodline-sql/bloodline/internal/project/load"
)

// repository is the files to scan, with the configuration that applies to them.
type repository struct {
	root string
	fsys fs.FS
	// disk is root if fsys is the folder there, and otherwise "".
	disk string
	// config has the overrides applied.
	config    *config.Config
	overrides overrides
	graphPath string
	// contexts holds what other files add to the reading of each.
	contexts map[string]load.Context
	ties     ties
	// included has the files that others may include, and discovered those that are read for their content.
	included   *load.Repository
	discovered map[string]bool
	// parts are read only as part of a dbt project.
	parts []string
	// modelFolders hold the models of dbt projects. Each ends in a slash.
	modelFolders []string
	// configPath is absolute, or "" if the configuration is the project's own.
	configPath string
	costly     costlyScripts
}

// overrides are what the caller put above the configuration.
type overrides struct {
	Dialect string
	Vars    map[string]string
}

func openRepository(opts Options) (*repository, error) {
	root, err := filepath.Abs(opts.Dir)
	if err != nil {
		return nil, err
	}
	r := &repository{
		root: root, fsys: opts.FS, overrides: overrides{string(opts.Dialect), opts.Vars},
		graphPath: cmp.Or(opts.GraphPath, config.DefaultGraphPath(root)),
	}
	if opts.ConfigPath != "" {
		r.configPath, _ = filepath.Abs(opts.ConfigPath) // reading it will report any fault
	}
	if r.fsys == nil {
		if info, err := os.Stat(root); err != nil {
			return nil, fmt.Errorf("cannot scan %s: %w", opts.Dir, errors.Unwrap(err))
		} else if !info.IsDir() {
			return nil, fmt.Errorf("cannot scan %s: it is not a folder; for one file, use 'bloodline lineage'", opts.Dir)
		}
		r.fsys, r.disk = os.DirFS(root), root
	}
	r.config, err = config.Read(r.fsys, opts.ConfigPath)
	if err == nil {
		err = r.config.OpenRoots(root, discover.RootsOf(r.fsys, root))
	}
	if err != nil {
		return nil, err
	}
	r.config = r.config.With(r.overrides.Dialect, r.overrides.Vars)
	return r, nil
}

// outside gives the path of a file that `schemas` names outside the repository, or "" if fsys has it.
func (r *repository) outside(name string) string {
	_, isSnapshot := r.fsys.(discover.Snapshot)
	switch {
	case isSnapshot:
		return ""
	case filepath.IsAbs(name):
		return name
	case !filepath.IsLocal(name):
		return filepath.Join(r.root, name)
	}
	return ""
}

// holder gives the files of the project, or of the root, that a name lies in, and its name there.
func (r *repository) holder(name string) (fs.FS, string) {
	if root, inner := r.config.RootOf(name); root != nil {
		return root.Files, inner
	}
	return r.fsys, name
}

func (r *repository) stat(name string) (fs.FileInfo, error) {
	if root, inner := r.config.RootOf(name); root != nil {
		return fs.Stat(root.Files, inner)
	}
	if path := r.outside(name); path != "" {
		return os.Stat(path)
	}
	return fs.Stat(r.fsys, name)
}

func (r *repository) read(name string) ([]byte, error) {
	if root, inner := r.config.RootOf(name); root != nil {
		return fs.ReadFile(root.Files, inner)
	}
	if path := r.outside(name); path != "" {
		return textfile.ReadFile(path)
	}
	if r.disk != "" {
		return textfile.ReadFile(filepath.Join(r.disk, name))
	}
	return fs.ReadFile(r.fsys, name)
}

// ignoreState keeps the graph's default folder out of git.
func (r *repository) ignoreState() {
	dir := filepath.Dir(r.graphPath)
	path := filepath.Join(dir, ".gitignore")
	if _, err := os.Stat(path); filepath.Base(dir) == config.StateDir && err != nil {
		_ = os.WriteFile(path, []byte("*\n"), 0o666) // a courtesy, which the scan does not need
	}
}
